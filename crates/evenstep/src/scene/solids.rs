//! The interface through which cameras ask what is solid.

use super::NodeId;
use serde::{Deserialize, Serialize};

/// A set of up to 32 layers, as bits. By default it has them all.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct LayerSet(pub u32);

impl LayerSet {
    pub const ALL: Self = Self(u32::MAX);

    pub fn is_all(&self) -> bool {
        *self == Self::ALL
    }
}

impl Default for LayerSet {
    fn default() -> Self {
        Self::ALL
    }
}

/// Shapes that a camera may not enter. `evenstep-rapier` implements this for a physics world.
pub trait Solids {
    /// How far the ball can go along the unit vector `direction` before it touches a solid, if that is at most
    /// `reach`. A solid that the ball already touches and is moving out of does not stop it.
    fn cast(&self, ball: &Ball<'_>, direction: [f64; 3], reach: f64) -> Option<f64>;

    /// Whether the ball overlaps a solid.
    fn overlaps(&self, ball: &Ball<'_>) -> bool;
}

/// The ball that stands for a camera in a query of [`Solids`].
#[derive(Clone, Copy)]
pub struct Ball<'a> {
    pub(crate) centre: glam::DVec3,
    pub(crate) radius: f64,
    pub(crate) mask: LayerSet,
    pub(crate) ignored: &'a dyn Fn(NodeId) -> bool,
}

impl Ball<'_> {
    /// The centre of the ball, in the world.
    pub fn centre(&self) -> [f64; 3] {
        self.centre.to_array()
    }

    /// The radius of the ball, in metres. It may be 0.
    pub fn radius(&self) -> f64 {
        self.radius
    }

    /// Whether a solid on these layers can stop the ball: see [`Avoid::mask`](crate::Avoid::mask).
    pub fn sees(&self, layers: u32) -> bool {
        self.mask.is_all() || self.mask.0 & layers != 0
    }

    /// Whether the solids of this node are to be left out, because they are the target's or the camera's own.
    pub fn ignores(&self, node: NodeId) -> bool {
        (self.ignored)(node)
    }
}

impl std::fmt::Debug for Ball<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Ball").field("centre", &self.centre).field("radius", &self.radius).finish_non_exhaustive()
    }
}
