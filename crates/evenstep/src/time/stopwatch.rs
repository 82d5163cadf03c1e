use super::Rate;
use serde::{Deserialize, Serialize};

/// A stretch of time that something is advanced by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Tick {
    Step(Rate),
    /// Seconds that are no step: a frame's, or none at all for a cut.
    Free(f64),
}

impl Tick {
    pub fn dt(self) -> f64 {
        match self {
            Self::Step(rate) => rate.dt(),
            Self::Free(seconds) => seconds,
        }
    }
}

/// A sum of steps that gathers no rounding error: steps are counted, and only converted when the rate changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stopwatch {
    /// Time at earlier rates, in units of 2⁻⁶⁴ s.
    earlier: u128,
    steps: u64,
    rate: Rate,
}

const UNIT: f64 = (1u128 << 64) as f64;

impl Stopwatch {
    pub fn tick(&mut self, tick: Tick) {
        match tick {
            Tick::Free(seconds) => self.earlier = self.earlier.saturating_add((seconds * UNIT) as u128),
            Tick::Step(rate) if rate == self.rate => self.steps = self.steps.saturating_add(1),
            Tick::Step(rate) => *self = Self { earlier: self.units(), steps: 1, rate },
        }
    }

    pub fn seconds(&self) -> f64 {
        if self.earlier == 0 {
            self.steps as f64 * f64::from(self.rate.seconds) / f64::from(self.rate.steps)
        } else {
            self.units() as f64 / UNIT
        }
    }

    fn units(&self) -> u128 {
        let (total, per) = (u128::from(self.steps) * u128::from(self.rate.seconds), u128::from(self.rate.steps));
        let units = (total / per).saturating_mul(1 << 64).saturating_add(((total % per) << 64) / per);
        self.earlier.saturating_add(units)
    }
}
