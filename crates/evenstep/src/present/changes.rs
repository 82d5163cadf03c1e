//! What has changed since the last frame, and so which blocks the next must draw.

use super::guesses::Guesses;
use super::pairs::locate;
use crate::scene::{Bits, LANES, NodeId, Scene, grow, lanes};
use crate::state::clone_in_place;

#[derive(Debug, Default)]
pub(super) struct Changes {
    /// The blocks whose terms are out of date.
    pub touched: Bits,
    /// The lanes whose subtrees are yet to be made active, and their blocks.
    stirred: Vec<u16>,
    stirred_blocks: Bits,
    /// The blocks to draw in every frame until the next capture, and those to draw once more.
    active: Bits,
    pub stale: Bits,
    /// The blocks with a lane in `moving` or `fresh`.
    pub moving: Bits,
    /// The slots that have been cut since the last frame, and the roots of such subtrees that are yet to be walked.
    pub cuts: Bits,
    pub any_cut: bool,
    pub cut_roots: Vec<NodeId>,
    pub guesses: Guesses,
    /// Whether anything but a capture has happened since the last refresh.
    pub eventful: bool,
}
clone_in_place!(Changes {
    touched,
    stirred,
    stirred_blocks,
    active,
    stale,
    moving,
    cuts,
    any_cut,
    cut_roots,
    guesses,
    eventful
});

impl Changes {
    pub fn grow(&mut self, blocks: usize) {
        grow(&mut self.stirred, blocks, 0);
        let sets = [&mut self.touched, &mut self.stirred_blocks, &mut self.active, &mut self.stale, &mut self.moving];
        sets.into_iter().for_each(|set| set.cover(blocks));
        self.cuts.cover(blocks * LANES);
    }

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
        self.touched.insert(slot / LANES as u32);
        self.stir(slot);
    }

    pub fn touch_all(&mut self, blocks: usize) {
        (0..blocks as u32).for_each(|block| _ = self.touched.insert(block));
    }

    /// A capture decides afresh what is active. What was must be drawn once more, where it has come to rest.
    pub fn rest(&mut self) {
        self.stale.add_all(&self.active);
        self.active.clear();
    }

    /// Makes the stirred lanes and their descendants active.
    pub fn spread(&mut self, scene: &Scene) {
        let tree = &scene.data.tree;
        if self.stirred_blocks.is_empty() {
            return;
        }
        self.active.add_all(&self.stirred_blocks);
        let all_active =
            self.active.words.iter().map(|word| word.count_ones() as usize).sum::<usize>() == self.stirred.len();
        for block in self.stirred_blocks.iter().filter(|_| !all_active) {
            for root in lanes(self.stirred[block as usize]).map(|lane| block * LANES as u32 + lane as u32) {
                let mut next = (root < tree.slots()).then(|| tree.next_in(root, root, true)).flatten();
                while let Some(slot) = next {
                    // A stirred descendant has its own turn.
                    let (block, bit) = locate(slot);
                    self.active.insert(block as u32);
                    next = tree.next_in(root, slot, self.stirred[block] & bit == 0);
                }
            }
        }
        self.stirred_blocks.iter().for_each(|block| self.stirred[block as usize] = 0);
        self.stirred_blocks.clear();
    }

    pub fn take_due(&mut self, due: &mut Bits, blocks: usize) {
        due.clone_from(&self.active);
        due.add_all(&self.stale);
        self.stale.clear();
        // Without the scene, the descendants of what has been stirred are not known.
        if !self.stirred_blocks.is_empty() {
            (0..blocks as u32).for_each(|block| _ = due.insert(block));
        }
    }
}
