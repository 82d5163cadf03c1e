//! Keeping a view inside bounds.

use super::{Lens, Phase, Rig, Stage, WIDESCREEN};
use crate::error::{Result, finite_vector, positive, require};
use crate::math::{IntoVector, Shift, vector};
use crate::scene::Jump;
use glam::{DQuat, DVec2, DVec3};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Keeps a camera's view inside a box, or inside a polygon in the XY plane. The bounds are a place in the world,
/// so only a warp of the whole scene moves them.
///
/// In a box, the view of an orthographic lens is its rectangle, and that of a perspective one is the camera itself.
/// In a polygon, it is what the lens sees of the plane z = 0. A view too large to fit is centred.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Confiner {
    bounds: Bounds,
    aspect: f64,
    placement: Shift,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Bounds {
    Cuboid { min: DVec3, max: DVec3 },
    Polygon(Arc<[DVec2]>),
}

impl Confiner {
    /// A box with these corners.
    pub fn cuboid(min: impl IntoVector, max: impl IntoVector) -> Self {
        Self::of(Bounds::Cuboid { min: vector(min), max: vector(max) })
    }

    /// The limits of a 2D level.
    pub fn rectangle<T: Into<f64>>(min: [T; 2], max: [T; 2]) -> Self {
        let [min, max] = [min, max].map(|corner| corner.map(T::into));
        Self::cuboid([min[0], min[1], -1e300], [max[0], max[1], 1e300])
    }

    /// A polygon of 3 to 128 corners, which may be concave.
    pub fn polygon<T: Into<f64>>(corners: impl IntoIterator<Item = [T; 2]>) -> Self {
        Self::of(Bounds::Polygon(corners.into_iter().map(|[x, y]| DVec2::new(x.into(), y.into())).collect()))
    }

    /// Sets the screen's width over its height, which is 16/9 by default.
    #[must_use]
    pub fn aspect(self, aspect: f64) -> Self {
        Self { aspect, ..self }
    }

    /// The screen's width over its height.
    pub fn get_aspect(&self) -> f64 {
        self.aspect
    }

    fn confined(&self, position: DVec3, rotation: DQuat, lens: &Lens) -> DVec3 {
        let inward = self.placement.rotation.conjugate();
        let (at, turn) = (inward * (position - self.placement.affine.translation), inward * rotation);
        let half_view =
            |depth| ((turn * DVec3::X).abs() * self.aspect + (turn * DVec3::Y).abs()) * lens.half_height(depth);
        let confined = match &self.bounds {
            &Bounds::Cuboid { min, max } => {
                let half = half_view(0.0).min(0.5 * (max - min));
                at.max(min + half).min(max - half)
            }
            Bounds::Polygon(corners) => {
                confine_to_polygon(corners, at.truncate(), half_view(at.z.abs()).truncate()).extend(at.z)
            }
        };
        if confined == at { position } else { self.placement.map_point(confined) }
    }

    fn of(bounds: Bounds) -> Self {
        Self { bounds, aspect: WIDESCREEN, placement: Shift::IDENTITY }
    }
}

type Segment = [DVec2; 2];

fn edges(corners: &[DVec2]) -> impl Iterator<Item = Segment> + Clone {
    (0..corners.len()).map(|at| [corners[at], corners[(at + 1) % corners.len()]])
}

/// Whether a rectangle of half size `half` at `centre` is inside the polygon. It may touch the edges.
fn fits(corners: &[DVec2], centre: DVec2, half: DVec2) -> bool {
    let slack = 1e-9 * (1.0 + centre.abs().max_element());
    let cuts_in = |[a, b]: Segment| {
        let (middle, along) = (0.5 * (a + b) - centre, 0.5 * (b - a));
        let across = along.perp().normalize_or_zero();
        (middle.abs() + slack).cmplt(half + along.abs()).all()
            && middle.dot(across).abs() + slack < half.dot(across.abs())
    };
    let crosses_ray = |&[a, b]: &Segment| {
        (a.y > centre.y) != (b.y > centre.y) && centre.x < a.x + (centre.y - a.y) / (b.y - a.y) * (b.x - a.x)
    };
    !edges(corners).any(cuts_in) && edges(corners).filter(crosses_ray).count() % 2 == 1
}

