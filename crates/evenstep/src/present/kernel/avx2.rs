//! What AVX2 does in a way of its own, since its shuffles are cheap only within each half of a register.

use crate::present::Matrix;
use fearless_simd::{Avx2, f32x4, f32x8, kernel, prelude::*};
use std::arch::x86_64::{
    _mm256_blend_ps, _mm256_permute_ps, _mm256_setzero_ps, _mm256_shuffle_ps, _mm256_unpackhi_ps, _mm256_unpacklo_ps,
};

/// `parent × local`. The first two rows share a register.
#[inline(always)]
pub(super) fn product(avx2: Avx2, parent: &Matrix, local: &Matrix) -> Matrix {
    let [x, y, z] = &local.rows;
    let x = f32x8::block_splat(f32x4::load_array_ref(avx2, x));
    let y = f32x8::block_splat(f32x4::load_array_ref(avx2, y));
    let z = f32x8::block_splat(f32x4::load_array_ref(avx2, z));
    let mut world = Matrix::default();

    let [by_x, by_y, by_z, translation] = spread(avx2, f32x8::from_slice(avx2, &parent.rows.as_flattened()[..8]));
    let upper = z.mul_add(by_z, y.mul_add(by_y, x.mul_add(by_x, translation)));
    upper.store_slice(&mut world.rows.as_flattened_mut()[..8]);

    let last = f32x8::block_splat(f32x4::load_array_ref(avx2, &parent.rows[2]));
    let [by_x, by_y, by_z, translation] = spread(avx2, last);
    z.mul_add(by_z, y.mul_add(by_y, x.mul_add(by_x, translation))).split().0.store_array(&mut world.rows[2]);
    world
}

/// Writes twelve vectors of entries as eight matrices. Each group of four nodes is turned round within its own half,
/// a row at a time.
#[inline(always)]
pub(super) fn scatter<S: Simd>(avx2: Avx2, entries: [S::f32s; 12], out: &mut [f32]) {
    let out = &mut out[..96];
    for row in 0..3 {
        let mut columns = [f32x8::splat(avx2, 0.0); 4];
        for (column, entry) in columns.iter_mut().zip(&entries[4 * row..]) {
            *column = f32x8::from_slice(avx2, entry.as_slice());
        }
        for (node, rows) in transpose_halves(avx2, columns).into_iter().enumerate() {
            let (low, high) = rows.split();
            low.store_slice(&mut out[12 * node + 4 * row..][..4]);
            high.store_slice(&mut out[12 * (node + 4) + 4 * row..][..4]);
        }
    }
}

kernel!(
    /// Each half's first, second and third entries across that half, and its fourth alone.
    #[inline(always)]
    fn spread(avx2: Avx2, rows: f32x8<Avx2>) -> [f32x8<Avx2>; 4] {
        let rows = rows.into();
        [
            _mm256_permute_ps::<0x00>(rows).simd_into(avx2),
            _mm256_permute_ps::<0x55>(rows).simd_into(avx2),
            _mm256_permute_ps::<0xaa>(rows).simd_into(avx2),
            _mm256_blend_ps::<0x88>(_mm256_setzero_ps(), rows).simd_into(avx2),
        ]
    }
);

kernel!(
    #[inline(always)]
    fn transpose_halves(avx2: Avx2, columns: [f32x8<Avx2>; 4]) -> [f32x8<Avx2>; 4] {
        let [a, b, c, d] = [columns[0].into(), columns[1].into(), columns[2].into(), columns[3].into()];
        let (low_ab, low_cd) = (_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d));
        let (high_ab, high_cd) = (_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d));
        [
            _mm256_shuffle_ps::<0x44>(low_ab, low_cd).simd_into(avx2),
            _mm256_shuffle_ps::<0xee>(low_ab, low_cd).simd_into(avx2),
            _mm256_shuffle_ps::<0x44>(high_ab, high_cd).simd_into(avx2),
            _mm256_shuffle_ps::<0xee>(high_ab, high_cd).simd_into(avx2),
        ]
    }
);
