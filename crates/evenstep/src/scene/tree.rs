//! The slots that nodes live in, and the links between them.

use super::block::{Block, Flags};
use super::{Bits, LANES, NONE, NodeId, Scene, Style};
use crate::error::{Error, Result};
use crate::math::{Transform, World};
use crate::state::{Digests, clone_in_place};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Siblings form a list whose first member's `earlier` is its last. Roots are in no list.
#[derive(Clone, Copy, Debug)]
struct Links {
    parent: u32,
    first_child: u32,
    later: u32,
    earlier: u32,
}

const UNLINKED: Links = Links { parent: NONE, first_child: NONE, later: NONE, earlier: NONE };

#[derive(Debug, Default)]
pub(crate) struct Tree {
    pub blocks: Vec<Block>,
    links: Vec<Links>,
    /// The blocks with a lane in `written`.
    pub written: Bits,
    /// The lowest free slot is always taken first, so the set of free slots decides the ids to come, and a tree
    /// spawned where another was stays together.
    free: BinaryHeap<Reverse<u32>>,
    /// The slots below this are never among the free ones.
    pub(super) reserved: u32,
    pub living: usize,
    revision: Revision,
    /// For each block's shared nodes: of their transforms, and of all else that the tree and the names have of them.
    pub(super) pose_digests: Digests,
    pub(super) kin_digests: Digests,
    /// The blocks in which a transform, a channel or a way of drawing has changed since `sync_unread` last looked.
    pub unread: Bits,
}
clone_in_place!(Tree { blocks, links, written, free, reserved, living, revision, pose_digests, kin_digests, unread });

/// Counts the changes to which nodes there are and who owns them. Becoming a copy of another tree is one.
#[derive(Debug, Default)]
struct Revision(u64);

impl Clone for Revision {
    fn clone(&self) -> Self {
        Self(self.0)
    }

    fn clone_from(&mut self, _: &Self) {
        self.0 += 1;
    }
}

/// Resizes upwards with a sixteenth to spare. Doubling would leave up to half of the largest arrays unused.
pub(crate) fn grow<T: Clone>(items: &mut Vec<T>, length: usize, blank: T) {
    if length > items.capacity() {
        items.reserve_exact((length - items.len()).max(items.len() / 16));
    }
    if length > items.len() {
        items.resize(length, blank);
    }
}

impl Tree {
    pub fn slots(&self) -> u32 {
        self.links.len() as u32
    }

    /// While this stays the same, so do every slot's generation and flags.
    pub fn revision(&self) -> u64 {
        self.revision.0
    }

    pub fn add_slots(&mut self, count: u32) {
        let slots = self.links.len() + count as usize;
        grow(&mut self.links, slots, UNLINKED);
        grow(&mut self.blocks, slots.div_ceil(LANES), Block::EMPTY);
        self.written.cover(self.blocks.len());
        self.unread.cover(self.blocks.len());
    }

    fn note_new_owner(&mut self, slot: u32) {
        self.revision.0 += 1;
        self.kin_digests.spoil(slot as usize / LANES);
    }

    /// The id that the next shared node gets.
    pub fn next_id(&self) -> Result<NodeId> {
        let slot = self.free.peek().map_or(self.slots(), |lowest| lowest.0);
        if slot as usize >= Scene::MAX_NODES {
            return Err(Error::TooManyNodes);
        }
        Ok(self.next_id_in(slot))
    }

    /// The id that an empty slot gives next.
    pub fn next_id_in(&self, slot: u32) -> NodeId {
        NodeId { slot, generation: self.generation(slot) + 1 }
    }

    /// Takes the id that [`Tree::next_id`] gave, or that of a reserved slot.
    pub fn claim(&mut self, node: NodeId) {
        if node.slot >= self.reserved && self.free.pop().is_none() {
            self.add_slots(1);
        }
        self.occupy(node);
    }

    pub fn occupy(&mut self, node: NodeId) {
        self.set_generation(node.slot, node.generation);
        *self.flags_mut(node.slot) = Flags::default();
        self.living += 1;
    }

