//! A physics world as it is hashed and compared.

use super::Physics;
use super::fields::{digest, encode, encode_inner_fields};
use super::ledger::{Ledger, Sums};
use super::saved::{Pending, SavedBody};
use crate::Collisions;
use serde::{Serialize, Serializer, ser::Error as _};
use std::sync::{MutexGuard, PoisonError};
use xxhash_rust::xxh3::xxh3_64;

/// Rapier's search trees and islands are left out. They are as large as the level, and a difference in them shows
/// once it has moved something.
#[derive(Serialize)]
struct Fields<'a> {
    /// Those that are not fixed, so that a difference in one is named.
    bodies: Vec<SavedBody>,
    digests: Sums,
    owners: u64,
    /// What decides the handle of the next body and the next collider.
    next_handles: u64,
    contacts: u64,
    joints: u64,
    soft_bodies: u64,
    settings: u64,
    collisions: &'a Collisions,
}

pub(super) struct Hashed<'a>(pub &'a Physics);

impl Serialize for Hashed<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.hashed_fields().map_err(S::Error::custom)?.serialize(serializer)
    }
}

impl Physics {
    pub(super) fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn hashed_fields(&self) -> postcard::Result<Fields<'_>> {
        let (world, mut ledger) = (&self.world, self.ledger());
        let digests = ledger.sums(world)?;
        let owners = match self.owners_digest.get() {
            Some(&known) => known,
            None => digest(&self.owners).map(|found| *self.owners_digest.get_or_init(|| found))?,
        };
        let (mut next_handles, is_no_member) = (Vec::new(), |name: &str| name != "items");
        encode_inner_fields(&world.bodies, "bodies", is_no_member, &mut next_handles)?;
        encode_inner_fields(&world.colliders, "colliders", is_no_member, &mut next_handles)?;
        let mut contacts = Vec::new();
        world.narrow_phase.contact_pairs().try_for_each(|pair| encode(pair, &mut contacts))?;
        world.narrow_phase.intersection_pairs().try_for_each(|pair| encode(&pair, &mut contacts))?;
        Ok(Fields {
            bodies: ledger.moving(world).map(SavedBody::of).collect(),
            digests,
            owners,
            next_handles: xxh3_64(&next_handles),
            contacts: xxh3_64(&contacts),
            joints: digest(&(&world.impulse_joints, &world.multibody_joints, Pending::of(self)))?,
            soft_bodies: digest(&world.soft_bodies)?,
            settings: digest(&(world.gravity, &world.integration_parameters))?,
            collisions: &self.collisions,
        })
    }
}
