//! Laws 6 and 7: what can be seen of a jump.

use crate::acts::{FAR, STRAIGHT, destination};
use crate::picture::{CLOSE, Picture, pose_of};
use crate::plan::{Act, Actor, Beat, Cue, HostVerb, Plan, Role, Trait, Verb};
use crate::play::{Game, Script, Sim};
use crate::{Breach, Outcome};
use evenstep::{Director, Follow, Framing, Group, Matrix, NodeId, Orbit, Stage};
use evenstep_rapier::{Physics, Vehicle};

/// The plan ends in one jump of a kilometre, which is given, guessed wrongly or missed. Nothing else goes near as far.
pub fn no_frame_shows_the_gap_of_a_jump(plan: &Plan, breach: Breach) -> Outcome {
    let (mut plan, window, Cue { priority, act }) = (plan.clone(), plan.window(), plan.special);
    // A joint would pull its body back across the gap, which is true motion.
    let has_joints = plan.has(Verb::Tie, 0) || plan.cast.iter().any(|actor| actor.role == Role::Jointed);
    let verb = match (breach, has_joints) {
        (Breach::Yes, _) => Verb::Correct,
        (Breach::No, true) => Verb::WarpAll,
        (Breach::No, false) => {
            [Verb::Teleport, Verb::Warp, Verb::WarpMany, Verb::WarpAll][act.numbers[1].unsigned_abs() as usize % 4]
        }
    };
    let jump = Cue { priority, act: Act { verb, numbers: [act.numbers[0], FAR, act.numbers[2]], ..act } };
    // So would a timed move, unless it is a slow one.
    plan.cast.iter_mut().filter(|actor| actor.role == Role::MoveTo).for_each(|actor| actor.set_option(0, true));
    // And so would the spring of a rig that is itself teleported away from its target.
    let (count, who) = (plan.cast.len(), act.who);
    if verb == Verb::Teleport && plan.actor(who).role != Role::MoveTo {
        plan.cast[who % count].set_option(0, false);
    }
    plan.beats.truncate(window.end);
    plan.beats.resize(window.end + 5, Beat::default());
    if runs_away(&plan) {
        return Ok(());
    }
    let way = act.numbers[2].unsigned_abs() % 3;
    let beat = &mut plan.beats[window.end + 1];
    if way == 1 { &mut beat.guesses } else { &mut beat.cues }.push(jump);

    let (mut game, mut outcome) = (Game::new(&plan), Ok(()));
    game.sim.poses_mut().set_motion_vectors(true);
    game.play_all((way != 0).then_some((window.end + 1..window.end + 3, Script::Guessed)), |sim| {
        let frame = sim.frame();
        for node in frame.nodes().filter(|_| sim.steps() as usize > window.end && !has_long_lever(sim)) {
            // These are carried through a warp, and are the same for a node that is cut.
            let [last, now] =
                [frame.previous_matrices().unwrap(), frame.matrices()].map(|all| all[node.index()].translation());
            if outcome.is_ok() && (last[1] - now[1]).abs() > 25.0 {
                outcome = Err(format!(
                    "after step {} of {verb:?} by way {way}, {node} goes from {last:?} to {now:?}",
                    sim.steps()
                ));
            }
        }
    });
    outcome
}

/// Whether a node is far out from a parent that turns, and so is truly fast.
fn has_long_lever(sim: &Sim) -> bool {
    let (frame, arm) = (sim.frame(), |matrix: Matrix| matrix.to_columns()[..3].to_vec());
    let turns = |parent: NodeId| {
        arm(frame.previous_matrices().unwrap()[parent.index()]) != arm(frame.matrices()[parent.index()])
    };
    let is_far = |node| sim.transform(node).unwrap().position().iter().any(|x| x.abs() > 15.0);
    sim.nodes().any(|node| is_far(node) && sim.parent(node).is_some_and(turns))
}

