use super::{ConstraintSystem, Lens, Phase, Target};
use crate::math::{IntoRotation, IntoVector, Transform, World, quaternion, rotation, vector};
use crate::scene::{NodeId, Offset, Scene, Solids};
use crate::time::Tick;
use glam::{DQuat, DVec2, DVec3};

/// What a rig works among, beyond the scene.
#[derive(Clone, Copy, Default)]
pub(crate) struct Surroundings<'a> {
    /// Those that the game has lent.
    pub solids: Option<&'a dyn Solids>,
    /// Where nodes are drawn, for work that is done in a frame.
    pub drawn: Option<&'a dyn Fn(NodeId) -> Option<World>>,
}

impl Surroundings<'_> {
    #[inline(always)]
    pub fn pose(&self, scene: &Scene, target: Target) -> Option<Transform> {
        match target {
            Target::None => None,
            Target::Point(point) => Some(Transform::at(point)),
            Target::Node(node) => match self.drawn.and_then(|drawn| drawn(node)) {
                Some(world) => scene.contains(node).then(|| world.transform()),
                None => scene.world_transform(node),
            },
        }
    }
}

/// The point that a placed node looks from the far end of, and whose it is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pivot {
    pub point: DVec3,
    pub target: Target,
}

/// What the stages have made of a node so far, in the world's frame.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Work {
    pub position: DVec3,
    pub rotation: DQuat,
    pub moved: bool,
    pub turned: bool,
    pub pivot: Option<Pivot>,
    pub shake: Offset,
    /// The node that the picture is to cut to.
    pub cut_to: Option<NodeId>,
    /// Whether the picture starts here, as it does at a first capture.
    pub begins: bool,
}

/// A frame in which a camera is drawn with look input that no step has had yet.
#[derive(Clone, Copy, Debug)]
pub struct Redraw {
    pub(crate) alpha: f64,
    pub(crate) pending: DVec2,
    /// Where the camera would be drawn without it.
    pub(crate) blended: Transform,
}

impl Redraw {
    /// For a stage whose place owes nothing to the look input. The blend has the later stages' work in it already.
    pub(super) fn keep_position(&self, rig: &mut Rig<'_>) {
        (rig.work.position, rig.work.moved, rig.work.pivot) = (self.blended.position, false, None);
    }

    /// For an aim that lags: it is as far off `point` from the new position as it was from the blended one.
    pub(super) fn keep_aim(&self, rig: &mut Rig<'_>, point: DVec3, up: DVec3) {
        let [was, now] =
            [self.blended.position, rig.work.position].map(|eye| rotation::aim(eye, point, up, self.blended.rotation));
        rig.work.rotation = now * was.conjugate() * self.blended.rotation;
        (rig.work.moved, rig.work.turned) = (false, false);
    }
}

/// A node's turn in the constraint pass, as a [`Stage`](crate::Stage) sees it. Poses are in the world's frame.
pub struct Rig<'a> {
    pub(super) scene: &'a mut Scene,
    pub(super) around: Surroundings<'a>,
    /// `None` in a [`Redraw`], which must change no state.
    pub(super) system: Option<ConstraintSystem>,
    pub(super) node: NodeId,
    pub(super) phase: Phase,
    pub(super) tick: Tick,
    pub(super) dt: f64,
    pub(super) cut: bool,
    pub(super) work: Work,
}

impl Rig<'_> {
    /// The node whose turn it is.
    pub fn node(&self) -> NodeId {
        self.node
    }

    /// The scene. Components of the running stage's own type are absent from it.
    pub fn scene(&self) -> &Scene {
        self.scene
    }

    /// The phase that is running.
    pub fn phase(&self) -> Phase {
        self.phase
    }

    /// The seconds to advance by. It is 0 in a cut, and when a frame shows look input.
    #[inline]
    pub fn dt(&self) -> f64 {
        self.dt
    }

    /// Whether the node is being cut, so that the stage is to go straight to its goal.
    #[inline]
    pub fn is_cut(&self) -> bool {
        self.cut
    }

    /// A target's pose, with no shake in it.
    #[inline(always)]
    pub fn pose_of(&self, target: impl Into<Target>) -> Option<Transform> {
        self.around.pose(self.scene, target.into())
    }

    /// The node's position so far.
    pub fn position(&self) -> [f64; 3] {
        self.work.position.to_array()
    }

    /// The node's rotation so far.
    pub fn rotation(&self) -> [f64; 4] {
        self.work.rotation.to_array()
    }

    /// Moves the node.
    pub fn set_position(&mut self, position: impl IntoVector) {
        self.place(vector(position));
    }

    /// Turns the node.
    pub fn set_rotation(&mut self, rotation: impl IntoRotation) {
        // One that has no length is kept, to be refused when it is written.
        let given = quaternion(rotation);
        self.turn(rotation::unit(given).unwrap_or(given));
    }

    /// Adds to the node's shake: an offset in the world's axes, and a turn in its own.
    pub fn add_shake(&mut self, offset: impl IntoVector, turn: impl IntoVector) {
        self.work.shake.position += vector(offset);
        self.work.shake.turn += vector(turn);
    }

    /// Adds a node to the running system. It has its turn in this pass.
    pub fn track(&mut self, node: NodeId) -> crate::Result {
        self.running()?.track(self.scene, node)
    }

    /// Removes a node from the running system. If it has not had its turn, it gets none.
    pub fn untrack(&mut self, node: NodeId) -> crate::Result<bool> {
        self.running()?.untrack(self.scene, node)
    }

    fn running(&self) -> crate::Result<ConstraintSystem> {
        self.system.ok_or(crate::Error::Unavailable("a frame cannot change which nodes are tracked."))
    }

    #[inline]
    pub(super) fn place(&mut self, position: DVec3) {
        (self.work.position, self.work.moved) = (position, true);
    }

    #[inline]
    pub(super) fn turn(&mut self, rotation: DQuat) {
        (self.work.rotation, self.work.turned) = (rotation, true);
    }

    pub(super) fn lens(&self) -> Lens {
        self.scene.get(self.node).copied().unwrap_or_default()
    }

    /// A lens that is not valid is left out, as a pose would be.
    pub(super) fn set_lens(&mut self, lens: Lens) {
        _ = self.scene.attach(self.node, lens);
    }
}

impl std::fmt::Debug for Rig<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Rig").field("node", &self.node).field("phase", &self.phase).finish_non_exhaustive()
    }
}
