//! How nodes were drawn in one step, kept apart from the pose buffer.

use super::captured::Captured;
use super::curve::Curve;
use super::layers::Layers;
use super::pairs::ENDS;
use crate::math::{Offset, Transform, World};
use crate::rig::Lens;
use crate::scene::{Bits, NONE, NodeId, Paths};
use glam::{DVec3, DVec4};
use serde::{Deserialize, Serialize};

/// One node's way through one step, in its parent's frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stride {
    pub node: NodeId,
    pub parent: u32,
    pub ends: [Transform; 2],
    pub is_cut: bool,
    /// The place of its [`Extras`], or `NONE`.
    extras: u32,
}

/// What few strides have. The field names are part of the recording format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Extras {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spin: Option<DVec3>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bends: Option<[DVec3; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shake: Option<[Offset; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lens: Option<[DVec4; 2]>,
}

impl Extras {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn is_finite(&self) -> bool {
        self.spin.iter().chain(self.bends.iter().flatten()).all(|vector| vector.is_finite())
            && self.shake.iter().flatten().all(Offset::is_finite)
            && self.lens.iter().flatten().all(|lens| lens.is_finite())
    }

    /// Puts its layers in place of those of the same kinds.
    pub(super) fn lay_into(&self, layers: &mut Layers) {
        layers.spin = self.spin;
        layers.curve = self.bends.map(Curve::with_bends);
        layers.shake = self.shake;
    }
}

/// The strides of one step, in the order of their slots. Every parent is among them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Strides {
    strides: Vec<Stride>,
    extras: Vec<Extras>,
}

impl Strides {
    pub fn clear(&mut self) {
        self.strides.clear();
        self.extras.clear();
    }

    pub fn push(&mut self, node: NodeId, parent: u32, ends: [Transform; 2], is_cut: bool, extras: Extras) {
        let mut place = NONE;
        if !extras.is_empty() {
            place = self.extras.len() as u32;
            self.extras.push(extras);
        }
        self.strides.push(Stride { node, parent, ends, is_cut, extras: place });
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Stride> {
        self.strides.iter()
    }

    pub fn extras_of(&self, stride: &Stride) -> Extras {
        self.extras.get(stride.extras as usize).copied().unwrap_or_default()
    }

    pub fn count_of_extras(&self) -> usize {
        self.extras.len()
    }

    pub fn find(&self, node: NodeId) -> Option<&Stride> {
        self.in_slot(node.slot).filter(|stride| stride.node == node)
    }

    fn in_slot(&self, slot: u32) -> Option<&Stride> {
        self.strides.binary_search_by_key(&slot, |stride| stride.node.slot).ok().map(|place| &self.strides[place])
    }

    /// Where a node was drawn at `alpha`, by the arithmetic that drew it.
    pub fn world(&self, node: NodeId, alpha: f64) -> Option<World> {
        self.find(node)?;
        let parent = |slot| self.in_slot(slot).map_or(NONE, |stride| stride.parent);
        let local = |slot| self.in_slot(slot).map_or(Transform::IDENTITY, |stride| self.local(stride, alpha));
        Some(Paths::default().world(node.slot, 0, parent, local))
    }

    fn local(&self, stride: &Stride, alpha: f64) -> Transform {
        let ([from, to], mut layers) = (&stride.ends, Layers::default());
        self.extras_of(stride).lay_into(&mut layers);
        layers.lay_over(layers.blend(from, to, alpha), alpha, 1.0)
    }

    /// The bytes that it has allocated.
    pub fn memory(&self) -> usize {
        self.strides.capacity() * size_of::<Stride>() + self.extras.capacity() * size_of::<Extras>()
    }
}

impl Captured {
    /// Fills `out` with the step that has just been captured, for the nodes in `slots`. `seen` is the number of the
    /// last jump before that step. It leaves room for `most_extras`.
    pub(crate) fn write_strides(&self, slots: &Bits, seen: u64, most_extras: usize, out: &mut Strides) {
        let nodes = || slots.iter().filter_map(|slot| self.pairs.id(slot));
        out.clear();
        out.strides.reserve_exact(nodes().count());
        out.extras.reserve_exact(most_extras);
        for node in nodes() {
            let (slot, ends) = (node.slot, ENDS.map(|end| self.pairs.get(node.slot, end)));
            out.push(node, self.pairs.parent(slot), ends, self.jumps.is_cut_since(slot, seen), self.extras(slot));
        }
    }

    pub(super) fn extras(&self, slot: u32) -> Extras {
        let layers = self.pairs.layers.get(slot);
        Extras {
            spin: layers.and_then(|layers| layers.spin),
            bends: layers.and_then(|layers| layers.curve?.bends()),
            shake: layers.and_then(|layers| layers.shake),
            lens: self.channels.ends(slot, Lens::CHANNEL.name),
        }
    }

    /// Adds a node and its ancestors to `slots`. Says whether the node is in the picture.
    pub(crate) fn mark_with_ancestors(&self, node: NodeId, slots: &mut Bits) -> bool {
        let Some(slot) = self.pairs.slot(node) else { return false };
        for above in self.pairs.chain(slot) {
            if !slots.insert(above) {
                break;
            }
        }
        true
    }
}
