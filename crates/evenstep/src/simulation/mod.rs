//! The facade that wires a clock, a scheduler, a scene and a pose buffer together.

mod cameras;
mod recording;
mod snapshot;

pub use snapshot::Snapshot;

use crate::error::{Error, Result};
use crate::motion::{AnimationSystem, KinematicSystem, NetworkSystem};
use crate::present::{FloatingOrigin, Frame, PoseBuffer, Report, SnapshotSystem};
use crate::rig::ConstraintSystem;
use crate::scene::{NodeId, Scene, Solids};
use crate::step::{HostStep, Input, Priority, Progress, Scheduler, Step, System, SystemId};
use crate::time::{Clock, Rate};
use std::ops::{Deref, DerefMut};
use std::time::Duration;

/// A fixed-step simulation that draws smoothly, for an input of type `I`. It dereferences to its [`Scene`].
///
/// A spawned node is tracked by the pose buffer and by the systems that its components need.
pub struct Simulation<I = ()> {
    scene: Scene,
    scheduler: Scheduler<I>,
    constraints: ConstraintSystem,
    clock: Clock,
    poses: PoseBuffer,
    input: I,
    cameras: cameras::Cameras,
    origin: Option<(NodeId, FloatingOrigin)>,
    report: Report,
    /// Whether a frame has shown the report, so that the next thing to happen starts a new one.
    reported: bool,
    recording: Option<Result<recording::Session>>,
    rollback: snapshot::Rollback,
}

impl Simulation {
    /// A simulation with no input, and seed 0.
    pub fn new(rate: Rate) -> Self {
        Self::with_input(rate, 0)
    }
}

impl<I: Input> Simulation<I> {
    /// A simulation whose steps are handed an `I`. `seed` starts its generator.
    pub fn with_input(rate: Rate, seed: u64) -> Self {
        let (mut scene, mut scheduler) = (Scene::new(), Scheduler::new(rate, seed));
        // Names can only clash with a user's types, and the scene has none yet.
        _ = crate::motion::register_all(&mut scene).and(crate::rig::register_all(&mut scene));
        let constraints = ConstraintSystem::automatic(&mut scene);
        scheduler.register(AnimationSystem::automatic(&mut scene));
        scheduler.register(NetworkSystem::automatic(&mut scene));
        scheduler.register(KinematicSystem::automatic(&mut scene));
        scheduler.register(constraints);
        let (clock, poses, (input, cameras, report)) =
            (Clock::new(rate), PoseBuffer::new(&mut scene), Default::default());
        Self {
            scene,
            scheduler,
            constraints,
            clock,
            poses,
            input,
            cameras,
            origin: None,
            report,
            reported: false,
            recording: None,
            rollback: Default::default(),
        }
    }

