//! Made-up files in the layouts of the real tools.

use crate::*;
use evenstep::Node;
use evenstep_scenario::{Capture, read_capture, read_trajectory};

pub const MANGOHUD: &str = "v1\nv0.8.1\n---------------------SYSTEM INFO---------------------\nos,cpu,gpu\nLinux,a,b\n\
    --------------------FRAME METRICS--------------------\nfps,frametime,cpu_load,elapsed\n\
    50,20.0,9,20100000\n40,25.0,9,45000000\n";
pub const UNREAL: &str = "EVENTS,GameTime,FrameTime\n,1,20\nCmd: stat 2##1.5,1,25,0.1\n\
    EVENTS,GameTime,FrameTime,Late\n[HasHeaderRowAtEnd],1,[platform],Windows\n";
pub const CAPFRAMEX: &str = r#"{"Info":{"ProcessName":"game"},"Runs":[{"CaptureData":{"MsBetweenPresents":[20,25.0],
    "MsBetweenDisplayChange":["NaN",10],"PcLatency":["NaN",1]}}]}"#;
pub const EUROC: &str = "#timestamp, p_RS_R_x [m], p_RS_R_y [m], p_RS_R_z [m], q_RS_w [], q_RS_x [], q_RS_y [], q_RS_z [], \
    v_RS_R_x [m s^-1], b_w_RS_S_x [rad s^-1]\n1403636580838555648,0,0,0,1,0,0,0,9,9\n1403636581038555648,2.5,4,-6,1,0,0,0,9,9\n";

/// A table as it is, and as other programs save it.
fn saved(table: &str) -> [String; 7] {
    let semicolons = table.replace(',', ";");
    let marked = format!("\u{feff}{}", table.replace('\n', "\r\n"));
    let decimal_commas =
        (0..10).fold(semicolons.clone(), |text, digit| text.replace(&format!(".{digit}"), &format!(",{digit}")));
    [
        table.to_owned(),
        marked,
        semicolons,
        decimal_commas,
        table.replace(',', "\t"),
        table.to_uppercase(),
        table.to_lowercase(),
    ]
}

fn milliseconds(capture: &Capture) -> Vec<f64> {
    capture.frame_times.iter().map(|time| time.as_nanos() as f64 / 1e6).collect()
}

#[test]
fn each_tools_capture_gives_its_frame_times_however_it_is_saved() {
    let tables = [
        "Application,ProcessID,SwapChainAddress,CPUStartTime,CPUBusy,CPUWait\ng.exe,7,0x1,0,19.5,0.5\ng.exe,7,0x1,20,24,1\n",
        "Application,FrameType,FrameTime,CPUBusy,CPUWait\ng.exe,Application,20,1,1\ng.exe,Application,25,1,1\n",
        "Application,MsBetweenPresents,GPU #,GPU,Comment\ng.exe,20.0,1,card,run #2\ng.exe,25.0\n",
        "Application,GPU,MsBetweenPresents,NV Pwr(W) (API),Frame Gen Multiplier,\ng.exe,card,20,NA,1,\ng.exe,card,25,NA,1,\n",
        "//GameName=g\n//Comment=a, b\nApplication,MsBetweenPresents\ng.exe,20\ng.exe,25\n",
        MANGOHUD,
        "os,cpu\nLinux,a\nfps,frametime,elapsed\n50,20000,20000\n40,25000,45000\n",
        "os,cpu\nLinux,a\nfps,frametime,elapsed\n50,20000,20000000\n40,25000,45000000\n",
        "Frame, Time (ms)\n    1,     0.000\n    2,    20.000\n    3,    45.000\n",
        UNREAL,
        "frame time (s)\n0.02\n0.025\n",
        "Frame,FrameTime [µs]\n1,20000\n2,25000\n",
        "frame,frame_time_ns\n1,20000000\n2,25000000\n",
    ];
    let json = [CAPFRAMEX.to_owned(), format!("\u{feff}{CAPFRAMEX}\r\n")];
    for text in tables.into_iter().flat_map(saved).chain(json) {
        let capture = read_capture(file(&text), None).unwrap_or_else(|error| panic!("{error} in {text}"));
        assert_eq!((milliseconds(&capture), capture.warnings), (vec![20.0, 25.0], Vec::new()), "{text}");
    }
    assert!(read_capture(file(CAPFRAMEX), Some("Game.exe")).is_ok());
    assert!(read_capture(file(CAPFRAMEX), Some("other")).unwrap_err().cause.contains("\"game\""));
}

#[test]
fn a_capture_that_may_mislead_has_a_warning() {
    let cases = [
        (
            "Application,MsBetweenPresents\ng.exe,20\ng.exe,25\nwarning: 3 events were lost; data may be unreliable.\n",
            "3 events",
        ),
        ("Application,SwapChainAddress,MsBetweenPresents\ng.exe,0xA,20\ng.exe,0xB,25\n", "\"0xa\", \"0xb\""),
        ("Application,MsBetweenPresents,Frame Gen Multiplier\ng.exe,20,4\ng.exe,25,4\n", "frame generation"),
        ("Application,FrameType,FrameTime\ng.exe,Application,20\ng.exe,Intel XeSS-FG,25\n", "frame generation"),
    ];
    for (text, words) in cases.into_iter().flat_map(|(table, words)| saved(table).map(|text| (text, words))) {
        let capture = read_capture(file(&text), None).unwrap();
        assert_eq!((milliseconds(&capture), capture.warnings.len()), (vec![20.0, 25.0], 1), "{text}");
        assert!(capture.warnings[0].cause.to_lowercase().contains(words), "{text}");
    }
}

