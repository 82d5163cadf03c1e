//! What is being shown: a scenario that is driven, or a recording that is played.

mod playback;
#[cfg(test)]
mod tests;
mod watch;

use crate::Outcome;
use evenstep::{Rate, Simulation};
use evenstep_scenario::{Controls, InputScript, Scenario};
use playback::Playback;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use watch::Watch;

pub type Sim = Simulation<Controls>;

/// What the user has set. It outlasts a new start, and what the scenario's events and controls have set does not.
#[derive(Debug, Default)]
struct Chosen {
    rate: Option<Rate>,
    time_scale: Option<f64>,
    paused: bool,
}

pub struct Session {
    path: PathBuf,
    pub scenario: Scenario,
    pub sim: Sim,
    script: InputScript,
    /// The rate that the scenario would be at by itself, and the time so far in steps of that.
    own_rate: Rate,
    own_steps: f64,
    chosen: Chosen,
    /// Whether the script drives, and not the user.
    pub scripted: bool,
    playback: Option<Playback>,
    /// The scrub bar is held, so time stands still.
    pub held: bool,
    pub recording: bool,
    /// The wall time that has been played, and where the last frame started.
    wall: Duration,
    last_start: Option<Duration>,
    watch: Watch,
}

impl Session {
    pub fn open(path: &Path, rate: Option<f64>) -> Outcome<Self> {
        let rate = rate.map(Rate::hz).transpose().map_err(|error| format!("--rate: {error}"))?;
        let mut session = if playback::is_recording(path) {
            let read = || Self::of_recording(std::fs::read(path)?.into());
            read().map_err(|error| format!("{}: {error}", path.display()))?
        } else {
            Self::new(Scenario::open(path)?)?
        };
        if session.is_playback() && rate.is_some() {
            return Err("a recording has its own rate. Leave out --rate.".into());
        }
        session.path = path.to_owned();
        session.choose_rate(rate);
        Ok(session)
    }

    pub fn of_recording(bytes: Arc<[u8]>) -> Outcome<Self> {
        let (scenario, playback) = Playback::open(bytes)?;
        Ok(Self { playback: Some(playback), ..Self::new(scenario)? })
    }

    pub fn new(scenario: Scenario) -> Outcome<Self> {
        let ((sim, script), mut watch) = (scenario.build()?, Watch::default());
        watch.loaded(&scenario);
        Ok(Self {
            path: PathBuf::new(),
            scenario,
            own_rate: sim.rate(),
            sim,
            script,
            own_steps: 0.0,
            chosen: Chosen::default(),
            scripted: true,
            playback: None,
            held: false,
            recording: false,
            wall: Duration::ZERO,
            last_start: None,
            watch,
        })
    }

    /// The files that what is shown was read from.
    pub fn sources(&self) -> impl Iterator<Item = &Path> {
        self.scenario.files().chain(self.is_playback().then_some(self.path.as_path()))
    }

    pub fn record(&mut self, out: impl Write + Send + Sync + 'static) -> Outcome {
        // A replay builds the scenario at its own rate, so another is recorded as a change.
        self.sim.set_rate(self.own_rate);
        self.sim.record(self.scenario.recorder(out))?;
        self.choose_rate(self.chosen.rate);
        self.recording = true;
        Ok(())
    }

    /// `None` is the scenario's own.
    pub fn chosen_rate(&self) -> Option<Rate> {
        self.chosen.rate
    }

    pub fn choose_rate(&mut self, rate: Option<Rate>) {
        self.chosen.rate = rate;
        self.sim.set_rate(rate.unwrap_or(self.own_rate));
    }

    /// Goes round the scenario's own rate, 10 Hz and 25 Hz. A recording keeps its own.
    pub fn next_rate(&mut self) -> Outcome {
        if !self.is_playback() {
            let others = [Rate::hz(10)?, Rate::hz(25)?].into_iter().filter(|&rate| rate != self.own_rate);
            let mut ring = [self.own_rate].into_iter().chain(others);
            ring.find(|&rate| rate == self.sim.rate());
            let next = ring.next();
            self.choose_rate(next);
        }
        Ok(())
    }

    pub fn set_paused(&mut self, paused: bool) {
        self.chosen.paused = paused;
        self.sim.clock_mut().set_paused(paused);
    }

    pub fn set_time_scale(&mut self, scale: f64) -> Outcome {
        self.chosen.time_scale = Some(scale);
        Ok(self.sim.clock_mut().set_time_scale(scale)?)
    }

    pub fn is_playback(&self) -> bool {
        self.playback.is_some()
    }

