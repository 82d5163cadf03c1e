//! A recording is refused, or else it reads to its end, compares, plays from its poses and replays.
#![no_main]

use evenstep::{Recorder, Recording};
use evenstep_fuzz::{MEMORY_LIMIT, every_rig, sealed, seed, unsealed};

/// Six steps from step `first`, with a command, a direct change and look between them.
fn recorded(first: u64, style: fn(Recorder) -> Recorder) -> Vec<u8> {
    let (mut sim, file) = (every_rig(), tempfile::NamedTempFile::new().unwrap());
    let [kart, orbit] = ["kart", "orbit"].map(|name| sim.find(name).unwrap());
    (0..first).for_each(|_| sim.step());
    sim.record(style(Recorder::new(file.reopen().unwrap()))).unwrap();
    for step in 0..6 {
        match step {
            1 => sim.teleport(kart, [1.0; 3]).unwrap(),
            2 if first > 0 => sim.despawn_all_except(&[kart, orbit]).and(sim.nudge(kart)).unwrap(),
            _ => sim.look(orbit, 0.1, 0.0).unwrap(),
        }
        sim.step();
    }
    sim.finish_recording().unwrap();
    unsealed(&std::fs::read(file).unwrap())
}

fn sound_inputs() -> [Vec<u8>; 3] {
    [recorded(0, Recorder::light), recorded(0, |full| full), recorded(2, |full| full.light().keyframe_every(6))]
}

libfuzzer_sys::fuzz_target!(init: seed("recording", sound_inputs()), |input: &[u8]| {
    let file = sealed(b"EVENSTEP\x02\0\0\0", input);
    let open = || Recording::open_within(&file[..], MEMORY_LIMIT);
    let (Ok(one), Ok(other)) = (open(), open()) else { return };
    _ = one.diff(other);
    _ = open().and_then(Recording::poses).and_then(|mut playback| {
        playback.advance(std::time::Duration::from_millis(70))?;
        playback.seek(7)
    });
    _ = open().and_then(|recording| recording.replay(&mut every_rig()));
    _ = open().and_then(|mut recording| recording.seek(&mut every_rig(), 7));
});
