//! Orbit, follow, the spring and look-at.

use crate::support::*;

const ORIGIN: [f64; 3] = [0.0; 3];

#[test]
fn an_orbit_sets_the_position_by_its_formula_and_nothing_else() {
    let camera = Transform::IDENTITY.turned([0.3, 0.0, 0.0]);
    let mut orbit = Orbit::new(Target::None).with_angles(7.0, 0.4).with_distance(3.0);
    let moved = orbit.step(camera, Transform::at([1.0, 2.0, 3.0]).turned([0.0, 1.0, 0.0]), 0.02).unwrap();
    assert_near(moved.position(), DVec3::new(1.0, 2.0, 3.0) + on_orbit(7.0, 0.4, 3.0), 1e-12);
    assert_eq!(moved.rotation(), camera.rotation());
}

#[test]
fn yaw_never_wraps_and_pitch_and_distance_are_clamped() {
    let orbit = Orbit::new(ORIGIN);
    assert_eq!(orbit.turn(100.0, 9.0).angles(), [100.0, FRAC_PI_2 - 0.001]);
    assert_eq!(orbit.with_angles(0.0, -9.0).angles(), [0.0, 0.001 - FRAC_PI_2]);
    assert_eq!(orbit.pitch_limits(0.0, 0.5).turn(0.0, 9.0).turn(0.0, -0.25).angles(), [0.0, 0.25]);
    assert_eq!(orbit.dolly(-5.0).distance(), 0.001);
    assert_eq!(orbit.distance_limits(1.0, 4.0).dolly(9.0).dolly(-1.0).distance(), 3.0);
}

#[test]
fn follow_wins_over_orbit_and_the_aim_comes_after_both() {
    let mut sim = at_hz(50);
    let rigs = Node::unnamed().with(LookAt::new(ORIGIN)).with(Follow::new([4.0, 0.0, 0.0])).with(Orbit::new(ORIGIN));
    let camera = sim.spawn(rigs).unwrap();
    run(&mut sim, 1);
    assert_near(position(&sim, camera), [4.0, 0.0, 0.0], 0.0);
    assert_near(forward(&sim, camera), DVec3::NEG_X, 1e-12);
}

#[test]
fn an_offset_is_turned_by_the_target_if_asked_and_never_scaled() {
    let target = Transform::at([1.0, 0.0, 0.0]).turned([0.0, FRAC_PI_2, 0.0]).with_scale([3.0; 3]);
    for (axes, wanted) in [(Axes::World, [1.0, 0.0, 2.0]), (Axes::Target, [3.0, 0.0, 0.0])] {
        let mut follow = Follow::new(Target::None).offset([0.0, 0.0, 2.0]).offset_axes(axes);
        assert_near(follow.step(Transform::IDENTITY, target, 0.02).unwrap().position(), wanted, 1e-12);
    }
}

#[test]
fn rigs_work_in_the_world_under_any_parent() {
    let mut sim = at_hz(50);
    let parent = Node::unnamed().at([3.0, 1.0, 2.0]).scaled([2.0, 0.5, 3.0]).with(Motion::spin([1.0, 2.0, 0.5]));
    let parent = sim.spawn(parent).unwrap();
    let rigs = Node::unnamed().under(parent).with(Follow::new([0.0, 3.0, 4.0])).with(LookAt::new(ORIGIN));
    let camera = sim.spawn(rigs).unwrap();
    run(&mut sim, 9);
    assert_near(position(&sim, camera), [0.0, 3.0, 4.0], 1e-12);
    // Under a stretched parent it is the matrix that aims, and not the product of the rotations.
    let view = sim.draw_at(1.0).view(camera).unwrap();
    assert_near(DVec3::from(view.transform_point([0.0; 3]).map(f64::from)), [0.0, 0.0, -5.0], 1e-5);
}

