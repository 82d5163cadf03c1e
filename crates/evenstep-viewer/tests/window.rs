//! The ignored tests need a display and xdotool: `xvfb-run cargo test -p evenstep-viewer -- --ignored`.

use evenstep::{Comparison, Recording};
use evenstep_scenario::{Racer, Scenario};
use std::fs::File;
use std::path::Path;
use std::process::{Child, Command};
use std::sync::Mutex;
use std::time::Duration;

/// Keys go to whichever window has the focus, and windows that overlap have no pixels of their own.
static SCREEN: Mutex<()> = Mutex::new(());

fn viewer(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_evenstep-viewer"));
    command.current_dir(folder).args(arguments.split(' ')).env_remove("EVENSTEP_INTERPOLATION");
    command
}

/// The whole left half of a screenshot, and the right half between the text at its top and the plot at its bottom.
fn halves(folder: &Path, arguments: &str, interpolation: &str) -> [Vec<u8>; 2] {
    let mut command = viewer(folder, &format!("{arguments} --screenshot shot.png"));
    assert!(command.env("EVENSTEP_INTERPOLATION", interpolation).status().unwrap().success());
    let mut reader = png::Decoder::new(File::open(folder.join("shot.png")).unwrap()).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size()];
    let row = reader.next_frame(&mut pixels).unwrap().line_size;
    let left = pixels.chunks(row).flat_map(|line| &line[..row / 2]);
    let right = pixels.chunks(row).take(580).skip(160).flat_map(|line| &line[row / 2..]);
    [left.copied().collect(), right.copied().collect()]
}

#[test]
#[ignore = "needs a display"]
fn within_one_step_the_left_half_stands_still_and_the_right_half_moves() {
    let (_screen, folder) = (SCREEN.lock(), tempfile::tempdir().unwrap());
    let shot = |at: &str, interpolation| halves(folder.path(), &format!("lap --at {at}"), interpolation);
    let [early, late, next_step] = ["2.004", "2.016", "2.024"].map(|at| shot(at, "1"));
    assert!(early[0] == late[0], "the left half changed within a step");
    assert!(early[1] != late[1], "the right half did not change within a step");
    assert!(early[0] != next_step[0], "the left half did not change at a step");
    assert!(shot("2.004", "0")[1] == shot("2.016", "0")[1], "the right half moved with interpolation off");
}

/// A viewer that is running, and is ended if the test fails.
struct Window(Child);

impl Drop for Window {
    fn drop(&mut self) {
        _ = self.0.kill();
    }
}

impl Window {
    fn open(folder: &Path, arguments: &str) -> Self {
        let window = Self(viewer(folder, arguments).spawn().unwrap());
        xdotool("search --sync --onlyvisible --name ^evenstep$ windowfocus --sync mousemove --window %1 300 400");
        window
    }

    fn quit(mut self) {
        xdotool("key Escape");
        wait_until("the viewer quits", || self.0.try_wait().unwrap().is_some());
        assert!(self.0.wait().unwrap().success());
    }
}

fn xdotool(arguments: &str) {
    assert!(Command::new("timeout").args(["60", "xdotool"]).args(arguments.split(' ')).status().unwrap().success());
}

fn wait_until(what: &str, mut done: impl FnMut() -> bool) {
    let mut tries = std::iter::repeat_with(|| std::thread::sleep(Duration::from_millis(50))).take(2400);
    assert!(tries.any(|()| done()), "gave up waiting until {what}");
}

fn open(path: &Path) -> evenstep::Result<Recording<File>> {
    Recording::open(File::open(path).unwrap())
}

/// Waits for the simulation itself, however slow the machine is.
fn wait_steps(path: &Path, steps: u64) {
    wait_until("the recording begins", || path.exists());
    let recorded = || open(path).and_then(Recording::last_step).unwrap_or(0);
    let goal = recorded() + steps;
    wait_until("more steps are recorded", || recorded() >= goal);
}

#[test]
#[ignore = "needs a display"]
fn what_is_driven_by_real_keys_replays_to_the_same_hash() {
    let (_screen, folder) = (SCREEN.lock(), tempfile::tempdir().unwrap());
    let (path, window) = (folder.path().join("drive"), Window::open(folder.path(), "lap --record drive"));
    xdotool("keydown Down keydown Right");
    wait_steps(&path, 150);
    xdotool("keyup Down keyup Right key r");
    wait_steps(&path, 100);
    window.quit();

    let mut recording = open(&path).unwrap();
    let (mut sim, _) = Scenario::of_recording(&recording).unwrap().build().unwrap();
    let (kart, mut most_backwards, mut most_sideways) = (sim.find("kart").unwrap(), 0.0_f64, 0.0_f64);
    while recording.play_step(&mut sim).unwrap() {
        most_backwards = most_backwards.min(sim.get::<evenstep_rapier::Vehicle>(kart).unwrap().speed());
        most_sideways = most_sideways.max((sim.world_transform(kart).unwrap().position()[0] - 18.0).abs());
    }
    // The script drives straight ahead for its first four seconds, and does not respawn until twelve.
    assert!(most_backwards < -2.0 && most_sideways > 1.0, "{most_backwards} m/s, {most_sideways} m");
    assert_eq!(sim.get::<Racer>(kart).unwrap().respawns(), 1);
    let (mut sim, _) = Scenario::open("lap").unwrap().build().unwrap();
    let replayed = open(&path).unwrap().replay(&mut sim).unwrap();
    assert!(matches!(replayed, Comparison::Identical { steps: 250.., cut_short: false, .. }), "{replayed}");
}

