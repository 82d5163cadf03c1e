//! The order in which the batch path composes the tree.
//!
//! A node keeps its slot for life, so the matrices need no reordering. Blocks are drawn in order, which composes
//! every node whose parent has a lower slot. The rest, the *late* nodes, are composed afterwards, from a list.

use super::pairs::{End, Pairs, locate, set_bit};
use crate::scene::{Bits, LANES, NONE, Scene, grow, lanes};
use crate::state::clone_in_place;
use glam::DVec3;

/// An offset below a root that is larger than this, in metres, would cost `f32` its precision near the camera.
pub(super) const FAR: f64 = 128.0;
/// A position or a scale that is larger than this could overflow `f32`, so even a root then takes the `f64` kernel.
pub(super) const HUGE: f64 = 1e12;
/// Depth and scale add up offsets that are each small. Each level strains a chain by 1, and a doubling of scale by this.
const DOUBLING_STRAIN: u8 = 24;
/// A chain with more strain than this is composed in `f64`.
const MOST_STRAIN: u8 = 64;

/// How a block's nodes meet their parents.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Shape {
    /// The lanes that are composed with the block.
    pub linked: u16,
    pub late: u16,
    /// The lanes that need `f64`: strained or far nodes and their ancestors. Their whole block gets it.
    pub wide: u16,
    far: u16,
    strained: u16,
    pub rounds: u8,
    /// How many different parents are in earlier blocks.
    pub outside: u8,
}

/// How to compose a block: lane by lane, or by pointer doubling, in which each round multiplies a lane by an ancestor
/// twice as far up.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(super) struct Plan {
    /// The parent of each linked lane, and `NONE` for the others.
    pub parents: [u32; LANES],
    /// Five bits a round: a lane of the block, or 16 plus a place in `outside`. The last place, if it is not in use,
    /// is the identity.
    pub picks: [u32; LANES],
    pub outside: [u32; LANES],
}

#[derive(Debug, Default)]
pub(super) struct Layout {
    pub shapes: Vec<Shape>,
    pub plans: Vec<Plan>,
    /// A slot and its parent, parents first. One that has left is a gap of `NONE`.
    pub late: Vec<[u32; 2]>,
    late_places: Vec<u32>,
    late_gaps: usize,
    strains: Vec<u8>,
    /// The slots whose subtrees must be laid out again, and the blocks that then need a new plan.
    restructured: Bits,
    replan: Bits,
    /// The blocks with a lane that has become wide. One that was wide already drew that lane from an `f32` parent.
    widened: Bits,
    /// Blocks that no link crosses the start of, so that threads can begin there. Empty until they are asked for.
    pub seams: Vec<u32>,
    /// Whether some lanes may be wide that need not be.
    narrowing: bool,
    has_work: bool,
}
clone_in_place!(Layout {
    shapes,
    plans,
    late,
    late_places,
    late_gaps,
    strains,
    restructured,
    replan,
    widened,
    seams,
    narrowing,
    has_work
});

pub(super) fn strain_of_scale(scale: DVec3) -> u8 {
    let largest = scale.abs().max_element();
    DOUBLING_STRAIN * [1.5, 3.0, 6.0].into_iter().filter(|&doubled| largest >= doubled).count() as u8
}

/// Whether a slot's own scale, or what is laid over its pose, is too large for `f32`.
fn needs_f64_itself(pairs: &Pairs, slot: u32) -> bool {
    let limit = if pairs.parent(slot) == NONE { HUGE } else { FAR };
    let scale = pairs.block(locate(slot).0, End::Current).scale(slot as usize);
    scale.abs().max_element() > HUGE || pairs.layers.get(slot).is_some_and(|layers| layers.goes_beyond(limit))
}

impl Layout {
    pub fn grow(&mut self, blocks: usize) {
        grow(&mut self.shapes, blocks, Shape::default());
        grow(&mut self.plans, blocks, Plan { parents: [NONE; LANES], picks: [0; LANES], outside: [0; LANES] });
        grow(&mut self.late_places, blocks * LANES, NONE);
        grow(&mut self.strains, blocks * LANES, 0);
        self.restructured.cover(blocks * LANES);
        self.replan.cover(blocks);
        self.widened.cover(blocks);
    }

