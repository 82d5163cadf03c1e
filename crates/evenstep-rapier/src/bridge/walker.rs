//! A character's moves among colliders, on rapier's controller.

use crate::bridge::hooks::Rules;
use crate::rapier::control::{CharacterCollision, CharacterLength, KinematicCharacterController};
use crate::rapier::na::ComplexField;
use crate::rapier::parry::bounding_volume::BoundingVolume;
use crate::rapier::parry::query::{DefaultQueryDispatcher, PersistentQueryDispatcher, ShapeCastOptions};
use crate::rapier::prelude::*;
use crate::space::{is_slope_misread, turn_about};
use crate::{Character, Float};
use evenstep::NodeId;

/// The gap that a character keeps to what it touches, in metres.
pub(super) const GAP: Float = 0.01;
/// Ground that is within this of its feet bears it.
const FOOTING: Float = 2.5 * GAP;
/// An angle that every slope is steeper than, whatever its sign.
const BELOW_ANY_SLOPE: Float = -4.0;

/// A place that bears a character.
#[derive(Clone, Copy)]
struct Footing {
    collider: ColliderHandle,
    point: Vector,
    gap: Float,
}

impl Footing {
    /// Handles settle a tie, so that the order of rapier's search tree does not.
    fn rank(&self) -> (Float, (u32, u32)) {
        (self.gap, self.collider.into_raw_parts())
    }
}

/// A character on its way, in a world that stands still meanwhile.
pub(super) struct Walker<'a> {
    pub world: &'a PhysicsWorld,
    pub rules: Rules<'a>,
    pub node: NodeId,
    pub character: Character,
    pub collider: &'a Collider,
    pub gravity: Vector,
    pub up: Option<Vector>,
    /// Where its body has got to.
    pub pose: Pose,
    /// The first time that it met each collider.
    pub bumps: Vec<CharacterCollision>,
}

