use super::angles::Angles;
use super::context::Pivot;
use super::{FirstPerson, Follow, Phase, Redraw, Rig, Stage, Target, trail};
use crate::error::{Result, finite, finite_vector, not_negative, require};
use crate::math::{Ease, IntoVector, Spring, Transform, clamp, lerp, rotation, vector, wrap_angle};
use crate::scene::{Jump, NodeId, Scene};
use glam::{DQuat, DVec2, DVec3};
use serde::{Deserialize, Serialize};

const NEAREST: f64 = 0.001;

/// To look up, an orbit goes down.
const LOOK_TO_ORBIT: DVec2 = DVec2::new(1.0, -1.0);

/// Puts a node at `target + distance·(cos pitch·sin yaw, sin pitch, cos pitch·cos yaw)`. It sets only the position,
/// unless it is [facing](Orbit::facing).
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
    spring: Option<Spring>,
    recentre: Option<Recentre>,
    /// What the last step went from and to.
    stepped: Option<[Reach; 2]>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Reach {
    distance: f64,
    /// From the target to the centre of the orbit.
    centre: DVec3,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Recentre {
    wait: f64,
    seconds: f64,
    untouched: f64,
    last_position: Option<DVec3>,
}

impl Orbit {
    /// At distance 1, along the target's +Z side.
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
            spring: None,
            recentre: None,
            stepped: None,
        }
    }

    /// Replaces the target.
    #[must_use]
    pub fn with_target(self, target: impl Into<Target>) -> Self {
        Self { target: target.into(), ..self }
    }

    /// Sets the yaw and the pitch. A positive pitch is above the target.
    #[must_use]
    pub fn with_angles(mut self, yaw: f64, pitch: f64) -> Self {
        (self.angles.yaw, self.angles.pitch) = (yaw, pitch);
        self
    }

    /// Sets the distance.
    #[must_use]
    pub fn with_distance(self, distance: f64) -> Self {
        Self { distance, ..self }
    }

    /// Clamps the pitch. By default it stays 0.001 short of straight up and straight down.
    #[must_use]
    pub fn pitch_limits(mut self, min: f64, max: f64) -> Self {
        (self.angles.min_pitch, self.angles.max_pitch) = (min, max);
        self
    }

    /// Clamps the distance, which is never under 0.001. `max` may be infinite.
    #[must_use]
    pub fn distance_limits(self, min: f64, max: f64) -> Self {
        Self { min_distance: min, max_distance: Some(max).filter(|&max| max != f64::INFINITY), ..self }
    }

    /// Moves the centre of the orbit from the target, in the orbit's axes: up to a head, say.
    #[must_use]
    pub fn offset(self, offset: impl IntoVector) -> Self {
        Self { offset: vector(offset), ..self }
    }

    /// Also turns the node to face along the orbit's radius: a third-person camera.
    #[must_use]
    pub fn facing(self) -> Self {
        Self { facing: true, ..self }
    }

    /// Moves the node in the axes of its view, +X being right: over a shoulder. It implies [`Orbit::facing`].
    #[must_use]
    pub fn shoulder(self, shoulder: impl IntoVector) -> Self {
        Self { shoulder: vector(shoulder), ..self.facing() }
    }

    /// Takes the target's axes as the orbit's, for planets and loops.
    #[must_use]
    pub fn in_target_axes(self) -> Self {
        Self { axes: None, ..self }
    }

    /// Puts the centre of the orbit on a [`Spring`]. Turning stays instant. A number is its frequency.
    #[must_use]
    pub fn spring(self, spring: impl Into<Spring>) -> Self {
        Self { spring: Some(spring.into().continuing(self.spring)), ..self }
    }

    /// Once nothing has turned it for `wait` seconds, swings it behind the way that the target is moving,
    /// closing the gap by `1/e` in each `seconds`. It swings more slowly behind a target that does under 1 m/s.
    #[must_use]
    pub fn recentre(self, wait: f64, seconds: f64) -> Self {
        Self { recentre: Some(Recentre { wait, seconds, untouched: 0.0, last_position: None }), ..self }
    }

    /// Adds to the yaw and the pitch, as a step's own motion, which is blended. For a mouse, see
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

    /// The yaw and the clamped pitch.
    pub fn angles(&self) -> [f64; 2] {
        self.angles.get().to_array()
    }

    /// The clamped distance.
    pub fn distance(&self) -> f64 {
        self.limit(self.distance)
    }

    /// Steps it alone, with no scene: moves `camera` round `target` for `dt` seconds.
    #[inline]
    pub fn step(&mut self, camera: Transform, target: Transform, dt: f64) -> Result<Transform> {
        Stage::validate(self)?;
        not_negative(dt, "dt")?;
        let (camera, target) = (camera.checked()?, target.checked()?);
        let (position, rotation, _) = self.advance(&target, dt);
        Transform { position, rotation: rotation.unwrap_or(camera.rotation), ..camera }.checked()
    }

    fn limit(&self, distance: f64) -> f64 {
        clamp(distance, self.min_distance, self.max_distance.unwrap_or(f64::INFINITY)).max(NEAREST)
    }

    fn touch(&mut self, by: DVec2) {
        self.recentre.iter_mut().filter(|_| by != DVec2::ZERO).for_each(|recentre| recentre.untouched = 0.0);
    }

    pub(crate) fn look(&mut self, by: DVec2) {
        self.angles.look(by * LOOK_TO_ORBIT);
        self.touch(by);
    }

    fn swing_behind(&mut self, position: DVec3, axes: DQuat, dt: f64) {
        /// Under this speed, in metres a second, the swing fades out. A threshold would be crossed at a time that
        /// depends on the step rate.
        const WALKING: f64 = 1.0;
        let Some(recentre) = &mut self.recentre else { return };
        let travel = axes.conjugate() * (position - recentre.last_position.replace(position).unwrap_or(position));
        recentre.untouched += dt;
        if recentre.untouched <= recentre.wait || dt == 0.0 {
            return;
        }
        let pace = Ease::Smooth.at(travel.with_y(0.0).length() / (WALKING * dt));
        // Below this the heading is only rounding noise.
        if pace > 1e-6 {
            let gap = wrap_angle(libm::atan2(-travel.x, -travel.z) - self.angles.yaw);
            let swinging = pace * (recentre.untouched - recentre.wait).min(dt);
            self.angles.yaw += gap - trail(gap, gap, swinging, recentre.seconds);
        }
    }

    fn advance(&mut self, target: &Transform, dt: f64) -> (DVec3, Option<DQuat>, DVec3) {
        let axes = self.axes.unwrap_or(target.rotation);
        self.swing_behind(target.position, axes, dt);
        let goal = target.position + axes * self.offset;
        let centre = self.spring.as_mut().map_or(goal, |spring| spring.follow(goal, goal, Some(axes), dt));
        let reach = Reach { distance: self.distance(), centre: centre - target.position };
        self.stepped = Some([self.stepped.map_or(reach, |ends| ends[1]), reach]);
        let angles = self.angles.step();
        self.pose(target, angles, reach)
    }

    /// The position, the rotation if it sets one, and the point that walls pull it towards.
    fn pose(&self, target: &Transform, angles: DVec2, reach: Reach) -> (DVec3, Option<DQuat>, DVec3) {
        let axes = self.axes.unwrap_or(target.rotation);
        let view = axes * rotation::yaw_pitch(angles.x, -angles.y);
        let position = target.position + reach.centre + view * (self.shoulder + DVec3::Z * reach.distance);
        // A centre that lags may be inside a wall. The target is not.
        (position, self.facing.then_some(view), target.position + axes * self.offset)
    }

    fn put(&self, rig: &mut Rig<'_>, (position, rotation, point): (DVec3, Option<DQuat>, DVec3)) {
        rig.place(position);
        rotation.into_iter().for_each(|rotation| rig.turn(rotation));
        rig.work.pivot = Some(Pivot { point, target: self.target });
    }
}

