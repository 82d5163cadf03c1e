use crate::support::*;

fn camera_on(sim: &mut Simulation, target: impl Into<Target>, avoid: Avoid) -> NodeId {
    sim.spawn(Node::unnamed().with(Orbit::new(target).with_distance(6.0)).with(avoid)).unwrap()
}

fn wall(sim: &mut Simulation) -> NodeId {
    sim.spawn(Node::unnamed().at([0.0, 0.0, 4.0]).with(Solid::cuboid([9.0, 9.0, 1.0]))).unwrap()
}

#[test]
fn the_ball_stops_its_margin_short_of_a_face_or_an_edge() {
    let edge = Transform::at([0.0, 0.0, 4.0]).turned([0.0, PI / 4.0, 0.0]);
    for (pose, surface) in
        [(Transform::at([0.0, 0.0, 4.0]).with_scale([1.0, 1.0, -2.0]), 2.0), (edge, 4.0 - 2f64.sqrt())]
    {
        let mut sim = at_hz(50);
        sim.spawn(Node::unnamed().transform(pose).with(Solid::cuboid([1.0; 3]))).unwrap();
        let camera = camera_on(&mut sim, [0.0; 3], Avoid::new(0.3).margin(0.2));
        run(&mut sim, 1);
        assert_near(position(&sim, camera), [0.0, 0.0, surface - 0.5], 1e-8);
    }
}

#[test]
fn the_targets_own_solids_are_left_out() {
    let mut sim = at_hz(50);
    let (target, shield) = (marker(&mut sim, [0.0; 3]), wall(&mut sim));
    sim.reparent(shield, Some(target)).unwrap();
    let camera = camera_on(&mut sim, target, Avoid::default());
    run(&mut sim, 1);
    assert_eq!(position(&sim, camera).z, 6.0);
}

#[test]
fn the_solids_of_a_groups_members_are_left_out() {
    // The wall's near face is at 3, and the ball and its margin take 0.3.
    for (is_member, distance) in [(true, 8.0), (false, 2.7)] {
        let mut sim = at_hz(50);
        let (fighter, rival, shield) = (marker(&mut sim, [0.0; 3]), marker(&mut sim, [0.0; 3]), wall(&mut sim));
        sim.reparent(shield, is_member.then_some(rival)).unwrap();
        let group = Group::by_distance().with_member(fighter, 1.0, 0.1).with_member(rival, 1.0, 0.1).limits(8.0, 8.0);
        let camera = sim.spawn(Node::unnamed().with(group).with(Avoid::default())).unwrap();
        run(&mut sim, 1);
        assert_close(position(&sim, camera).z, distance, 1e-8);
    }
}

#[test]
fn a_floor_that_the_target_stands_on_keeps_the_camera_above_it() {
    for (height, pitch) in [0.0, -0.001, 0.1].into_iter().flat_map(|height| [(height, -0.5), (height, 0.5)]) {
        let mut sim = at_hz(50);
        sim.spawn(Node::unnamed().at([0.0, -5.0, 0.0]).with(Solid::cuboid([50.0, 5.0, 50.0]))).unwrap();
        let camera = camera_on(&mut sim, [0.0, height, 0.0], Avoid::default());
        sim.update(camera, |orbit: Orbit| orbit.turn(0.0, pitch)).unwrap();
        run(&mut sim, 1);
        assert_close(position(&sim, camera).y, height + 6.0 * libm::sin(pitch).max(0.0), 1e-9);
    }
}

#[test]
fn it_pulls_in_at_once_and_eases_out_without_slowing_the_orbit() {
    for rate in [30, 240] {
        let mut sim = at_hz(rate);
        let camera = camera_on(&mut sim, [0.0; 3], Avoid::default().ease_out(0.5));
        run(&mut sim, 2);
        wall(&mut sim);
        run(&mut sim, 1);
        assert_close(position(&sim, camera).z, 2.7, 1e-8);
        sim.look(camera, PI, 0.0).unwrap();
        run(&mut sim, rate / 2);
        assert_near(position(&sim, camera), on_orbit(PI, 0.0, 6.0 - 3.3 * libm::exp(-1.0)), 1e-8);
    }
}

