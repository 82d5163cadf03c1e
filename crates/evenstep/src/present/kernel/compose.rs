//! Multiplying local matrices by their parents'.

use super::real::Real;
use crate::present::Matrix;
use crate::present::layout::{Plan, Shape};
use crate::scene::LANES;
use fearless_simd::{f32x4, f32x16, mask32x16, prelude::*, u8x64, u32x16};

/// An affine matrix, as [`Matrix`] has it.
pub(super) type Rows<R> = [[R; 4]; 3];

/// `parent × local`, for a vector of nodes.
#[inline(always)]
fn product<S: Simd, V: SimdFloat<S>>(parent: &[V; 12], local: &[V; 12]) -> [V; 12] {
    let mut world = *local;
    for row in [0, 4, 8] {
        let (x, y, z) = (parent[row], parent[row + 1], parent[row + 2]);
        for column in 0..3 {
            world[row + column] = z.mul_add(local[8 + column], y.mul_add(local[4 + column], x * local[column]));
        }
        world[row + 3] = z.mul_add(local[11], y.mul_add(local[7], x.mul_add(local[3], parent[row + 3])));
    }
    world
}

/// `parent × local`, for one node. `Row` is a vector of four.
#[inline(always)]
pub(super) fn product_of_rows<S: Simd, Row: SimdFloat<S, Element: Real>>(
    simd: S,
    parent: &Rows<Row::Element>,
    local: &Rows<Row::Element>,
) -> Rows<Row::Element> {
    let [x, y, z] = local;
    let (x, y, z) = (Row::from_slice(simd, x), Row::from_slice(simd, y), Row::from_slice(simd, z));
    let (mut world, last) = (*local, Row::from_slice(simd, &[0.0, 0.0, 0.0, 1.0].map(Real::of)));
    for (world, row) in world.iter_mut().zip(parent) {
        let translation = Row::from_slice(simd, row) * last;
        z.mul_add(row[2], y.mul_add(row[1], x.mul_add(row[0], translation))).store_slice(world);
    }
    world
}

#[inline(always)]
pub(super) fn product_of_one<S: Simd>(simd: S, parent: &Matrix, local: &Matrix) -> Matrix {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        return super::avx2::product(avx2, parent, local);
    }
    Matrix { rows: product_of_rows::<S, f32x4<S>>(simd, &parent.rows, &local.rows) }
}

/// Composes a whole block in registers, by its plan. `earlier` has the matrices from slot `first` up to the block.
/// It needs a shuffle across two registers of sixteen lanes to be quick.
#[inline(always)]
pub(super) fn double<S: Simd>(
    simd: S,
    mut matrices: [f32x16<S>; 12],
    (shape, plan): (&Shape, &Plan),
    earlier: &[Matrix],
    first: u32,
) -> [f32x16<S>; 12] {
    let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
    let identity = [one, zero, zero, zero, zero, one, zero, zero, zero, zero, one, zero];
    let mut picks = u32x16::from_slice(simd, &plan.picks);
    if shape.outside == 0 {
        for _ in 0..shape.rounds {
            (matrices, picks) = (round(&matrices, &identity, picks), picks >> 5);
        }
        return matrices;
    }
    let mut outside = identity;
    for place in 0..usize::from(shape.outside) {
        let parent = earlier[(plan.outside[place % LANES] - first) as usize].rows.as_flattened();
        let here = mask32x16::from_bitmask(simd, 1 << place);
        for entry in 0..12 {
            outside[entry] = here.select(f32x16::splat(simd, parent[entry]), outside[entry]);
        }
    }
    for _ in 0..shape.rounds {
        (matrices, picks) = (round(&matrices, &outside, picks), picks >> 5);
    }
    matrices
}

#[inline(always)]
fn round<S: Simd>(matrices: &[f32x16<S>; 12], outside: &[f32x16<S>; 12], picks: u32x16<S>) -> [f32x16<S>; 12] {
    // Lane `n` is bytes `4n` to `4n + 3`.
    let bytes: u8x64<S> = ((picks & 31) * 0x0404_0404 + 0x0302_0100).bitcast();
    let mut above = *matrices;
    for entry in 0..12 {
        above[entry] = matrices[entry].concat_swizzle_dyn(outside[entry], bytes);
    }
    product(&above, matrices)
}

/// Writes twelve vectors of entries as whole matrices, one after another. Each unshuffle halves the stride between a
/// matrix's entries, from the width of a vector down to one.
#[inline(always)]
pub(super) fn scatter<S: Simd, V: SimdFloat<S>>(mut entries: [V; 12], out: &mut [V::Element]) {
    entries = unshuffle(&entries);
    if V::LEN >= 4 {
        entries = unshuffle(&entries);
    }
    if V::LEN >= 8 {
        entries = unshuffle(&entries);
    }
    if V::LEN >= 16 {
        entries = unshuffle(&entries);
    }
    for (entry, out) in entries.iter().zip(out[..12 * V::LEN].chunks_exact_mut(V::LEN)) {
        entry.store_slice(out);
    }
}

#[inline(always)]
fn unshuffle<S: Simd, V: SimdFloat<S>>(vectors: &[V; 12]) -> [V; 12] {
    let mut parted = *vectors;
    for pair in 0..6 {
        (parted[pair], parted[pair + 6]) = vectors[2 * pair].deinterleave(vectors[2 * pair + 1]);
    }
    parted
}

/// [`scatter`] at the CPU's own width.
#[inline(always)]
pub(super) fn scatter_native<S: Simd>(simd: S, entries: [S::f32s; 12], out: &mut [f32]) {
    #[cfg(target_arch = "x86_64")]
    if let (8, Some(avx2)) = (S::f32s::LEN, simd.level().as_avx2()) {
        return super::avx2::scatter::<S>(avx2, entries, out);
    }
    _ = simd;
    scatter(entries, out);
}
