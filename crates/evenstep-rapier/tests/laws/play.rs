//! Playing a plan, with frames or without.

use crate::acts::rate_of;
use crate::cast::Cast;
use crate::plan::{Cue, HostVerb, Plan, Verb};
use evenstep::*;
use evenstep_rapier::rapier::prelude::{ColliderBuilder, PhysicsWorld, Vector};
use evenstep_rapier::{Hooks, Pair, Physics, PhysicsSystem};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

/// The input says whether the step is one that guesses wrong.
pub type Sim = Simulation<bool>;

pub const PRIORITIES: [Priority; 10] = [
    Priority::INPUT,
    Priority::COMMANDS,
    Priority::ANIMATION,
    Priority::KINEMATICS,
    Priority::FORCES,
    Priority::PHYSICS,
    Priority::CONSTRAINTS,
    Priority::SENSORS,
    Priority::EVENTS,
    Priority::SNAPSHOT,
];

/// It divides no step, and is shorter than the shortest.
const FRAME: Duration = Duration::from_micros(6_100);

/// Which of a beat's two lists of cues is played.
#[derive(Clone, Copy, PartialEq)]
pub enum Script {
    True,
    Guessed,
}

fn cues(plan: &Plan, beat: usize, script: Script) -> &[Cue] {
    plan.beats.get(beat).map_or(&[], |beat| if script == Script::True { &beat.cues } else { &beat.guesses })
}

/// A collider with hooks passes through the nodes that are disabled.
struct Ghosts;

impl Hooks for Ghosts {
    fn allows(&self, pair: &Pair<'_>) -> bool {
        pair.nodes.iter().flatten().all(|&node| pair.scene.is_enabled(node))
    }
}

pub struct Game {
    pub sim: Sim,
    pub plan: Arc<Plan>,
    with_locals: bool,
}

impl Game {
    pub fn new(plan: &Plan) -> Self {
        Self::build(plan, true)
    }

    pub fn without_locals(plan: &Plan) -> Self {
        Self::build(plan, false)
    }

    fn build(plan: &Plan, with_locals: bool) -> Self {
        let (mut sim, mut world) = (Sim::with_input(Rate::hz(50).unwrap(), 7), PhysicsWorld::new());
        world.insert_collider(ColliderBuilder::cuboid(60.0, 0.1, 60.0).translation(Vector::NEG_Y * 7.0), None);
        sim.reserve_local(12).unwrap();
        sim.insert_resource(Physics::new(world)).unwrap();
        sim.add_system(PhysicsSystem::with_hooks(Ghosts)).unwrap();
        Cast { plan, with_locals }.spawn_all(&mut sim).unwrap();

        let plan = Arc::new(plan.clone());
        for (place, priority) in PRIORITIES.into_iter().enumerate() {
            let plan = plan.clone();
            sim.on_step(priority, move |step| {
                let (script, now) = (if *step.input() { Script::Guessed } else { Script::True }, step.time());
                let due =
                    cues(&plan, step.number() as usize - 1, script).iter().filter(|cue| cue.priority == Some(place));
                for Cue { act, .. } in due {
                    match act.verb {
                        Verb::Rate => step.set_rate(rate_of(act)),
                        Verb::HitStop => step.hit_stop(0.01 * (1.0 + act.other as f64))?,
                        Verb::SlowMotion => step.slow_motion(0.4, 0.03 * act.other as f64)?,
                        _ => Cast { plan: &plan, with_locals }.act(step, act, now),
                    }
                }
                Ok(())
            });
        }
        Self { sim, plan, with_locals }
    }

    /// The number of the beat that comes next.
    pub fn beat(&self) -> usize {
        self.sim.steps() as usize
    }

    pub fn find(&self, actor: usize) -> Option<NodeId> {
        Cast { plan: &self.plan, with_locals: self.with_locals }.find(&self.sim, actor)
    }

    /// The next beat's cues that come before its step.
    pub fn cues_between(&self, script: Script) -> Vec<Cue> {
        cues(&self.plan, self.beat(), script).iter().filter(|cue| cue.priority.is_none()).copied().collect()
    }

    pub fn give(&mut self, cue: &Cue) {
        Cast { plan: &self.plan, with_locals: self.with_locals }.act_on_simulation(&mut self.sim, &cue.act);
    }

    pub fn give_cues(&mut self, script: Script) {
        *self.sim.input_mut() = script == Script::Guessed;
        self.cues_between(script).iter().for_each(|cue| self.give(cue));
    }

    /// Does those of the next beat's host acts that `is_wanted` holds for.
    pub fn act_as_host(&mut self, is_wanted: impl Fn(HostVerb) -> bool) {
        let cast = Cast { plan: &self.plan, with_locals: self.with_locals };
        for act in self.plan.beats[self.sim.steps() as usize].host.iter().filter(|act| is_wanted(act.verb)) {
            cast.act_as_host(&mut self.sim, act);
        }
    }

    /// Plays the next beat with no frame, and with look as the host's only act.
    pub fn step(&mut self, script: Script) {
        self.act_as_host(|verb| verb == HostVerb::Look);
        self.give_cues(script);
        self.sim.step();
    }

    /// Plays the next beat by the clock, and shows each frame to `see`. The last is the one that ran the step.
    pub fn play(&mut self, script: Script, mut see: impl FnMut(&Sim)) {
        let (number, plan) = (self.beat(), self.plan.clone());
        for _ in 0..plan.beats[number].wait {
            // So short, and so early in the step, that it runs none.
            if self.sim.clock().alpha().get() < 0.5 {
                self.sim.advance(FRAME / 2);
                see(&self.sim);
            }
        }
        self.sim.clock_mut().set_paused(plan.beats[number].host.iter().any(|act| act.verb == HostVerb::Pause));
        self.act_as_host(|_| true);
        self.give_cues(script);
        while self.beat() == number {
            self.sim.advance(FRAME);
            see(&self.sim);
            self.sim.clock_mut().set_paused(false);
        }
    }

    /// Rolls back, and runs the true script up to the present again.
    pub fn rerun(&mut self, from: &Snapshot) {
        let present = self.beat();
        self.sim.roll_back(from).unwrap();
        while self.beat() < present {
            // A snapshot has how nodes are drawn, too.
            self.act_as_host(|verb| verb == HostVerb::Track);
            self.give_cues(Script::True);
            self.sim.step();
        }
    }

    /// Plays the whole plan by the clock. With a `window`, it plays that by `script`, and then reruns it.
    pub fn play_all(&mut self, window: Option<(Range<usize>, Script)>, mut see: impl FnMut(&Sim)) {
        let (window, script) = window.unwrap_or((usize::MAX..usize::MAX, Script::True));
        let mut snapshot = None;
        for beat in 0..self.plan.beats.len() {
            if beat == window.start {
                snapshot = Some(self.sim.snapshot());
            }
            self.play(if window.contains(&beat) { script } else { Script::True }, &mut see);
            if let Some(snapshot) = snapshot.take_if(|_| beat + 1 == window.end) {
                self.rerun(&snapshot);
            }
        }
    }
}
