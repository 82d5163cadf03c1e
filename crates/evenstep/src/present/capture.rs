//! The capture at the end of a step.

use super::captured::Captured;
use super::pairs::{End, Head, locate, set_bit};
use crate::error::Result;
use crate::scene::{AHEAD, LANES, LARGE, Offset, PoseBlock, Scene, lanes};
use fearless_simd::{dispatch, prelude::*};

impl Captured {
    /// Captures a step of `dt` seconds, for the nodes on `timeline`.
    pub(super) fn capture(&mut self, scene: &mut Scene, timeline: u8, dt: f64) -> Result {
        self.check(scene)?;
        self.source.is_copy = false;
        scene.set_level(self.settings.level);
        // What happened in the step is shown from its start, which is the end of the step before.
        let alpha = self.pairs.set_alpha(timeline, 1.0);
        self.catch_up(scene);
        scene.trim_journal();
        self.take_up_leads(scene, timeline);
        self.pairs.set_alpha(timeline, alpha);

        self.changes.start_capture(&scene.tree().written);
        self.note_velocities_and_shakes(scene, timeline);
        dispatch!(self.settings.level, simd => self.capture_blocks(simd, scene, timeline));
        self.pairs.forget_paths();
        let kept = libm::exp(-dt / self.settings.fade_seconds);
        self.advance_fades(scene, timeline, kept);
        self.capture_layers(timeline, dt);
        self.channels.capture(scene, &self.pairs, timeline, kept);
        self.refresh(scene);
        Ok(())
    }

    #[inline(always)]
    fn capture_blocks<S: Simd>(&mut self, simd: S, scene: &mut Scene, timeline: u8) {
        let (tree, large) = (scene.tree_to_capture(), self.terms.len() > LARGE);
        for word in 0..self.changes.moving().len() {
            let due = self.changes.moving()[word];
            for bit in lanes(due) {
                let block = 64 * word + bit;
                // Its four arrays are prefetched at four points of the work, since a CPU stalls on many requests at once.
                let soon = Some(block + AHEAD).filter(|&soon| large && due == u64::MAX && soon < tree.blocks.len());
                if let Some(soon) = soon {
                    tree.blocks[soon].prefetch();
                }
                let (live, head) = (&mut tree.blocks[block], self.pairs.heads[block]);
                let own = if timeline == 0 { !head.foreign } else { self.lanes_on(block, timeline) };
                if live.rescaled & own != 0 {
                    self.note_scales(block, live.rescaled & own, &live.poses);
                }
                let with_scale = self.pairs.heads[block].has_scale_to_copy();
                if own == u16::MAX {
                    self.flip(simd, block, &live.poses, with_scale);
                }
                self.prefetch_poses(soon, 0);
                let apart = if own == u16::MAX { head.unblended | head.fresh } else { own };
                if apart != 0 {
                    self.capture_lanes(block, apart, &live.poses);
                }
                self.derive(simd, block, with_scale, soon);

                let head = &mut self.pairs.heads[block];
                self.changes.stir_lanes(block, head.moving | live.written);
                head.moving = head.moving & !own | live.written & own;
                head.fresh &= !own;
                // A block that is shared between timelines is not captured whole, so it never comes to the end of a change.
                head.rescaling = if own == u16::MAX { head.rescaling.saturating_sub(1) } else { Head::RESCALED };
                live.written &= !own;
                live.rescaled &= !own;
                if live.written == 0 {
                    tree.written.remove(block as u32);
                }
                if head.moving == 0 && (!head.has_scale_to_copy() || own != u16::MAX) {
                    self.changes.come_to_rest(block);
                }
            }
        }
    }

