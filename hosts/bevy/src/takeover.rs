//! Stopping Bevy's own propagation in `PostUpdate`, whose work the plugin does.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{ConditionWithAccess, NodeId};
use bevy_transform::TransformSystems;
use bevy_transform::systems::{
    StaticTransformOptimizations, mark_dirty_trees, propagate_parent_transforms, sync_simple_transforms,
};
use std::any::TypeId;

fn type_of<M>(system: impl IntoSystem<(), (), M>) -> TypeId {
    IntoSystem::into_system(system).system_type()
}

/// Gives Bevy's three systems a condition that never holds. To remove them by their types would also remove the copies
/// that physics plugins add, and to empty their set would remove other plugins' systems.
pub fn stop_bevys_propagation(app: &mut App) {
    let kinds = [type_of(mark_dirty_trees), type_of(propagate_parent_transforms), type_of(sync_simple_transforms)];
    let Some(graph) = app.get_schedule_mut(PostUpdate).map(Schedule::graph_mut) else { return };
    let Some(set) = graph.system_sets.get_key(TransformSystems::Propagate.intern()) else { return };
    let members = graph.hierarchy().graph().neighbors(NodeId::Set(set)).filter_map(|member| member.as_system());
    let is_bevys = |&key: &_| graph.systems.get(key).is_some_and(|found| kinds.contains(&found.system().system_type()));
    for key in members.filter(is_bevys).collect::<Vec<_>>() {
        if let Some(conditions) = graph.systems.get_conditions_mut(key) {
            conditions.push(ConditionWithAccess::new(Box::new(IntoSystem::into_system(|| false))));
        }
    }
}

/// bevy_rapier runs Bevy's propagation again, but counts on `PostUpdate` to have marked the trees that changed. That no
/// longer does, so in such an app propagation is told to visit every tree.
pub fn stop_relying_on_marks(app: &mut App) {
    let count = |schedule: &Schedule, kind: TypeId| {
        schedule.graph().systems.iter().filter(|(_, system, _)| system.system_type() == kind).count()
    };
    let (marking, propagating) = (type_of(mark_dirty_trees), type_of(propagate_parent_transforms));
    let mut schedules = app.world().get_resource::<Schedules>().into_iter().flat_map(Schedules::iter);
    let is_unmarked = schedules.any(|(_, schedule)| count(schedule, propagating) > count(schedule, marking));
    drop(schedules);
    if is_unmarked {
        app.insert_resource(StaticTransformOptimizations::Disabled);
    }
}