    /// Makes the id stale. The slot is not used again until it is released.
    pub fn vacate(&mut self, slot: u32) {
        self.set_generation(slot, self.generation(slot).wrapping_add(1));
        self.links[slot as usize] = UNLINKED;
        self.living -= 1;
    }

    pub fn release(&mut self, slot: u32) {
        if slot >= self.reserved && self.is_reusable(slot) {
            self.free.push(Reverse(slot));
        }
    }

    /// A slot whose count is used up is retired, since it would repeat an id.
    pub fn is_reusable(&self, slot: u32) -> bool {
        self.generation(slot).is_multiple_of(2) && self.generation(slot) < u32::MAX - 1
    }

    #[inline]
    pub fn generation(&self, slot: u32) -> u32 {
        self.blocks.get(slot as usize / LANES).map_or(0, |block| block.generations[slot as usize % LANES])
    }

    pub fn set_generation(&mut self, slot: u32, generation: u32) {
        self.pose_digests.spoil(slot as usize / LANES);
        self.note_new_owner(slot);
        self.blocks[slot as usize / LANES].generations[slot as usize % LANES] = generation;
    }

    #[inline]
    pub fn contains(&self, node: NodeId) -> bool {
        self.generation(node.slot) == node.generation
    }

    #[inline]
    pub fn id(&self, slot: u32) -> Option<NodeId> {
        let generation = self.generation(slot);
        (generation % 2 == 1).then_some(NodeId { slot, generation })
    }

    #[inline]
    pub fn flags(&self, slot: u32) -> Flags {
        self.blocks[slot as usize / LANES].flags[slot as usize % LANES]
    }

    pub fn flags_mut(&mut self, slot: u32) -> &mut Flags {
        self.note_new_owner(slot);
        &mut self.blocks[slot as usize / LANES].flags[slot as usize % LANES]
    }

    #[inline]
    pub fn style(&self, slot: u32) -> Style {
        self.blocks[slot as usize / LANES].styles[slot as usize % LANES]
    }

    pub fn style_mut(&mut self, slot: u32) -> &mut Style {
        &mut self.blocks[slot as usize / LANES].styles[slot as usize % LANES]
    }

    #[inline(always)]
    pub fn transform(&self, slot: u32) -> Transform {
        self.blocks[slot as usize / LANES].poses.get(slot as usize)
    }

    /// Whether a block holds just these nodes, each under that parent and drawn in the usual way. 0 is no node.
    pub fn is_plain(&self, block: usize, generations: &[u32; LANES], parents: &[u32; LANES]) -> bool {
        let Some(own) = self.blocks.get(block) else { return false };
        let links = self.links[block * LANES..].iter().zip(parents);
        own.generations.map(|generation| generation * (generation % 2)) == *generations
            && own.styles == [Style::default(); LANES]
            && links.fold(true, |same, (links, &parent)| same & (links.parent == parent))
    }

    /// The slot's block, with the slot marked as written.
    #[inline]
    pub fn writing(&mut self, slot: u32) -> &mut Block {
        self.writing_lanes(slot as usize / LANES, 1 << (slot as usize % LANES))
    }

    #[inline(always)]
    pub fn writing_lanes(&mut self, block: usize, lanes: u16) -> &mut Block {
        self.written.mark(block);
        self.unread.mark(block);
        self.pose_digests.spoil(block);
        let block = &mut self.blocks[block];
        block.written |= lanes;
        block
    }

    pub fn mark_unread(&mut self, slot: u32) {
        self.unread.mark(slot as usize / LANES);
    }

    pub fn set_transform(&mut self, slot: u32, transform: &Transform) {
        let block = self.writing(slot);
        let rescaled = block.poses.scale(slot as usize) != transform.scale;
        block.rescaled |= u16::from(rescaled) << (slot as usize % LANES);
        block.poses.set(slot as usize, transform);
    }

    #[inline]
    pub fn parent(&self, slot: u32) -> u32 {
        self.links[slot as usize].parent
    }

