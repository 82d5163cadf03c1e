//! Hit-stop and slow motion: how long a step is shown for, which steps decide and so is state.

use crate::error::{Result, require};
use serde::{Deserialize, Serialize};

/// Of the last step. Its times are seconds of the clock, of which a step usually takes its own length.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tempo {
    /// How much longer than its length the step's motion takes.
    pub slowed: f64,
    /// How long the picture then stands still.
    pub held: f64,
    /// The scale of slow motion, and the time that is left of it at the start of the step.
    slow_motion: Option<(f64, f64)>,
    /// Whether the step before took longer than its length, and whether the one before that did.
    earlier_delays: [bool; 2],
}

impl Tempo {
    const LONGEST_STOP: f64 = 60.0;
    const SLOWEST: f64 = 0.001;

    pub fn is_usual(&self) -> bool {
        *self == Self::default()
    }

    /// How much longer than its length the step is shown for.
    pub fn delay(&self) -> f64 {
        self.slowed + self.held
    }

    /// Whether shake goes by the clock at the start of the step, and at its end. It still does in the step after a
    /// delay, in which the steps' own shake catches up all at once.
    pub fn shakes_by_clock(&self) -> [bool; 2] {
        let [last, before_last] = self.earlier_delays;
        [last || before_last, self.delay() > 0.0 || last]
    }

    pub fn hit_stop(&mut self, seconds: f64) -> Result {
        require((0.0..=Self::LONGEST_STOP).contains(&seconds), "a hit-stop", "from 0 to 60 seconds")?;
        self.held = self.held.max(seconds);
        Ok(())
    }

    pub fn slow_motion(&mut self, scale: f64, seconds: f64, dt: f64) -> Result {
        require((Self::SLOWEST..=1.0).contains(&scale), "the scale of slow motion", "from 0.001 to 1")?;
        require(seconds >= 0.0, "the length of slow motion", "at least 0")?;
        self.slow_down(Some((scale, seconds.min(f64::MAX))), dt);
        Ok(())
    }

    /// Becomes the tempo of the next step, which is `dt` long.
    pub fn begin_step(&mut self, dt: f64) {
        let left = self.slow_motion.map(|(scale, left)| (scale, left - self.slowed / (1.0 - scale)));
        *self = Self { earlier_delays: [self.delay() > 0.0, self.earlier_delays[0]], ..Self::default() };
        self.slow_down(left, dt);
    }

    fn slow_down(&mut self, slow_motion: Option<(f64, f64)>, dt: f64) {
        /// What rounding leaves of a time that is a whole number of steps.
        const NOTHING: f64 = 1e-9;
        self.slow_motion = slow_motion.filter(|&(scale, left)| scale < 1.0 && left > NOTHING);
        self.slowed = self.slow_motion.map_or(0.0, |(scale, _)| dt / scale - dt);
    }

    /// Whether it could be that of a step, and so is safe to load.
    pub fn is_sound(&self) -> bool {
        let is_scale = |(scale, left): (f64, f64)| (Self::SLOWEST..1.0).contains(&scale) && left.is_finite();
        (0.0..=Self::LONGEST_STOP).contains(&self.held)
            && (0.0..=f64::from(u32::MAX) / Self::SLOWEST).contains(&self.slowed)
            && self.slow_motion.is_none_or(is_scale)
    }
}
