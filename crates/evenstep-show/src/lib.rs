//! What the viewer and the playground play and draw, with no window and no graphics API. It is internal to them, and its
//! API may change in any release.
#![allow(missing_docs, reason = "it has no users outside this repository")]

mod lens;
pub mod looks;
mod overlay;
mod reels;
mod road;
mod scenery;
mod session;
pub mod shapes;

pub use overlay::LAYER_COLOURS;
pub use reels::{Reels, Source};
pub use scenery::{CROWD, Scenery, Side, Sighting};
pub use session::{Session, Sim};

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;
