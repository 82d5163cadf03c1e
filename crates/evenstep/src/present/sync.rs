//! Following the scene's spawns, despawns and jumps.

use super::PoseBuffer;
use super::kernel::Terms;
use super::layout::FAR;
use super::pairs::{ENDS, End, Pairs, locate, set_bit};
use crate::error::Result;
use crate::math::{Shift, Transform};
use crate::scene::{Blend, Event, LANES, NONE, NodeId, Offset, PoseBlock, Scene, Style, grow, lanes};
use fearless_simd::{Simd, dispatch};

impl PoseBuffer {
    /// Takes in what has been done to the scene between steps: spawns, despawns, jumps, and writes to untracked nodes.
    /// A capture and a draw do this themselves.
    pub fn sync(&mut self, scene: &Scene) -> Result {
        self.catch_up(scene)?;
        for block in scene.data.tree.written.iter() {
            let (head, live) = (self.pairs.heads[block as usize], &scene.data.tree.blocks[block as usize]);
            for slot in
                lanes(live.written & (head.untracked | head.fresh)).map(|lane| block * LANES as u32 + lane as u32)
            {
                let pose = live.poses.get(slot as usize);
                if pose != self.pairs.get(slot, End::Current) {
                    self.seed(slot, &pose);
                }
            }
        }
        self.refresh(scene);
        Ok(())
    }

    /// Drops the part of the scene's journal that has been read.
    pub(crate) fn trim(&mut self, scene: &mut Scene) {
        if self.check(scene).is_ok()
            && (self.source.epoch, self.source.cursor) == (scene.journal.epoch, scene.journal.end())
        {
            scene.journal.trim();
        }
    }

    /// Replays the journal.
    pub(super) fn catch_up(&mut self, scene: &Scene) -> Result {
        self.check(scene)?;
        let journal = &scene.journal;
        match self.source.cursor.checked_sub(journal.start).filter(|_| self.source.epoch == journal.epoch) {
            Some(read) if read as usize == journal.events.len() && self.source.slots == scene.data.tree.slots() => {}
            Some(read) => {
                self.grow(scene);
                let events = journal.events.get(read as usize..).unwrap_or_default();
                self.changes.guesses.begin(events);
                events.iter().for_each(|&event| self.replay(scene, event));
                while let Some(slot) = self.changes.guesses.next_wrong() {
                    self.seed(slot, &scene.data.tree.transform(slot));
                }
                self.changes.eventful = true;
            }
            None => self.rebuild(scene, true),
        }
        (self.source.epoch, self.source.cursor) = (journal.epoch, journal.end());
        if std::mem::take(&mut self.changes.eventful) {
            self.layout.update(&mut self.pairs, scene, &self.timeline_roots);
            self.report_cuts(scene);
        }
        Ok(())
    }

    /// Brings everything that a frame is drawn from up to date with the poses.
    pub(super) fn refresh(&mut self, scene: &Scene) {
        if std::mem::take(&mut self.changes.eventful) {
            self.layout.update(&mut self.pairs, scene, &self.timeline_roots);
        }
        self.channels.read(scene, &self.pairs, None);
        self.changes.spread(scene);
    }

    /// Lays a subtree out again at the next refresh.
    pub(super) fn restructure(&mut self, slot: u32) {
        self.layout.restructured.insert(slot);
        self.changes.eventful = true;
    }

    pub(super) fn grow(&mut self, scene: &Scene) {
        let blocks = scene.data.tree.blocks.len();
        self.source.slots = scene.data.tree.slots();
        self.pairs.grow(blocks);
        self.layout.grow(blocks);
        self.changes.grow(blocks);
        self.canvas.grow(blocks);
        grow(&mut self.terms, blocks, Terms::blank());
    }

