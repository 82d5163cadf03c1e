//! Keeping the picture steady while steps are run again.

use super::PoseBuffer;
use super::channels::Channels;
use super::motion_vectors::LastFrame;
use super::pairs::{ENDS, End, Pairs, locate};
use crate::scene::{NodeId, Offset, Scene};
use glam::DVec3;
use std::collections::VecDeque;

/// A cut or a warp of a shared node.
#[derive(Clone, Copy, Debug)]
struct Jumped {
    moment: u64,
    node: NodeId,
    /// Local positions.
    from: DVec3,
    to: DVec3,
}

/// The recent cuts and warps.
#[derive(Clone, Debug, Default)]
pub(super) struct Jumps {
    /// Twice the number of the step that is running, or one more than that after it.
    moment: u64,
    recent: VecDeque<Jumped>,
}

impl Jumps {
    const MOST: usize = 1024;

    pub fn note(&mut self, node: NodeId, from: DVec3, to: DVec3) {
        self.recent.reserve_exact(Self::MOST - self.recent.len());
        self.recent.drain(..(self.recent.len() + 1).saturating_sub(Self::MOST));
        self.recent.push_back(Jumped { moment: self.moment, node, from, to });
    }
}

fn moment_after(step: u64) -> u64 {
    step.saturating_mul(2).saturating_add(1)
}

/// How far a node has jumped in all, if it has.
fn travel<'a>(jumps: impl Iterator<Item = &'a Jumped>, node: NodeId) -> Option<DVec3> {
    jumps.filter(|jump| jump.node == node).map(|jump| jump.to - jump.from).reduce(|sum, more| sum + more)
}

/// What was on the screen when a rollback began. It is kept for its memory afterwards.
#[derive(Debug)]
pub(crate) struct Shown {
    pairs: Pairs,
    channels: Channels,
    last_frame: Option<LastFrame>,
    /// The cuts that no frame had shown yet.
    cuts: Vec<NodeId>,
    /// The jumps that had happened since the snapshot, and whether each was surely after it.
    jumps: Vec<(Jumped, bool)>,
    /// The moment of the earliest snapshot that has been gone back to.
    since: u64,
    mispredicted: Vec<NodeId>,
}

impl Default for Shown {
    fn default() -> Self {
        let (channels, last_frame, cuts, jumps, since, mispredicted) = Default::default();
        Self { pairs: Pairs::new(), channels, last_frame, cuts, jumps, since, mispredicted }
    }
}

impl PoseBuffer {
    /// Call it before a step, with the number of those that have run.
    pub(crate) fn note_jumps_so_far(&mut self, scene: &Scene, steps: u64) {
        self.note_steps(steps);
        if scene.journal.has_jumps() {
            _ = self.catch_up(scene);
        }
        self.jumps.moment = moment_after(steps).saturating_add(1);
    }

    /// Call it after a step's capture, with the number of those that have run.
    pub(crate) fn note_steps(&mut self, steps: u64) {
        self.jumps.moment = moment_after(steps);
    }

    /// Call it after a restore, which leaves the jumps so far in a run that no rollback returns to.
    pub(crate) fn forget_jumps(&mut self, steps: u64) {
        self.jumps.recent.clear();
        self.note_steps(steps);
    }

    /// Call it in step with the scene, before that is restored.
    pub(crate) fn keep_shown(&mut self, shown: &mut Shown) {
        shown.pairs.clone_from(&self.pairs);
        shown.channels.clone_from(&self.channels);
        (shown.last_frame, shown.since) = (self.last_frame.take(), u64::MAX);
        shown.jumps.clear();
        shown.cuts.clear();
        shown.cuts.extend(self.changes.cuts.iter().filter_map(|slot| self.pairs.id(slot)));
    }

