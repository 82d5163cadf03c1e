//! Collision events, by node.

use crate::Float;
use crate::bridge::Parts;
use crate::bridge::owners::Owners;
use crate::rapier::prelude::*;
use evenstep::NodeId;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

/// Something that happened between two colliders in a step.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Collision {
    /// What happened.
    pub kind: CollisionKind,
    /// The node of each collider's body, if it has one. An event that ends a touch has the nodes of its start, which
    /// may have been despawned since.
    pub nodes: [Option<NodeId>; 2],
    /// The colliders. A sensor or a character comes first.
    #[serde(with = "raw_handles")]
    pub colliders: [ColliderHandle; 2],
    /// Whether the step is being run again after a rollback, so that its sounds and effects have been played.
    /// It is not state, and must not change what a step does to shared state.
    #[serde(skip)]
    pub is_rerun: bool,
}

/// What happened in a [`Collision`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CollisionKind {
    /// Two solid colliders have begun to touch.
    Started,
    /// Two solid colliders have stopped touching, or one of them has been removed.
    Stopped,
    /// The second collider has entered the first, which is a sensor.
    Entered,
    /// The second collider has left the sensor, or one of the two has been removed.
    Left,
    /// The colliders press on each other harder than the force threshold of one that has `CONTACT_FORCE_EVENTS`.
    #[non_exhaustive]
    Force {
        /// The force on the second collider, in newtons.
        force: Parts,
    },
    /// A [`Character`](crate::Character) has walked, jumped or fallen into the second collider.
    #[non_exhaustive]
    Bumped {
        /// The normal of the surface that the character hit.
        normal: Parts,
    },
}

impl Collision {
    /// If `node` is one of the two nodes in the collision, returns the other.
    pub fn other(&self, node: NodeId) -> Option<NodeId> {
        other_of(self.nodes, node)
    }
}

fn other_of(nodes: [Option<NodeId>; 2], node: NodeId) -> Option<NodeId> {
    let place = nodes.iter().position(|&each| each == Some(node))?;
    nodes[1 - place]
}

/// The events of the last physics step, and the pairs that are touching after it. This is state: if you keep the
/// physics world yourself, keep this value too, and save and restore the two together.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Collisions {
    events: Vec<Collision>,
    /// Each pair that has started and not yet stopped. Rapier reports a stop after a removed collider is gone.
    touches: BTreeMap<PairKey, Touch>,
    /// Whether rapier's contacts are those of another run, so that its starts and stops say nothing of this one.
    is_afresh: bool,
}

type RawHandle = (u32, u32);
type PairKey = (RawHandle, RawHandle);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Touch {
    nodes: [Option<NodeId>; 2],
    #[serde(with = "raw_handles")]
    colliders: [ColliderHandle; 2],
}

fn key_of(colliders: [ColliderHandle; 2]) -> PairKey {
    let [first, second] = colliders.map(|handle| handle.into_raw_parts());
    (first.min(second), first.max(second))
}

impl Collisions {
    /// Iterates over the events, ordered by substep and then by the colliders' handles. Characters' events come last.
    pub fn iter(&self) -> impl Iterator<Item = &Collision> {
        self.events.iter()
    }

    /// Lists the nodes that `node` is touching, or overlapping through a sensor. A node appears once for each pair of
    /// colliders.
    pub fn touching(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.touches.values().filter_map(move |touch| other_of(touch.nodes, node))
    }

    /// For a world that has been put together from another. Whatever touches after its next step is reported as new.
    pub(crate) fn afresh() -> Self {
        Self { is_afresh: true, ..Self::default() }
    }

    pub(crate) fn begin_step(&mut self) {
        self.events.clear();
    }

    pub(crate) fn end_step(&mut self, is_rerun: bool) {
        for event in &mut self.events {
            event.is_rerun = is_rerun;
        }
    }

    /// Adds what rapier reported in one part of a step.
    pub(crate) fn add_reported(&mut self, listener: Listener, world: &PhysicsWorld, owners: &Owners) {
        let listener = if std::mem::take(&mut self.is_afresh) { Listener::of_all_touches(world) } else { listener };
        let mut reported = listener.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        reported.sort_by_key(|&(_, pair)| key_of(pair));
        for (kind, pair) in reported {
            self.add(kind, pair, &world.colliders, owners);
        }
    }

