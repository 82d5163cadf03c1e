use crate::*;
use bevy::diagnostic::{DiagnosticsPlugin, DiagnosticsStore};
use bevy_evenstep::{JudderDiagnosticsPlugin, MeasureJudder, Verify, VerifyError};
use bevy_transform_interpolation::prelude::*;
use std::sync::Mutex;

fn game() -> App {
    let mut app = bare();
    app.add_plugins(EvenstepPlugin::default());
    let kart = app.spawn((Name::new("kart"), Smooth, ALONG_X));
    app.spawn((Name::new("camera"), Follow::behind(kart, 6.0).spring(2.0), LookAt::new(kart), Shake::new(Vec3::ONE)));
    app
}

#[test]
fn verify_names_the_first_entity_that_depends_on_the_frame_rate() {
    assert_eq!(Verify::steps(50).run(game), Ok(()));
    let leaky = || {
        let mut app = game();
        app.add_systems(Update, |mut kart: Single<&mut Transform, With<Travel>>, time: Res<Time<Fixed>>| {
            kart.translation.y += if time.elapsed() >= Duration::from_millis(200) { 1e-6 } else { 0.0 };
        });
        app
    };
    let Err(VerifyError::Different(difference)) = Verify::steps(50).frame_rates([60.0, 240.0]).run(leaky) else {
        panic!()
    };
    assert!(difference.to_string().starts_with("after step 11, \"kart\" is"), "{difference}");
    assert_eq!(Verify::steps(50).run_filtered::<Without<Smooth>>(leaky), Err(VerifyError::NothingCompared));
}

#[test]
fn verify_refuses_what_could_show_nothing() {
    assert_eq!(Verify::steps(5).frame_rates([60.0, f64::NAN]).run(game), Err(VerifyError::FrameRates));
    assert_eq!(Verify::steps(5).run(App::new), Err(VerifyError::Stalled(0)));
    let paused = || {
        let mut app = game();
        app.world_mut().resource_mut::<Time<Virtual>>().pause();
        app
    };
    assert_eq!(Verify::steps(5).frame_rates([1.0, 2.0]).run(paused), Err(VerifyError::Stalled(0)));
}

#[test]
fn the_diagnostic_finds_three_frames_in_four_held_without_smoothing_and_none_with_it() {
    for (is_enabled, held, speed_error) in [(false, 75.0, 150.0), (true, 0.0, 0.0)] {
        let mut app = bare();
        app.add_plugins((EvenstepPlugin::default(), DiagnosticsPlugin, JudderDiagnosticsPlugin::default()));
        app.world_mut().resource_mut::<Smoothing>().is_enabled = is_enabled;
        let kart = app.spawn((Smooth, ALONG_X, MeasureJudder));
        let mut app = start(app);
        app.frames(50);
        app.world_mut().entity_mut(kart).teleport(Vec3::Y * 100.0);
        app.frames(90);
        let average = |path| app.world().resource::<DiagnosticsStore>().get(&path).unwrap().average().unwrap();
        let found = [JudderDiagnosticsPlugin::HELD_FRAMES, JudderDiagnosticsPlugin::SPEED_ERROR].map(average);
        assert!((found[0] - held).abs() < 2.0 && (found[1] - speed_error).abs() < 3.0, "{found:?}");
    }
}

struct Log(Mutex<Vec<String>>);

impl log::Log for Log {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        self.0.lock().unwrap().push(record.args().to_string());
    }

    fn flush(&self) {}
}

#[test]
fn a_misuse_is_one_warning_that_names_the_entity() {
    static LOG: Log = Log(Mutex::new(Vec::new()));
    log::set_logger(&LOG).unwrap();
    log::set_max_level(log::LevelFilter::Warn);
    let mut app = bare();
    app.add_plugins((EvenstepPlugin::default(), TransformInterpolationPlugin::default()));
    // Other tests log too, of entities with lower numbers.
    (0..900).for_each(|_| _ = app.spawn(()));
    let mut app = start(app);
    let fine = app.spawn((Transform::default(), TransformInterpolation));
    let both = app.spawn((Smooth, ALONG_X, TransformInterpolation));
    let lost = app.spawn((Smooth, Travel(Vec3::INFINITY)));
    app.frames(20);
    let said = |entity: Entity| {
        LOG.0
            .lock()
            .unwrap()
            .iter()
            .filter(|line| line.contains(&format!("entity {entity}")))
            .cloned()
            .collect::<Vec<_>>()
    };
    assert_eq!(said(fine), [""; 0]);
    assert!(
        matches!(&said(both)[..], [line] if line.contains("Remove its TransformInterpolation")),
        "{:?}",
        said(both)
    );
    assert_eq!(said(lost), [format!("entity {lost}: position must be finite.")]);
}
