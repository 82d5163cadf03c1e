//! Step rates, as exact ratios.

use crate::error::{Error, Result, require};
use serde::{Deserialize, Serialize};
use std::fmt;

const RANGE: &str = "above 0 and at most 1000000 steps a second";

/// A step rate, in steps a second, stored as an exact ratio. The default is 60 Hz.
///
/// ```
/// # use evenstep::*;
/// let rate = Rate::hz(50)?;
/// assert_eq!(rate.dt(), 0.02);
/// assert_eq!(rate.steps_in(std::time::Duration::from_secs(2)), 100);
/// assert_eq!(Rate::ratio(100, 2)?, rate);
/// # Ok::<(), evenstep::Error>(())
/// ```
#[doc(alias = "tick rate")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "(u32, u32)", into = "(u32, u32)")]
pub struct Rate {
    pub(crate) steps: u32,
    pub(crate) seconds: u32,
}

impl Default for Rate {
    fn default() -> Self {
        Self { steps: 60, seconds: 1 }
    }
}

impl Rate {
    /// Creates a rate in steps a second, above 0 and at most 1,000,000. Decimals are exact: `59.94` is 2997/50.
    pub fn hz(rate: impl Into<f64>) -> Result<Self> {
        let rate = rate.into();
        require(rate > 0.0 && rate <= 1e6, "rate", RANGE)?;
        // The convergents of the continued fraction are the simplest ratios near the number.
        let (mut best, mut before, mut rest) = ((1u64, 0u64), (0u64, 1u64), rate);
        while rest <= f64::from(u32::MAX) && best.0 as f64 / best.1 as f64 != rate {
            let whole = rest as u64;
            let next = (whole * best.0 + before.0, whole * best.1 + before.1);
            if next.0.max(next.1) > u64::from(u32::MAX) {
                break;
            }
            (best, before, rest) = (next, best, 1.0 / rest.fract());
        }
        require(best.0 > 0, "rate", "at least one step in 4294967295 seconds")?;
        Self::ratio(best.0 as u32, best.1 as u32)
    }

    /// Creates a rate of `steps` steps in every `seconds` seconds. NTSC is `ratio(60_000, 1001)`.
    pub fn ratio(steps: u32, seconds: u32) -> Result<Self> {
        require(steps > 0 && u64::from(steps) <= 1_000_000 * u64::from(seconds), "rate", RANGE)?;
        let (mut common, mut other) = (steps, seconds);
        while other != 0 {
            (common, other) = (other, common % other);
        }
        Ok(Self { steps: steps / common, seconds: seconds / common })
    }

    /// Steps a second.
    pub fn as_hz(self) -> f64 {
        f64::from(self.steps) / f64::from(self.seconds)
    }

    /// The length of a step, in seconds.
    pub fn dt(self) -> f64 {
        f64::from(self.seconds) / f64::from(self.steps)
    }

    /// How many whole steps end within `time`.
    pub fn steps_in(self, time: std::time::Duration) -> u64 {
        let steps = time.as_nanos() * u128::from(self.steps) / (u128::from(self.seconds) * super::NANOS);
        u64::try_from(steps).unwrap_or(u64::MAX)
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} Hz", self.as_hz())
    }
}

impl TryFrom<(u32, u32)> for Rate {
    type Error = Error;

    fn try_from((steps, seconds): (u32, u32)) -> Result<Self> {
        Self::ratio(steps, seconds)
    }
}

impl From<Rate> for (u32, u32) {
    fn from(rate: Rate) -> Self {
        (rate.steps, rate.seconds)
    }
}
