//! Which node each body has.

use crate::Body;
use crate::rapier::prelude::*;
use evenstep::{NodeId, Scene};
use serde::{Deserialize, Serialize};

/// The node of each body that has one, in the order of their handles.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Owners(pub Vec<(RigidBodyHandle, NodeId)>);

impl Owners {
    /// Those of every node.
    pub fn of(scene: &Scene) -> Self {
        let mut owners: Vec<_> = scene.iter::<Body>().map(|(node, body)| (body.handle, node)).collect();
        owners.sort_by_key(|(handle, _)| handle.into_raw_parts());
        Self(owners)
    }

    /// Those of the shared nodes. Of two that claim one body, it stays with the one that had it `before`.
    pub fn of_shared(scene: &Scene, before: &Self) -> Self {
        let mut owners = Self::of(scene).0;
        owners.retain(|&(_, node)| !scene.is_local(node));
        owners.dedup_by(|later, kept| {
            if later.0 == kept.0 && before.node(later.0) == Some(later.1) {
                *kept = *later;
            }
            later.0 == kept.0
        });
        Self(owners)
    }

    pub fn node(&self, body: RigidBodyHandle) -> Option<NodeId> {
        Some(self.0[self.place(body).ok()?].1)
    }

    /// The node of the body that a collider is on.
    pub fn node_under(&self, collider: &Collider) -> Option<NodeId> {
        self.node(collider.parent()?)
    }

    pub fn insert(&mut self, body: RigidBodyHandle, node: NodeId) {
        match self.place(body) {
            Ok(place) => self.0[place].1 = node,
            Err(place) => self.0.insert(place, (body, node)),
        }
    }

    fn place(&self, body: RigidBodyHandle) -> Result<usize, usize> {
        self.0.binary_search_by_key(&body.into_raw_parts(), |(handle, _)| handle.into_raw_parts())
    }
}
