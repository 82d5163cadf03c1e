//! Functions of unit quaternions.

use glam::{DMat3, DQuat, DVec3, DVec4};

pub(crate) const EXPECTED: &str = "finite and not of zero length";

/// How far from 1 a squared length may be and still count as unit. Leaving such a rotation alone makes
/// normalising idempotent, so writing back what was read changes no bit.
pub(crate) const UNIT_TOLERANCE: f64 = 1e-14;

/// `None` if the quaternion is not finite or has no length.
pub(crate) fn unit(rotation: DQuat) -> Option<DQuat> {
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

/// The shortest turn that gives `rotation`. The inverse of [`exp`], accurate near zero.
pub(crate) fn log(rotation: DQuat) -> DVec3 {
    let sine = rotation.xyz().length();
    if sine == 0.0 {
        return DVec3::ZERO;
    }
    rotation.xyz() * (2.0 * libm::atan2(sine, rotation.w.abs()) / sine).copysign(rotation.w)
}

/// The shortest turn, in the outer axes, that takes `from` to `to`.
pub(crate) fn between(from: DQuat, to: DQuat) -> DVec3 {
    log(to * from.conjugate())
}

pub(crate) fn slerp(from: DQuat, to: DQuat, t: f64) -> DQuat {
    if from == to { from } else { exp(between(from, to) * t) * from }
}

/// Turns −Z along the unit vector `forward`, with `up` fixing the roll.
pub(crate) fn facing(forward: DVec3, up: DVec3, last: DQuat) -> DQuat {
    const ALONG_UP: f64 = 1e-9;
    let usable = |right: DVec3| (right.length() > ALONG_UP).then(|| right.normalize());
    // Along `up` the roll is undefined, so keep the last heading.
    let right = usable(forward.cross(up.normalize_or(DVec3::Y)))
        .or_else(|| usable((last * DVec3::X).reject_from_normalized(forward)))
        .unwrap_or_else(|| forward.cross(last * DVec3::Y).normalize());
    DQuat::from_mat3(&DMat3::from_cols(right, right.cross(forward), -forward)).normalize()
}

/// Turns −Z from `eye` to `target`. A target on the eye keeps the last rotation.
pub(crate) fn aim(eye: DVec3, target: DVec3, up: DVec3, last: DQuat) -> DQuat {
    // A rig under a parent reads its own position back with a rounding error, which is no direction.
    let noise = 1e-12 + 1e-14 * eye.abs().max_element();
    let line = target - eye;
    match line.try_normalize() {
        Some(forward) if line.length() > noise => facing(forward, up, last),
        _ => last,
    }
}

/// Yaw about +Y after pitch about +X. A positive pitch looks up.
pub(crate) fn yaw_pitch(yaw: f64, pitch: f64) -> DQuat {
    DQuat::from_rotation_y(yaw) * DQuat::from_rotation_x(pitch)
}
