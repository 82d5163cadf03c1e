//! Everything happens in the XY plane, which all three rapiers have.

mod characters;
mod events;
mod everyday;
mod state;

use crate::physics::rapier::prelude::*;
use crate::physics::*;
use evenstep::{Authority, ErrorKind, Motion, Node, NodeId, Priority, Rate, Scene, Simulation, Transform};

const GRAVITY: f64 = 10.0;

fn xy(x: f64, y: f64) -> [f64; DIM] {
    std::array::from_fn(|axis| [x, y, 0.0][axis])
}

/// Rapier's number is `f64` in one of the three crates.
#[allow(clippy::unnecessary_cast)]
fn real(number: f64) -> Real {
    number as Real
}

fn vector(x: f64, y: f64) -> Vector {
    Vector::from_array(xy(x, y).map(real))
}

fn slab(half_width: f64, half_height: f64) -> ColliderBuilder {
    let half = std::array::from_fn(|axis| real([half_width, half_height, half_width][axis]));
    ColliderBuilder::new(SharedShape::new(Cuboid::new(Vector::from_array(half))))
}

fn with_hooks(gravity: f64, hooks: impl Hooks) -> Simulation {
    let mut sim = Simulation::new(Rate::hz(50).unwrap());
    sim.insert_resource(Physics::new(PhysicsWorld { gravity: vector(0.0, -gravity), ..PhysicsWorld::new() })).unwrap();
    sim.add_system(PhysicsSystem::with_hooks(hooks)).unwrap();
    sim
}

fn simulation(gravity: f64) -> Simulation {
    with_hooks(gravity, ())
}

fn fixed(scene: &mut Scene, at: [f64; 2], shape: ColliderBuilder) -> NodeId {
    scene.spawn_body(Node::unnamed().at_2d(at), RigidBodyBuilder::fixed(), shape).unwrap()
}

/// Its top is at y = 0.
fn floor(scene: &mut Scene) -> NodeId {
    fixed(scene, [0.0, -0.5], slab(20.0, 0.5))
}

/// Of radius 0.25 and 2 kg.
fn ball(scene: &mut Scene, at: [f64; 2], [x, y]: [f64; 2]) -> NodeId {
    let body = RigidBodyBuilder::dynamic().linvel(vector(x, y));
    scene.spawn_body(Node::unnamed().at_2d(at), body, ColliderBuilder::ball(0.25).mass(2.0)).unwrap()
}

/// A capsule 1.6 m high, whose node is 0.81 m above what it stands on.
fn hero(scene: &mut Scene, [x, feet]: [f64; 2]) -> NodeId {
    let node = Node::new("hero").at_2d([x, feet + 0.81]).with(Character::new());
    scene.spawn_body(node, RigidBodyBuilder::kinematic_position_based(), ColliderBuilder::capsule_y(0.5, 0.3)).unwrap()
}

fn run(sim: &mut Simulation, steps: usize) {
    (0..steps).for_each(|_| sim.step());
    assert_eq!(sim.draw().errors().first(), None);
    assert_eq!(sim.frame().conflicts().first(), None);
}

fn place(scene: &Scene, node: NodeId) -> [f64; 2] {
    let [x, y, _] = scene.world_transform(node).unwrap().position();
    [x, y]
}

#[track_caller]
fn assert_near(found: [f64; 2], expected: [f64; 2], within: f64) {
    let is_near = found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < within);
    assert!(is_near, "{found:?} is not {expected:?}");
}
