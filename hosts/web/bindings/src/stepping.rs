//! The clock and the steps.

use crate::state::InputText;
use crate::{Core, Result};
use evenstep::{Error, HostStep, Pacer, Rate};
use std::time::Duration;
use wasm_bindgen::prelude::*;

impl Core {
    fn step(&mut self) -> Result<HostStep<'_, InputText>> {
        Ok(self.sim.current_step().ok_or(Error::Unavailable("that step has ended."))?)
    }
}

#[wasm_bindgen]
impl Core {
    pub fn begin_frame(&mut self, nanoseconds: f64) {
        self.sim.begin_frame(Duration::from_nanos(nanoseconds as u64));
    }

    pub fn take_due_step(&mut self) -> bool {
        self.sim.take_due_step()
    }

    /// Gives the step's number, its time, its length, and 1 if it is being run again.
    pub fn begin_step(&mut self, input: String) -> Result<Vec<f64>> {
        *self.sim.input_mut() = InputText(input);
        self.sim.begin_step()?;
        let step = self.step()?;
        Ok(vec![step.number() as f64, step.time(), step.dt(), u8::from(step.is_rerun()).into()])
    }

    pub fn end_step(&mut self) -> Result {
        if let (Some(walls), Some(mut step)) = (&self.walls, self.sim.current_step()) {
            step.run_constraints_among(walls);
        }
        Ok(self.sim.end_step()?)
    }

    pub fn random(&mut self) -> Result<f64> {
        Ok(self.step()?.random().unit())
    }

    pub fn hit_stop(&mut self, seconds: f64) -> Result {
        Ok(self.step()?.hit_stop(seconds)?)
    }

    pub fn slow_motion(&mut self, scale: f64, seconds: f64) -> Result {
        Ok(self.step()?.slow_motion(scale, seconds)?)
    }

    pub fn steps(&self) -> f64 {
        self.sim.steps() as f64
    }

    pub fn time(&self) -> f64 {
        self.sim.time()
    }

    pub fn hz(&self) -> f64 {
        self.sim.rate().as_hz()
    }

    pub fn set_hz(&mut self, hz: f64) -> Result {
        let rate = Rate::hz(hz)?;
        match self.sim.current_step() {
            Some(mut step) => step.set_rate(rate),
            None => self.sim.set_rate(rate),
        }
        Ok(())
    }

    pub fn is_paused(&self) -> bool {
        self.sim.clock().is_paused()
    }

    pub fn set_paused(&mut self, is_paused: bool) {
        self.sim.clock_mut().set_paused(is_paused);
    }

    pub fn time_scale(&self) -> f64 {
        self.sim.clock().time_scale()
    }

    pub fn set_time_scale(&mut self, scale: f64) -> Result {
        Ok(self.sim.clock_mut().set_time_scale(scale)?)
    }

    pub fn set_max_steps(&mut self, count: u32) -> Result {
        Ok(self.sim.clock_mut().set_max_steps(count)?)
    }

    /// With no refresh rate, it is estimated.
    pub fn set_pacing(&mut self, is_on: bool, refresh: Option<f64>) -> Result {
        let pacer = refresh.map_or(Ok(Pacer::new()), Pacer::for_display)?;
        self.sim.clock_mut().set_pacer(is_on.then_some(pacer));
        Ok(())
    }
}
