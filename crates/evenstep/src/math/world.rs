use super::Transform;
use glam::{DAffine3, DQuat, DVec3};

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

    /// The local transform that gives a child the pose `world`.
    pub fn local(&self, world: &Transform) -> Transform {
        Transform {
            position: self.local_point(world.position),
            rotation: self.local_rotation(world.rotation),
            scale: world.scale / self.scale,
        }
    }
}
