//! What a stage sees of its node's turn, and what it can do in it.

use super::solid::AllSolids;
use super::{BoxIndex, ConstraintSystem, Lens, Phase, Target};
use crate::math::{IntoRotation, IntoVector, Transform, World, quaternion, rotation, vector};
use crate::scene::{LayerSet, Lender, NodeId, Offset, Poses, Scene, Solids};
use crate::time::Tick;
use glam::{DQuat, DVec3};

/// What a rig works among, beyond the scene.
#[derive(Clone, Copy, Default)]
pub(crate) struct Surroundings<'a> {
    /// Those that the game has lent.
    pub solids: Option<&'a dyn Solids>,
    /// Whether the game has solids that it has not lent this time.
    pub lacks_solids: bool,
    /// Where nodes are taken to be, if that is not where the scene has them.
    pub poses: Option<Poses<'a>>,
    /// The scene's solids at those poses.
    pub boxes: Option<&'a BoxIndex>,
}

impl Surroundings<'_> {
    /// The world transform of a node that is in the scene.
    #[inline]
    pub fn world(&self, scene: &Scene, node: NodeId) -> World {
        self.poses.map_or_else(|| scene.world(node.slot), |poses| poses(scene, node))
    }

    #[inline(always)]
    pub fn pose(&self, scene: &Scene, target: Target) -> Option<Transform> {
        match (target, self.poses) {
            (Target::None, _) => None,
            (Target::Point(point), _) => Some(Transform::at(point)),
            (Target::Node(node), _) if !scene.is_in_sight(node.slot) => None,
            (Target::Node(node), None) => scene.world_transform(node),
            (Target::Node(node), Some(poses)) => scene.contains(node).then(|| poses(scene, node).transform()),
        }
    }
}

/// What the stages have made of a node so far, in the world's frame.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Work {
    pub position: DVec3,
    pub rotation: DQuat,
    pub moved: bool,
    pub turned: bool,
    /// Whether it has been placed a fixed way from its target, along X and along Y, and not moved since.
    pub locked: [bool; 2],
    pub pivot: Option<(Target, DVec3)>,
    pub shake: Offset,
    /// Whether the picture is to be cut, and the node whose motion the step is then drawn with.
    pub cut: Option<Option<NodeId>>,
}

impl Work {
    /// Work that has not begun, on a node with the transform `local`.
    #[inline(always)]
    pub fn starting_from(local: &Transform, parent: Option<&World>) -> Self {
        let (position, rotation) = match parent {
            None => (local.position, local.rotation),
            Some(parent) => (parent.affine.transform_point3(local.position), parent.facing(local.rotation)),
        };
        Self { position, rotation, ..Self::default() }
    }

    /// `local`, with the parts that the stages have set.
    pub fn applied_to(&self, local: &Transform, parent: Option<&World>) -> Transform {
        let position = || parent.map_or(self.position, |parent| parent.local_point(self.position));
        let rotation = || parent.map_or(self.rotation, |parent| parent.local_facing(self.rotation));
        Transform {
            position: if self.moved { position() } else { local.position },
            rotation: if self.turned { rotation() } else { local.rotation },
            scale: local.scale,
        }
    }
}

/// Why the stages are running.
#[derive(Clone, Copy)]
pub(super) enum Purpose {
    /// For their effect, in this system.
    Real(ConstraintSystem),
    /// On clones, to see what they would do. It has the lens that they have set.
    Trial(Option<Lens>),
}

/// What a [`Stage`](crate::Stage) reads and writes while it runs on a node. Poses are in world space.
pub struct Rig<'a> {
    pub(super) scene: &'a mut Scene,
    pub(super) around: Surroundings<'a>,
    pub(super) purpose: Purpose,
    pub(super) node: NodeId,
    pub(super) parent: Option<&'a World>,
    pub(super) phase: Phase,
    pub(super) tick: Tick,
    pub(super) dt: f64,
    pub(super) cut: bool,
    pub(super) work: Work,
}

