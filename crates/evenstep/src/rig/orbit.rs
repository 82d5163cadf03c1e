//! Keeping a node on a sphere round a target.

use super::angles::Angles;
use super::swing::{Lock, Recentre};
use super::{Follow, Phase, Rig, Stage, Target};
use crate::error::{Result, finite, finite_vector, not_negative, require};
use crate::math::{IntoVector, Spring, Sprung, Transform, clamp, rotation, vector};
use crate::scene::{Jump, NodeId, Scene};
use glam::{DQuat, DVec2, DVec3};
use serde::{Deserialize, Serialize};

const NEAREST: f64 = 0.001;

/// Keeps a node on a sphere round a target, at `target + distance·(cos pitch·sin yaw, sin pitch, cos pitch·cos yaw)`.
/// It sets only the position, unless it is [facing](Orbit::facing).
///
/// ```
/// # use evenstep::*;
/// let mut sim = Simulation::new(Rate::hz(50)?);
/// let hero = sim.spawn(Node::new("hero"))?;
/// let orbit = Orbit::new(hero).with_distance(4.0).offset([0.0, 1.5, 0.0]).facing();
/// let camera = sim.spawn(Node::new("camera").with(orbit))?;
/// sim.step();
/// assert_eq!(sim.transform(camera).map(|local| local.position()), Some([0.0, 1.5, 4.0]));
/// sim.look(camera, 0.01, 0.0)?; // in each frame, with the mouse's movement
/// # Ok::<(), evenstep::Error>(())
/// ```
#[doc(alias("third person", "spring arm"))]
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Orbit {
    target: Target,
    angles: Angles,
    distance: f64,
    min_distance: f64,
    max_distance: Option<f64>,
    offset: DVec3,
    shoulder: DVec3,
    facing: bool,
    /// What warps have made of the world's axes, or `None` for the target's.
    axes: Option<DQuat>,
    /// What warps have made of the world's axes, which are also those of a fixed point.
    #[serde(default)]
    warped: DQuat,
    spring: Option<Spring>,
    recentre: Option<Recentre>,
    /// It acts on the way from the centre to the node, in the axes of the view.
    #[serde(default)]
    arm_spring: Option<Spring>,
    #[serde(default)]
    lock: Option<Lock>,
}

impl Orbit {
    /// Creates an orbit with a yaw and a pitch of 0, which puts the node 1 m from the target along +Z.
    pub fn new(target: impl Into<Target>) -> Self {
        Self {
            target: target.into(),
            angles: Angles::default(),
            distance: 1.0,
            min_distance: NEAREST,
            max_distance: None,
            offset: DVec3::ZERO,
            shoulder: DVec3::ZERO,
            facing: false,
            axes: Some(DQuat::IDENTITY),
            warped: DQuat::IDENTITY,
            spring: None,
            recentre: None,
            arm_spring: None,
            lock: None,
        }
    }

    /// Replaces the target.
    #[must_use]
    pub fn with_target(self, target: impl Into<Target>) -> Self {
        Self { target: target.into(), ..self }
    }

    /// Sets the yaw and the pitch, in radians. A positive pitch is above the target.
    #[must_use]
    pub fn with_angles(mut self, yaw: f64, pitch: f64) -> Self {
        (self.angles.yaw, self.angles.pitch) = (yaw, pitch);
        self
    }

    /// Sets the distance from the centre of the orbit, in metres. The default is 1.
    #[must_use]
    pub fn with_distance(self, distance: f64) -> Self {
        Self { distance, ..self }
    }

    /// Limits the pitch, in radians. By default it stays 0.001 rad short of straight up and straight down.
    #[must_use]
    pub fn pitch_limits(mut self, min: f64, max: f64) -> Self {
        (self.angles.min_pitch, self.angles.max_pitch) = (min, max);
        self
    }

    /// Limits the distance, in metres. It is never under 0.001, and `max` may be infinite.
    #[must_use]
    pub fn distance_limits(self, min: f64, max: f64) -> Self {
        Self { min_distance: min, max_distance: Some(max).filter(|&max| max != f64::INFINITY), ..self }
    }

