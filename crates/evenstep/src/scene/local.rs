//! The rule of local nodes, such as each player's own camera.
//!
//! 1. They live in reserved slots, so they cannot change the ids of shared nodes, and nothing shared may refer to them.
//! 2. Every pass takes the shared nodes first, to the end and with no sight of local ones. Local nodes come after.
//! 3. A rollback sets them aside. Whatever happens to them while steps are run again is thrown away, and when it
//!    ends they are put back as they were. `catch_up.rs` then tells them what the corrected run did otherwise.

use super::moment::{Context, Scoped};
use super::shelf::Shelf;
use super::{NodeId, NodeLabel, Scene};
use crate::error::{Error, Result, require};

/// Which of the two groups a node is in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Realm {
    #[default]
    Shared,
    Local,
}

#[derive(Default)]
pub(super) struct Locals {
    /// Copies of the local nodes, while state is being replaced or steps are being run again.
    aside: Shelf,
    /// The generations that the reserved slots had when the nodes were set aside.
    generations: Vec<u32>,
    /// Local nodes that were despawned with a shared ancestor, which a rollback may bring back.
    orphans: Shelf,
    rolling_back: bool,
    /// Each slot below this has a node, or is kept for one.
    search_from: u32,
}

impl Scene {
    /// Makes room for `count` [local](crate::Node::local) nodes. Call it before any spawn, with the same count on
    /// every machine: shared nodes then get the same ids whatever local ones each machine has.
    pub fn reserve_local(&mut self, count: usize) -> Result {
        require(count <= Self::MAX_LOCAL_NODES, "the count of local nodes", "at most 65536")?;
        let tree = &mut self.data.tree;
        if tree.slots() > tree.reserved {
            return Err(Error::Unavailable("room for local nodes must be reserved before any shared node is spawned."));
        }
        tree.add_slots((count as u32).saturating_sub(tree.reserved));
        tree.reserved = tree.slots();
        self.note_shared_edit();
        Ok(())
    }

    /// The count that was given to [`Scene::reserve_local`].
    pub(crate) fn local_slots(&self) -> u32 {
        self.data.tree.reserved
    }

    /// Whether the node was spawned with [`Node::local`](crate::Node::local).
    #[inline]
    pub fn is_local(&self, node: NodeId) -> bool {
        self.contains(node) && self.realm(node.slot) == Realm::Local
    }

    #[inline]
    pub(crate) fn realm(&self, slot: u32) -> Realm {
        if slot < self.data.tree.reserved { Realm::Local } else { Realm::Shared }
    }

    pub(super) fn local_nodes(&self) -> impl Iterator<Item = NodeId> {
        (0..self.data.tree.reserved).filter_map(|slot| self.data.tree.id(slot))
    }

    /// The first free camera whose slot is at least `from`.
    pub(crate) fn next_free_camera(&self, from: u32) -> Option<NodeId> {
        let tree = &self.data.tree;
        (from..tree.reserved).filter(|&slot| tree.style(slot).on_frame_time()).find_map(|slot| tree.id(slot))
    }

    /// Whether the node's rigs run once a frame, and not in steps.
    #[inline]
    pub(crate) fn is_free_camera(&self, node: NodeId) -> bool {
        self.is_local(node) && self.data.tree.style(node.slot).on_frame_time()
    }

    /// Refuses a node of `realm` if it is shared, and `refers_to` holds for a local node.
    pub(crate) fn refuse_dependence(
        &self,
        realm: Realm,
        refers_to: impl FnOnce(&dyn Fn(NodeId) -> bool) -> bool,
        label: &dyn Fn() -> NodeLabel,
    ) -> Result {
        if realm == Realm::Shared && refers_to(&|node| self.is_local(node)) {
            return Err(Error::DependsOnLocal(label()));
        }
        Ok(())
    }

    /// The id that the next node of `realm` gets.
    pub(super) fn next_id(&mut self, realm: Realm) -> Result<NodeId> {
        if realm == Realm::Shared {
            return self.data.tree.next_id();
        }
        let (tree, Locals { aside, orphans, search_from, .. }) = (&self.data.tree, &mut self.locals);
        let is_free = |&slot: &u32| tree.is_reusable(slot) && !aside.has(slot);
        let unused = (*search_from..tree.reserved).filter(is_free).find(|&slot| !orphans.has(slot));
        *search_from = unused.unwrap_or(tree.reserved);
        // An orphan keeps its slot until there is no other.
        let slot = unused.or_else(|| (0..tree.reserved).find(is_free)).ok_or(Error::NoLocalRoom)?;
        orphans.remove(slot);
        Ok(tree.next_id_in(slot))
    }

