//! What a game asks of its cameras as it goes: rooms, aiming, lock-on and changes of shot.

use crate::support::*;

#[test]
fn a_mask_picks_the_boxes_that_a_camera_avoids() {
    for (mask, expected) in [(u32::MAX, 1.2), (0b10, 1.2), (0b01, 3.2), (0b100, 9.0)] {
        let mut sim = at_hz(50);
        for (z, layers) in [(2.0, 0b10), (4.0, 0b01)] {
            sim.spawn(Node::unnamed().at([0.0, 0.0, z]).with(Solid::cuboid([5.0, 5.0, 0.5]).layers(layers))).unwrap();
        }
        let camera =
            Node::unnamed().with(Follow::new([0.0; 3]).offset([0.0, 0.0, 9.0])).with(Avoid::new(0.2).mask(mask));
        let camera = sim.spawn(camera).unwrap();
        run(&mut sim, 1);
        assert_close(position(&sim, camera).z, expected, 1e-9);
    }
}

fn room(left: f64) -> Confiner {
    Confiner::cuboid([left, -1.0, -1.0], [left + 1.0, 1.0, 1.0])
}

#[test]
fn a_confiner_eases_to_a_room_on_a_smooth_step_and_an_interruption_makes_no_kink() {
    let mut sim = at_hz(100);
    let hero = marker(&mut sim, [0.0; 3]);
    let camera = sim.spawn(Node::unnamed().with(Follow::new(hero)).with(room(0.0))).unwrap();
    let smooth = |t: f64| t.min(1.0) * t.min(1.0) * (3.0 - 2.0 * t.min(1.0));
    for step in 1..=200 {
        // The room is given in every step, as a game would.
        let left = if step <= 50 { 10.0 } else { -11.0 };
        sim.update(camera, |confiner: Confiner| confiner.ease_to(room(left), 1.0)).unwrap();
        run(&mut sim, 1);
        let time = f64::from(step) / 100.0;
        let first = 10.0 * smooth(time);
        assert_close(position(&sim, camera).x, first + (-10.0 - first) * smooth((time - 0.5).max(0.0)), 1e-9);
    }
    sim.update(camera, |confiner: Confiner| confiner.ease_to(room(30.0), 1.0)).unwrap();
    sim.teleport(hero, [0.0; 3]).unwrap();
    assert_close(position(&sim, camera).x, 30.0, 0.0);
    assert!(sim.update(camera, |confiner: Confiner| confiner.ease_to(room(0.0), f64::NAN)).is_err());
}

#[test]
fn distance_and_shoulder_glide_on_the_spring_s_own_curve_at_any_rate() {
    for rate in [10, 240] {
        let mut sim = at_hz(rate);
        let camera = sim.spawn(Node::unnamed().with(Orbit::new([0.0; 3]).with_distance(5.0).arm_spring(1.0))).unwrap();
        run(&mut sim, 1);
        assert_near(position(&sim, camera), [0.0, 0.0, 5.0], 1e-12);
        sim.update(camera, |orbit: Orbit| orbit.with_distance(2.0).shoulder([1.0, 0.0, 0.0])).unwrap();
        run(&mut sim, rate / 2);
        let left = (1.0 + PI) * libm::exp(-PI);
        assert_near(position(&sim, camera), [1.0 - left, 0.0, 2.0 + 3.0 * left], 1e-9);
    }
}

#[test]
fn a_lock_on_faces_its_target_and_slows_to_a_stop_when_that_dies() {
    let mut sim = at_hz(100);
    let (hero, enemy) = (marker(&mut sim, [0.0; 3]), marker(&mut sim, [-10.0, 0.0, 0.0]));
    let camera = sim.spawn(Node::unnamed().with(Orbit::new(hero).facing().lock_on(enemy, 2.0))).unwrap();
    run(&mut sim, 200);
    assert_near(forward(&sim, camera), DVec3::NEG_X, 1e-6);

    sim.teleport(enemy, [0.0, 0.0, 10.0]).unwrap();
    assert!(!sim.draw().is_cut(camera));
    let turn = |sim: &mut Simulation| {
        let before = rotation(sim, camera);
        run(sim, 1);
        angle(before, rotation(sim, camera))
    };
    let mut last = (0..8).fold(0.0, |_, _| turn(&mut sim));
    sim.despawn(enemy).unwrap();
    for _ in 0..100 {
        let next = turn(&mut sim);
        assert!(0.85 * last < next && next < last, "a turn of {last} was followed by one of {next}");
        last = next;
    }
    assert!(last < 1e-6);
    assert_eq!(sim.get::<Orbit>(camera).unwrap().get_lock_on(), Target::None);
}

