//! The everyday calls of a game with physics, as methods of the scene.

use crate::bridge::body::Grip;
use crate::bridge::sets::pose_of;
use crate::bridge::{finite, in_space, require};
use crate::rapier::prelude::*;
use crate::{Body, Character, Collision, Hit, Physics};
use evenstep::{Authority, Components, Error, Node, NodeId, Resource, Result, Scene};

/// The everyday calls of a game with physics. Import this trait to call them on a scene, a step or a simulation.
///
/// The methods need a [`Physics`] resource, except `hold`, `release` and `teleport_and_stop`, which also work with a
/// world that you keep yourself.
pub trait Bodies: sealed::Sealed {
    /// Spawns a node with a new body and collider, where the node is. The collider reports its collisions, and a
    /// sensor senses kinematic bodies and characters too.
    fn spawn_body<C: Components>(
        &mut self,
        node: Node<C>,
        body: impl Into<RigidBody>,
        collider: impl Into<Collider>,
    ) -> Result<NodeId>;

    /// Returns a node's rigid body.
    fn body(&self, node: NodeId) -> Result<&RigidBody>;

    /// Returns a node's rigid body mutably, to give it forces, impulses or velocities. To move it, teleport the node.
    fn body_mut(&mut self, node: NodeId) -> Result<&mut RigidBody>;

    /// Picks a node up: makes it a child of `hand`, and teleports it to the hand's origin. Until it is released, its
    /// body collides with nothing and its joints are slack. Like any child, it is despawned with the hand.
    fn hold(&mut self, node: NodeId, hand: NodeId) -> Result;

    /// Lets go of a held node, with a velocity in m/s along the world's axes. The node gets its old parent back.
    fn release(&mut self, node: NodeId, velocity: [impl Into<f64>; DIM]) -> Result;

    /// Teleports a node to a local position, and stops its body or its character there.
    fn teleport_and_stop(&mut self, node: NodeId, position: [impl Into<f64>; DIM]) -> Result;

    /// Returns the first solid collider that a ray hits within `reach` metres. The ray passes through sensors, and
    /// through the colliders of the `ignored` nodes and their descendants.
    fn cast_ray(
        &self,
        from: [impl Into<f64>; DIM],
        direction: [impl Into<f64>; DIM],
        reach: impl Into<f64>,
        ignored: &[NodeId],
    ) -> Result<Option<Hit>>;

    /// A copy of the events of the last physics step, so that the scene can be changed while they are read.
    fn collisions(&self) -> Vec<Collision>;
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for evenstep::Scene {}
}

const NO_PHYSICS: Error = Error::MissingResource(Physics::NAME);

fn tie_of(scene: &Scene, node: NodeId) -> Result<Body> {
    scene.try_get::<Body>(node).copied()
}

impl Bodies for Scene {
    fn spawn_body<C: Components>(
        &mut self,
        node: Node<C>,
        body: impl Into<RigidBody>,
        collider: impl Into<Collider>,
    ) -> Result<NodeId> {
        self.resource::<Physics>().ok_or(NO_PHYSICS)?;
        // The node comes first, so that a refusal leaves the world as it was.
        let node = self.spawn(node)?;
        let pose = self.world_transform(node).as_ref().map(pose_of).unwrap_or_default();
        let checked = require(!self.is_local(node), "a Body's node", "shared, as the physics world is").and(require(
            pose.translation.is_finite(),
            "a body's position",
            "finite",
        ));
        if let Err(error) = checked {
            return self.despawn(node).and(Err(error));
        }
        let mut collider = collider.into();
        collider.set_active_events(collider.active_events() | ActiveEvents::COLLISION_EVENTS);
        if collider.is_sensor() {
            let kinematic = ActiveCollisionTypes::KINEMATIC_FIXED | ActiveCollisionTypes::KINEMATIC_KINEMATIC;
            collider.set_active_collision_types(collider.active_collision_types() | kinematic);
        }
        let (handle, _) = self.resource_mut::<Physics>().ok_or(NO_PHYSICS)?.world_mut().insert(body, collider);
        self.attach(node, Body::new(handle)).map(|()| node)
    }

