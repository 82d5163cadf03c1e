//! Moves and turns that take a set time.

use super::{Move, Mover};
use crate::error::{Result, finite_vector, not_negative, require};
use crate::math::{Ease, IntoRotation, IntoVector, Transform, lerp, quaternion, rotation, vector};
use crate::scene::{Authority, Component, Jump};
use crate::time::{Stopwatch, Tick};
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Timer {
    seconds: f64,
    ease: Ease,
    elapsed: Stopwatch,
    done: f64,
}

impl Timer {
    fn new(seconds: f64) -> Self {
        Self { seconds, ease: Ease::Linear, elapsed: Stopwatch::default(), done: 0.0 }
    }

    /// The share of the way that is left which this tick covers, or `None` at the end. Going by what is left lets a
    /// node that is teleported on the way still arrive on time.
    fn advance(&mut self, tick: Tick) -> Option<f64> {
        self.elapsed.tick(tick);
        let elapsed = self.elapsed.seconds();
        let done = if elapsed < self.seconds { self.ease.at(elapsed / self.seconds) } else { 1.0 };
        let before = std::mem::replace(&mut self.done, done);
        (self.done < 1.0).then(|| (self.done - before) / (1.0 - before))
    }
}

/// Moves a node to a local position in a set time, and then detaches itself.
///
/// ```
/// # use evenstep::*;
/// let mut sim = Simulation::new(Rate::hz(50)?);
/// let door = sim.spawn(Node::new("door").with(MoveTo::new([0.0, 3.0, 0.0], 0.5).ease(Ease::Smooth)))?;
/// for _ in 0..30 {
///     sim.step();
/// }
/// assert_eq!(sim.transform(door).map(|local| local.position()), Some([0.0, 3.0, 0.0]));
/// assert!(sim.get::<MoveTo>(door).is_none());
/// # Ok::<(), evenstep::Error>(())
/// ```
#[doc(alias = "tween")]
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct MoveTo {
    position: DVec3,
    timer: Timer,
}

impl MoveTo {
    /// Creates a move to the local `position` that takes `seconds` of simulation time.
    pub fn new(position: impl IntoVector, seconds: f64) -> Self {
        Self { position: vector(position), timer: Timer::new(seconds) }
    }

    /// Sets the ease, which is linear by default.
    #[must_use]
    pub fn ease(mut self, ease: Ease) -> Self {
        self.timer.ease = ease;
        self
    }
}

impl Component for MoveTo {
    const NAME: &'static str = "move_to";
    const AUTHORITY: Option<Authority> = Some(Authority::Kinematic);

    fn validate(&self) -> Result {
        finite_vector(self.position, "position").and(not_negative(self.timer.seconds, "seconds"))
    }

    fn on_warp(&mut self, jump: &Jump) {
        self.position = jump.local.map_point(self.position);
    }

    fn on_reparent(&mut self, jump: &Jump) {
        self.on_warp(jump);
    }
}

impl Mover for MoveTo {
    fn advance(&mut self, from: &Transform, tick: Tick) -> Move {
        let share = self.timer.advance(tick);
        let position = share.map_or(self.position, |share| lerp(from.position, self.position, share));
        Move { position: Some(position), finished: share.is_none(), ..Move::default() }
    }
}

/// Turns a node to a local rotation in a set time, the short way round, and then detaches itself.
///
/// ```
/// # use evenstep::*;
/// let mut sim = Simulation::new(Rate::hz(50)?);
/// let open = Transform::IDENTITY.turned([0.0, std::f64::consts::FRAC_PI_2, 0.0]).rotation();
/// let door = sim.spawn(Node::new("door").with(RotateTo::new(open, 0.5)))?;
/// for _ in 0..30 {
///     sim.step();
/// }
/// assert!(sim.get::<RotateTo>(door).is_none());
/// # Ok::<(), evenstep::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct RotateTo {
    rotation: DQuat,
    timer: Timer,
}

impl RotateTo {
    /// Creates a turn to the local `rotation` that takes `seconds` of simulation time.
    pub fn new(rotation: impl IntoRotation, seconds: f64) -> Self {
        let given = quaternion(rotation);
        Self { rotation: rotation::unit(given).unwrap_or(given), timer: Timer::new(seconds) }
    }

    /// Sets the ease, which is linear by default.
    #[must_use]
    pub fn ease(mut self, ease: Ease) -> Self {
        self.timer.ease = ease;
        self
    }
}

impl Component for RotateTo {
    const NAME: &'static str = "rotate_to";
    const AUTHORITY: Option<Authority> = Some(Authority::Kinematic);

    fn validate(&self) -> Result {
        require(rotation::unit(self.rotation).is_some(), "rotation", rotation::EXPECTED)?;
        not_negative(self.timer.seconds, "seconds")
    }

    fn on_warp(&mut self, jump: &Jump) {
        self.rotation = jump.local.map_rotation(self.rotation);
    }

    fn on_reparent(&mut self, jump: &Jump) {
        self.on_warp(jump);
    }
}

impl Mover for RotateTo {
    fn advance(&mut self, from: &Transform, tick: Tick) -> Move {
        let share = self.timer.advance(tick);
        let rotation = share.map_or(self.rotation, |share| rotation::slerp(from.rotation, self.rotation, share));
        Move { rotation: Some(rotation), finished: share.is_none(), ..Move::default() }
    }
}
