//! Between the scene's `f64` space and rapier's three dimensions, in either precision.

use crate::Float;
use crate::bridge::wide;
use crate::rapier::prelude::*;
use evenstep::Transform;

/// An angular velocity, as users get it.
pub(crate) type Spin = [Float; 3];

pub(crate) fn vector(parts: [f64; 3]) -> Vector {
    Vector::from_array(parts.map(|part| part as Float))
}

pub(crate) fn wide_vector(vector: Vector) -> [f64; 3] {
    vector.to_array().map(wide)
}

pub(crate) fn rotation(parts: [f64; 4]) -> Rotation {
    Rotation::from_array(parts.map(|part| part as Float))
}

pub(crate) fn wide_rotation(rotation: Rotation) -> [f64; 4] {
    rotation.to_array().map(wide)
}

pub(crate) fn spin(parts: [f64; 3]) -> AngVector {
    vector(parts)
}

pub(crate) fn wide_spin(spin: AngVector) -> [f64; 3] {
    wide_vector(spin)
}

pub(crate) fn users_spin(parts: [f64; 3]) -> Spin {
    spin(parts).to_array()
}

/// An angular velocity or a torque after a turn.
pub(crate) fn turned_spin(turn: Rotation, spin: AngVector) -> AngVector {
    turn * spin
}

/// Where a node that is at `_now` goes when its body is at `position`.
pub(crate) fn node_position(position: Vector, _now: &Transform) -> [f64; 3] {
    wide_vector(position)
}

/// The part of a turn that is about the unit vector `up`.
pub(crate) fn turn_about(turn: Rotation, up: Vector) -> Rotation {
    let along = up * turn.xyz().dot(up);
    along.extend(turn.w).try_normalize().map_or(Rotation::IDENTITY, Rotation::from_vec4)
}

/// Whether rapier's character controller takes a slope with this normal for level ground, however steep it is.
pub(crate) fn is_slope_misread(_up: Vector, _normal: Vector) -> bool {
    false
}

/// A shape that three sizes describe: its kind and those sizes.
pub(crate) fn describe_shape(shape: &dyn Shape) -> Option<(&'static str, [f64; 3])> {
    match shape.as_typed_shape() {
        TypedShape::Cuboid(cuboid) => Some(("cuboid", wide_vector(cuboid.half_extents))),
        TypedShape::Cylinder(round) => Some(("cylinder", [round.radius, round.half_height, round.radius].map(wide))),
        TypedShape::Cone(cone) => Some(("cone", [cone.radius, cone.half_height, cone.radius].map(wide))),
        _ => None,
    }
}

/// The inverse of [`describe_shape`].
pub(crate) fn build_shape(kind: &str, sizes: Vector) -> Option<SharedShape> {
    match kind {
        "cuboid" => Some(SharedShape::cuboid(sizes.x, sizes.y, sizes.z)),
        "cylinder" => Some(SharedShape::cylinder(sizes.y, sizes.x)),
        "cone" => Some(SharedShape::cone(sizes.y, sizes.x)),
        _ => None,
    }
}