    /// Call it when the scene has been restored to `step`.
    pub(crate) fn go_back(&mut self, shown: &mut Shown, step: u64) {
        let (moment, pairs) = (moment_after(step), &self.pairs);
        self.jumps.recent.retain_mut(|jump| {
            // A jump between the same two steps as the snapshot came before it if the node is at its far end.
            let order = jump.moment.cmp(&moment).then_with(|| {
                let at = pairs.slot(jump.node).map_or(jump.from, |slot| pairs.get(slot, End::Current).position);
                at.distance(jump.to).total_cmp(&at.distance(jump.from))
            });
            if order.is_lt() {
                jump.moment = jump.moment.min(moment - 1);
            } else if jump.moment < shown.since {
                // Those since an earlier snapshot of this same rollback were never shown.
                shown.jumps.push((*jump, order.is_gt()));
            }
            order.is_lt()
        });
        (self.jumps.moment, shown.since) = (moment, shown.since.min(moment));
    }

    /// The nodes for which a fade would be a streak: those that jumped in only one of the two runs, or whose jumps
    /// differ by over half their length.
    pub(crate) fn mispredicted<'a>(&self, shown: &'a mut Shown) -> &'a [NodeId] {
        let now = self.jumps.recent.iter().filter(|jump| jump.moment >= shown.since);
        let before = shown.jumps.iter().map(|jump| &jump.0);
        let differs = |&node: &NodeId| match (travel(before.clone(), node), travel(now.clone(), node)) {
            (Some(a), Some(b)) => a.distance(b) > 0.5 * a.length().max(b.length()),
            _ => true,
        };
        let sure = shown.jumps.iter().filter(|jump| jump.1).map(|jump| &jump.0);
        shown.mispredicted.clear();
        shown.mispredicted.extend(now.clone().chain(sure).map(|jump| jump.node).filter(differs));
        &shown.mispredicted
    }

    /// Ends a rollback: local nodes are drawn as they were, and the others fade over from where they were.
    pub(crate) fn resume(&mut self, scene: &Scene, shown: &mut Shown) {
        self.last_frame = shown.last_frame.take();
        self.changes.cuts.clear();
        self.changes.cut_roots.extend(shown.cuts.iter().chain(&shown.mispredicted));
        self.report_cuts(scene);
        self.channels.copy_locals(&shown.channels, scene.data.tree.local_slots);
        for slot in 0..self.source.slots {
            let node = self.pairs.id(slot);
            if node != shown.pairs.id(slot) {
                self.last_frame.iter_mut().for_each(|last_frame| last_frame.reset(slot));
            } else if node.is_some_and(|node| scene.is_local(node)) {
                self.keep_local(slot, &shown.pairs);
            } else if node.is_some() && !self.changes.cuts.has(slot) {
                self.fade_from(slot, &shown.pairs);
            }
        }
    }

    fn keep_local(&mut self, slot: u32, old: &Pairs) {
        if self.pairs.parent(slot) == old.parent(slot) {
            ENDS.into_iter().for_each(|end| self.pairs.set(slot, end, &old.get(slot, end)));
            old.layers.get(slot).into_iter().for_each(|layers| self.pairs.layers_mut(slot).clone_from(layers));
            let (block, bit) = locate(slot);
            self.pairs.heads[block].fresh |= old.heads[block].fresh & bit;
            self.touch(slot);
        }
    }

    fn fade_from(&mut self, slot: u32, old: &Pairs) {
        let (fading, parent) = (old.layers.get(slot).and_then(|layers| layers.fade), self.pairs.parent(slot));
        let same_parent = self.pairs.id(parent) == old.id(old.parent(slot));
        if same_parent
            && fading.is_none()
            && ENDS.into_iter().all(|end| old.get(slot, end) == self.pairs.get(slot, end))
        {
            return;
        }
        let offset = |end: End| {
            let mut shown = fading.unwrap_or_default()[end as usize].apply(&old.get(slot, end), 1.0);
            if !same_parent {
                shown =
                    self.pairs.world(parent, end).local(&old.world(old.parent(slot), end).child(&shown).transform());
            }
            Some(Offset::between(&self.pairs.get(slot, end), &shown.checked().ok()?))
        };
        self.pairs.layers_mut(slot).fade = offset(End::Previous).zip(offset(End::Current)).map(<[_; 2]>::from);
        self.layout.widen_for_layers(&self.pairs, slot);
        self.changes.stir(slot);
    }
}
