//! Spawning and despawning.

use super::{Components, Event, NONE, Node, NodeId, NodeLabel, PoseBlock, Scene};
use crate::error::{Error, Result, require};
use std::sync::Arc;

impl Scene {
    /// Adds a node, and gives its id at once. It is drawn smoothly from now on.
    pub fn spawn<C: Components>(&mut self, node: Node<C>) -> Result<NodeId> {
        let Node { plan, components } = node;
        let id = self.data.tree.next_id(plan.local)?;
        let label = || NodeLabel { id, name: plan.name.clone() };
        let transform = plan.transform.checked().map_err(|error| error.about(&label))?;
        let parent = plan.parent.map_or(Ok(NONE), |parent| self.slot(parent))?;
        if !plan.local && self.data.tree.is_local(parent) {
            return Err(Error::DependsOnLocal(label()));
        }
        components.admit(self, plan.local, &label)?;

        let (tree, slot) = (&mut self.data.tree, id.slot);
        tree.claim(id);
        tree.link(slot, parent);
        *tree.style_mut(slot) = plan.style;
        tree.flags_mut(slot).set_disabled(plan.disabled);
        if let Some(authority) = plan.authority {
            tree.flags_mut(slot).choose(authority);
        }
        if let Some(name) = plan.name {
            Arc::make_mut(&mut self.data.names).insert(slot, name);
        }
        self.place(slot, &transform);
        self.journal.log(Event::Spawned { node: id, parent, style: plan.style });
        components.attach(self, id)?;
        if plan.launched {
            self.journal.log_pose(self.data.tree.transform(slot), |pose| Event::Landed { slot, pose, cut: false });
        }
        Ok(id)
    }

    /// Removes a node and its descendants. Rigs that targeted them go idle.
    pub fn despawn(&mut self, node: NodeId) -> Result {
        self.remove_subtree(node, false)
    }

    /// [`Scene::despawn`], but the nodes stay in the picture until it has caught up with them, so that a shell is
    /// seen to reach the wall. Their ids are stale at once, except to a [`Frame`](crate::Frame).
    pub fn despawn_lingering(&mut self, node: NodeId) -> Result {
        self.remove_subtree(node, true)
    }

    /// Makes room for `count` [local](Node::local) nodes. Call it before any spawn, with the same count on every
    /// machine: shared nodes then get the same ids whatever local ones each machine has.
    pub fn reserve_local(&mut self, count: usize) -> Result {
        let tree = &mut self.data.tree;
        require(count <= Self::MAX_LOCAL_NODES, "the count of local nodes", "at most 65536")?;
        if tree.slots() > tree.local_slots {
            return Err(Error::Unavailable("room for local nodes must be reserved before any shared node is spawned."));
        }
        tree.add_slots((count as u32).saturating_sub(tree.local_slots));
        tree.local_slots = tree.slots();
        Ok(())
    }

    fn remove_subtree(&mut self, node: NodeId, linger: bool) -> Result {
        let root = self.slot(node)?;
        let mut doomed = std::mem::take(&mut self.jumped.doomed);
        doomed.extend(self.data.tree.subtree(root));
        // Children go first, so the chain above each is whole when its turn comes.
        while let Some(slot) = doomed.pop() {
            let last_pose = (linger && !self.data.tree.is_local(slot)).then(|| self.world_pose(slot).checked().ok());
            self.data.tree.unlink(slot);
            self.data.strip(slot);
            self.paths.forget(slot);
            match (last_pose.flatten(), self.data.tree.id(slot)) {
                // The slot is captured once more, as a root, since its parent may not outlast it.
                (Some(pose), Some(id)) => {
                    self.data.tree.vacate(slot);
                    self.place(slot, &pose);
                    self.data.lingering.push(id);
                    self.journal.log(Event::Reparented { slot, parent: NONE });
                }
                _ => {
                    self.data.tree.vacate(slot);
                    self.release(slot);
                }
            }
        }
        self.jumped.doomed = doomed;
        Ok(())
    }

    /// Ends the stay of the nodes that the picture has now caught up with.
    pub(crate) fn release_lingering(&mut self) {
        while let Some(node) = self.data.lingering.pop() {
            self.release(node.slot);
        }
    }

    fn release(&mut self, slot: u32) {
        self.data.channels.iter_mut().for_each(|channel| _ = channel.values.remove(slot));
        self.place(slot, &PoseBlock::BLANK.get(0));
        self.data.tree.release(slot);
        self.journal.log(Event::Despawned { slot });
    }
}
