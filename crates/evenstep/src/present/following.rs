//! How rigs go along in the picture with their targets' fades, and with what their next step will bring.

use super::captured::Captured;
use super::continuity::{FADED, Fade, NOTHING};
use super::layers::Layers;
use super::pairs::{ENDS, End, Pairs, locate};
use crate::math::{Offset, World};
use crate::scene::{Cause, Change, LookChange, NodeId, Realm, Responses, Scene, Solids};

/// A node's world transform in the scene, with the offset that `layer` picks laid over each transform of its chain.
fn world_with(pairs: &Pairs, scene: &Scene, node: NodeId, layer: impl Fn(&Layers) -> Option<Offset>) -> World {
    let offset = |slot| pairs.layers.get(slot).and_then(&layer);
    scene.tree().world_with(node.slot, |slot, local| offset(slot).map_or(local, |offset| offset.apply(&local)))
}

impl Captured {
    /// Asks how rigs answer a change, and passes each answer to `take`.
    pub(super) fn with_responses(
        &mut self,
        ask: impl FnOnce(&Self, &mut Responses),
        mut take: impl FnMut(&mut Self, u32, Offset),
    ) {
        let mut responses = std::mem::take(&mut self.responses.0);
        ask(self, &mut responses);
        for (node, offset) in responses.iter() {
            if let Some(slot) = self.pairs.slot(node) {
                take(self, slot, offset);
            }
        }
        self.responses.0 = responses;
    }

    /// Gives nodes' world transforms in the scene, with the fades that they have at the end of the step or without.
    fn worlds(&self, faded: bool) -> impl Fn(&Scene, NodeId) -> World {
        move |scene, node| world_with(&self.pairs, scene, node, |layers| Some(layers.fade.filter(|_| faded)?.end()))
    }

    fn has_fades(&self) -> bool {
        self.pairs.layers.iter().any(|(_, layers)| layers.fade.is_some())
    }

    /// Works out afresh which part of each rig's fade is its targets', and changes nothing that is drawn.
    pub(super) fn apportion_fades(&mut self, scene: &mut Scene) {
        let Some(highest) = self.changes.take_fades_unapportioned().filter(|_| self.has_fades()) else { return };
        // What happens to local nodes must not change how shared ones are drawn.
        let only_locals = scene.realm(highest) == Realm::Local;
        let is_due = &|scene: &Scene, slot| !only_locals || scene.realm(slot) == Realm::Local;
        for (_, layers) in self.pairs.layers.iter_mut().filter(|(slot, _)| is_due(scene, *slot)) {
            if let Some(fade) = &mut layers.fade {
                fade.from_targets = Offset::ZERO;
            }
        }
        self.with_responses(
            |captured, responses| {
                let [before, after] = [false, true].map(|faded| captured.worlds(faded));
                let is_due = &|scene: &Scene, node: NodeId| is_due(scene, node.slot);
                let change = Change { passes_on: false, is_due, ..Change::new(Cause::Fade, &before, &after) };
                scene.respond(&change, responses);
            },
            |captured, slot, offset| captured.pairs.layers_mut(slot).fade.get_or_insert_default().from_targets = offset,
        );
    }

    /// Moves the fades on `timeline` on by a step, in which each node's own shrinks to `kept`. Rigs then take on
    /// their targets'.
    pub(super) fn advance_fades(&mut self, scene: &mut Scene, timeline: u8, kept: f64) {
        self.apportion_fades(scene);
        if !self.has_fades() {
            return;
        }
        let Pairs { layers, kin, .. } = &mut self.pairs;
        for (slot, layers) in layers.iter_mut() {
            if kin[locate(slot).0].timeline(slot) == timeline {
                layers.fade = layers.fade.map(|fade| fade.next(kept)).filter(|fade| !fade.is_over());
            }
        }
        self.with_responses(
            |captured, responses| {
                let [before, after] = [false, true].map(|faded| captured.worlds(faded));
                scene.respond(&Change::new(Cause::Fade, &before, &after), responses);
            },
            |captured, slot, offset| {
                if captured.pairs.timeline(slot) == timeline && offset.size() > FADED * FADED {
                    captured.change_layers(slot, |layers| {
                        layers.fade.get_or_insert_with(Fade::default).add_from_targets(offset)
                    });
                }
            },
        );
    }

    fn add_lead(&mut self, slot: u32, offset: Offset) {
        self.change_layers(slot, |layers| layers.lead = Some(layers.lead.map_or(offset, |lead| lead.then(&offset))));
    }

