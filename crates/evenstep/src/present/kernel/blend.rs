//! Blending a block of local poses, in either precision.
//!
//! Slerp is taken about the middle of its arc. Put `q1` on `q0`'s side, and let `2h` be the angle between them as
//! 4-vectors, so `h ≤ π/4`. Then `(q1 + q0)/2 = m·cos h` and `(q1 − q0)/2 = n·sin h` for perpendicular unit `m`, `n`.
//! With `u = 2·alpha − 1` and the tangent `d = h·n`,
//!
//! ```text
//! q(u) = m·cos(uh) + n·sin(uh) = m·cos(uh) + d·u·sinc(uh),    where (uh)² = u²·|d|².
//! ```
//!
//! `m` and `d` are worked out once a step. A frame then needs two short polynomials, and no branch, root or division.
//! In `f32` the rotation is within 1e-6 rad at any angle.
//!
//! Plain loops are used throughout, since a closure that is not inlined loses the caller's instruction set.

use super::real::Real;
use crate::math::Transform;
use crate::math::rotation::HALF_TURN_BIAS;
use crate::present::layout::{FAR, HUGE};
use crate::scene::{LANES, PoseBlock};
use fearless_simd::prelude::*;
use glam::DVec3;

/// Up to this `sin h`, which is a turn of 0.32 rad in a step, the first terms of Taylor's series are within 3e-8.
const GENTLE: f64 = 0.08;

/// A block's blended rotations, one array to a part.
pub(super) type Rotations<R> = [[R; LANES]; 4];

/// When a block is drawn, and what has been worked out for then.
pub(super) struct Moment<'a, R> {
    pub alphas: &'a [R; LANES],
    pub rotations: &'a Rotations<R>,
    pub is_rescaling: bool,
}

/// What a frame needs of a block, one array to a field.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(in crate::present) struct Terms<R> {
    /// The previous position. A root's is relative to the origin.
    position: [[R; LANES]; 3],
    travel: [[R; LANES]; 3],
    middle: [[R; LANES]; 4],
    tangent: [[R; LANES]; 4],
    scale: [[R; LANES]; 3],
    /// Last, since it is seldom read.
    growth: [[R; LANES]; 3],
}

/// The blended local poses of one vector of nodes.
pub(super) struct Locals<V> {
    pub position: [V; 3],
    pub rotation: [V; 4],
    pub scale: [V; 3],
}

#[inline(always)]
fn load<S: Simd, V: SimdFloat<S>>(simd: S, row: &[V::Element; LANES], at: usize) -> V {
    V::from_slice(simd, &row[at..][..V::LEN])
}

#[inline(always)]
fn store<S: Simd, V: SimdFloat<S>>(value: V, row: &mut [V::Element; LANES], at: usize) {
    value.store_slice(&mut row[at..][..V::LEN]);
}

/// The two vectors of `f64` that [`Real::narrow`] takes.
#[inline(always)]
fn halves<S: Simd>(simd: S, row: &[f64; LANES], at: usize) -> (S::f64s, S::f64s) {
    (load(simd, row, at), load(simd, row, (at + S::f64s::LEN) % LANES))
}

#[inline(always)]
fn narrowed<S: Simd, R: Real>(simd: S, row: &[f64; LANES], at: usize) -> R::Native<S> {
    let (low, high) = halves(simd, row, at);
    R::narrow::<S>(low, high)
}

/// The even and the odd powers are summed apart, which halves the wait.
#[inline(always)]
fn polynomial<S: Simd, R: Real>(simd: S, coefficients: &[f64], z: R::Native<S>) -> R::Native<S> {
    let (mut ahead, mut behind) =
        (<R::Native<S>>::splat(simd, R::of(coefficients[0])), <R::Native<S>>::splat(simd, R::of(coefficients[1])));
    let squared = z * z;
    for &coefficient in &coefficients[2..] {
        (ahead, behind) = (behind, ahead.mul_add(squared, R::of(coefficient)));
    }
    ahead.mul_add(z, behind)
}

#[inline(always)]
fn dot<S: Simd, V: SimdFloat<S>>(a: &[V; 4], b: &[V; 4]) -> V {
    a[0].mul_add(b[0], a[1] * b[1]) + a[2].mul_add(b[2], a[3] * b[3])
}

impl<R: Real> Terms<R> {
    /// The bytes that a frame reads while no scale is changing.
    pub const USUAL_BYTES: usize = std::mem::offset_of!(Self, growth);

    /// The bytes that a capture writes while no scale is changing.
    pub const MOVING_BYTES: usize = std::mem::offset_of!(Self, scale);

