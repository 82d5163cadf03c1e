//! The fixed-step clock.

use super::{NANOS, Pacer, Rate, Tempo, duration};
use crate::error::{Result, require};
use std::time::Duration;

/// How far a frame is from the previous step's pose (0) to the current one's (1).
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Alpha(f64);

impl Alpha {
    /// The previous step's pose.
    pub const PREVIOUS: Self = Self(0.0);
    /// The current step's pose.
    pub const CURRENT: Self = Self(1.0);

    /// Creates an alpha, clamped to [0, 1]. A value that is not finite becomes 0.
    pub fn new(alpha: f64) -> Self {
        Self(if alpha.is_finite() { alpha.clamp(0.0, 1.0) } else { 0.0 })
    }

    /// The fraction, in [0, 1].
    pub fn get(self) -> f64 {
        self.0
    }
}

impl From<f64> for Alpha {
    fn from(alpha: f64) -> Self {
        Self::new(alpha)
    }
}

/// Turns frame times into whole steps and an [`Alpha`], in integers, so it never drifts.
///
/// ```
/// # use {evenstep::{Clock, Rate}, std::time::Duration};
/// let mut clock = Clock::new(Rate::hz(50)?);
/// assert_eq!(clock.advance(Duration::from_millis(50)), 2);
/// assert_eq!(clock.alpha().get(), 0.5);
/// # Ok::<(), evenstep::Error>(())
/// ```
#[doc(alias("fixed timestep", "accumulator"))]
#[derive(Clone, Debug)]
pub struct Clock {
    /// The rate of the step being shown. The next step is due when this one has been shown to its end,
    /// so the picture keeps its speed through a change of rate.
    shown: Rate,
    next: Rate,
    /// In nanoseconds times `shown.steps`, which makes a step a whole number.
    accumulator: u128,
    /// The nanoseconds by which the motion of the step being shown is drawn out, and for which its end is held.
    delay: [u128; 2],
    /// The time scale in billionths, and the billionths of a nanosecond that scaling has left over.
    scale: u128,
    scale_remainder: u128,
    paused: bool,
    max_steps: Option<u32>,
    steps_this_frame: u32,
    dropped: Duration,
    pacer: Option<Pacer>,
}

impl Clock {
    /// Creates a running clock at time zero.
    pub fn new(rate: Rate) -> Self {
        Self {
            shown: rate,
            next: rate,
            accumulator: 0,
            delay: [0; 2],
            scale: NANOS,
            scale_remainder: 0,
            paused: false,
            max_steps: None,
            steps_this_frame: 0,
            dropped: Duration::ZERO,
            pacer: None,
        }
    }

    /// Starts a frame that took `elapsed`, and returns how many steps to run in it.
    pub fn advance(&mut self, elapsed: Duration) -> u32 {
        self.begin_frame(elapsed);
        // The first step brings in any new rate, the rest are taken at once, and the last call drops the excess.
        if self.take_step() {
            let more = (self.accumulator / self.step_length()).min((self.max_steps() - 1).into());
            self.accumulator -= more * self.step_length();
            self.steps_this_frame += more as u32;
            self.take_step();
        }
        self.steps_this_frame
    }

    /// The time left over after the frame's steps, as a fraction of a step. Draw the frame at this alpha.
    pub fn alpha(&self) -> Alpha {
        Alpha::new(self.accumulator as f64 / self.motion_length() as f64)
    }

    /// The simulation time that the last frame gave up because it would have taken more than `max_steps` steps.
    pub fn dropped(&self) -> Duration {
        self.dropped
    }

    /// The rate of the next step.
    pub fn rate(&self) -> Rate {
        self.next
    }

    /// Changes the rate from the next step on.
    pub fn set_rate(&mut self, rate: Rate) {
        self.next = rate;
    }

    /// Whether time stands still.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Stops or resumes time. The time scale is kept.
    pub fn set_paused(&mut self, paused: bool) {
        self.paused = paused;
    }

    /// Simulation seconds per wall second.
    pub fn time_scale(&self) -> f64 {
        self.scale as f64 / NANOS as f64
    }

    /// Sets the simulation seconds per wall second, which is 1 by default. It changes how fast steps come, never their
    /// length. The range is 0 to 1,000,000, to nine decimal places.
    pub fn set_time_scale(&mut self, scale: f64) -> Result {
        require((0.0..=1e6).contains(&scale), "time_scale", "from 0 to 1000000")?;
        self.scale = (scale * NANOS as f64).round() as u128;
        Ok(())
    }

