//! What has changed, and so which blocks the next capture must visit and the next frame must draw.

use super::pairs::locate;
use crate::scene::{Bits, LANES, Tree, grow, lanes};
use crate::state::clone_in_place;

#[derive(Debug, Default)]
pub(super) struct Changes {
    /// The blocks that the next capture must visit.
    moving: Bits,
    /// The blocks whose terms are out of date.
    touched: Bits,
    /// The lanes whose subtrees are yet to be made active, and their blocks.
    stirred: Vec<u16>,
    stirred_blocks: Bits,
    /// The blocks to draw in every frame until the next capture, and those to draw once more.
    active: Bits,
    stale: Bits,
    /// The lanes that have been stirred.
    restless: Recent,
    /// Those and their descendants, which are all that a frame need draw.
    drawn: Recent,
    /// Whether the frame draws every lane of its blocks.
    draws_whole_blocks: bool,
    settled: Settled,
    /// Whether every node is to be drawn anew.
    everything: bool,
    /// The highest slot whose fade has changed in a way that leaves open how much of a rig's fade is its targets'.
    fades_unapportioned: Option<u32>,
}
clone_in_place!(Changes {
    moving,
    touched,
    stirred,
    stirred_blocks,
    active,
    stale,
    restless,
    drawn,
    draws_whole_blocks,
    settled,
    everything,
    fades_unapportioned,
});

/// Lanes, by block: those since the last capture began, and those from before it that have not been drawn since.
#[derive(Debug, Default)]
struct Recent {
    now: Vec<u16>,
    before: Vec<u16>,
    /// Whether each of the two stands for every lane, whatever it holds.
    now_is_all: bool,
    before_is_all: bool,
}
clone_in_place!(Recent { now, before, now_is_all, before_is_all });

impl Recent {
    fn start_capture(&mut self, settled: Settled) {
        if settled == Settled::AwaitingFrame {
            self.before.iter_mut().zip(&self.now).for_each(|(before, now)| *before |= now);
            self.before_is_all |= self.now_is_all;
        } else {
            std::mem::swap(&mut self.before, &mut self.now);
            self.before_is_all = self.now_is_all;
        }
        self.now.fill(0);
        self.now_is_all = false;
    }

    #[inline]
    fn lanes(&self, settled: Settled) -> Lanes<'_> {
        if settled == Settled::Forgotten {
            Lanes { masks: [&self.now; 2], is_all: self.now_is_all }
        } else {
            Lanes { masks: [&self.now, &self.before], is_all: self.now_is_all || self.before_is_all }
        }
    }
}

/// Some lanes of each block.
#[derive(Clone, Copy)]
pub(super) struct Lanes<'a> {
    masks: [&'a [u16]; 2],
    is_all: bool,
}

impl Lanes<'_> {
    #[inline(always)]
    pub fn of(&self, block: usize) -> u16 {
        if self.is_all { u16::MAX } else { self.masks[0][block] | self.masks[1][block] }
    }
}

/// What has become of the lanes from before the last capture.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Settled {
    #[default]
    Forgotten,
    AwaitingFrame,
    InLastFrame,
}

impl Changes {
    pub fn grow(&mut self, blocks: usize) {
        let Self { stirred, restless, drawn, .. } = self;
        for masks in [stirred, &mut restless.now, &mut restless.before, &mut drawn.now, &mut drawn.before] {
            grow(masks, blocks, 0);
        }
        for set in [&mut self.touched, &mut self.stirred_blocks, &mut self.active, &mut self.stale, &mut self.moving] {
            set.cover(blocks);
        }
    }

    /// Has a slot and its descendants drawn in every frame until the next capture.
    pub fn stir(&mut self, slot: u32) {
        let (block, bit) = locate(slot);
        self.stir_lanes(block, bit);
    }

    #[inline]
    pub fn stir_lanes(&mut self, block: usize, lanes: u16) {
        self.stirred[block] |= lanes;
        self.stirred_blocks.mark(block);
    }

    /// Notes that a slot's poses have been changed from outside a capture.
    pub fn touch(&mut self, slot: u32) {
        self.touch_block(slot / LANES as u32);
        self.stir(slot);
    }

    pub fn touch_block(&mut self, block: u32) {
        self.moving.insert(block);
        self.touched.insert(block);
        self.stale.insert(block);
        self.drawn.now[block as usize] = u16::MAX;
    }

