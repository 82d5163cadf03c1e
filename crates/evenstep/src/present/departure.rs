//! What a recording must keep beside its states for its steps to be drawn as they were.

use super::captured::Captured;
use super::pairs::{ENDS, locate};
use super::stride::Extras;
use crate::math::Transform;
use crate::scene::{Jolted, LANES, NodeId, lanes};
use serde::{Deserialize, Serialize};

/// A node that was not drawn straight from its last state to its next. It is part of the recording format.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Departure {
    pub node: NodeId,
    #[serde(default, skip_serializing_if = "Start::is_last_state")]
    pub start: Start,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_cut: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extras: Option<Box<Extras>>,
}

/// Where a node was drawn at the start of a step.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Start {
    #[default]
    LastState,
    /// Where it was at the end of the step.
    End,
    At(Box<Transform>),
}

impl Start {
    fn is_last_state(&self) -> bool {
        matches!(self, Self::LastState)
    }
}

impl Captured {
    /// The departures of the step that has just been captured, in the order of their slots, from `first_slot` on.
    pub(crate) fn departures(&self, jolted: &Jolted, first_slot: u32) -> Vec<Departure> {
        let mut slots = jolted.slots.clone();
        for (slot, layers) in self.pairs.layers.iter() {
            if layers.spin.is_some() || layers.curve.is_some_and(|curve| curve.bends().is_some()) {
                slots.insert(slot);
            }
        }
        for (block, head) in self.pairs.heads.iter().enumerate() {
            for lane in lanes(head.unblended) {
                let slot = (block * LANES + lane) as u32;
                if head.moving >> lane & 1 == 1 || !self.extras(slot).is_empty() {
                    slots.insert(slot);
                }
            }
        }
        let nodes = slots.iter().filter(|&slot| slot >= first_slot).filter_map(|slot| self.pairs.id(slot));
        nodes.map(|node| self.departure(node, jolted)).collect()
    }

    fn departure(&self, node: NodeId, jolted: &Jolted) -> Departure {
        let (slot, (block, bit)) = (node.slot, locate(node.slot));
        let [from, to] = ENDS.map(|end| self.pairs.get(slot, end));
        let goes_on = !jolted.slots.has(slot) && self.pairs.heads[block].unblended & bit == 0;
        let start = match (goes_on, from == to) {
            (true, _) => Start::LastState,
            (false, true) => Start::End,
            (false, false) => Start::At(from.into()),
        };
        let extras = Some(self.extras(slot)).filter(|extras| !extras.is_empty()).map(Box::new);
        Departure { node, start, is_cut: jolted.cuts.has(slot), extras }
    }
}
