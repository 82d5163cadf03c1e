//! Following spawns, despawns and changes of parent.

use crate::bridge::{Bridge, Slot};
use crate::convert::{narrow, wide, widen};
use crate::rigs::{self, Link};
use crate::{Blend, Smooth};
use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_math::{DQuat, DVec3};
use bevy_transform::prelude::*;
use evenstep::{Node, NodeId, RenderPose};

/// What has happened and is yet to be taken in. It is taken in later, when the game has finished with each entity.
#[derive(Resource, Default)]
pub struct Pending {
    entities: Vec<Entity>,
    pub links: Vec<Box<dyn Link>>,
    pub impulses: Vec<(Entity, evenstep::Impulse)>,
}

pub fn plugin(app: &mut App) {
    fn note<E: EntityEvent, B: Bundle>(event: On<E, B>, mut pending: ResMut<Pending>) {
        pending.entities.push(event.event_target());
    }
    app.init_resource::<Pending>()
        .add_observer(note::<Insert, (Slot, Smooth, Blend, ChildOf)>)
        .add_observer(note::<Remove, (Slot, Smooth, Blend, ChildOf, Transform)>);
}

pub fn take_in_changes(world: &mut World) {
    let Some(mut pending) = world.get_resource_mut::<Pending>() else { return };
    if pending.entities.is_empty() && pending.links.is_empty() && pending.impulses.is_empty() {
        return;
    }
    let Pending { mut entities, links, impulses } = std::mem::take(&mut *pending);
    entities.dedup();
    world.try_resource_scope(|world, mut bridge: Mut<Bridge>| {
        bridge.take_in(world, entities);
        bridge.add_links(world, links);
        for (entity, impulse) in impulses {
            let emitted = impulse.emit(&mut bridge.sim);
            bridge.check(entity, emitted);
        }
    });
}

/// A parent with no `Transform` passes nothing on.
pub fn parent_of(world: &World, entity: Entity) -> Option<Entity> {
    Some(world.get::<ChildOf>(entity)?.parent()).filter(|&parent| world.get::<Transform>(parent).is_some())
}

/// An entity and its ancestors, upwards. It ends even if the parents make a loop.
pub fn chain(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    std::iter::successors(Some(entity), |&at| parent_of(world, at)).take(world.entities().len() as usize)
}

/// The distance and the angle between two poses.
fn gap(poses: [evenstep::Transform; 2]) -> [f64; 2] {
    let [from, to] = poses.map(|pose| (DVec3::from(pose.position()), DQuat::from_array(pose.rotation())));
    [from.0.distance(to.0), from.1.angle_between(to.1)]
}

impl Bridge {
    fn take_in(&mut self, world: &mut World, entities: Vec<Entity>) {
        let (mut living, gone): (Vec<_>, Vec<_>) =
            entities.into_iter().partition(|&entity| world.get::<Transform>(entity).is_some());
        // A node may have to wait for the one that it is going under to leave its subtree.
        living.retain(|&entity| self.update(world, entity).is_err());
        for entity in gone {
            living.extend(self.forget(entity));
        }
        for entity in living {
            let updated = self.update(world, entity);
            self.check(entity, updated);
        }
    }

    /// Gives an entity's node the parent and the way of drawing that the entity has.
    fn update(&mut self, world: &mut World, entity: Entity) -> evenstep::Result {
        let Some(&transform) = world.get::<Transform>(entity) else { return Ok(()) };
        let (has_slot, parent) = (world.get::<Slot>(entity).is_some(), parent_of(world, entity));
        if !has_slot {
            self.reparented.push(entity);
            if let Some(parent) = parent.and_then(|parent| self.node(parent)) {
                self.mirrored.flags[parent.index()].has_plain_children = true;
            }
        }
        let Some(node) = self.node(entity) else {
            _ = has_slot && self.node_for(world, entity).is_some();
            return Ok(());
        };
        self.restyle(world, entity, node)?;
        let parent = parent.and_then(|parent| self.node_for(world, parent));
        if self.sim.parent(node) != parent {
            self.reparent(node, parent, transform)?;
        }
        self.take_transform(node, transform);
        Ok(())
    }

    /// An entity's node, which is made if need be, with those of its ancestors. `None` if it has no `Transform`.
    pub fn node_for(&mut self, world: &mut World, entity: Entity) -> Option<NodeId> {
        let missing: Vec<_> = chain(world, entity).take_while(|at| !self.nodes.contains_key(at)).collect();
        for entity in missing.into_iter().rev() {
            if !self.nodes.contains_key(&entity) {
                let spawned = self.spawn(world, entity, *world.get::<Transform>(entity)?);
                self.check(entity, spawned);
            }
        }
        self.node(entity)
    }

