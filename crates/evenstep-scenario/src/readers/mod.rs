//! Readers for tables of numbers, as people really save them.

mod capture;
mod script;
mod table;
mod text;
mod trajectory;
mod units;

pub use capture::{Capture, read_capture, read_frame_times};
pub use script::{Controls, InputScript};
pub(crate) use table::MOST_MEBIBYTES as DATA_MEBIBYTES;
pub(crate) use text::Text;
pub(crate) use trajectory::parse_trajectory;
pub use trajectory::read_trajectory;
