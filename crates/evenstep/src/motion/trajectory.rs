//! Playing recorded poses.

use super::{Move, Mover, start_at};
use crate::error::{Result, finite, require};
use crate::math::{Shift, Transform, lerp, rotation};
use crate::scene::{Authority, Component, Jump, NodeId, Scene};
use crate::state::Bulk;
use crate::time::{Stopwatch, Tick};
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Sample(f64, DVec3, DQuat);

/// Plays recorded poses on a node, in its parent's frame. The node starts on the first sample and holds the last.
/// A teleport or a warp moves the rest of the recording with it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trajectory {
    /// With times counted from the first.
    samples: Bulk<Vec<Sample>>,
    played: Stopwatch,
    placement: Shift,
}

impl Trajectory {
    /// Creates a trajectory from pairs of a timestamp in seconds and a pose. Timestamps must not decrease. If several
    /// poses share a timestamp, playback arrives at the first of them and goes on from the last. Scale is not played.
    pub fn new(samples: impl IntoIterator<Item = (f64, Transform)>) -> Result<Self> {
        let mut first = None;
        let sample = |(time, pose): (f64, Transform)| {
            let (time, pose) = (time - *first.get_or_insert(time), pose.checked()?);
            finite(time, "a timestamp").map(|()| Sample(time, pose.position, pose.rotation))
        };
        let samples = Bulk::new(samples.into_iter().map(sample).collect::<Result<Vec<_>>>()?)?;
        let trajectory = Self { samples, played: Stopwatch::default(), placement: Shift::IDENTITY };
        require(trajectory.samples.is_sorted_by(|a, b| a.0 <= b.0), "timestamps", "in order")?;
        trajectory.validate().map(|()| trajectory)
    }

    /// Seconds from the first sample to the last.
    pub fn duration(&self) -> f64 {
        self.samples.last().map_or(0.0, |last| last.0)
    }

    /// The recorded pose at `seconds` after the first sample.
    pub fn pose_at(&self, seconds: f64) -> Transform {
        let next = if seconds > 0.0 { self.samples.partition_point(|sample| sample.0 <= seconds) } else { 0 };
        let (position, rotation) = match (self.samples.get(next.wrapping_sub(1)), self.samples.get(next)) {
            (Some(from), Some(to)) => {
                let share = (seconds - from.0) / (to.0 - from.0);
                (lerp(from.1, to.1, share), rotation::slerp(from.2, to.2, share))
            }
            (Some(end), None) | (None, Some(end)) => (end.1, end.2),
            (None, None) => return Transform::IDENTITY,
        };
        Transform { position, rotation, scale: DVec3::ONE }
    }

    fn placed(&self, seconds: f64) -> Transform {
        let pose = self.pose_at(seconds);
        if self.placement == Shift::IDENTITY { pose } else { self.placement.map(&pose) }
    }
}

impl Component for Trajectory {
    const NAME: &'static str = "trajectory";
    const AUTHORITY: Option<Authority> = Some(Authority::Animation);

    fn validate(&self) -> Result {
        require(!self.samples.is_empty(), "a trajectory", "at least one sample long")
    }

    fn on_attach(scene: &mut Scene, node: NodeId) {
        if let Some(start) = scene.get::<Self>(node).map(|trajectory| trajectory.placed(trajectory.played.seconds())) {
            start_at(scene, node, Authority::Animation, start.position, Some(start.rotation));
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

impl Mover for Trajectory {
    fn advance(&mut self, _: &Transform, tick: Tick) -> Move {
        self.played.tick(tick);
        let (now, reach) = (self.played.seconds(), tick.dt() / 4.0);
        // A difference over half a step is wide enough to pass over the noise of a finer recording.
        let velocity = (self.placed(now + reach).position - self.placed(now - reach).position) / (2.0 * reach);
        let pose = self.placed(now);
        Move {
            position: Some(pose.position),
            rotation: Some(pose.rotation),
            velocity: Some((velocity, DVec3::ZERO)),
            finished: false,
        }
    }
}
