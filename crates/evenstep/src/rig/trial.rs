//! Trying out clones of a node's stages, to learn how it answers a change that takes no time.
//!
//! This one mechanism shows look input before its step, carries cameras along with a corrected target, and makes them
//! fade with it. No stage knows of any of those.

use super::box_index::BoxIndex;
use super::context::{Purpose, Work};
use super::jumps::each_rig_near;
use super::stages::{InUse, Stages, Trial};
use super::{ConstraintSystem, Phase, Rig, Surroundings, is_rigged};
use crate::math::{Transform, World};
use crate::scene::{Cause, Change, LookChange, NodeId, Offset, Realm, Responses, Scene};
use crate::time::Tick;

/// Whether stages that only correct another's work take part.
#[derive(Clone, Copy, PartialEq)]
enum Passive {
    Run,
    Skip,
}

/// Visits each node of `realm` that rigs may move.
fn each_rig(scene: &mut Scene, realm: Realm, mut visit: impl FnMut(&mut Scene, NodeId)) {
    let mut last = None;
    while let Some(system) = ConstraintSystem::next(scene, last) {
        let mut place = 0;
        while let Some(node) = system.tracker.next_node(scene, realm, &mut place) {
            if is_rigged(scene, node) {
                visit(scene, node);
            }
        }
        last = Some(system);
    }
}

impl Stages {
    fn try_out(
        &self,
        scene: &mut Scene,
        node: NodeId,
        around: Surroundings<'_>,
        trial: Trial<'_>,
        passive: Passive,
    ) -> (Work, Option<World>) {
        let parent = scene.parent(node).map(|parent| around.world(scene, parent));
        let look_taker = self.look_taker(scene, node.slot).map(|entry| entry.table);
        let mut rig = Rig::new(scene, around, Purpose::Trial(None), (node, parent.as_ref()), Tick::Free(0.0));
        for entry in self.entries(InUse::ALL) {
            let is_skipped = entry.phase() == Phase::Shake || entry.is_passive && passive == Passive::Skip;
            if !is_skipped && rig.scene.table_has(entry.table, node.slot) {
                rig.phase = entry.phase();
                let look = trial.look.filter(|_| look_taker == Some(entry.table));
                (entry.try_out)(&mut rig, entry.table, Trial { look, ..trial });
            }
        }
        (rig.work, parent)
    }

    /// Where in the world the node would come to rest, walls aside.
    pub(super) fn goal(&self, scene: &mut Scene, node: NodeId) -> Transform {
        let trial = Trial { to_goal: true, ..Trial::default() };
        let (work, _) = self.try_out(scene, node, Surroundings::default(), trial, Passive::Skip);
        Transform { position: work.position, rotation: work.rotation, ..Transform::IDENTITY }
    }

    pub(super) fn find_responses(&self, scene: &mut Scene, change: &Change<'_>, responses: &mut Responses) {
        let used = &self.in_use(scene);
        let boxes = [BoxIndex::lend(scene), BoxIndex::lend(scene)];
        for &realm in scene.realms() {
            let scene = &mut *scene.turn_of(realm);
            for last in [false, true] {
                let mut ask = |scene: &mut Scene, node: NodeId| {
                    let is_due = self.runs_last(scene, node.slot, used) == last
                        && !scene.is_free_camera(node)
                        && (change.is_due)(scene, node)
                        && self.is_active(scene, node.slot, used);
                    let offset = is_due.then(|| self.response(scene, node, change, responses, &boxes)).flatten();
                    offset.inspect(|&offset| responses.add(scene, change, node, offset)).is_some()
                };
                if change.is_of_jump {
                    each_rig_near(scene, realm, |scene, _, node| {
                        if ask(scene, node) {
                            scene.add_to_jump(node.slot);
                        }
                        false
                    });
                } else {
                    each_rig(scene, realm, |scene, node| _ = ask(scene, node));
                }
            }
        }
        boxes.into_iter().for_each(|boxes| boxes.give_back(scene));
    }

    /// How one node's local transform answers a change, if it does.
    fn response(
        &self,
        scene: &mut Scene,
        node: NodeId,
        change: &Change<'_>,
        so_far: &Responses,
        boxes: &[BoxIndex; 2],
    ) -> Option<Offset> {
        let poses_after = |scene: &Scene, node| so_far.world_after(scene, change, node);
        let has_moved = |other| scene.contains(other) && (change.before)(scene, other) != poses_after(scene, other);
        let look = LookChange::find(change.looks, node).ok().map(|place| change.looks[place]);
        let is_affected = look.is_some()
            || scene.parent(node).is_some_and(has_moved)
            || self.on(scene, node.slot).any(|entry| (entry.follows)(scene, entry.table, node.slot, &has_moved));
        if !is_affected {
            return None;
        }

        let around = |poses, boxes| Surroundings {
            solids: change.solids,
            lacks_solids: change.lacks_solids,
            poses: Some(poses),
            boxes: Some(boxes),
        };
        let (before, after) = (around(change.before, &boxes[0]), around(&poses_after, &boxes[1]));
        let carried_from = (change.cause != Cause::Motion).then_some(before);
        // Walls are left out of a correction, whose result must not depend on which solids are at hand.
        let passive = if change.cause == Cause::Motion { Passive::Run } else { Passive::Skip };
        let trials = [
            (before, Trial { look: look.map(|look| look.before), ..Trial::default() }),
            (after, Trial { look: look.map(|look| look.after), carried_from, ..Trial::default() }),
        ];
        let local = scene.tree().transform(node.slot);
        let [from, to] = trials.map(|(around, trial)| {
            let (work, parent) = self.try_out(scene, node, around, trial, passive);
            work.applied_to(&local, parent.as_ref())
        });
        if change.cause == Cause::Correction {
            for entry in self.entries(InUse::ALL).filter(|entry| entry.is_first) {
                (entry.carry)(scene, entry.table, node.slot, [before, after]);
            }
        }
        Some(Offset::between(&from, &to)).filter(|offset| offset.is_finite() && from != to)
    }
}
