//! The picture goes on from what was on the screen.

use crate::*;

#[test]
fn a_sprung_orbit_with_mouse_look_glides_to_a_new_target() -> Result {
    let run = |mouse: bool| -> Result<f64> {
        let mut sim = Simulation::new(Rate::hz(50)?);
        let (one, two) = (sim.spawn(Node::new("one"))?, sim.spawn(Node::new("two").at([20.0, 0.0, 0.0]))?);
        let camera = sim.spawn(Node::new("camera").with(Orbit::new(one).with_distance(5.0).facing().spring(1.0)))?;
        if mouse {
            sim.look(camera, 0.001, 0.0)?;
        }
        let mut path = Vec::new();
        for n in 0..200 {
            if n == 100 {
                sim.update(camera, |orbit: Orbit| orbit.with_target(two))?;
            }
            path.push(drawn(&sim.advance(secs(1.0 / 144.0)), camera));
        }
        Ok(stride(&path[20..]))
    };
    // The spring's top speed is 0.32 m a frame.
    assert!(run(false)? < 0.35, "a camera that has had no look input glides");
    let longest = run(true)?;
    assert!(longest < 0.35, "the camera was drawn {longest:.1} m from where it was a frame before");
    Ok(())
}

#[test]
fn a_corrected_node_stays_still_in_the_view_of_the_rig_that_sits_on_it() -> Result {
    let mut sim = new_sim::<()>();
    let kart = sim.spawn(Node::new("kart"))?;
    let camera = sim.spawn(Node::new("camera").with(Follow::new(kart).offset([0.0, 0.0, 6.0])))?;
    wait(&mut sim, 130);
    sim.correct(kart, [1.0, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0])?;
    let mut most = 0f64;
    for _ in 0..400 {
        sim.advance(FRAME);
        most = most.max((at(&sim, camera)[0] - at(&sim, kart)[0]).abs());
    }
    assert!(most < 0.05, "the camera ran {most} m ahead of a kart that was corrected by 1 m");
    Ok(())
}

/// A kart that a rollback puts 1 m along +x, and how far the local camera strays: from the kart, and along −x.
fn stray_after_a_rollback(rig: impl Fn(NodeId) -> Orbit, looks: bool) -> Result<(f64, f64)> {
    let mut sim = new_sim::<bool>();
    let kart = sim.spawn(Node::new("kart"))?;
    let camera = sim.spawn(Node::new("camera").local().with(rig(kart).with_distance(6.0)))?;
    sim.on_step(Priority::COMMANDS, move |step| {
        let x = f64::from(*step.input());
        step.set_position(kart, [x, 0.0, 0.0])
    });
    if looks {
        sim.look(camera, 0.0, 0.0)?;
    }
    let confirmed = sim.snapshot();
    wait(&mut sim, 170);
    rerun(&mut sim, &confirmed, true);
    let (mut from_kart, mut backwards) = (0f64, 0f64);
    for _ in 0..400 {
        sim.advance(FRAME);
        from_kart = from_kart.max((at(&sim, camera)[0] - at(&sim, kart)[0]).abs());
        backwards = backwards.max(-at(&sim, camera)[0]);
    }
    Ok((from_kart, backwards))
}

#[test]
fn a_local_camera_fades_with_the_node_that_a_rollback_moved() -> Result {
    let (from_kart, _) = stray_after_a_rollback(Orbit::new, false)?;
    assert!(from_kart < 0.05, "the camera ran {from_kart} m ahead of a kart that the rollback moved by 1 m");
    Ok(())
}

#[test]
fn a_rollback_of_one_step_that_changes_nothing_leaves_a_zoom_alone() -> Result {
    let mut sim = new_sim::<()>();
    let camera = sim.spawn(Node::new("camera").with(Lens::perspective(1.0)).with(Zoom::new(0.3, 2.0)))?;
    wait(&mut sim, 130);
    let confirmed = sim.snapshot();
    wait(&mut sim, 32);
    let before = sim.frame().lens(camera).unwrap().fov();
    rerun(&mut sim, &confirmed, ());
    assert_eq!(sim.draw().lens(camera).unwrap().fov(), before);
    Ok(())
}

