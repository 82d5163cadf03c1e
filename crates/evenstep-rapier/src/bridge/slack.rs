//! Keeps a joint out of rapier's step while either of its bodies is disabled, as one in a hand is.
//!
//! Rapier means to do this itself, but looks at one body at a time. So a joint comes on when its other body is added or
//! enabled, and a new joint starts on. Its solver then pulls at a body that it does not have, or panics.

use crate::rapier::prelude::*;

/// Runs `step` with those joints off, and leaves them as rapier would, to come on again with their bodies.
pub(crate) fn with_slack_joints(world: &mut PhysicsWorld, step: impl FnOnce(&mut PhysicsWorld)) {
    let is_disabled = |body| world.bodies.get(body).is_some_and(|body| !body.is_enabled());
    let slack: Vec<_> = world
        .impulse_joints
        .iter()
        .filter(|(_, joint)| joint.data.enabled != JointEnabled::Disabled)
        .filter(|(_, joint)| is_disabled(joint.body1()) || is_disabled(joint.body2()))
        .map(|(handle, _)| handle)
        .collect();
    switch(world, &slack, JointEnabled::Disabled);
    step(world);
    switch(world, &slack, JointEnabled::DisabledByAttachedBody);
}

fn switch(world: &mut PhysicsWorld, joints: &[ImpulseJointHandle], state: JointEnabled) {
    for &handle in joints {
        if let Some(joint) = world.impulse_joints.get_mut(handle, false) {
            joint.data.enabled = state;
        }
    }
}
