//! Keeping rapier's bodies and the scene's nodes in step.

use crate::{Physics, vehicle};
use evenstep::{Authority, Component, Error, Jump, NodeId, Result, Scene, Step, Transform};
use rapier3d_f64::prelude::*;
use serde::{Deserialize, Serialize};

/// Ties a node to a rigid body. The body is put where the node is, and follows its teleports, warps and corrections.
///
/// Under [`Authority::Physics`] the body moves the node. Under any other the node moves the body: a fixed or
/// kinematic one simply follows, and a dynamic one is refused, and resumes with its old velocity when it is given the
/// authority back.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Body {
    pub(crate) handle: RigidBodyHandle,
    /// As of the last step. They are here so that a difference in them is named by its node.
    velocity: [f64; 3],
    angular_velocity: [f64; 3],
    /// What warps have done to its velocities, if it is to be put on its node before the next step.
    jump: Option<[f64; 4]>,
    /// The type that it had, while it is held on its node.
    frozen: Option<RigidBodyType>,
}

const UNTURNED: [f64; 4] = [0.0, 0.0, 0.0, 1.0];

impl Body {
    /// For this body of the physics world.
    pub fn new(handle: RigidBodyHandle) -> Self {
        Self { handle, velocity: [0.0; 3], angular_velocity: [0.0; 3], jump: Some(UNTURNED), frozen: None }
    }

    /// The body's handle.
    pub fn handle(&self) -> RigidBodyHandle {
        self.handle
    }

    /// Its velocity in the world after the last step.
    pub fn velocity(&self) -> [f64; 3] {
        self.velocity
    }

    /// Its angular velocity in the world after the last step.
    pub fn angular_velocity(&self) -> [f64; 3] {
        self.angular_velocity
    }

    pub(crate) fn is_frozen(&self) -> bool {
        self.frozen.is_some()
    }

    fn note_velocities(&mut self, body: &RigidBody) {
        (self.velocity, self.angular_velocity) = (body.linvel().to_array(), body.angvel().to_array());
    }

    /// Makes the body do as the scene says. Returns whether it jumped.
    fn push(&mut self, body: &mut RigidBody, pose: Pose, leads: bool) -> bool {
        if !leads && (body.is_dynamic() || body.body_type() == RigidBodyType::KinematicVelocityBased) {
            self.note_velocities(body);
            self.frozen = Some(body.body_type());
            body.set_body_type(RigidBodyType::KinematicPositionBased, true);
        }
        let jump = self.jump.take().map(Rotation::from_array);
        if let Some(turn) = jump {
            let stored = [self.velocity, self.angular_velocity].map(Vector::from_array);
            let [linear, angular] =
                if self.is_frozen() { stored } else { [body.linvel(), body.angvel()] }.map(|velocity| turn * velocity);
            (self.velocity, self.angular_velocity) = (linear.to_array(), angular.to_array());
            body.set_position(pose, true);
            body.set_linvel(linear, true);
            body.set_angvel(angular, true);
        }
        if let Some(kind) = self.frozen.take_if(|_| leads) {
            body.set_body_type(kind, true);
            body.set_position(pose, true);
            body.set_linvel(Vector::from_array(self.velocity), true);
            body.set_angvel(Vector::from_array(self.angular_velocity), true);
        } else if !leads && body.body_type() == RigidBodyType::KinematicPositionBased {
            body.set_next_kinematic_position(pose);
        } else if (!leads || body.is_fixed()) && *body.position() != pose {
            body.set_position(pose, true);
            return true;
        }
        jump.is_some()
    }
}

impl Component for Body {
    const NAME: &'static str = "body";
    const AUTHORITY: Option<Authority> = Some(Authority::Physics);

    /// A despawn or a warp may come before the body's first step.
    fn on_attach(scene: &mut Scene, node: NodeId) {
        if let (Some(handle), Some(physics)) = (scene.get(node).map(Self::handle), scene.resource_mut::<Physics>()) {
            physics.owners.insert(handle, node);
        }
    }

    fn on_cut(&mut self, _: &Jump) {
        self.jump.get_or_insert(UNTURNED);
    }

    fn on_warp(&mut self, jump: &Jump) {
        self.jump = Some(jump.world().rotation(self.jump.unwrap_or(UNTURNED)));
    }
}

fn pose_of(transform: &Transform) -> Pose {
    Pose::from_parts(Vector::from_array(transform.position()), Rotation::from_array(transform.rotation()))
}

fn missing_body() -> Error {
    Error::invalid("a Body's handle", "that of a body in the physics world")
}

fn push_each(bodies: &mut RigidBodySet, scene: &mut Scene, mut jumped: impl FnMut(RigidBodyHandle)) -> Result {
    scene.for_each::<Body>(|scene, node| {
        let (Some(&(mut tie)), Some(pose)) = (scene.get::<Body>(node), scene.world_transform(node)) else {
            return Ok(());
        };
        let body = bodies.get(tie.handle).ok_or_else(missing_body)?;
        // Only a dynamic body wants to move its node, so only its refusal is a conflict.
        let owned = scene.is_enabled(node) && scene.authority(node) == Some(Authority::Physics);
        let leads = if tie.frozen.unwrap_or(body.body_type()).is_dynamic() { scene.may_move(node) } else { owned };
        // Asking rapier for a body to change has a cost of its own.
        let at_rest = body.is_fixed() && *body.position() == pose_of(&pose);
        if tie.jump.is_none() && !tie.is_frozen() && (at_rest || leads && !body.is_fixed()) {
            return Ok(());
        }
        if tie.push(&mut bodies[tie.handle], pose_of(&pose), leads) {
            jumped(tie.handle);
        }
        store(scene, node, tie);
        Ok(())
    })
}

