//! A rapier world's colliders as solids that cameras keep out of.

use crate::Float;
use crate::bridge::owners::Owners;
use crate::bridge::rays::Hit;
use crate::bridge::wide;
use crate::rapier::parry::{query::ShapeCastOptions, shape};
use crate::rapier::prelude::*;
use crate::space::vector;
use evenstep::{Ball, NodeId, Result, Scene, Solids};

impl Owners {
    fn query<R>(&self, ball: &Ball<'_>, ask: impl FnOnce(Pose, &shape::Ball, QueryFilter<'_>) -> R) -> R {
        let counts = |_, collider: &Collider| {
            ball.sees(collider.collision_groups().memberships.bits())
                && !self.node_under(collider).is_some_and(|node| ball.ignores(node))
        };
        let filter = QueryFilter::default().exclude_sensors().predicate(&counts);
        let shape = shape::Ball::new(ball.radius().max(1e-6) as Float);
        ask(Pose::from_translation(vector(ball.centre())), &shape, filter)
    }

    pub fn cast(&self, world: &PhysicsWorld, ball: &Ball<'_>, direction: [f64; 3], reach: f64) -> Option<f64> {
        let options = ShapeCastOptions {
            stop_at_penetration: false,
            ..ShapeCastOptions::with_max_time_of_impact(reach as Float)
        };
        self.query(ball, |from, shape, filter| {
            Some(wide(world.cast_shape(&from, vector(direction), shape, options, filter)?.1.time_of_impact))
        })
    }

    pub fn overlaps(&self, world: &PhysicsWorld, ball: &Ball<'_>) -> bool {
        self.query(ball, |at, shape, filter| world.intersect_shape(at, shape, filter).next().is_some())
    }
}

/// Makes the colliders of a world that you keep yourself solid for cameras. Sensors are left out. Pass it to
/// [`HostStep::run_constraints_among`](evenstep::HostStep::run_constraints_among) and
/// [`Simulation::draw_among`](evenstep::Simulation::draw_among). A [`Physics`](crate::Physics) resource does not need
/// this.
pub struct WorldSolids<'a> {
    world: &'a PhysicsWorld,
    owners: Owners,
}

impl<'a> WorldSolids<'a> {
    /// Borrows the colliders of `world`. `scene` gives each body's node, so that a camera can ignore its target's
    /// colliders.
    pub fn new(world: &'a PhysicsWorld, scene: &Scene) -> Self {
        Self { world, owners: Owners::of(scene) }
    }

    /// Returns the first solid collider that a ray hits: see [`Bodies::cast_ray`](crate::Bodies::cast_ray).
    pub fn cast_ray(
        &self,
        scene: &Scene,
        from: [impl Into<f64>; DIM],
        direction: [impl Into<f64>; DIM],
        reach: impl Into<f64>,
        ignored: &[NodeId],
    ) -> Result<Option<Hit>> {
        self.owners.cast_ray(self.world, scene, (from, direction), reach.into(), ignored)
    }
}

impl Solids for WorldSolids<'_> {
    fn cast(&self, ball: &Ball<'_>, direction: [f64; 3], reach: f64) -> Option<f64> {
        self.owners.cast(self.world, ball, direction, reach)
    }

    fn overlaps(&self, ball: &Ball<'_>) -> bool {
        self.owners.overlaps(self.world, ball)
    }
}

impl std::fmt::Debug for WorldSolids<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("WorldSolids").finish_non_exhaustive()
    }
}