    /// Offsets the centre of the orbit from the target, in metres along the orbit's axes: up to the head, for example.
    #[must_use]
    pub fn offset(self, offset: impl IntoVector) -> Self {
        Self { offset: vector(offset), ..self }
    }

    /// Also turns the node to face along the orbit's radius: a third-person camera.
    #[must_use]
    pub fn facing(self) -> Self {
        Self { facing: true, ..self }
    }

    /// Offsets the node in metres along the axes of its view, with +X to the right, for an over-the-shoulder camera.
    /// This also turns on [`Orbit::facing`].
    #[must_use]
    pub fn shoulder(self, shoulder: impl IntoVector) -> Self {
        Self { shoulder: vector(shoulder), ..self.facing() }
    }

    /// Takes the target's axes as the orbit's, for planets and loops.
    #[must_use]
    pub fn in_target_axes(self) -> Self {
        Self { axes: None, ..self }
    }

    /// Puts the centre of the orbit on a [`Spring`]. Turning stays instant. A plain number is a frequency in hertz.
    #[must_use]
    pub fn spring(self, spring: impl Into<Spring>) -> Self {
        Self { spring: Some(spring.into().continuing(self.spring)), ..self }
    }

    /// Puts the distance and the shoulder offset on a [`Spring`], so that changes to them glide, as when aiming down
    /// sights. A plain number is a frequency in hertz.
    #[must_use]
    pub fn arm_spring(self, spring: impl Into<Spring>) -> Self {
        Self { arm_spring: Some(spring.into().continuing(self.arm_spring)), ..self }
    }

    /// Locks on to `target`: swings the yaw on a [`Spring`], so that the view looks past the orbit's own target towards
    /// it. The player still controls the pitch. When `target` is despawned or set to [`Target::None`], the swing slows
    /// to a stop and the view stays there.
    #[must_use]
    pub fn lock_on(self, target: impl Into<Target>, spring: impl Into<Spring>) -> Self {
        let speed = self.lock.map_or(0.0, |lock| lock.speed);
        Self { lock: Some(Lock { target: target.into(), spring: spring.into(), speed }), ..self }
    }

    /// Swings the camera behind the target's direction of travel, once nothing has turned the orbit for `wait` seconds.
    /// The remaining angle falls to 37% (`1/e`) every `seconds`. The swing is slower while the target moves at under 1
    /// m/s.
    #[must_use]
    pub fn recentre(self, wait: f64, seconds: f64) -> Self {
        Self { recentre: Some(Recentre { wait, seconds, untouched: 0.0, last_position: None }), ..self }
    }

    /// Adds to the yaw and the pitch, in radians. The turn is blended like any motion in a step. For a mouse, use
    /// [`Simulation::look`](crate::Simulation::look).
    #[must_use]
    pub fn turn(mut self, yaw: f64, pitch: f64) -> Self {
        self.angles.turn(DVec2::new(yaw, pitch));
        self.touch(DVec2::new(yaw, pitch));
        self
    }

    /// Adds to the distance, within its limits. A positive amount pulls back.
    #[must_use]
    pub fn dolly(self, amount: f64) -> Self {
        let sum = self.distance() + amount;
        Self { distance: if sum.is_finite() { self.limit(sum) } else { sum }, ..self }
    }

    /// The yaw and the clamped pitch, in radians.
    pub fn angles(&self) -> [f64; 2] {
        self.angles.get().to_array()
    }

    /// The distance in metres, clamped to its limits.
    pub fn distance(&self) -> f64 {
        self.limit(self.distance)
    }

    /// Steps the rig without a scene. Returns `camera` after it has orbited `target` for `dt` seconds.
    #[inline]
    pub fn step(&mut self, camera: Transform, target: Transform, dt: f64) -> Result<Transform> {
        Stage::validate(self)?;
        not_negative(dt, "dt")?;
        let (camera, target) = (camera.checked()?, target.checked()?);
        let locked = if let Target::Point(point) = self.get_lock_on() { Some(DVec3::from_array(point)) } else { None };
        let (position, rotation) = self.advance(&target, locked, dt);
        Transform { position, rotation: rotation.unwrap_or(camera.rotation), ..camera }.checked()
    }