#[test]
fn a_mispredicted_zoom_fades() -> Result {
    let mut sim = new_sim::<bool>();
    let camera = sim.spawn(Node::new("camera").with(Lens::perspective(1.0)).with(Zoom::new(1.0, 2.0)))?;
    sim.on_step(Priority::COMMANDS, move |step| {
        let size = if *step.input() { 0.3 } else { 1.0 };
        step.update(camera, |zoom: Zoom| zoom.with_size(size))
    });
    let confirmed = sim.snapshot();
    wait(&mut sim, 250);
    rerun(&mut sim, &confirmed, true);
    let frame = sim.draw();
    let fov = frame.lens(camera).unwrap().fov();
    assert!(frame.is_cut(camera) || (fov - 1.0).abs() < 0.01, "the field of view went from 1 to {fov} at once");
    Ok(())
}

#[test]
fn a_node_that_is_put_under_a_shaking_parent_does_not_pop() -> Result {
    let mut sim = new_sim::<()>();
    let shake = Shake::new([0.0; 3]).rotation_amplitude([0.1; 3]).frequency(2.0);
    let camera = sim.spawn(Node::new("camera").with(shake))?;
    let item = sim.spawn(Node::new("item").at([0.0, 0.0, -3.0]))?;
    sim.on_step(
        Priority::COMMANDS,
        move |step| if step.number() == 10 { step.reparent(item, Some(camera)) } else { Ok(()) },
    );
    wait(&mut sim, 130);
    let most = largest_move(&mut sim, item, 400, |_| ());
    assert!(most < 0.005, "{most} m in one frame");
    Ok(())
}

#[test]
fn a_sprite_with_a_rigid_camera_keeps_its_pixel_when_it_stops() -> Result {
    let mut sim = new_sim::<()>();
    let hero = sim.spawn(Node::new("hero").at([0.3, 0.0, 0.0]).with(Motion::linear([50.0, 0.0, 0.0])))?;
    let camera = sim.spawn(Node::new("camera").with(Follow::new(hero).offset_2d([10.4, 0.0])))?;
    let on_screen = |sim: &Simulation| -> Result<f32> {
        let view = sim.frame().view_2d(camera, Screen2d::new([320.0, 180.0]).snap(1.0).following(hero))?;
        Ok(view.place(&sim.frame(), hero).unwrap()[0] - view.target[0])
    };
    wait(&mut sim, 130);
    let moving = on_screen(&sim)?;
    sim.attach(hero, Motion::default())?;
    wait(&mut sim, 130);
    assert_eq!(on_screen(&sim)?, moving);
    Ok(())
}

#[test]
fn a_node_that_leaves_a_subtree_with_its_own_rate_does_not_pop() -> Result {
    let mut scene = Scene::new();
    let mut poses = PoseBuffer::new(&mut scene);
    let crane = scene.spawn(Node::new("crane").with(Motion::linear([10.0, 0.0, 0.0])))?;
    let cargo = scene.spawn(Node::new("cargo").under(crane))?;
    let rates = [Rate::hz(50)?, Rate::hz(10)?];
    let mut schedulers = rates.map(|rate| Scheduler::new(rate, 0));
    let kinematics = KinematicSystem::new(&mut scene);
    kinematics.track(&mut scene, crane)?;
    schedulers[1].add_system(&mut scene, kinematics)?;
    schedulers[0]
        .on_step(Priority::COMMANDS, move |step| if step.number() == 16 { step.reparent(cargo, None) } else { Ok(()) });
    let snapshots = [SnapshotSystem::new(), SnapshotSystem::for_subtree(&mut poses, &scene, crane)?];
    let (mut clocks, mut last) = (ClockGroup::new(Clock::new(rates[0]), [rates[1]]), 0.0);
    for frame in 0..800 {
        clocks.advance(FRAME);
        while let Some(due) = clocks.next_due() {
            snapshots[due].capture(schedulers[due].step(&mut scene, &()), &mut poses)?;
        }
        snapshots[1].set_alpha(&mut poses, clocks.alpha(1).unwrap())?;
        let x = poses.draw(&scene, clocks.alpha(0).unwrap())?.pose(cargo).unwrap().position()[0];
        assert!(frame < 400 || (x - last).abs() < 0.05, "{} m in one frame, at 5 mm a frame", x - last);
        last = x;
    }
    Ok(())
}

