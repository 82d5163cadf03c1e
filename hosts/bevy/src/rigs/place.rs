//! Rigs that place an entity.

use super::values::Optionally;
use super::{Axes, Nodes, Rig, Spring, Target};
use crate::Smooth;
use crate::bridge::Bridge;
use crate::convert::wide;
use bevy_ecs::prelude::*;
use bevy_math::prelude::*;
use bevy_reflect::prelude::*;

/// Keeps an entity at an offset from a target, on a spring or on the spot. It sets only the position.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_evenstep::prelude::*;
/// # fn spawn(mut commands: Commands, kart: Entity) {
/// commands.spawn((Follow::behind(kart, 6.0).spring(2.0), LookAt::new(kart)));
/// # }
/// ```
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Clone)]
#[require(Smooth)]
#[non_exhaustive]
pub struct Follow {
    /// What it follows.
    #[entities]
    pub target: Target,
    /// From the target. In 2D, give it a z if the camera needs one.
    pub offset: Vec3,
    /// The axes of the offset.
    pub offset_axes: Axes,
    /// It starts at rest where the entity is.
    pub spring: Option<Spring>,
    /// The axes that the spring's frequencies act along.
    pub spring_axes: Axes,
}

impl Follow {
    /// On the target.
    pub fn new(target: impl Into<Target>) -> Self {
        Self {
            target: target.into(),
            offset: Vec3::ZERO,
            offset_axes: Axes::World,
            spring: None,
            spring_axes: Axes::World,
        }
    }

    /// A chase camera's place: `distance` behind the target and a third of that above it, in the target's axes.
    pub fn behind(target: impl Into<Target>, distance: f32) -> Self {
        Self::new(target).offset(Vec3::new(0.0, distance / 3.0, distance)).offset_axes(Axes::Target)
    }

    builders!(offset: Vec3, offset_axes: Axes, spring: impl Into<Spring> = Some(spring.into()), spring_axes: Axes);
}

impl Rig for Follow {
    type Core = evenstep::Follow;

    fn core(&self, running: Option<(&Self, Self::Core)>, nodes: Nodes) -> evenstep::Result<Self::Core> {
        let target = self.target.core(nodes);
        let running = running.filter(|_| self.spring.is_some()).map(|(_, core)| core.with_target(target));
        let core =
            running.unwrap_or(Self::Core::new(target)).with(self.spring, |core, spring| core.spring(spring.core()));
        Ok(core.offset(wide(self.offset)).offset_axes(self.offset_axes.core()).spring_axes(self.spring_axes.core()))
    }
}

/// Keeps an entity at a yaw, a pitch and a distance from a target: a third-person camera. It takes
/// [look](crate::EvenstepCommands::look).
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Clone)]
#[require(Smooth)]
#[non_exhaustive]
pub struct Orbit {
    /// What it goes round.
    #[entities]
    pub target: Target,
    /// The yaw and the pitch, in radians. Each step brings them up to date.
    pub angles: Vec2,
    /// From the target.
    pub distance: f32,
    /// The least and the most pitch. By default they stop just short of straight up and down.
    pub pitch_limits: Option<Vec2>,
    /// From the target to the point that it goes round.
    pub offset: Vec3,
    /// In the camera's axes, for a view over the shoulder. It makes the orbit face that way.
    pub shoulder: Vec3,
    /// Whether it also turns the entity to face the target.
    pub is_facing: bool,
    /// Whether the angles are in the target's axes, and not in the world's.
    pub is_in_target_axes: bool,
    /// Softens the following of the target. Look stays immediate.
    pub spring: Option<Spring>,
    /// Makes a change of the distance or the shoulder glide.
    pub arm_spring: Option<Spring>,
    /// Something to look past the target at.
    #[entities]
    pub lock_on: Target,
    /// How it swings round to that.
    pub lock_spring: Spring,
    /// After so many seconds with no look, it swings behind a moving target over so many seconds.
    pub recentre: Option<[f32; 2]>,
}

impl Orbit {
    /// At a distance of 1, with a yaw and a pitch of 0.
    pub fn new(target: impl Into<Target>) -> Self {
        Self {
            target: target.into(),
            angles: Vec2::ZERO,
            distance: 1.0,
            pitch_limits: None,
            offset: Vec3::ZERO,
            shoulder: Vec3::ZERO,
            is_facing: false,
            is_in_target_axes: false,
            spring: None,
            arm_spring: None,
            lock_on: Target::None,
            lock_spring: Spring::new(2.0),
            recentre: None,
        }
    }

    /// Sets the distance.
    #[must_use]
    pub fn with_distance(self, distance: f32) -> Self {
        Self { distance, ..self }
    }

    /// Sets the yaw and the pitch, in radians. A positive pitch is above the target.
    #[must_use]
    pub fn with_angles(self, yaw: f32, pitch: f32) -> Self {
        Self { angles: Vec2::new(yaw, pitch), ..self }
    }

    /// Sets the least and the most pitch.
    #[must_use]
    pub fn pitch_limits(self, min: f32, max: f32) -> Self {
        Self { pitch_limits: Some(Vec2::new(min, max)), ..self }
    }

    /// Has it face the target too.
    #[must_use]
    pub fn facing(self) -> Self {
        Self { is_facing: true, ..self }
    }

