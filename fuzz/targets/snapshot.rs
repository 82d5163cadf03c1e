//! A save that is not trusted is refused, or else it restores, steps, draws and hashes.
#![no_main]

use evenstep::{LoadOptions, Motion, Node, Simulation, Snapshot};
use evenstep_fuzz::{MEMORY_LIMIT, every_rig, sealed, seed, unsealed};
use evenstep_rapier::rapier::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder};
use evenstep_rapier::{Bodies, Body, Character, Physics, PhysicsSystem, Vehicle, Wheel};
use evenstep_scenario::Controls;
use std::sync::{LazyLock, Mutex};

/// Adds a lift with a character who holds a box, and a vehicle.
fn add_bodies(sim: &mut Simulation<Controls>) -> evenstep::Result {
    let (led, cube) = (RigidBodyBuilder::kinematic_position_based, || ColliderBuilder::cuboid(0.5, 0.5, 0.5));
    sim.spawn_body(Node::unnamed().with(Motion::linear([0.0, 1.0, 0.0])), led(), cube())?;
    let hero = Node::unnamed().at([0.0, 1.4, 0.0]).with(Character::new().walk([0.1, 0.0, 0.0]));
    let hero = sim.spawn_body(hero, led(), ColliderBuilder::capsule_y(0.5, 0.3))?;
    let cargo = sim.spawn_body(Node::unnamed(), RigidBodyBuilder::dynamic(), cube())?;
    sim.hold(cargo, hero)?;
    let car = sim.spawn_body(Node::unnamed().at([0.9, 0.9, 0.0]), RigidBodyBuilder::dynamic(), cube())?;
    let wheel = Wheel::new(sim.spawn(Node::unnamed().under(car))?, [-0.5, 0.0, 0.0], 0.3).driven();
    sim.attach(car, Vehicle::new([wheel]))
}

/// The game, and the state that each input is loaded over.
static GAME: LazyLock<Mutex<(Simulation<Controls>, Snapshot)>> = LazyLock::new(|| {
    let (mut sim, mut saves) = (every_rig(), Vec::new());
    sim.insert_resource(Physics::new(PhysicsWorld::new())).unwrap();
    sim.add_system(PhysicsSystem).unwrap();
    (0..282).for_each(|_| sim.step());
    saves.push(sim.snapshot());
    // Without the rigs, most mutations land on physics.
    sim.despawn_all_except(&[]).unwrap();
    add_bodies(&mut sim).unwrap();
    let start = sim.snapshot();
    add_bodies(&mut sim).unwrap();
    let first = sim.iter::<Body>().next().unwrap().0;
    sim.teleport(first, [0.0, -9.0, 0.0]).unwrap();
    (0..5).for_each(|_| sim.step());
    saves.extend([start.clone(), sim.snapshot()]);
    seed("snapshot", saves.iter().map(|save| unsealed(&save.to_bytes().unwrap())));
    Mutex::new((sim, start))
});

libfuzzer_sys::fuzz_target!(init: LazyLock::force(&GAME), |input: &[u8]| {
    let (sim, start) = &mut *GAME.lock().unwrap();
    let options = LoadOptions::untrusted().memory_limit(MEMORY_LIMIT);
    if let Ok((snapshot, _)) = sim.load_save(&sealed(b"EVENSNAP\x01\0\0\0", input), options) {
        sim.restore(&snapshot).unwrap();
        for _ in 0..3 {
            sim.step();
            sim.draw_at(0.5);
        }
        _ = sim.hash();
        sim.restore(start).unwrap();
    }
});
