//! Readers for tables of numbers, as people really save them.

mod frame_times;
mod script;
mod table;
mod text;
mod tum;

pub use frame_times::read_frame_times;
pub use script::{Controls, InputScript};
pub(crate) use table::MOST_MEBIBYTES as DATA_MEBIBYTES;
pub(crate) use text::Text;
pub(crate) use tum::parse_trajectory;
pub use tum::read_trajectory;
