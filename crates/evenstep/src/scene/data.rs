use super::channel::ChannelValues;
use super::resource::Holder;
use super::roster::Roster;
use super::table::Table;
use super::tree::Tree;
use super::{Command, NodeId, Offset, Store};
use std::sync::{Arc, LazyLock};

/// The number of the table of shake offsets, which every scene has.
pub(super) const OFFSETS: usize = 0;

/// Everything of a scene that a snapshot holds.
#[derive(Default)]
pub(crate) struct Data {
    pub tree: Tree,
    /// Shared with snapshots until a named node comes or goes.
    pub names: Arc<Store<Arc<str>>>,
    /// In the order in which their types were first met, which must not reach state.
    pub tables: Vec<Table>,
    /// In the order of their names.
    pub resources: Vec<Box<dyn Holder>>,
    pub rosters: Vec<Roster>,
    /// Jumps for the start of the next step.
    pub waiting: Vec<Command>,
    /// Despawned nodes whose slots the picture still uses.
    pub lingering: Vec<NodeId>,
    pub channels: Vec<ChannelValues>,
}

impl Data {
    pub fn offsets(&self) -> &Store<Offset> {
        static EMPTY: LazyLock<Store<Offset>> = LazyLock::new(Store::default);
        self.tables.get(OFFSETS).and_then(Table::store).unwrap_or_else(|| &EMPTY)
    }

    /// Removes a slot's name and components, and takes it off every roster.
    pub fn strip(&mut self, slot: u32) {
        self.rename(slot, None);
        self.tables.iter_mut().for_each(|table| table.remove(slot));
        self.rosters.iter_mut().for_each(|roster| _ = roster.remove(slot));
    }

    pub fn rename(&mut self, slot: u32, name: Option<Arc<str>>) {
        if self.names.get(slot) != name.as_ref() {
            let names = Arc::make_mut(&mut self.names);
            match name {
                Some(name) => names.insert(slot, name),
                None => names.remove(slot),
            };
        }
    }

    /// Becomes a copy of `source`, in its own buffers. The components and channels of the slots under `keep` stay.
    /// Types that only this side knows stay known, and tables keep their numbers.
    pub fn copy_from(&mut self, source: &Self, keep: u32) {
        let Self { tree, names, tables, resources, rosters, waiting, lingering, channels } = source;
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
            own.copy_shared(tables.iter().find(|table| table.kind == own.kind), keep);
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
                self.channels.push(ChannelValues { values: Store::default(), name: channel.name.clone(), ..*channel });
            }
        }
        for own in &mut self.channels {
            own.values.retain(|slot, _| slot < keep);
            let values =
                channels.iter().filter(|channel| channel.name == own.name).flat_map(|channel| channel.values.iter());
            values.filter(|&(slot, _)| slot >= keep).for_each(|(slot, &value)| _ = own.values.insert(slot, value));
        }
    }
}
