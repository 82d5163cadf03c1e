use crate::*;
use evenstep::{Authority, Component, Ease, FollowPath, Motion, MoveTo, Node, RotateTo, Spline, Trajectory, Transform};
use std::f64::consts::{FRAC_PI_2, PI};

fn with(component: impl Component) -> (Simulation, NodeId) {
    let mut sim = at_hz(10);
    let node = sim.spawn(Node::unnamed().with(component)).unwrap();
    (sim, node)
}

/// From x = 1 to 5 in a second while turning by a radian, and then up to y = 2 in another.
fn recording() -> Trajectory {
    let pose = |at, angle| Transform::at(at).with_rotation(about_y(angle));
    let poses = [pose([1.0, 0.0, 0.0], 0.0), pose([5.0, 0.0, 0.0], 1.0), pose([5.0, 2.0, 0.0], 1.0)];
    Trajectory::new([1.3e9, 1.3e9 + 1.0, 1.3e9 + 2.0].into_iter().zip(poses)).unwrap()
}

fn straight() -> FollowPath {
    FollowPath::new(Spline::through([[1.0, 0.0, 0.0], [2.0, 0.0, 0.0], [9.0, 0.0, 0.0]]).unwrap(), 4.0)
}

#[test]
fn motion_adds_acceleration_before_it_moves() {
    let (mut sim, node) = with(Motion::linear([1.0, 0.0, 0.0]).with_acceleration([0.0, -10.0, 0.0]));
    run(&mut sim, 10);
    // a·dt²·n(n + 1)/2
    assert_near(position(&sim, node), [1.0, -5.5, 0.0]);
}

#[test]
fn motion_moves_and_turns_in_the_parents_frame() {
    let mut sim = at_hz(10);
    let parent = sim.spawn(Node::unnamed().rotated(about_y(FRAC_PI_2)).scaled([2.0; 3])).unwrap();
    let motion = Motion::linear([1.0, 0.0, 0.0]).with_angular_velocity([FRAC_PI_2, 0.0, 0.0]);
    let node = sim.spawn(Node::unnamed().under(parent).rotated(about_y(FRAC_PI_2)).with(motion)).unwrap();
    run(&mut sim, 10);
    assert_near(position(&sim, node), [0.0, 0.0, -2.0]);
    assert_near(sim.transform(node).unwrap().direction([1.0, 0.0, 0.0]), [0.0, 1.0, 0.0]);
}

#[test]
fn a_timed_move_follows_its_ease_arrives_exactly_and_detaches() {
    let eases =
        [(Ease::Linear, 0.2), (Ease::Smooth, 0.104), (Ease::Smoother, 0.05792), (Ease::In, 0.04), (Ease::Out, 0.36)];
    for (ease, share) in eases {
        let (mut sim, node) = with(MoveTo::new([0.7, 0.0, 0.0], 1.0).ease(ease));
        run(&mut sim, 2);
        assert_near(position(&sim, node), [0.7 * share, 0.0, 0.0]);
        run(&mut sim, 8);
        assert_eq!((position(&sim, node), sim.get::<MoveTo>(node).is_none()), ([0.7, 0.0, 0.0], true));
    }
}

#[test]
fn a_move_of_less_than_a_step_arrives_in_one() {
    for seconds in [0.05, 0.0, -0.0] {
        let (mut sim, node) = with(MoveTo::new([1.0; 3], seconds));
        sim.step();
        assert_eq!(position(&sim, node), [1.0; 3]);
    }
}

#[test]
fn a_timed_turn_goes_the_short_way() {
    let (mut sim, node) = with(RotateTo::new(about_y(1.5 * PI), 1.0));
    run(&mut sim, 5);
    assert_near(rotation(&sim, node), about_y(-PI / 4.0));
    run(&mut sim, 5);
    assert_near(sim.transform(node).unwrap().direction([1.0, 0.0, 0.0]), [0.0, 0.0, 1.0]);
}

#[test]
fn a_timed_move_ends_where_a_warp_takes_its_goal() {
    let (mut sim, node) = with(MoveTo::new([10.0, 0.0, 0.0], 1.0));
    run(&mut sim, 5);
    sim.warp(node, Transform::at([0.0, 1.0, 0.0]).with_rotation(about_y(FRAC_PI_2))).unwrap();
    run(&mut sim, 5);
    assert_near(position(&sim, node), [0.0, 1.0, -10.0]);
}