impl Walker<'_> {
    /// Goes along with ground that has moved from `was`, as far as walls allow. Returns how far the ground took it.
    pub fn ride(&mut self, ground: &Collider, was: &Pose) -> Vector {
        let (now, Some(up)) = (ground.position(), self.up) else { return Vector::ZERO };
        if now == was {
            return Vector::ZERO;
        }
        // The centre of a capsule's lower end keeps its distance from the ground, however that tilts.
        let bounds = self.collider.shape().compute_aabb(&self.shape_pose());
        let half = bounds.half_extents();
        let pivot = bounds.center() - up * (half.dot(up.abs()) - half.min_element());
        let way = now.transform_point(was.inverse_transform_point(pivot)) - pivot;
        let turn = turn_about(now.rotation * was.rotation.inverse(), up);
        self.pose.translation = pivot + turn * (self.pose.translation - pivot);
        self.pose.rotation = (turn * self.pose.rotation).normalize();

        let is_other = |other: &Collider| {
            !std::ptr::eq(other, ground) && (other.parent().is_none() || other.parent() != ground.parent())
        };
        let options = ShapeCastOptions { max_time_of_impact: 1.0, stop_at_penetration: false, ..Default::default() };
        let shape = self.collider.shape();
        if self.query(&is_other, |queries| queries.cast_shape(&self.shape_pose(), way, shape, options)).is_none() {
            self.pose.translation += way;
        } else {
            self.slide(way, &is_other);
        }
        way
    }

    /// Gets out of whatever has moved into it. The controller does that only when it is asked to go nowhere.
    pub fn get_clear(&mut self) {
        self.slide(Vector::ZERO, &|_| true);
    }

    pub fn walk(&mut self, way: Vector, stays_down: bool) {
        if way == Vector::ZERO {
            return;
        }
        let start = self.pose;
        let met = self.slide(way, &|_| true);
        if !stays_down {
            return;
        }
        if met.iter().any(|&normal| !self.bears(normal)) {
            self.try_step_up(start, way);
        }
        // The ground may fall away as steeply as a slope that it can stand on.
        let slope = way.length() * ComplexField::tan(self.character.max_slope as Float);
        self.step_down(slope.max(self.character.step_height as Float) + GAP);
    }

    /// Goes `way` from `start` again, over what stopped it, if that takes it further. The controller's own stepping
    /// lets a round foot slide back off the edge.
    fn try_step_up(&mut self, start: Pose, way: Vector) {
        let (Some(up), height) = (self.up, self.character.step_height as Float) else { return };
        let (stopped, bumps) = (self.pose, self.bumps.clone());
        self.pose = start;
        let bounds = self.collider.shape().compute_aabb(&self.shape_pose());
        let sole = bounds.center().dot(up) - bounds.half_extents().dot(up.abs());
        self.slide(up * height, &|_| true);
        self.slide(way, &|_| true);
        let is_low = self.step_down(height + GAP).is_some_and(|footing| footing.point.dot(up) <= sole + height);
        let gain = (self.pose.translation - stopped.translation).dot(way);
        if !is_low || gain <= 0.01 * way.length_squared() {
            self.pose = stopped;
        }
        self.bumps = bumps;
    }

    /// Falls for `dt`, of which it has `ridden` a part. Returns its velocity after that, and the ground if it lands.
    pub fn fly(&mut self, velocity: Vector, ridden: Vector, dt: Float) -> (Vector, Option<ColliderHandle>) {
        let Some(up) = self.up else { return (Vector::ZERO, None) };
        // The mean of the two velocities, so that a jump is as high at any step rate.
        let way = (velocity + self.gravity * (dt / 2.0)) * dt - ridden;
        let mut velocity = velocity + self.gravity * dt;
        for normal in self.slide(way, &|_| true) {
            let into = velocity.dot(normal).min(0.0);
            velocity -=
                if normal.dot(up) > 0.0 && !self.bears(normal) { up * (into * normal.dot(up)) } else { normal * into };
        }
        let rise_of = |ground: ColliderHandle| {
            let body = self.world.colliders[ground].parent().map(|body| &self.world.bodies[body]);
            body.map_or(0.0, |body| body.velocity_at_point(self.pose.translation).dot(up))
        };
        let is_falling = self.gravity.dot(up) < 0.0;
        let landing =
            self.ground().filter(|&ground| is_falling && way.dot(up) + ridden.dot(up) <= rise_of(ground) * dt);
        if landing.is_none() {
            return (velocity, None);
        }
        self.step_down(FOOTING);
        (Vector::ZERO, landing)
    }

    /// Goes down onto ground that is within `reach`. It stays where it is if there is none that bears it.
    fn step_down(&mut self, reach: Float) -> Option<Footing> {
        let up = self.up?;
        let options = ShapeCastOptions {
            max_time_of_impact: reach,
            target_distance: GAP,
            stop_at_penetration: true,
            compute_impact_geometry_on_penetration: false,
        };
        let shape = self.collider.shape();
        let hit = self.query(&|_| true, |queries| queries.cast_shape(&self.shape_pose(), -up, shape, options));
        let before = self.pose;
        self.pose.translation -= up * hit.map_or(0.0, |(_, hit)| hit.time_of_impact);
        let footing = self.footing();
        if footing.is_none() {
            self.pose = before;
        }
        footing
    }

    pub fn ground(&self) -> Option<ColliderHandle> {
        self.footing().map(|footing| footing.collider)
    }

    /// The nearest place that bears it where it is.
    fn footing(&self) -> Option<Footing> {
        self.up?;
        let (shape, pose) = (self.collider.shape(), self.shape_pose());
        self.query(&|_| true, |queries| {
            let mut nearest: Option<Footing> = None;
            for (handle, other) in queries.intersect_aabb_conservative(shape.compute_aabb(&pose).loosened(FOOTING)) {
                let mut manifolds: Vec<ContactManifold> = Vec::new();
                let between = pose.inv_mul(other.position());
                // Two shapes that rapier cannot compare have no contacts.
                _ = DefaultQueryDispatcher.contact_manifolds(
                    &between,
                    shape,
                    other.shape(),
                    FOOTING,
                    &mut manifolds,
                    &mut None,
                );
                let points =
                    manifolds.iter().flat_map(|manifold| manifold.points.iter().map(move |point| (manifold, point)));
                for (manifold, point) in points.filter(|(_, point)| point.dist <= FOOTING) {
                    let normal = -(pose.rotation * manifold.local_n1);
                    let contact = pose.transform_point(point.local_p1) - normal * point.dist;
                    if !self.bears(normal) && !self.is_edge_of_ground(other, contact, normal) {
                        continue;
                    }
                    let found = Footing { collider: handle, point: contact, gap: point.dist };
                    if nearest.is_none_or(|nearest| found.rank() < nearest.rank()) {
                        nearest = Some(found);
                    }
                }
            }
            nearest
        })
    }

    /// Whether it can stand on a surface with this normal.
    fn bears(&self, normal: Vector) -> bool {
        /// A slope of exactly the limit is to bear it, whatever the rounding of its normal.
        const SLACK: Float = 1e-4;
        self.up.is_some_and(|up| normal.dot(up) >= ComplexField::cos(self.character.max_slope as Float) - SLACK)
    }

    /// A round foot meets the edge of a step at a steep angle. It can stand there if the ground just beyond is level.
    fn is_edge_of_ground(&self, ground: &Collider, contact: Vector, normal: Vector) -> bool {
        /// The least upward part of the normal. A smaller one is a brush with the side of the foot.
        const LEAST_RISE: Float = 0.1;
        let Some(up) = self.up.filter(|&up| normal.dot(up) > LEAST_RISE) else { return false };
        let beyond = contact - normal.reject_from_normalized(up).normalize_or_zero() * GAP;
        let down = Ray::new(beyond + up * FOOTING, -up);
        let hit = ground.shape().cast_ray_and_get_normal(ground.position(), &down, 2.0 * FOOTING, true);
        hit.is_some_and(|hit| hit.time_of_impact > 0.0 && self.bears(hit.normal))
    }

    fn controller(&self) -> KinematicCharacterController {
        let slope = self.character.max_slope as Float + 1e-3;
        let (max_slope_climb_angle, min_slope_slide_angle) =
            if self.up.is_some() { (slope, slope) } else { (-BELOW_ANY_SLOPE, BELOW_ANY_SLOPE) };
        KinematicCharacterController {
            up: self.up.unwrap_or(Vector::Y),
            offset: CharacterLength::Absolute(GAP),
            max_slope_climb_angle,
            min_slope_slide_angle,
            snap_to_ground: None,
            ..Default::default()
        }
    }

    /// Has the controller move it by `way` among the colliders that `counts` holds for. Returns the normals that it met.
    fn slide(&mut self, way: Vector, counts: &dyn Fn(&Collider) -> bool) -> Vec<Vector> {
        let run = |controller: &KinematicCharacterController| {
            let mut met = Vec::new();
            let (shape, pose) = (self.collider.shape(), self.shape_pose());
            let moved = self
                .query(counts, |queries| controller.move_shape(0.0, queries, shape, &pose, way, |bump| met.push(bump)));
            (moved.translation, met)
        };
        let mut controller = self.controller();
        let (mut moved, mut met) = run(&controller);
        let is_missed_wall = |normal| self.up.is_some_and(|up| is_slope_misread(up, normal)) && !self.bears(normal);
        if met.iter().any(|bump| is_missed_wall(bump.hit.normal1)) {
            controller.max_slope_climb_angle = BELOW_ANY_SLOPE;
            controller.min_slope_slide_angle = BELOW_ANY_SLOPE;
            (moved, met) = run(&controller);
        }
        self.pose.translation += moved;
        for bump in &met {
            if self.bumps.iter().all(|earlier| earlier.handle != bump.handle) {
                self.bumps.push(*bump);
            }
        }
        met.iter().map(|bump| bump.hit.normal1).collect()
    }

    /// Whether the node is part of it, or a character that stands on it.
    fn carries(&self, node: NodeId) -> bool {
        let scene = self.rules.scene;
        scene.is_within(node, self.node) || scene.get(node).and_then(Character::ground) == Some(self.node)
    }

    fn shape_pose(&self) -> Pose {
        self.pose * self.collider.position_wrt_parent().copied().unwrap_or_default()
    }

    /// Asks about the colliders that stop it where it is, of those that `counts` holds for.
    fn query<R>(&self, counts: &dyn Fn(&Collider) -> bool, ask: impl FnOnce(&QueryPipeline<'_>) -> R) -> R {
        let mut own = self.collider.clone();
        own.set_position(self.shape_pose());
        let stops = |_, other: &Collider| {
            let is_own = self.rules.owners.node_under(other).is_some_and(|node| self.carries(node));
            let is_solid =
                other.is_enabled() && !other.is_sensor() && other.collision_groups().test(own.collision_groups());
            let has_hooks = !(own.active_hooks() | other.active_hooks()).is_empty();
            is_solid
                && !is_own
                && counts(other)
                && (!has_hooks || self.rules.hooks.stops_character(&self.rules.pair([&own, other])))
        };
        // The controller's own grip on kinematic bodies slips, and would add to the ride. With no bodies it has none.
        let no_bodies = RigidBodySet::new();
        let queries = self.world.query_pipeline_with_filter(QueryFilter::default().predicate(&stops));
        ask(&QueryPipeline { bodies: &no_bodies, ..queries })
    }
}
