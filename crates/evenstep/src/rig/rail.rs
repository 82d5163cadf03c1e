//! Riding a node along a spline.

use super::{Phase, Rig, Stage, Target, trail};
use crate::error::{Result, finite, not_negative};
use crate::math::{Shift, Spline, Transform};
use crate::scene::Jump;
use glam::DVec3;
use serde::{Deserialize, Serialize};

/// Rides a node along a [`Spline`] in the world. It sets only the position. A warp of the node takes the rail with it.
///
/// ```
/// # use evenstep::*;
/// let mut sim = Simulation::new(Rate::hz(50)?);
/// let kart = sim.spawn(Node::new("kart").with(Motion::linear([0.0, 0.0, -10.0])))?;
/// let path = Spline::through([[8.0, 2.0, 0.0], [12.0, 3.0, -20.0], [8.0, 2.0, -60.0]])?;
/// sim.spawn(Node::new("trackside").with(Rail::nearest(path, kart)).with(LookAt::new(kart)))?;
/// # Ok::<(), evenstep::Error>(())
/// ```
#[doc(alias = "dolly track")]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rail {
    path: Spline,
    target: Option<Target>,
    speed: f64,
    damping: f64,
    /// The place that it is making for, which is not wrapped, and how far behind that it is.
    goal: f64,
    lag: f64,
    found: bool,
    placement: Shift,
}

impl Rail {
    /// Creates a rig that starts at the beginning of `path` and moves along it at `speed` m/s.
    pub fn at_speed(path: Spline, speed: f64) -> Self {
        Self { path, target: None, speed, damping: 0.0, goal: 0.0, lag: 0.0, found: false, placement: Shift::IDENTITY }
    }

    /// Creates a rig that moves to the point of `path` nearest the target. The node travels along the rail, so it never
    /// jumps to another part that has come nearer, except in a cut.
    pub fn nearest(path: Spline, target: impl Into<Target>) -> Self {
        Self { target: Some(target.into()), damping: 0.2, ..Self::at_speed(path, 0.0) }
    }

    /// Sets how fast the node catches up with the nearest point: the gap falls to 37% (`1/e`) every `seconds`. The
    /// default for [`Rail::nearest`] is 0.2 s.
    #[must_use]
    pub fn damping(self, seconds: f64) -> Self {
        Self { damping: seconds, ..self }
    }

    /// Replaces the speed, in m/s.
    #[must_use]
    pub fn with_speed(self, speed: f64) -> Self {
        Self { speed, ..self }
    }

    /// Sets the node's distance along the rail, in metres.
    #[must_use]
    pub fn with_distance(self, distance: f64) -> Self {
        Self { goal: distance, lag: 0.0, ..self }
    }

    /// The node's distance along the rail, in metres.
    pub fn distance(&self) -> f64 {
        self.path.confine(self.goal - self.lag)
    }

    /// The speed in m/s. It applies only to a rail that has no target.
    pub fn speed(&self) -> f64 {
        self.speed
    }

    /// The time constant of [`Rail::damping`], in seconds.
    pub fn get_damping(&self) -> f64 {
        self.damping
    }

    /// Goes from `start` the way that gets nearer to `point`, until it no longer does.
    fn descend(&self, start: f64, point: DVec3) -> f64 {
        let pull = |distance: f64| {
            let (at, tangent) = self.path.sample(distance);
            (point - at).dot(tangent)
        };
        let (pieces, way) = (self.path.stations().len(), pull(start).signum());
        let stride = way * self.path.length() / pieces as f64;
        let within = |distance| if self.path.is_looped() { distance } else { self.path.confine(distance) };
        let mut near = start;
        for _ in 0..pieces {
            let mut far = within(near + stride);
            if pull(far) * way <= 0.0 {
                for _ in 0..40 {
                    let middle = 0.5 * (near + far);
                    if pull(middle) * way > 0.0 {
                        near = middle;
                    } else {
                        far = middle;
                    }
                }
                break;
            }
            if std::mem::replace(&mut near, far) == far {
                break;
            }
        }
        near
    }
}

impl Stage for Rail {
    const NAME: &'static str = "rail";
    const PHASES: &'static [Phase] = &[Phase::Place];
    const ORDER: u8 = 40;

    fn apply(&mut self, rig: &mut Rig<'_>) {
        match self.target.and_then(|target| rig.pose_of(target)) {
            None => self.goal = self.path.confine(self.goal + self.speed * rig.dt()),
            Some(Transform { position, .. }) => {
                let point = self.placement.affine.inverse().transform_point3(position);
                if std::mem::replace(&mut self.found, true) {
                    let goal = self.descend(self.goal, point);
                    (self.goal, self.lag) =
                        (goal, trail(self.lag, self.lag + goal - self.goal, rig.dt(), self.damping));
                } else {
                    let gaps = self.path.stations().iter().map(|&at| (self.path.sample(at).0.distance(point), at));
                    let nearest = gaps.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |(_, at)| at);
                    (self.goal, self.lag) = (self.descend(nearest, point), 0.0);
                }
            }
        }
        rig.place(self.placement.map_point(self.path.sample(self.distance()).0));
    }

    fn target(&self) -> Option<Target> {
        self.target
    }

    fn validate(&self) -> Result {
        finite(self.speed, "speed").and(finite(self.goal, "distance")).and(not_negative(self.damping, "damping"))
    }

    fn reset(&mut self) {
        self.found = false;
    }

    fn warp(&mut self, jump: &Jump) {
        if let Some(target) = &mut self.target {
            target.warp(jump);
        }
        self.placement = jump.world.after(&self.placement);
    }
}
