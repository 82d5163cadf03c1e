use super::{NodeId, NodeLabel, Scene};
use crate::error::{Error, Result};
use serde::{Deserialize, Serialize};
use std::fmt;

/// Who owns a node's transform. Anyone else's write is refused.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Authority {
    /// The game's own code.
    #[default]
    Manual,
    /// A recorded trajectory.
    Animation,
    /// [`Motion`](crate::Motion), timed moves and paths.
    Kinematic,
    /// A physics engine.
    Physics,
    /// Rigs.
    Constraint,
    /// Poses from another machine.
    Network,
}

impl Authority {
    pub(crate) const ALL: [Self; 6] =
        [Self::Manual, Self::Animation, Self::Kinematic, Self::Physics, Self::Constraint, Self::Network];
}

impl fmt::Display for Authority {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(["manual", "animation", "kinematic", "physics", "constraint", "network"][*self as usize])
    }
}

/// A refused write. It prints as one line that says what to do.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Conflict {
    /// The node that was written.
    pub node: NodeLabel,
    /// Its authority.
    pub owner: Authority,
    /// The authority that wrote.
    pub writer: Authority,
}

impl fmt::Display for Conflict {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { node, owner, writer } = self;
        let otherwise = match writer {
            Authority::Manual => "teleport it",
            Authority::Constraint => "put the rig on a child node",
            _ => "move a child node instead",
        };
        write!(out, "{node} is under {owner} authority, so the {writer} write was refused. ")?;
        write!(out, "Give it {writer} authority, or {otherwise}.")
    }
}

/// What has been reported. It outlives a restore, so that a rollback reports nothing twice.
#[derive(Debug, Default)]
pub(super) struct Conflicts {
    /// For each slot, a generation and the writers that have been reported for it.
    reported: Vec<(u32, u8)>,
    waiting: Vec<Conflict>,
}

impl Scene {
    /// The node's authority.
    pub fn authority(&self, node: NodeId) -> Option<Authority> {
        self.contains(node).then(|| self.data.tree.flags(node.slot).authority())
    }

    /// Hands the node's transform to another owner. A component that was refused resumes where it stopped.
    pub fn set_authority(&mut self, node: NodeId, authority: Authority) -> Result {
        let slot = self.slot(node)?;
        self.data.tree.flags_mut(slot).choose(authority);
        Ok(())
    }

    /// Whether a system is to move the node in this step: it is enabled, and owned by the system's authority.
    /// If it is not owned, that is reported as a conflict. Ask before advancing a component, so that a refused
    /// one stays frozen.
    #[inline]
    pub fn may_move(&mut self, node: NodeId) -> bool {
        self.is_stepped(node) && self.owned(node).is_ok()
    }

    /// Removes and gives the conflicts that have not been handed out yet: one for each node and writer.
    /// A [`Simulation`](crate::Simulation) puts them on its next frame.
    pub fn take_conflicts(&mut self) -> impl Iterator<Item = Conflict> {
        self.conflicts.waiting.drain(..)
    }

    /// The node's slot, if the running writer owns it.
    #[inline]
    pub(crate) fn owned(&mut self, node: NodeId) -> Result<u32> {
        match self.data.tree.blocks.get(node.index() / super::LANES) {
            Some(block) if block.accepts(node, self.context.writer) => Ok(node.slot),
            _ => Err(self.refuse(node)),
        }
    }

    #[cold]
    fn refuse(&mut self, node: NodeId) -> Error {
        let Some(owner) = self.authority(node) else { return Error::StaleNode(node) };
        let conflict = Conflict { node: self.label(node), owner, writer: self.context.writer };
        let reported = &mut self.conflicts.reported;
        reported.resize(reported.len().max(node.index() + 1), (0, 0));
        let (generation, writers) = reported[node.index()];
        let (writers, writer) = (if generation == node.generation { writers } else { 0 }, 1 << conflict.writer as u8);
        if writers & writer == 0 {
            reported[node.index()] = (node.generation, writers | writer);
            log::warn!("{conflict}");
            self.conflicts.waiting.push(conflict.clone());
        }
        Error::Conflict(conflict)
    }
}
