//! The order of jumps. One that comes too late for its step waits for the next, and so does every manual write that
//! it would otherwise overtake.

use super::{Authority, Command, Moment, NodeId, Realm, Scene, Store};
use crate::error::{Error, Result};
use crate::math::Transform;
use crate::state::clone_in_place;
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

/// The parts of a transform that a write sets.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Write {
    position: Option<DVec3>,
    rotation: Option<DQuat>,
    scale: Option<DVec3>,
    /// Whether the position and the rotation are in the world's frame, and not in the parent's.
    in_world: bool,
}

impl Write {
    pub(super) fn local(position: Option<DVec3>, rotation: Option<DQuat>, scale: Option<DVec3>) -> Self {
        Self { position, rotation, scale, in_world: false }
    }

    pub(super) fn in_world(position: DVec3, rotation: Option<DQuat>) -> Self {
        Self { position: Some(position), rotation, scale: None, in_world: true }
    }

    /// One write with the effect of this one and then `next`, if there is one.
    fn then(&self, next: &Self) -> Option<Self> {
        let sets_pose = next.position.is_some() && next.rotation.is_some();
        (self.in_world == next.in_world || sets_pose).then(|| Self {
            position: next.position.or(self.position),
            rotation: next.rotation.or(self.rotation),
            scale: next.scale.or(self.scale),
            in_world: next.in_world,
        })
    }
}

/// The commands for the start of the next step. They are state.
#[derive(Debug, Default)]
pub(super) struct Waiting {
    commands: Vec<Command>,
    /// For each slot that a command names: the node, and the place of the last such command.
    last: Store<(NodeId, usize)>,
    /// The place of the last warp of the whole scene.
    last_warp_of_all: Option<usize>,
}
clone_in_place!(Waiting { commands, last, last_warp_of_all });

impl Waiting {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.commands.is_empty()
    }

    pub fn commands(&self) -> &[Command] {
        &self.commands
    }

    pub fn push(&mut self, command: Command) {
        let place = self.commands.len();
        for &node in command.nodes() {
            self.last.insert(node.slot, (node, place));
        }
        if matches!(command, Command::WarpAll { .. }) {
            self.last_warp_of_all = Some(place);
        }
        self.commands.push(command);
    }

    /// The place of the last command that moves the node itself.
    fn last_for(&self, node: NodeId) -> Option<usize> {
        let own = self.last.get(node.slot).filter(|last| last.0 == node).map(|last| last.1);
        own.max(self.last_warp_of_all)
    }
}

impl Scene {
    /// Sees to a jump that cannot be made at once, and then gives its outcome. One that is too late for this step
    /// waits, and one that finds others waiting goes after them. The queue is shared state, so a jump of local nodes
    /// alone does neither.
    pub(super) fn keep_order(&mut self, jump: &Command) -> Option<Result> {
        let nodes = jump.nodes();
        if !nodes.is_empty() && nodes.iter().all(|&node| self.is_local(node)) {
            return None;
        }
        if let Moment::Late(_) = self.context.moment {
            self.data.waiting.push(jump.clone());
            return Some(Ok(()));
        }
        if self.data.waiting.is_empty() {
            return None;
        }
        self.obey_waiting(|error| log::error!("{error}"));
        Some(self.obey(jump))
    }

    /// Whether a write to the slot's local transform is to wait behind a jump.
    #[inline(always)]
    pub(super) fn must_wait(&self, slot: u32) -> bool {
        !self.data.waiting.is_empty() && self.is_behind_jump(slot, [slot].into_iter())
    }

    /// Whether a write of the slot's world pose is to wait, which it also does behind the jump of an ancestor.
    pub(super) fn must_wait_in_world(&self, slot: u32) -> bool {
        !self.data.waiting.is_empty() && self.is_behind_jump(slot, self.data.tree.chain(slot))
    }

    #[inline(never)]
    fn is_behind_jump(&self, slot: u32, moved_by: impl Iterator<Item = u32>) -> bool {
        let mut nodes = moved_by.filter_map(|slot| self.data.tree.id(slot));
        self.context.writer == Authority::Manual
            && self.realm(slot) == Realm::Shared
            && nodes.any(|node| self.data.waiting.last_for(node).is_some())
    }

    /// Queues a write that has been checked. Writes in a row become one, so a pause does not pile them up.
    #[cold]
    pub(super) fn wait_to_write(&mut self, node: NodeId, write: Write) {
        self.note_edit(node.slot);
        let waiting = &mut self.data.waiting;
        let chain = self.data.tree.chain(node.slot).filter_map(|slot| self.data.tree.id(slot));
        let last =
            if write.in_world { chain.filter_map(|node| waiting.last_for(node)).max() } else { waiting.last_for(node) };
        if let Some(Command::Write { node: same, write: earlier }) = last.map(|place| &mut waiting.commands[place])
            && let Some(both) = earlier.then(&write).filter(|_| *same == node)
        {
            *earlier = both;
        } else {
            waiting.push(Command::Write { node, write });
        }
    }

    pub(super) fn obey_write(&mut self, node: NodeId, write: &Write) -> Result {
        let slot = self.slot(node)?;
        let (mut position, mut rotation) = (write.position, write.rotation);
        if let Some(parent) = self.parent_world(slot).filter(|_| write.in_world) {
            position = position.map(|position| self.local_position(node, &parent, position)).transpose()?;
            rotation = rotation.map(|rotation| parent.local_rotation(rotation));
        }
        let now = self.data.tree.transform(slot);
        let written = Transform {
            position: position.unwrap_or(now.position),
            rotation: rotation.unwrap_or(now.rotation),
            scale: write.scale.unwrap_or(now.scale),
        };
        let written = written.checked().map_err(|error| self.blame(node, error))?;
        self.place(slot, &written);
        Ok(())
    }

    /// Carries out the commands that have waited. One whose node has gone since is dropped.
    pub(super) fn obey_waiting(&mut self, mut refused: impl FnMut(Error)) {
        let waiting = &mut self.data.waiting;
        let mut commands = std::mem::take(&mut waiting.commands);
        waiting.last.clear();
        waiting.last_warp_of_all = None;
        for mut command in commands.drain(..) {
            if let Command::WarpMany { nodes, .. } = &mut command {
                nodes.retain(|&node| self.contains(node));
            }
            match self.obey(&command) {
                Ok(()) | Err(Error::StaleNode(_)) => {}
                Err(error) => refused(error),
            }
        }
        if self.data.waiting.is_empty() {
            // Its memory is kept for the next step.
            self.data.waiting.commands = commands;
        }
    }
}
