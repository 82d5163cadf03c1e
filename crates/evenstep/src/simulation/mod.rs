//! The facade that wires a clock, a scheduler, a scene and a pose buffer together.

mod cameras;
mod drawing;
mod forwards;
mod look;
mod pin;
mod prediction;
mod recording;
mod rollback;
mod snapshot;
mod stepping;

pub use prediction::Prediction;
pub use snapshot::Snapshot;

use crate::error::{Error, Result};
use crate::motion::{AnimationSystem, KinematicSystem, NetworkSystem};
use crate::past::History;
use crate::present::{FloatingOrigin, PoseBuffer, Report};
use crate::rig::ConstraintSystem;
use crate::scene::{NodeId, Scene};
use crate::step::{Input, Priority, Scheduler, Step, System, SystemId};
use crate::time::{Clock, Rate};
use std::ops::{Deref, DerefMut};

/// A fixed-step simulation that draws smoothly, for an input of type `I`. It dereferences to its [`Scene`].
///
/// A spawned node is tracked by the pose buffer and by the systems that its components need.
///
/// ```
/// # use evenstep::*;
/// let mut sim = Simulation::new(Rate::hz(50)?);
/// let kart = sim.spawn(Node::new("kart").with(Motion::linear([0.0, 0.0, -10.0])))?;
///
/// // In each frame, pass the time that the last frame took.
/// let frame = sim.advance(std::time::Duration::from_millis(50));
/// assert_eq!(frame.steps(), 2);
/// assert!(frame.matrix(kart).is_some());
/// # Ok::<(), evenstep::Error>(())
/// ```
#[doc(alias("fixed timestep", "game loop"))]
pub struct Simulation<I = ()> {
    scene: Scene,
    scheduler: Scheduler<I>,
    constraints: ConstraintSystem,
    clock: Clock,
    poses: PoseBuffer,
    input: I,
    looks: look::Looks,
    cameras: cameras::Cameras,
    origin: Option<(NodeId, FloatingOrigin)>,
    report: Report,
    /// Whether a frame has shown the report, so that the next thing to happen starts a new one.
    reported: bool,
    recording: Option<Result<recording::Session>>,
    rollback: rollback::Rollback,
    history: History,
}

impl Simulation {
    /// Creates a simulation with no input, and a random seed of 0.
    pub fn new(rate: Rate) -> Self {
        Self::with_input(rate, 0)
    }
}

impl<I: Input> Simulation<I> {
    /// Creates a simulation whose steps take an input of type `I`. `seed` seeds its random number generator.
    pub fn with_input(rate: Rate, seed: u64) -> Self {
        let (mut scene, mut scheduler) = (Scene::new(), Scheduler::new(rate, seed));
        // Names can only clash with a user's types, and the scene has none yet.
        _ = crate::motion::register_all(&mut scene).and(crate::rig::register_all(&mut scene));
        let constraints = ConstraintSystem::automatic(&mut scene);
        scheduler.register(AnimationSystem::automatic(&mut scene));
        scheduler.register(NetworkSystem::automatic(&mut scene));
        scheduler.register(KinematicSystem::automatic(&mut scene));
        scheduler.register(constraints);
        let poses = PoseBuffer::new(&mut scene);
        Self {
            scene,
            scheduler,
            constraints,
            clock: Clock::new(rate),
            poses,
            input: I::default(),
            looks: Default::default(),
            cameras: Default::default(),
            origin: None,
            report: Report::default(),
            reported: false,
            recording: None,
            rollback: Default::default(),
            history: History::new(),
        }
    }

    /// What has happened since the last frame.
    fn report(&mut self) -> &mut Report {
        if std::mem::take(&mut self.reported) {
            self.report.clear();
        }
        &mut self.report
    }

    /// The input that the next step will be handed. Write events into it as they come.
    pub fn input_mut(&mut self) -> &mut I {
        &mut self.input
    }

