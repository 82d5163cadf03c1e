//! What a few nodes have beyond a plain blend. Only their blocks pay for it.

use super::layout::FAR;
use crate::error::{Result, finite_vector};
use crate::math::{IntoRotation, IntoVector, Shift, Transform, quaternion, rotation, vector};
use crate::scene::Offset;
use glam::{DQuat, DVec3};

/// A draw-only change to a node's blended local pose, which its children follow.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct Override {
    offset: DVec3,
    turn: DVec3,
    axes: [Option<f64>; 3],
    rotation: Option<DQuat>,
    scale: Option<DVec3>,
}

impl Override {
    /// One that changes nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds to the position, in the parent's frame.
    pub fn offset(self, offset: impl IntoVector) -> Self {
        Self { offset: vector(offset), ..self }
    }

    /// Turns about this vector in the node's own axes, by its length in radians.
    pub fn turn(self, turn: impl IntoVector) -> Self {
        Self { turn: vector(turn), ..self }
    }

    /// Sets the position's x.
    pub fn x(mut self, x: f64) -> Self {
        self.axes[0] = Some(x);
        self
    }

    /// Sets the position's y.
    pub fn y(mut self, y: f64) -> Self {
        self.axes[1] = Some(y);
        self
    }

    /// Sets the position's z: a sort depth, in 2D.
    pub fn z(mut self, z: f64) -> Self {
        self.axes[2] = Some(z);
        self
    }

    /// Sets the rotation.
    pub fn rotation(self, rotation: impl IntoRotation) -> Self {
        Self { rotation: Some(quaternion(rotation)), ..self }
    }

    /// Sets the scale.
    pub fn scale(self, scale: impl IntoVector) -> Self {
        Self { scale: Some(vector(scale)), ..self }
    }

    pub(super) fn checked(self) -> Result<Self> {
        finite_vector(self.offset, "offset").and(finite_vector(self.turn, "turn"))?;
        let set = self.replace(&Transform::IDENTITY).checked()?;
        let checked = Self { rotation: self.rotation.map(|_| set.rotation), ..self };
        checked.apply(&Transform::IDENTITY).checked().map(|_| checked)
    }

    fn replace(&self, pose: &Transform) -> Transform {
        Transform {
            position: DVec3::from_array(std::array::from_fn(|axis| self.axes[axis].unwrap_or(pose.position[axis]))),
            rotation: self.rotation.unwrap_or(pose.rotation),
            scale: self.scale.unwrap_or(pose.scale),
        }
    }

    fn apply(&self, pose: &Transform) -> Transform {
        Offset { position: self.offset, turn: self.turn }.apply(&self.replace(pose), 1.0)
    }
}

/// A cubic blend: a Hermite curve through the two positions.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Curve {
    /// The slope at each end, as travel over the whole step, less the chord.
    bends: [DVec3; 2],
    /// Of the step before, a second: its mean velocity, and the writer's at its end.
    mean_before: Option<DVec3>,
    given_before: Option<DVec3>,
    /// How sharply each of the last three steps bent, in metres a second squared, latest first.
    sharpness: [f64; 3],
    /// The writer's, as travel, for the step being captured.
    pub given: Option<DVec3>,
}

impl Curve {
    /// A step that bends this many times more sharply than those before it has an impact in it. A hand-held camera
    /// sampled at 10 Hz stays under this.
    const IMPACT: f64 = 6.0;

