//! The batch path: blocks of sixteen nodes, blended and composed with the widest instructions that the CPU has.
//! It is never state, so it may round differently from one machine to the next.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod blend;
mod columns;
mod compose;
mod pass;
mod precise;
mod real;
mod sheet;

pub(super) use blend::Terms;
pub(super) use columns::write_columns;
pub(super) use pass::{Batch, Canvas};
pub(super) use precise::world_poses;

use fearless_simd::{Level, Simd};

/// A SIMD instruction set that frames can be drawn with. By default, the best one that the CPU has is used.
#[derive(Clone, Copy, Debug)]
pub struct SimdLevel {
    name: &'static str,
    pub(super) level: Level,
}

impl SimdLevel {
    /// Lists the instruction sets that this CPU supports, best first.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let named = [
            ("avx512", best.as_avx512().map(Simd::level)),
            ("avx2", best.as_avx2().map(Simd::level)),
            ("sse4.2", best.as_sse4_2().map(Simd::level)),
            ("sse2", best.as_sse2().map(Simd::level)),
        ];
        #[cfg(target_arch = "aarch64")]
        let named = [("neon", best.as_neon().map(Simd::level))];
        #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
        let named = [("simd128", best.as_wasm_simd128().map(Simd::level))];
        #[cfg(not(any(
            target_arch = "x86",
            target_arch = "x86_64",
            target_arch = "aarch64",
            all(target_arch = "wasm32", target_feature = "simd128")
        )))]
        let named: [(&str, Option<Level>); 0] = [];
        let found: Vec<_> = named.into_iter().filter_map(|(name, level)| Some(Self { name, level: level? })).collect();
        if found.is_empty() { vec![Self { name: "scalar", level: best }] } else { found }
    }

    /// `avx512`, `avx2`, `sse4.2`, `sse2`, `neon`, `simd128` or `scalar`.
    pub fn name(&self) -> &'static str {
        self.name
    }
}
