//! What a recording's chunks hold.

use super::fields::{Fields, StoredParts};
use super::survey::ChangedParts;
use crate::present::Departure;
use crate::scene::{Command, NodeId, StateCopy};
use crate::state::{Format, StateHash};
use crate::time::Rate;
use glam::DVec2;
use serde::{Deserialize, Deserializer, Serialize, de};
use serde_bytes::ByteBuf;
use std::collections::BTreeMap;

pub(super) const FORMAT: Format = Format { magic: b"EVENSTEP", version: 2, name: "recording" };

/// It goes up when a release changes what a step computes, or what is hashed.
pub(crate) const SIMULATION_VERSION: u32 = 2;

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

/// One step. An input that is the same as in the step before, within a chunk, is left out.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct StepRecord {
    pub hash: StateHash,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<ByteBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<Changes>,
    /// The parts of the state that have changed.
    #[serde(skip_serializing_if = "StoredParts::is_empty")]
    pub parts: StoredParts,
    /// Whether they are all the parts there are, as at the start and after a keyframe.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub whole: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub departures: Vec<Departure>,
    /// In version 1 the state is one part, which is whole at the start of each chunk.
    #[serde(skip_serializing)]
    pub shape: Option<ByteBuf>,
    #[serde(skip_serializing)]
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

/// What the next step is stored against.
#[derive(Debug, Default)]
pub(super) struct Context {
    pub input: Vec<u8>,
    pub fields: Fields,
    /// Whether the next step is the first of a chunk, and whether a reader may start from it.
    starts_chunk: bool,
    starts_afresh: bool,
}

impl Context {
    pub fn start_chunk(&mut self) {
        self.input.clear();
        self.starts_chunk = true;
    }

    /// Has the next step stored whole.
    pub fn start_afresh(&mut self) {
        self.starts_afresh = true;
    }

    pub fn pack(
        &mut self,
        hash: StateHash,
        input: Vec<u8>,
        changes: Changes,
        parts: Option<ChangedParts>,
    ) -> StepRecord {
        let changes = Some(changes).filter(|changes| *changes != Changes::default());
        let mut record = StepRecord { hash, changes, ..StepRecord::default() };
        record.input = (input != self.input).then(|| input.clone().into());
        self.input = input;
        if let Some(parts) = parts {
            record.parts = self.fields.pack(&parts);
            record.whole = std::mem::take(&mut self.starts_afresh);
            if record.whole {
                record.parts = self.fields.whole();
            }
        }
        record
    }

    pub fn unpack(&mut self, record: &mut StepRecord, memory_limit: usize) -> crate::Result {
        if let Some(input) = record.input.take() {
            self.input = input.into_vec();
        }
        let starts_chunk = std::mem::take(&mut self.starts_chunk);
        if record.whole || starts_chunk && record.values.is_some() {
            self.fields = Fields::default();
        }
        if let Some(values) = record.values.take() {
            self.fields.unpack_version_1(record.shape.take(), values);
        }
        self.fields
            .unpack(std::mem::take(&mut record.parts), memory_limit)
            .ok_or_else(|| FORMAT.damaged("a step's fields are malformed or too large"))
    }
}
