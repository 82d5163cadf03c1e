//! Which moment of the simulation it is, and who is running.

use super::{Authority, Realm, Scene};
use std::ops::{Deref, DerefMut};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Moment {
    #[default]
    BetweenSteps,
    /// In a step of this many seconds, while jumps take effect at once.
    Early(f64),
    /// In a step of this many seconds, once jumps wait for the next.
    Late(f64),
}

impl Moment {
    #[inline]
    pub fn step_length(self) -> Option<f64> {
        match self {
            Self::BetweenSteps => None,
            Self::Early(seconds) | Self::Late(seconds) => Some(seconds),
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Context {
    pub moment: Moment,
    /// The authority that transforms are written as.
    pub writer: Authority,
    /// Whose turn it is, in a pass that takes the realms one after the other.
    pub turn: Option<Realm>,
}

/// A scene whose context is put back when this is dropped, also after a panic.
pub(crate) struct Scoped<'a> {
    scene: &'a mut Scene,
    after: Context,
}

impl Scoped<'_> {
    /// Ends the scope, and leaves the scene in the context that it has now.
    pub fn keep(mut self) {
        self.after = self.scene.context;
    }
}

impl Drop for Scoped<'_> {
    fn drop(&mut self) {
        self.scene.set_context(self.after);
    }
}

impl Deref for Scoped<'_> {
    type Target = Scene;

    #[inline]
    fn deref(&self) -> &Scene {
        self.scene
    }
}

impl DerefMut for Scoped<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Scene {
        self.scene
    }
}

impl Scene {
    pub(crate) fn context(&self) -> Context {
        self.context
    }

    pub(crate) fn set_context(&mut self, context: Context) {
        self.context = context;
    }

    /// The scene in `context`, until the result is dropped. It is then in `after`.
    pub(crate) fn scoped(&mut self, context: Context, after: Context) -> Scoped<'_> {
        self.context = context;
        Scoped { scene: self, after }
    }

    /// The scene with another writer, until the result is dropped.
    pub(crate) fn acting_as(&mut self, writer: Authority) -> Scoped<'_> {
        self.scoped(Context { writer, ..self.context }, self.context)
    }

    pub(crate) fn is_in_step(&self) -> bool {
        self.context.moment != Moment::BetweenSteps
    }

    /// What every step starts with. A waiting command that is refused is passed to `refused`.
    pub(crate) fn start_step(&mut self, refused: impl FnMut(crate::Error)) {
        self.abandon_jump();
        self.journal.velocities.clear();
        self.release_lingering();
        self.obey_waiting(refused);
    }

    /// What every step ends with.
    pub(crate) fn end_step(&mut self) {
        self.data.unstepped = 0;
    }
}
