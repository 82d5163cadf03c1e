use super::changes::Changes;
use super::channels::Channels;
use super::kernel::{Batch, Canvas, Terms};
use super::layout::Layout;
use super::motion_vectors::LastFrame;
use super::pairs::{Pairs, locate};
use super::{Frame, Override, RenderPose, Report, SimdLevel};
use crate::error::{Error, Result, finite_vector, not_negative};
use crate::math::{IntoVector, Transform, World, vector};
use crate::scene::{Bits, NodeId, Scene};
use crate::state::clone_in_place;
use crate::time::Alpha;
use fearless_simd::Level;
use glam::DVec3;

/// The one store of previous and current local poses, from which frames are drawn.
///
/// It tracks every node of its scene unless told not to. It owns all that it draws from, so a clone of it can be
/// drawn on another thread with [`PoseBuffer::draw_captured`]; `clone_from` reuses the clone's memory.
pub struct PoseBuffer {
    pub(super) source: Source,
    pub(super) pairs: Pairs,
    pub(super) layout: Layout,
    pub(super) terms: Vec<Terms<f32>>,
    pub(super) channels: Channels,
    pub(super) changes: Changes,
    pub(super) canvas: Canvas,
    pub(super) last_frame: Option<LastFrame>,
    /// The root of each timeline but the first, and the alpha that it has been given.
    pub(super) timeline_roots: Vec<Option<NodeId>>,
    pub(super) timeline_alphas: Vec<Option<Alpha>>,
    /// The cuts that the frame shows.
    pub(super) cuts: Vec<NodeId>,
    /// The blocks that the frame has drawn.
    due: Bits,
    pub(super) jumps: super::rollback::Jumps,
    pub(super) settings: Settings,
}
clone_in_place!(PoseBuffer {
    source,
    pairs,
    layout,
    terms,
    channels,
    changes,
    canvas,
    last_frame,
    timeline_roots,
    timeline_alphas,
    cuts,
    due,
    jumps,
    settings,
});

/// The scene, and how far its journal has been read.
#[derive(Clone, Copy, Debug)]
pub(super) struct Source {
    pub scene: u64,
    pub reader: u64,
    pub epoch: u64,
    pub cursor: u64,
    pub slots: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Settings {
    pub level: Level,
    pub origin: DVec3,
    pub interpolate: bool,
    pub alpha: Alpha,
    pub fade_seconds: f64,
}

impl std::fmt::Debug for PoseBuffer {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("PoseBuffer").field("settings", &self.settings).finish_non_exhaustive()
    }
}

impl PoseBuffer {
    /// The pose buffer of `scene`. A scene has one at a time, so any earlier one stops working.
    pub fn new(scene: &mut Scene) -> Self {
        scene.journal.reader += 1;
        scene.journal.restart();
        let (journal, level) = (&scene.journal, Level::new());
        let mut buffer = Self {
            source: Source {
                scene: scene.token,
                reader: journal.reader,
                epoch: journal.epoch,
                cursor: journal.start,
                slots: 0,
            },
            pairs: Pairs::new(),
            layout: Layout::default(),
            terms: Vec::new(),
            channels: Channels::default(),
            changes: Changes::default(),
            canvas: Canvas::default(),
            last_frame: None,
            timeline_roots: Vec::new(),
            timeline_alphas: Vec::new(),
            cuts: Vec::new(),
            due: Bits::default(),
            jumps: Default::default(),
            settings: Settings {
                level,
                origin: DVec3::ZERO,
                interpolate: true,
                alpha: Alpha::CURRENT,
                fade_seconds: 0.1,
            },
        };
        buffer.rebuild(scene, false);
        buffer.refresh(scene);
        buffer
    }

    /// Tracks a node, with both poses seeded from its transform. Tracking a tracked node changes nothing.
    pub fn track(&mut self, scene: &mut Scene, node: NodeId) -> Result {
        self.check(scene)?;
        if !self.is_tracked(scene, node) {
            scene.restyle(scene.slot(node)?, |style| style.tracked(!style.on_frame_time()));
        }
        self.sync(scene)
    }

