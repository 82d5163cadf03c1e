//! How a jump maps points, vectors and rotations.

use super::{IntoRotation, IntoVector, Transform, World, quaternion, vector};
use glam::{DAffine3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

/// The change of coordinates that a teleport, warp or reparent makes. A component applies it to the points, vectors and
/// rotations that it stores.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shift {
    pub(crate) affine: DAffine3,
    pub(crate) rotation: DQuat,
}

impl Shift {
    pub(crate) const IDENTITY: Self = Self { affine: DAffine3::IDENTITY, rotation: DQuat::IDENTITY };

    pub(crate) fn rigid(translation: DVec3, rotation: DQuat) -> Self {
        Self { affine: DAffine3::from_rotation_translation(rotation, translation), rotation }
    }

    /// The rigid shift that takes one pose to another.
    pub(crate) fn between(from: &Transform, to: &Transform) -> Self {
        let rotation = to.rotation * from.rotation.conjugate();
        Self::rigid(to.position - rotation * from.position, rotation)
    }

    /// From one parent's frame to another's.
    pub(crate) fn across(from: &World, to: &World) -> Self {
        Self { affine: to.affine.inverse() * from.affine, rotation: to.local_rotation(from.rotation) }
    }

    /// This world shift, as seen in the frame of a parent that stays where it is.
    pub(crate) fn under(&self, parent: &World) -> Self {
        Self {
            affine: parent.affine.inverse() * self.affine * parent.affine,
            rotation: parent.local_rotation(self.rotation * parent.rotation),
        }
    }

    /// `first`, and then this.
    pub(crate) fn after(&self, first: &Self) -> Self {
        Self { affine: self.affine * first.affine, rotation: (self.rotation * first.rotation).normalize() }
    }

    /// Undoes a rigid shift.
    pub(crate) fn inverse(&self) -> Self {
        let rotation = self.rotation.conjugate();
        Self::rigid(-(rotation * self.affine.translation), rotation)
    }

    pub(crate) fn map_world(&self, world: &World) -> World {
        World { affine: self.affine * world.affine, rotation: self.map_rotation(world.rotation), scale: world.scale }
    }

    pub(crate) fn map_point(&self, point: DVec3) -> DVec3 {
        self.affine.transform_point3(point)
    }

    pub(crate) fn map_vector(&self, vector: DVec3) -> DVec3 {
        self.affine.transform_vector3(vector)
    }

    pub(crate) fn map_rotation(&self, rotation: DQuat) -> DQuat {
        (self.rotation * rotation).normalize()
    }

    pub(crate) fn map(&self, pose: &Transform) -> Transform {
        Transform { position: self.map_point(pose.position), rotation: self.map_rotation(pose.rotation), ..*pose }
    }

    /// Maps a point.
    pub fn point(&self, point: impl IntoVector) -> [f64; 3] {
        self.map_point(vector(point)).to_array()
    }

    /// Maps a velocity or an offset. The vector is rotated and scaled, but not translated.
    pub fn vector(&self, value: impl IntoVector) -> [f64; 3] {
        self.map_vector(vector(value)).to_array()
    }

    /// Maps an axis or an angular velocity. The vector is only rotated.
    pub fn axis(&self, axis: impl IntoVector) -> [f64; 3] {
        (self.rotation * vector(axis)).to_array()
    }

    /// Maps a rotation.
    pub fn rotation(&self, rotation: impl IntoRotation) -> [f64; 4] {
        self.map_rotation(quaternion(rotation)).to_array()
    }
}
