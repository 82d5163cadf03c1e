//! The same cases for this plugin and for bevy_transform_interpolation, which is given its documented remedy in each.
//!
//! Each gives the worst error of any frame. `cargo test rival -- --nocapture` prints the table of `docs/bevy.md`.

use crate::*;
use bevy::ecs::query::QueryData;
use bevy_transform_interpolation::prelude::*;
use bevy_transform_interpolation::{RotationEasingState, TranslationEasingState, VelocitySource};

#[derive(Clone, Copy, PartialEq)]
enum Who {
    Us,
    Rival,
}

#[derive(Component, Default)]
struct Spinning(Vec3);

/// Hermite easing is the rival's remedy for a fast spin. It is told the exact velocities.
#[derive(QueryData)]
struct Turning;

impl VelocitySource for Turning {
    type Previous = Spinning;
    type Current = Spinning;

    fn previous(spin: &Spinning) -> Vec3 {
        spin.0
    }

    fn current(spin: &Spinning) -> Vec3 {
        spin.0
    }
}

impl Who {
    fn app(self) -> App {
        let mut app = bare();
        match self {
            Self::Us => app.add_plugins(EvenstepPlugin::default()),
            Self::Rival => app.add_plugins((
                TransformInterpolationPlugin::default(),
                TransformHermiteEasingPlugin::<Turning, Turning>::default(),
            )),
        };
        start(app)
    }

    fn spawn(self, app: &mut App, bundle: impl Bundle) -> Entity {
        let mut entity = app.world_mut().spawn(Transform::default());
        entity.insert(bundle);
        if self == Self::Us { entity.insert(Smooth).id() } else { entity.insert(TransformInterpolation).id() }
    }
}

/// The rival's remedy for a jump within a step: forget where the step started.
fn reset_easing(entity: &mut EntityWorldMut<'_>) {
    entity.insert((TranslationEasingState::default(), RotationEasingState::default()));
}

/// The worst of `error` over the frames from the 9th to the 40th, which is handed the steps that a smooth picture shows.
/// `event` happens in step 5.
fn worst(
    mut app: App,
    event: impl FnOnce(&mut World) + Send + Sync + 'static,
    error: impl Fn(&App, f32) -> f32,
) -> f32 {
    app.frames(8);
    let (mut event, mut worst) = (Some(event), 0.0_f32);
    for frame in 9..=40_u8 {
        if let Some(event) = event.take_if(|_| frame == 18) {
            app.in_next_step(event);
        }
        app.update();
        worst = worst.max(error(&app, f32::from(frame) / 4.0 - 1.0));
    }
    worst
}

/// Metres from the nearer side of the gap.
fn teleport(who: Who) -> f32 {
    let mut app = who.app();
    let kart = who.spawn(&mut app, ALONG_X);
    let jump = move |world: &mut World| {
        let (mut kart, to) = (world.entity_mut(kart), Vec3::Y * 100.0);
        match who {
            Who::Us => _ = kart.teleport(to),
            Who::Rival => reset_easing(kart.insert(Transform::from_translation(to))),
        }
    };
    worst(app, jump, move |app, _| app.drawn(kart).y.min(100.0 - app.drawn(kart).y))
}

/// Metres off its even way, as a walker steps onto a platform that is 100 m from the origin.
fn reparent(who: Who) -> f32 {
    let mut app = who.app();
    let (walker, platform) = (who.spawn(&mut app, ALONG_X), who.spawn(&mut app, Transform::from_xyz(0.0, 100.0, 0.0)));
    let board = move |world: &mut World| {
        let mut walker = world.entity_mut(walker);
        walker.insert(ChildOf(platform)).get_mut::<Transform>().unwrap().translation.y = -100.0;
        _ = (who == Who::Rival).then(|| reset_easing(&mut walker));
    };
    worst(app, board, move |app, steps| app.drawn(walker).distance(Vec3::X * steps))
}

/// Metres off its even way, on whichever side of the portal it is drawn.
fn portal(who: Who) -> f32 {
    let mut app = who.app();
    let kart = who.spawn(&mut app, ALONG_X);
    let cross = move |world: &mut World| {
        let mut kart = world.entity_mut(kart);
        if who == Who::Us {
            kart.warp(Vec3::Y * 100.0);
        } else {
            kart.get_mut::<Transform>().unwrap().translation.y += 100.0;
            reset_easing(&mut kart);
        }
    };
    worst(app, cross, move |app, steps| (app.drawn(kart).x - steps).abs())
}

/// Radians off, for a wheel that turns by 5 a step.
fn fast_wheel(who: Who) -> f32 {
    let (mut app, spin) = (who.app(), Vec3::X * 250.0);
    let wheel = match who {
        Who::Us => who.spawn(&mut app, FastSpin(spin)),
        Who::Rival => who.spawn(&mut app, (Spinning(spin), RotationHermiteEasing)),
    };
    app.add_systems(FixedUpdate, |mut wheel: Single<&mut Transform>| wheel.rotate_x(5.0));
    worst(
        app,
        |_| {},
        move |app, steps| {
            let up = app.world().get::<GlobalTransform>(wheel).unwrap().up();
            up.distance(Quat::from_rotation_x(5.0 * steps) * Vec3::Y)
        },
    )
}

