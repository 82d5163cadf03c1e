//! Any text is refused or read by each reader of tables.
#![no_main]

use evenstep_fuzz::seed;
use evenstep_scenario::{InputScript, read_frame_times, read_trajectory};
use std::sync::LazyLock;
use tempfile::NamedTempFile;

const SOUND: [&str; 4] = [
    "Application,ProcessID,SwapChainAddress,MsBetweenPresents\ngame.exe,1,0x1,16.6\ngame.exe,1,0x1,17.1\n",
    "\u{feff}frame_ms\r\n16,6\r\n8,3\r\n",
    "# time x y z qx qy qz qw\n0.0 0 0 0 0 0 0 1\n0.5 1 2 3 0 1 0 0\n",
    "step;throttle;steer\n1;1;0\n50;0.5;-1\n",
];

static FILE: LazyLock<NamedTempFile> = LazyLock::new(|| NamedTempFile::new().unwrap());

libfuzzer_sys::fuzz_target!(init: seed("table", SOUND.map(Vec::from)), |input: &[u8]| {
    std::fs::write(&*FILE, input).unwrap();
    _ = read_frame_times(&*FILE, None);
    _ = read_frame_times(&*FILE, Some("game.exe"));
    _ = read_trajectory(&*FILE);
    _ = InputScript::read(&*FILE).map(|script| script.at(u64::MAX));
});
