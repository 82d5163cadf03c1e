//! Exact sums of steps.

use super::Rate;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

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
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Stopwatch {
    /// Time at earlier rates, in units of 2⁻⁶⁴ s. It is stored in halves, since serde's tagged enums have no `u128`.
    #[serde(rename = "earlier_halves", serialize_with = "in_halves")]
    earlier: u128,
    steps: u64,
    rate: Rate,
}

fn in_halves<S: Serializer>(whole: &u128, serializer: S) -> Result<S::Ok, S::Error> {
    [*whole as u64, (whole >> 64) as u64].serialize(serializer)
}

/// A stored stopwatch. The first release stored `earlier` whole.
#[derive(Deserialize)]
struct Stored {
    #[serde(default)]
    earlier_halves: [u64; 2],
    steps: u64,
    rate: Rate,
    #[serde(default)]
    earlier: u128,
}

impl From<Stored> for Stopwatch {
    fn from(Stored { earlier_halves: [low, high], steps, rate, earlier }: Stored) -> Self {
        Self { earlier: earlier | u128::from(high) << 64 | u128::from(low), steps, rate }
    }
}

/// Written by hand, so that a format without names is asked for three fields and not four.
impl<'de> Deserialize<'de> for Stopwatch {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Fields;

        impl<'de> de::Visitor<'de> for Fields {
            type Value = Stored;

            fn expecting(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.write_str("a stopwatch")
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, fields: A) -> Result<Stored, A::Error> {
                Stored::deserialize(de::value::SeqAccessDeserializer::new(fields))
            }

            fn visit_map<A: de::MapAccess<'de>>(self, fields: A) -> Result<Stored, A::Error> {
                Stored::deserialize(de::value::MapAccessDeserializer::new(fields))
            }
        }
        deserializer.deserialize_struct("Stopwatch", &["earlier_halves", "steps", "rate"], Fields).map(Self::from)
    }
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
