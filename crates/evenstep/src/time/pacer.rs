//! Frame pacing.
//!
//! A display shows frames on a grid of refresh periods, but the times that a program measures carry noise. Each
//! measured time is snapped to a whole number of periods. What that leaves over is carried as a debt and paid back a
//! little in each frame, which is what keeps game time on wall time when the period is slightly off.
//!
//! Noise on timestamps cancels from one frame to the next, so the debt stays small and almost none gets through.
//! Noise that is independent in each frame makes the debt a random walk, which only the payments keep within `±L`.
//! The least RMS payment that does so is `σ²k`, by paying `σ²k·tan(k·debt)` with `k = π/2L`. For ±2 ms at 60 Hz that
//! is 1/10.4 of the noise.

use crate::error::{Result, require};
use std::time::Duration;

/// How many frames are kept to estimate the period and to judge whether there is one.
const WINDOW: usize = 120;
/// The fewest frames that an estimate is made from.
const ENOUGH: usize = 16;
/// A full window changes slowly, so it is judged only once in this many frames.
const JUDGE_EVERY: usize = 8;
/// A frame is on the grid if it is within this share of a period of it.
const NEAR: f64 = 0.3;
/// Times that follow no grid are near one by chance 2·NEAR of the time. Snapping starts when this share of the
/// window is near, and stops below the second.
const LOCK: f64 = 0.93;
const UNLOCK: f64 = 0.85;
/// The most debt, in periods. It is under 1 so that an estimate that is slightly long still keeps the promise.
const MOST_DEBT: f64 = 0.99;
/// `σ` and `L` above, in periods, fitted to that case. `L` is past the limit because a frame is paid for after its
/// noise is known.
const NOISE: f64 = 0.065;
const REACH: f64 = 1.1;
/// How many frames an estimate is averaged over, for as long as the window's own is within this share of it.
const MEMORY: f64 = 8192.0;
const SAME_DISPLAY: f64 = 0.04;

/// Takes the noise out of measured frame times by snapping them to whole refresh periods.
///
/// Paced time stays within one period of measured time for ever. Where frame times are near no period, as on a
/// variable-refresh display, they pass through unchanged. Give one to [`Clock::set_pacer`](crate::Clock::set_pacer).
/// Use it where vsync is on and the game keeps up. With an uncapped frame rate it can make the picture worse.
///
/// ```
/// # use evenstep::*;
/// let mut sim = Simulation::new(Rate::hz(50)?);
/// sim.clock_mut().set_pacer(Some(Pacer::for_display(60.0)?));
///
/// // A pacer also works alone. This noisy frame time is snapped to about 1/60 s.
/// let paced = Pacer::for_display(60.0)?.pace(std::time::Duration::from_millis(18));
/// assert!((paced.as_secs_f64() - 1.0 / 60.0).abs() < 1e-4);
/// # Ok::<(), evenstep::Error>(())
/// ```
#[doc(alias("frame pacing", "delta time smoothing"))]
#[derive(Clone, Debug)]
pub struct Pacer {
    given: Option<f64>,
    /// The last frame times, in nanoseconds, as a ring.
    window: [f64; WINDOW],
    seen: usize,
    period: Option<f64>,
    /// The time, in nanoseconds, and the periods of the frames on the present grid, with old ones fading out.
    history: (f64, f64),
    /// Measured time less paced time, in nanoseconds.
    debt: i128,
}

impl Default for Pacer {
    fn default() -> Self {
        Self::new()
    }
}

impl Pacer {
    /// Creates a pacer that estimates the refresh period from the frame times, once it has seen 16 frames.
    pub fn new() -> Self {
        Self { given: None, window: [0.0; WINDOW], seen: 0, period: None, history: (0.0, 0.0), debt: 0 }
    }

    /// Creates a pacer for a display of a known refresh rate, in hertz. The rate need not be exact: 60 works for 59.94.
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
                // A frame that is off the grid has most likely read the clock late, and the next is then as much too
                // short. So it counts as the whole periods in it, and no frame as less than one.
                let snapped = (measured as f64 / period + NEAR).floor().max(1.0) * period;
                let paced = (snapped + period * payment((owed as f64 - snapped) / period)).round() as i128;
                let most_debt = (MOST_DEBT * period) as i128;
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
            // A given period is trusted from the first frame, until one is off its grid.
            self.period = self.period.filter(|&period| periods_in(measured, period).is_some());
            return;
        }
        if let Some(periods) = self.period.and_then(|period| periods_in(measured, period)) {
            let kept = 1.0 - 1.0 / MEMORY;
            self.history = (self.history.0 * kept + measured, self.history.1 * kept + periods);
        }
        if count < WINDOW || self.seen.is_multiple_of(JUDGE_EVERY) {
            self.judge(count);
        }
    }

    fn judge(&mut self, count: usize) {
        let mut times = self.window;
        let times = &mut times[..count];
        let period = self.given.unwrap_or_else(|| self.settle(estimate(times)));
        let near = times.iter().filter(|&&time| periods_in(time, period).is_some()).count();
        let needed = if self.period.is_some() { UNLOCK } else { LOCK };
        self.period =
            (near as f64 >= needed * count as f64 && is_jitter(&self.window, self.seen, period)).then_some(period);
    }

    /// Steadies the window's estimate, whose own noise would otherwise be most of what gets through.
    fn settle(&mut self, estimate: f64) -> f64 {
        if self.period.is_none_or(|period| (estimate / period - 1.0).abs() > SAME_DISPLAY) {
            // It counts for little, since the window may still hold frames of another display.
            self.history = (estimate * ENOUGH as f64, ENOUGH as f64);
        }
        self.history.0 / self.history.1
    }
}

/// How much of a debt one frame pays, both in periods.
fn payment(debt: f64) -> f64 {
    const K: f64 = std::f64::consts::FRAC_PI_2 / REACH;
    NOISE * NOISE * K * libm::tan(K * debt.clamp(-MOST_DEBT, MOST_DEBT))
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
    let errors: [f64; WINDOW] = std::array::from_fn(|age| {
        let time = window[(seen + WINDOW - 1 - age) % WINDOW];
        periods_in(time, period).map_or(0.0, |periods| time / period - periods)
    });
    let errors = &errors[..seen.min(WINDOW)];
    let mean = errors.iter().sum::<f64>() / errors.len() as f64;
    let scatter: f64 = errors.iter().map(|error| (error - mean) * (error - mean)).sum();
    let jumps: f64 = errors.windows(2).map(|pair| (pair[1] - pair[0]) * (pair[1] - pair[0])).sum();
    // Von Neumann's ratio, `jumps / scatter`, is 2 for independent noise, 3 for noise on timestamps and near 0 for a
    // smooth drift. With no noise at all, both are only rounding.
    2.0 * jumps + 1e-12 >= scatter
        && errors.chunks_exact(RUN).all(|run| run.iter().sum::<f64>().abs() < MOST_DRIFT * RUN as f64)
}
