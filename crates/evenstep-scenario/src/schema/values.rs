//! Values whose errors say what would be right.

use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use std::fmt;

/// Exactly `N` numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Numbers<const N: usize>(pub [f64; N]);

impl<const N: usize> Default for Numbers<N> {
    fn default() -> Self {
        Self([0.0; N])
    }
}

impl<'de, const N: usize> Visitor<'de> for Numbers<N> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "a list of {N} numbers")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        let numbers: Vec<f64> = std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>()?;
        numbers.try_into().map(Self).map_err(|numbers: Vec<_>| Error::invalid_length(numbers.len(), &self))
    }
}

impl<'de, const N: usize> Deserialize<'de> for Numbers<N> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self::default())
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "target must be a node's name, or a point as a list of 3 numbers")]
pub(crate) enum TargetKey {
    Name(String),
    Point(Numbers<3>),
}

impl TargetKey {
    pub fn name(&self) -> Option<&str> {
        if let Self::Name(name) = self { Some(name) } else { None }
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(untagged, expecting = "frequency must be a number, or a list of 3 numbers")]
pub(crate) enum Frequency {
    One(f64),
    PerAxis(Numbers<3>),
}

impl Frequency {
    pub fn per_axis(self) -> [f64; 3] {
        match self {
            Self::One(frequency) => [frequency; 3],
            Self::PerAxis(frequencies) => frequencies.0,
        }
    }
}
