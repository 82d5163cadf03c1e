//! Prints the hashes of physics that must be the same on every platform. On wasm32 they are read through `hash`.
//! With `--exception` it prints that of physics that is known to depend on the C library.

use crate::physics::rapier::prelude::*;
use crate::physics::{Bodies, Body, Character, Physics, PhysicsSystem, with_even_limits};
use evenstep::{Error, Motion, Node, NodeId, Rate, Result, Simulation, StateHash};

type Build = fn(&mut Simulation) -> Result;

const RUNS: [Build; 5] = [uneven_limits, multibody, trimesh, character, nudged];

/// Limits that have not been evened out.
const EXCEPTION: Build = |sim| chain(sim, |world, [from, to], hinge| _ = world.insert_impulse_joint(from, to, hinge));

fn xy(x: Real, y: Real) -> Vector {
    Vector::X * x + Vector::Y * y
}

fn world(sim: &mut Simulation) -> Result<&mut PhysicsWorld> {
    sim.resource_mut().map(Physics::world_mut).ok_or(Error::MissingResource("physics"))
}

fn ball(sim: &mut Simulation, body: RigidBodyBuilder, at: [f64; 2]) -> Result<RigidBodyHandle> {
    let node = sim.spawn_body(Node::new("ball").at_2d(at), body, ColliderBuilder::ball(0.2))?;
    sim.try_get(node).map(Body::handle)
}

/// A chain of three links from a post, each on a hinge that stops at −0.7 and at 0.4.
fn chain(sim: &mut Simulation, join: fn(&mut PhysicsWorld, [RigidBodyHandle; 2], GenericJoint)) -> Result {
    let mut hinge = GenericJointBuilder::new(JointAxesMask::LOCKED_REVOLUTE_AXES).local_anchor2(xy(0.0, 1.0)).build();
    hinge.set_limits(JointAxis::AngX, [-0.7, 0.4]);
    let mut last = ball(sim, RigidBodyBuilder::fixed(), [0.0; 2])?;
    for y in [-1.0, -2.0, -3.0] {
        let link = ball(sim, RigidBodyBuilder::dynamic().linvel(Vector::ONE * 9.0), [0.0, y])?;
        join(world(sim)?, [last, link], hinge);
        last = link;
    }
    world(sim)?.bodies[last].add_force(Vector::ONE, true);
    Ok(())
}

fn uneven_limits(sim: &mut Simulation) -> Result {
    chain(sim, |world, [from, to], hinge| _ = world.insert_impulse_joint(from, to, with_even_limits(hinge)))
}

fn multibody(sim: &mut Simulation) -> Result {
    chain(sim, |world, [from, to], hinge| _ = world.insert_multibody_joint(from, to, with_even_limits(hinge)))
}

/// Balls, a box and a convex hull that tumble over a row of bumps.
fn trimesh(sim: &mut Simulation) -> Result {
    let depth = Vector::ONE - xy(1.0, 1.0);
    let (mut corners, mut triangles) = (Vec::new(), Vec::new());
    for column in 0..20_u16 {
        let top = xy(Real::from(column) - 10.0, Real::from(column * 7 % 5) / 10.0);
        corners.extend(if DIM == 3 { [top + depth * 9.0, top - depth * 9.0] } else { [top - Vector::Y * 3.0, top] });
        let first = 2 * u32::from(column);
        triangles.extend(
            (column < 19)
                .then_some([[first, first + 2, first + 1], [first + 1, first + 2, first + 3]])
                .into_iter()
                .flatten(),
        );
    }
    let mesh = ColliderBuilder::trimesh(corners, triangles).map_err(|error| Error::Other(error.to_string()))?;
    sim.spawn_body(Node::unnamed(), RigidBodyBuilder::fixed(), mesh)?;
    for x in [-3.1, 0.2, 2.7] {
        ball(sim, RigidBodyBuilder::dynamic().linvel(xy(2.0, 0.0)), [x, 1.0])?;
    }
    let hull = ColliderBuilder::convex_hull(&[Vector::ZERO, xy(0.9, 0.1), xy(0.2, 0.7), Vector::splat(0.6)]);
    let hull = hull.ok_or(Error::Unavailable("the points have no hull."))?;
    // Rapier would work out the hull's inertia with the C library, so it is given that of a ball.
    let hull = hull.mass_properties(MassProperties::from_ball(1.0, 0.4));
    sim.spawn_body(Node::unnamed().at_2d([5.0, 2.0]), RigidBodyBuilder::dynamic(), hull)?;
    let cube = ColliderBuilder::new(SharedShape::new(Cuboid::new(Vector::splat(0.4))));
    sim.spawn_body(Node::unnamed().at_2d([-6.0, 2.0]).rotated_2d(0.3), RigidBodyBuilder::dynamic(), cube).map(drop)
}

/// A character that walks off a platform which rises and tilts, and over the bumps.
fn character(sim: &mut Simulation) -> Result {
    trimesh(sim)?;
    let mut spawn = |node: Node, shape| -> Result<NodeId> {
        sim.spawn_body(node, RigidBodyBuilder::kinematic_position_based(), shape)
    };
    let slab = ColliderBuilder::new(SharedShape::new(Cuboid::new(Vector::ONE - xy(0.0, 0.9))));
    let platform = spawn(Node::unnamed().at_2d([-5.0, 3.0]).authority(evenstep::Authority::Kinematic), slab)?;
    let hero = spawn(Node::unnamed().at_2d([-5.5, 4.0]), ColliderBuilder::capsule_y(0.5, 0.3))?;
    sim.attach(platform, Motion::linear([0.0, 0.5, 0.0]).with_angular_velocity([0.0, 0.0, 0.2]))?;
    sim.attach(hero, Character::new().walk(xy(2.0, 0.0).to_array()))
}

/// It shows that the hash can differ.
fn nudged(sim: &mut Simulation) -> Result {
    sim.nudge_in(50, "ball");
    uneven_limits(sim)
}

fn run(build: Build) -> Result<StateHash> {
    let (mut sim, mut hash) = (Simulation::new(Rate::hz(50)?), StateHash::default());
    sim.insert_resource(Physics::new(PhysicsWorld::new()))?;
    sim.add_system(PhysicsSystem)?;
    build(&mut sim)?;
    for _ in 0..200 {
        sim.step();
        hash = hash.then(sim.hash()?);
    }
    sim.draw().errors().first().cloned().map_or(Ok(hash), Err)
}

/// The hash of one run, or 0 if it fails.
#[cfg(target_arch = "wasm32")]
#[allow(unsafe_code, reason = "a wasm export needs its name, and nothing else has this one")]
#[unsafe(no_mangle)]
pub extern "C" fn hash(number: usize) -> u64 {
    RUNS.get(number).and_then(|&build| run(build).ok()).map_or(0, StateHash::to_bits)
}

pub fn main() -> Result {
    let runs = if std::env::args().any(|argument| argument == "--exception") { &[EXCEPTION][..] } else { &RUNS };
    runs.iter().try_for_each(|&build| run(build).map(|hash| println!("{hash}")))
}