#[test]
fn the_spring_is_the_solution_of_its_equation() {
    let (omega, dt, goal) = (TAU * 1.5, 0.1, |step: i32| 2.0 + libm::sin(f64::from(step.max(1))));
    for zeta in [0.0, 0.3, 1.0, 2.5] {
        let mut follow = Follow::new(Target::None).spring(Spring::new(1.5).damping_ratio(zeta));
        let (mut camera, mut state) = (Transform::IDENTITY, DVec2::ZERO);
        for step in 1..=10 {
            camera = follow.step(camera, Transform::at([goal(step), 0.0, 0.0]), dt).unwrap();
            // Runge and Kutta's method, in 500 parts.
            let slope = |t: f64, at: DVec2| {
                let goal = goal(step - 1) + (goal(step) - goal(step - 1)) * t / dt;
                DVec2::new(at.y, -omega * omega * (at.x - goal) - 2.0 * zeta * omega * at.y)
            };
            let h = dt / 500.0;
            for t in (0..500).map(|part| f64::from(part) * h) {
                let a = slope(t, state);
                let b = slope(t + h / 2.0, state + a * h / 2.0);
                let c = slope(t + h / 2.0, state + b * h / 2.0);
                state += (a + 2.0 * (b + c) + slope(t + h, state + c * h)) * h / 6.0;
            }
            assert_close(camera.position()[0], state.x, 1e-9);
        }
    }
}

#[test]
fn spring_lag_is_the_same_at_10_and_240_hz() {
    for rate in [10, 240] {
        let mut sim = at_hz(rate);
        let target = mover(&mut sim, [7.0, 0.0, 0.0]);
        let spring = Spring::new(2.0).damping_ratio(0.8);
        let camera = sim.spawn(Node::unnamed().with(Follow::new(target).spring(spring))).unwrap();
        run(&mut sim, 3 * rate);
        assert_close((position(&sim, target) - position(&sim, camera)).x, 2.0 * 0.8 * 7.0 / (TAU * 2.0), 1e-9);
    }
}

#[test]
fn each_frequency_of_a_spring_acts_along_its_own_axis() {
    let quarter = Transform::IDENTITY.turned([0.0, FRAC_PI_2, 0.0]);
    let cases = [(Axes::World, quarter, quarter, 2.0), (Axes::Target, Transform::IDENTITY, quarter, 4.0)];
    for (axes, mut camera, target, frequency) in
        cases.into_iter().chain([(Axes::Camera, quarter, Transform::IDENTITY, 4.0)])
    {
        let mut follow = Follow::new(Target::None).spring(Spring::per_axis([2.0, 3.0, 4.0])).spring_axes(axes);
        for step in 1..=30 {
            camera = follow.step(camera, target.with_position([f64::from(step), 0.0, 0.0]), 0.1).unwrap();
        }
        assert_near(camera.position(), [30.0 - 2.0 * 10.0 / (TAU * frequency), 0.0, 0.0], 1e-9);
    }
}

fn aimed(mut look_at: LookAt, last: Transform, target: [f64; 3]) -> Transform {
    look_at.step(last, Transform::at(target), 0.1).unwrap()
}

#[test]
fn up_fixes_the_roll() {
    let pose = aimed(LookAt::new(Target::None).up([0.0, 0.0, 5.0]), Transform::IDENTITY, [3.0, 0.0, 0.0]);
    assert_near(pose.direction([0.0, 0.0, -1.0]), DVec3::X, 1e-12);
    assert_near(pose.direction([0.0, 1.0, 0.0]), DVec3::Z, 1e-12);
}

#[test]
fn a_target_on_the_node_keeps_the_last_rotation() {
    let last = Transform::at([1.0, 2.0, 3.0]).turned([0.2, 0.7, 0.1]);
    for look_at in [LookAt::new(Target::None), LookAt::new(Target::None).spring(2.0)] {
        assert_eq!(aimed(look_at, last, last.position()), last);
    }
}

#[test]
fn a_target_along_up_is_aimed_at_with_the_last_heading() {
    let last = Transform::IDENTITY.turned([0.0, 0.7, 0.0]);
    for y in [1.0, -1.0] {
        let pose = aimed(LookAt::new(Target::None), last, [0.0, 4.0 * y, 0.0]);
        assert_near(pose.direction([0.0, 0.0, -1.0]), [0.0, y, 0.0], 1e-12);
        assert_near(pose.direction([1.0, 0.0, 0.0]), last.direction([1.0, 0.0, 0.0]), 1e-12);
    }
}

