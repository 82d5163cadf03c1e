//! Moving a node at a velocity.

use super::{Move, Mover};
use crate::error::{Result, finite_vector};
use crate::math::{IntoVector, Transform, rotation, vector};
use crate::scene::{Authority, Component, Jump};
use crate::time::Tick;
use glam::DVec3;
use serde::{Deserialize, Serialize};

/// Moves a node at a velocity, in its parent's frame. Each step: `v += a·dt`, then `position += v·dt`, then
/// `rotation = exp(ω·dt)·rotation`.
///
/// ```
/// # use evenstep::*;
/// let mut sim = Simulation::new(Rate::hz(50)?);
/// let thrown = Motion::linear([50.0, 0.0, 0.0]).with_acceleration([0.0, -9.8, 0.0]);
/// let ball = sim.spawn(Node::new("ball").with(thrown))?;
/// sim.step();
/// assert_eq!(sim.transform(ball).map(|local| local.position()[0]), Some(1.0));
/// # Ok::<(), evenstep::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Motion {
    velocity: DVec3,
    acceleration: DVec3,
    angular_velocity: DVec3,
}

impl Motion {
    /// Creates a motion in a straight line, with this velocity in m/s.
    pub fn linear(velocity: impl IntoVector) -> Self {
        Self::default().with_velocity(velocity)
    }

    /// Creates a motion that spins in place about this vector. The vector's length is the speed in radians a second.
    pub fn spin(angular_velocity: impl IntoVector) -> Self {
        Self::default().with_angular_velocity(angular_velocity)
    }

    /// Replaces the velocity, in m/s.
    #[must_use]
    pub fn with_velocity(self, velocity: impl IntoVector) -> Self {
        Self { velocity: vector(velocity), ..self }
    }

    /// Replaces the acceleration, in m/s².
    #[must_use]
    pub fn with_acceleration(self, acceleration: impl IntoVector) -> Self {
        Self { acceleration: vector(acceleration), ..self }
    }

    /// Replaces the angular velocity: an axis whose length is the speed in radians a second.
    #[must_use]
    pub fn with_angular_velocity(self, angular_velocity: impl IntoVector) -> Self {
        Self { angular_velocity: vector(angular_velocity), ..self }
    }

    /// The velocity, in m/s.
    pub fn velocity(&self) -> [f64; 3] {
        self.velocity.to_array()
    }

    /// The acceleration, in m/s².
    pub fn acceleration(&self) -> [f64; 3] {
        self.acceleration.to_array()
    }

    /// The angular velocity: an axis whose length is the speed in radians a second.
    pub fn angular_velocity(&self) -> [f64; 3] {
        self.angular_velocity.to_array()
    }
}

impl Component for Motion {
    const NAME: &'static str = "motion";
    const AUTHORITY: Option<Authority> = Some(Authority::Kinematic);

    fn validate(&self) -> Result {
        finite_vector(self.velocity, "velocity")?;
        finite_vector(self.acceleration, "acceleration")?;
        finite_vector(self.angular_velocity, "angular_velocity")
    }

    fn on_warp(&mut self, jump: &Jump) {
        self.velocity = jump.local.map_vector(self.velocity);
        self.acceleration = jump.local.map_vector(self.acceleration);
        self.angular_velocity = jump.local.rotation * self.angular_velocity;
    }

    fn on_reparent(&mut self, jump: &Jump) {
        self.on_warp(jump);
    }
}

impl Mover for Motion {
    #[inline]
    fn advance(&mut self, from: &Transform, tick: Tick) -> Move {
        let (dt, turning) = (tick.dt(), self.angular_velocity != DVec3::ZERO);
        let velocity = self.velocity + self.acceleration * dt;
        // After an overflow the write is refused, and the state must still be valid.
        if velocity.is_finite() {
            self.velocity = velocity;
        }
        Move {
            position: Some(from.position + velocity * dt),
            rotation: turning.then(|| rotation::exp(self.angular_velocity * dt) * from.rotation),
            velocity: Some((self.velocity, self.angular_velocity)),
            finished: false,
        }
    }
}
