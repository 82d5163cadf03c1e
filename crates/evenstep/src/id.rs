//! Ids of nodes, and how reports name them.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::{cell::Cell, fmt, sync::Arc};

/// Names a node. Once the node is despawned its id is stale, and never names another node of that scene.
///
/// An id does not say which scene it is from, so use it only with the scene that gave it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId {
    pub(crate) slot: u32,
    /// Always odd. A slot's count is even while it is empty.
    pub(crate) generation: u32,
}

impl NodeId {
    pub(crate) const MOST_SLOTS: usize = 1 << 24;

    /// The node's place in [`Frame::matrices`](crate::Frame::matrices). It is the same for the node's whole life,
    /// and may be given to another node afterwards.
    #[inline]
    pub fn index(self) -> usize {
        self.slot as usize
    }

    /// The id as a number, which is never 0.
    pub fn to_bits(self) -> u64 {
        u64::from(self.generation) << 32 | u64::from(self.slot)
    }

    /// Converts a number from [`NodeId::to_bits`] back to an id. Returns `None` if the number is not a valid id.
    pub fn from_bits(bits: u64) -> Option<Self> {
        let (slot, generation) = (bits as u32, (bits >> 32) as u32);
        (generation % 2 == 1).then_some(Self { slot, generation })
    }
}

impl fmt::Display for NodeId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "#{}v{}", self.slot, self.generation)
    }
}

impl fmt::Debug for NodeId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl Serialize for NodeId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u64(self.to_bits())
    }
}

impl<'de> Deserialize<'de> for NodeId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let id = Self::from_bits(u64::deserialize(deserializer)?);
        id.map(|id| RENUMBERING.get().apply(id)).ok_or_else(|| serde::de::Error::custom("not a node id"))
    }
}

/// The move of every shared id that comes of another count of local nodes.
#[derive(Clone, Copy)]
pub(crate) struct Renumbering {
    pub from: u32,
    pub to: u32,
}

thread_local! {
    /// Ids may be anywhere in users' types, and serde has no other way to hand them a context.
    static RENUMBERING: Cell<Renumbering> = const { Cell::new(Renumbering { from: 0, to: 0 }) };
}

impl Renumbering {
    /// Runs `load`, in which each id that this thread deserialises is renumbered.
    pub fn during<R>(self, load: impl FnOnce() -> R) -> R {
        struct Undo(Renumbering);
        impl Drop for Undo {
            fn drop(&mut self) {
                RENUMBERING.set(self.0);
            }
        }
        let _undo = Undo(RENUMBERING.replace(self));
        load()
    }

    fn apply(self, id: NodeId) -> NodeId {
        let slot = match id.slot.checked_sub(self.from) {
            Some(shared) => shared.saturating_add(self.to),
            None if id.slot < self.to => id.slot,
            // A local id that there is no longer room for must not come to name a shared node.
            None => NodeId::MOST_SLOTS as u32,
        };
        NodeId { slot, ..id }
    }
}

/// How a report names a node: by its name if it has one, else by its id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NodeLabel {
    pub(crate) id: NodeId,
    pub(crate) name: Option<Arc<str>>,
}

impl NodeLabel {
    /// The node's id.
    pub fn id(&self) -> NodeId {
        self.id
    }

    /// The node's name.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }
}

impl fmt::Display for NodeLabel {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            Some(name) => write!(out, "{name:?}"),
            None => write!(out, "node {}", self.id),
        }
    }
}