#[test]
fn a_limited_turn_takes_the_shortest_arc_and_never_overshoots() {
    let mut pose = Transform::IDENTITY;
    for step in 1..=10 {
        pose = aimed(LookAt::new(Target::None).max_speed(2.0), pose, [1.0, 0.0, 0.0]);
        let wanted = DQuat::from_rotation_y(-(0.2 * f64::from(step)).min(FRAC_PI_2));
        assert_close(angle(DQuat::from_array(pose.rotation()), wanted), 0.0, 1e-12);
    }
}

#[test]
fn a_small_turn_of_a_sprung_aim_follows_the_critically_damped_curve() {
    let (mut look_at, mut pose) = (LookAt::new(Target::None).spring(1.0), Transform::IDENTITY);
    for step in 1..=10 {
        pose = look_at.step(pose, Transform::at([0.01, 0.0, -1.0]), 0.1).unwrap();
        let phase = TAU * 0.1 * f64::from(step);
        assert_close(pose.direction([0.0, 0.0, -1.0])[0], 0.01 * (1.0 - (1.0 + phase) * libm::exp(-phase)), 1e-6);
    }
}

#[test]
fn orbit_axes_and_up_can_follow_the_target() {
    let mut sim = at_hz(50);
    let target = sim.spawn(Node::unnamed().with(Motion::spin([2.0, 0.0, 1.0]))).unwrap();
    let orbit = Orbit::new(target).with_distance(4.0).in_target_axes();
    let camera = sim.spawn(Node::unnamed().with(orbit).with(LookAt::new(target).in_target_axes())).unwrap();
    run(&mut sim, 60);
    assert_near(position(&sim, camera), rotation(&sim, target) * DVec3::Z * 4.0, 1e-12);
    assert_close(angle(rotation(&sim, camera), rotation(&sim, target)), 0.0, 1e-12);
}

#[test]
fn a_shoulder_offset_is_in_the_axes_of_the_view() {
    let orbit = Orbit::new(Target::None).with_angles(FRAC_PI_2, 0.0).with_distance(4.0).offset([0.0, 1.5, 0.0]);
    let pose = orbit.shoulder([0.5, 0.0, 0.0]).step(Transform::IDENTITY, Transform::IDENTITY, 0.02).unwrap();
    assert_near(pose.position(), [4.0, 1.5, -0.5], 1e-12);
    assert_near(pose.direction([0.0, 0.0, -1.0]), DVec3::NEG_X, 1e-12);
}

#[test]
fn an_orbit_swings_behind_a_moving_target_once_it_has_been_left_alone() {
    for (speed, touched, wanted) in
        [(3.0, false, -FRAC_PI_2 * (1.0 - libm::exp(-1.0))), (0.0, false, 0.0), (3.0, true, 0.0)]
    {
        let mut sim = at_hz(50);
        let target = mover(&mut sim, [speed, 0.0, 0.0]);
        let camera = sim.spawn(Node::unnamed().with(Orbit::new(target).recentre(1.0, 0.5))).unwrap();
        run(&mut sim, 40);
        sim.look(camera, 0.0, if touched { 0.1 } else { 0.0 }).unwrap();
        run(&mut sim, 35);
        assert_close(sim.get::<Orbit>(camera).unwrap().angles()[0], wanted, 1e-9);
    }
}

#[test]
fn a_sprung_aim_turns_to_a_target_right_behind_it_without_a_flip() {
    let (mut look_at, mut pose) = (LookAt::new(Target::None).spring(1.0), Transform::IDENTITY);
    for _ in 0..400 {
        let before = DQuat::from_array(pose.rotation());
        pose = look_at.step(pose, Transform::at([0.0, 0.0, 5.0]), 0.01).unwrap();
        // A critically damped half turn peaks at π·ω/e, which is 7.3 radians a second.
        assert!(angle(DQuat::from_array(pose.rotation()), before) < 0.073);
    }
    assert_near(pose.direction([0.0, 0.0, -1.0]), DVec3::Z, 1e-6);
}