#[test]
fn a_rollback_keeps_the_look_input_of_a_shared_camera() {
    let mut sim = at_50_hz();
    let head = sim.spawn(Node::new("head").with(FirstPerson::new())).unwrap();
    sim.step();
    let confirmed = sim.snapshot();
    sim.look(head, 0.5, 0.0).unwrap();
    sim.step();
    let first = sim.hash().unwrap();
    sim.roll_back(&confirmed).unwrap();
    sim.step();
    assert_eq!((sim.get::<FirstPerson>(head).unwrap().angles()[0], sim.hash().unwrap()), (0.5, first));
}

#[test]
fn a_mispredicted_shake_fades_unless_the_fade_time_is_zero() -> Result {
    let pop = |fade_time: f64| -> Result<f64> {
        let mut sim = new_sim::<bool>();
        sim.poses_mut().set_fade_time(fade_time)?;
        let camera = sim.spawn(Node::new("camera").with(Shake::new([1.0; 3]).with_trauma(0.0)))?;
        sim.on_step(Priority::COMMANDS, move |step| {
            let trauma = f64::from(*step.input());
            step.update(camera, |shake: Shake| shake.with_trauma(trauma))
        });
        let confirmed = sim.snapshot();
        wait(&mut sim, 170);
        rerun(&mut sim, &confirmed, true);
        Ok(gap(sim.draw().pose(camera).unwrap().position(), [0.0; 3]))
    };
    assert!(pop(0.1)? < 1e-9);
    assert!(pop(0.0)? > 0.01);
    Ok(())
}

#[test]
fn a_fade_time_of_zero_shows_the_corrected_pose_at_once() -> Result {
    for is_set_first in [true, false] {
        let mut sim = new_sim::<()>();
        let kart = sim.spawn(Node::new("kart"))?;
        wait(&mut sim, 50);
        if is_set_first {
            sim.poses_mut().set_fade_time(0.0)?;
        }
        sim.correct(kart, [3.0, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0])?;
        sim.poses_mut().set_fade_time(0.0)?;
        assert_eq!(sim.draw().pose(kart).unwrap().position(), [3.0, 0.0, 0.0]);
    }
    Ok(())
}

#[test]
fn an_orbit_with_look_is_as_continuous_as_one_without() -> Result {
    type Change = fn(&mut Simulation, [NodeId; 2]) -> Result;
    let changes: [Change; 4] = [
        |sim, [kart, _]| sim.correct(kart, [4.0, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0]),
        |sim, [_, camera]| sim.update(camera, |orbit: Orbit| orbit.with_target([4.0, 0.0, 0.0])),
        |sim, [kart, _]| sim.set_enabled(kart, false),
        |sim, [kart, _]| sim.despawn(kart),
    ];
    for (case, change) in changes.into_iter().enumerate() {
        let stride = |yaw: f64| -> Result<f64> {
            let mut sim = new_sim::<()>();
            let kart = sim.spawn(Node::new("kart").with(Motion::linear([1.0, 0.0, 0.0])))?;
            let camera = sim.spawn(Node::new("camera").with(Orbit::new(kart).with_distance(6.0).facing()))?;
            wait(&mut sim, 90);
            if yaw != 0.0 {
                sim.look(camera, yaw, 0.0)?;
            }
            wait(&mut sim, 5);
            change(&mut sim, [kart, camera])?;
            Ok(largest_move(&mut sim, camera, 200, |_| ()))
        };
        let (with, without) = (stride(0.02)?, stride(0.0)?);
        assert!(with < without + 0.002, "case {case}: {with} with look, and {without} without");
    }
    Ok(())
}
