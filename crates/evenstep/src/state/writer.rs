//! Collecting the fields of state, to hash them or to keep them.

use super::tape::{Tape, Token};
use super::walk::Walk;
use crate::comparison::StateHash;
use crate::error::{Error, Result};
use crate::math::Transform;
use serde::Serialize;
use std::fmt;
use std::sync::LazyLock;
use xxhash_rust::xxh3::xxh3_64;

/// Collects state to be hashed and compared. A game uses it to include what it keeps outside the scene, such as an ECS
/// world.
pub struct StateWriter {
    tape: Tape,
    /// Without names the values are only hashed.
    named: bool,
    failure: Option<Error>,
}

impl fmt::Debug for StateWriter {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("StateWriter").finish_non_exhaustive()
    }
}

impl StateWriter {
    /// Adds a value under `name`. Add values in an order that is the same in every run.
    pub fn add(&mut self, name: &str, value: &(impl Serialize + ?Sized)) {
        const MOST_UNHASHED: usize = 8192;
        if !self.named && self.tape.values.len() > MOST_UNHASHED {
            let so_far = xxh3_64(&self.tape.values);
            self.tape.values.clear();
            self.add_digest(so_far);
        }
        self.subject(0, || "");
        self.field(name, value);
    }

    pub(crate) fn hashing() -> Self {
        Self { tape: Tape::default(), named: false, failure: None }
    }

    /// Keeps the fields, with their names.
    pub(crate) fn taping() -> Self {
        Self { named: true, ..Self::hashing() }
    }

    pub(crate) fn is_taping(&self) -> bool {
        self.named
    }

    /// A digest of a value's fields that is the same in whatever order they come.
    pub(super) fn unordered_digest(value: &impl Serialize) -> Result<u64> {
        let mut writer = Self::hashing();
        writer.field("value", value);
        let scrambled = |&byte: &u8| xxh3_64(&[byte]);
        writer.failure.map_or_else(|| Ok(writer.tape.values.iter().map(scrambled).fold(0, u64::wrapping_add)), Err)
    }

    pub(crate) fn finish(mut self) -> Result<StateHash> {
        self.take_digest().map(StateHash)
    }

    pub(crate) fn finish_tape(self) -> Result<Tape> {
        self.failure.map_or(Ok(self.tape), Err)
    }

    /// The digest of what has been added, or 0 for nothing. It then starts afresh.
    pub(crate) fn take_digest(&mut self) -> Result<u64> {
        let digest = if self.tape.values.is_empty() { 0 } else { xxh3_64(&self.tape.values) };
        self.clear().map(|()| digest)
    }

    /// The fields that have been added since the last [`StateWriter::clear`].
    pub(crate) fn tape(&self) -> &Tape {
        &self.tape
    }

    /// Starts afresh, and gives the first failure since it last did.
    pub(crate) fn clear(&mut self) -> Result {
        self.tape.shape.clear();
        self.tape.values.clear();
        self.failure.take().map_or(Ok(()), Err)
    }

    /// Says whose the following fields are: a node's id and name, or 0 for nobody's.
    #[inline]
    pub(crate) fn subject<'a>(&mut self, id: u64, name: impl FnOnce() -> &'a str) {
        self.tape.values.extend_from_slice(&id.to_le_bytes());
        if self.named {
            self.tape.shape.push(Token::Subject as u8);
            Tape::push_text(&mut self.tape.shape, name());
        }
    }

    #[inline(always)]
    pub(crate) fn field(&mut self, name: &str, value: &(impl Serialize + ?Sized)) {
        let walked = if self.named {
            Walk::<true>(&mut self.tape).nested(name, value)
        } else {
            Walk::<false>(&mut self.tape).nested(name, value)
        };
        if let Err(cause) = walked {
            self.fail(Error::State(format!("\"{name}\" could not be serialised: {cause}")));
        }
    }

    /// As [`StateWriter::field`] with no name, but with a shape that is made only once. The transform must be finite.
    pub(crate) fn transform(&mut self, transform: &Transform) {
        static SHAPE: LazyLock<Vec<u8>> = LazyLock::new(|| {
            let mut writer = StateWriter::taping();
            writer.field("", &Transform::IDENTITY);
            writer.tape.shape
        });
        if self.named {
            self.tape.shape.extend_from_slice(&SHAPE);
        }
        let ([x, y, z], [i, j, k, w], [sx, sy, sz]) = (transform.position(), transform.rotation(), transform.scale());
        self.tape.values.extend_from_slice([x, y, z, i, j, k, w, sx, sy, sz].map(f64::to_le_bytes).as_flattened());
    }

    /// Makes a number part of a hash, though it is no field.
    pub(crate) fn add_digest(&mut self, digest: u64) {
        debug_assert!(!self.named, "a tape has only fields");
        self.tape.values.extend_from_slice(&digest.to_le_bytes());
    }

    #[cold]
    pub(crate) fn fail(&mut self, error: Error) {
        self.failure.get_or_insert(error);
    }
}
