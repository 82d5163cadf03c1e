//! The recording format. `docs/files.md` describes it.

mod fields;
mod format;
mod reader;
mod stored_poses;
mod survey;
mod writer;

pub(crate) use fields::Fields;
pub(crate) use format::{Changes, Header, SIMULATION_VERSION, StepRecord};
pub(crate) use reader::Played;
pub use reader::Recording;
pub(crate) use stored_poses::{StoredNode, StoredPoses};
pub(crate) use survey::{ChangedParts, Watcher};
pub use writer::Recorder;
pub(crate) use writer::{Taken, Taping};
