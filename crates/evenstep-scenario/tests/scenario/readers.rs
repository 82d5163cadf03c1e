use crate::*;
use evenstep::Node;
use evenstep_scenario::{read_frame_times, read_trajectory};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::time::Duration;

const SCRIPT: &str = "step,throttle,steer,pitch\n1,1,0,0\n3,0.5,-0.25,0.125\n";
const TUM: &str = "1305031098.5 0 0 0 0 0 0 1\n1305031098.7 2.5 4 -6 0 0 0 1\n";
const PLAIN: &str = "16.667\n8\n33.5\n";
const CAPTURE: &str = "Application,ProcessID,SwapChainAddress,MsBetweenPresents\n\
    C#.exe,7,0xA,NA\nC#.exe,7,0xA,16.667\ndwm.exe,9,0xB,5\nC#.exe,7,0xA,8\ndwm.exe,9,0xC,6\nC#.exe,7,0xA,33.5\n";
const TIMES: [Duration; 3] = [Duration::from_micros(16_667), Duration::from_millis(8), Duration::from_micros(33_500)];

/// A table as different programs save it.
fn saved(clean: &str) -> Vec<Vec<u8>> {
    let cells = |separator: &str| clean.replace([',', ' '], separator);
    let decimal_commas = cells(";").replace('.', ",").replace(",exe", ".exe");
    let texts = [
        clean.to_owned(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        format!("Recorded on the test track\n\n# by hand\n{}", clean.replace('\n', " # checked\n\n")),
        clean.replace('\n', "# checked\n"),
        clean.to_uppercase(),
        format!("Logger 2.3\n{clean}"),
        cells("\t"),
        cells(", "),
        decimal_commas,
        cells("\",\"").lines().map(|line| format!("\"{line}\"\n")).collect(),
    ];
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    texts.into_iter().map(String::into_bytes).chain([utf16]).collect()
}

#[test]
fn frame_times_are_the_same_however_they_are_saved() {
    for (clean, process) in [(PLAIN, None), (CAPTURE, Some("c#.exe")), (CAPTURE, Some("7"))] {
        saved(clean).iter().for_each(|bytes| assert_eq!(read_frame_times(file(bytes), process).unwrap(), TIMES));
    }
    assert_eq!(read_frame_times(file(CAPTURE), Some("0xC")).unwrap(), [Duration::from_millis(6)]);
}

#[test]
fn a_script_is_the_same_however_it_is_saved() {
    let with_notes = b"Notes,pitch,steer,throttle,step\ngo,0,0,1,1\n\"left, gently\",0.125,-0.25,0.5,3".to_vec();
    for bytes in saved(SCRIPT).into_iter().chain([with_notes]) {
        let script = InputScript::read(file(bytes)).unwrap();
        let rows = [0, 2, 3, 99].map(|step| script.at(step)).map(|row| [row.throttle, row.steer, row.pitch]);
        assert_eq!(rows, [[0.0; 3], [1.0, 0.0, 0.0], [0.5, -0.25, 0.125], [0.5, -0.25, 0.125]]);
    }
}

#[test]
fn a_trajectory_is_the_same_however_it_is_saved_and_whatever_order_its_header_gives() {
    let headers =
        ["# timestamp tx ty tz qw qx qy qz", "#stamp, px, py, pz, q_w, q_x, q_y, q_z", "t px py pz qw qx qy qz"];
    let w_first = headers.map(|header| format!("{header}\n{}", TUM.replace("0 0 0 1\n", "1 0 0 0\n")).into_bytes());
    for bytes in saved(TUM).into_iter().chain(w_first) {
        let mut sim = after(0, "");
        let node = sim.spawn(Node::new("a").with(read_trajectory(file(&bytes)).unwrap())).unwrap();
        sim.step();
        assert!(distance(position(&sim, "a"), [1.25, 2.0, -3.0]) < 1e-9);
        assert_eq!(sim.transform(node).unwrap().rotation(), [0.0, 0.0, 0.0, 1.0]);
    }
}

#[test]
fn a_table_that_could_be_misread_is_refused_with_its_line_and_cause() {
    let times = |text: &str| read_frame_times(file(text), None).unwrap_err();
    let script = |text: &str| InputScript::read(file(text)).unwrap_err();
    let tum = |text: &str| read_trajectory(file(text)).unwrap_err();
    let cases = [
        (times("16\n#N/A\n17\n"), Some(2), "#N/A"),
        (times("#DIV/0!\n17\n"), Some(1), "#DIV/0!"),
        (times("ms\nn/a\n17\n"), Some(2), "n/a"),
        (times("ms\nabout 16.6\n17\n"), Some(2), "about"),
        (times("ms\n１６\n17\n"), Some(2), "１６"),
        (times("fps\n60\n"), Some(1), "milliseconds"),
        (times("Frame,FrameTime [Hz]\n1,60\n"), Some(1), "milliseconds"),
        (times("1,16.6\n2,16.7\n"), Some(1), "more than one value"),
        (times("100,16\n101,17\n102,16\n"), Some(1), "more than one value"),
        (times("time,ms\n0,16\n16,17\n"), Some(2), "more than one value"),
        (times("Application,ProcessID,FrameTime\na,10,16\na,20,33\n"), None, "\"10\", \"20\""),
        (times("16\n-1\n"), Some(2), "from 0"),
        (times(CAPTURE), None, "\"C#.exe\", \"dwm.exe\""),
        (read_frame_times(file(""), Some("game")).unwrap_err(), None, "no frame times"),
        (script("step,throtle\n1,1\n"), Some(1), "throtle"),
        (script("step,steer\n1,0\n#REF!,1\n"), Some(3), "#REF!"),
        (script("step,steer\n1.000,0\n"), Some(2), "grouping"),
        (script("step,steer\n2,0\n1,0\n"), Some(3), "larger"),
        (script("step,steer\n1,0,5\n"), Some(2), "cells"),
        (tum("1403636579763555584 0 0 0 0 0 0 1\n"), Some(1), "seconds"),
        (tum("1 0 0 0 0 0 0 1\n0 0 0 0 0 0 0 1\n"), Some(2), "Sort"),
        (tum("1 0 0 0 0 0 1\n"), Some(1), "7 values"),
        (tum("qw qx qy qz stamp a b c\n1 0 0 0 0 0 0 0\n"), Some(1), "header"),
    ];
    for (error, line, cause) in cases {
        assert!(error.line == line && error.cause.contains(cause), "{error} should have {cause}");
    }
}

const TABLES: usize = 8;
const SAMPLES: [&str; 12] = [
    captures::EUROC,
    captures::MANGOHUD,
    captures::UNREAL,
    captures::CAPFRAMEX,
    SCRIPT,
    TUM,
    PLAIN,
    CAPTURE,
    include_str!("../../scenarios/lap.toml"),
    include_str!("../../scenarios/cinematic.toml"),
    include_str!("../../scenarios/platformer.toml"),
    include_str!("../../scenarios/third-person.toml"),
];
const SPLICES: &[&str] =
    &["", "0", "-", "e300", "e-300", "99999999999", "\n", "\"", ",", ";", "\t", "#", "é", " ", "["];

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_reader_panics_on_a_damaged_file(
        sample in 0..SAMPLES.len(),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..2_usize, 0..=SPLICES.len(), any::<u8>()), 1..4),
    ) {
        let mut bytes = SAMPLES[sample].replace("input = \"lap.csv\"", "").into_bytes();
        for (place, removed, splice, byte) in edits {
            // Most damage to a scenario's words is only bad TOML, so its numbers get more.
            let open = |&at: &usize| sample < TABLES || byte < 64 || bytes[at].is_ascii_digit();
            let at = *place.get(&(0..bytes.len()).filter(open).collect::<Vec<_>>());
            bytes.splice(at + 1 - removed..=at, SPLICES.get(splice).map_or(vec![byte], |text| text.as_bytes().to_vec()));
        }
        let file = file(bytes);
        _ = (InputScript::read(&file), read_trajectory(&file));
        _ = (read_frame_times(&file, None), read_frame_times(&file, Some("7")));
        if let Ok(mut run) = Scenario::open(&file).and_then(|scenario| scenario.build()) {
            (0..3).for_each(|_| step(&mut run));
            run.0.draw();
        }
    }
}

#[test]
fn a_scenario_in_memory_takes_its_files_from_memory() {
    let text = b"clock.rate = 10\n[[node]]\nname = 'drone'\ntrajectory.file = 'flight.txt'";
    let flight: &[u8] = b"0 0 0 0 0 0 0 1\n1 5 0 0 0 0 0 1";
    let mut run = Scenario::from_memory("test.toml", text, &[("flight.txt", flight)]).unwrap().build().unwrap();
    (0..10).for_each(|_| step(&mut run));
    let [x, ..] = run.0.transform(run.0.find("drone").unwrap()).unwrap().position();
    assert!((x - 5.0).abs() < 1e-9, "{x}");

    let refusal = Scenario::from_memory("test.toml", text, &[]).unwrap_err().to_string();
    assert!(refusal.contains("flight.txt") && refusal.contains("not given"), "{refusal}");
}