/// How much narrower a sprite is drawn as it turns to face the other way. The rival is told not to ease scale.
fn mirror_flip(who: Who) -> f32 {
    let mut app = who.app();
    let sprite = who.spawn(&mut app, (ALONG_X, NoScaleEasing));
    let flip = move |world: &mut World| world.get_mut::<Transform>(sprite).unwrap().scale.x = -1.0;
    worst(app, flip, move |app, _| 1.0 - app.world().get::<GlobalTransform>(sprite).unwrap().affine().x_axis.length())
}

/// Metres off its even way, for a sprite whose depth is set in `Update`. The rival documents no remedy.
fn write_in_update(who: Who) -> f32 {
    let mut app = who.app();
    let sprite = who.spawn(&mut app, ALONG_X);
    app.add_systems(Update, |mut sprite: Single<&mut Transform>, time: Res<Time>| {
        sprite.translation.z = time.elapsed_secs()
    });
    worst(app, |_| {}, move |app, steps| app.drawn(sprite).distance(Vec3::new(steps, 0.0, 0.02 * (steps + 1.0))))
}

#[derive(Resource, Default)]
struct Untrue(f32);

/// Metres between `GlobalTransform` and the truth at the start of a step. The rival documents no remedy.
fn read_in_a_step(who: Who) -> f32 {
    let mut app = who.app();
    who.spawn(&mut app, ALONG_X);
    app.init_resource::<Untrue>().add_systems(
        FixedPreUpdate,
        |kart: Single<(&Transform, &GlobalTransform)>, mut untrue: ResMut<Untrue>| {
            untrue.0 = kart.0.translation.distance(kart.1.translation());
        },
    );
    worst(app, |_| {}, |app, _| app.world().resource::<Untrue>().0)
}

/// Metres between where a chase camera on a 2 Hz spring is after a second at 200 fps, and at 25. The rival's camera is
/// the usual one: it follows the eased `Transform` in `Update`, by `smooth_nudge` with the same lag.
fn chase_camera(who: Who) -> f32 {
    let [fast, slow] = [5, 40].map(|milliseconds| {
        let mut app = who.app();
        let kart = who.spawn(&mut app, Travel(Vec3::X * 0.2));
        let camera =
            if who == Who::Us { app.spawn(Follow::new(kart).spring(2.0)) } else { app.spawn(Transform::default()) };
        app.add_systems(Update, move |mut transforms: Query<&mut Transform>, time: Res<Time>| {
            if let (Who::Rival, Ok([kart, mut camera])) = (who, transforms.get_many_mut([kart, camera])) {
                camera.translation.smooth_nudge(&kart.translation, std::f32::consts::TAU, time.delta_secs());
            }
        });
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(milliseconds)))
            .frames(1000 / milliseconds as u32);
        app.drawn(camera)
    });
    fast.distance(slow)
}

/// The RMS share by which a frame's movement is off, on a 144 Hz display whose frame times are measured up to 1 ms off.
/// Ours is with pacing. The rival documents no remedy.
fn noisy_frame_times(who: Who) -> f32 {
    let mut app = bare();
    match who {
        Who::Us => app.add_plugins(EvenstepPlugin::default().with_pacing()),
        Who::Rival => app.add_plugins(TransformInterpolationPlugin::default()),
    };
    let (mut app, mut random, mut late) = (start(app), evenstep::Random::new(1), 0.0);
    let kart = who.spawn(&mut app, Travel(Vec3::X * 0.02));
    let mut frame = || {
        let was_late = std::mem::replace(&mut late, random.between(0.0..1e-3));
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(1.0 / 144.0 + late - was_late)));
        app.path(kart, 1)[0].x
    };
    let path: Vec<_> = (0..600).map(|_| frame()).collect();
    let squares = path[299..].windows(2).map(|pair| (pair[1] - pair[0]) * 144.0 - 1.0).map(|error| error * error);
    (squares.sum::<f32>() / 300.0).sqrt()
}

#[test]
fn we_are_right_in_every_case_and_the_rival_in_those_that_it_has_a_remedy_for() {
    type Case = fn(Who) -> f32;
    let cases: [(&str, Case, bool); 9] = [
        ("teleport", teleport, true),
        ("reparent", reparent, false),
        ("portal", portal, false),
        ("fast wheel", fast_wheel, true),
        ("mirror flip", mirror_flip, true),
        ("write in Update", write_in_update, false),
        ("GlobalTransform in a step", read_in_a_step, false),
        ("chase camera", chase_camera, false),
        ("noisy frame times", noisy_frame_times, false),
    ];
    let results = cases.map(|(name, case, is_rival_right)| (name, case(Who::Us), case(Who::Rival), is_rival_right));
    println!("| Case | evenstep | bevy_transform_interpolation |");
    results.iter().for_each(|(name, ours, theirs, _)| println!("| {name} | {ours:.3} | {theirs:.3} |"));
    for (name, ours, theirs, is_rival_right) in results {
        assert!(ours < 0.01 && (theirs < 0.01) == is_rival_right, "{name}: {ours} and {theirs}");
    }
}
