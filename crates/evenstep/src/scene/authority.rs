//! Enforcing authority: who may write a node's transform, and reporting those who may not.

use super::{Command, NodeId, Scene};
use crate::authority::{Authority, Conflict};
use crate::error::{Error, Result};

/// What has been reported. It outlives a restore, so that a rollback reports nothing twice.
#[derive(Debug, Default)]
pub(super) struct Conflicts {
    /// For each slot, a generation and the writers that have been reported for it.
    reported: Vec<(u32, u8)>,
    waiting: Vec<Conflict>,
}

impl Conflicts {
    /// A simulation that draws no frames never takes its conflicts. Past this many, or one for each slot if that is
    /// more, they only go to the log.
    const MOST_WAITING: usize = 1000;

    fn report_once(&mut self, conflict: &Conflict) {
        let node = conflict.node.id;
        self.reported.resize(self.reported.len().max(node.index() + 1), (0, 0));
        let (generation, writers) = &mut self.reported[node.index()];
        if *generation != node.generation {
            *generation = node.generation;
            *writers = 0;
        }
        let writer = 1 << conflict.writer as u8;
        if *writers & writer == 0 {
            *writers |= writer;
            log::warn!("{conflict}");
            if self.waiting.len() < Self::MOST_WAITING.max(self.reported.len()) {
                self.waiting.push(conflict.clone());
            }
        }
    }
}

impl Scene {
    /// The node's authority.
    pub fn authority(&self, node: NodeId) -> Option<Authority> {
        self.contains(node).then(|| self.data.tree.flags(node.slot).authority())
    }

    /// Hands the node's transform to another owner. A component that was refused resumes where it stopped.
    pub fn set_authority(&mut self, node: NodeId, authority: Authority) -> Result {
        self.command(Command::SetAuthority { node, authority })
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
        self.conflicts.report_once(&conflict);
        Error::Conflict(conflict)
    }
}
