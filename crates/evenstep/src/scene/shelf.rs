//! Copies of single nodes, kept outside the scene so that they can be put back.

use super::block::Flags;
use super::channel::ChannelValues;
use super::table::Table;
use super::{Data, NONE, NodeId, Store, Style};
use crate::math::Transform;
use std::sync::Arc;

#[derive(Clone)]
struct Shelved {
    node: NodeId,
    parent: Option<NodeId>,
    name: Option<Arc<str>>,
    transform: Transform,
    /// The transform that it gets if it is put back without its parent.
    world: Transform,
    flags: Flags,
    style: Style,
}

/// Its tables and channels have the numbers of the scene's.
#[derive(Default)]
pub(super) struct Shelf {
    nodes: Store<Shelved>,
    tables: Vec<Table>,
    channels: Vec<ChannelValues>,
    /// For each roster, the place that each of its nodes had in it.
    places: Vec<Store<u32>>,
    /// Working space.
    order: Vec<(u32, NodeId)>,
}

/// Copies a slot's components and channels.
fn copy_slot(to: (&mut Vec<Table>, &mut Vec<ChannelValues>), from: (&[Table], &[ChannelValues]), slot: u32) {
    let (tables, channels) = to;
    tables.extend(from.0.iter().skip(tables.len()).map(Table::blank));
    channels.extend(from.1.iter().skip(channels.len()).map(ChannelValues::blank));
    for (table, source) in tables.iter_mut().zip(from.0) {
        table.copy_slot(source, slot);
    }
    for (channel, source) in channels.iter_mut().zip(from.1) {
        if let Some(&value) = source.values.get(slot) {
            channel.values.insert(slot, value);
        }
    }
}

impl Shelf {
    pub fn has(&self, slot: u32) -> bool {
        self.nodes.get(slot).is_some()
    }

    pub fn has_node(&self, node: NodeId) -> bool {
        self.nodes.get(node.slot).is_some_and(|shelved| shelved.node == node)
    }

    /// Each node that had a parent, with that parent.
    pub fn parents(&self) -> impl Iterator<Item = (NodeId, NodeId)> {
        self.nodes.iter().filter_map(|(_, shelved)| Some((shelved.node, shelved.parent?)))
    }

    /// Takes a copy of the node in `slot`, whose world transform is `world`.
    pub fn put(&mut self, data: &Data, slot: u32, world: Transform) {
        let tree = &data.tree;
        let Some(node) = tree.id(slot) else { return };
        self.remove(slot);
        let shelved = Shelved {
            node,
            parent: tree.id(tree.parent(slot)),
            name: data.names.get(slot).cloned(),
            transform: tree.transform(slot),
            world,
            flags: tree.flags(slot),
            style: tree.style(slot),
        };
        self.nodes.insert(slot, shelved);
        copy_slot((&mut self.tables, &mut self.channels), (&data.tables, &data.channels), slot);
        self.note_places(slot, data.rosters.iter().map(|roster| roster.place(slot)));
    }

    fn note_places(&mut self, slot: u32, places: impl ExactSizeIterator<Item = Option<u32>>) {
        self.places.resize_with(self.places.len().max(places.len()), Store::default);
        for (known, place) in self.places.iter_mut().zip(places) {
            if let Some(place) = place {
                known.insert(slot, place);
            }
        }
    }

    /// Takes a copy of what another shelf has in `slot`.
    pub fn put_from(&mut self, other: &Self, slot: u32) {
        let Some(shelved) = other.nodes.get(slot) else { return };
        self.remove(slot);
        self.nodes.insert(slot, shelved.clone());
        copy_slot((&mut self.tables, &mut self.channels), (&other.tables, &other.channels), slot);
        self.note_places(slot, other.places.iter().map(|places| places.get(slot).copied()));
    }

    pub fn remove(&mut self, slot: u32) {
        if self.nodes.remove(slot).is_some() {
            for table in &mut self.tables {
                table.remove(slot);
            }
            for channel in &mut self.channels {
                channel.values.remove(slot);
            }
            for places in &mut self.places {
                places.remove(slot);
            }
        }
    }

    pub fn clear(&mut self) {
        while let Some(&slot) = self.nodes.slots().last() {
            self.remove(slot);
        }
    }

    /// Puts a copy of every node into its slot, which must be empty. One whose parent is missing becomes a root.
    pub fn put_back(&mut self, data: &mut Data) {
        for (slot, shelved) in self.nodes.iter() {
            data.tree.occupy(shelved.node);
            *data.tree.flags_mut(slot) = shelved.flags;
            *data.tree.style_mut(slot) = shelved.style;
            data.rename(slot, shelved.name.clone());
            copy_slot((&mut data.tables, &mut data.channels), (&self.tables, &self.channels), slot);
        }
        for (slot, shelved) in self.nodes.iter() {
            let parent = shelved.parent.filter(|&parent| data.tree.contains(parent));
            data.tree.link(slot, parent.map_or(NONE, |parent| parent.slot));
            data.tree.set_transform(slot, if parent == shelved.parent { &shelved.transform } else { &shelved.world });
        }
        for (roster, places) in data.rosters.iter_mut().zip(&self.places).filter(|(roster, _)| !roster.disposed) {
            self.order.extend(places.iter().filter_map(|(slot, &place)| Some((place, self.nodes.get(slot)?.node))));
            self.order.sort_unstable();
            self.order.drain(..).for_each(|(_, node)| roster.add(node));
        }
    }
}
