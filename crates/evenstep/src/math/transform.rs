//! A node's position, rotation and scale.

use super::{IntoRotation, IntoVector, World, lerp, quaternion, rotation, vector};
use crate::error::{Error, Result, finite_vector};
use glam::{DAffine3, DQuat, DVec2, DVec3};
use serde::{Deserialize, Serialize};

/// A scale, then a rotation, then a translation: the simulation's state of a node.
///
/// It holds whatever it is given. The scene checks it, and normalises the rotation, when it is written.
///
/// ```
/// # use evenstep::*;
/// let parent = Transform::at([10.0, 0.0, 0.0]).with_scale([2.0; 3]);
/// let child = Transform::at([0.0, 1.0, 0.0]);
/// assert_eq!((parent * child).position(), [10.0, 2.0, 0.0]);
/// assert_eq!(parent.inverse().point([10.0, 2.0, 0.0]), child.position());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transform {
    pub(crate) position: DVec3,
    pub(crate) rotation: DQuat,
    pub(crate) scale: DVec3,
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Transform {
    /// The transform that changes nothing: at the origin, with no rotation and a scale of 1.
    pub const IDENTITY: Self = Self { position: DVec3::ZERO, rotation: DQuat::IDENTITY, scale: DVec3::ONE };

    /// Creates a transform at `position`, with no rotation and a scale of 1.
    #[inline]
    pub fn at(position: impl IntoVector) -> Self {
        Self::IDENTITY.with_position(position)
    }

    /// Creates a transform in the XY plane, turned by `angle` radians from +X towards +Y.
    pub fn at_2d([x, y]: [impl Into<f64>; 2], angle: impl Into<f64>) -> Self {
        Self::at([x.into(), y.into(), 0.0]).turned([0.0, 0.0, angle.into()])
    }

    /// Replaces the position.
    #[must_use]
    #[inline]
    pub fn with_position(self, position: impl IntoVector) -> Self {
        Self { position: vector(position), ..self }
    }

    /// Replaces the rotation.
    #[must_use]
    #[inline]
    pub fn with_rotation(self, rotation: impl IntoRotation) -> Self {
        Self { rotation: quaternion(rotation), ..self }
    }

    /// Replaces the scale.
    #[must_use]
    #[inline]
    pub fn with_scale(self, scale: impl IntoVector) -> Self {
        Self { scale: vector(scale), ..self }
    }

    /// Rotates the transform in place about the axis `turn`, given in the parent's axes. The vector's length is the
    /// angle in radians. Unlike the standard library's `sin`, this gives the same bits on every platform.
    #[must_use]
    pub fn turned(self, turn: impl IntoVector) -> Self {
        Self { rotation: rotation::exp(vector(turn)) * self.rotation, ..self }
    }

    /// The translation.
    #[inline]
    pub fn position(&self) -> [f64; 3] {
        self.position.to_array()
    }

    /// The rotation, as `[x, y, z, w]`.
    #[inline]
    pub fn rotation(&self) -> [f64; 4] {
        self.rotation.to_array()
    }

    /// The scale of each axis.
    #[inline]
    pub fn scale(&self) -> [f64; 3] {
        self.scale.to_array()
    }

    /// The position's x and y.
    pub fn position_2d(&self) -> [f32; 2] {
        [self.position.x as f32, self.position.y as f32]
    }

    /// The rotation in the XY plane: the angle of the local X axis, in radians from +X towards +Y.
    pub fn angle_2d(&self) -> f32 {
        let x = self.rotation * DVec3::X;
        libm::atan2(x.y, x.x) as f32
    }

    /// Rotates a direction from this transform's axes into its parent's. `[0.0, 0.0, -1.0]` gives the forward
    /// direction.
    pub fn direction(&self, local: impl IntoVector) -> [f64; 3] {
        (self.rotation * vector(local)).to_array()
    }

    /// Converts a point from this transform's space to its parent's: scales, rotates and then translates it.
    pub fn point(&self, local: impl IntoVector) -> [f64; 3] {
        (self.position + self.rotation * (self.scale * vector(local))).to_array()
    }

    /// The transform that undoes this one, so that `parent.inverse() * world` is a local transform. It is exact where
    /// the scale is the same on every axis, since a transform cannot hold a shear.
    #[must_use]
    pub fn inverse(&self) -> Self {
        let (rotation, scale) = (self.rotation.conjugate(), self.scale.recip());
        Self { position: scale * (rotation * -self.position), rotation, scale }
    }

    pub(crate) fn affine(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.position)
    }

    /// Finite, with a unit rotation.
    #[inline]
    pub(crate) fn checked(self) -> Result<Self> {
        if is_usual(Some(self.position + self.scale), Some(self.rotation)) { Ok(self) } else { self.normalised() }
    }

    #[inline(never)]
    fn normalised(self) -> Result<Self> {
        finite_vector(self.position, "position")?;
        finite_vector(self.scale, "scale")?;
        let rotation = rotation::unit(self.rotation).ok_or_else(|| Error::invalid("rotation", rotation::EXPECTED))?;
        Ok(Self { rotation, ..self })
    }

    /// Lerp and shortest-arc slerp. An axis of scale that changes sign takes its new value at once.
    pub(crate) fn blend(&self, to: &Self, t: f64) -> Self {
        if t >= 1.0 {
            return *to;
        }
        let mirrored = (self.scale * to.scale).cmplt(DVec3::ZERO);
        Self {
            position: lerp(self.position, to.position, t),
            rotation: rotation::slerp_as_drawn(self.rotation, to.rotation, t),
            scale: DVec3::select(mirrored, to.scale, lerp(self.scale, to.scale, t)),
        }
    }
}

/// `parent * child` composes two transforms just as a scene does. If `parent` is a world transform, so is the result.
impl std::ops::Mul for Transform {
    type Output = Self;

    fn mul(self, child: Self) -> Self {
        World::IDENTITY.child(&self).child(&child).transform()
    }
}

/// Whether a pose is finite with a unit rotation, in one comparison: a position that is not finite makes the sum NaN.
#[inline(always)]
pub(crate) fn is_usual(position: Option<DVec3>, rotation: Option<DQuat>) -> bool {
    // In pairs, which the compiler keeps two to a register.
    let ([x, y, z, w], at) = (rotation.unwrap_or_default().to_array(), position.unwrap_or_default());
    let (low, high) = (DVec2::new(x, y), DVec2::new(z, w));
    let sums = low * low + high * high + (at.truncate() + DVec2::new(at.z, 0.0)) * 0.0;
    (sums.x + sums.y - 1.0).abs() <= rotation::UNIT_TOLERANCE
}
