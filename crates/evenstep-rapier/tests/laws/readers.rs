//! Law 9: matrices, poses, a render thread and a replay all show one picture.

use crate::picture::{Picture, is_near};
use crate::plan::{Plan, Verb};
use crate::play::{Game, Script};
use crate::{Breach, Outcome, ensure};
use evenstep::*;
use std::sync::{Arc, Mutex};

/// A file in memory.
#[derive(Clone, Default)]
pub struct Tape(Arc<Mutex<Vec<u8>>>);

impl Tape {
    pub fn bytes(&self) -> Vec<u8> {
        self.0.lock().unwrap().clone()
    }
}

impl std::io::Write for Tape {
    fn write(&mut self, more: &[u8]) -> std::io::Result<usize> {
        self.0.lock().unwrap().write(more)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

pub fn every_reader_sees_the_same_picture(plan: &Plan, breach: Breach) -> Outcome {
    let mut game = Game::new(plan);
    let (mut render, mut spare) = (game.sim.poses().clone(), game.sim.poses().clone());
    let (mut outcome, mut kept, mut columns) = (Ok(()), Vec::new(), Vec::new());
    game.play_all(Some((plan.window(), Script::Guessed)), |sim| {
        let (frame, when) = (sim.frame(), format!("after step {}", sim.steps()));
        spare.clone_from(sim.poses());
        if breach == Breach::No {
            render.swap_captured(&mut spare).unwrap();
        }
        let copy = render.draw_captured(frame.alpha());
        let checks = [
            Picture::of(&frame).must_match(&Picture::of(&copy), &format!("on a render thread {when}")),
            matrices_are_the_poses(&frame, &when),
            matrices_are_the_poses(&copy, &format!("on a render thread {when}")),
            changed_nodes_are_enough(&frame, &mut kept, &when),
            changed_ranges_are_enough(&frame, &mut columns, &when),
        ];
        outcome = checks.into_iter().fold(outcome.clone(), Outcome::and);
    });
    outcome.and_then(|()| a_replay_shows_what_was_seen(plan))
}

fn matrices_are_the_poses(frame: &Frame<'_>, when: &str) -> Outcome {
    let mut poses = Vec::new();
    frame.write_poses(&mut poses);
    for node in frame.nodes() {
        let (pose, matrix) = (frame.pose(node).unwrap().position(), frame.matrices()[node.index()].translation());
        let (bulk, size) = (poses[node.index()].position(), pose.iter().fold(1.0, |most, x| x.abs().max(most)));
        let agree =
            |axis: usize| (f64::from(matrix[axis]) - pose[axis]).abs() + (bulk[axis] - pose[axis]).abs() < 1e-4 * size;
        ensure!((0..3).all(agree), "{when}: {node} has the pose {pose:?} or {bulk:?}, and the matrix {matrix:?}");
    }
    Ok(())
}

/// A host that copies only the matrices of [`Frame::changed_nodes`] into `kept` has them all.
fn changed_nodes_are_enough(frame: &Frame<'_>, kept: &mut Vec<Option<Matrix>>, when: &str) -> Outcome {
    kept.resize(kept.len().max(frame.matrices().len()), None);
    for node in frame.changed_nodes() {
        kept[node.index()] = frame.matrix(node);
    }
    let stale = frame
        .nodes()
        .find(|&node| !kept[node.index()].is_some_and(|kept| is_near(&kept, &frame.matrices()[node.index()])));
    ensure!(stale.is_none(), "{when}: {stale:?} has changed, and is not listed");
    Ok(())
}

fn changed_ranges_are_enough(frame: &Frame<'_>, columns: &mut Vec<[[f32; 4]; 4]>, when: &str) -> Outcome {
    columns.resize(columns.len().max(frame.matrices().len()), Matrix::default().to_columns());
    frame.write_changed_columns(columns).unwrap();
    let stale = frame.matrices().iter().zip(columns).position(|(matrix, kept)| matrix.to_columns() != *kept);
    ensure!(stale.is_none(), "{when}: the matrix at {stale:?} has changed, and is in no range");
    Ok(())
}

fn a_replay_shows_what_was_seen(plan: &Plan) -> Outcome {
    // Blend modes and channels are not state, so a recording has them only if a step sets them. Nor can it have a
    // joint that is made and removed with no step between.
    let mut plan = plan.clone();
    for beat in &mut plan.beats {
        let unties = beat.cues.iter().any(|cue| cue.act.verb == Verb::Untie);
        let is_lost = |verb| matches!(verb, Verb::Reblend | Verb::Refocus) || verb == Verb::Tie && unties;
        beat.cues.retain(|cue| cue.priority.is_some() || !is_lost(cue.act.verb));
    }
    let shared = |game: &mut Game| Picture::of(&game.sim.draw_at(0.5)).only(|node| node.index() >= 12);

    let (mut game, tape) = (Game::new(&plan), Tape::default());
    game.sim.record(Recorder::new(tape.clone()).light()).unwrap();
    shared(&mut game);
    let seen: Vec<_> = plan.beats.iter().map(|_| (game.step(Script::True), shared(&mut game)).1).collect();
    if let Err(error) = game.sim.finish_recording() {
        ensure!(error.kind() == ErrorKind::Unavailable, "{error}");
        return Ok(());
    }

    let (bytes, mut player) = (tape.bytes(), Game::without_locals(&plan));
    let mut recording = Recording::open(&bytes[..]).unwrap();
    shared(&mut player);
    for (beat, seen) in seen.iter().enumerate() {
        ensure!(recording.play_step(&mut player.sim).map_err(|error| error.to_string())?, "it ends at beat {beat}");
        seen.must_match(&shared(&mut player), &format!("live and replayed, in beat {beat}"))?;
    }
    ensure!(game.sim.hash().unwrap() == player.sim.hash().unwrap(), "the replay ends in another state");
    Ok(())
}
