use super::Matrix;
use crate::math::Shift;
use crate::scene::{Bits, LANES, Store};
use crate::state::clone_in_place;
use glam::DVec3;

/// Each node's matrix of the frame before, as it would have been had the jumps since then happened earlier.
#[derive(Debug, Default)]
pub(super) struct LastFrame {
    pub matrices: Vec<Matrix>,
    /// The origin that the last frame was drawn from, once there has been one.
    origin: Option<DVec3>,
    /// The blocks that the last frame changed.
    changed: Bits,
    warps: Store<Shift>,
    /// The slots that have no past: new, cut or gone.
    reset: Bits,
}
clone_in_place!(LastFrame { matrices, origin, changed, warps, reset });

impl LastFrame {
    pub fn warp(&mut self, slot: u32, shift: &Shift) {
        let total = self.warps.get_or_insert(slot, || Shift::IDENTITY);
        *total = shift.after(total);
    }

    pub fn reset(&mut self, slot: u32) {
        self.reset.insert(slot);
    }

    /// Keeps `drawn` before it is drawn over, for a frame from `origin`.
    pub fn keep(&mut self, drawn: &[Matrix], origin: DVec3) {
        let Some(before) = self.origin else { return };
        self.matrices.resize(drawn.len(), Matrix::default());
        for block in self.changed.iter().map(|block| block as usize * LANES..(block as usize + 1) * LANES) {
            self.matrices[block.clone()].copy_from_slice(&drawn[block]);
        }
        // A warp and a move of the origin may each be huge and cancel, so they are put together in `f64`.
        let moved = |slot: usize, warp: &Shift| {
            let mut world = drawn[slot].widen();
            world.translation += before;
            world = warp.affine * world;
            world.translation -= origin;
            Matrix::narrow(&world)
        };
        if before != origin {
            let drawn_slots = (0..drawn.len()).filter(|&slot| drawn[slot] != Matrix::default());
            drawn_slots.for_each(|slot| self.matrices[slot] = moved(slot, &Shift::IDENTITY));
        }
        self.warps.iter().for_each(|(slot, warp)| self.matrices[slot as usize] = moved(slot as usize, warp));
    }

    /// Ends a frame that has drawn the blocks `changed`.
    pub fn finish(&mut self, drawn: &[Matrix], origin: DVec3, changed: &Bits) {
        if self.origin.replace(origin).is_none() {
            drawn.clone_into(&mut self.matrices);
        }
        self.reset.iter().for_each(|slot| self.matrices[slot as usize] = drawn[slot as usize]);
        self.reset.clear();
        self.warps.clear();
        self.changed.clone_from(changed);
    }
}