    pub fn capture(&mut self, chord: DVec3, dt: f64) {
        // With no word from the writer, these are the slopes of the parabola through the last three positions.
        let bend = self.mean_before.map_or(DVec3::ZERO, |before| 0.5 * (chord - before * dt));
        let start = self.given_before.filter(|_| self.given.is_some()).map_or(chord - bend, |before| before * dt);
        let end = self.given.unwrap_or(chord + bend);
        (self.mean_before, self.given_before) = (Some(chord / dt), self.given.take().map(|given| given / dt));

        // An impact is drawn straight, since any curve would dip into a sloping floor. One in the middle of a step
        // bends two, so the last step is no guide.
        let ([last, earlier, earliest], sharpness) =
            (self.sharpness, start.distance(chord).max(end.distance(chord)) / (dt * dt));
        let is_smooth = sharpness < Self::IMPACT * earlier.max(earliest);
        self.sharpness = [sharpness, last, earlier];

        // A Hermite cubic whose slopes are from 0 to 3 times its chord is monotone (Fritsch and Carlson), so no axis
        // goes beyond either pose.
        let (least, most) = ((3.0 * chord).min(DVec3::ZERO), (3.0 * chord).max(DVec3::ZERO));
        self.bends =
            if is_smooth { [start, end].map(|slope| slope.max(least).min(most) - chord) } else { [DVec3::ZERO; 2] };
    }

    /// How far the curve is from the straight blend.
    fn bulge(&self, t: f64) -> DVec3 {
        t * (1.0 - t) * ((1.0 - t) * self.bends[0] - t * self.bends[1])
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Layers {
    /// The step's whole turn, where that is too large for the shortest arc.
    pub spin: Option<DVec3>,
    pub curve: Option<Curve>,
    /// A pose that takes the place of the blend, for one frame.
    pub placed: Option<Transform>,
    /// Each a previous and a current value.
    pub shake: Option<[Offset; 2]>,
    pub fade: Option<[Offset; 2]>,
    pub over: Option<Override>,
}

impl Layers {
    pub fn is_empty(&self) -> bool {
        let Self { spin, curve, placed, shake, fade, over } = self;
        spin.is_none() && curve.is_none() && placed.is_none() && shake.is_none() && fade.is_none() && over.is_none()
    }

    /// Whether what is laid over the pose moves it too far for `f32`.
    pub fn is_far(&self) -> bool {
        self.lay_over(Transform::IDENTITY, 0.0, 0.0).position.abs().max_element() > FAR
    }

    /// The pose between two captures, before anything is laid over it.
    pub fn blend(&self, from: &Transform, to: &Transform, t: f64) -> Transform {
        let mut pose = from.blend(to, t);
        if let Some(spin) = self.spin.filter(|_| t < 1.0) {
            // The spin gives the turns, and what it misses the current pose by is spread over the step.
            let miss = rotation::between(rotation::exp(spin) * from.rotation, to.rotation);
            pose.rotation = rotation::exp(miss * t) * rotation::exp(spin * t) * from.rotation;
        }
        pose.position += self.curve.map_or(DVec3::ZERO, |curve| curve.bulge(t));
        pose
    }

    pub fn lay_over(&self, blended: Transform, t: f64, shake_scale: f64) -> Transform {
        let mut pose = self.placed.unwrap_or(blended);
        for (pair, share) in [(self.fade, 1.0), (self.shake, shake_scale)] {
            pose = pair.map_or(pose, |[from, to]| from.blend(&to, t).apply(&pose, share));
        }
        self.over.map_or(pose, |over| over.apply(&pose))
    }

    /// Forgets how the node was moving.
    pub fn cut(&mut self) {
        (self.spin, self.fade, self.curve) = (None, None, self.curve.map(|_| Curve::default()));
    }

    /// Follows a change of the frame that the node's motion is given in.
    pub fn shift(&mut self, shift: &Shift) {
        let map = |vector: DVec3| shift.map_vector(vector);
        self.spin = self.spin.map(|spin| shift.rotation * spin);
        if let Some(curve) = &mut self.curve {
            curve.bends = curve.bends.map(map);
            (curve.mean_before, curve.given_before) = (curve.mean_before.map(map), curve.given_before.map(map));
        }
        for offset in self.shake.iter_mut().chain(&mut self.fade).flatten() {
            offset.position = map(offset.position);
        }
    }
}
