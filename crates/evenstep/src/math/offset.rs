//! A small displacement that is kept beside a pose.

use super::{Transform, lerp, rotation};
use glam::DVec3;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Offset {
    /// In the parent's frame.
    pub position: DVec3,
    /// A turn in the node's own axes.
    pub turn: DVec3,
}

impl Offset {
    pub const ZERO: Self = Self { position: DVec3::ZERO, turn: DVec3::ZERO };

    pub fn between(from: &Transform, to: &Transform) -> Self {
        Self { position: to.position - from.position, turn: rotation::log(from.rotation.conjugate() * to.rotation) }
    }

    pub fn blend(&self, to: &Self, t: f64) -> Self {
        lerp(*self, *to, t)
    }

    pub fn apply(&self, pose: &Transform) -> Transform {
        let rotation = pose.rotation * rotation::exp_or_identity(self.turn);
        Transform { position: pose.position + self.position, rotation, ..*pose }
    }

    /// The offset that has the effect of this one and then `next`.
    pub fn then(&self, next: &Self) -> Self {
        Self::between(&Transform::IDENTITY, &next.apply(&self.apply(&Transform::IDENTITY)))
    }

    pub fn is_finite(&self) -> bool {
        self.position.is_finite() && self.turn.is_finite()
    }

    /// The larger of its distance and its angle.
    pub fn size(&self) -> f64 {
        self.position.length().max(self.turn.length())
    }
}

impl std::ops::Add for Offset {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { position: self.position + other.position, turn: self.turn + other.turn }
    }
}

impl std::ops::Sub for Offset {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { position: self.position - other.position, turn: self.turn - other.turn }
    }
}

impl std::ops::Mul<f64> for Offset {
    type Output = Self;

    fn mul(self, share: f64) -> Self {
        Self { position: self.position * share, turn: self.turn * share }
    }
}
