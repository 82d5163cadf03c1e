//! A saved world put together without rapier's bytes, which are from a stranger or from another version.
//!
//! The running world supplies the level, the joints and each body that it has with the same shapes. Other bodies are
//! made anew from what was saved of them. Contacts are found again in the next step.

use super::Physics;
use super::make::{Make, checked_pose, is_moderate};
use super::saved::SavedBody;
use crate::bridge::owners::Owners;
use crate::bridge::require;
use crate::bridge::sets::refresh_queries_of;
use crate::rapier::parry::bounding_volume::BoundingVolume;
use crate::rapier::prelude::*;
use crate::space::{spin, vector};
use evenstep::Result;
use std::collections::BTreeMap;

/// The most colliders that are made anew.
const MOST_NEW_COLLIDERS: usize = 16_384;
/// Bodies in one heap take a time that goes by the square of their number, so a save may not start with one.
const MOST_NEIGHBOURS_EACH: usize = 32;

/// Each body that cannot be made anew is named to `leave_out`.
pub(super) fn rebuild(
    current: &Physics,
    bodies: &[SavedBody],
    owners: &Owners,
    leave_out: &mut dyn FnMut(String),
) -> Result<Physics> {
    let saved: BTreeMap<_, _> = bodies.iter().map(|body| (body.handle, body)).collect();
    let nodes: BTreeMap<_, _> = owners.0.iter().map(|(handle, node)| (handle.into_raw_parts(), *node)).collect();
    let mut physics = Physics::new(current.clone().world);
    let world = &mut physics.world;
    for (handle, body) in current.world.bodies.iter() {
        let is_alike = |make: &Make| make.has_shapes_of(&Make::of(body, &current.world.colliders));
        if !saved.get(&handle.into_raw_parts()).is_some_and(|saved| saved.make.as_ref().is_none_or(is_alike)) {
            world.remove_body(handle);
        }
    }

    let mut new_colliders = Vec::new();
    let mut handles = Vec::new();
    // Those that are kept are told from the rest before any new body can take a handle.
    let is_kept =
        |&(index, generation): &(u32, u32)| world.bodies.contains(RigidBodyHandle::from_raw_parts(index, generation));
    for (body, is_kept) in Vec::from_iter(saved.values().map(|body| (body, is_kept(&body.handle)))) {
        let (old, node) = (RigidBodyHandle::from_raw_parts(body.handle.0, body.handle.1), nodes.get(&body.handle));
        let handle = if is_kept { Some(old) } else { make_anew(world, body, &mut new_colliders)? };
        match (handle, node) {
            (Some(handle), _) => handles.push((handle, body, node)),
            (None, Some(&node)) => {
                leave_out(format!("the body of node {node}, whose shape the running world does not have"));
                physics.renamed.push((node, RigidBodyHandle::invalid()));
            }
            (None, None) => leave_out("a body with no node, whose shape the running world does not have".to_owned()),
        }
    }
    for &(handle, body, _) in &handles {
        place(world, handle, body)?;
    }
    refuse_heap(world, &new_colliders)?;
    for (handle, _, node) in handles {
        refresh_queries_of(&mut physics.world, handle);
        if let Some(&node) = node {
            physics.owners.0.push((handle, node));
            physics.renamed.push((node, handle));
        }
    }
    physics.owners.0.sort_by_key(|(handle, _)| handle.into_raw_parts());
    Ok(physics)
}

fn make_anew(
    world: &mut PhysicsWorld,
    saved: &SavedBody,
    made: &mut Vec<ColliderHandle>,
) -> Result<Option<RigidBodyHandle>> {
    let Some(colliders) = saved.make.as_ref().map(Make::colliders).transpose()?.flatten() else { return Ok(None) };
    require(made.len() + colliders.len() <= MOST_NEW_COLLIDERS, "the colliders that a save adds", "at most 16,384")?;
    let body = world.bodies.insert(RigidBodyBuilder::dynamic());
    for collider in colliders {
        made.push(world.colliders.insert_with_parent(collider, body, &mut world.bodies));
    }
    Ok(Some(body))
}

fn place(world: &mut PhysicsWorld, handle: RigidBodyHandle, saved: &SavedBody) -> Result {
    let pose = checked_pose(saved.position, saved.rotation)?;
    let is_sound = is_moderate(&saved.velocity) && is_moderate(&saved.angular_velocity);
    require(is_sound, "a saved velocity", "at most ten million on each axis")?;
    // Rapier needs the links of a multibody, and the frame of a soft body, to stay what they are.
    let is_linked = world.multibody_joints.rigid_body_link(handle).is_some();
    let body = &mut world.bodies[handle];
    if let Some(make) = saved.make.as_ref().filter(|_| !is_linked && !body.is_soft_frame()) {
        make.give_to(body)?;
    }
    body.set_position(pose, true);
    body.set_linvel(vector(saved.velocity), true);
    body.set_angvel(spin(saved.angular_velocity), true);
    Ok(())
}

fn refuse_heap(world: &PhysicsWorld, new_colliders: &[ColliderHandle]) -> Result {
    let bounds_of = |&handle: &ColliderHandle| {
        let collider = &world.colliders[handle];
        let pose = world.bodies[collider.parent()?].position() * collider.position_wrt_parent()?;
        Some(collider.shape().compute_aabb(&pose))
    };
    let bounds: Vec<_> = new_colliders.iter().filter_map(bounds_of).collect();
    let mut pairs = 0;
    for (place, one) in bounds.iter().enumerate() {
        pairs += bounds[..place].iter().filter(|other| one.intersects(other)).count();
        require(
            pairs <= MOST_NEIGHBOURS_EACH * bounds.len(),
            "the bodies that a save adds",
            "apart, and not in one heap",
        )?;
    }
    Ok(())
}