    /// Untracks a node, which is then drawn with its live local transform. Says whether it was tracked.
    pub fn untrack(&mut self, scene: &mut Scene, node: NodeId) -> bool {
        let tracked = self.is_tracked(scene, node);
        if tracked {
            scene.restyle(node.slot, |style| style.tracked(false));
        }
        self.sync(scene).is_ok() && tracked
    }

    /// Untracks every node.
    pub fn clear(&mut self, scene: &mut Scene) -> Result {
        self.check(scene)?;
        for slot in 0..scene.data.tree.slots() {
            if scene.data.tree.id(slot).is_some() {
                scene.restyle(slot, |style| style.tracked(false));
            }
        }
        self.sync(scene)
    }

    /// Whether the node is in the scene and tracked.
    pub fn is_tracked(&self, scene: &Scene, node: NodeId) -> bool {
        self.check(scene).is_ok() && scene.contains(node) && scene.data.tree.style(node.slot).is_tracked()
    }

    /// A tracked node's local pose at `alpha`, as of the last capture, draw or sync.
    pub fn local_pose(&self, node: NodeId, alpha: impl Into<Alpha>) -> Option<RenderPose> {
        let (block, bit) = locate(self.pairs.slot(node)?);
        let pose = self.pairs.blended(node.slot, self.effective(alpha.into()));
        (self.pairs.heads[block].untracked & bit == 0).then(|| RenderPose::of(&World::of_root(&pose)))
    }

