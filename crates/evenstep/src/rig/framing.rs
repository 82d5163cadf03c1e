//! Keeping a target at a place on the screen.

use super::{Attachment, Lens, Phase, Rig, Stage, Target, WIDESCREEN, trail};
use crate::error::{Result, not_negative, positive, require};
use crate::math::{Transform, clamp, rotation};
use crate::scene::Jump;
use glam::{DQuat, DVec2, DVec3};
use serde::{Deserialize, Serialize};

/// Keeps a target at a place on the screen, by moving the camera or by turning it.
///
/// The screen goes from −1 to 1 each way, along the camera's X and Y. Within the dead zone round that place the
/// camera ignores the target. Outside it the camera eases after it, and never lets it out of the soft zone.
///
/// ```
/// # use evenstep::*;
/// let mut sim = Simulation::new(Rate::hz(50)?);
/// let runner = sim.spawn(Node::new("runner").with(Motion::linear([5.0, 0.0, 0.0])))?;
///
/// // Keep the runner left of the middle, and ignore small movements.
/// let framing = Framing::by_moving(runner, 10.0).screen_position([-0.3, 0.0]).dead_zone([0.1, 0.1]);
/// sim.spawn(Node::new("camera").with(framing))?;
/// # Ok::<(), evenstep::Error>(())
/// ```
#[doc(alias = "dead zone")]
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Framing {
    target: Target,
    /// How far in front the target is kept, if the camera moves and does not turn.
    distance: Option<f64>,
    screen_position: DVec2,
    dead_zone: DVec2,
    soft_zone: DVec2,
    damping: f64,
    look_ahead: f64,
    aspect: f64,
    /// What warps have made of the world's axes.
    axes: DQuat,
    last: Option<Last>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Last {
    camera: DVec3,
    target: DVec3,
    velocity: DVec3,
    /// How far outside the dead zone the target was left.
    excess: DVec2,
}

impl Framing {
    /// Creates a rig that frames the target by moving the camera, and keeps the target `distance` metres in front of
    /// it. The camera's rotation is left alone.
    pub fn by_moving(target: impl Into<Target>, distance: f64) -> Self {
        Self { distance: Some(distance), ..Self::by_turning(target) }
    }

    /// Creates a rig that frames the target by turning the camera, with no roll.
    pub fn by_turning(target: impl Into<Target>) -> Self {
        Self {
            target: target.into(),
            distance: None,
            screen_position: DVec2::ZERO,
            dead_zone: DVec2::ZERO,
            soft_zone: DVec2::splat(0.8),
            damping: 0.3,
            look_ahead: 0.0,
            aspect: WIDESCREEN,
            axes: DQuat::IDENTITY,
            last: None,
        }
    }

    /// Replaces the target.
    #[must_use]
    pub fn with_target(self, target: impl Into<Target>) -> Self {
        Self { target: target.into(), last: None, ..self }
    }

    /// Sets where on the screen to keep the target, from −1 to 1 each way. The default is the middle, `[0.0, 0.0]`.
    #[must_use]
    pub fn screen_position(self, place: [f64; 2]) -> Self {
        Self { screen_position: place.into(), ..self }
    }

    /// Sets half the width and half the height of the dead zone, which are 0 by default.
    #[must_use]
    pub fn dead_zone(self, half_size: [f64; 2]) -> Self {
        Self { dead_zone: half_size.into(), ..self }
    }

    /// Sets half the width and half the height of the soft zone, which are 0.8 by default.
    #[must_use]
    pub fn soft_zone(self, half_size: [f64; 2]) -> Self {
        Self { soft_zone: half_size.into(), ..self }
    }

    /// Sets how fast the camera catches up: the target's distance outside the dead zone falls to 37% (`1/e`) every
    /// `seconds`. The default is 0.3 s.
    #[must_use]
    pub fn damping(self, seconds: f64) -> Self {
        Self { damping: seconds, ..self }
    }

    /// Frames where the target will be in `seconds`, by its smoothed velocity, up to the size of the soft zone.
    #[must_use]
    pub fn look_ahead(self, seconds: f64) -> Self {
        Self { look_ahead: seconds, ..self }
    }

    /// Sets the screen's width over its height, which is 16/9 by default.
    #[must_use]
    pub fn aspect(self, aspect: f64) -> Self {
        Self { aspect, ..self }
    }

    /// How far in front of the camera the target is kept, in metres. `None` if the rig frames by turning.
    pub fn distance(&self) -> Option<f64> {
        self.distance
    }

    /// Where on the screen the target is kept, from −1 to 1 each way.
    pub fn get_screen_position(&self) -> [f64; 2] {
        self.screen_position.to_array()
    }

    /// Half the width and half the height of the dead zone.
    pub fn get_dead_zone(&self) -> [f64; 2] {
        self.dead_zone.to_array()
    }

    /// Half the width and half the height of the soft zone.
    pub fn get_soft_zone(&self) -> [f64; 2] {
        self.soft_zone.to_array()
    }

    /// The time constant of [`Framing::damping`], in seconds.
    pub fn get_damping(&self) -> f64 {
        self.damping
    }

    /// The look-ahead time, in seconds.
    pub fn get_look_ahead(&self) -> f64 {
        self.look_ahead
    }

    /// Where on the screen the target is to be after this step, given where it is and how far outside it was.
    fn settle(&self, seen: DVec2, last_excess: DVec2, dt: f64) -> (DVec2, DVec2) {
        let (error, room) = (seen - self.screen_position, self.soft_zone - self.dead_zone);
        let free = error.max(-self.dead_zone).min(self.dead_zone);
        // Easing only ever closes the gap: it neither widens it nor goes on into the dead zone.
        let (excess, zero) = (error - free, DVec2::ZERO);
        let excess = trail(last_excess, excess, dt, self.damping)
            .max(excess.min(zero))
            .min(excess.max(zero))
            .max(-room)
            .min(room);
        (self.screen_position + free + excess, excess)
    }

    /// How far ahead of the target to frame: never so far that it would itself be put out of the soft zone. Else a
    /// camera that has been frozen would take all that the target did meanwhile for one step's speed, and lose it.
    fn lead(&self, velocity: DVec3, turn: DQuat, lens: &Lens, depth: f64) -> DVec3 {
        let most = (self.soft_zone * DVec2::new(self.aspect, 1.0) * lens.half_height(depth)).extend(0.5 * depth);
        turn * (turn.conjugate() * velocity * self.look_ahead).max(-most).min(most)
    }

    /// The rotation with no roll that shows the direction `wanted` along `shown` in the camera's own axes. Straight
    /// up or down there is no heading to be had, so it keeps that of `turn`.
    fn showing(&self, wanted: DVec3, shown: DVec3, turn: DQuat) -> DQuat {
        let wanted = self.axes.conjugate() * wanted;
        let rise = clamp(wanted.y / shown.with_x(0.0).length(), -1.0, 1.0);
        let pitch = libm::asin(rise) - libm::atan2(shown.y, -shown.z);
        let pitched = DQuat::from_rotation_x(pitch) * shown;
        let yaw = if wanted.with_y(0.0).length() > 1e-9 {
            libm::atan2(-wanted.x, -wanted.z) - libm::atan2(-pitched.x, -pitched.z)
        } else {
            let right = self.axes.conjugate() * turn * DVec3::X;
            libm::atan2(-right.z, right.x)
        };
        self.axes * rotation::yaw_pitch(yaw, pitch)
    }
}

impl Stage for Framing {
    const NAME: &'static str = "framing";
    const PHASES: &'static [Phase] = &[Phase::Place, Phase::Aim];
    const ORDER: u8 = 50;

    fn apply(&mut self, rig: &mut Rig<'_>) {
        /// The time in which the velocity for looking ahead settles by `1/e`.
        const SMOOTHING: f64 = 0.25;
        let due = (rig.phase() == Phase::Place) == self.distance.is_some();
        let Some(target) = rig.pose_of(self.target).filter(|_| due).map(|pose| pose.position) else { return };
        let velocity = self.last.map_or(DVec3::ZERO, |last| {
            let now = if rig.dt() > 0.0 { (target - last.target) / rig.dt() } else { last.velocity };
            now + trail(last.velocity - now, last.velocity - now, rig.dt(), SMOOTHING)
        });
        // The position is its own, so that what confines the camera afterwards does not drag the framing.
        let from = self.last.filter(|_| self.distance.is_some()).map_or(rig.at(), |last| last.camera);
        // A turn goes on from its own last one, and not from what an earlier stage has set.
        let turn = if self.distance.is_some() { rig.facing() } else { rig.last_facing() };
        let point = target + self.lead(velocity, turn, &rig.lens(), self.distance.unwrap_or(target.distance(from)));
        let seen = turn.conjugate() * (point - from);
        let depth = self.distance.unwrap_or((-seen.z).max(1e-6));
        let half_view = DVec2::new(self.aspect, 1.0) * rig.lens().half_height(depth);
        let settled = self.last.map(|last| self.settle(seen.truncate() / half_view, last.excess, rig.dt()));
        let (screen, excess) = settled.unwrap_or((self.screen_position, DVec2::ZERO));
        let shown = (screen * half_view).extend(-depth);
        if self.distance.is_some() {
            rig.place(point - turn * shown);
        } else if let Some(wanted) = (point - from).try_normalize() {
            rig.turn(self.showing(wanted, shown.normalize(), turn));
        }
        self.last = Some(Last { camera: rig.at(), target, velocity, excess });
    }

    fn target(&self) -> Option<Target> {
        Some(self.target)
    }

    fn attachment(&self) -> Attachment {
        if self.distance.is_some() { Attachment::Placed } else { Attachment::Aimed }
    }

    fn validate(&self) -> Result {
        positive(self.distance.unwrap_or(1.0), "distance").and(positive(self.aspect, "aspect"))?;
        not_negative(self.damping, "damping").and(not_negative(self.look_ahead, "look_ahead"))?;
        require(self.screen_position.is_finite(), "screen_position", "finite")?;
        require(self.dead_zone.cmpge(DVec2::ZERO).all(), "dead_zone", "at least 0")?;
        require(
            self.soft_zone.is_finite() && self.soft_zone.cmpge(self.dead_zone).all(),
            "soft_zone",
            "finite and at least dead_zone",
        )
    }

    fn carry(&mut self, from: &Transform, to: &Transform) {
        if let Some(last) = &mut self.last {
            last.target += to.position - from.position;
            last.camera += to.position - from.position;
        }
    }

    fn reset(&mut self) {
        self.last = None;
    }

    fn warp(&mut self, jump: &Jump) {
        let world = &jump.world;
        self.target.warp(jump);
        self.axes = world.map_rotation(self.axes);
        if let Some(last) = &mut self.last {
            (last.camera, last.target) = (world.map_point(last.camera), world.map_point(last.target));
            last.velocity = world.map_vector(last.velocity);
        }
    }
}
