//! Cuts and warps, numbered, so that each reader can tell which of them it has not seen.

use crate::math::Shift;
use crate::scene::{Store, Warps};
use crate::state::clone_in_place;

#[derive(Debug, Default)]
pub(super) struct Jumps {
    latest: u64,
    /// The number of the latest cut of every node at once, and of each slot's own.
    all_cut: u64,
    cuts: Store<u64>,
    warps: Warps,
    latest_warp: u64,
}
clone_in_place!(Jumps { latest, all_cut, cuts, warps, latest_warp });

impl Jumps {
    /// The number of the latest jump, or 0 before the first.
    pub fn latest(&self) -> u64 {
        self.latest
    }

    fn next(&mut self) -> u64 {
        self.latest += 1;
        self.latest
    }

    pub fn cut(&mut self, slot: u32) {
        let number = self.next();
        self.cuts.insert(slot, number);
    }

    pub fn cut_all(&mut self) {
        self.all_cut = self.next();
        self.cuts.clear();
    }

    pub fn warp(&mut self, slot: u32, shift: &Shift) {
        self.latest_warp = self.next();
        self.warps.add(slot, shift);
    }

    pub fn warp_all(&mut self, shift: &Shift) {
        self.latest_warp = self.next();
        self.warps.add_to_all(shift);
    }

    pub fn remove(&mut self, slot: u32) {
        self.cuts.remove(slot);
        if self.warps.remove(slot) {
            self.latest_warp = self.next();
        }
    }

    pub fn is_cut_since(&self, slot: u32, seen: u64) -> bool {
        self.is_all_cut_since(seen) || self.cuts.get(slot).is_some_and(|&number| number > seen)
    }

    pub fn is_all_cut_since(&self, seen: u64) -> bool {
        self.all_cut > seen
    }

    /// The slots that have had a cut of their own since `seen`, in no order.
    pub fn cut_since(&self, seen: u64) -> impl Iterator<Item = u32> {
        let candidates = if self.latest > seen { self.cuts.len() } else { 0 };
        self.cuts.iter().take(candidates).filter(move |&(_, &number)| number > seen).map(|(slot, _)| slot)
    }

    /// The totals of all warps, if they have changed since `seen`.
    pub fn warps_since(&self, seen: u64) -> Option<&Warps> {
        (self.latest_warp > seen).then_some(&self.warps)
    }
}
