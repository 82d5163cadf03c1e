//! A ball on avian, with an orbit camera that keeps out of walls, and a portal that the camera goes through unshaken.

use avian3d::prelude::*;
use bevy::anti_alias::taa::TemporalAntiAliasing;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::input::mouse::AccumulatedMouseMotion;
use bevy::pbr::PreviousGlobalTransform;
use bevy::prelude::*;
use bevy_evenstep::prelude::*;

const START: Vec3 = Vec3::new(0.0, 0.5, 9.0);
/// The blue gate leads out of the orange one, with a quarter turn.
const ENTRANCE: Vec3 = Vec3::new(0.0, 0.0, -6.0);
const EXIT: Vec3 = Vec3::new(9.0, 0.0, 4.0);

#[derive(Component)]
struct Ball;

fn main() -> AppExit {
    bevy_evenstep_demos::app("Arrows: roll   Drag: look   R: respawn")
        .add_plugins(PhysicsPlugins::default())
        .insert_resource(ClearColor(Color::srgb(0.62, 0.78, 0.94)))
        .insert_resource(GlobalAmbientLight { brightness: 500.0, ..default() })
        .add_systems(Startup, setup)
        .add_systems(FixedUpdate, (roll, cross_portal, respawn).chain())
        .add_systems(Update, look)
        .add_systems(Last, check_cuts)
        .run()
}

fn setup(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>, mut materials: ResMut<Assets<StandardMaterial>>) {
    let mut looks = |mesh: Mesh, [r, g, b]: [f32; 3]| {
        (Mesh3d(meshes.add(mesh)), MeshMaterial3d(materials.add(Color::srgb(r, g, b))))
    };
    let mut block = |size: Vec3, at: Vec3, colour, body| {
        (
            looks(Cuboid::from_size(size).into(), colour),
            Collider::cuboid(size.x, size.y, size.z),
            Transform::from_translation(at),
            body,
        )
    };
    let wall = [0.85, 0.72, 0.5];
    commands.spawn(block(Vec3::new(26.0, 1.0, 26.0), Vec3::NEG_Y * 0.5, [0.35, 0.6, 0.35], RigidBody::Static));
    for side in [-12.5, 12.5] {
        commands.spawn(block(Vec3::new(26.0, 4.0, 1.0), Vec3::new(0.0, 2.0, side), wall, RigidBody::Static));
        commands.spawn(block(Vec3::new(1.0, 4.0, 26.0), Vec3::new(side, 2.0, 0.0), wall, RigidBody::Static));
    }
    commands.spawn(block(Vec3::new(1.5, 5.0, 1.5), Vec3::new(-4.5, 2.5, -2.0), wall, RigidBody::Static));
    for level in 0..4_u8 {
        let at = Vec3::new(0.55, 0.4 + 0.8 * f32::from(level), 0.0);
        commands.spawn((
            block(Vec3::splat(0.8), at, [0.75, 0.45, 0.2], RigidBody::Dynamic),
            ColliderDensity(0.1),
            Smooth,
        ));
    }
    for (at, turn, colour) in [(ENTRANCE, Quat::IDENTITY, [0.1, 0.4, 1.0]), (EXIT, portal().rotation, [1.0, 0.5, 0.05])]
    {
        let pose =
            Transform::from_translation(at).with_rotation(turn * Quat::from_rotation_x(std::f32::consts::FRAC_PI_2));
        commands.spawn((looks(Torus::new(2.0, 2.4).into(), colour), pose));
    }

    let body = (RigidBody::Dynamic, Collider::sphere(0.5), AngularDamping(1.5), Transform::from_translation(START));
    let stripe = looks(Torus::new(0.42, 0.54).into(), [0.95; 3]);
    let ball =
        commands.spawn((Ball, Smooth, body, looks(Sphere::new(0.5).into(), [0.9, 0.15, 0.1]), children![stripe])).id();
    let orbit = Orbit::new(ball).with_distance(6.0).with_angles(0.0, 0.3).offset(Vec3::Y * 0.7).spring(3.0).facing();
    let rigs = (orbit, Avoid::new(0.3).ease_out(0.4), Transform::from_translation(START + Vec3::Z * 2.0));
    commands.spawn((Camera3d::default(), Tonemapping::AcesFitted, Msaa::Off, TemporalAntiAliasing::default(), rigs));
    commands.spawn((
        DirectionalLight { illuminance: 5000.0, ..default() },
        Transform::from_xyz(2.0, 5.0, 3.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
}

fn portal() -> Isometry3d {
    let turn = Quat::from_rotation_y(std::f32::consts::FRAC_PI_2);
    Isometry3d::new(EXIT - turn * ENTRANCE, turn)
}

fn roll(
    keys: Res<ButtonInput<KeyCode>>,
    mut velocity: Single<&mut LinearVelocity, With<Ball>>,
    camera: Single<&Transform, With<Camera3d>>,
    time: Res<Time>,
    mut has_played: Local<bool>,
) {
    let pushed = bevy_evenstep_demos::arrows(&keys, &mut has_played).unwrap_or(Vec2::Y);
    let way = (camera.right() * pushed.x + camera.forward() * pushed.y).with_y(0.0).normalize_or_zero();
    velocity.0 += 6.0 * time.delta_secs() * way;
}

fn cross_portal(
    mut commands: Commands,
    ball: Single<(Entity, &Transform, &mut LinearVelocity, &mut AngularVelocity), With<Ball>>,
) {
    let (ball, pose, mut linear, mut angular) = ball.into_inner();
    let from_gate = pose.translation - ENTRANCE;
    if (-1.0..0.0).contains(&from_gate.z) && from_gate.x.abs() < 2.0 && linear.z < 0.0 {
        commands.entity(ball).warp(portal());
        linear.0 = portal().rotation * linear.0;
        angular.0 = portal().rotation * angular.0;
    }
}

/// It also respawns by itself once it has come to the far wall.
fn respawn(mut commands: Commands, keys: Res<ButtonInput<KeyCode>>, ball: Single<(Entity, &Transform), With<Ball>>) {
    if keys.pressed(KeyCode::KeyR) || ball.1.translation.x < -11.0 {
        commands.entity(ball.0).teleport(START).insert((LinearVelocity::ZERO, AngularVelocity::ZERO));
    }
}

fn look(
    mut commands: Commands,
    buttons: Res<ButtonInput<MouseButton>>,
    mouse: Res<AccumulatedMouseMotion>,
    camera: Single<Entity, With<Orbit>>,
) {
    if buttons.pressed(MouseButton::Left) {
        commands.entity(*camera).look(-0.005 * mouse.delta.x, -0.005 * mouse.delta.y);
    }
}

/// Checks what only an app with a renderer can: that a cut leaves no motion vector, and resets anti-aliasing.
fn check_cuts(
    mut cuts: MessageReader<Cut>,
    meshes: Query<(&GlobalTransform, &PreviousGlobalTransform)>,
    cameras: Query<&TemporalAntiAliasing>,
) {
    for cut in cuts.read() {
        if let Ok((now, previous)) = meshes.get(cut.entity) {
            assert_eq!(now.affine(), previous.0);
            info!("the ball was cut, and has no motion vector");
        }
        if let Ok(anti_aliasing) = cameras.get(cut.entity) {
            assert!(anti_aliasing.reset);
            info!("the camera was cut, and its anti-aliasing is reset");
        }
    }
}
