//! Local nodes stay out of the hash, and outlast restores and rollbacks.

use crate::*;

#[test]
fn a_restore_cuts_the_local_camera_that_follows_a_shared_node() -> Result {
    let mut sim = game();
    let player = sim.spawn(Node::new("player"))?;
    let camera = sim.spawn(Node::new("camera").local().with(Follow::behind(player, 3.0).spring(1.0)))?;
    frames(&mut sim, 40);
    let save = sim.snapshot();
    sim.teleport(player, [500.0, 0.0, 0.0])?;
    frames(&mut sim, 40);
    sim.restore(&save)?;
    frames(&mut sim, 12);
    assert!(drawn_x(&sim, camera).abs() < 1.0, "the camera is flying back from x = {:.0}", drawn_x(&sim, camera));
    Ok(())
}

/// A shared wide shot on a kart that respawns in step 3, and perhaps this player's own camera on the same kart.
fn respawn(own_camera: bool) -> Result<Simulation> {
    let mut sim = new_sim();
    let (kart, rival) = (sim.spawn(Node::new("kart"))?, sim.spawn(Node::new("rival").at([20.0, 0.0, 0.0]))?);
    let group = Group::by_distance().with_member(kart, 1.0, 1.0).with_member(rival, 1.0, 1.0);
    sim.spawn(Node::new("wide").with(group).with(LookAt::new(kart)))?;
    if own_camera {
        sim.spawn(Node::new("mine").local().with(Follow::behind(kart, 6.0)))?;
    }
    sim.on_step(
        Priority::COMMANDS,
        move |step| if step.number() == 3 { step.teleport(kart, [-9.0, 0.0, 9.0]) } else { Ok(()) },
    );
    Ok(sim)
}

#[test]
fn a_local_camera_on_a_teleported_node_stays_out_of_the_hash() -> Result {
    let (mut player, mut server) = (respawn(true)?, respawn(false)?);
    for step in 1..=5 {
        player.step();
        server.step();
        let wide = [&player, &server].map(|sim| sim.transform(sim.find("wide").unwrap()).unwrap().position());
        assert_eq!(player.hash()?, server.hash()?, "in step {step}, with the shared rig at {wide:.2?}");
    }
    Ok(())
}

#[test]
fn a_rollback_keeps_a_local_camera_under_a_parent_that_it_spawns_again() -> Result {
    let mut sim = new_sim::<()>();
    sim.on_step(Priority::COMMANDS, |step| match step.number() {
        2 => step.spawn(Node::new("player").with(Motion::linear([10.0, 0.0, 0.0]))).map(drop),
        _ => Ok(()),
    });
    let confirmed = sim.snapshot();
    wait(&mut sim, 130);
    let player = sim.find("player").unwrap();
    let eyes = sim.spawn(Node::new("eyes").local().under(player).with(FirstPerson::new()))?;
    wait(&mut sim, 40);
    rerun(&mut sim, &confirmed, ());
    wait(&mut sim, 2000);
    assert_eq!(sim.find("player"), Some(player));
    assert_eq!(
        sim.parent(eyes),
        Some(player),
        "the eyes are {} m from the player",
        gap(at(&sim, eyes), at(&sim, player))
    );
    Ok(())
}

#[test]
fn a_local_camera_survives_a_mispredicted_despawn_of_its_parent() -> Result {
    let mut sim = new_sim::<bool>();
    let player = sim.spawn(Node::new("player"))?;
    let eyes = sim.spawn(Node::new("eyes").local().under(player).with(FirstPerson::new()))?;
    sim.on_step(
        Priority::COMMANDS,
        move |step| if *step.input() && step.number() == 2 { step.despawn(player) } else { Ok(()) },
    );
    let confirmed = sim.snapshot();
    *sim.input_mut() = true;
    wait(&mut sim, 130);
    rerun(&mut sim, &confirmed, false);
    assert!(sim.contains(player));
    assert!(sim.contains(eyes), "the player is back, but not the camera");
    Ok(())
}

#[test]
fn a_warp_that_only_the_corrected_run_has_turns_the_local_camera() -> Result {
    let heading = |predicted: bool| -> Result<[f64; 3]> {
        let mut sim = new_sim::<bool>();
        let player = sim.spawn(Node::new("player"))?;
        let eyes = sim.spawn(Node::new("eyes").local().under(player).with(FirstPerson::new()))?;
        let portal = Transform::at([100.0, 0.0, 0.0]).turned([0.0, 1.5, 0.0]);
        sim.on_step(Priority::COMMANDS, move |step| {
            if *step.input() && step.number() == 2 { step.warp(player, portal) } else { Ok(()) }
        });
        let confirmed = sim.snapshot();
        *sim.input_mut() = predicted;
        wait(&mut sim, 130);
        rerun(&mut sim, &confirmed, true);
        wait(&mut sim, 2000);
        Ok(sim.frame().pose(eyes).unwrap().direction([0.0, 0.0, -1.0]))
    };
    let (foreseen, corrected) = (heading(true)?, heading(false)?);
    assert!(gap(foreseen, corrected) < 1e-6, "a second later it faces {corrected:.2?}, not {foreseen:.2?}");
    Ok(())
}

#[test]
fn a_local_camera_does_not_change_how_a_shared_rig_is_cut() {
    let run = |has_camera: bool| {
        let mut sim = Simulation::new(Rate::hz(50).unwrap());
        sim.reserve_local(1).unwrap();
        let hero = sim.spawn(Node::new("hero")).unwrap();
        let follow = Follow::new(hero).offset([1.0, 2.0, 5.0]).offset_axes(Axes::Camera);
        let drone = sim.spawn(Node::new("drone").with(follow).with(LookAt::new(hero))).unwrap();
        if has_camera {
            sim.spawn(Node::new("camera").local().with(Follow::behind(hero, 5.0))).unwrap();
        }
        sim.step();
        sim.teleport(hero, [10.0, 0.0, 0.0]).unwrap();
        sim.step();
        (sim.transform(drone).unwrap().position(), sim.hash().unwrap())
    };
    assert_eq!(run(true), run(false));
}
