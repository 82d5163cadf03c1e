//! One step: systems, their order, and what they see.

mod context;
mod input;
mod random;
mod scheduler;
mod system;
mod tracking;

pub use context::{HostStep, Step};
pub use input::{Button, Delta, Input, Messages};
pub use random::Random;
pub(crate) use scheduler::Progress;
pub use scheduler::{Scheduler, Stepped, SystemId};
pub use system::{Priority, System};
pub(crate) use tracking::tracking_system;
