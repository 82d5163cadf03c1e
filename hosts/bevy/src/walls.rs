//! The colliders of physics engines, as solids for [`Avoid`](crate::Avoid).

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use evenstep::{Ball, NodeId, Solids};

/// The colliders of one engine. `counts` says whether that of an entity is in the way.
trait Engine {
    fn cast(&self, ball: &Ball<'_>, direction: [f64; 3], reach: f64, counts: &dyn Fn(Entity) -> bool) -> Option<f64>;
    fn overlaps(&self, ball: &Ball<'_>, counts: &dyn Fn(Entity) -> bool) -> bool;
}

/// Defines the engine for one of the two avians, which differ in their vectors and their round shape.
#[cfg(any(feature = "avian2d", feature = "avian3d"))]
macro_rules! avian {
    ($avian:ident, $round:path, $vector:expr) => {
        use crate::walls::Engine;
        use bevy_ecs::prelude::*;
        use bevy_ecs::system::SystemParam;
        use bevy_math::DVec3;
        use evenstep::Ball;
        use $avian::prelude::*;

        #[derive(SystemParam)]
        pub struct Colliders<'w, 's> {
            space: SpatialQuery<'w, 's>,
            solid: Query<'w, 's, Option<&'static CollisionLayers>, Without<Sensor>>,
        }

        impl Colliders<'_, '_> {
            fn stops(&self, ball: &Ball<'_>, collider: Entity) -> bool {
                self.solid
                    .get(collider)
                    .is_ok_and(|layers| ball.sees(layers.copied().unwrap_or_default().memberships.0))
            }
        }

        fn shape(ball: &Ball<'_>) -> Collider {
            $round((ball.radius() as f32).max(1e-4))
        }

        impl Engine for Colliders<'_, '_> {
            fn cast(&self, ball: &Ball<'_>, way: [f64; 3], reach: f64, counts: &dyn Fn(Entity) -> bool) -> Option<f64> {
                let [centre, way] = [ball.centre(), way].map(|vector| $vector(DVec3::from(vector).as_vec3()));
                // In 2D, only part of the way is in the plane.
                let (share, direction) = (way.length(), way.try_into().ok()?);
                let config = ShapeCastConfig {
                    ignore_origin_penetration: true,
                    ..ShapeCastConfig::from_max_distance(reach as f32 * share)
                };
                let (shape, filter) = (shape(ball), SpatialQueryFilter::default());
                let counts = |collider| self.stops(ball, collider) && counts(collider);
                let hit = self.space.cast_shape_predicate(
                    &shape,
                    centre,
                    Default::default(),
                    direction,
                    &config,
                    &filter,
                    &counts,
                );
                hit.map(|hit| f64::from(hit.distance / share))
            }

            fn overlaps(&self, ball: &Ball<'_>, counts: &dyn Fn(Entity) -> bool) -> bool {
                let (centre, filter) = ($vector(DVec3::from(ball.centre()).as_vec3()), SpatialQueryFilter::default());
                let touched = self.space.shape_intersections(&shape(ball), centre, Default::default(), &filter);
                touched.into_iter().any(|collider| self.stops(ball, collider) && counts(collider))
            }
        }
    };
}

#[cfg(feature = "avian2d")]
mod flat {
    avian!(avian2d, Collider::circle, bevy_math::Vec3::truncate);
}

#[cfg(feature = "avian3d")]
mod deep {
    avian!(avian3d, Collider::sphere, std::convert::identity);
}

#[derive(SystemParam)]
pub struct Walls<'w, 's> {
    #[cfg(feature = "avian2d")]
    flat: Option<flat::Colliders<'w, 's>>,
    #[cfg(feature = "avian3d")]
    deep: Option<deep::Colliders<'w, 's>>,
    parents: Query<'w, 's, &'static ChildOf>,
}

impl<'w, 's> Walls<'w, 's> {
    fn engines(&self) -> impl Iterator<Item = &dyn Engine> {
        let engines: [Option<&dyn Engine>; _] = [
            #[cfg(feature = "avian2d")]
            self.flat.as_ref().map(|colliders| colliders as _),
            #[cfg(feature = "avian3d")]
            self.deep.as_ref().map(|colliders| colliders as _),
        ];
        engines.into_iter().flatten()
    }

    /// `None` if the app has no engine that this build knows.
    pub fn solids<'a>(&'a self, nodes: &'a EntityHashMap<NodeId>) -> Option<AllColliders<'a, 'w, 's>> {
        self.engines().next().map(|_| AllColliders { walls: self, nodes })
    }
}

pub struct AllColliders<'a, 'w, 's> {
    walls: &'a Walls<'w, 's>,
    nodes: &'a EntityHashMap<NodeId>,
}

impl AllColliders<'_, '_, '_> {
    /// The colliders of the target and of the camera are left out, with those of their descendants.
    fn counts(&self, ball: &Ball<'_>, collider: Entity) -> bool {
        let mut chain = std::iter::once(collider).chain(self.walls.parents.iter_ancestors(collider));
        chain.find_map(|entity| self.nodes.get(&entity)).is_none_or(|&node| !ball.ignores(node))
    }
}

impl Solids for AllColliders<'_, '_, '_> {
    fn cast(&self, ball: &Ball<'_>, direction: [f64; 3], reach: f64) -> Option<f64> {
        let cast = |engine: &dyn Engine| engine.cast(ball, direction, reach, &|collider| self.counts(ball, collider));
        self.walls.engines().filter_map(cast).reduce(f64::min)
    }

    fn overlaps(&self, ball: &Ball<'_>) -> bool {
        self.walls.engines().any(|engine| engine.overlaps(ball, &|collider| self.counts(ball, collider)))
    }
}
