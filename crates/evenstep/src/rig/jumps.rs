//! The passing of cuts and warps from rig to rig.

use super::stages::{Stages, Turn};
use super::{Attachment, ConstraintSystem, Phase, Surroundings};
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
        let (work, parent) =
            self.work(scene, Turn { system, node, tick: Tick::Free(0.0), around: Surroundings::default(), cut });
        let local = parent.map_or((work.position, work.rotation), |parent| {
            (parent.local_point(work.position), parent.local_rotation(work.rotation))
        });
        let position = if work.moved { local.0 } else { before.position };
        let landing = Transform { position, rotation: if work.turned { local.1 } else { before.rotation }, ..before };
        scene.land(node.slot, &landing.checked().unwrap_or(before), false);
    }

    /// Visits each rig that could move now and has a stage attached to the jump, with the firmest such attachment.
    /// Says whether any visit returned `true`.
    fn each_attached(
        &self,
        scene: &mut Scene,
        mut visit: impl FnMut(&mut Scene, ConstraintSystem, NodeId, Attachment) -> bool,
    ) -> bool {
        let mut any = false;
        for number in 0..scene.data.rosters.len() {
            let (system, mut place) = (ConstraintSystem::of(Tracker::numbered(scene, number)), 0);
            while let Some(&entry) = Some(&scene.data.rosters[number])
                .filter(|roster| roster.authority == Authority::Constraint)
                .and_then(|roster| roster.entries.get(place))
            {
                place += 1;
                let sits_out = |node| scene.context.replaying && scene.is_local(node);
                let movable = |&node: &NodeId| {
                    scene.is_enabled(node) && scene.authority(node) == Some(Authority::Constraint) && !sits_out(node)
                };
                let Some(node) = entry.filter(movable) else { continue };
                let firmest =
                    self.on(scene, node.slot).map(|entry| (entry.attachment)(scene, entry.table, node.slot)).max();
                if let Some(attachment) = firmest.filter(|&attachment| attachment != Attachment::Loose) {
                    any |= visit(scene, system, node, attachment);
                }
            }
        }
        any
    }
}

impl Followers for Stages {
    fn pass_cuts(&self, scene: &mut Scene) {
        // Each rig is cut once in each way, which ends the passing even where rigs follow each other in a ring.
        // Aims wait until every place is known.
        loop {
            let once = |wanted: Attachment| {
                move |scene: &mut Scene, system, node: NodeId, attachment| {
                    let due = attachment == wanted && scene.first_visit(node.slot, wanted == Attachment::Placed);
                    if due {
                        self.cut(scene, system, node, wanted);
                    }
                    due
                }
            };
            if !self.each_attached(scene, once(Attachment::Placed))
                && !self.each_attached(scene, once(Attachment::Aimed))
            {
                break;
            }
        }
        // A rig may have been placed before the rig that it looks at.
        self.each_attached(scene, |scene, system, node, attachment| {
            let has_aim = self.on(scene, node.slot).any(|entry| entry.order.0 == Phase::Aim);
            if attachment == Attachment::Placed && has_aim {
                self.cut(scene, system, node, Attachment::Aimed);
            }
            false
        });
    }

    fn pass_warp(&self, scene: &mut Scene) {
        while self.each_attached(scene, |scene, _, node, attachment| {
            let due = attachment == Attachment::Placed && !scene.has_jumped(node);
            if due {
                scene.carry(node.slot);
            }
            due
        }) {}
    }
}
