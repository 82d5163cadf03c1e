//! What a system, and a game's own code, see of a step.

use super::scheduler::{Entry, Open, Progress};
use super::{Priority, Random};
use crate::error::Error;
use crate::scene::{Authority, Context, Moment, Scene, Solids};
use crate::time::{Rate, Tick};
use std::ops::{Deref, DerefMut};

/// What a system sees during a step: the input, the time and the [`Scene`], to which it dereferences. Writes are made
/// with the system's authority. A step has no access to frame times or drawn poses.
///
/// ```
/// # use evenstep::*;
/// let mut sim = Simulation::new(Rate::hz(50)?);
/// let lift = sim.spawn(Node::new("lift"))?;
/// sim.on_step(Priority::COMMANDS, move |step| {
///     let height = 2.0 * step.time();
///     step.set_position(lift, [0.0, height, 0.0])
/// });
/// sim.step();
/// assert_eq!(sim.transform(lift), Some(Transform::at([0.0, 0.04, 0.0])));
/// # Ok::<(), evenstep::Error>(())
/// ```
pub struct Step<'a, I = ()> {
    pub(super) scene: &'a mut Scene,
    pub(super) input: &'a I,
    pub(super) progress: &'a mut Progress,
    pub(super) rate: Rate,
    pub(super) solids: Option<&'a dyn Solids>,
}

impl<'a, I> Step<'a, I> {
    /// This step's input.
    pub fn input(&self) -> &'a I {
        self.input
    }

    /// This step's number, counted from 1.
    pub fn number(&self) -> u64 {
        self.progress.steps
    }

    /// This step's length, in seconds.
    pub fn dt(&self) -> f64 {
        self.rate.dt()
    }

    /// The simulation time at the end of this step, in seconds.
    pub fn time(&self) -> f64 {
        self.progress.time.seconds()
    }

    /// The simulation's random number generator.
    pub fn random(&mut self) -> &mut Random {
        &mut self.progress.random
    }

    /// Changes the rate from the next step on.
    pub fn set_rate(&mut self, rate: Rate) {
        self.progress.rate = rate;
    }

    /// Freezes the picture at the end of this step for `seconds`, from 0 to 60, and delays the next step as long. Shake
    /// and impulses go on meanwhile. Of several calls in one step, the longest counts. This acts through the clock of a
    /// [`Simulation`](crate::Simulation).
    pub fn hit_stop(&mut self, seconds: f64) -> crate::Result {
        self.progress.tempo.hit_stop(seconds)
    }

    /// Shows steps at `scale` times their speed, from this step on, for `seconds` as the player sees them. `scale` is
    /// from 0.001 to 1, and 1 ends slow motion. `seconds` may be infinite. Steps come more slowly but keep their
    /// length, and shake and impulses keep their speed. This acts through the clock of a
    /// [`Simulation`](crate::Simulation).
    pub fn slow_motion(&mut self, scale: f64, seconds: f64) -> crate::Result {
        self.progress.tempo.slow_motion(scale, seconds, self.rate.dt())
    }

    /// Whether this step is being run again after a rollback, so that its sounds and effects have been played.
    /// It must not change what the step does to shared state. What such a step does to local nodes is thrown away.
    pub fn is_rerun(&self) -> bool {
        self.scene.is_rolling_back()
    }

    /// The solids that the game has lent.
    pub(crate) fn solids(&self) -> Option<&'a dyn Solids> {
        self.solids
    }

    pub(crate) fn tick(&self) -> Tick {
        Tick::Step(self.rate)
    }
}

impl<I> Deref for Step<'_, I> {
    type Target = Scene;

    fn deref(&self) -> &Scene {
        self.scene
    }
}

impl<I> DerefMut for Step<'_, I> {
    fn deref_mut(&mut self) -> &mut Scene {
        self.scene
    }
}

impl<I> std::fmt::Debug for Step<'_, I> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Step").field("number", &self.number()).finish_non_exhaustive()
    }
}

/// The [`Step`] of a game that keeps its own loop, ECS or physics world. Its code runs after
/// [`Priority::PHYSICS`] and before the constraints, as [`Authority::Manual`]. Its jumps take effect at once, until it
/// has run the constraints.
pub struct HostStep<'a, I = ()> {
    pub(super) step: Step<'a, I>,
    pub(super) systems: &'a [Entry<I>],
    pub(super) open: &'a mut Open,
    pub(super) errors: &'a mut Vec<Error>,
}

impl<I: 'static> HostStep<'_, I> {
    /// Runs `part` as another authority: the game's physics as [`Authority::Physics`], say.
    pub fn acting_as<R>(&mut self, authority: Authority, part: impl FnOnce(&mut Step<'_, I>) -> R) -> R {
        let Step { scene, input, progress, rate, solids } = &mut self.step;
        part(&mut Step {
            scene: &mut scene.acting_as(authority),
            input: *input,
            progress,
            rate: *rate,
            solids: *solids,
        })
    }

    /// Runs the constraints now, and keeps cameras out of `solids`, such as a physics world outside the scene.
    pub fn run_constraints_among(&mut self, solids: &dyn Solids) {
        self.run_while(Some(solids), |priority| priority < Priority::SENSORS);
    }

    /// Runs the systems that have not run yet, for as long as `due` holds. If one panics, the step is abandoned.
    pub(super) fn run_while(&mut self, solids: Option<&dyn Solids>, due: impl Fn(Priority) -> bool) {
        let Step { scene, input, progress, rate, .. } = &mut self.step;
        let late = Context { moment: Moment::Late(rate.dt()), ..Context::default() };
        let mut scene = scene.scoped(late, self.open.outside);
        let next = self.systems.partition_point(|entry| Some(entry.order()) <= self.open.last_run);
        for entry in self.systems[next..].iter().take_while(|entry| due(entry.priority)) {
            self.open.last_run = Some(entry.order());
            let moment = if entry.priority > Priority::COMMANDS { late.moment } else { Moment::Early(rate.dt()) };
            scene.set_context(Context { moment, writer: entry.authority, ..late });
            let outcome =
                entry.system.run(&mut Step { scene: &mut scene, input: *input, progress, rate: *rate, solids });
            report(outcome, progress.steps, self.errors);
        }
        scene.set_context(late);
        scene.keep();
    }

    /// Runs the game's own code. If that panics, the step is abandoned.
    pub(crate) fn run_host(&mut self, host: impl FnOnce(&mut HostStep<'_, I>) -> crate::Result) {
        let Step { scene, input, progress, rate, solids } = &mut self.step;
        let mut scene = scene.scoped(scene.context(), self.open.outside);
        let step = Step { scene: &mut scene, input: *input, progress, rate: *rate, solids: *solids };
        let outcome = host(&mut HostStep { step, systems: self.systems, open: self.open, errors: self.errors });
        report(outcome, progress.steps, self.errors);
        scene.keep();
    }
}

/// A conflict is left out, since the scene has reported it once already.
fn report(outcome: crate::Result, step: u64, errors: &mut Vec<Error>) {
    if let Some(error) = outcome.err().filter(|error| !matches!(error, Error::Conflict(_))) {
        log::error!("step {step}: {error}");
        errors.push(error);
    }
}

impl<'a, I> Deref for HostStep<'a, I> {
    type Target = Step<'a, I>;

    fn deref(&self) -> &Self::Target {
        &self.step
    }
}

impl<I> DerefMut for HostStep<'_, I> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.step
    }
}

impl<I> std::fmt::Debug for HostStep<'_, I> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.step.fmt(out)
    }
}