    /// Draws a frame at `alpha`.
    pub fn draw(&mut self, scene: &Scene, alpha: impl Into<Alpha>) -> Result<Frame<'_>> {
        self.sync(scene)?;
        Ok(self.draw_captured(alpha))
    }

    /// Draws a frame from what the buffer has, without the scene: what has been done to that since the last capture,
    /// draw or [`PoseBuffer::sync`] is not shown.
    pub fn draw_captured(&mut self, alpha: impl Into<Alpha>) -> Frame<'_> {
        self.set_alpha(alpha.into());
        self.paint();
        self.frame(Report::none())
    }

    /// With `false`, every node is drawn at its current pose. The simulation is the same either way.
    pub fn set_interpolation(&mut self, interpolate: bool) {
        self.settings.interpolate = interpolate;
    }

    /// Whether poses are blended.
    pub fn is_interpolating(&self) -> bool {
        self.settings.interpolate
    }

    /// Sets the point that matrices are relative to, which is zero at first. A change redraws every node, so make it
    /// seldom: see [`FloatingOrigin`](crate::FloatingOrigin).
    pub fn set_origin(&mut self, origin: impl IntoVector) -> Result {
        let origin = vector(origin);
        finite_vector(origin, "origin")?;
        if std::mem::replace(&mut self.settings.origin, origin) != origin {
            self.changes.touch_all(self.terms.len());
        }
        Ok(())
    }

    /// Lays a change over a node's blended pose until another is set, or `None`.
    pub fn set_override(&mut self, node: NodeId, over: Option<Override>) -> Result {
        let slot = self.pairs.slot(node).ok_or(Error::StaleNode(node))?;
        let label = || crate::NodeLabel { id: node, name: None };
        let over = over.map(Override::checked).transpose().map_err(|error| error.about(&label))?;
        self.pairs.layers_mut(slot).over = over;
        self.layout.widen_for_layers(&self.pairs, slot);
        self.changes.stir(slot);
        Ok(())
    }

    /// Scales every shake in the picture: 0 turns it off, for players who get motion sick.
    pub fn set_shake_scale(&mut self, scale: f64) -> Result {
        not_negative(scale, "shake scale").map(|()| self.pairs.shake_scale = scale)
    }

    /// Sets the simulation time in which a [correction](Scene::correct) fades to 37%. It is 0.1 s at first.
    pub fn set_fade_time(&mut self, seconds: f64) -> Result {
        not_negative(seconds, "fade time").map(|()| self.settings.fade_seconds = seconds)
    }

    /// Makes frames keep [`Frame::previous_matrices`], at the cost of a copy of what moves.
    pub fn set_motion_vectors(&mut self, keep: bool) {
        self.last_frame = keep.then(|| self.last_frame.take().unwrap_or_default());
    }

    /// Draws with another instruction set than the best, to test or measure it.
    pub fn set_simd_level(&mut self, level: SimdLevel) {
        self.settings.level = level.level;
        self.changes.touch_all(self.terms.len());
    }

    pub(super) fn check(&self, scene: &Scene) -> Result {
        let own = (self.source.scene, self.source.reader) == (scene.token, scene.journal.reader);
        if own { Ok(()) } else { Err(Error::WrongScene("pose buffer")) }
    }

    fn effective(&self, alpha: Alpha) -> f64 {
        if self.settings.interpolate { alpha.get() } else { 1.0 }
    }

    /// Starts a frame, after which the plain path gives its poses.
    pub(crate) fn set_alpha(&mut self, alpha: Alpha) {
        self.settings.alpha = alpha;
        for timeline in 0..self.pairs.alphas.len() {
            let own = timeline.checked_sub(1).and_then(|other| self.timeline_alphas[other]);
            self.pairs.alphas[timeline] = self.effective(own.unwrap_or(alpha));
        }
        self.pairs.paths[2].clear();
    }

    /// Draws a node at this local pose in place of its blend, or with `None` at its blend again.
    pub(crate) fn place(&mut self, node: NodeId, pose: Option<Transform>) {
        let changes = |&slot: &u32| self.pairs.layers.get(slot).and_then(|layers| layers.placed) != pose;
        if let Some(slot) = self.pairs.slot(node).filter(changes) {
            self.pairs.layers_mut(slot).placed = pose;
            self.pairs.paths[2].forget(slot);
            self.changes.stir(slot);
        }
    }

    /// The world pose of a node's parent as it is drawn, and the node's own with nothing laid over it.
    pub(crate) fn blended_world(&self, node: NodeId) -> Option<(World, Transform)> {
        let slot = self.pairs.slot(node)?;
        let parent = self.pairs.drawn_world(self.pairs.parent(slot));
        let placed = self.pairs.layers.get(slot).and_then(|layers| layers.placed);
        Some((
            parent,
            parent.child(&placed.unwrap_or_else(|| self.pairs.blended(slot, self.pairs.alpha(slot)))).transform(),
        ))
    }

    pub(crate) fn drawn_world(&self, node: NodeId) -> Option<World> {
        Some(self.pairs.drawn_world(self.pairs.slot(node)?))
    }

    /// Takes in what a free camera has just done, its shake included, which no capture is there to do.
    pub(crate) fn follow_free(&mut self, scene: &Scene, camera: NodeId) -> Result {
        self.sync(scene)?;
        self.pairs.layers_mut(camera.slot).shake = scene.offsets().get(camera.slot).map(|&offset| [offset; 2]);
        self.pairs.paths[2].forget(camera.slot);
        self.changes.stir(camera.slot);
        Ok(())
    }

    /// The alpha that a node is drawn at.
    pub(crate) fn alpha_of(&self, node: NodeId) -> f64 {
        self.pairs.slot(node).map_or(1.0, |slot| self.pairs.alpha(slot))
    }

    /// Fills the matrices.
    pub(crate) fn paint(&mut self) {
        self.derive_touched();
        self.changes.take_due(&mut self.due, self.terms.len());
        self.cuts.clear();
        if std::mem::take(&mut self.changes.any_cut) {
            self.cuts.extend(self.changes.cuts.iter().filter_map(|slot| self.pairs.id(slot)));
            self.changes.cuts.clear();
        }
        #[cfg(feature = "rayon")]
        self.layout.find_seams();
        let Settings { level, origin, .. } = self.settings;
        if let Some(last_frame) = &mut self.last_frame {
            last_frame.keep(self.canvas.matrices(), origin);
        }
        Batch { level, pairs: &self.pairs, layout: &self.layout, terms: &self.terms, origin, due: &self.due }
            .draw(&mut self.canvas);
        if let Some(last_frame) = &mut self.last_frame {
            last_frame.finish(self.canvas.matrices(), origin, &self.due);
        }
    }

    pub(super) fn batch(&self) -> Batch<'_> {
        let Settings { level, origin, .. } = self.settings;
        Batch { level, pairs: &self.pairs, layout: &self.layout, terms: &self.terms, origin, due: &self.due }
    }

    pub(crate) fn frame<'a>(&'a self, report: &'a Report) -> Frame<'a> {
        Frame { buffer: self, report }
    }
}
