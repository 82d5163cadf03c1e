//! Keeping a view inside bounds.

use super::polygon::{confine_to_polygon, edges};
use super::{Phase, Rig, Stage, WIDESCREEN};
use crate::error::{Result, finite_vector, not_negative, positive, require};
use crate::math::{Ease, IntoVector, Shift, lerp, vector};
use crate::scene::Jump;
use crate::time::Stopwatch;
use glam::{DVec2, DVec3};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Keeps a camera's view inside a box, or inside a polygon in the XY plane. The bounds are a place in the world,
/// so only a warp of the whole scene moves them.
///
/// In a box, an orthographic camera keeps its whole view rectangle inside, and a perspective camera keeps only its
/// position inside. In a polygon, the camera keeps what it sees of the plane z = 0 inside. A view that is too large to
/// fit is centred.
///
/// ```
/// # use evenstep::*;
/// let mut sim = Simulation::new(Rate::hz(50)?);
/// let hero = sim.spawn(Node::new("hero").at([25.0, 1.0, 0.0]))?;
/// let room = Confiner::cuboid([-10.0, 0.5, -10.0], [10.0, 3.0, 10.0]);
/// let camera = sim.spawn(Node::new("camera").with(Follow::new(hero)).with(room))?;
/// sim.step();
/// assert_eq!(sim.transform(camera).map(|local| local.position()), Some([10.0, 1.0, 0.0]));
/// # Ok::<(), evenstep::Error>(())
/// ```
#[doc(alias = "camera bounds")]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Confiner {
    bounds: Bounds,
    aspect: f64,
    placement: Shift,
    /// The rooms that it is easing out of, oldest first.
    #[serde(default)]
    leaving: Vec<Leaving>,
}

/// Earlier bounds, and how far it has eased from them to the next.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Leaving {
    bounds: Bounds,
    placement: Shift,
    seconds: f64,
    elapsed: Stopwatch,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Bounds {
    Cuboid { min: DVec3, max: DVec3 },
    Polygon(Arc<[DVec2]>),
}

impl Confiner {
    /// Creates a confiner to the box with these corners, in the world.
    pub fn cuboid(min: impl IntoVector, max: impl IntoVector) -> Self {
        Self::of(Bounds::Cuboid { min: vector(min), max: vector(max) })
    }

    /// Creates a confiner to a rectangle in the XY plane, such as the limits of a 2D level. It does not limit z.
    pub fn rectangle<T: Into<f64>>(min: [T; 2], max: [T; 2]) -> Self {
        let [min, max] = [min, max].map(|corner| corner.map(T::into));
        Self::cuboid([min[0], min[1], -1e300], [max[0], max[1], 1e300])
    }

    /// Creates a confiner to a polygon in the XY plane. The polygon has 3 to 128 corners, and may be concave.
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

    /// Changes to the bounds of `room`, and eases the view into them over `seconds`. Passing the current bounds changes
    /// nothing, so you can pass the hero's room in every step. A cut ends the easing.
    #[must_use]
    pub fn ease_to(mut self, room: Self, seconds: f64) -> Self {
        /// Past this many rooms at once, the oldest is forgotten.
        const MOST_LEAVING: usize = 16;
        if (&self.bounds, self.placement) != (&room.bounds, room.placement) {
            let bounds = std::mem::replace(&mut self.bounds, room.bounds);
            let placement = std::mem::replace(&mut self.placement, room.placement);
            self.leaving.drain(..(self.leaving.len() + 1).saturating_sub(MOST_LEAVING));
            self.leaving.push(Leaving { bounds, placement, seconds, elapsed: Stopwatch::default() });
        }
        self
    }

    fn of(bounds: Bounds) -> Self {
        Self { bounds, aspect: WIDESCREEN, placement: Shift::IDENTITY, leaving: Vec::new() }
    }

    /// Each easing that is under way goes on from the result of those before it, so one that is interrupted has no kink.
    fn eased(&self, rig: &Rig<'_>) -> DVec3 {
        let within = |bounds: &Bounds, placement| bounds.confined(placement, self.aspect, rig);
        let mut so_far: Option<(DVec3, f64)> = None;
        let ease_on = |so_far: Option<(DVec3, f64)>, to| so_far.map_or(to, |(from, share)| lerp(from, to, share));
        for room in &self.leaving {
            let share = Ease::Smooth.at(room.elapsed.seconds() / room.seconds);
            so_far = Some((ease_on(so_far, within(&room.bounds, &room.placement)), share));
        }
        ease_on(so_far, within(&self.bounds, &self.placement))
    }
}

impl Bounds {
    /// Where the rig's node is kept, if these bounds have been moved by `placement`.
    fn confined(&self, placement: &Shift, aspect: f64, rig: &Rig<'_>) -> DVec3 {
        let (position, rotation, lens) = (rig.at(), rig.facing(), rig.lens());
        let inward = placement.rotation.conjugate();
        let (at, turn) = (inward * (position - placement.affine.translation), inward * rotation);
        let half_view = |depth| ((turn * DVec3::X).abs() * aspect + (turn * DVec3::Y).abs()) * lens.half_height(depth);
        let confined = match self {
            &Bounds::Cuboid { min, max } => {
                let half = half_view(0.0).min(0.5 * (max - min));
                at.max(min + half).min(max - half)
            }
            Bounds::Polygon(corners) => {
                confine_to_polygon(corners, at.truncate(), half_view(at.z.abs()).truncate()).extend(at.z)
            }
        };
        if confined == at { position } else { placement.map_point(confined) }
    }

    fn validate(&self) -> Result {
        match self {
            &Self::Cuboid { min, max } => {
                finite_vector(min, "min").and(finite_vector(max, "max"))?;
                require(min.cmple(max).all(), "min", "at most max")
            }
            Self::Polygon(corners) => {
                require((3..=128).contains(&corners.len()), "polygon", "from 3 to 128 corners")?;
                let area: f64 = edges(corners).map(|[a, b]| a.perp_dot(b)).sum();
                require(area.is_finite() && area != 0.0, "polygon", "finite, with an area")
            }
        }
    }
}

impl Stage for Confiner {
    const NAME: &'static str = "confiner";
    const PHASES: &'static [Phase] = &[Phase::Correct];
    const ORDER: u8 = 10;

    fn apply(&mut self, rig: &mut Rig<'_>) {
        for room in &mut self.leaving {
            room.elapsed.tick(rig.tick);
        }
        if let Some(last_done) = self.leaving.iter().rposition(|room| room.elapsed.seconds() >= room.seconds) {
            self.leaving.drain(..=last_done);
        }
        let confined = self.eased(rig);
        if confined != rig.at() {
            rig.place(confined);
        }
    }

    fn validate(&self) -> Result {
        positive(self.aspect, "aspect").and(self.bounds.validate())?;
        self.leaving.iter().try_for_each(|room| not_negative(room.seconds, "seconds").and(room.bounds.validate()))
    }

    fn reset(&mut self) {
        self.leaving.clear();
    }

    fn warp(&mut self, jump: &Jump) {
        if jump.whole_scene {
            for placement in self.leaving.iter_mut().map(|room| &mut room.placement).chain([&mut self.placement]) {
                *placement = jump.world.after(placement);
            }
        }
    }
}
