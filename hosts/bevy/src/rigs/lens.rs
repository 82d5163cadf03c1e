//! What a camera sees.

use super::{Nodes, Rig, Spring};
use crate::Smooth;
use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;

/// Drives a camera's `Projection`, blended between steps, or gives a [`Shot`](crate::Shot) its lens.
///
/// A camera without one keeps its own `Projection`, which its rigs read. A [`Zoom`], a [`Director`](crate::Director) or
/// a [`Group`](crate::Group) that zooms starts from that, and drives it from then on.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Clone)]
#[require(Smooth)]
#[non_exhaustive]
pub struct Lens {
    /// The vertical field of view in radians, or 0 for an orthographic lens.
    pub fov: f32,
    /// The height of an orthographic view.
    pub height: f32,
    /// The depth of the near plane.
    pub near: f32,
    /// The depth of the far plane.
    pub far: f32,
}

impl Lens {
    /// With this vertical field of view in radians, seeing from 0.1 m to 1000 m.
    pub fn perspective(fov: f32) -> Self {
        Self { fov, height: 0.0, near: 0.1, far: 1000.0 }
    }

    /// With a view of this height, seeing 1000 units each way.
    pub fn orthographic(height: f32) -> Self {
        Self { fov: 0.0, height, near: -1000.0, far: 1000.0 }
    }

    /// Sets the depths of the near and the far plane.
    #[must_use]
    pub fn with_planes(self, near: f32, far: f32) -> Self {
        Self { near, far, ..self }
    }
}

impl Rig for Lens {
    type Core = evenstep::Lens;

    fn core(&self, _: Option<(&Self, Self::Core)>, _: Nodes) -> evenstep::Result<Self::Core> {
        let lens = if self.fov == 0.0 {
            Self::Core::orthographic(self.height.into())
        } else {
            Self::Core::perspective(self.fov.into())
        };
        Ok(lens.with_planes(self.near.into(), self.far.into()))
    }
}

/// Takes a camera's lens to a size on a spring.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Clone)]
#[require(Smooth)]
#[non_exhaustive]
pub struct Zoom {
    /// A field of view, or an orthographic lens's height.
    pub size: f32,
    /// How it gets there.
    pub spring: Spring,
}

impl Zoom {
    /// To this field of view or height.
    pub fn new(size: f32, spring: impl Into<Spring>) -> Self {
        Self { size, spring: spring.into() }
    }
}

impl Rig for Zoom {
    type Core = evenstep::Zoom;

    fn core(&self, running: Option<(&Self, Self::Core)>, _: Nodes) -> evenstep::Result<Self::Core> {
        let (size, running) = (self.size.into(), running.filter(|(was, _)| was.spring == self.spring));
        Ok(running.map_or(Self::Core::new(size, self.spring.core()), |(_, core)| core.with_size(size)))
    }
}
