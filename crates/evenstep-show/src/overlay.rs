//! The picture of recordings that play from their poses: a box for each node, and one recording over the other.

use crate::shapes::{Look, Paint, Pattern};
use crate::{CROWD, Reels, lens, looks};
use evenstep::{NodeId, Scene, Solid};
use glam::DVec3;

/// For the first recording and the second, or for the two sides of a split screen.
pub const LAYER_COLOURS: [[f32; 3]; 2] = [[1.0, 0.6, 0.15], [0.35, 0.75, 1.0]];
/// For the node in which two recordings first differ.
const CULPRIT: [f32; 3] = [0.95, 0.1, 0.2];

/// The box of a node in the first recording, or in the one that is laid over it.
fn look_of(scene: &Scene, node: NodeId, layer: usize, culprit: Option<&str>) -> Look {
    let is_culprit = culprit.is_some_and(|name| scene.name(node) == Some(name) || node.to_string() == name);
    let solid = scene.get::<Solid>(node).map(|solid| solid.half_extents().map(|half| half as f32));
    let half = solid.unwrap_or([if scene.parent(node).is_some() { 0.2 } else { 0.4 }; 3]);
    let (pattern, colour) = match (layer, solid) {
        (0, _) if is_culprit => (Pattern::Plain, CULPRIT),
        (0, Some(_)) => (Pattern::Checks, [0.6, 0.62, 0.58]),
        (0, None) => (Pattern::Plain, LAYER_COLOURS[layer]),
        _ => (Pattern::Ghost, LAYER_COLOURS[layer]),
    };
    Look { pattern, half, colour, ..looks::MARKER }
}

impl Reels {
    pub fn paint(&mut self, camera: Option<NodeId>, aspect: f64, paint: Paint<'_>) {
        let cameras = looks::cameras(self.scene());
        let culprit = self.culprit().map(str::to_owned);
        // Matrices are single precision, so they are taken relative to a point near what is looked at.
        let near = camera.and_then(|camera| self.scene().world_transform(camera)).map(|pose| pose.position());
        let origin = near.unwrap_or(self.extent.0.to_array()).map(|part| (part / 512.0).round() * 512.0);
        let (mut layers, mut frames) = (Vec::new(), Vec::new());
        for (layer, reel) in self.all.iter_mut().enumerate() {
            // A position that a scene has is finite, so it is never refused.
            _ = reel.playback.poses_mut().set_origin(origin);
            let scene = reel.playback.scene();
            // Another camera is often where the eye is.
            let is_hidden = |node| {
                let place = scene.world_transform(node).map(|pose| DVec3::from(pose.position()));
                cameras.contains(&node) && place.zip(near).is_some_and(|(place, eye)| place.distance(eye.into()) < 1.0)
            };
            let nodes = scene.nodes().filter(|&node| Some(node) != camera && !is_hidden(node));
            let boxes = nodes.map(|node| (node, look_of(scene, node, layer, culprit.as_deref())));
            layers.push((scene.len() <= CROWD).then(|| boxes.collect::<Vec<_>>()));
            frames.push(reel.playback.draw());
        }
        let Some(view) = lens::view(&frames[0], camera, self.extent, aspect) else { return };
        for ((frame, boxes), pattern) in frames.iter().zip(&layers).zip([Pattern::Confetti, Pattern::Ghost]) {
            let Some(boxes) = boxes else {
                paint(&view, Look { pattern, ..looks::CROWD }, frame.matrices());
                continue;
            };
            for &(node, look) in boxes {
                // A second floor in the same place would only tint the first.
                let is_large = look.half.iter().any(|&half| half > 2.0);
                if !(is_large && look.pattern == Pattern::Ghost && frame.matrix(node) == frames[0].matrix(node)) {
                    paint(&view, look, frame.matrix(node).as_slice());
                }
            }
        }
    }
}