    /// The most steps that one frame runs. By default, as many as fit in 0.25 s, and at least 5.
    pub fn max_steps(&self) -> u32 {
        self.max_steps.unwrap_or_else(|| (self.next.steps / self.next.seconds / 4).max(5))
    }

    /// Sets the most steps that one frame runs.
    pub fn set_max_steps(&mut self, steps: u32) -> Result {
        require(steps > 0, "max_steps", "at least 1")?;
        self.max_steps = Some(steps);
        Ok(())
    }

    /// Passes frame times through a [`Pacer`], or with `None` takes them as they are.
    pub fn set_pacer(&mut self, pacer: Option<Pacer>) {
        self.pacer = pacer;
    }

    pub(crate) fn begin_frame(&mut self, elapsed: Duration) {
        let elapsed = self.pacer.as_mut().map_or(elapsed, |pacer| pacer.pace(elapsed));
        (self.steps_this_frame, self.dropped) = (0, Duration::ZERO);
        if !self.paused {
            // Five centuries, which keeps every product below within 128 bits.
            let scaled = elapsed.as_nanos().min(u64::MAX.into()) * self.scale + self.scale_remainder;
            self.scale_remainder = scaled % NANOS;
            self.accumulator = self.accumulator.saturating_add(scaled / NANOS * u128::from(self.shown.steps));
        }
    }

    /// Takes one step's time if it is due. The call that finds the frame's steps used up drops the excess.
    pub(crate) fn take_step(&mut self) -> bool {
        let step = self.motion_length() + self.delay[1] * u128::from(self.shown.steps);
        if self.paused || self.scale == 0 || self.accumulator < step {
            return false;
        }
        if self.steps_this_frame >= self.max_steps() {
            let excess = duration((self.accumulator - step) / u128::from(self.shown.steps));
            (self.accumulator, self.dropped) = (step, self.dropped.saturating_add(excess));
            return false;
        }
        self.accumulator -= step;
        self.delay = [0; 2];
        self.steps_this_frame += 1;
        if self.next != self.shown {
            let (old, new) = (u128::from(self.shown.steps), u128::from(self.next.steps));
            let whole = (self.accumulator / old).saturating_mul(new);
            (self.accumulator, self.shown) = (whole.saturating_add(self.accumulator % old * new / old), self.next);
        }
        true
    }

    /// Notes a step at `rate` that was run without being due. Alpha stays as it is.
    pub(crate) fn show(&mut self, rate: Rate) {
        self.change_tempo(&Tempo::default());
        let (old, new) = (u128::from(self.shown.seconds), u128::from(rate.seconds));
        if rate != self.shown {
            (self.accumulator, self.shown) = (self.accumulator.min(self.step_length()) * new / old, rate);
        }
    }

    /// Sets the tempo of the step that has just been run.
    pub(crate) fn start_tempo(&mut self, tempo: &Tempo) {
        self.delay = [tempo.slowed, tempo.held].map(|seconds| (seconds * NANOS as f64).round() as u128);
    }

    /// Changes the tempo of a step that is being shown. Alpha stays as it is.
    pub(crate) fn change_tempo(&mut self, tempo: &Tempo) {
        let (alpha, before) = (self.alpha(), self.delay);
        self.start_tempo(tempo);
        if self.delay != before {
            self.accumulator = (alpha.get() * self.motion_length() as f64) as u128;
        }
    }

    /// For how many seconds the last step has been shown.
    pub(crate) fn shown_for(&self) -> f64 {
        self.accumulator as f64 / (f64::from(self.shown.steps) * NANOS as f64)
    }

    pub(crate) fn shown_rate(&self) -> Rate {
        self.shown
    }

    /// Time since the last step was due, in nanoseconds times the rate's numerator.
    pub(super) fn accumulated(&self) -> u128 {
        self.accumulator
    }

    /// How long the step being shown takes to go from one pose to the next.
    fn motion_length(&self) -> u128 {
        self.step_length() + self.delay[0] * u128::from(self.shown.steps)
    }

    fn step_length(&self) -> u128 {
        u128::from(self.shown.seconds) * NANOS
    }
}
