//! The tie between a scene and a rapier world. Each of the three rapier crates compiles this source against its own
//! `rapier`, `Float`, `space` and `vehicle`.

mod body;
mod character;
mod events;
mod everyday;
mod hooks;
mod joints;
mod owners;
mod physics;
mod rays;
mod sets;
mod slack;
mod solids;
pub(crate) mod stepping;
mod walker;
mod walking;

pub use body::Body;
pub use character::Character;
pub use events::{Collision, CollisionKind, Collisions};
pub use everyday::Bodies;
pub use hooks::{Hooks, Pair};
pub use joints::with_even_limits;
pub use physics::{Physics, PhysicsSystem};
pub use rays::Hit;
pub use solids::WorldSolids;
pub use stepping::{pull_bodies, push_bodies, step_world, step_world_with};

use crate::Float;
use crate::rapier::math::DIM;

/// A point or a vector, as users get it.
pub(crate) type Parts = [Float; DIM];

/// One of rapier's numbers as one of the scene's.
pub(crate) fn wide(number: impl Into<f64>) -> f64 {
    number.into()
}

/// A user's point or vector as one of the scene's. In 2D its z is 0.
fn in_space(parts: [impl Into<f64>; DIM]) -> [f64; 3] {
    let mut all = [0.0; 3];
    for (place, part) in all.iter_mut().zip(parts) {
        *place = part.into();
    }
    all
}

/// Refuses `field` unless `holds`.
pub(crate) fn require(holds: bool, field: &'static str, expected: &'static str) -> evenstep::Result {
    if holds { Ok(()) } else { Err(evenstep::Error::invalid(field, expected)) }
}

/// Refuses a vector that rapier's numbers cannot hold.
fn finite(parts: [f64; 3], field: &'static str) -> evenstep::Result {
    require(crate::space::vector(parts).is_finite(), field, "finite")
}
