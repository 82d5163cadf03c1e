//! A scene's shared state as it is saved. `loading.rs` reads it back, and `described.rs` has it as it is hashed
//! and compared.

use super::channel::ChannelValues;
use super::roster::Roster;
use super::table::Table;
use super::tally::{Rigid, Tally};
use super::{Authority, Command, Data, NodeId, Scene, Store};
use crate::error::Result;
use crate::math::Transform;
use glam::{DQuat, DVec3, DVec4};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use std::sync::Arc;

#[derive(Serialize, Deserialize)]
pub(super) struct NodeState {
    pub position: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
    pub parent: Option<NodeId>,
    /// `None` while it is manual only because nothing has set it.
    pub authority: Option<Authority>,
    pub enabled: bool,
    pub name: Option<Arc<str>>,
}

/// Scene-wide state: free ids, each system's nodes, and what waits for the next step.
#[derive(Serialize, Deserialize)]
pub(super) struct SceneState {
    pub local_slots: u32,
    /// The generation of each empty slot, in order, which decides the ids to come.
    pub free_ids: Vec<u32>,
    pub tracking: Vec<Tracking>,
    pub waiting: Vec<Command>,
    pub lingering: Vec<NodeId>,
    #[serde(default)]
    pub unstepped: u32,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Tracking {
    pub authority: Authority,
    pub automatic: bool,
    pub nodes: Vec<NodeId>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedChannel {
    pub name: Arc<str>,
    pub is_angle: bool,
    pub values: Vec<(NodeId, DVec4)>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedScene {
    pub(super) scene: SceneState,
    /// Parents first, and children in their order, each with how it is drawn.
    pub(super) nodes: Vec<(NodeId, NodeState, u8)>,
    pub(super) components: Vec<(String, ByteBuf)>,
    pub(super) resources: Vec<(String, ByteBuf)>,
    pub(super) channels: Vec<SavedChannel>,
    #[serde(default)]
    pub(super) drawing: SavedDrawing,
}

/// What only the picture needs, beside channels.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct SavedDrawing {
    /// The last transform of each node that lingers.
    pub lingering: Vec<Transform>,
    pub jumps: Vec<(NodeId, Tally)>,
    pub warps: Vec<(NodeId, Rigid)>,
    pub whole_warp: Rigid,
}

impl Data {
    fn shared(&self, slots: impl Iterator<Item = u32>) -> impl Iterator<Item = NodeId> {
        slots.filter(|&slot| slot >= self.tree.reserved).filter_map(|slot| self.tree.id(slot))
    }

    fn node_state(&self, slot: u32) -> NodeState {
        let (Transform { position, rotation, scale }, flags) = (self.tree.transform(slot), self.tree.flags(slot));
        NodeState {
            position,
            rotation,
            scale,
            parent: self.tree.id(self.tree.parent(slot)),
            authority: flags.is_chosen().then(|| flags.authority()),
            enabled: !flags.disabled(),
            name: self.names.get(slot).cloned(),
        }
    }

    pub(super) fn tracking(&self, roster: &Roster) -> Tracking {
        let nodes = self.shared(roster.nodes().map(|node| node.slot)).collect();
        Tracking { authority: roster.authority, automatic: roster.automatic, nodes }
    }

    pub(super) fn shared_waiting(&self) -> Vec<Command> {
        let is_shared = |node: NodeId| node.slot >= self.tree.reserved;
        self.waiting.commands().iter().filter_map(|command| command.with_only(is_shared)).collect()
    }

    fn scene_state(&self) -> SceneState {
        let tree = &self.tree;
        let empty = (tree.reserved..tree.slots()).filter(|&slot| tree.id(slot).is_none());
        let mut tracking: Vec<_> = self.rosters.iter().map(|roster| self.tracking(roster)).collect();
        // A system that was made after a snapshot outlasts the restore, with no nodes, and must leave no trace.
        while tracking.pop_if(|last| last.nodes.is_empty()).is_some() {}
        SceneState {
            local_slots: tree.reserved,
            free_ids: empty.map(|slot| tree.generation(slot)).collect(),
            tracking,
            waiting: self.shared_waiting(),
            lingering: self.lingering.clone(),
            unstepped: self.unstepped,
        }
    }

    /// The tables that shared nodes use, in the order of their names.
    fn used_tables(&self) -> Vec<&Table> {
        let mut tables: Vec<_> =
            self.tables.iter().filter(|table| table.present.next(self.tree.reserved).is_some()).collect();
        tables.sort_by_key(|table| table.name);
        tables
    }

    /// The shared nodes' values in a store, in the order of their ids.
    fn by_node<T: Copy>(&self, store: &Store<T>) -> Vec<(NodeId, T)> {
        let mut nodes: Vec<_> = self.shared(store.slots().iter().copied()).collect();
        nodes.sort();
        nodes.into_iter().filter_map(|node| Some((node, *store.get(node.slot)?))).collect()
    }

    /// The state in the form that is stored. It is refused if it would not load as itself.
    pub fn save(&self) -> Result<SavedScene> {
        let named = |name: &str, bytes: Vec<u8>| (name.to_owned(), ByteBuf::from(bytes));
        let mut components = Vec::new();
        for (table, column) in self.used_tables().into_iter().filter_map(|table| Some((table, table.column.as_ref()?)))
        {
            let nodes: Vec<_> = self.shared(table.present.iter()).collect();
            let bytes = column.save(&nodes)?;
            column.check_saved(&nodes, &bytes)?;
            components.push(named(table.name, bytes));
        }
        let mut resources = Vec::new();
        for held in &self.resources {
            if let Some(bytes) = held.save().transpose()? {
                held.check_saved(&bytes)?;
                resources.push(named(held.name(), bytes));
            }
        }
        let channel = |channel: &ChannelValues| SavedChannel {
            name: channel.name.clone(),
            is_angle: channel.is_angle,
            values: self.by_node(&channel.values),
        };
        let drawing = SavedDrawing {
            lingering: self.lingering.iter().map(|node| self.tree.transform(node.slot)).collect(),
            jumps: self.by_node(&self.tallies.jumps),
            warps: self.by_node(&self.tallies.warps.own),
            whole_warp: self.tallies.warps.whole,
        };
        let node = |node: NodeId| (node, self.node_state(node.slot), self.tree.style(node.slot).0);
        Ok(SavedScene {
            scene: self.scene_state(),
            nodes: self.shared(self.tree.walk()).map(node).collect(),
            components,
            resources,
            drawing,
            channels: self.channels.iter().map(channel).collect(),
        })
    }
}

impl Scene {
    pub(crate) fn save(&self) -> Result<SavedScene> {
        self.data.save()
    }
}
