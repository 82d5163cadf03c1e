use crate::*;
use std::time::Duration;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/netcode/fixtures");

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{FIXTURES}/{name}.recording")).unwrap()
}

/// The kart is teleported by 1000 before step 31, and its camera zooms.
fn with_cut(options: fn(Recorder) -> Recorder) -> Vec<u8> {
    let mut sim = game();
    let camera = sim.spawn(Node::new("camera").with(Lens::perspective(1.0))).unwrap();
    sim.on_step(Priority::COMMANDS, move |step| {
        let fov = 1.0 + step.number() as f64 / 128.0;
        step.attach(camera, Lens::perspective(fov))
    });
    record(sim, 60, options, |sim, step| {
        if step == 31 {
            let kart = kart(sim);
            sim.teleport(kart, [1030.0, 0.0, 0.0]).unwrap();
        }
    })
}

#[test]
fn a_recording_plays_smoothly_with_its_cuts_and_lenses() {
    let bytes = with_cut(full);
    let mut playback = open(&bytes).poses().unwrap();
    let (kart, camera) = (kart(playback.scene()), playback.scene().find("camera").unwrap());
    playback.next_step().unwrap();
    for quarter in 5..=250 {
        let frame = playback.advance(Duration::from_nanos(3_906_250)).unwrap();
        let steps = (f64::from(quarter) / 4.0).min(60.0);
        assert_eq!(drawn_x(&frame, kart), if steps > 30.0 { steps + 1000.0 } else { steps });
        assert_eq!(frame.is_cut(kart), matches!(quarter, 5 | 121), "{quarter}");
        assert_eq!(frame.lens(camera).unwrap().fov(), 1.0 + steps / 128.0);
    }
    assert_eq!((playback.step(), playback.time(), playback.is_cut_short()), (60, 60.0 / 64.0, false));
}

#[test]
fn a_seek_reaches_any_step_with_or_without_keyframes() {
    for bytes in [with_cut(full), with_cut(|recorder| recorder.keyframe_every(0)), fixture("plain-1")] {
        for steps in [&[1, 19, 20, 21, 22, 41][..], &[40, 40], &[59, 60], &[60], &[1000]] {
            let mut playback = open(&bytes).poses().unwrap();
            for &step in steps {
                playback.seek(step).unwrap();
                let (kart, reached) = (kart(playback.scene()), step.min(60));
                assert_eq!((playback.step(), drawn_x(&playback.draw(), kart) % 1000.0), (reached, reached as f64));
            }
            assert!(playback.seek(0).unwrap_err().to_string().contains("cannot seek back"));
        }
    }
}

#[test]
fn a_light_recording_says_that_it_has_no_poses() {
    assert!(open(&with_cut(Recorder::light)).poses().unwrap_err().to_string().contains("light"));
}

#[test]
fn the_first_format_plays_unblended_and_the_second_blended() {
    for (name, halfway) in [("plain-1", 2.0), ("plain-2", 1.5)] {
        let bytes = fixture(name);
        let mut playback = open(&bytes).poses().unwrap();
        assert!(playback.next_step().unwrap() && playback.next_step().unwrap());
        let kart = kart(playback.scene());
        assert_eq!((drawn_x(&playback.draw_at(0.5), kart), playback.time()), (halfway, 2.0 / 64.0));
        assert_eq!(playback.is_blended(), name == "plain-2");
    }
}

#[test]
fn time_follows_changes_of_rate() {
    let bytes = record(game(), 30, full, |sim, step| sim.set_rate(hz(if step > 10 { 3 } else { 10 })));
    let mut playback = open(&bytes).poses().unwrap();
    playback.seek(30).unwrap();
    assert!((playback.time() - (1.0 + 20.0 / 3.0)).abs() < 1e-12, "{}", playback.time());
}

#[test]
fn a_recording_of_the_first_release_is_replayed_by_its_poses() {
    assert!(!open(&fixture("plain-1")).is_of_this_release() && open(&with_cut(full)).is_of_this_release());
    let same = open(&fixture("plain-1")).replay(&mut game()).unwrap();
    assert!(matches!(same, Comparison::Identical { steps: 60, only_poses: true, .. }), "{same}");

    let parted = open(&fixture("nudged-1")).replay(&mut game()).unwrap();
    let Comparison::NotComparable(Mismatch::Poses(first)) = &parted else { panic!("{parted}") };
    assert_eq!((first.step, first.field.as_deref()), (30, Some("position.x")));

    let mut crowded = game();
    crowded.spawn(Node::new("extra")).unwrap();
    let said = open(&fixture("plain-1")).replay(&mut crowded).unwrap().to_string();
    assert!(said.contains("step 1, node \"extra\", field id: absent"), "{said}");
}
