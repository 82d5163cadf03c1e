//! Going back to a snapshot: as a cut, or to run steps again.

use super::{Simulation, Snapshot};
use crate::error::Result;
use crate::present::{Captured, Rerun};
use crate::step::Input;
use crate::time::Rate;

#[derive(Default)]
pub(super) struct Rollback {
    /// The step that is being caught up with.
    present: Option<u64>,
    /// The rate of the last step that was run again.
    last_rate: Option<Rate>,
    rerun: Option<Box<Rerun>>,
}

impl Rollback {
    pub fn is_under_way(&self) -> bool {
        self.present.is_some()
    }

    /// What has captured the last step, if that was run again.
    pub fn captured(&self) -> Option<&Captured> {
        self.rerun.as_deref().filter(|_| self.is_under_way()).map(Rerun::captured)
    }

    /// What is to capture a step at `rate`, if steps are being run again.
    pub fn rerun_for_step(&mut self, rate: Rate) -> Option<&mut Rerun> {
        self.present?;
        self.last_rate = Some(rate);
        self.rerun.as_deref_mut()
    }
}

impl<I: Input> Simulation<I> {
    /// Goes back to a snapshot. Stepping on with the same input repeats the first run bit for bit. It is a cut for
    /// the picture only, and resets no shared rig, spring or body. Local nodes stay, and their rigs are cut onto the
    /// nodes that they follow.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result {
        self.scene.check_fits(&snapshot.data)?;
        self.end_open_step();
        self.finish_rollback();
        self.scene.restore(&snapshot.data)?;
        self.scheduler.set_progress(&snapshot.progress);
        self.clock.change_tempo(&snapshot.progress.tempo);
        // The picture starts from here, so that a step which comes before the next frame is drawn as motion.
        self.sync_picture();
        Ok(())
    }

    /// Goes back to a snapshot so that the steps since then can be run again, with corrected input. Run them with
    /// [`Simulation::step`] before the next frame. Each is handed the look input that it had the first time.
    ///
    /// Unlike [`Simulation::restore`] it is not a cut. The difference from what was on the screen fades out, and cuts
    /// and conflicts that were reported are not reported again. Local nodes sit the repeated steps out: what is done
    /// to them before the simulation has caught up is thrown away.
    pub fn roll_back(&mut self, snapshot: &Snapshot) -> Result {
        self.scene.check_fits(&snapshot.data)?;
        self.end_open_step();
        self.sync_picture();
        self.scene.roll_back(&snapshot.data)?;
        self.rollback.present.get_or_insert(self.scheduler.steps());
        self.scheduler.set_progress(&snapshot.progress);
        let rerun = Rerun::new(self.rollback.rerun.take(), &self.scene, self.poses.captured());
        self.rollback.rerun.insert(rerun).start(&self.scene);
        self.finish_rollback_if_caught_up();
        Ok(())
    }

    pub(super) fn finish_rollback_if_caught_up(&mut self) {
        if self.rollback.present.is_some_and(|present| self.steps() >= present) {
            self.finish_rollback();
        }
    }

    pub(super) fn finish_rollback(&mut self) {
        let (Some(_), Some(rerun)) = (self.rollback.present.take(), &mut self.rollback.rerun) else { return };
        // The scene may have been replaced since.
        if self.scene.is_rolling_back() {
            rerun.finish(&mut self.scene, self.poses.captured_mut());
        }
        if let Some(rate) = self.rollback.last_rate.take().filter(|&rate| rate != self.clock.shown_rate()) {
            self.clock.show(rate);
        }
        self.clock.change_tempo(&self.scheduler.progress().tempo);
    }
}
