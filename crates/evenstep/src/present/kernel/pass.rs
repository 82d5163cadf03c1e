//! One frame's pass over the blocks that have changed.

use super::blend::Terms;
use super::compose::{double, product_of_one, scatter, scatter_native};
use super::precise::{WideWorlds, compose_wide, draw_wide};
use super::real::Real;
use crate::present::Matrix;
use crate::present::layout::Layout;
use crate::present::pairs::Pairs;
use crate::scene::{AHEAD, Bits, LANES, LARGE, NONE, grow, lanes, prefetch};
use crate::state::clone_in_place;
use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use glam::DVec3;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
struct MatrixBlock([Matrix; LANES]);

/// What a frame is drawn on. It is kept between frames, so that a block that is still can be skipped.
#[derive(Debug, Default)]
pub(in crate::present) struct Canvas {
    blocks: Vec<MatrixBlock>,
    wide: WideWorlds,
}
clone_in_place!(Canvas { blocks, wide });

impl Canvas {
    pub fn resize(&mut self, blocks: usize) {
        self.blocks.truncate(blocks);
        grow(&mut self.blocks, blocks, MatrixBlock::zeroed());
    }

    pub fn matrices(&self) -> &[Matrix] {
        cast_slice(&self.blocks)
    }
}

/// What a frame is drawn from.
#[derive(Clone, Copy)]
pub(in crate::present) struct Batch<'a> {
    pub level: Level,
    pub pairs: &'a Pairs,
    pub layout: &'a Layout,
    pub terms: &'a [Terms<f32>],
    pub origin: DVec3,
    /// The blocks to draw.
    pub due: &'a Bits,
}

/// Fixes the lanes that have layers at the pose that the plain path gives, and returns each lane's alpha.
#[inline(never)]
pub(super) fn pin_layers<R: Real>(pairs: &Pairs, block: usize, origin: DVec3, terms: &mut Terms<R>) -> [R; LANES] {
    let head = &pairs.heads[block];
    for lane in lanes(head.layered) {
        let mut pose = pairs.drawn((block * LANES + lane) as u32);
        pose.position -= if head.roots >> lane & 1 == 1 { origin } else { DVec3::ZERO };
        terms.pin(lane, &pose);
    }
    pairs.kin[block].timelines.map(|timeline| R::of(pairs.alphas[usize::from(timeline)]))
}

/// A matrix may lie across two lines.
#[inline(always)]
fn prefetch_matrix(matrix: Option<&Matrix>) {
    prefetch(matrix, 1);
    prefetch(matrix.map(|matrix| &matrix.rows[2]), 1);
}

