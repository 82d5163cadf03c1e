//! The picture through a rollback.
//!
//! The picture is left alone while steps are run again, and a second [`Captured`] follows them. At the end, only the
//! nodes that the two disagree on are changed. So a rollback that changes nothing cannot change what is drawn.

use super::captured::Captured;
use super::continuity::Shown;
use super::pairs::{ENDS, End, locate, set_bit};
use crate::scene::{Mispredictions, NodeId, Realm, Scene, Store};
use crate::step::Stepped;

/// What follows the steps that are run again. It is kept for its memory afterwards.
pub(crate) struct Rerun {
    captured: Captured,
    /// How the nodes that have another parent in the corrected run were shown.
    moved: Store<Shown>,
    found: Mispredictions,
}

impl Rerun {
    /// Follows `scene`, whose pose buffer has `picture`. It takes over the memory of `old`, if it can.
    pub fn new(old: Option<Box<Self>>, scene: &Scene, picture: &Captured) -> Box<Self> {
        old.filter(|old| old.captured.check(scene).is_ok()).unwrap_or_else(|| {
            let captured = Captured::empty(scene, picture.settings);
            Box::new(Self { captured, moved: Store::default(), found: Mispredictions::default() })
        })
    }

    /// To be called when the scene has gone back to a snapshot.
    pub fn start(&mut self, scene: &Scene) {
        self.captured.rebuild(scene);
        self.captured.source.bookmark = scene.journal().end();
        self.captured.refresh(scene);
        self.captured.channels.count_as_captured();
    }

    pub fn capture(&mut self, step: Stepped<'_>) -> crate::Result {
        let dt = step.rate().dt();
        self.captured.capture(step.scene, 0, dt)
    }

    pub fn captured(&self) -> &Captured {
        &self.captured
    }

    /// Ends the scene's rollback, and brings `picture` over to the corrected run.
    pub fn finish(&mut self, scene: &mut Scene, picture: &mut Captured) {
        let is_sound = self.captured.sync(scene).is_ok();
        scene.end_rollback(&mut self.found);
        if !is_sound {
            return;
        }
        let any_changed = picture.reconcile(scene, self);
        if any_changed || !self.found.jumped.is_empty() {
            picture.changes.note_fades_unapportioned(u32::MAX);
        }
        let mut responses = std::mem::take(&mut picture.responses.0);
        scene.catch_up_locals(&mut self.found, &mut responses);
        // The jumps that local nodes have been given come before their moves.
        _ = picture.sync(scene);
        for (node, offset) in responses.iter() {
            picture.expect_move(node.slot, offset);
        }
        picture.responses.0 = responses;
        picture.give_past(scene, &self.found.cut_locals);
        picture.apportion_fades(scene);
        picture.refresh(scene);
    }
}

impl Captured {
    /// Takes from `rerun` what it has otherwise. Returns whether there was anything.
    fn reconcile(&mut self, scene: &Scene, rerun: &mut Rerun) -> bool {
        let Rerun { captured: corrected, moved, found } = rerun;
        self.grow(scene);
        let slots = 0..(self.terms.len() * crate::scene::LANES) as u32;
        // Local nodes sat the steps out, so only the scene has them right.
        let wanted =
            |slot| if scene.realm(slot) == Realm::Local { scene.tree().id(slot) } else { corrected.pairs.id(slot) };

        if let Some(shift) = &found.whole_warp {
            for slot in slots.clone() {
                if self.pairs.heads[locate(slot).0].roots & locate(slot).1 != 0 {
                    self.warp(slot, shift, None);
                }
            }
            self.jumps.warp_all(shift);
        }
        let before_cuts = self.jumps.latest();
        for node in &found.jumped {
            self.jumps.cut(node.slot);
            self.channels.remove(node.slot);
        }
        for node in slots.clone().filter_map(|slot| wanted(slot).filter(|&node| self.pairs.slot(node).is_some())) {
            let tree = scene.tree();
            if self.pairs.id(self.pairs.parent(node.slot)) != tree.id(tree.parent(node.slot)) {
                moved.insert(node.slot, self.shown_in_world(node.slot, self.pairs.timeline(node.slot)));
            }
        }

        let mut any = found.whole_warp.is_some() || !moved.is_empty();
        for slot in slots {
            let is_cut = self.jumps.is_cut_since(slot, before_cuts);
            any |= self.reconcile_slot(scene, corrected, slot, wanted(slot), is_cut, moved.get(slot).is_some());
            self.rest_if_beyond(scene, locate(slot).0);
        }
        // Parents go first, since each node's fade is taken against its parent as that will be drawn.
        let lingering = scene.lingering().iter().map(|node| node.slot);
        for slot in scene.tree().walk().chain(lingering).take(if moved.is_empty() { 0 } else { usize::MAX }) {
            if let Some(shown) = moved.get(slot).filter(|_| !self.jumps.is_cut_since(slot, before_cuts)) {
                self.go_on_from(slot, shown);
            }
        }
        moved.clear();

        let is_shared = |slot| scene.realm(slot) == Realm::Shared;
        self.channels.take_corrected(scene, &corrected.channels, is_shared, self.settings.fade_seconds > 0.0);
        self.source.bookmark = scene.journal().end();
        any
    }

