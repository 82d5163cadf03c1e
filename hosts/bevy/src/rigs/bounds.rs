//! Rigs that keep a camera in or out of places.

use super::values::{WIDESCREEN, pair};
use super::{Nodes, Rig};
use crate::Smooth;
use crate::bridge::Slot;
use crate::convert::wide;
use bevy_ecs::prelude::*;
use bevy_math::prelude::*;
use bevy_reflect::prelude::*;
use bevy_transform::prelude::*;

/// Shortens the line from a rig's target to the camera, so that the camera stops short of the first solid. Solids are
/// [`Solid`]s, and avian's colliders with the `avian3d` or `avian2d` feature. Sensors and the target's own do not count.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default, Clone)]
#[require(Smooth)]
#[non_exhaustive]
pub struct Avoid {
    /// That of the ball that stands for the camera.
    pub radius: f32,
    /// How far short of a solid the ball stops.
    pub margin: f32,
    /// The seconds in which it goes back out. It always pulls in at once.
    pub ease_out: f32,
    /// Something that is in the way for fewer seconds than this is ignored.
    pub ignore_briefer_than: f32,
    /// The layers that count, as bits. A collider's are its memberships.
    pub mask: u32,
}

impl Default for Avoid {
    fn default() -> Self {
        Self::new(0.2)
    }
}

impl Avoid {
    /// With a ball of this radius.
    pub fn new(radius: f32) -> Self {
        Self { radius, margin: 0.1, ease_out: 0.0, ignore_briefer_than: 0.0, mask: u32::MAX }
    }

    builders!(margin: f32, ease_out: f32, ignore_briefer_than: f32, mask: u32);
}

impl Rig for Avoid {
    type Core = evenstep::Avoid;

    fn core(&self, running: Option<(&Self, Self::Core)>, _: Nodes) -> evenstep::Result<Self::Core> {
        let running = running.filter(|(was, _)| was.radius == self.radius);
        let core = running.map_or(Self::Core::new(self.radius.into()), |(_, core)| core).margin(self.margin.into());
        Ok(core.ease_out(self.ease_out.into()).ignore_briefer_than(self.ignore_briefer_than.into()).mask(self.mask))
    }
}

/// A box that [`Avoid`] keeps cameras out of, with no physics engine. It does not make its entity [`Smooth`].
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Clone)]
#[require(Transform, Slot)]
#[non_exhaustive]
pub struct Solid {
    /// How far it reaches from its entity along each axis, before the entity's scale.
    pub half_extents: Vec3,
    /// The layers that it is on, as bits. By default it is on all.
    pub layers: u32,
}

impl Solid {
    /// A box that reaches this far along each axis.
    pub fn cuboid(half_extents: Vec3) -> Self {
        Self { half_extents, layers: u32::MAX }
    }

    builders!(layers: u32);
}

impl Rig for Solid {
    type Core = evenstep::Solid;

    fn core(&self, _: Option<(&Self, Self::Core)>, _: Nodes) -> evenstep::Result<Self::Core> {
        Ok(Self::Core::cuboid(wide(self.half_extents)).layers(self.layers))
    }
}

/// The room of a [`Confiner`].
#[derive(Reflect, Clone, Debug, PartialEq)]
#[reflect(Clone)]
#[non_exhaustive]
pub enum Bounds {
    /// A box, by its least and its most corner.
    Cuboid(Vec3, Vec3),
    /// A rectangle in the XY plane.
    Rectangle(Rect),
    /// A polygon in the XY plane.
    Polygon(Vec<Vec2>),
}

/// Keeps a camera in a room. With an orthographic lens it keeps the whole view inside.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Clone)]
#[require(Smooth)]
#[non_exhaustive]
pub struct Confiner {
    /// The room.
    pub bounds: Bounds,
    /// The seconds in which it eases over when the room is changed.
    pub ease: f32,
    /// The screen's width over its height, which is 16/9 by default.
    pub aspect: f32,
}

impl Confiner {
    fn of(bounds: Bounds) -> Self {
        Self { bounds, ease: 0.0, aspect: WIDESCREEN }
    }

    /// In a box.
    pub fn cuboid(min: Vec3, max: Vec3) -> Self {
        Self::of(Bounds::Cuboid(min, max))
    }

    /// In a rectangle of the XY plane.
    pub fn rectangle(min: Vec2, max: Vec2) -> Self {
        Self::of(Bounds::Rectangle(Rect { min, max }))
    }

    /// In a polygon of the XY plane.
    pub fn polygon(corners: impl Into<Vec<Vec2>>) -> Self {
        Self::of(Bounds::Polygon(corners.into()))
    }

    builders!(ease: f32, aspect: f32);
}

impl Rig for Confiner {
    type Core = evenstep::Confiner;

    fn core(&self, running: Option<(&Self, Self::Core)>, _: Nodes) -> evenstep::Result<Self::Core> {
        let room = match &self.bounds {
            Bounds::Cuboid(min, max) => Self::Core::cuboid(wide(*min), wide(*max)),
            Bounds::Rectangle(rectangle) => Self::Core::rectangle(pair(rectangle.min), pair(rectangle.max)),
            Bounds::Polygon(corners) => Self::Core::polygon(corners.iter().copied().map(pair)),
        };
        let core = match running.filter(|_| self.ease != 0.0) {
            Some((_, core)) => core.ease_to(room, self.ease.into()),
            None => room,
        };
        Ok(core.aspect(self.aspect.into()))
    }
}
