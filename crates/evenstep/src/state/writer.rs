//! Collecting the fields of state, to hash them or to keep them.

use super::tape::{Tape, Token};
use crate::comparison::StateHash;
use crate::error::{Error, Result};
use serde::Serialize;
use std::fmt;
use xxhash_rust::xxh3::Xxh3Default;

/// Takes state to be hashed and compared: how a game opts in what it keeps outside the scene, such as an ECS world.
pub struct StateWriter {
    tape: Tape,
    /// Without names the values are hashed as they come, and not kept.
    named: bool,
    hasher: Xxh3Default,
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
        self.subject(0, "");
        self.field(name, value);
    }

    pub(crate) fn hashing() -> Self {
        Self { tape: Tape::default(), named: false, hasher: Xxh3Default::new(), failure: None }
    }

    /// Keeps the fields, with their names.
    pub(crate) fn taping() -> Self {
        Self { named: true, ..Self::hashing() }
    }

    /// A digest of a value's fields that is the same in whatever order they come.
    pub(super) fn unordered_digest(value: &impl Serialize) -> Result<u64> {
        let mut writer = Self::hashing();
        writer.field("value", value);
        let scrambled = |&byte: &u8| xxhash_rust::xxh3::xxh3_64(&[byte]);
        writer.failure.map_or_else(|| Ok(writer.tape.values.iter().map(scrambled).fold(0, u64::wrapping_add)), Err)
    }

    /// The hash of what has been added so far.
    pub(crate) fn hash_so_far(&self) -> StateHash {
        let mut hasher = self.hasher.clone();
        hasher.update(&self.tape.values);
        StateHash(hasher.digest())
    }

    pub(crate) fn finish(self) -> Result<StateHash> {
        self.finish_tape().map(|(hash, _)| hash)
    }

    pub(crate) fn finish_tape(mut self) -> Result<(StateHash, Tape)> {
        self.hasher.update(&self.tape.values);
        self.failure.map_or(Ok((StateHash(self.hasher.digest()), self.tape)), Err)
    }

    /// Says whose the following fields are: a node's id and name, or 0 for nobody's.
    pub(crate) fn subject(&mut self, id: u64, name: &str) {
        const HASH_EVERY: usize = 8192;
        if !self.named && self.tape.values.len() > HASH_EVERY {
            self.hasher.update(&self.tape.values);
            self.tape.values.clear();
        }
        self.number(Token::Subject, id);
        self.name(name);
    }

    pub(crate) fn field(&mut self, name: &str, value: &(impl Serialize + ?Sized)) {
        if let Err(cause) = self.nested(name, value) {
            self.failure.get_or_insert(Error::State(format!("\"{name}\" could not be serialised: {cause}")));
        }
    }

    /// Makes `text` part of the hash, though it is no field.
    pub(crate) fn heading(&mut self, text: &str) {
        self.number(Token::Hidden, xxhash_rust::xxh3::xxh3_64(text.as_bytes()));
    }

    #[inline(always)]
    pub(super) fn nested(&mut self, name: &str, value: &(impl Serialize + ?Sized)) -> super::walk::Walked {
        self.token(Token::Enter);
        self.name(name);
        value.serialize(super::walk::Walk(self))?;
        self.token(Token::Leave);
        Ok(())
    }

    #[inline]
    pub(super) fn token(&mut self, token: Token) {
        if self.named {
            self.tape.shape.push(token as u8);
        }
    }

    #[inline]
    fn name(&mut self, name: &str) {
        if self.named {
            Tape::push_text(&mut self.tape.shape, name);
        }
    }

    #[inline]
    pub(super) fn number(&mut self, token: Token, bits: u64) {
        self.token(token);
        self.tape.values.extend_from_slice(&bits.to_le_bytes());
    }

    /// A token whose presence is its whole value.
    #[inline]
    pub(super) fn mark(&mut self, token: Token) {
        self.token(token);
        self.tape.values.push(token as u8);
    }

    pub(super) fn text(&mut self, text: &str) {
        self.token(Token::Text);
        Tape::push_text(&mut self.tape.values, text);
    }
}
