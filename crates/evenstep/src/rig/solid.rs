//! Boxes that cameras may not enter, and the queries over every kind of solid.

use super::Surroundings;
use crate::error::{Result, require};
use crate::math::{IntoVector, vector};
use crate::scene::{Ball, Component, NodeId, Scene, Solids};
use glam::{DMat3, DVec3};
use serde::{Deserialize, Serialize};

/// A box that cameras with an [`Avoid`](crate::Avoid) may not enter. It is turned and scaled with its node.
/// One that a parent has sheared counts as the box round it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Solid {
    half_extents: DVec3,
}

impl Solid {
    /// A box that reaches this far from its node along each axis.
    pub fn cuboid(half_extents: impl IntoVector) -> Self {
        Self { half_extents: vector(half_extents) }
    }

    /// How far it reaches along each axis, before its node's scale.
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
    /// The solids in the subtrees of these two are left out.
    pub camera: NodeId,
    pub target: Option<NodeId>,
}

impl AllSolids<'_> {
    fn ignores(&self, node: NodeId) -> bool {
        let is_own =
            [self.target, Some(self.camera)].into_iter().flatten().any(|root| self.scene.is_within(node, root));
        is_own || !self.scene.is_in_sight(node.slot)
    }

    /// Each box's half extents, and the turn and the ball's centre in its frame.
    fn boxes(&self, ball: &Ball<'_>) -> impl Iterator<Item = (DVec3, glam::DQuat, DVec3)> {
        self.scene.iter::<Solid>().filter(|&(node, _)| !ball.ignores(node)).map(|(node, solid)| {
            let world = self.around.world(self.scene, node);
            // A parent's uneven scale stretches a turned box along other axes than its own, and may shear it.
            let edges = world.affine.matrix3 * DMat3::from_diagonal(solid.half_extents);
            let inward = world.rotation.conjugate();
            let half = [edges.x_axis, edges.y_axis, edges.z_axis].into_iter().map(|edge| (inward * edge).abs()).sum();
            (half, inward, inward * (ball.centre - world.position()))
        })
    }

    fn others(&self) -> impl Iterator<Item = &dyn Solids> {
        self.scene.resource_solids().chain(self.around.solids)
    }

    /// As [`Solids::cast`].
    pub fn cast(&self, centre: DVec3, radius: f64, direction: DVec3, reach: f64) -> Option<f64> {
        let ball = &Ball { centre, radius, ignored: &|node| self.ignores(node) };
        let boxes = self
            .boxes(ball)
            .map(|(half, inward, from)| cast_at_box(half, from, ball.radius, inward * direction, reach));
        let hits = boxes.chain(self.others().map(|solids| solids.cast(ball, direction.to_array(), reach)));
        hits.flatten().filter(|hit| !hit.is_nan()).min_by(f64::total_cmp)
    }

    /// As [`Solids::overlaps`].
    pub fn overlaps(&self, centre: DVec3, radius: f64) -> bool {
        let ball = &Ball { centre, radius, ignored: &|node| self.ignores(node) };
        let inside = |(half, _, centre): (DVec3, _, DVec3)| {
            outside(half, centre).length() < ball.radius || centre.abs().cmplt(half).all()
        };
        self.boxes(ball).any(inside) || self.others().any(|solids| solids.overlaps(ball))
    }
}
