//! Rapier physics for [`evenstep`], on `rapier3d` in `f32`: bodies, collision events, a character controller, a
//! ray-cast vehicle and solids for cameras.
//!
//! Put the rapier world in the scene as a [`Physics`] resource, and it is hashed, saved and rolled back with everything
//! else. [`Bodies`] then has the everyday calls:
//!
//! ```
//! use evenstep::{Node, Rate, Simulation};
//! use evenstep_rapier3d::{Bodies, Physics, PhysicsSystem, rapier::prelude::*};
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

#[path = "../../evenstep-rapier/src/bridge/mod.rs"]
mod bridge;
#[path = "../../evenstep-rapier/src/space.rs"]
mod space;
#[path = "../../evenstep-rapier/src/vehicle.rs"]
mod vehicle;

pub use bridge::*;
/// The version of rapier that this crate is built on.
pub use rapier3d as rapier;
pub use vehicle::{Vehicle, Wheel};

type Float = f32;
