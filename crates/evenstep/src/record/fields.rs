//! The fields of a full recording, in parts that are each stored against their last state.

use super::survey::{ChangedPart, ChangedParts};
use crate::state::{Tape, Title};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use std::collections::BTreeMap;

/// A part as it is stored: its number, its shape if that has changed, the length of its values, and their [`delta`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct StoredPart(u32, Option<ByteBuf>, u32, ByteBuf);

/// Stored parts, by the name of their section.
pub(crate) type StoredParts = BTreeMap<String, Vec<StoredPart>>;

pub(super) struct StoredBytes {
    pub shapes: usize,
    pub deltas: usize,
}

pub(super) fn stored_bytes(parts: &StoredParts) -> StoredBytes {
    let parts = || parts.values().flatten();
    StoredBytes {
        shapes: parts().filter_map(|StoredPart(_, shape, _, _)| shape.as_ref()).map(|shape| shape.len()).sum(),
        deltas: parts().map(|StoredPart(_, _, _, delta)| delta.len()).sum(),
    }
}

const WORD: usize = 8;
/// The bytes that one byte of a delta has a bit for each word of.
const GROUP: usize = 8 * WORD;

/// Makes `last` the same as `now`, and gives how. For each group of 8 words there is a byte with a bit for each word
/// that differs, and then the exclusive-or of each of those. Both are taken to go on with zeros.
fn delta(last: &mut Vec<u8>, now: &[u8]) -> Vec<u8> {
    let (whole, rest) = now.as_chunks::<GROUP>();
    let mut padded = [0; GROUP];
    padded[..rest.len()].copy_from_slice(rest);
    last.truncate(now.len());
    last.resize(now.len().next_multiple_of(GROUP), 0);

    let mut out = Vec::with_capacity(last.len() + last.len() / GROUP);
    for (last, now) in last.as_chunks_mut::<GROUP>().0.iter_mut().zip(whole.iter().chain([&padded])) {
        let (mut mask, mut changed, mut count) = (0, [[0; WORD]; 8], 0);
        for (place, (last, now)) in last.as_chunks().0.iter().zip(now.as_chunks().0).enumerate() {
            let difference = u64::from_le_bytes(*last) ^ u64::from_le_bytes(*now);
            changed[count] = difference.to_le_bytes();
            count += usize::from(difference != 0);
            mask |= u8::from(difference != 0) << place;
        }
        *last = *now;
        // A copy of a fixed length, cut short afterwards, is much quicker than one of any length.
        let end = out.len() + 1 + WORD * count;
        out.push(mask);
        out.extend_from_slice(changed.as_flattened());
        out.truncate(end);
    }
    last.truncate(now.len());
    out
}

/// The inverse of [`delta`]. `None` if that cannot have made it.
fn apply_delta(values: &mut Vec<u8>, length: usize, mut delta: &[u8]) -> Option<()> {
    if length.div_ceil(GROUP) > delta.len() {
        return None;
    }
    values.truncate(length);
    values.resize(length.next_multiple_of(GROUP), 0);
    for group in values.as_chunks_mut::<GROUP>().0 {
        let mask = *delta.split_off_first()?;
        for (place, word) in group.as_chunks_mut::<WORD>().0.iter_mut().enumerate() {
            if mask >> place & 1 == 1 {
                exclusive_or(word, delta.split_off(..WORD)?);
            }
        }
    }
    values.truncate(length);
    delta.is_empty().then_some(())
}

fn exclusive_or(bytes: &mut [u8], with: &[u8]) {
    bytes.iter_mut().zip(with).for_each(|(byte, other)| *byte ^= other);
}

/// Brings `last` up to date, and gives what is to be stored, if anything has changed.
fn store(last: &mut Tape, number: u32, shape: Option<&[u8]>, values: &[u8]) -> Option<StoredPart> {
    let shape = shape.filter(|&shape| shape != last.shape);
    if let Some(shape) = shape {
        shape.clone_into(&mut last.shape);
    } else if values == last.values {
        return None;
    }
    Some(StoredPart(number, shape.map(ByteBuf::from), values.len() as u32, delta(&mut last.values, values).into()))
}

