//! The part of a scene that a snapshot copies.

use super::channel::ChannelValues;
use super::names::Names;
use super::resource::Holder;
use super::roster::Roster;
use super::table::Table;
use super::tally::Tallies;
use super::tree::Tree;
use super::waiting::Waiting;
use super::{NodeId, Offset, Store};
use std::sync::{Arc, LazyLock};

/// The number of the table of shake offsets, which every scene has.
pub(super) const OFFSETS: usize = 0;

/// Everything of a scene that a snapshot holds.
#[derive(Default)]
pub(crate) struct Data {
    pub(super) tree: Tree,
    /// Shared with snapshots until a named node comes or goes.
    pub(super) names: Arc<Names>,
    /// In the order in which their types were first met, which must not reach state.
    pub(super) tables: Vec<Table>,
    /// In the order of their names.
    pub(super) resources: Vec<Box<dyn Holder>>,
    pub(super) rosters: Vec<Roster>,
    pub(super) waiting: Waiting,
    /// Despawned nodes whose slots the picture still uses.
    pub(super) lingering: Vec<NodeId>,
    /// How many shared nodes have been spawned since a step last ran.
    pub(super) unstepped: u32,
    pub(super) channels: Vec<ChannelValues>,
    pub(super) tallies: Tallies,
}

impl Data {
    pub fn offsets(&self) -> &Store<Offset> {
        static EMPTY: LazyLock<Store<Offset>> = LazyLock::new(Store::default);
        self.tables.get(OFFSETS).and_then(Table::store).unwrap_or_else(|| &EMPTY)
    }

    /// Removes a slot's components, and takes it off every roster.
    pub fn strip(&mut self, slot: u32) {
        for table in &mut self.tables {
            table.remove(slot);
        }
        for roster in &mut self.rosters {
            roster.remove(slot);
        }
    }

    /// Removes what the picture reads of a slot, beside its transform.
    pub fn strip_drawing(&mut self, slot: u32) {
        for channel in &mut self.channels {
            channel.values.remove(slot);
        }
        self.tallies.remove(slot);
    }

    pub fn rename(&mut self, slot: u32, name: Option<Arc<str>>) {
        if self.names.get(slot) != name.as_ref() {
            Arc::make_mut(&mut self.names).set(slot, name);
        }
    }

    /// Becomes a copy of `source`, in its own buffers. Types that only this side knows stay known, and tables and
    /// channels keep their numbers.
    pub fn copy_from(&mut self, source: &Self) {
        let Self { tree, names, tables, resources, rosters, waiting, lingering, unstepped, channels, tallies } = source;
        self.unstepped = *unstepped;
        self.tallies.clone_from(tallies);
        self.tree.clone_from(tree);
        self.names.clone_from(names);
        self.waiting.clone_from(waiting);
        self.lingering.clone_from(lingering);

        for table in tables {
            if !self.tables.iter().any(|own| own.kind == table.kind) {
                self.tables.push(table.blank());
            }
        }
        for own in &mut self.tables {
            own.copy(tables.iter().find(|table| table.kind == own.kind));
        }

        for holder in resources {
            if let Err(place) = self.resources.binary_search_by_key(&holder.name(), |own| own.name()) {
                self.resources.insert(place, holder.blank());
            }
        }
        for own in &mut self.resources {
            own.copy(resources.iter().map(|holder| &**holder).find(|holder| holder.kind() == own.kind()));
        }

        self.rosters.resize_with(self.rosters.len().max(rosters.len()), Roster::default);
        for (number, own) in self.rosters.iter_mut().enumerate() {
            // Disposal is not state: no restore undoes it, and no snapshot passes it on.
            match rosters.get(number).filter(|_| !own.disposed) {
                Some(roster) => {
                    own.clone_from(roster);
                    own.disposed = false;
                }
                None => own.clear(),
            }
        }

        for channel in channels {
            if !self.channels.iter().any(|own| own.name == channel.name) {
                self.channels.push(channel.blank());
            }
        }
        for own in &mut self.channels {
            match channels.iter().find(|channel| channel.name == own.name) {
                Some(channel) => own.values.clone_from(&channel.values),
                None => own.values.clear(),
            }
        }
    }
}
