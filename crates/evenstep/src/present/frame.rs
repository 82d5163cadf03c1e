//! One picture, as a renderer reads it.

use super::Matrix;
use super::captured::Captured;
use super::kernel::{world_poses, write_columns};
use super::painter::Painter;
use super::pairs::End;
use crate::error::{Error, Result, require};
use crate::math::{IntoVector, Transform, World, lerp, vector};
use crate::motion::Sender;
use crate::scene::{Channel, Conflict, LANES, NodeId};
use crate::time::Alpha;
use glam::DAffine3;
use std::ops::Range;
use std::time::Duration;

/// NaN becomes 0, and infinity the largest number.
pub(super) fn finite_part(value: f64) -> f64 {
    if value.is_nan() { 0.0 } else { value.clamp(f64::MIN, f64::MAX) }
}

/// Where a node is drawn. It is not a [`Transform`], so it cannot get into the simulation by accident.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RenderPose {
    pub(crate) pose: Transform,
    pub(super) affine: DAffine3,
}

impl RenderPose {
    pub(crate) fn of(world: &World) -> Self {
        let mut pose = Self { pose: world.transform(), affine: world.affine };
        pose.make_finite();
        pose
    }

    /// Values that were each finite can overflow when they are blended and composed.
    pub(super) fn make_finite(&mut self) {
        let Self { pose, affine } = self;
        if !(affine.is_finite() && pose.scale.is_finite() && pose.rotation.is_finite()) {
            *affine = DAffine3::from_cols_array(&affine.to_cols_array().map(finite_part));
            pose.position = affine.translation;
            pose.scale = pose.scale.map(finite_part);
            pose.rotation = Some(pose.rotation).filter(|rotation| rotation.is_finite()).unwrap_or_default();
        }
    }

    /// The position.
    pub fn position(&self) -> [f64; 3] {
        self.pose.position()
    }

    /// The rotation, as `[x, y, z, w]`.
    pub fn rotation(&self) -> [f64; 4] {
        self.pose.rotation()
    }

    /// The scale of each axis.
    pub fn scale(&self) -> [f64; 3] {
        self.pose.scale()
    }

    /// The position's x and y.
    pub fn position_2d(&self) -> [f32; 2] {
        self.pose.position_2d()
    }

    /// The rotation in the XY plane, in radians from +X towards +Y.
    pub fn angle_2d(&self) -> f32 {
        self.pose.angle_2d()
    }

    /// Rotates a local direction by this pose's rotation. `[0.0, 0.0, -1.0]` gives the forward direction.
    pub fn direction(&self, local: impl IntoVector) -> [f64; 3] {
        self.pose.direction(local)
    }

    /// Returns the pose as a matrix, with its translation relative to `origin`.
    pub fn matrix(&self, origin: impl IntoVector) -> Matrix {
        Matrix::narrow(&DAffine3 { translation: self.affine.translation - vector(origin), ..self.affine })
    }

    /// Converts the pose to a [`Transform`]. The values depend on the frame rate, so a simulation that uses them is no
    /// longer deterministic.
    pub fn to_frame_dependent_transform(&self) -> Transform {
        self.pose
    }
}

/// What happened in the steps of a frame.
#[derive(Debug, Default)]
pub(crate) struct Report {
    pub steps: u32,
    pub dropped: Duration,
    pub conflicts: Vec<Conflict>,
    pub errors: Vec<Error>,
}

impl Report {
    pub fn none() -> &'static Self {
        static NONE: Report = Report { steps: 0, dropped: Duration::ZERO, conflicts: Vec::new(), errors: Vec::new() };
        &NONE
    }

    pub fn clear(&mut self) {
        self.steps = 0;
        self.dropped = Duration::ZERO;
        self.conflicts.clear();
        self.errors.clear();
    }
}

/// A read-only view of one drawn frame: each node's interpolated pose and matrix, and a report of the steps that ran.
///
/// ```
/// # use evenstep::*;
/// let mut sim = Simulation::new(Rate::hz(50)?);
/// let kart = sim.spawn(Node::new("kart").launched().with(Motion::linear([50.0, 0.0, 0.0])))?;
///
/// // One and a half steps pass, so the frame is halfway through the first step's motion of 1 m.
/// let frame = sim.advance(std::time::Duration::from_millis(30));
/// assert_eq!(frame.pose(kart).map(|pose| pose.position()), Some([0.5, 0.0, 0.0]));
/// # Ok::<(), evenstep::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    pub(super) captured: &'a Captured,
    pub(super) painter: &'a Painter,
    pub(super) report: &'a Report,
}

