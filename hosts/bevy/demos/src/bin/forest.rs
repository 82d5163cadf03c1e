//! A 2D walk among trees: sprites sorted by depth in `Update`, a label that follows by `Drawn`, and a confined camera that
//! snaps to pixels.

use bevy::prelude::*;
use bevy_evenstep::prelude::*;

const SCREEN: Vec2 = Vec2::new(320.0, 180.0);
const WORLD: Vec2 = Vec2::new(300.0, 150.0);

#[derive(Component)]
struct Hero;

#[derive(Component)]
struct Sorted;

fn main() -> AppExit {
    bevy_evenstep_demos::app("Arrows: walk   Space: stomp")
        .insert_resource(ClearColor(Color::srgb(0.3, 0.52, 0.3)))
        .add_systems(Startup, setup)
        .add_systems(FixedUpdate, walk)
        .add_systems(Update, (sort_by_depth, place_label, stomp))
        .run()
}

fn part(colour: [f32; 3], size: [f32; 2], y: f32, z: f32) -> impl Bundle {
    (Sprite::from_color(Color::srgb_from_array(colour), size.into()), Transform::from_xyz(0.0, y, z))
}

fn setup(mut commands: Commands) {
    for number in 0..170_u16 {
        // These two fractions spread points evenly, with no rows.
        let share = (f32::from(number) * Vec2::new(0.754_877, 0.569_840)).fract();
        let at = ((2.0 * share - 1.0) * WORLD).round().extend(0.0);
        let parts = children![
            part([0.4, 0.26, 0.13], [4.0, 10.0], 5.0, 0.0),
            part([0.1, 0.3 + 0.1 * share.x, 0.15], [16.0, 14.0], 15.0, 1e-4)
        ];
        commands.spawn((Sorted, Transform::from_translation(at), Visibility::default(), parts));
    }
    let parts = children![part([0.9, 0.2, 0.15], [8.0, 8.0], 4.0, 0.0), part([1.0, 0.85, 0.7], [6.0, 6.0], 11.0, 0.0)];
    let hero = commands.spawn((Hero, Sorted, Smooth, Visibility::default(), parts)).id();
    commands.spawn((Text2d::new("you"), TextFont::from_font_size(24.0), Transform::from_scale(Vec3::splat(1.0 / 3.0))));
    commands.spawn((
        Camera2d,
        Msaa::Off,
        Lens::orthographic(SCREEN.y),
        Follow::new(hero).spring(1.5),
        Confiner::rectangle(-WORLD, WORLD),
        PixelSnap::new(SCREEN).following(hero),
        Shake::new(Vec3::new(6.0, 6.0, 0.0)).with_trauma(0.0).decay(2.0),
    ));
}

fn walk(
    keys: Res<ButtonInput<KeyCode>>,
    mut hero: Single<&mut Transform, With<Hero>>,
    time: Res<Time>,
    mut has_played: Local<bool>,
) {
    let stroll = Vec2::from_angle(0.6 * time.elapsed_secs());
    let way = bevy_evenstep_demos::arrows(&keys, &mut has_played).unwrap_or(stroll).normalize_or_zero();
    let to = hero.translation.truncate() + 60.0 * time.delta_secs() * way;
    hero.translation = to.clamp(-WORLD, WORLD).extend(hero.translation.z);
}

/// The depth shows at once, and x and y stay smooth.
fn sort_by_depth(mut sprites: Query<&mut Transform, With<Sorted>>) {
    for mut sprite in &mut sprites {
        sprite.translation.z = -0.01 * sprite.translation.y;
    }
}

fn place_label(drawn: Drawn, hero: Single<Entity, With<Hero>>, mut label: Single<&mut Transform, With<Text2d>>) {
    if let Some(pose) = drawn.get(*hero) {
        label.translation = pose.translation().with_z(10.0) + Vec3::Y * 20.0;
    }
}

fn stomp(keys: Res<ButtonInput<KeyCode>>, mut shake: Single<&mut Shake>) {
    if keys.just_pressed(KeyCode::Space) {
        shake.add_trauma(1.0);
    }
}