    pub fn blank() -> Self {
        let (three, four) = ([[R::of(0.0); LANES]; 3], [[R::of(0.0); LANES]; 4]);
        Self { position: three, travel: three, middle: four, tangent: four, scale: three, growth: three }
    }

    /// Works out the positions. Returns the lanes that are too far out for `f32`.
    #[inline(always)]
    pub fn derive_positions<S: Simd>(
        &mut self,
        simd: S,
        [from, to]: [&PoseBlock; 2],
        roots: u16,
        origin: DVec3,
    ) -> u16 {
        let (width, mut far_lanes, mut huge_lanes) = (<R::Native<S>>::LEN, 0, 0);
        let is_shifted = roots != 0 && origin != DVec3::ZERO;
        for part in 0..LANES / width {
            let at = part * width;
            let low_roots = S::mask64s::from_bitmask(simd, u64::from(roots) >> at);
            let high_roots = S::mask64s::from_bitmask(simd, u64::from(roots) >> (at + S::f64s::LEN));
            let mut reach = <R::Native<S>>::splat(simd, R::of(0.0));
            for axis in 0..3 {
                let (start, end) = (halves(simd, &from.0[axis], at), halves(simd, &to.0[axis], at));
                // Differences are taken in `f64`, and only then narrowed.
                let (mut low, mut high) = start;
                if is_shifted {
                    low = low_roots.select(low - origin[axis], low);
                    high = high_roots.select(high - origin[axis], high);
                }
                let position = R::narrow::<S>(low, high);
                let travel = R::narrow::<S>(end.0 - start.0, end.1 - start.1);
                store(position, &mut self.position[axis], at);
                store(travel, &mut self.travel[axis], at);
                reach = reach.max(position.abs() + travel.abs());
            }
            far_lanes |= (reach.simd_gt(R::of(FAR)).to_bitmask() << at) as u16;
            huge_lanes |= (reach.simd_gt(R::of(HUGE)).to_bitmask() << at) as u16;
        }
        far_lanes & !roots | huge_lanes
    }

    /// Works out the rotations. Returns whether they all turn gently.
    #[inline(always)]
    pub fn derive_rotations<S: Simd>(&mut self, simd: S, [from, to]: [&PoseBlock; 2]) -> bool {
        let mut is_gentle = true;
        let (width, half) = (<R::Native<S>>::LEN, <R::Native<S>>::splat(simd, R::of(0.5)));
        for part in 0..LANES / width {
            let (at, mut start, mut end) = (part * width, [half; 4], [half; 4]);
            for k in 0..4 {
                start[k] = narrowed::<S, R>(simd, &from.0[PoseBlock::ROTATION + k], at);
                end[k] = narrowed::<S, R>(simd, &to.0[PoseBlock::ROTATION + k], at);
            }
            let same_side = half.copysign(dot(&start, &end) + R::of(HALF_TURN_BIAS));
            let (mut mean, mut spread) = ([half; 4], [half; 4]);
            for k in 0..4 {
                mean[k] = end[k].mul_add(same_side, start[k] * half);
                spread[k] = end[k].mul_sub(same_side, start[k] * half);
            }
            let to_unit = (half + half) / dot(&mean, &mean).sqrt();
            let sine_squared = dot(&spread, &spread);
            is_gentle &= sine_squared.simd_le(R::of(GENTLE * GENTLE)).all_true();
            let sine_to_angle = polynomial::<S, R>(simd, R::ASINC, sine_squared);
            for k in 0..4 {
                store(mean[k] * to_unit, &mut self.middle[k], at);
                store(spread[k] * sine_to_angle, &mut self.tangent[k], at);
            }
        }
        is_gentle
    }

    #[inline(always)]
    pub fn derive_scales<S: Simd>(&mut self, simd: S, [from, to]: [&PoseBlock; 2]) {
        let width = <R::Native<S>>::LEN;
        for part in 0..LANES / width {
            for axis in 0..3 {
                let start = narrowed::<S, R>(simd, &from.0[PoseBlock::SCALE + axis], part * width);
                let end = narrowed::<S, R>(simd, &to.0[PoseBlock::SCALE + axis], part * width);
                // A mirrored axis takes its new value at once.
                let start = (start * end).simd_lt(R::of(0.0)).select(end, start);
                store(start, &mut self.scale[axis], part * width);
                store(end - start, &mut self.growth[axis], part * width);
            }
        }
    }

