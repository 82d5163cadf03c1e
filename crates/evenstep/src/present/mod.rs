//! The picture: captured poses, their blend, and the frame. Nothing flows from here back into state.

mod buffer;
mod capture;
mod changes;
mod channels;
mod frame;
mod guesses;
mod kernel;
mod layers;
mod layout;
mod matrix;
mod motion_vectors;
mod origin;
mod pairs;
mod pixels;
mod rebuild;
mod rollback;
mod sync;

pub use buffer::PoseBuffer;
pub use capture::SnapshotSystem;
pub(crate) use frame::Report;
pub use frame::{Frame, RenderPose};
pub use kernel::SimdLevel;
pub use layers::Override;
pub use matrix::Matrix;
pub use origin::FloatingOrigin;
pub use pixels::{Screen2d, View2d};
pub(crate) use rollback::Shown;
