//! Checking, normalising and storing the poses of one block. This is state, so it uses only operations that every
//! CPU rounds alike, in the order of `math/rotation.rs`, and never a fused multiply-add.

use super::BlockPoses;
use crate::math::Precision;
use crate::math::rotation::{BEYOND_F32, F32_TOLERANCE, UNIT_TOLERANCE, near_unit_factor};
use crate::scene::{AHEAD, LANES, LARGE, PoseBlock, Scene, lanes};
use fearless_simd::{f64x4, mask64x4, prelude::*};

const WIDTH: usize = 4;

/// 0 where every part is finite, and NaN elsewhere.
#[inline(always)]
fn zero_if_finite<S: Simd>([x, y, z]: [f64x4<S>; 3]) -> f64x4<S> {
    x * 0.0 + y * 0.0 + z * 0.0
}

/// The usual cases of [`crate::math::rotation::unit`], and the lanes that are among them. `spoiler` is 0 or NaN, and
/// leaves a lane out if it is NaN.
#[inline(always)]
fn unit<S: Simd>([x, y, z, w]: [f64x4<S>; 4], spoiler: f64x4<S>) -> ([f64x4<S>; 4], u64) {
    let excess = (x * x + z * z) + (y * y + w * w) + (spoiler - 1.0);
    let is_unit = excess.abs().simd_le(UNIT_TOLERANCE);
    if is_unit.all_true() {
        return ([x, y, z, w], 0b1111);
    }
    let is_from_f32 = ((x.to_bits() | y.to_bits() | z.to_bits() | w.to_bits()) & BEYOND_F32).simd_eq(0);
    let is_near = is_from_f32 & excess.abs().simd_le(F32_TOLERANCE);
    let factor = is_unit.select(f64x4::splat(x.token(), 1.0), near_unit_factor(excess));
    ([x * factor, y * factor, z * factor, w * factor], (is_unit | is_near).to_bitmask())
}

/// Stores the lanes of `which`, in as many rows as there are fields.
#[inline(always)]
fn store<S: Simd>(simd: S, fields: &[f64x4<S>], which: u64, rows: &mut [[f64; LANES]], at: usize) {
    if which == 0b1111 {
        for (field, row) in fields.iter().zip(rows) {
            field.store_slice(&mut row[at..][..WIDTH]);
        }
        return;
    }
    let mask = mask64x4::from_bitmask(simd, which);
    for (&field, row) in fields.iter().zip(rows) {
        let row = &mut row[at..][..WIDTH];
        mask.select(field, f64x4::from_slice(simd, row)).store_slice(row);
    }
}

/// Stores those of the `wanted` lanes that are usual. Returns them, and those of them whose scale has changed.
#[inline(always)]
fn store_usual<S: Simd, F: Precision>(simd: S, poses: BlockPoses<'_, F>, wanted: u16, to: &mut PoseBlock) -> [u16; 2] {
    let (mut stored, mut rescaled) = (0, 0);
    for part in 0..LANES / WIDTH {
        let at = part * WIDTH;
        let mut which = u64::from(wanted >> at & 0b1111);
        if which == 0 {
            continue;
        }
        let position = F::transposed(simd, &poses.positions[at..][..WIDTH]);
        let (rotation, usual) = unit(F::transposed(simd, &poses.rotations[at..][..WIDTH]), zero_if_finite(position));
        which &= usual;
        if let Some(scales) = poses.scales {
            let scale = F::transposed(simd, &scales[at..][..WIDTH]);
            which &= zero_if_finite(scale).is_finite().to_bitmask();
            for (axis, row) in scale.iter().zip(&to.0[PoseBlock::SCALE..]) {
                rescaled |= (axis.simd_ne(f64x4::from_slice(simd, &row[at..][..WIDTH])).to_bitmask() & which) << at;
            }
            store(simd, &scale, which, &mut to.0[PoseBlock::SCALE..], at);
        }
        store(simd, &position, which, &mut to.0[PoseBlock::POSITION..], at);
        store(simd, &rotation, which, &mut to.0[PoseBlock::ROTATION..], at);
        stored |= which << at;
    }
    [stored as u16, rescaled as u16]
}

impl Scene {
    /// Writes those of the `accepted` lanes that are usual and are not to wait, and returns them.
    #[inline(always)]
    pub(super) fn store_block<S: Simd, F: Precision>(
        &mut self,
        simd: S,
        block: usize,
        accepted: u16,
        poses: BlockPoses<'_, F>,
    ) -> u16 {
        let wanted = if self.data.waiting.is_empty() { accepted } else { self.not_waiting(block, accepted) };
        let tree = &mut self.data.tree;
        // Whole blocks are likely to come in order.
        if let Some(soon) = tree.blocks.get(block + AHEAD).filter(|_| wanted == u16::MAX && tree.blocks.len() > LARGE) {
            soon.prefetch();
        }
        let to = &mut tree.blocks[block].poses;
        // With these constant, the most usual case has no test of them in its loop.
        let [stored, rescaled] = match (wanted, poses.scales) {
            (u16::MAX, None) => store_usual(simd, BlockPoses { scales: None, ..poses }, u16::MAX, to),
            _ => store_usual(simd, poses, wanted, to),
        };
        if let Some(highest) = stored.checked_ilog2() {
            tree.writing_lanes(block, stored).rescaled |= rescaled;
            self.note_edit((block * LANES) as u32 + highest);
            self.paths.clear();
        }
        stored
    }

    #[cold]
    fn not_waiting(&self, block: usize, which: u16) -> u16 {
        lanes(which).filter(|lane| !self.must_wait((block * LANES + lane) as u32)).map(|lane| 1 << lane).sum()
    }
}
