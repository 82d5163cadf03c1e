//! A recording, and the place in it.

use super::Sim;
use crate::Outcome;
use evenstep::Recording;
use evenstep_scenario::Scenario;
use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::Arc;

pub struct Playback {
    bytes: Arc<[u8]>,
    recording: Recording<Cursor<Arc<[u8]>>>,
    pub last_step: u64,
    /// The run has parted from the recording, and cannot go on from where it is.
    has_failed: bool,
}

pub fn is_recording(path: &Path) -> bool {
    let mut magic = [0; 8];
    std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok() && &magic == b"EVENSTEP"
}

impl Playback {
    pub fn open(bytes: Arc<[u8]>) -> Outcome<(Scenario, Self)> {
        let open = || Recording::open(Cursor::new(Arc::clone(&bytes)));
        let (recording, last_step) = (open()?, open()?.last_step()?);
        Ok((Scenario::of_recording(&recording)?, Self { bytes, recording, last_step, has_failed: false }))
    }

    pub fn rewind(&mut self) -> Outcome {
        (self.recording, self.has_failed) = (Recording::open(Cursor::new(Arc::clone(&self.bytes)))?, false);
        Ok(())
    }

    pub fn is_unchecked(&self) -> bool {
        !self.recording.is_of_this_release() && !self.recording.has_fields()
    }

    pub fn can_reach(&self, sim: &Sim, step: u64) -> bool {
        !self.has_failed && (sim.steps()..=self.last_step).contains(&step)
    }

    pub fn step(&mut self, sim: &mut Sim) -> Outcome {
        Ok(self.recording.play_step(sim).map(drop).inspect_err(|_| self.has_failed = true)?)
    }

    pub fn seek(&mut self, sim: &mut Sim, step: u64) -> Outcome {
        Ok(self.recording.seek(sim, step).inspect_err(|_| self.has_failed = true)?)
    }
}