#[test]
#[ignore = "needs a display"]
fn the_mouse_turns_a_camera_and_that_replays_too() {
    let (_screen, folder) = (SCREEN.lock(), tempfile::tempdir().unwrap());
    let scenario = "seconds = 1000\nclock = { rate = 50 }\nnode = [{ name = \"camera\", first_person = {} }]";
    std::fs::write(folder.path().join("eyes.toml"), scenario).unwrap();
    let (path, window) = (folder.path().join("look"), Window::open(folder.path(), "eyes.toml --record look"));
    xdotool("key m");
    wait_steps(&path, 100);
    xdotool("mousemove_relative 100 0 sleep 0.2 mousemove_relative 100 0");
    wait_steps(&path, 100);
    window.quit();

    let recording = open(&path).unwrap();
    let (mut sim, _) = Scenario::of_recording(&recording).unwrap().build().unwrap();
    assert!(matches!(recording.replay(&mut sim).unwrap(), Comparison::Identical { .. }));
    let [rightwards, ..] = sim.world_transform(sim.find("camera").unwrap()).unwrap().direction([0.0, 0.0, -1.0]);
    assert!(rightwards > 0.1, "{rightwards}");
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_one_line_points_to_the_headless_commands() {
    let output = viewer(Path::new("."), "lap").env_remove("DISPLAY").output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), said.lines().count()), (Some(2), 1));
    assert!(said.contains("evenstep verify"), "{said}");
}

#[test]
fn an_output_is_never_written_over_a_file_that_is_in_use() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.toml"), "seconds = 1").unwrap();
    for outputs in ["--screenshot ./a.toml", "--record a.toml", "--record b --screenshot ./b"] {
        // The refusal comes before the display is opened.
        let output = viewer(folder.path(), &format!("a.toml {outputs}")).env("DISPLAY", "none").output().unwrap();
        assert!(String::from_utf8(output.stderr).unwrap().contains("would write over"), "{outputs}");
    }
    assert_eq!(std::fs::read(folder.path().join("a.toml")).unwrap(), b"seconds = 1");
}

#[test]
#[ignore = "needs a display"]
fn a_scene_with_no_camera_is_in_view_however_far_away_it_is() {
    let (_screen, folder) = (SCREEN.lock(), tempfile::tempdir().unwrap());
    let far = r#"node = [{ name = "box", position = [1e9, 0, 0], solid = { half_extents = [900, 900, 900] } }]"#;
    let [empty, far] = ["node = []", far].map(|text| {
        std::fs::write(folder.path().join("a.toml"), text).unwrap();
        halves(folder.path(), "a.toml", "1")
    });
    assert!(empty[0] != far[0]);
}

#[test]
#[ignore = "needs a display"]
fn the_subject_has_a_shadow_under_it() {
    let (_screen, folder) = (SCREEN.lock(), tempfile::tempdir().unwrap());
    // The flier is over the camera, and out of its sight.
    let [overhead, away] = [0, 500].map(|x| {
        let text = format!(
            r#"node = [{{ name = "camera", position = [0, 4, 4], look_at = {{ target = "ground" }} }},
            {{ name = "ground", solid = {{ half_extents = [20, 1, 20] }} }},
            {{ name = "flier", path = {{ speed = 0.1, points = [[{x}, 50, 0], [{x}, 60, 0]] }} }}]"#
        );
        std::fs::write(folder.path().join("a.toml"), text).unwrap();
        halves(folder.path(), "a.toml", "1")[0].iter().map(|&part| u64::from(part)).sum::<u64>()
    });
    assert!(overhead < away);
}

const FIRST_RELEASE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/program/fixtures");

#[test]
#[ignore = "needs a display"]
fn the_first_releases_recordings_open_alone_and_in_pairs() {
    let (_screen, folder) = (SCREEN.lock(), tempfile::tempdir().unwrap());
    for name in ["stunts-1", "stunts-nudged-1", "stunts-light-1"] {
        std::fs::copy(format!("{FIRST_RELEASE}/{name}.recording"), folder.path().join(name)).unwrap();
    }
    let shot = |arguments: &str| halves(folder.path(), arguments, "1");
    assert!(shot("stunts-1 --at 0.06") == shot("stunts-1 --at 0.09"), "a recording with no cuts was blended");
    assert!(shot("stunts-1 --at 0.06") != shot("stunts-1 --at 0.11"), "it did not play");
    assert!(shot("stunts-1 stunts-nudged-1 --at 0") == shot("stunts-1 stunts-nudged-1 --at 0.3"), "it was not paused");
    assert!(shot("stunts-light-1 --at 0.06") != shot("stunts-light-1 --at 0.16"), "its input did not play");
}
