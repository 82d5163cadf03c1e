//! Smooth seeded noise.

use super::{Ease, lerp};
use glam::DVec3;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Three independent smooth noises within ±1, each with one new value per unit of `x`.
/// Each `stream` of a seed is independent too.
pub(crate) fn noise3(seed: u64, stream: u64, x: f64) -> DVec3 {
    DVec3::from_array([0, 1, 2].map(|axis| noise(seed, 3 * stream + axis, x)))
}

fn noise(seed: u64, channel: u64, x: f64) -> f64 {
    let unit = |cell: i64| {
        let key = (u128::from(channel) << 64 | u128::from(cell as u64)).to_le_bytes();
        (xxh3_64_with_seed(&key, seed) >> 11) as f64 / (1u64 << 53) as f64
    };
    // Value noise rests at its knots. Each channel has its own phase, so that the axes do not all rest together.
    let x = x + unit(i64::MIN);
    let cell = x.floor();
    let (from, to) = (unit(cell as i64), unit((cell as i64).wrapping_add(1)));
    2.0 * lerp(from, to, Ease::Smoother.at(x - cell)) - 1.0
}
