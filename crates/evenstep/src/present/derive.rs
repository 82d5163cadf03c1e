//! Working out the terms that the kernel blends from.

use super::captured::Captured;
use super::pairs::End;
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
            self.derive(simd, block as usize, true);
        }
    }

    #[inline(always)]
    pub(super) fn derive<S: Simd>(&mut self, simd: S, block: usize, with_scale: bool) {
        let (pairs, terms, head) = (&self.pairs, &mut self.terms[block], &self.pairs.heads[block]);
        let ends = [pairs.block(block, End::Previous), pairs.block(block, End::Current)];
        let far = terms.derive_positions(simd, ends, head.roots, self.settings.origin);
        terms.derive_rotations(simd, ends);
        if with_scale {
            terms.derive_scales(simd, ends);
            self.changes.note_derived(block as u32);
        }
        self.layout.set_far(pairs, block, far & head.alive);
    }
}
