//! Turning a node towards a target.

use super::{Attachment, Phase, Rig, Stage, Target};
use crate::error::{Result, finite_vector, not_negative, require};
use crate::math::{IntoVector, Shift, Spring, Transform, rotation, vector};
use crate::scene::Jump;
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

/// Turns a node's −Z towards a target. If the target is at the node's position, the node keeps its last rotation. If
/// the target is straight along `up`, the node keeps its last heading.
///
/// ```
/// # use evenstep::*;
/// let mut sim = Simulation::new(Rate::hz(50)?);
/// let kart = sim.spawn(Node::new("kart").at([10.0, 0.0, 0.0]))?;
/// let camera = sim.spawn(Node::new("camera").with(LookAt::new(kart)))?;
/// sim.step();
/// let [x, _, _] = sim.transform(camera).unwrap().direction([0.0, 0.0, -1.0]);
/// assert!((x - 1.0).abs() < 1e-9);
/// # Ok::<(), evenstep::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct LookAt {
    target: Target,
    offset: DVec3,
    up: DVec3,
    in_target_axes: bool,
    max_speed: Option<f64>,
    /// It acts on the unit vector towards the target.
    spring: Option<Spring>,
    /// What warps have made of the world's axes, which the spring's frequencies act along.
    #[serde(default)]
    warped: Option<DQuat>,
}

impl LookAt {
    /// Creates a rig that aims straight at the target, with +Y up.
    pub fn new(target: impl Into<Target>) -> Self {
        Self {
            target: target.into(),
            offset: DVec3::ZERO,
            up: DVec3::Y,
            in_target_axes: false,
            max_speed: None,
            spring: None,
            warped: None,
        }
    }

    /// Replaces the target.
    #[must_use]
    pub fn with_target(self, target: impl Into<Target>) -> Self {
        Self { target: target.into(), ..self }
    }

    /// Aims at this offset from the target, in metres: at the head and not the feet, for example.
    #[must_use]
    pub fn offset(self, offset: impl IntoVector) -> Self {
        Self { offset: vector(offset), ..self }
    }

    /// Sets the up direction, which fixes the roll. The default is +Y.
    #[must_use]
    pub fn up(self, up: impl IntoVector) -> Self {
        Self { up: vector(up), ..self }
    }

    /// Takes `up` and the offset in the target's axes, so that the view rolls with it round a planet or a loop.
    #[must_use]
    pub fn in_target_axes(self) -> Self {
        Self { in_target_axes: true, ..self }
    }

    /// Limits the turn, in radians a second.
    #[must_use]
    pub fn max_speed(self, limit: f64) -> Self {
        Self { max_speed: Some(limit), ..self }
    }

    /// Puts the aim on a [`Spring`]. A plain number is a frequency in hertz.
    #[must_use]
    pub fn spring(self, spring: impl Into<Spring>) -> Self {
        Self { spring: Some(spring.into().continuing(self.spring)), ..self }
    }

    /// Steps the rig without a scene. Returns `camera` after it has turned towards `target` for `dt` seconds.
    #[inline]
    pub fn step(&mut self, camera: Transform, target: Transform, dt: f64) -> Result<Transform> {
        Stage::validate(self)?;
        not_negative(dt, "dt")?;
        let (camera, target) = (camera.checked()?, target.checked()?);
        Ok(Transform { rotation: self.turn(camera.position, camera.rotation, &target, dt, false), ..camera })
    }

    /// The offset from the target to the point that is aimed at, in metres.
    pub fn get_offset(&self) -> [f64; 3] {
        self.offset.to_array()
    }

    /// The up direction, which fixes the roll.
    pub fn get_up(&self) -> [f64; 3] {
        self.up.to_array()
    }

    /// The limit on its turn, in radians a second, if it has one.
    pub fn get_max_speed(&self) -> Option<f64> {
        self.max_speed
    }

    /// The spring of the aim, if there is one.
    pub fn get_spring(&self) -> Option<Spring> {
        self.spring
    }

    /// The point to aim at, and up.
    #[inline(always)]
    fn sight(&self, target: &Transform) -> (DVec3, DVec3) {
        let axes = self.warped.filter(|_| self.target.is_point()).unwrap_or(target.rotation);
        let turn = |vector| if self.in_target_axes { axes * vector } else { vector };
        (target.position + turn(self.offset), turn(self.up))
    }

    #[inline(always)]
    fn turn(&mut self, eye: DVec3, last: DQuat, target: &Transform, dt: f64, cut: bool) -> DQuat {
        let (mut point, up) = self.sight(target);
        if let (Some(spring), Some(goal)) = (&mut self.spring, (point - eye).try_normalize()) {
            let start = if cut { goal } else { last * DVec3::NEG_Z };
            let heading = spring.state.and_then(|state| state.position.try_normalize()).unwrap_or(start);
            // Drawn straight to a goal behind it, the vector would pass through zero and the view would flip.
            let side = || Some(goal.reject_from_normalized(heading)).filter(|side| side.length() > 1e-6);
            let goal = if goal.dot(heading) < 0.0 { side().map_or(last * DVec3::X, DVec3::normalize) } else { goal };
            point = eye + spring.follow(start, goal, self.warped, dt);
        }
        let wanted = rotation::aim(eye, point, up, last);
        let Some(reach) = self.max_speed.filter(|_| !cut).map(|limit| limit * dt) else { return wanted };
        let turn = rotation::between(last, wanted);
        if turn.length() <= reach { wanted } else { rotation::exp(turn * (reach / turn.length())) * last }
    }
}

impl Stage for LookAt {
    const NAME: &'static str = "look_at";
    const PHASES: &'static [Phase] = &[Phase::Aim];
    const ORDER: u8 = 20;

    #[inline(always)]
    fn apply(&mut self, rig: &mut Rig<'_>) {
        if let Some(target) = rig.pose_of(self.target) {
            let rotation = self.turn(rig.at(), rig.last_facing(), &target, rig.dt(), rig.is_cut());
            rig.turn(rotation);
        }
    }

    #[inline]
    fn target(&self) -> Option<Target> {
        Some(self.target)
    }

    fn attachment(&self) -> Attachment {
        if self.max_speed.is_some() { Attachment::Loose } else { Attachment::Aimed }
    }

    fn validate(&self) -> Result {
        finite_vector(self.offset, "offset")?;
        require(self.up.try_normalize().is_some(), "up", rotation::EXPECTED)?;
        not_negative(self.max_speed.unwrap_or(0.0), "max_angular_speed")?;
        self.spring.as_ref().map_or(Ok(()), Spring::validate)
    }

    fn reset(&mut self) {
        if let Some(spring) = &mut self.spring {
            spring.reset();
        }
    }

    fn warp(&mut self, jump: &Jump) {
        let turn = Shift::rigid(DVec3::ZERO, jump.world.rotation);
        self.target.warp(jump);
        self.warped = Some(turn.map_rotation(self.warped.unwrap_or_default()));
        if let Some(spring) = &mut self.spring {
            spring.warp(&turn);
        }
        if !self.in_target_axes {
            (self.up, self.offset) = (turn.rotation * self.up, turn.rotation * self.offset);
        }
    }
}
