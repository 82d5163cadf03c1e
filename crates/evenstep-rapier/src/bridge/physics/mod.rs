//! A rapier world as a resource of the scene.

mod fields;
mod hashed;
mod ledger;
mod make;
mod rebuilt;
mod saved;
mod system;

pub use system::PhysicsSystem;

use crate::bridge::owners::Owners;
use crate::bridge::sets;
use crate::bridge::stepping::{Plan, Ties, advance};
use crate::rapier::prelude::*;
use crate::{Body, Collisions, Hooks};
use evenstep::{Ball, Error, NodeId, Resource, Result, Scene, Shift, Solids, StateWriter, UntrustedSave};
use ledger::Ledger;
use saved::{Checkable, SavedBody};
use std::sync::{Mutex, OnceLock, PoisonError};

/// A rapier world as part of the scene's state. Its colliders are solids for cameras, a warp of the whole scene
/// moves all of it, and a body is removed from it at the next step when its node goes or loses its [`Body`].
///
/// Rapier cannot save a joint's removal until it has stepped, so saving to bytes fails between the removal and the next
/// step. Snapshots in memory have no such limit.
///
/// Rapier cannot check its own bytes, and may panic or hang on wrong ones, so they are trusted. Load a stranger's save
/// with [`LoadOptions::untrusted`](evenstep::LoadOptions::untrusted), which does not read them.
pub struct Physics {
    world: PhysicsWorld,
    owners: Owners,
    owners_digest: OnceLock<u64>,
    collisions: Collisions,
    ledger: Mutex<Ledger>,
    /// The impulse joints that rapier's last step had, in the order of their handles.
    stepped_joints: Vec<ImpulseJointHandle>,
    /// Whether the world has been warped since that step.
    is_warped: bool,
    /// The bodies of a saved world whose own bytes are from another version of rapier.
    unread: Option<Vec<SavedBody>>,
    /// The new handles of bodies that a load has made anew, until their nodes have been told. One that it has left
    /// out has an invalid handle.
    renamed: Vec<(NodeId, RigidBodyHandle)>,
}

impl Physics {
    /// Creates the resource from a rapier world.
    pub fn new(world: PhysicsWorld) -> Self {
        Self {
            world,
            owners: Owners::default(),
            owners_digest: OnceLock::new(),
            ledger: Mutex::default(),
            stepped_joints: Vec::new(),
            is_warped: false,
            unread: None,
            collisions: Collisions::default(),
            renamed: Vec::new(),
        }
    }

    /// The rapier world.
    pub fn world(&self) -> &PhysicsWorld {
        &self.world
    }

    /// Returns the rapier world mutably, to add bodies and apply forces. To move a body that has a node, teleport the
    /// node.
    pub fn world_mut(&mut self) -> &mut PhysicsWorld {
        self.ledger.get_mut().unwrap_or_else(PoisonError::into_inner).note_sets(&self.world);
        &mut self.world
    }

    /// The node that a body had in the last step, or has been given since.
    pub fn node_of(&self, body: RigidBodyHandle) -> Option<NodeId> {
        self.owners.node(body)
    }

    /// The events of the last step, and what is touching.
    pub fn collisions(&self) -> &Collisions {
        &self.collisions
    }

    pub(crate) fn owners(&self) -> &Owners {
        &self.owners
    }

    /// Whether the world has this body, as this node's.
    pub(crate) fn is_tied(&self, node: NodeId, body: RigidBodyHandle) -> bool {
        self.owners.node(body) == Some(node) && self.world.bodies.contains(body)
    }

    pub(crate) fn owners_mut(&mut self) -> &mut Owners {
        self.owners_digest.take();
        &mut self.owners
    }

    fn step(&mut self, scene: &mut Scene, dt: f64, is_rerun: bool, hooks: &dyn Hooks) -> Result {
        let owners = Owners::of_shared(scene, &self.owners);
        if owners != self.owners {
            for (body, _) in std::mem::replace(self.owners_mut(), owners).0 {
                if self.owners.node(body).is_none() {
                    self.world.remove_body(body);
                }
            }
        }
        let ledger = self.ledger.get_mut().unwrap_or_else(PoisonError::into_inner);
        let plan = Plan { dt, is_rerun, hooks, owners: &self.owners, ties: Ties(Some(&self.owners)) };
        let outcome = advance(&mut self.world, scene, plan, &mut self.collisions, |world, hooks, events| {
            ledger.note_changes(world);
            world.step_with_events(hooks, events);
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
        self.renamed.clone_from(&source.renamed);
        self.collisions.clone_from(&source.collisions);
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
    const VERSION: &'static str = crate::rapier::VERSION;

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
            // Past the limits on what is made anew, the bodies that the running world has can still be placed.
            let rebuild = |bodies: &[SavedBody]| rebuilt::rebuild(current, bodies, &self.owners, &mut drop);
            let bare = || Vec::from_iter(bodies.iter().map(|body| SavedBody { make: None, ..body.clone() }));
            *self = rebuild(&bodies).or_else(|_| rebuild(&bare())).unwrap_or_else(|_| current.clone());
        }
    }

    fn load_untrusted(save: &mut UntrustedSave<'_, Self>) -> Result<Self> {
        let Checkable { bodies, owners } = save.read()?;
        let empty = Self::new(PhysicsWorld::new());
        rebuilt::rebuild(save.current().unwrap_or(&empty), &bodies, &owners, &mut |what| save.leave_out(what))
    }

    fn after_restore(scene: &mut Scene) {
        if scene.resource::<Self>().is_none_or(|physics| physics.renamed.is_empty()) {
            return;
        }
        let renamed = scene.resource_mut::<Self>().map(|physics| std::mem::take(&mut physics.renamed));
        for (node, handle) in renamed.unwrap_or_default() {
            if handle == RigidBodyHandle::invalid() {
                scene.detach::<Body>(node);
            } else if let Some(tie) = scene.get_mut::<Body>(node) {
                tie.handle = handle;
            }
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
