//! Teleports, warps and reparenting: the only ways in which a node does not travel from one pose to the next.

use super::table::Hook;
use super::{Bits, Command, Event, Jump, NONE, NodeId, Scene};
use crate::error::{Error, Result, require};
use crate::math::{IntoRotation, IntoVector, Shift, Transform, quaternion, vector};
use glam::{DQuat, DVec3};
use std::any::Any;

/// Whatever places nodes on other nodes, and so must pass their jumps on.
pub(crate) trait Followers: Any + Send + Sync {
    /// Cuts each node that is placed on one that [`Scene::has_jumped`], by [`Scene::land`].
    fn pass_cuts(&self, scene: &mut Scene);
    /// Adds each such node to the warp, by [`Scene::carry`].
    fn pass_warp(&self, scene: &mut Scene);
}

/// The nodes of the jump that is being made.
#[derive(Debug, Default)]
pub(super) struct Jumped {
    marks: Bits,
    slots: Vec<u32>,
    moves: Vec<(u32, Transform, Shift)>,
    /// The followers that have been aimed, and those that have been placed.
    visited: [Bits; 2],
    pub doomed: Vec<u32>,
}

impl Scene {
    /// Moves a node to a local position as a cut: no frame shows the gap. Its descendants go with it, and the rigs
    /// on them are cut too. Any authority may give it.
    ///
    /// Like every jump, one that a system gives after [`Priority::COMMANDS`](crate::Priority::COMMANDS) waits for the
    /// start of the next step. Jumps keep their order, so one that need not wait first carries out those that do.
    pub fn teleport(&mut self, node: NodeId, position: impl IntoVector) -> Result {
        self.teleport_to(node, vector(position), None)
    }

    /// [`Scene::teleport`], with a new local rotation too.
    pub fn teleport_and_turn(
        &mut self,
        node: NodeId,
        position: impl IntoVector,
        rotation: impl IntoRotation,
    ) -> Result {
        self.teleport_to(node, vector(position), Some(quaternion(rotation)))
    }

    /// Moves a node by a rigid world transform, `p → rotation·p + position`, with its history, its velocities and
    /// the rigs placed on it, so that the view from its camera does not change: a portal, or the edge of a world
    /// that wraps round. It is not a cut.
    pub fn warp(&mut self, node: NodeId, by: Transform) -> Result {
        self.warp_nodes(Some(&[node]), by, || Command::Warp { node, by })
    }

    /// [`Scene::warp`] of several nodes. Each moves once, even if it is also under another of them.
    pub fn warp_many(&mut self, nodes: &[NodeId], by: Transform) -> Result {
        self.warp_nodes(Some(nodes), by, || Command::WarpMany { nodes: nodes.to_vec(), by })
    }

    /// [`Scene::warp`] of every node, and of the fixed places that rigs and resources hold: an origin shift.
    pub fn warp_all(&mut self, by: Transform) -> Result {
        self.warp_nodes(None, by, || Command::WarpAll { by })
    }

    /// Gives a node another parent, or none. It keeps its world pose and its world velocity, with no streak or hitch.
    pub fn reparent(&mut self, node: NodeId, parent: Option<NodeId>) -> Result {
        let (slot, above) = (self.slot(node)?, parent.map_or(Ok(NONE), |parent| self.slot(parent))?);
        if let Some(parent) = parent.filter(|&parent| self.is_within(parent, node)) {
            return Err(Error::ParentCycle { node: self.label(node), parent: self.label(parent) });
        }
        if self.data.tree.is_local(above) && !self.data.tree.is_local(slot) {
            return Err(Error::DependsOnLocal(self.label(node)));
        }
        if let Some(outcome) = self.queue(&[node], || Command::Reparent { node, parent }) {
            return outcome;
        }
        if self.data.tree.parent(slot) == above {
            return Ok(());
        }
        let (old, new) = (self.world(self.data.tree.parent(slot)), self.world(above));
        let moved = new.local(&old.child(&self.data.tree.transform(slot)).transform()).checked();
        let moved = moved.map_err(|_| self.blame(node, Error::invalid("the new parent's scale", "other than zero")))?;
        self.data.tree.unlink(slot);
        self.data.tree.link(slot, above);
        self.place(slot, &moved);
        self.call_hooks(slot, Hook::Reparent, &Jump { local: Shift::across(&old, &new), ..Jump::NONE });
        self.forget_velocities(|_, other| other == slot);
        self.journal.log(Event::Reparented { slot, parent: above });
        Ok(())
    }

