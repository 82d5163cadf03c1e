//! The previous and current local pose of every node, and the plain statement of how one is drawn.

use super::layers::Layers;
use crate::math::{Transform, World};
use crate::scene::{LANES, NONE, NodeId, Paths, PoseBlock, Store, grow};
use crate::state::clone_in_place;

/// What the kernels need to know of a block. Each `u16` has a bit for each lane.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Head {
    /// Which of the two stores has the current poses. A capture flips it, and so copies nothing to make them previous.
    pub current: u8,
    /// For how many more captures a change of scale is in the pair.
    pub rescaling: u8,
    pub alive: u16,
    pub roots: u16,
    /// Drawn at the current pose.
    pub unblended: u16,
    pub untracked: u16,
    /// Waiting for a first capture.
    pub fresh: u16,
    /// Written before their last capture, so their two poses may differ.
    pub moving: u16,
    pub layered: u16,
    /// On another timeline than the first.
    pub foreign: u16,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Kin {
    pub generations: [u32; LANES],
    pub parents: [u32; LANES],
    pub timelines: [u8; LANES],
}

#[derive(Debug)]
pub(super) struct Pairs {
    pub poses: [Vec<PoseBlock>; 2],
    pub heads: Vec<Head>,
    pub kin: Vec<Kin>,
    pub layers: Store<Layers>,
    /// The frame's alpha on each timeline.
    pub alphas: Vec<f64>,
    pub shake_scale: f64,
    /// For chains of previous poses, of current ones, and of drawn ones.
    pub paths: [Paths; 3],
}
clone_in_place!(Pairs { poses, heads, kin, layers, alphas, shake_scale, paths });

/// One of a node's two poses.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    Previous,
    Current,
}

pub(super) const ENDS: [End; 2] = [End::Previous, End::Current];

/// A slot's block, and its bit in that block's masks.
#[inline]
pub(super) fn locate(slot: u32) -> (usize, u16) {
    (slot as usize / LANES, 1 << (slot as usize % LANES))
}

#[inline]
pub(super) fn set_bit(mask: &mut u16, bit: u16, on: bool) {
    *mask = *mask & !bit | if on { bit } else { 0 };
}

impl Pairs {
    pub fn new() -> Self {
        let (poses, heads, kin, layers, paths) = Default::default();
        Self { poses, heads, kin, layers, alphas: vec![1.0], shake_scale: 1.0, paths }
    }

    pub fn grow(&mut self, blocks: usize) {
        self.poses.iter_mut().for_each(|poses| grow(poses, blocks, PoseBlock::BLANK));
        grow(&mut self.heads, blocks, Head::default());
        grow(&mut self.kin, blocks, Kin { generations: [0; LANES], parents: [NONE; LANES], timelines: [0; LANES] });
    }

    pub fn id(&self, slot: u32) -> Option<NodeId> {
        let generation = self.kin.get(slot as usize / LANES)?.generations[slot as usize % LANES];
        (generation != 0).then_some(NodeId { slot, generation })
    }

    pub fn slot(&self, node: NodeId) -> Option<u32> {
        (self.id(node.slot) == Some(node)).then_some(node.slot)
    }

    #[inline]
    pub fn parent(&self, slot: u32) -> u32 {
        self.kin[slot as usize / LANES].parents[slot as usize % LANES]
    }

    /// Whether the slot has no poses but its live transform.
    pub fn follows_live(&self, slot: u32) -> bool {
        let (block, bit) = locate(slot);
        (self.heads[block].fresh | self.heads[block].untracked) & bit != 0
    }

    pub fn timeline(&self, slot: u32) -> u8 {
        self.kin[slot as usize / LANES].timelines[slot as usize % LANES]
    }

    pub fn alpha(&self, slot: u32) -> f64 {
        self.alphas[usize::from(self.timeline(slot))]
    }

    #[inline]
    fn side(&self, block: usize, end: End) -> usize {
        usize::from((self.heads[block].current == 1) == (end == End::Current))
    }

    #[inline]
    pub fn block(&self, block: usize, end: End) -> &PoseBlock {
        &self.poses[self.side(block, end)][block]
    }

    pub fn get(&self, slot: u32, end: End) -> Transform {
        self.block(slot as usize / LANES, end).get(slot as usize)
    }

    pub fn set(&mut self, slot: u32, end: End, pose: &Transform) {
        let side = self.side(slot as usize / LANES, end);
        self.poses[side][slot as usize / LANES].set(slot as usize, pose);
        self.paths[end as usize].forget(slot);
    }

    pub fn set_both(&mut self, slot: u32, pose: &Transform) {
        ENDS.into_iter().for_each(|end| self.set(slot, end, pose));
    }

    pub fn layers_mut(&mut self, slot: u32) -> &mut Layers {
        let (block, bit) = locate(slot);
        self.heads[block].layered |= bit;
        self.layers.get_or_insert(slot, Layers::default)
    }

    /// The local pose at `alpha`, with nothing laid over it.
    pub fn blended(&self, slot: u32, alpha: f64) -> Transform {
        let (from, to) = (self.get(slot, End::Previous), self.get(slot, End::Current));
        self.layers.get(slot).map_or_else(|| from.blend(&to, alpha), |layers| layers.blend(&from, &to, alpha))
    }

    /// The local pose that the frame draws.
    pub fn drawn(&self, slot: u32) -> Transform {
        let alpha = self.alpha(slot);
        let blended = self.blended(slot, alpha);
        self.layers.get(slot).map_or(blended, |layers| layers.lay_over(blended, alpha, self.shake_scale))
    }

    /// Local poses are blended first, and then composed down the tree. The identity for `NONE`.
    pub fn drawn_world(&self, slot: u32) -> World {
        self.paths[2].world(slot, 0, |slot| self.parent(slot), |slot| self.drawn(slot))
    }

    pub fn world(&self, slot: u32, end: End) -> World {
        self.paths[end as usize].world(slot, 0, |slot| self.parent(slot), |slot| self.get(slot, end))
    }
}
