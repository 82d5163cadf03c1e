//! Spawning and despawning.

use super::{Bits, Command, Components, Event, NONE, Node, NodeId, NodeLabel, PoseBlock, Realm, Scene};
use crate::error::Result;
use crate::math::{Shift, World};

/// How a despawned node leaves the picture.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Exit {
    AtOnce,
    Lingering,
}

impl Scene {
    /// Adds a node, and gives its id at once. It is drawn smoothly from now on.
    pub fn spawn<C: Components>(&mut self, node: Node<C>) -> Result<NodeId> {
        let Node { plan, components } = node;
        let id = self.next_id(plan.realm)?;
        let label = || NodeLabel { id, name: plan.name.clone() };
        let transform = plan.transform.checked().map_err(|error| error.about(&label))?;
        let parent = plan.parent.map_or(Ok(NONE), |parent| self.slot(parent))?;
        self.refuse_dependence(plan.realm, |test| plan.parent.is_some_and(test), &label)?;
        components.admit(self, plan.realm, &label)?;

        self.trim_journal();
        let (tree, slot) = (&mut self.data.tree, id.slot);
        tree.claim(id);
        tree.link(slot, parent);
        *tree.style_mut(slot) = plan.style;
        tree.flags_mut(slot).set_disabled(plan.disabled);
        if let Some(authority) = plan.authority {
            tree.flags_mut(slot).choose(authority);
        }
        self.data.rename(slot, plan.name);
        if plan.realm == Realm::Shared {
            self.data.unstepped = self.data.unstepped.saturating_add(1);
        }
        self.place(slot, &transform);
        self.journal.log(Event::Spawned { node: id, parent, style: plan.style });
        components.attach(self, id)?;
        if plan.launched {
            let pose = self.data.tree.transform(slot);
            self.launch(slot, pose);
            self.note_launch(id, pose);
        }
        Ok(id)
    }

    /// Removes a node and its descendants. Rigs that targeted them go idle.
    pub fn despawn(&mut self, node: NodeId) -> Result {
        self.command(Command::Despawn { node, linger: false })
    }

    /// [`Scene::despawn`], but the nodes stay in the picture until it has caught up with them, so that a shell is
    /// seen to reach the wall. Their ids are stale at once, except to a [`Frame`](crate::Frame).
    pub fn despawn_lingering(&mut self, node: NodeId) -> Result {
        self.command(Command::Despawn { node, linger: true })
    }

    /// Despawns every shared node except the `kept` nodes, their descendants and their ancestors. Use it to clear a
    /// level. Resources stay, and so do local nodes that are not under a despawned node.
    pub fn despawn_all_except(&mut self, kept: &[NodeId]) -> Result {
        let mut stays = Bits::default();
        for &node in kept {
            let slot = self.slot(node)?;
            for relative in self.data.tree.chain(slot).chain(self.data.tree.subtree(slot)) {
                stays.insert(relative);
            }
        }
        let is_topmost = |node| self.parent(node).is_none_or(|parent| stays.has(parent.slot));
        let goes = |&node: &NodeId| !stays.has(node.slot) && !self.is_local(node) && is_topmost(node);
        let doomed: Vec<_> = self.nodes().filter(goes).collect();
        // A reparent that was waiting may have put one under another.
        doomed.into_iter().try_for_each(|node| if self.contains(node) { self.despawn(node) } else { Ok(()) })
    }

    /// The despawned nodes that the picture still has.
    pub(crate) fn lingering(&self) -> &[NodeId] {
        &self.data.lingering
    }

    /// Only a step releases the nodes that linger. So that a paused game can go on spawning and despawning, there
    /// is a limit to them once this many nodes have come since the last step.
    fn has_room_to_linger(&self) -> bool {
        const MOST_IN_A_PAUSE: usize = 256;
        self.is_in_step() || self.data.lingering.len().min(self.data.unstepped as usize) < MOST_IN_A_PAUSE
    }

    pub(super) fn remove_subtree(&mut self, root: u32, exit: Exit) {
        let lingers = exit == Exit::Lingering && self.has_room_to_linger();
        let mut doomed = std::mem::take(&mut self.jumped.doomed);
        doomed.extend(self.data.tree.subtree(root));
        // Children go first, so the chain above each is whole when its turn comes.
        while let Some(slot) = doomed.pop() {
            let last_pose = (lingers && self.realm(slot) == Realm::Shared).then(|| self.world_pose(slot).checked());
            let node = self.data.tree.id(slot);
            if let Some(parent) = lingers.then(|| self.parent_world(slot)).flatten() {
                self.shift_velocity(slot, &Shift::across(&parent, &World::IDENTITY));
            }
            self.note_despawn(slot, root);
            self.data.tree.unlink(slot);
            self.data.rename(slot, None);
            self.data.strip(slot);
            self.data.tree.vacate(slot);
            self.paths.forget(slot);
            if let (Some(Ok(pose)), Some(node)) = (last_pose, node) {
                // The slot is captured once more, as a root, since its parent may not outlast it.
                self.place(slot, &pose);
                self.data.lingering.push(node);
                self.journal.log(Event::Reparented { slot, parent: NONE });
            } else {
                self.release(slot);
            }
        }
        self.jumped.doomed = doomed;
    }

    /// Ends the stay of the nodes that the picture has now caught up with.
    pub(super) fn release_lingering(&mut self) {
        while let Some(node) = self.data.lingering.pop() {
            self.release(node.slot);
        }
    }

    fn release(&mut self, slot: u32) {
        self.data.strip_drawing(slot);
        self.place(slot, &PoseBlock::BLANK.get(0));
        self.data.tree.release(slot);
        self.journal.log(Event::Despawned { slot });
    }
}