    /// Puts a node at a local pose at once, as a server says it should be, while the picture fades over from where it
    /// was. Any authority may give it, and its owner follows. It is not a cut.
    pub fn correct(&mut self, node: NodeId, position: impl IntoVector, rotation: impl IntoRotation) -> Result {
        let (position, rotation) = (vector(position), quaternion(rotation));
        let (slot, pose) = self.landing(node, position, Some(rotation))?;
        self.queue(&[node], || Command::Correct { node, position, rotation }).unwrap_or_else(|| {
            let shift = Shift::between(&self.data.tree.transform(slot), &pose);
            self.journal.log_shift(shift, |shift| Event::Corrected { slot, shift });
            self.move_subtree(slot, &pose, true);
            self.end_jump();
            Ok(())
        })
    }

    /// Adds the smallest amount that an `f64` can hold to the node's x, whoever owns it. It shows that a comparison
    /// of two runs can fail.
    pub fn nudge(&mut self, node: NodeId) -> Result {
        let mut transform = self.data.tree.transform(self.slot(node)?);
        transform.position.x = transform.position.x.next_up();
        self.place(node.slot, &transform.checked()?);
        // A warp by nothing makes an owner with its own copy of the pose, such as a physics body, read it again.
        self.call_hooks(node.slot, Hook::Warp, &Jump::NONE);
        Ok(())
    }

    pub(super) fn teleport_to(&mut self, node: NodeId, position: DVec3, rotation: Option<DQuat>) -> Result {
        let (slot, pose) = self.landing(node, position, rotation)?;
        self.queue(&[node], || Command::Teleport { node, position, rotation }).unwrap_or_else(|| {
            self.land(slot, &pose, true);
            self.pass_cuts();
            Ok(())
        })
    }

    fn landing(&self, node: NodeId, position: DVec3, rotation: Option<DQuat>) -> Result<(u32, Transform)> {
        let now = self.data.tree.transform(self.slot(node)?);
        let pose = Transform { position, rotation: rotation.unwrap_or(now.rotation), ..now };
        Ok((node.slot, pose.checked().map_err(|error| self.blame(node, error))?))
    }

    /// Sees to a jump that cannot simply be made: one that is too late for this step waits, and one that finds others
    /// waiting goes after them. A local node's does neither, since the queue is shared state, and it is not made
    /// again in a step that is run again. No nodes means all.
    fn queue(&mut self, nodes: &[NodeId], command: impl FnOnce() -> Command) -> Option<Result> {
        if !nodes.is_empty() && nodes.iter().all(|&node| self.is_local(node)) {
            return (self.context.replaying && self.context.dt > 0.0).then_some(Ok(()));
        }
        if self.context.late {
            self.data.waiting.push(command());
            return Some(Ok(()));
        }
        if self.data.waiting.is_empty() {
            return None;
        }
        self.obey_waiting(|error| log::error!("{error}"));
        Some(self.obey(&command()))
    }

    /// Cuts a slot to a checked pose, as part of the jump that is being made. Its own components are told if `tell`.
    pub(crate) fn land(&mut self, slot: u32, pose: &Transform, tell: bool) {
        self.move_subtree(slot, pose, tell);
        self.forget_velocities(|_, other| other == slot);
        self.journal.log_pose(*pose, |pose| Event::Landed { slot, pose, cut: true });
    }

    /// What was said earlier in this step of how these slots move is no longer so.
    fn forget_velocities(&mut self, has_jumped: impl Fn(&Self, u32) -> bool) {
        if self.context.dt > 0.0 {
            let mut velocities = std::mem::take(&mut self.journal.velocities);
            velocities.retain(|velocity| !has_jumped(self, velocity.node.slot));
            self.journal.velocities = velocities;
        }
    }

    /// Cuts the local rigs that are on these nodes or their descendants.
    pub(crate) fn cut_local_followers(&mut self, nodes: &[NodeId]) {
        for &node in nodes {
            self.slot(node).into_iter().for_each(|slot| self.carry(slot));
        }
        self.context.catching_up = true;
        self.pass_cuts();
        self.context.catching_up = false;
    }

    /// Lets rigs follow the nodes that have been landed, and ends the jump.
    pub(crate) fn pass_cuts(&mut self) {
        if let Some(followers) = self.followers.clone() {
            followers.pass_cuts(self);
        }
        self.end_jump();
    }

    fn move_subtree(&mut self, root: u32, pose: &Transform, tell: bool) {
        if tell {
            let local = Shift::between(&self.data.tree.transform(root), pose);
            self.call_hooks(root, Hook::Cut, &Jump { local, ..Jump::NONE });
        }
        self.place(root, pose);
        let first = self.jumped.slots.len();
        self.carry(root);
        for at in first..self.jumped.slots.len() {
            if self.jumped.slots[at] != root {
                self.call_hooks(self.jumped.slots[at], Hook::Cut, &Jump::NONE);
            }
        }
    }

