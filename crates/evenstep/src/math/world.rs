//! Transforms composed down a chain.

use super::{Transform, rotation};
use glam::{DAffine3, DMat3, DQuat, DVec3};

/// A chain of transforms, composed. Under uneven scale the matrix is sheared, so the product of the
/// rotations and the product of the scales are kept beside it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct World {
    pub affine: DAffine3,
    pub rotation: DQuat,
    pub scale: DVec3,
}

impl World {
    pub const IDENTITY: Self = Self { affine: DAffine3::IDENTITY, rotation: DQuat::IDENTITY, scale: DVec3::ONE };

    pub fn of_root(local: &Transform) -> Self {
        Self { affine: local.affine(), rotation: local.rotation, scale: local.scale }
    }

    pub fn child(&self, local: &Transform) -> Self {
        Self {
            affine: self.affine * local.affine(),
            rotation: self.rotation * local.rotation,
            scale: self.scale * local.scale,
        }
    }

    /// This chain, with one more transform above it.
    pub fn under(&self, parent: &Transform) -> Self {
        Self {
            affine: parent.affine() * self.affine,
            rotation: parent.rotation * self.rotation,
            scale: parent.scale * self.scale,
        }
    }

    pub fn position(&self) -> DVec3 {
        self.affine.translation
    }

    pub fn transform(&self) -> Transform {
        Transform { position: self.position(), rotation: self.rotation, scale: self.scale }
    }

    /// Not finite if an axis has zero scale.
    pub fn local_vector(&self, vector: DVec3) -> DVec3 {
        self.affine.matrix3.inverse() * vector
    }

    pub fn local_point(&self, point: DVec3) -> DVec3 {
        self.local_vector(point - self.position())
    }

    pub fn local_rotation(&self, rotation: DQuat) -> DQuat {
        self.rotation.conjugate() * rotation
    }

    /// Whether it keeps angles: it is not mirrored, stretched or sheared.
    #[inline]
    fn keeps_angles(&self) -> bool {
        let (even, size) = (DMat3::from_quat(self.rotation) * self.scale.x, self.scale.x);
        size > 0.0 && self.affine.matrix3.abs_diff_eq(even, 1e-9 * size)
    }

    /// The way that a child with the rotation `local` faces in the world, by its matrix. Under a mirrored or
    /// stretched parent that is not the product of the rotations.
    #[inline]
    pub fn facing(&self, local: DQuat) -> DQuat {
        let product = self.rotation * local;
        if self.keeps_angles() { product } else { rotation::mapped(self.affine.matrix3, local).unwrap_or(product) }
    }

    /// The inverse of [`World::facing`].
    #[inline]
    pub fn local_facing(&self, facing: DQuat) -> DQuat {
        let product = self.local_rotation(facing);
        if self.keeps_angles() {
            return product;
        }
        rotation::mapped(self.affine.matrix3.inverse(), facing).unwrap_or(product)
    }

    /// The local transform that gives a child the pose `world`.
    pub fn local(&self, world: &Transform) -> Transform {
        Transform {
            position: self.local_point(world.position),
            rotation: self.local_rotation(world.rotation),
            scale: world.scale / self.scale,
        }
    }
}
