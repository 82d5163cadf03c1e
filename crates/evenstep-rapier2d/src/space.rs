//! Between the scene's `f64` space and rapier's plane, which is the scene's XY plane.

use crate::bridge::wide;
use crate::rapier::prelude::*;
use evenstep::Transform;

/// An angular velocity, as users get it.
pub(crate) type Spin = f32;

pub(crate) fn vector([x, y, _]: [f64; 3]) -> Vector {
    Vector::new(x as f32, y as f32)
}

pub(crate) fn wide_vector(vector: Vector) -> [f64; 3] {
    [wide(vector.x), wide(vector.y), 0.0]
}

/// The turn that takes +X to where the quaternion does, as seen along Z.
pub(crate) fn rotation([x, y, z, w]: [f64; 4]) -> Rotation {
    let (cos, sin) = (1.0 - 2.0 * (y * y + z * z), 2.0 * (x * y + z * w));
    let length = (cos * cos + sin * sin).sqrt();
    if length < 1e-9 {
        return Rotation::IDENTITY;
    }
    Rotation::from_cos_sin_unchecked((cos / length) as f32, (sin / length) as f32)
}

/// Half the angle is that of the sum of the turn and no turn. Near half a turn that sum vanishes, so the difference is
/// taken there. Neither needs a sine from the C library.
pub(crate) fn wide_rotation(rotation: Rotation) -> [f64; 4] {
    let (cos, sin) = (wide(rotation.re), wide(rotation.im));
    let (w, z) = if cos >= 0.0 { (1.0 + cos, sin) } else { (sin, 1.0 - cos) };
    let length = (w * w + z * z).sqrt();
    [0.0, 0.0, z / length, w / length]
}

pub(crate) fn spin([_, _, z]: [f64; 3]) -> AngVector {
    z as f32
}

pub(crate) fn wide_spin(spin: AngVector) -> [f64; 3] {
    [0.0, 0.0, wide(spin)]
}

pub(crate) fn users_spin(parts: [f64; 3]) -> Spin {
    spin(parts)
}

/// An angular velocity or a torque after a turn.
pub(crate) fn turned_spin(_turn: Rotation, spin: AngVector) -> AngVector {
    spin
}

/// Where a node that is at `now` goes when its body is at `position`. It keeps its z, which sorts sprites.
pub(crate) fn node_position(position: Vector, now: &Transform) -> [f64; 3] {
    [wide(position.x), wide(position.y), now.position()[2]]
}

/// The part of a turn that is about the unit vector `_up`. In a plane there is none.
pub(crate) fn turn_about(_turn: Rotation, _up: Vector) -> Rotation {
    Rotation::IDENTITY
}

/// Whether rapier's character controller takes a slope with this normal for level ground, however steep it is.
/// It compares a signed angle with its limits, so it does that to every slope that rises to the left.
pub(crate) fn is_slope_misread(up: Vector, normal: Vector) -> bool {
    up.perp_dot(normal) < 0.0
}

/// A shape that three sizes describe: its kind and those sizes.
pub(crate) fn describe_shape(shape: &dyn Shape) -> Option<(&'static str, [f64; 3])> {
    Some(("cuboid", wide_vector(shape.as_cuboid()?.half_extents)))
}

/// The inverse of [`describe_shape`].
pub(crate) fn build_shape(kind: &str, sizes: Vector) -> Option<SharedShape> {
    (kind == "cuboid").then(|| SharedShape::cuboid(sizes.x, sizes.y))
}
