//! A director's blend from one view to another.

use super::{Lens, Rig, Shot, Target};
use crate::math::{Ease, lerp, rotation, wrap_angle};
use crate::scene::{Jump, NodeId, Offset};
use crate::time::Stopwatch;
use glam::{DQuat, DVec2, DVec3};
use serde::{Deserialize, Serialize};

/// How a [`Director`](crate::Director) goes from one shot to another.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transition {
    seconds: f64,
    ease: Ease,
    around: bool,
}

impl Transition {
    /// Changes shots at once, with no blend.
    pub const CUT: Self = Self { seconds: 0.0, ease: Ease::Linear, around: false };

    /// Creates a linear blend of position, rotation and lens that takes `seconds`. With 0 it is a cut.
    pub fn over(seconds: f64) -> Self {
        Self { seconds, ..Self::CUT }
    }

    /// Sets the ease, which is linear by default.
    #[must_use]
    pub fn ease(self, ease: Ease) -> Self {
        Self { ease, ..self }
    }

    /// Makes the camera circle the target and not pass through it, if both shots have the same target.
    #[must_use]
    pub fn around_target(self) -> Self {
        Self { around: true, ..self }
    }

    /// The length of the transition, in seconds. It is 0 for a cut.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }
}

/// What a shot shows.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct View {
    pub position: DVec3,
    pub rotation: DQuat,
    pub lens: Lens,
    /// With its position in the world's axes.
    pub shake: Offset,
    pub target: Target,
}

impl View {
    pub fn of(rig: &Rig<'_>, shot: NodeId) -> Option<Self> {
        let (pose, scene) = (rig.view_of(shot)?, rig.scene());
        let [position, turn] = rig.shake_of(shot).map(DVec3::from_array);
        Some(Self {
            position: pose.position,
            rotation: pose.rotation,
            lens: scene.get(shot).copied().unwrap_or_default(),
            shake: Offset { position, turn },
            target: Shot::subject(scene, shot),
        })
    }

    pub fn warp(&mut self, jump: &Jump) {
        self.position = jump.world.map_point(self.position);
        self.rotation = jump.world.map_rotation(self.rotation);
        self.shake.position = jump.world.map_vector(self.shake.position);
        self.target.warp(jump);
    }
}

/// The way round that a blend is turning, which is kept so that it cannot flip half way.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Way {
    yaw: f64,
    tilt: DVec3,
}

impl Way {
    /// Blends the headings about +Y, and apart from that what is left of each rotation. Between two rotations with a
    /// level horizon, what is left is a pitch, so the horizon stays level.
    fn turn(&mut self, from: DQuat, to: DQuat, t: f64) -> DQuat {
        // Upside down, a rotation has no heading of its own.
        let heading = |q: DQuat| (q.y * q.y + q.w * q.w > 1e-12).then(|| 2.0 * libm::atan2(q.y, q.w));
        let start = heading(from).or(heading(to)).unwrap_or(0.0);
        let end = heading(to).unwrap_or(start);
        let (first, last) = (DQuat::from_rotation_y(-start) * from, DQuat::from_rotation_y(-end) * to);
        self.yaw += wrap_angle(end - start - self.yaw);
        self.tilt = rotation::same_way_round(rotation::between(first, last), self.tilt);
        DQuat::from_rotation_y(start + self.yaw * t) * rotation::exp(self.tilt * t) * first
    }
}

/// A blend away from one shot.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Blending {
    transition: Transition,
    /// The shot that is being left, which keeps moving. Without one, `view` is held.
    pub shot: Option<NodeId>,
    pub view: View,
    pub elapsed: Stopwatch,
    /// The way round the target.
    swing: f64,
    #[serde(default)]
    way: Way,
}

impl Blending {
    pub fn new(transition: Transition, shot: Option<NodeId>, view: View) -> Self {
        Self { transition, shot, view, elapsed: Stopwatch::default(), swing: 0.0, way: Way::default() }
    }

    pub fn is_over(&self) -> bool {
        self.elapsed.seconds() / self.transition.seconds >= 1.0 - 1e-12
    }

    /// How much of the view is that of the shot that it goes to, from 0 to 1.
    pub fn progress(&self) -> f64 {
        self.transition.ease.at(self.elapsed.seconds() / self.transition.seconds)
    }

    /// Brings the view of the shot that is being left up to date.
    pub fn follow_shot(&mut self, rig: &Rig<'_>) {
        self.view = self.shot.and_then(|shot| View::of(rig, shot)).unwrap_or(self.view);
    }

    /// The view part of the way from `from` to `to`. `axes` are those whose +Y is up.
    pub fn mix(&mut self, rig: &Rig<'_>, axes: DQuat, from: View, to: View) -> View {
        let t = self.progress();
        let mut view = View {
            position: lerp(from.position, to.position, t),
            rotation: from.rotation,
            lens: from.lens.blend(to.lens, t),
            shake: from.shake.blend(&to.shake, t),
            target: if from.target == to.target { to.target } else { Target::None },
        };
        let Some(centre) = rig.pose_of(view.target).filter(|_| self.transition.around).map(|pose| pose.position) else {
            view.rotation = axes * self.way.turn(axes.conjugate() * from.rotation, axes.conjugate() * to.rotation, t);
            return view;
        };
        // Each view is taken apart into its place on an orbit, and how it is turned from facing the centre's way.
        let [start, end] = [from, to].map(|view| {
            let arm = axes.conjugate() * (view.position - centre);
            let angles = DVec2::new(libm::atan2(arm.x, arm.z), libm::atan2(arm.y, arm.with_y(0.0).length()));
            let rotation = DQuat::from_rotation_y(-angles.x) * axes.conjugate() * view.rotation;
            Place { angles, distance: arm.length(), rotation }
        });
        self.swing += wrap_angle(end.angles.x - start.angles.x - self.swing);
        let (yaw, pitch) = (start.angles.x + self.swing * t, lerp(start.angles.y, end.angles.y, t));
        let arm = axes * rotation::yaw_pitch(yaw, -pitch) * DVec3::Z;
        view.position = centre + arm * lerp(start.distance, end.distance, t);
        view.rotation = axes * DQuat::from_rotation_y(yaw) * self.way.turn(start.rotation, end.rotation, t);
        view
    }
}

/// A view's place on an orbit.
struct Place {
    angles: DVec2,
    distance: f64,
    /// Without the orbit's yaw.
    rotation: DQuat,
}
