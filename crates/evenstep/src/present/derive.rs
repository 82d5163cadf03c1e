//! Working out the terms that the kernel blends from.

use super::captured::Captured;
use super::kernel::Terms;
use super::pairs::End;
use crate::scene::{PoseBlock, prefetch};
use fearless_simd::{Simd, dispatch};

impl Captured {
    /// Works out the terms of the blocks that were changed outside a capture, and which kernel each needs.
    pub(super) fn prepare_to_draw(&mut self) {
        if self.changes.next_touched(0).is_some() {
            dispatch!(self.settings.level, simd => self.derive_touched(simd));
        }
        self.layout.take_widened(|blocks| self.changes.redraw_once(blocks));
        self.layout.narrow(&self.pairs);
        #[cfg(feature = "rayon")]
        self.layout.find_seams();
    }

    #[inline(always)]
    fn derive_touched<S: Simd>(&mut self, simd: S) {
        let mut from = 0;
        while let Some(block) = self.changes.next_touched(from) {
            from = block + 1;
            self.derive(simd, block as usize, true, None);
        }
    }

    #[inline(always)]
    pub(super) fn prefetch_poses(&self, block: Option<usize>, store: usize) {
        prefetch(block.and_then(|block| self.pairs.poses[store].get(block)), PoseBlock::MOVING_BYTES);
    }

    /// `soon` is a block to ask the cache for meanwhile.
    #[inline(always)]
    pub(super) fn derive<S: Simd>(&mut self, simd: S, block: usize, with_scale: bool, soon: Option<usize>) {
        let (pairs, head) = (&self.pairs, &self.pairs.heads[block]);
        let ends = [pairs.block(block, End::Previous), pairs.block(block, End::Current)];
        let far = self.terms[block].derive_positions(simd, ends, head.roots, self.settings.origin);
        self.prefetch_poses(soon, 1);
        let turns_gently = self.terms[block].derive_rotations(simd, ends);
        prefetch(soon.and_then(|soon| self.terms.get(soon)), Terms::<f32>::MOVING_BYTES);
        if with_scale {
            self.terms[block].derive_scales(simd, ends);
            self.changes.note_derived(block as u32);
        }
        self.layout.set_far(pairs, block, far & head.alive);
        self.pairs.heads[block].turns_gently = turns_gently;
    }
}
