//! Poses from the past: those that a simulation keeps as it runs, and those that a recording holds.

mod clip;
mod history;
mod playback;

pub use clip::Clip;
pub use history::History;
pub use playback::Playback;

use crate::present::Strides;

/// One step as it was drawn, from its start to its end in simulation time.
#[derive(Clone, Debug, Default)]
struct KeptStep {
    start: f64,
    end: f64,
    strides: Strides,
}

impl KeptStep {
    /// Times that are this close are one moment, which has been worked out in two ways.
    fn slack(&self) -> f64 {
        1e-6 * (self.end - self.start)
    }

    /// The moment between two steps belongs to the later, as it does on the screen.
    fn is_over_at(&self, time: f64) -> bool {
        self.end - self.slack() <= time
    }

    fn alpha_at(&self, time: f64) -> f64 {
        ((time - self.start) / (self.end - self.start)).clamp(0.0, 1.0)
    }
}
