use crate::support::*;

fn shot(sim: &mut Simulation, x: f64, priority: i32) -> NodeId {
    sim.spawn(Node::unnamed().at([x, 0.0, 0.0]).with(Shot::new(priority))).unwrap()
}

fn direct(sim: &mut Simulation, director: Director) -> NodeId {
    let camera = sim.spawn(Node::new("camera").with(director)).unwrap();
    run(sim, 1);
    camera
}

fn raise(sim: &mut Simulation, shot: NodeId, priority: i32) {
    sim.update(shot, |shot: Shot| shot.with_priority(priority)).unwrap();
}

/// Three tenths of the way from a shot at x = 0 to one at x = 10.
fn blending() -> (Simulation, [NodeId; 3]) {
    let mut sim = at_hz(10);
    let (from, to) = (shot(&mut sim, 0.0, 1), shot(&mut sim, 10.0, 0));
    let camera = direct(&mut sim, Director::new(Transition::over(1.0)));
    raise(&mut sim, to, 2);
    run(&mut sim, 3);
    (sim, [from, to, camera])
}

#[test]
fn a_director_starts_on_the_first_enabled_shot_of_highest_priority() {
    let mut sim = at_hz(10);
    let [_, best, _, off] = [(1.0, 1), (2.0, 5), (3.0, 5), (4.0, 9)].map(|(x, priority)| shot(&mut sim, x, priority));
    sim.set_enabled(off, false).unwrap();
    let camera = direct(&mut sim, Director::new(Transition::over(1.0)));
    assert_eq!((sim.get::<Director>(camera).unwrap().live(), drawn(&sim.draw(), camera).x), (Some(best), 2.0));
}

#[test]
fn a_director_whose_first_shot_comes_late_does_not_streak_to_it() {
    let mut sim = at_hz(10);
    let camera = direct(&mut sim, Director::new(Transition::over(1.0)));
    shot(&mut sim, 10.0, 0);
    assert_eq!(drawn(&sim.advance(millis(150)), camera).x, 10.0);
}

#[test]
fn a_blend_eases_position_rotation_and_lens() {
    for (ease, share) in [(Ease::Linear, 0.3), (Ease::Smooth, 0.216), (Ease::In, 0.09)] {
        let mut sim = at_hz(10);
        shot(&mut sim, 0.0, 0);
        let camera = direct(&mut sim, Director::new(Transition::over(1.0).ease(ease)));
        let pose = Transform::at([10.0, 0.0, 0.0]).turned([0.0, 2.0, 0.0]);
        sim.spawn(Node::unnamed().transform(pose).with(Lens::perspective(0.5)).with(Shot::new(1))).unwrap();
        for (steps, share) in [(3, share), (7, 1.0)] {
            run(&mut sim, steps);
            assert_close(position(&sim, camera).x, 10.0 * share, 1e-12);
            assert_close(angle(rotation(&sim, camera), DQuat::from_rotation_y(2.0 * share)), 0.0, 1e-12);
            assert_close(sim.get::<Lens>(camera).unwrap().fov(), 1.0 - 0.5 * share, 1e-12);
        }
    }
}

#[test]
fn the_closest_pair_of_shots_sets_the_blend() {
    let mut sim = at_hz(10);
    let [a, b, c] = [0.0, 10.0, 20.0].map(|x| shot(&mut sim, x, 0));
    let director = Director::new(Transition::over(1.0)).between(Some(a), Some(b), Transition::over(0.2));
    let camera = direct(&mut sim, director.between(None, Some(b), Transition::over(0.5)));
    for (priority, (to, wanted)) in (1..).zip([(b, 5.0), (c, 11.0), (b, 18.0)]) {
        raise(&mut sim, to, priority);
        run(&mut sim, 1);
        assert_close(position(&sim, camera).x, wanted, 1e-12);
        run(&mut sim, 10);
    }
}

#[test]
fn an_interrupted_blend_goes_on_from_what_is_shown() {
    let (mut sim, [.., camera]) = blending();
    shot(&mut sim, -7.0, 3);
    run(&mut sim, 1);
    assert_close(position(&sim, camera).x, 2.0, 1e-12);
}

#[test]
fn a_blend_goes_on_when_the_shot_that_it_leaves_jumps_or_goes() {
    let changes: [fn(&mut Simulation, NodeId) -> Result; 3] = [
        |sim, shot| sim.teleport(shot, [500.0; 3]),
        |sim, shot| sim.warp(shot, Transform::at([500.0; 3])),
        |sim, shot| sim.despawn(shot),
    ];
    for change in changes {
        let (mut sim, [from, _, camera]) = blending();
        change(&mut sim, from).unwrap();
        assert!(!sim.advance(millis(100)).is_cut(camera));
        assert_near(position(&sim, camera), [4.0, 0.0, 0.0], 1e-12);
    }
}

