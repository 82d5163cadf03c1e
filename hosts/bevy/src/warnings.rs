//! Telling the user of a misuse, once.

use crate::Smooth;
use crate::bridge::Bridge;
use bevy_ecs::archetype::Archetypes;
use bevy_ecs::component::{ComponentId, Components};
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use evenstep::{Error, ErrorKind};

#[derive(Default)]
pub struct Warnings {
    refusals: EntityHashMap<Vec<ErrorKind>>,
    has_warned_of_rival: bool,
}

impl Warnings {
    pub fn refused(&mut self, entity: Entity, error: &Error) {
        let known = self.refusals.entry(entity).or_default();
        if known.contains(&error.kind()) {
            return;
        }
        known.push(error.kind());
        // The user knows entities, and not nodes.
        match error {
            Error::InvalidValue { field, expected, .. } => log::warn!("entity {entity}: {field} must be {expected}."),
            Error::MissingComponent { .. } => {
                log::warn!("entity {entity} takes no look. Give it an Orbit or a FirstPerson.")
            }
            other => log::warn!("entity {entity}: {other}"),
        }
    }

    pub fn forget(&mut self, entity: Entity) {
        self.refusals.remove(&entity);
    }
}

/// Finds bevy_transform_interpolation's components, which avian also uses, by their names in the type registry.
pub fn warn_of_other_interpolation(
    mut bridge: ResMut<Bridge>,
    archetypes: &Archetypes,
    components: &Components,
    registry: Res<AppTypeRegistry>,
    mut looked_at: Local<usize>,
) {
    let Some(smooth) = components.component_id::<Smooth>().filter(|_| !bridge.warnings.has_warned_of_rival) else {
        return;
    };
    let is_rival = |&component: &ComponentId| {
        let kind = components.get_info(component).and_then(|info| info.type_id());
        let path = kind.and_then(|kind| registry.read().get_type_info(kind)).map_or("", |info| info.type_path());
        path.starts_with("bevy_transform_interpolation::") && path.ends_with("polation")
    };
    let mut new = archetypes.iter().skip(std::mem::replace(&mut looked_at, archetypes.len()));
    if let Some(both) = new.find(|archetype| archetype.contains(smooth) && archetype.components().iter().any(is_rival))
    {
        let which = both.entities().first().map_or("an entity".to_owned(), |first| format!("entity {}", first.id()));
        log::warn!(
            "{which} is Smooth, and is also interpolated by bevy_transform_interpolation, which writes blended poses to \
             its Transform. Remove its TransformInterpolation or TransformExtrapolation, and do not have avian's \
             PhysicsInterpolationPlugin interpolate all bodies."
        );
        bridge.warnings.has_warned_of_rival = true;
    }
}
