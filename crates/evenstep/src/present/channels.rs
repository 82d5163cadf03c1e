//! The previous and current values of the scene's channels.

use super::continuity::FADED;
use super::frame::finite_part;
use super::pairs::{Pairs, locate};
use crate::math::{lerp, wrap_angle};
use crate::rig::Lens;
use crate::scene::{Channel, LANES, Scene, Store};
use crate::state::clone_in_place;
use glam::DVec4;
use std::sync::Arc;

#[derive(Clone, Copy, Debug)]
struct Pair {
    ends: [DVec4; 2],
    /// What is added to each end, to go on from what was on the screen before a rollback.
    fade: [DVec4; 2],
    /// Whether the next capture sets both ends, as after a cut.
    fresh: bool,
}

impl Pair {
    fn at_rest(value: DVec4, fresh: bool) -> Self {
        Self { ends: [value; 2], fade: [DVec4::ZERO; 2], fresh }
    }
}

#[derive(Debug)]
struct Values {
    name: Arc<str>,
    is_angle: bool,
    pairs: Store<Pair>,
}
clone_in_place!(Values { name, is_angle, pairs });

impl Values {
    fn read(&mut self, slot: u32, value: DVec4, nodes: &Pairs) {
        let pair = self.pairs.get_or_insert(slot, || Pair::at_rest(value, true));
        if pair.fresh || !nodes.is_tracked(slot) {
            // A rig works out its lens as it is cut, so the step that follows can blend from there.
            let is_final = &*self.name == Lens::CHANNEL.name && !nodes.is_fresh(slot);
            *pair = Pair::at_rest(value, pair.fresh && !is_final);
        }
    }

    /// The way from one value to another, which for an angle is the short way round.
    fn way(&self, from: DVec4, to: DVec4) -> DVec4 {
        if self.is_angle { DVec4::new(wrap_angle(to.x - from.x), 0.0, 0.0, 0.0) } else { to - from }
    }

    /// A pair's ends, with the previous one of an angle brought near the current one.
    fn ends(&self, pair: &Pair) -> [DVec4; 2] {
        let [from, to] = pair.ends;
        [if self.is_angle { to - self.way(from, to) } else { from }, to]
    }
}

/// In the order of the scene's channels.
#[derive(Debug, Default)]
pub(super) struct Channels {
    all: Vec<Values>,
}
clone_in_place!(Channels { all });

impl Channels {
    fn add_new_channels(&mut self, scene: &Scene) {
        for channel in scene.channels().iter().skip(self.all.len()) {
            self.all.push(Values { name: channel.name.clone(), is_angle: channel.is_angle, pairs: Store::default() });
        }
    }

    /// Takes in the values that are not blended: those that are new or cut, or whose nodes are untracked.
    pub fn read(&mut self, scene: &Scene, nodes: &Pairs) {
        self.add_new_channels(scene);
        for (own, channel) in self.all.iter_mut().zip(scene.channels()) {
            for (slot, &value) in channel.values.iter() {
                own.read(slot, value, nodes);
            }
            if own.pairs.len() > channel.values.len() {
                own.pairs.retain(|slot, _| channel.values.get(slot).is_some());
            }
        }
    }

    /// [`Channels::read`] for one block.
    pub fn read_block(&mut self, scene: &Scene, nodes: &Pairs, block: usize) {
        self.add_new_channels(scene);
        for (own, channel) in self.all.iter_mut().zip(scene.channels()) {
            for slot in (block * LANES) as u32..((block + 1) * LANES) as u32 {
                match channel.values.get(slot) {
                    Some(&value) => own.read(slot, value, nodes),
                    None => _ = own.pairs.remove(slot),
                }
            }
        }
    }

