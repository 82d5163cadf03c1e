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
    /// Whether every lane turns so little that the kernel's short series will do.
    pub turns_gently: bool,
    pub alive: u16,
    pub roots: u16,
    /// Drawn at the current pose.
    pub unblended: u16,
    pub untracked: u16,
    /// Waiting for a first capture.
    pub fresh: u16,
    /// Made fresh again by a change of tracking. It has been captured, so it is not new.
    pub restyled: u16,
    /// Written before their last capture, so their two poses may differ.
    pub moving: u16,
    pub layered: u16,
    /// On another timeline than the first.
    pub foreign: u16,
    /// Kept a fixed way from its rig's target, along X and along Y.
    pub locked: [u16; 2],
}

impl Head {
    /// A new scale is copied into each of the two stores by a capture, and is then drawn until the third.
    pub const RESCALED: u8 = 3;

    pub fn has_scale_to_copy(&self) -> bool {
        self.rescaling > 1
    }

    pub fn clear_lane(&mut self, bit: u16) {
        let Self { alive, roots, unblended, untracked, fresh, restyled, layered, foreign, locked: [x, y], .. } = self;
        for mask in [alive, roots, unblended, untracked, fresh, restyled, layered, foreign, x, y] {
            *mask &= !bit;
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Kin {
    pub generations: [u32; LANES],
    pub parents: [u32; LANES],
    pub timelines: [u8; LANES],
}

impl Kin {
    pub fn timeline(&self, slot: u32) -> u8 {
        self.timelines[slot as usize % LANES]
    }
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
    /// For chains of previous poses, and of current ones.
    end_paths: [Paths; 2],
    /// For chains of drawn poses, at each [`Instant`].
    drawn_paths: [Paths; 3],
}
clone_in_place!(Pairs { poses, heads, kin, layers, alphas, shake_scale, end_paths, drawn_paths });

/// One of a node's two poses.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    Previous,
    Current,
}

pub(super) const ENDS: [End; 2] = [End::Previous, End::Current];

/// A time within the step that is being shown.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Instant {
    Start,
    /// That of the last frame.
    Shown,
    End,
}

pub(super) const INSTANTS: [Instant; 3] = [Instant::Start, Instant::Shown, Instant::End];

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
        let (poses, heads, kin, layers, end_paths, drawn_paths) = Default::default();
        Self { poses, heads, kin, layers, alphas: vec![1.0], shake_scale: 1.0, end_paths, drawn_paths }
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

    /// The slot and its ancestors, upwards. Nothing for `NONE`.
    pub fn chain(&self, slot: u32) -> impl Iterator<Item = u32> {
        let some = |slot: u32| (slot != NONE).then_some(slot);
        std::iter::successors(some(slot), move |&at| some(self.parent(at)))
    }

    pub fn set_parent(&mut self, slot: u32, parent: u32) {
        let (block, bit) = locate(slot);
        self.kin[block].parents[slot as usize % LANES] = parent;
        set_bit(&mut self.heads[block].roots, bit, parent == NONE);
        for paths in self.end_paths.iter_mut().chain(&mut self.drawn_paths) {
            paths.forget(slot);
        }
    }

    /// Whether the slot is waiting for its first capture.
    pub fn is_fresh(&self, slot: u32) -> bool {
        let (block, bit) = locate(slot);
        self.heads[block].fresh & bit != 0
    }

    /// Whether the slot's node has never been captured.
    pub fn is_new(&self, slot: u32) -> bool {
        let (block, bit) = locate(slot);
        self.heads[block].fresh & !self.heads[block].restyled & bit != 0
    }

    pub fn is_tracked(&self, slot: u32) -> bool {
        let (block, bit) = locate(slot);
        self.heads[block].untracked & bit == 0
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

    /// Sets a timeline's alpha, and returns the one that it had.
    pub fn set_alpha(&mut self, timeline: u8, alpha: f64) -> f64 {
        self.drawn_paths.iter_mut().for_each(Paths::clear);
        std::mem::replace(&mut self.alphas[usize::from(timeline)], alpha)
    }

    /// To be called when poses or layers have been changed in bulk.
    pub fn forget_paths(&mut self) {
        self.end_paths.iter_mut().chain(&mut self.drawn_paths).for_each(Paths::clear);
    }

    fn forget_drawn(&mut self, slot: u32) {
        for paths in &mut self.drawn_paths {
            paths.forget(slot);
        }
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
        self.end_paths[end as usize].forget(slot);
        self.forget_drawn(slot);
    }

    pub fn set_both(&mut self, slot: u32, pose: &Transform) {
        ENDS.into_iter().for_each(|end| self.set(slot, end, pose));
    }

    /// Sets one axis of the position in both poses.
    #[inline]
    pub fn set_axis(&mut self, slot: u32, axis: usize, value: f64) {
        for (poses, paths) in self.poses.iter_mut().zip(&mut self.end_paths) {
            poses[slot as usize / LANES].0[PoseBlock::POSITION + axis][slot as usize % LANES] = value;
            paths.forget(slot);
        }
        self.forget_drawn(slot);
    }

    pub fn layers_mut(&mut self, slot: u32) -> &mut Layers {
        let (block, bit) = locate(slot);
        self.heads[block].layered |= bit;
        self.forget_drawn(slot);
        self.layers.get_or_insert(slot, Layers::default)
    }

    /// The local pose at `alpha`, with nothing laid over it.
    pub fn blended(&self, slot: u32, alpha: f64) -> Transform {
        let (from, to) = (self.get(slot, End::Previous), self.get(slot, End::Current));
        self.layers.get(slot).map_or_else(|| from.blend(&to, alpha), |layers| layers.blend(&from, &to, alpha))
    }

    /// The local pose that the frame draws.
    pub fn drawn(&self, slot: u32) -> Transform {
        self.drawn_at(slot, self.alpha(slot))
    }

    fn drawn_at(&self, slot: u32, alpha: f64) -> Transform {
        let blended = self.blended(slot, alpha);
        self.layers.get(slot).map_or(blended, |layers| layers.lay_over(blended, alpha, self.shake_scale))
    }

    /// A slot's alpha when `timeline` is at `instant`. Other timelines stay where the last frame had them.
    pub fn alpha_at(&self, slot: u32, timeline: u8, instant: Instant) -> f64 {
        match instant {
            Instant::Start if self.timeline(slot) == timeline => 0.0,
            Instant::End if self.timeline(slot) == timeline => 1.0,
            _ => self.alpha(slot),
        }
    }

    /// Local poses are blended first, and then composed down the tree. The identity for `NONE`.
    pub fn drawn_world(&self, slot: u32) -> World {
        self.drawn_world_at(slot, 0, Instant::Shown)
    }

    pub fn drawn_world_at(&self, slot: u32, timeline: u8, instant: Instant) -> World {
        let local = |slot| self.drawn_at(slot, self.alpha_at(slot, timeline, instant));
        self.drawn_paths[instant as usize].world(slot, timeline, |slot| self.parent(slot), local)
    }

    pub fn world(&self, slot: u32, end: End) -> World {
        self.end_paths[end as usize].world(slot, 0, |slot| self.parent(slot), |slot| self.get(slot, end))
    }
}