fn store(scene: &mut Scene, node: NodeId, tie: Body) {
    if let Some(stored) = scene.get_mut(node) {
        *stored = tie;
    }
}

/// The first part of [`step_world`], for a game that steps rapier's sets itself: moves bodies to follow the scene.
pub fn push_bodies<I>(bodies: &mut RigidBodySet, step: &mut Step<'_, I>) -> Result {
    push_each(bodies, step, |_| ())
}

/// The last part of [`step_world`]: writes the poses of bodies to their nodes.
pub fn pull_bodies<I>(bodies: &RigidBodySet, step: &mut Step<'_, I>) -> Result {
    pull_each(bodies, step)
}

fn pull_each(bodies: &RigidBodySet, scene: &mut Scene) -> Result {
    // Writing a node moves its descendants, so they are written after it.
    let mut nested = Vec::new();
    let roots = scene.for_each::<Body>(|scene, node| {
        match std::iter::successors(scene.parent(node), |&above| scene.parent(above)).count() {
            0 => return pull(bodies, scene, node),
            depth => nested.push((depth, node)),
        }
        Ok(())
    });
    nested.sort_by_key(|&(depth, _)| depth);
    nested.into_iter().fold(roots, |outcome, (_, node)| outcome.and(pull(bodies, scene, node)))
}

fn pull(bodies: &RigidBodySet, scene: &mut Scene, node: NodeId) -> Result {
    let Some(&(mut tie)) = scene.get::<Body>(node) else { return Ok(()) };
    let body = bodies.get(tie.handle).ok_or_else(missing_body)?;
    // A node that has jumped since the push is ahead of its body, which follows at the next.
    let leads = !body.is_fixed() && tie.jump.is_none() && scene.authority(node) == Some(Authority::Physics);
    if !leads || !scene.may_move(node) {
        return Ok(());
    }
    tie.note_velocities(body);
    store(scene, node, tie);
    let (position, rotation) = (body.translation().to_array(), body.rotation().to_array());
    // A body at rest is not written, so that the picture can skip it.
    if scene.world_transform(node).is_none_or(|now| (now.position(), now.rotation()) != (position, rotation)) {
        scene.set_world_pose(node, position, rotation)?;
    }
    scene.set_world_velocity(node, tie.velocity, tie.angular_velocity)
}

/// Lets queries see colliders where they now are, which they otherwise do only after the next step.
pub(crate) fn refresh_queries(world: &mut PhysicsWorld, colliders: impl IntoIterator<Item = ColliderHandle>) {
    world.bodies.propagate_modified_body_positions_to_colliders(&mut world.colliders);
    for handle in colliders {
        if let Some(collider) = world.colliders.get(handle).filter(|collider| collider.is_enabled()) {
            world.broad_phase.set_aabb(&world.integration_parameters, handle, collider.compute_aabb());
        }
    }
}

/// Steps a rapier world with the scene: bodies follow jumps, vehicles drive, the world steps by the step's `dt`, and
/// nodes get their bodies' poses. The step must be acting as [`Authority::Physics`].
///
/// In a scene with a [`Vehicle`](crate::Vehicle), a step of over 1/50 s is made in equal parts that are no longer, up
/// to 100 of them, since a longer one makes the suspension unstable.
///
/// A game that keeps its own world removes the bodies of despawned nodes itself.
pub fn step_world<I>(world: &mut PhysicsWorld, step: &mut Step<'_, I>) -> Result {
    let dt = step.dt();
    advance(world, step, dt)
}

pub(crate) fn advance(world: &mut PhysicsWorld, scene: &mut Scene, dt: f64) -> Result {
    let mut jumped = Vec::new();
    let pushed = push_each(&mut world.bodies, scene, |handle| jumped.push(handle));
    if !jumped.is_empty() {
        let colliders: Vec<_> = jumped.iter().flat_map(|&handle| world.bodies[handle].colliders()).copied().collect();
        refresh_queries(world, colliders);
    }
    let (parts, mut driven) = (vehicle::substeps(scene, dt), Ok(()));
    world.integration_parameters.dt = dt / f64::from(parts);
    // Rapier takes a kinematic body to its goal in one go, so it is given a share of the way in each part.
    let led = |(_, body): &(_, &RigidBody)| body.body_type() == RigidBodyType::KinematicPositionBased;
    let ways = world.bodies.iter().take_while(|_| parts > 1).filter(led);
    let ways: Vec<_> = ways.map(|(handle, body)| (handle, *body.position(), *body.next_position())).collect();
    for part in 1..=parts {
        for &(handle, from, to) in ways.iter().filter(|(_, from, to)| from != to) {
            let goal = if part == parts { to } else { from.lerp(&to, f64::from(part) / f64::from(parts)) };
            world.bodies[handle].set_next_kinematic_position(goal);
        }
        driven = driven.and(vehicle::drive_all(world, scene, dt / f64::from(parts)));
        world.step();
    }
    pushed.and(driven).and(pull_each(&world.bodies, scene))
}
