//! Easing curves.

use super::clamp;
use serde::{Deserialize, Serialize};

/// An easing curve: how a timed change speeds up and slows down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ease {
    /// Keeps a constant speed.
    #[default]
    Linear,
    /// Starts and ends at rest: `3t² − 2t³`.
    Smooth,
    /// Starts and ends at rest, with no acceleration at either end: `6t⁵ − 15t⁴ + 10t³`.
    Smoother,
    /// Starts at rest and speeds up: `t²`.
    In,
    /// Slows down and ends at rest: `1 − (1 − t)²`.
    Out,
}

impl Ease {
    /// Returns the progress, from 0 to 1, after the fraction `t` of the time. `t` is clamped to [0, 1].
    pub fn at(self, t: f64) -> f64 {
        let t = clamp(t, 0.0, 1.0);
        match self {
            Self::Linear => t,
            Self::Smooth => t * t * (3.0 - 2.0 * t),
            Self::Smoother => t * t * t * (10.0 + t * (6.0 * t - 15.0)),
            Self::In => t * t,
            Self::Out => t * (2.0 - t),
        }
    }
}
