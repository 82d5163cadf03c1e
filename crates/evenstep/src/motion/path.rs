//! Moving a node along a spline.

use super::{Move, Mover, start_at};
use crate::error::{Result, finite};
use crate::math::{Shift, Spline, Transform, clamp, rotation};
use crate::scene::{Authority, Component, Jump, NodeId, Scene};
use crate::time::Tick;
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

/// Moves a node along a [`Spline`] in its parent's frame, at an even speed. It goes round a loop for ever, and stops
/// at the end of any other path. A teleport or a warp moves the rest of the path with it.
///
/// ```
/// # use evenstep::*;
/// let mut sim = Simulation::new(Rate::hz(50)?);
/// let track = Spline::looped([[0.0, 0.0, 0.0], [20.0, 0.0, 0.0], [10.0, 0.0, -20.0]])?;
/// let train = sim.spawn(Node::new("train").with(FollowPath::new(track, 50.0).facing_forward()))?;
/// sim.step();
/// assert_eq!(sim.try_get::<FollowPath>(train)?.distance(), 1.0);
/// # Ok::<(), evenstep::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FollowPath {
    path: Spline,
    speed: f64,
    distance: f64,
    facing: bool,
    placement: Shift,
}

impl FollowPath {
    /// Creates a component that starts at the beginning of `path` and moves at `speed` m/s. A negative speed goes
    /// backwards.
    pub fn new(path: Spline, speed: f64) -> Self {
        Self { path, speed, distance: 0.0, facing: false, placement: Shift::IDENTITY }
    }

    /// Replaces the speed, in m/s.
    #[must_use]
    pub fn with_speed(self, speed: f64) -> Self {
        Self { speed, ..self }
    }

    /// Sets the node's distance along the path, in metres.
    #[must_use]
    pub fn with_distance(self, distance: f64) -> Self {
        Self { distance, ..self }
    }

    /// Also turns the node's −Z along the path, with +Y up.
    #[must_use]
    pub fn facing_forward(self) -> Self {
        Self { facing: true, ..self }
    }

    /// The node's distance along the path, in metres.
    pub fn distance(&self) -> f64 {
        self.distance
    }

    fn pose(&self, last: DQuat) -> (DVec3, Option<DQuat>, DVec3) {
        let (point, tangent) = self.path.sample(self.distance);
        let last = self.placement.rotation.conjugate() * last;
        let facing = self.facing.then(|| rotation::aim(DVec3::ZERO, tangent, DVec3::Y, last));
        let placed = &self.placement;
        (placed.map_point(point), facing.map(|facing| placed.map_rotation(facing)), placed.map_vector(tangent))
    }
}

impl Component for FollowPath {
    const NAME: &'static str = "follow_path";
    const AUTHORITY: Option<Authority> = Some(Authority::Kinematic);

    fn validate(&self) -> Result {
        finite(self.speed, "speed").and(finite(self.distance, "distance"))
    }

    fn on_attach(scene: &mut Scene, node: NodeId) {
        if let Some((position, rotation, _)) = scene.get::<Self>(node).map(|path| path.pose(DQuat::IDENTITY)) {
            start_at(scene, node, Authority::Kinematic, position, rotation);
        }
    }

    fn on_cut(&mut self, jump: &Jump) {
        self.placement = jump.local.after(&self.placement);
    }

    fn on_warp(&mut self, jump: &Jump) {
        self.on_cut(jump);
    }

    fn on_reparent(&mut self, jump: &Jump) {
        self.on_cut(jump);
    }
}

impl Mover for FollowPath {
    fn advance(&mut self, from: &Transform, tick: Tick) -> Move {
        let wanted = clamp(self.distance + self.speed * tick.dt(), f64::MIN, f64::MAX);
        self.distance = self.path.confine(wanted);
        let speed = if self.path.is_looped() || self.distance == wanted { self.speed } else { 0.0 };
        let (position, rotation, tangent) = self.pose(from.rotation);
        Move { position: Some(position), rotation, velocity: Some((tangent * speed, DVec3::ZERO)), finished: false }
    }
}