    /// Takes the angles in the target's axes.
    #[must_use]
    pub fn in_target_axes(self) -> Self {
        Self { is_in_target_axes: true, ..self }
    }

    /// Has it look past its target at another, swinging there on a spring.
    #[must_use]
    pub fn lock_on(self, other: impl Into<Target>, spring: impl Into<Spring>) -> Self {
        Self { lock_on: other.into(), lock_spring: spring.into(), ..self }
    }

    /// After `wait` seconds with no look, has it swing behind a moving target over `seconds`.
    #[must_use]
    pub fn recentre(self, wait: f32, seconds: f32) -> Self {
        Self { recentre: Some([wait, seconds]), ..self }
    }

    builders! {
        offset: Vec3,
        shoulder: Vec3,
        spring: impl Into<Spring> = Some(spring.into()),
        arm_spring: impl Into<Spring> = Some(arm_spring.into()),
    }

    /// The options that a running orbit cannot give up.
    fn options(&self) -> [bool; 6] {
        let (has_springs, is_limited) =
            ([self.spring.is_some(), self.arm_spring.is_some()], self.pitch_limits.is_some());
        [self.is_facing, self.is_in_target_axes, has_springs[0], has_springs[1], is_limited, self.recentre.is_some()]
    }
}

impl Rig for Orbit {
    type Core = evenstep::Orbit;

    fn core(&self, running: Option<(&Self, Self::Core)>, nodes: Nodes) -> evenstep::Result<Self::Core> {
        let (target, lock_on) = (self.target.core(nodes), self.lock_on.core(nodes));
        let keeps_options = |was: &Self| was.options().into_iter().zip(self.options()).all(|(was, is)| is || !was);
        let (was, core) = running.filter(|(was, _)| keeps_options(was)).unzip();
        let is_locking = |orbit: &Self| orbit.lock_on != Target::None;
        Ok(core
            .map_or(Self::Core::new(target), |core| core.with_target(target))
            .with_distance(self.distance.into())
            .offset(wide(self.offset))
            .when(was.is_none_or(|was| was.angles != self.angles), |core| {
                core.with_angles(self.angles.x.into(), self.angles.y.into())
            })
            .with(self.pitch_limits, |core, limits| core.pitch_limits(limits.x.into(), limits.y.into()))
            .when(was.map_or(Vec3::ZERO, |was| was.shoulder) != self.shoulder, |core| {
                core.shoulder(wide(self.shoulder))
            })
            .when(self.is_facing, Self::Core::facing)
            .when(self.is_in_target_axes, Self::Core::in_target_axes)
            .with(self.spring, |core, spring| core.spring(spring.core()))
            .with(self.arm_spring, |core, spring| core.arm_spring(spring.core()))
            .when(is_locking(self) || was.is_some_and(is_locking), |core| {
                core.lock_on(lock_on, self.lock_spring.core())
            })
            .with(
                self.recentre.filter(|_| was.is_none_or(|was| was.recentre != self.recentre)),
                |core, [wait, seconds]| core.recentre(wait.into(), seconds.into()),
            ))
    }

    fn after_step(&self, core: &Self::Core, _: &Bridge) -> Option<Self> {
        Some(Self { angles: core.angles().map(|angle| angle as f32).into(), ..*self })
    }
}

/// Keeps an entity on a spline: at the point nearest its target, or with none at an even speed.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Clone)]
#[require(Smooth)]
#[non_exhaustive]
pub struct Rail {
    /// The points in the world that the spline goes through.
    pub points: Vec<Vec3>,
    /// Whether it goes on from the last to the first.
    pub is_looped: bool,
    /// What it keeps near.
    #[entities]
    pub target: Target,
    /// With no target, in metres a second.
    pub speed: f32,
    /// With a target, the seconds by which it trails.
    pub damping: f32,
}

impl Rail {
    /// Along the points at an even speed.
    pub fn at_speed(points: impl Into<Vec<Vec3>>, speed: f32) -> Self {
        Self { points: points.into(), is_looped: false, target: Target::None, speed, damping: 0.2 }
    }

    /// At the point nearest the target.
    pub fn nearest(points: impl Into<Vec<Vec3>>, target: impl Into<Target>) -> Self {
        Self { target: target.into(), ..Self::at_speed(points, 0.0) }
    }

    /// Closes the spline.
    #[must_use]
    pub fn looped(self) -> Self {
        Self { is_looped: true, ..self }
    }

    builders!(damping: f32);
}

impl Rig for Rail {
    type Core = evenstep::Rail;

    fn core(&self, running: Option<(&Self, Self::Core)>, nodes: Nodes) -> evenstep::Result<Self::Core> {
        let is_same =
            |was: &Self| (&was.points, was.is_looped, was.target) == (&self.points, self.is_looped, self.target);
        let core = match running.filter(|(was, _)| is_same(was)) {
            Some((_, core)) => core,
            None => {
                let points = self.points.iter().copied().map(wide);
                let path =
                    if self.is_looped { evenstep::Spline::looped(points) } else { evenstep::Spline::through(points) }?;
                match self.target {
                    Target::None => Self::Core::at_speed(path, 0.0),
                    target => Self::Core::nearest(path, target.core(nodes)),
                }
            }
        };
        Ok(if self.target == Target::None {
            core.with_speed(self.speed.into())
        } else {
            core.damping(self.damping.into())
        })
    }
}
