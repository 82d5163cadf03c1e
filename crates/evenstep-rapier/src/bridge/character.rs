//! The component of a character that walks, jumps and rides platforms. `walking.rs` moves it.

use crate::bridge::{Parts, finite, in_space, require};
use crate::rapier::math::DIM;
use crate::space::vector;
use evenstep::{Authority, Component, Jump, NodeId, Result};
use serde::{Deserialize, Serialize};
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};

/// Makes a node's [`Body`](crate::Body) walk, climb steps, fall and jump, on rapier's character controller. The body
/// must be kinematic and position-based, and its first solid collider is the character's shape.
///
/// It moves at the end of the physics step, so what it stands on carries it with no lag: a lift, or a platform that
/// slides or turns. Up is against gravity. With no gravity, as in a top-down game, it only slides along walls.
///
/// Give it orders before physics runs, as in `step.update(hero, |hero: Character| hero.walk(velocity))`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[must_use]
pub struct Character {
    pub(crate) max_slope: f64,
    pub(crate) step_height: f64,
    pub(crate) mass: f64,
    pub(crate) walk: [f64; 3],
    /// The speed of a jump that it has yet to make.
    pub(crate) jump: Option<f64>,
    /// Its velocity apart from walking: that of the ground, or of its flight.
    pub(crate) drift: [f64; 3],
    /// Its whole velocity over the last step.
    pub(crate) velocity: [f64; 3],
    pub(crate) is_grounded: bool,
    pub(crate) ground: Option<NodeId>,
    /// Whether its next teleport stops it.
    pub(crate) stops_at_cut: bool,
}

impl Default for Character {
    fn default() -> Self {
        Self::new()
    }
}

impl Character {
    /// Creates a character of 70 kg that climbs slopes of up to 45° and steps of up to 0.3 m.
    pub fn new() -> Self {
        Self {
            max_slope: FRAC_PI_4,
            step_height: 0.3,
            mass: 70.0,
            walk: [0.0; 3],
            jump: None,
            drift: [0.0; 3],
            velocity: [0.0; 3],
            is_grounded: false,
            ground: None,
            stops_at_cut: false,
        }
    }

    /// Sets the steepest slope that the character stands on and climbs, in radians. It slides down steeper ones. The
    /// default is 45°.
    pub fn max_slope(self, angle: impl Into<f64>) -> Self {
        Self { max_slope: angle.into(), ..self }
    }

    /// Sets the highest step that the character walks up or down without leaving the ground, in metres. The default is
    /// 0.3.
    pub fn step_height(self, height: impl Into<f64>) -> Self {
        Self { step_height: height.into(), ..self }
    }

    /// Sets the mass with which the character pushes dynamic bodies, in kg. The default is 70, and with 0 it pushes
    /// none.
    pub fn mass(self, mass: impl Into<f64>) -> Self {
        Self { mass: mass.into(), ..self }
    }

    /// Sets the walking velocity in m/s, in the world's axes and relative to the ground. It holds until it is set
    /// again, and also steers the character in the air.
    pub fn walk(self, velocity: [impl Into<f64>; DIM]) -> Self {
        Self { walk: in_space(velocity), ..self }
    }

    /// Makes the character jump in the next step, at `speed` m/s on top of the ground's upward speed. This also works
    /// in the air, as a double jump. To prevent that, check [`Character::is_grounded`] first.
    pub fn jump(self, speed: impl Into<f64>) -> Self {
        Self { jump: Some(speed.into()), ..self }
    }

    /// Whether the character stood on something after the last step.
    pub fn is_grounded(&self) -> bool {
        self.is_grounded
    }

    /// The node that the character stood on after the last step. `None` in the air, or if the ground has no node.
    pub fn ground(&self) -> Option<NodeId> {
        self.ground
    }

    /// The character's world velocity over the last step, in m/s.
    pub fn velocity(&self) -> Parts {
        vector(self.velocity).to_array()
    }
}

impl Component for Character {
    const NAME: &'static str = "evenstep.character";
    const AUTHORITY: Option<Authority> = Some(Authority::Physics);

    fn validate(&self) -> Result {
        /// Rapier's `f32` casts lose their way well before their numbers overflow.
        const MOST: f64 = 1e6;
        let is_within_limit = |velocity: [f64; 3]| velocity.iter().all(|part| part.abs() <= MOST);
        require((0.0..FRAC_PI_2).contains(&self.max_slope), "max_slope", "at least 0 and under a right angle")?;
        require((0.0..=MOST).contains(&self.step_height), "step_height", "from 0 to a million")?;
        require((0.0..=MOST).contains(&self.mass), "a character's mass", "from 0 to a million")?;
        require(is_within_limit(self.walk), "a character's walk", "at most a million on each axis")?;
        require(self.jump.unwrap_or(0.0).abs() <= MOST, "a character's jump", "at most a million")?;
        finite(self.drift, "a character's velocity")
    }

    fn on_cut(&mut self, _: &Jump) {
        if std::mem::take(&mut self.stops_at_cut) {
            self.drift = [0.0; 3];
            self.velocity = [0.0; 3];
            self.jump = None;
        }
    }

    fn on_warp(&mut self, jump: &Jump) {
        for velocity in [&mut self.walk, &mut self.drift, &mut self.velocity] {
            *velocity = jump.world().axis(*velocity);
        }
    }
}