impl<'a> Rig<'a> {
    #[inline(always)]
    pub(super) fn new(
        scene: &'a mut Scene,
        around: Surroundings<'a>,
        purpose: Purpose,
        (node, parent): (NodeId, Option<&'a World>),
        tick: Tick,
    ) -> Self {
        let work = Work::starting_from(&scene.tree().transform(node.slot), parent);
        Self { scene, around, purpose, node, parent, phase: Phase::Place, tick, dt: tick.dt(), cut: false, work }
    }
}

impl Rig<'_> {
    /// The node that the stage is running on.
    pub fn node(&self) -> NodeId {
        self.node
    }

    /// The scene. Components of the running stage's own type may be absent from it.
    pub fn scene(&self) -> &Scene {
        self.scene
    }

    /// The phase that is running.
    pub fn phase(&self) -> Phase {
        self.phase
    }

    /// The time to advance by, in seconds. It is 0 during a cut, and in a [trial](crate::Stage::apply).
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

    /// Like [`Rig::pose_of`], but with the rotation of the camera's view. The two rotations differ under a mirrored or
    /// stretched parent.
    pub fn view_of(&self, camera: NodeId) -> Option<Transform> {
        let pose = self.pose_of(camera)?;
        let Some(parent) = self.scene.parent(camera) else { return Some(pose) };
        let parent = self.around.world(self.scene, parent);
        Some(Transform { rotation: parent.facing(parent.local_rotation(pose.rotation)), ..pose })
    }

    /// Returns another node's shake as `[offset, turn]`, in the form that [`Rig::add_shake`] takes.
    pub fn shake_of(&self, node: NodeId) -> [[f64; 3]; 2] {
        // A drawn pose has its shake in it already.
        let counts = self.around.poses.is_none() && self.pose_of(node).is_some();
        let shake = self.scene.offsets().get(node.slot).filter(|_| counts).copied().unwrap_or_default();
        let parent = counts.then(|| self.scene.parent_world(node.slot)).flatten();
        let offset = parent.map_or(shake.position, |parent| parent.affine.transform_vector3(shake.position));
        [offset.to_array(), shake.turn.to_array()]
    }

    /// The node's position and rotation before any of its stages ran. A spring or a turn limit starts from here.
    pub fn last_pose(&self) -> Transform {
        let Work { position, rotation, .. } =
            Work::starting_from(&self.scene.tree().transform(self.node.slot), self.parent);
        Transform { position, rotation, ..Transform::IDENTITY }
    }

    /// The node's world position, as the stages so far have set it.
    #[inline]
    pub fn position(&self) -> [f64; 3] {
        self.work.position.to_array()
    }

    /// The node's world rotation, as the stages so far have set it.
    #[inline]
    pub fn rotation(&self) -> [f64; 4] {
        self.work.rotation.to_array()
    }

    /// Moves the node.
    #[inline]
    pub fn set_position(&mut self, position: impl IntoVector) {
        self.place(vector(position));
    }

    /// Turns the node.
    pub fn set_rotation(&mut self, rotation: impl IntoRotation) {
        // One that has no length is kept, to be refused when it is written.
        let given = quaternion(rotation);
        self.turn(rotation::unit(given).unwrap_or(given));
    }

    /// Adds to the node's shake. `offset` is in metres along the world's axes, and `turn` is in radians about the
    /// node's own axes.
    pub fn add_shake(&mut self, offset: impl IntoVector, turn: impl IntoVector) {
        self.work.shake.position += vector(offset);
        self.work.shake.turn += vector(turn);
    }

    /// The node's lens so far, or the default one.
    pub fn lens(&self) -> Lens {
        match self.purpose {
            Purpose::Trial(Some(lens)) => lens,
            _ => self.scene.get(self.node).copied().unwrap_or_default(),
        }
    }

    /// Sets the node's lens. An invalid lens is ignored.
    pub fn set_lens(&mut self, lens: Lens) {
        match &mut self.purpose {
            Purpose::Real(_) => _ = self.scene.attach(self.node, lens),
            Purpose::Trial(tried) => *tried = Some(lens),
        }
    }

    /// The target that the node has been placed on, and the point that [`Avoid`](crate::Avoid) pulls it towards.
    /// A stage that has a target and moves its node in [`Phase::Place`] sets the pivot to that target.
    pub fn pivot(&self) -> Option<(Target, [f64; 3])> {
        self.work.pivot.map(|(target, point)| (target, point.to_array()))
    }

