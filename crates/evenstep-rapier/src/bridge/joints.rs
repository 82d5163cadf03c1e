//! A joint that gives the same bits on every platform.

use crate::bridge::wide;
use crate::rapier::prelude::*;
use crate::space::rotation;
use evenstep::Transform;

/// Returns the same hinge with its zero angle moved to the middle of its angular limits, so that it gives the same bits
/// on every platform. Rapier takes the sine of that middle from the C library, whose last bit differs between platforms
/// unless the angle is 0.
///
/// The joint's angle then counts from the middle, and its motor's target is moved to match. A joint that is free about
/// more than one axis has no such middle, and is returned as it is.
pub fn with_even_limits(joint: impl Into<GenericJoint>) -> GenericJoint {
    let mut joint = joint.into();
    let is_hinge = JointAxesMask::ANG_AXES - joint.locked_axes == JointAxesMask::ANG_X;
    let Some(&JointLimits { min, max, .. }) = joint.limits(JointAxis::AngX).filter(|_| is_hinge) else { return joint };
    let (middle, reach) = ((min + max) / 2.0, (max - min) / 2.0);
    // The hinge's axis is X in 3D. In 2D there is only Z.
    let axis = if DIM == 3 { [1.0, 0.0, 0.0] } else { [0.0, 0.0, 1.0] };
    let turn = Transform::IDENTITY.turned(axis.map(|part| part * wide(middle)));
    joint.local_frame1.rotation *= rotation(turn.rotation());
    joint.motors[JointAxis::AngX as usize].target_pos -= middle;
    *joint.set_limits(JointAxis::AngX, [-reach, reach])
}