    /// Makes the current poses the previous ones, and the transforms the current ones.
    #[inline(always)]
    fn flip<S: Simd>(&mut self, simd: S, block: usize, live: &PoseBlock, with_scale: bool) {
        let head = &mut self.pairs.heads[block];
        head.current ^= 1;
        let (to, from) =
            (self.pairs.poses[usize::from(head.current & 1)][block].0.as_flattened_mut(), live.0.as_flattened());
        // Vector by vector, since a call to `memcpy` would spill every register.
        let (width, scale) = (S::f64s::LEN, PoseBlock::SCALE * LANES);
        for part in 0..scale / width {
            S::f64s::from_slice(simd, &from[part * width..][..width]).store_slice(&mut to[part * width..][..width]);
        }
        if with_scale {
            to[scale..].copy_from_slice(&from[scale..]);
        }
    }

    #[inline(never)]
    fn capture_lanes(&mut self, block: usize, which: u16, live: &PoseBlock) {
        let head = self.pairs.heads[block];
        for lane in lanes(which) {
            let (slot, now) = ((block * LANES + lane) as u32, live.get(lane));
            let blended = (head.unblended | head.fresh) >> lane & 1 == 0;
            self.pairs.set(slot, End::Previous, &if blended { self.pairs.get(slot, End::Current) } else { now });
            self.pairs.set(slot, End::Current, &now);
        }
    }

    #[inline(never)]
    fn lanes_on(&self, block: usize, timeline: u8) -> u16 {
        let timelines = self.pairs.kin[block].timelines;
        (0..LANES).map(|lane| u16::from(timelines[lane] == timeline) << lane).sum()
    }

    #[inline(never)]
    fn note_scales(&mut self, block: usize, which: u16, live: &PoseBlock) {
        let head = &mut self.pairs.heads[block];
        head.rescaling = Head::RESCALED;
        for lane in lanes(which & head.alive) {
            self.note_scale((block * LANES + lane) as u32, live.scale(lane));
        }
    }

    /// Hands this step's velocities and shakes to the layers, before the first captures are done with.
    fn note_velocities_and_shakes(&mut self, scene: &Scene, timeline: u8) {
        let pairs = &mut self.pairs;
        for (slot, layers) in pairs.layers.iter_mut() {
            if pairs.kin[locate(slot).0].timelines[slot as usize % LANES] == timeline {
                layers.spin = None;
                layers.shake = layers.shake.map(|[_, current]| [current, Offset::ZERO]);
            }
        }
        let blended = |pairs: &super::pairs::Pairs, slot| {
            let (head, bit) = (&pairs.heads[locate(slot).0], locate(slot).1);
            (head.unblended | head.fresh) & bit == 0
        };
        for velocity in scene.journal().velocities() {
            if let Some(slot) = pairs.slot(velocity.node).filter(|&slot| pairs.timeline(slot) == timeline) {
                let spins = velocity.is_fast_spin() && blended(pairs, slot);
                let layers = pairs.layers_mut(slot);
                layers.spin = spins.then_some(velocity.turn);
                if let Some(curve) = &mut layers.curve {
                    curve.given = Some(velocity.travel);
                }
            }
        }
        for (slot, &offset) in scene.offsets().iter() {
            if pairs.timeline(slot) == timeline {
                let previous = pairs.layers_mut(slot).shake.unwrap_or_default()[0];
                pairs.layers_mut(slot).shake = Some([if blended(pairs, slot) { previous } else { offset }, offset]);
            }
        }
    }

    fn capture_layers(&mut self, timeline: u8, dt: f64) {
        let mut all = std::mem::take(&mut self.pairs.layers);
        all.retain(|slot, layers| {
            self.changes.stir(slot);
            if self.pairs.timeline(slot) == timeline {
                let chord = self.pairs.get(slot, End::Current).position - self.pairs.get(slot, End::Previous).position;
                if let Some(curve) = &mut layers.curve {
                    curve.capture(chord, dt);
                }
                layers.shake = layers.shake.filter(|pair| *pair != [Offset::ZERO; 2]);
            }
            let (block, bit) = locate(slot);
            set_bit(&mut self.pairs.heads[block].layered, bit, !layers.is_empty());
            !layers.is_empty()
        });
        self.pairs.layers = all;
    }
}