/// A director that shows a shot which has turned and shoulders a moving hero, and a spare shot of lower priority.
fn directed(transition: Transition, spare: Shot) -> (Simulation, [NodeId; 4]) {
    let mut sim = at_hz(50);
    let hero = marker(&mut sim, [3.0, 0.0, 1.0]);
    let orbit = Orbit::new(hero).with_distance(6.0).with_angles(2.0, 0.4).shoulder([1.0, 0.0, 0.0]);
    let first = sim.spawn(Node::unnamed().with(orbit).with(Shot::new(1))).unwrap();
    let spare = sim.spawn(Node::unnamed().at([50.0, 0.0, 0.0]).with(spare)).unwrap();
    let camera = sim.spawn(Node::unnamed().with(Director::new(transition))).unwrap();
    (sim, [hero, first, spare, camera])
}

#[test]
fn look_on_a_director_goes_to_its_live_shot_and_is_dropped_in_a_cutscene() {
    let (mut sim, [_, first, spare, camera]) = directed(Transition::CUT, Shot::new(0));
    run(&mut sim, 2);
    let before = rotation(&sim, camera);
    sim.look(camera, 0.25, 0.0).unwrap();
    assert_close(angle(before, drawn_rotation(&sim.draw(), camera)), 0.25, 1e-9);
    sim.update(spare, |shot: Shot| shot.with_priority(2)).unwrap();
    run(&mut sim, 1);
    sim.look(camera, 1.0, 0.0).unwrap();
    run(&mut sim, 1);
    assert_close(sim.get::<Orbit>(first).unwrap().angles()[0], 2.25, 1e-12);
    assert!(sim.look(camera, f64::NAN, 0.0).is_err() && sim.look(spare, 0.1, 0.0).is_err());
}

#[test]
fn a_shot_that_takes_over_starts_from_the_view_with_any_rig_and_another_does_not() {
    type Equip = fn(&mut Simulation, NodeId, NodeId) -> Result;
    let rigs: [Equip; 4] = [
        |_, _, _| Ok(()),
        |sim, shot, _| sim.attach(shot, FirstPerson::new()),
        |sim, shot, hero| sim.attach(shot, Orbit::new(hero).facing().arm_spring(0.1)),
        |sim, shot, hero| {
            sim.attach(shot, Follow::new(hero).spring(0.1)).and(sim.attach(shot, LookAt::new([9.0; 3]).spring(0.1)))
        },
    ];
    for (equip, takes_over) in rigs.into_iter().flat_map(|equip| [(equip, true), (equip, false)]) {
        let shot = if takes_over { Shot::new(0).takes_over() } else { Shot::new(0) };
        let (mut sim, [hero, _, spare, camera]) = directed(Transition::CUT, shot);
        equip(&mut sim, spare, hero).unwrap();
        run(&mut sim, 5);
        let (at, turn) = (position(&sim, camera), rotation(&sim, camera));
        sim.update(spare, |shot: Shot| shot.with_priority(2)).unwrap();
        sim.step();
        for alpha in [0.0, 0.5, 1.0] {
            let frame = sim.draw_at(alpha);
            let gap = drawn(&frame, camera).distance(at) + angle(drawn_rotation(&frame, camera), turn);
            assert_eq!(gap < 0.002, takes_over, "{gap} at {alpha}");
        }
    }
}

#[test]
fn a_change_of_level_keeps_whole_families_and_local_nodes() {
    let mut sim = at_hz(50);
    sim.reserve_local(1).unwrap();
    let [ship, rock] = [0.0, 1.0].map(|x| marker(&mut sim, [x, 0.0, 0.0]));
    let [hero, _cargo] = [(); 2].map(|()| sim.spawn(Node::unnamed().under(ship)).unwrap());
    let (sword, hud) = (sim.spawn(Node::unnamed().under(hero)).unwrap(), sim.spawn(Node::unnamed().local()).unwrap());
    sim.despawn_all_except(&[hero]).unwrap();
    assert_eq!(Vec::from_iter(sim.nodes()), [hud, ship, hero, sword]);
    assert_eq!((sim.despawn_all_except(&[rock]), sim.len()), (Err(Error::StaleNode(rock)), 4));
}

#[test]
fn a_shot_that_is_cut_as_it_takes_over_stays_with_its_target() {
    let (mut sim, [hero, _, spare, camera]) = directed(Transition::over(1.0), Shot::new(0).takes_over());
    sim.attach(spare, Follow::new(hero).spring(0.1)).unwrap();
    run(&mut sim, 5);
    sim.teleport(hero, [500.0, 0.0, 0.0]).and(sim.update(spare, |shot: Shot| shot.with_priority(2))).unwrap();
    run(&mut sim, 1);
    assert_near(position(&sim, camera), [500.0, 0.0, 0.0], 1e-9);
}
