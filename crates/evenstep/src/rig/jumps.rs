//! The passing of cuts and warps from rig to rig.

use super::context::Purpose;
use super::stages::{InUse, Stages, Ties};
use super::{Attachment, ConstraintSystem, Phase, Rig, Surroundings, is_rigged};
use crate::math::{Offset, Shift};
use crate::scene::{Change, Followers, NodeId, Realm, Responses, Scene, Watched};
use crate::time::Tick;

/// Visits each node of `realm` that rigs may move and that the jump that is being made may reach, and says whether any
/// visit returned `true`.
pub(super) fn each_rig_near(
    scene: &mut Scene,
    realm: Realm,
    mut visit: impl FnMut(&mut Scene, ConstraintSystem, NodeId) -> bool,
) -> bool {
    scene.each_rig_near_jump(realm, |scene, tracker, node| {
        is_rigged(scene, node) && visit(scene, ConstraintSystem::of(tracker), node)
    })
}

impl Stages {
    fn ties<'a>(&'a self, scene: &'a Scene, node: NodeId, used: &'a InUse) -> impl Iterator<Item = Ties> {
        let entries = self.entries(used).filter(move |entry| entry.is_first && scene.table_has(entry.table, node.slot));
        entries.filter_map(move |entry| (entry.ties)(scene, entry.table, node))
    }

    /// How much of a node the cut that is being made is to cut, if it reaches it. With `Loose`, no stage is cut, and
    /// they only put the node back where they keep it.
    fn reach_of_cut(&self, scene: &Scene, node: NodeId, used: &InUse) -> Option<Attachment> {
        // Under a parent that has jumped, it is parted from its targets or has gone with them, and is cut either way.
        let has_ridden = scene.parent(node).is_some_and(|parent| scene.has_jumped(parent));
        let reached = self.ties(scene, node, used).filter(|ties| has_ridden || ties.is_cut);
        let firmest = reached.map(|ties| ties.attachment).max().filter(|&firmest| firmest != Attachment::Loose);
        let is_displaced = || scene.is_displaced(node.slot) && self.is_active(scene, node.slot, used);
        firmest.or_else(|| is_displaced().then_some(Attachment::Loose))
    }

    /// Places or aims a node on its targets as they are now, and lands it there.
    fn cut(&self, scene: &mut Scene, system: ConstraintSystem, node: NodeId, reach: Attachment) {
        let before = scene.tree().transform(node.slot);
        if reach == Attachment::Placed {
            scene.tell_of_cut(node.slot, &before);
        }
        let (parent, is_displaced) = (scene.parent_world(node.slot), scene.is_displaced(node.slot));
        let whose = (node, parent.as_ref());
        let mut rig = Rig::new(scene, Surroundings::default(), Purpose::Real(system), whose, Tick::Free(0.0));
        for entry in self.entries(InUse::ALL).filter(|entry| entry.phase() != Phase::Shake) {
            rig.phase = entry.phase();
            rig.cut = reach == Attachment::Placed || reach == Attachment::Aimed && rig.phase == Phase::Aim;
            if (rig.cut || is_displaced) && rig.scene.table_has(entry.table, node.slot) {
                (entry.run)(&mut rig, entry.table);
            }
        }
        let landing = rig.work.applied_to(&before, parent.as_ref());
        scene.land_rig(node.slot, &landing.checked().unwrap_or(before));
    }

    /// Tells each rig which nodes the jump that is being made has parted it from.
    fn tell_of_partings(&self, scene: &mut Scene, realm: Realm, used: &InUse) {
        each_rig_near(scene, realm, |scene, _, node| {
            for entry in self.entries(used).filter(|entry| entry.is_first) {
                if scene.table_has(entry.table, node.slot) {
                    (entry.part)(scene, entry.table, node);
                }
            }
            false
        });
    }
}

