//! A rapier world's colliders as solids that cameras keep out of.

use crate::owners::Owners;
use evenstep::{Ball, Scene, Solids};
use rapier3d_f64::parry::{query::ShapeCastOptions, shape};
use rapier3d_f64::prelude::*;

impl Owners {
    fn query<R>(&self, ball: &Ball<'_>, ask: impl FnOnce(Pose, &shape::Ball, QueryFilter<'_>) -> R) -> R {
        let counts = |_, collider: &Collider| {
            !collider.parent().and_then(|body| self.node(body)).is_some_and(|node| ball.ignores(node))
        };
        let filter = QueryFilter::default().exclude_sensors().predicate(&counts);
        ask(
            Pose::from_translation(Vector::from_array(ball.centre())),
            &shape::Ball::new(ball.radius().max(1e-6)),
            filter,
        )
    }

    pub fn cast(&self, world: &PhysicsWorld, ball: &Ball<'_>, direction: [f64; 3], reach: f64) -> Option<f64> {
        let options =
            ShapeCastOptions { stop_at_penetration: false, ..ShapeCastOptions::with_max_time_of_impact(reach) };
        self.query(ball, |from, shape, filter| {
            Some(world.cast_shape(&from, Vector::from_array(direction), shape, options, filter)?.1.time_of_impact)
        })
    }

    pub fn overlaps(&self, world: &PhysicsWorld, ball: &Ball<'_>) -> bool {
        self.query(ball, |at, shape, filter| world.intersect_shape(at, shape, filter).next().is_some())
    }
}

/// The colliders of a world that the game keeps, sensors aside, to lend to cameras with
/// [`HostStep::run_constraints_among`](evenstep::HostStep::run_constraints_among) and
/// [`Simulation::draw_among`](evenstep::Simulation::draw_among). A [`Physics`](crate::Physics) resource needs none of this.
pub struct WorldSolids<'a> {
    world: &'a PhysicsWorld,
    owners: Owners,
}

impl<'a> WorldSolids<'a> {
    /// The scene says which bodies are a camera's target's own.
    pub fn new(world: &'a PhysicsWorld, scene: &Scene) -> Self {
        Self { world, owners: Owners::of(scene) }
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
