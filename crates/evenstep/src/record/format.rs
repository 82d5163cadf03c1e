//! What a recording's chunks hold.

use crate::scene::{Command, NodeId, StateCopy};
use crate::state::{Format, StateHash, Tape};
use crate::time::Rate;
use glam::DVec2;
use serde::{Deserialize, Deserializer, Serialize, de};
use serde_bytes::ByteBuf;
use std::collections::BTreeMap;

pub(super) const FORMAT: Format = Format { magic: b"EVENSTEP", version: 1, name: "recording" };

/// The kinds of chunk. Each but the header starts with the number of the step before its first, in 8 bytes.
pub(super) const HEADER: u8 = 1;
pub(super) const STEPS: u8 = 2;
/// State that a seek may start from.
pub(super) const KEYFRAME: u8 = 3;
pub(super) const END: u8 = 4;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Header {
    pub simulation_version: String,
    pub seed: u64,
    pub rate: Rate,
    pub files: BTreeMap<String, ByteBuf>,
    /// How many steps had run when the recording began, and the state then.
    pub first_step: u64,
    pub start: StepRecord,
    pub has_keyframes: bool,
}

/// What was done to a simulation between two steps, in the order of these fields.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Changes {
    /// The whole state, if it was replaced.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<ByteBuf>,
    /// The scene's state, each time that it was changed in a way that commands cannot tell.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub copies: Vec<StateCopy>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<Command>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rate: Option<Rate>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub looks: Vec<(NodeId, DVec2)>,
}

impl Changes {
    /// How many bytes its copies of the state take.
    pub fn state_bytes(&self) -> usize {
        self.state.as_ref().map_or(0, |state| state.len())
            + self.copies.iter().map(|copy| copy.scene.len()).sum::<usize>()
    }
}

/// One step. What is the same as in the step before, within a chunk, is left out.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct StepRecord {
    pub hash: StateHash,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<ByteBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<Changes>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shape: Option<ByteBuf>,
    /// Exclusive-or'd with those of the step before, so that what has not changed is zeros.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<ByteBuf>,
}

/// The steps of a chunk. Their count has a limit, since one byte can stand for a whole record.
pub(super) struct Steps(pub Vec<StepRecord>);

impl Steps {
    const MOST: usize = 4096;
}

impl<'de> Deserialize<'de> for Steps {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self(Vec::new()))
    }
}

impl<'de> de::Visitor<'de> for Steps {
    type Value = Self;

    fn expecting(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "at most {} steps", Self::MOST)
    }

    fn visit_seq<A: de::SeqAccess<'de>>(mut self, mut steps: A) -> Result<Self, A::Error> {
        while let Some(step) = steps.next_element()? {
            if self.0.len() == Self::MOST {
                return Err(de::Error::invalid_length(Self::MOST + 1, &self));
            }
            self.0.push(step);
        }
        Ok(self)
    }
}

/// What the next step of a chunk is written against.
#[derive(Debug, Default)]
pub(super) struct Context {
    pub input: Vec<u8>,
    pub tape: Tape,
}

fn exclusive_or(mut bytes: Vec<u8>, with: &[u8]) -> Vec<u8> {
    bytes.iter_mut().zip(with).for_each(|(byte, other)| *byte ^= other);
    bytes
}

impl Context {
    pub fn pack(&mut self, hash: StateHash, input: Vec<u8>, changes: Changes, tape: Option<Tape>) -> StepRecord {
        let changes = Some(changes).filter(|changes| *changes != Changes::default());
        let mut record = StepRecord { hash, changes, ..StepRecord::default() };
        record.input = (input != self.input).then(|| input.clone().into());
        self.input = input;
        if let Some(tape) = tape {
            record.shape = (tape.shape != self.tape.shape).then(|| tape.shape.clone().into());
            let before = std::mem::replace(&mut self.tape, tape);
            record.values = Some(exclusive_or(self.tape.values.clone(), &before.values).into());
        }
        record
    }

    pub fn unpack(&mut self, record: &mut StepRecord) {
        if let Some(input) = record.input.take() {
            self.input = input.into_vec();
        }
        if let Some(shape) = record.shape.take() {
            self.tape.shape = shape.into_vec();
        }
        if let Some(values) = record.values.take() {
            self.tape.values = exclusive_or(values.into_vec(), &self.tape.values);
        }
    }
}
