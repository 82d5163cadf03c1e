//! The ray under a point of the screen.

use super::Frame;
use super::matrix::view_axes;
use crate::error::{Error, Result, finite_vector, positive, require};
use crate::math::{IntoVector, rotation, vector};
use crate::scene::NodeId;
use crate::step::Input;
use glam::{DVec2, DVec3};
use serde::{Deserialize, Serialize};

/// A line of sight in the world, from [`Frame::ray`].
///
/// It comes from the picture, so it must reach a step as input, which is recorded and replayed. Make it a field of the
/// game's [`Input`], and set it in each frame or when the player fires.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ray {
    origin: DVec3,
    direction: DVec3,
}

impl Ray {
    /// Creates a ray that no camera gave, for a bot or a test. The direction is normalised.
    pub fn new(origin: impl IntoVector, direction: impl IntoVector) -> Result<Self> {
        let (origin, direction) = (vector(origin), vector(direction).try_normalize());
        finite_vector(origin, "a ray's origin")?;
        Ok(Self {
            origin,
            direction: direction.ok_or_else(|| Error::invalid("a ray's direction", rotation::EXPECTED))?,
        })
    }

    /// The ray's start, in the world. A ray from [`Frame::ray`] starts on the camera's near plane.
    pub fn origin(&self) -> [f64; 3] {
        self.origin.to_array()
    }

    /// The ray's direction, as a unit vector.
    pub fn direction(&self) -> [f64; 3] {
        self.direction.to_array()
    }

    /// Returns the point `distance` metres along the ray.
    pub fn at(&self, distance: f64) -> [f64; 3] {
        (self.origin + self.direction * distance).to_array()
    }
}

/// The default ray starts at the origin and points along −Z.
impl Default for Ray {
    fn default() -> Self {
        Self { origin: DVec3::ZERO, direction: DVec3::NEG_Z }
    }
}

impl Input for Ray {}

impl Frame<'_> {
    /// The ray under a point of the screen, just as this frame draws it: blended, with look input, shake and the lens.
    /// The screen goes from −1 to 1 each way, with +Y up, so the crosshair is at `[0.0, 0.0]`. `aspect` is its width
    /// over its height.
    pub fn ray(&self, camera: NodeId, [x, y]: [impl Into<f64>; 2], aspect: f64) -> Result<Ray> {
        positive(aspect, "aspect")?;
        let across = DVec2::new(x.into() * aspect, y.into());
        let world = self.pose(camera).ok_or(Error::StaleNode(camera))?.affine;
        let (axes, lens) = (view_axes(&world), self.lens(camera).unwrap_or_default());
        let [near, _] = lens.planes();
        let origin = world.translation + axes * (across * lens.half_height(near)).extend(-near);
        let direction = (axes * (across * lens.slope()).extend(-1.0)).normalize();
        require(origin.is_finite() && direction.is_normalized(), "a point of the screen", "finite")?;
        Ok(Ray { origin, direction })
    }
}
