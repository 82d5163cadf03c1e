//! The keys of one node, in single precision as glTF has them.

use evenstep::RenderPose;
use glam::{Quat, Vec3};

/// Finite, however large it was.
pub fn narrow(number: f64) -> f32 {
    (number as f32).clamp(f32::MIN, f32::MAX)
}

#[derive(Clone, Copy)]
pub struct Key {
    position: [f32; 3],
    rotation: [f32; 4],
    scale: [f32; 3],
}

impl From<RenderPose> for Key {
    fn from(pose: RenderPose) -> Self {
        Self {
            position: pose.position().map(narrow),
            rotation: pose.rotation().map(narrow),
            scale: pose.scale().map(narrow),
        }
    }
}

impl Key {
    pub const ABSENT: Self = Self { position: [0.0; 3], rotation: [0.0, 0.0, 0.0, 1.0], scale: [0.0; 3] };

    /// Whether a straight blend comes within 1 mm and about 0.5° of it at `share` of the way.
    pub fn is_on_the_way(&self, from: &Self, to: &Self, share: f32) -> bool {
        let (position, straight) =
            (Vec3::from(self.position), Vec3::from(from.position).lerp(to.position.into(), share));
        let turned = Quat::from_array(from.rotation).slerp(Quat::from_array(to.rotation), share);
        let rounding = 4.0 * f32::EPSILON * position.length();
        position.distance(straight) <= 1e-3 + rounding && turned.dot(Quat::from_array(self.rotation)).abs() > 1.0 - 1e-5
    }
}

/// The keys of one property. Their times rise.
pub struct Track<const N: usize> {
    pub times: Vec<f32>,
    pub values: Vec<[f32; N]>,
}

impl<const N: usize> Default for Track<N> {
    fn default() -> Self {
        Self { times: Vec::new(), values: Vec::new() }
    }
}

impl<const N: usize> Track<N> {
    /// Adds a key at `time`, or as soon after the last one as a number can say.
    fn add(&mut self, time: f32, value: [f32; N]) {
        let time = self.times.last().map_or(time, |last| time.max(last.next_up()));
        // A value that stays needs only its first and its last key.
        if self.values.ends_with(&[value, value]) {
            self.times.pop();
            self.values.pop();
        }
        self.times.push(time);
        self.values.push(value);
    }

    /// Holds the last value up to `time`, and has `value` from the instant after.
    fn jump(&mut self, time: f32, value: [f32; N]) {
        let (Some(&last_time), Some(&last)) = (self.times.last(), self.values.last()) else { return };
        if last_time < time {
            self.add(time, last);
        }
        if last != value {
            // The number after 0 is subnormal, which some players take as 0.
            self.add(time.max(1e-6), value);
        }
    }

    pub fn is_constant(&self) -> bool {
        self.values.iter().all(|value| Some(value) == self.values.first())
    }
}

#[derive(Default)]
pub struct Tracks {
    pub position: Track<3>,
    pub rotation: Track<4>,
    pub scale: Track<3>,
}

impl Tracks {
    pub fn add(&mut self, time: f64, key: Key) {
        self.position.add(narrow(time), key.position);
        self.rotation.add(narrow(time), self.near_last(key.rotation));
        self.scale.add(narrow(time), key.scale);
    }

    /// Has the node go on from `key` at `time`, with no streak if it was elsewhere.
    pub fn jump(&mut self, time: f64, key: Key) {
        self.position.jump(narrow(time), key.position);
        self.rotation.jump(narrow(time), self.near_last(key.rotation));
        self.scale.jump(narrow(time), key.scale);
    }

    pub fn leave(&mut self, time: f64, is_blended: bool) {
        if is_blended {
            self.scale.jump(narrow(time), Key::ABSENT.scale);
        } else {
            self.scale.add(narrow(time), Key::ABSENT.scale);
        }
    }

    /// The same rotation, with the sign from which every player blends the short way round.
    fn near_last(&self, rotation: [f32; 4]) -> [f32; 4] {
        let is_far = |&last| Quat::from_array(last).dot(Quat::from_array(rotation)) < 0.0;
        if self.rotation.values.last().is_some_and(is_far) { rotation.map(|part| -part) } else { rotation }
    }

    /// The bytes that its times and values take.
    pub fn bytes(&self) -> usize {
        16 * (self.position.times.len() + self.scale.times.len()) + 20 * self.rotation.times.len()
    }
}
