//! The owners that a transform can have, and the report of a write by anyone else.

use crate::id::NodeLabel;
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
    /// A recorded [`Trajectory`](crate::Trajectory).
    Animation,
    /// [`Motion`](crate::Motion), timed moves and paths.
    Kinematic,
    /// A physics engine.
    Physics,
    /// Rigs, such as [`Follow`](crate::Follow) and [`LookAt`](crate::LookAt).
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
    /// The authority that owns the node.
    pub owner: Authority,
    /// The authority whose write was refused.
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
