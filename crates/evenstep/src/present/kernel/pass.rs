//! One frame's pass over the blocks that have changed.

use super::blend::{Moment, Rotations, Terms};
use super::compose::product_of_one;
use super::precise::{WideWorlds, compose_wide, draw_wide};
use super::real::Real;
use super::sheet::{MatrixBlock, Sheet};
use crate::present::Matrix;
use crate::present::changes::Lanes;
use crate::present::layout::Layout;
use crate::present::pairs::Pairs;
use crate::scene::{AHEAD, Bits, LANES, LARGE, NONE, grow, lanes, prefetch};
use crate::state::clone_in_place;
use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use fearless_simd::{Level, dispatch, prelude::*};
use glam::DVec3;
use std::ops::Range;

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
    /// The blocks to draw, and the lanes of them that may have changed.
    pub due: &'a Bits,
    pub due_lanes: Lanes<'a>,
}

/// How many blocks have their rotations blended before the first of them gets its matrices.
const MOST_IN_A_RUN: usize = 8;

#[derive(Default)]
#[repr(C, align(64))]
struct Workspace {
    rotations: [Rotations<f32>; MOST_IN_A_RUN],
    locals: MatrixBlock,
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
        let (mut space, mut wide_terms) = (Workspace::default(), None);
        let (end, mut from) = (first + blocks.len(), first);
        while let Some(start) = self.due.next(from as u32).map(|start| start as usize).filter(|&start| start < end) {
            let length = (self.due.words[start / 64] >> (start % 64)).trailing_ones() as usize;
            let run = start..end.min(start + length.min(MOST_IN_A_RUN));
            from = run.end;
            if self.draw_usual(simd, run.clone(), &mut space, first, blocks) {
                continue;
            }
            for block in run {
                if self.layout.shapes[block].wide == 0 {
                    self.draw_unusual(block, self.sheet(block, first, blocks));
                } else {
                    draw_wide(self, block, wide_terms.get_or_insert_with(Terms::blank), wide, cast_slice_mut(blocks));
                }
            }
        }
    }

    /// Draws a run of blocks if all of them are usual, and says whether they were.
    #[inline(always)]
    fn draw_usual<S: Simd>(
        &self,
        simd: S,
        run: Range<usize>,
        Workspace { rotations, locals }: &mut Workspace,
        first: usize,
        blocks: &mut [MatrixBlock],
    ) -> bool {
        let (heads, terms) = (&self.pairs.heads[run.clone()], &self.terms[run.clone()]);
        let (shapes, plans) = (&self.layout.shapes[run.clone()], &self.layout.plans[run.clone()]);
        let (mut unusual, mut late, mut is_gentle) = (0, 0, true);
        for (head, shape) in heads.iter().zip(shapes) {
            unusual |= shape.wide | head.layered | head.foreign | u16::from(head.rescaling);
            late |= shape.late;
            is_gentle &= head.turns_gently;
        }
        if unusual != 0 {
            return false;
        }
        let (alphas, width) = (&[self.pairs.alphas[0] as f32; LANES], S::f32s::LEN);
        for (terms, rotations) in terms.iter().zip(&mut *rotations) {
            if is_gentle {
                for part in 0..LANES / width {
                    terms.turn(simd, part * width, alphas, true, rotations);
                }
            } else {
                *rotations = terms.rotations(simd, alphas);
            }
        }
        for (place, (terms, rotations)) in terms.iter().zip(&*rotations).enumerate() {
            let block = run.start + place;
            if blocks.len() > LARGE {
                self.prefetch_after(block, run.len() == MOST_IN_A_RUN, first, blocks);
            }
            // The list of late nodes takes each to hold its local matrix, so all of them must be drawn.
            let due = if late == 0 { self.due_lanes.of(block) } else { u16::MAX };
            let sheet =
                Sheet { blocks: &mut blocks[..=block - first], first, shape: &shapes[place], plan: &plans[place] };
            let moment = &Moment { alphas, rotations, is_rescaling: false };
            // With sixteen lanes to a register, a whole block is no more work than a part of it.
            if due == u16::MAX || width == LANES {
                sheet.draw(simd, terms, moment);
            } else {
                sheet.draw_lanes(simd, terms, moment, due, locals);
            }
        }
        true
    }

    /// Draws a block that has layers, other timelines or a change of scale.
    #[inline(never)]
    fn draw_unusual(&self, block: usize, sheet: Sheet<'_>) {
        let (head, mut pinned) = (&self.pairs.heads[block], None);
        let (terms, alphas) = if head.layered | head.foreign == 0 {
            (&self.terms[block], [self.pairs.alphas[0] as f32; LANES])
        } else {
            let terms = pinned.insert(self.terms[block]);
            let alphas = pin_layers(self.pairs, block, self.origin, terms);
            (&*terms, alphas)
        };
        dispatch!(self.level, simd => {
            let rotations = &terms.rotations(simd, &alphas);
            let moment = &Moment { alphas: &alphas, rotations, is_rescaling: head.rescaling > 0 };
            sheet.draw(simd, terms, moment);
        });
    }

    #[inline(always)]
    fn sheet<'a>(&'a self, block: usize, first: usize, blocks: &'a mut [MatrixBlock]) -> Sheet<'a> {
        let (shape, plan) = (&self.layout.shapes[block], &self.layout.plans[block]);
        Sheet { blocks: &mut blocks[..=block - first], first, shape, plan }
    }

    #[inline(always)]
    fn prefetch_after(&self, block: usize, is_dense: bool, first: usize, blocks: &[MatrixBlock]) {
        if is_dense {
            prefetch(self.terms.get(block + MOST_IN_A_RUN + AHEAD), Terms::<f32>::USUAL_BYTES);
            prefetch(blocks.get(block - first + AHEAD), size_of::<MatrixBlock>());
        }
        // One outside parent is the rest of a tree that has just been drawn. More are scattered.
        if let Some(soon) = self.layout.shapes.get(block + AHEAD).filter(|soon| soon.outside > 1) {
            let matrices: &[Matrix] = cast_slice(blocks);
            for &parent in &self.layout.plans[block + AHEAD].outside[..soon.outside.into()] {
                prefetch_matrix(matrices.get((parent as usize).wrapping_sub(first * LANES)));
            }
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
