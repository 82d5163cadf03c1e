//! A scene that stands in for another, with that one's ids.

use super::{Data, NONE, NodeId, Scene};
use crate::error::{Error, Result};
use crate::math::Transform;

impl Scene {
    /// Makes the scene hold just these nodes, each with its parent's slot and a checked transform. They come in the
    /// order of their slots. If any node or parent is not as before, all names and components are dropped.
    pub(crate) fn mirror(&mut self, nodes: impl Iterator<Item = (NodeId, u32, Transform)> + Clone) -> Result {
        let is_here = |(node, parent, _)| self.contains(node) && self.data.tree.parent(node.slot) == parent;
        if nodes.clone().count() != self.len() || !nodes.clone().all(is_here) {
            self.adopt(&self.tree_of(nodes.clone())?)?;
        }
        for (node, _, transform) in nodes {
            if self.data.tree.transform(node.slot) != transform {
                self.place(node.slot, &transform);
            }
        }
        Ok(())
    }

    fn tree_of(&self, nodes: impl Iterator<Item = (NodeId, u32, Transform)> + Clone) -> Result<Data> {
        let mut data = Data::default();
        let tree = &mut data.tree;
        // The pose buffer follows a scene only for as long as that does not shrink.
        tree.add_slots(nodes.clone().last().map_or(0, |(node, ..)| node.slot + 1).max(self.data.tree.slots()));
        for (node, _, transform) in nodes.clone() {
            tree.occupy(node);
            tree.set_transform(node.slot, &transform);
        }
        for (node, parent, _) in nodes {
            if parent != NONE && tree.id(parent).is_some() {
                tree.link(node.slot, parent);
            } else if parent != NONE {
                return Err(Error::Damaged(format!("the parent of node {node} is missing.")));
            }
        }
        if tree.walk().count() != tree.living {
            return Err(Error::Damaged("the parents of some nodes make a loop.".to_owned()));
        }
        Ok(data)
    }

    /// Gives a node of a mirror its name, where the empty one is none.
    pub(crate) fn mirror_name(&mut self, node: NodeId, name: &str) {
        if self.name(node).unwrap_or_default() != name {
            self.data.rename(node.slot, (!name.is_empty()).then(|| name.into()));
        }
    }
}