    /// Adds a subtree to the jump that is being made.
    pub(crate) fn carry(&mut self, root: u32) {
        let (tree, mut next) = (&self.data.tree, Some(root));
        self.jumped.marks.cover(tree.slots() as usize);
        while let Some(slot) = next {
            let new = self.jumped.marks.insert(slot);
            if new {
                self.jumped.slots.push(slot);
            }
            next = tree.next_in(root, slot, new);
        }
    }

    pub(crate) fn has_jumped(&self, node: NodeId) -> bool {
        self.contains(node) && self.jumped.marks.has(node.slot)
    }

    fn end_jump(&mut self) {
        let Jumped { marks, slots, moves, visited: [aimed, placed], .. } = &mut self.jumped;
        slots.drain(..).for_each(|slot| _ = (marks.remove(slot), aimed.remove(slot), placed.remove(slot)));
        moves.clear();
    }

    /// Whether a follower is yet to be placed, or else aimed, in the jump that is being made. It is then to land.
    pub(crate) fn first_visit(&mut self, slot: u32, placing: bool) -> bool {
        self.jumped.visited[usize::from(placing)].insert(slot)
    }

    fn warp_nodes(&mut self, nodes: Option<&[NodeId]>, by: Transform, command: impl FnOnce() -> Command) -> Result {
        let first = nodes.and_then(|nodes| nodes.first().copied());
        let blame = |scene: &Self, error| first.iter().fold(error, |error, &node| scene.blame(node, error));
        nodes.into_iter().flatten().try_for_each(|&node| self.slot(node).map(drop))?;
        let by = by.checked().map_err(|error| blame(self, error))?;
        require(by.scale == DVec3::ONE, "a warp's scale", "1").map_err(|error| blame(self, error))?;
        if nodes.is_some_and(<[_]>::is_empty) {
            return Ok(());
        }
        if let Some(outcome) = self.queue(nodes.unwrap_or_default(), command) {
            return outcome;
        }
        match nodes {
            Some(nodes) => nodes.iter().for_each(|node| self.carry(node.slot)),
            None => {
                for slot in 0..self.data.tree.slots() {
                    if self.data.tree.id(slot).is_some() {
                        self.carry(slot);
                    }
                }
            }
        }
        if let Some(followers) = self.followers.clone().filter(|_| nodes.is_some()) {
            followers.pass_warp(self);
        }
        let outcome = self.warp_carried(Shift::rigid(by.position, by.rotation), nodes.is_none());
        self.end_jump();
        outcome
    }

    fn warp_carried(&mut self, world: Shift, whole_scene: bool) -> Result {
        let (local_slots, replaying) = (self.data.tree.local_slots, self.context.replaying);
        // A local node was warped when this step first ran.
        self.jumped.slots.retain(|&slot| !(replaying && slot < local_slots && self.jumped.marks.remove(slot)));
        let is_top = |scene: &Self, slot| !scene.jumped.marks.has(scene.data.tree.parent(slot));
        // Every move is worked out before any is made, so that a refusal leaves the scene as it was.
        for at in 0..self.jumped.slots.len() {
            let slot = self.jumped.slots[at];
            if let Some(node) = self.data.tree.id(slot).filter(|_| is_top(self, slot)) {
                let local = self.parent_world(slot).map_or(world, |parent| world.under(&parent));
                let moved =
                    local.map(&self.data.tree.transform(slot)).checked().map_err(|error| self.blame(node, error))?;
                self.jumped.moves.push((slot, moved, local));
            }
        }
        for at in 0..self.jumped.moves.len() {
            let (slot, moved, local) = self.jumped.moves[at];
            self.place(slot, &moved);
            self.call_hooks(slot, Hook::Warp, &Jump { local, world, whole_scene });
            self.journal.log_shift(world, |shift| Event::Warped { slot, shift });
        }
        for at in 0..self.jumped.slots.len() {
            if !is_top(self, self.jumped.slots[at]) {
                self.call_hooks(self.jumped.slots[at], Hook::Warp, &Jump { world, whole_scene, ..Jump::NONE });
            }
        }
        self.forget_velocities(|scene, slot| scene.jumped.marks.has(slot) && is_top(scene, slot));
        if whole_scene {
            self.data.resources.iter_mut().for_each(|resource| resource.warp(&world));
        }
        Ok(())
    }
}