    /// The realms that a pass is to take, in order.
    #[inline]
    pub(crate) fn realms(&self) -> &'static [Realm] {
        if self.first_active_slot() < self.data.tree.reserved {
            &[Realm::Shared, Realm::Local]
        } else {
            &[Realm::Shared]
        }
    }

    /// The scene as the nodes of `realm` see it in their turn, until the result is dropped.
    pub(crate) fn turn_of(&mut self, realm: Realm) -> Scoped<'_> {
        self.scoped(Context { turn: Some(realm), ..self.context }, self.context)
    }

    /// Whether whoever has the turn may read the slot.
    #[inline]
    pub(crate) fn is_in_sight(&self, slot: u32) -> bool {
        self.realm(slot) == Realm::Shared || self.context.turn != Some(Realm::Shared)
    }

    /// The lowest slot that systems are to work on.
    #[inline]
    pub(super) fn first_active_slot(&self) -> u32 {
        if self.locals.rolling_back { self.data.tree.reserved } else { 0 }
    }

    /// Whether systems are to step the node now.
    #[inline]
    pub(crate) fn is_stepped(&self, node: NodeId) -> bool {
        let sits_out = || self.locals.rolling_back || self.is_free_camera(node);
        self.is_enabled(node) && (self.realm(node.slot) == Realm::Shared || !sits_out())
    }

    /// Whether the current step is being run again after a rollback, or `None` between steps. This is
    /// [`Step::is_rerun`](crate::Step::is_rerun) for code that has only the scene.
    pub fn is_step_rerun(&self) -> Option<bool> {
        self.is_in_step().then_some(self.locals.rolling_back)
    }

    /// Whether steps are being run again.
    pub(crate) fn is_rolling_back(&self) -> bool {
        self.locals.rolling_back
    }

    /// To be called before a node is despawned with `root`. A copy is kept if a rollback could bring it back.
    pub(super) fn note_despawn(&mut self, slot: u32, root: u32) {
        self.locals.search_from = self.locals.search_from.min(slot);
        if self.realm(slot) == Realm::Local && self.realm(root) == Realm::Shared && !self.locals.rolling_back {
            self.locals.orphans.put(&self.data, slot, self.world_pose(slot));
        }
    }

    /// Runs `replace`, which replaces the scene's data, and keeps the local nodes as they are.
    pub(super) fn keeping_locals(&mut self, replace: impl FnOnce(&mut Self)) {
        if !self.locals.rolling_back {
            self.set_locals_aside();
        }
        self.locals.generations.clear();
        self.locals.generations.extend((0..self.data.tree.reserved).map(|slot| self.data.tree.generation(slot)));
        let reserved = self.data.tree.reserved;
        replace(self);
        self.remove_locals();
        if reserved == self.data.tree.reserved {
            for (slot, generation) in (0..).zip(&self.locals.generations) {
                self.data.tree.set_generation(slot, generation.next_multiple_of(2));
            }
        } else {
            self.locals.orphans.clear();
        }
        self.put_locals_back();
        if self.locals.rolling_back {
            self.revive_orphans();
        } else {
            self.locals.aside.clear();
        }
    }

    pub(super) fn start_sitting_out(&mut self) {
        self.set_locals_aside();
        self.locals.rolling_back = true;
    }

    /// Puts the local nodes back as they were when the rollback began, under their parents of then.
    pub(super) fn stop_sitting_out(&mut self) {
        self.revive_orphans();
        self.remove_locals();
        self.put_locals_back();
        self.locals.rolling_back = false;
        self.paths.clear();

        let aside = std::mem::take(&mut self.locals.aside);
        for (node, parent) in aside.parents() {
            let was_despawned = self.data.tree.generation(parent.slot) > parent.generation;
            if was_despawned && self.contains(node) {
                self.orphan(node, &aside);
            }
        }
        self.locals.aside = aside;
        self.locals.aside.clear();
    }

    /// Despawns a subtree of local nodes whose parent the corrected run has despawned.
    fn orphan(&mut self, root: NodeId, aside: &Shelf) {
        for slot in self.data.tree.subtree(root.slot) {
            self.locals.orphans.put_from(aside, slot);
        }
        self.remove_subtree(root.slot, super::lifecycle::Exit::AtOnce);
    }

    fn set_locals_aside(&mut self) {
        let mut aside = std::mem::take(&mut self.locals.aside);
        for node in self.local_nodes() {
            aside.put(&self.data, node.slot, self.world_pose(node.slot));
        }
        self.locals.aside = aside;
    }

    fn put_locals_back(&mut self) {
        self.locals.aside.put_back(&mut self.data);
        for slot in (0..self.data.tree.reserved).filter(|&slot| !self.locals.aside.has(slot)) {
            self.data.rename(slot, None);
        }
    }

    /// Their names stay until [`Scene::put_locals_back`], since a change to one copies them all.
    fn remove_locals(&mut self) {
        self.locals.search_from = 0;
        let data = &mut self.data;
        for slot in 0..data.tree.reserved {
            data.tree.unlink(slot);
        }
        for slot in 0..data.tree.reserved {
            if data.tree.id(slot).is_some() {
                data.strip(slot);
                data.strip_drawing(slot);
                data.tree.vacate(slot);
                data.tree.set_transform(slot, &super::PoseBlock::BLANK.get(0));
            }
        }
    }

    /// Moves the orphans whose parents are in the scene again among the nodes that are set aside, and into the scene.
    fn revive_orphans(&mut self) {
        let mut any = false;
        let Locals { aside, orphans, .. } = &mut self.locals;
        loop {
            let is_back = |parent| self.data.tree.contains(parent) || aside.has_node(parent);
            let back: Vec<_> = orphans.parents().filter(|&(_, parent)| is_back(parent)).collect();
            if back.is_empty() {
                break;
            }
            for (node, _) in back {
                aside.put_from(orphans, node.slot);
                orphans.remove(node.slot);
            }
            any = true;
        }
        if any {
            self.remove_locals();
            self.put_locals_back();
        }
    }
}