    /// A node that lingers becomes a root. In its first step it has no past but its parent's, so it takes that.
    fn inherit_past(&mut self, scene: &Scene, slot: u32) {
        let ((block, bit), parent, tree) = (locate(slot), self.pairs.parent(slot), &scene.data.tree);
        let head = &self.pairs.heads[block];
        let is_same = |node: NodeId| tree.generation(node.slot).wrapping_sub(node.generation) <= 1;
        if head.fresh & !head.untracked & bit != 0
            && tree.id(slot).is_none()
            && self.pairs.id(parent).is_some_and(is_same)
            && !self.pairs.follows_live(parent)
            && let Ok(local) = scene.world(parent).local(&tree.transform(slot)).checked()
        {
            self.seed(slot, &local);
            self.pairs.heads[block].fresh &= !bit;
        }
    }

    fn note_cut(&mut self, node: NodeId) {
        self.changes.cuts.insert(node.slot);
        self.changes.any_cut = true;
        self.changes.cut_roots.push(node);
    }

    /// A node that leaves a subtree takes with it a cut that has not been passed down yet.
    fn inherit_cut(&mut self, slot: u32) {
        // Without a limit, building a deep chain would take quadratic time.
        const MOST_LEVELS: usize = 256;
        let chain = std::iter::successors(Some(slot), |&at| Some(self.pairs.parent(at)).filter(|&above| above != NONE));
        if !self.changes.cut_roots.is_empty() && chain.take(MOST_LEVELS).any(|at| self.changes.cuts.has(at)) {
            self.pairs.id(slot).into_iter().for_each(|node| self.note_cut(node));
        }
    }

    fn replay(&mut self, scene: &Scene, event: Event) {
        let (journal, tree) = (&scene.journal, &scene.data.tree);
        self.changes.guesses.note(&self.pairs, &event);
        match event {
            Event::Spawned { node, parent, style } => {
                // One that has gone again, or been moved on, still needs a pose that others can be put under.
                let pose = if tree.contains(node) { tree.transform(node.slot) } else { Transform::IDENTITY };
                self.add(node, parent, style, &pose);
            }
            Event::Despawned { slot } => self.remove(slot),
            Event::Restyled { slot, style } => self.restyle(slot, style, &tree.transform(slot)),
            Event::Landed { slot, pose, cut } => {
                let from = self.pairs.get(slot, End::Current).position;
                self.seed(slot, &journal.poses[pose as usize]);
                self.pairs.heads[locate(slot).0].fresh &= !locate(slot).1;
                self.pairs.layers.get_mut(slot).into_iter().for_each(|layers| layers.cut());
                if let Some(node) = self.pairs.id(slot).filter(|_| cut) {
                    self.note_cut(node);
                    self.note_jump(scene, node, from);
                }
            }
            Event::Matched { slot, other } => {
                let (block, bit) = locate(other);
                let parent = self.pairs.world(self.pairs.parent(slot), End::Current);
                let pose = parent.local(&self.pairs.world(other, End::Current).transform());
                let pose = Transform { scale: self.pairs.get(slot, End::Current).scale, ..pose }.checked();
                let has_past = self.pairs.heads[block].fresh & bit == 0;
                pose.into_iter().filter(|_| has_past).for_each(|pose| self.seed(slot, &pose));
            }
            Event::Warped { slot, shift } => {
                let (world, parent) = (&journal.shifts[shift as usize], self.pairs.parent(slot));
                let local =
                    ENDS.map(|end| if parent == NONE { *world } else { world.under(&self.pairs.world(parent, end)) });
                let from = self.pairs.get(slot, End::Current).position;
                self.remap(scene, slot, &local[1], |pairs, end| local[end as usize].map(&pairs.get(slot, end)));
                self.pairs.id(slot).into_iter().for_each(|node| self.note_jump(scene, node, from));
                if let Some(last_frame) = &mut self.last_frame {
                    tree.subtree(slot).for_each(|slot| last_frame.warp(slot, world));
                }
            }
            Event::Reparented { slot, parent } => {
                self.inherit_past(scene, slot);
                self.inherit_cut(slot);
                let (old, new) =
                    (self.pairs.world(self.pairs.parent(slot), End::Current), self.pairs.world(parent, End::Current));
                let moved = |pairs: &Pairs, end| pairs.world(parent, end).local(&pairs.world(slot, end).transform());
                self.remap(scene, slot, &Shift::across(&old, &new), moved);
                self.set_parent(slot, parent);
            }
            Event::Corrected { slot, shift } => {
                let (shift, before) = (&journal.shifts[shift as usize], ENDS.map(|end| self.pairs.get(slot, end)));
                self.remap(scene, slot, &Shift::IDENTITY, |_, end| shift.map(&before[end as usize]));
                let fading = self.pairs.layers_mut(slot).fade.unwrap_or_default();
                let shown = |end: End| fading[end as usize].apply(&before[end as usize], 1.0);
                self.pairs.layers_mut(slot).fade =
                    Some(ENDS.map(|end| Offset::between(&self.pairs.get(slot, end), &shown(end))));
                self.layout.widen_for_layers(&self.pairs, slot);
            }
        }
    }

