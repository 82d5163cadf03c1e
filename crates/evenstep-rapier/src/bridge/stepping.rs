//! One step of a rapier world with the scene: push, drive, step, walk and pull.

use crate::bridge::body::{Leader, owns_node};
use crate::bridge::events::{Collisions, Listener};
use crate::bridge::hooks::{Hooks, Rules};
use crate::bridge::owners::Owners;
use crate::bridge::sets::{Sets, pose_of, refresh_queries_of};
use crate::bridge::slack::with_slack_joints;
use crate::bridge::walking::Walk;
use crate::rapier::prelude::*;
use crate::space::{node_position, vector, wide_rotation, wide_spin, wide_vector};
use crate::{Body, Character, Float, vehicle};
use evenstep::{Error, NodeId, Result, Scene, Step};

/// Steps a rapier world with the scene: bodies follow jumps, vehicles drive, the world steps by the step's `dt`,
/// characters move, and nodes get their bodies' poses. The step must be acting as [`Authority::Physics`](evenstep::Authority::Physics).
///
/// In a scene with a vehicle, a step longer than 1/50 s is split into equal substeps of at most that length, since a
/// longer one makes the suspension unstable. There are at most 100 substeps.
///
/// A game that keeps its own world removes the bodies of despawned nodes itself.
pub fn step_world<I>(world: &mut PhysicsWorld, step: &mut Step<'_, I>) -> Result {
    step_world_with(world, step, &(), &mut Collisions::default())
}

/// [`step_world`], with the game's hooks, or `&()` for none. It leaves the step's events in `collisions`.
pub fn step_world_with<I>(
    world: &mut PhysicsWorld,
    step: &mut Step<'_, I>,
    hooks: &dyn Hooks,
    collisions: &mut Collisions,
) -> Result {
    let owners = Owners::of(step);
    let plan = Plan { dt: step.dt(), is_rerun: step.is_rerun(), hooks, owners: &owners, ties: Ties::KEPT_WORLD };
    advance(world, step, plan, collisions, PhysicsWorld::step_with_events)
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
        let tie = *scene
            .get::<Body>(node)
            .ok_or_else(|| Error::invalid("the node of a vehicle or a character", "one with a Body"))?;
        let body = bodies.get(tie.handle).ok_or_else(Body::missing)?;
        match self.0 {
            Some(_) if scene.is_local(node) => Err(Error::invalid("a Body's node", "shared, as the physics world is")),
            Some(owners) if owners.node(tie.handle) != Some(node) => {
                Err(Error::invalid("a Body's handle", "one that no other node has been given since"))
            }
            _ => Ok((tie, body)),
        }
    }
}

/// How a step is to be made.
#[derive(Clone, Copy)]
pub(crate) struct Plan<'a> {
    pub dt: f64,
    pub is_rerun: bool,
    pub hooks: &'a dyn Hooks,
    pub owners: &'a Owners,
    pub ties: Ties<'a>,
}

impl<'a> Plan<'a> {
    fn rules(&self, scene: &'a Scene) -> Rules<'a> {
        Rules { hooks: self.hooks, scene, owners: self.owners }
    }
}

/// `step_rapier` is called for each part of the step.
pub(crate) fn advance(
    world: &mut PhysicsWorld,
    scene: &mut Scene,
    plan: Plan<'_>,
    collisions: &mut Collisions,
    mut step_rapier: impl FnMut(&mut PhysicsWorld, &dyn PhysicsHooks, &dyn EventHandler),
) -> Result {
    let Plan { dt, ties, .. } = plan;
    collisions.begin_step();
    let mut jumped = Vec::new();
    let mut outcome = push_each(&mut Sets::of(world), scene, ties, |handle| jumped.push(handle));
    for handle in jumped {
        refresh_queries_of(world, handle);
    }
    let mut walks = Vec::new();
    outcome = outcome.and(begin_walks(world, scene, plan, &mut walks));
    Walk::sort(&mut walks, world);

    let parts = vehicle::substeps(&world.bodies, scene, ties, dt);
    let part_dt = dt / f64::from(parts);
    world.integration_parameters.dt = part_dt as Float;
    // Rapier takes a kinematic body to its goal in one go, so it is given a share of the way in each part.
    let ways = if parts > 1 { kinematic_ways(&world.bodies) } else { Vec::new() };
    for part in 1..=parts {
        for &(handle, from, to) in &ways {
            let goal = if part == parts { to } else { from.lerp(&to, part as Float / parts as Float) };
            world.bodies[handle].set_next_kinematic_position(goal);
        }
        outcome = outcome.and(vehicle::drive_all(world, scene, ties, part_dt));
        let listener = Listener::default();
        with_slack_joints(world, |world| step_rapier(world, &plan.rules(scene), &listener));
        collisions.add_reported(listener, world, plan.owners);
        outcome = outcome.and(report_disabled(world, scene));
    }

    for mut walk in walks {
        walk.finish(world, plan.rules(scene), dt as Float, collisions);
        if let Some(character) = scene.get_mut(walk.node) {
            *character = walk.character;
        }
    }
    collisions.end_step(plan.is_rerun);
    outcome.and(pull_each(&world.bodies, scene, ties))
}

/// Adds a walk for each character that physics is to move.
fn begin_walks(world: &PhysicsWorld, scene: &mut Scene, plan: Plan<'_>, walks: &mut Vec<Walk>) -> Result {
    scene.for_each::<Character>(|scene, node| {
        let (tie, body) = plan.ties.of(&world.bodies, scene, node)?;
        if owns_node(scene, node) && body.is_enabled() {
            walks.push(Walk::begin(world, plan.rules(scene), node, tie.handle, *scene.try_get(node)?)?);
        }
        Ok(())
    })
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
    // Only a dynamic body that is not in a hand wants to move its node, so only its refusal is a conflict.
    let may_lead = if tie.own_type(body).is_dynamic() && tie.held_by().is_none() {
        scene.may_move(node)
    } else {
        owns_node(scene, node)
    };
    let is_left_at_rest = match tie.own_type(body) {
        RigidBodyType::KinematicPositionBased => body.next_position() == body.position(),
        RigidBodyType::KinematicVelocityBased => !tie.is_frozen() && !body.is_moving(),
        _ => false,
    };
    // A character goes with what it stands on.
    let goes_with_parent = is_left_at_rest && scene.parent(node).is_some() && scene.get::<Character>(node).is_none();
    match (may_lead, goes_with_parent) {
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
    // The node is at the body's origin, which need not be its centre of mass.
    let mut velocity = body.velocity_at_point(body.translation());
    tie.note_velocities(body);
    if let Some(character) = scene.get::<Character>(node) {
        velocity = vector(character.velocity);
        tie.set_velocities(velocity, body.angvel());
    }
    tie.store(scene, node);
    let Some(now) = scene.world_transform(node) else { return Ok(()) };
    // A body at rest is not written, so that the picture can skip it.
    if pose_of(&now) != *body.position() {
        scene.set_world_pose(node, node_position(body.translation(), &now), wide_rotation(*body.rotation()))?;
    }
    scene.set_world_velocity(node, wide_vector(velocity), wide_spin(body.angvel()))
}
