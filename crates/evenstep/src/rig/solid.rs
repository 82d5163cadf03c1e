//! Boxes that cameras may not enter, and the queries over every kind of solid.

use super::{Group, Stage, Surroundings};
use crate::error::{Result, require};
use crate::math::{IntoVector, World, vector};
use crate::scene::{Ball, Bounds, Component, LayerSet, NodeId, Scene, Solids};
use glam::{DMat3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

/// A box that cameras with an [`Avoid`](crate::Avoid) may not enter. It is turned and scaled with its node. If a parent
/// shears the box, its bounding box is used.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Solid {
    half_extents: DVec3,
    #[serde(default)]
    layers: LayerSet,
}

impl Solid {
    /// Creates a box that reaches `half_extents` metres from its node, both ways along each axis.
    pub fn cuboid(half_extents: impl IntoVector) -> Self {
        Self { half_extents: vector(half_extents), layers: LayerSet::ALL }
    }

    /// Sets the layers that it is on, as bits, for [`Avoid::mask`](crate::Avoid::mask). By default it is on all.
    #[must_use]
    pub fn layers(self, layers: u32) -> Self {
        Self { layers: LayerSet(layers), ..self }
    }

    /// The layers that the box is on, as bits.
    pub fn get_layers(&self) -> u32 {
        self.layers.0
    }

    /// Half the box's size along each axis, before its node's scale is applied.
    pub fn half_extents(&self) -> [f64; 3] {
        self.half_extents.to_array()
    }
}

impl Component for Solid {
    const NAME: &'static str = "solid";

    fn validate(&self) -> Result {
        require(
            self.half_extents.is_finite() && self.half_extents.min_element() >= 0.0,
            "half_extents",
            "finite and at least 0",
        )
    }
}

/// A [`Solid`] in the world.
pub(super) struct PlacedBox {
    centre: DVec3,
    half: DVec3,
    /// From the world's axes to its own.
    inward: DQuat,
}

impl PlacedBox {
    pub fn new(solid: &Solid, world: &World) -> Self {
        // A parent's uneven scale stretches a turned box along other axes than its own, and may shear it.
        let edges = world.affine.matrix3 * DMat3::from_diagonal(solid.half_extents);
        let inward = world.rotation.conjugate();
        let half = [edges.x_axis, edges.y_axis, edges.z_axis].into_iter().map(|edge| (inward * edge).abs()).sum();
        Self { centre: world.position(), half, inward }
    }

    pub fn bounds(&self) -> Bounds {
        padded(self.centre, self.centre, DMat3::from_quat(self.inward.conjugate()).abs() * self.half)
    }

    fn local_point(&self, point: DVec3) -> DVec3 {
        self.inward * (point - self.centre)
    }
}

/// What is within `reach` of the line from `a` to `b`, with far more to spare than rounding needs.
fn padded(a: DVec3, b: DVec3, reach: DVec3) -> Bounds {
    // A sum keeps a NaN, which `min` and `max` would drop.
    let spare = 1e-6 * (1.0 + reach.element_sum()) + 1e-9 * (a.abs() + b.abs()).element_sum();
    Bounds { min: a.min(b) - reach - spare, max: a.max(b) + reach + spare }
}

/// From the nearest point of a box at the origin to `point`.
fn outside(half: DVec3, point: DVec3) -> DVec3 {
    point - point.max(-half).min(half)
}