    /// Gives a slot the two poses that `moved` works out. A node that follows its live transform takes that.
    fn remap(&mut self, scene: &Scene, slot: u32, vectors: &Shift, moved: impl Fn(&Pairs, End) -> Transform) {
        let (live, follows) = (scene.data.tree.transform(slot), self.pairs.follows_live(slot));
        // A parent of zero scale has no frame to express a pose in.
        let poses = ENDS.map(|end| if follows { live } else { moved(&self.pairs, end).checked().unwrap_or(live) });
        ENDS.into_iter().for_each(|end| self.pairs.set(slot, end, &poses[end as usize]));
        self.pairs.layers.get_mut(slot).into_iter().for_each(|layers| layers.shift(vectors));
        self.touch(slot);
    }

    fn note_jump(&mut self, scene: &Scene, node: NodeId, from: glam::DVec3) {
        if !scene.data.tree.is_local(node.slot) {
            self.jumps.note(node, from, self.pairs.get(node.slot, End::Current).position);
        }
    }

    fn seed(&mut self, slot: u32, pose: &Transform) {
        self.note_scale(slot, pose.scale);
        self.pairs.set_both(slot, pose);
        self.touch(slot);
    }

    /// Lays out again below a node whose scale is about to strain its descendants more.
    pub(super) fn note_scale(&mut self, slot: u32, scale: glam::DVec3) {
        let strain = super::layout::strain_of_scale(scale);
        if strain > 0 && strain > super::layout::strain_of_scale(self.pairs.get(slot, End::Current).scale) {
            self.restructure(slot);
        }
    }

    pub(super) fn touch(&mut self, slot: u32) {
        let (block, bit) = locate(slot);
        let head = &mut self.pairs.heads[block];
        // Its poses may now differ from each other and from the transform, in scale too, until it is captured twice.
        (head.rescaling, head.moving) = (3, head.moving | bit);
        self.changes.moving.insert(block as u32);
        self.changes.touch(slot);
    }

    fn set_parent(&mut self, slot: u32, parent: u32) {
        let (block, bit) = locate(slot);
        self.pairs.kin[block].parents[slot as usize % LANES] = parent;
        self.pairs.paths.iter_mut().for_each(|paths| paths.forget(slot));
        set_bit(&mut self.pairs.heads[block].roots, bit, parent == NONE);
        self.restructure(slot);
    }

    pub(super) fn add(&mut self, node: NodeId, parent: u32, style: Style, pose: &Transform) {
        let (slot, (block, bit)) = (node.slot, locate(node.slot));
        self.pairs.kin[block].generations[slot as usize % LANES] = node.generation;
        self.pairs.heads[block].alive |= bit;
        self.pairs.heads[block].untracked |= bit;
        self.set_parent(slot, parent);
        self.restyle(slot, style, pose);
        self.last_frame.iter_mut().for_each(|last_frame| last_frame.reset(slot));
    }

