//! Casting a ray, and naming the node that it hits.

use crate::Float;
use crate::bridge::owners::Owners;
use crate::bridge::{Parts, finite, in_space, require};
use crate::rapier::prelude::*;
use crate::space::vector;
use evenstep::{Error, NodeId, Result, Scene};

/// Where a ray met a collider.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The node of the collider's body, if it has one.
    pub node: Option<NodeId>,
    /// The collider.
    pub collider: ColliderHandle,
    /// The distance from the ray's start to the hit, in metres. It is 0 if the ray began inside the collider.
    pub distance: Float,
    /// The point of the hit, in the world.
    pub point: Parts,
    /// The surface's normal there.
    pub normal: Parts,
}

impl Owners {
    pub fn cast_ray(
        &self,
        world: &PhysicsWorld,
        scene: &Scene,
        (from, direction): ([impl Into<f64>; DIM], [impl Into<f64>; DIM]),
        reach: f64,
        ignored: &[NodeId],
    ) -> Result<Option<Hit>> {
        let from = in_space(from);
        finite(from, "a ray's start")?;
        require(reach >= 0.0, "a ray's reach", "at least 0")?;
        let direction = vector(in_space(direction)).try_normalize();
        let direction = direction.ok_or_else(|| Error::invalid("a ray's direction", "finite and other than zero"))?;
        // The body of a despawned node stays in the world until the next step.
        let is_left_out = |node| !scene.contains(node) || ignored.iter().any(|&root| scene.is_within(node, root));
        let counts =
            |_, collider: &Collider| collider.is_enabled() && !self.node_under(collider).is_some_and(is_left_out);
        let filter = QueryFilter::default().exclude_sensors().predicate(&counts);
        let ray = Ray::new(vector(from), direction);
        let found = world.cast_ray_and_get_normal(&ray, (reach as Float).min(Float::MAX), true, filter);
        Ok(found.map(|(collider, hit)| Hit {
            node: self.node_under(&world.colliders[collider]),
            collider,
            distance: hit.time_of_impact,
            point: ray.point_at(hit.time_of_impact).to_array(),
            normal: hit.normal.to_array(),
        }))
    }
}
