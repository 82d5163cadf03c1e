//! The pose buffer: what steps have captured, and a painter to draw it with.

use super::captured::Captured;
use super::painter::Painter;
use super::{Frame, Override, RenderPose, Report, SimdLevel};
use crate::error::{Error, Result, finite_vector, not_negative};
use crate::math::{IntoVector, World, vector};
use crate::scene::{NodeId, Scene};
use crate::time::Alpha;

/// Stores each node's previous and current local pose, and draws frames by interpolating between them.
///
/// It tracks every node of its scene unless told not to. It owns all that it draws from, so a render thread can keep
/// a clone, bring it up to date with `clone_from` or [`PoseBuffer::swap_captured`], and call
/// [`PoseBuffer::draw_captured`]. Each clone is a reader of its own, which is told of each cut once and has its own
/// motion vectors.
///
/// ```
/// # use evenstep::*;
/// let mut sim = Simulation::new(Rate::hz(50)?);
/// let mut render = sim.poses().clone(); // this goes to the render thread
/// let kart = sim.spawn(Node::new("kart").launched().with(Motion::linear([50.0, 0.0, 0.0])))?;
/// sim.step();
/// render.clone_from(sim.poses());
/// assert_eq!(render.draw_captured(0.5).pose(kart).map(|pose| pose.position()), Some([0.5, 0.0, 0.0]));
/// # Ok::<(), Error>(())
/// ```
#[doc(alias = "interpolation")]
pub struct PoseBuffer {
    pub(super) captured: Captured,
    painter: Painter,
}

impl Clone for PoseBuffer {
    fn clone(&self) -> Self {
        let mut captured = self.captured.clone();
        captured.source.is_copy = true;
        Self { captured, painter: self.painter.clone() }
    }

    /// Takes what `source` has captured, and its settings, into this buffer's memory. If the two are of one scene,
    /// this one goes on from its own last frame.
    fn clone_from(&mut self, source: &Self) {
        if self.captured.source.reader != source.captured.source.reader {
            self.painter.clone_from(&source.painter);
        }
        self.captured.clone_from(&source.captured);
        self.captured.source.is_copy = true;
        self.painter.take_over(&source.painter);
    }
}

impl std::fmt::Debug for PoseBuffer {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("PoseBuffer").field("settings", &self.captured.settings).finish_non_exhaustive()
    }
}

impl PoseBuffer {
    /// Creates the pose buffer of `scene`. A scene has only one at a time, so any earlier buffer stops working.
    pub fn new(scene: &mut Scene) -> Self {
        Self { captured: Captured::new(scene), painter: Painter::default() }
    }

    /// Tracks a node, with both poses seeded from its transform. Tracking a tracked node changes nothing.
    pub fn track(&mut self, scene: &mut Scene, node: NodeId) -> Result {
        self.captured.check(scene)?;
        scene.set_tracked(node, true)?;
        self.sync(scene)
    }

    /// Untracks a node, which is then drawn with its live local transform. Says whether it was tracked.
    pub fn untrack(&mut self, scene: &mut Scene, node: NodeId) -> bool {
        let was_tracked = self.is_tracked(scene, node) && scene.set_tracked(node, false).is_ok();
        self.sync(scene).is_ok() && was_tracked
    }

    /// Untracks every node.
    pub fn clear(&mut self, scene: &mut Scene) -> Result {
        self.captured.check(scene)?;
        for slot in 0..scene.tree().slots() {
            if let Some(node) = scene.tree().id(slot) {
                scene.set_tracked(node, false)?;
            }
        }
        self.sync(scene)
    }

    /// Whether the node is in the scene and tracked.
    pub fn is_tracked(&self, scene: &Scene, node: NodeId) -> bool {
        self.captured.check(scene).is_ok() && scene.contains(node) && scene.tree().style(node.slot).is_tracked()
    }

    /// A tracked node's local pose at `alpha`, as of the last capture, draw or sync.
    pub fn local_pose(&self, node: NodeId, alpha: impl Into<Alpha>) -> Option<RenderPose> {
        let pairs = &self.captured.pairs;
        let slot = pairs.slot(node).filter(|&slot| pairs.is_tracked(slot))?;
        Some(RenderPose::of(&World::of_root(&pairs.blended(slot, self.captured.effective(alpha.into())))))
    }

    /// Brings the buffer up to date with changes made to the scene between steps: spawns, despawns, jumps, and writes
    /// to untracked nodes. A capture and [`PoseBuffer::draw`] do this themselves.
    pub fn sync(&mut self, scene: &Scene) -> Result {
        self.captured.sync(scene)
    }

