//! Hashing a simulation's state, keeping it, and going back to it.

use super::Simulation;
use crate::error::Result;
use crate::present::Shown;
use crate::scene::{Data, SavedScene, Scene};
use crate::state::{Format, StateHash, StateWriter, decode, encode};
use crate::step::{Input, Progress};
use serde::{Deserialize, Serialize};

/// All of a simulation's state after some step, and beside it how its nodes are drawn.
pub struct Snapshot {
    data: Data,
    progress: Progress,
}

#[derive(Debug, Default)]
pub(super) struct Rollback {
    /// The step that is being caught up with.
    present: Option<u64>,
    shown: Shown,
}

const FORMAT: Format = Format { magic: b"EVENSNAP", version: 1, name: "snapshot" };

#[derive(Serialize, Deserialize)]
struct Saved {
    simulation: Progress,
    scene: SavedScene,
}

impl Saved {
    fn encode(data: &Data, progress: &Progress) -> Result<Vec<u8>> {
        encode(&Self { simulation: progress.clone(), scene: data.save()? })
    }
}

impl Snapshot {
    /// How many steps had run.
    pub fn steps(&self) -> u64 {
        self.progress.steps
    }

    /// The snapshot as bytes that [`Simulation::load_snapshot`] reads, in any process and any later release.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        FORMAT.start(&mut bytes).write(0, &Saved::encode(&self.data, &self.progress)?, &mut bytes)?;
        Ok(bytes)
    }
}

impl Clone for Snapshot {
    fn clone(&self) -> Self {
        let mut copy = Self { data: Data::default(), progress: self.progress.clone() };
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.data.copy_from(&source.data, 0);
        self.progress.clone_from(&source.progress);
    }
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Snapshot").field("steps", &self.steps()).finish_non_exhaustive()
    }
}

impl<I: Input> Simulation<I> {
    /// A hash of every bit of the state. It fails only if a user's type refuses to be serialised.
    pub fn hash(&self) -> Result<StateHash> {
        let mut writer = StateWriter::hashing();
        self.describe(&mut writer);
        writer.finish()
    }

    /// A copy of the state.
    pub fn snapshot(&self) -> Snapshot {
        let mut snapshot = Snapshot { data: Data::default(), progress: self.scheduler.progress.clone() };
        self.snapshot_into(&mut snapshot);
        snapshot
    }

    /// [`Simulation::snapshot`], into the memory of an old one.
    pub fn snapshot_into(&self, snapshot: &mut Snapshot) {
        snapshot.data.copy_from(&self.scene.data, 0);
        snapshot.progress.clone_from(&self.scheduler.progress);
    }

    /// Goes back to a snapshot. Stepping on with the same input repeats the first run bit for bit. It is a cut for
    /// the picture only, and resets no rig, spring or body. Local nodes stay as they are.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result {
        self.finish_rollback();
        self.go_to(snapshot)?;
        self.poses.forget_jumps(snapshot.steps());
        Ok(())
    }

    /// Goes back to a snapshot so that the steps since then can be run again, with corrected input. Run them with
    /// [`Simulation::step`] before the next frame.
    ///
    /// Unlike [`Simulation::restore`] it is not a cut. The difference from what was on the screen fades out, cuts and
    /// conflicts that were reported are not reported again, and local nodes sit the repeated steps out.
    pub fn roll_back(&mut self, snapshot: &Snapshot) -> Result {
        if self.rollback.present.is_none() {
            self.poses_mut();
            self.poses.keep_shown(&mut self.rollback.shown);
            self.rollback.present = Some(self.steps());
        }
        let outcome = self.go_to(snapshot);
        self.poses.go_back(&mut self.rollback.shown, self.scheduler.steps());
        self.scene.context.replaying = true;
        self.finish_rollback_if_caught_up();
        outcome
    }

    fn go_to(&mut self, snapshot: &Snapshot) -> Result {
        Scene::restore(self, &snapshot.data)?;
        self.progress().clone_from(&snapshot.progress);
        // The picture starts from here, so that a step which comes before the next frame is drawn as motion.
        self.poses_mut();
        Ok(())
    }

    pub(super) fn finish_rollback_if_caught_up(&mut self) {
        if self.rollback.present.is_some_and(|present| self.steps() >= present) {
            self.finish_rollback();
        }
    }

    pub(super) fn finish_rollback(&mut self) {
        if self.rollback.present.take().is_some() {
            self.scene.context.replaying = false;
            self.poses_mut();
            self.scene.cut_local_followers(self.poses.mispredicted(&mut self.rollback.shown));
            self.poses.resume(&self.scene, &mut self.rollback.shown);
        }
    }

    pub(crate) fn encode_state(&self) -> Result<Vec<u8>> {
        Saved::encode(&self.scene.data, &self.scheduler.progress)
    }

    /// Reads what [`Snapshot::to_bytes`] wrote. The simulation must know each type of the user's that is in it: see
    /// [`Scene::register`](crate::Scene::register).
    pub fn load_snapshot(&self, bytes: &[u8]) -> Result<Snapshot> {
        let (_, content) = FORMAT.open(bytes)?.next()?.ok_or_else(|| FORMAT.damaged("it ends early"))?;
        self.decode_snapshot(&content)
    }

    pub(crate) fn decode_snapshot(&self, content: &[u8]) -> Result<Snapshot> {
        let saved: Saved = decode(content, "state")?;
        // No run comes near this, and counting on from it cannot overflow.
        if saved.simulation.steps > u64::MAX / 4 {
            return Err(FORMAT.damaged("its count of steps is impossible"));
        }
        Ok(Snapshot { data: self.scene.data.load(saved.scene)?, progress: saved.simulation })
    }

    pub(crate) fn describe(&self, out: &mut StateWriter) {
        self.scene.data.describe(out);
        out.add("simulation", &self.scheduler.progress);
    }
}
