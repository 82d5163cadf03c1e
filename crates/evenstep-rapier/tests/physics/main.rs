//! Rapier's bodies, vehicles and colliders in a scene.

mod bodies;
mod cameras;
mod hashing;
mod saving;
mod vehicles;

use evenstep::{Node, NodeId, Rate, Simulation, Transform};
use evenstep_rapier::rapier::prelude::*;
use evenstep_rapier::{Body, Physics, PhysicsSystem, Vehicle, Wheel};

const DT: f64 = 0.02;

fn simulation(gravity: f64) -> Simulation {
    let (mut sim, mut world) = (Simulation::new(Rate::hz(50).unwrap()), PhysicsWorld::new());
    world.gravity = Vector::Y * gravity;
    sim.insert_resource(Physics::new(world)).unwrap();
    sim.add_system(PhysicsSystem).unwrap();
    sim
}

fn world(sim: &mut Simulation) -> &mut PhysicsWorld {
    sim.resource_mut::<Physics>().unwrap().world_mut()
}

fn add(sim: &mut Simulation, at: [f64; 3], body: RigidBodyBuilder, collider: ColliderBuilder) -> NodeId {
    let (handle, _) = world(sim).insert(body, collider);
    sim.spawn(Node::unnamed().at(at).with(Body::new(handle))).unwrap()
}

/// A ball that goes a metre along +X in each step.
fn ball(sim: &mut Simulation, at: [f64; 3]) -> NodeId {
    add(sim, at, RigidBodyBuilder::dynamic().linvel(Vector::X / DT), ColliderBuilder::ball(0.1))
}

/// A chassis that rolls along −Z on level ground, and one of its wheels, whose radius is 0.3 m.
fn car(sim: &mut Simulation, speed: f64) -> (NodeId, NodeId) {
    add(sim, [0.0, -1.0, 0.0], RigidBodyBuilder::fixed(), ColliderBuilder::cuboid(500.0, 1.0, 500.0));
    let body = RigidBodyBuilder::dynamic().linvel(Vector::NEG_Z * speed);
    let chassis = add(sim, [0.0, 0.56, 0.0], body, ColliderBuilder::cuboid(0.6, 0.2, 1.0).mass(200.0));
    let wheels = [[-0.7, -0.8], [0.7, -0.8], [-0.7, 0.8], [0.7, 0.8]]
        .map(|[x, z]| (sim.spawn(Node::unnamed().under(chassis)).unwrap(), [x, 0.0, z]));
    sim.attach(chassis, Vehicle::new(wheels.map(|(node, at)| Wheel::new(node, at, 0.3).driven()))).unwrap();
    (chassis, wheels[0].0)
}

fn run(sim: &mut Simulation, steps: usize) {
    (0..steps).for_each(|_| sim.step());
    assert_eq!(sim.draw().errors().len(), 0);
}

/// A quarter turn about +Y, which takes +X to −Z, and then 100 m along +X.
fn portal() -> Transform {
    Transform::at([100.0, 0.0, 0.0]).turned([0.0, std::f64::consts::FRAC_PI_2, 0.0])
}

fn position(sim: &Simulation, node: NodeId) -> [f64; 3] {
    sim.world_transform(node).unwrap().position()
}

#[track_caller]
fn assert_near(found: [f64; 3], expected: [f64; 3], within: f64) {
    assert!(Vector::from_array(found).distance(Vector::from_array(expected)) < within, "{found:?} is not {expected:?}");
}