    /// Sets the [pivot](Rig::pivot). With [`Target::None`] there is none.
    #[inline]
    pub fn set_pivot(&mut self, target: impl Into<Target>, point: impl IntoVector) {
        self.work.pivot = Some((target.into(), vector(point)));
    }

    /// How far a ball can go from `from` along the unit vector `direction` before it touches a solid, if that is at
    /// most `reach`. The solids of the node and of its pivot's target are left out.
    pub fn cast(&self, from: impl IntoVector, radius: f64, direction: impl IntoVector, reach: f64) -> Option<f64> {
        self.solids().cast(vector(from), radius, vector(direction), reach)
    }

    /// Whether a ball overlaps one of the solids that [`Rig::cast`] would stop at.
    pub fn overlaps(&self, centre: impl IntoVector, radius: f64) -> bool {
        self.solids().overlaps(vector(centre), radius)
    }

    /// Cuts the node, and the rigs that follow it. If `like` is given, this step is drawn with that node's motion.
    /// Otherwise the node is drawn at its new pose until the next step.
    pub fn cut(&mut self, like: Option<NodeId>) {
        self.work.cut = Some(like);
    }

    /// Adds a node to the running constraint system. The node's rigs run later in this pass.
    pub fn track(&mut self, node: NodeId) -> crate::Result {
        self.system_for(node)?.track(self.scene, node)
    }

    /// Removes a node from the running constraint system, and returns whether it was tracked. If the node's rigs have
    /// not run yet in this pass, they are skipped.
    pub fn untrack(&mut self, node: NodeId) -> crate::Result<bool> {
        self.system_for(node)?.untrack(self.scene, node)
    }

    fn system_for(&self, node: NodeId) -> crate::Result<ConstraintSystem> {
        let Purpose::Real(system) = self.purpose else {
            return Err(crate::Error::Unavailable("a trial of a stage cannot change which nodes are tracked."));
        };
        let (scene, changer) = (&*self.scene, self.node);
        scene.refuse_dependence(scene.realm(node.slot), |test| test(changer), &|| scene.label(node))?;
        Ok(system)
    }

    pub(super) fn solids(&self) -> AllSolids<'_> {
        let target = self.work.pivot.and_then(|(target, _)| target.node());
        AllSolids { scene: self.scene, around: self.around, camera: self.node, target, mask: LayerSet::ALL }
    }

    /// [`Rig::set_position`], in the crate's own vector type.
    #[inline]
    pub(super) fn place(&mut self, position: DVec3) {
        let work = &mut self.work;
        work.locked =
            [work.locked[0] && position.x == work.position.x, work.locked[1] && position.y == work.position.y];
        work.position = position;
        work.moved = true;
    }

    /// [`Rig::set_rotation`], for a unit quaternion.
    #[inline]
    pub(super) fn turn(&mut self, rotation: DQuat) {
        self.work.rotation = rotation;
        self.work.turned = true;
    }

    /// The position so far, in the crate's own vector type.
    #[inline]
    pub(super) fn at(&self) -> DVec3 {
        self.work.position
    }

    /// The rotation so far, in the crate's own quaternion type.
    #[inline]
    pub(super) fn facing(&self) -> DQuat {
        self.work.rotation
    }

    /// The rotation of [`Rig::last_pose`], which costs nothing until a stage has turned the node.
    #[inline]
    pub(super) fn last_facing(&self) -> DQuat {
        if self.work.turned { self.last_pose().rotation } else { self.work.rotation }
    }

    /// The position of [`Rig::last_pose`].
    #[inline]
    pub(super) fn last_at(&self) -> DVec3 {
        let local = self.scene.tree().transform(self.node.slot).position;
        self.parent.map_or(local, |parent| parent.affine.transform_point3(local))
    }
}

impl Lender for Rig<'_> {
    #[inline(always)]
    fn scene_to_lend_from(&mut self) -> &mut Scene {
        self.scene
    }
}

impl std::fmt::Debug for Rig<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Rig").field("node", &self.node).field("phase", &self.phase).finish_non_exhaustive()
    }
}
