//! Rapier physics for [`evenstep`], on `rapier2d` in `f32`: bodies, collision events, a character controller and
//! solids for cameras. Bodies move in the scene's XY plane, and their nodes keep their z.
//!
//! Put the rapier world in the scene as a [`Physics`] resource, and it is hashed, saved and rolled back with everything
//! else. [`Bodies`] then has the everyday calls:
//!
//! ```
//! use evenstep::{Node, Rate, Simulation};
//! use evenstep_rapier2d::{Bodies, Physics, PhysicsSystem, rapier::prelude::*};
//!
//! let mut sim = Simulation::new(Rate::hz(50)?);
//! sim.insert_resource(Physics::new(PhysicsWorld::new()))?;
//! sim.add_system(PhysicsSystem)?;
//! let ball = Node::new("ball").at_2d([0.0, 10.0]);
//! let ball = sim.spawn_body(ball, RigidBodyBuilder::dynamic(), ColliderBuilder::ball(0.5))?;
//!
//! let frame = sim.advance(std::time::Duration::from_millis(200));
//! assert!(frame.pose(ball).unwrap().position_2d()[1] < 10.0);
//! # Ok::<(), evenstep::Error>(())
//! ```
//!
//! Or keep the world yourself, and call [`step_world`] inside [`evenstep::Simulation::advance_with`].

#[path = "../../evenstep-rapier/src/bridge/mod.rs"]
mod bridge;
mod space;
mod vehicle;

pub use bridge::*;
/// The version of rapier that this crate is built on.
pub use rapier2d as rapier;

type Float = f32;