    /// Runs the steps that are due after a frame that took `elapsed`, and draws.
    pub fn advance(&mut self, elapsed: Duration) -> Frame<'_> {
        self.advance_with(elapsed, |_| Ok(()))
    }

    /// [`Simulation::advance`], with the game's own code in each step, before the constraints and the capture.
    pub fn advance_with(
        &mut self,
        elapsed: Duration,
        mut host: impl FnMut(&mut HostStep<'_, I>) -> Result,
    ) -> Frame<'_> {
        self.begin_frame(elapsed);
        while self.take_due_step() {
            self.step_with(&mut host);
        }
        self.draw()
    }

    /// The first part of [`Simulation::advance`], for a loop that does something between steps:
    ///
    /// ```
    /// # let (mut sim, elapsed) = (evenstep::Simulation::new(Default::default()), std::time::Duration::from_secs(1));
    /// sim.begin_frame(elapsed);
    /// while sim.take_due_step() {
    ///     sim.step();
    /// }
    /// let frame = sim.draw();
    /// ```
    pub fn begin_frame(&mut self, elapsed: Duration) {
        self.clock.begin_frame(elapsed);
        self.cameras.elapse(elapsed);
    }

    /// Whether a step is due. If so its time is taken from the clock, and the caller is to run it.
    pub fn take_due_step(&mut self) -> bool {
        let dropped = self.clock.dropped();
        self.clock.set_rate(self.scheduler.rate());
        let due = self.clock.take_step();
        if self.clock.dropped() > dropped {
            let more = self.clock.dropped() - dropped;
            log::warn!(
                "{more:?} of simulation time was dropped, since a frame runs at most {} steps",
                self.clock.max_steps()
            );
            self.report().dropped = self.report().dropped.saturating_add(more);
        }
        due
    }

    /// Runs one step now, whatever the clock says. This is how a paused simulation is stepped.
    pub fn step(&mut self) {
        self.step_with(|_| Ok(()));
    }

    /// [`Simulation::step`], with the game's own code in it.
    pub fn step_with(&mut self, host: impl FnOnce(&mut HostStep<'_, I>) -> Result) {
        const MOST_ERRORS: usize = 1000;
        self.report().steps = self.report().steps.saturating_add(1);
        self.clock.show(self.scheduler.rate());
        self.record_step_start();
        self.cameras.hand_over(&mut self.scene);
        self.poses.note_jumps_so_far(&self.scene, self.scheduler.steps());
        let stepped = self.scheduler.step_with(&mut self.scene, &self.input, host);
        let errors = &mut self.report.errors;
        errors.extend(stepped.errors().iter().take(MOST_ERRORS.saturating_sub(errors.len())).cloned());
        if SnapshotSystem::new().capture(stepped, &mut self.poses).is_err() {
            self.poses = PoseBuffer::new(&mut self.scene);
        }
        self.poses.note_steps(self.scheduler.steps());
        self.record_step_end();
        self.input.clear_events();
        self.finish_rollback_if_caught_up();
    }

    /// Draws a frame at the clock's alpha.
    pub fn draw(&mut self) -> Frame<'_> {
        self.draw_frame(None)
    }

    /// [`Simulation::draw`], with cameras kept out of `solids` too, which the game only has to lend.
    pub fn draw_among(&mut self, solids: &dyn Solids) -> Frame<'_> {
        self.draw_frame(Some(solids))
    }

    /// The frame that was last drawn, borrowed so that the scene can be read beside it. Take it before the next step.
    pub fn frame(&self) -> Frame<'_> {
        self.poses.frame(&self.report)
    }

    fn draw_frame(&mut self, solids: Option<&dyn Solids>) -> Frame<'_> {
        self.finish_rollback();
        let alpha = self.clock.alpha();
        self.poses_mut().set_alpha(alpha);
        self.report();
        if let Err(error) = self.cameras.draw(&mut self.scene, &mut self.poses, &self.constraints, solids) {
            self.report.errors.push(error);
        }
        if let Some((camera, origin)) = &mut self.origin
            && let Some(pose) = self.poses.frame(&self.report).pose(*camera)
        {
            _ = self.poses.set_origin(origin.follow(pose.position()));
        }
        self.poses.paint();
        self.report.conflicts.extend(self.scene.take_conflicts());
        self.reported = true;
        self.frame()
    }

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
    /// positive yaw looks left and a positive pitch up, which takes an orbit down.
    ///
    /// The very next frame shows it, and the next step takes it as input, so a mouse has no lag and the run replays.
    pub fn look(&mut self, camera: NodeId, yaw: impl Into<f64>, pitch: impl Into<f64>) -> Result {
        self.cameras.look(&self.scene, camera, glam::DVec2::new(yaw.into(), pitch.into()))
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

    /// Has the node of this name [nudged](Scene::nudge) at the end of this step. A recording does not note it, so it
    /// stands in for a desync.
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
        // Disposal may change state, which a recording must notice.
        self.deref_mut();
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

    /// The sum of the steps, in seconds.
    pub fn time(&self) -> f64 {
        self.scheduler.time()
    }

    /// The simulation time that a frame drawn now shows, in seconds. With interpolation it trails by a step.
    pub fn shown_time(&self) -> f64 {
        let behind = if self.poses.is_interpolating() { 1.0 - self.clock.alpha().get() } else { 0.0 };
        (self.time() - behind * self.clock.shown_rate().dt()).max(0.0)
    }

    /// The seed that it was made with.
    pub fn seed(&self) -> u64 {
        self.scheduler.progress.seed
    }

    /// The rate of the next step.
    pub fn rate(&self) -> Rate {
        self.scheduler.rate()
    }

    /// Changes the rate from the next step on. The picture neither jumps nor runs backwards.
    pub fn set_rate(&mut self, rate: Rate) {
        if let (true, Some(Ok(session))) = (rate != self.rate(), &mut self.recording) {
            session.changes.rate = Some(rate);
        }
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

    /// The pose buffer.
    pub fn poses(&self) -> &PoseBuffer {
        &self.poses
    }

    /// The pose buffer, brought up to date with the scene, for its draw-only settings.
    pub fn poses_mut(&mut self) -> &mut PoseBuffer {
        if self.poses.sync(&self.scene).is_err() {
            self.poses = PoseBuffer::new(&mut self.scene);
        }
        self.poses.trim(&mut self.scene);
        &mut self.poses
    }

    /// As [`PoseBuffer::set_interpolation`].
    pub fn set_interpolation(&mut self, interpolate: bool) {
        self.poses.set_interpolation(interpolate);
    }

    /// As [`PoseBuffer::track`] or [`PoseBuffer::untrack`].
    pub fn set_tracked(&mut self, node: NodeId, tracked: bool) -> Result {
        if tracked {
            return self.poses.track(&mut self.scene, node);
        }
        self.poses.untrack(&mut self.scene, node);
        self.scene.slot(node).map(drop)
    }

    /// Keeps the origin of the matrices near a camera, so that they stay precise however far it goes.
    /// With `None` the origin stays where it is.
    pub fn keep_origin_near(&mut self, camera: Option<NodeId>) -> Result {
        if let Some(stale) = camera.filter(|&camera| !self.contains(camera)) {
            return Err(Error::StaleNode(stale));
        }
        self.origin = camera.map(|camera| (camera, FloatingOrigin::default()));
        Ok(())
    }

    fn progress(&mut self) -> &mut Progress {
        &mut self.scheduler.progress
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
        if let Some(Ok(session)) = &mut self.recording {
            session.touched = true;
        }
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
