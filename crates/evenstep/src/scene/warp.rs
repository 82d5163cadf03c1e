//! Warps: moving nodes with their history, so that their cameras see no change.

use super::table::Hook;
use super::{Command, Event, Jump, NodeId, Realm, Reporting, Scene};
use crate::error::{Result, require};
use crate::math::{Shift, Transform};
use glam::DVec3;

/// What a warp moves.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Nodes,
    /// Also the fixed places that rigs and resources hold.
    WholeScene,
}

impl Scene {
    /// Moves a node by a rigid world transform, `p → rotation·p + position`, with its history, its velocities and
    /// the rigs placed on it, so that the view from its camera does not change: a portal, or the edge of a world
    /// that wraps round. It is not a cut, but a rig that it parts from its target is cut.
    pub fn warp(&mut self, node: NodeId, by: Transform) -> Result {
        self.command(Command::Warp { node, by })
    }

    /// [`Scene::warp`] of several nodes. Each moves once, even if it is also under another of them.
    pub fn warp_many(&mut self, nodes: &[NodeId], by: Transform) -> Result {
        self.command(Command::WarpMany { nodes: nodes.to_vec(), by })
    }

    /// [`Scene::warp`] of every node, and of the fixed places that rigs and resources hold: an origin shift.
    #[doc(alias = "origin shift")]
    pub fn warp_all(&mut self, by: Transform) -> Result {
        self.command(Command::WarpAll { by })
    }

    pub(super) fn obey_warp(&mut self, command: &Command, by: Transform) -> Result {
        let nodes = command.nodes();
        nodes.iter().try_for_each(|&node| self.slot(node).map(drop))?;
        let by = by.checked().and_then(|by| require(by.scale == DVec3::ONE, "a warp's scale", "1").map(|()| by));
        let by = by.map_err(|error| nodes.first().map_or(error.clone(), |&node| self.blame(node, error)))?;
        let is_of_all = matches!(command, Command::WarpAll { .. });
        if nodes.is_empty() && !is_of_all {
            return Ok(());
        }
        if let Some(outcome) = self.keep_order(command) {
            return outcome;
        }
        let shift = Shift::rigid(by.position, by.rotation);
        if is_of_all { self.warp_whole_scene(&shift) } else { self.warp_nodes(nodes, &shift) }
    }

    fn warp_whole_scene(&mut self, shift: &Shift) -> Result {
        let (tree, jumped) = (&self.data.tree, &mut self.jumped);
        for slot in tree.walk().chain(self.data.lingering.iter().map(|node| node.slot)) {
            jumped.add(slot);
        }
        self.plan_moves(shift)?;
        self.make_moves(shift, Reach::WholeScene);
        for resource in &mut self.data.resources {
            resource.warp(shift);
        }
        self.data.tallies.warps.add_to_all(shift);
        let shift = self.journal.keep_shift(*shift);
        self.journal.log(Event::SceneWarped { shift });
        self.end_jump();
        Ok(())
    }

    fn warp_nodes(&mut self, nodes: &[NodeId], shift: &Shift) -> Result {
        for node in nodes {
            self.add_subtree(node.slot);
        }
        let (followers, mut watched) = (self.followers(), std::mem::take(&mut self.jumped.watched));
        for (followers, &realm) in followers.iter().cycle().zip(self.realms()) {
            let scene = &mut self.turn_of(realm);
            followers.pass_warp(scene, realm);
            followers.watch(scene, realm, &mut watched);
        }
        self.plan_moves(shift)?;
        for place in 0..self.jumped.slots().len() {
            let slot = self.jumped.slots()[place];
            let from = self.world_pose(slot).position;
            let tallies = &mut self.data.tallies;
            tallies.count_jump(slot);
            tallies.add_travel(slot, shift.map_point(from) - from);
            tallies.warps.add(slot, shift);
        }
        self.make_moves(shift, Reach::Nodes);
        self.end_jump();

        for (followers, watched) in followers.iter().cycle().zip(watched.drain(..)) {
            self.jumped.begin_cut(None, Reporting::Always);
            let realm = self.realm(watched.node.slot);
            followers.cut_if_parted(&mut self.turn_of(realm), &watched, shift);
            self.finish_cut();
        }
        self.jumped.watched = watched;
        Ok(())
    }

    /// Warps the local nodes of the jump that is being made, and the local rigs on its nodes. Its shared nodes have
    /// had the warp already.
    pub(super) fn warp_locals(&mut self, shift: &Shift) {
        if let Some(followers) = self.followers() {
            followers.pass_warp(&mut self.turn_of(Realm::Local), Realm::Local);
        }
        self.move_locals(shift, Reach::Nodes);
    }

    /// [`Scene::warp_locals`], for a warp of the whole scene.
    pub(super) fn warp_locals_of_whole_scene(&mut self, shift: &Shift) {
        self.move_locals(shift, Reach::WholeScene);
    }

    fn move_locals(&mut self, shift: &Shift, reach: Reach) {
        for place in 0..self.jumped.slots().len() {
            let slot = self.jumped.slots()[place];
            if self.realm(slot) == Realm::Local {
                // One that would overflow stays where it is.
                _ = self.plan_move(slot, shift);
            }
        }
        self.jumped.forget_if(|slot| slot >= self.data.tree.reserved);
        self.make_moves(shift, reach);
        self.end_jump();
    }

    /// Works out every move before any is made, so that a refusal leaves the scene as it was.
    fn plan_moves(&mut self, shift: &Shift) -> Result {
        for place in 0..self.jumped.slots().len() {
            let slot = self.jumped.slots()[place];
            // A local node must not decide whether shared ones move.
            if let (Err(error), Realm::Shared) = (self.plan_move(slot, shift), self.realm(slot)) {
                self.abandon_jump();
                return Err(error);
            }
        }
        Ok(())
    }

    /// Notes the slot's new local transform, unless it goes along with its parent.
    fn plan_move(&mut self, slot: u32, shift: &Shift) -> Result {
        let tree = &self.data.tree;
        if self.jumped.has(tree.parent(slot)) {
            return Ok(());
        }
        let local = self.parent_world(slot).map_or(*shift, |parent| shift.under(&parent));
        match (local.map(&tree.transform(slot)).checked(), tree.id(slot)) {
            (Ok(moved), _) => self.jumped.moves.push((slot, moved, local)),
            (Err(error), Some(node)) => return Err(self.blame(node, error)),
            // A node that only lingers is no reason to refuse.
            (Err(_), None) => {}
        }
        Ok(())
    }

    fn make_moves(&mut self, world: &Shift, reach: Reach) {
        let mut moves = std::mem::take(&mut self.jumped.moves);
        moves.sort_unstable_by_key(|planned| planned.0);
        let local_shift = |slot| Some(moves[moves.binary_search_by_key(&slot, |planned| planned.0).ok()?].2);
        let shift = self.journal.keep_shift(*world);
        for (slot, moved, _) in &moves {
            self.place(*slot, moved);
            self.journal.log(Event::Warped { slot: *slot, shift });
        }
        for place in 0..self.jumped.slots().len() {
            let slot = self.jumped.slots()[place];
            let (local, whole_scene) = (local_shift(slot).unwrap_or(Shift::IDENTITY), reach == Reach::WholeScene);
            self.call_hooks(slot, Hook::Warp, &Jump { local, world: *world, whole_scene, ..Jump::NONE });
            if !whole_scene {
                self.journal.log(Event::Carried { slot, shift });
            }
        }
        for (slot, _, local) in &moves {
            self.shift_velocity(*slot, local);
        }
        moves.clear();
        self.jumped.moves = moves;
    }
}
