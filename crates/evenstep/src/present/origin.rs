//! Keeping the matrices' origin near a camera.

use crate::math::{IntoVector, vector};
use glam::DVec3;

/// Keeps the origin of the `f32` matrices near a camera, and moves it seldom, since a move redraws every node.
///
/// [`Simulation::keep_origin_near`](crate::Simulation::keep_origin_near) uses one.
#[doc(alias = "origin shift")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FloatingOrigin(DVec3);

impl FloatingOrigin {
    /// Within this of the origin, an `f32` is exact to 0.008 mm.
    const REACH: f64 = 128.0;

    /// Returns the origin to use for a camera at `position`. The origin moves to the camera when the camera is over 128
    /// m from it along any axis.
    pub fn follow(&mut self, position: impl IntoVector) -> [f64; 3] {
        let position = vector(position);
        if position.is_finite() && (position - self.0).abs().max_element() > Self::REACH {
            self.0 = position.round();
        }
        self.0.to_array()
    }
}
