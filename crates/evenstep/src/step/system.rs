//! Systems, and their priorities.

use super::Step;
use crate::error::Result;
use crate::scene::{Authority, Scene};

/// When in a step a system runs. Lower goes first, and ties go in the order of registration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Priority(i32);

impl Priority {
    /// Turning input into intent.
    pub const INPUT: Self = Self(1000);
    /// Game logic. It is the last priority at which a jump takes effect in the same step.
    pub const COMMANDS: Self = Self(2000);
    /// Trajectories and poses from the network.
    pub const ANIMATION: Self = Self(3000);
    /// [`Motion`](crate::Motion), timed moves and paths.
    pub const KINEMATICS: Self = Self(4000);
    /// Forces for the physics engine.
    pub const FORCES: Self = Self(5000);
    /// The physics engine.
    pub const PHYSICS: Self = Self(6000);
    /// Rigs and directors.
    pub const CONSTRAINTS: Self = Self(7000);
    /// Checks on where things ended up.
    pub const SENSORS: Self = Self(8000);
    /// Game logic that reacts to the checks made at [`Priority::SENSORS`].
    pub const EVENTS: Self = Self(9000);
    /// The end of the step. The capture comes after every system, whatever its priority.
    pub const SNAPSHOT: Self = Self(10_000);

    /// This priority moved later by `offset`, or earlier if that is negative. The named ones are 1000 apart.
    #[must_use]
    pub const fn offset(self, offset: i32) -> Self {
        Self(self.0.saturating_add(offset))
    }
}

/// Code that runs in every step, for an input of type `I`.
///
/// It takes `&self`, so nothing can hide in it from a hash or a snapshot. What it must remember goes in a
/// [`Component`](crate::Component) or a [`Resource`](crate::Resource).
pub trait System<I = ()>: Send + Sync + 'static {
    /// When in a step the system runs. This is read once, when the system is registered.
    fn priority(&self) -> Priority;

    /// The authority that the system writes transforms with, which is manual by default. This is read once, when the
    /// system is registered.
    fn authority(&self) -> Authority {
        Authority::Manual
    }

    /// Called when the system is registered. If this returns an error, the system is not registered.
    fn initialize(&self, _scene: &mut Scene) -> Result {
        Ok(())
    }

    /// Runs the system for one step. An error is reported, and does not stop the step.
    fn run(&self, step: &mut Step<'_, I>) -> Result;

    /// Called when it is removed.
    fn dispose(&self, _scene: &mut Scene) {}
}

pub(super) struct Closure<F> {
    pub priority: Priority,
    pub run: F,
}

impl<I, F: Fn(&mut Step<'_, I>) -> Result + Send + Sync + 'static> System<I> for Closure<F> {
    fn priority(&self) -> Priority {
        self.priority
    }

    fn run(&self, step: &mut Step<'_, I>) -> Result {
        (self.run)(step)
    }
}
