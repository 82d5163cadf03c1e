//! The exact step of a damped spring behind a moving goal.
//!
//! With the goal moving at a steady velocity `u`, `x'' = −ω²(x − goal) − 2ζω·x'` has the particular solution
//! `goal − lag·u`, where `lag = 2ζ/ω`. What is left, `y = x − goal + lag·u`, obeys `y'' + 2ζω·y' + ω²y = 0`, so
//!
//! ```text
//! y(t)  = (C + ζω·S)·y(0) + S·y'(0)
//! y'(t) = −ω²S·y(0) + (C − ζω·S)·y'(0)
//! ```
//!
//! with `C = e^(−ζωt)·cos βt`, `S = e^(−ζωt)·sin(βt)/β` and `β = ω√(1 − ζ²)`. Above critical damping `cos` and
//! `sin` become `cosh` and `sinh`; at it, `sin(βt)/β` becomes `t`.

use super::{IntoVector, Shift, vector};
use crate::error::{Result, finite_vector, not_negative, require};
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

/// The coefficients of one step, for each axis.
#[derive(Clone, Copy, Debug, Default)]
struct Terms {
    dt: f64,
    lag: DVec3,
    offset_from_offset: DVec3,
    offset_from_speed: DVec3,
    speed_from_offset: DVec3,
    speed_from_speed: DVec3,
}

impl Terms {
    #[cold]
    fn new(frequency: DVec3, zeta: f64, dt: f64) -> Self {
        let omega = frequency * std::f64::consts::TAU;
        let parts = omega.to_array().map(|omega| decayed_cos_sin(omega, zeta, dt));
        let (c, s) = (DVec3::from_array(parts.map(|part| part.0)), DVec3::from_array(parts.map(|part| part.1)));
        Self {
            dt,
            lag: 2.0 * zeta / omega,
            offset_from_offset: c + zeta * omega * s,
            offset_from_speed: s,
            speed_from_offset: -omega * omega * s,
            speed_from_speed: c - zeta * omega * s,
        }
    }
}

/// `C` and `S` above.
fn decayed_cos_sin(omega: f64, zeta: f64, t: f64) -> (f64, f64) {
    let root = ((1.0 - zeta) * (1.0 + zeta)).abs().sqrt();
    let beta = omega * root;
    if zeta > 1.0 {
        // By the slow mode and the gap to the fast one, since `cosh` alone overflows and `sinh` alone cancels.
        let slow = libm::exp(-omega * t / (zeta + root));
        let gap = -libm::expm1(-2.0 * beta * t);
        return (slow * (1.0 - 0.5 * gap), slow * gap / (2.0 * beta));
    }
    let decay = libm::exp(-zeta * omega * t);
    (decay * libm::cos(beta * t), decay * if beta == 0.0 { t } else { libm::sin(beta * t) / beta })
}

/// A spring's tuning.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Damper {
    frequency: DVec3,
    damping_ratio: f64,
    /// A pure function of the rest and of `dt`, which seldom changes.
    #[serde(skip)]
    terms: Terms,
}

impl Damper {
    pub fn validate(&self) -> Result {
        let in_range = self.frequency.cmpgt(DVec3::ZERO).all() && self.frequency.cmple(DVec3::splat(1e9)).all();
        require(in_range, "spring frequency", "above 0 and at most 1e9")?;
        require((0.0..=1e9).contains(&self.damping_ratio), "spring damping_ratio", "from 0 to 1e9")
    }

    /// Steps `offset` (from the goal) and `velocity` by `dt > 0`, while the goal moves at `goal_velocity`.
    #[inline]
    pub fn step(&mut self, offset: DVec3, velocity: DVec3, goal_velocity: DVec3, dt: f64) -> (DVec3, DVec3) {
        if self.terms.dt != dt {
            self.terms = Terms::new(self.frequency, self.damping_ratio, dt);
        }
        let terms = &self.terms;
        let lag = terms.lag * goal_velocity;
        let (free, speed) = (offset + lag, velocity - goal_velocity);
        (
            terms.offset_from_offset * free + terms.offset_from_speed * speed - lag,
            terms.speed_from_offset * free + terms.speed_from_speed * speed + goal_velocity,
        )
    }
}

/// A point on a spring.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Sprung {
    pub position: DVec3,
    pub velocity: DVec3,
    pub goal: DVec3,
}

impl Sprung {
    pub fn at_rest(position: DVec3, goal: DVec3) -> Self {
        Self { position, velocity: DVec3::ZERO, goal }
    }

    /// `axes` are those that the damper's three frequencies act along, if they are not the world's.
    #[inline(always)]
    pub fn step(&mut self, damper: &mut Damper, goal: DVec3, axes: Option<DQuat>, dt: f64) -> DVec3 {
        if dt > 0.0 {
            let (offset, goal_velocity) = (self.position - self.goal, (goal - self.goal) * (1.0 / dt));
            let (offset, velocity) = match axes {
                None => damper.step(offset, self.velocity, goal_velocity, dt),
                Some(axes) => {
                    let back = axes.conjugate();
                    let (offset, velocity) = damper.step(back * offset, back * self.velocity, back * goal_velocity, dt);
                    (axes * offset, axes * velocity)
                }
            };
            *self = Self { position: goal + offset, velocity, goal };
        }
        self.position
    }

