//! A scene's shared state as it is hashed and compared: in sections, of which the large ones have a part for each
//! block of slots.

use super::{Command, Data, LANES, NodeId, PoseBlock, Scene};
use crate::error::Result;
use crate::state::{Section, StateHash, StateWriter, Title};
use bytemuck::cast_slice;
use serde::Serialize;
use std::ops::Range;
use xxhash_rust::xxh3::xxh3_64;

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

    fn describe_transforms(&self, block: usize, out: &mut StateWriter) {
        for node in self.shared_slots_of(block).filter_map(|slot| self.tree.id(slot)) {
            self.name_subject(node, out);
            out.transform(&self.tree.transform(node.slot));
        }
    }

    /// Covers all that [`Data::describe_transforms`] adds. The bytes are little-endian on every supported platform.
    fn digest_of_transforms(&self, block: usize) -> u64 {
        let (slots, own) = (self.shared_slots_of(block), &self.tree.blocks[block]);
        let generations: [u32; LANES] = std::array::from_fn(|lane| {
            let is_counted = own.generations[lane] % 2 == 1 && slots.contains(&((block * LANES + lane) as u32));
            if is_counted { own.generations[lane] } else { 0 }
        });
        if generations == [0; LANES] {
            return 0;
        }
        let poses = if generations.contains(&0) { &only_counted(&own.poses, &generations) } else { &own.poses };
        xxh3_64(cast_slice(&[block as u64, xxh3_64(cast_slice(&generations)), xxh3_64(cast_slice(&poses.0))]))
    }

    fn describe_kin(&self, block: usize, out: &mut StateWriter) {
        let tree = &self.tree;
        for slot in self.shared_slots_of(block) {
            let Some(node) = tree.id(slot) else {
                // The generation of an empty slot decides an id to come.
                out.add("scene.free_ids", &[slot, tree.generation(slot)]);
                continue;
            };
            let flags = tree.flags(slot);
            self.name_subject(node, out);
            out.field("parent", &tree.id(tree.parent(slot)));
            out.field("authority", &flags.is_chosen().then(|| flags.authority()));
            out.field("enabled", &!flags.disabled());
            out.field("name", &self.names.get(slot));
            if let Some(sibling) = tree.id(tree.previous_shared_sibling(slot)) {
                out.field("previous_sibling", &sibling);
            }
        }
    }

    /// Visits the sections in no particular order. By their titles transforms come first, since they are what a reader
    /// wants a difference named by.
    fn each_section(&self, visit: &mut dyn FnMut(&Section<'_>) -> Result) -> Result {
        let title = |rank, name, number| Title { rank, name, number };
        visit(&Section {
            title: title(0, "transforms", 0),
            digests: &self.tree.pose_digests,
            describe: &|block, out| self.describe_transforms(block, out),
            quick_digest: Some(&|block| self.digest_of_transforms(block)),
        })?;
        let mut add = |title, digests, describe: &dyn Fn(usize, &mut StateWriter)| {
            visit(&Section { title, digests, describe, quick_digest: None })
        };
        add(title(1, "nodes", 0), &self.tree.kin_digests, &|block, out| self.describe_kin(block, out))?;
        for table in self.tables.iter().filter(|table| !table.is_empty()) {
            if let Some(column) = &table.column {
                add(title(2, table.name, 0), &table.digests, &|block, out| column.describe(self, block, out))?;
            }
        }
        for resource in &self.resources {
            add(title(3, resource.name(), 0), resource.digests(), &|_, out| resource.describe(out))?;
        }
        for (roster, number) in self.rosters.iter().zip(0..) {
            add(title(4, "tracking", number), &roster.digests, &|_, out| {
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

fn only_counted(poses: &PoseBlock, generations: &[u32; LANES]) -> PoseBlock {
    PoseBlock(poses.0.map(|row| std::array::from_fn(|lane| if generations[lane] == 0 { 0.0 } else { row[lane] })))
}

impl Scene {
    /// Returns a hash of the scene's shared state. Only what has changed since the last hash is read again. This fails
    /// only if one of your types fails to serialise.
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
