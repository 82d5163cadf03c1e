//! State in parts, each with a digest that is kept until the part changes. A hash or a recording then costs only what
//! has changed.

use super::StateWriter;
use crate::error::Result;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The digests of numbered parts. An empty part has the digest 0, so parts that have come and gone leave no trace.
#[derive(Debug, Default)]
pub(crate) struct Digests(Mutex<Known>);

#[derive(Debug, Default)]
pub(crate) struct Known {
    pub parts: Vec<u64>,
    pub sum: u64,
    /// A bit for each part that has changed since its digest was taken.
    spoilt: Vec<u64>,
}

impl Clone for Digests {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        let (own, source) = (self.known_mut(), source.lock());
        own.parts.clone_from(&source.parts);
        own.spoilt.clone_from(&source.spoilt);
        own.sum = source.sum;
    }
}

impl Digests {
    /// To be called whenever the part may change.
    #[inline(always)]
    pub fn spoil(&mut self, part: usize) {
        let spoilt = &mut self.known_mut().spoilt;
        match spoilt.get_mut(part / 64) {
            Some(word) => *word |= 1 << (part % 64),
            None => self.spoil_new(part),
        }
    }

    #[cold]
    fn spoil_new(&mut self, part: usize) {
        self.known_mut().spoilt.resize(part / 64 + 1, 0);
        self.spoil(part);
    }

    /// To be called when every part has become empty.
    pub fn clear(&mut self) {
        self.clone_from(&Self::default());
    }

    #[inline(always)]
    fn known_mut(&mut self) -> &mut Known {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    /// A panic in a user's `Serialize` leaves its part spoilt, and the rest right.
    fn lock(&self) -> MutexGuard<'_, Known> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Names a section. They sort as their fields are to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Title {
    pub rank: u8,
    pub name: &'static str,
    pub number: u32,
}

/// One kind of state, such as the nodes or the components of one type.
pub(crate) struct Section<'a> {
    pub title: Title,
    pub digests: &'a Digests,
    /// Adds a part's fields.
    pub describe: &'a dyn Fn(usize, &mut StateWriter),
    /// A quicker way to a part's digest than through its fields.
    pub quick_digest: Option<&'a dyn Fn(usize) -> u64>,
}

impl<'a> Section<'a> {
    /// The digests as they are now. `writer` is working space.
    pub fn refresh(&self, writer: &mut StateWriter) -> Result<MutexGuard<'a, Known>> {
        let mut guard = self.digests.lock();
        let Known { parts, sum, spoilt } = &mut *guard;
        for (at, word) in spoilt.iter_mut().enumerate() {
            while *word != 0 {
                let part = 64 * at + word.trailing_zeros() as usize;
                let digest = match self.quick_digest {
                    Some(digest) => digest(part),
                    None => {
                        (self.describe)(part, writer);
                        writer.take_digest()?
                    }
                };
                parts.resize(parts.len().max(part + 1), 0);
                *sum = sum.wrapping_sub(parts[part]).wrapping_add(digest);
                parts[part] = digest;
                *word &= *word - 1;
            }
        }
        Ok(guard)
    }
}