    fn body(&self, node: NodeId) -> Result<&RigidBody> {
        let handle = tie_of(self, node)?.handle;
        self.resource::<Physics>().ok_or(NO_PHYSICS)?.world().bodies.get(handle).ok_or_else(Body::missing)
    }

    fn body_mut(&mut self, node: NodeId) -> Result<&mut RigidBody> {
        let handle = tie_of(self, node)?.handle;
        self.resource_mut::<Physics>().ok_or(NO_PHYSICS)?.world_mut().bodies.get_mut(handle).ok_or_else(Body::missing)
    }

    fn hold(&mut self, node: NodeId, hand: NodeId) -> Result {
        let (tie, parent) = (tie_of(self, node)?, self.parent(node));
        let is_linked = |physics: &Physics| physics.world().multibody_joints.rigid_body_link(tie.handle).is_some();
        require(!self.resource().is_some_and(is_linked), "a body to hold", "other than a link of a multibody")?;
        self.reparent(node, Some(hand))?;
        self.set_authority(node, Authority::Manual)?;
        // A release that came late in this step has yet to give the node its old parent back.
        let earlier = tie.grip.filter(|grip| grip.is_closed || parent == Some(grip.hand));
        let home = earlier.map_or(parent, |grip| grip.home);
        let has_disabled_body = tie.grip.is_some_and(|grip| grip.has_disabled_body);
        self.update(node, |tie: Body| tie.with_grip(Grip { hand, home, is_closed: true, has_disabled_body }))?;
        self.teleport(node, [0.0; 3])?;
        Body::settle(self, node);
        Ok(())
    }

    fn release(&mut self, node: NodeId, velocity: [impl Into<f64>; DIM]) -> Result {
        let grip = tie_of(self, node)?.grip.filter(|grip| grip.is_closed);
        let grip = grip.ok_or_else(|| Error::invalid("a body to release", "one that is held"))?;
        let velocity = in_space(velocity);
        finite(velocity, "the velocity of a release")?;
        self.reparent(node, grip.home.filter(|&home| self.contains(home) && !self.is_within(home, node)))?;
        self.update(node, |tie: Body| tie.with_grip(Grip { is_closed: false, ..grip }).with_launch(velocity))?;
        self.set_authority(node, Authority::Physics)?;
        Body::settle(self, node);
        Ok(())
    }

    fn teleport_and_stop(&mut self, node: NodeId, position: [impl Into<f64>; DIM]) -> Result {
        let mut tie = tie_of(self, node)?;
        // In 2D the node keeps its z.
        let mut landing = self.transform(node).unwrap_or_default().position();
        landing[..DIM].copy_from_slice(&in_space(position)[..DIM]);
        finite(landing, "position")?;
        // The teleport may wait for the next step, and the stop must wait with it.
        tie.stops_at_cut = true;
        tie.store(self, node);
        if let Some(character) = self.get_mut::<Character>(node) {
            character.stops_at_cut = true;
        }
        self.teleport(node, landing)
    }

    fn cast_ray(
        &self,
        from: [impl Into<f64>; DIM],
        direction: [impl Into<f64>; DIM],
        reach: impl Into<f64>,
        ignored: &[NodeId],
    ) -> Result<Option<Hit>> {
        let physics = self.resource::<Physics>().ok_or(NO_PHYSICS)?;
        physics.owners().cast_ray(physics.world(), self, (from, direction), reach.into(), ignored)
    }

    fn collisions(&self) -> Vec<Collision> {
        // A system that runs before physics reads each event a step late, so what counts is the step that reads.
        let marked =
            |&event: &Collision| Collision { is_rerun: self.is_step_rerun().unwrap_or(event.is_rerun), ..event };
        self.resource::<Physics>().into_iter().flat_map(|physics| physics.collisions().iter()).map(marked).collect()
    }
}