    pub fn warp(&mut self, shift: &Shift) {
        self.position = shift.map_point(self.position);
        self.goal = shift.map_point(self.goal);
        self.velocity = shift.map_vector(self.velocity);
    }
}

/// A damped spring that is solved exactly, so its path is the same at every step rate. Behind a goal at a steady speed
/// `v` it lags by `2ζv/ω`, where `ζ` is the damping ratio and `ω` is 2π times the frequency.
///
/// Rigs take a spring as their tuning. A plain number converts to a critically damped spring of that frequency, in
/// hertz. A spring also works alone:
///
/// ```
/// let mut spring = evenstep::Spring::new(2.0).starting_at([0.0; 3]);
/// let [x, _, _] = spring.step([1.0, 0.0, 0.0], 0.02)?;
/// assert!(0.0 < x && x < 1.0);
/// # Ok::<(), evenstep::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Spring {
    pub(crate) damper: Damper,
    start: Option<DVec3>,
    pub(crate) state: Option<Sprung>,
}

impl From<f64> for Spring {
    fn from(frequency: f64) -> Self {
        Self::new(frequency)
    }
}

impl Spring {
    /// Creates a critically damped spring with this natural frequency, in hertz.
    pub fn new(frequency: f64) -> Self {
        Self::per_axis([frequency; 3])
    }

    /// Creates a critically damped spring with a natural frequency for each axis, in hertz.
    pub fn per_axis(frequency: impl IntoVector) -> Self {
        let damper = Damper { frequency: vector(frequency), damping_ratio: 1.0, terms: Terms::default() };
        Self { damper, start: None, state: None }
    }

    /// Sets the damping ratio ζ, which is 1 by default. Under 1 the spring overshoots, and over 1 it settles slowly.
    #[must_use]
    pub fn damping_ratio(mut self, ratio: f64) -> Self {
        self.damper = Damper { damping_ratio: ratio, terms: Terms::default(), ..self.damper };
        self
    }

    /// Puts the spring at rest at `position`. Without this, a spring that is stepped alone starts at its first goal.
    #[must_use]
    pub fn starting_at(self, position: impl IntoVector) -> Self {
        Self { start: Some(vector(position)), state: None, ..self }
    }

    /// Advances by `dt` seconds, while the goal moves in a straight line from the last one to `goal`.
    /// Returns the new position.
    pub fn step(&mut self, goal: impl IntoVector, dt: f64) -> Result<[f64; 3]> {
        let goal = vector(goal);
        self.validate()?;
        finite_vector(goal, "goal")?;
        not_negative(dt, "dt")?;
        let mut next = *self;
        let position = next.follow(goal, goal, None, dt);
        let finite = position.is_finite() && next.velocity().iter().all(|part| part.is_finite());
        require(finite, "the goal's distance and speed", "small enough not to overflow")?;
        *self = next;
        Ok(position.to_array())
    }

    /// The velocity after the last step, in units a second.
    pub fn velocity(&self) -> [f64; 3] {
        self.state.map_or([0.0; 3], |state| state.velocity.to_array())
    }

    /// The natural frequency along each axis, in hertz.
    pub fn frequency(&self) -> [f64; 3] {
        self.damper.frequency.to_array()
    }

    /// The damping ratio, ζ.
    pub fn get_damping_ratio(&self) -> f64 {
        self.damper.damping_ratio
    }

    pub(crate) fn validate(&self) -> Result {
        self.damper.validate()?;
        self.start.map_or(Ok(()), |start| finite_vector(start, "spring start"))
    }

    /// One step. A spring that has not started yet starts at rest at `from`.
    #[inline(always)]
    pub(crate) fn follow(&mut self, from: DVec3, goal: DVec3, axes: Option<DQuat>, dt: f64) -> DVec3 {
        let start = &mut self.start;
        let state = self.state.get_or_insert_with(|| Sprung::at_rest(start.take().unwrap_or(from), goal));
        state.step(&mut self.damper, goal, axes, dt)
    }

    /// [`Spring::follow`] for a setting, whose changes are jumps of the goal and not its motion.
    pub(crate) fn settle_on(&mut self, from: DVec3, goal: DVec3, dt: f64) -> DVec3 {
        if let Some(state) = &mut self.state {
            state.goal = goal;
        }
        self.follow(from, goal, None, dt)
    }

    /// Takes over the motion of the spring that it replaces.
    pub(crate) fn continuing(self, old: Option<Self>) -> Self {
        Self { state: old.and_then(|old| old.state).filter(|_| self.start.is_none()), ..self }
    }

    pub(crate) fn reset(&mut self) {
        (self.start, self.state) = (None, None);
    }

    /// Moves the point and its goal together, so that the move is not taken for motion.
    pub(crate) fn carry(&mut self, by: DVec3) {
        if let Some(state) = &mut self.state {
            state.position += by;
            state.goal += by;
        }
    }

    pub(crate) fn warp(&mut self, shift: &Shift) {
        self.start = self.start.map(|start| shift.map_point(start));
        if let Some(state) = &mut self.state {
            state.warp(shift);
        }
    }
}