    /// Has a subtree laid out again at the next update.
    pub fn restructure(&mut self, slot: u32) {
        self.restructured.insert(slot);
        self.has_work = true;
    }

    /// Passes on the blocks with a lane that has become wide, to be drawn again.
    pub fn take_widened(&mut self, stale: impl FnOnce(&Bits)) {
        if !self.widened.is_empty() {
            stale(&self.widened);
            self.widened.clear();
        }
    }

    pub fn remove(&mut self, slot: u32) {
        let (block, bit) = locate(slot);
        self.unlist(slot);
        let shape = &mut self.shapes[block];
        self.narrowing |= shape.wide & bit != 0;
        (shape.wide, shape.far, shape.strained) = (shape.wide & !bit, shape.far & !bit, shape.strained & !bit);
        self.restructured.remove(slot);
        self.has_work = true;
        self.replan.insert(block as u32);
    }

    /// Notes which of a block's lanes are far from their parents.
    #[inline]
    pub fn set_far(&mut self, pairs: &Pairs, block: usize, far: u16) {
        if far != self.shapes[block].far {
            self.change_far(pairs, block, far);
        }
    }

    #[inline(never)]
    fn change_far(&mut self, pairs: &Pairs, block: usize, far: u16) {
        let before = std::mem::replace(&mut self.shapes[block].far, far);
        self.narrowing |= before & !far != 0;
        lanes(far & !before).for_each(|lane| self.widen(pairs, (block * LANES + lane) as u32));
    }

    /// Takes back to `f32` what no longer needs `f64`. What stays wide has been drawn so, unless it is waiting to be.
    pub fn narrow(&mut self, pairs: &Pairs) {
        if std::mem::take(&mut self.narrowing) {
            self.shapes.iter_mut().for_each(|shape| shape.wide = 0);
            for block in 0..self.shapes.len() {
                let Shape { far, strained, .. } = self.shapes[block];
                lanes(far | strained).for_each(|lane| self.widen(pairs, (block * LANES + lane) as u32));
            }
            self.widened.clear();
        }
    }

    fn widen(&mut self, pairs: &Pairs, mut slot: u32) {
        while slot != NONE {
            let (block, bit) = locate(slot);
            let wide = &mut self.shapes[block].wide;
            if *wide & bit != 0 {
                return;
            }
            *wide |= bit;
            self.widened.insert(block as u32);
            slot = pairs.parent(slot);
        }
    }

    /// To be called when something is laid over a slot's pose.
    pub fn widen_for_layers(&mut self, pairs: &Pairs, slot: u32) {
        if needs_f64_itself(pairs, slot) {
            self.shapes[locate(slot).0].strained |= locate(slot).1;
            self.widen(pairs, slot);
        }
    }

    /// Brings the layout up to date with the tree. `timeline_roots` has the root of each timeline but the first.
    pub fn update(&mut self, pairs: &mut Pairs, scene: &Scene, timeline_roots: &[Option<crate::NodeId>]) {
        if !std::mem::take(&mut self.has_work) {
            return;
        }
        let tree = scene.tree();
        // Subtrees within subtrees are walked again, so past this much work the whole tree is cheaper.
        let (mut budget, mut from) = (2 * tree.slots() as usize, 0);
        while let Some(root) = self.restructured.next(from) {
            from = root + 1;
            if budget == 0 {
                tree.walk().for_each(|slot| self.place(pairs, slot, timeline_roots));
                budget = usize::MAX;
            }
            // The whole tree leaves out only the nodes that linger.
            if !self.restructured.has(root) {
                continue;
            }
            for slot in tree.subtree(root) {
                self.place(pairs, slot, timeline_roots);
                budget = budget.saturating_sub(1);
            }
        }
        if self.late_gaps > self.late.len() / 16 {
            self.late.retain(|entry| entry[0] != NONE);
            self.late.iter().zip(0..).for_each(|(entry, place)| self.late_places[entry[0] as usize] = place);
            self.late_gaps = 0;
        }
        let mut from = 0;
        while let Some(block) = self.replan.next(from) {
            from = block + 1;
            self.plan(pairs, block as usize);
            self.seams.clear();
        }
        self.replan.clear();
    }

