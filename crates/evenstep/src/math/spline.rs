//! Smooth curves through points.

use super::{IntoVector, clamp, lerp, vector};
use crate::error::{Result, require};
use glam::DVec3;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Each span's length is tabled in this many pieces.
const PIECES: usize = 8;

/// A smooth curve through points, measured by distance along it. Cloning it is cheap.
///
/// It is a centripetal Catmull-Rom spline, which has no cusps or loops within a span.
///
/// ```
/// # use evenstep::*;
/// let path = Spline::through([[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [8.0, 0.0, 0.0]])?;
/// assert!((path.length() - 8.0).abs() < 1e-9);
/// let [x, _, _] = path.point_at(3.0);
/// assert!((x - 3.0).abs() < 1e-9);
/// # Ok::<(), evenstep::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "Points", try_from = "Points")]
pub struct Spline(Arc<Curve>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Points {
    points: Arc<[DVec3]>,
    closed: bool,
}

#[derive(Debug)]
struct Curve {
    source: Points,
    /// Coefficients of `1, u, u², u³`.
    spans: Vec<[DVec3; 4]>,
    /// The distance at the start of each piece, and at the end of the last.
    distances: Vec<f64>,
}

impl From<Spline> for Points {
    fn from(spline: Spline) -> Self {
        spline.0.source.clone()
    }
}

impl TryFrom<Points> for Spline {
    type Error = crate::Error;

    fn try_from(source: Points) -> Result<Self> {
        let (points, count) = (&source.points, source.points.len());
        require(points.iter().all(|point| point.abs().cmplt(DVec3::splat(1e100)).all()), "points", "finite")?;
        require(count >= 2 + usize::from(source.closed), "points", "at least two different ones, or three for a loop")?;
        let point = |at: isize| match at {
            _ if source.closed => points[at.rem_euclid(count as isize) as usize],
            -1 => 2.0 * points[0] - points[1],
            _ if at as usize == count => 2.0 * points[count - 1] - points[count - 2],
            _ => points[at as usize],
        };
        let spans: Vec<_> = (0..(count - usize::from(!source.closed)) as isize)
            .map(|at| span([point(at - 1), point(at), point(at + 1), point(at + 2)]))
            .collect();
        let mut distances = vec![0.0];
        let mut total = 0.0;
        for (span, piece) in spans.iter().flat_map(|span| (0..PIECES).map(move |piece| (span, piece))) {
            total += arc_length(span, piece as f64 / PIECES as f64, (piece + 1) as f64 / PIECES as f64);
            distances.push(total);
        }
        require(total.is_finite() && total > 0.0, "points", "different from their neighbours")?;
        Ok(Self(Arc::new(Curve { source, spans, distances })))
    }
}

fn span([before, from, to, after]: [DVec3; 4]) -> [DVec3; 4] {
    let knot = |a: DVec3, b: DVec3| a.distance(b).sqrt();
    let (early, own, late) = (knot(before, from), knot(from, to), knot(to, after));
    let chord = to - from;
    let start = chord + own * ((from - before) / early - (to - before) / (early + own));
    let end = chord + own * ((after - to) / late - (after - from) / (own + late));
    [from, start, 3.0 * chord - 2.0 * start - end, start + end - 2.0 * chord]
}

fn slope([_, b, c, d]: &[DVec3; 4], u: f64) -> DVec3 {
    *b + u * (2.0 * *c + 3.0 * u * *d)
}

/// Three-point Gauss-Legendre quadrature of the speed.
fn arc_length(span: &[DVec3; 4], from: f64, to: f64) -> f64 {
    let (middle, half) = (0.5 * (from + to), 0.5 * (to - from));
    let speed = |x: f64| slope(span, middle + half * x).length();
    let side = 0.6f64.sqrt();
    half * (8.0 * speed(0.0) + 5.0 * (speed(-side) + speed(side))) / 9.0
}

impl Spline {
    /// Creates an open curve from the first point to the last. It needs at least two different points.
    pub fn through(points: impl IntoIterator<Item = impl IntoVector>) -> Result<Self> {
        Self::new(points.into_iter().map(vector).collect(), false)
    }

    /// Creates a closed curve through every point and back to the first. It needs at least three points.
    pub fn looped(points: impl IntoIterator<Item = impl IntoVector>) -> Result<Self> {
        Self::new(points.into_iter().map(vector).collect(), true)
    }

    fn new(mut points: Vec<DVec3>, closed: bool) -> Result<Self> {
        points.dedup();
        if closed && points.first() == points.last() {
            points.pop();
        }
        Points { points: points.into(), closed }.try_into()
    }

    /// The length of the whole curve, in metres.
    pub fn length(&self) -> f64 {
        self.0.distances[self.0.distances.len() - 1]
    }

    /// Returns the point `distance` metres along the curve. A loop wraps round, and an open curve stops at its ends.
    pub fn point_at(&self, distance: f64) -> [f64; 3] {
        self.sample(distance).0.to_array()
    }

    pub(crate) fn is_looped(&self) -> bool {
        self.0.source.closed
    }

    /// The same place, as a distance from 0 to the length.
    pub(crate) fn confine(&self, distance: f64) -> f64 {
        if self.is_looped() { distance.rem_euclid(self.length()) } else { clamp(distance, 0.0, self.length()) }
    }

    /// The distances that part the curve into nearly straight pieces.
    pub(crate) fn stations(&self) -> &[f64] {
        &self.0.distances
    }

    /// The point and the unit tangent.
    pub(crate) fn sample(&self, distance: f64) -> (DVec3, DVec3) {
        let (distances, distance) = (self.stations(), self.confine(distance));
        let piece = distances.partition_point(|&start| start <= distance).clamp(1, distances.len() - 1) - 1;
        let span = &self.0.spans[piece / PIECES];
        let from = (piece % PIECES) as f64 / PIECES as f64;
        let to = from + 1.0 / PIECES as f64;
        let wanted = distance - distances[piece];
        let mut u = lerp(from, to, wanted / (distances[piece + 1] - distances[piece]).max(f64::MIN_POSITIVE));
        // Newton's method on the arc length. The first guess is within a few percent, so three rounds are plenty.
        for _ in 0..3 {
            let speed = slope(span, u).length().max(f64::MIN_POSITIVE);
            u = clamp(u - (arc_length(span, from, u) - wanted) / speed, from, to);
        }
        (span[0] + u * (span[1] + u * (span[2] + u * span[3])), slope(span, u).normalize_or_zero())
    }
}