    /// Shows a change in the look input that no step has had yet, on its cameras and on the rigs that follow them.
    pub(crate) fn show_look(
        &mut self,
        scene: &mut Scene,
        looks: &[LookChange],
        solids: Option<&dyn Solids>,
        lacks_solids: bool,
    ) {
        let ask = |captured: &Self, responses: &mut Responses| {
            let poses = |scene: &Scene, node| world_with(&captured.pairs, scene, node, |layers| layers.lead);
            let change = Change { looks, solids, lacks_solids, ..Change::new(Cause::Motion, &poses, &poses) };
            scene.respond(&change, responses);
        };
        self.with_responses(ask, Self::add_lead);
    }

    /// Takes in a move that a rig's next step will bring, which is to fade in.
    pub(super) fn expect_move(&mut self, slot: u32, offset: Offset) {
        let shown = self.shown_locally(slot);
        self.add_lead(slot, offset);
        self.go_on_from(slot, &shown);
    }

    /// Rigs have been cut onto the current poses of targets that are drawn in mid-step. This gives them the previous
    /// poses that go with their targets'. `rigs` is in order.
    pub(super) fn give_past(&mut self, scene: &mut Scene, rigs: &[NodeId]) {
        if rigs.is_empty() {
            return;
        }
        let ask = |captured: &Self, responses: &mut Responses| {
            let [after, before] = ENDS.map(|end| move |_: &Scene, node: NodeId| captured.pairs.world(node.slot, end));
            let is_due = &|_: &Scene, node| rigs.binary_search(&node).is_ok();
            scene.respond(&Change { is_due, ..Change::new(Cause::Fade, &before, &after) }, responses);
        };
        self.with_responses(ask, |captured, slot, offset| {
            let current = captured.pairs.get(slot, End::Current);
            if !captured.pairs.follows_live(slot) {
                captured.set_poses(slot, &[offset.apply(&current), current]);
            }
        });
    }

    /// Before a capture: the step that has run was to bring each lead, and is drawn from there. A lead that it did not
    /// bring fades away, and the rigs that had gone along with it fade too.
    pub(super) fn take_up_leads(&mut self, scene: &mut Scene, timeline: u8) {
        let is_lost = |captured: &Self, scene: &Scene, slot| {
            captured.lead_on(slot, timeline).is_some() && !captured.has_had_turn(scene, slot)
        };
        if self.pairs.layers.slots().iter().any(|&slot| is_lost(self, scene, slot)) {
            let mut lost: Vec<_> =
                self.pairs.layers.slots().iter().copied().filter(|&slot| is_lost(self, scene, slot)).collect();
            lost.sort_unstable();
            self.lose_leads(scene, &lost);
        }
        for place in 0..self.pairs.layers.len() {
            let slot = self.pairs.layers.slots()[place];
            let Some(lead) = self.lead_on(slot, timeline) else { continue };
            self.pairs.layers_mut(slot).lead = None;
            if !self.pairs.follows_live(slot) {
                self.pairs.set(slot, End::Current, &lead.apply(&self.pairs.get(slot, End::Current)));
            }
        }
    }

    fn lead_on(&self, slot: u32, timeline: u8) -> Option<Offset> {
        self.pairs.layers.get(slot)?.lead.filter(|_| self.pairs.timeline(slot) == timeline)
    }

    /// Whether the node's rigs ran in the step that is being captured. They may have left it where it was.
    fn has_had_turn(&self, scene: &Scene, slot: u32) -> bool {
        let ((block, bit), tree) = (locate(slot), scene.tree());
        let has_moved = Offset::between(&self.pairs.get(slot, End::Current), &tree.transform(slot)).size() > NOTHING;
        let is_driven = || tree.id(slot).zip(scene.followers()).is_some_and(|(node, rigs)| rigs.drives(scene, node));
        self.pairs.follows_live(slot) || has_moved || tree.blocks[block].written & bit != 0 && is_driven()
    }

    /// `lost` is in order.
    fn lose_leads(&mut self, scene: &mut Scene, lost: &[u32]) {
        let ask = |captured: &Self, responses: &mut Responses| {
            let [before, after] = [lost, &[]].map(|led| {
                move |scene: &Scene, node: NodeId| {
                    let lead =
                        |slot| captured.pairs.layers.get(slot)?.lead.filter(|_| led.binary_search(&slot).is_ok());
                    scene
                        .tree()
                        .world_with(node.slot, |slot, local| lead(slot).map_or(local, |lead| lead.apply(&local)))
                }
            });
            let is_due = &|_: &Scene, node: NodeId| lost.binary_search(&node.slot).is_err();
            scene.respond(&Change { is_due, ..Change::new(Cause::Motion, &before, &after) }, responses);
        };
        self.with_responses(ask, Self::expect_move);
        for &slot in lost {
            let shown = self.shown_locally(slot);
            self.pairs.layers_mut(slot).lead = None;
            self.go_on_from(slot, &shown);
            self.changes.note_fades_unapportioned(slot);
        }
    }
}
