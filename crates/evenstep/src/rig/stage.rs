use super::{Redraw, Rig, Target};
use crate::error::Result;
use crate::scene::{Authority, Component, Jump, NodeId, Scene};
use crate::state::State;

/// When a [`Stage`] runs in a node's turn. In each phase the built-in stages go first, and then others by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Phase {
    /// Setting the position: director, zoom, orbit, follow, rail, framing and group.
    Place,
    /// Keeping it legal: confiner, then wall avoidance.
    Correct,
    /// Setting the rotation: first person, look-at, framing and group.
    Aim,
    /// Adding offsets that feed nothing: shake and impulses.
    Shake,
}

/// What a jump of a stage's target does to the stage's node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Attachment {
    /// Nothing.
    Loose,
    /// A cut of the target cuts the node's aim.
    Aimed,
    /// A cut of the target cuts the node, and a warp of it carries the node along.
    Placed,
}

/// One part of a rig. Every stage is a [`Component`], so a stage of your own gets the cuts, warps, authority and
/// snapshots that the built-in ones get.
///
/// ```
/// use evenstep::{Phase, Rig, Stage};
///
/// #[derive(Clone, serde::Serialize, serde::Deserialize)]
/// struct AboveWater(f64);
///
/// impl Stage for AboveWater {
///     const NAME: &'static str = "above_water";
///     const PHASES: &'static [Phase] = &[Phase::Correct];
///
///     fn apply(&mut self, rig: &mut Rig<'_>) {
///         let [x, y, z] = rig.position();
///         rig.set_position([x, y.max(self.0), z]);
///     }
/// }
/// ```
pub trait Stage: State {
    /// As [`Component::NAME`].
    const NAME: &'static str;

    /// The phases in which it runs.
    const PHASES: &'static [Phase];

    /// Its place among the stages of a phase.
    #[doc(hidden)]
    const ORDER: u8 = u8::MAX;

    /// Whether it only corrects what another stage has placed, and so counts as idle by itself.
    #[doc(hidden)]
    const IS_PASSIVE: bool = false;

    /// Does its work on the node's pose.
    ///
    /// On a camera that gets [look input](crate::Simulation::look), a clone of the stage is also applied in each frame,
    /// with a `dt` of 0, to the pose that the input gives. The clone is then dropped, so nothing reaches the state.
    fn apply(&mut self, rig: &mut Rig<'_>);

    /// Does its work again for a frame that shows look input.
    #[doc(hidden)]
    fn redraw(&self, rig: &mut Rig<'_>, _frame: &Redraw) {
        if rig.work.moved || (rig.work.turned && rig.phase == Phase::Aim) {
            self.clone().apply(rig);
        }
    }

    /// Its target, or `None` for a stage that needs none.
    fn target(&self) -> Option<Target> {
        None
    }

    /// Whether it has nothing to do. A node whose stages are all idle is skipped, with no report.
    #[inline]
    fn is_idle(&self, scene: &Scene) -> bool {
        self.target().is_some_and(|target| !target.exists(scene))
    }

    /// Whether `test` holds for any node that it targets.
    fn follows(&self, test: &dyn Fn(NodeId) -> bool) -> bool {
        self.target().and_then(Target::node).is_some_and(test)
    }

    /// Whether the cut that is being made reaches it, on `node`.
    #[doc(hidden)]
    fn is_reached(&self, scene: &Scene, _node: NodeId) -> bool {
        self.follows(&|target| scene.has_jumped(target))
    }

    /// Whether the warp that is being made takes along what it places `node` on.
    #[doc(hidden)]
    fn is_carried(&self, scene: &Scene, _node: NodeId) -> bool {
        self.follows(&|target| scene.has_jumped(target))
    }

    /// What a jump of its target does. By default that goes by its first phase.
    fn attachment(&self) -> Attachment {
        match Self::PHASES.first() {
            Some(Phase::Place) => Attachment::Placed,
            Some(Phase::Aim) => Attachment::Aimed,
            _ => Attachment::Loose,
        }
    }

    /// As [`Component::validate`].
    fn validate(&self) -> Result {
        Ok(())
    }

    /// Forgets its motion, because its node has been cut.
    fn reset(&mut self) {}

    /// Moves what it holds in the world's frame by [`Jump::world`], because its node has been warped.
    fn warp(&mut self, _jump: &Jump) {}
}

impl<T: Stage> Component for T {
    const NAME: &'static str = T::NAME;
    const AUTHORITY: Option<Authority> = Some(Authority::Constraint);

    fn validate(&self) -> Result {
        self.target().map_or(Ok(()), Target::validate).and_then(|()| Stage::validate(self))
    }

    fn refers_to(&self, test: &dyn Fn(NodeId) -> bool) -> bool {
        self.follows(test)
    }

    fn on_cut(&mut self, _: &Jump) {
        self.reset();
    }

    fn on_warp(&mut self, jump: &Jump) {
        if !jump.is_nothing() {
            self.warp(jump);
        }
    }

    fn on_register(scene: &mut Scene, table: usize) {
        super::stages::register_stage::<T>(scene, table);
    }
}
