//! What a step asks of vehicles. Rapier has none in 2D.

use crate::bridge::stepping::Ties;
use crate::rapier::prelude::*;
use evenstep::{Result, Scene};

pub(crate) fn register(_: &mut Scene) -> Result {
    Ok(())
}

pub(crate) fn substeps(_: &RigidBodySet, _: &Scene, _: Ties<'_>, _dt: f64) -> u32 {
    1
}

pub(crate) fn drive_all(_: &mut PhysicsWorld, _: &mut Scene, _: Ties<'_>, _dt: f64) -> Result {
    Ok(())
}
