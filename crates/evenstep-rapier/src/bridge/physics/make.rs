//! What a body and its colliders are made of, in a form that can be checked and that outlasts rapier's version.

use super::fields::digest;
use crate::Float;
use crate::bridge::{require, wide};
use crate::rapier::prelude::*;
use crate::space::{build_shape, describe_shape, rotation, vector, wide_rotation, wide_vector};
use evenstep::Result;
use serde::{Deserialize, Serialize};

/// The largest size, mass, speed or factor that is taken from a save.
pub(super) const MOST: f64 = 1e7;
/// Beyond this, rapier's numbers are a metre apart.
const FARTHEST: f64 = (1_u64 << Float::MANTISSA_DIGITS) as f64;
const LEAST_SIZE: f64 = 1e-4;

const KINDS: [RigidBodyType; 4] = [
    RigidBodyType::Dynamic,
    RigidBodyType::Fixed,
    RigidBodyType::KinematicPositionBased,
    RigidBodyType::KinematicVelocityBased,
];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Make {
    /// Its place in [`KINDS`].
    kind: usize,
    is_enabled: bool,
    gravity_scale: f64,
    /// Linear and angular.
    damping: [f64; 2],
    locked_axes: u8,
    has_ccd: bool,
    colliders: Vec<ColliderMake>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct ColliderMake {
    shape: ShapeMake,
    position: [f64; 3],
    rotation: [f64; 4],
    mass: f64,
    friction: f64,
    restitution: f64,
    is_sensor: bool,
    is_enabled: bool,
    /// Memberships and filter.
    groups: [u32; 2],
    events: u32,
    force_threshold: f64,
    hooks: u32,
    collision_types: u16,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum ShapeMake {
    Ball {
        radius: f64,
    },
    Capsule {
        ends: [[f64; 3]; 2],
        radius: f64,
    },
    Sized {
        kind: String,
        sizes: [f64; 3],
    },
    /// A mesh, a compound or the like, which only the running world can supply. Its bounds tell it from others.
    Other {
        bounds: [[f64; 3]; 2],
    },
}

pub(super) fn is_moderate(numbers: &[f64]) -> bool {
    numbers.iter().all(|number| number.abs() <= MOST)
}

/// A saved position and rotation, which are refused if they are not sound.
pub(super) fn checked_pose(position: [f64; 3], turn: [f64; 4]) -> Result<Pose> {
    let length_squared: f64 = turn.iter().map(|part| part * part).sum();
    require((length_squared - 1.0).abs() < 1e-3, "a saved rotation", "a unit quaternion")?;
    let is_near = position.iter().all(|part| part.abs() <= FARTHEST);
    require(is_near, "a saved position", "near enough to the origin for rapier's numbers")?;
    Ok(Pose::from_parts(vector(position), rotation(turn)))
}

impl Make {
    pub fn of(body: &RigidBody, colliders: &ColliderSet) -> Self {
        Self {
            kind: KINDS.iter().position(|&kind| kind == body.body_type()).unwrap_or_default(),
            is_enabled: body.is_enabled(),
            gravity_scale: wide(body.gravity_scale()),
            damping: [body.linear_damping(), body.angular_damping()].map(wide),
            locked_axes: body.locked_axes().bits(),
            has_ccd: body.is_ccd_enabled(),
            colliders: body
                .colliders()
                .iter()
                .filter_map(|&handle| colliders.get(handle))
                .map(|collider| ColliderMake::of(collider, body))
                .collect(),
        }
    }

    /// A number that is the same for two bodies if they have the same shapes.
    pub fn shapes_digest(&self) -> u64 {
        digest(&Vec::from_iter(self.colliders.iter().map(|collider| &collider.shape))).unwrap_or_default()
    }

    /// Gives a body that has these shapes the type and the settings that were saved.
    pub fn give_to(&self, body: &mut RigidBody, colliders: &mut ColliderSet) -> Result {
        let is_sound = self.kind < KINDS.len()
            && is_moderate(&[self.gravity_scale])
            && self.damping.iter().all(|damping| (0.0..=MOST).contains(damping));
        require(is_sound, "a saved body's type, gravity scale and damping", "in their ranges")?;
        body.set_body_type(KINDS[self.kind], true);
        body.set_enabled(self.is_enabled);
        body.set_gravity_scale(self.gravity_scale as Float, true);
        body.set_linear_damping(self.damping[0] as Float);
        body.set_angular_damping(self.damping[1] as Float);
        body.set_locked_axes(LockedAxes::from_bits_truncate(self.locked_axes), true);
        body.enable_ccd(self.has_ccd);
        self.colliders.iter().zip(body.colliders()).try_for_each(|(make, &handle)| make.give_to(&mut colliders[handle]))
    }

    /// New colliders like those that were saved, or `None` if one has a shape that is not saved in this form.
    pub fn colliders(&self) -> Result<Option<Vec<Collider>>> {
        self.colliders.iter().map(ColliderMake::build).collect()
    }
}

impl ColliderMake {
    fn of(collider: &Collider, body: &RigidBody) -> Self {
        let pose = collider.position_wrt_parent().copied().unwrap_or_default();
        let groups = collider.collision_groups();
        let shape = ShapeMake::of(collider.shape());
        Self {
            position: wide_vector(pose.translation),
            rotation: wide_rotation(pose.rotation),
            // A large level's mass is of no account, and takes long to work out.
            mass: if matches!(shape, ShapeMake::Other { .. }) { 0.0 } else { wide(collider.mass()) },
            friction: wide(collider.friction()),
            restitution: wide(collider.restitution()),
            is_sensor: collider.is_sensor(),
            groups: [groups.memberships.bits(), groups.filter.bits()],
            events: collider.active_events().bits(),
            force_threshold: wide(collider.contact_force_event_threshold()),
            hooks: collider.active_hooks().bits(),
            collision_types: collider.active_collision_types().bits(),
            // A collider of a disabled body does not say whether it is disabled itself.
            is_enabled: collider.is_enabled() || !body.is_enabled(),
            shape,
        }
    }

    fn build(&self) -> Result<Option<Collider>> {
        let Some(shape) = self.shape.build()? else { return Ok(None) };
        require((0.0..=MOST * MOST).contains(&self.mass), "a saved collider's mass", "in its range")?;
        Ok(Some(ColliderBuilder::new(shape).mass(self.mass as Float).build()))
    }

    fn give_to(&self, collider: &mut Collider) -> Result {
        let is_sound = [self.friction, self.restitution].iter().all(|number| (0.0..=MOST).contains(number));
        require(is_sound, "a saved collider's friction and restitution", "in their ranges")?;
        let [memberships, filter] = self.groups.map(Group::from_bits_retain);
        collider.set_position_wrt_parent(checked_pose(self.position, self.rotation)?);
        collider.set_friction(self.friction as Float);
        collider.set_restitution(self.restitution as Float);
        collider.set_sensor(self.is_sensor);
        collider.set_enabled(self.is_enabled);
        collider.set_collision_groups(collider.collision_groups().with_memberships(memberships).with_filter(filter));
        collider.set_active_events(ActiveEvents::from_bits_truncate(self.events));
        collider.set_contact_force_event_threshold(self.force_threshold as Float);
        collider.set_active_hooks(ActiveHooks::from_bits_truncate(self.hooks));
        collider.set_active_collision_types(ActiveCollisionTypes::from_bits_truncate(self.collision_types));
        Ok(())
    }
}

impl ShapeMake {
    fn of(shape: &dyn Shape) -> Self {
        if let Some(ball) = shape.as_ball() {
            return Self::Ball { radius: wide(ball.radius) };
        }
        if let Some(Capsule { segment, radius }) = shape.as_capsule() {
            return Self::Capsule { ends: [segment.a, segment.b].map(wide_vector), radius: wide(*radius) };
        }
        if let Some((kind, sizes)) = describe_shape(shape) {
            return Self::Sized { kind: kind.to_owned(), sizes };
        }
        let Aabb { mins, maxs } = shape.compute_local_aabb();
        Self::Other { bounds: [mins, maxs].map(wide_vector) }
    }

    fn build(&self) -> Result<Option<SharedShape>> {
        let check = |sizes: &[f64]| {
            let is_sound = sizes.iter().all(|size| (LEAST_SIZE..=MOST).contains(size));
            require(is_sound, "a saved shape's size", "from 0.1 mm to 10,000 km")
        };
        match self {
            Self::Ball { radius } => check(&[*radius]).map(|()| Some(SharedShape::ball(*radius as Float))),
            Self::Capsule { ends: [from, to], radius } => {
                check(&[*radius])?;
                require(is_moderate(from) && is_moderate(to), "a saved capsule's ends", "within 10,000 km")?;
                Ok(Some(SharedShape::capsule(vector(*from), vector(*to), *radius as Float)))
            }
            Self::Sized { kind, sizes } => check(&sizes[..DIM]).map(|()| build_shape(kind, vector(*sizes))),
            Self::Other { .. } => Ok(None),
        }
    }
}
