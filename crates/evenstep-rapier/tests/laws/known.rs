//! The games that are known to break a law. `docs/limits.md` says what is in them.
//!
//! A listed game that passes is a failure too, so the list stays exact. A change to the generator changes the games.

/// The seeds under 20,000 that break the law of this name, in order.
pub fn breaches_of(law: &str) -> &'static [u64] {
    match law {
        "a_warp_of_everything_is_not_seen" => &[1617, 7311, 10755, 12457, 13534, 14305, 14491, 15307, 16041],
        _ => &[],
    }
}
