use crate::*;
use evenstep::{Authority, Motion};

#[test]
fn a_body_goes_on_from_a_teleport_or_a_correction_with_its_velocity() {
    for cut in [true, false] {
        let mut sim = simulation(0.0);
        let ball = ball(&mut sim, [0.0; 3]);
        run(&mut sim, 3);
        let to = [0.0, 7.0, 0.0];
        if cut { sim.teleport(ball, to) } else { sim.correct(ball, to, [0.0, 0.0, 0.0, 1.0]) }.unwrap();
        run(&mut sim, 2);
        assert_near(position(&sim, ball), [2.0, 7.0, 0.0], 1e-9);
    }
}

#[test]
fn a_warp_turns_the_velocities_of_the_bodies_that_it_names_and_no_others() {
    for (named, steps) in [(1, 0), (1, 3), (2, 3), (3, 0), (3, 3)] {
        let mut sim = simulation(0.0);
        let balls = [0.0, 1.0, 2.0].map(|y| ball(&mut sim, [0.0, y, 0.0]));
        let handle = sim.get::<Body>(balls[0]).unwrap().handle();
        world(&mut sim).bodies[handle].set_angvel(Vector::X, true);
        run(&mut sim, steps);
        match named {
            1 => sim.warp(balls[0], portal()),
            2 => sim.warp_many(&balls[..2], portal()),
            _ => sim.warp_all(portal()),
        }
        .unwrap();
        run(&mut sim, 2);
        for (place, ball) in balls.into_iter().enumerate() {
            let (gone, y) = (steps as f64 + 2.0, place as f64);
            assert_near(position(&sim, ball), if place < named { [100.0, y, -gone] } else { [gone, y, 0.0] }, 1e-9);
        }
        assert_near(sim.get::<Body>(balls[0]).unwrap().angular_velocity(), [0.0, 0.0, -1.0], 1e-9);
    }
}

#[test]
fn a_warp_of_the_scene_takes_gravity_and_colliders_that_have_no_node() {
    let mut sim = simulation(-10.0);
    world(&mut sim).insert(RigidBodyBuilder::fixed(), ColliderBuilder::cuboid(2.0, 1.0, 2.0));
    let ball = add(&mut sim, [0.0, 3.0, 0.0], RigidBodyBuilder::dynamic(), ColliderBuilder::ball(0.5));
    run(&mut sim, 2);
    sim.warp_all(Transform::at([100.0, 0.0, 0.0]).turned([std::f64::consts::PI, 0.0, 0.0])).unwrap();
    run(&mut sim, 100);
    assert_near(position(&sim, ball), [100.0, -1.5, 0.0], 0.01);
}

#[test]
fn a_reparented_body_keeps_its_way_through_the_world() {
    for parent_is_a_body in [false, true] {
        let mut sim = simulation(0.0);
        let child = ball(&mut sim, [0.0; 3]);
        let parent = if parent_is_a_body {
            ball(&mut sim, [0.0, 5.0, 0.0])
        } else {
            sim.spawn(Node::unnamed().transform(portal()).with(Motion::linear([0.0, 9.0, 0.0]))).unwrap()
        };
        run(&mut sim, 2);
        sim.reparent(child, Some(parent)).unwrap();
        run(&mut sim, 3);
        assert_near(position(&sim, child), [5.0, 0.0, 0.0], 1e-9);
    }
}

#[test]
fn a_refused_or_disabled_body_is_frozen_and_resumes() {
    for (refused, dynamic) in [(true, true), (false, true), (true, false), (false, false)] {
        let mut sim = simulation(0.0);
        let body = if dynamic { RigidBodyBuilder::dynamic() } else { RigidBodyBuilder::kinematic_velocity_based() };
        let ball = add(&mut sim, [0.0; 3], body.linvel(Vector::X / DT), ColliderBuilder::ball(0.1));
        let allow = |sim: &mut Simulation, allowed: bool| match refused {
            true => sim.set_authority(ball, if allowed { Authority::Physics } else { Authority::Manual }).unwrap(),
            false => sim.set_enabled(ball, allowed).unwrap(),
        };
        run(&mut sim, 2);
        allow(&mut sim, false);
        (0..5).for_each(|_| sim.step());
        assert_eq!(sim.draw().conflicts().len(), usize::from(refused && dynamic));
        assert_near(position(&sim, ball), [2.0, 0.0, 0.0], 1e-9);
        allow(&mut sim, true);
        run(&mut sim, 2);
        assert_near(position(&sim, ball), [4.0, 0.0, 0.0], 1e-9);
    }
}

#[test]
fn a_despawn_removes_the_body_even_before_its_first_step() {
    for steps in [0, 2] {
        let mut sim = simulation(0.0);
        let [gone, _] = [0.0, 1.0].map(|y| ball(&mut sim, [0.0, y, 0.0]));
        run(&mut sim, steps);
        sim.despawn(gone).unwrap();
        run(&mut sim, 1);
        assert_eq!((world(&mut sim).bodies.len(), world(&mut sim).colliders.len()), (1, 1));
    }
}

#[test]
fn a_handle_that_is_not_in_the_world_is_an_error() {
    let mut sim = simulation(0.0);
    sim.spawn(Node::unnamed().with(Body::new(RigidBodyHandle::invalid()))).unwrap();
    sim.step();
    assert!(sim.draw().errors()[0].to_string().contains("handle"));
}

#[test]
fn a_game_that_steps_rapier_itself_can_teleport_between_the_push_and_the_pull() {
    let (mut sim, mut world) = (Simulation::new(Rate::hz(50).unwrap()), PhysicsWorld::new());
    (world.gravity, world.integration_parameters.dt) = (Vector::ZERO, DT);
    let (handle, _) = world.insert(RigidBodyBuilder::dynamic().linvel(Vector::X / DT), ColliderBuilder::ball(0.1));
    let ball = sim.spawn(Node::unnamed().with(Body::new(handle))).unwrap();
    for expected in [[1.0, 0.0, 0.0], [0.0, 9.0, 0.0], [1.0, 9.0, 0.0]] {
        sim.step_with(|step| {
            step.acting_as(evenstep::Authority::Physics, |step| {
                evenstep_rapier::push_bodies(&mut world.bodies, step)?;
                world.step();
                if step.number() == 2 {
                    step.teleport(ball, [0.0, 9.0, 0.0])?;
                }
                evenstep_rapier::pull_bodies(&world.bodies, step)
            })
        });
        assert_near(position(&sim, ball), expected, 1e-9);
    }
}

#[test]
fn a_force_goes_through_a_portal_with_a_body_that_is_held() {
    let mut sim = simulation(0.0);
    let node = add(&mut sim, [0.0; 3], RigidBodyBuilder::dynamic(), ColliderBuilder::ball(0.1));
    let handle = sim.get::<Body>(node).unwrap().handle();
    world(&mut sim).bodies[handle].add_force(Vector::X, true);
    sim.set_enabled(node, false).unwrap();
    run(&mut sim, 1);
    sim.warp(node, portal()).and(sim.set_enabled(node, true)).unwrap();
    assert_near(world(&mut sim).bodies[handle].user_force().to_array(), [0.0, 0.0, -1.0], 1e-12);
}
