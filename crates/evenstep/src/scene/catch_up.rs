//! Going back to a snapshot, and bringing local nodes up to date with the run that takes the abandoned one's place.

use super::tally::Tallies;
use super::{Cause, Change, Data, NodeId, Realm, Reporting, Responses, Scene, Tree};
use crate::error::Result;
use crate::math::{Shift, World};

/// The run that has been gone back from, as it was at its end.
#[derive(Default)]
pub(super) struct Abandoned {
    tree: Tree,
    tallies: Tallies,
    /// Those of the snapshot, which both runs started from.
    common: Tallies,
}

/// How the corrected run of a rollback differs from the abandoned one.
#[derive(Debug, Default)]
pub(crate) struct Mispredictions {
    /// The warp of the whole scene that takes the abandoned run to where the corrected one is.
    pub whole_warp: Option<Shift>,
    /// The nodes whose jumps differ, for which a fade would be a streak.
    pub jumped: Vec<NodeId>,
    /// The local nodes that have been cut onto those.
    pub cut_locals: Vec<NodeId>,
}

impl Scene {
    /// Goes back to a snapshot as a cut. Local rigs are cut onto the nodes that they follow.
    pub(crate) fn restore(&mut self, source: &Data) -> Result {
        self.check_fits(source)?;
        if self.local_nodes().next().is_none() {
            self.replace(source);
            return Ok(());
        }
        self.note_abandoned();
        self.replace(source);
        self.repeat_whole_warp();
        self.repeat_own_warps();
        let shared: Vec<_> = self.nodes().filter(|&node| !self.is_local(node)).collect();
        self.cut_locals_onto(&shared);
        Ok(())
    }

    /// Goes back to a snapshot, to run steps again. It may be called again before [`Scene::end_rollback`].
    pub(crate) fn roll_back(&mut self, source: &Data) -> Result {
        self.check_fits(source)?;
        if !self.is_rolling_back() {
            self.note_abandoned();
            self.start_sitting_out();
        }
        self.replace(source);
        self.abandoned.common.clone_from(&self.data.tallies);
        Ok(())
    }

    /// Ends the running of steps again. The pose buffer is to take the scene as it then is, with what is `found`,
    /// and [`Scene::catch_up_locals`] comes after that.
    pub(crate) fn end_rollback(&mut self, found: &mut Mispredictions) {
        self.stop_sitting_out();
        found.whole_warp = self.repeat_whole_warp();
        let (now, then) = (&self.data.tallies.jumps, &self.abandoned.tallies.jumps);
        let slots = now.slots().iter().chain(then.slots().iter().filter(|&&slot| now.get(slot).is_none()));
        let nodes = slots.filter_map(|&slot| self.shared_survivor(slot));
        found.jumped.clear();
        found.jumped.extend(nodes.filter(|&node| self.jumps_differ(node, found.whole_warp)));
        self.journal.restart();
    }

    /// Gives local nodes the warps and cuts that only one of the two runs had, and carries local rigs along with
    /// targets that were corrected. Their transforms stay until their next step, and `responses` has how they will move.
    pub(crate) fn catch_up_locals(&mut self, found: &mut Mispredictions, responses: &mut Responses) {
        responses.clear();
        found.cut_locals.clear();
        if self.local_nodes().next().is_none() {
            return;
        }
        self.repeat_own_warps();
        found.jumped.extend(self.local_nodes().filter(|&node| !self.abandoned.tree.contains(node)));
        found.cut_locals = self.cut_locals_onto(&found.jumped);
        found.jumped.sort_unstable();
        let is_cut = |node| found.cut_locals.binary_search(&node).is_ok();
        let has_jumped = |node| found.jumped.binary_search(&node).is_ok();

        let abandoned = std::mem::take(&mut self.abandoned);
        let after = |scene: &Self, node: NodeId| scene.tree().world_with(node.slot, |_, local| local);
        let before = |scene: &Self, node: NodeId| {
            let is_corrected = abandoned.tree.contains(node) && !is_cut(node) && !has_jumped(node);
            if is_corrected { abandoned.world(node, found.whole_warp) } else { after(scene, node) }
        };
        let is_due = |scene: &Self, node| scene.is_local(node) && !is_cut(node);
        let change = Change { is_due: &is_due, ..Change::new(Cause::Correction, &before, &after) };
        self.respond(&change, responses);
        self.abandoned = abandoned;
    }

