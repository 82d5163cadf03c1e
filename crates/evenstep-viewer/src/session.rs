//! What is being shown: a scenario that is driven, or a recording that is played.

use crate::Outcome;
use evenstep::{Rate, Recording, Simulation};
use evenstep_scenario::{Controls, InputScript, Scenario};
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

pub type Sim = Simulation<Controls>;

struct Playback {
    bytes: Arc<[u8]>,
    recording: Recording<Cursor<Arc<[u8]>>>,
    last_step: u64,
}

pub struct Session {
    path: PathBuf,
    pub scenario: Scenario,
    pub sim: Sim,
    script: InputScript,
    /// The rate that the script's steps are counted at.
    pub own_rate: Rate,
    /// Whether the script drives, and not the user.
    pub scripted: bool,
    playback: Option<Playback>,
    pub recording: bool,
    /// The wall time that has been played, and where the last frame started.
    wall: Duration,
    last_start: Option<Duration>,
    stamps: Vec<Option<SystemTime>>,
}

fn stamps(scenario: &Scenario) -> Vec<Option<SystemTime>> {
    scenario.files().map(|path| path.metadata().and_then(|file| file.modified()).ok()).collect()
}

fn is_recording(path: &Path) -> bool {
    let mut magic = [0; 8];
    std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok() && &magic == b"EVENSTEP"
}

impl Session {
    pub fn open(path: &Path, rate: Option<f64>) -> Outcome<Self> {
        let (scenario, playback) = if is_recording(path) {
            let bytes: Arc<[u8]> = std::fs::read(path)?.into();
            let open = || Recording::open(Cursor::new(Arc::clone(&bytes)));
            let opened = open().and_then(|recording| Ok((recording, open()?.last_step()?)));
            let (recording, last_step) = opened.map_err(|error| format!("{}: {error}", path.display()))?;
            (Scenario::of_recording(&recording)?, Some(Playback { bytes, recording, last_step }))
        } else {
            (Scenario::open(path)?, None)
        };
        let (mut sim, script) = scenario.build()?;
        let own_rate = sim.rate();
        match (&playback, rate) {
            (Some(_), Some(_)) => return Err("a recording has its own rate. Leave out --rate.".into()),
            (None, Some(rate)) => sim.set_rate(Rate::hz(rate)?),
            (_, None) => {}
        }
        let (path, stamps, wall) = (path.to_owned(), stamps(&scenario), Duration::ZERO);
        Ok(Self {
            path,
            scenario,
            sim,
            script,
            own_rate,
            scripted: true,
            playback,
            recording: false,
            wall,
            last_start: None,
            stamps,
        })
    }

    pub fn record(&mut self, path: &Path) -> Outcome {
        let place = path.canonicalize().ok();
        if self.is_playback() || self.scenario.files().any(|file| place.is_some() && file.canonicalize().ok() == place)
        {
            return Err("--record needs a scenario to drive, and a file that the scenario does not read.".into());
        }
        let file = std::fs::File::create(path)
            .map_err(|error| format!("{}: it cannot be written: {error}.", path.display()))?;
        // A replay builds the scenario at its own rate, so another is recorded as a change.
        let rate = self.sim.rate();
        self.sim.set_rate(self.own_rate);
        self.sim.record(self.scenario.recorder(file))?;
        self.sim.set_rate(rate);
        self.recording = true;
        Ok(())
    }

    pub fn is_playback(&self) -> bool {
        self.playback.is_some()
    }

    /// How far through a recording it is, from 0 to 1.
    pub fn progress(&self) -> Option<f64> {
        Some(self.sim.steps() as f64 / self.playback.as_ref()?.last_step.max(1) as f64)
    }

    /// Runs a step, unless a recording has ended.
    pub fn step(&mut self) -> Outcome {
        let Some(playback) = &mut self.playback else {
            if self.scripted {
                let scripted = self.script.at((self.sim.time() * self.own_rate.as_hz() + 1.5) as u64);
                let input = self.sim.input_mut();
                (input.throttle, input.steer, input.pitch) = (scripted.throttle, scripted.steer, scripted.pitch);
            }
            self.sim.step();
            return Ok(());
        };
        let played = playback.recording.play_step(&mut self.sim);
        if played != Ok(true) {
            self.sim.clock_mut().set_paused(true);
        }
        Ok(played.map(drop)?)
    }

    /// Runs the steps of a frame that took `elapsed`.
    pub fn advance(&mut self, elapsed: Duration) -> Outcome {
        // What a recording's controls did is in it already.
        if !self.is_playback() {
            self.scenario.apply_controls(&mut self.sim, self.last_start, self.wall)?;
        }
        (self.last_start, self.wall) = (Some(self.wall), self.wall + elapsed);
        self.sim.begin_frame(elapsed);
        while self.sim.take_due_step() {
            self.step()?;
        }
        Ok(())
    }

    /// Starts again with a new simulation, which keeps the clock's settings.
    fn rebuild(&mut self) -> Outcome {
        let (mut sim, script) = self.scenario.build()?;
        sim.clock_mut().set_paused(self.sim.clock().is_paused());
        sim.clock_mut().set_time_scale(self.sim.clock().time_scale())?;
        self.sim.finish_recording()?;
        (self.sim, self.script, self.recording, self.wall, self.last_start) =
            (sim, script, false, Duration::ZERO, None);
        Ok(())
    }

    /// Goes to a place in a recording, from 0 to 1.
    pub fn scrub(&mut self, share: f64) -> Outcome {
        let Some(step) = self.playback.as_ref().map(|playback| (share * playback.last_step as f64).round() as u64)
        else {
            return Ok(());
        };
        if step != self.sim.steps() {
            self.rebuild()?;
            if let Some(Playback { bytes, recording, .. }) = &mut self.playback {
                *recording = Recording::open(Cursor::new(Arc::clone(bytes)))?;
                recording.seek(&mut self.sim, step)?;
            }
        }
        Ok(())
    }

    /// Plays a scenario again from its start once it has run out, unless someone is driving or recording it.
    pub fn loop_round(&mut self) -> Outcome {
        if self.scripted
            && !self.recording
            && !self.is_playback()
            && self.sim.time() > self.scenario.duration().as_secs_f64()
        {
            let rate = self.sim.rate();
            self.rebuild()?;
            self.sim.set_rate(rate);
        }
        Ok(())
    }

    /// Loads the scenario again if any of its files has changed, and says whether it did. A bad one changes nothing.
    pub fn reload_if_changed(&mut self) -> Outcome<bool> {
        let now = stamps(&self.scenario);
        if std::mem::replace(&mut self.stamps, now) == self.stamps {
            return Ok(false);
        }
        self.scenario = Scenario::open(&self.path)?;
        self.stamps = stamps(&self.scenario);
        self.rebuild()?;
        self.own_rate = self.sim.rate();
        Ok(true)
    }
}
