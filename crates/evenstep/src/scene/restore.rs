//! Copying a scene's state out, and replacing it.

use super::{Data, Event, NodeId, Scene, Tree};
use crate::error::{Error, Result};

impl Scene {
    pub(crate) fn copy_into(&self, snapshot: &mut Data) {
        snapshot.copy_from(&self.data);
    }

    /// Refuses state that cannot take the place of this scene's.
    pub(crate) fn check_fits(&self, source: &Data) -> Result {
        if self.data.tree.reserved != source.tree.reserved
            && (self.local_nodes().next().is_some() || self.is_rolling_back())
        {
            return Err(Error::Unavailable("the snapshot was taken with another count in `reserve_local`."));
        }
        Ok(())
    }

    /// Replaces the state, so that the pose buffer has to start afresh. Call [`Scene::check_fits`] first.
    pub(super) fn replace(&mut self, source: &Data) {
        self.replace_data(source);
        self.journal.restart();
        self.edits.note_restore();
    }

    /// Replaces the state as if ordinary spawns, despawns and writes had led to it.
    pub(crate) fn adopt(&mut self, source: &Data) -> Result {
        self.check_fits(source)?;
        let (before, lingered) = (self.data.tree.clone(), self.data.lingering.clone());
        self.replace_data(source);
        self.note_shared_edit();

        let (tree, journal) = (&self.data.tree, &mut self.journal);
        let is_same = |node: NodeId| {
            let parent = |tree: &Tree| tree.id(tree.parent(node.slot));
            before.contains(node) && tree.contains(node) && parent(&before) == parent(tree)
        };
        let gone = before.walk().filter_map(|slot| before.id(slot)).filter(|&node| !is_same(node));
        for node in gone.chain(lingered.iter().copied().filter(|node| !self.data.lingering.contains(node))) {
            journal.log(Event::Despawned { slot: node.slot });
        }
        for node in tree.walk().filter_map(|slot| tree.id(slot)) {
            let (slot, style) = (node.slot, tree.style(node.slot));
            if !is_same(node) {
                journal.log(Event::Spawned { node, parent: tree.parent(slot), style });
            } else if style != before.style(slot) {
                journal.log(Event::Restyled { slot, style });
            }
        }
        if tree.slots() < before.slots() {
            // Events that have not been read yet may name slots that no longer exist.
            journal.restart();
        }
        Ok(())
    }

    fn replace_data(&mut self, source: &Data) {
        let known = self.data.tables.len();
        self.keeping_locals(|scene| scene.data.copy_from(source));
        for table in known..self.data.tables.len() {
            (self.data.tables[table].on_register)(self, table);
        }
        self.paths.clear();
        self.watchers.forget();
        for place in 0..self.data.resources.len() {
            self.data.resources[place].after_restore()(self);
        }
    }
}
