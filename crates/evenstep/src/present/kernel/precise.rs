//! The kernel in `f64`: for the blocks that `f32` would blur, and for callers who want poses before narrowing.

use super::blend::{Moment, Terms};
use super::compose::{Rows, product_of_rows, scatter};
use super::pass::{Batch, pin_layers};
use super::real::Real;
use crate::math::Transform;
use crate::present::pairs::End;
use crate::present::{Matrix, RenderPose};
use crate::scene::{LANES, NONE, PoseBlock, Store, lanes, prefetch};
use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use fearless_simd::{dispatch, f64x4, prelude::*};
use glam::{DAffine3, DQuat, DVec3};

/// The world matrices of the wide blocks, relative to the origin.
pub(in crate::present) type WideWorlds = Store<[Rows<f64>; LANES]>;

/// A block's terms, and each lane's alpha.
#[inline(always)]
fn derive<S: Simd>(simd: S, batch: &Batch<'_>, block: usize, origin: DVec3, terms: &mut Terms<f64>) -> [f64; LANES] {
    let pairs = batch.pairs;
    let ends = [pairs.block(block, End::Previous), pairs.block(block, End::Current)];
    terms.derive_positions(simd, ends, pairs.heads[block].roots, origin);
    terms.derive_rotations(simd, ends);
    terms.derive_scales(simd, ends);
    pin_layers(pairs, block, origin, terms)
}

/// A block's blended local poses.
struct Precise {
    matrices: [Rows<f64>; LANES],
    rotations: [[f64; LANES]; 4],
    scales: [[f64; LANES]; 3],
}

impl Precise {
    #[inline(always)]
    fn blend<S: Simd>(simd: S, batch: &Batch<'_>, block: usize) -> Self {
        let (mut terms, width) = (Terms::blank(), S::f64s::LEN);
        let alphas = derive(simd, batch, block, DVec3::ZERO, &mut terms);
        let moment = &Moment { alphas: &alphas, rotations: &terms.rotations(simd, &alphas), is_rescaling: true };
        let mut out = Self { matrices: Zeroable::zeroed(), rotations: Zeroable::zeroed(), scales: Zeroable::zeroed() };
        for part in 0..LANES / width {
            let at = part * width;
            let locals = terms.blend(simd, at, moment);
            scatter(locals.matrices(simd), cast_slice_mut(&mut out.matrices[at..]));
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
        let column = |column: usize| DVec3::from_array(self.matrices[lane].map(|row| row[column]));
        DAffine3::from_cols(column(0), column(1), column(2), column(3))
    }
}

/// A slot's world matrix, in `f64` if its block is wide.
#[inline(always)]
fn world_of(batch: &Batch<'_>, wide: &WideWorlds, matrices: &[Matrix], slot: u32) -> Rows<f64> {
    let block = slot / LANES as u32;
    match wide.get(block).filter(|_| batch.layout.shapes[block as usize].wide != 0) {
        Some(worlds) => worlds[slot as usize % LANES],
        None => matrices[slot as usize].rows.map(|row| row.map(f64::from)),
    }
}

/// Draws a wide block. Its late nodes are left as local matrices. `terms` is working space.
#[inline(never)]
pub(super) fn draw_wide(
    batch: &Batch<'_>,
    block: usize,
    terms: &mut Terms<f64>,
    wide: &mut WideWorlds,
    matrices: &mut [Matrix],
) {
    if batch.layout.shapes.get(block + 1).is_some_and(|next| next.wide != 0) {
        batch.pairs.poses.iter().for_each(|poses| prefetch(poses.get(block + 1), size_of::<PoseBlock>()));
        prefetch(wide.get(block as u32 + 1), size_of::<[Rows<f64>; LANES]>());
    }
    dispatch!(batch.level, simd => draw_wide_with(simd, batch, block, terms, wide, matrices));
}

#[inline(always)]
fn draw_wide_with<S: Simd>(
    simd: S,
    batch: &Batch<'_>,
    block: usize,
    terms: &mut Terms<f64>,
    wide: &mut WideWorlds,
    matrices: &mut [Matrix],
) {
    let (alphas, width) = (derive(simd, batch, block, batch.origin, terms), S::f64s::LEN);
    let moment = &Moment { alphas: &alphas, rotations: &terms.rotations(simd, &alphas), is_rescaling: true };
    let mut worlds = [Rows::<f64>::default(); LANES];
    for part in 0..LANES / width {
        let at = part * width;
        let locals = terms.blend(simd, at, moment);
        scatter(locals.matrices(simd), cast_slice_mut(&mut worlds[at..]));
    }
    for lane in lanes(batch.layout.shapes[block].linked) {
        let parent = batch.pairs.kin[block].parents[lane];
        worlds[lane] = if parent as usize / LANES == block {
            product_of_rows::<S, f64x4<S>>(simd, &worlds[parent as usize % LANES], &worlds[lane])
        } else {
            product_of_rows::<S, f64x4<S>>(simd, &world_of(batch, wide, matrices, parent), &worlds[lane])
        };
    }
    let narrow: &mut [f32] = cast_slice_mut(&mut matrices[block * LANES..][..LANES]);
    for (narrow, both) in narrow.chunks_exact_mut(2 * width).zip(cast_slice(&worlds).chunks_exact(2 * width)) {
        let (low, high) = (S::f64s::from_slice(simd, &both[..width]), S::f64s::from_slice(simd, &both[width..]));
        // What has overflowed is drawn finite: NaN as 0, and the rest at the limit.
        let entries = <f32 as Real>::narrow::<S>(low, high);
        entries
            .simd_eq(entries)
            .select(entries, S::f32s::splat(simd, 0.0))
            .max(-Matrix::LARGEST)
            .min(Matrix::LARGEST)
            .store_slice(narrow);
    }
    *wide.get_or_insert(block as u32, Zeroable::zeroed) = worlds;
}

#[inline(always)]
pub(super) fn compose_wide<S: Simd>(
    simd: S,
    batch: &Batch<'_>,
    [slot, parent]: [u32; 2],
    wide: &mut WideWorlds,
    matrices: &mut [Matrix],
) {
    let (above, local) = (world_of(batch, wide, matrices, parent), world_of(batch, wide, matrices, slot));
    let world = product_of_rows::<S, f64x4<S>>(simd, &above, &local);
    matrices[slot as usize].rows = world.map(|row| row.map(Matrix::narrow_entry));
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
        let locals = dispatch!(batch.level, simd => Precise::blend(simd, batch, block));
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
    poses.iter_mut().for_each(RenderPose::make_finite);
}
