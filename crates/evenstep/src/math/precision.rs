//! The two kinds of number that a bulk write takes.

use fearless_simd::{f32x4, f64x4, prelude::*};

/// The number type of a bulk write: `f32` or `f64`. State is always `f64`, which holds either exactly.
pub trait Precision: sealed::Float {}
impl Precision for f32 {}
impl Precision for f64 {}

mod sealed {
    use super::{Simd, f64x4};

    pub trait Float: Copy + Default + Into<f64> {
        /// Four vectors of three or four parts, as one of each part.
        fn transposed<S: Simd, const N: usize>(simd: S, four: &[[Self; N]]) -> [f64x4<S>; N];
    }
}

impl sealed::Float for f64 {
    #[inline(always)]
    fn transposed<S: Simd, const N: usize>(simd: S, four: &[[Self; N]]) -> [f64x4<S>; N] {
        let mut parts = [f64x4::splat(simd, 0.0); N];
        for (k, part) in parts.iter_mut().enumerate() {
            *part = f64x4::load_array(simd, [four[0][k], four[1][k], four[2][k], four[3][k]]);
        }
        parts
    }
}

impl sealed::Float for f32 {
    #[inline(always)]
    fn transposed<S: Simd, const N: usize>(simd: S, four: &[[Self; N]]) -> [f64x4<S>; N] {
        let all = four.as_flattened();
        let [a, b, c] = [&all[..4], &all[N..][..4], &all[2 * N..][..4]];
        let [a, b, c] = [f32x4::from_slice(simd, a), f32x4::from_slice(simd, b), f32x4::from_slice(simd, c)];
        // The last vector is read from the end, so that three parts do not run past it.
        let end = f32x4::from_slice(simd, &all[4 * N - 4..][..4]);
        let d = if N == 3 { end.rotate_elements_left::<1>() } else { end };
        let ((low_ac, high_ac), (low_bd, high_bd)) = (a.interleave(c), b.interleave(d));
        let ((x, y), (z, w)) = (low_ac.interleave(low_bd), high_ac.interleave(high_bd));
        let mut parts = [f64x4::splat(simd, 0.0); N];
        for (part, narrow) in parts.iter_mut().zip([x, y, z, w]) {
            let (low, high) = narrow.widen();
            *part = low.combine(high);
        }
        parts
    }
}
