//! The results of comparing two runs.

use crate::time::Rate;
use serde::{Deserialize, Serialize};
use std::fmt;

/// A hash of every bit of some state. It prints as 16 hexadecimal digits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct StateHash(pub(crate) u64);

impl StateHash {
    /// The hash as a number.
    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// Folds the next step's hash into the hash of a run, which starts as the default.
    #[must_use]
    pub fn then(self, next: Self) -> Self {
        Self(xxhash_rust::xxh3::xxh3_64_with_seed(&next.0.to_le_bytes(), self.0))
    }
}

impl fmt::Display for StateHash {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:016x}", self.0)
    }
}

/// The first step, node and field in which two runs differ.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// The first step after which the states differ. 0 is the state before any step.
    pub step: u64,
    /// The node's name, or its id if it has no name. `None` if the state belongs to no node, such as a resource, or if
    /// only hashes were kept.
    pub node: Option<String>,
    /// The path of the field, such as `position.x`. `None` if only hashes were kept.
    pub field: Option<String>,
    /// The field's value in each run, in digits that round-trip. `absent` where a run has no such field.
    pub values: Option<[String; 2]>,
}

impl Difference {
    pub(crate) fn unnamed(step: u64) -> Self {
        Self { step, node: None, field: None, values: None }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "step {}", self.step)?;
        if let Some(node) = &self.node {
            write!(out, ", node {node:?}")?;
        }
        match (&self.field, &self.values) {
            (Some(field), Some([first, second])) => write!(out, ", field {field}: {first} against {second}"),
            _ => write!(out, "; only hashes were kept, so the node and field cannot be named"),
        }
    }
}

/// How two runs compare. It prints as a sentence.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub enum Comparison {
    /// Every step that both have is the same, bit for bit.
    #[non_exhaustive]
    Identical {
        /// How many steps were compared.
        steps: u64,
        /// The hashes of those steps, combined by [`StateHash::then`].
        hash: StateHash,
        /// Whether a recording ended without being finished, as after a crash.
        cut_short: bool,
        /// Whether one run goes on after the other has ended.
        unequal_length: bool,
        /// Whether only poses were compared, as for a recording of another release. The hashes are then the recording's.
        only_poses: bool,
    },
    /// The runs had the same setup and input, but their states differ.
    Different(Difference),
    /// The runs had different setups or input, so a difference between them means nothing.
    NotComparable(Mismatch),
}

/// Why two runs are not comparable. A pair holds the value from each run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Mismatch {
    /// The runs were made by versions that compute steps differently.
    SimulationVersion([String; 2]),
    /// The step rates differ.
    Rate([Rate; 2]),
    /// The random seeds differ.
    Seed([u64; 2]),
    /// The attached file with this name differs between the recordings, or only one of them has it.
    Scenario(String),
    /// The recordings start at different steps.
    FirstStep([u64; 2]),
    /// This is the first step whose input differs, or before which different commands were given.
    Input(u64),
    /// The recording comes from a release that computes steps differently. This is the first pose that differs.
    Poses(Difference),
}

impl fmt::Display for Mismatch {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SimulationVersion([a, b]) => write!(out, "the simulation version is {a:?} against {b:?}"),
            Self::Rate([a, b]) => write!(out, "the rate is {a} against {b}"),
            Self::Seed([a, b]) => write!(out, "the seed is {a} against {b}"),
            Self::Scenario(file) => write!(out, "the scenario differs, in {file:?}"),
            Self::FirstStep([a, b]) => write!(out, "one was recorded from step {a} and the other from step {b}"),
            Self::Input(step) => write!(out, "the input differs, first at step {step}"),
            Self::Poses(first) => write!(out, "the recording is of another release, and the poses part at {first}"),
        }
    }
}

impl Comparison {
    /// Whether every step that both runs have is the same.
    pub fn is_identical(&self) -> bool {
        matches!(self, Self::Identical { .. })
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Identical { steps, cut_short, unequal_length, only_poses, .. } => {
                let what = if *only_poses { "poses are identical" } else { "runs are bit-identical" };
                write!(out, "The {what} in all {steps} steps that were compared.")?;
                if *only_poses {
                    out.write_str(" The recording is of another release, so no other state can be checked.")?;
                }
                out.write_str(if *unequal_length { " One of them goes on after that." } else { "" })?;
                out.write_str(if *cut_short {
                    " A recording was cut off, and is read to its last whole chunk."
                } else {
                    ""
                })
            }
            Self::Different(difference) => write!(out, "The runs differ, first at {difference}."),
            Self::NotComparable(mismatch) => write!(out, "The runs are not comparable: {mismatch}."),
        }
    }
}
