//! A hash does not read the level again, and yet sees every change to it.

use crate::*;

fn mesh(height: f64) -> SharedShape {
    SharedShape::trimesh(vec![Vector::ZERO, Vector::X, Vector::new(0.0, height, 1.0)], vec![[0, 1, 2]]).unwrap()
}

/// A mesh, a box, a fixed body with a ball and one with nothing, all far from a ball that moves.
fn level(friction: f64) -> Simulation {
    let mut sim = simulation(0.0);
    let still = world(&mut sim);
    still.colliders.insert(ColliderBuilder::new(mesh(1.0)));
    still.colliders.insert(ColliderBuilder::cuboid(1.0, 1.0, 1.0).friction(friction));
    still.insert(RigidBodyBuilder::fixed(), ColliderBuilder::ball(1.0));
    still.insert(RigidBodyBuilder::fixed(), ColliderBuilder::ball(1.0));
    still.bodies.insert(RigidBodyBuilder::fixed());
    ball(&mut sim, [0.0, 100.0, 0.0]);
    run(&mut sim, 3);
    sim
}

fn collider(world: &mut PhysicsWorld, index: u32) -> &mut Collider {
    world.colliders.get_unknown_gen_mut(index).unwrap().0
}

fn body(world: &PhysicsWorld, index: u32) -> RigidBodyHandle {
    world.bodies.get_unknown_gen(index).unwrap().1
}

const CHANGES: [fn(&mut PhysicsWorld); 15] = [
    |world| collider(world, 1).set_friction(0.5_f64.next_up()),
    |world| collider(world, 1).user_data = 1,
    |world| collider(world, 1).set_translation(Vector::X * 5e-324),
    |world| collider(world, 0).set_shape(mesh(1.0_f64.next_up())),
    |world| collider(world, 3).shape_mut().as_ball_mut().unwrap().radius = 1.0_f64.next_up(),
    |world| world.colliders.iter_mut().nth(2).unwrap().1.set_sensor(true),
    |world| _ = world.colliders.insert(ColliderBuilder::ball(1.0)),
    |world| _ = world.remove_collider(world.colliders.get_unknown_gen(3).unwrap().1),
    |world| world.bodies.get_unknown_gen_mut(1).unwrap().0.set_translation(Vector::X * 1e-300, false),
    |world| _ = world.remove_body(body(world, 1)),
    |world| _ = world.remove_body(body(world, 2)),
    |world| {
        let probe = world.bodies.insert(RigidBodyBuilder::fixed());
        world.remove_body(probe);
    },
    |world| world.gravity.y = 5e-324,
    // Neither of these leaves anything on rapier's lists of changes.
    |world| world.colliders = crate::world(&mut level(0.5_f64.next_up())).colliders.clone(),
    |world| {
        collider(world, 1).set_friction(0.5_f64.next_up());
        world.step();
    },
];

#[test]
fn one_bit_of_anything_still_changes_the_hash_as_if_it_had_never_been_hashed() {
    for (number, change) in CHANGES.into_iter().enumerate() {
        for steps in [0, 2] {
            let [mut hashed, mut fresh, mut unchanged] = [(); 3].map(|()| level(0.5));
            assert_eq!(hashed.hash(), unchanged.hash());
            change(world(&mut hashed));
            change(world(&mut fresh));
            // A snapshot takes the digests along.
            let snapshot = hashed.snapshot();
            [&mut hashed, &mut fresh, &mut unchanged].into_iter().for_each(|sim| run(sim, steps));
            assert_ne!(hashed.hash(), unchanged.hash(), "change {number}, after {steps} steps");
            assert_eq!(hashed.hash(), fresh.hash(), "change {number}, after {steps} steps");
            hashed.restore(&snapshot).unwrap();
            run(&mut hashed, steps);
            assert_eq!(hashed.hash(), fresh.hash(), "change {number}, restored, after {steps} steps");
        }
    }
}

#[test]
fn a_second_change_before_the_next_step_is_seen_too() {
    let mut sim = level(0.5);
    let hashes = [0.6, 0.7, 0.6].map(|friction| {
        collider(world(&mut sim), 1).set_friction(friction);
        sim.hash().unwrap()
    });
    assert!(hashes[0] != hashes[1] && hashes[0] == hashes[2]);
}
