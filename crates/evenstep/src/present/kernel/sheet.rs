//! Drawing one block in `f32`.

use super::blend::{Moment, Terms};
use super::compose::{double, product_of_one, scatter, scatter_native};
use crate::present::Matrix;
use crate::present::layout::{Plan, Shape};
use crate::scene::{LANES, lanes};
use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use fearless_simd::{f32x16, prelude::*};

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct MatrixBlock([Matrix; LANES]);

/// The place of one block's matrices.
pub(super) struct Sheet<'a> {
    /// From block `first` on, ending with the one to draw.
    pub blocks: &'a mut [MatrixBlock],
    pub first: usize,
    pub shape: &'a Shape,
    pub plan: &'a Plan,
}

impl Sheet<'_> {
    #[inline(always)]
    pub fn draw<S: Simd>(self, simd: S, terms: &Terms<f32>, moment: &Moment<'_, f32>) {
        // Gathering a parent from outside costs about as much as composing a node by itself.
        if S::f32s::LEN == LANES && self.shape.outside <= 6 {
            return self.draw_in_registers(simd, terms, moment);
        }
        let (matrices, width): (&mut [Matrix], _) = (cast_slice_mut(self.blocks), S::f32s::LEN);
        let own = matrices.len() - LANES;
        for part in 0..LANES / width {
            let locals = terms.blend(simd, part * width, moment).matrices(simd);
            scatter_native(simd, locals, cast_slice_mut(&mut matrices[own + part * width..]));
        }
        if self.shape.linked == 0 {
            return;
        }
        for (lane, &parent) in self.plan.parents.iter().enumerate() {
            // A lane that is not linked has a parent that is out of range.
            if let Some(parent) = matrices.get(parent as usize - self.first * LANES) {
                matrices[own + lane] = product_of_one(simd, parent, &matrices[own + lane]);
            }
        }
    }

    /// Draws the lanes that are `due`, and leaves the others as they are. `locals` is working space.
    #[inline(always)]
    pub fn draw_lanes<S: Simd>(
        self,
        simd: S,
        terms: &Terms<f32>,
        moment: &Moment<'_, f32>,
        due: u16,
        MatrixBlock(locals): &mut MatrixBlock,
    ) {
        let (matrices, width): (&mut [Matrix], _) = (cast_slice_mut(self.blocks), S::f32s::LEN);
        let own = matrices.len() - LANES;
        for part in 0..LANES / width {
            if u32::from(due) >> (part * width) & ((1 << width) - 1) != 0 {
                let entries = terms.blend(simd, part * width, moment).matrices(simd);
                scatter_native(simd, entries, cast_slice_mut(&mut locals[part * width..]));
            }
        }
        // The remainder shows the compiler that a lane is in range.
        for lane in lanes(due).map(|lane| lane % LANES) {
            matrices[own + lane] = match matrices.get(self.plan.parents[lane] as usize - self.first * LANES) {
                Some(parent) => product_of_one(simd, parent, &locals[lane]),
                None => locals[lane],
            };
        }
    }

    #[inline(always)]
    fn draw_in_registers<S: Simd>(self, simd: S, terms: &Terms<f32>, moment: &Moment<'_, f32>) {
        let Some((own, earlier)) = self.blocks.split_last_mut() else { return };
        let locals = terms.blend(simd, 0, moment).matrices(simd);
        let mut matrices = [f32x16::splat(simd, 0.0); 12];
        for (whole, native) in matrices.iter_mut().zip(&locals) {
            *whole = f32x16::from_slice(simd, native.as_slice());
        }
        if self.shape.rounds > 0 {
            let first = (self.first * LANES) as u32;
            matrices = double(simd, matrices, (self.shape, self.plan), cast_slice(earlier), first);
        }
        scatter(matrices, cast_slice_mut(&mut own.0));
    }
}
