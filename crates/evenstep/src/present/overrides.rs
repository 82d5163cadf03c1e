//! A user's draw-only change to a pose.

use crate::error::{Result, finite, finite_vector};
use crate::math::{IntoRotation, IntoVector, Offset, Shift, Transform, quaternion, vector};
use glam::{DQuat, DVec3};

/// A draw-only change to a node's blended local pose, which its children follow.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct Override {
    offset: DVec3,
    turn: DVec3,
    axes: [Option<f64>; 3],
    rotation: Option<DQuat>,
    scale: Option<DVec3>,
}

impl Override {
    /// Creates an override that changes nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds to the position, in the parent's frame.
    pub fn offset(self, offset: impl IntoVector) -> Self {
        Self { offset: vector(offset), ..self }
    }

    /// Turns about this vector in the node's own axes, by its length in radians.
    pub fn turn(self, turn: impl IntoVector) -> Self {
        Self { turn: vector(turn), ..self }
    }

    /// Sets the position's x.
    pub fn x(mut self, x: f64) -> Self {
        self.axes[0] = Some(x);
        self
    }

    /// Sets the position's y.
    pub fn y(mut self, y: f64) -> Self {
        self.axes[1] = Some(y);
        self
    }

    /// Sets the position's z: a sort depth, in 2D.
    pub fn z(mut self, z: f64) -> Self {
        self.axes[2] = Some(z);
        self
    }

    /// Sets the rotation.
    pub fn rotation(self, rotation: impl IntoRotation) -> Self {
        Self { rotation: Some(quaternion(rotation)), ..self }
    }

    /// Sets the scale.
    pub fn scale(self, scale: impl IntoVector) -> Self {
        Self { scale: Some(vector(scale)), ..self }
    }

    pub(super) fn checked(self) -> Result<Self> {
        finite_vector(self.offset, "offset").and(finite_vector(self.turn, "turn"))?;
        let set = self.replace(&Transform::IDENTITY).checked()?;
        finite(self.turn.length_squared(), "turn")?;
        finite_vector(set.position + self.offset, "offset")?;
        Ok(Self { rotation: self.rotation.map(|_| set.rotation), ..self })
    }

    fn replace(&self, pose: &Transform) -> Transform {
        Transform {
            position: DVec3::from_array(std::array::from_fn(|axis| self.axes[axis].unwrap_or(pose.position[axis]))),
            rotation: self.rotation.unwrap_or(pose.rotation),
            scale: self.scale.unwrap_or(pose.scale),
        }
    }

    pub(super) fn apply(&self, pose: &Transform) -> Transform {
        Offset { position: self.offset, turn: self.turn }.apply(&self.replace(pose))
    }

    /// What it adds to the position, in the parent's frame.
    pub(super) fn added(&self) -> DVec3 {
        self.offset
    }

    pub(super) fn warp(&mut self, shift: &Shift) {
        self.offset = shift.map_vector(self.offset);
    }
}
