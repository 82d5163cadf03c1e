//! Teleports, corrections and reparenting. With warps, they are the only ways in which a node does not travel from
//! one pose to the next.

use super::component::Corrected;
use super::table::Hook;
use super::{Cause, Change, Command, Event, Jump, NONE, NodeId, Scene};
use crate::error::{Error, Result};
use crate::math::{IntoRotation, IntoVector, Shift, Transform, quaternion, vector};
use glam::{DQuat, DVec3};

impl Scene {
    /// Moves a node to a local position as a cut: no frame shows the gap. Its descendants go with it, and the rigs
    /// on them are cut too. Any authority may give it.
    ///
    /// Like every jump, one that a system gives after [`Priority::COMMANDS`](crate::Priority::COMMANDS) waits for the
    /// start of the next step, and manual writes to its node wait with it. Jumps keep their order, so one that need
    /// not wait first carries out those that do.
    pub fn teleport(&mut self, node: NodeId, position: impl IntoVector) -> Result {
        self.command(Command::Teleport { node, position: vector(position), rotation: None })
    }

    /// [`Scene::teleport`], with a new local rotation too.
    pub fn teleport_and_turn(
        &mut self,
        node: NodeId,
        position: impl IntoVector,
        rotation: impl IntoRotation,
    ) -> Result {
        self.command(Command::Teleport { node, position: vector(position), rotation: Some(quaternion(rotation)) })
    }

    /// Gives a node another parent, or none. It keeps its world pose and its world velocity, with no streak or hitch.
    pub fn reparent(&mut self, node: NodeId, parent: Option<NodeId>) -> Result {
        self.command(Command::Reparent { node, parent })
    }

    /// Puts a node at a local pose at once, as a server says it should be, while the picture fades over from where it
    /// was. Any authority may give it. Its owner follows, and so do the rigs on it. It is not a cut.
    pub fn correct(&mut self, node: NodeId, position: impl IntoVector, rotation: impl IntoRotation) -> Result {
        self.command(Command::Correct { node, position: vector(position), rotation: quaternion(rotation) })
    }

    /// Moves the node's x to the next larger `f64`, whoever owns the node. Use it to check that a comparison of two
    /// runs can fail.
    pub fn nudge(&mut self, node: NodeId) -> Result {
        let mut transform = self.data.tree.transform(self.slot(node)?);
        transform.position.x = transform.position.x.next_up();
        self.place(node.slot, &transform.checked()?);
        // A warp by nothing makes an owner with its own copy of the pose, such as a physics body, read it again.
        self.call_hooks(node.slot, Hook::Warp, &Jump::NONE);
        Ok(())
    }

    pub(super) fn obey_teleport(&mut self, node: NodeId, position: DVec3, rotation: Option<DQuat>) -> Result {
        let pose = self.landing(node, position, rotation)?;
        if let Some(outcome) = self.keep_order(&Command::Teleport { node, position, rotation }) {
            return outcome;
        }
        self.cut_now(node.slot, &pose);
        Ok(())
    }

    pub(super) fn obey_correct(&mut self, node: NodeId, position: DVec3, rotation: DQuat) -> Result {
        let pose = self.landing(node, position, Some(rotation))?;
        if let Some(outcome) = self.keep_order(&Command::Correct { node, position, rotation }) {
            return outcome;
        }
        let (slot, was) = (node.slot, self.data.tree.transform(node.slot));
        let local = Shift::between(&was, &pose);
        self.call_hooks(slot, Hook::Cut, &Jump { local, correction: Some(Corrected::Itself), ..Jump::NONE });
        self.place(slot, &pose);
        for place in self.add_subtree(slot).skip(1) {
            let jump = Jump { correction: Some(Corrected::Ancestor), ..Jump::NONE };
            self.call_hooks(self.jumped.slots()[place], Hook::Cut, &jump);
        }
        let shift = self.journal.keep_shift(local);
        self.journal.log(Event::Corrected { slot, shift });
        self.correct_rigs_on(node, was);
        self.end_jump();
        Ok(())
    }

