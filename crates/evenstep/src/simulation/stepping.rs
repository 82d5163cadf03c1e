//! Running a simulation's steps.

use super::Simulation;
use crate::error::{Error, Result};
use crate::present::{Frame, SnapshotSystem};
use crate::step::{HostStep, Input};
use std::time::Duration;

impl<I: Input> Simulation<I> {
    /// Runs the steps that are due after a frame that took `elapsed`, and draws.
    pub fn advance(&mut self, elapsed: Duration) -> Frame<'_> {
        self.advance_with(elapsed, |_| Ok(()))
    }

    /// [`Simulation::advance`], with the game's own code in each step, before the constraints and the capture.
    pub fn advance_with(
        &mut self,
        elapsed: Duration,
        mut host: impl FnMut(&mut HostStep<'_, I>) -> Result,
    ) -> Frame<'_> {
        self.begin_frame(elapsed);
        while self.take_due_step() {
            self.step_with(&mut host);
        }
        self.draw()
    }

    /// The first part of [`Simulation::advance`], for a loop that does something between steps:
    ///
    /// ```
    /// # let (mut sim, elapsed) = (evenstep::Simulation::new(Default::default()), std::time::Duration::from_secs(1));
    /// sim.begin_frame(elapsed);
    /// while sim.take_due_step() {
    ///     sim.step();
    /// }
    /// let frame = sim.draw();
    /// ```
    pub fn begin_frame(&mut self, elapsed: Duration) {
        self.clock.begin_frame(elapsed);
        self.cameras.elapse(elapsed);
    }

    /// Whether a step is due. If so its time is taken from the clock, and the caller is to run it.
    pub fn take_due_step(&mut self) -> bool {
        let dropped = self.clock.dropped();
        self.clock.set_rate(self.scheduler.rate());
        let due = self.clock.take_step();
        if self.clock.dropped() > dropped {
            let more = self.clock.dropped() - dropped;
            log::warn!(
                "{more:?} of simulation time was dropped, since a frame runs at most {} steps",
                self.clock.max_steps()
            );
            self.report().dropped = self.report().dropped.saturating_add(more);
        }
        due
    }

    /// Runs one step now, whatever the clock says. This is how a paused simulation is stepped.
    pub fn step(&mut self) {
        self.step_with(|_| Ok(()));
    }

    /// [`Simulation::step`], with the game's own code in it.
    pub fn step_with(&mut self, host: impl FnOnce(&mut HostStep<'_, I>) -> Result) {
        self.end_open_step();
        self.open_step();
        if let Some(mut step) = self.current_step() {
            step.run_host(host);
        }
        self.end_open_step();
    }

    /// Runs the first part of a step, up to the constraints, for a host whose work in a step is not one closure.
    /// Until [`Simulation::end_step`], the scene is written as the closure of [`Simulation::step_with`] writes it.
    ///
    /// It is refused while a step is open. Drawing, stepping and going back to a snapshot all end an open step first.
    ///
    /// ```
    /// # use evenstep::*;
    /// let mut sim = Simulation::new(Rate::hz(50)?);
    /// let kart = sim.spawn(Node::new("kart").launched())?;
    /// sim.begin_step()?;
    /// sim.set_position(kart, [2.0, 0.0, 0.0])?;
    /// sim.end_step()?;
    /// assert_eq!(sim.draw_at(0.25).pose(kart).map(|pose| pose.position()), Some([0.5, 0.0, 0.0]));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn begin_step(&mut self) -> Result {
        if self.scheduler.is_in_step(&self.scene) {
            return Err(Error::Unavailable("a step has been begun already. End it first."));
        }
        self.open_step();
        Ok(())
    }

    /// The step that has been begun and not yet ended, for its input, time, generator and authorities.
    pub fn current_step(&mut self) -> Option<HostStep<'_, I>> {
        self.scheduler.current_step(&mut self.scene, &self.input)
    }

    /// Runs the rest of the step that [`Simulation::begin_step`] began, and captures it.
    pub fn end_step(&mut self) -> Result {
        const MOST_ERRORS: usize = 1000;
        let stepped = self.scheduler.end_step(&mut self.scene, &self.input)?;
        let (errors, dt) = (&mut self.report.errors, stepped.rate().dt());
        errors.extend(stepped.errors().iter().take(MOST_ERRORS.saturating_sub(errors.len())).cloned());
        let captured = match self.rollback.rerun_for_step(stepped.rate()) {
            Some(rerun) => rerun.capture(stepped),
            None => SnapshotSystem::new().capture(stepped, &mut self.poses),
        };
        if captured.is_err() {
            self.sync_picture();
        }
        if !self.rollback.is_under_way() {
            self.clock.start_tempo(&self.scheduler.progress().tempo);
            let end = self.scheduler.time();
            self.history.keep(self.poses.captured(), &self.scene, [end - dt, end]);
        }
        self.record_step_end();
        self.input.clear_events();
        self.finish_rollback_if_caught_up();
        Ok(())
    }

    pub(super) fn end_open_step(&mut self) {
        // The only refusal is that no step is open.
        _ = self.end_step();
    }

    fn open_step(&mut self) {
        self.report().steps = self.report().steps.saturating_add(1);
        if !self.rollback.is_under_way() {
            self.clock.show(self.scheduler.rate());
            // The picture then goes on from between the steps in the same way, whether or not a frame was drawn there.
            if self.looks.is_pending() || self.scene.journal().has_jumps() {
                self.sync_picture();
                self.looks.show(&mut self.scene, self.poses.captured_mut(), None);
            }
        }
        self.record_step_start();
        self.looks.hand_over(&mut self.scene, self.scheduler.steps().saturating_add(1));
        self.constraints.shake_through(&mut self.scene, self.scheduler.progress().tempo.delay());
        // The only refusal is that a step is open, and none is.
        _ = self.scheduler.begin_step(&mut self.scene, &self.input);
    }
}
