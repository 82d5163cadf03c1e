use crate::*;

const CAMERA: &str = "[[node]]\nname = 'camera'\nmotion.velocity = [5, 0, 0]\n";

fn measure(folder: &Folder, arguments: &str) -> [f64; 2] {
    let summary = folder.json(&format!("judder {arguments}"));
    assert!(summary["moving_frames"].as_u64().unwrap() > 100, "{summary}");
    ["held_share", "speed_error"].map(|key| summary[key].as_f64().unwrap())
}

#[test]
fn the_built_in_scenarios_are_smooth() {
    let cameras = ["third-person", "platformer", "cinematic"].map(|name| format!("{name} --node camera"));
    for arguments in cameras.iter().map(String::as_str).chain(["lap --node kart", "lap --node kart --camera camera"]) {
        let [held, error] = measure(&Folder::new(""), arguments);
        assert!(held < 0.001 && error < 0.05, "{arguments}: {held}, {error}");
    }
}

#[test]
fn without_interpolation_only_the_frames_with_a_step_move() {
    let [held, _] = measure(&Folder::new(""), "lap --node kart --no-interpolation");
    assert!((held - (1.0 - 50.0 / 240.0)).abs() < 0.005, "{held}");
}

#[test]
fn an_unblended_camera_moves_the_judder_to_what_it_sees() {
    let folder = Folder::new(&format!("{MOVER}{CAMERA}interpolate = false"));
    assert!(measure(&folder, "s.toml --node a")[1] < 1e-6);
    // The camera leaps at 4 times its speed in one frame of 4, so the RMS error is √3 of that speed.
    let [_, error] = measure(&folder, "s.toml --node a --camera camera --fps 200");
    assert!((error - 3_f64.sqrt()).abs() < 0.05, "{error}");
}

#[test]
fn jumps_of_the_node_or_the_camera_do_not_spoil_the_measure() {
    let pause = "[[control]]\nat = 0.31\npaused = true\n[[control]]\nat = 0.5\npaused = false\n[[control]]\nat = 0.4";
    let jumps = [
        "[[event]]\nstep = 20\nwarp = { translation = [50, 0, 0], rotation = [0, 1, 0, 1] }",
        "[[event]]\nstep = 20\nteleport.position = [0, 50, 0]",
        "[[control]]\nat = 0.41\nteleport.position = [0, 50, 0]",
        &format!("{pause}\nteleport.position = [0, 50, 0]"),
    ];
    for (jump, node) in jumps.into_iter().flat_map(|jump| [(jump, "a"), (jump, "camera")]) {
        let folder = Folder::new(&format!("{MOVER}{CAMERA}{jump}\nnode = '{node}'"));
        for view in ["", "--camera camera"] {
            let [held, error] = measure(&folder, &format!("s.toml --node a {view}"));
            assert!(held == 0.0 && error < 1e-6, "{held}, {error} for {node} {view} with {jump}");
        }
    }
}

#[test]
fn a_report_needs_nothing_else_and_keeps_a_name_as_text() {
    let folder = Folder::new(&MOVER.replace("'a'", "'<script>&'"));
    folder.json("judder s.toml --node <script>& --report r.html");
    let page = folder.read("r.html");
    assert!(page.contains("&lt;script&gt;&amp;") && page.contains("With interpolation: smooth"));
    assert!(page.contains("<svg") && ["<script", "src=", "href="].iter().all(|outside| !page.contains(outside)));
}

/// 200 frames, whose presents and displays are each apart by two times in turn.
fn capture(presents: [f64; 2], displays: [f64; 2]) -> Folder {
    let rows: String = (0..200).map(|frame| format!("{},{}\n", presents[frame % 2], displays[frame % 2])).collect();
    Folder::new(MOVER).with("c.csv", &format!("MsBetweenPresents,MsBetweenDisplayChange\n{rows}"))
}

#[test]
fn the_display_error_is_how_far_the_time_drawn_is_from_the_time_between_displays() {
    let cases = [
        ([20.0, 20.0], [20.0, 20.0], "", 0.0),
        ([15.0, 25.0], [15.0, 25.0], "", 0.0),
        ([20.0, 20.0], [15.0, 25.0], "", 5.0),
        ([19.0, 21.0], [20.0, 20.0], "", 1.0),
        ([19.0, 21.0], [20.0, 20.0], "--pace=50", 0.0),
        // Where the screen follows the presents, pacing does harm.
        ([19.0, 21.0], [19.0, 21.0], "--pace=50", 1.0),
        // Every second frame is dropped.
        ([10.0, 10.0], [20.0, 0.0], "", 0.0),
        ([10.0, 10.0], [10.0, 10.0], "--no-interpolation", 10.0),
    ];
    for (presents, displays, flags, expected) in cases {
        let summary = capture(presents, displays).json(&format!("judder s.toml --node a --frame-times c.csv {flags}"));
        let error = summary["display_error_ms"].as_f64().unwrap();
        assert!((error - expected).abs() < 0.15, "{presents:?}, {displays:?} {flags}: {error}");
    }
    assert!(Folder::new(MOVER).json("judder s.toml --node a").get("display_error_ms").is_none());
}

#[test]
fn a_report_does_not_call_an_uneven_display_smooth() {
    let folder = capture([20.0, 20.0], [15.0, 25.0]);
    assert!(
        folder.said("judder s.toml --node a --frame-times c.csv --report r.html", 0).contains("display_error_ms  5.0")
    );
    let page = folder.read("r.html");
    assert!(page.contains("5.0 ms off") && !page.contains("interpolation: smooth"));
}

#[test]
fn a_captures_warning_is_printed() {
    let folder = Folder::new(MOVER).with("c.csv", "SwapChainAddress,MsBetweenPresents\n0xA,20\n0xB,20\n");
    assert!(
        folder.said("run s.toml --frame-times c.csv", 0).contains("warning: c.csv: the frames of several swap chains")
    );
}
