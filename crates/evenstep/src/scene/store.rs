//! A sparse map from slots to values.

use super::NONE;
use crate::state::clone_in_place;

/// A value for some of the slots, packed. Its order depends on its history, so it must not reach state.
#[derive(Debug)]
pub(crate) struct Store<T> {
    places: Vec<u32>,
    slots: Vec<u32>,
    values: Vec<T>,
}
clone_in_place!(Store<T> { places, slots, values });

impl<T> Default for Store<T> {
    fn default() -> Self {
        Self { places: Vec::new(), slots: Vec::new(), values: Vec::new() }
    }
}

impl<T> Store<T> {
    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    #[inline]
    pub fn get(&self, slot: u32) -> Option<&T> {
        self.values.get(*self.places.get(slot as usize)? as usize)
    }

    #[inline]
    pub fn get_mut(&mut self, slot: u32) -> Option<&mut T> {
        self.values.get_mut(*self.places.get(slot as usize)? as usize)
    }

    /// Returns the value that it replaces.
    pub fn insert(&mut self, slot: u32, value: T) -> Option<T> {
        if let Some(old) = self.get_mut(slot) {
            return Some(std::mem::replace(old, value));
        }
        self.get_or_insert(slot, || value);
        None
    }

    pub fn get_or_insert(&mut self, slot: u32, make: impl FnOnce() -> T) -> &mut T {
        if self.places.len() <= slot as usize {
            self.places.resize(slot as usize + 1, NONE);
        }
        let place = &mut self.places[slot as usize];
        if *place == NONE {
            *place = self.values.len() as u32;
            self.slots.push(slot);
            self.values.push(make());
        }
        &mut self.values[*place as usize]
    }

    #[inline]
    pub fn remove(&mut self, slot: u32) -> Option<T> {
        let place = std::mem::replace(self.places.get_mut(slot as usize)?, NONE);
        if place == NONE {
            return None;
        }
        self.slots.swap_remove(place as usize);
        if let Some(&moved) = self.slots.get(place as usize) {
            self.places[moved as usize] = place;
        }
        Some(self.values.swap_remove(place as usize))
    }

    pub fn retain(&mut self, mut keep: impl FnMut(u32, &mut T) -> bool) {
        for place in (0..self.len()).rev() {
            if !keep(self.slots[place], &mut self.values[place]) {
                self.remove(self.slots[place]);
            }
        }
    }

    pub fn clear(&mut self) {
        self.retain(|_, _| false);
    }

    pub fn slots(&self) -> &[u32] {
        &self.slots
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        self.slots.iter().copied().zip(&self.values)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (u32, &mut T)> {
        self.slots.iter().copied().zip(&mut self.values)
    }
}
