//! Turning matrices of three rows into ones of four columns.

use crate::present::Matrix;
use fearless_simd::{Level, dispatch, f32x4, prelude::*};

pub(in crate::present) fn write_columns(level: Level, matrices: &[Matrix], out: &mut [[[f32; 4]; 4]]) {
    dispatch!(level, simd => transpose_each(simd, matrices, out));
}

#[inline(always)]
fn transpose_each<S: Simd>(simd: S, matrices: &[Matrix], out: &mut [[[f32; 4]; 4]]) {
    let last = f32x4::load_array(simd, [0.0, 0.0, 0.0, 1.0]);
    for (Matrix { rows: [x, y, z] }, out) in matrices.iter().zip(out) {
        let (low_xz, high_xz) = f32x4::load_array_ref(simd, x).interleave(f32x4::load_array_ref(simd, z));
        let (low_yw, high_yw) = f32x4::load_array_ref(simd, y).interleave(last);
        let ((first, second), (third, fourth)) = (low_xz.interleave(low_yw), high_xz.interleave(high_yw));
        *out = [first.to_array(), second.to_array(), third.to_array(), fourth.to_array()];
    }
}
