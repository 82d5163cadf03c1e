//! A scenario that is being played. What each step was handed is kept, so the run can be scrubbed and recorded afterwards.

use evenstep::{Rate, StateHash};
use evenstep_scenario::Controls;
use evenstep_show::{Outcome, Session, looks};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

/// After this many steps a run starts afresh, so that memory is bounded.
const MOST_STEPS: u64 = 500_000;

/// All that decides one step.
#[derive(Clone, Copy)]
struct Handed {
    input: Controls,
    is_scripted: bool,
    rate: Option<Rate>,
    controls_time: Option<Duration>,
}

impl Handed {
    fn to(session: &mut Session) -> Self {
        let input = *session.sim.input_mut();
        Self {
            input,
            is_scripted: session.scripted,
            rate: session.chosen_rate(),
            controls_time: session.controls_time(),
        }
    }

    fn give(self, session: &mut Session) -> Outcome {
        if let Some(time) = self.controls_time {
            session.run_controls_until(time)?;
        }
        session.choose_rate(self.rate);
        session.scripted = self.is_scripted;
        *session.sim.input_mut() = self.input;
        Ok(())
    }
}

pub struct Live {
    pub session: Session,
    /// It goes on past the present step after a scrub backwards.
    log: Vec<Handed>,
    pub hash: StateHash,
    pub final_hash: Option<StateHash>,
}

impl Live {
    pub fn new(session: Session) -> Self {
        Self { session, log: Vec::new(), hash: StateHash::default(), final_hash: None }
    }

    /// The step at which the scenario's time runs out, at the rate that it is played at.
    fn end(&self) -> u64 {
        let Session { scenario, sim, .. } = &self.session;
        let Some(rate) = self.session.chosen_rate() else { return scenario.steps_in(scenario.duration()) };
        let left = (scenario.duration().as_secs_f64() - sim.time()) * rate.as_hz();
        sim.steps().saturating_add_signed(left.round() as i64)
    }

    pub fn last_step(&self) -> u64 {
        self.end().max(self.log.len() as u64).min(MOST_STEPS)
    }

    fn step(&mut self) -> Outcome {
        match self.log.get(self.session.sim.steps() as usize) {
            Some(handed) => handed.give(&mut self.session)?,
            None => self.log.push(Handed::to(&mut self.session)),
        }
        self.session.step()?;
        self.hash = self.hash.then(self.session.sim.hash()?);
        if self.session.sim.steps() == self.end() {
            self.final_hash = Some(self.hash);
        }
        Ok(())
    }

    pub fn advance(&mut self, elapsed: Duration) -> Outcome {
        self.session.begin_frame(elapsed)?;
        while self.session.take_due_step() {
            let steps = self.session.sim.steps();
            if steps >= MOST_STEPS || (self.session.scripted && steps > 0 && steps >= self.end()) {
                return self.start_afresh();
            }
            self.step()?;
        }
        Ok(())
    }

    pub fn start_afresh(&mut self) -> Outcome {
        self.log.clear();
        self.session.scripted = true;
        self.rewind()
    }

    fn rewind(&mut self) -> Outcome {
        self.hash = StateHash::default();
        self.session.restart()
    }

    pub fn go_to(&mut self, step: u64, progress: &dyn Fn(f64)) -> Outcome {
        if step < self.session.sim.steps() {
            self.rewind()?;
        }
        let from = self.session.sim.steps();
        for done in from..step.min(MOST_STEPS) {
            progress((done - from) as f64 / (step - from) as f64);
            if done as usize >= self.log.len() {
                self.session.run_controls_until(Duration::from_secs_f64(self.session.sim.time()))?;
            }
            self.step()?;
        }
        Ok(())
    }

    /// The user has changed something, so the steps that were scrubbed back over will not come again.
    fn branch(&mut self) {
        self.log.truncate(self.session.sim.steps() as usize);
    }

    pub fn choose_rate(&mut self, rate: Option<Rate>) {
        self.branch();
        self.session.choose_rate(rate);
    }

    pub fn drive(&mut self, throttle: f64, steer: f64, respawns: bool) {
        if looks::vehicle(&self.session.sim).is_some() {
            self.branch();
            self.session.scripted = false;
            let input = self.session.sim.input_mut();
            (input.throttle, input.steer, input.pitch) = (throttle, steer, 0.0);
            input.respawn.set(respawns);
        }
    }

    /// The run up to the present step.
    pub fn recording(&self, progress: &dyn Fn(f64)) -> Outcome<Vec<u8>> {
        let (mut session, bytes) = (Session::new(self.session.scenario.clone())?, SharedBytes::default());
        session.record(bytes.clone())?;
        let steps = self.session.sim.steps() as usize;
        for (done, handed) in self.log.iter().take(steps).enumerate() {
            progress(done as f64 / steps as f64);
            handed.give(&mut session)?;
            session.step()?;
        }
        session.sim.finish_recording()?;
        Ok(std::mem::take(&mut bytes.0.lock().unwrap_or_else(PoisonError::into_inner)))
    }
}

#[derive(Clone, Default)]
struct SharedBytes(Arc<Mutex<Vec<u8>>>);

impl std::io::Write for SharedBytes {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
