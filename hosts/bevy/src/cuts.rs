//! Telling the game and the renderer of cuts.

use crate::bridge::Bridge;
use bevy_ecs::prelude::*;

/// Says that this frame is the first to show an entity after a cut: its own, an ancestor's, or that of its rig's target.
/// It is sent in `TransformSystems::Propagate`. A trail or any other history of the entity should start afresh.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cut {
    /// The entity. Its descendants that are not [`Smooth`](crate::Smooth) are cut too, with no message of their own.
    pub entity: Entity,
}

pub fn report(mut bridge: ResMut<Bridge>, mut messages: MessageWriter<Cut>) {
    if !bridge.cuts.is_empty() {
        bridge.cuts.sort_unstable();
        bridge.cuts.dedup();
        messages.write_batch(bridge.cuts.drain(..).map(|entity| Cut { entity }));
    }
}

/// Leaves what has been cut with no motion vector, and a camera with no frames to blend with.
#[cfg(feature = "3d")]
pub fn forget_history(
    mut commands: Commands,
    mut cuts: MessageReader<Cut>,
    children: Query<&Children, Without<crate::bridge::Slot>>,
    all_children: Query<&Children>,
    mut meshes: Query<(&bevy_transform::prelude::GlobalTransform, &mut bevy_pbr::PreviousGlobalTransform)>,
    mut cameras: Query<Option<&mut bevy_anti_alias::taa::TemporalAntiAliasing>, With<bevy_camera::Camera>>,
) {
    for &Cut { entity } in cuts.read() {
        // A descendant that has a slot has a message of its own.
        let mut due = vec![entity];
        due.extend(all_children.get(entity).into_iter().flatten());
        let mut next = 1;
        while let Some(&descendant) = due.get(next) {
            due.extend(children.get(descendant).into_iter().flatten());
            next += 1;
        }
        for entity in due {
            if let Ok((global, mut previous)) = meshes.get_mut(entity) {
                previous.0 = global.affine();
            }
            if let Ok(anti_aliasing) = cameras.get_mut(entity) {
                // Without it, the renderer takes this frame's view for the last one's.
                commands.entity(entity).try_remove::<bevy_core_pipeline::prepass::PreviousViewData>();
                if let Some(mut anti_aliasing) = anti_aliasing {
                    anti_aliasing.reset = true;
                }
            }
        }
    }
}
