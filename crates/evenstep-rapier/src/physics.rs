//! A rapier world as a resource of the scene, and the system that steps it.

mod fields;
mod hashed;
mod ledger;
mod saved;

use crate::owners::Owners;
use crate::stepping::{Ties, advance};
use crate::{Body, Vehicle, sets};
use evenstep::{
    Authority, Ball, Error, NodeId, Priority, Resource, Result, Scene, Shift, Solids, StateWriter, Step, System,
};
use ledger::Ledger;
use rapier3d_f64::prelude::*;
use saved::SavedBody;
use std::sync::{Mutex, OnceLock, PoisonError};

/// A rapier world as part of the scene's state. Its colliders are solids for cameras, a warp of the whole scene
/// moves all of it, and a body is removed from it at the next step when its node goes or loses its [`Body`].
///
/// Rapier cannot save a joint's removal until it has stepped, so bytes are refused between the two. Snapshots in
/// memory have no such limit.
pub struct Physics {
    world: PhysicsWorld,
    owners: Owners,
    owners_digest: OnceLock<u64>,
    ledger: Mutex<Ledger>,
    /// The impulse joints that rapier's last step had, in the order of their handles.
    stepped_joints: Vec<ImpulseJointHandle>,
    /// Whether the world has been warped since that step.
    is_warped: bool,
    /// The bodies of a saved world whose own bytes are from another version of rapier.
    unread: Option<Vec<SavedBody>>,
}

impl Physics {
    /// Takes over a world.
    pub fn new(world: PhysicsWorld) -> Self {
        Self {
            world,
            owners: Owners::default(),
            owners_digest: OnceLock::new(),
            ledger: Mutex::default(),
            stepped_joints: Vec::new(),
            is_warped: false,
            unread: None,
        }
    }

    /// The world.
    pub fn world(&self) -> &PhysicsWorld {
        &self.world
    }

    /// The world, to add bodies and apply forces. To move a body that has a node, teleport the node.
    pub fn world_mut(&mut self) -> &mut PhysicsWorld {
        self.ledger.get_mut().unwrap_or_else(PoisonError::into_inner).note_sets(&self.world);
        &mut self.world
    }

    /// The node that a body had in the last step, or has been given since.
    pub fn node_of(&self, body: RigidBodyHandle) -> Option<NodeId> {
        self.owners.node(body)
    }

    /// Whether the world has this body, as this node's.
    pub(crate) fn is_tied(&self, node: NodeId, body: RigidBodyHandle) -> bool {
        self.owners.node(body) == Some(node) && self.world.bodies.contains(body)
    }

    pub(crate) fn owners_mut(&mut self) -> &mut Owners {
        self.owners_digest.take();
        &mut self.owners
    }

    fn step(&mut self, scene: &mut Scene, dt: f64) -> Result {
        let owners = Owners::of_shared(scene, &self.owners);
        if owners != self.owners {
            for (body, _) in std::mem::replace(self.owners_mut(), owners).0 {
                if self.owners.node(body).is_none() {
                    self.world.remove_body(body);
                }
            }
        }
        let ledger = self.ledger.get_mut().unwrap_or_else(PoisonError::into_inner);
        let outcome = advance(&mut self.world, scene, Ties(Some(&self.owners)), dt, |world| {
            ledger.note_changes(world);
            world.step();
            ledger.note_step();
        });
        self.note_joints(&[]);
        self.is_warped = false;
        outcome
    }

    /// Notes that rapier has stepped with every joint that it has, but for `new`.
    fn note_joints(&mut self, new: &[ImpulseJointHandle]) {
        self.stepped_joints.clear();
        let joints = self.world.impulse_joints.iter().map(|(handle, _)| handle);
        self.stepped_joints.extend(joints.filter(|joint| !new.contains(joint)));
        self.stepped_joints.sort_unstable_by_key(|joint| joint.into_raw_parts());
    }
}

impl Clone for Physics {
    fn clone(&self) -> Self {
        let mut copy = Self::new(PhysicsWorld::new());
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        macro_rules! copy {
            ($($field:ident),+) => { $(self.world.$field.clone_from(&source.world.$field);)+ };
        }
        copy!(gravity, integration_parameters, islands, broad_phase, narrow_phase, bodies, colliders);
        copy!(impulse_joints, multibody_joints, soft_bodies);
        // These three cache joints and fixed colliders of the world that has just been replaced.
        self.world.physics_pipeline = PhysicsPipeline::new();
        self.world.collision_pipeline = CollisionPipeline::new();
        self.world.ccd_solver = CCDSolver::new();
        self.stepped_joints.clone_from(&source.stepped_joints);
        self.is_warped = source.is_warped;
        self.owners.0.clone_from(&source.owners.0);
        self.owners_digest.clone_from(&source.owners_digest);
        self.unread.clone_from(&source.unread);
        let mut ledger = source.ledger();
        ledger.note_changes(&source.world);
        self.ledger().copy_for(&ledger, &self.world);
    }
}

impl std::fmt::Debug for Physics {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Physics").field("bodies", &self.world.bodies.len()).finish_non_exhaustive()
    }
}

impl Resource for Physics {
    const NAME: &'static str = "physics";
    const VERSION: &'static str = rapier3d_f64::VERSION;

    fn on_insert(&mut self, scene: &Scene) {
        for (body, node) in Owners::of_shared(scene, &self.owners).0 {
            self.owners_mut().insert(body, node);
        }
    }

    fn on_warp(&mut self, shift: &Shift) {
        self.is_warped = true;
        sets::warp_world(&mut self.world, shift, |body| self.owners.node(body).is_some());
    }

    fn add_to_hash(&self, state: &mut StateWriter) {
        state.add(Self::NAME, &hashed::Hashed(self));
    }

    fn check_savable(&self) -> Result {
        if self.stepped_joints.iter().all(|&joint| self.world.impulse_joints.contains(joint)) {
            return Ok(());
        }
        Err(Error::Unavailable("a physics world cannot be saved between the removal of a joint and its next step."))
    }

    fn on_load(&mut self, current: &Self) {
        if let Some(bodies) = self.unread.take() {
            self.world = saved::with_bodies(current, &bodies);
        }
    }

    fn solids(&self) -> Option<&dyn Solids> {
        Some(self)
    }
}

impl Solids for Physics {
    fn cast(&self, ball: &Ball<'_>, direction: [f64; 3], reach: f64) -> Option<f64> {
        self.owners.cast(&self.world, ball, direction, reach)
    }

    fn overlaps(&self, ball: &Ball<'_>) -> bool {
        self.owners.overlaps(&self.world, ball)
    }
}

/// Steps the scene's [`Physics`] resource, at [`Priority::PHYSICS`].
#[derive(Clone, Copy, Debug, Default)]
pub struct PhysicsSystem;

impl<I> System<I> for PhysicsSystem {
    fn priority(&self) -> Priority {
        Priority::PHYSICS
    }

    fn authority(&self) -> Authority {
        Authority::Physics
    }

    fn initialize(&self, scene: &mut Scene) -> Result {
        scene.register::<Body>()?;
        scene.register::<Vehicle>()?;
        scene.register_resource::<Physics>()
    }

    fn run(&self, step: &mut Step<'_, I>) -> Result {
        let dt = step.dt();
        step.with_resource(|physics: &mut Physics, scene| physics.step(scene, dt))
    }
}
