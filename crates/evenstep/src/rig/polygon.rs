//! Fitting a rectangle into a polygon.

use glam::DVec2;

type Segment = [DVec2; 2];

pub(super) fn edges(corners: &[DVec2]) -> impl Iterator<Item = Segment> + Clone {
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

pub(super) fn confine_to_polygon(corners: &[DVec2], centre: DVec2, half: DVec2) -> DVec2 {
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
