//! The component that ties a node to a rigid body, and how it makes the body do as the scene says.

use crate::Physics;
use crate::bridge::sets::{Sets, pose_of, turn_forces};
use crate::bridge::{Parts, finite, require};
use crate::rapier::prelude::*;
use crate::space::{Spin, rotation, spin, turned_spin, users_spin, vector, wide_spin, wide_vector};
use evenstep::{Authority, Component, Error, Jump, NodeId, Result, Scene};
use serde::{Deserialize, Serialize};

/// Ties a node to a rigid body. The body is put where the node is, and follows its teleports, warps and corrections.
///
/// Under [`Authority::Physics`] the body moves the node. Under any other authority the node moves the body. A fixed or
/// kinematic body then simply follows. A dynamic body is held on its node and reported as a conflict, and resumes with
/// its old velocity when physics gets the authority back. A kinematic body with no target or velocity of its own moves
/// with its node's parent.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Body {
    pub(crate) handle: RigidBodyHandle,
    /// As of the last step. They are here so that a difference in them is named by its node.
    velocity: [f64; 3],
    angular_velocity: [f64; 3],
    /// Set while the body has a jump to follow. It holds the turn that warps have given its velocities.
    jump: Option<[f64; 4]>,
    /// If the jumps were all warps, the move that comes after that turn. If not, the body is put on its node.
    #[serde(default)]
    shift: Option<[f64; 3]>,
    /// The type that it had, while it is held on its node.
    frozen: Option<RigidBodyType>,
    /// Whether it goes along with its node's parent in this step.
    #[serde(default)]
    carried: bool,
    /// The last hand that held it.
    #[serde(default)]
    pub(crate) grip: Option<Grip>,
    /// The linear velocity that it is to get, with no spin, when it next catches up with its node.
    #[serde(default)]
    launch: Option<[f64; 3]>,
    /// Whether its next teleport stops it.
    #[serde(default)]
    pub(crate) stops_at_cut: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Grip {
    pub hand: NodeId,
    /// The parent that the node had before, and gets back.
    pub home: Option<NodeId>,
    pub is_closed: bool,
    /// Whether the body has been taken out of the world's collisions for it.
    pub has_disabled_body: bool,
}

const UNTURNED: [f64; 4] = [0.0, 0.0, 0.0, 1.0];

/// Which of a body and its node moves the other in a step.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Leader {
    Body,
    Node,
    /// The body would, but it is at rest, and the node's parent may take it along.
    Parent,
}

impl Body {
    /// Creates a component for the rigid body with this handle in the physics world.
    pub fn new(handle: RigidBodyHandle) -> Self {
        let still = [0.0; 3];
        Self {
            handle,
            velocity: still,
            angular_velocity: still,
            jump: Some(UNTURNED),
            shift: None,
            frozen: None,
            carried: false,
            grip: None,
            launch: None,
            stops_at_cut: false,
        }
    }

    /// The body's handle.
    pub fn handle(&self) -> RigidBodyHandle {
        self.handle
    }

    /// The world velocity of the body's centre of mass after the last step, in m/s.
    pub fn velocity(&self) -> Parts {
        vector(self.velocity).to_array()
    }

    /// The body's angular velocity in the world after the last step, in radians a second.
    pub fn angular_velocity(&self) -> Spin {
        users_spin(self.angular_velocity)
    }

    /// The node that [holds](crate::Bodies::hold) this body, if any.
    pub fn held_by(&self) -> Option<NodeId> {
        self.grip.filter(|grip| grip.is_closed).map(|grip| grip.hand)
    }

    pub(crate) fn with_grip(self, grip: Grip) -> Self {
        Self { grip: Some(grip), ..self }
    }

    pub(crate) fn with_launch(self, velocity: [f64; 3]) -> Self {
        Self { launch: Some(velocity), ..self }
    }

    /// The error for a handle that is of no body.
    pub(crate) fn missing() -> Error {
        Error::invalid("a Body's handle", "that of a body in the physics world")
    }

    pub(crate) fn is_frozen(&self) -> bool {
        self.frozen.is_some()
    }

