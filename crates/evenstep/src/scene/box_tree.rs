//! A tree of nodes' bounds, for finding the few that are near a place.

use super::{NodeId, Scene};
use glam::DVec3;

/// A box along the world's axes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl Bounds {
    pub fn is_finite(&self) -> bool {
        self.min.is_finite() && self.max.is_finite()
    }

    fn meets(&self, other: &Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    fn with(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    node: NodeId,
    own: Bounds,
    /// Of the range of entries that it is the middle of.
    range: Bounds,
}

/// Each range of its entries has one in the middle, and a range to either side of that.
#[derive(Debug, Default)]
pub(crate) struct BoxTree {
    entries: Vec<Entry>,
    /// The nodes that every search finds.
    unbounded: Vec<NodeId>,
}

impl BoxTree {
    /// Takes these nodes, each with its finite bounds if it has any, in place of those that it had.
    pub fn fill(&mut self, nodes: impl Iterator<Item = (NodeId, Option<Bounds>)>) {
        self.entries.clear();
        self.unbounded.clear();
        for (node, bounds) in nodes {
            match bounds {
                Some(own) => self.entries.push(Entry { node, own, range: own }),
                None => self.unbounded.push(node),
            }
        }
        arrange(&mut self.entries);
    }

    /// Visits each node whose bounds meet these.
    pub fn search(&self, bounds: &Bounds, visit: &mut impl FnMut(NodeId)) {
        self.unbounded.iter().copied().for_each(&mut *visit);
        search(&self.entries, bounds, visit);
    }
}

fn arrange(entries: &mut [Entry]) {
    let Some(range) = entries.iter().map(|entry| entry.own).reduce(Bounds::with) else { return };
    let axis = (range.max - range.min).max_position();
    let (before, middle, after) =
        entries.select_nth_unstable_by(entries.len() / 2, |a, b| a.own.min[axis].total_cmp(&b.own.min[axis]));
    middle.range = range;
    arrange(before);
    arrange(after);
}

fn search(entries: &[Entry], bounds: &Bounds, visit: &mut impl FnMut(NodeId)) {
    let place = entries.len() / 2;
    let Some(middle) = entries.get(place).filter(|middle| middle.range.meets(bounds)) else { return };
    if middle.own.meets(bounds) {
        visit(middle.node);
    }
    search(&entries[..place], bounds, visit);
    search(&entries[place + 1..], bounds, visit);
}

impl Scene {
    /// Trees that are not in use, which are kept for their memory.
    pub(crate) fn spare_box_trees(&mut self) -> &mut Vec<BoxTree> {
        &mut self.spare_box_trees
    }
}
