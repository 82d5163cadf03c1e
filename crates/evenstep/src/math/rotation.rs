//! Functions of unit quaternions.

use glam::{DMat3, DQuat, DVec3, DVec4};
use std::ops::{Add, Mul};

pub(crate) const EXPECTED: &str = "finite and not of zero length";

/// How far from 1 a squared length may be and still count as unit. Leaving such a rotation alone makes
/// normalising idempotent, so writing back what was read changes no bit.
pub(crate) const UNIT_TOLERANCE: f64 = 1e-14;

/// How far from 1 the squared length of a rotation that was made in `f32` may be, for [`near_unit_factor`] to do.
pub(crate) const F32_TOLERANCE: f64 = 1e-5;

/// The bits of an `f64` that are zero if it has been widened from an `f32`.
pub(crate) const BEYOND_F32: u64 = (1 << 29) - 1;

/// The first terms of the series for `1 / √(1 + excess)`, for a number or a vector of them.
#[inline(always)]
pub(crate) fn near_unit_factor<T>(excess: T) -> T
where
    T: Copy + Mul<Output = T> + Mul<f64, Output = T> + Add<f64, Output = T>,
{
    excess * (excess * 0.375 + -0.5) + 1.0
}

/// `None` if the quaternion is not finite or has no length. A bulk write repeats the first two cases, bit for bit.
#[inline]
pub(crate) fn unit(rotation: DQuat) -> Option<DQuat> {
    let [x, y, z, w] = rotation.to_array();
    let excess = (x * x + z * z) + (y * y + w * w) - 1.0;
    let is_from_f32 = (x.to_bits() | y.to_bits() | z.to_bits() | w.to_bits()) & BEYOND_F32 == 0;
    if excess.abs() <= UNIT_TOLERANCE {
        Some(rotation)
    } else if is_from_f32 && excess.abs() <= F32_TOLERANCE {
        Some(rotation * near_unit_factor(excess))
    } else {
        normalised(rotation)
    }
}

#[inline(never)]
fn normalised(rotation: DQuat) -> Option<DQuat> {
    // Summed in another order, it may pass after all. Recordings depend on which rotations are left alone.
    if (rotation.length_squared() - 1.0).abs() <= UNIT_TOLERANCE {
        return Some(rotation);
    }
    // Dividing by the largest part first keeps the squares from overflowing or vanishing.
    let parts = DVec4::from(rotation);
    (parts / parts.abs().max_element()).try_normalize().map(DQuat::from_vec4)
}

/// The rotation about `turn` by its length.
pub(crate) fn exp(turn: DVec3) -> DQuat {
    DQuat::from_scaled_axis(turn)
}

/// [`exp`] for drawing, where a turn too large to measure counts as none.
pub(crate) fn exp_or_identity(turn: DVec3) -> DQuat {
    if turn.length_squared().is_finite() { exp(turn) } else { DQuat::IDENTITY }
}

/// Of the turns that give the same rotation as `turn`, the one that is nearest to `last`.
pub(crate) fn same_way_round(turn: DVec3, last: DVec3) -> DVec3 {
    let Some(axis) = turn.try_normalize() else { return turn };
    let whole_turns = ((last.dot(axis) - turn.length()) / std::f64::consts::TAU).round();
    turn + axis * (whole_turns * std::f64::consts::TAU)
}

/// The shortest turn that gives `rotation`. The inverse of [`exp`], accurate near zero.
pub(crate) fn log(rotation: DQuat) -> DVec3 {
    log_on_side(rotation, 1.0_f64.copysign(rotation.w))
}

/// One of the two turns that give `rotation`: that of the quaternion times `side`, which is 1 or −1.
fn log_on_side(rotation: DQuat, side: f64) -> DVec3 {
    let sine = rotation.xyz().length();
    if sine == 0.0 {
        return DVec3::ZERO;
    }
    rotation.xyz() * (2.0 * libm::atan2(sine, rotation.w * side) / sine * side)
}

/// The shortest turn, in the outer axes, that takes `from` to `to`.
pub(crate) fn between(from: DQuat, to: DQuat) -> DVec3 {
    log(to * from.conjugate())
}