    /// Whether the node has moved since the body was pushed, or may have, so that the body's pose is out of date.
    pub(crate) fn is_behind_node(&self) -> bool {
        self.jump.is_some() || self.carried
    }

    /// The type that the game gave `body`.
    pub(crate) fn own_type(&self, body: &RigidBody) -> RigidBodyType {
        self.frozen.unwrap_or(body.body_type())
    }

    pub(crate) fn note_velocities(&mut self, body: &RigidBody) {
        self.set_velocities(body.linvel(), body.angvel());
    }

    pub(crate) fn set_velocities(&mut self, linear: Vector, angular: AngVector) {
        self.velocity = wide_vector(linear);
        self.angular_velocity = wide_spin(angular);
    }

    /// Whether [`Body::push`] would do nothing. Asking rapier for a body to change has a cost of its own.
    pub(crate) fn is_settled(&self, body: &RigidBody, pose: &Pose, leader: Leader) -> bool {
        let is_in_place = if body.is_fixed() {
            body.position() == pose && [self.velocity, self.angular_velocity] == [[0.0; 3]; 2]
        } else {
            leader == Leader::Body
        };
        is_in_place && !self.is_behind_node() && !self.is_frozen() && self.launch.is_none()
    }

    /// Before a step: makes the body, which must be in `sets`, do as the scene says. Returns whether it jumped.
    pub(crate) fn push(&mut self, sets: &mut Sets<'_>, pose: Pose, leader: Leader) -> bool {
        if leader == Leader::Node {
            self.freeze(sets);
        }
        let has_jumped = self.jump.is_some();
        self.catch_up(sets, pose, leader != Leader::Node);
        (self.jump, self.carried) = (None, leader == Leader::Parent);

        let body = &mut sets.bodies[self.handle];
        if body.is_fixed() || self.carried {
            self.note_velocities(body);
        }
        if leader == Leader::Body && !body.is_fixed() || body.is_dynamic() || *body.next_position() == pose {
            return has_jumped;
        }
        // A body that is disabled would never reach a target.
        if body.body_type() == RigidBodyType::KinematicPositionBased && body.is_enabled() {
            body.set_next_kinematic_position(pose);
            return has_jumped;
        }
        body.set_position(pose, true);
        true
    }

    /// Holds a body on its node that would otherwise move by itself.
    fn freeze(&mut self, sets: &mut Sets<'_>) {
        let is_placed_by_joint = sets.is_inner_link(self.handle);
        let body = &mut sets.bodies[self.handle];
        if !is_placed_by_joint && (body.is_dynamic() || body.body_type() == RigidBodyType::KinematicVelocityBased) {
            self.note_velocities(body);
            self.frozen = Some(body.body_type());
            body.set_body_type(RigidBodyType::KinematicPositionBased, true);
        }
    }

    /// Gives the body the jumps that its node has had, and lets it go if it is held and now `leads`.
    fn catch_up(&mut self, sets: &mut Sets<'_>, pose: Pose, leads: bool) {
        if let Some(turn) = self.jump.map(rotation) {
            let shift = self.shift.take().map(|by| Pose::from_parts(vector(by), turn));
            // One that is put on its node is put there again in the step, in case the node is written first.
            self.jump = shift.is_none().then_some(UNTURNED);
            let warped = shift.map(|shift| shift * sets.bodies[self.handle].position());
            let landing =
                warped.map_or(pose, |warped| Pose::from_parts(warped.translation, warped.rotation.normalize()));
            sets.jump(self.handle, landing, turn, true);
            if self.is_frozen() {
                turn_forces(&mut sets.bodies[self.handle], turn);
                self.set_velocities(turn * vector(self.velocity), turned_spin(turn, spin(self.angular_velocity)));
            } else {
                self.note_velocities(&sets.bodies[self.handle]);
            }
        }
        let body = &mut sets.bodies[self.handle];
        if let Some(launch) = self.launch.take() {
            self.set_velocities(vector(launch), AngVector::default());
            body.set_linvel(vector(launch), true);
            body.set_angvel(AngVector::default(), true);
        }
        if let Some(grip) = &mut self.grip {
            // A body that is given back to physics in any way is no longer held.
            grip.is_closed &= !leads;
            if grip.has_disabled_body != grip.is_closed {
                grip.has_disabled_body = grip.is_closed;
                body.set_enabled(!grip.is_closed);
            }
        }
        if let Some(kind) = self.frozen.take_if(|_| leads) {
            body.set_body_type(kind, true);
            body.set_position(pose, true);
            body.set_linvel(vector(self.velocity), true);
            body.set_angvel(spin(self.angular_velocity), true);
            // Until the step, the node may yet be written as the authority that it had.
            self.jump = Some(UNTURNED);
        }
    }