pub fn a_warp_of_everything_is_not_seen(plan: &Plan, breach: Breach) -> Outcome {
    let (mut plain, at) = (plan.clone(), plan.window().end);
    // The warp would bring on a jump that waits, so that it is seen a few frames sooner.
    plain.beats.insert(at - 1, Beat::default());
    // Acts that name a place or a direction in the world would name another after the warp.
    let names_no_place = |verb| {
        use Verb::*;
        matches!(
            verb,
            Reparent | Despawn | Linger | Toggle | Handover | Promote | Trauma | Refocus | Rate | Tie | Untie
        ) || matches!(verb, Reblend | Hold | Aim | LockOn | HitStop | SlowMotion | NewLevel)
    };
    for beat in &mut plain.beats[at..] {
        beat.cues.retain(|cue| names_no_place(cue.act.verb));
        beat.host.retain(|act| act.verb != HostVerb::Override);
    }
    // An override keeps its numbers under a new parent, and so would have the warp's turn in one run only.
    if [Verb::Reparent, Verb::Linger, Verb::Hold].into_iter().any(|verb| plain.has(verb, at)) {
        plain.beats.iter_mut().for_each(|beat| beat.host.retain(|act| act.verb != HostVerb::Override));
    }
    // Rapier works out the contacts of moved boxes afresh, and its casts are not exact.
    let has = |test: fn(&Actor) -> bool| plan.cast.iter().any(test);
    let tolerance = match (
        has(|actor| actor.role == Role::Vehicle),
        has(|actor| actor.has(Trait::Avoid) || actor.role == Role::Walker),
    ) {
        (true, _) => 0.05,
        (false, true) => 5e-3,
        (false, false) => CLOSE,
    };
    // Bodies in contact make much of rounding.
    if has(Actor::is_body) {
        plain.beats.truncate(at + 1);
    }
    if runs_away(&plain) {
        return Ok(());
    }
    let mut act = Act { verb: if breach == Breach::Yes { Verb::Warp } else { Verb::WarpAll }, ..plan.special.act };
    // Rapier's friction goes by the world's axes, so a turn changes it.
    if has_contacts(&plain) {
        act.numbers[1] = STRAIGHT;
    }
    let mut warped = plain.clone();
    warped.beats[at].cues.insert(0, Cue { act, ..plan.special });
    let by = destination(act.numbers);
    let by = pose_of(by.position(), by.rotation());

    let film = |plan: &Plan| {
        let mut frames = Vec::new();
        Game::new(plan).play_all(None, |sim| frames.push((sim.steps(), Picture::of(&sim.frame()))));
        frames
    };
    let mut is_made = false;
    for ((step, mut plain), (_, warped)) in film(&plain).into_iter().zip(film(&warped)) {
        // Until the warp has been made, the two are simply the same.
        is_made |= plain.must_match(&warped, "").is_err();
        if is_made {
            plain.0.values_mut().for_each(|drawn| drawn.pose = by * drawn.pose);
            plain.must_be_within(tolerance, &warped, &format!("plain and warped, after step {step}"))?;
        }
    }
    Ok(())
}

fn has_contacts(plan: &Plan) -> bool {
    let mut game = Game::new(plan);
    plan.beats.iter().any(|_| {
        game.step(Script::True);
        let has_contact = game.sim.resource::<Physics>().unwrap().world().narrow_phase.contact_pairs().next().is_some();
        has_contact || game.sim.iter::<Vehicle>().next().is_some()
    })
}

/// Whether a rig chases something that it moves itself, and so goes on at any speed and in a way that rounding picks.
fn runs_away(plan: &Plan) -> bool {
    let mut game = Game::new(plan);
    plan.beats.iter().for_each(|_| game.step(Script::True));
    let checks =
        [chases_own_child::<Follow>, chases_own_child::<Orbit>, chases_own_child::<Framing>, chases_own_child::<Group>];
    if checks.iter().any(|check| check(&game.sim)) || chases_own_child::<Director>(&game.sim) {
        return true;
    }
    (0..12).for_each(|_| game.sim.step());
    let is_rig = |actor: &Actor| matches!(actor.role, Role::Follow | Role::Orbit | Role::Group | Role::Framing);
    let Picture(before) = Picture::of(&game.sim.draw());
    game.sim.step();
    let Picture(after) = Picture::of(&game.sim.draw());
    let travel = |node| after[&node].pose.translation.distance(before[&node].pose.translation);
    (0..plan.cast.len())
        .filter(|&number| is_rig(plan.actor(number)))
        .filter_map(|number| game.find(number))
        .any(|node| travel(node) > 0.9)
}

fn chases_own_child<T: Stage>(sim: &Sim) -> bool {
    sim.iter::<T>().any(|(node, rig)| rig.follows(&|target| sim.is_within(target, node)))
}
