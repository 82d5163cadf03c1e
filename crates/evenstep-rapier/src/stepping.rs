//! One step of a rapier world with the scene: push, drive, step and pull.

use crate::body::{Leader, owns_node};
use crate::owners::Owners;
use crate::sets::{Sets, pose_of, refresh_queries_of};
use crate::{Body, vehicle};
use evenstep::{Error, NodeId, Result, Scene, Step};
use rapier3d_f64::prelude::*;

/// Steps a rapier world with the scene: bodies follow jumps, vehicles drive, the world steps by the step's `dt`, and
/// nodes get their bodies' poses. The step must be acting as [`Authority::Physics`](evenstep::Authority::Physics).
///
/// In a scene with a [`Vehicle`](crate::Vehicle), a step of over 1/50 s is made in equal parts that are no longer, up
/// to 100 of them, since a longer one makes the suspension unstable.
///
/// A game that keeps its own world removes the bodies of despawned nodes itself.
pub fn step_world<I>(world: &mut PhysicsWorld, step: &mut Step<'_, I>) -> Result {
    let dt = step.dt();
    advance(world, step, Ties::KEPT_WORLD, dt, PhysicsWorld::step)
}

/// The first part of [`step_world`], for a game that steps rapier's sets itself: moves bodies to follow the scene.
pub fn push_bodies<I>(bodies: &mut RigidBodySet, step: &mut Step<'_, I>) -> Result {
    push_each(&mut Sets { bodies, multibodies: None }, step, Ties::KEPT_WORLD, |_| ())
}

/// The last part of [`step_world`]: writes the poses of bodies to their nodes.
pub fn pull_bodies<I>(bodies: &RigidBodySet, step: &mut Step<'_, I>) -> Result {
    pull_each(bodies, step, Ties::KEPT_WORLD)
}

/// Says which nodes' [`Body`] components count for a world.
#[derive(Clone, Copy)]
pub(crate) struct Ties<'a>(pub Option<&'a Owners>);

impl Ties<'_> {
    /// The game answers for a world that it keeps, so all count.
    const KEPT_WORLD: Self = Self(None);

    /// The node's component and its body, or why they are not tied.
    pub fn of<'b>(self, bodies: &'b RigidBodySet, scene: &Scene, node: NodeId) -> Result<(Body, &'b RigidBody)> {
        let tie = *scene.get::<Body>(node).ok_or_else(|| Error::invalid("a Vehicle's node", "one with a Body"))?;
        let missing = || Error::invalid("a Body's handle", "that of a body in the physics world");
        let body = bodies.get(tie.handle).ok_or_else(missing)?;
        match self.0 {
            Some(_) if scene.is_local(node) => Err(Error::invalid("a Body's node", "shared, as the physics world is")),
            Some(owners) if owners.node(tie.handle) != Some(node) => {
                Err(Error::invalid("a Body's handle", "one that no other node has been given since"))
            }
            _ => Ok((tie, body)),
        }
    }
}

/// `step_rapier` is called for each part of the step.
pub(crate) fn advance(
    world: &mut PhysicsWorld,
    scene: &mut Scene,
    ties: Ties<'_>,
    dt: f64,
    mut step_rapier: impl FnMut(&mut PhysicsWorld),
) -> Result {
    let mut jumped = Vec::new();
    let mut outcome = push_each(&mut Sets::of(world), scene, ties, |handle| jumped.push(handle));
    for handle in jumped {
        refresh_queries_of(world, handle);
    }
    let parts = vehicle::substeps(&world.bodies, scene, ties, dt);
    world.integration_parameters.dt = dt / f64::from(parts);
    // Rapier takes a kinematic body to its goal in one go, so it is given a share of the way in each part.
    let ways = if parts > 1 { kinematic_ways(&world.bodies) } else { Vec::new() };
    for part in 1..=parts {
        for &(handle, from, to) in &ways {
            let goal = if part == parts { to } else { from.lerp(&to, f64::from(part) / f64::from(parts)) };
            world.bodies[handle].set_next_kinematic_position(goal);
        }
        outcome = outcome.and(vehicle::drive_all(world, scene, ties, dt / f64::from(parts)));
        step_rapier(world);
        outcome = outcome.and(report_disabled(world, scene));
    }
    outcome.and(pull_each(&world.bodies, scene, ties))
}

