//! Jumps and look, as entity commands.

use crate::bridge::Bridge;
use crate::convert::{wide, widen};
use crate::structure::{chain, parent_of, take_in_changes};
use bevy_ecs::prelude::*;
use bevy_math::{Isometry3d, Quat, Vec3};
use bevy_transform::prelude::*;
use evenstep::{NodeId, Simulation};

/// The ways for an entity not to travel from one pose to the next, and mouse look. They work in a step and between steps.
///
/// A jump writes the entity's `Transform`, also if it is not [`Smooth`](crate::Smooth). A physics engine takes it from
/// there, and the body keeps its velocity. A value that is not finite is refused with a warning.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_evenstep::prelude::*;
/// fn respawn(mut commands: Commands, kart: Single<Entity, With<Smooth>>) {
///     commands.entity(*kart).teleport(Vec3::ZERO);
/// }
/// ```
pub trait EvenstepCommands: Sized + sealed::Target {
    /// Moves it to a local position as a [`Cut`](crate::Cut): no frame shows the gap. Its descendants go with it, and the
    /// rigs on them are cut too.
    fn teleport(&mut self, position: Vec3) -> &mut Self {
        self.give(move |world, entity| {
            let landed = |world: &World| Some(world.get::<Transform>(entity)?.with_translation(position));
            jump(world, entity, landed, |sim, node| sim.teleport(node, wide(position)));
        })
    }

    /// [`EvenstepCommands::teleport`], with a new local rotation too.
    fn teleport_and_turn(&mut self, position: Vec3, rotation: Quat) -> &mut Self {
        self.give(move |world, entity| {
            let cut = |sim: &mut Simulation, node| {
                sim.teleport_and_turn(node, wide(position), rotation.as_dquat().to_array())
            };
            jump(world, entity, |world| placed(world, entity, position, rotation), cut);
        })
    }

    /// Moves it by a rigid transform of the world, with its last step and the rigs that are placed on it, so that its
    /// camera sees no change: a portal, or the edge of a world that wraps round. Turn its velocity yourself.
    fn warp(&mut self, by: impl Into<Isometry3d>) -> &mut Self {
        let by = Transform::from_isometry(by.into());
        self.give(move |world, entity| {
            jump(world, entity, |world| warped(world, entity, by), |sim, node| sim.warp(node, widen(&by)));
        })
    }

    /// Puts it at a local pose at once, as a server says it should be, while the picture fades over from where it was.
    fn correct(&mut self, position: Vec3, rotation: Quat) -> &mut Self {
        self.give(move |world, entity| {
            let fade = |sim: &mut Simulation, node| sim.correct(node, wide(position), rotation.as_dquat().to_array());
            jump(world, entity, |world| placed(world, entity, position, rotation), fade);
        })
    }

    /// Gives it another parent, or none, and keeps its true place in the world. Bevy's `set_parent_in_place` goes by
    /// `GlobalTransform`, which lacks this step's movement, and between steps is the drawn pose.
    fn reparent(&mut self, parent: impl Into<Option<Entity>>) -> &mut Self {
        let parent = parent.into();
        self.give(move |world, entity| reparent(world, entity, parent))
    }

    /// Turns the view of its [`Orbit`](crate::Orbit) or [`FirstPerson`](crate::FirstPerson), or of its
    /// [`Director`](crate::Director)'s shot, by radians. A positive yaw looks left, and a positive pitch up. Give it in
    /// `Update`: this frame shows it, and the next step takes it.
    fn look(&mut self, yaw: f32, pitch: f32) -> &mut Self {
        self.give(move |world, entity| {
            take_in_changes(world);
            let Some(mut bridge) = world.get_resource_mut::<Bridge>() else { return };
            let node = bridge.node(entity).ok_or(evenstep::Error::Unavailable("it has no rig to take look."));
            let outcome = node.and_then(|node| bridge.sim.look(node, yaw, pitch));
            bridge.check(entity, outcome);
            bridge.has_changed = true;
            // For `Drawn`. It fails only if Bevy's time is missing.
            _ = world.run_system_cached(crate::drawing::draw);
        })
    }
}

impl EvenstepCommands for EntityCommands<'_> {}
impl EvenstepCommands for EntityWorldMut<'_> {}

mod sealed {
    use bevy_ecs::prelude::*;

    pub trait Target {
        fn give(&mut self, command: impl FnOnce(&mut World, Entity) + Send + 'static) -> &mut Self;
    }

