//! Rigs: components that place, aim and shake a node in the step, and the system that runs them.

mod angles;
mod avoid;
mod blend;
mod box_index;
mod confiner;
mod context;
mod director;
mod first_person;
mod follow;
mod framing;
mod group;
mod impulse;
mod jumps;
mod lens;
mod look_at;
mod orbit;
mod polygon;
mod rail;
mod shake;
mod shot;
mod solid;
mod stage;
mod stages;
mod swing;
mod system;
mod takeover;
mod target;
mod tremor;
mod trial;
mod zoom;

pub use avoid::Avoid;
pub use blend::Transition;
pub(crate) use box_index::BoxIndex;
pub use confiner::Confiner;
pub use context::Rig;
pub(crate) use context::Surroundings;
pub use director::Director;
pub use first_person::FirstPerson;
pub use follow::{Axes, Follow};
pub use framing::Framing;
pub use group::Group;
pub use impulse::{Impulse, ImpulseListener};
pub use lens::{ClipSpace, DepthRange, Lens};
pub use look_at::LookAt;
pub use orbit::Orbit;
pub use rail::Rail;
pub use shake::Shake;
pub use shot::Shot;
pub use solid::Solid;
pub use stage::{Attachment, Phase, Stage};
pub use system::ConstraintSystem;
pub(crate) use system::is_rigged;
pub use target::Target;
pub use zoom::Zoom;

/// The width over the height of the screen that rigs assume unless told otherwise.
const WIDESCREEN: f64 = 16.0 / 9.0;

/// What is left of a gap that closes by `1/e` in `seconds`, after a step of `dt` in which it would otherwise have
/// gone from `last` to `now` at a steady rate. This is the exact solution of `e' = (now − last)/dt − e/seconds`,
/// so it is the same at every step rate.
fn trail<T>(last: T, now: T, dt: f64, seconds: f64) -> T
where
    T: Copy + std::ops::Add<Output = T> + std::ops::Sub<Output = T> + std::ops::Mul<f64, Output = T>,
{
    if seconds == 0.0 {
        return now * 0.0;
    }
    if dt == 0.0 {
        return now;
    }
    let closed = -libm::expm1(-dt / seconds);
    last * (1.0 - closed) + (now - last) * (closed * seconds / dt)
}

/// Makes the built-in types known to a scene.
pub(crate) fn register_all(scene: &mut crate::Scene) -> crate::Result {
    macro_rules! register {
        ($($kind:ty),+) => { $(scene.register::<$kind>()?;)+ };
    }
    register!(Avoid, Confiner, Director, FirstPerson, Follow, Framing, Group, ImpulseListener);
    register!(Lens, LookAt, Orbit, Rail, Shake, Shot, Solid, Zoom);
    Ok(())
}
