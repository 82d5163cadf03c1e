//! Judder as the player sees it: how well the time that is drawn keeps to the time at which frames reach the screen.

use crate::play::Sim;
use std::time::Duration;

#[derive(Clone, Copy, Debug, Default)]
pub struct DisplayMeter {
    /// The simulation time that the last displayed frame shows, when it was displayed, and the time scale then.
    last: Option<(f64, Duration, f64)>,
    sum_of_squares: f64,
    count: u64,
}

impl DisplayMeter {
    /// Takes the frame that has just been drawn. The first two steps, pauses and changes of speed are left out.
    pub fn frame(&mut self, sim: &Sim, displayed: Option<Duration>) {
        let scale = sim.clock().time_scale();
        if sim.steps() < 2 || sim.clock().is_paused() || scale == 0.0 {
            self.last = None;
        } else if let Some(displayed) = displayed {
            let last = self.last.replace((sim.shown_time(), displayed, scale));
            let Some((last_shown, last_displayed, _)) = last.filter(|&(.., last_scale)| last_scale == scale) else {
                return;
            };
            let error =
                (sim.shown_time() - last_shown) / scale - (displayed.as_secs_f64() - last_displayed.as_secs_f64());
            self.sum_of_squares += error * error;
            self.count += 1;
        }
    }

    /// The RMS of the time drawn between two displayed frames, less the time between their displays.
    pub fn error_ms(&self) -> Option<f64> {
        (self.count > 0).then(|| 1e3 * (self.sum_of_squares / self.count as f64).sqrt())
    }
}
