//! The look layer, and free cameras.

use crate::support::*;

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct AboveWater(f64);

impl Stage for AboveWater {
    const NAME: &'static str = "above_water";
    const PHASES: &'static [Phase] = &[Phase::Correct];

    fn apply(&mut self, rig: &mut Rig<'_>) {
        let [x, y, z] = rig.position();
        rig.set_position([x, y.max(self.0), z]);
    }
}

/// Gives the node that takes the input, and the one that is shown.
type Build = fn(&mut Simulation, NodeId) -> Result<[NodeId; 2]>;

fn orbiting(target: NodeId) -> Node<impl Components> {
    Node::unnamed().with(Orbit::new(target).with_distance(5.0))
}

fn directed(sim: &mut Simulation, shot: NodeId) -> Result<[NodeId; 2]> {
    sim.attach(shot, Shot::new(1))?;
    Ok([shot, sim.spawn(Node::unnamed().with(Director::new(Transition::over(1.0))))?])
}

const CAMERAS: &[(&str, Build)] = &[
    ("first person", |sim, target| Ok([sim.spawn(Node::unnamed().under(target).with(FirstPerson::new()))?; 2])),
    ("orbit", |sim, target| Ok([sim.spawn(orbiting(target).with(LookAt::new(target)))?; 2])),
    ("third person", |sim, target| {
        Ok([sim.spawn(Node::unnamed().with(Orbit::new(target).shoulder([0.5, 0.0, 0.0]).spring(2.0)))?; 2])
    }),
    ("walls", |sim, target| {
        sim.spawn(Node::unnamed().at([0.0, 0.0, 4.0]).with(Solid::cuboid([50.0, 50.0, 1.0])))?;
        Ok([sim.spawn(orbiting(target).with(LookAt::new(target)).with(Avoid::default()))?; 2])
    }),
    ("a user's stage", |sim, target| {
        Ok([sim.spawn(orbiting(target).with(LookAt::new(target)).with(AboveWater(1.0)))?; 2])
    }),
    ("director", |sim, target| {
        let shot = sim.spawn(orbiting(target).with(LookAt::new(target)))?;
        directed(sim, shot)
    }),
];

fn set_up(build: Build) -> (Simulation, [NodeId; 2]) {
    let mut sim = at_hz(10);
    let target = mover(&mut sim, [2.0, 0.0, 0.0]);
    let nodes = build(&mut sim, target).unwrap();
    sim.advance(millis(230));
    (sim, nodes)
}

fn view(sim: &mut Simulation, camera: NodeId, nanoseconds: u64) -> (DVec3, DQuat) {
    let frame = sim.advance(std::time::Duration::from_nanos(nanoseconds));
    assert_eq!(frame.errors(), []);
    assert_near(frame.matrix(camera).unwrap().translation().map(f64::from), drawn(&frame, camera), 1e-4);
    (drawn(&frame, camera), drawn_rotation(&frame, camera))
}

#[test]
fn look_input_turns_the_view_on_the_next_frame_and_changes_no_state() {
    for &(name, build) in CAMERAS {
        let (mut sim, [input, camera]) = set_up(build);
        let (before, hash) = (view(&mut sim, camera, 0), sim.hash());
        sim.look(input, 0.1, 0.0).unwrap();
        sim.look(input, 0.2, 0.0).unwrap();
        let after = view(&mut sim, camera, 0);
        assert!(angle(after.1, DQuat::from_rotation_y(0.3) * before.1) < 1e-9, "{name}");
        assert_eq!(sim.hash(), hash, "{name}");
    }
}

#[test]
fn a_positive_pitch_looks_up_on_every_camera() {
    for &(name, build) in CAMERAS.iter().filter(|camera| camera.0 != "a user's stage") {
        let (mut sim, [input, camera]) = set_up(build);
        sim.look(input, 0.0, 0.25_f32).unwrap();
        for wait in [0, 200_000_000] {
            assert!(((view(&mut sim, camera, wait).1 * DVec3::NEG_Z).y - libm::sin(0.25)).abs() < 1e-3, "{name}");
        }
    }
}

#[track_caller]
fn assert_handover_is_continuous(name: &str, sim: &mut Simulation, camera: NodeId) {
    let left = ((1.0 - sim.clock().alpha().get()) * 1e8).round() as u64;
    let (before, steps) = (view(sim, camera, left - 10), sim.steps());
    let after = view(sim, camera, 20);
    assert_eq!(sim.steps(), steps + 1);
    assert!(after.0.distance(before.0) < 1e-5 && angle(after.1, before.1) < 1e-4, "{name}: {before:?}, {after:?}");
}

