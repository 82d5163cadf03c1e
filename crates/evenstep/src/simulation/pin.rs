//! A write between steps that shows at once.

use super::Simulation;
use crate::error::Result;
use crate::math::Transform;
use crate::present::Captured;
use crate::scene::{Authority, NodeId};
use crate::step::Input;

impl<I: Input> Simulation<I> {
    /// Changes a node's local transform so that what changes shows at once, while the rest goes on blending. Each axis
    /// of the position counts by itself, as do the rotation and the scale. It is for a host whose users write
    /// transforms in frames, such as a sort depth or a mouse turn, and it may also be given to a rig.
    ///
    /// It is not a cut, and no rig goes along. It changes state: for a change to the picture alone, use an
    /// [`Override`](crate::Override).
    ///
    /// ```
    /// # use evenstep::*;
    /// let mut sim = Simulation::new(Rate::hz(50)?);
    /// let sprite = sim.spawn(Node::new("sprite").launched())?;
    /// sim.step_with(|step| step.set_position(sprite, [8.0, 0.0, 0.0]));
    /// sim.pin(sprite, |transform| transform.with_position([8.0, 0.0, 3.0]))?;
    /// assert_eq!(sim.draw_at(0.25).pose(sprite).map(|pose| pose.position()), Some([2.0, 0.0, 3.0]));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn pin(&mut self, node: NodeId, change: impl FnOnce(Transform) -> Transform) -> Result {
        let slot = self.scene.slot(node)?;
        if !self.poses.captured().has_read_journal(&self.scene) {
            self.sync_picture_by(Captured::sync_unread);
        }
        let before = self.scene.tree().transform(slot);
        let after = change(before).checked().map_err(|error| self.scene.blame(node, error))?;
        if self.scene.tree().flags(slot).is_owned_by(Authority::Constraint) {
            self.scene.place(slot, &after);
        } else {
            self.scene.set_transform(node, after)?;
        }
        if !self.rollback.is_under_way() {
            self.scene.note_jolt(slot);
            // A write that waits behind a jump has changed nothing yet.
            self.poses.captured_mut().pin(slot, &before, &self.scene.tree().transform(slot));
        }
        Ok(())
    }
}
