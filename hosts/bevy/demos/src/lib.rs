//! What the demos share: their window, the key that turns smoothing off, and screenshots.

use bevy::prelude::*;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured, save_to_disk};
use bevy::time::TimeUpdateStrategy;
use bevy_evenstep::prelude::*;
use std::time::Duration;

/// The line that says whether smoothing is on.
#[derive(Component)]
struct Status;

/// An app that shows `keys`. Given `FILE SECONDS` as arguments, it plays on virtual time, saves a picture and exits.
pub fn app(keys: &'static str) -> App {
    let window = Window { title: "evenstep".to_owned(), resolution: (960, 540).into(), ..default() };
    let plugins = DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() });
    let mut app = App::new();
    app.add_plugins((plugins.set(ImagePlugin::default_nearest()), EvenstepPlugin::default()));
    // Few steps a second make the difference plain on any display.
    app.insert_resource(Time::<Fixed>::from_hz(20.0)).add_systems(Update, toggle_smoothing);
    app.add_systems(Startup, move |mut commands: Commands| {
        let panel = Node { margin: UiRect::all(px(8)), padding: UiRect::all(px(6)), ..default() };
        let text = (
            Text::new(format!("{keys}\n")),
            TextFont::from_font_size(15.0),
            BackgroundColor(Color::BLACK.with_alpha(0.6)),
        );
        commands.spawn((panel, text)).with_child((TextSpan::default(), TextFont::from_font_size(15.0), Status));
    });

    let mut arguments = std::env::args().skip(1);
    if let (Some(path), Some(Ok(seconds))) = (arguments.next(), arguments.next().map(|seconds| seconds.parse::<f32>()))
    {
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 12));
        let is_due = move |time: Res<Time>, mut was: Local<bool>| {
            time.elapsed_secs() >= seconds && !std::mem::replace(&mut was, true)
        };
        let exit = |_: On<ScreenshotCaptured>, mut exit: MessageWriter<AppExit>| _ = exit.write(AppExit::Success);
        let shoot = move |mut commands: Commands| {
            _ = commands.spawn(Screenshot::primary_window()).observe(save_to_disk(path.clone())).observe(exit)
        };
        app.add_systems(Update, shoot.run_if(is_due));
    }
    app
}

fn toggle_smoothing(
    keys: Res<ButtonInput<KeyCode>>,
    mut smoothing: ResMut<Smoothing>,
    mut status: Single<&mut TextSpan, With<Status>>,
) {
    if keys.just_pressed(KeyCode::KeyI) {
        smoothing.is_enabled ^= true;
    }
    if smoothing.is_changed() {
        status.0 = format!("I: smoothing is {}, at 20 steps a second", if smoothing.is_enabled { "on" } else { "off" });
    }
}

/// The arrow keys, with +Y for up. `None` until one has been pressed, so that a demo can play itself.
pub fn arrows(keys: &ButtonInput<KeyCode>, has_played: &mut bool) -> Option<Vec2> {
    let axis = |less, more| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    let pushed = Vec2::new(axis(KeyCode::ArrowLeft, KeyCode::ArrowRight), axis(KeyCode::ArrowDown, KeyCode::ArrowUp));
    *has_played |= pushed != Vec2::ZERO;
    has_played.then_some(pushed)
}
