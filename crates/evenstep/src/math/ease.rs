//! Easing curves.

use super::clamp;
use serde::{Deserialize, Serialize};

/// How a timed change spreads over its time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ease {
    /// At one speed.
    #[default]
    Linear,
    /// From rest to rest: `3t² − 2t³`.
    Smooth,
    /// From rest to rest with no jolt at either end: `6t⁵ − 15t⁴ + 10t³`.
    Smoother,
    /// From rest: `t²`.
    In,
    /// To rest: `1 − (1 − t)²`.
    Out,
}

impl Ease {
    /// The share that is done at `t` of the time. `t` is clamped to [0, 1].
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
