//! Laws 3, 4 and 5: the picture goes on from what was on the screen.

use crate::picture::{CLOSE, Drawn, Picture};
use crate::plan::{Act, Actor, Cue, HostVerb, Plan, Role, Trait, Verb};
use crate::play::{Game, PRIORITIES, Script, Sim};
use crate::{Breach, Outcome, ensure};
use evenstep::*;
use evenstep_rapier::rapier::prelude::Vector;
use std::collections::BTreeSet;

pub fn a_rollback_that_changes_nothing_is_not_seen(plan: &Plan, breach: Breach) -> Outcome {
    let film = |window| {
        let (mut game, mut frames) = (Game::new(plan), Vec::new());
        game.play_all(window, |sim| frames.push((sim.steps(), Picture::of(&sim.frame()))));
        (frames, game.sim.hash().unwrap())
    };
    let script = if breach == Breach::Yes { Script::Guessed } else { Script::True };
    let ((plain, hash), (rolled, rolled_hash)) = (film(None), film(Some((plan.window(), script))));
    for ((step, plain), (_, rolled)) in plain.iter().zip(&rolled) {
        plain.must_match(rolled, &format!("without and with the rollback, after step {step}"))?;
    }
    ensure!(hash == rolled_hash && plain.len() == rolled.len(), "the rerun was not the same run");
    Ok(())
}

/// Draws the same instant before and after each change, and compares the two.
struct Watch {
    game: Game,
    /// Actors that have been, or may be, drawn without a blend.
    unblended: BTreeSet<String>,
    /// The nodes that have had their first capture.
    stepped: BTreeSet<NodeId>,
    /// Those whose channels are cut or new since the last step, and so await a first capture.
    landed: BTreeSet<NodeId>,
}

impl Watch {
    /// The nodes for which a sudden change is meant: see the law.
    fn sudden(&self) -> BTreeSet<NodeId> {
        let sim = &self.game.sim;
        let has_walls = sim.iter::<Avoid>().next().is_some();
        let is_sudden = |node| {
            let is_pulled_in = sim.get::<Avoid>(node).is_some() || has_walls && sim.get::<Director>(node).is_some();
            let is_unblended = sim.name(node).is_some_and(|name| self.unblended.contains(name));
            is_pulled_in || is_unblended || !self.stepped.contains(&node)
        };
        let chain = |node| std::iter::successors(Some(node), |&node| sim.parent(node));
        // A transform cannot hold the shear that would keep a node's children still under a stretched or mirrored parent.
        let is_stretched = |node| sim.transform(node).unwrap().scale().windows(2).any(|pair| pair[0] != pair[1]);
        sim.nodes().filter(|&node| chain(node).any(is_sudden) || chain(node).skip(2).any(is_stretched)).collect()
    }

    fn across(&mut self, what: &str, [from, to]: [f64; 2], change: impl FnOnce(&mut Game)) -> Outcome {
        let (before, mut sudden) = (Picture::of(&self.game.sim.draw_at(from)), self.sudden());
        let matrices = self.game.sim.frame().matrices().to_vec();
        let was_there: BTreeSet<_> = self.game.sim.nodes().collect();
        change(&mut self.game);
        sudden.extend(self.sudden());
        let frame = self.game.sim.draw_at(to);
        let after = Picture::of(&frame);
        let is_watched = |node| was_there.contains(node) && !sudden.contains(node);
        for (node, now) in after.0.iter().filter(|(node, now)| !now.is_cut && is_watched(node)) {
            let (then, index) = (&before.0[node], node.index());
            // Motion vectors are carried through a warp, which is not a cut. They are in single precision.
            let (carried, this) = (frame.previous_matrices().unwrap()[index], frame.matrices()[index]);
            let is_warp = carried != matrices[index]
                && (0..3).all(|axis| (carried.translation()[axis] - this.translation()[axis]).abs() < 1e-3);
            let in_values = if self.landed.contains(node) { 0.0 } else { now.gap_in_values(then) };
            let gap = in_values + if is_warp { 0.0 } else { now.gap_in_pose(then) };
            ensure!(gap < CLOSE, "across {what}, {node} went from\n{then:?} to\n{now:?}");
        }
        if from != to {
            self.landed.clear();
        } else {
            for (node, now) in &after.0 {
                let is_new = |then: &Drawn| then.heat.is_none() || then.fov.is_none() && now.fov.is_some();
                if now.is_cut || now.heat.is_some() && before.0.get(node).is_none_or(is_new) {
                    self.landed.insert(*node);
                }
            }
        }
        Ok(())
    }
}

