//! Moving things in a rapier world by a jump, which takes their motion along.

use crate::rapier::prelude::*;
use crate::space::{rotation, turned_spin, vector, wide_rotation, wide_vector};
use evenstep::{Shift, Transform};

pub(crate) fn pose_of(transform: &Transform) -> Pose {
    Pose::from_parts(vector(transform.position()), rotation(transform.rotation()))
}

/// The sets that a jump changes. A game that steps rapier itself lends only the bodies.
pub(crate) struct Sets<'a> {
    pub bodies: &'a mut RigidBodySet,
    pub multibodies: Option<&'a mut MultibodyJointSet>,
}

impl<'a> Sets<'a> {
    pub fn of(world: &'a mut PhysicsWorld) -> Self {
        Self { bodies: &mut world.bodies, multibodies: Some(&mut world.multibody_joints) }
    }

    fn link(&self, handle: RigidBodyHandle) -> Option<MultibodyLinkId> {
        self.multibodies.as_ref()?.rigid_body_link(handle).copied()
    }

    /// Whether it is a link of a multibody other than the root. Rapier places those, and needs them to be dynamic.
    pub fn is_inner_link(&self, handle: RigidBodyHandle) -> bool {
        self.link(handle).is_some_and(|link| link.id != 0)
    }

    /// Puts a body of the set at `pose`, with its kinematic target, and gives its velocities and forces a `turn`.
    pub fn jump(&mut self, handle: RigidBodyHandle, pose: Pose, turn: Rotation, wake: bool) {
        let body = &mut self.bodies[handle];
        let (from, target) = (*body.position(), *body.next_position());
        if from != pose {
            body.set_position(pose, wake);
            if target != from {
                body.set_next_kinematic_position(pose * from.inverse() * target);
            }
        }
        if turn == Rotation::IDENTITY {
            return;
        }
        body.set_linvel(turn * body.linvel(), wake);
        body.set_angvel(turned_spin(turn, body.angvel()), wake);
        if body.is_dynamic() {
            turn_forces(body, turn);
            self.turn_multibody(handle, turn);
        }
    }

    /// A multibody keeps the velocities of a free root itself, first among its joints': linear, then angular.
    fn turn_multibody(&mut self, root: RigidBodyHandle, turn: Rotation) {
        let Some(link) = self.link(root).filter(|link| link.id == 0) else { return };
        let Some(multibody) = self.multibodies.as_mut().and_then(|all| all.get_multibody_mut(link.multibody)) else {
            return;
        };
        // In 2D the angular velocity is one number, which a turn leaves as it is.
        let vectors = SPATIAL_DIM / DIM;
        for velocity in multibody.generalized_velocity_mut().as_mut_slice().chunks_exact_mut(DIM).take(vectors) {
            velocity.copy_from_slice(&(turn * Vector::from_slice(velocity)).to_array());
        }
    }
}

/// Rapier shows and takes the forces of a dynamic body alone, but one that is held keeps them for when it is let go.
pub(crate) fn turn_forces(body: &mut RigidBody, turn: Rotation) {
    let kind = body.body_type();
    body.set_body_type(RigidBodyType::Dynamic, false);
    let (force, torque) = (body.user_force(), body.user_torque());
    body.reset_forces(false);
    body.reset_torques(false);
    body.add_force(turn * force, false);
    body.add_torque(turned_spin(turn, torque), false);
    body.set_body_type(kind, false);
}

/// Bounds that are not finite would corrupt rapier's search tree.
fn bounds_for_queries(collider: &Collider) -> Option<Aabb> {
    collider
        .is_enabled()
        .then(|| collider.compute_aabb())
        .filter(|bounds| bounds.mins.is_finite() && bounds.maxs.is_finite())
}

/// Lets queries see a body's colliders where they now are, which they otherwise do only after the next step.
pub(crate) fn refresh_queries_of(world: &mut PhysicsWorld, handle: RigidBodyHandle) {
    let PhysicsWorld { bodies, colliders, broad_phase, integration_parameters, .. } = world;
    let Some(body) = bodies.get(handle) else { return };
    for &handle in body.colliders() {
        let Some(collider) = colliders.get_mut(handle) else { continue };
        if let Some(pose) = collider.position_wrt_parent().map(|local| body.position() * local) {
            collider.set_position(pose);
        }
        if let Some(bounds) = bounds_for_queries(collider) {
            broad_phase.set_aabb(integration_parameters, handle, bounds);
        }
    }
}

/// Warps all of a world but the bodies that `has_node` holds for, which follow their nodes.
pub(crate) fn warp_world(world: &mut PhysicsWorld, shift: &Shift, has_node: impl Fn(RigidBodyHandle) -> bool) {
    let turned = |before: Rotation| rotation(shift.rotation(wide_rotation(before)));
    let moved = |point: Vector| vector(shift.point(wide_vector(point)));
    let shifted = |pose: &Pose| Pose::from_parts(moved(pose.translation), turned(pose.rotation));
    let turn = turned(Rotation::IDENTITY);
    world.gravity = turn * world.gravity;

    let is_loose = |(handle, body): &(_, &RigidBody)| !has_node(*handle) && !body.is_soft_frame();
    let loose: Vec<_> = world.bodies.iter().filter(is_loose).map(|(handle, body)| (handle, *body.position())).collect();
    for (handle, pose) in loose {
        Sets::of(world).jump(handle, shifted(&pose), turn, false);
        refresh_queries_of(world, handle);
    }
    for (handle, collider) in world.colliders.iter_mut().filter(|(_, collider)| collider.parent().is_none()) {
        collider.set_position(shifted(collider.position()));
        if let Some(bounds) = bounds_for_queries(collider) {
            world.broad_phase.set_aabb(&world.integration_parameters, handle, bounds);
        }
    }
    for (_, soft) in world.soft_bodies.iter_mut() {
        let particles = soft.particles().to_vec();
        soft.reset_forces(false);
        for (index, particle) in particles.iter().enumerate() {
            soft.set_particle_position(index, moved(particle.position()));
            soft.set_particle_velocity(index, turn * particle.velocity());
            soft.add_particle_force(index, turn * particle.force(), false);
        }
    }
}
