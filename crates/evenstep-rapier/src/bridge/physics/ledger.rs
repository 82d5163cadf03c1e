//! The digests of a world's bodies and colliders, kept so that a hash does not read the whole level again.
//!
//! What can move is read afresh each time. Of the rest, only what is on rapier's own lists of changes is. A step empties
//! those lists, so they are noted before each. If a set has been replaced, or the world has been stepped by somebody
//! else, everything is read again.

use super::fields::{digest, encode, encode_fields, field};
use crate::rapier::prelude::*;
use postcard::Error;
use serde::Serialize;
use std::collections::BTreeSet;
use std::sync::Arc;
use xxhash_rust::xxh3::xxh3_64;

/// The digests of the members of one of rapier's sets, by their indices. An empty place has 0.
#[derive(Clone, Default)]
struct Account {
    digests: Vec<u64>,
    sum: u64,
    count: usize,
    /// The members that are to be read at the next hash.
    watched: BTreeSet<u32>,
    /// Two members and their addresses. While either stays, the set is the one that the account was kept for.
    anchors: [Option<(u32, usize)>; 2],
}

fn anchor<'a, T: 'a>(index: u32, member: &impl Fn(u32) -> Option<&'a T>) -> Option<(u32, usize)> {
    Some((index, std::ptr::from_ref(member(index)?).addr()))
}

impl Account {
    fn set(&mut self, index: u32, digest: u64) {
        self.digests.resize(self.digests.len().max(index as usize + 1), 0);
        let old = std::mem::replace(&mut self.digests[index as usize], digest);
        self.sum = self.sum.wrapping_sub(old).wrapping_add(digest);
        self.count = self.count + usize::from(digest != 0) - usize::from(old != 0);
    }

    /// Has every member read again.
    fn reopen<'a, T: 'a>(&mut self, indices: impl Iterator<Item = u32>, member: impl Fn(u32) -> Option<&'a T>) {
        *self = Self { watched: indices.collect(), ..Self::default() };
        self.anchors = [self.watched.first(), self.watched.last()].map(|index| anchor(*index?, &member));
    }

    /// Whether `member` reads the set that the account was kept for. If so, an anchor that has gone is replaced.
    fn keep_hold_of<'a, T: 'a>(&mut self, member: impl Fn(u32) -> Option<&'a T>) -> bool {
        self.anchors = self.anchors.map(|known| known.filter(|&(index, _)| anchor(index, &member) == known));
        if let [Some(kept), None] | [None, Some(kept)] = self.anchors {
            // Members mostly go from one end or the other.
            let (middle, end) = (self.digests.len() as u32 / 2, self.digests.len() as u32);
            let mut others = (middle..end).chain(0..middle).filter(|&index| index != kept.0);
            self.anchors = [Some(kept), others.find_map(|index| anchor(index, &member))];
        }
        self.anchors != [None; 2]
    }

    fn move_to<'a, T: 'a>(&mut self, member: impl Fn(u32) -> Option<&'a T>) {
        self.anchors = self.anchors.map(|known| anchor(known?.0, &member));
    }
}

/// What is known of a collider, beside its digest.
#[derive(Clone)]
struct Known {
    /// While this is held the shape cannot be changed in place, so one at the same address has the same digest.
    shape: SharedShape,
    shape_digest: u64,
    parent: Option<u32>,
}

/// It is empty, and costs nothing, until the first hash.
#[derive(Clone, Default)]
pub(super) struct Ledger {
    bodies: Account,
    colliders: Account,
    known: Vec<Option<Known>>,
    /// Rapier's count of steps when its lists were last noted.
    steps: Option<u32>,
    space: Vec<u8>,
}

/// What a hash takes from a ledger.
#[derive(Serialize)]
pub(super) struct Sums {
    bodies: u64,
    colliders: u64,
}

fn body_at(world: &PhysicsWorld, index: u32) -> Option<&RigidBody> {
    Some(world.bodies.get_unknown_gen(index)?.0)
}

fn collider_at(world: &PhysicsWorld, index: u32) -> Option<&Collider> {
    Some(world.colliders.get_unknown_gen(index)?.0)
}

impl Ledger {
    /// To be called before rapier steps.
    pub fn note_changes(&mut self, world: &PhysicsWorld) {
        if self.steps.is_some() && self.note_lists(world).is_err() {
            self.steps = None;
        }
    }

    /// To be called before the world is handed out. A set that is replaced twice may come back to its old address.
    pub fn note_sets(&mut self, world: &PhysicsWorld) {
        self.bodies.keep_hold_of(|index| body_at(world, index));
        self.colliders.keep_hold_of(|index| collider_at(world, index));
    }

    /// To be called after rapier has stepped.
    pub fn note_step(&mut self) {
        self.steps = self.steps.map(|steps| steps.wrapping_add(1));
    }

    /// Becomes the ledger of `world`, which is a copy of the world that `source` has just noted the changes of.
    pub fn copy_for(&mut self, source: &Self, world: &PhysicsWorld) {
        self.clone_from(source);
        self.bodies.move_to(|index| body_at(world, index));
        self.colliders.move_to(|index| collider_at(world, index));
    }

