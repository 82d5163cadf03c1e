//! How far a save is trusted, how much memory it may take, and what was left out of it.

use super::Resource;
use crate::error::{Error, Result};
use crate::state::{decode, largest_content};
use serde::de::DeserializeOwned;
use std::fmt;

/// How [`Simulation::load_save`](crate::Simulation::load_save) is to read a save.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct LoadOptions {
    is_trusted: bool,
    memory_limit: usize,
}

impl LoadOptions {
    /// Creates options for a save that the game wrote itself. The run goes on from it bit for bit. There is no memory
    /// limit.
    pub const fn trusted() -> Self {
        Self { is_trusted: true, memory_limit: usize::MAX }
    }

    /// Creates options for a save that anyone may have written. Resources skip what they cannot check, such as rapier's
    /// own bytes, so the run goes on closely but not bit for bit. The memory limit is 256 MiB.
    pub const fn untrusted() -> Self {
        Self { is_trusted: false, memory_limit: 256 << 20 }
    }

    /// Refuses a save that may take more than this many bytes to load. The estimate is 32 bytes for each byte of
    /// unpacked content, plus 512 for each node index, used or free.
    pub const fn memory_limit(self, bytes: usize) -> Self {
        Self { memory_limit: bytes, ..self }
    }

    pub(crate) fn get_memory_limit(&self) -> usize {
        self.memory_limit
    }
}

/// A part of a save that was dropped or changed in loading. It prints as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LeftOut {
    /// The components of a type that the scene does not know.
    #[non_exhaustive]
    Component {
        /// The type's `NAME`.
        name: String,
    },
    /// A resource of a type that the scene does not know.
    #[non_exhaustive]
    Resource {
        /// The type's `NAME`.
        name: String,
    },
    /// A part of a resource that was not trusted.
    #[non_exhaustive]
    Part {
        /// The resource's `NAME`.
        resource: &'static str,
        /// A description of the part.
        what: String,
    },
    /// The nodes have new ids, because the save reserved room for a different number of local nodes. Each shared node's
    /// [index](crate::NodeId::index) has moved by the difference, wherever the state holds it as a `NodeId`.
    #[non_exhaustive]
    Ids {
        /// The number of local nodes that the save had room for.
        saved: usize,
        /// The number of local nodes that the scene has room for.
        now: usize,
    },
}

impl fmt::Display for LeftOut {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Component { name } => {
                write!(out, "The component {name:?} was left out, since the scene does not know it.")
            }
            Self::Resource { name } => {
                write!(out, "The resource {name:?} was left out, since the scene does not know it.")
            }
            Self::Part { resource, what } => write!(out, "The resource {resource:?} left out {what}."),
            Self::Ids { saved, now } => {
                write!(
                    out,
                    "The nodes have new ids, since the save had room for {saved} local nodes and the scene has {now}."
                )
            }
        }
    }
}

/// The saved data and the current resource, as they are passed to [`Resource::load_untrusted`].
pub struct UntrustedSave<'a, T> {
    pub(super) bytes: &'a [u8],
    pub(super) current: Option<&'a T>,
    pub(super) loading: &'a mut Loading,
}

impl<'a, T: Resource> UntrustedSave<'a, T> {
    /// Reads what was saved as any type with the same fields, or with only some of them.
    pub fn read<S: DeserializeOwned>(&self) -> Result<S> {
        decode(self.bytes, T::NAME)
    }

    /// The resource that the scene has now.
    pub fn current(&self) -> Option<&'a T> {
        self.current
    }

    /// Tells the game of a part that could not be loaded. `what` is a noun phrase.
    pub fn leave_out(&mut self, what: impl Into<String>) {
        self.loading.left_out.push(LeftOut::Part { resource: T::NAME, what: what.into() });
    }
}

impl<T> fmt::Debug for UntrustedSave<'_, T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("UntrustedSave").finish_non_exhaustive()
    }
}

/// One load that is under way.
pub(crate) struct Loading {
    options: LoadOptions,
    /// Whether types that the scene does not know are left out, and not refused.
    pub is_lenient: bool,
    /// The length of the unpacked content.
    content: usize,
    pub left_out: Vec<LeftOut>,
}

impl Loading {
    pub fn strict(memory_limit: usize, content: &[u8]) -> Self {
        Self { is_lenient: false, ..Self::lenient(LoadOptions::trusted().memory_limit(memory_limit), content) }
    }

    pub fn lenient(options: LoadOptions, content: &[u8]) -> Self {
        Self { options, is_lenient: true, content: content.len(), left_out: Vec::new() }
    }

    pub fn is_trusted(&self) -> bool {
        self.options.is_trusted
    }

    /// Refuses a scene of this many slots, whose channels and rosters have indices of this total length, if that is out
    /// of proportion to its content or over the limit.
    pub fn make_room(&self, slots: usize, index_length: usize) -> Result {
        const BYTES_PER_SLOT: usize = 512;
        const BYTES_PER_INDEX: usize = 8;
        /// A slot is at least a byte of content, so this allows 64 indices of full length, and thousands if most slots
        /// have nodes.
        const MOST_INDEX_PER_BYTE: usize = 64;
        if index_length > self.content.saturating_add(slots).saturating_mul(MOST_INDEX_PER_BYTE) {
            let cause = "the saved state's channels and systems would take memory out of all proportion to it.";
            return Err(Error::TooLarge(cause.to_owned()));
        }
        let limit = self.options.memory_limit;
        let fixed = slots.saturating_mul(BYTES_PER_SLOT).saturating_add(index_length.saturating_mul(BYTES_PER_INDEX));
        if fixed > limit || self.content > largest_content(limit - fixed) {
            return Err(Error::over_limit("saved state", limit));
        }
        Ok(())
    }
}