    fn unlist(&mut self, slot: u32) {
        let (block, bit) = locate(slot);
        if self.shapes[block].late & bit != 0 {
            self.shapes[block].late &= !bit;
            self.late[self.late_places[slot as usize] as usize] = [NONE; 2];
            self.late_gaps += 1;
        }
    }

    /// Lays out one node, whose parent has been laid out.
    fn place(&mut self, pairs: &mut Pairs, slot: u32, timeline_roots: &[Option<crate::NodeId>]) {
        let ((block, bit), parent) = (locate(slot), pairs.parent(slot));
        let was_late = self.shapes[block].late & bit != 0;
        self.unlist(slot);
        let (mut strain, mut timeline, mut late) = (0, 0, false);
        self.narrowing |= self.shapes[block].wide & bit != 0;
        if parent != NONE {
            let (above, above_bit) = locate(parent);
            late = parent > slot || self.shapes[above].late & above_bit != 0;
            let own = 1 + strain_of_scale(pairs.block(above, End::Current).scale(parent as usize));
            (strain, timeline) = (self.strains[parent as usize].saturating_add(own), pairs.timeline(parent));
        }
        let strained = strain > MOST_STRAIN || needs_f64_itself(pairs, slot);
        if strained || self.shapes[block].wide & bit != 0 {
            self.widen(pairs, slot);
            self.widen(pairs, parent);
        }
        if late {
            self.shapes[block].late |= bit;
            self.late_places[slot as usize] = self.late.len() as u32;
            self.late.push([slot, parent]);
        }
        if self.restructured.remove(slot) || late != was_late {
            self.replan.insert(block as u32);
        }
        self.strains[slot as usize] = strain;
        set_bit(&mut self.shapes[block].strained, bit, strained);
        let own = timeline_roots.iter().position(|root| root.is_some() && *root == pairs.id(slot));
        let timeline = own.map_or(timeline, |own| own as u8 + 1);
        pairs.kin[block].timelines[slot as usize % LANES] = timeline;
        set_bit(&mut pairs.heads[block].foreign, bit, timeline != 0);
    }

    fn plan(&mut self, pairs: &Pairs, block: usize) {
        const DONE: u8 = 2 * LANES as u8 - 1;
        let (head, shape, plan) = (&pairs.heads[block], &mut self.shapes[block], &mut self.plans[block]);
        (shape.linked, shape.rounds, shape.outside) = (head.alive & !head.roots & !shape.late, 0, 0);
        // Each lane's next ancestor to multiply by. What is outside the block is whole already.
        let mut above = [DONE; 2 * LANES];
        plan.parents = [NONE; LANES];
        for lane in lanes(shape.linked) {
            let parent = pairs.kin[block].parents[lane];
            plan.parents[lane] = parent;
            above[lane] = if parent as usize / LANES == block {
                (parent as usize % LANES) as u8
            } else {
                let known = plan.outside[..shape.outside.into()].iter().position(|&known| known == parent);
                let place = known.unwrap_or(shape.outside.into());
                plan.outside[place] = parent;
                shape.outside = shape.outside.max(place as u8 + 1);
                (LANES + place) as u8
            };
        }
        plan.picks = [0; LANES];
        while above != [DONE; 2 * LANES] {
            plan.picks.iter_mut().zip(above).for_each(|(picks, pick)| *picks |= u32::from(pick) << (5 * shape.rounds));
            above = above.map(|pick| above[usize::from(pick) % (2 * LANES)]);
            shape.rounds += 1;
        }
    }

    #[cfg(feature = "rayon")]
    pub fn find_seams(&mut self) {
        if self.seams.is_empty() {
            let mut lowest = u32::MAX;
            for (block, (shape, plan)) in self.shapes.iter().zip(&self.plans).enumerate().rev() {
                let parents = plan.outside[..shape.outside.into()].iter();
                lowest = parents.fold(lowest, |lowest, parent| lowest.min(parent / LANES as u32));
                if lowest >= block as u32 {
                    self.seams.push(block as u32);
                }
            }
            self.seams.reverse();
        }
    }
}