pub(crate) fn slerp(from: DQuat, to: DQuat, t: f64) -> DQuat {
    if from == to { from } else { exp(between(from, to) * t) * from }
}

/// Half a turn has two shortest arcs, and rounding could pick one for a matrix in `f32` and the other for a pose in
/// `f64`. So a picture adds this to the dot product that picks the arc. It is well above `f32`'s error.
pub(crate) const HALF_TURN_BIAS: f64 = 1e-6;

/// [`slerp`] for drawing, which goes the same way round half a turn as the matrices do. Steps have no bias, since it
/// would change stored runs.
pub(crate) fn slerp_as_drawn(from: DQuat, to: DQuat, t: f64) -> DQuat {
    if from == to {
        return from;
    }
    let change = to * from.conjugate();
    exp(log_on_side(change, 1.0_f64.copysign(change.w + HALF_TURN_BIAS)) * t) * from
}

/// The rotation whose X and Z axes are these perpendicular unit vectors.
#[inline(always)]
fn from_axes(x: DVec3, z: DVec3) -> DQuat {
    let y = z.cross(x);
    // Each of these is the quaternion times four times one of its own parts. The one for a large part is accurate.
    let scaled = match (z.z > 0.0, x.x + y.y > 0.0, x.x > y.y) {
        (true, true, _) => DVec4::new(y.z - z.y, z.x - x.z, x.y - y.x, 1.0 + x.x + y.y + z.z),
        (true, false, _) => DVec4::new(x.z + z.x, y.z + z.y, 1.0 - x.x - y.y + z.z, x.y - y.x),
        (false, _, true) => DVec4::new(1.0 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y),
        (false, _, false) => DVec4::new(x.y + y.x, 1.0 - x.x + y.y - z.z, y.z + z.y, z.x - x.z),
    };
    DQuat::from_vec4(scaled.normalize())
}

/// The rotation whose Z axis is where `matrix` takes that of `rotation`, with the Y axis fixing the roll.
/// `None` if the matrix flattens them.
#[cold]
pub(crate) fn mapped(matrix: DMat3, rotation: DQuat) -> Option<DQuat> {
    let back = (matrix * (rotation * DVec3::Z)).try_normalize()?;
    let right = (matrix * (rotation * DVec3::Y)).cross(back).try_normalize()?;
    Some(from_axes(right, back))
}

const ALONG_UP: f64 = 1e-9;

/// Turns −Z from `eye` to `target`, with `up` fixing the roll. A target on the eye keeps the last rotation.
#[inline(always)]
pub(crate) fn aim(eye: DVec3, target: DVec3, up: DVec3, last: DQuat) -> DQuat {
    // A rig under a parent reads its own position back with a rounding error, which is no direction.
    let (back, noise) = (eye - target, 1e-12 + 1e-14 * eye.abs().max_element());
    if !(noise * noise..f64::INFINITY).contains(&back.length_squared()) {
        return last;
    }
    // Taken from the line as it is, so that the two roots and divisions need not wait for each other.
    let right = up.cross(back);
    let least = ALONG_UP * ALONG_UP * up.length_squared() * back.length_squared();
    if right.length_squared() > least && right.length_squared().is_normal() {
        return from_axes(right.normalize(), back.normalize());
    }
    aim_along_up(back.normalize(), up, last)
}

#[cold]
fn aim_along_up(back: DVec3, up: DVec3, last: DQuat) -> DQuat {
    let usable = |right: DVec3| (right.length() > ALONG_UP).then(|| right.normalize());
    // Along `up` the roll is undefined, so keep the last heading.
    let right = usable(up.normalize_or(DVec3::Y).cross(back))
        .or_else(|| usable((last * DVec3::X).reject_from_normalized(back)))
        .unwrap_or_else(|| (last * DVec3::Y).cross(back).normalize());
    from_axes(right, back)
}

/// Yaw about +Y after pitch about +X. A positive pitch looks up.
pub(crate) fn yaw_pitch(yaw: f64, pitch: f64) -> DQuat {
    DQuat::from_rotation_y(yaw) * DQuat::from_rotation_x(pitch)
}