    /// Turns the view of a camera's [`FirstPerson`](crate::FirstPerson) or [`Orbit`](crate::Orbit), by radians. A
    /// positive yaw looks left and a positive pitch up, which takes an orbit down. A [`Director`](crate::Director) passes
    /// it to its live shot, and drops it while that is one that takes none.
    ///
    /// The very next frame shows it, and the next step takes it as input, so a mouse has no lag and the run replays.
    pub fn look(&mut self, camera: NodeId, yaw: impl Into<f64>, pitch: impl Into<f64>) -> Result {
        self.looks.add(&self.scene, camera, glam::DVec2::new(yaw.into(), pitch.into()))
    }

    /// Initialises a system and registers it.
    pub fn add_system(&mut self, system: impl System<I>) -> Result<SystemId> {
        system.initialize(self)?;
        Ok(self.scheduler.register(system))
    }

    /// Registers a closure that runs in every step, and writes as [`Authority::Manual`](crate::Authority::Manual).
    pub fn on_step(
        &mut self,
        priority: Priority,
        run: impl Fn(&mut Step<'_, I>) -> Result + Send + Sync + 'static,
    ) -> SystemId {
        self.scheduler.on_step(priority, run)
    }

    /// Schedules a [nudge](Scene::nudge) of the node with this name at the end of `step`. A recording does not store
    /// the nudge, so it simulates a desync.
    pub fn nudge_in(&mut self, step: u64, node: impl Into<String>) {
        let (at, name) = (step, node.into());
        self.on_step(Priority::SNAPSHOT.offset(i32::MAX), move |step| {
            let missing = || Error::Other(format!("there is no node {name:?} to nudge in step {at}."));
            if step.number() == at {
                step.find(&name).ok_or_else(missing).and_then(|node| step.nudge(node))
            } else {
                Ok(())
            }
        });
    }

    /// Removes a system and disposes of it, which is final.
    pub fn remove_system(&mut self, system: SystemId) -> Result {
        self.scheduler.remove_system(&mut self.scene, system)
    }

    /// The system that runs the rigs, for changing their order.
    pub fn constraints(&self) -> ConstraintSystem {
        self.constraints
    }

    /// How many steps have run.
    pub fn steps(&self) -> u64 {
        self.scheduler.steps()
    }

    /// The simulation time: the total length of the steps so far, in seconds.
    pub fn time(&self) -> f64 {
        self.scheduler.time()
    }

    /// The simulation time that a frame drawn now shows, in seconds. With interpolation it trails by a step.
    pub fn shown_time(&self) -> f64 {
        let behind = if self.poses.is_interpolating() { 1.0 - self.clock.alpha().get() } else { 0.0 };
        (self.time() - behind * self.clock.shown_rate().dt()).max(0.0)
    }

    /// Where nodes were drawn over the last few seconds.
    pub fn history(&self) -> &History {
        &self.history
    }

    /// The history, to choose its nodes and its length.
    pub fn history_mut(&mut self) -> &mut History {
        &mut self.history
    }

    /// The random seed that the simulation was created with.
    pub fn seed(&self) -> u64 {
        self.scheduler.progress().seed
    }

    /// The rate of the next step.
    pub fn rate(&self) -> Rate {
        self.scheduler.rate()
    }

    /// Changes the rate from the next step on. The picture neither jumps nor runs backwards.
    pub fn set_rate(&mut self, rate: Rate) {
        self.scheduler.set_rate(rate);
    }

    /// The clock.
    pub fn clock(&self) -> &Clock {
        &self.clock
    }

    /// The clock, for pause, time scale, `max_steps` and pacing. The rate is state, so use [`Simulation::set_rate`].
    pub fn clock_mut(&mut self) -> &mut Clock {
        &mut self.clock
    }
}

impl<I> Deref for Simulation<I> {
    type Target = Scene;

    fn deref(&self) -> &Scene {
        &self.scene
    }
}

impl<I> DerefMut for Simulation<I> {
    fn deref_mut(&mut self) -> &mut Scene {
        &mut self.scene
    }
}

impl<I> std::fmt::Debug for Simulation<I> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Simulation")
            .field("scene", &self.scene)
            .field("scheduler", &self.scheduler)
            .finish_non_exhaustive()
    }
}
