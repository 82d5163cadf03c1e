//! Tools that show a simulation to be the same at any frame rate, and its picture to be smooth.

mod compare;
mod judder;
mod verify;

pub use judder::{Judder, JudderMeter};
pub use verify::{Game, Verdict, Verify};
