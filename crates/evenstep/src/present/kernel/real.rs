//! The two precisions that the kernel runs in.

use fearless_simd::{SimdFloatElement, prelude::*};

/// A precision that the kernel runs in.
///
/// The polynomials are Chebyshev fits in `z = x²`, highest power first: `COS` of `cos x` and `SINC` of `sin(x)/x` for
/// `|x| ≤ π/4`, and `ASINC` of `asin(x)/x` for `z ≤ 1/2`. Their errors are under 4e-9 for `f32` and 4e-18 for `f64`.
pub(in crate::present) trait Real: SimdFloatElement + Copy + 'static {
    const COS: &[f64];
    const SINC: &[f64];
    const ASINC: &[f64];

    fn of(value: f64) -> Self;

    /// A vector of this precision from two of `f64`, of which `f64` itself takes only the first.
    /// A plain cast in a loop is several times slower on AVX-512.
    fn narrow<S: Simd>(low: S::f64s, high: S::f64s) -> Self::Native<S>;
}

impl Real for f32 {
    const COS: &[f64] = &[2.437983125e-5, -1.3886618e-3, 4.166661669e-2, -4.999999961e-1, 1.0];
    const SINC: &[f64] = &[-1.950390425e-4, 8.332035786e-3, -1.666665067e-1, 9.999999969e-1];
    const ASINC: &[f64] = &[
        1.239134949e-1,
        -1.359162712e-1,
        1.074000213e-1,
        -7.020579152e-3,
        3.581423928e-2,
        4.409161673e-2,
        7.502757316e-2,
        1.666661424e-1,
        1.000000002,
    ];

    #[inline(always)]
    fn of(value: f64) -> Self {
        value as Self
    }

    #[inline(always)]
    fn narrow<S: Simd>(low: S::f64s, high: S::f64s) -> S::f32s {
        low.narrow(high)
    }
}

impl Real for f64 {
    const COS: &[f64] = &[
        -1.1353379638297575e-11,
        2.0875582380663952e-9,
        -2.7557313097790086e-7,
        2.4801587283881152e-5,
        -0.0013888888888861095,
        0.04166666666666645,
        -0.5,
        1.0,
    ];
    const SINC: &[f64] = &[
        1.5894736651849094e-10,
        -2.5050716974102745e-8,
        2.755731337640013e-6,
        -0.000198412698286503,
        0.008333333333320363,
        -0.16666666666666616,
        1.0,
    ];
    const ASINC: &[f64] = &[
        1.1264192878807509,
        -4.438816692066939,
        8.32498352944691,
        -9.669659398550623,
        7.768165374555008,
        -4.535791802822955,
        2.0016041109291547,
        -0.6641236302549411,
        0.1809574620911065,
        -0.026316324552338826,
        0.015091795028583365,
        0.01092934906491237,
        0.01401917204006966,
        0.017349310327158196,
        0.022372313172485805,
        0.030381939881673394,
        0.044642857225197834,
        0.07499999999921603,
        0.16666666666666963,
        1.0,
    ];

    #[inline(always)]
    fn of(value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn narrow<S: Simd>(low: S::f64s, _: S::f64s) -> S::f64s {
        low
    }
}
