//! Finding the parts of the state that a step has changed, by their digests.

use crate::error::Result;
use crate::state::{Section, StateWriter, Title};
use std::collections::BTreeMap;
use std::ops::Range;
use xxhash_rust::xxh3::xxh3_64;

/// The parts that a step has changed. One that has gone is empty.
#[derive(Default)]
pub(crate) struct ChangedParts {
    pub(super) parts: Vec<ChangedPart>,
    /// The values of them all, one after another.
    pub(super) values: Vec<u8>,
}

pub(super) struct ChangedPart {
    pub title: Title,
    pub number: usize,
    /// Unless it is known to be as before.
    pub shape: Option<Vec<u8>>,
    pub values: Range<usize>,
}

/// What the recording has of a section: for each part its digest, and the hash of its shape.
#[derive(Default)]
struct Recorded {
    digests: Vec<u64>,
    shapes: Vec<u64>,
}

impl Recorded {
    /// Stands for something that is to be recorded again, whatever it is.
    const UNKNOWN: u64 = u64::MAX;

    fn cover(&mut self, count: usize) {
        if self.digests.len() < count {
            self.digests.resize(count, 0);
            self.shapes.resize(count, Self::UNKNOWN);
        }
    }
}

/// Keeps track of what a recording has.
#[derive(Default)]
pub(crate) struct Watcher {
    recorded: BTreeMap<Title, Recorded>,
    /// How many bytes of values the last step changed.
    last_size: usize,
}

/// A look at the state after one step.
pub(crate) struct Survey<'a> {
    watcher: &'a mut Watcher,
    /// The sections that have not been met yet.
    unmet: BTreeMap<Title, Recorded>,
    writer: StateWriter,
    changed: ChangedParts,
}

impl Watcher {
    pub fn survey(&mut self) -> Survey<'_> {
        let changed = ChangedParts { parts: Vec::new(), values: Vec::with_capacity(self.last_size) };
        Survey { unmet: std::mem::take(&mut self.recorded), watcher: self, writer: StateWriter::taping(), changed }
    }

    /// To be called for a step that a rollback has taken out of the recording.
    pub fn forget(&mut self, changed: &ChangedParts) {
        for part in changed.parts.iter().filter(|part| part.title != Survey::REST) {
            let recorded = self.recorded.entry(part.title).or_default();
            recorded.cover(part.number + 1);
            recorded.digests[part.number] = Recorded::UNKNOWN;
            recorded.shapes[part.number] = Recorded::UNKNOWN;
        }
    }
}

impl Survey<'_> {
    /// The one part of what is in no section.
    const REST: Title = Title { rank: 9, name: "rest", number: 0 };

    pub fn add(&mut self, section: &Section<'_>) -> Result {
        /// Most parts are unchanged, and are passed over this many at a time.
        const AT_ONCE: usize = 64;
        let mut recorded = self.unmet.remove(&section.title).unwrap_or_default();
        let now = &section.refresh(&mut StateWriter::hashing())?.parts;
        recorded.cover(now.len());
        for first in (0..now.len()).step_by(AT_ONCE) {
            let group = first..now.len().min(first + AT_ONCE);
            if recorded.digests[group.clone()] == now[group.clone()] {
                continue;
            }
            for number in group {
                if std::mem::replace(&mut recorded.digests[number], now[number]) != now[number] {
                    (section.describe)(number, &mut self.writer);
                    self.end_part(section.title, number, &mut recorded.shapes[number])?;
                }
            }
        }
        self.note_gone(section.title, &mut recorded, now.len())?;
        self.watcher.recorded.insert(section.title, recorded);
        Ok(())
    }

    /// `describe_rest` adds what is in no section.
    pub fn finish(mut self, describe_rest: impl FnOnce(&mut StateWriter)) -> Result<ChangedParts> {
        for (title, mut recorded) in std::mem::take(&mut self.unmet) {
            self.note_gone(title, &mut recorded, 0)?;
        }
        describe_rest(&mut self.writer);
        let mut shape = Recorded::UNKNOWN;
        self.end_part(Self::REST, 0, &mut shape)?;
        self.watcher.last_size = self.changed.values.len();
        Ok(self.changed)
    }

    fn note_gone(&mut self, title: Title, recorded: &mut Recorded, from: usize) -> Result {
        for number in from..recorded.digests.len() {
            if std::mem::take(&mut recorded.digests[number]) != 0 {
                self.end_part(title, number, &mut recorded.shapes[number])?;
            }
        }
        Ok(())
    }

    /// Takes what the writer has as a part. `shape_hash` is that of the part's last shape.
    fn end_part(&mut self, title: Title, number: usize, shape_hash: &mut u64) -> Result {
        let (tape, ChangedParts { parts, values }) = (self.writer.tape(), &mut self.changed);
        let hash = xxh3_64(&tape.shape);
        let shape = (std::mem::replace(shape_hash, hash) != hash).then(|| tape.shape.clone());
        parts.push(ChangedPart { title, number, shape, values: values.len()..values.len() + tape.values.len() });
        values.extend_from_slice(&tape.values);
        self.writer.clear()
    }
}
