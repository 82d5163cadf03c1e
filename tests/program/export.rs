use crate::*;
use gltf::animation::{Interpolation, Property};

/// A folder with the first release's `full-1`, `light-1` and `trace-1.csv`, and their scenario.
fn stunts() -> Folder {
    let folder =
        Folder::new(include_str!("fixtures/stunts.toml")).with("trace-1.csv", include_str!("fixtures/stunts-1.csv"));
    std::fs::write(folder.0.path().join("full-1"), include_bytes!("fixtures/stunts-1.recording")).unwrap();
    std::fs::write(folder.0.path().join("light-1"), include_bytes!("fixtures/stunts-light-1.recording")).unwrap();
    folder
}

fn agree(ours: &[csv::StringRecord], theirs: &[csv::StringRecord]) -> bool {
    let same = |(a, b): (&csv::StringRecord, &csv::StringRecord)| {
        (&a[0], &a[1]) == (&b[0], &b[1]) && (2..12).all(|cell| (number(&a[cell]) - number(&b[cell])).abs() <= 1e-9)
    };
    ours.len() == theirs.len() && ours.iter().zip(theirs).all(same)
}

#[test]
fn an_exported_trace_is_that_of_the_run() {
    let folder = stunts();
    for scenario in ["s.toml", "lap --seconds 3", "cinematic", "platformer --seconds 2"] {
        folder.json(&format!("run {scenario} --record a --trace run.csv"));
        folder.json("export a --trace export.csv");
        assert!(folder.read("run.csv") == folder.read("export.csv"), "{scenario}");
    }
    assert_eq!(folder.json("export full-1 --trace old.csv")["steps"], 16);
    assert!(agree(&folder.rows("old.csv"), &folder.rows("trace-1.csv")));
    assert!(!agree(&folder.rows("old.csv")[1..], &folder.rows("trace-1.csv")[..folder.rows("old.csv").len() - 1]));
}

#[test]
fn the_first_releases_recordings_replay_by_their_poses_or_say_that_they_cannot() {
    let folder = stunts();
    let replayed = folder.json("replay full-1");
    assert_eq!((&replayed["steps"], &replayed["only_poses"]), (&16.into(), &true.into()));
    assert!(folder.said("replay light-1", 3).contains("cannot be checked"));
    std::fs::write(folder.0.path().join("nudged-1"), include_bytes!("fixtures/stunts-nudged-1.recording")).unwrap();
    let parted = summary(&folder.output("replay nudged-1 --json"), 3);
    assert_eq!((&parted["result"], &parted["first"]["step"]), (&"not_comparable".into(), &8.into()));
}

/// A `.glb` as a player reads it.
struct Played(gltf::Gltf);

impl Played {
    fn node(&self, name: &str) -> gltf::Node<'_> {
        self.0.nodes().find(|node| node.name() == Some(name)).unwrap()
    }

    fn numbers(&self, accessor: &gltf::Accessor<'_>) -> Vec<f32> {
        let bytes = &self.0.blob.as_ref().unwrap()[accessor.offset()..][..accessor.count() * accessor.size()];
        bytes.as_chunks().0.iter().map(|&number| f32::from_le_bytes(number)).collect()
    }

    /// The first number of a property at `time`.
    fn at(&self, name: &str, property: Property, time: f32) -> f32 {
        let is_it = |channel: &gltf::animation::Channel<'_>| {
            (channel.target().node().name(), channel.target().property()) == (Some(name), property)
        };
        let sampler = self.0.animations().next().unwrap().channels().find(is_it).unwrap().sampler();
        let (times, values) = (self.numbers(&sampler.input()), self.numbers(&sampler.output()));
        let (next, value) =
            (times.partition_point(|&key| key <= time), |key: usize| values[key * values.len() / times.len()]);
        if next == times.len() || sampler.interpolation() == Interpolation::Step {
            return value(next - 1);
        }
        value(next - 1) + (value(next) - value(next - 1)) * (time - times[next - 1]) / (times[next] - times[next - 1])
    }
}

#[test]
fn an_animation_has_the_tree_the_cameras_and_no_streak() {
    let folder = stunts();
    std::fs::write(folder.0.path().join("full-2"), include_bytes!("fixtures/stunts-2.recording")).unwrap();
    for recording in ["full-1", "full-2"] {
        folder.json(&format!("export {recording} --gltf a.glb"));
        let played = Played(gltf::Gltf::from_slice(&folder.bytes("a.glb")).unwrap());
        let names = |nodes: &mut dyn Iterator<Item = gltf::Node<'_>>| {
            Vec::from_iter(nodes.map(|node| node.name().unwrap().to_owned()))
        };
        assert_eq!(names(&mut played.node("kart").children()), ["wheel"]);
        assert!(names(&mut played.0.default_scene().unwrap().nodes()).contains(&"rider".to_owned()));
        let camera = played.node("camera").camera().unwrap();
        let gltf::camera::Projection::Perspective(lens) = camera.projection() else { panic!() };
        assert_eq!((lens.yfov(), played.0.cameras().count()), (0.8, 2));

        for time in (0..1000).map(|milliseconds: u16| f32::from(milliseconds) / 1000.0) {
            let [kart, rider] = ["kart", "rider"].map(|name| played.at(name, Property::Translation, time));
            assert!([kart, rider].iter().all(|x| !(2.51..999.9).contains(x)), "{recording} at {time}: {kart}, {rider}");
            assert!([0.0, 1.0].contains(&played.at("late, =odd", Property::Scale, time)));
        }
        let scales = [0.1, 0.22, 0.69, 0.81].map(|time| played.at("late, =odd", Property::Scale, time));
        assert_eq!(scales, [0.0, 1.0, 1.0, 0.0]);
        let halfway = played.at("kart", Property::Translation, 0.125);
        assert!((halfway - if recording == "full-1" { 1.0 } else { 1.25 }).abs() < 1e-6, "{halfway}");
    }
    // The wheel turns by 5 radians a step, which the short way round would draw backwards.
    let played = Played(gltf::Gltf::from_slice(&folder.bytes("a.glb")).unwrap());
    let turned = glam::Quat::from_rotation_x(100.0 * 0.075);
    assert!((played.at("wheel", Property::Rotation, 0.075).abs() - turned.x.abs()).abs() < 1e-4);
}

#[test]
fn an_export_that_cannot_be_made_says_why_and_replaces_nothing() {
    let folder = stunts().with("kept.csv", "kept");
    let mut bent = folder.bytes("full-1");
    let place = bent.len() - 60;
    bent[place] ^= 1;
    std::fs::write(folder.0.path().join("bent"), bent).unwrap();
    for (arguments, cause) in [
        ("full-1", "--trace"),
        ("light-1 --trace kept.csv", "light-1: the recording is a light one"),
        ("bent --trace kept.csv", "bent: the recording is damaged"),
        ("s.toml --trace kept.csv", "not an evenstep recording"),
        ("full-1 --trace kept.csv --gltf a.obj", ".glb or .gltf"),
        ("full-1 --trace full-1", "already in use"),
    ] {
        assert!(folder.said(&format!("export {arguments}"), 2).contains(cause), "{arguments}");
    }
    assert_eq!(folder.read("kept.csv"), "kept");
}
