//! Bevy with `bevy_transform_interpolation`. It is handed `f32` poses.

use crate::scenes::Scene;
use crate::timing::Contender;
use bevy::{math::Affine3A, prelude::*};
use bevy_transform_interpolation::prelude::*;
use std::time::Duration;

fn transforms(scene: &Scene) -> impl Iterator<Item = Transform> {
    let parts = scene.poses.iter().zip(&scene.scales);
    parts.map(|(pose, scale)| Transform {
        translation: pose.position.as_vec3(),
        rotation: pose.rotation.as_quat(),
        scale: scale.as_vec3(),
    })
}

fn moves(scene: &Scene, entities: &[Entity]) -> [Vec<(Entity, Vec3, Quat)>; 2] {
    scene.moves.each_ref().map(|poses| {
        scene
            .movers
            .iter()
            .zip(poses)
            .map(|(&node, pose)| (entities[node], pose.position.as_vec3(), pose.rotation.as_quat()))
            .collect()
    })
}

pub fn rows(affine: Affine3A) -> [[f32; 4]; 3] {
    [0, 1, 2].map(|row| Mat4::from(affine).row(row).to_array())
}

pub struct Bevy {
    app: App,
    entities: Vec<Entity>,
    moves: [Vec<(Entity, Vec3, Quat)>; 2],
    transforms: QueryState<&'static mut Transform>,
}

impl Bevy {
    /// Only the nodes that move are interpolated.
    pub fn new(scene: &Scene) -> Self {
        let mut app = App::new();
        let one_thread = TaskPoolPlugin { task_pool_options: TaskPoolOptions::with_num_threads(1) };
        app.add_plugins((one_thread, bevy::time::TimePlugin, TransformPlugin, TransformInterpolationPlugin::default()));
        app.insert_resource(Time::<Fixed>::from_hz(50.0));
        app.insert_resource(bevy::time::TimeUpdateStrategy::ManualDuration(Duration::ZERO));
        app.finish();
        app.cleanup();
        let mut entities = Vec::<Entity>::new();
        for (node, (transform, parent)) in transforms(scene).zip(&scene.parents).enumerate() {
            let mut entity = app.world_mut().spawn(transform);
            if scene.movers.binary_search(&node).is_ok() {
                entity.insert(TransformInterpolation);
            }
            if let &Some(parent) = parent {
                entity.insert(ChildOf(entities[parent]));
            }
            entities.push(entity.id());
        }
        app.update();
        let (moves, transforms) = (moves(scene, &entities), app.world_mut().query());
        Self { app, entities, moves, transforms }
    }
}

impl Contender for Bevy {
    fn step(&mut self, set: usize) {
        let world = self.app.world_mut();
        world.run_schedule(FixedFirst);
        let mut query = self.transforms.query_mut(world);
        for &(entity, translation, rotation) in &self.moves[set] {
            if let Ok(mut transform) = query.get_mut(entity) {
                (transform.translation, transform.rotation) = (translation, rotation);
            }
        }
        world.run_schedule(FixedLast);
    }

    fn frame(&mut self, alpha: f64) {
        let world = self.app.world_mut();
        world.resource_mut::<Time<Fixed>>().discard_overstep(Duration::MAX);
        world.resource_mut::<Time<Virtual>>().advance_by(Duration::from_secs_f64(alpha / 50.0));
        world.run_schedule(RunFixedMainLoop);
        world.run_schedule(PostUpdate);
    }

    fn matrices(&mut self) -> Vec<[[f32; 4]; 3]> {
        self.entities
            .iter()
            .filter_map(|&entity| Some(rows(self.app.world().get::<GlobalTransform>(entity)?.affine())))
            .collect()
    }
}