    /// Makes a lane give this pose at every alpha.
    pub(super) fn pin(&mut self, lane: usize, pose: &Transform) {
        let set = |field: &mut [[R; LANES]], change: &mut [[R; LANES]], values: &[f64]| {
            for ((field, change), &value) in field.iter_mut().zip(change).zip(values) {
                (field[lane], change[lane]) = (R::of(value), R::of(0.0));
            }
        };
        set(&mut self.position, &mut self.travel, &pose.position());
        set(&mut self.middle, &mut self.tangent, &pose.rotation());
        set(&mut self.scale, &mut self.growth, &pose.scale());
    }

    /// Blends the rotations of the vector of nodes that starts at lane `at`. It is a stage of its own, since a CPU
    /// cannot overlap one vector's work with the next's if the whole chain from here to a matrix is in one loop.
    #[inline(always)]
    pub(super) fn turn<S: Simd>(
        &self,
        simd: S,
        at: usize,
        alphas: &[R; LANES],
        is_gentle: bool,
        out: &mut Rotations<R>,
    ) {
        let alpha: R::Native<S> = load(simd, alphas, at);
        let (u, mut tangent) = (alpha + alpha - R::of(1.0), [alpha; 4]);
        for (part, row) in tangent.iter_mut().zip(&self.tangent) {
            *part = load(simd, row, at);
        }
        let angle_squared = dot(&tangent, &tangent) * (u * u);
        let (cos, sin_over_h) = if is_gentle {
            let cos = angle_squared.mul_add(R::of(1.0 / 24.0), R::of(-0.5)).mul_add(angle_squared, R::of(1.0));
            (cos, angle_squared.mul_add(u * R::of(-1.0 / 6.0), u))
        } else {
            (polynomial::<S, R>(simd, R::COS, angle_squared), polynomial::<S, R>(simd, R::SINC, angle_squared) * u)
        };
        for (k, tangent) in tangent.into_iter().enumerate() {
            let middle: R::Native<S> = load(simd, &self.middle[k], at);
            store(cos.mul_add(middle, tangent * sin_over_h), &mut out[k], at);
        }
    }

    /// [`Terms::turn`] for every lane, at any angle.
    #[inline(always)]
    pub(super) fn rotations<S: Simd>(&self, simd: S, alphas: &[R; LANES]) -> Rotations<R> {
        let (width, mut rotations) = (<R::Native<S>>::LEN, [[R::of(0.0); LANES]; 4]);
        for part in 0..LANES / width {
            self.turn(simd, part * width, alphas, false, &mut rotations);
        }
        rotations
    }

    /// The vector of nodes that starts at lane `at`.
    #[inline(always)]
    pub(super) fn blend<S: Simd>(&self, simd: S, at: usize, moment: &Moment<'_, R>) -> Locals<R::Native<S>> {
        let alpha: R::Native<S> = load(simd, moment.alphas, at);
        let mut locals = Locals { position: [alpha; 3], rotation: [alpha; 4], scale: [alpha; 3] };
        for (part, row) in locals.rotation.iter_mut().zip(moment.rotations) {
            *part = load(simd, row, at);
        }
        for axis in 0..3 {
            let start: R::Native<S> = load(simd, &self.position[axis], at);
            locals.position[axis] = alpha.mul_add(load::<S, R::Native<S>>(simd, &self.travel[axis], at), start);
            locals.scale[axis] = load(simd, &self.scale[axis], at);
        }
        for axis in 0..if moment.is_rescaling { 3 } else { 0 } {
            locals.scale[axis] =
                alpha.mul_add(load::<S, R::Native<S>>(simd, &self.growth[axis], at), locals.scale[axis]);
        }
        locals
    }
}

impl<V> Locals<V> {
    /// The twelve entries of each node's matrix, row by row.
    #[inline(always)]
    pub fn matrices<S: Simd>(&self, simd: S) -> [V; 12]
    where
        V: SimdFloat<S, Element: Real>,
    {
        let ([x, y, z, w], [sx, sy, sz], [px, py, pz]) = (self.rotation, self.scale, self.position);
        let (x2, y2, z2, one) = (x + x, y + y, z + z, V::splat(simd, Real::of(1.0)));
        let (wx, wy, wz) = (w * x2, w * y2, w * z2);
        let (less_xx, less_yy) = ((-x).mul_add(x2, one), (-y).mul_add(y2, one));
        #[rustfmt::skip]
        let entries = [
            (-z).mul_add(z2, less_yy) * sx, x.mul_sub(y2, wz) * sy,         x.mul_add(z2, wy) * sz,         px,
            x.mul_add(y2, wz) * sx,         (-z).mul_add(z2, less_xx) * sy, y.mul_sub(z2, wx) * sz,         py,
            x.mul_sub(z2, wy) * sx,         y.mul_add(z2, wx) * sy,         (-y).mul_add(y2, less_xx) * sz, pz,
        ];
        entries
    }
}
