//! Following the scene's spawns, despawns and jumps, by replaying its journal.

use super::captured::Captured;
use super::pairs::{ENDS, End, Pairs, locate};
use crate::error::Result;
use crate::math::{Shift, Transform};
use crate::scene::{Event, LANES, NONE, NodeId, Reporting, Scene, lanes};

impl Captured {
    /// As [`PoseBuffer::sync`](crate::PoseBuffer::sync).
    pub(crate) fn sync(&mut self, scene: &Scene) -> Result {
        self.check(scene)?;
        self.catch_up(scene);
        for block in scene.tree().written.iter() {
            self.follow_live(scene, block as usize);
        }
        self.refresh(scene);
        Ok(())
    }

    /// [`Captured::sync`] that costs only what has changed since it was last called, for a caller that comes often.
    pub(crate) fn sync_unread(&mut self, scene: &mut Scene) -> Result {
        self.check(scene)?;
        if scene.journal().since(self.source.bookmark).is_none() {
            return self.sync(scene);
        }
        self.catch_up(scene);
        for block in scene.tree().unread.iter() {
            self.follow_live(scene, block as usize);
            self.channels.read_block(scene, &self.pairs, block as usize);
        }
        scene.tree_to_capture().unread.clear();
        self.layout.update(&mut self.pairs, scene, &self.timeline_roots);
        self.spread_changes(scene);
        Ok(())
    }

    /// Whether it has taken in every spawn, despawn and jump of the scene.
    #[inline]
    pub(crate) fn has_read_journal(&self, scene: &Scene) -> bool {
        self.source.bookmark == scene.journal().end() && self.check(scene).is_ok()
    }

    /// Takes the written transforms of the nodes that have no other poses.
    fn follow_live(&mut self, scene: &Scene, block: usize) {
        let (head, live) = (self.pairs.heads[block], &scene.tree().blocks[block]);
        for lane in lanes(live.written & (head.untracked | head.fresh)) {
            let (slot, pose) = ((block * LANES + lane) as u32, live.poses.get(lane));
            if pose != self.pairs.get(slot, End::Current) {
                self.seed(slot, &pose);
            }
        }
    }

    /// Replays what the journal has gained, or starts afresh with a cut if that does not lead to the scene.
    pub(super) fn catch_up(&mut self, scene: &Scene) {
        let journal = scene.journal();
        match journal.since(self.source.bookmark) {
            Some([]) if self.source.slots == scene.tree().slots() => {}
            Some(events) => {
                self.grow(scene);
                self.guesses.begin(events);
                for &event in events {
                    self.guesses.note(&self.pairs, &event);
                    self.replay(scene, event);
                }
                while let Some(slot) = self.guesses.next_wrong() {
                    self.seed(slot, &scene.tree().transform(slot));
                    self.forget_motion(slot);
                }
            }
            None => {
                self.rebuild(scene);
                self.jumps.cut_all();
            }
        }
        self.source.bookmark = journal.end();
        if !self.source.is_copy {
            journal.mark_read();
        }
        self.layout.update(&mut self.pairs, scene, &self.timeline_roots);
    }

    /// Brings everything that a frame is drawn from up to date with the poses.
    pub(super) fn refresh(&mut self, scene: &Scene) {
        self.layout.update(&mut self.pairs, scene, &self.timeline_roots);
        self.channels.read(scene, &self.pairs);
        self.spread_changes(scene);
    }

    /// Works out which nodes must be drawn again, now that their descendants can be looked up.
    pub(crate) fn spread_changes(&mut self, scene: &Scene) {
        self.changes.spread(scene.tree());
    }

    fn replay(&mut self, scene: &Scene, event: Event) {
        let (journal, tree) = (scene.journal(), scene.tree());
        match event {
            Event::Spawned { node, parent, style } => {
                // One that has gone again still needs a pose that others can be put under.
                let pose = if tree.contains(node) { tree.transform(node.slot) } else { Transform::IDENTITY };
                self.add(node, parent, style, &pose);
            }
            Event::Despawned { slot } => self.remove(slot),
            Event::Restyled { slot, style } => self.restyle(slot, style, &tree.transform(slot)),
            Event::Cut { slot, reporting } => {
                if reporting == Reporting::Always || !self.pairs.is_new(slot) {
                    self.report_cut(slot);
                }
            }
            Event::Landed { slot, pose } => self.land(slot, journal.pose(pose)),
            Event::Matched { slot, other } => self.match_past(slot, other),
            Event::Warped { slot, shift } => self.warp(slot, journal.shift(shift), Some(&tree.transform(slot))),
            Event::Carried { slot, shift } => self.jumps.warp(slot, journal.shift(shift)),
            Event::SceneWarped { shift } => self.jumps.warp_all(journal.shift(shift)),
            Event::Reparented { slot, parent } => self.reparent(scene, slot, parent),
            Event::Corrected { slot, shift } => self.correct(slot, journal.shift(shift), &tree.transform(slot)),
            Event::CorrectedAlong { slot, shift } => {
                let before = self.fade_of(slot).unwrap_or_default().end();
                self.correct(slot, journal.shift(shift), &tree.transform(slot));
                if let Some(fade) = self.pairs.layers.get_mut(slot).and_then(|layers| layers.fade.as_mut()) {
                    fade.from_targets = fade.from_targets + fade.end() - before;
                }
            }
        }
    }

    fn fade_of(&self, slot: u32) -> Option<super::continuity::Fade> {
        self.pairs.layers.get(slot)?.fade
    }

