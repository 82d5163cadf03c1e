//! A yaw that never wraps and a pitch that is clamped.

use crate::error::{Result, finite, require};
use crate::math::clamp;
use glam::DVec2;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Angles {
    pub yaw: f64,
    pub pitch: f64,
    pub min_pitch: f64,
    pub max_pitch: f64,
}

impl Default for Angles {
    fn default() -> Self {
        let steepest = std::f64::consts::FRAC_PI_2 - 0.001;
        Self { yaw: 0.0, pitch: 0.0, min_pitch: -steepest, max_pitch: steepest }
    }
}

impl Angles {
    /// The yaw and the upward pitch of a view along `way`.
    pub fn of_view_along(way: glam::DVec3) -> [f64; 2] {
        [libm::atan2(-way.x, -way.z), libm::atan2(way.y, way.with_y(0.0).length())]
    }

    fn limit(&self, angles: DVec2) -> DVec2 {
        DVec2::new(angles.x, clamp(angles.y, self.min_pitch, self.max_pitch))
    }

    pub fn get(&self) -> DVec2 {
        self.limit(DVec2::new(self.yaw, self.pitch))
    }

    pub fn turn(&mut self, by: DVec2) {
        // An infinite pitch is kept, to be refused, where the clamp would hide it.
        let sum = self.get() + by;
        [self.yaw, self.pitch] = if sum.is_finite() { self.limit(sum) } else { sum }.to_array();
    }

    pub fn validate(&self) -> Result {
        finite(self.yaw, "yaw").and(finite(self.pitch, "pitch"))?;
        finite(self.min_pitch, "min_pitch").and(finite(self.max_pitch, "max_pitch"))?;
        require(self.min_pitch <= self.max_pitch, "min_pitch", "at most max_pitch")
    }
}
