//! Between lenses and Bevy's `Projection`.

use crate::bridge::{Bridge, Slot};
use crate::{Director, Group, Lens, Zoom};
use bevy_camera::{OrthographicProjection, PerspectiveProjection, Projection, ScalingMode};
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;

/// The components that set a lens.
#[derive(QueryData)]
pub struct Drivers {
    has_lens: Has<Lens>,
    has_zoom: Has<Zoom>,
    has_director: Has<Director>,
    group: Option<&'static Group>,
}

impl DriversItem<'_, '_> {
    fn any(&self) -> bool {
        self.has_lens || self.has_zoom || self.has_director || self.group.is_some_and(|group| group.zooms)
    }
}

fn lens_of(projection: &Projection) -> Option<evenstep::Lens> {
    let (lens, near, far) = match projection {
        Projection::Perspective(deep) => (evenstep::Lens::perspective(deep.fov.into()), deep.near, deep.far),
        Projection::Orthographic(flat) => {
            let height = match flat.scaling_mode {
                ScalingMode::FixedVertical { viewport_height: height } | ScalingMode::Fixed { height, .. } => {
                    height * flat.scale
                }
                // The area is not known until the camera has met its window.
                _ => Some(flat.area).filter(|&area| area != OrthographicProjection::default_2d().area)?.height(),
            };
            (evenstep::Lens::orthographic(height.into()), flat.near, flat.far)
        }
        Projection::Custom(_) => return None,
    };
    Some(lens.with_planes(near.into(), far.into()))
}

/// A camera with no [`Lens`] takes one from its projection: always, or only to start from if a rig is to change it.
pub fn read(mut bridge: ResMut<Bridge>, cameras: Query<(Entity, &Slot, &Projection, Drivers)>) {
    for (entity, slot, projection, drivers) in &cameras {
        let Some((node, lens)) = slot.0.zip(lens_of(projection)) else { continue };
        if bridge.sim.get::<evenstep::Lens>(node).is_none_or(|&known| known != lens && !drivers.any()) {
            let attached = bridge.sim.attach(node, lens);
            bridge.check(entity, attached);
        }
    }
}

pub fn write(bridge: Res<Bridge>, mut cameras: Query<(&Slot, &mut Projection, Drivers)>) {
    for (slot, mut projection, drivers) in &mut cameras {
        let Some(lens) = slot.0.filter(|_| drivers.any()).and_then(|node| bridge.sim.frame().lens(node)) else {
            continue;
        };
        let ([near, far], fov, height) =
            (lens.planes().map(|depth| depth as f32), lens.fov() as f32, lens.height() as f32);
        let wanted = match (&*projection, fov > 0.0) {
            (Projection::Custom(_), _) => continue,
            (Projection::Perspective(old), true) => Projection::Perspective(perspective(old.clone(), fov, near, far)),
            (Projection::Orthographic(_), true) => {
                Projection::Perspective(perspective(Default::default(), fov, near, far))
            }
            (Projection::Orthographic(old), false) => Projection::Orthographic(flat(old.clone(), height, near, far)),
            (Projection::Perspective(_), false) => {
                Projection::Orthographic(flat(OrthographicProjection::default_3d(), height, near, far))
            }
        };
        if lens_of(&wanted) != lens_of(&projection) {
            *projection = wanted;
        }
    }
}

/// Part of the way from an orthographic lens, the near plane is behind the camera, where Bevy cannot have it.
fn perspective(old: PerspectiveProjection, fov: f32, near: f32, far: f32) -> PerspectiveProjection {
    let near = if near > 0.0 { near } else { old.near };
    let is_usual_plane = old.near_clip_plane.truncate() == bevy_math::Vec3::NEG_Z;
    let near_clip_plane = if is_usual_plane { old.near_clip_plane.with_w(-near) } else { old.near_clip_plane };
    PerspectiveProjection { fov, near, far, near_clip_plane, ..old }
}

fn flat(old: OrthographicProjection, viewport_height: f32, near: f32, far: f32) -> OrthographicProjection {
    OrthographicProjection {
        scaling_mode: ScalingMode::FixedVertical { viewport_height },
        scale: 1.0,
        near,
        far,
        ..old
    }
}
