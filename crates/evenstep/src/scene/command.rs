use super::{Authority, NodeId, Scene};
use crate::error::Result;
use crate::math::Transform;
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

/// A change as a value: one that waits for the next step, or that a recording keeps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Command {
    Teleport { node: NodeId, position: DVec3, rotation: Option<DQuat> },
    Warp { node: NodeId, by: Transform },
    WarpMany { nodes: Vec<NodeId>, by: Transform },
    WarpAll { by: Transform },
    Reparent { node: NodeId, parent: Option<NodeId> },
    Correct { node: NodeId, position: DVec3, rotation: DQuat },
    Despawn { node: NodeId, linger: bool },
    SetEnabled { node: NodeId, enabled: bool },
    SetAuthority { node: NodeId, authority: Authority },
}

impl Command {
    /// What is left of it without the local nodes.
    pub fn shared_part(&self, scene: &Scene) -> Option<Self> {
        match *self {
            Self::WarpAll { .. } => Some(self.clone()),
            Self::WarpMany { ref nodes, by } => {
                let nodes: Vec<_> = nodes.iter().copied().filter(|&node| !scene.is_local(node)).collect();
                (!nodes.is_empty()).then_some(Self::WarpMany { nodes, by })
            }
            Self::Teleport { node, .. }
            | Self::Warp { node, .. }
            | Self::Reparent { node, .. }
            | Self::Correct { node, .. }
            | Self::Despawn { node, .. }
            | Self::SetEnabled { node, .. }
            | Self::SetAuthority { node, .. } => (!scene.is_local(node)).then(|| self.clone()),
        }
    }
}

impl Scene {
    pub(crate) fn obey(&mut self, command: &Command) -> Result {
        match *command {
            Command::Teleport { node, position, rotation } => self.teleport_to(node, position, rotation),
            Command::Warp { node, by } => self.warp(node, by),
            Command::WarpMany { ref nodes, by } => self.warp_many(nodes, by),
            Command::WarpAll { by } => self.warp_all(by),
            Command::Reparent { node, parent } => self.reparent(node, parent),
            Command::Correct { node, position, rotation } => {
                self.correct(node, position.to_array(), rotation.to_array())
            }
            Command::Despawn { node, linger: false } => self.despawn(node),
            Command::Despawn { node, linger: true } => self.despawn_lingering(node),
            Command::SetEnabled { node, enabled } => self.set_enabled(node, enabled),
            Command::SetAuthority { node, authority } => self.set_authority(node, authority),
        }
    }

    /// Carries out the jumps that came too late for the last step. One whose node has gone since is dropped.
    pub(crate) fn obey_waiting(&mut self, mut refused: impl FnMut(crate::Error)) {
        let mut waiting = std::mem::take(&mut self.data.waiting);
        for mut command in waiting.drain(..) {
            if let Command::WarpMany { nodes, .. } = &mut command {
                nodes.retain(|&node| self.contains(node));
            }
            match self.obey(&command) {
                Ok(()) | Err(crate::Error::StaleNode(_)) => {}
                Err(error) => refused(error),
            }
        }
        self.data.waiting = waiting;
    }
}
