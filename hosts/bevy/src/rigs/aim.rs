//! Rigs that turn an entity.

use super::values::Optionally;
use super::{Nodes, Rig, Spring, Target};
use crate::Smooth;
use crate::bridge::Bridge;
use crate::convert::wide;
use bevy_ecs::prelude::*;
use bevy_math::prelude::*;
use bevy_reflect::prelude::*;

/// Turns an entity's −Z towards a target.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Clone)]
#[require(Smooth)]
#[non_exhaustive]
pub struct LookAt {
    /// What it looks at.
    #[entities]
    pub target: Target,
    /// From the target to the point that it looks at.
    pub offset: Vec3,
    /// The way that its +Y leans, which is +Y by default.
    pub up: Vec3,
    /// Whether the offset and `up` are in the target's axes, and not in the world's.
    pub is_in_target_axes: bool,
    /// The fastest that it turns, in radians a second.
    pub max_speed: Option<f32>,
    /// Softens the turn.
    pub spring: Option<Spring>,
}

impl LookAt {
    /// Straight at the target, at once.
    pub fn new(target: impl Into<Target>) -> Self {
        Self {
            target: target.into(),
            offset: Vec3::ZERO,
            up: Vec3::Y,
            is_in_target_axes: false,
            max_speed: None,
            spring: None,
        }
    }

    /// Takes the offset and `up` in the target's axes, so that it follows the target round a loop.
    #[must_use]
    pub fn in_target_axes(self) -> Self {
        Self { is_in_target_axes: true, ..self }
    }

    builders!(offset: Vec3, up: Vec3, max_speed: f32 = Some(max_speed), spring: impl Into<Spring> = Some(spring.into()));
}

impl Rig for LookAt {
    type Core = evenstep::LookAt;

    fn core(&self, running: Option<(&Self, Self::Core)>, nodes: Nodes) -> evenstep::Result<Self::Core> {
        let (target, options) = (self.target.core(nodes), |own: &Self| {
            [own.is_in_target_axes, own.max_speed.is_some(), own.spring.is_some()]
        });
        Ok(running
            .filter(|(was, _)| options(was) == options(self))
            .map_or(Self::Core::new(target), |(_, core)| core.with_target(target))
            .offset(wide(self.offset))
            .up(wide(self.up))
            .when(self.is_in_target_axes, Self::Core::in_target_axes)
            .with(self.max_speed, |core, limit| core.max_speed(limit.into()))
            .with(self.spring, |core, spring| core.spring(spring.core())))
    }
}

/// Turns an entity by a yaw and a pitch. It takes [look](crate::EvenstepCommands::look).
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Default, Clone)]
#[require(Smooth)]
#[non_exhaustive]
pub struct FirstPerson {
    /// The yaw and the pitch, in radians. Each step brings them up to date.
    pub angles: Vec2,
    /// The least and the most pitch. By default they stop just short of straight up and down.
    pub pitch_limits: Option<Vec2>,
    /// Whether the angles are in the parent's axes, as in a cockpit, and not in the world's.
    pub is_in_parent_axes: bool,
}

impl FirstPerson {
    /// Looking along −Z.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the yaw and the pitch.
    #[must_use]
    pub fn with_angles(self, yaw: f32, pitch: f32) -> Self {
        Self { angles: Vec2::new(yaw, pitch), ..self }
    }

    /// Sets the least and the most pitch.
    #[must_use]
    pub fn pitch_limits(self, min: f32, max: f32) -> Self {
        Self { pitch_limits: Some(Vec2::new(min, max)), ..self }
    }

    /// Takes the angles in the parent's axes.
    #[must_use]
    pub fn in_parent_axes(self) -> Self {
        Self { is_in_parent_axes: true, ..self }
    }
}

impl Rig for FirstPerson {
    type Core = evenstep::FirstPerson;

    fn core(&self, running: Option<(&Self, Self::Core)>, _: Nodes) -> evenstep::Result<Self::Core> {
        let options = |own: &Self| [own.is_in_parent_axes, own.pitch_limits.is_some()];
        let (was, core) = running.filter(|(was, _)| options(was) == options(self)).unzip();
        Ok(core
            .unwrap_or_default()
            .when(was.is_none_or(|was| was.angles != self.angles), |core| {
                core.with_angles(self.angles.x.into(), self.angles.y.into())
            })
            .with(self.pitch_limits, |core, limits| core.pitch_limits(limits.x.into(), limits.y.into()))
            .when(self.is_in_parent_axes, Self::Core::in_parent_axes))
    }

    fn after_step(&self, core: &Self::Core, _: &Bridge) -> Option<Self> {
        Some(Self { angles: core.angles().map(|angle| angle as f32).into(), ..*self })
    }
}