    /// Does [`Body::catch_up`] at once for a body of the scene's [`Physics`], so that what the game does to the body
    /// next is done in its new place. A world that the game keeps is out of reach until its step.
    pub(crate) fn settle(scene: &mut Scene, node: NodeId) {
        let (Some(&(mut tie)), Some(pose)) = (scene.get::<Self>(node), scene.world_transform(node)) else { return };
        if !scene.resource::<Physics>().is_some_and(|physics| physics.is_tied(node, tie.handle)) {
            return;
        }
        let leads = owns_node(scene, node);
        if let Some(physics) = scene.resource_mut::<Physics>() {
            tie.catch_up(&mut Sets::of(physics.world_mut()), pose_of(&pose), leads);
            crate::bridge::sets::refresh_queries_of(physics.world_mut(), tie.handle);
        }
        tie.store(scene, node);
    }

    pub(crate) fn store(self, scene: &mut Scene, node: NodeId) {
        if let Some(stored) = scene.get_mut(node) {
            *stored = self;
        }
    }
}

/// Whether physics is to move the node.
pub(crate) fn owns_node(scene: &Scene, node: NodeId) -> bool {
    scene.is_enabled(node) && scene.authority(node) == Some(Authority::Physics)
}

impl Component for Body {
    const NAME: &'static str = "body";
    const AUTHORITY: Option<Authority> = Some(Authority::Physics);

    fn validate(&self) -> Result {
        let is_unit = |turn: [f64; 4]| (turn.iter().map(|part| part * part).sum::<f64>() - 1.0).abs() < 1e-6;
        require(self.jump.is_none_or(is_unit), "a body's turn", "a unit quaternion")?;
        finite(self.shift.unwrap_or_default(), "a body's warp")?;
        finite(self.launch.unwrap_or_default(), "a body's velocity")
    }

    /// A despawn or a warp may come before the body's first step.
    fn on_attach(scene: &mut Scene, node: NodeId) {
        let Some(handle) = scene.get(node).map(Self::handle).filter(|_| !scene.is_local(node)) else { return };
        if let Some(physics) = scene.resource_mut::<Physics>() {
            physics.owners_mut().insert(handle, node);
        }
        Self::settle(scene, node);
    }

    fn on_cut(&mut self, _: &Jump) {
        self.jump.get_or_insert(UNTURNED);
        self.shift = None;
        if std::mem::take(&mut self.stops_at_cut) {
            self.launch = Some([0.0; 3]);
        }
    }

    fn on_warp(&mut self, jump: &Jump) {
        let (world, so_far) = (jump.world(), if self.jump.is_none() { Some([0.0; 3]) } else { self.shift });
        // A warp by nothing asks for the node to be read again.
        let is_nothing = world.point([0.0; 3]) == [0.0; 3] && world.rotation(UNTURNED) == UNTURNED;
        self.shift = so_far.filter(|_| !is_nothing).map(|by| world.point(by));
        self.jump = Some(world.rotation(self.jump.unwrap_or(UNTURNED)));
        self.launch = self.launch.map(|velocity| world.axis(velocity));
    }

    fn after_jump(scene: &mut Scene, node: NodeId) {
        Self::settle(scene, node);
    }

    fn after_handover(scene: &mut Scene, node: NodeId) {
        if scene.get(node).is_some_and(Self::is_frozen) {
            Self::settle(scene, node);
        }
    }
}
