//! Starting afresh from the scene's transforms, as after a restore.

use super::captured::Captured;
use super::pairs::{End, Head};
use crate::scene::{LANES, PoseBlock, Scene, lanes};

impl Captured {
    /// Makes each node's transform both of its poses. The step that follows is drawn as ordinary motion from there.
    /// Every rollback comes through here, so a block whose nodes are the same as before is copied whole.
    pub(super) fn rebuild(&mut self, scene: &Scene) {
        let overrides =
            self.pairs.layers.iter().filter_map(|(slot, layers)| Some((self.pairs.id(slot)?, layers.over?)));
        let overrides: Vec<_> = overrides.collect();
        self.pairs.forget_paths();
        self.channels.clear();
        self.grow(scene);
        // The buffer may be larger than the scene now is.
        self.touch_all();
        for block in 0..self.terms.len() {
            let (head, kin) = (&self.pairs.heads[block], &self.pairs.kin[block]);
            let is_plain = head.unblended | head.layered | head.locked[0] | head.locked[1] == 0;
            if is_plain && scene.tree().is_plain(block, &kin.generations, &kin.parents) {
                self.copy_block(block, &scene.tree().blocks[block].poses);
            } else {
                self.refill_block(scene, block);
            }
        }
        for &node in scene.lingering() {
            self.add_from(scene, node);
        }
        for head in &mut self.pairs.heads {
            head.fresh = 0;
        }
        for (slot, &offset) in scene.offsets().iter() {
            self.change_layers(slot, |layers| layers.shake = Some([offset; 2]));
        }
        for (node, over) in overrides {
            if let Some(slot) = self.pairs.slot(node) {
                self.change_layers(slot, |layers| layers.over = Some(over));
            }
        }
    }

    /// Makes every node wait for its first capture.
    pub(super) fn await_first_capture(&mut self) {
        for head in &mut self.pairs.heads {
            head.fresh = head.alive;
        }
    }

    fn copy_block(&mut self, block: usize, live: &PoseBlock) {
        if self.pairs.block(block, End::Current).0[PoseBlock::SCALE..] != live.0[PoseBlock::SCALE..] {
            for lane in lanes(self.pairs.heads[block].alive) {
                self.note_scale((block * LANES + lane) as u32, live.scale(lane));
            }
        }
        for poses in &mut self.pairs.poses {
            poses[block] = *live;
        }
        let head = &mut self.pairs.heads[block];
        head.rescaling = Head::RESCALED;
        head.moving = head.alive;
        self.changes.touch_block(block as u32);
    }

    fn refill_block(&mut self, scene: &Scene, block: usize) {
        for slot in (block * LANES..(block + 1) * LANES).map(|slot| slot as u32) {
            if self.pairs.id(slot).is_some() {
                self.remove(slot);
            }
            if let Some(node) = scene.tree().id(slot) {
                self.add_from(scene, node);
            }
        }
        self.rest_if_beyond(scene, block);
    }

    /// Keeps captures out of a block that the scene no longer has.
    pub(super) fn rest_if_beyond(&mut self, scene: &Scene, block: usize) {
        if block >= scene.tree().blocks.len() {
            self.changes.come_to_rest(block);
        }
    }
}
