//! A recording's poses as the keys of an animation.

mod document;
mod track;

pub use document::Container;

use crate::failure::{Failure, Result};
use evenstep::{Frame, Lens, NodeId, Playback, RenderPose, Scene};
use std::collections::BTreeMap;
use track::{Key, Tracks};

/// A node of the animation.
struct Actor {
    name: String,
    /// `None` for a root, and for a node that is ever reparented, whose keys are then in the world's frame.
    parent: Option<NodeId>,
    is_reparented: bool,
    lens: Option<Lens>,
    tracks: Tracks,
}

/// Every node that a recording ever has.
#[derive(Default)]
pub struct Cast(BTreeMap<NodeId, Actor>);

impl Cast {
    /// Takes in the nodes of a step.
    pub fn meet(&mut self, scene: &Scene) {
        for node in scene.nodes() {
            let actor = self.0.entry(node).or_insert_with(|| Actor {
                name: scene.name(node).map_or_else(|| node.to_string(), str::to_owned),
                parent: scene.parent(node),
                is_reparented: false,
                lens: None,
                tracks: Tracks::default(),
            });
            if actor.parent != scene.parent(node) {
                actor.is_reparented = true;
                actor.parent = None;
            }
            actor.lens = actor.lens.or(scene.get(node).copied());
        }
    }
}

impl Actor {
    fn pose(&self, node: NodeId, frame: &Frame<'_>) -> Option<RenderPose> {
        if self.is_reparented { frame.pose(node) } else { frame.local_pose(node) }
    }
}

/// What one step draws of a node.
struct Way {
    node: NodeId,
    from: Key,
    to: Key,
    is_curved: bool,
}

pub struct Animation {
    cast: Cast,
    is_blended: bool,
    /// The simulation time at which the animation starts, and the seconds that it has so far.
    origin: f64,
    length: f64,
    /// The nodes of the last step.
    present: Vec<NodeId>,
    bytes: usize,
}

impl Animation {
    /// A step that a straight blend would miss, such as one with a fast spin, gets keys at this many equal parts.
    const PARTS: u8 = 8;
    /// Where that is judged. No whole number of turns in a step hides there.
    const PROBE: f64 = 0.382;
    const MOST_BYTES: usize = 1 << 30;

    /// Starts from the step that `playback` is at.
    pub fn start<R>(mut cast: Cast, playback: &mut Playback<R>) -> Self {
        let (is_blended, origin, frame) = (playback.is_blended(), playback.time(), playback.draw_at(1.0));
        for (&node, actor) in &mut cast.0 {
            actor.tracks.add(0.0, actor.pose(node, &frame).map_or(Key::ABSENT, Key::from));
        }
        Self { cast, is_blended, origin, length: 0.0, present: frame.nodes().collect(), bytes: 0 }
    }

    /// Adds the step that `playback` has just reached.
    pub fn add_step<R>(&mut self, playback: &mut Playback<R>) -> Result {
        let (start, end) = (self.length, playback.time() - self.origin);
        let ways = self.ways(playback);
        // Without blending, a key holds until the next, so a change comes with the end of its step.
        let is_blended = self.is_blended;
        for node in std::mem::take(&mut self.present).into_iter().filter(|&node| !playback.scene().contains(node)) {
            self.edit(node, |tracks| tracks.leave(if is_blended { start } else { end }, is_blended));
        }
        for way in ways.iter().filter(|_| is_blended) {
            self.edit(way.node, |tracks| tracks.jump(start, way.from));
        }
        if ways.iter().any(|way| way.is_curved) {
            for alpha in (1..Self::PARTS).map(|part| f64::from(part) / f64::from(Self::PARTS)) {
                let frame = playback.draw_at(alpha);
                for way in ways.iter().filter(|way| way.is_curved) {
                    let key = self.key(way.node, &frame);
                    self.edit(way.node, |tracks| tracks.add(start + alpha * (end - start), key));
                }
            }
        }
        for way in &ways {
            self.edit(way.node, |tracks| tracks.add(end, way.to));
        }
        self.present = ways.iter().map(|way| way.node).collect();
        self.length = end;
        if self.bytes > Self::MOST_BYTES {
            let step = playback.step();
            return Err(Failure::Arguments(format!(
                "the animation is over the limit of 1 GiB by step {step}. Use --trace, or record a shorter run."
            )));
        }
        Ok(())
    }

    fn ways<R>(&self, playback: &mut Playback<R>) -> Vec<Way> {
        let frame = playback.draw_at(1.0);
        let held = |node| {
            let to = self.key(node, &frame);
            Way { node, from: to, to, is_curved: false }
        };
        let mut ways: Vec<_> = frame.nodes().map(held).collect();
        if self.is_blended {
            let frame = playback.draw_at(0.0);
            for way in &mut ways {
                way.from = self.key(way.node, &frame);
            }
            let frame = playback.draw_at(Self::PROBE);
            for way in &mut ways {
                way.is_curved = !self.key(way.node, &frame).is_on_the_way(&way.from, &way.to, Self::PROBE as f32);
            }
        }
        ways
    }

    fn key(&self, node: NodeId, frame: &Frame<'_>) -> Key {
        self.cast.0.get(&node).and_then(|actor| actor.pose(node, frame)).map_or(Key::ABSENT, Key::from)
    }

    fn edit(&mut self, node: NodeId, change: impl FnOnce(&mut Tracks)) {
        if let Some(Actor { tracks, .. }) = self.cast.0.get_mut(&node) {
            let before = tracks.bytes();
            change(tracks);
            self.bytes += tracks.bytes() - before;
        }
    }
}