    /// Captures the values of the nodes on `timeline`. Their fades shrink to `kept`.
    pub fn capture(&mut self, scene: &Scene, nodes: &Pairs, timeline: u8, kept: f64) {
        self.add_new_channels(scene);
        for (own, channel) in self.all.iter_mut().zip(scene.channels()) {
            for (slot, &value) in channel.values.iter().filter(|&(slot, _)| nodes.timeline(slot) == timeline) {
                let pair = own.pairs.get_or_insert(slot, || Pair::at_rest(value, true));
                let (block, bit) = locate(slot);
                if pair.fresh || nodes.heads[block].unblended & bit != 0 {
                    *pair = Pair::at_rest(value, false);
                } else {
                    let left = pair.fade[1];
                    pair.ends = [pair.ends[1], value];
                    pair.fade = [left, if left.abs().max_element() > FADED { left * kept } else { DVec4::ZERO }];
                }
            }
        }
    }

    pub fn clear(&mut self) {
        for channel in &mut self.all {
            channel.pairs.clear();
        }
    }

    /// Has the next capture blend from the values that there are, as if they had been captured.
    pub fn count_as_captured(&mut self) {
        for (_, pair) in self.all.iter_mut().flat_map(|channel| channel.pairs.iter_mut()) {
            pair.fresh = false;
        }
    }

    /// Takes the values of a corrected run for the slots that `is_corrected` holds for, where they differ. If `fades`,
    /// each goes on from what was drawn, unless it has been cut.
    pub fn take_corrected(&mut self, scene: &Scene, corrected: &Self, is_corrected: impl Fn(u32) -> bool, fades: bool) {
        self.add_new_channels(scene);
        for (own, corrected) in self.all.iter_mut().zip(&corrected.all) {
            for (slot, new) in corrected.pairs.iter().filter(|&(slot, _)| is_corrected(slot)) {
                let mut pair = Pair { fade: [DVec4::ZERO; 2], ..*new };
                match own.pairs.get(slot) {
                    Some(old) if old.ends[1] == new.ends[1] => continue,
                    Some(old) if fades && !old.fresh => {
                        let ([was_from, was_to], [from, to]) = (own.ends(old), own.ends(new));
                        let at_end = own.way(to, was_to + old.fade[1]);
                        // By the travel in the step, so that both ends of an angle's fade go the same way round.
                        let at_start = at_end - old.fade[1] + old.fade[0] - (was_to - was_from) + (to - from);
                        pair.fade = [at_start, at_end].map(|gap| if gap.is_finite() { gap } else { DVec4::ZERO });
                        pair.fresh = false;
                    }
                    _ => {}
                }
                own.pairs.insert(slot, pair);
            }
        }
    }

    pub fn end_fades(&mut self) {
        for (_, pair) in self.all.iter_mut().flat_map(|channel| channel.pairs.iter_mut()) {
            pair.fade = [DVec4::ZERO; 2];
        }
    }

    pub fn cut(&mut self, slot: u32) {
        for pair in self.all.iter_mut().filter_map(|channel| channel.pairs.get_mut(slot)) {
            pair.fresh = true;
        }
    }

    pub fn remove(&mut self, slot: u32) {
        for channel in &mut self.all {
            channel.pairs.remove(slot);
        }
    }

    /// The previous and the current value, with no fade.
    pub fn ends(&self, slot: u32, name: &str) -> Option<[DVec4; 2]> {
        Some(self.all.iter().find(|values| &*values.name == name)?.pairs.get(slot)?.ends)
    }

    /// Replaces the two values of a channel that the slot has.
    pub fn set_ends(&mut self, slot: u32, name: &str, ends: [DVec4; 2]) {
        let values = self.all.iter_mut().find(|values| &*values.name == name);
        if let Some(pair) = values.and_then(|values| values.pairs.get_mut(slot)) {
            *pair = Pair { ends, ..Pair::at_rest(ends[1], false) };
        }
    }

    pub fn blended<T>(&self, slot: u32, channel: &Channel<T>, alpha: f64) -> Option<T> {
        let values = self.all.iter().find(|values| &*values.name == channel.name)?;
        let pair = values.pairs.get(slot)?;
        let [from, to] = values.ends(pair);
        let blended = if alpha < 1.0 { lerp(from, to, alpha) } else { to };
        Some((channel.unpack)((blended + lerp(pair.fade[0], pair.fade[1], alpha)).map(finite_part)))
    }
}
