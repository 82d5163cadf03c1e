//! The recording format. `docs/files.md` describes it.

mod format;
mod reader;
mod writer;

pub(crate) use format::{Changes, Header, StepRecord};
pub(crate) use reader::Played;
pub use reader::Recording;
pub use writer::Recorder;
pub(crate) use writer::{Taken, Taping};
