//! A physics world as bytes, which outlast a change of rapier's version.

use super::Physics;
use crate::owners::Owners;
use evenstep::Result;
use rapier3d_f64::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::collections::BTreeSet;

/// A body in a form that does not change with rapier's version.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct SavedBody {
    handle: (u32, u32),
    position: [f64; 3],
    rotation: [f64; 4],
    velocity: [f64; 3],
    angular_velocity: [f64; 3],
}

impl SavedBody {
    pub fn of((handle, body): (RigidBodyHandle, &RigidBody)) -> Self {
        Self {
            handle: handle.into_raw_parts(),
            position: body.translation().to_array(),
            rotation: body.rotation().to_array(),
            velocity: body.linvel().to_array(),
            angular_velocity: body.angvel().to_array(),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Saved {
    bodies: Vec<SavedBody>,
    owners: Owners,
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
        let saved = Saved {
            bodies: self.world.bodies.iter().map(SavedBody::of).collect(),
            owners: self.owners.clone(),
            rapier_version: rapier3d_f64::VERSION.to_owned(),
            rapier,
        };
        saved.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Physics {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Saved { bodies, owners, rapier_version, rapier } = Saved::deserialize(deserializer)?;
        if rapier_version != rapier3d_f64::VERSION {
            return Ok(Self { owners, unread: Some(bodies), ..Self::new(PhysicsWorld::new()) });
        }
        let (world, rest) = postcard::take_from_bytes(&rapier).map_err(serde::de::Error::custom)?;
        let pending = if rest.is_empty() { Ok(Pending::default()) } else { postcard::from_bytes(rest) };
        let mut physics = Self { owners, ..Self::new(world) };
        pending.map_err(serde::de::Error::custom)?.give_to(&mut physics);
        Ok(physics)
    }
}

/// A world saved with another rapier takes its shapes and joints from the one that is running.
pub(super) fn with_bodies(current: &Physics, bodies: &[SavedBody]) -> PhysicsWorld {
    let mut world = current.clone().world;
    let kept: BTreeSet<_> = bodies.iter().map(|saved| saved.handle).collect();
    for (handle, _) in current.world.bodies.iter().filter(|(handle, _)| !kept.contains(&handle.into_raw_parts())) {
        world.remove_body(handle);
    }
    for saved in bodies {
        let (index, generation) = saved.handle;
        let Some(body) = world.bodies.get_mut(RigidBodyHandle::from_raw_parts(index, generation)) else { continue };
        let pose = Pose::from_parts(Vector::from_array(saved.position), Rotation::from_array(saved.rotation));
        body.set_position(pose, true);
        body.set_linvel(Vector::from_array(saved.velocity), true);
        body.set_angvel(Vector::from_array(saved.angular_velocity), true);
    }
    world
}