    pub fn sums(&mut self, world: &PhysicsWorld) -> Result<Sums, Error> {
        self.note_lists(world)?;
        self.read_watched(world)?;
        // No list has a body that was removed with no collider on it.
        if self.bodies.count != world.bodies.len() || self.colliders.count != world.colliders.len() {
            self.steps = None;
            self.note_lists(world)?;
            self.read_watched(world)?;
        }
        Ok(Sums { bodies: self.bodies.sum, colliders: self.colliders.sum })
    }

    /// The bodies that could move at the last [`Ledger::sums`], in the order of their indices.
    pub fn moving<'a>(&'a self, world: &'a PhysicsWorld) -> impl Iterator<Item = (RigidBodyHandle, &'a RigidBody)> {
        let watched = self.bodies.watched.iter().filter_map(|&index| world.bodies.get_unknown_gen(index));
        watched.filter(|(body, _)| !body.is_fixed()).map(|(body, handle)| (handle, body))
    }

    fn note_lists(&mut self, world: &PhysicsWorld) -> Result<(), Error> {
        let steps = field(&world.broad_phase, "frame_index", &mut self.space)?;
        let is_in_step = self.steps.replace(steps) == Some(steps);
        let (body, collider) = (|index| body_at(world, index), |index| collider_at(world, index));
        if !is_in_step || !self.bodies.keep_hold_of(body) {
            self.bodies.reopen(world.bodies.iter().map(|(handle, _)| handle.into_raw_parts().0), body);
        }
        if !is_in_step || !self.colliders.keep_hold_of(collider) {
            self.colliders.reopen(world.colliders.iter().map(|(handle, _)| handle.into_raw_parts().0), collider);
        }
        let bodies: Vec<RigidBodyHandle> = field(&world.bodies, "modified_bodies", &mut self.space)?;
        self.bodies.watched.extend(bodies.iter().map(|handle| handle.into_raw_parts().0));
        for list in ["modified_colliders", "removed_colliders"] {
            let colliders: Vec<ColliderHandle> = field(&world.colliders, list, &mut self.space)?;
            self.colliders.watched.extend(colliders.iter().map(|handle| handle.into_raw_parts().0));
        }
        Ok(())
    }

    /// A change to a body may change its colliders, and the other way round.
    fn read_watched(&mut self, world: &PhysicsWorld) -> Result<(), Error> {
        for &index in &self.colliders.watched {
            let before = self.known.get(index as usize).and_then(|known| known.as_ref()?.parent);
            let now = collider_at(world, index).and_then(Collider::parent).map(|body| body.into_raw_parts().0);
            self.bodies.watched.extend(before.into_iter().chain(now));
        }
        let mut settled = Vec::new();
        for index in Vec::from_iter(self.bodies.watched.iter().copied()) {
            let colliders = body_at(world, index).into_iter().flat_map(RigidBody::colliders);
            self.colliders.watched.extend(colliders.map(|handle| handle.into_raw_parts().0));
            if self.read_body(world, index)? {
                settled.push(index);
            }
        }
        for index in settled {
            self.bodies.watched.remove(&index);
        }
        for index in Vec::from_iter(self.colliders.watched.iter().copied()) {
            if self.read_collider(world, index)? {
                self.colliders.watched.remove(&index);
            }
        }
        Ok(())
    }

    /// Returns whether it will stay as it is until it is listed again.
    fn read_body(&mut self, world: &PhysicsWorld, index: u32) -> Result<bool, Error> {
        let Some((body, handle)) = world.bodies.get_unknown_gen(index) else {
            self.bodies.set(index, 0);
            return Ok(true);
        };
        let is_wanted = |name: &str| match name {
            // Rapier may change these in a fixed body without listing it, and they have no effect there.
            "ids" | "activation" => !body.is_fixed(),
            // Only a dynamic body feels its inertia, and that of a mesh differs between platforms in its last bits.
            "mprops" => body.is_dynamic(),
            _ => true,
        };
        self.space.clear();
        encode(&handle, &mut self.space)?;
        encode_fields(body, is_wanted, &mut self.space)?;
        self.bodies.set(index, xxh3_64(&self.space).max(1));
        Ok(body.is_fixed() && self.has_no_changes(body)?)
    }

    /// As [`Ledger::read_body`]. One on a body that moves is watched again with that body.
    fn read_collider(&mut self, world: &PhysicsWorld, index: u32) -> Result<bool, Error> {
        self.known.resize(self.known.len().max(index as usize + 1), None);
        let before = self.known[index as usize].take();
        let Some((collider, handle)) = world.colliders.get_unknown_gen(index) else {
            self.colliders.set(index, 0);
            return Ok(true);
        };
        let shape = collider.shared_shape().clone();
        let shape_digest = match before.filter(|before| Arc::ptr_eq(&before.shape.0, &shape.0)) {
            Some(before) => before.shape_digest,
            None => digest(&shape)?,
        };
        let parent = collider.parent().map(|body| body.into_raw_parts().0);
        self.known[index as usize] = Some(Known { shape, shape_digest, parent });
        self.space.clear();
        encode(&(handle, shape_digest), &mut self.space)?;
        encode_fields(collider, |name| name != "shape", &mut self.space)?;
        self.colliders.set(index, xxh3_64(&self.space).max(1));
        self.has_no_changes(collider)
    }

    /// While a member has changes that rapier has yet to take up, it is not listed again for more.
    fn has_no_changes(&mut self, member: &impl Serialize) -> Result<bool, Error> {
        Ok(field::<u32>(member, "changes", &mut self.space)? == 0)
    }
}