    /// Moves rigs along with a node that has been corrected from the local transform `was`.
    fn correct_rigs_on(&mut self, corrected: NodeId, was: Transform) {
        let as_it_was = |slot, local| if slot == corrected.slot { was } else { local };
        let before = |scene: &Self, node: NodeId| scene.tree().world_with(node.slot, as_it_was);
        let after = |scene: &Self, node: NodeId| scene.tree().world_with(node.slot, |_, local| local);
        let is_due = |_: &Self, node| node != corrected;
        let mut responses = std::mem::take(&mut self.jumped.responses);
        let (change, count) = (Change::new(Cause::Correction, &before, &after), self.jumped.slots().len());
        self.respond(&Change { is_due: &is_due, is_of_jump: true, ..change }, &mut responses);
        // The rigs go along, but have not jumped.
        self.jumped.truncate(count);
        for (NodeId { slot, .. }, offset) in responses.iter() {
            let from = self.data.tree.transform(slot);
            if let Ok(to) = offset.apply(&from).checked() {
                self.place(slot, &to);
                let shift = self.journal.keep_shift(Shift::between(&from, &to));
                self.journal.log(Event::CorrectedAlong { slot, shift });
            }
        }
        self.jumped.responses = responses;
    }

    pub(super) fn obey_reparent(&mut self, node: NodeId, parent: Option<NodeId>) -> Result {
        self.check_reparent(node, parent)?;
        self.keep_order(&Command::Reparent { node, parent }).unwrap_or_else(|| self.reparent_now(node, parent))
    }

    /// A despawn does not wait, so the reparents that wait to take a node into its subtree or out of it go first.
    pub(super) fn reparent_before_despawn(&mut self, root: NodeId) {
        let reparents = self.data.waiting.commands().iter().filter_map(|command| match *command {
            Command::Reparent { node, parent } => Some((node, parent)),
            _ => None,
        });
        let crosses = |(node, parent): (NodeId, Option<NodeId>)| {
            node != root && self.is_within(node, root) != parent.is_some_and(|parent| self.is_within(parent, root))
        };
        if reparents.clone().any(crosses) {
            for (node, parent) in Vec::from_iter(reparents) {
                // Each stays in the queue, where a refusal is reported.
                _ = self.check_reparent(node, parent).and_then(|()| self.reparent_now(node, parent));
            }
        }
    }

    fn check_reparent(&self, node: NodeId, parent: Option<NodeId>) -> Result {
        let slot = self.slot(node)?;
        parent.map(|parent| self.slot(parent)).transpose()?;
        self.refuse_dependence(self.realm(slot), |test| parent.is_some_and(test), &|| self.label(node))?;
        if let Some(parent) = parent.filter(|&parent| self.is_within(parent, node)) {
            return Err(Error::ParentCycle { node: self.label(node), parent: self.label(parent) });
        }
        Ok(())
    }

    fn reparent_now(&mut self, node: NodeId, parent: Option<NodeId>) -> Result {
        let (slot, above) = (node.slot, parent.map_or(NONE, |parent| parent.slot));
        if self.data.tree.parent(slot) == above {
            return Ok(());
        }
        let (old, new) = (self.world(self.data.tree.parent(slot)), self.world(above));
        let moved = new.local(&old.child(&self.data.tree.transform(slot)).transform()).checked();
        let moved = moved.map_err(|_| self.blame(node, Error::invalid("the new parent's scale", "other than zero")))?;
        self.data.tree.unlink(slot);
        self.data.tree.link(slot, above);
        self.place(slot, &moved);
        let local = Shift::across(&old, &new);
        self.call_hooks(slot, Hook::Reparent, &Jump { local, ..Jump::NONE });
        self.shift_velocity(slot, &local);
        self.journal.log(Event::Reparented { slot, parent: above });
        Ok(())
    }

    /// Re-expresses the velocity that the slot has been given in this step, if any.
    pub(super) fn shift_velocity(&mut self, slot: u32, shift: &Shift) {
        if let Some(velocity) = self.journal.velocities.get_mut(slot) {
            velocity.travel = shift.map_vector(velocity.travel);
            velocity.turn = shift.rotation * velocity.turn;
        }
    }

    fn landing(&self, node: NodeId, position: DVec3, rotation: Option<DQuat>) -> Result<Transform> {
        let now = self.data.tree.transform(self.slot(node)?);
        let pose = Transform { position, rotation: rotation.unwrap_or(now.rotation), ..now };
        pose.checked().map_err(|error| self.blame(node, error))
    }
}
