//! The cubic blend.

use crate::math::Shift;
use glam::{DQuat, DVec3};

/// A cubic blend: a Hermite curve through the two positions.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Curve {
    /// The slope at each end, as travel over the whole step, less the chord.
    bends: [DVec3; 2],
    /// The mean velocity over the previous step, and the writer's velocity at its end, in m/s.
    mean_before: Option<DVec3>,
    given_before: Option<DVec3>,
    /// How sharply each of the last three steps bent, in metres a second squared, latest first.
    sharpness: [f64; 3],
    /// The writer's velocity at the end of the step being captured, times its length.
    pub given: Option<DVec3>,
    /// What warps have made of the parent's axes, along which the curve never overshoots.
    warped: Option<DQuat>,
}

impl Curve {
    /// A step that bends this many times more sharply than those before it has an impact in it. A hand-held camera
    /// sampled at 10 Hz stays under this.
    const IMPACT: f64 = 6.0;
    /// A step that strays less than this from a straight line, in metres, is straight but for rounding.
    const STRAIGHT: f64 = 1e-10;

    pub fn capture(&mut self, chord: DVec3, dt: f64) {
        // With no word from the writer, these are the slopes of the parabola through the last three positions.
        let bend = self.mean_before.map_or(DVec3::ZERO, |before| 0.5 * (chord - before * dt));
        let start = self.given_before.filter(|_| self.given.is_some()).map_or(chord - bend, |before| before * dt);
        let end = self.given.unwrap_or(chord + bend);
        self.mean_before = Some(chord / dt);
        self.given_before = self.given.take().map(|given| given / dt);

        // An impact is drawn straight, since any curve would dip into a sloping floor. One in the middle of a step
        // bends two, so the last step is no guide.
        let [last, earlier, earliest] = self.sharpness;
        let sharpness = start.distance(chord).max(end.distance(chord)) / (dt * dt);
        let is_smooth = sharpness < Self::IMPACT * earlier.max(earliest).max(Self::STRAIGHT / (dt * dt));
        self.sharpness = [sharpness, last, earlier];

        // A Hermite cubic whose slopes are from 0 to 3 times its chord is monotone (Fritsch and Carlson), so no axis
        // goes beyond either pose.
        let axes = self.warped.unwrap_or_default();
        let along = axes.conjugate() * chord;
        let (least, most) = ((3.0 * along).min(DVec3::ZERO), (3.0 * along).max(DVec3::ZERO));
        let bend = |slope: DVec3| axes * ((axes.conjugate() * slope).max(least).min(most) - along);
        self.bends = if is_smooth { [start, end].map(bend) } else { [DVec3::ZERO; 2] };
    }

    /// A curve that draws one step as another has, and remembers nothing.
    pub fn with_bends(bends: [DVec3; 2]) -> Self {
        Self { bends, ..Self::default() }
    }

    /// `None` if the step is drawn straight.
    pub fn bends(&self) -> Option<[DVec3; 2]> {
        Some(self.bends).filter(|bends| *bends != [DVec3::ZERO; 2] && bends.iter().all(|bend| bend.is_finite()))
    }

    /// How far the curve is from the straight blend.
    pub fn bulge(&self, t: f64) -> DVec3 {
        t * (1.0 - t) * ((1.0 - t) * self.bends[0] - t * self.bends[1])
    }

    /// Has one axis of this step drawn straight.
    pub fn straighten(&mut self, axis: usize) {
        for bend in &mut self.bends {
            bend[axis] = 0.0;
        }
    }

    /// The same curve, with no memory of how the node was moving.
    pub fn after_cut(&self) -> Self {
        Self { warped: self.warped, ..Self::default() }
    }

    /// Follows a change of the frame that the node's motion is given in.
    pub fn shift(&mut self, shift: &Shift) {
        let map = |vector: DVec3| shift.map_vector(vector);
        self.bends = self.bends.map(map);
        self.mean_before = self.mean_before.map(map);
        self.given_before = self.given_before.map(map);
    }

    pub fn turn_axes(&mut self, warp: &Shift) {
        self.warped = Some(warp.map_rotation(self.warped.unwrap_or_default()));
    }
}