#[test]
fn the_view_does_not_move_at_the_handover() {
    let lagging: [(&str, Build); 3] = [
        ("sprung aim", |sim, target| Ok([sim.spawn(orbiting(target).with(LookAt::new(target).spring(2.0)))?; 2])),
        ("framing", |sim, target| Ok([sim.spawn(orbiting(target).with(Framing::by_turning(target)))?; 2])),
        ("eased walls", |sim, target| {
            sim.spawn(Node::unnamed().at([0.0, 0.0, 4.0]).with(Solid::cuboid([50.0, 50.0, 1.0])))?;
            Ok([sim.spawn(orbiting(target).with(Avoid::default().ease_out(0.5)))?; 2])
        }),
    ];
    for &(name, build) in CAMERAS.iter().chain(&lagging) {
        let (mut sim, [input, camera]) = set_up(build);
        for (yaw, pitch) in [(0.4, 0.1), (-0.2, 0.3), (0.0, 0.0), (-0.2, -0.4), (0.1, -9.0), (0.1, 0.2)] {
            sim.look(input, yaw, pitch).unwrap();
            assert_handover_is_continuous(name, &mut sim, camera);
        }
    }
}

#[test]
fn the_view_does_not_move_at_the_handover_while_a_director_blends() {
    for leaving in [false, true] {
        let (mut sim, [input, camera]) = set_up(|sim, target| {
            let shot = sim.spawn(orbiting(target))?;
            directed(sim, shot)
        });
        let other = sim.spawn(Node::unnamed().at([0.0, 9.0, 0.0]).with(Shot::new(2))).unwrap();
        if !leaving {
            run(&mut sim, 12);
            sim.set_enabled(other, false).unwrap();
        }
        for _ in 0..12 {
            sim.look(input, 0.2, 0.0).unwrap();
            assert_handover_is_continuous("blend", &mut sim, camera);
        }
    }
}

#[test]
fn pending_look_input_keeps_to_the_limits_the_walls_and_a_users_stage() {
    let (mut sim, [camera, _]) = set_up(CAMERAS[0].1);
    sim.update(camera, |view: FirstPerson| view.pitch_limits(-0.5, 0.5)).unwrap();
    sim.look(camera, 0.0, 3.0).unwrap();
    assert_close((view(&mut sim, camera, 0).1 * DVec3::NEG_Z).y, libm::sin(0.5), 1e-12);

    let (mut sim, [camera, _]) = set_up(CAMERAS[3].1);
    sim.look(camera, 0.5, 0.0).unwrap();
    assert_close(view(&mut sim, camera, 0).0.z, 2.8 - 0.1 * libm::cos(0.5), 1e-8);

    let (mut sim, [camera, _]) = set_up(CAMERAS[4].1);
    sim.look(camera, 0.0, 0.5).unwrap();
    assert_eq!(view(&mut sim, camera, 0).0.y, 1.0);
}

#[test]
fn the_same_look_input_for_each_step_gives_the_same_hash_at_any_frame_rate() {
    for &(name, build) in CAMERAS {
        let hash = |frames: u32, yaw: f64| {
            let (mut sim, [input, _]) = set_up(build);
            sim.advance(millis(70));
            for _ in 0..4 * frames {
                sim.look(input, yaw / f64::from(frames), 0.125 / f64::from(frames)).unwrap();
                sim.advance(millis(100) / frames);
            }
            sim.hash().unwrap()
        };
        assert_eq!(hash(1, 0.25), hash(8, 0.25), "{name}");
        assert_ne!(hash(1, 0.25), hash(1, 0.5), "{name}");
    }
}

#[test]
fn a_turn_made_in_a_step_is_blended_beside_look_input() {
    let (mut sim, [camera, _]) = set_up(CAMERAS[0].1);
    sim.update(camera, |view: FirstPerson| view.turn(1.0, 0.0)).unwrap();
    sim.look(camera, 0.2, 0.0).unwrap();
    assert!(angle(view(&mut sim, camera, 100_000_000).1, DQuat::from_rotation_y(0.5)) < 1e-9);
}

#[test]
fn a_refused_camera_drops_its_look_input() {
    let (mut sim, [camera, _]) = set_up(CAMERAS[0].1);
    sim.set_authority(camera, Authority::Physics).unwrap();
    sim.look(camera, 1.0, 0.0).unwrap();
    assert_eq!(view(&mut sim, camera, 0).1, DQuat::IDENTITY);
    run(&mut sim, 1);
    assert_eq!(sim.get::<FirstPerson>(camera).unwrap().angles(), [0.0; 2]);
}