#[test]
fn a_null_address_is_not_another_swap_chain() {
    let table =
        "Application,SwapChainAddress,MsBetweenPresents,MsBetweenDisplayChange\ng.exe,0xA0,20,20\ng.exe,0x00,25,20\n";
    for text in saved(table) {
        let capture = read_capture(file(&text), None).unwrap();
        assert_eq!((capture.display_times.len(), capture.warnings.len()), (2, 0), "{text}");
    }
}

#[test]
fn every_layout_says_when_its_frames_were_displayed() {
    // The second frame is dropped, and the others are displayed 30 and then 10 ms apart.
    let json = r#"{"Runs":[{"CaptureData":{"MsBetweenPresents":[9,9,9,9],"MsBetweenDisplayChange":[5,5,30,10],
        "Dropped":[false,true,false,false]}}]}"#;
    let layouts = [
        "Dropped,MsBetweenPresents,MsBetweenDisplayChange\n0,9,5\n1,9,0\n0,9,30\n0,9,10\n",
        "MsBetweenPresents,MsBetweenDisplayChange\n9,5\n9,NA\n9,30\n9,10\n",
        "MsBetweenPresents,MsUntilDisplayed\n9,1\n9,0\n9,13\n9,14\n",
        "FrameTime,DisplayedTime\n9,7\n9,30\n9,NA\n9,10\n9,7\n",
        json,
    ];
    for text in layouts {
        let times = read_capture(file(text), None).unwrap().display_times;
        let since_first =
            times[..4].iter().map(|time| Some((time.as_ref()?.as_secs_f64() - times[0]?.as_secs_f64()) * 1e3));
        let rounded: Vec<_> = since_first.map(|time| time.map(f64::round)).collect();
        assert_eq!(rounded, [Some(0.0), None, Some(30.0), Some(40.0)], "{text}");
    }
    assert!(read_capture(file(UNREAL), None).unwrap().display_times.is_empty());
}

#[test]
fn a_trajectorys_header_is_obeyed_however_it_is_saved() {
    let tables = [
        EUROC.to_owned(),
        EUROC.replace("#timestamp", "#timestamp [ns]"),
        EUROC.replace("1403636580838555648", "0.0").replace("1403636581038555648", "0.2"),
        EUROC.replace("1403636580838555648", "0").replace("1403636581038555648", "200000000"),
        "time_ms,pose.orientation.w,qx,qy,qz,x (cm),y (mm),z (m)\n50,1,0,0,0,0,0,0\n250,1,0,0,0,250,4000,-6\n"
            .to_owned(),
        "# columns: t [us] x y z qw qx qy qz\n0 0 0 0 1 0 0 0\n200000 2.5 4 -6 1 0 0 0\n".to_owned(),
    ];
    for text in tables.iter().flat_map(|table| saved(table)) {
        let mut sim = after(0, "");
        let trajectory = read_trajectory(file(&text)).unwrap_or_else(|error| panic!("{error} in {text}"));
        let node = sim.spawn(Node::new("a").with(trajectory)).unwrap();
        sim.step();
        assert!(distance(position(&sim, "a"), [1.25, 2.0, -3.0]) < 1e-9, "{text}");
        assert_eq!(sim.transform(node).unwrap().rotation(), [0.0, 0.0, 0.0, 1.0], "{text}");
    }
}

#[test]
fn a_file_that_cannot_be_used_is_refused_by_its_name_with_the_remedy() {
    let captures = [
        ("os\nLinux\nfps,frametime,elapsed\n250,4.0,100000000\n250,4.0,200000000\n", ["MangoHud", "log_interval=0"]),
        ("0.1% Min FPS,1% Min FPS,Average FPS\n50,55,60\n", ["summary", "log"]),
        ("Frames, Time (ms), Min, Max, Avg\n600, 10000, 58, 61, 60.0\n", ["summary", "log"]),
        ("Frame,Time (ms)\n1,17\n2,16\n", ["before", "FrameTime"]),
        ("Application,CPUBusy\ng.exe,16\n", ["CPUWait", "whole"]),
        ("{}", ["CapFrameX", "Runs"]),
    ];
    let rounded = EUROC.replace("1403636580838555648", "1.40364E+18").replace("1403636581038555648", "1.40364E+18");
    let trajectories = [
        ("1 0 0 0 0 1 0 0 0 0 1 0\n", ["KITTI", "times.txt"]),
        ("#timestamp [ns],p_RS_R_x [m],p_RS_R_y [m],p_RS_R_z [m]\n1,0,0,0\n", ["EuRoC", "groundtruth"]),
        (&rounded, ["spreadsheet", "original"]),
    ];
    let check = |cause: String, words: [&str; 2]| assert!(words.iter().all(|word| cause.contains(word)), "{cause}");
    for (table, words) in captures {
        saved(table).iter().for_each(|text| check(read_capture(file(text), None).unwrap_err().cause, words));
    }
    for (table, words) in trajectories {
        saved(table).iter().for_each(|text| check(read_trajectory(file(text)).unwrap_err().cause, words));
    }
}
