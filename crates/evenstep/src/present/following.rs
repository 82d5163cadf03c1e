//! How rigs go along in the picture with their targets' fades, and with what their next step will bring.

use super::captured::Captured;
use super::continuity::{FADED, Fade};
use super::layers::Layers;
use super::pairs::{End, Pairs, locate};
use crate::math::{Offset, World};
use crate::scene::{Cause, Change, LookChange, NodeId, Responses, Scene, Solids};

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

    /// Asks how rigs answer the fades that there are now.
    fn ask_about_fades(&self, scene: &mut Scene, passes_on: bool, responses: &mut Responses) {
        let before = |scene: &Scene, node| world_with(&self.pairs, scene, node, |_| None);
        let after = |scene: &Scene, node| world_with(&self.pairs, scene, node, |layers| Some(layers.fade?.end()));
        scene.respond(&Change { passes_on, ..Change::new(Cause::Fade, &before, &after) }, responses);
    }

    fn has_fades(&self) -> bool {
        self.pairs.layers.iter().any(|(_, layers)| layers.fade.is_some())
    }

    /// Works out afresh which part of each rig's fade is its targets', and changes nothing that is drawn.
    pub(super) fn apportion_fades(&mut self, scene: &mut Scene) {
        if !self.changes.take_fades_unapportioned() || !self.has_fades() {
            return;
        }
        for fade in self.pairs.layers.iter_mut().filter_map(|(_, layers)| layers.fade.as_mut()) {
            fade.from_targets = Offset::ZERO;
        }
        self.with_responses(
            |captured, responses| captured.ask_about_fades(scene, false, responses),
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
            |captured, responses| captured.ask_about_fades(scene, true, responses),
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

    /// Before a capture: the step that has run was to bring each lead. It is drawn from there if the rig has moved
    /// its node, and otherwise the lead fades away.
    pub(super) fn take_up_leads(&mut self, scene: &Scene, timeline: u8) {
        for place in 0..self.pairs.layers.len() {
            let slot = self.pairs.layers.slots()[place];
            let lead = self.pairs.layers.get(slot).and_then(|layers| layers.lead);
            let Some(lead) = lead.filter(|_| self.pairs.timeline(slot) == timeline) else { continue };
            let shown = self.shown_locally(slot);
            self.pairs.layers_mut(slot).lead = None;
            if scene.tree().transform(slot) == self.pairs.get(slot, End::Current) {
                self.go_on_from(slot, &shown);
                self.changes.note_fades_unapportioned();
            } else {
                self.pairs.set(slot, End::Current, &lead.apply(&self.pairs.get(slot, End::Current)));
            }
        }
    }
}