impl Batch<'_> {
    pub fn draw(&self, canvas: &mut Canvas) {
        #[cfg(feature = "rayon")]
        let drawn = self.draw_in_parallel(canvas);
        #[cfg(not(feature = "rayon"))]
        let drawn = false;
        if !drawn {
            self.draw_part(0, &mut canvas.blocks, &mut canvas.wide);
        }
        if !self.layout.late.is_empty() {
            dispatch!(self.level, simd => self.compose_late(simd, canvas));
        }
    }

    /// Draws `blocks`, which start at block `first`. No link may lead out of them.
    fn draw_part(&self, first: usize, blocks: &mut [MatrixBlock], wide: &mut WideWorlds) {
        dispatch!(self.level, simd => self.draw_blocks(simd, first, blocks, wide));
    }

    #[inline(always)]
    fn draw_blocks<S: Simd>(&self, simd: S, first: usize, blocks: &mut [MatrixBlock], wide: &mut WideWorlds) {
        // A frame moves fewer bytes than a capture, so prefetching pays only in larger scenes.
        let (end, large) = (first + blocks.len(), self.terms.len() > 8 * LARGE);
        let (alphas, mut pinned, mut wide_terms) = ([self.pairs.alphas[0] as f32; LANES], None, None);
        for word in first / 64..end.div_ceil(64) {
            let due = self.due.words[word];
            for block in lanes(due) {
                let block = 64 * word + block;
                if block < first || block >= end {
                    continue;
                }
                if large && due == u64::MAX {
                    prefetch(self.terms.get(block + AHEAD), Terms::<f32>::USUAL_BYTES);
                    prefetch(blocks.get(block - first + AHEAD), size_of::<MatrixBlock>());
                }
                // One outside parent is the rest of a tree that has just been drawn. More are scattered.
                if let Some(soon) = self.layout.shapes.get(block + AHEAD).filter(|soon| soon.outside > 1) {
                    let matrices: &[Matrix] = cast_slice(blocks);
                    for &parent in &self.layout.plans[block + AHEAD].outside[..soon.outside.into()] {
                        prefetch_matrix(matrices.get((parent as usize).wrapping_sub(first * LANES)));
                    }
                }
                let head = &self.pairs.heads[block];
                if self.layout.shapes[block].wide != 0 {
                    draw_wide(self, block, wide_terms.get_or_insert_with(Terms::blank), wide, cast_slice_mut(blocks));
                    continue;
                }
                let (terms, alphas) = if head.layered | head.foreign == 0 {
                    (&self.terms[block], &alphas)
                } else {
                    let (terms, alphas) = pinned.insert((self.terms[block], alphas));
                    *alphas = pin_layers(self.pairs, block, self.origin, terms);
                    (&*terms, &*alphas)
                };
                self.draw_block(simd, block, (terms, alphas), first, blocks);
            }
        }
    }

    #[inline(always)]
    fn draw_block<S: Simd>(
        &self,
        simd: S,
        block: usize,
        (terms, alphas): (&Terms<f32>, &[f32; LANES]),
        first: usize,
        blocks: &mut [MatrixBlock],
    ) {
        let (shape, rescaling, width) =
            (&self.layout.shapes[block], self.pairs.heads[block].rescaling > 0, S::f32s::LEN);
        let (earlier, rest) = blocks.split_at_mut(block - first);
        let out: &mut [f32] = cast_slice_mut(&mut rest[0].0);
        // Gathering a parent from outside costs about as much as composing a node by itself.
        if width == LANES && shape.outside <= 6 {
            let locals = terms.blend(simd, 0, S::f32s::from_slice(simd, &alphas[..width]), rescaling).matrices(simd);
            let mut matrices = [f32x16::splat(simd, 0.0); 12];
            for (whole, native) in matrices.iter_mut().zip(&locals) {
                *whole = f32x16::from_slice(simd, native.as_slice());
            }
            if shape.rounds > 0 {
                let plan = (shape, &self.layout.plans[block]);
                matrices = double(simd, matrices, plan, cast_slice(earlier), (first * LANES) as u32);
            }
            return scatter(matrices, out);
        }
        for part in 0..LANES / width {
            let at = part * width;
            let locals = terms.blend(simd, at, S::f32s::from_slice(simd, &alphas[at..][..width]), rescaling);
            scatter_native(simd, locals.matrices(simd), &mut out[12 * at..]);
        }
        if shape.linked == 0 {
            return;
        }
        let (matrices, parents): (&mut [Matrix], _) = (cast_slice_mut(blocks), &self.pairs.kin[block].parents);
        for lane in lanes(shape.linked) {
            let (own, parent) = ((block - first) * LANES + lane, parents[lane % LANES] as usize - first * LANES);
            matrices[own] = product_of_one(simd, &matrices[parent], &matrices[own]);
        }
    }

    #[inline(always)]
    fn compose_late<S: Simd>(&self, simd: S, canvas: &mut Canvas) {
        const NODES_AHEAD: usize = 24;
        let (matrices, any_wide): (&mut [Matrix], _) = (cast_slice_mut(&mut canvas.blocks), !canvas.wide.is_empty());
        for (place, &[slot, parent]) in self.layout.late.iter().enumerate() {
            for &soon in self.layout.late.get(place + NODES_AHEAD).into_iter().flatten() {
                prefetch_matrix(matrices.get(soon as usize));
            }
            // A late node holds its local matrix only if its block has just been drawn.
            if slot == NONE || !self.due.has(slot / LANES as u32) {
                continue;
            }
            if any_wide && self.layout.shapes[slot as usize / LANES].wide != 0 {
                compose_wide(simd, self, [slot, parent], &mut canvas.wide, matrices);
            } else {
                matrices[slot as usize] = product_of_one(simd, &matrices[parent as usize], &matrices[slot as usize]);
            }
        }
    }

    /// Says whether it drew. A small scene is not worth waking threads for, and wide blocks share a table.
    #[cfg(feature = "rayon")]
    fn draw_in_parallel(&self, canvas: &mut Canvas) -> bool {
        const FEWEST_BLOCKS: u32 = 2048;
        let due: u32 = self.due.words.iter().map(|word| word.count_ones()).sum();
        let threads = rayon::current_num_threads();
        if due < FEWEST_BLOCKS || threads < 2 || self.layout.shapes.iter().any(|shape| shape.wide != 0) {
            return false;
        }
        let (mut rest, total) = (&mut canvas.blocks[..], self.terms.len());
        // This thread takes the first part itself, and so works while the others wake.
        rayon::in_place_scope(|scope| {
            for part in (1..threads).rev() {
                let seams = &self.layout.seams;
                let seam = seams.get(seams.partition_point(|&seam| (seam as usize) < total * part / threads));
                if let Some(first) = seam.map(|&seam| seam as usize).filter(|&first| first < rest.len()) {
                    let own;
                    (rest, own) = std::mem::take(&mut rest).split_at_mut(first);
                    scope.spawn(move |_| self.draw_part(first, own, &mut WideWorlds::default()));
                }
            }
            self.draw_part(0, rest, &mut WideWorlds::default());
        });
        true
    }
}
