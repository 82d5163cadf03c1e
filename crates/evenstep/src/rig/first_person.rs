//! A view that is turned by a yaw and a pitch.

use super::angles::Angles;
use super::{Phase, Rig, Stage};
use crate::error::Result;
use crate::math::rotation;
use crate::scene::Jump;
use glam::{DQuat, DVec2, DVec3};
use serde::{Deserialize, Serialize};

/// Turns a node by a yaw and a pitch, which [`Simulation::look`](crate::Simulation::look) adds to with no lag.
/// A positive yaw looks left, and a positive pitch up. Put the node under the player, or give it a
/// [`Follow`](crate::Follow).
///
/// ```
/// # use evenstep::*;
/// let mut sim = Simulation::new(Rate::hz(50)?);
/// let player = sim.spawn(Node::new("player"))?;
/// let eyes = sim.spawn(Node::new("eyes").under(player).at([0.0, 1.7, 0.0]).with(FirstPerson::new()))?;
/// sim.look(eyes, 0.25, -0.125)?; // in each frame, with the mouse's movement
/// sim.step();
/// assert_eq!(sim.try_get::<FirstPerson>(eyes)?.angles(), [0.25, -0.125]);
/// # Ok::<(), evenstep::Error>(())
/// ```
#[doc(alias = "mouse look")]
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct FirstPerson {
    angles: Angles,
    /// What warps have made of the world's axes, or `None` for the parent's.
    axes: Option<DQuat>,
    /// What warps have made of the world's axes, which stand in for the parent's on a root.
    #[serde(default)]
    warped: DQuat,
}

impl Default for FirstPerson {
    fn default() -> Self {
        Self::new()
    }
}

impl FirstPerson {
    /// Creates a view that looks along the world's −Z, with a yaw and a pitch of 0.
    pub fn new() -> Self {
        Self { angles: Angles::default(), axes: Some(DQuat::IDENTITY), warped: DQuat::IDENTITY }
    }

    /// Sets the yaw and the pitch, in radians.
    #[must_use]
    pub fn with_angles(mut self, yaw: f64, pitch: f64) -> Self {
        (self.angles.yaw, self.angles.pitch) = (yaw, pitch);
        self
    }

    /// Limits the pitch, in radians. By default it stays 0.001 rad short of straight up and straight down.
    #[must_use]
    pub fn pitch_limits(mut self, min: f64, max: f64) -> Self {
        (self.angles.min_pitch, self.angles.max_pitch) = (min, max);
        self
    }

    /// Takes the angles in the parent's axes and not the world's, for a cockpit or a planet.
    #[must_use]
    pub fn in_parent_axes(self) -> Self {
        Self { axes: None, ..self }
    }

    /// Adds to the yaw and the pitch, in radians. The turn is blended like any motion in a step, so use it for a stick
    /// or recoil. For a mouse, use [`Simulation::look`](crate::Simulation::look).
    #[must_use]
    pub fn turn(mut self, yaw: f64, pitch: f64) -> Self {
        self.angles.turn(DVec2::new(yaw, pitch));
        self
    }

    /// The yaw and the clamped pitch, in radians.
    pub fn angles(&self) -> [f64; 2] {
        self.angles.get().to_array()
    }

    /// The least and the greatest pitch, in radians.
    pub fn get_pitch_limits(&self) -> [f64; 2] {
        [self.angles.min_pitch, self.angles.max_pitch]
    }

    fn axes_in(&self, rig: &Rig<'_>) -> DQuat {
        let parent = || rig.scene().parent(rig.node()).and_then(|parent| Some(rig.view_of(parent)?.rotation));
        self.axes.or_else(parent).unwrap_or(self.warped)
    }
}

impl Stage for FirstPerson {
    const NAME: &'static str = "first_person";
    const PHASES: &'static [Phase] = &[Phase::Aim];
    const ORDER: u8 = 10;
    const TAKES_LOOK: bool = true;

    fn apply(&mut self, rig: &mut Rig<'_>) {
        let angles = self.angles.get();
        rig.turn(self.axes_in(rig) * rotation::yaw_pitch(angles.x, angles.y));
    }

    fn take_over(&mut self, rig: &Rig<'_>) {
        let [yaw, pitch] = Angles::of_view_along(self.axes_in(rig).conjugate() * rig.facing() * DVec3::NEG_Z);
        *self = self.with_angles(yaw, pitch);
    }

    fn look(&mut self, yaw: f64, pitch: f64) {
        self.angles.turn(DVec2::new(yaw, pitch));
    }

    fn validate(&self) -> Result {
        self.angles.validate()
    }

    fn warp(&mut self, jump: &Jump) {
        self.warped = jump.world.map_rotation(self.warped);
        self.axes = self.axes.map(|axes| jump.world.map_rotation(axes));
    }
}
