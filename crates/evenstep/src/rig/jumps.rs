//! The passing of cuts and warps from rig to rig.

use super::stages::{InUse, Stages, Turn};
use super::{Attachment, ConstraintSystem, Director, Surroundings};
use crate::math::Transform;
use crate::scene::{Authority, Followers, NodeId, Scene, Tracker};
use crate::time::Tick;

impl Stages {
    /// Places or aims a node on targets that have just landed.
    fn cut(&self, scene: &mut Scene, system: ConstraintSystem, node: NodeId, cut: Attachment) {
        let before = scene.data.tree.transform(node.slot);
        if cut == Attachment::Placed {
            scene.land(node.slot, &before, true);
        }
        let parent = scene.parent_world(node.slot);
        let work = self.work(
            scene,
            Turn { system, node, tick: Tick::Free(0.0), around: Surroundings::default(), cut, used: InUse::ALL },
            parent.as_ref(),
        );
        let local = parent.map_or((work.position, work.rotation), |parent| {
            (parent.local_point(work.position), parent.local_rotation(work.rotation))
        });
        let position = if work.moved { local.0 } else { before.position };
        let landing = Transform { position, rotation: if work.turned { local.1 } else { before.rotation }, ..before };
        scene.land(node.slot, &landing.checked().unwrap_or(before), false);
    }

    /// The firmest attachment of a node's stages to the jump that is being made.
    fn attachment(&self, scene: &Scene, node: NodeId) -> Attachment {
        let each = self.on(scene, node.slot).map(|entry| (entry.attachment)(scene, entry.table, node));
        each.max().unwrap_or(Attachment::Loose)
    }
}

/// Visits each rig that could move now, and says whether any visit returned `true`.
fn each_movable(scene: &mut Scene, mut visit: impl FnMut(&mut Scene, ConstraintSystem, NodeId) -> bool) -> bool {
    let mut any = false;
    for number in 0..scene.data.rosters.len() {
        let (system, mut place) = (ConstraintSystem::of(Tracker::numbered(scene, number)), 0);
        while let Some(&entry) = Some(&scene.data.rosters[number])
            .filter(|roster| roster.authority == Authority::Constraint)
            .and_then(|roster| roster.entries.get(place))
        {
            place += 1;
            let sits_out =
                |node| if scene.is_local(node) { scene.context.replaying } else { scene.context.catching_up };
            let movable = |&node: &NodeId| {
                scene.is_enabled(node) && scene.authority(node) == Some(Authority::Constraint) && !sits_out(node)
            };
            if let Some(node) = entry.filter(movable) {
                any |= visit(scene, system, node);
            }
        }
    }
    any
}

impl Followers for Stages {
    fn pass_cuts(&self, scene: &mut Scene) {
        /// Rigs that follow each other in a ring may never agree.
        const MOST_ROUNDS: usize = 8;
        // Each rig is cut once in each way, which ends the passing even in a ring. Aims wait until every place is known.
        let mut cuts = 0;
        let mut cut_all = |scene: &mut Scene, wanted: Attachment| {
            each_movable(scene, |scene, system, node| {
                let due = self.attachment(scene, node) == wanted
                    && scene.first_visit(node.slot, wanted == Attachment::Placed);
                if due {
                    self.cut(scene, system, node, wanted);
                    cuts += 1;
                }
                due
            })
        };
        while cut_all(scene, Attachment::Placed) || cut_all(scene, Attachment::Aimed) {}
        // A rig may have been cut before its parent, or before the second of the rigs that it reads.
        let cut_again = |scene: &mut Scene, system, node: NodeId| {
            let (attachment, before) = (self.attachment(scene, node), scene.data.tree.transform(node.slot));
            if attachment != Attachment::Loose {
                self.cut(scene, system, node, attachment);
            }
            scene.data.tree.transform(node.slot) != before
        };
        let mut rounds = if cuts > 1 { MOST_ROUNDS } else { 0 };
        while rounds > 0 && each_movable(scene, cut_again) {
            rounds -= 1;
        }
        if !scene.context.catching_up {
            Director::let_go_of_parted(scene);
        }
    }

    fn pass_warp(&self, scene: &mut Scene) {
        while each_movable(scene, |scene, _, node| {
            let due = !scene.has_jumped(node)
                && self.on(scene, node.slot).any(|entry| (entry.is_carried)(scene, entry.table, node));
            if due {
                scene.carry(node.slot);
            }
            due
        }) {}
        Director::let_go_of_parted(scene);
    }
}
