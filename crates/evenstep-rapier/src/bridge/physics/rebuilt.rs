//! A saved world put together without rapier's bytes, which are from a stranger or from another version.
//!
//! The running world supplies the level, the joints and each body that it has with the same shapes. Other bodies are
//! made anew from what was saved of them. Contacts are found again in the next step.

use super::Physics;
use super::make::{Make, checked_pose, is_moderate};
use super::saved::SavedBody;
use crate::Collisions;
use crate::bridge::owners::Owners;
use crate::bridge::require;
use crate::bridge::sets::refresh_queries_of;
use crate::rapier::parry::bounding_volume::BoundingVolume;
use crate::rapier::prelude::*;
use crate::space::{spin, vector};
use evenstep::Result;
use std::collections::{BTreeMap, VecDeque, btree_map::Entry};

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
    let mut physics = Physics { collisions: Collisions::afresh(), ..Physics::new(current.clone().world) };
    let world = &mut physics.world;
    let kept = keep_alike(world, &saved);

    let mut new_colliders = Vec::new();
    let mut handles = Vec::new();
    for &body in saved.values() {
        let node = nodes.get(&body.handle);
        let handle = match kept.get(&body.handle) {
            Some(&handle) => Some(handle),
            None => make_anew(world, body, &mut new_colliders)?,
        };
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

/// Finds a running body with the same shapes for as many saved ones as it can, and removes the rest. One under the same
/// handle comes first. A level that was built after another has other handles than one that was built at the start.
fn keep_alike(
    world: &mut PhysicsWorld,
    saved: &BTreeMap<(u32, u32), &SavedBody>,
) -> BTreeMap<(u32, u32), RigidBodyHandle> {
    let (mut kept, mut spare) = (BTreeMap::new(), BTreeMap::<u64, VecDeque<RigidBodyHandle>>::new());
    for (handle, body) in world.bodies.iter() {
        let shapes = Make::of(body, &world.colliders).shapes_digest();
        let is_alike = |saved: &&SavedBody| saved.make.as_ref().is_none_or(|make| make.shapes_digest() == shapes);
        if saved.get(&handle.into_raw_parts()).is_some_and(is_alike) {
            kept.insert(handle.into_raw_parts(), handle);
        } else {
            spare.entry(shapes).or_default().push_back(handle);
        }
    }
    for (&old, body) in saved {
        if let (Entry::Vacant(place), Some(make)) = (kept.entry(old), &body.make)
            && let Some(handle) = spare.get_mut(&make.shapes_digest()).and_then(VecDeque::pop_front)
        {
            place.insert(handle);
        }
    }
    for handle in spare.into_values().flatten() {
        world.remove_body(handle);
    }
    kept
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
        make.give_to(body, &mut world.colliders)?;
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