/// The distance from a box is convex along a line, so Newton's method closes on the first touch from the near side
/// and never passes it. It takes one round for a face, and a few for an edge or a corner.
fn cast_at_box(half: DVec3, from: DVec3, radius: f64, direction: DVec3, reach: f64) -> Option<f64> {
    const TOUCHING: f64 = 1e-9;
    if outside(half, from) == DVec3::ZERO {
        // A target that stands on a floor, or has sunk a little into it, is on the nearest face. One that is deep
        // inside has no free place to be pulled to.
        let depths = half - from.abs();
        let face = depths.min_position();
        return (depths[face] <= radius + TOUCHING && direction[face] * from[face].signum() < -TOUCHING).then_some(0.0);
    }
    let mut travelled = 0.0;
    for _ in 0..48 {
        let away = outside(half, from + direction * travelled);
        let (gap, closing) = (away.length() - radius, -away.normalize_or_zero().dot(direction));
        if gap <= TOUCHING {
            return (travelled > 0.0 || closing > TOUCHING).then_some(travelled);
        }
        travelled += gap / closing;
        if closing <= 0.0 || travelled > reach {
            return None;
        }
    }
    Some(travelled)
}

/// Every solid there is for one camera: the scene's boxes, its resources', and those that the game has lent.
pub(super) struct AllSolids<'a> {
    pub scene: &'a Scene,
    pub around: Surroundings<'a>,
    /// The solids in the subtrees of these two are left out. With no target, so are those of the camera's group.
    pub camera: NodeId,
    pub target: Option<NodeId>,
    pub mask: LayerSet,
}

impl AllSolids<'_> {
    fn ignores(&self, node: NodeId) -> bool {
        let holds_node = |root| self.scene.is_within(node, root);
        let is_framed = match self.target {
            Some(target) => holds_node(target),
            None => self.scene.get::<Group>(self.camera).is_some_and(|group| group.follows(&holds_node)),
        };
        is_framed || holds_node(self.camera) || !self.scene.is_in_sight(node.slot)
    }

    /// Visits at least the boxes that the ball meets on its way to `end`.
    fn each_box(&self, ball: &Ball<'_>, end: DVec3, mut visit: impl FnMut(PlacedBox)) {
        let Self { scene, around, .. } = *self;
        let Some(solids) = scene.store::<Solid>().filter(|solids| !solids.is_empty()) else { return };
        let mut visit = |node: NodeId| {
            if let Some(solid) = solids.get(node.slot).filter(|solid| ball.sees(solid.layers.0) && !ball.ignores(node))
            {
                visit(PlacedBox::new(solid, &around.world(scene, node)));
            }
        };
        let bounds = padded(ball.centre, end, DVec3::splat(ball.radius.abs()));
        if !around.boxes.is_some_and(|boxes| boxes.search(scene, around, &bounds, &mut visit)) {
            solids.slots().iter().filter_map(|&slot| scene.tree().id(slot)).for_each(visit);
        }
    }

    fn others(&self) -> impl Iterator<Item = &dyn Solids> {
        self.scene.resource_solids().chain(self.around.solids)
    }

    /// As [`Solids::cast`].
    pub fn cast(&self, centre: DVec3, radius: f64, direction: DVec3, reach: f64) -> Option<f64> {
        let ball = &Ball { centre, radius, mask: self.mask, ignored: &|node| self.ignores(node) };
        let mut nearest = None;
        let mut note = |hit: Option<f64>| {
            nearest = hit.filter(|hit| !hit.is_nan()).into_iter().chain(nearest).min_by(f64::total_cmp);
        };
        self.each_box(ball, centre + direction * reach, |placed| {
            note(cast_at_box(placed.half, placed.local_point(centre), radius, placed.inward * direction, reach));
        });
        self.others().for_each(|solids| note(solids.cast(ball, direction.to_array(), reach)));
        nearest
    }

    /// As [`Solids::overlaps`].
    pub fn overlaps(&self, centre: DVec3, radius: f64) -> bool {
        let ball = &Ball { centre, radius, mask: self.mask, ignored: &|node| self.ignores(node) };
        let mut is_in_box = false;
        self.each_box(ball, centre, |placed| {
            let (half, centre) = (placed.half, placed.local_point(centre));
            is_in_box |= outside(half, centre).length() < radius || centre.abs().cmplt(half).all();
        });
        is_in_box || self.others().any(|solids| solids.overlaps(ball))
    }
}
