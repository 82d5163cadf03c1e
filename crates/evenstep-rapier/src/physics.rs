use crate::body::{advance, refresh_queries};
use crate::solids::Owners;
use crate::{Body, Vehicle};
use evenstep::{Authority, Ball, NodeId, Priority, Resource, Result, Scene, Shift, Solids, Step, System};
use rapier3d_f64::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A rapier world as part of the scene's state. Its colliders are solids for cameras, a warp of the whole scene
/// moves all of it, and the body of a despawned node is removed from it.
///
/// Rapier does not save a joint that has been added or removed since its last step, so take snapshots that are to
/// become bytes straight after a step. Snapshots in memory have no such limit.
pub struct Physics {
    world: PhysicsWorld,
    pub(crate) owners: Owners,
    /// The bodies of a saved world whose own bytes are from another version of rapier.
    unread: Option<Vec<SavedBody>>,
}

impl Physics {
    /// Takes over a world.
    pub fn new(world: PhysicsWorld) -> Self {
        Self { world, owners: Owners::default(), unread: None }
    }

    /// The world.
    pub fn world(&self) -> &PhysicsWorld {
        &self.world
    }

    /// The world, to add bodies and apply forces. To move a body that has a node, teleport the node.
    pub fn world_mut(&mut self) -> &mut PhysicsWorld {
        &mut self.world
    }

    /// The node that a body had in the last step, or has been given since.
    pub fn node_of(&self, body: RigidBodyHandle) -> Option<NodeId> {
        self.owners.node(body)
    }

    fn step(&mut self, scene: &mut Scene, dt: f64) -> Result {
        let before = std::mem::replace(&mut self.owners, Owners::of(scene));
        for (body, node) in before.0 {
            if !scene.contains(node) && self.owners.node(body).is_none() {
                self.world.remove_body(body);
            }
        }
        advance(&mut self.world, scene, dt)
    }
}

impl Clone for Physics {
    fn clone(&self) -> Self {
        let mut copy = Self::new(PhysicsWorld::new());
        copy.clone_from(self);
        copy
    }

    /// The pipelines hold only working space, so they are kept.
    fn clone_from(&mut self, source: &Self) {
        macro_rules! copy {
            ($($field:ident),+) => { $(self.world.$field.clone_from(&source.world.$field);)+ };
        }
        copy!(gravity, integration_parameters, islands, broad_phase, narrow_phase, bodies, colliders);
        copy!(impulse_joints, multibody_joints, soft_bodies);
        (self.owners, self.unread) = (source.owners.clone(), source.unread.clone());
    }
}

impl std::fmt::Debug for Physics {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Physics").field("bodies", &self.world.bodies.len()).finish_non_exhaustive()
    }
}

/// A body in a form that does not change with rapier's version.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct SavedBody {
    handle: (u32, u32),
    position: [f64; 3],
    rotation: [f64; 4],
    velocity: [f64; 3],
    angular_velocity: [f64; 3],
}

#[derive(Serialize, Deserialize)]
struct Saved {
    bodies: Vec<SavedBody>,
    owners: Owners,
    rapier_version: String,
    #[serde(with = "serde_bytes")]
    rapier: Vec<u8>,
}

impl Serialize for Physics {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let body = |(handle, body): (RigidBodyHandle, &RigidBody)| SavedBody {
            handle: handle.into_raw_parts(),
            position: body.translation().to_array(),
            rotation: body.rotation().to_array(),
            velocity: body.linvel().to_array(),
            angular_velocity: body.angvel().to_array(),
        };
        let saved = Saved {
            bodies: self.world.bodies.iter().map(body).collect(),
            owners: self.owners.clone(),
            rapier_version: rapier3d_f64::VERSION.to_owned(),
            rapier: postcard::to_allocvec(&self.world).map_err(serde::ser::Error::custom)?,
        };
        saved.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Physics {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Saved { bodies, owners, rapier_version, rapier } = Saved::deserialize(deserializer)?;
        if rapier_version != rapier3d_f64::VERSION {
            return Ok(Self { world: PhysicsWorld::new(), owners, unread: Some(bodies) });
        }
        Ok(Self { world: postcard::from_bytes(&rapier).map_err(serde::de::Error::custom)?, owners, unread: None })
    }
}

fn shifted(pose: &Pose, shift: &Shift) -> Pose {
    let (position, rotation) = (shift.point(pose.translation.to_array()), shift.rotation(pose.rotation.to_array()));
    Pose::from_parts(Vector::from_array(position), Rotation::from_array(rotation))
}

impl Resource for Physics {
    const NAME: &'static str = "physics";
    const VERSION: &'static str = rapier3d_f64::VERSION;

    fn on_insert(&mut self, scene: &Scene) {
        Owners::of(scene).0.into_iter().for_each(|(body, node)| self.owners.insert(body, node));
    }

    fn on_warp(&mut self, shift: &Shift) {
        let (world, turned) = (&mut self.world, |vector: Vector| Vector::from_array(shift.axis(vector.to_array())));
        world.gravity = turned(world.gravity);
        // A body that has a node follows that.
        for (_, body) in world.bodies.iter_mut().filter(|(handle, _)| self.owners.node(*handle).is_none()) {
            body.set_position(shifted(body.position(), shift), false);
            body.set_linvel(turned(body.linvel()), false);
            body.set_angvel(turned(body.angvel()), false);
        }
        for (_, collider) in world.colliders.iter_mut().filter(|(_, collider)| collider.parent().is_none()) {
            collider.set_position(shifted(collider.position(), shift));
        }
        let colliders: Vec<_> = world.colliders.iter().map(|(handle, _)| handle).collect();
        refresh_queries(world, colliders);
    }

    /// A world saved with another rapier takes its shapes and joints from the one that is running.
    fn on_load(&mut self, current: &Self) {
        let Some(bodies) = self.unread.take() else { return };
        self.world = current.clone().world;
        let kept: std::collections::BTreeSet<_> = bodies.iter().map(|saved| saved.handle).collect();
        for (handle, _) in current.world.bodies.iter().filter(|(handle, _)| !kept.contains(&handle.into_raw_parts())) {
            self.world.remove_body(handle);
        }
        for saved in bodies {
            if let Some(body) =
                self.world.bodies.get_mut(RigidBodyHandle::from_raw_parts(saved.handle.0, saved.handle.1))
            {
                body.set_position(
                    Pose::from_parts(Vector::from_array(saved.position), Rotation::from_array(saved.rotation)),
                    true,
                );
                body.set_linvel(Vector::from_array(saved.velocity), true);
                body.set_angvel(Vector::from_array(saved.angular_velocity), true);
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
