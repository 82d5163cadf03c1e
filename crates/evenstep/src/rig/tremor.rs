//! Shake that keeps the clock's pace while hit-stop or slow motion holds the steps back.
//!
//! A frame tries out the shaking stages for as long as the last step has been shown. Before the next step they are run
//! in earnest through the whole delay, so the state goes on from where the frames had got to.

use super::context::Purpose;
use super::stages::{InUse, Stages, Trial};
use super::{ConstraintSystem, Director, Phase, Rig, Surroundings, is_rigged};
use crate::scene::{NodeId, Offset, Scene};
use crate::time::Tick;

impl ConstraintSystem {
    /// Advances the shaking stages alone.
    pub(crate) fn shake_through(&self, scene: &mut Scene, seconds: f64) {
        if seconds > 0.0 {
            self.each_running(scene, |scene, node| _ = own_shake(scene, node, Purpose::Real(*self), seconds));
        }
    }

    /// Visits each node that shakes, with the shake that it would have after `seconds` more, in its parent's frame.
    pub(crate) fn foresee_shake(&self, scene: &mut Scene, seconds: f64, mut visit: impl FnMut(NodeId, Offset)) {
        self.each_running(scene, |scene, node| {
            let mut shake = own_shake(scene, node, Purpose::Trial(None), seconds);
            if let Some(director) = scene.get::<Director>(node).cloned() {
                director.each_share(|shot, share| {
                    if is_rigged(scene, shot) {
                        shake = shake + own_shake(scene, shot, Purpose::Trial(None), seconds) * share;
                    }
                });
            }
            if let Some(parent) = scene.parent_world(node.slot) {
                shake.position = parent.local_vector(shake.position);
            }
            if shake.is_finite() && (shake != Offset::ZERO || scene.offsets().get(node.slot).is_some()) {
                visit(node, shake);
            }
        });
    }

    fn each_running(&self, scene: &mut Scene, mut visit: impl FnMut(&mut Scene, NodeId)) {
        for &realm in scene.realms() {
            let (scene, mut place) = (&mut *scene.turn_of(realm), 0);
            while let Some(node) =
                self.tracker.roster(scene).and_then(|_| self.tracker.next_node(scene, realm, &mut place))
            {
                if is_rigged(scene, node) && scene.is_stepped(node) {
                    visit(scene, node);
                }
            }
        }
    }
}

/// Runs a node's shaking stages for `seconds`, and gives what they add.
fn own_shake(scene: &mut Scene, node: NodeId, purpose: Purpose, seconds: f64) -> Offset {
    let (stages, parent) = (Stages::of(scene), scene.parent_world(node.slot));
    let mut rig = Rig::new(scene, Surroundings::default(), purpose, (node, parent.as_ref()), Tick::Free(seconds));
    rig.phase = Phase::Shake;
    for entry in stages.entries(InUse::ALL).filter(|entry| entry.phase() == Phase::Shake) {
        match purpose {
            _ if !rig.scene.table_has(entry.table, node.slot) => {}
            Purpose::Real(_) => (entry.run)(&mut rig, entry.table),
            Purpose::Trial(_) => (entry.try_out)(&mut rig, entry.table, Trial::default()),
        }
    }
    rig.work.shake
}
