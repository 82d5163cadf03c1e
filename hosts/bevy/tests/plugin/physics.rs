//! Beside real physics engines.

use crate::*;
use bevy_evenstep::Verify;

#[derive(Clone, Copy, PartialEq)]
enum Order {
    Without,
    PluginFirst,
    PhysicsFirst,
}

fn with_physics<M>(order: Order, physics: impl bevy::app::Plugins<M>) -> App {
    let mut app = bare();
    _ = (order == Order::PluginFirst).then(|| app.add_plugins(EvenstepPlugin::default()));
    app.add_plugins(physics);
    _ = (order == Order::PhysicsFirst).then(|| app.add_plugins(EvenstepPlugin::default()));
    app
}

/// A tower that topples. One of its boxes is teleported, one is under a plain parent, and each has a plain child.
fn build_tower(app: &mut App, ground: impl Bundle + Clone, body: impl Bundle + Clone) {
    const SHELVED: u8 = 2;
    let shelf = app.spawn(Transform::from_xyz(0.3, 0.1, 0.0));
    let mut boxes = Vec::new();
    for level in 0..6_u8 {
        let pose = Transform::from_xyz(0.31 * f32::from(level), 0.6 + 1.2 * f32::from(level), 0.0);
        let entity = app.spawn((Smooth, pose.with_rotation(Quat::from_rotation_z(0.1 * f32::from(level)))));
        match level {
            SHELVED => app.world_mut().entity_mut(entity).insert(ChildOf(shelf)),
            _ => app.world_mut().entity_mut(entity).insert(body.clone()),
        };
        app.spawn((Transform::from_xyz(0.0, 0.5, 0.0), ChildOf(entity)));
        boxes.push(entity);
    }
    app.add_systems(FixedPreUpdate, move |mut commands: Commands, time: Res<Time>| {
        // Bevy's order among archetypes shifts with any plugin, and rapier numbers its colliders in that order. So the
        // shelved box and the ground each have a step to themselves.
        if time.elapsed() == Duration::from_millis(40) {
            commands.entity(boxes[usize::from(SHELVED)]).insert(body.clone());
        }
        if time.elapsed() == Duration::from_millis(60) {
            commands.spawn((Transform::from_xyz(0.0, -1.0, 0.0), ground.clone()));
        }
        if time.elapsed() == Duration::from_millis(600) {
            commands.entity(boxes[4]).teleport(Vec3::new(0.2, 6.0, 0.0));
        }
    });
}

fn avian_3d(order: Order) -> App {
    use avian3d::prelude::*;
    let mut app = with_physics(order, PhysicsPlugins::default());
    build_tower(
        &mut app,
        (RigidBody::Static, Collider::cuboid(40.0, 2.0, 40.0)),
        (RigidBody::Dynamic, Collider::cuboid(1.0, 1.0, 1.0)),
    );
    app
}

fn avian_2d(order: Order) -> App {
    use avian2d::prelude::*;
    let mut app = with_physics(order, PhysicsPlugins::default());
    build_tower(
        &mut app,
        (RigidBody::Static, Collider::rectangle(40.0, 2.0)),
        (RigidBody::Dynamic, Collider::rectangle(1.0, 1.0)),
    );
    app
}

fn rapier(order: Order) -> App {
    use bevy_rapier3d::prelude::*;
    let mut app = with_physics(order, RapierPhysicsPlugin::<NoUserData>::default().in_fixed_schedule());
    app.insert_resource(TimestepMode::Fixed { dt: 0.02, substeps: 1 });
    build_tower(&mut app, Collider::cuboid(20.0, 1.0, 20.0), (RigidBody::Dynamic, Collider::cuboid(0.5, 0.5, 0.5)));
    app
}

#[derive(Resource, Default)]
struct Ending(Vec<[u32; 7]>);

/// The bits of the boxes after 80 steps.
fn ending(mut app: App, fps: f64) -> Vec<[u32; 7]> {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(fps.recip())))
        .init_resource::<Ending>();
    app.add_systems(
        FixedLast,
        |boxes: Query<&Transform, With<Smooth>>, time: Res<Time>, mut ending: ResMut<Ending>| {
            for pose in boxes.iter().filter(|_| time.elapsed() == Duration::from_millis(1600)) {
                let ([x, y, z], [i, j, k, w]) = (pose.translation.to_array(), pose.rotation.to_array());
                ending.0.push([x, y, z, i, j, k, w].map(f32::to_bits));
            }
        },
    );
    let mut app = start(app);
    app.frames((1.7 * fps) as u32);
    let mut poses = app.world_mut().remove_resource::<Ending>().unwrap().0;
    poses.sort_unstable();
    poses
}

