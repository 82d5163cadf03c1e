//! Turning frame times into whole steps, exactly.

mod clock;
mod group;
mod pacer;
mod rate;
mod stopwatch;
mod tempo;

pub use clock::{Alpha, Clock};
pub use group::ClockGroup;
pub use pacer::Pacer;
pub use rate::Rate;
pub(crate) use stopwatch::{Stopwatch, Tick};
pub(crate) use tempo::Tempo;

const NANOS: u128 = 1_000_000_000;

fn duration(nanos: u128) -> std::time::Duration {
    let seconds = u64::try_from(nanos / NANOS).unwrap_or(u64::MAX);
    std::time::Duration::new(seconds, (nanos % NANOS) as u32)
}
