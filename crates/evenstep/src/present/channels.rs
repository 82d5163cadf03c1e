use super::pairs::{Pairs, locate};
use crate::math::{lerp, wrap_angle};
use crate::scene::{Channel, Scene, Store};
use crate::state::clone_in_place;
use glam::DVec4;
use std::sync::Arc;

#[derive(Clone, Copy, Debug)]
struct Pair {
    ends: [DVec4; 2],
    /// Whether the next capture sets both ends, as after a cut.
    fresh: bool,
}

#[derive(Debug)]
struct Captured {
    name: Arc<str>,
    is_angle: bool,
    pairs: Store<Pair>,
}
clone_in_place!(Captured { name, is_angle, pairs });

/// The previous and current values of the scene's channels, in the same order.
#[derive(Debug, Default)]
pub(super) struct Channels {
    captured: Vec<Captured>,
}
clone_in_place!(Channels { captured });

impl Channels {
    /// Takes in new values, and captures those of the nodes on `timeline`, if one is given.
    pub fn read(&mut self, scene: &Scene, nodes: &Pairs, timeline: Option<u8>) {
        for channel in &scene.data.channels[self.captured.len().min(scene.data.channels.len())..] {
            self.captured.push(Captured {
                name: channel.name.clone(),
                is_angle: channel.is_angle,
                pairs: Store::default(),
            });
        }
        for (captured, channel) in self.captured.iter_mut().zip(&scene.data.channels) {
            for (slot, &value) in channel.values.iter() {
                let pair = captured.pairs.get_or_insert(slot, || Pair { ends: [value; 2], fresh: true });
                let (head, bit) = (&nodes.heads[locate(slot).0], locate(slot).1);
                let capturing = timeline == Some(nodes.timeline(slot));
                if pair.fresh || head.untracked & bit != 0 || (capturing && head.unblended & bit != 0) {
                    *pair = Pair { ends: [value; 2], fresh: pair.fresh && !capturing };
                } else if capturing {
                    pair.ends = [pair.ends[1], value];
                }
            }
            if captured.pairs.len() > channel.values.len() {
                captured.pairs.retain(|slot, _| channel.values.get(slot).is_some());
            }
        }
    }

    pub fn clear(&mut self) {
        self.captured.iter_mut().for_each(|channel| channel.pairs.clear());
    }

    /// Takes the values of the slots under `count` from an earlier copy.
    pub fn copy_locals(&mut self, earlier: &Self, count: u32) {
        for (own, earlier) in self.captured.iter_mut().zip(&earlier.captured) {
            earlier
                .pairs
                .iter()
                .filter(|&(slot, _)| slot < count)
                .for_each(|(slot, &pair)| _ = own.pairs.insert(slot, pair));
        }
    }

    pub fn cut(&mut self, slot: u32) {
        self.captured.iter_mut().filter_map(|channel| channel.pairs.get_mut(slot)).for_each(|pair| pair.fresh = true);
    }

    pub fn remove(&mut self, slot: u32) {
        self.captured.iter_mut().for_each(|channel| _ = channel.pairs.remove(slot));
    }

    pub fn blended<T>(&self, slot: u32, channel: &Channel<T>, alpha: f64) -> Option<T> {
        let captured = self.captured.iter().find(|captured| &*captured.name == channel.name)?;
        let [mut from, to] = captured.pairs.get(slot)?.ends;
        if captured.is_angle {
            from.x = to.x - wrap_angle(to.x - from.x);
        }
        Some((channel.unpack)(if alpha < 1.0 { lerp(from, to, alpha) } else { to }))
    }
}
