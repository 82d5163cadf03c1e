//! Running systems in order.

use super::system::Closure;
use super::{HostStep, Priority, Random, Step, System};
use crate::error::{Error, Result};
use crate::scene::{Authority, Context, Moment, Scene};
use crate::time::{Rate, Stopwatch, Tempo, Tick};
use serde::{Deserialize, Serialize};

/// Names a registered system.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SystemId(u64);

pub(super) struct Entry<I> {
    id: SystemId,
    pub priority: Priority,
    pub authority: Authority,
    pub system: Box<dyn System<I>>,
}

impl<I> Entry<I> {
    pub fn order(&self) -> (Priority, u64) {
        (self.priority, self.id.0)
    }
}

/// A step that has been begun.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Open {
    rate: Rate,
    /// The context to go back to when it ends.
    pub outside: Context,
    /// The order of the last system that has run in it.
    pub last_run: Option<(Priority, u64)>,
}

/// A scheduler's state.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Progress {
    pub steps: u64,
    pub time: Stopwatch,
    /// Of the next step.
    pub rate: Rate,
    pub seed: u64,
    pub random: Random,
    #[serde(default, skip_serializing_if = "Tempo::is_usual")]
    pub tempo: Tempo,
}

impl Progress {
    pub fn new(rate: Rate, seed: u64) -> Self {
        Self { steps: 0, time: Stopwatch::default(), rate, seed, random: Random::new(seed), tempo: Tempo::default() }
    }
}

/// Runs systems in order, one step at a time, for an input of type `I`.
pub struct Scheduler<I = ()> {
    systems: Vec<Entry<I>>,
    registered: u64,
    progress: Progress,
    open: Option<Open>,
    errors: Vec<Error>,
}

/// Proof that a step has just ended. [`SnapshotSystem::capture`](crate::SnapshotSystem::capture) consumes it, so poses
/// can be captured only after a step, and only once.
#[derive(Debug)]
pub struct Stepped<'a> {
    pub(crate) scene: &'a mut Scene,
    rate: Rate,
    errors: &'a [Error],
}

impl Stepped<'_> {
    pub(crate) fn rate(&self) -> Rate {
        self.rate
    }

    /// What the step's systems returned as errors.
    pub fn errors(&self) -> &[Error] {
        self.errors
    }
}