    fn restyle(&mut self, slot: u32, style: Style, live: &Transform) {
        let (block, bit) = locate(slot);
        let head = &mut self.pairs.heads[block];
        let reseed = head.untracked & bit != 0 || !style.is_tracked();
        set_bit(&mut head.untracked, bit, !style.is_tracked());
        set_bit(&mut head.unblended, bit, !style.is_tracked() || style.blend() == Blend::None);
        if reseed {
            head.fresh |= bit;
            self.seed(slot, live);
        } else if style.blend() == Blend::None {
            self.seed(slot, &self.pairs.get(slot, End::Current));
        }
        if style.blend() == Blend::Cubic || self.pairs.layers.get(slot).is_some() {
            let layers = self.pairs.layers_mut(slot);
            layers.curve = (style.blend() == Blend::Cubic).then(|| layers.curve.unwrap_or_default());
            if reseed || style.blend() == Blend::None {
                layers.cut();
            }
        }
    }

    pub(super) fn remove(&mut self, slot: u32) {
        let (block, bit) = locate(slot);
        self.pairs.set_both(slot, &PoseBlock::BLANK.get(0));
        self.touch(slot);
        let (head, kin, lane) = (&mut self.pairs.heads[block], &mut self.pairs.kin[block], slot as usize % LANES);
        for mask in [
            &mut head.alive,
            &mut head.roots,
            &mut head.unblended,
            &mut head.untracked,
            &mut head.fresh,
            &mut head.layered,
            &mut head.foreign,
        ] {
            *mask &= !bit;
        }
        (kin.generations[lane], kin.parents[lane], kin.timelines[lane]) = (0, NONE, 0);
        self.pairs.layers.remove(slot);
        self.channels.remove(slot);
        self.layout.remove(slot);
        self.changes.cuts.remove(slot);
        self.last_frame.iter_mut().for_each(|last_frame| last_frame.reset(slot));
    }

    pub(super) fn report_cuts(&mut self, scene: &Scene) {
        while let Some(root) = self.changes.cut_roots.pop() {
            for slot in scene.slot(root).into_iter().flat_map(|root| scene.data.tree.subtree(root)) {
                self.changes.any_cut |= self.changes.cuts.insert(slot);
                self.channels.cut(slot);
                self.last_frame.iter_mut().for_each(|last_frame| last_frame.reset(slot));
            }
        }
    }

    /// Works out the terms of the blocks that were changed outside a capture.
    pub(super) fn derive_touched(&mut self) {
        if !self.changes.touched.is_empty() {
            dispatch!(self.settings.level, simd => self.derive_all(simd));
        }
        if !self.layout.widened.is_empty() {
            self.changes.stale.add_all(&self.layout.widened);
            self.layout.widened.clear();
        }
        self.layout.narrow(&self.pairs);
    }

    #[inline(always)]
    fn derive_all<S: Simd>(&mut self, simd: S) {
        let mut from = 0;
        while let Some(block) = self.changes.touched.next(from) {
            from = block + 1;
            self.changes.stale.insert(block);
            self.derive(simd, block as usize, true);
        }
    }

    #[inline(always)]
    pub(super) fn derive<S: Simd>(&mut self, simd: S, block: usize, with_scale: bool) {
        let (pairs, terms, head) = (&self.pairs, &mut self.terms[block], &self.pairs.heads[block]);
        let ends = [pairs.block(block, End::Previous), pairs.block(block, End::Current)];
        let far = terms.derive_positions(simd, ends, head.roots, self.settings.origin, FAR);
        terms.derive_rotations(simd, ends);
        if with_scale {
            terms.derive_scales(simd, ends);
            self.changes.touched.remove(block as u32);
        }
        self.layout.set_far(pairs, block, far & head.alive & !head.roots);
    }
}