    pub(crate) fn add(&mut self, kind: CollisionKind, pair: [ColliderHandle; 2], all: &ColliderSet, owners: &Owners) {
        let nodes = pair.map(|handle| owners.node_under(all.get(handle)?));
        let mut touch = Touch { nodes, colliders: pair };
        match kind {
            CollisionKind::Started | CollisionKind::Entered => _ = self.touches.insert(key_of(pair), touch),
            CollisionKind::Stopped | CollisionKind::Left => touch = self.touches.remove(&key_of(pair)).unwrap_or(touch),
            CollisionKind::Force { .. } | CollisionKind::Bumped { .. } => {}
        }
        self.events.push(Collision { kind, nodes: touch.nodes, colliders: touch.colliders, is_rerun: false });
    }
}

/// Takes down what rapier reports while it steps.
#[derive(Default)]
pub(crate) struct Listener(Mutex<Vec<(CollisionKind, [ColliderHandle; 2])>>);

impl Listener {
    fn of_all_touches(world: &PhysicsWorld) -> Self {
        let (listener, PhysicsWorld { bodies, colliders, narrow_phase, .. }) = (Self::default(), world);
        let contacts = narrow_phase.contact_pairs().filter(|pair| pair.has_any_active_contact());
        let contacts = contacts.map(|pair| (pair.collider1, pair.collider2, CollisionEventFlags::empty()));
        let overlaps = narrow_phase.intersection_pairs().filter(|&(.., is_inside)| is_inside);
        let reports = |handle| {
            colliders.get(handle).is_some_and(|own| own.active_events().contains(ActiveEvents::COLLISION_EVENTS))
        };
        for (one, other, flags) in
            contacts.chain(overlaps.map(|(one, other, _)| (one, other, CollisionEventFlags::SENSOR)))
        {
            if reports(one) || reports(other) {
                listener.handle_collision_event(bodies, colliders, CollisionEvent::Started(one, other, flags), None);
            }
        }
        listener
    }

    fn note(&self, kind: CollisionKind, pair: [ColliderHandle; 2]) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push((kind, pair));
    }
}

impl EventHandler for Listener {
    fn handle_collision_event(
        &self,
        _: &RigidBodySet,
        all: &ColliderSet,
        event: CollisionEvent,
        _: Option<&ContactPair>,
    ) {
        let kind = match (event.sensor(), event.started()) {
            (false, true) => CollisionKind::Started,
            (false, false) => CollisionKind::Stopped,
            (true, true) => CollisionKind::Entered,
            (true, false) => CollisionKind::Left,
        };
        let mut pair = [event.collider1(), event.collider2()];
        pair.sort_by_key(|&handle| (!all.get(handle).is_some_and(Collider::is_sensor), handle.into_raw_parts()));
        self.note(kind, pair);
    }

    fn handle_contact_force_event(
        &self,
        dt: Float,
        _: &RigidBodySet,
        _: &ColliderSet,
        pair: &ContactPair,
        total: Float,
    ) {
        let force = ContactForceEvent::from_contact_pair(dt, pair, total).total_force.to_array();
        self.note(CollisionKind::Force { force }, [pair.collider1, pair.collider2]);
    }

    fn handle_soft_body_tear_event(&self, _: &SoftBodySet, _: &SoftBodyTearEvent) {}
}

/// Handles in a form that does not change with rapier's version.
mod raw_handles {
    use super::{ColliderHandle, RawHandle};
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(handles: &[ColliderHandle; 2], serializer: S) -> Result<S::Ok, S::Error> {
        handles.map(|handle| handle.into_raw_parts()).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<[ColliderHandle; 2], D::Error> {
        let raw = <[RawHandle; 2]>::deserialize(deserializer)?;
        Ok(raw.map(|(index, generation)| ColliderHandle::from_raw_parts(index, generation)))
    }
}