    /// Makes a slot hold `wanted` as the corrected run has it. Returns whether that changed anything.
    fn reconcile_slot(
        &mut self,
        scene: &Scene,
        corrected: &Self,
        slot: u32,
        wanted: Option<NodeId>,
        is_cut: bool,
        has_new_parent: bool,
    ) -> bool {
        let is_new = self.pairs.id(slot) != wanted;
        if is_new && self.pairs.id(slot).is_some() {
            self.remove(slot);
        }
        let (Some(node), tree) = (wanted, scene.tree()) else { return is_new };
        if is_new {
            self.add_from(scene, node);
        }
        if has_new_parent {
            self.set_parent(slot, tree.parent(slot));
        }
        let is_changed = if scene.realm(slot) == Realm::Local {
            if has_new_parent {
                self.seed(slot, &tree.transform(slot));
            }
            is_new
        } else if is_new || is_cut || has_new_parent {
            self.take_from(corrected, scene, slot);
            true
        } else if !self.agrees_with(corrected, scene, node) {
            let shown = self.shown_locally(slot);
            self.take_from(corrected, scene, slot);
            self.go_on_from(slot, &shown);
            true
        } else {
            false
        };
        // The second buffer's captures have cleared the marks of what is written and not yet captured here.
        if self.pairs.get(slot, End::Current) != tree.transform(slot) {
            self.touch(slot);
        }
        is_changed
    }

    /// Whether the corrected run has left a node as the abandoned one did.
    fn agrees_with(&self, corrected: &Self, scene: &Scene, node: NodeId) -> bool {
        let (slot, (block, bit)) = (node.slot, locate(node.slot));
        let drawing = |captured: &Self| {
            let (head, layers) = (&captured.pairs.heads[block], captured.pairs.layers.get(slot));
            let shake = layers.and_then(|layers| layers.shake).unwrap_or_default()[End::Current as usize];
            let masks = [head.untracked, head.unblended, head.locked[0], head.locked[1]].map(|mask| mask & bit);
            (masks, layers.is_some_and(|layers| layers.curve.is_some()), shake)
        };
        let is_in_place = self.pairs.get(slot, End::Current) == corrected.pairs.get(slot, End::Current)
            || scene.is_as_abandoned(node);
        is_in_place && drawing(self) == drawing(corrected)
    }

    /// Takes a slot's poses and motion from the corrected run, and keeps what only this picture has.
    fn take_from(&mut self, corrected: &Self, scene: &Scene, slot: u32) {
        let (block, bit) = locate(slot);
        self.set_style(slot, scene.tree().style(slot));
        set_bit(&mut self.pairs.heads[block].fresh, bit, corrected.pairs.is_fresh(slot));
        self.set_poses(slot, &ENDS.map(|end| corrected.pairs.get(slot, end)));
        let theirs = corrected.pairs.layers.get(slot);
        if theirs.is_some() || self.pairs.layers.get(slot).is_some() {
            self.change_layers(slot, |layers| {
                layers.spin = theirs.and_then(|theirs| theirs.spin);
                layers.curve = theirs.and_then(|theirs| theirs.curve);
                layers.shake = theirs.and_then(|theirs| theirs.shake);
                layers.fade = None;
            });
        }
    }
}
