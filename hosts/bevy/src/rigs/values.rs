//! The values that rigs share.

use super::Nodes;
use crate::convert::wide;
use bevy_ecs::entity::MapEntities;
use bevy_ecs::prelude::*;
use bevy_math::prelude::*;
use bevy_reflect::prelude::*;

/// The width over the height that rigs compose for, unless they are given another.
pub(super) const WIDESCREEN: f32 = 16.0 / 9.0;

/// What a rig follows or aims at. A rig whose target is missing or despawned is idle.
#[derive(Reflect, MapEntities, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Default, Clone)]
#[non_exhaustive]
pub enum Target {
    /// Nothing.
    #[default]
    None,
    /// An entity. If steps move it, make it [`Smooth`](crate::Smooth).
    Entity(#[entities] Entity),
    /// A fixed point in the world.
    Point(Vec3),
}

impl From<Entity> for Target {
    fn from(entity: Entity) -> Self {
        Self::Entity(entity)
    }
}

impl From<Vec3> for Target {
    fn from(point: Vec3) -> Self {
        Self::Point(point)
    }
}

impl Target {
    pub(super) fn core(self, nodes: Nodes) -> evenstep::Target {
        match self {
            Self::None => evenstep::Target::None,
            Self::Entity(entity) => nodes(entity).map_or(evenstep::Target::None, Into::into),
            Self::Point(point) => wide(point).into(),
        }
    }
}

/// A damped spring, which is solved exactly. A number converts to one with that frequency.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Clone)]
#[non_exhaustive]
pub struct Spring {
    /// In hertz, for each axis. Higher is tighter.
    pub frequency: Vec3,
    /// With 1, the default, it settles fastest with no overshoot.
    pub damping_ratio: f32,
}

impl Spring {
    /// With this frequency, in hertz.
    pub fn new(frequency: f32) -> Self {
        Self::per_axis(Vec3::splat(frequency))
    }

    /// With a frequency for each axis.
    pub fn per_axis(frequency: Vec3) -> Self {
        Self { frequency, damping_ratio: 1.0 }
    }

    builders!(damping_ratio: f32);

    pub(super) fn core(self) -> evenstep::Spring {
        evenstep::Spring::per_axis(wide(self.frequency)).damping_ratio(self.damping_ratio.into())
    }
}

impl From<f32> for Spring {
    fn from(frequency: f32) -> Self {
        Self::new(frequency)
    }
}

/// Whose axes something is given in.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Default, Clone)]
#[non_exhaustive]
pub enum Axes {
    /// The world's, turned by any warps of the rig.
    #[default]
    World,
    /// The target's, without its scale.
    Target,
    /// The rig's own entity's.
    Camera,
}

impl Axes {
    pub(super) fn core(self) -> evenstep::Axes {
        match self {
            Self::World => evenstep::Axes::World,
            Self::Target => evenstep::Axes::Target,
            Self::Camera => evenstep::Axes::Camera,
        }
    }
}

/// How a [`Transition`](crate::Transition) speeds up and slows down.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Default, Clone)]
#[non_exhaustive]
pub enum Ease {
    /// At one speed.
    #[default]
    Linear,
    /// From rest to rest.
    Smooth,
    /// From rest to rest, with no jolt at either end.
    Smoother,
    /// From rest.
    In,
    /// To rest.
    Out,
}

impl Ease {
    pub(super) fn core(self) -> evenstep::Ease {
        match self {
            Self::Linear => evenstep::Ease::Linear,
            Self::Smooth => evenstep::Ease::Smooth,
            Self::Smoother => evenstep::Ease::Smoother,
            Self::In => evenstep::Ease::In,
            Self::Out => evenstep::Ease::Out,
        }
    }
}

/// Applies a builder of a rig that is only wanted sometimes.
pub(super) trait Optionally: Sized {
    fn when(self, is_wanted: bool, build: impl FnOnce(Self) -> Self) -> Self {
        if is_wanted { build(self) } else { self }
    }

    fn with<T>(self, option: Option<T>, build: impl FnOnce(Self, T) -> Self) -> Self {
        match option {
            Some(value) => build(self, value),
            None => self,
        }
    }
}

impl<T> Optionally for T {}

pub(super) fn pair(vector: Vec2) -> [f64; 2] {
    vector.as_dvec2().to_array()
}
