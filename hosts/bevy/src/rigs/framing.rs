//! Rigs that compose the picture.

use super::values::{Optionally, WIDESCREEN, pair};
use super::{Nodes, Rig, Target};
use crate::Smooth;
use bevy_ecs::entity::MapEntities;
use bevy_ecs::prelude::*;
use bevy_math::prelude::*;
use bevy_reflect::prelude::*;

/// Keeps a target at a place on the screen, which goes from −1 to 1 each way.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Clone)]
#[require(Smooth)]
#[non_exhaustive]
pub struct Framing {
    /// What it frames.
    #[entities]
    pub target: Target,
    /// With a distance to keep it moves the camera, and with none it turns the camera.
    pub distance: Option<f32>,
    /// Where the target is wanted.
    pub screen_position: Vec2,
    /// Half the size of the part of the screen in which the target is ignored.
    pub dead_zone: Vec2,
    /// Half the size of the part that the target never leaves.
    pub soft_zone: Vec2,
    /// The seconds in which it eases after the target.
    pub damping: f32,
    /// How many seconds ahead of the target it looks.
    pub look_ahead: f32,
    /// The screen's width over its height, which is 16/9 by default.
    pub aspect: f32,
}

impl Framing {
    /// By turning the camera.
    pub fn by_turning(target: impl Into<Target>) -> Self {
        Self {
            target: target.into(),
            distance: None,
            screen_position: Vec2::ZERO,
            dead_zone: Vec2::ZERO,
            soft_zone: Vec2::splat(0.8),
            damping: 0.3,
            look_ahead: 0.0,
            aspect: WIDESCREEN,
        }
    }

    /// By moving the camera, which stays `distance` in front of the target.
    pub fn by_moving(target: impl Into<Target>, distance: f32) -> Self {
        Self { distance: Some(distance), ..Self::by_turning(target) }
    }

    builders!(screen_position: Vec2, dead_zone: Vec2, soft_zone: Vec2, damping: f32, look_ahead: f32, aspect: f32);
}

impl Rig for Framing {
    type Core = evenstep::Framing;

    fn core(&self, running: Option<(&Self, Self::Core)>, nodes: Nodes) -> evenstep::Result<Self::Core> {
        let target = self.target.core(nodes);
        let new = self
            .distance
            .map_or(Self::Core::by_turning(target), |distance| Self::Core::by_moving(target, distance.into()));
        Ok(running
            .filter(|(was, _)| (was.target, was.distance) == (self.target, self.distance))
            .map_or(new, |(_, core)| core)
            .screen_position(pair(self.screen_position))
            .dead_zone(pair(self.dead_zone))
            .soft_zone(pair(self.soft_zone))
            .damping(self.damping.into())
            .look_ahead(self.look_ahead.into())
            .aspect(self.aspect.into()))
    }
}

/// One of the entities that a [`Group`] keeps in view.
#[derive(Reflect, MapEntities, Clone, Copy, Debug, PartialEq)]
#[reflect(Clone)]
pub struct Member {
    /// The entity.
    #[entities]
    pub entity: Entity,
    /// How strongly it draws the middle of the picture.
    pub weight: f32,
    /// That of the ball round it that is kept in view.
    pub radius: f32,
}

/// Keeps several entities in view, by distance or by zoom. Members fade in and out.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Clone)]
#[require(Smooth)]
#[non_exhaustive]
pub struct Group {
    /// Those that it keeps in view.
    #[entities]
    pub members: Vec<Member>,
    /// Whether it changes the lens, and not the distance.
    pub zooms: bool,
    /// The least and the most distance, field of view or height.
    pub limits: Vec2,
    /// The share of the screen that the members fill.
    pub fill: f32,
    /// The seconds in which it eases after them.
    pub damping: f32,
    /// The seconds in which a member joins or leaves.
    pub fade: f32,
    /// The screen's width over its height, which is 16/9 by default.
    pub aspect: f32,
}

impl Group {
    /// By moving the camera back and forth.
    pub fn by_distance() -> Self {
        let limits = Vec2::new(1e-3, f32::INFINITY);
        Self { members: Vec::new(), zooms: false, limits, fill: 0.9, damping: 0.3, fade: 0.5, aspect: WIDESCREEN }
    }

    /// By changing the lens.
    pub fn by_zoom() -> Self {
        Self { zooms: true, ..Self::by_distance() }
    }

    /// Adds a member.
    #[must_use]
    pub fn with_member(mut self, entity: Entity, weight: f32, radius: f32) -> Self {
        self.members.push(Member { entity, weight, radius });
        self
    }

    /// Sets the least and the most distance, field of view or height.
    #[must_use]
    pub fn limits(self, min: f32, max: f32) -> Self {
        Self { limits: Vec2::new(min, max), ..self }
    }

    builders!(fill: f32, damping: f32, fade: f32, aspect: f32);
}

impl Rig for Group {
    type Core = evenstep::Group;

    fn core(&self, running: Option<(&Self, Self::Core)>, nodes: Nodes) -> evenstep::Result<Self::Core> {
        let new = if self.zooms { Self::Core::by_zoom } else { Self::Core::by_distance };
        let mut core = running.filter(|(was, _)| was.zooms == self.zooms).map_or_else(new, |(_, core)| core);
        // All leave, and those that are still members join again as they were.
        for (node, ..) in core.members().collect::<Vec<_>>() {
            core = core.without_member(node);
        }
        for &Member { entity, weight, radius } in &self.members {
            core = core.with(nodes(entity), |core, node| core.with_member(node, weight.into(), radius.into()));
        }
        let core = core.limits(self.limits.x.into(), self.limits.y.into()).fill(self.fill.into());
        Ok(core.damping(self.damping.into()).fade(self.fade.into()).aspect(self.aspect.into()))
    }
}
