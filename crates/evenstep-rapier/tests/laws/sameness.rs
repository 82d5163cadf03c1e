//! Laws 1, 2 and 8, which are about state.

use crate::cast::Cast;
use crate::plan::{Act, Cue, HostVerb, Plan, Verb};
use crate::play::{Game, PRIORITIES, Script};
use crate::readers::Tape;
use crate::{Breach, Outcome, ensure};
use evenstep::*;
use evenstep_rapier::rapier::prelude::Vector;
use evenstep_rapier::{Body, Physics};
use std::sync::{Arc, Mutex};

fn nudge(game: &mut Game) {
    let shared = game.sim.nodes().find(|&node| !game.sim.is_local(node));
    _ = shared.map(|node| game.sim.nudge(node));
}

pub fn only_shared_input_changes_the_hash(plan: &Plan, breach: Breach) -> Outcome {
    let (mut seen, mut bare) = (Game::new(plan), Game::without_locals(plan));
    for beat in 0..plan.beats.len() {
        seen.play(Script::True, |_| ());
        if breach == Breach::Yes {
            nudge(&mut seen);
        }
        bare.step(Script::True);
        ensure!(seen.sim.hash().unwrap() == bare.sim.hash().unwrap(), "frames or local nodes changed beat {beat}");
    }
    kept_digests_are_those_of_the_state(plan)
}

/// A hash reads only what has changed since the last, so it is compared with the first hash of a game of its own.
fn kept_digests_are_those_of_the_state(plan: &Plan) -> Outcome {
    let mut often = Game::new(plan);
    let [mut stops, mut all] = [plan.window().end, plan.beats.len()].map(|beats| (beats, Game::new(plan)));
    for beat in 0..plan.beats.len() {
        often.act_as_host(|verb| verb == HostVerb::Look);
        for cue in often.cues_between(Script::True) {
            often.give(&cue);
            often.sim.hash().unwrap();
        }
        often.sim.step();
        let hash = often.sim.hash().unwrap();
        for (beats, seldom) in [&mut stops, &mut all].into_iter().filter(|(beats, _)| beat < *beats) {
            seldom.step(Script::True);
            ensure!(beat + 1 < *beats || seldom.sim.hash().unwrap() == hash, "a kept digest is stale in beat {beat}");
        }
    }
    Ok(())
}

pub fn going_back_leaves_no_trace(plan: &Plan, breach: Breach) -> Outcome {
    // A rerun has the look of the run that it replaces, and a wrong guess may have taken that run's camera away.
    let (plan, window) = (plan.without_look_in(plan.window()), plan.window());
    let mut straight = Game::new(&plan);
    let hashes: Vec<_> =
        plan.beats.iter().map(|_| (straight.step(Script::True), straight.sim.hash().unwrap()).1).collect();

    for way in ["restore", "rollback", "bytes"] {
        let mut game = Game::new(&plan);
        (0..window.start).for_each(|_| game.step(Script::True));
        let mut snapshot = game.sim.snapshot();
        window.clone().for_each(|_| game.play(Script::Guessed, |_| ()));
        if way == "bytes" {
            match snapshot.to_bytes() {
                Ok(bytes) => snapshot = game.sim.load_snapshot(&bytes).unwrap(),
                Err(error) => ensure!(error.kind() == ErrorKind::Unavailable, "{error}"),
            }
        }
        if way == "rollback" { game.sim.roll_back(&snapshot) } else { game.sim.restore(&snapshot) }.unwrap();
        if breach == Breach::Yes {
            nudge(&mut game);
        }
        for (beat, hash) in hashes.iter().enumerate().skip(window.start) {
            game.step(Script::True);
            ensure!(game.sim.hash().unwrap() == *hash, "beat {beat} differs after going back by {way}");
        }
    }
    Ok(())
}

pub fn order_is_kept_by_any_route(plan: &Plan, breach: Breach) -> Outcome {
    both_routes_are_recorded_alike(plan, breach)?;
    a_write_comes_after_the_jump_before_it(plan)?;
    bodies_are_found_at_their_nodes(plan)
}