    /// Draws a frame at `alpha`.
    pub fn draw(&mut self, scene: &Scene, alpha: impl Into<Alpha>) -> Result<Frame<'_>> {
        self.sync(scene)?;
        Ok(self.draw_captured(alpha))
    }

    /// Draws a frame at `alpha` without reading the scene. Changes made to the scene since the last capture, draw or
    /// [`PoseBuffer::sync`] are not shown.
    pub fn draw_captured(&mut self, alpha: impl Into<Alpha>) -> Frame<'_> {
        self.captured.set_alpha(alpha.into());
        self.paint();
        self.frame(Report::none())
    }

    /// Swaps the captured poses and the settings of two buffers, without copying. Each buffer goes on from its own last
    /// frame. The simulation thread can thus fill spare clones by `clone_from` and send them to the render thread. It
    /// is an error unless both are clones of the same buffer.
    pub fn swap_captured(&mut self, other: &mut Self) -> Result {
        let (own, others) = (self.captured.source, other.captured.source);
        if own.reader != others.reader || !own.is_copy || !others.is_copy {
            return Err(Error::Unavailable("only clones of one pose buffer can exchange what they have captured."));
        }
        std::mem::swap(&mut self.captured, &mut other.captured);
        self.painter.take_over(&other.painter);
        other.painter.take_over(&self.painter);
        Ok(())
    }

    /// Turns interpolation on, which is the default, or off. When it is off, every node is drawn at its current pose.
    /// The simulation is the same either way.
    pub fn set_interpolation(&mut self, interpolate: bool) {
        self.captured.settings.interpolate = interpolate;
    }

    /// Whether poses are blended.
    pub fn is_interpolating(&self) -> bool {
        self.captured.settings.interpolate
    }

    /// Sets the point that matrices are relative to, which is zero at first. A change redraws every node, so make it
    /// seldom: see [`FloatingOrigin`](crate::FloatingOrigin).
    pub fn set_origin(&mut self, origin: impl IntoVector) -> Result {
        let origin = vector(origin);
        finite_vector(origin, "origin")?;
        if std::mem::replace(&mut self.captured.settings.origin, origin) != origin {
            self.captured.touch_all();
        }
        Ok(())
    }

    /// Sets a draw-only [`Override`] of a node's blended pose. It lasts until it is replaced, or cleared with `None`.
    pub fn set_override(&mut self, node: NodeId, over: Option<Override>) -> Result {
        let slot = self.captured.pairs.slot(node).ok_or(Error::StaleNode(node))?;
        let label = || crate::NodeLabel { id: node, name: None };
        let over = over.map(Override::checked).transpose().map_err(|error| error.about(&label))?;
        self.captured.change_layers(slot, |layers| layers.over = over);
        Ok(())
    }

    /// Scales all drawn shake. The default is 1, and 0 turns shake off, for players who get motion sick.
    pub fn set_shake_scale(&mut self, scale: f64) -> Result {
        not_negative(scale, "shake scale")?;
        self.captured.pairs.shake_scale = scale;
        self.captured.pairs.forget_paths();
        Ok(())
    }

    /// Sets how fast the visible error fades after a [correction](Scene::correct) or a rollback: it falls to 37% in
    /// `seconds` of simulation time. The default is 0.1 s. With 0, the corrected pose is shown at once.
    pub fn set_fade_time(&mut self, seconds: f64) -> Result {
        not_negative(seconds, "fade time")?;
        self.captured.set_fade_time(seconds);
        Ok(())
    }

    /// Makes frames keep [`Frame::previous_matrices`], at the cost of a copy of what moves.
    pub fn set_motion_vectors(&mut self, keep: bool) {
        self.painter.set_motion_vectors(keep);
    }

    /// Forces the instruction set that drawing uses, for tests and benchmarks. By default the best one is used.
    pub fn set_simd_level(&mut self, level: SimdLevel) {
        self.captured.settings.level = level.level;
        self.captured.touch_all();
    }

    pub(crate) fn captured(&self) -> &Captured {
        &self.captured
    }

    pub(crate) fn captured_mut(&mut self) -> &mut Captured {
        &mut self.captured
    }

    /// Becomes the pose buffer of `scene` afresh, with the settings that it has.
    pub(crate) fn reattach(&mut self, scene: &mut Scene) {
        let old = std::mem::replace(self, Self::new(scene));
        self.captured.take_settings(&old.captured);
        self.painter.take_over(&old.painter);
    }

    /// Fills the matrices, at the alpha that has been set.
    pub(crate) fn paint(&mut self) {
        self.painter.paint(&mut self.captured);
    }

    pub(crate) fn frame<'a>(&'a self, report: &'a Report) -> Frame<'a> {
        Frame { captured: &self.captured, painter: &self.painter, report }
    }
}
