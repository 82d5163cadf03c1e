//! A scene's shared state as it is hashed and compared: in sections, of which the large ones have a part for each
//! block of slots.

use super::{Command, Data, LANES, NodeId, PoseBlock, Scene};
use crate::error::Result;
use crate::state::{Section, StateHash, StateWriter, Title};
use bytemuck::cast_slice;
use serde::Serialize;
use std::ops::Range;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// What is in no section. It is small, and is described afresh each time.
#[derive(Serialize)]
struct Rest<'a> {
    local_slots: u32,
    slots: u32,
    waiting: Vec<Command>,
    lingering: &'a [NodeId],
    unstepped: u32,
}

impl Data {
    #[inline]
    pub(super) fn shared_slots_of(&self, block: usize) -> Range<u32> {
        let first = (block * LANES) as u32;
        first.max(self.tree.reserved)..self.tree.slots().min(first + LANES as u32)
    }

    #[inline]
    pub(super) fn name_subject(&self, node: NodeId, out: &mut StateWriter) {
        out.subject(node.to_bits(), || self.names.get(node.slot).map_or("", |name| name));
    }

    fn describe_nodes(&self, block: usize, out: &mut StateWriter) {
        let tree = &self.tree;
        for node in self.shared_slots_of(block).filter_map(|slot| tree.id(slot)) {
            self.name_subject(node, out);
            let flags = tree.flags(node.slot);
            out.transform(&tree.transform(node.slot));
            out.field("parent", &tree.id(tree.parent(node.slot)));
            out.field("authority", &flags.is_chosen().then(|| flags.authority()));
            out.field("enabled", &!flags.disabled());
            out.field("name", &self.names.get(node.slot));
            if let Some(sibling) = tree.id(tree.previous_shared_sibling(node.slot)) {
                out.field("previous_sibling", &sibling);
            }
        }
        // The generation of an empty slot decides an id to come.
        for slot in self.shared_slots_of(block).filter(|&slot| tree.id(slot).is_none()) {
            out.add("scene.free_ids", &[slot, tree.generation(slot)]);
        }
    }

    /// Covers all that [`Data::describe_nodes`] adds. The bytes are little-endian on every platform that is supported.
    fn digest_of_nodes(&self, block: usize) -> u64 {
        let (tree, slots) = (&self.tree, self.shared_slots_of(block));
        if slots.is_empty() {
            return 0;
        }
        let (kin, living) = tree.kin_of(slots.clone());
        let name = |slot: u32| Some(xxh3_64_with_seed(self.names.get(slot)?.as_bytes(), slot.into()));
        let names = if self.names.is_empty() { 0 } else { slots.filter_map(name).fold(0, u64::wrapping_add) };
        let all = &tree.blocks[block].poses;
        let poses = if living == u16::MAX { all } else { &only_lanes(all, living) };
        xxh3_64(cast_slice(&[block as u64, names, xxh3_64(cast_slice(&kin)), xxh3_64(cast_slice(&poses.0))]))
    }

    /// Visits the sections in no particular order. By their titles transforms come first, since they are what a reader
    /// wants a difference named by.
    fn each_section(&self, visit: &mut dyn FnMut(&Section<'_>) -> Result) -> Result {
        let title = |rank, name, number| Title { rank, name, number };
        visit(&Section {
            title: title(0, "nodes", 0),
            digests: &self.tree.digests,
            describe: &|block, out| self.describe_nodes(block, out),
            quick_digest: Some(&|block| self.digest_of_nodes(block)),
        })?;
        let mut add = |title, digests, describe: &dyn Fn(usize, &mut StateWriter)| {
            visit(&Section { title, digests, describe, quick_digest: None })
        };
        for table in self.tables.iter().filter(|table| !table.is_empty()) {
            if let Some(column) = &table.column {
                add(title(1, table.name, 0), &table.digests, &|block, out| column.describe(self, block, out))?;
            }
        }
        for resource in &self.resources {
            add(title(2, resource.name(), 0), resource.digests(), &|_, out| resource.describe(out))?;
        }
        for (roster, number) in self.rosters.iter().zip(0..) {
            add(title(3, "tracking", number), &roster.digests, &|_, out| {
                // A system that was made after a snapshot outlasts the restore, with no nodes, and must leave no trace.
                let tracking = self.tracking(roster);
                if !tracking.nodes.is_empty() {
                    out.add("scene.tracking", &tracking);
                }
            })?;
        }
        Ok(())
    }

    fn add_sum_of_sections(&self, out: &mut StateWriter) -> Result {
        let (mut total, mut space) = (0_u64, StateWriter::hashing());
        self.each_section(&mut |section| {
            let (Title { rank, name, number }, sum) = (section.title, section.refresh(&mut space)?.sum);
            if sum != 0 {
                let all = [rank.into(), xxh3_64(name.as_bytes()), number.into(), sum];
                total = total.wrapping_add(xxh3_64(cast_slice(&all)));
            }
            Ok(())
        })?;
        out.add_digest(total);
        Ok(())
    }

    fn add_fields_of_sections(&self, out: &mut StateWriter) -> Result {
        let mut titles = Vec::new();
        self.each_section(&mut |section| {
            titles.push(section.title);
            Ok(())
        })?;
        titles.sort_unstable();
        titles.into_iter().try_for_each(|title| {
            self.each_section(&mut |section| {
                if section.title == title {
                    let count = section.refresh(&mut StateWriter::hashing())?.parts.len();
                    (0..count).for_each(|part| (section.describe)(part, out));
                }
                Ok(())
            })
        })
    }
}

fn only_lanes(poses: &PoseBlock, which: u16) -> PoseBlock {
    PoseBlock(poses.0.map(|row| std::array::from_fn(|lane| if which >> lane & 1 == 1 { row[lane] } else { 0.0 })))
}

impl Scene {
    /// A hash of the scene's shared state, which costs only what has changed since the last. It fails only if a user's
    /// type refuses to be serialised.
    pub fn hash(&self) -> Result<StateHash> {
        let mut writer = StateWriter::hashing();
        self.describe(&mut writer);
        writer.finish()
    }

    pub(crate) fn describe(&self, out: &mut StateWriter) {
        let added =
            if out.is_taping() { self.data.add_fields_of_sections(out) } else { self.data.add_sum_of_sections(out) };
        added.unwrap_or_else(|error| out.fail(error));
        self.describe_rest(out);
    }

    pub(crate) fn each_section(&self, visit: &mut dyn FnMut(&Section<'_>) -> Result) -> Result {
        self.data.each_section(visit)
    }

    /// Adds the state that is in no section.
    pub(crate) fn describe_rest(&self, out: &mut StateWriter) {
        let Data { tree, lingering, unstepped, .. } = &self.data;
        let waiting = self.data.shared_waiting();
        out.add(
            "scene",
            &Rest { local_slots: tree.reserved, slots: tree.slots(), waiting, lingering, unstepped: *unstepped },
        );
    }
}