pub fn the_picture_is_continuous_or_cut(plan: &Plan, breach: Breach) -> Outcome {
    let name = |number| plan.name(number);
    let is_unblended =
        |actor: &Actor| [Trait::Unblended, Trait::Untracked, Trait::FreeCamera].iter().any(|&one| actor.has(one));
    let mut unblended: BTreeSet<_> =
        (0..plan.cast.len()).filter(|&number| is_unblended(plan.actor(number))).map(name).collect();
    for beat in &plan.beats {
        let acts = beat.cues.iter().chain(&beat.guesses).map(|cue| cue.act);
        unblended.extend(acts.filter(|act| act.verb == Verb::Reblend).map(|act| name(act.who)));
        unblended.extend(beat.host.iter().filter(|act| act.verb == HostVerb::Track).map(|act| name(act.who)));
    }
    let mut watch = Watch { game: Game::new(plan), unblended, stepped: BTreeSet::new(), landed: BTreeSet::new() };
    watch.game.sim.poses_mut().set_motion_vectors(true);
    if breach == Breach::Yes {
        watch.game.sim.poses_mut().set_fade_time(0.0).unwrap();
    }

    let (window, mut snapshot) = (plan.window(), None);
    for (number, beat) in plan.beats.iter().enumerate() {
        let script = if window.contains(&number) { Script::Guessed } else { Script::True };
        let alpha = [0.4, 0.0, 1.0][usize::from(beat.wait)];
        if number == window.start {
            snapshot = Some(watch.game.sim.snapshot());
        }
        watch.game.act_as_host(|_| true);
        for cue in watch.game.cues_between(script) {
            watch.across(&format!("{:?} in beat {number}", cue.act.verb), [alpha; 2], |game| game.give(&cue))?;
        }
        *watch.game.sim.input_mut() = script == Script::Guessed;
        watch.across(&format!("the step of beat {number}"), [1.0, 0.0], |game| game.sim.step())?;
        watch.stepped = watch.game.sim.nodes().collect();
        if let Some(snapshot) = snapshot.take_if(|_| number + 1 == window.end) {
            watch.across("the rollback", [alpha; 2], |game| game.rerun(&snapshot))?;
        }
    }
    Ok(())
}

/// The first actor is made a plain root, and is given a rigid camera that no act picks.
pub fn a_camera_fades_with_its_target(plan: &Plan, breach: Breach) -> Outcome {
    let mut plan = plan.clone();
    let (cast, is_local) = (plan.cast.len(), plan.special.act.who.is_multiple_of(2));
    plan.cast[0].traits.retain(|quality| matches!(quality, Trait::Lens | Trait::Channel | Trait::Scaled | Trait::Shot));
    // A director shows its shots' shake, and a camera follows no shake.
    if plan.cast[0].role == Role::Director {
        plan.cast[0].role = Role::Motion;
    }
    let is_of_target =
        |act: &Act| act.who.is_multiple_of(cast) || act.verb == Verb::WriteMany && act.other.is_multiple_of(cast);
    let spoils = |cue: &Cue| match cue.act.verb {
        // No camera can follow in this step what moves after the rigs have run.
        Verb::Write | Verb::WriteMany => cue.priority.is_some_and(|place| PRIORITIES[place] >= Priority::CONSTRAINTS),
        verb => matches!(verb, Verb::Reparent | Verb::Reblend | Verb::Despawn | Verb::Linger | Verb::Hold),
    };
    for beat in &mut plan.beats {
        for cues in [&mut beat.cues, &mut beat.guesses] {
            cues.retain(|cue| cue.act.verb != Verb::NewLevel && (!is_of_target(&cue.act) || !spoils(cue)));
        }
        beat.host.retain(|act| act.who % cast != 0 || matches!(act.verb, HostVerb::Look | HostVerb::Pause));
    }
    // A camera that has not had its first step is on no target yet.
    plan.beats.insert(0, Default::default());

    let mut game = Game::new(&plan);
    let (hero, camera) = (game.find(0).unwrap(), Node::new("camera"));
    let camera = game.sim.spawn(if is_local { camera.local() } else { camera }).unwrap();
    if breach == Breach::Yes {
        game.sim.attach(camera, Orbit::new(hero).with_distance(5.0).facing().spring(1.0)).unwrap();
    } else if plan.special.act.other.is_multiple_of(2) {
        game.sim.attach(camera, Orbit::new(hero).with_distance(5.0).facing()).unwrap();
    } else {
        game.sim.attach(camera, Follow::new(hero).offset([0.0, 3.0, 4.0])).unwrap();
        game.sim.attach(camera, LookAt::new(hero)).unwrap();
    }
    let mut outcome = Ok(());
    game.play_all(Some((plan.window(), Script::Guessed)), |sim: &Sim| {
        let Picture(drawn) = Picture::of(&sim.frame());
        let seen = drawn[&camera].pose.inverse_transform_point(drawn[&hero].pose.translation);
        if sim.steps() > 1 && outcome.is_ok() && seen.distance(Vector::NEG_Z * 5.0) > 10.0 * CLOSE {
            outcome = Err(format!("after step {}, the target is at {seen} in the view", sim.steps()));
        }
    });
    outcome
}