#[test]
fn a_thin_thing_may_pass_in_front_but_not_stay_there_or_be_entered() {
    // A post 0.2 m wide blocks a ball of radius 0.2 for 0.6 m of its way.
    for (speed, z, pulls_in) in [(6.0, 3.0, false), (1.0, 3.0, true), (6.0, 6.0, true)] {
        let mut sim = at_hz(50);
        let post = Node::unnamed().at([-1.0, 0.0, z]).with(Solid::cuboid([0.1, 5.0, 0.1]));
        sim.spawn(post.with(Motion::linear([speed, 0.0, 0.0]))).unwrap();
        let camera = camera_on(&mut sim, [0.0; 3], Avoid::default().ignore_briefer_than(0.25));
        sim.look(camera, 0.0, 0.0).unwrap();
        run(&mut sim, 1);
        let nearest = (0..300).map(|_| drawn(&sim.advance(millis(7)), camera).z).fold(6.0, f64::min);
        assert_eq!(nearest < 5.9, pulls_in, "{speed} m/s at {z}");
    }
}

/// Everything beyond z = 3.
struct Beyond;

impl Solids for Beyond {
    fn cast(&self, ball: &Ball<'_>, direction: [f64; 3], reach: f64) -> Option<f64> {
        Some((3.0 - ball.radius() - ball.centre()[2]) / direction[2]).filter(|hit| (0.0..=reach).contains(hit))
    }

    fn overlaps(&self, ball: &Ball<'_>) -> bool {
        ball.centre()[2] + ball.radius() > 3.0
    }
}

#[test]
fn lent_solids_stop_the_camera_in_the_step_and_in_the_frame() {
    let mut sim = at_hz(50);
    let camera = camera_on(&mut sim, [0.0; 3], Avoid::default());
    run(&mut sim, 1);
    assert_close(drawn(&sim.draw_among(&Beyond), camera).z, 2.7, 1e-12);
    assert_eq!([drawn(&sim.draw(), camera).z, position(&sim, camera).z], [6.0; 2]);
    sim.step_with(|step| {
        step.run_constraints_among(&Beyond);
        Ok(())
    });
    assert_close(position(&sim, camera).z, 2.7, 1e-12);
    sim.look(camera, 0.5, 0.0).unwrap();
    assert_close(drawn(&sim.draw_at_among(1.0, &Beyond), camera).z, 2.8 - 0.1 * libm::cos(0.5), 1e-12);
}

