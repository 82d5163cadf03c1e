//! The trait that every part of a rig implements.

use super::{Rig, Target};
use crate::error::Result;
use crate::math::Transform;
use crate::scene::{Authority, Component, Jump, NodeId, Scene};
use crate::state::State;

/// When a [`Stage`] runs among the stages of its node. Within a phase, stages run by [`Stage::ORDER`] and then by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Phase {
    /// Setting the position: director, zoom, orbit, follow, rail, framing and group.
    Place,
    /// Correcting the position: confiner, then wall avoidance.
    Correct,
    /// Setting the rotation: first person, look-at, framing and group.
    Aim,
    /// Adding offsets that do not affect the transform or any spring: shake and impulses.
    Shake,
}

/// What a jump of a stage's target does to the stage's node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Attachment {
    /// A jump of the target does not affect the node.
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
    /// The type's unique name in reports and saved state: see [`Component::NAME`].
    const NAME: &'static str;

    /// The phases in which it runs.
    const PHASES: &'static [Phase];

    /// The stage's order within a phase, lowest first. Built-in stages use 10 to 60, and the default comes after them.
    const ORDER: u8 = u8::MAX;

    /// Whether it only corrects what another stage has placed, and so counts as idle by itself.
    const IS_PASSIVE: bool = false;

    /// Whether the stage's node runs after the other rigs' nodes, as a director does.
    const RUNS_LAST: bool = false;

    /// Whether [`Simulation::look`](crate::Simulation::look) may be given to its node, for [`Stage::look`].
    /// Of several such stages on a node, the last to run gets the input.
    const TAKES_LOOK: bool = false;

    /// Runs the stage, which reads and changes the node's pose through `rig`.
    ///
    /// It is also called in *trials*: on a clone, with a `dt` of 0, to see where look input or a correction would put
    /// the node. The clone is then dropped, so nothing reaches the state.
    fn apply(&mut self, rig: &mut Rig<'_>);

    /// The stage's target, or `None` if it needs none.
    fn target(&self) -> Option<Target> {
        None
    }

    /// Whether the stage has nothing to do. A node whose stages are all idle is skipped, with no report.
    #[inline]
    fn is_idle(&self, scene: &Scene) -> bool {
        self.target().is_some_and(|target| !target.exists(scene))
    }

    /// Returns whether `test` is true for any node that the stage targets. The stage is told of a jump only if the jump
    /// moves its own node or a node that is tested here.
    fn follows(&self, test: &dyn Fn(NodeId) -> bool) -> bool {
        self.target().and_then(Target::node).is_some_and(test)
    }

    /// Returns whether a cut reaches this stage, which is on `node`. `jumped` says whether a given node was cut. By
    /// default, a cut of any target reaches the stage.
    fn is_cut_with(&self, _scene: &Scene, _node: NodeId, jumped: &dyn Fn(NodeId) -> bool) -> bool {
        self.follows(jumped)
    }

    /// Returns whether a warp should carry `node` along with the stage's targets. `moved` says whether a given node was
    /// warped. By default, a warp of any target does.
    fn is_carried(&self, _scene: &Scene, _node: NodeId, moved: &dyn Fn(NodeId) -> bool) -> bool {
        self.follows(moved)
    }

    /// Whether the stage keeps its node at a fixed offset from its target, with no lag. A sprite that such a camera
    /// [follows](crate::Screen2d::following) stays on the same screen pixel when it stops.
    fn is_rigid(&self) -> bool {
        false
    }

    /// What a jump of the target does to the stage's node. By default this depends on the stage's first phase.
    fn attachment(&self) -> Attachment {
        match Self::PHASES.first() {
            Some(Phase::Place) => Attachment::Placed,
            Some(Phase::Aim) => Attachment::Aimed,
            _ => Attachment::Loose,
        }
    }

    /// Refuses bad values: see [`Component::validate`].
    fn validate(&self) -> Result {
        Ok(())
    }

    /// Called when the node is cut. Clear any stored motion here, such as a spring's velocity.
    fn reset(&mut self) {}

    /// Called when the node is a shot that [takes over](crate::Shot::takes_over) a director's view, and has been moved
    /// to that view. The stage should go on from the pose of `rig`. By default this calls [`Stage::reset`].
    fn take_over(&mut self, _rig: &Rig<'_>) {
        self.reset();
    }

    /// Called when the node is warped. Apply [`Jump::world`] to any world-space values that the stage stores.
    fn warp(&mut self, _jump: &Jump) {}

    /// Called when the target is corrected from one world pose to another. Move any stored motion along with it, or the
    /// stage will mistake the correction for a fast move.
    fn carry(&mut self, _from: &Transform, _to: &Transform) {}

    /// Called when a jump separates the stage's node from other nodes, by moving one and not the other. Stop using the
    /// nodes for which `is_parted` is true.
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
