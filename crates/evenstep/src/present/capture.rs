//! The capture at the end of a step.

use super::PoseBuffer;
use super::kernel::Terms;
use super::pairs::{End, locate};
use crate::error::{Error, Result};
use crate::scene::{AHEAD, LANES, LARGE, NodeId, Offset, PoseBlock, Scene, lanes, prefetch};
use crate::step::Stepped;
use crate::time::Alpha;
use fearless_simd::{dispatch, prelude::*};

/// Captures a scheduler's steps into a [`PoseBuffer`], after every other system: previous ← current, current ← transform.
///
/// ```
/// # use evenstep::*;
/// let mut scene = Scene::new();
/// let mut scheduler = Scheduler::new(Rate::hz(50)?, 0);
/// let mut poses = PoseBuffer::new(&mut scene);
/// let snapshots = SnapshotSystem::new();
/// snapshots.capture(scheduler.step(&mut scene, &()), &mut poses)?;
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug, Default)]
pub struct SnapshotSystem {
    /// The subtree's root and timeline.
    subtree: Option<(NodeId, u8)>,
    /// The scene and the reader of the buffer that has that timeline.
    buffer: (u64, u64),
}

impl SnapshotSystem {
    /// Captures every node that is not in another snapshot system's subtree.
    pub fn new() -> Self {
        Self::default()
    }

    /// Captures `root` and its descendants, but for those in a deeper system's subtree, for a scheduler with a rate of
    /// its own. No other system captures them while this one lasts. A buffer takes up to 255 of these.
    pub fn for_subtree(buffer: &mut PoseBuffer, scene: &Scene, root: NodeId) -> Result<Self> {
        buffer.sync(scene)?;
        let slot = scene.slot(root)?;
        let roots = &mut buffer.timeline_roots;
        if roots.contains(&Some(root)) {
            return Err(Error::Unavailable("that subtree has a snapshot system already. Dispose of that one first."));
        }
        let place = roots.iter().position(Option::is_none).unwrap_or(roots.len());
        let timeline =
            u8::try_from(place + 1).map_err(|_| Error::Unavailable("a pose buffer takes at most 255 subtrees."))?;
        roots.resize(roots.len().max(place + 1), None);
        roots[place] = Some(root);
        buffer.timeline_alphas.resize(roots.len(), None);
        buffer.pairs.alphas.resize(roots.len() + 1, 1.0);
        buffer.restructure(slot);
        Ok(Self { subtree: Some((root, timeline)), buffer: (buffer.source.scene, buffer.source.reader) })
    }

    /// Captures the step that has just ended.
    pub fn capture(&self, step: Stepped<'_>, buffer: &mut PoseBuffer) -> Result {
        let timeline = self.timeline(buffer)?;
        buffer.capture(step.scene, timeline, step.dt)
    }

    /// Sets the alpha that the subtree is drawn at from now on: its own scheduler's. Without a subtree it does nothing,
    /// since those nodes take the alpha that the draw is given.
    pub fn set_alpha(&self, buffer: &mut PoseBuffer, alpha: impl Into<Alpha>) -> Result {
        if let Some(place) = self.timeline(buffer)?.checked_sub(1) {
            buffer.timeline_alphas[usize::from(place)] = Some(alpha.into());
        }
        Ok(())
    }

    /// Ends the system, which is final. Its subtree goes back to whichever system captures the parent.
    pub fn dispose(self, buffer: &mut PoseBuffer) {
        if let (Some((root, _)), Ok(timeline @ 1..)) = (self.subtree, self.timeline(buffer)) {
            let place = usize::from(timeline - 1);
            (buffer.timeline_roots[place], buffer.timeline_alphas[place]) = (None, None);
            buffer.pairs.slot(root).into_iter().for_each(|slot| buffer.restructure(slot));
        }
    }

    fn timeline(&self, buffer: &PoseBuffer) -> Result<u8> {
        let Some((root, timeline)) = self.subtree else { return Ok(0) };
        let own = self.buffer == (buffer.source.scene, buffer.source.reader)
            && buffer.timeline_roots.get(usize::from(timeline) - 1) == Some(&Some(root));
        if own { Ok(timeline) } else { Err(Error::WrongScene("snapshot system")) }
    }
}

impl PoseBuffer {
    fn capture(&mut self, scene: &mut Scene, timeline: u8, dt: f64) -> Result {
        self.catch_up(scene)?;
        self.trim(scene);
        self.changes.rest();
        self.changes.moving.add_all(&scene.data.tree.written);
        self.note_velocities(scene, timeline);
        dispatch!(self.settings.level, simd => self.capture_blocks(simd, scene, timeline));
        self.pairs.paths.iter_mut().for_each(|paths| paths.clear());
        self.capture_layers(timeline, dt);
        self.channels.read(scene, &self.pairs, Some(timeline));
        self.refresh(scene);
        Ok(())
    }

