//! The components and settings that say how entities are drawn.

use crate::bridge::Slot;
use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_math::{Vec2, Vec3};
use bevy_reflect::prelude::*;
use bevy_transform::prelude::*;

pub fn plugin(app: &mut App) {
    app.register_type::<(Smooth, Blend, FastSpin, PixelSnap, Smoothing)>();
}

/// Has an entity drawn between its `Transform`s of the last two fixed steps. Its descendants follow it, and need this
/// only if steps move them too.
///
/// What is written to its `Transform` outside a step shows at once, and the other axes stay smooth.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default, Clone)]
#[require(Transform, Slot)]
pub struct Smooth;

/// How an entity is drawn between two steps.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[component(immutable)]
#[reflect(Component, Default, Clone)]
#[require(Smooth)]
#[non_exhaustive]
pub enum Blend {
    /// Lerp and slerp.
    #[default]
    Linear,
    /// At its current pose.
    None,
    /// On a curve through the two positions, with no more lag than `Linear`. It never overshoots either of them.
    Cubic,
}

impl Blend {
    pub(crate) fn core(self) -> evenstep::Blend {
        match self {
            Self::Linear => evenstep::Blend::Linear,
            Self::None => evenstep::Blend::None,
            Self::Cubic => evenstep::Blend::Cubic,
        }
    }
}

/// How fast an entity turns, in radians a second about its parent's axes. It does not turn the entity. It keeps a wheel
/// that makes over half a turn in a step from being drawn backwards.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Default, Clone)]
#[require(Smooth)]
pub struct FastSpin(pub Vec3);

/// On a 2D camera, has that camera and every [`Smooth`] entity drawn on one grid of pixels. Only one camera's counts.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Clone)]
#[require(Smooth)]
#[non_exhaustive]
pub struct PixelSnap {
    /// The width and height of the screen in the game's own pixels, however large the window is.
    pub screen: Vec2,
    /// The size of a pixel in the world.
    pub pixel: f32,
    /// The sprite that the camera follows. The two step from pixel to pixel together, so it is still on the screen.
    #[entities]
    pub following: Option<Entity>,
}

impl PixelSnap {
    /// For a screen of this size, with one unit to a pixel.
    pub fn new(screen: Vec2) -> Self {
        Self { screen, pixel: 1.0, following: None }
    }

    /// Names the sprite that the camera follows.
    #[must_use]
    pub fn following(self, sprite: Entity) -> Self {
        Self { following: Some(sprite), ..self }
    }
}

/// Settings that change only what is drawn.
#[derive(Resource, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Resource, Default, Clone)]
#[non_exhaustive]
pub struct Smoothing {
    /// With `false`, every entity is drawn where the last step left it.
    pub is_enabled: bool,
    /// The seconds in which a correction fades to 37%. It is 0.1 at first.
    pub fade_time: f32,
    /// Scales every shake: 0 turns it off, for players who get motion sick.
    pub shake_scale: f32,
}

impl Default for Smoothing {
    fn default() -> Self {
        Self { is_enabled: true, fade_time: 0.1, shake_scale: 1.0 }
    }
}