    /// The slot and its ancestors, upwards.
    pub fn chain(&self, slot: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(slot), |&at| Some(self.parent(at)).filter(|&above| above != NONE))
    }

    /// A slot's world transform if each local transform were as `local` makes it.
    pub fn world_with(&self, slot: u32, local: impl Fn(u32, Transform) -> Transform) -> World {
        self.chain(slot).fold(World::IDENTITY, |below, at| below.under(&local(at, self.transform(at))))
    }

    pub fn children(&self, slot: u32) -> impl Iterator<Item = u32> {
        let some = |slot: u32| (slot != NONE).then_some(slot);
        std::iter::successors(some(self.links[slot as usize].first_child), move |&at| {
            some(self.links[at as usize].later)
        })
    }

    /// Makes a root the last child of `parent`, unless that is `NONE`.
    pub fn link(&mut self, slot: u32, parent: u32) {
        let Some(above) = self.links.get_mut(parent as usize) else { return };
        let last = match above.first_child {
            NONE => {
                above.first_child = slot;
                slot
            }
            first => {
                let last = std::mem::replace(&mut self.links[first as usize].earlier, slot);
                self.links[last as usize].later = slot;
                last
            }
        };
        let own = &mut self.links[slot as usize];
        (own.parent, own.earlier) = (parent, last);
        self.kin_digests.spoil(slot as usize / LANES);
    }

    /// Makes it a root.
    pub fn unlink(&mut self, slot: u32) {
        let Links { parent, first_child, later, earlier } = self.links[slot as usize];
        let Some(above) = self.links.get_mut(parent as usize) else { return };
        let first = above.first_child;
        if first == slot {
            above.first_child = later;
        } else {
            self.links[earlier as usize].later = later;
        }
        self.links[if later == NONE { first } else { later } as usize].earlier = earlier;
        self.links[slot as usize] = Links { first_child, ..UNLINKED };
        if slot >= self.reserved {
            self.kin_digests.spoil(slot as usize / LANES);
            // The next shared sibling now has another before it.
            let siblings = std::iter::successors(Some(later), |&at| Some(self.links.get(at as usize)?.later));
            if let Some(next) = siblings.take_while(|&at| at != NONE).find(|&at| at >= self.reserved) {
                self.kin_digests.spoil(next as usize / LANES);
            }
        }
    }

    /// The nearest shared node before this one among its parent's children, or `NONE`.
    #[inline]
    pub fn previous_shared_sibling(&self, mut slot: u32) -> u32 {
        let Some(parent) = self.links.get(self.parent(slot) as usize) else { return NONE };
        while slot != parent.first_child {
            slot = self.links[slot as usize].earlier;
            if slot >= self.reserved {
                return slot;
            }
        }
        NONE
    }

    /// The slot after `at` in a walk of `root`'s subtree, parents first. It goes below `at` only if `descend`.
    #[inline]
    pub fn next_in(&self, root: u32, mut at: u32, descend: bool) -> Option<u32> {
        let child = self.links[at as usize].first_child;
        if descend && child != NONE {
            return Some(child);
        }
        while at != root {
            let links = &self.links[at as usize];
            if links.later != NONE {
                return Some(links.later);
            }
            at = links.parent;
        }
        None
    }

    /// `root` and its descendants, parents first.
    pub fn subtree(&self, root: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(root), move |&at| self.next_in(root, at, true))
    }

    /// Every node, parents first.
    pub fn walk(&self) -> impl Iterator<Item = u32> {
        let roots = (0..self.slots()).filter(|&slot| self.parent(slot) == NONE && self.id(slot).is_some());
        roots.flat_map(|root| self.subtree(root))
    }

    pub fn is_within(&self, slot: u32, root: u32) -> bool {
        // A node is at most as many levels below `root` as the subtree has nodes. Stopping at the smaller of the two
        // keeps building a deep chain linear, from either end.
        self.chain(slot).zip(self.subtree(root)).any(|(ancestor, _)| ancestor == root)
    }
}
