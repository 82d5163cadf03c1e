//! The trait that every part of a rig implements.

use super::{Rig, Target};
use crate::error::Result;
use crate::math::Transform;
use crate::scene::{Authority, Component, Jump, NodeId, Scene};
use crate::state::State;

/// When a [`Stage`] runs in a node's turn. In each phase they go by [`Stage::ORDER`], and then by name.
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

    /// Its place among the stages of a phase. The built-in ones are from 10 to 60, and the default comes after them.
    const ORDER: u8 = u8::MAX;

    /// Whether it only corrects what another stage has placed, and so counts as idle by itself.
    const IS_PASSIVE: bool = false;

    /// Whether its node has its turn after the other rigs, as a director's does.
    const RUNS_LAST: bool = false;

    /// Whether [`Simulation::look`](crate::Simulation::look) may be given to its node, for [`Stage::look`].
    /// Of several such stages on a node, the last to run gets the input.
    const TAKES_LOOK: bool = false;

    /// Does its work on the node's pose.
    ///
    /// It is also called in *trials*: on a clone, with a `dt` of 0, to see where look input or a correction would put
    /// the node. The clone is then dropped, so nothing reaches the state.
    fn apply(&mut self, rig: &mut Rig<'_>);

    /// Its target, or `None` for a stage that needs none.
    fn target(&self) -> Option<Target> {
        None
    }

    /// Whether it has nothing to do. A node whose stages are all idle is skipped, with no report.
    #[inline]
    fn is_idle(&self, scene: &Scene) -> bool {
        self.target().is_some_and(|target| !target.exists(scene))
    }

    /// Whether `test` holds for any node that it targets. A jump is passed to it only if it moves its own node or one
    /// that is tested here.
    fn follows(&self, test: &dyn Fn(NodeId) -> bool) -> bool {
        self.target().and_then(Target::node).is_some_and(test)
    }

    /// Whether a cut of the nodes that `jumped` holds for reaches it, on `node`.
    fn is_cut_with(&self, _scene: &Scene, _node: NodeId, jumped: &dyn Fn(NodeId) -> bool) -> bool {
        self.follows(jumped)
    }

    /// Whether a warp of the nodes that `moved` holds for takes along what it places `node` on.
    fn is_carried(&self, _scene: &Scene, _node: NodeId, moved: &dyn Fn(NodeId) -> bool) -> bool {
        self.follows(moved)
    }

    /// Whether it keeps its node a fixed way from its target, with no lag. A sprite that such a camera
    /// [follows](crate::Screen2d::following) keeps its pixel when it stops.
    fn is_rigid(&self) -> bool {
        false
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

    /// Goes on from the pose of `rig`, since its node is a shot that [takes over](crate::Shot::takes_over) a
    /// director's view and has been put there. By default it is reset.
    fn take_over(&mut self, _rig: &Rig<'_>) {
        self.reset();
    }

    /// Moves what it holds in the world's frame by [`Jump::world`], because its node has been warped.
    fn warp(&mut self, _jump: &Jump) {}

    /// Moves the motion that it keeps along with its target, which has been corrected from one world pose to another.
    /// A stage that does not will take the correction for a fast move.
    fn carry(&mut self, _from: &Transform, _to: &Transform) {}

    /// Lets go of the nodes that `is_parted` holds for: a jump has moved them and not its own node, or the reverse.
    fn part_from(&mut self, _is_parted: &dyn Fn(NodeId) -> bool) {}

    /// Takes look input, in radians to the left and upwards: see [`Stage::TAKES_LOOK`].
    fn look(&mut self, _yaw: f64, _pitch: f64) {}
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

    fn on_cut(&mut self, jump: &Jump) {
        if !jump.is_inherited_correction() {
            self.reset();
        }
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
