//! What a level costs the hash and the recorder, and what a rollback costs beside rapier's own.

use crate::Outcome;
use crate::timing::{Contender, Job, Prepared, race};
use evenstep::{Node, Rate, Recorder, Simulation, Solid};
use evenstep_rapier::rapier::prelude::*;
use evenstep_rapier::{Body, Physics, PhysicsSystem};
use std::hint::black_box;

/// What stands still, away from the balls.
#[derive(Clone, Copy, Debug)]
enum Level {
    Empty,
    /// One mesh of 50,000.
    Triangles,
    /// 5,000 colliders.
    Boxes,
    /// 5,000 nodes, each with a `Solid` and a fixed body.
    BoxNodes,
}

/// Balls that never come to rest, on a floor.
fn world_of(balls: usize) -> (PhysicsWorld, Vec<RigidBodyHandle>) {
    let mut world = PhysicsWorld::new();
    world.integration_parameters.dt = 0.02;
    world.colliders.insert(ColliderBuilder::cuboid(100.0, 0.5, 100.0));
    let ball = |number: usize| {
        let at = Vector::new((number % 15) as f64 * 1.5, 1.0, (number / 15) as f64 * 1.5);
        let body = RigidBodyBuilder::dynamic().translation(at).angvel(Vector::Y).can_sleep(false);
        world.insert(body, ColliderBuilder::ball(0.5)).0
    };
    let handles = (0..balls).map(ball).collect();
    (world, handles)
}

fn simulation_of(balls: usize, level: Level) -> Outcome<Simulation> {
    let ((mut world, handles), mut sim) = (world_of(balls), Simulation::new(Rate::hz(50)?));
    for handle in handles {
        sim.spawn(Node::unnamed().at(world.bodies[handle].translation().to_array()).with(Body::new(handle)))?;
    }
    let places = |count| (0..count).map(|at| Vector::new(f64::from(at % 200) * 3.0, -20.0, f64::from(at / 200) * 3.0));
    let cube = || ColliderBuilder::cuboid(0.5, 0.5, 0.5);
    match level {
        Level::Empty => {}
        Level::Triangles => {
            let corners = places(50_000).flat_map(|at| [at, at + Vector::Z, at + Vector::X]).collect();
            let triangles = (0..50_000).map(|number| [0, 1, 2].map(|corner| 3 * number + corner)).collect();
            world.colliders.insert(ColliderBuilder::trimesh(corners, triangles)?);
        }
        Level::Boxes => places(5_000).for_each(|at| _ = world.colliders.insert(cube().translation(at))),
        Level::BoxNodes => {
            for at in places(5_000) {
                let (handle, _) = world.insert(RigidBodyBuilder::fixed().translation(at), cube());
                sim.spawn(Node::unnamed().at(at.to_array()).with(Body::new(handle)).with(Solid::cuboid([0.5; 3])))?;
            }
        }
    }
    sim.insert_resource(Physics::new(world))?;
    sim.add_system(PhysicsSystem)?;
    (0..20).for_each(|_| sim.step());
    Ok(sim)
}

/// A step in which the game reaches into the world, as it does to apply a force.
fn play(sim: &mut Simulation) {
    sim.step_with(|step| {
        black_box(step.resource_mut::<Physics>().map(Physics::world_mut));
        Ok(())
    });
}

pub fn levels() -> Outcome<String> {
    const BALLS: usize = 10;
    const LEVELS: [Level; 4] = [Level::Empty, Level::Triangles, Level::Boxes, Level::BoxNodes];
    let hash = |sim: &mut Simulation| _ = black_box(sim.hash().expect("a world serialises"));
    let mut jobs = Vec::new();
    for level in LEVELS {
        let mut recorded = simulation_of(BALLS, level)?;
        recorded.record(Recorder::new(std::io::sink()).keyframe_every(0))?;
        jobs.push(Prepared { value: simulation_of(BALLS, level)?, prepare: play, timed: hash });
        jobs.push(Prepared { value: simulation_of(BALLS, level)?, prepare: |_| (), timed: play });
        jobs.push(Prepared { value: recorded, prepare: |_| (), timed: play });
    }
    let times = race(&mut Vec::from_iter(jobs.iter_mut().map(|job| job as &mut dyn Contender)));
    let lines = LEVELS.iter().zip(times.chunks(3)).map(|(level, own)| {
        let [hash, step, recorded] = [0, 1, 2].map(|job| 1e6 * own[job].step());
        format!(
            "levels, {level:?}: a hash takes {hash:.1} µs, {:.2}× that of none; a step {step:.0} µs, or {recorded:.0} if recorded",
            own[0].step() / times[0].step()
        )
    });
    Ok(Vec::from_iter(lines).join("\n"))
}

/// Rapier's world is not `Clone`, so its user copies the fields that are state.
fn copy_of(world: &PhysicsWorld) -> PhysicsWorld {
    PhysicsWorld {
        gravity: world.gravity,
        integration_parameters: world.integration_parameters,
        islands: world.islands.clone(),
        broad_phase: world.broad_phase.clone(),
        narrow_phase: world.narrow_phase.clone(),
        bodies: world.bodies.clone(),
        colliders: world.colliders.clone(),
        impulse_joints: world.impulse_joints.clone(),
        multibody_joints: world.multibody_joints.clone(),
        soft_bodies: world.soft_bodies.clone(),
        ..PhysicsWorld::new()
    }
}

pub fn rollback() -> Outcome<String> {
    const BALLS: usize = 200;
    const STEPS: usize = 8;
    let (mut sim, mut world) = (simulation_of(BALLS, Level::Empty)?, world_of(BALLS).0);
    (0..20).for_each(|_| world.step());
    let (snapshot, kept) = (sim.snapshot(), copy_of(&world));
    (0..STEPS).for_each(|_| sim.step());
    let times = race(&mut [
        &mut Job(|| {
            sim.roll_back(&snapshot).expect("it is the simulation's own");
            (0..STEPS).for_each(|_| sim.step());
        }),
        &mut Job(|| {
            world = copy_of(&kept);
            (0..STEPS).for_each(|_| world.step());
        }),
    ]);
    Ok(format!(
        "rollback: {STEPS} steps of {BALLS} bodies take {:.0} µs, {:.2}× rapier's own clone and steps",
        1e6 * times[0].step(),
        times[0].step() / times[1].step()
    ))
}
