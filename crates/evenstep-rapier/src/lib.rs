//! Rapier bodies, a ray-cast vehicle and camera solids for [`evenstep`].
//!
//! There are two ways to use it. Put the rapier world in the scene as a [`Physics`] resource, and it is hashed, saved
//! and rolled back with everything else:
//!
//! ```
//! use evenstep::{Rate, Simulation};
//! use evenstep_rapier::{Body, Physics, PhysicsSystem, rapier::prelude::*};
//!
//! let mut world = PhysicsWorld::new();
//! let (ball, _) = world.insert(RigidBodyBuilder::dynamic(), ColliderBuilder::ball(0.5));
//!
//! let mut sim = Simulation::new(Rate::hz(50)?);
//! let ball = sim.spawn(evenstep::Node::new("ball").at([0.0, 10.0, 0.0]).with(Body::new(ball)))?;
//! sim.insert_resource(Physics::new(world))?;
//! sim.add_system(PhysicsSystem)?;
//!
//! let frame = sim.advance(std::time::Duration::from_millis(200));
//! assert!(frame.pose(ball).unwrap().position()[1] < 10.0);
//! # Ok::<(), evenstep::Error>(())
//! ```
//!
//! Or keep the world yourself, and call [`step_world`] inside [`evenstep::Simulation::advance_with`].

mod body;
mod owners;
mod physics;
mod sets;
mod solids;
mod stepping;
mod vehicle;

pub use body::Body;
pub use physics::{Physics, PhysicsSystem};
/// The version of rapier that this crate is built on.
pub use rapier3d_f64 as rapier;
pub use solids::WorldSolids;
pub use stepping::{pull_bodies, push_bodies, step_world};
pub use vehicle::{Vehicle, Wheel};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/physics.md")]
struct Manual;
