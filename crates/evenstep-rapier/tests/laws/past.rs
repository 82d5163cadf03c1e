//! Law 9 for the past: a history, its clip and a recording's poses show what was drawn, draw-only layers aside.

use crate::picture::{CLOSE, Drawn, Picture, pose_of};
use crate::plan::{HostVerb, Plan, Trait};
use crate::play::{Game, Script};
use crate::readers::Tape;
use crate::{Breach, Outcome, ensure};
use evenstep::*;

const ALPHAS: [f64; 3] = [0.0, 0.3, 0.9];

/// The game with no fades, look, overrides, free cameras or cameras that a frame keeps out of walls.
fn without_layers(plan: &Plan) -> Game {
    let mut plan = plan.clone();
    for actor in &mut plan.cast {
        actor.traits.retain(|quality| !matches!(quality, Trait::Avoid | Trait::FreeCamera));
    }
    for beat in &mut plan.beats {
        beat.host.retain(|act| act.verb == HostVerb::Track);
    }
    let mut game = Game::new(&plan);
    game.sim.poses_mut().set_fade_time(0.0).unwrap();
    game
}

fn without_channels(frame: &Frame<'_>) -> Picture {
    let mut picture = Picture::of(frame);
    picture.0.values_mut().for_each(|drawn| drawn.heat = None);
    picture
}

/// Runs the next beat, and draws it at each alpha. It gives the time of each picture.
fn watch_step(game: &mut Game, script: Script) -> [(f64, Picture); 3] {
    let start = game.sim.time();
    game.act_as_host(|_| true);
    game.step(script);
    let length = game.sim.time() - start;
    ALPHAS.map(|alpha| (start + alpha * length, without_channels(&game.sim.draw_at(alpha))))
}

pub fn a_history_has_what_was_drawn(plan: &Plan, breach: Breach) -> Outcome {
    let (mut game, window, mut snapshot, mut seen) = (without_layers(plan), plan.window(), None, Vec::new());
    game.sim.history_mut().set_tracks_all(true);
    for beat in 0..plan.beats.len() {
        if beat == window.start {
            snapshot = Some(game.sim.snapshot());
        }
        seen.extend(watch_step(&mut game, if window.contains(&beat) { Script::Guessed } else { Script::True }));
        if let Some(snapshot) = snapshot.take_if(|_| beat + 1 == window.end) {
            game.rerun(&snapshot);
            // A rerun with other rates ends at another time, and the steps that it overlaps give way to the next.
            if game.sim.time() < game.sim.history().span().unwrap()[1] - 1e-9 {
                break;
            }
        }
    }

    let (history, late) = (game.sim.history(), if breach == Breach::Yes { 1e-4 } else { 0.0 });
    let mut clip = history.clip().unwrap();
    for (number, (time, seen)) in seen.iter().enumerate() {
        for (&node, drawn) in &seen.0 {
            let pose = history.pose(node, time + late).ok_or_else(|| format!("{node} is not kept at {time}"))?;
            let kept = Drawn { pose: pose_of(pose.position(), pose.rotation()), scale: pose.scale().into(), ..*drawn };
            ensure!(kept.gap_in_pose(drawn) < CLOSE, "at {time}, {node} was drawn as\n{drawn:?} and kept as\n{kept:?}");
        }
        let mut played = without_channels(&clip.draw(*time));
        // A clip starts with a cut.
        for (node, drawn) in played.0.iter_mut().filter(|_| number == 0) {
            drawn.is_cut = seen.0.get(node).is_some_and(|seen| seen.is_cut);
        }
        seen.must_match(&played, &format!("live and in a clip, at {time}"))?;
    }
    Ok(())
}

pub fn a_recordings_poses_are_what_was_drawn(plan: &Plan, breach: Breach) -> Outcome {
    let (mut game, tape, mut seen) = (without_layers(plan), Tape::default(), Vec::new());
    game.sim.record(Recorder::new(tape.clone())).unwrap();
    for _ in &plan.beats {
        let pictures = watch_step(&mut game, Script::True);
        let is_recorded = |node| game.sim.contains(node) && !game.sim.is_local(node);
        seen.push(pictures.map(|(_, picture)| picture.only(is_recorded)));
    }
    if let Err(error) = game.sim.finish_recording() {
        ensure!(error.kind() == ErrorKind::Unavailable, "{error}");
        return Ok(());
    }

    let bytes = tape.bytes();
    let mut playback = Recording::open(&bytes[..]).unwrap().poses().unwrap();
    playback.poses_mut().set_interpolation(breach == Breach::No);
    // The first step is not blended.
    playback.next_step().unwrap();
    playback.draw();
    for (before, pictures) in seen.iter().zip(&seen[1..]) {
        ensure!(playback.next_step().unwrap(), "the recording ends early");
        for (alpha, seen) in ALPHAS.into_iter().zip(pictures) {
            let mut played = Picture::of(&playback.draw_at(alpha));
            for ((node, played), seen) in played.0.iter_mut().zip(seen.0.values()) {
                // A rig with no lens is given the default one, and a new node has no picture to be cut from.
                played.fov = played.fov.filter(|&fov| seen.fov.is_some() || fov != Lens::default().fov());
                played.is_cut |= seen.is_cut && !before[0].0.contains_key(node);
            }
            seen.must_match(&played, &format!("live and from its poses, in step {} at {alpha}", playback.step()))?;
        }
    }
    Ok(())
}
