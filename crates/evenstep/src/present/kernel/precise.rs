//! The kernel in `f64`: for the blocks that `f32` would blur, and for callers who want poses before narrowing.

use super::blend::Terms;
use super::compose::scatter;
use super::pass::{Batch, pin_layers};
use crate::math::Transform;
use crate::present::pairs::End;
use crate::present::{Matrix, RenderPose};
use crate::scene::{LANES, NONE, Store, lanes};
use fearless_simd::{dispatch, prelude::*};
use glam::{DAffine3, DQuat, DVec3};

/// The world matrices of the wide blocks, relative to the origin.
pub(in crate::present) type WideWorlds = Store<[DAffine3; LANES]>;

/// A block's blended local poses.
pub(super) struct Precise {
    matrices: [[f64; 12]; LANES],
    rotations: [[f64; LANES]; 4],
    scales: [[f64; LANES]; 3],
}

impl Precise {
    #[inline(never)]
    pub fn of(batch: &Batch<'_>, block: usize, origin: DVec3) -> Self {
        dispatch!(batch.level, simd => Self::blend(simd, batch, block, origin))
    }

    #[inline(always)]
    fn blend<S: Simd>(simd: S, batch: &Batch<'_>, block: usize, origin: DVec3) -> Self {
        let (pairs, width) = (batch.pairs, S::f64s::LEN);
        let ends = [pairs.block(block, End::Previous), pairs.block(block, End::Current)];
        let mut terms = Terms::<f64>::blank();
        terms.derive_positions(simd, ends, pairs.heads[block].roots, origin, 0.0);
        terms.derive_rotations(simd, ends);
        terms.derive_scales(simd, ends);
        let alphas = pin_layers(pairs, block, origin, &mut terms);
        let mut out = Self { matrices: [[0.0; 12]; LANES], rotations: [[0.0; LANES]; 4], scales: [[0.0; LANES]; 3] };
        for part in 0..LANES / width {
            let at = part * width;
            let locals = terms.blend(simd, at, S::f64s::from_slice(simd, &alphas[at..][..width]), true);
            scatter(locals.matrices(simd), out.matrices[at..].as_flattened_mut());
            for (part, row) in locals.rotation.iter().zip(&mut out.rotations) {
                part.store_slice(&mut row[at..][..width]);
            }
            for (part, row) in locals.scale.iter().zip(&mut out.scales) {
                part.store_slice(&mut row[at..][..width]);
            }
        }
        out
    }

    fn affine(&self, lane: usize) -> DAffine3 {
        let entries = &self.matrices[lane];
        let column = |column: usize| DVec3::new(entries[column], entries[4 + column], entries[8 + column]);
        DAffine3::from_cols(column(0), column(1), column(2), column(3))
    }
}

/// A slot's world matrix, in `f64` if its block is wide.
fn world_of(batch: &Batch<'_>, wide: &WideWorlds, matrices: &[Matrix], slot: u32) -> DAffine3 {
    let block = slot / LANES as u32;
    let precise = wide.get(block).filter(|_| batch.layout.shapes[block as usize].wide != 0);
    precise.map_or_else(|| matrices[slot as usize].widen(), |worlds| worlds[slot as usize % LANES])
}

/// Draws a wide block. Its late nodes are left as local matrices.
#[inline(never)]
pub(super) fn draw_wide(batch: &Batch<'_>, block: usize, wide: &mut WideWorlds, matrices: &mut [Matrix]) {
    let locals = Precise::of(batch, block, batch.origin);
    let mut worlds: [DAffine3; LANES] = std::array::from_fn(|lane| locals.affine(lane));
    for lane in lanes(batch.layout.shapes[block].linked) {
        let parent = batch.pairs.kin[block].parents[lane];
        let inside = parent as usize / LANES == block;
        worlds[lane] = if inside { worlds[parent as usize % LANES] } else { world_of(batch, wide, matrices, parent) }
            * worlds[lane];
    }
    matrices[block * LANES..].iter_mut().zip(&worlds).for_each(|(matrix, world)| *matrix = Matrix::narrow(world));
    wide.insert(block as u32, worlds);
}

#[inline(never)]
pub(super) fn compose_wide(
    batch: &Batch<'_>,
    [slot, parent]: [u32; 2],
    wide: &mut WideWorlds,
    matrices: &mut [Matrix],
) {
    let world = world_of(batch, wide, matrices, parent) * world_of(batch, wide, matrices, slot);
    matrices[slot as usize] = Matrix::narrow(&world);
    if let Some(worlds) = wide.get_mut(slot / LANES as u32) {
        worlds[slot as usize % LANES] = world;
    }
}

/// Every slot's drawn world pose.
pub(in crate::present) fn world_poses(batch: &Batch<'_>, poses: &mut Vec<RenderPose>) {
    poses.clear();
    let compose = |poses: &mut Vec<RenderPose>, slot: usize, parent: u32| {
        let (above, local) = (poses[parent as usize], &mut poses[slot]);
        local.affine = above.affine * local.affine;
        let (rotation, scale) = (above.pose.rotation * local.pose.rotation, above.pose.scale * local.pose.scale);
        local.pose = Transform { position: local.affine.translation, rotation, scale };
    };
    for (block, shape) in batch.layout.shapes.iter().enumerate() {
        let locals = Precise::of(batch, block, DVec3::ZERO);
        poses.extend((0..LANES).map(|lane| {
            let (affine, scale) = (locals.affine(lane), DVec3::from_array(locals.scales.map(|row| row[lane])));
            let rotation = DQuat::from_array(locals.rotations.map(|row| row[lane]));
            RenderPose { pose: Transform { position: affine.translation, rotation, scale }, affine }
        }));
        lanes(shape.linked).for_each(|lane| compose(poses, block * LANES + lane, batch.pairs.kin[block].parents[lane]));
    }
    for &[slot, parent] in batch.layout.late.iter().filter(|entry| entry[0] != NONE) {
        compose(poses, slot as usize, parent);
    }
}
