//! Only the memory traffic of a moving node. A write reads 28 bytes of `f32` and writes 56 of `f64`. A capture reads
//! 112 and writes 112. A frame reads 68 and writes 48.

use crate::scenes::Scene;
use crate::timing::Contender;
use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use std::hint::black_box;

/// `N` four-byte fields of 16 nodes.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Lines<const N: usize>([[f32; 16]; N]);

pub struct Limit {
    sources: [Vec<Lines<7>>; 2],
    live: Vec<Lines<14>>,
    poses: [Vec<Lines<14>>; 2],
    terms: Vec<Lines<17>>,
    matrices: Vec<Lines<12>>,
}

impl Limit {
    pub fn new(scene: &Scene) -> Self {
        fn filled<const N: usize>(scene: &Scene) -> Vec<Lines<N>> {
            vec![Lines([[1.0; 16]; N]); scene.movers.len().div_ceil(16)]
        }
        let (sources, poses) = ([filled(scene), filled(scene)], [filled(scene), filled(scene)]);
        Self { sources, live: filled(scene), poses, terms: filled(scene), matrices: filled(scene) }
    }

    #[inline(always)]
    fn write_and_capture<S: Simd>(&mut self, simd: S, set: usize) {
        for (live, source) in self.live.iter_mut().zip(&self.sources[set]) {
            for (line, live) in live.0.iter_mut().enumerate() {
                (f32x16::from_slice(simd, &source.0[line / 2]) + 1.0).store_slice(live);
            }
        }
        let [previous, current] = &mut self.poses;
        for (((live, previous), current), terms) in self.live.iter().zip(&*previous).zip(current).zip(&mut self.terms) {
            for line in 0..14 {
                let pose = f32x16::from_slice(simd, &live.0[line]);
                pose.store_slice(&mut current.0[line]);
                (pose - f32x16::from_slice(simd, &previous.0[line])).store_slice(&mut terms.0[line]);
            }
        }
    }

    #[inline(always)]
    fn draw<S: Simd>(&mut self, simd: S) {
        for (terms, matrices) in self.terms.iter().zip(&mut self.matrices) {
            for (line, out) in matrices.0.iter_mut().enumerate() {
                (f32x16::from_slice(simd, &terms.0[line]) + f32x16::from_slice(simd, &terms.0[line + 5]))
                    .store_slice(out);
            }
        }
    }
}

impl Contender for Limit {
    fn step(&mut self, set: usize) {
        self.poses.swap(0, 1);
        dispatch!(Level::new(), simd => self.write_and_capture(simd, set));
        black_box(&self.poses);
    }

    fn frame(&mut self, _: f64) {
        dispatch!(Level::new(), simd => self.draw(simd));
        black_box(&self.matrices);
    }
}