    /// Whether the abandoned run left the node with the transform that it has now.
    pub(crate) fn is_as_abandoned(&self, node: NodeId) -> bool {
        let tree = &self.abandoned.tree;
        tree.contains(node) && self.transform(node) == Some(tree.transform(node.slot))
    }

    fn note_abandoned(&mut self) {
        self.abandoned.tree.clone_from(&self.data.tree);
        self.abandoned.tallies.clone_from(&self.data.tallies);
    }

    /// The shared node in `slot`, if both runs have it.
    fn shared_survivor(&self, slot: u32) -> Option<NodeId> {
        self.data.tree.id(slot).filter(|&node| self.abandoned.tree.contains(node) && !self.is_local(node))
    }

    fn jumps_differ(&self, node: NodeId, whole_warp: Option<Shift>) -> bool {
        /// Two jumps are the same one if they agree to within this share of their length.
        const SAME: f64 = 0.1;
        let [now, then, common] =
            [&self.data.tallies, &self.abandoned.tallies, &self.abandoned.common].map(|all| all.get(node.slot));
        if now == then || now.count != then.count {
            return now != then;
        }
        let slack = SAME * now.travel.distance(common.travel).max(then.travel.distance(common.travel)) + 1e-9;
        let apart = self.world(node.slot).position().distance(self.abandoned.world(node, whole_warp).position());
        now.travel.distance(then.travel) > slack && apart > slack
    }

    fn repeat_whole_warp(&mut self) -> Option<Shift> {
        let shift = self.data.tallies.warps.whole_since(&self.abandoned.tallies.warps)?;
        let (tree, jumped) = (&self.data.tree, &mut self.jumped);
        for slot in (0..tree.reserved).filter(|&slot| tree.id(slot).is_some()) {
            jumped.add(slot);
            // A shared parent is where it should be already, and is marked so that the node stays under it.
            if let Some(parent) = tree.id(tree.parent(slot)).filter(|parent| parent.slot >= tree.reserved) {
                jumped.add(parent.slot);
            }
        }
        self.warp_locals_of_whole_scene(&shift);
        Some(shift)
    }

    fn repeat_own_warps(&mut self) {
        let (now, then) = (&self.data.tallies.warps, &self.abandoned.tallies.warps);
        let slots = now.slots().iter().chain(then.slots()).filter(|&&slot| self.shared_survivor(slot).is_some());
        let mut warped: Vec<_> = slots.filter_map(|&slot| Some((slot, now.own_since(then, slot)?))).collect();
        // Nodes that went through a portal together are one warp again, so that a rig on them all is carried once.
        while let Some(&(_, shift)) = warped.first() {
            let is_same = |other: &Shift| other.affine.abs_diff_eq(shift.affine, 1e-9);
            for (slot, _) in warped.extract_if(.., |(_, other)| *other == shift || is_same(other)) {
                self.add_with_local_subtrees(slot);
            }
            self.warp_locals(&shift);
        }
    }

    /// Cuts the local nodes that are among `nodes`, under them or rigged on them, and returns those in order.
    fn cut_locals_onto(&mut self, nodes: &[NodeId]) -> Vec<NodeId> {
        self.jumped.begin_cut(None, Reporting::Always);
        for node in nodes {
            self.add_with_local_subtrees(node.slot);
        }
        for place in 0..self.jumped.slots().len() {
            let slot = self.jumped.slots()[place];
            if self.realm(slot) == Realm::Local {
                self.report_cut(slot);
            }
        }
        self.pass_cuts_in(Realm::Local);
        self.jumped.forget_if(|slot| slot >= self.data.tree.reserved);
        let mut cut: Vec<_> = self.jumped.slots().iter().filter_map(|&slot| self.data.tree.id(slot)).collect();
        cut.sort_unstable();
        self.end_jump();
        cut
    }

    /// Adds a slot to the jump that is being made, with the local nodes that hang from it.
    fn add_with_local_subtrees(&mut self, slot: u32) {
        let (tree, jumped) = (&self.data.tree, &mut self.jumped);
        jumped.add(slot);
        for below in tree.children(slot).filter(|&child| child < tree.reserved).flat_map(|child| tree.subtree(child)) {
            jumped.add(below);
        }
    }
}

impl Abandoned {
    fn world(&self, node: NodeId, whole_warp: Option<Shift>) -> World {
        let world = self.tree.world_with(node.slot, |_, local| local);
        whole_warp.map_or(world, |shift| shift.map_world(&world))
    }
}
