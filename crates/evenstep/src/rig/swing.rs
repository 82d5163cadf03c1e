//! What turns an orbit's yaw besides the player: recentring, and a lock-on. Ways are in the orbit's axes.

use super::{Target, trail};
use crate::error::{Result, not_negative};
use crate::math::{Ease, Spring, wrap_angle};
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

/// The turn from `yaw` to that of a view along `way`.
fn turn_to(way: DVec3, yaw: f64) -> f64 {
    wrap_angle(libm::atan2(-way.x, -way.z) - yaw)
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Recentre {
    pub wait: f64,
    pub seconds: f64,
    pub untouched: f64,
    pub last_position: Option<DVec3>,
}

impl Recentre {
    pub fn validate(&self) -> Result {
        not_negative(self.wait, "wait").and(not_negative(self.seconds, "seconds"))
    }

    /// The turn of one step, behind a target that is now at `position`.
    pub fn turn(&mut self, yaw: f64, position: DVec3, axes: DQuat, dt: f64) -> f64 {
        /// Under this speed, in metres a second, the swing fades out. A threshold would be crossed at a time that
        /// depends on the step rate.
        const WALKING: f64 = 1.0;
        let travel = axes.conjugate() * (position - self.last_position.replace(position).unwrap_or(position));
        self.untouched += dt;
        if self.untouched <= self.wait || dt == 0.0 {
            return 0.0;
        }
        let pace = Ease::Smooth.at(travel.with_y(0.0).length() / (WALKING * dt));
        // Below this the heading is only rounding noise.
        if pace <= 1e-6 {
            return 0.0;
        }
        let (gap, swinging) = (turn_to(travel, yaw), pace * (self.untouched - self.wait).min(dt));
        gap - trail(gap, gap, swinging, self.seconds)
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Lock {
    pub target: Target,
    pub spring: Spring,
    /// How fast it is turning the yaw, in radians a second.
    pub speed: f64,
}

impl Lock {
    /// The turn of one step, towards a target that is `way` off. With none, the turn that it had dies away.
    pub fn turn(&mut self, yaw: f64, way: Option<DVec3>, dt: f64) -> f64 {
        if dt == 0.0 {
            return 0.0;
        }
        // A critically damped spring that is this far from its goal slows down without ever reversing.
        let coast = self.speed / (std::f64::consts::TAU * self.spring.frequency()[0]);
        let gap = way.filter(|way| way.with_y(0.0).length() > 1e-6).map_or(coast, |way| turn_to(way, yaw));
        let (left, speed) = self.spring.damper.step(DVec3::X * -gap, DVec3::X * self.speed, DVec3::ZERO, dt);
        self.speed = speed.x;
        gap + left.x
    }
}
