//! Frames from strides that were kept, by way of a scene and a pose buffer of their own.

use super::PoseBuffer;
use super::captured::Captured;
use super::pairs::End;
use super::stride::{Extras, Stride, Strides};
use crate::error::Result;
use crate::math::Offset;
use crate::rig::Lens;
use crate::scene::Scene;

/// Whether a step comes after the one that was shown before it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sequence {
    Follows,
    Skips,
}

/// Its scene has the kept nodes under their own ids, as they were at the end of the step that is shown.
#[derive(Debug)]
pub(crate) struct Projector {
    pub scene: Scene,
    pub poses: PoseBuffer,
}

impl Projector {
    pub fn new() -> Self {
        let mut scene = Scene::new();
        Self { poses: PoseBuffer::new(&mut scene), scene }
    }

    /// Makes `strides` the step that frames are drawn from. It is refused if their parents do not make a tree.
    pub fn show(&mut self, strides: &Strides, sequence: Sequence) -> Result {
        let scene = &mut self.scene;
        if self.poses.captured.check(scene).is_err() {
            self.poses.reattach(scene);
        }
        scene.mirror(strides.iter().map(|stride| (stride.node, stride.parent, stride.ends[1])))?;
        for stride in strides.iter() {
            let Extras { shake, lens, .. } = strides.extras_of(stride);
            scene.set_offset(stride.node.slot, shake.map_or(Offset::ZERO, |[_, end]| end));
            let lens = lens.map(|[_, end]| Lens::from_blend(end.to_array()));
            if lens.is_none_or(|lens| scene.attach(stride.node, lens).is_err()) {
                scene.detach::<Lens>(stride.node);
                scene.clear_channel(stride.node, Lens::CHANNEL);
            }
        }
        // A capture does the bookkeeping of what has moved. Its length only matters to layers that are replaced below.
        let picture = &mut self.poses.captured;
        picture.capture(scene, 0, 1.0)?;
        for stride in strides.iter() {
            picture.impose(stride, &strides.extras_of(stride));
        }
        if sequence == Sequence::Skips {
            picture.jumps.cut_all();
        }
        picture.refresh(scene);
        Ok(())
    }
}

impl Captured {
    fn impose(&mut self, stride: &Stride, extras: &Extras) {
        let slot = stride.node.slot;
        if self.pairs.get(slot, End::Previous) != stride.ends[0] {
            self.note_scale(slot, stride.ends[0].scale);
            self.set_poses(slot, &stride.ends);
        }
        if self.pairs.layers.get(slot).is_some() || !(Extras { lens: None, ..*extras }).is_empty() {
            self.change_layers(slot, |layers| extras.lay_into(layers));
        }
        if let Some(ends) = extras.lens {
            self.channels.set_ends(slot, Lens::CHANNEL.name, ends);
        }
        if stride.is_cut {
            self.jumps.cut(slot);
        }
    }
}
