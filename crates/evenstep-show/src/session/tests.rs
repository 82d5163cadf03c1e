use super::*;
use evenstep::{Comparison, Game, Recording};
use std::fs::{File, write};
use tempfile::TempDir;

const RUNNER: &str = "seconds = 1\nclock = { rate = 50 }\n\
    node = [{ name = \"runner\", path = { speed = 1, points = [[0, 0, 0], [100, 0, 0]] } }]\n";

fn open(text: &str, rate: Option<f64>) -> (Session, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path().join("main.toml"), text).unwrap();
    (Session::open(&folder.path().join("main.toml"), rate).unwrap(), folder)
}

fn play(session: &mut Session, tenths: u32) {
    (0..tenths).for_each(|_| session.advance(Duration::from_millis(100)).unwrap());
}

/// A recording of 100 steps.
fn playback() -> (Session, TempDir) {
    let (mut session, folder) = open(RUNNER, None);
    session.record(File::create(folder.path().join("run")).unwrap()).unwrap();
    play(&mut session, 20);
    session.sim.finish_recording().unwrap();
    (Session::open(&folder.path().join("run"), None).unwrap(), folder)
}

#[test]
fn the_users_settings_outlast_a_reload() {
    let (mut session, _folder) = open(RUNNER, Some(10.0));
    session.set_paused(true);
    session.set_time_scale(0.25).unwrap();
    write(&session.path, format!("{RUNNER}\n")).unwrap();
    assert!(session.reload_if_changed().unwrap());
    let clock = session.sim.clock();
    assert_eq!((session.sim.rate().as_hz(), clock.is_paused(), clock.time_scale()), (10.0, true, 0.25));
}

#[test]
fn what_the_scenario_set_does_not_outlast_a_loop() {
    let changes = "event = [{ step = 5, rate = 20 }]\ncontrol = [{ at = 0.5, time_scale = 2 }]";
    let (mut session, _folder) = open(&format!("{RUNNER}{changes}"), None);
    play(&mut session, 12);
    assert!(session.loop_round().unwrap());
    assert_eq!((session.sim.steps(), session.sim.rate().as_hz(), session.sim.clock().time_scale()), (0, 50.0, 1.0));
}

#[test]
fn the_script_gives_what_it_gives_without_a_window_when_an_event_changes_the_rate() {
    let (mut session, folder) = open(RUNNER, None);
    write(folder.path().join("keys.csv"), "step,throttle\n1,0\n20,1\n30,-1\n").unwrap();
    write(&session.path, format!("{RUNNER}input = \"keys.csv\"\nevent = [{{ step = 5, rate = 10 }}]")).unwrap();
    assert!(session.reload_if_changed().unwrap());
    let (mut twin, mut script) = session.scenario.build().unwrap();
    for _ in 0..40 {
        script.before_step(&mut twin).unwrap();
        twin.step();
        session.step().unwrap();
        assert_eq!(session.sim.input_mut(), twin.input_mut());
    }
}

#[test]
fn the_rate_key_goes_round_whatever_the_scenarios_rate_is() {
    for (own, expected) in [("50", [10.0, 25.0, 50.0]), ("10", [25.0, 10.0, 25.0]), ("25", [10.0, 25.0, 10.0])] {
        let (mut session, _folder) = open(&RUNNER.replace("50", own), None);
        assert_eq!(expected.map(|_| session.next_rate().map(|()| session.sim.rate().as_hz()).unwrap()), expected);
    }
}

#[test]
fn a_bad_or_deleted_file_keeps_the_scene_until_it_is_mended() {
    let (mut session, folder) = open(RUNNER, None);
    play(&mut session, 1);
    write(&session.path, "nonsense").unwrap();
    assert!(session.reload_if_changed().is_err());
    std::fs::remove_file(&session.path).unwrap();
    assert!(session.reload_if_changed().is_err());
    assert_eq!(session.sim.steps(), 5);
    write(folder.path().join("new"), RUNNER).unwrap();
    std::fs::rename(folder.path().join("new"), &session.path).unwrap();
    assert!(session.reload_if_changed().unwrap());
    assert!(!session.reload_if_changed().unwrap());
}

#[test]
fn a_file_that_is_named_before_it_is_made_is_loaded_once_it_is() {
    let (mut session, folder) = open(RUNNER, None);
    write(&session.path, format!("{RUNNER}input = \"keys.csv\"")).unwrap();
    assert!(session.reload_if_changed().is_err());
    write(folder.path().join("keys.csv"), "step,throttle\n1,1\n").unwrap();
    session.advance(Watch::RETRY).unwrap();
    assert!(session.reload_if_changed().unwrap());
}

#[test]
fn a_write_during_a_load_is_not_missed() {
    let (mut session, _folder) = open(RUNNER, None);
    write(&session.path, "node = []").unwrap();
    assert!(session.watch.take_due());
    let half_written = Scenario::open(&session.path).unwrap();
    write(&session.path, RUNNER).unwrap();
    session.watch.loaded(&half_written);
    assert!(session.reload_if_changed().unwrap());
}

#[test]
fn a_recording_with_changes_of_rate_that_a_reload_ends_is_whole() {
    let (mut session, folder) = open(&format!("{RUNNER}event = [{{ step = 2, rate = 20 }}]"), Some(10.0));
    session.record(File::create(folder.path().join("run")).unwrap()).unwrap();
    for _ in 0..3 {
        play(&mut session, 4);
        session.next_rate().unwrap();
    }
    write(&session.path, RUNNER).unwrap();
    assert!(session.reload_if_changed().unwrap() && !session.recording);
    let recording = Recording::open(File::open(folder.path().join("run")).unwrap()).unwrap();
    let (mut sim, _) = Scenario::of_recording(&recording).unwrap().build().unwrap();
    let replayed = recording.replay(&mut sim).unwrap();
    assert!(matches!(replayed, Comparison::Identical { cut_short: false, .. }), "{replayed}");
}

#[test]
fn scrubbing_either_way_gives_the_state_that_playing_gives() {
    let (mut session, _folder) = playback();
    let mut hashes = vec![session.sim.hash().unwrap()];
    while !session.has_ended() {
        session.step().unwrap();
        hashes.push(session.sim.hash().unwrap());
    }
    for step in [30, 70, 100, 0, 99, 1] {
        assert!(session.scrub(step as f64 / 100.0).unwrap());
        assert_eq!(session.sim.hash().unwrap(), hashes[step]);
    }
}

#[test]
fn a_held_scrub_bar_stays_on_its_step() {
    let (mut session, _folder) = playback();
    session.held = session.scrub(0.5).unwrap();
    play(&mut session, 3);
    assert!(!session.scrub(0.5).unwrap());
    session.held = false;
    play(&mut session, 1);
    assert_eq!(session.sim.steps(), 55);
}

#[test]
fn a_recording_comes_to_rest_on_its_last_pose_and_plays_on_when_scrubbed_back() {
    let (mut session, _folder) = playback();
    play(&mut session, 25);
    let runner = session.sim.find("runner").unwrap();
    let last = session.sim.world_transform(runner).unwrap().position();
    assert_eq!(session.sim.draw().pose(runner).unwrap().position(), last);
    session.scrub(0.5).unwrap();
    play(&mut session, 1);
    assert_eq!(session.sim.steps(), 55);
}