fn with_room() -> (Simulation, NodeId) {
    let mut sim = at_hz(50);
    sim.reserve_local(4).unwrap();
    let target = mover(&mut sim, [2.0, 0.0, 0.0]);
    (sim, target)
}

#[test]
fn a_free_camera_moves_on_unscaled_time_while_paused_and_changes_no_hash() {
    let ((mut sim, target), (mut plain, _)) = (with_room(), with_room());
    let sprung = Node::unnamed().on_frame_time().with(Follow::new([0.0, 1.0, 0.0]).spring(1.0));
    let (sprung, orbit) = (sim.spawn(sprung).unwrap(), sim.spawn(orbiting(target).on_frame_time()).unwrap());
    for sim in [&mut sim, &mut plain] {
        sim.clock_mut().set_time_scale(0.5).unwrap();
        sim.advance(millis(100));
        sim.clock_mut().set_paused(true);
    }
    sim.look(orbit, 1.0, 0.0).unwrap();
    let frame = sim.advance(millis(150));
    assert_close(drawn(&frame, sprung).y, 1.0 - (1.0 + TAU / 4.0) * libm::exp(-TAU / 4.0), 1e-12);
    assert_near(drawn(&frame, orbit), drawn(&frame, target) + on_orbit(1.0, 0.0, 5.0), 1e-12);
    assert_near(frame.matrix(orbit).unwrap().translation().map(f64::from), drawn(&frame, orbit), 1e-5);
    assert_eq!(sim.hash(), plain.hash());
    plain.step();
    assert_ne!(sim.hash(), plain.hash());
}

#[test]
fn a_free_director_blends_and_cuts_while_paused() {
    let (mut sim, _) = with_room();
    let shot =
        |x, fov, priority| Node::unnamed().at([x, 0.0, 0.0]).with(Lens::perspective(fov)).with(Shot::new(priority));
    let game = sim.spawn(shot(0.0, 1.0, 0)).unwrap();
    let director = Director::new(Transition::over(1.0)).between(None, Some(game), Transition::CUT);
    let camera = sim.spawn(Node::unnamed().on_frame_time().with(director)).unwrap();
    sim.advance(millis(50));
    sim.clock_mut().set_paused(true);
    let (hash, menu) = (sim.hash(), sim.spawn(shot(8.0, 0.6, 1).local()).unwrap());
    let frame = sim.advance(millis(250));
    assert_close(drawn(&frame, camera).x, 2.0, 1e-12);
    assert_close(frame.lens(camera).unwrap().fov(), 0.9, 1e-12);
    sim.despawn(menu).unwrap();
    let frame = sim.advance(millis(5));
    assert_eq!((frame.is_cut(camera), drawn(&frame, camera).x), (true, 0.0));
    assert_eq!(sim.hash(), hash);
}

#[test]
fn drawing_twice_does_not_disturb_a_free_camera() {
    let [once, twice] = [false, true].map(|again| {
        let (mut sim, target) = with_room();
        let framing = Framing::by_moving(target, 8.0).look_ahead(0.5);
        let camera = sim.spawn(Node::unnamed().on_frame_time().with(framing)).unwrap();
        for _ in 0..50 {
            sim.advance(millis(10));
            again.then(|| sim.draw());
        }
        position(&sim, camera)
    });
    assert_near(twice, once, 1e-9);
}

#[test]
fn pending_look_input_goes_through_a_warp_and_a_cut() {
    let by = Transform::at([9.0, 2.0, 1.0]).turned([0.3, 1.0, -0.5]);
    let turn = DQuat::from_array(by.rotation());
    for &(name, build) in CAMERAS.iter().filter(|camera| !["walls", "a user's stage"].contains(&camera.0)) {
        let (mut sim, [input, camera]) = set_up(build);
        let target = sim.find("target").unwrap();
        sim.look(input, 0.4, 0.2).unwrap();
        let before = view(&mut sim, camera, 0);
        sim.warp(target, by).unwrap();
        let warped = view(&mut sim, camera, 0);
        assert_near(warped.0, turn * before.0 + DVec3::from(by.position()), 1e-9);
        assert!(angle(warped.1, turn * before.1) < 1e-9, "{name}");
        sim.teleport(target, [500.0, 0.0, 0.0]).unwrap();
        let landed = view(&mut sim, camera, 0);
        assert!(landed.0.x > 490.0 && angle(landed.1, warped.1) < 1e-9, "{name}");
        assert_handover_is_continuous(name, &mut sim, camera);
    }
}
