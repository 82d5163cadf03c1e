//! Keeping a node at an offset from a target.

use super::{Phase, Rig, Stage, Target};
use crate::error::{Result, finite_vector, not_negative};
use crate::math::{IntoVector, Spring, Transform, vector};
use crate::scene::Jump;
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

/// The axes that an offset or a spring's frequencies are given in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Axes {
    /// The world's axes, turned by any warps of the rig.
    #[default]
    World,
    /// The target's axes, without its scale.
    Target,
    /// The axes of the node that has the rig.
    Camera,
}

/// Keeps a node at an offset from a target, either rigidly or on a spring. It sets only the position.
///
/// ```
/// # use evenstep::*;
/// let mut sim = Simulation::new(Rate::hz(50)?);
/// let kart = sim.spawn(Node::new("kart").at([10.0, 0.0, 0.0]))?;
/// let camera = sim.spawn(Node::new("camera").with(Follow::behind(kart, 6.0)))?;
/// sim.step();
/// assert_eq!(sim.transform(camera).map(|local| local.position()), Some([10.0, 2.0, 6.0]));
///
/// // From now on, follow on a spring of 2 Hz.
/// sim.update(camera, |follow: Follow| follow.spring(2.0))?;
/// # Ok::<(), evenstep::Error>(())
/// ```
#[doc(alias = "chase camera")]
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Follow {
    target: Target,
    offset: DVec3,
    offset_axes: Axes,
    spring: Option<Spring>,
    spring_axes: Axes,
    /// What warps have made of the world's axes.
    warped: Option<DQuat>,
}

impl Follow {
    /// Creates a rig that keeps its node exactly at the target's position, with no offset and no spring.
    pub fn new(target: impl Into<Target>) -> Self {
        let (offset_axes, spring_axes) = Default::default();
        Self { target: target.into(), offset: DVec3::ZERO, offset_axes, spring: None, spring_axes, warped: None }
    }

    /// Creates a chase camera that stays `distance` metres behind the target and a third of that above it, in the
    /// target's axes.
    pub fn behind(target: impl Into<Target>, distance: f64) -> Self {
        Self::new(target).offset([0.0, distance / 3.0, distance]).offset_axes(Axes::Target)
    }

    /// Replaces the target.
    #[must_use]
    pub fn with_target(self, target: impl Into<Target>) -> Self {
        Self { target: target.into(), ..self }
    }

    /// Sets the offset from the target, in metres. The default is zero.
    #[must_use]
    pub fn offset(self, offset: impl IntoVector) -> Self {
        Self { offset: vector(offset), ..self }
    }

    /// Sets the x and y of the offset, in the world units of a 2D game. The z is kept.
    #[must_use]
    pub fn offset_2d(self, [x, y]: [impl Into<f64>; 2]) -> Self {
        self.offset([x.into(), y.into(), self.offset.z])
    }

    /// Sets the axes of the offset, which are the world's by default.
    #[must_use]
    pub fn offset_axes(self, offset_axes: Axes) -> Self {
        Self { offset_axes, ..self }
    }

    /// Puts the node on a [`Spring`], which starts at rest where the node is. A plain number is a frequency in hertz.
    #[must_use]
    pub fn spring(self, spring: impl Into<Spring>) -> Self {
        Self { spring: Some(spring.into().continuing(self.spring)), ..self }
    }

    /// Sets the axes that the frequencies of a [`Spring::per_axis`] act along, which are the world's by default.
    #[must_use]
    pub fn spring_axes(self, spring_axes: Axes) -> Self {
        Self { spring_axes, ..self }
    }

    /// Steps the rig without a scene. Returns `camera` after it has followed `target` for `dt` seconds.
    #[inline]
    pub fn step(&mut self, camera: Transform, target: Transform, dt: f64) -> Result<Transform> {
        Stage::validate(self)?;
        not_negative(dt, "dt")?;
        let (camera, target) = (camera.checked()?, target.checked()?);
        Transform { position: self.place(camera.position, camera.rotation, &target, dt, false), ..camera }.checked()
    }

    /// The offset from the target.
    pub fn get_offset(&self) -> [f64; 3] {
        self.offset.to_array()
    }

    /// The axes of the offset.
    pub fn get_offset_axes(&self) -> Axes {
        self.offset_axes
    }

    /// The spring, if there is one.
    pub fn get_spring(&self) -> Option<Spring> {
        self.spring
    }

    /// The axes that the spring's frequencies act along.
    pub fn get_spring_axes(&self) -> Axes {
        self.spring_axes
    }

    /// The turn from these axes to the world's, if there is one. `own` is the rotation of the rig's node.
    #[inline(always)]
    fn turn_of(&self, axes: Axes, own: DQuat, target: &Transform) -> Option<DQuat> {
        match axes {
            Axes::World => self.warped,
            Axes::Target if self.target.is_point() => self.warped,
            Axes::Target => Some(target.rotation),
            Axes::Camera => Some(own),
        }
    }

    #[inline(always)]
    fn goal(&self, own: DQuat, target: &Transform) -> DVec3 {
        target.position + self.turn_of(self.offset_axes, own, target).map_or(self.offset, |turn| turn * self.offset)
    }

    #[inline(always)]
    fn place(&mut self, from: DVec3, own: DQuat, target: &Transform, dt: f64, cut: bool) -> DVec3 {
        let (goal, axes) = (self.goal(own, target), self.turn_of(self.spring_axes, own, target));
        let Some(spring) = &mut self.spring else { return goal };
        spring.follow(if cut { goal } else { from }, goal, axes, dt)
    }
}

impl Stage for Follow {
    const NAME: &'static str = "follow";
    const PHASES: &'static [Phase] = &[Phase::Place];
    const ORDER: u8 = 30;

    #[inline(always)]
    fn apply(&mut self, rig: &mut Rig<'_>) {
        if let Some(target) = rig.pose_of(self.target) {
            // A spring starts where the node is, and not where an earlier stage would have put it.
            let position = self.place(rig.last_at(), rig.facing(), &target, rig.dt(), rig.is_cut());
            rig.place(position);
            rig.set_pivot(self.target, target.position());
        }
    }

    #[inline]
    fn target(&self) -> Option<Target> {
        Some(self.target)
    }

    #[inline]
    fn is_rigid(&self) -> bool {
        self.spring.is_none()
    }

    fn carry(&mut self, from: &Transform, to: &Transform) {
        // The node's own rotation is the same before and after, so any will do.
        let by = self.goal(DQuat::IDENTITY, to) - self.goal(DQuat::IDENTITY, from);
        if let Some(spring) = &mut self.spring {
            spring.carry(by);
        }
    }

    fn validate(&self) -> Result {
        finite_vector(self.offset, "offset").and(self.spring.as_ref().map_or(Ok(()), Spring::validate))
    }

    fn reset(&mut self) {
        if let Some(spring) = &mut self.spring {
            spring.reset();
        }
    }

    fn warp(&mut self, jump: &Jump) {
        self.target.warp(jump);
        self.warped = Some(jump.world.map_rotation(self.warped.unwrap_or_default()));
        if let Some(spring) = &mut self.spring {
            spring.warp(&jump.world);
        }
    }
}
