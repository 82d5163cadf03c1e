//! No frame shows the gap of a jump, and a warp takes everything along.

use crate::*;

#[test]
fn a_local_position_written_after_a_waiting_reparent_is_in_the_new_parent() -> Result {
    let mut sim = game();
    let hand = sim.spawn(Node::new("hand").at([100.0, 0.0, 0.0]))?;
    let gun = sim.spawn(Node::new("gun").at([101.0, 0.0, 0.0]))?;
    sim.on_step(Priority::EVENTS, move |step| {
        if step.number() == 5 {
            step.reparent(gun, Some(hand))?;
            step.set_position(gun, [0.0; 3])?;
        }
        Ok(())
    });
    frames(&mut sim, 60);
    assert!(
        (drawn_x(&sim, gun) - 100.0).abs() < 1e-9,
        "the gun is at x = {}, and no error was given",
        drawn_x(&sim, gun)
    );
    Ok(())
}

#[test]
fn a_mispredicted_teleport_is_a_cut_for_a_child_that_has_left_since() -> Result {
    let mut sim = new_sim::<bool>();
    let kart = sim.spawn(Node::new("kart"))?;
    let driver = sim.spawn(Node::new("driver").under(kart))?;
    sim.on_step(Priority::COMMANDS, move |step| match step.number() {
        2 if *step.input() => step.teleport(kart, [1000.0, 0.0, 0.0]),
        3 => step.reparent(driver, None),
        _ => Ok(()),
    });
    let confirmed = sim.snapshot();
    wait(&mut sim, 170);
    rerun(&mut sim, &confirmed, true);
    wait(&mut sim, 140);
    assert!(at(&sim, driver)[0] > 999.0, "drawn in the gap, at {:.0?}", at(&sim, driver));
    Ok(())
}

#[test]
fn a_rig_under_a_teleported_parent_is_never_drawn_in_the_gap() -> Result {
    let mut sim = new_sim::<()>();
    let (player, boss) = (sim.spawn(Node::new("player"))?, sim.spawn(Node::new("boss"))?);
    let camera = sim.spawn(Node::new("camera").under(player).with(Orbit::new(boss).with_distance(6.0)))?;
    wait(&mut sim, 130);
    sim.teleport(player, [1000.0, 0.0, 0.0])?;
    let most = largest_move(&mut sim, camera, 120, |_| ());
    assert!(most < 0.1, "{most} m in a frame with no cut");
    Ok(())
}

#[test]
fn a_warp_from_the_host_keeps_a_fast_spin() -> Result {
    let heading = |warps: bool| -> Result<[f64; 3]> {
        let mut sim = new_sim::<()>();
        let rotor = sim.spawn(Node::new("rotor").with(Motion::spin([0.0, 200.0, 0.0])))?;
        wait(&mut sim, 100);
        sim.advance_with(
            FRAME * 40,
            |step| if warps { step.warp_all(Transform::at([1000.0, 0.0, 0.0])) } else { Ok(()) },
        );
        Ok(sim.frame().pose(rotor).unwrap().direction([1.0, 0.0, 0.0]))
    };
    let (plain, warped) = (heading(false)?, heading(true)?);
    assert!(gap(plain, warped) < 1e-6, "it points along {warped:.2?}, not {plain:.2?}");
    Ok(())
}

#[test]
fn an_origin_shift_moves_a_lingering_node() -> Result {
    let mut sim = new_sim::<()>();
    let (wall, shell) = (sim.spawn(Node::new("wall"))?, sim.spawn(Node::new("shell"))?);
    sim.on_step(Priority::SENSORS, move |step| if step.number() == 3 { step.despawn_lingering(shell) } else { Ok(()) });
    wait(&mut sim, 130);
    sim.warp_all(Transform::at([1000.0, 0.0, 0.0]))?;
    sim.advance(FRAME);
    assert_eq!(at(&sim, shell), at(&sim, wall));
    Ok(())
}

#[test]
fn a_turning_warp_leaves_the_view_of_a_shaking_camera_unchanged() -> Result {
    let seen = |warps: bool| -> Result<[f64; 3]> {
        let mut sim = new_sim::<()>();
        let camera = sim.spawn(Node::new("camera").with(Shake::new([0.0, 0.5, 0.0])))?;
        let post = sim.spawn(Node::new("post").at([0.0, 0.0, -5.0]))?;
        wait(&mut sim, 130);
        if warps {
            sim.warp_all(Transform::IDENTITY.turned([0.0, 0.0, 1.57]))?;
        }
        wait(&mut sim, 100);
        let frame = sim.frame();
        Ok(frame.view(camera).unwrap().transform_point(frame.matrix(post).unwrap().translation()).map(f64::from))
    };
    let (plain, warped) = (seen(false)?, seen(true)?);
    assert!(gap(plain, warped) < 1e-4, "seen at {warped:.3?}, not {plain:.3?}");
    Ok(())
}

#[test]
fn a_lens_is_cut_in_the_frame_that_reports_the_cut() -> Result {
    let mut sim = new_sim::<()>();
    let (hero, boss) = (sim.spawn(Node::new("hero"))?, sim.spawn(Node::new("boss").at([2.0, 0.0, 0.0]))?);
    let group = Group::by_zoom().with_member(hero, 1.0, 1.0).with_member(boss, 1.0, 1.0);
    let camera = sim.spawn(Node::new("camera").at([0.0, 0.0, 20.0]).with(group))?;
    wait(&mut sim, 130);
    sim.teleport(camera, [0.0, 0.0, 5.0])?;
    let at_the_cut = sim.advance(FRAME).lens(camera).unwrap().fov();
    wait(&mut sim, 40);
    let later = sim.frame().lens(camera).unwrap().fov();
    assert!(
        (at_the_cut - later).abs() < 1e-6,
        "cut with a field of view of {at_the_cut}, which then snapped to {later}"
    );
    Ok(())
}

#[test]
fn a_node_that_is_cut_and_then_lingers_has_no_motion_vector() -> Result {
    let mut sim = new_sim::<()>();
    let shell = sim.spawn(Node::new("shell"))?;
    sim.poses_mut().set_motion_vectors(true);
    wait(&mut sim, 130);
    sim.teleport(shell, [1000.0, 0.0, 0.0])?;
    sim.despawn_lingering(shell)?;
    let frame = sim.advance(FRAME);
    assert!(frame.is_cut(shell));
    assert_eq!(frame.previous_matrices().unwrap()[shell.index()], frame.matrices()[shell.index()]);
    Ok(())
}

#[test]
fn a_mispredicted_teleport_is_cut_however_many_others_follow() {
    let drawn = |others: usize| {
        let mut sim = at_50_hz();
        let hero = sim.spawn(Node::new("hero")).unwrap();
        let rocks: Vec<_> = (0..others).map(|_| sim.spawn(Node::unnamed()).unwrap()).collect();
        sim.advance(Duration::from_millis(50));
        let confirmed = sim.snapshot();
        let play = |sim: &mut Simulation, dies: bool| {
            sim.step_with(|step| if dies { step.teleport(hero, [1000.0, 0.0, 0.0]) } else { Ok(()) });
            sim.step_with(|step| rocks.iter().try_for_each(|&rock| step.teleport(rock, [1.0, 0.0, 0.0])));
            sim.step();
        };
        play(&mut sim, true);
        sim.draw();
        sim.roll_back(&confirmed).unwrap();
        play(&mut sim, false);
        sim.advance(Duration::from_millis(60)).pose(hero).unwrap().position()[0]
    };
    assert_eq!([drawn(1023), drawn(1024)], [0.0, 0.0]);
}
