//! Bodies follow a jump at once, with all that has a direction.

use crate::*;

#[test]
fn a_velocity_given_after_a_warp_is_not_turned_by_it() {
    let mut sim = with_gravity(0.0);
    let (walker, handle) = still_ball(&mut sim, [0.0; 3]);
    sim.on_step(Priority::FORCES, move |step| {
        let ahead = step.world_transform(walker).unwrap().direction([0.0, 0.0, -5.0]);
        world(step).bodies[handle].set_linvel(Vector::from_array(ahead), true);
        Ok(())
    });
    steps(&mut sim, 5);
    sim.warp(walker, Transform::IDENTITY.turned([0.0, PI, 0.0])).unwrap();
    sim.step();
    assert!(velocity(&sim, walker).z > 4.9, "it faces +Z and goes {}", velocity(&sim, walker));
}

#[test]
fn a_ray_at_the_forces_priority_finds_the_ground_after_an_origin_shift() {
    let mut sim = with_gravity(9.81);
    floor(&mut sim, RigidBodyBuilder::fixed());
    let probe = sim.spawn(Node::new("probe").at([0.0, 1.0, 0.0])).unwrap();
    steps(&mut sim, 2);
    sim.on_step(Priority::FORCES, move |step| {
        let ray = Ray::new(at(step, probe), Vector::NEG_Y);
        assert!(world(step).cast_ray(&ray, 5.0, true, QueryFilter::default()).is_some(), "step {}", step.number());
        Ok(())
    });
    sim.step();
    sim.warp_all(Transform::at([1000.0, 0.0, 0.0])).unwrap();
    sim.step();
}

#[test]
fn a_warp_of_the_whole_scene_moves_soft_bodies() {
    let mut sim = with_gravity(0.0);
    let rope = world(&mut sim).insert_soft_body(SoftBodyBuilder::rope(Vector::ZERO, Vector::X, 4));
    sim.step();
    sim.warp_all(Transform::at([1000.0, 0.0, 0.0])).unwrap();
    sim.step();
    let end = world(&mut sim).soft_bodies[rope].particle_position(0);
    assert!((end.x - 1000.0).abs() < 0.01, "it is at {end}");
}

#[test]
fn a_warp_turns_a_standing_force() {
    let mut sim = with_gravity(0.0);
    let (ship, handle) = still_ball(&mut sim, [0.0; 3]);
    world(&mut sim).bodies[handle].add_force(Vector::X, true);
    steps(&mut sim, 50);
    sim.warp_all(Transform::IDENTITY.turned([0.0, FRAC_PI_2, 0.0])).unwrap();
    steps(&mut sim, 50);
    assert!(velocity(&sim, ship).distance(Vector::NEG_Z * 2.0) < 1e-6, "{}", velocity(&sim, ship));
}

#[test]
fn an_impulse_or_a_kinematic_target_in_the_step_of_a_jump_acts_in_the_new_place() {
    let mut sim = with_gravity(0.0);
    let (ball, pushed) = still_ball(&mut sim, [0.0; 3]);
    let lift = RigidBodyBuilder::kinematic_position_based();
    let (lift, led) = add_body(&mut sim, lift, ColliderBuilder::ball(0.1), [0.0, 9.0, 0.0]);
    sim.step();
    sim.teleport(ball, [100.0, 0.0, 0.0]).unwrap();
    sim.teleport(lift, [100.0, 9.0, 0.0]).unwrap();
    // Through its centre in the new place, so that it does not spin.
    world(&mut sim).bodies[pushed].apply_impulse_at_point(Vector::Y, Vector::X * 100.0, true);
    world(&mut sim).bodies[led].set_next_kinematic_translation(Vector::new(101.0, 9.0, 0.0));
    sim.step();
    assert_eq!((velocity(&sim, ball), sim.get::<Body>(ball).unwrap().angular_velocity()), (Vector::Y, [0.0; 3]));
    assert!(at(&sim, lift).distance(Vector::new(101.0, 9.0, 0.0)) < 1e-9);
}