impl<I: 'static> Scheduler<I> {
    /// Creates a scheduler with no systems. `seed` seeds its random number generator.
    pub fn new(rate: Rate, seed: u64) -> Self {
        Self { systems: Vec::new(), registered: 0, progress: Progress::new(rate, seed), open: None, errors: Vec::new() }
    }

    /// Initialises a system and registers it.
    pub fn add_system(&mut self, scene: &mut Scene, system: impl System<I>) -> Result<SystemId> {
        system.initialize(scene)?;
        Ok(self.register(system))
    }

    /// Registers a closure that writes as [`Authority::Manual`].
    pub fn on_step(
        &mut self,
        priority: Priority,
        run: impl Fn(&mut Step<'_, I>) -> Result + Send + Sync + 'static,
    ) -> SystemId {
        self.register(Closure { priority, run })
    }

    /// Removes a system and disposes of it, which is final.
    pub fn remove_system(&mut self, scene: &mut Scene, system: SystemId) -> Result {
        let place = self.systems.iter().position(|entry| entry.id == system).ok_or(Error::Disposed)?;
        self.systems.remove(place).system.dispose(scene);
        Ok(())
    }

    /// How many steps have run.
    pub fn steps(&self) -> u64 {
        self.progress.steps
    }

    /// The simulation time: the total length of the steps so far, in seconds.
    pub fn time(&self) -> f64 {
        self.progress.time.seconds()
    }

    /// The rate of the next step.
    pub fn rate(&self) -> Rate {
        self.progress.rate
    }

    /// Changes the rate from the next step on.
    pub fn set_rate(&mut self, rate: Rate) {
        self.progress.rate = rate;
    }

    /// Runs one step.
    pub fn step<'a>(&'a mut self, scene: &'a mut Scene, input: &I) -> Stepped<'a> {
        self.step_with(scene, input, |_| Ok(()))
    }

    /// Runs one step, with `host` in it before the constraints.
    pub fn step_with<'a>(
        &'a mut self,
        scene: &'a mut Scene,
        input: &I,
        host: impl FnOnce(&mut HostStep<'_, I>) -> Result,
    ) -> Stepped<'a> {
        self.open_step(scene, input);
        if let Some(mut step) = self.current_step(scene, input) {
            step.run_host(host);
        }
        self.close_step(scene, input)
    }

    /// Runs the first part of a step, up to the constraints, for a host that cannot put its work in one closure.
    /// It is refused while a step is open. See [`Simulation::begin_step`](crate::Simulation::begin_step).
    pub fn begin_step(&mut self, scene: &mut Scene, input: &I) -> Result {
        if self.is_in_step(scene) {
            return Err(Error::Unavailable("a step has been begun already. End it first."));
        }
        self.open_step(scene, input);
        Ok(())
    }

    /// The step that has been begun and not yet ended, if there is one.
    pub fn current_step<'a>(&'a mut self, scene: &'a mut Scene, input: &'a I) -> Option<HostStep<'a, I>> {
        let open = self.open.as_mut().filter(|_| scene.is_in_step())?;
        let step = Step { scene, input, progress: &mut self.progress, rate: open.rate, solids: None };
        Some(HostStep { step, systems: &self.systems, open, errors: &mut self.errors })
    }

    /// Runs the rest of the step that [`Scheduler::begin_step`] began.
    pub fn end_step<'a>(&'a mut self, scene: &'a mut Scene, input: &I) -> Result<Stepped<'a>> {
        if !self.is_in_step(scene) {
            return Err(Error::Unavailable("no step has been begun, so none can be ended."));
        }
        Ok(self.close_step(scene, input))
    }

    /// A step that a panic has abandoned does not count.
    pub(crate) fn is_in_step(&self, scene: &Scene) -> bool {
        self.open.is_some() && scene.is_in_step()
    }

    fn open_step(&mut self, scene: &mut Scene, input: &I) {
        let rate = self.progress.rate;
        // A step that is still open is abandoned.
        let outside = self.open.filter(|_| scene.is_in_step()).map_or(scene.context(), |open| open.outside);
        self.open = Some(Open { rate, outside, last_run: None });
        self.progress.steps = self.progress.steps.saturating_add(1);
        self.progress.time.tick(Tick::Step(rate));
        self.progress.tempo.begin_step(rate.dt());
        self.errors.clear();

        let early = Context { moment: Moment::Early(rate.dt()), ..Context::default() };
        let mut starting = scene.scoped(early, outside);
        starting.start_step(|error| self.errors.push(error));
        starting.keep();
        if let Some(mut step) = self.current_step(scene, input) {
            step.run_while(None, |priority| priority < Priority::CONSTRAINTS);
        }
        // The host is all of a game's own code, which gives a jump and writes on from there in one go.
        scene.set_context(early);
    }

    fn close_step<'a>(&'a mut self, scene: &'a mut Scene, input: &I) -> Stepped<'a> {
        if let Some(mut step) = self.current_step(scene, input) {
            step.run_while(None, |_| true);
        }
        let open = self.open.take().unwrap_or_default();
        scene.end_step();
        scene.set_context(open.outside);
        Stepped { scene, rate: open.rate, errors: &self.errors }
    }

    pub(crate) fn progress(&self) -> &Progress {
        &self.progress
    }

    pub(crate) fn set_progress(&mut self, progress: &Progress) {
        self.progress.clone_from(progress);
    }

    pub(crate) fn register(&mut self, system: impl System<I>) -> SystemId {
        let (id, priority, authority) = (SystemId(self.registered), system.priority(), system.authority());
        self.registered += 1;
        let place = self.systems.partition_point(|entry| entry.priority <= priority);
        self.systems.insert(place, Entry { id, priority, authority, system: Box::new(system) });
        id
    }
}

impl<I> std::fmt::Debug for Scheduler<I> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Scheduler").field("progress", &self.progress).finish_non_exhaustive()
    }
}