    /// What the user should know for as long as it is shown.
    pub fn caveat(&self) -> Option<&'static str> {
        let is_unchecked = self.playback.as_ref().is_some_and(Playback::is_unchecked);
        is_unchecked.then_some(
            "This is a light recording of another release. Its input is played, but the run cannot be checked, and may \
             not be the one that was recorded.",
        )
    }

    /// Whether it is a recording with no next step to play.
    pub fn has_ended(&self) -> bool {
        self.playback.as_ref().is_some_and(|playback| !playback.can_reach(&self.sim, self.sim.steps() + 1))
    }

    /// That of a recording.
    pub fn last_step(&self) -> Option<u64> {
        Some(self.playback.as_ref()?.last_step)
    }

    /// How far through a recording it is, from 0 to 1.
    pub fn progress(&self) -> Option<f64> {
        Some(self.sim.steps() as f64 / self.last_step()?.max(1) as f64)
    }

    /// Runs a step, unless a recording has ended.
    pub fn step(&mut self) -> Outcome {
        if self.has_ended() {
            return Ok(());
        } else if let Some(playback) = &mut self.playback {
            return playback.step(&mut self.sim);
        }
        if self.scripted {
            let (scripted, input) = (self.script.at(self.own_steps.round() as u64 + 1), self.sim.input_mut());
            (input.throttle, input.steer, input.pitch) = (scripted.throttle, scripted.steer, scripted.pitch);
        }
        let rate = self.sim.rate();
        self.own_steps += self.own_rate.as_hz() / rate.as_hz();
        self.sim.step();
        // An event has changed the rate.
        if self.sim.rate() != rate {
            self.own_rate = self.sim.rate();
            self.choose_rate(self.chosen.rate);
        }
        Ok(())
    }

    /// Runs the steps of a frame that took `elapsed`.
    pub fn advance(&mut self, elapsed: Duration) -> Outcome {
        self.begin_frame(elapsed)?;
        while self.take_due_step() {
            self.step()?;
        }
        Ok(())
    }

    pub fn begin_frame(&mut self, elapsed: Duration) -> Outcome {
        self.watch.elapse(elapsed);
        self.run_controls_until(self.wall)?;
        self.wall += elapsed;
        self.sim.begin_frame(if self.held { Duration::ZERO } else { elapsed });
        Ok(())
    }

    pub fn take_due_step(&mut self) -> bool {
        // To take the time of a step that is not run would draw the last one again from its start.
        !self.held && !self.has_ended() && self.sim.take_due_step()
    }

    /// The wall time up to which the scenario's controls have been carried out.
    pub fn controls_time(&self) -> Option<Duration> {
        self.last_start
    }

    pub fn run_controls_until(&mut self, time: Duration) -> Outcome {
        if self.last_start > Some(time) {
            return Ok(());
        }
        // What a recording's controls did is in it already.
        if !self.is_playback() {
            self.scenario.apply_controls(&mut self.sim, self.last_start, time)?;
        }
        self.last_start = Some(time);
        self.wall = self.wall.max(time);
        Ok(())
    }

    /// Starts again with a new simulation, which ends a recording that is being made.
    pub fn restart(&mut self) -> Outcome {
        let (sim, script) = self.scenario.build()?;
        let mut old = std::mem::replace(&mut self.sim, sim);
        (self.script, self.own_rate, self.own_steps) = (script, self.sim.rate(), 0.0);
        (self.recording, self.wall, self.last_start) = (false, Duration::ZERO, None);
        self.choose_rate(self.chosen.rate);
        self.set_paused(self.chosen.paused);
        self.chosen.time_scale.into_iter().try_for_each(|scale| self.set_time_scale(scale))?;
        self.playback.iter_mut().try_for_each(Playback::rewind)?;
        Ok(old.finish_recording()?)
    }

    /// Goes to a place in a recording, from 0 to 1, and says whether that is another step.
    pub fn scrub(&mut self, share: f64) -> Outcome<bool> {
        let Some(playback) = &self.playback else { return Ok(false) };
        let step = (share * playback.last_step as f64).round() as u64;
        if step == self.sim.steps() {
            return Ok(false);
        } else if !playback.can_reach(&self.sim, step) {
            self.restart()?;
        }
        self.playback.iter_mut().try_for_each(|playback| playback.seek(&mut self.sim, step))?;
        Ok(true)
    }

    /// Plays a scenario again once it has run out, unless someone is driving or recording it. Says whether it did.
    pub fn loop_round(&mut self) -> Outcome<bool> {
        let length = self.scenario.duration();
        let is_due = self.scripted
            && !self.recording
            && !self.is_playback()
            && !length.is_zero()
            && self.sim.time() > length.as_secs_f64();
        if is_due {
            self.restart()?;
        }
        Ok(is_due)
    }

    /// Loads the scenario again if any of its files has changed, and says whether it did. A bad one changes nothing.
    pub fn reload_if_changed(&mut self) -> Outcome<bool> {
        if !self.watch.take_due() {
            return Ok(false);
        }
        self.scenario = Scenario::open(&self.path)?;
        self.watch.loaded(&self.scenario);
        self.restart().map(|()| true)
    }
}