    /// The least and the greatest pitch, in radians.
    pub fn get_pitch_limits(&self) -> [f64; 2] {
        [self.angles.min_pitch, self.angles.max_pitch]
    }

    /// The least and the greatest distance, in metres.
    pub fn get_distance_limits(&self) -> [f64; 2] {
        [self.min_distance, self.max_distance.unwrap_or(f64::INFINITY)]
    }

    /// The offset from the target to the centre of the orbit, in metres.
    pub fn get_offset(&self) -> [f64; 3] {
        self.offset.to_array()
    }

    /// The shoulder offset, in metres along the axes of the view.
    pub fn get_shoulder(&self) -> [f64; 3] {
        self.shoulder.to_array()
    }

    /// Whether the orbit also turns its node.
    pub fn is_facing(&self) -> bool {
        self.facing
    }

    /// The spring of the orbit's centre, if there is one.
    pub fn get_spring(&self) -> Option<Spring> {
        self.spring
    }

    /// The spring of the distance and the shoulder offset, if there is one.
    pub fn get_arm_spring(&self) -> Option<Spring> {
        self.arm_spring
    }

    /// The target of the lock-on. It is [`Target::None`] if there is none, and from the step after that target is
    /// despawned.
    pub fn get_lock_on(&self) -> Target {
        self.lock.map_or(Target::None, |lock| lock.target)
    }

    fn limit(&self, distance: f64) -> f64 {
        clamp(distance, self.min_distance, self.max_distance.unwrap_or(f64::INFINITY)).max(NEAREST)
    }

    fn touch(&mut self, by: DVec2) {
        if let Some(recentre) = self.recentre.as_mut().filter(|_| by != DVec2::ZERO) {
            recentre.untouched = 0.0;
        }
    }

    /// `locked` is where the target of a lock-on is.
    fn swing(&mut self, position: DVec3, locked: Option<DVec3>, axes: DQuat, dt: f64) {
        if let Some(recentre) = &mut self.recentre {
            if locked.is_some() {
                recentre.untouched = -dt;
            }
            self.angles.yaw += recentre.turn(self.angles.yaw, position, axes, dt);
        }
        if let Some(lock) = &mut self.lock {
            let way = locked.map(|locked| axes.conjugate() * (locked - position));
            self.angles.yaw += lock.turn(self.angles.yaw, way, dt);
        }
    }

    /// From the centre to the node once its spring has settled, in the axes of the view.
    fn arm(&self) -> DVec3 {
        self.shoulder + DVec3::Z * self.distance()
    }

    fn view(&self, axes: DQuat) -> DQuat {
        let angles = self.angles.get();
        axes * rotation::yaw_pitch(angles.x, -angles.y)
    }

    fn axes_on(&self, target: &Transform) -> DQuat {
        self.axes.unwrap_or(if self.target.is_point() { self.warped } else { target.rotation })
    }

    /// Where the centre of the orbit is once its spring has settled.
    fn centre_on(&self, target: &Transform) -> DVec3 {
        target.position + self.axes_on(target) * self.offset
    }

    /// The position, and the rotation if it sets one.
    fn advance(&mut self, target: &Transform, locked: Option<DVec3>, dt: f64) -> (DVec3, Option<DQuat>) {
        let axes = self.axes_on(target);
        self.swing(target.position, locked, axes, dt);
        let goal = self.centre_on(target);
        let centre = self.spring.as_mut().map_or(goal, |spring| spring.follow(goal, goal, Some(axes), dt));
        let (view, arm) = (self.view(axes), self.arm());
        let arm = self.arm_spring.as_mut().map_or(arm, |spring| spring.settle_on(arm, arm, dt));
        (centre + view * arm, self.facing.then_some(view))
    }
}

impl Stage for Orbit {
    const NAME: &'static str = "orbit";
    const PHASES: &'static [Phase] = &[Phase::Place];
    const ORDER: u8 = 20;
    const TAKES_LOOK: bool = true;