/// The nearest place at which the rectangle fits. There it touches the polygon, so its centre is on a *contact*: an
/// edge moved by a corner of the rectangle, or a side of the rectangle set on a corner of the polygon. It is either
/// the nearest point of one contact, or where two cross.
fn nearest_fit(corners: &[DVec2], centre: DVec2, half: DVec2) -> Option<DVec2> {
    let signs = [DVec2::new(1.0, 1.0), DVec2::new(-1.0, 1.0), DVec2::new(-1.0, -1.0), DVec2::new(1.0, -1.0)];
    let contacts = edges(corners).flat_map(|[a, b]| {
        let outer = half * (b - a).perp().signum();
        let sides = (0..4).map(move |side| [a + half * signs[side], a + half * signs[(side + 1) % 4]]);
        [[a + outer, b + outer], [a - outer, b - outer]].into_iter().chain(sides)
    });
    let closest = |[a, b]: Segment| {
        a + (b - a) * ((centre - a).dot(b - a) / (b - a).length_squared().max(1e-300)).clamp(0.0, 1.0)
    };
    let (mut best, mut distance) = (None, f64::INFINITY);
    let mut offer = |place: DVec2, distance: &mut f64| {
        if place.distance(centre) < *distance && fits(corners, place, half) {
            (best, *distance) = (Some(place), place.distance(centre));
        }
    };
    contacts.clone().for_each(|contact| offer(closest(contact), &mut distance));
    for (count, [a, b]) in contacts.clone().enumerate() {
        if closest([a, b]).distance(centre) >= distance {
            continue;
        }
        for [c, d] in contacts.clone().take(count) {
            let share = (c - a).perp_dot(d - c) / (b - a).perp_dot(d - c);
            if (0.0..=1.0).contains(&share) {
                offer(a + (b - a) * share, &mut distance);
            }
        }
    }
    best
}

fn confine_to_polygon(corners: &[DVec2], centre: DVec2, half: DVec2) -> DVec2 {
    // With no size at all, a place on an edge would be neither in nor out.
    let half = half.max(DVec2::splat(1e-6));
    if fits(corners, centre, half) {
        return centre;
    }
    nearest_fit(corners, centre, half).unwrap_or_else(|| {
        // The largest part of the view that does fit is kept inside.
        let (mut best, mut fitting, mut too_large) = (centre, 0.0, 1.0);
        for _ in 0..12 {
            let share = 0.5 * (fitting + too_large);
            match nearest_fit(corners, centre, half * share) {
                Some(place) => (best, fitting) = (place, share),
                None => too_large = share,
            }
        }
        best
    })
}

impl Stage for Confiner {
    const NAME: &'static str = "confiner";
    const PHASES: &'static [Phase] = &[Phase::Correct];
    const ORDER: u8 = 10;

    fn apply(&mut self, rig: &mut Rig<'_>) {
        let confined = self.confined(rig.at(), rig.facing(), &rig.lens());
        if confined != rig.at() {
            rig.place(confined);
        }
    }

    fn validate(&self) -> Result {
        positive(self.aspect, "aspect")?;
        match &self.bounds {
            &Bounds::Cuboid { min, max } => {
                finite_vector(min, "min").and(finite_vector(max, "max"))?;
                require(min.cmple(max).all(), "min", "at most max")
            }
            Bounds::Polygon(corners) => {
                require((3..=128).contains(&corners.len()), "polygon", "from 3 to 128 corners")?;
                let area: f64 = edges(corners).map(|[a, b]| a.perp_dot(b)).sum();
                require(area.is_finite() && area != 0.0, "polygon", "finite, with an area")
            }
        }
    }

    fn warp(&mut self, jump: &Jump) {
        if jump.whole_scene {
            self.placement = jump.world.after(&self.placement);
        }
    }
}