    pub(super) fn report_cut(&mut self, slot: u32) {
        self.jumps.cut(slot);
        self.channels.cut(slot);
    }

    fn land(&mut self, slot: u32, pose: &Transform) {
        let (block, bit) = locate(slot);
        self.seed(slot, pose);
        self.pairs.heads[block].fresh &= !bit;
        self.forget_motion(slot);
        self.changes.note_fades_unapportioned(slot);
    }

    fn forget_motion(&mut self, slot: u32) {
        if self.pairs.layers.get(slot).is_some() {
            self.pairs.layers_mut(slot).cut();
        }
    }

    /// Has the step that is being captured start from where `other` was drawn at its start.
    fn match_past(&mut self, slot: u32, other: u32) {
        if self.pairs.is_fresh(other) {
            return;
        }
        let pairs = &self.pairs;
        let lead = pairs.layers.get(other).and_then(|layers| layers.lead).unwrap_or_default();
        let (above, past) =
            (pairs.world(pairs.parent(other), End::Current), lead.apply(&pairs.get(other, End::Current)));
        let parent = pairs.world(pairs.parent(slot), End::Current);
        let pose = Transform {
            position: parent.local_point(above.affine.transform_point3(past.position)),
            rotation: parent.local_facing(above.facing(past.rotation)),
            scale: pairs.get(slot, End::Current).scale,
        };
        if let Ok(pose) = pose.checked() {
            self.seed(slot, &pose);
        }
    }

    /// Moves a slot's poses by a shift of the world. `live` is its transform, if that is known to be after the warp.
    pub(super) fn warp(&mut self, slot: u32, world: &Shift, live: Option<&Transform>) {
        let parent = self.pairs.parent(slot);
        // A parent is not always drawn at its two poses, or straight between them.
        let shown =
            (parent != NONE && self.needs_fade(slot)).then(|| self.shown_in_world(slot, self.pairs.timeline(slot)));
        let local = ENDS.map(|end| if parent == NONE { *world } else { world.under(&self.pairs.world(parent, end)) });
        self.remap(slot, live, |pairs, end| local[end as usize].map(&pairs.get(slot, end)));
        if self.pairs.layers.get(slot).is_some() {
            self.pairs.layers_mut(slot).warp(&local[End::Current as usize]);
        }
        if let Some(shown) = shown {
            self.go_on_from(slot, &shown.moved_by(world));
        }
    }

    /// Whether carrying a node's two poses into another frame may change how it is drawn. Between plain nodes the two
    /// poses say all, and at the end of a step only the current one counts.
    fn needs_fade(&self, slot: u32) -> bool {
        let is_plain = self.pairs.layers.is_empty() && self.pairs.alphas == [1.0];
        !is_plain && !self.pairs.follows_live(slot)
    }

    fn correct(&mut self, slot: u32, shift: &Shift, live: &Transform) {
        let shown = self.shown_locally(slot);
        self.remap(slot, Some(live), |pairs, end| shift.map(&pairs.get(slot, end)));
        self.go_on_from(slot, &shown);
    }

    fn reparent(&mut self, scene: &Scene, slot: u32, parent: u32) {
        self.inherit_past(scene, slot);
        let timeline = self.timeline_under(slot, parent);
        let shown = self.needs_fade(slot).then(|| self.shown_in_world(slot, timeline));

        let [old, new] = [self.pairs.parent(slot), parent].map(|parent| self.pairs.world(parent, End::Current));
        let moved = |pairs: &Pairs, end| pairs.world(parent, end).local(&pairs.world(slot, end).transform());
        self.remap(slot, Some(&scene.tree().transform(slot)), moved);
        if self.pairs.layers.get(slot).is_some() {
            self.pairs.layers_mut(slot).shift(&Shift::across(&old, &new));
        }
        self.set_parent(slot, parent);
        self.pairs.kin[locate(slot).0].timelines[slot as usize % LANES] = timeline;

        if let Some(shown) = shown {
            self.go_on_from(slot, &shown);
            self.changes.note_fades_unapportioned(slot);
        }
    }

    /// A node that lingers becomes a root. In its first step it has no past but its parent's, so it takes that.
    fn inherit_past(&mut self, scene: &Scene, slot: u32) {
        let ((block, bit), parent, tree) = (locate(slot), self.pairs.parent(slot), scene.tree());
        let is_same = |node: NodeId| tree.generation(node.slot).wrapping_sub(node.generation) <= 1;
        if self.pairs.is_fresh(slot)
            && self.pairs.is_tracked(slot)
            && tree.id(slot).is_none()
            && self.pairs.id(parent).is_some_and(is_same)
            && !self.pairs.follows_live(parent)
            && let Ok(local) = scene.world(parent).local(&tree.transform(slot)).checked()
        {
            self.seed(slot, &local);
            self.pairs.heads[block].fresh &= !bit;
        }
    }

    /// Gives a slot the two poses that `moved` works out. A node that follows its live transform takes `live`.
    fn remap(&mut self, slot: u32, live: Option<&Transform>, moved: impl Fn(&Pairs, End) -> Transform) {
        let poses = ENDS.map(|end| match live {
            Some(live) if self.pairs.follows_live(slot) => *live,
            // A parent of zero scale has no frame to express a pose in.
            _ => {
                moved(&self.pairs, end).checked().unwrap_or_else(|_| live.copied().unwrap_or(self.pairs.get(slot, end)))
            }
        });
        self.set_poses(slot, &poses);
    }
}
