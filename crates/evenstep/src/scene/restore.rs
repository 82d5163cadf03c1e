//! Going back to a snapshot's state, which local nodes sit out.

use super::tree::Flags;
use super::{Data, NONE, NodeId, Scene, Style};
use crate::error::{Error, Result};
use crate::math::Transform;
use std::sync::Arc;

/// Working space for the local nodes, which are lifted out and put back.
#[derive(Debug, Default)]
pub(super) struct Kept {
    slots: Vec<KeptSlot>,
    tracked: Vec<(usize, NodeId)>,
}

#[derive(Debug)]
struct KeptSlot {
    generation: u32,
    parent: Option<NodeId>,
    name: Option<Arc<str>>,
    transform: Transform,
    world: Transform,
    flags: Flags,
    style: Style,
}

impl Scene {
    pub(crate) fn restore(&mut self, source: &Data) -> Result {
        let mut keep = self.data.tree.local_slots;
        if keep != source.tree.local_slots {
            if (0..keep).any(|slot| self.data.tree.id(slot).is_some()) {
                return Err(Error::Unavailable("the snapshot was taken with another count in `reserve_local`."));
            }
            keep = 0;
        }
        let mut kept = std::mem::take(&mut self.kept);
        self.lift_locals(keep, &mut kept);
        let known = self.data.tables.len();
        self.data.copy_from(source, keep);
        self.return_locals(&mut kept);
        self.kept = kept;
        for table in known..self.data.tables.len() {
            (self.data.tables[table].on_register)(self, table);
        }
        self.paths.clear();
        self.journal.restart();
        Ok(())
    }

    fn lift_locals(&self, count: u32, kept: &mut Kept) {
        let tree = &self.data.tree;
        kept.slots.extend((0..count).map(|slot| KeptSlot {
            generation: tree.generation(slot),
            parent: tree.id(tree.parent(slot)),
            name: self.data.names.get(slot).cloned(),
            transform: tree.transform(slot),
            world: self.world_pose(slot),
            flags: tree.flags(slot),
            style: tree.style(slot),
        }));
        for (number, roster) in self.data.rosters.iter().enumerate().filter(|_| count > 0) {
            kept.tracked.extend(roster.nodes().filter(|node| node.slot < count).map(|node| (number, node)));
        }
    }

    fn return_locals(&mut self, kept: &mut Kept) {
        let (data, count) = (&mut self.data, kept.slots.len() as u32);
        (0..count).for_each(|slot| data.tree.unlink(slot));
        for (slot, own) in (0..).zip(&mut kept.slots) {
            if data.tree.id(slot).is_some() {
                data.tree.vacate(slot);
                data.rosters.iter_mut().for_each(|roster| _ = roster.remove(slot));
            }
            data.rename(slot, own.name.take());
            match NodeId::from_bits(u64::from(own.generation) << 32 | u64::from(slot)) {
                Some(node) => data.tree.occupy(node),
                None => data.tree.set_generation(slot, own.generation),
            }
            (*data.tree.flags_mut(slot), *data.tree.style_mut(slot)) = (own.flags, own.style);
        }
        for (slot, own) in (0..).zip(kept.slots.drain(..)) {
            // A node whose parent is not in the snapshot stays where it is, as a root.
            let parent = own.parent.filter(|&parent| data.tree.contains(parent));
            data.tree.link(slot, parent.map_or(NONE, |parent| parent.slot));
            data.tree.set_transform(slot, if parent == own.parent { &own.transform } else { &own.world });
        }
        kept.tracked.drain(..).for_each(|(number, node)| data.rosters[number].add(node));
    }
}
