//! A physics world as bytes, which outlast a change of rapier's version.

use super::Physics;
use super::make::Make;
use crate::Collisions;
use crate::bridge::owners::Owners;
use crate::rapier::prelude::*;
use crate::space::{wide_rotation, wide_spin, wide_vector};
use evenstep::{NodeId, Result};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A body in a form that does not change with rapier's version.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct SavedBody {
    pub handle: (u32, u32),
    pub position: [f64; 3],
    pub rotation: [f64; 4],
    pub velocity: [f64; 3],
    pub angular_velocity: [f64; 3],
    /// A hash leaves it out, since it has digests of all that it says.
    #[serde(default)]
    pub make: Option<Make>,
}

impl SavedBody {
    pub fn of((handle, body): (RigidBodyHandle, &RigidBody)) -> Self {
        Self {
            handle: handle.into_raw_parts(),
            position: wide_vector(body.translation()),
            rotation: wide_rotation(*body.rotation()),
            velocity: wide_vector(body.linvel()),
            angular_velocity: wide_spin(body.angvel()),
            make: None,
        }
    }
}

/// A save of one of the three rapiers cannot be read by another, though their versions are the same.
fn version() -> String {
    match (DIM, size_of::<Real>()) {
        (3, 8) => crate::rapier::VERSION.to_owned(),
        _ => format!("{} in {DIM}D, f32", crate::rapier::VERSION),
    }
}

#[derive(Serialize, Deserialize)]
struct Saved {
    bodies: Vec<SavedBody>,
    owners: Owners,
    #[serde(default)]
    collisions: Collisions,
    #[serde(default)]
    renamed: Vec<(NodeId, RigidBodyHandle)>,
    rapier_version: String,
    /// The world, and then a [`Pending`] unless that is empty.
    #[serde(with = "serde_bytes")]
    rapier: Vec<u8>,
}

/// What rapier has yet to do at its next step, which its own bytes leave out.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Pending {
    new_joints: Vec<ImpulseJointHandle>,
    has_moved_soft_bodies: bool,
}

impl Pending {
    pub fn of(physics: &Physics) -> Self {
        let Physics { world, stepped_joints, is_warped, .. } = physics;
        let is_new = |joint: &ImpulseJointHandle| {
            stepped_joints.binary_search_by_key(&joint.into_raw_parts(), |joint| joint.into_raw_parts()).is_err()
        };
        Self {
            new_joints: world.impulse_joints.iter().map(|(joint, _)| joint).filter(is_new).collect(),
            has_moved_soft_bodies: *is_warped && world.soft_bodies.iter().next().is_some(),
        }
    }

    /// Rapier takes up afresh whatever has been handed out to change.
    fn give_to(self, physics: &mut Physics) {
        physics.note_joints(&self.new_joints);
        physics.is_warped = self.has_moved_soft_bodies;
        for joint in self.new_joints {
            physics.world.impulse_joints.get_mut(joint, false);
        }
        for (_, soft) in physics.world.soft_bodies.iter_mut().filter(|_| self.has_moved_soft_bodies) {
            for index in 0..soft.num_particles() {
                soft.set_particle_position(index, soft.particle_position(index));
            }
        }
    }
}

impl Serialize for Physics {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let pending = Pending::of(self);
        let mut rapier = postcard::to_allocvec(&self.world).map_err(serde::ser::Error::custom)?;
        if pending != Pending::default() {
            rapier = postcard::to_extend(&pending, rapier).map_err(serde::ser::Error::custom)?;
        }
        let described = |(handle, body)| SavedBody {
            make: Some(Make::of(body, &self.world.colliders)),
            ..SavedBody::of((handle, body))
        };
        let saved = Saved {
            bodies: self.world.bodies.iter().map(described).collect(),
            collisions: self.collisions.clone(),
            renamed: self.renamed.clone(),
            owners: self.owners.clone(),
            rapier_version: version(),
            rapier,
        };
        saved.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Physics {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Saved { bodies, owners, rapier_version, rapier, collisions, renamed } = Saved::deserialize(deserializer)?;
        if rapier_version != version() {
            return Ok(Self { owners, unread: Some(bodies), ..Self::new(PhysicsWorld::new()) });
        }
        let (world, rest) = postcard::take_from_bytes(&rapier).map_err(serde::de::Error::custom)?;
        let pending = if rest.is_empty() { Ok(Pending::default()) } else { postcard::from_bytes(rest) };
        let mut physics = Self { owners, collisions, renamed, ..Self::new(world) };
        pending.map_err(serde::de::Error::custom)?.give_to(&mut physics);
        Ok(physics)
    }
}

/// The part of a saved world that can be checked.
#[derive(Deserialize)]
pub(super) struct Checkable {
    pub bodies: Vec<SavedBody>,
    pub owners: Owners,
}