/// The nearest that a camera is drawn to any of 40 turned and scaled boxes, on a walk that weaves between them.
fn least_clearance(seed: u64, avoid: Option<Avoid>, by_mouse: bool) -> f64 {
    let (mut sim, mut random) = (at_hz(15), Random::new(seed));
    let walk = |time: f64| DVec3::new(5.0 * libm::sin(0.7 * time), libm::sin(time), 5.0 * libm::sin(0.45 * time));
    let clearance = |solid: &Transform, point: DVec3| {
        let local = DQuat::from_array(solid.rotation()).conjugate() * (point - DVec3::from(solid.position()));
        (local.abs() - DVec3::from(solid.scale()).abs()).max(DVec3::ZERO).length()
    };
    let mut solids = Vec::new();
    while solids.len() < 40 {
        let [at, turn, scale] = [7.0, 3.0, 2.0].map(|reach| random_vector(&mut random, reach).to_array());
        let solid = Transform::at(at).turned(turn).with_scale(scale);
        if (0..130).all(|at| clearance(&solid, walk(f64::from(at) / 20.0)) > 0.5) {
            sim.spawn(Node::unnamed().transform(solid).with(Solid::cuboid([1.0; 3]))).unwrap();
            solids.push(solid);
        }
    }
    let target = marker(&mut sim, [0.0; 3]);
    sim.on_step(Priority::KINEMATICS, move |step| {
        let at = walk(step.time());
        step.set_position(target, at.to_array())
    });
    let camera = sim.spawn(Node::unnamed().with(Orbit::new(target).with_distance(5.0).spring(2.0))).unwrap();
    avoid.into_iter().for_each(|avoid| sim.attach(camera, avoid).unwrap());
    run(&mut sim, 1);
    let each = |_| {
        let (yaw, pitch) = (random.between(-0.02..0.12), random.between(-0.06..0.06));
        if by_mouse { sim.look(camera, yaw, pitch) } else { sim.update(camera, |orbit: Orbit| orbit.turn(yaw, pitch)) }
            .unwrap();
        let eye = drawn(&sim.advance(millis(13)), camera);
        solids.iter().map(|solid| clearance(solid, eye)).fold(f64::INFINITY, f64::min)
    };
    (0..450).map(each).fold(f64::INFINITY, f64::min)
}

#[test]
fn no_frame_of_a_walk_among_random_solids_is_inside_one() {
    let kinds = [Avoid::new(0.2).margin(0.0), Avoid::new(0.2).ease_out(0.4), Avoid::new(0.2).ignore_briefer_than(0.3)];
    for seed in 0..12 {
        let least = least_clearance(seed, Some(kinds[seed as usize % 3]), seed % 2 == 0);
        assert!(least > 0.1999, "seed {seed}: {least}");
    }
}

#[test]
fn the_same_walk_without_avoidance_does_enter_them() {
    assert!((0..4).all(|seed| least_clearance(seed, None, false) < 0.1));
}

#[test]
fn a_turned_solid_is_as_large_as_its_stretched_parent_makes_it() {
    // Stretched threefold along z, a cube reaches 3 m towards the target, or on its edge 3√2 m, as does the box round it.
    for (yaw, reach) in [(FRAC_PI_2, 3.0), (PI / 4.0, 3.0 * 2f64.sqrt())] {
        let mut sim = at_hz(50);
        let parent = sim.spawn(Node::unnamed().at([0.0, 0.0, 7.0]).scaled([1.0, 1.0, 3.0])).unwrap();
        let turned = Transform::IDENTITY.turned([0.0, yaw, 0.0]);
        sim.spawn(Node::unnamed().under(parent).transform(turned).with(Solid::cuboid([1.0; 3]))).unwrap();
        let camera = camera_on(&mut sim, [0.0; 3], Avoid::default());
        run(&mut sim, 1);
        assert_close(position(&sim, camera).z, 7.0 - reach - 0.3, 1e-8);
    }
}

#[test]
fn a_director_with_avoidance_stays_out_of_a_solid_between_its_shots() {
    for avoids in [true, false] {
        let mut sim = at_hz(10);
        sim.spawn(Node::unnamed().at([0.0, 0.0, 4.0]).with(Solid::cuboid([1.0; 3]))).unwrap();
        let shot =
            |x, priority| Node::unnamed().at([x, 0.0, 4.0]).with(LookAt::new([0.0; 3])).with(Shot::new(priority));
        sim.spawn(shot(-5.0, 0)).unwrap();
        let camera = sim.spawn(Node::unnamed().with(Director::new(Transition::over(1.0)))).unwrap();
        avoids.then(|| sim.attach(camera, Avoid::default()).unwrap());
        run(&mut sim, 1);
        sim.spawn(shot(5.0, 1)).unwrap();
        let inside = |eye: DVec3| (eye - DVec3::Z * 4.0).abs().max_element() < 1.0;
        assert_eq!((0..150).any(|_| inside(drawn(&sim.advance(millis(7)), camera))), !avoids);
    }
}
