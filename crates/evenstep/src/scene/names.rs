//! Nodes' names, by slot and by name.

use super::Store;
use std::collections::BTreeSet;
use std::sync::Arc;
use xxhash_rust::xxh3::xxh3_64;

#[derive(Clone, Debug, Default)]
pub(super) struct Names {
    by_slot: Store<Arc<str>>,
    /// The hash of each name, with its slot.
    by_hash: BTreeSet<(u64, u32)>,
}

impl Names {
    #[inline]
    pub fn get(&self, slot: u32) -> Option<&Arc<str>> {
        self.by_slot.get(slot)
    }

    pub fn set(&mut self, slot: u32, name: Option<Arc<str>>) {
        if let Some(old) = self.by_slot.remove(slot) {
            self.by_hash.remove(&(xxh3_64(old.as_bytes()), slot));
        }
        if let Some(name) = name {
            self.by_hash.insert((xxh3_64(name.as_bytes()), slot));
            self.by_slot.insert(slot, name);
        }
    }

    /// The lowest slot of that name.
    pub fn find(&self, name: &str) -> Option<u32> {
        let hash = xxh3_64(name.as_bytes());
        let mut slots = self.by_hash.range((hash, 0)..=(hash, u32::MAX)).map(|&(_, slot)| slot);
        slots.find(|&slot| self.get(slot).is_some_and(|found| &**found == name))
    }
}
