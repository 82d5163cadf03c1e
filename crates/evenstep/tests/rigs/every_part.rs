//! What holds for every part.

use crate::support::*;

type Build = fn(&mut Simulation, NodeId, NodeId) -> Result;

fn rail() -> Spline {
    Spline::through([[-20.0, 2.0, 9.0], [0.0, 3.0, 6.0], [30.0, 2.0, 8.0], [90.0, 2.0, 6.0]]).unwrap()
}

fn group(group: Group, sim: &mut Simulation, target: NodeId, camera: NodeId) -> Result {
    let partner = sim.spawn(Node::unnamed().under(target).at([3.0, 1.0, 0.0]))?;
    sim.attach(camera, group.with_member(target, 1.0, 1.0).with_member(partner, 2.0, 0.5))
}

/// Each part, and what a jump of its target does to it.
const PARTS: &[(&str, Attachment, Build)] = &[
    ("follow", Attachment::Placed, |sim, target, camera| {
        sim.attach(camera, Follow::new(target).offset([0.0, 2.0, 6.0]).spring(Spring::per_axis([1.0, 2.0, 3.0])))
    }),
    ("chase", Attachment::Placed, |sim, target, camera| {
        sim.attach(camera, Follow::behind(target, 6.0).spring(1.0))?;
        sim.attach(camera, LookAt::new(target).offset([0.0, 1.0, 0.0]).spring(2.0))
    }),
    ("third person", Attachment::Placed, |sim, target, camera| {
        let orbit = Orbit::new(target).with_angles(0.3, 0.4).with_distance(5.0).shoulder([0.5, 0.0, 0.0]);
        sim.attach(camera, orbit.spring(2.0).recentre(0.2, 1.0))
    }),
    ("first person", Attachment::Placed, |sim, target, camera| {
        sim.attach(camera, Follow::new(target).offset([0.0, 1.7, 0.0]))?;
        sim.attach(camera, FirstPerson::new().with_angles(0.5, 0.2))
    }),
    ("look-at", Attachment::Aimed, |sim, target, camera| sim.attach(camera, LookAt::new(target).spring(2.0))),
    ("limited look-at", Attachment::Loose, |sim, target, camera| {
        sim.attach(camera, LookAt::new(target).max_speed(0.2))
    }),
    ("framing by moving", Attachment::Placed, |sim, target, camera| {
        sim.attach(camera, Framing::by_moving(target, 8.0).dead_zone([0.05; 2]).look_ahead(0.3))
    }),
    ("framing by turning", Attachment::Aimed, |sim, target, camera| {
        sim.attach(camera, Framing::by_turning(target).screen_position([0.2, 0.1]).dead_zone([0.05; 2]).look_ahead(0.3))
    }),
    ("group by distance", Attachment::Placed, |sim, target, camera| group(Group::by_distance(), sim, target, camera)),
    ("group by zoom", Attachment::Placed, |sim, target, camera| group(Group::by_zoom(), sim, target, camera)),
    ("rail", Attachment::Placed, |sim, target, camera| sim.attach(camera, Rail::nearest(rail(), target))),
    ("avoidance", Attachment::Placed, |sim, target, camera| {
        sim.spawn(Node::unnamed().at([0.0, 0.0, 3.0]).with(Solid::cuboid([0.5, 9.0, 0.2])))?;
        sim.attach(camera, Orbit::new(target).with_distance(6.0))?;
        sim.attach(camera, Avoid::default().ease_out(0.5))
    }),
    ("2D", Attachment::Placed, |sim, target, camera| {
        sim.attach(camera, Follow::new(target).offset_2d([1.0, 0.0]).spring(2.0))?;
        sim.attach(camera, Lens::orthographic(10.0))?;
        sim.attach(camera, Zoom::new(4.0, 1.0))?;
        sim.attach(camera, Confiner::rectangle([-3.0, -200.0], [200.0, 200.0]))
    }),
    ("director", Attachment::Placed, |sim, target, camera| {
        let shot = Node::unnamed().with(Follow::behind(target, 6.0).spring(1.0)).with(LookAt::new(target));
        sim.spawn(shot.with(Shot::new(0)).with(Lens::perspective(0.7)))?;
        sim.attach(camera, Director::new(Transition::over(1.0)))
    }),
    ("a user's stage", Attachment::Placed, |sim, target, camera| sim.attach(camera, Leash::new(target))),
];

fn set_up(rate: u32, build: Build) -> (Simulation, NodeId, NodeId) {
    let mut sim = at_hz(rate);
    let target = mover(&mut sim, [3.0, 0.0, -1.0]);
    let camera = sim.spawn(Node::new("camera").at([0.0, 2.0, 8.0])).unwrap();
    build(&mut sim, target, camera).unwrap();
    (sim, target, camera)
}

