//! Moving a character: with its ground, then by its walk, and then by its fall.

use crate::bridge::events::{CollisionKind, Collisions};
use crate::bridge::hooks::Rules;
use crate::bridge::sets::refresh_queries_of;
use crate::bridge::walker::{GAP, Walker};
use crate::rapier::control::{CharacterCollision, CharacterLength, KinematicCharacterController};
use crate::rapier::prelude::*;
use crate::space::{vector, wide_vector};
use crate::{Character, Float};
use evenstep::{Error, NodeId, Result};
use std::collections::BTreeSet;

/// A character's move in one step. It begins before rapier steps, to note where the ground was.
pub(crate) struct Walk {
    pub node: NodeId,
    pub character: Character,
    body: RigidBodyHandle,
    collider: ColliderHandle,
    /// The collider that it stood on, and where that was.
    ground: Option<(ColliderHandle, Pose)>,
}

impl Walk {
    pub fn begin(
        world: &PhysicsWorld,
        rules: Rules<'_>,
        node: NodeId,
        body: RigidBodyHandle,
        character: Character,
    ) -> Result<Self> {
        let own = &world.bodies[body];
        let collider = own.colliders().iter().copied().find(|&collider| !world.colliders[collider].is_sensor());
        let collider = collider.filter(|_| own.body_type() == RigidBodyType::KinematicPositionBased);
        let expected = "kinematic and position-based, with a solid collider";
        let collider = collider.ok_or_else(|| Error::invalid("a Character's body", expected))?;
        let mut walk = Self { node, character, body, collider, ground: None };
        if character.is_grounded {
            let ground = walk.walker(world, rules).ground();
            walk.ground = ground.map(|ground| (ground, *world.colliders[ground].position()));
        }
        Ok(walk)
    }

    /// Puts each character that stands on another after that one, so that it is carried.
    pub fn sort(walks: &mut [Self], world: &PhysicsWorld) {
        let walkers = BTreeSet::from_iter(walks.iter().map(|walk| walk.collider.into_raw_parts()));
        let height = |walk: &Self| match walk.ground {
            Some((ground, _)) if walkers.contains(&ground.into_raw_parts()) => {
                -world.bodies[walk.body].translation().dot(world.gravity)
            }
            _ => Float::NEG_INFINITY,
        };
        walks.sort_by(|one, other| height(one).total_cmp(&height(other)));
    }

    /// Moves the body, once rapier has stepped.
    pub fn finish(&mut self, world: &mut PhysicsWorld, rules: Rules<'_>, dt: Float, collisions: &mut Collisions) {
        let start = world.bodies[self.body].translation();
        let mut walker = self.walker(world, rules);
        let mut drift = vector(self.character.drift);
        let mut ridden = Vector::ZERO;
        let ground = self.ground.and_then(|(handle, was)| Some((world.colliders.get(handle)?, was)));
        if let Some((ground, was)) = ground {
            ridden = walker.ride(ground, &was);
            drift = ridden / dt;
        }
        walker.get_clear();

        let jump = self.character.jump.take().map(|speed| speed as Float);
        if let (Some(speed), Some(up)) = (jump, walker.up) {
            let fall = if ground.is_some() { 0.0 } else { drift.dot(up) };
            drift += up * (speed - fall);
        }
        let stays_down = ground.is_some() && jump.is_none();
        walker.walk(vector(self.character.walk) * dt, stays_down);
        let mut footing = walker.ground().filter(|_| stays_down);
        if footing.is_none() {
            (drift, footing) = walker.fly(drift, ridden, dt);
        }

        let Walker { pose, bumps, .. } = walker;
        self.character.drift = wide_vector(drift);
        self.character.velocity = wide_vector((pose.translation - start) / dt);
        self.character.is_grounded = footing.is_some();
        self.character.ground = footing.and_then(|ground| rules.owners.node_under(&world.colliders[ground]));
        if *world.bodies[self.body].position() != pose {
            world.bodies[self.body].set_position(pose, true);
            refresh_queries_of(world, self.body);
        }
        for bump in &bumps {
            let kind = CollisionKind::Bumped { normal: bump.hit.normal1.to_array() };
            collisions.add(kind, [self.collider, bump.handle], &world.colliders, rules.owners);
        }
        self.push_bodies(world, &bumps, dt);
    }

    /// Pushes the dynamic bodies that it has walked into, but not one that it lands on.
    fn push_bodies(&self, world: &mut PhysicsWorld, bumps: &[CharacterCollision], dt: Float) {
        let shape = world.colliders[self.collider].shared_shape().clone();
        let mass = self.character.mass as Float;
        for bump in bumps.iter().filter(|_| mass > 0.0) {
            let is_bumped = |handle, _: &Collider| handle == bump.handle;
            let filter = QueryFilter::default().predicate(&is_bumped);
            let dispatcher = world.narrow_phase.query_dispatcher();
            let mut queries =
                world.broad_phase.as_query_pipeline_mut(dispatcher, &mut world.bodies, &mut world.colliders, filter);
            let controller =
                KinematicCharacterController { offset: CharacterLength::Absolute(GAP), ..Default::default() };
            controller.solve_character_collision_impulses(dt, &mut queries, &*shape, mass, [bump]);
        }
    }

    fn walker<'a>(&self, world: &'a PhysicsWorld, rules: Rules<'a>) -> Walker<'a> {
        let body = &world.bodies[self.body];
        Walker {
            world,
            rules,
            node: self.node,
            character: self.character,
            collider: &world.colliders[self.collider],
            gravity: world.gravity * body.gravity_scale(),
            up: (-world.gravity).try_normalize(),
            pose: *body.position(),
            bumps: Vec::new(),
        }
    }
}