    fn spawn(&mut self, world: &mut World, entity: Entity, transform: Transform) -> evenstep::Result {
        let parent = parent_of(world, entity).and_then(|parent| self.node(parent));
        // One that comes between steps is drawn where it is, so its first step is motion from there, unless a rig places it.
        let is_launched = !self.is_in_step && !rigs::is_posed_by_rig(world.entity(entity));
        let start = || if is_launched { Node::unnamed().launched() } else { Node::unnamed() };
        let plan = || parent.into_iter().fold(start(), Node::under);
        let node = self.sim.spawn(plan().transform(widen(&transform))).or_else(|error| {
            // It may yet be given a sound transform.
            self.warnings.refused(entity, &error);
            self.sim.spawn(plan())
        })?;
        self.nodes.insert(entity, node);
        self.mirrored.add(node, entity, parent, transform);
        let children = world.get::<Children>(entity).map_or(&[][..], |children| children);
        let has_plain_children = children.iter().any(|&child| world.get::<Slot>(child).is_none());
        self.mirrored.flags[node.index()].has_plain_children = has_plain_children;
        self.restyle(world, entity, node)
    }

    fn restyle(&mut self, world: &mut World, entity: Entity, node: NodeId) -> evenstep::Result {
        self.wake(node);
        if let Some(mut slot) = world.get_mut::<Slot>(entity) {
            slot.0 = Some(node);
            self.anchors.remove(&entity);
        } else {
            self.anchors.insert(entity, node);
        }
        let is_smooth = world.get::<Smooth>(entity).is_some();
        if self.sim.poses().is_tracked(&self.sim, node) != is_smooth {
            self.sim.set_tracked(node, is_smooth)?;
        }
        let blend = world.get::<Blend>(entity).copied().unwrap_or_default();
        if std::mem::replace(&mut self.mirrored.flags[node.index()].blend, blend) != blend {
            self.sim.set_blend(node, blend.core())?;
        }
        Ok(())
    }

    /// Bevy keeps the local transform when a parent changes, unless the game works out another. So the entity either
    /// stays about where it was in the world, and is drawn on smoothly, or it jumps, which is a cut.
    fn reparent(&mut self, node: NodeId, parent: Option<NodeId>, transform: Transform) -> evenstep::Result {
        let outcome = self.sim.reparent(node, parent);
        // If that is refused it waits as a root, where it is in nobody's way.
        let parent = parent.filter(|_| outcome.is_ok());
        if outcome.is_err() {
            self.sim.reparent(node, None)?;
        }
        self.mirrored.set_parent(node, parent);
        outcome?;

        let (position, rotation) = (wide(transform.translation), transform.rotation.as_dquat().to_array());
        self.mirrored.seen[node.index()] = self.sim.transform(node).map(narrow).unwrap_or_default();
        if self.has_stayed_in_place(node, &transform) {
            if !self.is_in_step {
                // The game may have worked it out from drawn poses, which are part of a step behind.
                self.sim.correct(node, position, rotation)?;
            }
        } else {
            self.jumps += 1;
            self.sim.teleport_and_turn(node, position, rotation)?;
            self.sim.pin(node, |landed| landed.with_scale(wide(transform.scale)))?;
        }
        Ok(())
    }

    /// Whether a transform is no further from the node's than two steps of its recent motion would take it.
    fn has_stayed_in_place(&mut self, node: NodeId, transform: &Transform) -> bool {
        /// In metres and radians, for the rounding of single precision.
        const SLACK: f64 = 2e-3;
        let state = |pose: RenderPose| pose.to_frame_dependent_transform();
        let poses = self.sim.poses_mut();
        let beside_parent = gap([0.0, 1.0].map(|alpha| poses.local_pose(node, alpha).map(state).unwrap_or_default()));
        let in_world = self.sim.frame().step_poses(node).map_or([0.0; 2], |poses| gap(poses.map(state)));

        let kept = self.sim.transform(node).unwrap_or_default();
        let above = self.sim.parent(node).and_then(|parent| self.sim.world_transform(parent)).unwrap_or_default();
        let moved = gap([above * kept, above * widen(transform)]);
        let rounding = 1e-6 * DVec3::from((above * kept).position()).length();
        let is_near = |part: usize| moved[part] <= SLACK + rounding + 2.0 * (beside_parent[part] + in_world[part]);
        is_near(0) && is_near(1) && narrow(kept).scale.abs_diff_eq(transform.scale, 0.05 * transform.scale.length())
    }

    /// Removes the node of an entity that has gone. Gives the entities whose nodes were its children.
    fn forget(&mut self, entity: Entity) -> Vec<Entity> {
        self.warnings.forget(entity);
        self.anchors.remove(&entity);
        let Some(node) = self.nodes.remove(&entity) else { return Vec::new() };
        let children: Vec<_> = self.sim.children(node).collect();
        // The ids are of living nodes, so none of this is refused.
        for &child in &children {
            _ = self.sim.reparent(child, None);
            self.mirrored.set_parent(child, None);
            // Its `Transform` is to be read again, as that of a root.
            self.mirrored.seen[child.index()] = self.sim.transform(child).map(narrow).unwrap_or_default();
        }
        _ = self.sim.despawn(node);
        self.mirrored.set_parent(node, None);
        self.has_changed = true;
        children.into_iter().map(|child| self.entity(child)).collect()
    }
}
