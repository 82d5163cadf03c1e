//! A scene's shared state as it is saved. `described.rs` has it as it is hashed and compared.

use super::channel::ChannelValues;
use super::roster::Roster;
use super::table::Table;
use super::tally::{Rigid, Tally};
use super::{Authority, Command, Data, LANES, NONE, NodeId, Scene, Store, Style};
use crate::error::{Error, Result};
use crate::math::Transform;
use glam::{DQuat, DVec3, DVec4};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use std::sync::Arc;

#[derive(Serialize, Deserialize)]
struct NodeState {
    position: DVec3,
    rotation: DQuat,
    scale: DVec3,
    parent: Option<NodeId>,
    /// `None` while it is manual only because nothing has set it.
    authority: Option<Authority>,
    enabled: bool,
    name: Option<Arc<str>>,
}

/// Scene-wide state: free ids, each system's nodes, and what waits for the next step.
#[derive(Serialize, Deserialize)]
struct SceneState {
    local_slots: u32,
    /// The generation of each empty slot, in order, which decides the ids to come.
    free_ids: Vec<u32>,
    tracking: Vec<Tracking>,
    waiting: Vec<Command>,
    lingering: Vec<NodeId>,
    #[serde(default)]
    unstepped: u32,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Tracking {
    authority: Authority,
    automatic: bool,
    pub nodes: Vec<NodeId>,
}

#[derive(Serialize, Deserialize)]
struct SavedChannel {
    name: Arc<str>,
    is_angle: bool,
    values: Vec<(NodeId, DVec4)>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedScene {
    scene: SceneState,
    /// Parents first, and children in their order, each with how it is drawn.
    nodes: Vec<(NodeId, NodeState, u8)>,
    components: Vec<(String, ByteBuf)>,
    resources: Vec<(String, ByteBuf)>,
    channels: Vec<SavedChannel>,
    #[serde(default)]
    drawing: SavedDrawing,
}

/// What only the picture needs, beside channels.
#[derive(Default, Serialize, Deserialize)]
struct SavedDrawing {
    /// The last transform of each node that lingers.
    lingering: Vec<Transform>,
    jumps: Vec<(NodeId, Tally)>,
    warps: Vec<(NodeId, Rigid)>,
    whole_warp: Rigid,
}

pub(super) fn consistent(holds: bool) -> Result {
    if holds { Ok(()) } else { Err(Error::Damaged("the saved state contradicts itself.".to_owned())) }
}

fn unknown(kind: &str, name: &str, call: &str) -> Error {
    Error::State(format!(
        "the saved state has the {kind} {name:?}, which this scene does not know. Call `{call}` first."
    ))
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

    /// What was saved, read with the types that `self` knows.
    pub fn load(&self, saved: SavedScene) -> Result<Self> {
        let mut data = Self { tables: self.tables.iter().map(Table::blank).collect(), ..Self::default() };
        data.load_tree(&saved.scene, saved.nodes)?;
        let tree = &data.tree;
        let exists = |node: NodeId| tree.contains(node);
        for (name, bytes) in &saved.components {
            let table = data.tables.iter_mut().find(|table| table.name == name);
            let Table { column, present, digests, .. } = table.ok_or_else(|| unknown("component", name, "register"))?;
            if let Some(column) = column {
                for node in column.load(bytes, &exists)? {
                    present.insert(node.slot);
                    digests.spoil(node.index() / LANES);
                }
            }
        }
        for (name, bytes) in &saved.resources {
            let holder = self.resources.iter().find(|holder| holder.name() == name);
            data.resources.push(holder.ok_or_else(|| unknown("resource", name, "register_resource"))?.load(bytes)?);
        }
        data.resources.sort_by_key(|holder| holder.name());
        for Tracking { authority, automatic, nodes } in saved.scene.tracking {
            consistent(nodes.iter().all(|&node| exists(node)))?;
            let mut roster = Roster::new(authority, automatic);
            nodes.into_iter().for_each(|node| roster.add(node));
            data.rosters.push(roster);
        }
        for SavedChannel { name, is_angle, values } in saved.channels {
            consistent(values.iter().all(|&(node, value)| exists(node) && value.is_finite()))?;
            let mut channel = ChannelValues { name, is_angle, values: Store::default() };
            for (node, value) in values {
                channel.values.insert(node.slot, value);
            }
            data.channels.push(channel);
        }
        for command in saved.scene.waiting {
            // A command for a node that has gone is dropped when its turn comes, but its slot was once in the tree.
            consistent(command.nodes().iter().all(|node| node.slot < data.tree.slots()))?;
            data.waiting.push(command);
        }
        data.lingering = saved.scene.lingering;
        data.unstepped = saved.scene.unstepped;
        data.load_drawing(saved.drawing)?;
        Ok(data)
    }

    /// Totals that have overflowed only steer the picture, so they are left out, and are no reason to refuse.
    fn load_drawing(&mut self, drawing: SavedDrawing) -> Result {
        for (node, transform) in self.lingering.iter().zip(drawing.lingering) {
            self.tree.set_transform(node.slot, &transform.checked()?);
        }
        for (node, tally) in drawing.jumps.into_iter().filter(|(_, tally)| tally.travel.is_finite()) {
            consistent(self.tree.contains(node))?;
            self.tallies.jumps.insert(node.slot, tally);
        }
        for (node, warp) in drawing.warps.into_iter().filter(|(_, warp)| warp.is_sound()) {
            consistent(self.tree.contains(node))?;
            self.tallies.warps.own.insert(node.slot, warp);
        }
        if drawing.whole_warp.is_sound() {
            self.tallies.warps.whole = drawing.whole_warp;
        }
        Ok(())
    }

    fn load_tree(&mut self, scene: &SceneState, nodes: Vec<(NodeId, NodeState, u8)>) -> Result {
        let slots = scene.local_slots as usize + scene.free_ids.len() + nodes.len();
        consistent(slots <= Scene::MAX_NODES && scene.local_slots <= Scene::MAX_LOCAL_NODES as u32)?;
        self.tree.add_slots(slots as u32);
        self.tree.reserved = scene.local_slots;
        let shared = scene.local_slots..slots as u32;
        for (node, NodeState { position, rotation, scale, parent, authority, enabled, name }, style) in nodes {
            let tree = &mut self.tree;
            consistent(shared.contains(&node.slot) && tree.id(node.slot).is_none())?;
            consistent(parent.is_none_or(|parent| tree.contains(parent)))?;
            tree.occupy(node);
            tree.link(node.slot, parent.map_or(NONE, |parent| parent.slot));
            tree.set_transform(node.slot, &Transform { position, rotation, scale }.checked()?);
            tree.flags_mut(node.slot).set_disabled(!enabled);
            if let Some(authority) = authority {
                tree.flags_mut(node.slot).choose(authority);
            }
            *tree.style_mut(node.slot) = Style(style);
            self.rename(node.slot, name);
        }
        let mut lingering: Vec<_> = scene.lingering.iter().map(|node| node.slot).collect();
        lingering.sort_unstable();
        let empty: Vec<_> = shared.filter(|&slot| self.tree.id(slot).is_none()).collect();
        consistent(
            lingering.is_sorted_by(|a, b| a < b) && lingering.iter().all(|slot| empty.binary_search(slot).is_ok()),
        )?;
        for (&slot, &generation) in empty.iter().zip(&scene.free_ids) {
            consistent(generation.is_multiple_of(2))?;
            self.tree.set_generation(slot, generation);
            if lingering.binary_search(&slot).is_err() {
                self.tree.release(slot);
            }
        }
        Ok(())
    }
}

impl Scene {
    pub(crate) fn save(&self) -> Result<SavedScene> {
        self.data.save()
    }

    /// What was saved, read with the types that this scene knows.
    pub(crate) fn load(&self, saved: SavedScene) -> Result<Data> {
        self.data.load(saved)
    }
}
