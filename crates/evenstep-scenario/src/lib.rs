//! Scenario files for [`evenstep`], the files that they name, and the built-in scenarios.
//!
//! ```
//! use evenstep::Game;
//!
//! let (mut sim, mut script) = evenstep_scenario::Scenario::open("lap")?.build()?;
//! for _ in 0..50 {
//!     script.before_step(&mut sim)?;
//!     sim.step();
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cast;
mod components;
mod crowd;
mod driving;
mod error;
mod events;
mod plan;
mod readers;
mod scenario;
mod schema;

pub use driving::Racer;
pub use error::FileError;
pub use readers::{Capture, Controls, InputScript, read_capture, read_frame_times, read_trajectory};
pub use scenario::Scenario;
