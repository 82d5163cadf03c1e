//! Nodes that move by themselves: velocities, timed moves, paths and recorded trajectories.

mod arrivals;
mod path;
mod remote;
mod sender;
mod timed;
mod trajectory;
mod velocity;

pub use path::FollowPath;
pub use remote::Remote;
pub use sender::Sender;
pub use timed::{MoveTo, RotateTo};
pub use trajectory::Trajectory;
pub use velocity::Motion;

use crate::error::Result;
use crate::math::Transform;
use crate::scene::{Authority, Component, NodeId, Scene, Solids};
use crate::step::{Priority, tracking_system};
use crate::time::Tick;
use glam::{DQuat, DVec3};

tracking_system!(
    /// Moves nodes by their [`Motion`], [`FollowPath`], [`MoveTo`] and [`RotateTo`], in that order.
    KinematicSystem,
    Authority::Kinematic,
    Priority::KINEMATICS
);

tracking_system!(
    /// Plays nodes' [`Trajectory`].
    AnimationSystem,
    Authority::Animation,
    Priority::ANIMATION
);

tracking_system!(
    /// Runs the clock of each [`Sender`], and plays the poses that each [`Remote`] has received.
    NetworkSystem,
    Authority::Network,
    Priority::ANIMATION
);

/// What one step of a component does to its node, in the parent's frame.
#[derive(Default)]
struct Move {
    position: Option<DVec3>,
    rotation: Option<DQuat>,
    /// Linear and angular.
    velocity: Option<(DVec3, DVec3)>,
    finished: bool,
}

trait Mover: Component {
    fn advance(&mut self, from: &Transform, tick: Tick) -> Move;
}

#[inline]
fn drive<T: Mover>(scene: &mut Scene, node: NodeId, tick: Tick) -> Result {
    if scene.get::<T>(node).is_none() || !scene.may_move(node) {
        return Ok(());
    }
    let from = scene.tree().transform(node.slot);
    let Some(step) = scene.get_mut::<T>(node).map(|mover| mover.advance(&from, tick)) else { return Ok(()) };
    if step.finished {
        scene.detach::<T>(node);
    }
    scene.write(node, step.position, step.rotation)?;
    step.velocity.map_or(Ok(()), |(linear, angular)| scene.set_velocity(node, linear.to_array(), angular.to_array()))
}

impl KinematicSystem {
    fn pass(&self, scene: &mut Scene, tick: Tick, _: Option<&dyn Solids>) -> Result {
        // Most scenes have none of the rarer kinds, and then no node is asked for them.
        let (paths, timed) = (scene.has_any::<FollowPath>(), scene.has_any::<MoveTo>() || scene.has_any::<RotateTo>());
        self.tracker.pass(scene, |scene, node| {
            drive::<Motion>(scene, node, tick)?;
            if paths {
                drive::<FollowPath>(scene, node, tick)?;
            }
            if timed {
                drive::<MoveTo>(scene, node, tick)?;
                drive::<RotateTo>(scene, node, tick)?;
            }
            Ok(())
        })
    }
}

impl AnimationSystem {
    fn pass(&self, scene: &mut Scene, tick: Tick, _: Option<&dyn Solids>) -> Result {
        self.tracker.pass(scene, |scene, node| drive::<Trajectory>(scene, node, tick))
    }
}

impl NetworkSystem {
    fn pass(&self, scene: &mut Scene, tick: Tick, _: Option<&dyn Solids>) -> Result {
        let needs_sender = |scene: &Scene, node| scene.get::<Remote>(node).is_some_and(|own| own.follows_another(node));
        self.tracker.pass_with_some_last(scene, needs_sender, |scene, node| {
            Sender::play(scene, node, tick)?;
            Remote::play(scene, node, tick)
        })
    }
}

/// Puts a node where a component that it has just been given starts, if the component may move it.
fn start_at(scene: &mut Scene, node: NodeId, owner: Authority, position: DVec3, rotation: Option<DQuat>) {
    if let Some(now) = scene.transform(node).filter(|_| scene.authority(node) == Some(owner))
        && let Ok(start) = (Transform { position, rotation: rotation.unwrap_or(now.rotation), ..now }).checked()
    {
        scene.place(node.slot, &start);
    }
}

/// Makes the built-in types known to a scene.
pub(crate) fn register_all(scene: &mut Scene) -> Result {
    scene.register::<Motion>()?;
    scene.register::<FollowPath>()?;
    scene.register::<MoveTo>()?;
    scene.register::<RotateTo>()?;
    scene.register::<Remote>()?;
    scene.register::<Sender>()?;
    scene.register::<Trajectory>()
}