impl Stage for Orbit {
    const NAME: &'static str = "orbit";
    const PHASES: &'static [Phase] = &[Phase::Place];
    const ORDER: u8 = 20;

    fn apply(&mut self, rig: &mut Rig<'_>) {
        let Some(target) = rig.pose_of(self.target) else { return };
        let pose = self.advance(&target, rig.dt);
        self.put(rig, pose);
    }

    fn target(&self) -> Option<Target> {
        Some(self.target)
    }

    fn is_carried(&self, scene: &Scene, node: NodeId) -> bool {
        // A follow wins, and the node is then not placed on the orbit's target.
        let is_overruled = scene.get::<Follow>(node).is_some_and(|follow| !follow.is_idle(scene));
        !is_overruled && self.follows(&|target| scene.has_jumped(target))
    }

    fn redraw(&self, rig: &mut Rig<'_>, frame: &Redraw) {
        let (Some(target), Some([from, to])) = (rig.pose_of(self.target), self.stepped) else { return };
        let alpha = frame.alpha;
        let reach =
            Reach { distance: lerp(from.distance, to.distance, alpha), centre: lerp(from.centre, to.centre, alpha) };
        // On a node that has both, look input is the first-person view's.
        let pending = if rig.scene.get::<FirstPerson>(rig.node).is_some() { DVec2::ZERO } else { frame.pending };
        self.put(rig, self.pose(&target, self.angles.drawn(alpha, pending * LOOK_TO_ORBIT), reach));
    }

    fn validate(&self) -> Result {
        self.angles.validate()?;
        finite(self.distance, "distance").and(finite(self.min_distance, "min_distance"))?;
        finite(self.max_distance.unwrap_or(0.0), "max_distance")?;
        require(self.max_distance.is_none_or(|max| self.min_distance <= max), "min_distance", "at most max_distance")?;
        finite_vector(self.offset, "offset").and(finite_vector(self.shoulder, "shoulder"))?;
        self.spring.as_ref().map_or(Ok(()), Spring::validate)?;
        let times =
            |recentre: Recentre| not_negative(recentre.wait, "wait").and(not_negative(recentre.seconds, "seconds"));
        self.recentre.map_or(Ok(()), times)
    }

    fn reset(&mut self) {
        self.stepped = None;
        self.angles.reset();
        self.spring.iter_mut().for_each(Spring::reset);
        self.recentre.iter_mut().for_each(|recentre| recentre.last_position = None);
    }

    fn warp(&mut self, jump: &Jump) {
        let world = &jump.world;
        self.target.warp(jump);
        self.axes = self.axes.map(|axes| world.map_rotation(axes));
        self.spring.iter_mut().for_each(|spring| spring.warp(world));
        self.stepped.iter_mut().flatten().for_each(|reach| reach.centre = world.map_vector(reach.centre));
        self.recentre
            .iter_mut()
            .flat_map(|recentre| &mut recentre.last_position)
            .for_each(|at| *at = world.map_point(*at));
    }
}
