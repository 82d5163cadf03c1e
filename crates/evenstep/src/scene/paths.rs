//! Composes a chain of transforms from its root down, at any depth.

use super::NONE;
use crate::math::{Transform, World};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

/// Chains up to this deep are composed afresh each time.
const SHALLOW: usize = 24;

/// Remembers the last deep chain, so that visiting each node of one is linear and not quadratic.
/// The result has the same bits with or without it.
#[derive(Debug, Default)]
pub(crate) struct Paths {
    used: AtomicBool,
    memory: Mutex<Memory>,
}

impl Clone for Paths {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {
        self.clear();
    }
}

#[derive(Debug, Default)]
struct Memory {
    variant: u8,
    chain: Vec<(u32, World)>,
    /// A slot's place in the chain, if the chain agrees.
    places: Vec<u32>,
    missing: Vec<u32>,
}

impl Memory {
    fn place(&self, slot: u32) -> Option<usize> {
        let place = *self.places.get(slot as usize)? as usize;
        (self.chain.get(place)?.0 == slot).then_some(place)
    }
}

impl Paths {
    /// `variant` tells apart callers whose `local` differs. `NONE` gives the identity.
    #[inline]
    pub fn world(
        &self,
        slot: u32,
        variant: u8,
        parent: impl Fn(u32) -> u32,
        local: impl Fn(u32) -> Transform,
    ) -> World {
        let (mut chain, mut depth, mut at) = ([NONE; SHALLOW], 0, slot);
        while at != NONE {
            if depth == SHALLOW {
                return self.deep(slot, variant, &parent, &local);
            }
            (chain[depth], depth, at) = (at, depth + 1, parent(at));
        }
        let Some((&root, below)) = chain[..depth].split_last() else { return World::IDENTITY };
        below.iter().rfold(World::of_root(&local(root)), |world, &at| world.child(&local(at)))
    }

    #[cold]
    fn deep(&self, slot: u32, variant: u8, parent: &dyn Fn(u32) -> u32, local: &dyn Fn(u32) -> Transform) -> World {
        self.used.store(true, Ordering::Relaxed);
        let memory = &mut *self.memory.lock().unwrap_or_else(PoisonError::into_inner);
        if std::mem::replace(&mut memory.variant, variant) != variant {
            memory.chain.clear();
        }
        if let Some(place) = memory.place(slot) {
            return memory.chain[place].1;
        }
        let mut at = slot;
        while at != NONE && memory.place(at).is_none() {
            memory.missing.push(at);
            at = parent(at);
        }
        memory.chain.truncate(memory.place(at).map_or(0, |place| place + 1));
        let mut world = memory.chain.last().map(|last| last.1);
        while let Some(at) = memory.missing.pop() {
            let next = world.map_or_else(|| World::of_root(&local(at)), |above| above.child(&local(at)));
            if memory.places.len() <= at as usize {
                memory.places.resize(at as usize + 1, NONE);
            }
            memory.places[at as usize] = memory.chain.len() as u32;
            memory.chain.push((at, next));
            world = Some(next);
        }
        world.unwrap_or(World::IDENTITY)
    }

    /// Whether [`Paths::forget`] has anything to do.
    #[inline]
    fn is_in_use(&mut self) -> bool {
        *self.used.get_mut()
    }

    /// To be called when the slot's transform or parent changes.
    #[inline]
    pub fn forget(&mut self, slot: u32) {
        if self.is_in_use() {
            let memory = self.memory.get_mut().unwrap_or_else(PoisonError::into_inner);
            if let Some(place) = memory.place(slot) {
                memory.chain.truncate(place);
                *self.used.get_mut() = place > 0;
            }
        }
    }

    #[inline]
    pub fn clear(&mut self) {
        if self.is_in_use() {
            *self.used.get_mut() = false;
            self.memory.get_mut().unwrap_or_else(PoisonError::into_inner).chain.clear();
        }
    }
}
