//! The frame before, for motion vectors.

use super::Matrix;
use super::captured::Captured;
use crate::math::Shift;
use crate::scene::{Bits, LANES, NodeId, Warps};
use crate::state::clone_in_place;
use glam::DVec3;

/// Each node's matrix of the frame before, as it would have been had the jumps since then happened earlier.
#[derive(Debug, Default)]
pub(super) struct LastFrame {
    matrices: Vec<Matrix>,
    /// The origin that the last frame was drawn from, once there has been one.
    origin: Option<DVec3>,
    /// The blocks that the last frame changed.
    changed: Bits,
    /// The nodes and the warps that the last frame had.
    generations: Vec<[u32; LANES]>,
    warps: Warps,
}
clone_in_place!(LastFrame { matrices, origin, changed, generations, warps });

impl LastFrame {
    pub fn matrices(&self) -> &[Matrix] {
        &self.matrices
    }

    /// Keeps `drawn` before it is drawn over. `seen` is the number of the latest jump that it shows.
    pub fn keep(&mut self, drawn: &[Matrix], captured: &Captured, seen: u64) {
        let Some(before) = self.origin else { return };
        self.matrices.resize(drawn.len(), Matrix::default());
        let blocks = self.changed.iter().map(|block| block as usize * LANES..(block as usize + 1) * LANES);
        for block in blocks.filter(|block| block.end <= drawn.len()) {
            self.matrices[block.clone()].copy_from_slice(&drawn[block]);
        }

        let (origin, warps) = (captured.settings.origin, captured.jumps.warps_since(seen));
        // A warp and a move of the origin may each be huge and cancel, so they are put together in `f64`.
        let moved = |slot: usize, warp: &Shift| {
            let mut world = drawn[slot].widen();
            world.translation += before;
            world = warp.affine * world;
            world.translation -= origin;
            Matrix::narrow(&world)
        };
        let whole = warps.and_then(|warps| warps.whole_since(&self.warps));
        if before != origin || whole.is_some() {
            for slot in (0..drawn.len()).filter(|&slot| drawn[slot] != Matrix::default()) {
                self.matrices[slot] = moved(slot, &whole.unwrap_or(Shift::IDENTITY));
            }
        }
        if let Some(warps) = warps {
            for (slot, own) in
                warps.slots().iter().filter_map(|&slot| Some((slot, warps.own_since(&self.warps, slot)?)))
            {
                self.matrices[slot as usize] = moved(slot as usize, &whole.map_or(own, |whole| own.after(&whole)));
            }
            self.warps.clone_from(warps);
        }
    }

    /// Ends a frame that has drawn the blocks `changed`. A node that is new, gone or cut has no past.
    pub fn finish(&mut self, drawn: &[Matrix], captured: &Captured, changed: &Bits, cuts: &[NodeId]) {
        let kin = &captured.pairs.kin;
        if self.origin.replace(captured.settings.origin).is_none() {
            drawn.clone_into(&mut self.matrices);
            self.generations.extend(kin.iter().map(|kin| kin.generations));
            self.warps.clone_from(captured.jumps.warps_since(0).unwrap_or(&Warps::default()));
        }
        self.generations.resize(kin.len(), [0; LANES]);
        for block in changed.iter().map(|block| block as usize) {
            let (had, has) = (&mut self.generations[block], &kin[block].generations);
            if had != has {
                for slot in (0..LANES).filter(|&lane| had[lane] != has[lane]).map(|lane| block * LANES + lane) {
                    self.matrices[slot] = drawn[slot];
                }
                *had = *has;
            }
        }
        for node in cuts {
            self.matrices[node.index()] = drawn[node.index()];
        }
        self.changed.clone_from(changed);
    }
}
