//! What a simulation does to cameras in a frame, once the frame's alpha is set.

use super::captured::Captured;
use super::pairs::Instant;
use crate::error::Result;
use crate::math::{Offset, World};
use crate::scene::{Cause, Change, NodeId, Responses, Scene};
use glam::DVec3;

impl Captured {
    /// Where a node of the scene is drawn.
    pub(crate) fn drawn_world(&self, scene: &Scene, node: NodeId) -> World {
        self.pairs.slot(node).map_or_else(|| scene.world(node.slot), |slot| self.pairs.drawn_world(slot))
    }

    /// Where a camera is drawn without its shake and its override, which walls do not stop.
    pub(crate) fn steady_position(&self, camera: NodeId) -> Option<DVec3> {
        let (pairs, slot) = (&self.pairs, self.pairs.slot(camera)?);
        let (alpha, layers) = (pairs.alpha(slot), pairs.layers.get(slot));
        let blended = pairs.blended(slot, alpha);
        let position = layers.map_or(blended.position, |layers| {
            layers.continuous(blended, alpha, 0.0).position + layers.rescue.unwrap_or_default().position
        });
        Some(pairs.drawn_world(pairs.parent(slot)).affine.transform_point3(position))
    }

    /// Moves a camera by `by`, in the world's axes, until [`Captured::end_rescue`].
    pub(crate) fn rescue(&mut self, camera: NodeId, by: DVec3) {
        let Some(slot) = self.pairs.slot(camera) else { return };
        let position = self.pairs.drawn_world(self.pairs.parent(slot)).local_vector(by);
        self.add_rescue(slot, Offset { position, ..Offset::ZERO });
    }

    /// Has the rigs that `is_due` holds for go along with the cameras that have been rescued, and adds those that do
    /// to `moved`.
    pub(crate) fn pass_on_rescues(
        &mut self,
        scene: &mut Scene,
        is_due: &dyn Fn(&Scene, NodeId) -> bool,
        moved: &mut Vec<NodeId>,
    ) {
        let ask = |captured: &Self, responses: &mut Responses| {
            let pairs = &captured.pairs;
            let with = |scene: &Scene, node: NodeId, rescues: bool| {
                scene.tree().world_with(node.slot, |slot, _| {
                    let pose = captured.continuous_pose(slot, 0, Instant::Shown);
                    let rescue = pairs.layers.get(slot).and_then(|layers| layers.rescue).filter(|_| rescues);
                    rescue.map_or(pose, |rescue| rescue.apply(&pose))
                })
            };
            let (before, after) =
                (|scene: &Scene, node| with(scene, node, false), |scene: &Scene, node| with(scene, node, true));
            scene.respond(&Change { is_due, ..Change::new(Cause::Motion, &before, &after) }, responses);
        };
        self.with_responses(ask, |captured, slot, offset| {
            captured.add_rescue(slot, offset);
            moved.extend(captured.pairs.id(slot));
        });
    }

    pub(crate) fn end_rescue(&mut self, camera: NodeId) {
        if let Some(slot) = self.pairs.slot(camera) {
            self.change_layers(slot, |layers| layers.rescue = None);
        }
    }

    /// Lays shake at the clock's pace over a node, with its share, or takes that away.
    pub(crate) fn set_tremor(&mut self, node: NodeId, tremor: Option<(Offset, f64)>) {
        if let Some(slot) = self.pairs.slot(node) {
            self.change_layers(slot, |layers| layers.tremor = tremor);
        }
    }

    fn add_rescue(&mut self, slot: u32, offset: Offset) {
        if offset.is_finite() {
            self.change_layers(slot, |layers| layers.rescue = Some(layers.rescue.unwrap_or_default().then(&offset)));
        }
    }

    /// Takes in what a free camera has just done, its shake included, which no capture is there to do.
    pub(crate) fn follow_free(&mut self, scene: &Scene, camera: NodeId) -> Result {
        self.sync(scene)?;
        let shake = scene.offsets().get(camera.slot).map(|&offset| [offset; 2]);
        self.change_layers(camera.slot, |layers| layers.shake = shake);
        Ok(())
    }
}