    fn apply(&mut self, rig: &mut Rig<'_>) {
        let Some(target) = rig.pose_of(self.target) else { return };
        let locked = rig.pose_of(self.get_lock_on()).map(|pose| pose.position);
        if let Some(lock) = self.lock.as_mut().filter(|_| locked.is_none()) {
            lock.target = Target::None;
        }
        let (position, rotation) = self.advance(&target, locked, rig.dt());
        rig.place(position);
        if let Some(rotation) = rotation {
            rig.turn(rotation);
        }
        // A centre that lags may be inside a wall. The target is not.
        rig.set_pivot(self.target, self.centre_on(&target).to_array());
    }

    fn target(&self) -> Option<Target> {
        Some(self.target)
    }

    fn follows(&self, test: &dyn Fn(NodeId) -> bool) -> bool {
        [self.target, self.get_lock_on()].into_iter().filter_map(Target::node).any(test)
    }

    /// The swing after a target of a lock-on that jumps is like any other.
    fn is_cut_with(&self, _: &Scene, _: NodeId, jumped: &dyn Fn(NodeId) -> bool) -> bool {
        self.target.node().is_some_and(jumped)
    }

    fn is_carried(&self, scene: &Scene, node: NodeId, moved: &dyn Fn(NodeId) -> bool) -> bool {
        // A follow wins, and the node is then not placed on the orbit's target.
        let is_overruled = scene.get::<Follow>(node).is_some_and(|follow| !follow.is_idle(scene));
        !is_overruled && self.target.node().is_some_and(moved)
    }

    fn is_rigid(&self) -> bool {
        self.spring.is_none()
    }

    fn look(&mut self, yaw: f64, pitch: f64) {
        // To look up, an orbit goes down.
        *self = self.turn(yaw, -pitch);
    }

    fn take_over(&mut self, rig: &Rig<'_>) {
        self.reset();
        let Some(target) = rig.pose_of(self.target) else { return };
        let (axes, away) = (self.axes_on(&target), rig.at() - self.centre_on(&target));
        // One that turns its node keeps the view's direction, and any other its side of the target.
        let back = if self.facing { rig.facing() * DVec3::Z } else { away };
        let [yaw, pitch] = Angles::of_view_along(-(axes.conjugate() * back));
        *self = self.with_angles(yaw, -pitch);
        let arm = Sprung::at_rest(self.view(axes).conjugate() * away, self.arm());
        if let Some(spring) = &mut self.arm_spring {
            spring.state = Some(arm);
        }
    }

    fn carry(&mut self, from: &Transform, to: &Transform) {
        let by = self.centre_on(to) - self.centre_on(from);
        if let Some(spring) = &mut self.spring {
            spring.carry(by);
        }
        if let Some(Recentre { last_position: Some(at), .. }) = &mut self.recentre {
            *at += to.position - from.position;
        }
    }

    fn validate(&self) -> Result {
        self.angles.validate()?;
        finite(self.distance, "distance").and(finite(self.min_distance, "min_distance"))?;
        finite(self.max_distance.unwrap_or(0.0), "max_distance")?;
        require(self.max_distance.is_none_or(|max| self.min_distance <= max), "min_distance", "at most max_distance")?;
        finite_vector(self.offset, "offset").and(finite_vector(self.shoulder, "shoulder"))?;
        let springs = [self.spring, self.arm_spring, self.lock.map(|lock| lock.spring)];
        springs.iter().flatten().try_for_each(Spring::validate)?;
        self.get_lock_on().validate()?;
        self.recentre.as_ref().map_or(Ok(()), Recentre::validate)
    }

    fn reset(&mut self) {
        for spring in self.spring.iter_mut().chain(&mut self.arm_spring) {
            spring.reset();
        }
        if let Some(lock) = &mut self.lock {
            lock.speed = 0.0;
        }
        if let Some(recentre) = &mut self.recentre {
            recentre.last_position = None;
        }
    }

    fn warp(&mut self, jump: &Jump) {
        let world = &jump.world;
        self.target.warp(jump);
        if let Some(lock) = &mut self.lock {
            lock.target.warp(jump);
        }
        self.warped = world.map_rotation(self.warped);
        self.axes = self.axes.map(|axes| world.map_rotation(axes));
        if let Some(spring) = &mut self.spring {
            spring.warp(world);
        }
        if let Some(Recentre { last_position: Some(at), .. }) = &mut self.recentre {
            *at = world.map_point(*at);
        }
    }
}
