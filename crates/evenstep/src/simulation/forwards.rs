//! The scene's commands, as methods of the simulation. A recording keeps them by either route.

use super::Simulation;
use crate::error::Result;
use crate::math::{IntoRotation, IntoVector, Transform};
use crate::scene::{Authority, NodeId};
use crate::step::Input;

macro_rules! forwards {
    ($($name:ident($($argument:ident: $kind:ty),+);)+) => {
        impl<I: Input> Simulation<I> {$(
            #[doc = concat!("[`Scene::", stringify!($name), "`](crate::Scene::", stringify!($name), ").")]
            pub fn $name(&mut self, $($argument: $kind),+) -> Result {
                self.scene.$name($($argument),+)
            }
        )+}
    };
}

forwards! {
    teleport(node: NodeId, position: impl IntoVector);
    teleport_and_turn(node: NodeId, position: impl IntoVector, rotation: impl IntoRotation);
    correct(node: NodeId, position: impl IntoVector, rotation: impl IntoRotation);
    warp(node: NodeId, by: Transform);
    warp_many(nodes: &[NodeId], by: Transform);
    warp_all(by: Transform);
    reparent(node: NodeId, parent: Option<NodeId>);
    despawn(node: NodeId);
    despawn_lingering(node: NodeId);
    set_enabled(node: NodeId, enabled: bool);
    set_authority(node: NodeId, authority: Authority);
}
