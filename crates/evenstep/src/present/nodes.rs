//! Adding, removing and changing the nodes that have been captured.

use super::captured::Captured;
use super::kernel::Terms;
use super::layers::Layers;
use super::layout::{HUGE, strain_of_scale};
use super::pairs::{ENDS, End, Head, locate, set_bit};
use crate::math::Transform;
use crate::scene::{Blend, LANES, NONE, NodeId, PoseBlock, Scene, Style, grow};
use glam::DVec3;

impl Captured {
    /// Makes room for the scene's slots.
    pub(super) fn grow(&mut self, scene: &Scene) {
        let blocks = scene.tree().blocks.len();
        self.source.slots = scene.tree().slots();
        self.pairs.grow(blocks);
        self.layout.grow(blocks);
        self.changes.grow(blocks);
        grow(&mut self.terms, blocks, Terms::blank());
    }

    /// Adds a node to an empty slot. It waits for its first capture.
    pub(super) fn add(&mut self, node: NodeId, parent: u32, style: Style, pose: &Transform) {
        let (slot, (block, bit)) = (node.slot, locate(node.slot));
        debug_assert!(self.pairs.id(slot).is_none(), "slot {slot} is added twice");
        self.pairs.kin[block].generations[slot as usize % LANES] = node.generation;
        self.pairs.heads[block].alive |= bit;
        self.pairs.heads[block].untracked |= bit;
        self.pairs.heads[block].fresh |= bit;
        self.set_parent(slot, parent);
        self.restyle(slot, style, pose);
    }

    /// [`Captured::add`], as the scene has the node now.
    pub(super) fn add_from(&mut self, scene: &Scene, node: NodeId) {
        let tree = scene.tree();
        self.add(node, tree.parent(node.slot), tree.style(node.slot), &tree.transform(node.slot));
    }

    pub(super) fn remove(&mut self, slot: u32) {
        let (block, bit) = locate(slot);
        self.pairs.set_both(slot, &PoseBlock::BLANK.get(0));
        self.touch(slot);
        self.pairs.heads[block].clear_lane(bit);
        let (kin, lane) = (&mut self.pairs.kin[block], slot as usize % LANES);
        kin.generations[lane] = 0;
        kin.parents[lane] = NONE;
        kin.timelines[lane] = 0;
        self.pairs.layers.remove(slot);
        self.channels.remove(slot);
        self.layout.remove(slot);
        self.jumps.remove(slot);
    }

    pub(super) fn set_parent(&mut self, slot: u32, parent: u32) {
        self.pairs.set_parent(slot, parent);
        self.restructure(slot);
    }

    /// Lays a subtree out again at the next refresh.
    pub(super) fn restructure(&mut self, slot: u32) {
        self.layout.restructure(slot);
    }

    /// Sets the bits that say how a slot is drawn, and leaves its poses alone.
    pub(super) fn set_style(&mut self, slot: u32, style: Style) {
        let (block, bit) = locate(slot);
        let head = &mut self.pairs.heads[block];
        set_bit(&mut head.untracked, bit, !style.is_tracked());
        set_bit(&mut head.unblended, bit, !style.is_tracked() || style.blend() == Blend::None);
        for (mask, is_locked) in head.locked.iter_mut().zip(style.locked_axes()) {
            set_bit(mask, bit, is_locked);
        }
    }

    /// Changes how a slot is drawn. `live` is its transform.
    pub(super) fn restyle(&mut self, slot: u32, style: Style, live: &Transform) {
        let (block, bit) = locate(slot);
        let starts_afresh = !self.pairs.is_tracked(slot) || !style.is_tracked();
        self.set_style(slot, style);
        if starts_afresh {
            let head = &mut self.pairs.heads[block];
            head.restyled |= bit & !head.fresh;
            head.fresh |= bit;
            self.seed(slot, live);
        } else if style.blend() == Blend::None {
            self.seed(slot, &self.pairs.get(slot, End::Current));
        }
        if style.blend() == Blend::Cubic || self.pairs.layers.get(slot).is_some() {
            self.change_layers(slot, |layers| {
                layers.curve = (style.blend() == Blend::Cubic).then(|| layers.curve.unwrap_or_default());
                if starts_afresh || style.blend() == Blend::None {
                    layers.cut();
                }
            });
        }
    }

    /// Makes `pose` both of a slot's poses.
    pub(super) fn seed(&mut self, slot: u32, pose: &Transform) {
        self.set_poses(slot, &[*pose; 2]);
    }

    /// Sets a slot's previous and current pose from outside a capture.
    pub(super) fn set_poses(&mut self, slot: u32, [previous, current]: &[Transform; 2]) {
        self.note_scale(slot, current.scale);
        self.pairs.set(slot, End::Previous, previous);
        self.pairs.set(slot, End::Current, current);
        self.touch(slot);
    }

    /// Gives both of a slot's poses each part of `after` that is not as in `before`.
    #[inline]
    pub(crate) fn pin(&mut self, slot: u32, before: &Transform, after: &Transform) {
        let (is_turned, is_scaled) = (before.rotation != after.rotation, before.scale != after.scale);
        if is_turned || is_scaled {
            let pinned = |pose: Transform| Transform {
                rotation: if is_turned { after.rotation } else { pose.rotation },
                scale: if is_scaled { after.scale } else { pose.scale },
                ..pose
            };
            self.set_poses(slot, &ENDS.map(|end| pinned(self.pairs.get(slot, end))));
        }
        for axis in (0..3).filter(|&axis| before.position[axis] != after.position[axis]) {
            self.pairs.set_axis(slot, axis, after.position[axis]);
            if let Some(curve) = self.pairs.layers.get_mut(slot).and_then(|layers| layers.curve.as_mut()) {
                curve.straighten(axis);
            }
        }
        if let Some(layers) = self.pairs.layers.get_mut(slot).filter(|_| is_turned) {
            layers.spin = None;
        }
        self.touch(slot);
    }

    pub(super) fn change_layers(&mut self, slot: u32, change: impl FnOnce(&mut Layers)) {
        change(self.pairs.layers_mut(slot));
        self.layout.widen_for_layers(&self.pairs, slot);
        self.changes.stir(slot);
    }

    /// Lays out again below a node whose scale is about to strain its descendants more.
    pub(super) fn note_scale(&mut self, slot: u32, scale: DVec3) {
        let strain = strain_of_scale(scale);
        if strain > 0 {
            let is_more = strain > strain_of_scale(self.pairs.get(slot, End::Current).scale);
            if is_more || scale.abs().max_element() > HUGE {
                self.restructure(slot);
            }
        }
    }

    /// Notes that a slot's poses may differ from each other and from its transform, in scale too.
    pub(super) fn touch(&mut self, slot: u32) {
        let (block, bit) = locate(slot);
        let head = &mut self.pairs.heads[block];
        head.rescaling = Head::RESCALED;
        head.moving |= bit;
        self.changes.touch(slot);
    }

    /// Has every node's terms worked out and drawn again.
    pub(super) fn touch_all(&mut self) {
        self.changes.touch_all();
    }
}