    #[inline(always)]
    fn capture_blocks<S: Simd>(&mut self, simd: S, scene: &mut Scene, timeline: u8) {
        let (tree, large) = (&mut scene.data.tree, self.terms.len() > LARGE);
        for word in 0..self.changes.moving.words.len() {
            let due = self.changes.moving.words[word];
            for bit in lanes(due) {
                let block = 64 * word + bit;
                if large && due == u64::MAX {
                    if let Some(soon) = tree.blocks.get(block + AHEAD) {
                        soon.prefetch();
                    }
                    prefetch(self.pairs.poses[0].get(block + AHEAD), PoseBlock::MOVING_BYTES);
                    prefetch(self.pairs.poses[1].get(block + AHEAD), PoseBlock::MOVING_BYTES);
                    prefetch(self.terms.get(block + AHEAD), Terms::<f32>::MOVING_BYTES);
                }
                let (live, head) = (&mut tree.blocks[block], self.pairs.heads[block]);
                let own = if timeline == 0 { !head.foreign } else { self.lanes_on(block, timeline) };
                if live.rescaled & own != 0 {
                    self.note_scales(block, live.rescaled & own, &live.poses);
                }
                let with_scale = self.pairs.heads[block].rescaling > 1;
                if own == u16::MAX {
                    self.flip(simd, block, &live.poses, with_scale);
                }
                let apart = if own == u16::MAX { head.unblended | head.fresh } else { own };
                if apart != 0 {
                    self.capture_lanes(block, apart, &live.poses);
                }
                self.derive(simd, block, with_scale);

                let head = &mut self.pairs.heads[block];
                self.changes.stir_lanes(block, head.moving | live.written);
                head.moving = head.moving & !own | live.written & own;
                head.fresh &= !own;
                // A block that is shared between timelines is not captured whole, so it never comes to the end of a change.
                head.rescaling = if own == u16::MAX { head.rescaling.saturating_sub(1) } else { 3 };
                (live.written, live.rescaled) = (live.written & !own, live.rescaled & !own);
                if live.written == 0 {
                    tree.written.remove(block as u32);
                }
                if head.moving == 0 && (head.rescaling <= 1 || own != u16::MAX) {
                    self.changes.moving.words[word] &= !(1 << bit);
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
        head.rescaling = 3;
        lanes(which & head.alive).for_each(|lane| self.note_scale((block * LANES + lane) as u32, live.get(lane).scale));
    }

    /// Hands this step's velocities and shakes to the layers, before the first captures are done with.
    fn note_velocities(&mut self, scene: &Scene, timeline: u8) {
        let pairs = &mut self.pairs;
        for (slot, layers) in pairs.layers.iter_mut() {
            if pairs.kin[locate(slot).0].timelines[slot as usize % LANES] == timeline {
                layers.spin = None;
                layers.shake = layers.shake.map(|[_, current]| [current, Offset::default()]);
            }
        }
        let blended = |pairs: &super::pairs::Pairs, slot| {
            let (head, bit) = (&pairs.heads[locate(slot).0], locate(slot).1);
            (head.unblended | head.fresh) & bit == 0
        };
        for velocity in &scene.journal.velocities {
            if let Some(slot) = pairs.slot(velocity.node).filter(|&slot| pairs.timeline(slot) == timeline) {
                let spins = velocity.is_fast_spin() && blended(pairs, slot);
                let layers = pairs.layers_mut(slot);
                layers.spin = spins.then_some(velocity.turn);
                layers.curve.iter_mut().for_each(|curve| curve.given = Some(velocity.travel));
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
        const FADED: f64 = 1e-6;
        let kept = libm::exp(-dt / self.settings.fade_seconds);
        let mut all = std::mem::take(&mut self.pairs.layers);
        all.retain(|slot, layers| {
            self.changes.stir(slot);
            if self.pairs.timeline(slot) == timeline {
                let chord = self.pairs.get(slot, End::Current).position - self.pairs.get(slot, End::Previous).position;
                layers.curve.iter_mut().for_each(|curve| curve.capture(chord, dt));
                layers.shake = layers.shake.filter(|pair| *pair != [Offset::default(); 2]);
                let fading = layers.fade.filter(|[_, left]| left.position.length().max(left.turn.length()) > FADED);
                layers.fade = fading.map(|[_, left]| [left, Offset::default().blend(&left, kept)]);
            }
            let (block, bit) = locate(slot);
            super::pairs::set_bit(&mut self.pairs.heads[block].layered, bit, !layers.is_empty());
            !layers.is_empty()
        });
        self.pairs.layers = all;
    }
}