#[test]
fn a_path_is_followed_at_its_speed_facing_forward_to_its_end() {
    let (mut sim, node) = with(straight().facing_forward());
    for step in 0..30 {
        assert_near(position(&sim, node), [(1.0 + 0.4 * f64::from(step)).min(9.0), 0.0, 0.0]);
        assert_near(sim.transform(node).unwrap().direction([0.0, 0.0, -1.0]), [1.0, 0.0, 0.0]);
        sim.step();
    }
}

#[test]
fn a_trajectory_starts_on_its_first_sample_blends_and_holds_its_last() {
    let (mut sim, node) = with(recording());
    assert_eq!(position(&sim, node), [1.0, 0.0, 0.0]);
    run(&mut sim, 3);
    assert_near(position(&sim, node), [2.2, 0.0, 0.0]);
    assert_near(rotation(&sim, node), about_y(0.3));
    for steps in [17, 5] {
        run(&mut sim, steps);
        assert_eq!(position(&sim, node), [5.0, 2.0, 0.0]);
    }
}

#[test]
fn a_recording_may_repeat_a_timestamp_and_flip_a_quaternion() {
    let pose = |x, sign: f64| Transform::at([x, 0.0, 0.0]).with_rotation([0.0, 0.0, 0.0, sign]);
    let samples = [(0.0, pose(0.0, 1.0)), (1.0, pose(1.0, -1.0)), (1.0, pose(5.0, 1.0)), (2.0, pose(6.0, 1.0))];
    let trajectory = Trajectory::new(samples).unwrap();
    assert_eq!([0.5, 1.5].map(|time| trajectory.pose_at(time).position()[0]), [0.5, 5.5]);
    assert_near(trajectory.pose_at(0.5).direction([1.0, 0.0, 0.0]), [1.0, 0.0, 0.0]);
}

#[test]
fn an_empty_unordered_or_non_finite_recording_is_refused() {
    for times in [&[][..], &[1.0, 0.0], &[f64::NAN], &[0.0, f64::INFINITY]] {
        assert!(Trajectory::new(times.iter().map(|&time| (time, Transform::IDENTITY))).is_err(), "{times:?}");
    }
}

#[test]
fn a_refused_or_disabled_component_is_frozen_and_resumes() {
    let movers: [fn() -> (Simulation, NodeId); 5] = [
        || with(Motion::default().with_acceleration([1.0; 3])),
        || with(MoveTo::new([1.0; 3], 1.0)),
        || with(RotateTo::new(about_y(1.0), 1.0)),
        || with(straight()),
        || with(recording()),
    ];
    for mover in movers {
        let ((mut free, node), (mut held, _)) = (mover(), mover());
        let owner = held.authority(node).unwrap();
        run(&mut free, 4);
        run(&mut held, 2);
        held.set_authority(node, Authority::Network).unwrap();
        run(&mut held, 5);
        held.set_authority(node, owner).unwrap();
        held.set_enabled(node, false).unwrap();
        run(&mut held, 5);
        held.set_enabled(node, true).unwrap();
        held.step();
        assert_ne!(held.transform(node), free.transform(node));
        held.step();
        assert_eq!(held.transform(node), free.transform(node));
    }
}

#[test]
fn jumps_move_the_rest_of_a_recording_or_a_path() {
    for (mut sim, node) in [with(recording()), with(straight())] {
        run(&mut sim, 2);
        sim.teleport(node, [10.0, 3.0, 0.0]).unwrap();
        sim.step();
        assert_near(position(&sim, node), [10.4, 3.0, 0.0]);
        sim.warp(node, Transform::IDENTITY.with_rotation(about_y(FRAC_PI_2))).unwrap();
        sim.step();
        assert_near(position(&sim, node), [0.0, 3.0, -10.8]);
        let parent = sim.spawn(Node::unnamed().at([1.0; 3]).rotated(about_y(0.7)).scaled([3.0; 3])).unwrap();
        sim.reparent(node, Some(parent)).unwrap();
        sim.step();
        assert_near(position(&sim, node), [0.0, 3.0, -11.2]);
    }
}
