//! Jumps, despawns and switches as values, and the one way in which they are carried out.

use super::lifecycle::Exit;
use super::waiting::Write;
use super::{Authority, NodeId, Scene};
use crate::error::Result;
use crate::math::Transform;
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

/// A change as a value: one that waits for the next step, or that a recording keeps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Command {
    Teleport {
        node: NodeId,
        position: DVec3,
        rotation: Option<DQuat>,
    },
    Warp {
        node: NodeId,
        by: Transform,
    },
    WarpMany {
        nodes: Vec<NodeId>,
        by: Transform,
    },
    WarpAll {
        by: Transform,
    },
    Reparent {
        node: NodeId,
        parent: Option<NodeId>,
    },
    Correct {
        node: NodeId,
        position: DVec3,
        rotation: DQuat,
    },
    Despawn {
        node: NodeId,
        linger: bool,
    },
    SetEnabled {
        node: NodeId,
        enabled: bool,
    },
    SetAuthority {
        node: NodeId,
        authority: Authority,
    },
    /// A manual write that has been accepted, and waits behind a jump.
    Write {
        node: NodeId,
        write: Write,
    },
    /// Has a new node's first step drawn as motion from `pose`.
    Launch {
        node: NodeId,
        pose: Transform,
    },
}

impl Command {
    /// The nodes that it names. A warp of the whole scene names none.
    pub(super) fn nodes(&self) -> &[NodeId] {
        match self {
            Self::WarpAll { .. } => &[],
            Self::WarpMany { nodes, .. } => nodes,
            Self::Teleport { node, .. }
            | Self::Warp { node, .. }
            | Self::Reparent { node, .. }
            | Self::Correct { node, .. }
            | Self::Despawn { node, .. }
            | Self::SetEnabled { node, .. }
            | Self::SetAuthority { node, .. }
            | Self::Write { node, .. }
            | Self::Launch { node, .. } => std::slice::from_ref(node),
        }
    }

    /// What is left of it with only the nodes that `keep` holds for.
    pub(super) fn with_only(&self, keep: impl Fn(NodeId) -> bool) -> Option<Self> {
        match self {
            Self::WarpMany { nodes, by } => {
                let nodes: Vec<_> = nodes.iter().copied().filter(|&node| keep(node)).collect();
                (!nodes.is_empty()).then_some(Self::WarpMany { nodes, by: *by })
            }
            _ => self.nodes().iter().all(|&node| keep(node)).then(|| self.clone()),
        }
    }
}

impl Scene {
    /// Carries out a command. Between steps, a recording is told of it.
    pub(crate) fn command(&mut self, command: Command) -> Result {
        self.trim_journal();
        self.recorded(&command, |scene| scene.obey(&command))
    }

    pub(super) fn obey(&mut self, command: &Command) -> Result {
        match *command {
            Command::Teleport { node, position, rotation } => self.obey_teleport(node, position, rotation),
            Command::Warp { by, .. } | Command::WarpMany { by, .. } | Command::WarpAll { by } => {
                self.obey_warp(command, by)
            }
            Command::Reparent { node, parent } => self.obey_reparent(node, parent),
            Command::Correct { node, position, rotation } => self.obey_correct(node, position, rotation),
            Command::Despawn { node, linger } => {
                let slot = self.slot(node)?;
                if !self.is_local(node) {
                    self.reparent_before_despawn(node);
                }
                self.remove_subtree(slot, if linger { Exit::Lingering } else { Exit::AtOnce });
                Ok(())
            }
            Command::SetEnabled { node, enabled } => {
                let slot = self.slot(node)?;
                self.data.tree.flags_mut(slot).set_disabled(!enabled);
                self.tell_components(slot, |table| table.after_handover);
                Ok(())
            }
            Command::SetAuthority { node, authority } => {
                let slot = self.slot(node)?;
                self.data.tree.flags_mut(slot).choose(authority);
                self.tell_components(slot, |table| table.after_handover);
                Ok(())
            }
            Command::Write { node, write } => self.obey_write(node, &write),
            Command::Launch { node, pose } => {
                self.launch(self.slot(node)?, pose.checked()?);
                Ok(())
            }
        }
    }
}
