//! What a rig follows or aims at.

use crate::error::{Result, finite_vector};
use crate::scene::{Jump, NodeId, Scene};
use glam::DVec3;
use serde::{Deserialize, Serialize};

/// What a rig follows or aims at. A [`NodeId`] and an `[f64; 3]` each convert to one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Target {
    /// No target. The rig is idle.
    #[default]
    None,
    /// A node. The rig goes idle if that is despawned.
    Node(NodeId),
    /// A fixed point in the world.
    Point([f64; 3]),
}

impl From<NodeId> for Target {
    fn from(node: NodeId) -> Self {
        Self::Node(node)
    }
}

impl From<[f64; 3]> for Target {
    fn from(point: [f64; 3]) -> Self {
        Self::Point(point)
    }
}

impl Target {
    /// A fixed point has no axes of its own, so a rig gives it the world's, as warps have turned them.
    #[inline]
    pub(super) fn is_point(self) -> bool {
        matches!(self, Self::Point(_))
    }

    /// Returns the node, if the target is a node.
    pub fn node(self) -> Option<NodeId> {
        if let Self::Node(node) = self { Some(node) } else { None }
    }

    #[inline]
    pub(super) fn exists(self, scene: &Scene) -> bool {
        match self {
            Self::None => false,
            Self::Node(node) => scene.contains(node) && scene.is_in_sight(node.slot),
            Self::Point(_) => true,
        }
    }

    pub(super) fn validate(self) -> Result {
        if let Self::Point(point) = self { finite_vector(DVec3::from_array(point), "target") } else { Ok(()) }
    }

    /// A fixed point moves only when the whole scene does.
    pub(super) fn warp(&mut self, jump: &Jump) {
        if let (Self::Point(point), true) = (self, jump.whole_scene) {
            *point = jump.world.point(*point);
        }
    }
}