fn check(scene: fn(Order) -> App) {
    let plain = ending(scene(Order::Without), 60.0);
    assert!(plain.len() == 6 && plain.iter().all(|pose| (0.0..5.0).contains(&f32::from_bits(pose[1]))));
    for (order, fps) in [
        (Order::PluginFirst, 30.0),
        (Order::PhysicsFirst, 60.0),
        (Order::PluginFirst, 144.0),
        (Order::PhysicsFirst, 240.0),
    ] {
        assert_eq!(ending(scene(order), fps), plain, "at {fps} fps");
    }
    Verify::steps(40).run(|| scene(Order::PluginFirst)).unwrap();

    // A drawn pose that gets into the simulation is caught.
    let mut leaky = scene(Order::PluginFirst);
    type SmoothRoot = (With<Smooth>, Without<ChildOf>);
    leaky.add_systems(Last, |mut boxes: Query<(&mut Transform, &GlobalTransform), SmoothRoot>| {
        boxes.iter_mut().for_each(|(mut truth, drawn)| truth.translation = drawn.translation());
    });
    assert_ne!(ending(leaky, 144.0), plain);

    let mut app = start(scene(Order::PhysicsFirst));
    let top = app
        .world_mut()
        .query_filtered::<(Entity, &Transform), With<Smooth>>()
        .iter(app.world())
        .find(|found| found.1.translation.y > 6.0)
        .unwrap()
        .0;
    app.frames(12);
    assert!(app.path(top, 20).windows(2).all(|pair| pair[1].y < pair[0].y));
}

#[test]
fn avian_3d_ends_on_the_same_bits_at_any_frame_rate_and_without_the_plugin() {
    check(avian_3d);
}

#[test]
fn avian_2d_ends_on_the_same_bits_at_any_frame_rate_and_without_the_plugin() {
    check(avian_2d);
}

#[test]
fn rapier_ends_on_the_same_bits_at_any_frame_rate_and_without_the_plugin() {
    check(rapier);
}

#[test]
fn rapier_still_runs_in_its_default_schedule() {
    use bevy_rapier3d::prelude::*;
    let mut app = start(with_physics(Order::PhysicsFirst, RapierPhysicsPlugin::<NoUserData>::default()));
    let ball = app.spawn((Transform::from_xyz(3.0, 0.0, 0.0), RigidBody::Dynamic, Collider::ball(0.5)));
    app.frames(200);
    assert!(app.drawn(ball).distance(Vec3::new(3.0, -4.9, 0.0)) < 0.1, "{}", app.drawn(ball));
}

#[test]
fn avoid_sees_avians_walls_but_not_sensors_other_layers_or_the_targets_own() {
    use avian3d::prelude::*;
    let mut app = start(with_physics(Order::PluginFirst, PhysicsPlugins::default()));
    let hero = app.spawn((Smooth, RigidBody::Kinematic));
    let slab = |z: f32| (Transform::from_xyz(0.0, 0.0, z), Collider::cuboid(4.0, 4.0, 0.5));
    app.spawn((slab(1.0), ChildOf(hero)));
    app.spawn((slab(2.0), Sensor));
    app.spawn((slab(4.0), RigidBody::Static, CollisionLayers::from_bits(0b10, !0)));
    app.spawn((slab(6.0), RigidBody::Static));
    let cameras = [!0, 0b01]
        .map(|mask| app.spawn((Follow::new(hero).offset(Vec3::Z * 9.0), Avoid::new(0.25).margin(0.25).mask(mask))));
    app.frames(20);
    assert!(cameras.into_iter().zip([3.25, 5.25]).all(|(camera, z)| app.drawn(camera).distance(Vec3::Z * z) < 0.01));
}

#[test]
fn avoid_sees_avians_walls_in_2d() {
    use avian2d::prelude::*;
    let mut app = start(with_physics(Order::PluginFirst, PhysicsPlugins::default()));
    app.spawn((Transform::from_xyz(4.0, 0.0, 0.0), RigidBody::Static, Collider::rectangle(0.5, 4.0)));
    let camera = app.spawn((Follow::new(Vec3::ZERO).offset(Vec3::X * 9.0), Avoid::new(0.25).margin(0.25)));
    app.frames(20);
    assert!(app.drawn(camera).distance(Vec3::X * 3.25) < 0.01, "{}", app.drawn(camera));
}
