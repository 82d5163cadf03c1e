//! Frame pacing.
//!
//! A display shows frames on a grid of refresh periods, but the times that a program measures carry noise. Each
//! measured time is snapped to a whole number of periods. What that leaves over is carried as a debt and paid back a
//! little in each frame, which is what keeps game time on wall time when the period is slightly off.

use crate::error::{Result, require};
use std::time::Duration;

/// How many frames are kept to estimate the period and to judge whether there is one.
const WINDOW: usize = 120;
/// The fewest frames that an estimate is made from.
const ENOUGH: usize = 16;
/// A frame is on the grid if it is within this share of a period of it.
const NEAR: f64 = 0.3;
/// Times that follow no grid are near one by chance 2·NEAR of the time. Snapping starts when this share of the
/// window is near, and stops below the second.
const LOCK: f64 = 0.93;
const UNLOCK: f64 = 0.85;
/// The share of the debt that is paid in each frame. Noise reaches the output scaled by this.
const PAYBACK: f64 = 1.0 / 32.0;

/// Takes the noise out of measured frame times by snapping them to whole refresh periods.
///
/// Paced time stays within one period of measured time for ever. Where frame times are near no period, as on a
/// variable-refresh display, they pass through unchanged. Give one to [`Clock::set_pacer`](crate::Clock::set_pacer).
#[derive(Clone, Debug)]
pub struct Pacer {
    given: Option<f64>,
    /// The last frame times, in nanoseconds, as a ring.
    window: [f64; WINDOW],
    seen: usize,
    period: Option<f64>,
    /// Measured time less paced time, in nanoseconds.
    debt: i128,
}

impl Default for Pacer {
    fn default() -> Self {
        Self::new()
    }
}

impl Pacer {
    /// Estimates the refresh period from the frames themselves, once it has seen 16.
    pub fn new() -> Self {
        Self { given: None, window: [0.0; WINDOW], seen: 0, period: None, debt: 0 }
    }

    /// For a display of a known refresh rate, in hertz. It need not be exact: 60 serves for 59.94.
    pub fn for_display(refresh_rate: f64) -> Result<Self> {
        require((1.0..=10_000.0).contains(&refresh_rate), "refresh rate", "from 1 to 10000 Hz")?;
        let period = Some(1e9 / refresh_rate);
        Ok(Self { given: period, period, ..Self::new() })
    }

    /// The period that frames are being snapped to, or `None` while they pass through.
    pub fn period(&self) -> Option<Duration> {
        self.period.map(|nanos| Duration::from_nanos(nanos.round() as u64))
    }

    /// The time to use for a frame that was measured as `elapsed`.
    pub fn pace(&mut self, elapsed: Duration) -> Duration {
        if elapsed.is_zero() {
            return elapsed;
        }
        let measured = elapsed.as_nanos() as i128;
        self.observe(measured as f64);
        let owed = self.debt + measured;
        let paced = match self.period {
            Some(period) => {
                let snapped = (measured as f64 / period).round() * period;
                let paced = (snapped + PAYBACK * (owed as f64 - snapped)).round() as i128;
                let most_debt = (0.75 * period) as i128;
                paced.clamp(owed - most_debt, owed + most_debt)
            }
            // What is still owed from a time of snapping goes back gently, and in the end wholly.
            None => measured + self.debt.signum() * self.debt.abs().min(measured / 64),
        }
        .max(0);
        self.debt = owed - paced;
        super::duration(paced as u128)
    }

    fn observe(&mut self, measured: f64) {
        self.window[self.seen % WINDOW] = measured;
        // Only the place in the ring matters once it is full.
        self.seen = if self.seen == 2 * WINDOW - 1 { WINDOW } else { self.seen + 1 };
        let count = self.seen.min(WINDOW);
        if count < ENOUGH {
            return;
        }
        let mut times = self.window;
        let times = &mut times[..count];
        let period = self.given.unwrap_or_else(|| estimate(times));
        let near = times.iter().filter(|&&time| periods_in(time, period).is_some()).count();
        let needed = if self.period.is_some() { UNLOCK } else { LOCK };
        self.period =
            (near as f64 >= needed * count as f64 && is_jitter(&self.window, self.seen, period)).then_some(period);
    }
}

/// How many whole periods `time` is, if it is on the grid.
fn periods_in(time: f64, period: f64) -> Option<f64> {
    let periods = (time / period).round();
    (periods >= 1.0 && (time / period - periods).abs() < NEAR).then_some(periods)
}

/// Most frames that are missed are missed by one period, so the lower quartile is about one period even when half are.
/// The mean over the frames on that grid then refines it.
fn estimate(times: &mut [f64]) -> f64 {
    let rough = *times.select_nth_unstable_by(times.len() / 4, f64::total_cmp).1;
    let refine = |period: f64| {
        let on_grid = times.iter().filter_map(|&time| Some((time, periods_in(time, period)?)));
        let (time, periods) = on_grid.fold((0.0, 0.0), |sum, frame| (sum.0 + frame.0, sum.1 + frame.1));
        if periods > 0.0 { time / periods } else { period }
    };
    refine(refine(rough))
}

/// Whether the errors from the grid are noise. Where they persist from frame to frame they are real time: a game
/// whose load drifts on a variable-refresh display, or one that runs steadily a little off the given rate.
fn is_jitter(window: &[f64; WINDOW], seen: usize, period: f64) -> bool {
    const RUN: usize = 16;
    const MOST_DRIFT: f64 = 0.1;
    let error = |age: usize| {
        let time = window[(seen - 1 - age) % WINDOW];
        periods_in(time, period).map_or(0.0, |periods| time / period - periods)
    };
    (0..seen.min(WINDOW) / RUN)
        .all(|run| (run * RUN..(run + 1) * RUN).map(error).sum::<f64>().abs() < MOST_DRIFT * RUN as f64)
}