impl Followers for Stages {
    fn pass_cuts(&self, scene: &mut Scene, realm: Realm) {
        /// Rigs that follow each other in a ring may never agree.
        const MOST_ROUNDS: usize = 8;
        let used = &self.in_use(scene);
        // Each rig is cut once in each way, which ends the passing even in a ring. Aims wait until every place is known.
        let mut cuts = 0;
        let mut cut_all = |scene: &mut Scene, wanted: Attachment| {
            each_rig_near(scene, realm, |scene, system, node| {
                let is_due = self.reach_of_cut(scene, node, used) == Some(wanted)
                    && scene.first_visit(node.slot, wanted as usize);
                if is_due {
                    self.cut(scene, system, node, wanted);
                    cuts += 1;
                }
                is_due
            })
        };
        while [Attachment::Placed, Attachment::Loose, Attachment::Aimed].into_iter().any(|way| cut_all(scene, way)) {}

        // A rig may have been cut before its parent, or before the second of the rigs that it reads.
        let cut_again = |scene: &mut Scene, system, node: NodeId| {
            let before = scene.tree().transform(node.slot);
            if let Some(reach) = self.reach_of_cut(scene, node, used) {
                self.cut(scene, system, node, reach);
            }
            scene.tree().transform(node.slot) != before
        };
        let mut rounds = if cuts > 1 { MOST_ROUNDS } else { 0 };
        while rounds > 0 && each_rig_near(scene, realm, cut_again) {
            rounds -= 1;
        }
        self.tell_of_partings(scene, realm, used);
    }

    fn pass_warp(&self, scene: &mut Scene, realm: Realm) {
        let used = &self.in_use(scene);
        let carry = |scene: &mut Scene, _, node: NodeId| {
            let is_due = !scene.has_jumped(node)
                && self.ties(scene, node, used).any(|ties| ties.attachment == Attachment::Placed && ties.is_carried);
            if is_due {
                scene.add_to_jump(node.slot);
            }
            is_due
        };
        while each_rig_near(scene, realm, carry) {}
        self.tell_of_partings(scene, realm, used);
    }

    fn watch(&self, scene: &mut Scene, realm: Realm, watched: &mut Vec<Watched>) {
        let used = &self.in_use(scene);
        each_rig_near(scene, realm, |scene, _, node| {
            let reached = self.ties(scene, node, used).filter(|ties| ties.is_cut).map(|ties| ties.attachment).max();
            let is_moved = scene.has_jumped(node);
            if is_moved || reached == Some(Attachment::Placed) {
                watched.push(Watched { node, is_moved, goal: Some(self.goal(scene, node)) });
            } else if reached == Some(Attachment::Aimed) {
                watched.push(Watched { node, is_moved, goal: None });
            }
            false
        });
    }

    fn cut_if_parted(&self, scene: &mut Scene, watched: &Watched, warp: &Shift) {
        let node = watched.node;
        let mut systems = std::iter::successors(ConstraintSystem::next(scene, None), |&last| {
            ConstraintSystem::next(scene, Some(last))
        });
        let Some(system) = systems.find(|system| system.has(scene, node)) else { return };
        let Some(expected) = watched.goal.map(|goal| if watched.is_moved { warp.map(&goal) } else { goal }) else {
            return self.cut(scene, system, node, Attachment::Aimed);
        };
        let miss = Offset::between(&expected, &self.goal(scene, node));
        // Far from the origin, rounding alone moves a goal a little.
        let slack = 1e-6 + 1e-12 * expected.position.length().max(warp.affine.translation.length());
        if miss.position.length() > slack {
            self.cut(scene, system, node, Attachment::Placed);
        } else if miss.turn.length() > slack {
            self.cut(scene, system, node, Attachment::Aimed);
        }
    }

    fn list_followed(&self, scene: &Scene, slot: u32, note: &dyn Fn(NodeId)) {
        for entry in self.on(scene, slot).filter(|entry| entry.is_first) {
            (entry.list_followed)(scene, entry.table, slot, note);
        }
    }

    fn drives(&self, scene: &Scene, node: NodeId) -> bool {
        is_rigged(scene, node) && self.is_active(scene, node.slot, InUse::ALL)
    }

    fn respond(&self, scene: &mut Scene, change: &Change<'_>, responses: &mut Responses) {
        self.find_responses(scene, change, responses);
    }
}