/// Half way between two steps, with every spring in motion.
fn under_way(build: Build) -> (Simulation, NodeId, NodeId) {
    let (mut sim, target, camera) = set_up(50, build);
    (0..5).for_each(|_| assert_eq!(sim.advance(millis(102)).errors(), []));
    (sim, target, camera)
}

fn apart(a: Transform, b: Transform) -> f64 {
    let turn = angle(DQuat::from_array(a.rotation()), DQuat::from_array(b.rotation()));
    DVec3::from(a.position()).distance(b.position().into()).max(turn)
}

fn shown(frame: &Frame<'_>, node: NodeId) -> Transform {
    frame.pose(node).unwrap().to_frame_dependent_transform()
}

#[test]
fn a_teleport_of_the_target_cuts_every_part_and_leaves_it_at_rest() {
    for &(name, attachment, build) in PARTS {
        let (mut sim, target, camera) = under_way(build);
        let before = shown(&sim.draw(), camera);
        sim.update(target, |motion: Motion| motion.with_velocity([0.0; 3])).unwrap();
        sim.teleport(target, [60.0, 0.0, 0.0]).unwrap();
        let frame = sim.draw();
        let landed = shown(&frame, camera);
        assert_eq!(frame.is_cut(camera), attachment != Attachment::Loose, "{name}");
        assert_eq!(apart(landed, before) > 0.5, attachment != Attachment::Loose, "{name}");
        let frame = sim.advance(millis(200));
        assert!(!frame.is_cut(camera), "{name}");
        let moved = apart(shown(&frame, camera), landed);
        assert_eq!(moved < 1e-9, attachment != Attachment::Loose, "{name} moved {moved}");
    }
}

#[test]
fn a_warp_leaves_the_view_of_every_part_unchanged_and_is_no_cut() {
    let by = Transform::at([40.0, -7.0, 12.0]).turned([0.4, 1.3, -0.8]);
    let turn = DQuat::from_array(by.rotation());
    for &(name, attachment, build) in PARTS {
        // Walls and bounds are places in the world, which stay where they are unless it all moves.
        let is_free_standing = attachment == Attachment::Placed && !["avoidance", "2D"].contains(&name);
        for whole_scene in [true, false].into_iter().filter(|&whole| whole || is_free_standing) {
            let ((mut warped, target, camera), (mut plain, ..)) = (under_way(build), under_way(build));
            if whole_scene { warped.warp_all(by) } else { warped.warp(target, by) }.unwrap();
            for elapsed in (0..60).map(|count| millis(7 * count.min(1))) {
                let (frame, wanted) = (warped.advance(elapsed), plain.advance(elapsed));
                let moved = Transform::at((turn * drawn(&wanted, camera) + DVec3::from(by.position())).to_array());
                let moved = moved.with_rotation((turn * drawn_rotation(&wanted, camera)).to_array());
                let miss = apart(shown(&frame, camera), moved);
                assert!(miss < 1e-7 && frame.cuts().is_empty(), "{name} is {miss} out, whole scene: {whole_scene}");
                let [size, wanted] =
                    [frame, wanted].map(|frame| frame.lens(camera).map_or(0.0, |lens| lens.fov() + lens.height()));
                assert_close(size, wanted, 1e-9);
            }
        }
    }
}

#[test]
fn a_despawn_of_the_target_leaves_every_part_where_it_is() {
    for &(name, _, build) in PARTS {
        let (mut sim, target, camera) = under_way(build);
        let before = sim.transform(camera).unwrap();
        sim.despawn(target).unwrap();
        marker(&mut sim, [99.0; 3]);
        let frame = sim.advance(millis(200));
        assert_eq!((frame.errors(), frame.conflicts(), frame.cuts()), (&[][..], &[][..], &[][..]), "{name}");
        assert!(apart(shown(&frame, camera), before) < 1e-12, "{name}");
    }
}