#[test]
fn a_warp_of_the_live_shot_takes_the_whole_blend_and_a_cut_ends_it() {
    let (mut sim, [_, to, camera]) = blending();
    sim.warp(to, Transform::at([0.0, 500.0, 0.0])).unwrap();
    run(&mut sim, 1);
    assert_near(position(&sim, camera), [4.0, 500.0, 0.0], 1e-12);
    sim.teleport(to, [7.0; 3]).unwrap();
    let frame = sim.advance(millis(150));
    assert_eq!((frame.is_cut(camera), drawn(&frame, camera)), (true, DVec3::splat(7.0)));
}

#[test]
fn a_cut_is_drawn_on_the_moving_shot_with_no_held_step() {
    let mut sim = at_hz(10);
    shot(&mut sim, -50.0, 1);
    let moving = mover(&mut sim, [10.0, 0.0, 0.0]);
    sim.attach(moving, Shot::new(0)).unwrap();
    sim.attach(moving, Lens::perspective(0.5)).unwrap();
    let camera = direct(&mut sim, Director::new(Transition::CUT));
    sim.advance(millis(175));
    raise(&mut sim, moving, 2);
    for count in 0..8 {
        let frame = sim.advance(millis(25));
        assert_eq!((frame.is_cut(camera), frame.lens(camera).unwrap().fov()), (count == 0, 0.5));
        assert_close(drawn(&frame, camera).x, 2.0 + 0.25 * f64::from(count), 1e-9);
    }
}

#[test]
fn a_director_runs_after_rigs_that_are_tracked_later() {
    let mut sim = at_hz(10);
    let camera = direct(&mut sim, Director::new(Transition::CUT));
    let target = mover(&mut sim, [10.0, 0.0, 0.0]);
    sim.spawn(Node::unnamed().with(Follow::new(target)).with(Shot::new(0))).unwrap();
    run(&mut sim, 3);
    assert_close(position(&sim, camera).x, 3.0, 1e-12);
}

#[test]
fn a_blend_goes_round_the_target_only_if_asked() {
    for around in [true, false] {
        let mut sim = at_hz(10);
        let target = mover(&mut sim, [1.0, 0.0, 0.0]);
        let view = |yaw, priority| {
            let orbit = Orbit::new(target).with_angles(yaw, 0.0).with_distance(5.0);
            Node::unnamed().with(orbit).with(LookAt::new(target)).with(Shot::new(priority))
        };
        sim.spawn(view(2.0, 0)).unwrap();
        let blend = Transition::over(1.0);
        let camera = direct(&mut sim, Director::new(if around { blend.around_target() } else { blend }));
        sim.spawn(view(5.0, 1)).unwrap();
        run(&mut sim, 5);
        let reach = if around { 5.0 } else { 5.0 * libm::cos(1.5) };
        assert_near(position(&sim, camera) - position(&sim, target), on_orbit(3.5, 0.0, reach), 1e-9);
        assert_near(forward(&sim, camera), -on_orbit(3.5, 0.0, 1.0), 1e-9);
    }
}

#[test]
fn each_part_of_a_split_screen_shows_its_own_shots_and_the_shared_ones() {
    let mut sim = at_hz(10);
    let cameras = [0, 1].map(|screen| {
        sim.spawn(Node::unnamed().at([f64::from(screen), 0.0, 0.0]).with(Shot::new(1).screen(screen))).unwrap();
        direct(&mut sim, Director::new(Transition::CUT).screen(screen))
    });
    assert_eq!(cameras.map(|camera| position(&sim, camera).x), [0.0, 1.0]);
    shot(&mut sim, 9.0, 2);
    run(&mut sim, 1);
    assert_eq!(cameras.map(|camera| position(&sim, camera).x), [9.0; 2]);
}

#[test]
fn in_the_step_that_changes_shots_a_cut_of_the_new_one_is_a_cut_and_one_of_the_old_is_not() {
    for (cut_new, teleport_first, wanted) in [(true, true, 500.0), (true, false, 500.0), (false, false, 1.0)] {
        let mut sim = at_hz(10);
        let (old, new) = (shot(&mut sim, 0.0, 1), shot(&mut sim, 10.0, 0));
        let camera = direct(&mut sim, Director::new(Transition::over(1.0)));
        for teleport in [teleport_first, !teleport_first] {
            match teleport {
                true => sim.teleport(if cut_new { new } else { old }, [500.0, 0.0, 0.0]).unwrap(),
                false => raise(&mut sim, new, 2),
            }
        }
        assert_eq!(sim.advance(millis(100)).is_cut(camera), cut_new);
        assert_close(position(&sim, camera).x, wanted, 1e-12);
    }
}

#[test]
fn a_shot_that_was_cut_in_an_earlier_step_is_blended_to() {
    let (mut sim, [from, _, camera]) = blending();
    sim.teleport(from, [110.0, 0.0, 0.0]).unwrap();
    run(&mut sim, 10);
    raise(&mut sim, from, 3);
    run(&mut sim, 1);
    assert_close(position(&sim, camera).x, 20.0, 1e-12);
}
