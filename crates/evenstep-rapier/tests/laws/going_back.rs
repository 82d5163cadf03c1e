//! Law 2 for what a hash does not show or a snapshot does not do: events, rays, saves and a client's prediction.

use crate::plan::Plan;
use crate::play::{Game, Script};
use crate::{Breach, Outcome, ensure};
use evenstep::*;
use evenstep_rapier::rapier::prelude::RigidBodyType;
use evenstep_rapier::{Bodies, Body, Collision, Hit};
use std::sync::{Arc, Mutex};

/// What a game learns from physics in one step.
#[derive(Clone, Debug, PartialEq)]
struct Sensed {
    events: Vec<Collision>,
    /// Of a ray straight down from above each body.
    hits: Vec<Option<Hit>>,
}

/// A game, and what its steps have sensed, reruns included.
fn sensing(plan: &Plan) -> (Game, Arc<Mutex<Vec<Sensed>>>) {
    let (mut game, log) = (Game::new(plan), Arc::new(Mutex::new(Vec::new())));
    let shared = log.clone();
    game.sim.on_step(Priority::EVENTS, move |step| {
        let cast = |(node, _)| {
            let [x, y, z] = step.world_transform(node).unwrap().position();
            step.cast_ray([x + 0.01, y + 3.0, z + 0.02], [0.0, -1.0, 0.0], 20.0, &[]).unwrap()
        };
        let sensed = Sensed { events: step.collisions(), hits: step.iter::<Body>().map(cast).collect() };
        shared.lock().unwrap().push(sensed);
        Ok(())
    });
    (game, log)
}

/// A rerun senses what a straight run does, with its events marked. The twin restores, which marks none.
pub fn a_rerun_has_the_same_events_and_rays(plan: &Plan, breach: Breach) -> Outcome {
    let (plan, window) = (plan.without_look_in(0..plan.beats.len()), plan.window());
    let (mut straight, wanted) = sensing(&plan);
    plan.beats.iter().for_each(|_| straight.step(Script::True));

    let (mut game, found) = sensing(&plan);
    (0..window.start).for_each(|_| game.step(Script::True));
    let snapshot = game.sim.snapshot();
    window.clone().for_each(|_| game.step(Script::Guessed));
    if breach == Breach::No { game.sim.roll_back(&snapshot) } else { game.sim.restore(&snapshot) }.unwrap();
    found.lock().unwrap().truncate(window.start);
    (window.start..plan.beats.len()).for_each(|_| game.step(Script::True));

    let (wanted, found) = (wanted.lock().unwrap().clone(), found.lock().unwrap().clone());
    ensure!(found.len() == plan.beats.len(), "{} steps have sensed anything", found.len());
    for (beat, (mut wanted, found)) in wanted.into_iter().zip(found).enumerate() {
        wanted.events.iter_mut().for_each(|event| event.is_rerun = window.contains(&beat));
        ensure!(wanted == found, "in beat {beat}, a straight run senses\n{wanted:?} and a rerun\n{found:?}");
    }
    Ok(())
}

/// A save is loaded into a new game. A trusted one has the same hash, and an untrusted one the same nodes and bodies.
/// The twin is a step ahead of its save.
pub fn a_save_loads_into_a_new_game(plan: &Plan, breach: Breach) -> Outcome {
    let mut game = Game::new(plan);
    (0..plan.window().end).for_each(|_| game.step(Script::True));
    let bytes = match game.sim.snapshot().to_bytes() {
        Ok(bytes) => bytes,
        Err(error) => return if error.kind() == ErrorKind::Unavailable { Ok(()) } else { Err(error.to_string()) },
    };
    if breach == Breach::Yes {
        game.sim.step();
    }
    let load = |options| -> Result<(Game, Vec<LeftOut>)> {
        let mut loaded = Game::new(plan);
        let (snapshot, left_out) = loaded.sim.load_save(&bytes, options)?;
        loaded.sim.restore(&snapshot).map(|()| (loaded, left_out))
    };

    let (trusted, left_out) = load(LoadOptions::trusted()).map_err(|error| error.to_string())?;
    ensure!(left_out.is_empty(), "a trusted save leaves out {left_out:?}");
    ensure!(trusted.sim.hash().unwrap() == game.sim.hash().unwrap(), "a trusted save has another hash");

    let (mut untrusted, _) = load(LoadOptions::untrusted()).map_err(|error| error.to_string())?;
    for node in game.sim.nodes().filter(|&node| !game.sim.is_local(node)) {
        ensure!(untrusted.sim.transform(node) == game.sim.transform(node), "{node} is loaded at another place");
        let Ok(saved) = game.sim.body(node) else { continue };
        let loaded = untrusted.sim.body(node).map_err(|error| error.to_string())?;
        // Rapier works out this kind of body's velocity from its next pose.
        let has_own_speed = saved.body_type() != RigidBodyType::KinematicPositionBased;
        let gap = loaded.translation().distance(saved.translation())
            + if has_own_speed { loaded.linvel().distance(saved.linvel()) } else { 0.0 };
        ensure!(gap < 1e-9, "the body of {node} is loaded {gap} off in place and speed");
    }
    (plan.window().end..plan.beats.len() + 2).for_each(|_| untrusted.sim.step());
    Ok(())
}

/// A client that is corrected late ends as the server does, which had the correction on time. The twin is never told.
pub fn a_corrected_prediction_ends_as_the_server_does(plan: &Plan, breach: Breach) -> Outcome {
    let confirmed = plan.window().start as u64 + 1;
    // A prediction reruns steps alone, so nothing is done between them. The input picks the script of each.
    let input = |step: u64| step.is_multiple_of(3);
    let name = plan.name(plan.special.act.who);
    let shared = move |scene: &Scene| scene.find(&name).filter(|&node| !scene.is_local(node));
    let read = {
        let shared = shared.clone();
        move |scene: &Scene| Ok(shared(scene).and_then(|node| scene.transform(node)))
    };
    let write = move |scene: &mut Scene, state: &Option<Transform>| match shared(scene).zip(*state) {
        Some((node, state)) => scene.correct(node, state.position(), state.rotation()),
        None => Ok(()),
    };

    let (mut server, mut client) = (Game::without_locals(plan).sim, Game::new(plan).sim);
    let (mut prediction, mut sent) = (Prediction::new(read.clone(), write.clone()), None);
    for step in 1..=plan.beats.len() as u64 {
        (*server.input_mut(), *client.input_mut()) = (input(step), input(step));
        server.step();
        prediction.step(&mut client).unwrap();
        if step == confirmed {
            sent = read(&server).unwrap().map(|state| state.with_position([1.5, 2.5, 3.5]));
            write(&mut server, &sent).unwrap();
        }
    }
    if breach == Breach::No {
        let has_rolled_back = prediction.confirm(&mut client, confirmed, &sent).unwrap();
        ensure!(has_rolled_back == sent.is_some(), "a rollback is {has_rolled_back} for {sent:?}");
    }
    // A correction that comes last may wait for a step.
    server.step();
    client.step();
    ensure!(client.hash().unwrap() == server.hash().unwrap(), "the client ends in another state");
    Ok(())
}
