//! A long run shows its progress on a terminal, and its memory does not grow.

use crate::*;
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

/// The program, with a terminal for its standard error. It is ended when this is dropped.
struct Watched {
    child: Child,
    terminal: BufReader<File>,
}

impl Watched {
    fn start(mut command: Command) -> Self {
        let ours = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
        grantpt(&ours).and(unlockpt(&ours)).unwrap();
        let theirs = File::options().write(true).open(ptsname(&ours, Vec::new()).unwrap().to_str().unwrap()).unwrap();
        let child = command.env("TERM", "xterm").stdout(Stdio::null()).stderr(theirs).spawn().unwrap();
        Self { child, terminal: BufReader::new(ours.into()) }
    }

    /// The count of frames that the bar next shows.
    fn progress(&mut self) -> u64 {
        loop {
            let mut line = Vec::new();
            assert!(self.terminal.read_until(b'\r', &mut line).unwrap() > 0);
            if let Some((done, _)) = String::from_utf8_lossy(&line).split_once(" of 240,000,000 frames") {
                return done.rsplit(' ').next().unwrap().replace(',', "").parse().unwrap();
            }
        }
    }

    /// In kilobytes.
    fn peak_memory_after(&mut self, frames: u64) -> u64 {
        let target = self.progress() + frames;
        while self.progress() < target {}
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap();
        status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        _ = (self.child.kill(), self.child.wait());
    }
}

#[test]
fn a_long_run_shows_a_bar_that_moves_and_keeps_its_memory_constant() {
    let folder = Folder::new(MOVER);
    for arguments in ["run s.toml --trace t --frames /dev/null --record r", "judder s.toml --node a --report r.html"] {
        let mut run = Watched::start(folder.command(&format!("{arguments} --seconds 1000000")));
        let (early, late) = (run.peak_memory_after(20_000), run.peak_memory_after(150_000));
        // That is under 7 bytes a frame.
        assert!(late < early + 1000, "{arguments}: from {early} kB to {late} kB");
    }
}

#[test]
fn no_bar_goes_to_a_pipe() {
    let output = Folder::new(MOVER).output("run s.toml --seconds 400");
    assert!(output.status.success() && output.stderr.is_empty());
}
