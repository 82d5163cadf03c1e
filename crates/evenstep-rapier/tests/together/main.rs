//! Where physics meets rollbacks, jumps and authority.

mod jumps;
mod rollback;
mod ties;
mod vehicles;

use evenstep::{Authority, Blend, Node, NodeId, Priority, Rate, Result, Simulation, StateHash, Transform};
use evenstep_rapier::{Body, Physics, PhysicsSystem, Vehicle, Wheel, rapier::prelude::*};
use std::f64::consts::{FRAC_PI_2, PI};
use std::time::Duration;

fn with_gravity(gravity: f64) -> Simulation {
    let (mut sim, mut world) = (Simulation::new(Rate::hz(50).unwrap()), PhysicsWorld::new());
    world.gravity = Vector::NEG_Y * gravity;
    sim.insert_resource(Physics::new(world)).unwrap();
    sim.add_system(PhysicsSystem).unwrap();
    sim
}

fn world(scene: &mut evenstep::Scene) -> &mut PhysicsWorld {
    scene.resource_mut::<Physics>().unwrap().world_mut()
}

fn add_body(
    sim: &mut Simulation,
    body: RigidBodyBuilder,
    shape: ColliderBuilder,
    at: [f64; 3],
) -> (NodeId, RigidBodyHandle) {
    let (handle, _) = world(sim).insert(body, shape);
    (sim.spawn(Node::unnamed().at(at).with(Body::new(handle))).unwrap(), handle)
}

fn still_ball(sim: &mut Simulation, at: [f64; 3]) -> (NodeId, RigidBodyHandle) {
    add_body(sim, RigidBodyBuilder::dynamic(), ColliderBuilder::ball(0.1).mass(1.0), at)
}

fn floor(sim: &mut Simulation, body: RigidBodyBuilder) -> (NodeId, RigidBodyHandle) {
    add_body(sim, body, ColliderBuilder::cuboid(50.0, 0.1, 50.0), [0.0, -0.1, 0.0])
}

fn steps(sim: &mut Simulation, steps: u32) {
    (0..steps).for_each(|_| sim.step());
}

fn at(scene: &evenstep::Scene, node: NodeId) -> Vector {
    Vector::from_array(scene.world_transform(node).unwrap().position())
}

fn velocity(sim: &Simulation, node: NodeId) -> Vector {
    Vector::from_array(sim.get::<Body>(node).unwrap().velocity())
}

fn hinge() -> RevoluteJointBuilder {
    RevoluteJointBuilder::new(Vector::Z).local_anchor2(Vector::NEG_X)
}
