//! Transforms and the functions of them that reach state. All of it is scalar `f64` with `libm`'s
//! transcendentals, so it gives the same bits on every platform.

mod ease;
mod noise;
mod offset;
mod precision;
pub(crate) mod rotation;
mod shift;
mod spline;
mod spring;
mod transform;
mod world;

pub use ease::Ease;
pub(crate) use noise::noise3;
pub(crate) use offset::Offset;
pub use precision::Precision;
pub use shift::Shift;
pub use spline::Spline;
pub use spring::Spring;
pub(crate) use spring::Sprung;
pub use transform::Transform;
pub(crate) use transform::is_usual;
pub(crate) use world::World;

use glam::{DQuat, DVec3};

/// Anything that is three `f64`s: an array, or a vector of any maths crate that has `mint` support.
pub trait IntoVector: Into<mint::Vector3<f64>> {}
impl<T: Into<mint::Vector3<f64>>> IntoVector for T {}

/// Anything that is a quaternion of `f64`s: an `[x, y, z, w]` array, or one of any maths crate that has `mint` support.
pub trait IntoRotation: Into<mint::Quaternion<f64>> {}
impl<T: Into<mint::Quaternion<f64>>> IntoRotation for T {}

#[inline]
pub(crate) fn vector(value: impl IntoVector) -> DVec3 {
    let mint::Vector3 { x, y, z } = value.into();
    DVec3::new(x, y, z)
}

#[inline]
pub(crate) fn quaternion(value: impl IntoRotation) -> DQuat {
    let mint::Quaternion { v, s } = value.into();
    DQuat::from_xyzw(v.x, v.y, v.z, s)
}

/// Unlike `f64::clamp` it never panics, and it passes a NaN on so that a later check refuses it.
#[inline]
pub(crate) fn clamp(value: f64, min: f64, max: f64) -> f64 {
    if value < min {
        min
    } else if value > max {
        max
    } else {
        value
    }
}

/// Exact at `t = 0`, and wherever the two ends are equal.
#[inline]
pub(crate) fn lerp<T>(from: T, to: T, t: f64) -> T
where
    T: Copy + std::ops::Add<Output = T> + std::ops::Sub<Output = T> + std::ops::Mul<f64, Output = T>,
{
    from + (to - from) * t
}

/// The same angle, within half a turn of zero.
pub(crate) fn wrap_angle(angle: f64) -> f64 {
    libm::remainder(angle, std::f64::consts::TAU)
}