    impl Target for EntityCommands<'_> {
        /// The entity may have been despawned by the time that its commands are applied.
        fn give(&mut self, command: impl FnOnce(&mut World, Entity) + Send + 'static) -> &mut Self {
            self.queue_silenced(move |mut entity: EntityWorldMut| _ = entity.give(command))
        }
    }

    impl Target for EntityWorldMut<'_> {
        fn give(&mut self, command: impl FnOnce(&mut World, Entity) + Send + 'static) -> &mut Self {
            let entity = self.id();
            self.world_scope(|world| command(world, entity));
            self
        }
    }
}

fn placed(world: &World, entity: Entity, translation: Vec3, rotation: Quat) -> Option<Transform> {
    Some(Transform { translation, rotation, ..*world.get::<Transform>(entity)? })
}

/// An entity's pose in the world by the `Transform`s, whatever has been drawn.
pub fn true_pose(world: &World, entity: Entity) -> GlobalTransform {
    let locals = chain(world, entity).filter_map(|at| world.get::<Transform>(at));
    locals.fold(GlobalTransform::IDENTITY, |below, &local| GlobalTransform::from(local) * below)
}

fn warped(world: &World, entity: Entity, by: Transform) -> Option<Transform> {
    let local = *world.get::<Transform>(entity)?;
    let Some(parent) = parent_of(world, entity) else {
        return placed(world, entity, by * local.translation, (by.rotation * local.rotation).normalize());
    };
    let above = true_pose(world, parent);
    let position = above.affine().inverse().transform_point3(by * above.transform_point(local.translation));
    placed(
        world,
        entity,
        position,
        (above.rotation().inverse() * by.rotation * above.rotation() * local.rotation).normalize(),
    )
}

fn reparent(world: &mut World, entity: Entity, parent: Option<Entity>) {
    let can_hold = |parent| world.get_entity(parent).is_ok() && chain(world, parent).all(|above| above != entity);
    let above = parent.map_or(GlobalTransform::IDENTITY, |parent| true_pose(world, parent));
    let local = true_pose(world, entity).reparented_to(&above);
    if !parent.is_none_or(can_hold) || !local.is_finite() {
        return log::warn!("entity {entity}: its new parent must exist, have a size, and not be under it.");
    }
    take_in_changes(world);
    world.try_resource_scope(|world, mut bridge: Mut<Bridge>| {
        parent.into_iter().chain([entity]).for_each(|each| bridge.take_chain(world, each));
    });
    match parent {
        Some(parent) => world.entity_mut(entity).insert((ChildOf(parent), local)),
        None => world.entity_mut(entity).remove::<ChildOf>().insert(local),
    };
    take_in_changes(world);
}

impl Bridge {
    /// A command starts from where the game has put an entity and its ancestors so far.
    fn take_chain(&mut self, world: &World, entity: Entity) {
        for at in chain(world, entity) {
            if let Some((node, &transform)) = self.node(at).zip(world.get::<Transform>(at)) {
                self.take_transform(node, transform);
            }
        }
    }
}

/// Gives an entity the transform that `landing` works out, and has `command` take its node there.
fn jump(
    world: &mut World,
    entity: Entity,
    landing: impl FnOnce(&World) -> Option<Transform>,
    command: impl FnOnce(&mut Simulation, NodeId) -> evenstep::Result,
) {
    take_in_changes(world);
    let Some(landed) = landing(world) else { return };
    if !landed.is_finite() {
        return log::warn!("entity {entity}: a jump must end at a finite position and rotation.");
    }
    let land = |world: &mut World| _ = world.get_mut::<Transform>(entity).map(|mut transform| *transform = landed);
    let Some(node) = world.get_resource::<Bridge>().and_then(|bridge| bridge.node(entity)) else { return land(world) };
    // A camera is cut to where its newest settings put it.
    crate::rigs::apply_changes(world);
    world.resource_scope(|world, mut bridge: Mut<Bridge>| {
        bridge.take_chain(world, entity);
        if let Err(error) = command(&mut bridge.sim, node) {
            return bridge.warnings.refused(entity, &error);
        }
        land(world);
        bridge.mirrored.seen[node.index()] = landed;
        bridge.wake(node);
        bridge.jumps += 1;
        bridge.write_rigged(world);
        // This brings the picture up to date, for `Drawn`.
        bridge.sim.poses_mut();
    });
}
