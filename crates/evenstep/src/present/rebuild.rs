//! Starting afresh from the scene's transforms, as after a restore.

use super::PoseBuffer;
use super::pairs::{End, locate};
use crate::scene::{LANES, NodeId, Paths, PoseBlock, Scene, lanes};

impl PoseBuffer {
    /// Every rollback comes through here, so a block whose nodes are the same as before is copied whole.
    pub(super) fn rebuild(&mut self, scene: &Scene, as_cut: bool) {
        let overrides =
            self.pairs.layers.iter().filter_map(|(slot, layers)| Some((self.pairs.id(slot)?, layers.over?)));
        let overrides: Vec<_> = overrides.collect();
        self.pairs.paths.iter_mut().for_each(Paths::clear);
        self.channels.clear();
        self.changes.cut_roots.clear();
        self.changes.eventful = true;
        self.last_frame = self.last_frame.take().map(|_| Default::default());
        self.grow(scene);
        // The buffer may be larger than the scene now is.
        self.changes.touch_all(self.terms.len());
        for block in 0..self.terms.len() {
            let (head, kin) = (&self.pairs.heads[block], &self.pairs.kin[block]);
            if head.unblended | head.layered == 0 && scene.data.tree.is_plain(block, &kin.generations, &kin.parents) {
                self.copy_block(block, &scene.data.tree.blocks[block].poses);
            } else {
                self.refill_block(scene, block);
            }
            self.changes.stir_lanes(block, 0);
        }
        scene.data.lingering.iter().for_each(|&node| self.add_from(scene, node));
        for (block, head) in self.pairs.heads.iter_mut().enumerate() {
            // After a cut, the step that follows is ordinary motion.
            head.fresh = if as_cut { 0 } else { head.alive };
            if as_cut && head.alive != 0 {
                self.changes.cuts.words[block * LANES / 64] |= u64::from(head.alive) << (block * LANES % 64);
                self.changes.any_cut = true;
            }
        }
        for (slot, &offset) in scene.offsets().iter() {
            self.pairs.layers_mut(slot).shake = Some([offset; 2]);
        }
        overrides.into_iter().for_each(|(node, over)| _ = self.set_override(node, Some(over)));
    }

    fn copy_block(&mut self, block: usize, live: &PoseBlock) {
        if self.pairs.block(block, End::Current).0[PoseBlock::SCALE..] != live.0[PoseBlock::SCALE..] {
            let alive = lanes(self.pairs.heads[block].alive);
            alive.for_each(|lane| self.note_scale((block * LANES + lane) as u32, live.scale(lane)));
        }
        self.pairs.poses.iter_mut().for_each(|poses| poses[block] = *live);
        let head = &mut self.pairs.heads[block];
        (head.rescaling, head.moving) = (3, head.alive);
        self.changes.moving.insert(block as u32);
    }

    fn refill_block(&mut self, scene: &Scene, block: usize) {
        for slot in (block * LANES..(block + 1) * LANES).map(|slot| slot as u32) {
            if self.pairs.heads[block].alive & locate(slot).1 != 0 {
                self.remove(slot);
            }
            scene.data.tree.id(slot).into_iter().for_each(|node| self.add_from(scene, node));
        }
        if block >= scene.data.tree.blocks.len() {
            self.changes.moving.remove(block as u32);
        }
    }

    fn add_from(&mut self, scene: &Scene, node: NodeId) {
        let tree = &scene.data.tree;
        self.add(node, tree.parent(node.slot), tree.style(node.slot), &tree.transform(node.slot));
    }
}
