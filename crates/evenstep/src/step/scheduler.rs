use super::system::Closure;
use super::{HostStep, Priority, Random, Step, System};
use crate::error::{Error, Result};
use crate::scene::{Authority, Context, Scene};
use crate::time::{Rate, Stopwatch, Tick};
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

/// A scheduler's state.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Progress {
    pub steps: u64,
    pub time: Stopwatch,
    /// Of the next step.
    pub rate: Rate,
    pub seed: u64,
    pub random: Random,
}

impl Progress {
    pub fn new(rate: Rate, seed: u64) -> Self {
        Self { steps: 0, time: Stopwatch::default(), rate, seed, random: Random::new(seed) }
    }
}

/// Runs systems in order, one step at a time, for an input of type `I`.
pub struct Scheduler<I = ()> {
    systems: Vec<Entry<I>>,
    registered: u64,
    pub(crate) progress: Progress,
    errors: Vec<Error>,
}

/// Proof that a step has just ended. A [`SnapshotSystem`](crate::SnapshotSystem) uses it up, which is why a step
/// cannot be captured twice, and a frame not at all.
#[derive(Debug)]
pub struct Stepped<'a> {
    pub(crate) scene: &'a mut Scene,
    pub(crate) dt: f64,
    errors: &'a [Error],
}

impl Stepped<'_> {
    /// What the step's systems returned as errors.
    pub fn errors(&self) -> &[Error] {
        self.errors
    }
}

impl<I: 'static> Scheduler<I> {
    /// A scheduler with no systems. `seed` starts its generator.
    pub fn new(rate: Rate, seed: u64) -> Self {
        Self { systems: Vec::new(), registered: 0, progress: Progress::new(rate, seed), errors: Vec::new() }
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

    /// The sum of the steps, in seconds.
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
        let (rate, outside) = (self.progress.rate, scene.context);
        self.progress.steps = self.progress.steps.saturating_add(1);
        self.progress.time.tick(Tick::Step(rate));
        self.errors.clear();
        scene.context = Context { dt: rate.dt(), replaying: outside.replaying, ..Context::default() };
        scene.journal.velocities.clear();
        scene.release_lingering();
        scene.obey_waiting(|error| self.errors.push(error));

        let step = Step { scene, input, progress: &mut self.progress, rate, solids: None };
        let mut step = HostStep { step, rest: &self.systems, errors: &mut self.errors };
        step.run_while(None, |priority| priority < Priority::CONSTRAINTS);
        // The host is all of a game's own code, which gives a jump and writes on from there in one go.
        step.context.late = false;
        let outcome = host(&mut step);
        step.report(outcome);
        step.run_while(None, |_| true);
        scene.context = outside;
        Stepped { scene, dt: rate.dt(), errors: &self.errors }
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