/// Every part, as of some step.
#[derive(Debug, Default)]
pub(crate) struct Fields {
    sections: BTreeMap<String, BTreeMap<u32, Tape>>,
    /// About how much memory what has been read takes. A short delta can stand for many zeros, so it has a limit.
    bytes_read: usize,
}

impl Fields {
    const MOST_BYTES: usize = 1 << 30;
    const BYTES_A_PART: usize = 128;

    /// Takes in a step, and gives what is to be stored of it. That does not depend on the rollbacks that led to it.
    pub(super) fn pack(&mut self, changed: &ChangedParts) -> StoredParts {
        let mut stored = StoredParts::new();
        for section in changed.parts.chunk_by(|a, b| a.title == b.title) {
            let Title { rank, name, number } = section[0].title;
            let key = format!("{rank} {name} {number:04}");
            let known = self.sections.entry(key.clone()).or_default();
            let parts = section.iter().filter_map(|ChangedPart { number, shape, values, .. }| {
                let number = *number as u32;
                store(known.entry(number).or_default(), number, shape.as_deref(), &changed.values[values.clone()])
            });
            stored.insert(key, parts.collect());
        }
        stored.retain(|_, parts| !parts.is_empty());
        stored
    }

    /// Every part, as it is stored for a reader that has none.
    pub(super) fn whole(&self) -> StoredParts {
        let afresh =
            |(&number, tape): (&u32, &Tape)| store(&mut Tape::default(), number, Some(&tape.shape), &tape.values);
        let sections =
            self.sections.iter().map(|(key, parts)| (key.clone(), Vec::from_iter(parts.iter().filter_map(afresh))));
        sections.filter(|(_, parts)| !parts.is_empty()).collect()
    }

    /// `None` if a part is malformed, or they come to more than any state does or than fits the limit.
    pub(super) fn unpack(&mut self, stored: StoredParts, memory_limit: usize) -> Option<()> {
        for (key, parts) in stored {
            self.bytes_read += if self.sections.contains_key(&key) { 0 } else { Self::BYTES_A_PART + key.len() };
            let known = self.sections.entry(key).or_default();
            for StoredPart(number, shape, length, delta) in parts {
                self.bytes_read += if known.contains_key(&number) { 0 } else { Self::BYTES_A_PART };
                let last = known.entry(number).or_default();
                let growth = (length as usize).saturating_sub(last.values.capacity());
                let growth = growth.saturating_add(
                    shape.as_ref().map_or(0, |shape| shape.len().saturating_sub(last.shape.capacity())),
                );
                self.bytes_read = self
                    .bytes_read
                    .checked_add(growth)
                    .filter(|&bytes| bytes <= Self::MOST_BYTES.min(memory_limit / 4))?;
                if let Some(shape) = shape {
                    shape[..].clone_into(&mut last.shape);
                }
                apply_delta(&mut last.values, length as usize, &delta)?;
            }
        }
        Some(())
    }

    /// In version 1 the state is one part, whose values are exclusive-or'd whole with their last.
    pub(super) fn unpack_version_1(&mut self, shape: Option<ByteBuf>, mut values: ByteBuf) {
        let last = self.sections.entry(String::new()).or_default().entry(0).or_default();
        if let Some(shape) = shape {
            last.shape = shape.into_vec();
        }
        exclusive_or(&mut values, &last.values);
        last.values = values.into_vec();
    }

    /// The parts of the sections whose names `is_wanted` holds for, in order. In version 1 that is always the one part.
    pub fn parts(&self, is_wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = &Tape> {
        // A key is a rank, a name and a number.
        let has_wanted = move |key: &str| key.split(' ').nth(1).is_none_or(&is_wanted);
        self.sections.iter().filter(move |(key, _)| has_wanted(key)).flat_map(|(_, parts)| parts.values())
    }

    /// All the fields, in order.
    pub fn tape(&self) -> Tape {
        let mut all = Tape::default();
        self.sections.values().flat_map(BTreeMap::values).for_each(|part| all.append(part));
        all
    }
}
