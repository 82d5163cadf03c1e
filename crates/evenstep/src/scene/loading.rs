//! Making a scene's state from what was saved, which may be damaged, a stranger's, or from before a patch.

use super::channel::ChannelValues;
use super::load_options::{LeftOut, Loading};
use super::roster::Roster;
use super::saved::{NodeState, SavedChannel, SavedDrawing, SavedScene, SceneState, Tracking};
use super::table::Table;
use super::{Data, LANES, NONE, NodeId, Scene, Store, Style};
use crate::error::{Error, Result};
use crate::math::Transform;
use serde_bytes::ByteBuf;
use std::collections::BTreeSet;

pub(super) fn consistent(holds: bool) -> Result {
    if holds { Ok(()) } else { Err(Error::Damaged("the saved state contradicts itself.".to_owned())) }
}

fn unknown(kind: &str, name: &str, call: &str) -> Error {
    Error::State(format!(
        "the saved state has the {kind} {name:?}, which this scene does not know. Call `{call}` first."
    ))
}

fn are_distinct<'a>(mut names: impl Iterator<Item = &'a str>) -> bool {
    let mut seen = BTreeSet::new();
    names.all(|name| seen.insert(name))
}

impl SavedScene {
    /// The count that was given to `reserve_local`.
    pub fn local_slots(&self) -> u32 {
        self.scene.local_slots
    }

    pub fn set_local_slots(&mut self, count: u32) {
        self.scene.local_slots = count;
    }

    fn slots(&self) -> usize {
        self.scene.local_slots as usize + self.scene.free_ids.len() + self.nodes.len()
    }

    /// Each channel and each system's roster has an index that reaches to its last node. This is their total length.
    fn index_length(&self) -> usize {
        let channels = self.channels.iter().map(|channel| channel.values.iter().map(|(node, _)| node.index()).max());
        let rosters = self.scene.tracking.iter().map(|roster| roster.nodes.iter().map(|node| node.index()).max());
        channels.chain(rosters).flatten().fold(0, usize::saturating_add)
    }

    /// Refuses it before any memory is taken for it.
    fn check_size(&self, loading: &mut Loading) -> Result {
        /// Channels are found by comparing names, so their number has a limit.
        const MOST_CHANNELS: usize = 4096;
        consistent(self.scene.local_slots <= Scene::MAX_LOCAL_NODES as u32 && self.slots() <= Scene::MAX_NODES)?;
        consistent(are_distinct(self.channels.iter().map(|channel| &*channel.name)))?;
        consistent(are_distinct(self.components.iter().map(|(name, _)| name.as_str())))?;
        consistent(are_distinct(self.resources.iter().map(|(name, _)| name.as_str())))?;
        if self.channels.len() > MOST_CHANNELS {
            return Err(Error::TooLarge(format!("the saved state has over {MOST_CHANNELS} channels.")));
        }
        loading.make_room(self.slots(), self.index_length())
    }
}

impl Data {
    /// What was saved, read with the types that `self` knows.
    fn load(&self, saved: SavedScene, loading: &mut Loading) -> Result<Self> {
        saved.check_size(loading)?;
        let mut data = Self { tables: self.tables.iter().map(Table::blank).collect(), ..Self::default() };
        data.load_tree(&saved.scene, saved.nodes)?;
        data.load_components(&saved.components, loading)?;
        for (name, bytes) in &saved.resources {
            match self.resources.iter().find(|holder| holder.name() == name) {
                Some(holder) => data.resources.push(holder.load(bytes, loading)?),
                None if loading.is_lenient => loading.left_out.push(LeftOut::Resource { name: name.clone() }),
                None => return Err(unknown("resource", name, "register_resource")),
            }
        }
        data.resources.sort_by_key(|holder| holder.name());
        let tree = &data.tree;
        let exists = |node: NodeId| tree.contains(node);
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

    fn load_components(&mut self, components: &[(String, ByteBuf)], loading: &mut Loading) -> Result {
        for (name, bytes) in components {
            match self.tables.iter_mut().find(|table| table.name == name) {
                Some(Table { column: Some(column), present, digests, .. }) => {
                    for node in column.load(bytes, &|node| self.tree.contains(node))? {
                        present.insert(node.slot);
                        digests.spoil(node.index() / LANES);
                    }
                }
                Some(_) => {}
                None if loading.is_lenient => loading.left_out.push(LeftOut::Component { name: name.clone() }),
                None => return Err(unknown("component", name, "register")),
            }
        }
        Ok(())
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
    /// What was saved, read with the types that this scene knows.
    pub(crate) fn load(&self, saved: SavedScene, loading: &mut Loading) -> Result<Data> {
        self.data.load(saved, loading)
    }
}