/// Each body that has a kinematic target, with where it is and where it is to go.
fn kinematic_ways(bodies: &RigidBodySet) -> Vec<(RigidBodyHandle, Pose, Pose)> {
    let led = bodies.iter().filter(|(_, body)| body.body_type() == RigidBodyType::KinematicPositionBased);
    let ways = led.map(|(handle, body)| (handle, *body.position(), *body.next_position()));
    ways.filter(|(_, from, to)| from != to).collect()
}

/// Rapier disables what is no longer finite, and says so only when asked.
fn report_disabled(world: &PhysicsWorld, scene: &Scene) -> Result {
    let disabled = world.quarantine();
    if disabled.is_empty() {
        return Ok(());
    }
    let node = scene.iter::<Body>().find(|(_, body)| disabled.bodies().contains(&body.handle));
    let what = match node.map(|(node, _)| (node, scene.name(node))) {
        Some((_, Some(name))) => format!("the body of {name:?}"),
        Some((node, None)) => format!("the body of node {node}"),
        None => "a body or collider".to_owned(),
    };
    Err(Error::Other(format!("rapier has disabled {what}, whose pose or velocity was not finite.")))
}

fn push_each(
    sets: &mut Sets<'_>,
    scene: &mut Scene,
    ties: Ties<'_>,
    mut jumped: impl FnMut(RigidBodyHandle),
) -> Result {
    scene.for_each::<Body>(|scene, node| {
        let (mut tie, body) = ties.of(sets.bodies, scene, node)?;
        let Some(pose) = scene.world_transform(node).as_ref().map(pose_of) else { return Ok(()) };
        let leader = leader(scene, node, &tie, body);
        if !tie.is_settled(body, &pose, leader) {
            if tie.push(sets, pose, leader) {
                jumped(tie.handle);
            }
            tie.store(scene, node);
        }
        Ok(())
    })
}

fn leader(scene: &mut Scene, node: NodeId, tie: &Body, body: &RigidBody) -> Leader {
    // Only a dynamic body wants to move its node, so only its refusal is a conflict.
    let may_lead = if tie.own_type(body).is_dynamic() { scene.may_move(node) } else { owns_node(scene, node) };
    let is_left_at_rest = match tie.own_type(body) {
        RigidBodyType::KinematicPositionBased => body.next_position() == body.position(),
        RigidBodyType::KinematicVelocityBased => !tie.is_frozen() && !body.is_moving(),
        _ => false,
    };
    match (may_lead, is_left_at_rest && scene.parent(node).is_some()) {
        (false, _) => Leader::Node,
        (true, true) => Leader::Parent,
        (true, false) => Leader::Body,
    }
}

fn pull_each(bodies: &RigidBodySet, scene: &mut Scene, ties: Ties<'_>) -> Result {
    // Writing a node moves its descendants, so they are written after it.
    let mut nested = Vec::new();
    let roots = scene.for_each::<Body>(|scene, node| {
        match std::iter::successors(scene.parent(node), |&above| scene.parent(above)).count() {
            0 => return pull(bodies, scene, ties, node),
            depth => nested.push((depth, node)),
        }
        Ok(())
    });
    nested.sort_by_key(|&(depth, _)| depth);
    nested.into_iter().fold(roots, |outcome, (_, node)| outcome.and(pull(bodies, scene, ties, node)))
}

fn pull(bodies: &RigidBodySet, scene: &mut Scene, ties: Ties<'_>, node: NodeId) -> Result {
    let (mut tie, body) = ties.of(bodies, scene, node)?;
    if body.is_fixed() || tie.is_behind_node() || !owns_node(scene, node) || !scene.may_move(node) {
        return Ok(());
    }
    tie.note_velocities(body);
    tie.store(scene, node);
    let (position, rotation) = (body.translation().to_array(), body.rotation().to_array());
    // A body at rest is not written, so that the picture can skip it.
    if scene.world_transform(node).is_none_or(|now| (now.position(), now.rotation()) != (position, rotation)) {
        scene.set_world_pose(node, position, rotation)?;
    }
    // The node is at the body's origin, which need not be its centre of mass.
    scene.set_world_velocity(node, body.velocity_at_point(body.translation()).to_array(), tie.angular_velocity())
}