#[test]
fn every_refused_part_is_reported_once_and_resumes_where_it_stopped() {
    for &(name, _, build) in PARTS {
        let ((mut sim, target, camera), (mut plain, ..)) = (under_way(build), under_way(build));
        let before = sim.transform(camera);
        // All else that moves is refused for as long, so that the run can go on as if the time had not passed.
        let owners: Vec<_> = sim.nodes().map(|node| (node, sim.authority(node).unwrap())).collect();
        owners.iter().for_each(|&(node, _)| sim.set_authority(node, Authority::Physics).unwrap());
        let conflicts = sim.advance(millis(200)).conflicts().iter().map(ToString::to_string);
        assert_eq!(conflicts.filter(|conflict| conflict.contains("camera")).count(), 1, "{name}");
        assert_eq!(sim.transform(camera), before, "{name}");
        owners.iter().for_each(|&(node, owner)| sim.set_authority(node, owner).unwrap());
        [&mut sim, &mut plain].into_iter().for_each(|sim| run(sim, 5));
        assert_eq!(sim.transform(camera), plain.transform(camera), "{name}");
        assert_ne!(sim.transform(camera), before, "{name}");

        sim.set_authority(camera, Authority::Physics).unwrap();
        sim.teleport(target, [60.0, 0.0, 0.0]).unwrap();
        sim.warp(target, Transform::at([5.0; 3])).unwrap();
        assert_eq!(sim.transform(camera), plain.transform(camera), "{name}");
    }
}

#[test]
fn every_part_repeats_its_run_from_a_snapshot_in_memory_or_in_bytes() {
    for &(name, _, build) in PARTS {
        let (mut sim, _, camera) = under_way(build);
        sim.attach(camera, Shake::new([0.1; 3]).decay(0.5)).unwrap();
        sim.attach(camera, ImpulseListener::new(1.0)).unwrap();
        Impulse::new([0.0; 3], 1.0).emit(&mut sim).unwrap();
        run(&mut sim, 2);
        let (snapshot, early) = (sim.snapshot(), sim.hash().unwrap());
        let finish = |sim: &mut Simulation| {
            run(sim, 10);
            (sim.hash().unwrap(), sim.shaken_world_transform(camera))
        };
        let wanted = finish(&mut sim);
        assert_ne!(wanted.0, early, "{name}");
        sim.restore(&snapshot).unwrap();
        assert_eq!(finish(&mut sim), wanted, "{name}");

        let mut other = at_hz(50);
        other.register::<Leash>().unwrap();
        other.restore(&other.load_snapshot(&snapshot.to_bytes().unwrap()).unwrap()).unwrap();
        assert_eq!(finish(&mut other), wanted, "{name}");
    }
}

#[test]
fn no_part_allocates_once_settled() {
    for &(name, _, build) in PARTS {
        let (mut sim, _, camera) = under_way(build);
        sim.attach(camera, Shake::new([0.1; 3])).unwrap();
        let looks = sim.look(camera, 0.0, 0.0).is_ok();
        let mut frames = || {
            for _ in 0..30 {
                if looks {
                    sim.look(camera, 0.01, 0.0).unwrap();
                }
                sim.advance(millis(7));
            }
        };
        frames();
        assert_eq!(allocation_counter::measure(frames).count_total, 0, "{name}");
    }
}

/// The most that the camera differs between 30 Hz and 240 Hz, in metres, radians or the size of its lens, behind a
/// target that starts from rest and weaves at up to 5 m/s.
fn rate_gap(build: Build) -> f64 {
    let [coarse, fine] = [30, 240].map(|rate| {
        let (mut sim, target, camera) = set_up(rate, build);
        sim.detach::<Motion>(target);
        sim.set_authority(target, Authority::Manual).unwrap();
        sim.on_step(Priority::KINEMATICS, move |step| {
            let time = (step.time() - 0.5).max(0.0);
            let [x, y, z] = [1.0, 2.0, 0.5].map(|pace| 1.0 - libm::cos(pace * time));
            step.set_position(target, [5.0 * x, 0.5 * y, -2.0 * z])
        });
        let each = |_| {
            (0..rate / 30).for_each(|_| sim.step());
            (sim.transform(camera).unwrap(), sim.get::<Lens>(camera).map_or(0.0, |lens| lens.fov() + lens.height()))
        };
        (0..120).map(each).collect::<Vec<_>>()
    });
    coarse.into_iter().zip(fine).map(|(a, b)| apart(a.0, b.0).max((a.1 - b.1).abs())).fold(0.0, f64::max)
}

#[test]
fn every_damped_part_gives_nearly_the_same_path_at_30_and_240_hz() {
    for &(name, _, build) in PARTS.iter().filter(|part| part.0 != "a user's stage") {
        let tolerance = match name {
            // Recentring, a turn limit and a pull-in each hold their goal still through a step.
            "third person" | "limited look-at" | "avoidance" => 0.01,
            _ => 0.002,
        };
        let gap = rate_gap(build);
        assert!(gap < tolerance, "{name}: {gap}");
    }
}

#[test]
fn a_part_that_is_not_solved_exactly_shows_a_gap_between_rates() {
    // It holds its goal still through each step, and so lags by half a step less: 5 m/s × (1/60 − 1/480) s.
    assert_close(rate_gap(|sim, target, camera| sim.attach(camera, Leash::new(target))), 0.07, 0.01);
}
