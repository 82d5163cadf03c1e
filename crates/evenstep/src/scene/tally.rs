//! Running totals of each node's jumps. Two moments, or two runs, are compared by them, however many jumps lie between.

use super::Store;
use crate::math::Shift;
use crate::state::clone_in_place;
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

/// A rigid [`Shift`], stored small.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Rigid(DVec3, DQuat);

impl Rigid {
    fn of(shift: &Shift) -> Self {
        Self(shift.affine.translation, shift.rotation)
    }

    fn shift(self) -> Shift {
        Shift::rigid(self.0, self.1)
    }

    pub fn is_sound(self) -> bool {
        self.0.is_finite() && self.1.is_normalized()
    }
}

/// All the warps so far. A node has been moved by its own total, and then by the whole scene's.
#[derive(Debug, Default)]
pub(crate) struct Warps {
    pub(super) whole: Rigid,
    pub(super) own: Store<Rigid>,
}
clone_in_place!(Warps { whole, own });

impl Warps {
    pub fn add_to_all(&mut self, shift: &Shift) {
        self.whole = Rigid::of(&shift.after(&self.whole.shift()));
    }

    pub fn add(&mut self, slot: u32, shift: &Shift) {
        let (whole, own) = (self.whole.shift(), self.own.get_or_insert(slot, Rigid::default));
        *own = Rigid::of(&whole.inverse().after(shift).after(&whole).after(&own.shift()));
    }

    /// Returns whether the slot had a warp of its own.
    pub fn remove(&mut self, slot: u32) -> bool {
        self.own.remove(slot).is_some()
    }

    /// The slots that have had a warp of their own.
    pub fn slots(&self) -> &[u32] {
        self.own.slots()
    }

    /// The warp that takes the whole scene from where `earlier` had it to where this has it, if they differ.
    pub fn whole_since(&self, earlier: &Self) -> Option<Shift> {
        (self.whole != earlier.whole).then(|| self.whole.shift().after(&earlier.whole.shift().inverse()))
    }

    /// The further warp of one slot, which comes after [`Warps::whole_since`], if it has one.
    pub fn own_since(&self, earlier: &Self, slot: u32) -> Option<Shift> {
        let [now, then] = [self, earlier].map(|warps| warps.own.get(slot).copied().unwrap_or_default());
        let whole = self.whole.shift();
        (now != then).then(|| whole.after(&now.shift()).after(&then.shift().inverse()).after(&whole.inverse()))
    }
}

/// How often a node has been cut or warped, and how far that has taken it. Warps of the whole scene do not count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Tally {
    pub count: u32,
    /// In the axes that the world had before any warp of it.
    pub travel: DVec3,
}

/// It is copied and saved with the state, but only the picture and local nodes go by it, so it is not hashed.
#[derive(Debug, Default)]
pub(super) struct Tallies {
    pub jumps: Store<Tally>,
    pub warps: Warps,
}
clone_in_place!(Tallies { jumps, warps });

impl Tallies {
    pub fn get(&self, slot: u32) -> Tally {
        self.jumps.get(slot).copied().unwrap_or_default()
    }

    pub fn count_jump(&mut self, slot: u32) {
        let tally = self.jumps.get_or_insert(slot, Tally::default);
        tally.count = tally.count.wrapping_add(1);
    }

    pub fn add_travel(&mut self, slot: u32, travel: DVec3) {
        let tally = self.jumps.get_or_insert(slot, Tally::default);
        let sum = tally.travel + self.warps.whole.1.conjugate() * travel;
        tally.travel = if sum.is_finite() { sum } else { DVec3::ZERO };
    }

    pub fn remove(&mut self, slot: u32) {
        self.jumps.remove(slot);
        self.warps.remove(slot);
    }
}
