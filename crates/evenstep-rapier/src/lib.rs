//! Rapier physics for [`evenstep`], on `rapier3d-f64`: bodies, collision events, a character controller, a ray-cast
//! vehicle and solids for cameras. `evenstep-rapier3d` and `evenstep-rapier2d` are the same in `f32`.
//!
//! There are two ways to use it. Put the rapier world in the scene as a [`Physics`] resource, and it is hashed, saved
//! and rolled back with everything else. [`Bodies`] then has the everyday calls:
//!
//! ```
//! use evenstep::{Node, Rate, Simulation};
//! use evenstep_rapier::{Bodies, Physics, PhysicsSystem, rapier::prelude::*};
//!
//! let mut sim = Simulation::new(Rate::hz(50)?);
//! sim.insert_resource(Physics::new(PhysicsWorld::new()))?;
//! sim.add_system(PhysicsSystem)?;
//! let ball = Node::new("ball").at([0.0, 10.0, 0.0]);
//! let ball = sim.spawn_body(ball, RigidBodyBuilder::dynamic(), ColliderBuilder::ball(0.5))?;
//!
//! let frame = sim.advance(std::time::Duration::from_millis(200));
//! assert!(frame.pose(ball).unwrap().position()[1] < 10.0);
//! # Ok::<(), evenstep::Error>(())
//! ```
//!
//! Or keep the world yourself, and call [`step_world`] inside [`evenstep::Simulation::advance_with`].

mod bridge;
mod space;
mod vehicle;

pub use bridge::*;
/// The version of rapier that this crate is built on.
pub use rapier3d_f64 as rapier;
pub use vehicle::{Vehicle, Wheel};

type Float = f64;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/physics.md")]
struct Manual;