impl<'a> Frame<'a> {
    /// Every node's world matrix relative to [`Frame::origin`], at its [`NodeId::index`]. An index that no node has
    /// holds zeros, which draw nothing.
    pub fn matrices(&self) -> &'a [Matrix] {
        let all = self.painter.matrices();
        &all[..all.len().min(self.captured.source.slots as usize)]
    }

    /// Returns one node's world matrix relative to [`Frame::origin`], or `None` if the node is not drawn.
    pub fn matrix(&self, node: NodeId) -> Option<Matrix> {
        self.matrices().get(self.captured.pairs.slot(node)? as usize).copied()
    }

    /// Copies the matrices of `nodes` to the start of `out`, in order. A node that is not drawn gets zeros.
    pub fn write_matrices(&self, nodes: &[NodeId], out: &mut [Matrix]) -> Result {
        require(out.len() >= nodes.len(), "the buffer for the matrices", "at least as long as the list of nodes")?;
        out.iter_mut().zip(nodes).for_each(|(out, &node)| *out = self.matrix(node).unwrap_or_default());
        Ok(())
    }

    /// Writes a skin's joint matrices to the start of `out`: each joint's matrix times its inverse bind matrix. They
    /// take a vertex to the frame of `mesh`, or with `None` to that of [`Frame::matrices`]. A joint that is not drawn
    /// gets zeros, and so do all if the mesh is not drawn or has a scale of zero.
    pub fn write_joint_matrices(
        &self,
        mesh: Option<NodeId>,
        joints: &[NodeId],
        inverse_binds: &[Matrix],
        out: &mut [Matrix],
    ) -> Result {
        require(inverse_binds.len() == joints.len(), "the inverse bind matrices", "as many as the joints")?;
        self.write_matrices(joints, out)?;
        let inward = mesh.map(|mesh| self.matrix(mesh).and_then(|matrix| matrix.inverse()).unwrap_or_default());
        for ((out, &bind), &joint) in out.iter_mut().zip(inverse_binds).zip(joints) {
            if self.contains(joint) {
                *out = inward.map_or(*out, |inward| inward * *out) * bind;
            }
        }
        Ok(())
    }

    /// Copies [`Frame::matrices`] to the start of `out`, each as the four columns of a 4×4 matrix.
    pub fn write_columns(&self, out: &mut [[[f32; 4]; 4]]) -> Result {
        self.write_columns_in(std::iter::once(0..self.matrices().len()), out)
    }

    /// Like [`Frame::write_columns`], but writes only the [changed ranges](Frame::changed_ranges). To keep a buffer up
    /// to date, call this with the same buffer in every frame.
    pub fn write_changed_columns(&self, out: &mut [[[f32; 4]; 4]]) -> Result {
        self.write_columns_in(self.changed_ranges(), out)
    }

    fn write_columns_in(&self, ranges: impl Iterator<Item = Range<usize>>, out: &mut [[[f32; 4]; 4]]) -> Result {
        let matrices = self.matrices();
        require(out.len() >= matrices.len(), "the buffer for the columns", "at least as long as the frame's matrices")?;
        for range in ranges {
            write_columns(self.captured.settings.level, &matrices[range.clone()], &mut out[range]);
        }
        Ok(())
    }

    /// The parts of [`Frame::matrices`] that may differ from the last frame's, in order: all that a renderer need
    /// upload. They cover [`Frame::changed_nodes`] and the nodes that have gone, in whole groups of 16.
    pub fn changed_ranges(&self) -> impl Iterator<Item = Range<usize>> + use<'a> {
        let count = self.matrices().len();
        let ranges = self.painter.due().runs().map(move |blocks| blocks.start * LANES..count.min(blocks.end * LANES));
        ranges.filter(|range| !range.is_empty())
    }

    /// The view matrix of a camera, which looks along its −Z, for use with [`Frame::matrices`].
    pub fn view(&self, camera: NodeId) -> Option<Matrix> {
        Some(self.matrix(camera)?.view())
    }

    /// The previous frame's matrices, for motion vectors. `None` unless
    /// [`PoseBuffer::set_motion_vectors`](crate::PoseBuffer::set_motion_vectors) is on. They are relative to this
    /// frame's origin, and are moved along with any warp. A node that is new or was cut gets this frame's matrix.
    pub fn previous_matrices(&self) -> Option<&'a [Matrix]> {
        self.painter.previous_matrices()?.get(..self.captured.source.slots as usize)
    }

    /// The view matrix that goes with [`Frame::previous_matrices`].
    pub fn previous_view(&self, camera: NodeId) -> Option<Matrix> {
        Some(self.previous_matrices()?[self.captured.pairs.slot(camera)? as usize].view())
    }

    /// The point in the world that the matrices are relative to.
    pub fn origin(&self) -> [f64; 3] {
        self.captured.settings.origin.to_array()
    }

    /// Whether the node is drawn.
    pub fn contains(&self, node: NodeId) -> bool {
        self.captured.pairs.slot(node).is_some()
    }

    /// Every node that is drawn, in the order of [`NodeId::index`].
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> + use<'a> {
        let pairs = &self.captured.pairs;
        (0..self.captured.source.slots).filter_map(|slot| pairs.id(slot))
    }

    /// The nodes whose matrices may differ from the last frame's, in the order of [`NodeId::index`]: those that move,
    /// have just come to rest or are new, and their descendants. A host need copy only these to its own objects.
    pub fn changed_nodes(&self) -> impl Iterator<Item = NodeId> + use<'a> {
        let (captured, painter) = (self.captured, self.painter);
        let slots =
            painter.due().iter().flat_map(|block| (0..LANES as u32).map(move |lane| block * LANES as u32 + lane));
        let nodes = slots.filter_map(|slot| captured.pairs.id(slot));
        nodes.filter(move |node| painter.has_redrawn_all() || captured.is_restless(node.slot))
    }

    /// One node's drawn pose in the world, in double precision.
    pub fn pose(&self, node: NodeId) -> Option<RenderPose> {
        Some(RenderPose::of(&self.captured.pairs.drawn_world(self.captured.pairs.slot(node)?)))
    }

    /// One node's drawn pose in its parent's frame, for a renderer that composes the tree itself.
    pub fn local_pose(&self, node: NodeId) -> Option<RenderPose> {
        Some(RenderPose::of(&World::of_root(&self.captured.pairs.drawn(self.captured.pairs.slot(node)?))))
    }

    /// Fills `poses` with every node's drawn pose in the world, at its [`NodeId::index`]. They come from the kernel
    /// that fills the matrices, run in double precision.
    pub fn write_poses(&self, poses: &mut Vec<RenderPose>) {
        world_poses(&self.captured.batch(self.painter.due()), poses);
        poses.truncate(self.captured.source.slots as usize);
    }

    /// The two poses in the world that the node is drawn between: the previous step's and the current one's.
    pub fn step_poses(&self, node: NodeId) -> Option<[RenderPose; 2]> {
        let slot = self.captured.pairs.slot(node)?;
        Some([End::Previous, End::Current].map(|end| RenderPose::of(&self.captured.pairs.world(slot, end))))
    }

    /// Returns the blended value of a node's channel, or `None` if it has not been written.
    pub fn channel<T>(&self, node: NodeId, channel: Channel<T>) -> Option<T> {
        let slot = self.captured.pairs.slot(node)?;
        self.captured.channels.blended(slot, &channel, self.captured.pairs.alpha(slot))
    }

    /// The time at which this frame shows a [`Sender`]'s remotes, in seconds on the sender's clock. `None` until one of
    /// the sender's poses has been played. When the player fires, send this time for the server to look up in its
    /// [`History`](crate::History).
    pub fn sender_time(&self, sender: NodeId) -> Option<f64> {
        let slot = self.captured.pairs.slot(sender)?;
        let [_, span] = self.captured.channels.ends(slot, Sender::CHANNEL.name)?;
        Some(lerp(span.x, span.y, self.captured.pairs.alpha(slot)))
    }

    /// The nodes that were cut since the last frame, directly or with an ancestor. A renderer should drop motion blur
    /// and temporal history for them.
    pub fn cuts(&self) -> &'a [NodeId] {
        self.painter.cuts()
    }

    /// Whether the node is among [`Frame::cuts`].
    pub fn is_cut(&self, node: NodeId) -> bool {
        self.cuts().binary_search(&node).is_ok()
    }

    /// How far this frame is from the previous step to the current one. With interpolation off, nodes are drawn at
    /// their current pose whatever the alpha is.
    pub fn alpha(&self) -> Alpha {
        self.captured.settings.alpha
    }

    /// How many steps a [`Simulation`](crate::Simulation) has run since its last frame.
    pub fn steps(&self) -> u32 {
        self.report.steps
    }

    /// The simulation time that was dropped since the last frame, because too many steps were due. See
    /// [`Clock::max_steps`](crate::Clock::max_steps).
    pub fn dropped(&self) -> Duration {
        self.report.dropped
    }

    /// The writes that were refused for the first time since the last frame.
    pub fn conflicts(&self) -> &'a [Conflict] {
        &self.report.conflicts
    }

    /// What systems have returned as errors since the last frame, up to 1000 of them.
    pub fn errors(&self) -> &'a [Error] {
        &self.report.errors
    }
}