    pub fn touch_all(&mut self) {
        for block in 0..self.stirred.len() as u32 {
            self.touched.insert(block);
        }
        self.everything = true;
    }

    /// The first block from `from` on whose terms are out of date.
    #[inline]
    pub fn next_touched(&self, from: u32) -> Option<u32> {
        self.touched.next(from)
    }

    #[inline]
    pub fn note_derived(&mut self, block: u32) {
        self.touched.remove(block);
    }

    pub fn redraw_once(&mut self, blocks: &Bits) {
        self.stale.add_all(blocks);
        for block in blocks.iter() {
            self.drawn.now[block as usize] = u16::MAX;
        }
    }

    /// A capture decides afresh what is active. What was must be drawn once more, where it has come to rest.
    pub fn start_capture(&mut self, written: &Bits) {
        self.moving.add_all(written);
        self.stale.add_all(&self.active);
        self.active.clear();
        self.restless.start_capture(self.settled);
        self.drawn.start_capture(self.settled);
        self.settled = Settled::AwaitingFrame;
    }

    /// The blocks that the capture must visit, as the words of a bit set.
    #[inline]
    pub fn moving(&self) -> &[u64] {
        &self.moving.words
    }

    /// Lets captures pass a block by, until it is written or touched.
    #[inline]
    pub fn come_to_rest(&mut self, block: usize) {
        self.moving.remove(block as u32);
    }

    /// Makes the stirred lanes and their descendants active.
    pub fn spread(&mut self, tree: &Tree) {
        if self.stirred_blocks.is_empty() {
            return;
        }
        self.active.add_all(&self.stirred_blocks);
        let all_active =
            self.active.words.iter().map(|word| word.count_ones() as usize).sum::<usize>() == self.stirred.len();
        self.drawn.now_is_all |= all_active;
        for word in 0..self.stirred_blocks.words.len() {
            for block in lanes(self.stirred_blocks.words[word]).map(|bit| 64 * word + bit) {
                if !all_active {
                    self.spread_from(tree, block);
                }
                self.restless.now[block] |= self.stirred[block];
            }
        }
        for block in self.stirred_blocks.iter() {
            self.stirred[block as usize] = 0;
        }
        self.stirred_blocks.clear();
    }

    fn spread_from(&mut self, tree: &Tree, block: usize) {
        self.drawn.now[block] |= self.stirred[block];
        for root in lanes(self.stirred[block]).map(|lane| (block * LANES + lane) as u32) {
            let mut next = (root < tree.slots()).then(|| tree.next_in(root, root, true)).flatten();
            while let Some(slot) = next {
                // A stirred descendant has its own turn.
                let (block, bit) = locate(slot);
                self.active.mark(block);
                self.drawn.now[block] |= bit;
                next = tree.next_in(root, slot, self.stirred[block] & bit == 0);
            }
        }
    }

    /// Fills `due` with the blocks that a frame must draw, which is all of them if `all`. Returns whether every node
    /// may have changed.
    pub fn take_due(&mut self, due: &mut Bits, all: bool) -> bool {
        due.clone_from(&self.active);
        due.add_all(&self.stale);
        self.stale.clear();
        self.settled = if self.settled == Settled::AwaitingFrame { Settled::InLastFrame } else { Settled::Forgotten };
        let everything = std::mem::take(&mut self.everything) || all;
        // Without the scene, the descendants of what has been stirred are not known.
        self.draws_whole_blocks = everything || !self.stirred_blocks.is_empty();
        if self.draws_whole_blocks {
            for block in 0..self.stirred.len() as u32 {
                due.insert(block);
            }
        }
        everything
    }

    /// The lanes that the frame must draw, in the blocks that are due.
    #[inline]
    pub fn due_lanes(&self) -> Lanes<'_> {
        let lanes = self.drawn.lanes(self.settled);
        Lanes { is_all: lanes.is_all || self.draws_whole_blocks, ..lanes }
    }

    /// Whether the slot itself moves, or has come to rest since the frame before the last.
    pub fn is_restless(&self, slot: u32) -> bool {
        let (block, bit) = locate(slot);
        (self.restless.lanes(self.settled).of(block) | self.stirred[block]) & bit != 0
    }

    pub fn note_fades_unapportioned(&mut self, slot: u32) {
        self.fades_unapportioned = self.fades_unapportioned.max(Some(slot));
    }

    pub fn take_fades_unapportioned(&mut self) -> Option<u32> {
        self.fades_unapportioned.take()
    }
}