fn both_routes_are_recorded_alike(plan: &Plan, breach: Breach) -> Outcome {
    let record = |by_scene: bool| {
        let (mut game, tape) = (Game::new(plan), Tape::default());
        game.sim.record(Recorder::new(tape.clone()).light()).unwrap();
        for _ in &plan.beats {
            for cue in game.cues_between(Script::True) {
                if !by_scene || cue.act.verb == Verb::Rate {
                    game.give(&cue);
                } else if breach == Breach::No {
                    let now = game.sim.time();
                    Cast { plan, with_locals: true }.act(&mut game.sim, &cue.act, now);
                }
            }
            game.sim.step();
        }
        (game.sim.finish_recording().map_err(|error| error.kind()), tape.bytes())
    };
    ensure!(record(true) == record(false), "the two routes gave different recordings");
    Ok(())
}

/// A node of its own is teleported and then written, at any one moment, amid all that the plan does.
fn a_write_comes_after_the_jump_before_it(plan: &Plan) -> Outcome {
    let (mut plan, beat) = (plan.clone(), plan.window().end - 1);
    plan.beats.resize(beat + 2, Default::default());
    let is_later_warp = |cue: &Cue| matches!(cue.act, Act { verb: Verb::WarpAll, .. });
    plan.beats[beat..].iter_mut().for_each(|beat| beat.cues.retain(|cue| !is_later_warp(cue)));
    plan.beats.iter_mut().for_each(|beat| beat.cues.retain(|cue| cue.act.verb != Verb::NewLevel));
    let mut game = Game::new(&plan);
    let node = game.sim.spawn(Node::new("written")).unwrap();
    game.sim.on_step(PRIORITIES[plan.special.priority.unwrap_or(0)], move |step| {
        if step.number() == beat as u64 + 1 {
            step.teleport(node, [50.0, 0.0, 0.0])?;
            step.set_position(node, [51.0, 0.0, 0.0])?;
        }
        Ok(())
    });
    plan.beats.iter().for_each(|_| game.step(Script::True));
    let found = game.sim.transform(node).unwrap().position();
    ensure!(found == [51.0, 0.0, 0.0], "the write was lost: the node is at {found:?}");
    Ok(())
}

/// Just after each jump, and not only at the next step of physics.
fn bodies_are_found_at_their_nodes(plan: &Plan) -> Outcome {
    let (mut game, astray) = (Game::new(plan), Arc::new(Mutex::new(None)));
    // A node that is written or carried leads its body, which goes there in the next step of physics.
    let is_written = |verb| matches!(verb, Verb::Write | Verb::WriteMany | Verb::Reparent | Verb::Hold);
    let cues = plan.beats.iter().flat_map(|beat| &beat.cues);
    let written = |act: Act| [act.who, if act.verb == Verb::WriteMany { act.other } else { act.who }];
    let leaders = cues.filter(|cue| is_written(cue.act.verb)).flat_map(|cue| written(cue.act));
    let leaders: Vec<_> = leaders.map(|actor| plan.name(actor)).collect();
    for priority in PRIORITIES {
        let (astray, leaders) = (astray.clone(), leaders.clone());
        game.sim.on_step(priority, move |step| {
            let bodies = &step.resource::<Physics>().unwrap().world().bodies;
            let is_free =
                |node| step.parent(node).is_none() && !leaders.iter().any(|name| step.name(node) == Some(name));
            for (node, body) in step.iter::<Body>().filter(|&(node, _)| is_free(node)) {
                let at = Vector::from_array(step.world_transform(node).unwrap().position());
                if bodies[body.handle()].translation().distance(at) > 1e-9 {
                    astray.lock().unwrap().get_or_insert(format!("{node} in step {} at {priority:?}", step.number()));
                }
            }
            Ok(())
        });
    }
    plan.beats.iter().for_each(|_| game.step(Script::True));
    astray.lock().unwrap().take().map_or(Ok(()), |node| Err(format!("a body is not at {node}")))
}
