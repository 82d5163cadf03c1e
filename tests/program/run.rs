use crate::*;

#[test]
fn the_hash_depends_on_seed_input_and_nudge_and_not_on_drawing() {
    let folder = Folder::new("").with("input.csv", "step,throttle\n1,0.5\n").with("times.txt", &"7\n43\n".repeat(20));
    let hash = |more: &str| folder.json(&format!("run lap --seconds 1 {more}"))["hash"].clone();
    let unblended = folder.command("run lap --seconds 1 --json").env("EVENSTEP_INTERPOLATION", "0").output().unwrap();
    let first = hash("");
    assert_eq!(summary(&unblended, 0)["hash"], first);
    for same in ["--no-interpolation", "--fps 30", "--fps 144 --trace t --frames f", "--frame-times times.txt"] {
        assert_eq!(hash(same), first, "{same}");
    }
    for other in ["--seed 1", "--input input.csv", "--nudge 20:kart"] {
        assert_ne!(hash(other), first, "{other}");
    }
}

#[test]
fn the_trace_has_each_step_and_the_frames_trail_it_by_one_unless_interpolation_is_off() {
    let folder = Folder::new(MOVER);
    let summary = folder.json("run s.toml --fps 200 --trace t --frames f");
    assert!(summary["steps"] == 50 && summary["frames"] == 200 && summary["conflicts"] == 0);
    assert!(folder.read("t").starts_with("step,node,x,y,z,qx,qy,qz,qw,sx,sy,sz"));
    assert!(folder.read("f").starts_with("frame,time,step,alpha,node,cut,x,y,z,qx,qy,qz,qw,sx,sy,sz"));
    assert_eq!((folder.rows("t").len(), folder.rows("f").len()), (50, 200));
    assert!(folder.rows("t").iter().all(|row| (number(&row[2]) - 0.2 * number(&row[0])).abs() < 1e-9));
    assert!(folder.rows("f")[8..].iter().all(|row| (number(&row[6]) - 10.0 * (number(&row[1]) - 0.02)).abs() < 1e-9));
    folder.command("run s.toml --frames f").env("EVENSTEP_INTERPOLATION", "0").output().unwrap();
    assert!(folder.rows("f").iter().all(|row| (number(&row[6]) - 0.2 * number(&row[2])).abs() < 1e-9));
}

#[test]
fn a_stall_is_reported_as_dropped_time() {
    let folder = Folder::new(&format!("clock.max_steps = 5\n{MOVER}")).with("times.txt", "1000\n");
    let summary = folder.json("run s.toml --frame-times times.txt");
    assert!(summary["steps"] == 5 && summary["dropped_seconds"] == 0.88, "{summary}");
}

#[test]
fn a_conflict_is_one_line_on_standard_error() {
    let output = Folder::new(&format!("{MOVER}authority = 'network'")).output("run s.toml --json");
    assert_eq!(summary(&output, 0)["conflicts"], 1);
    let warning = String::from_utf8(output.stderr).unwrap();
    assert!(warning.lines().count() == 1 && warning.contains("authority") && warning.contains("\"a\""), "{warning}");
}

#[test]
fn pacing_evens_out_noisy_frame_times() {
    let folder = Folder::new(MOVER).with("times.txt", &"18.167\n15.367\n17.367\n15.767\n".repeat(100));
    let spread = |pace: &str| {
        folder.json(&format!("run s.toml --frame-times times.txt --frames f {pace}"));
        let rows = folder.rows("f");
        let moves = rows[200..].windows(2).map(|pair| number(&pair[1][6]) - number(&pair[0][6]));
        moves.map(|moved| (moved - 10.0 / 60.0).abs()).fold(0.0, f64::max)
    };
    assert!((spread("") - 0.015).abs() < 1e-4);
    assert!(spread("--pace") < 0.0015 && spread("--pace=60") < 0.0015);
}

#[test]
fn a_name_stays_text_in_a_table() {
    let names = [("=1+1", "'=1+1"), ("@a", "'@a"), ("a,\"b\"\nc", "a,\"b\"\nc"), ("é;ß", "é;ß")];
    let folder = Folder::new(&names.map(|(name, _)| format!("[[node]]\nname = {name:?}\n")).concat());
    folder.json("run s.toml --seconds 0.02 --fps 50 --trace t --frames f");
    for (file, column) in [("t", 1), ("f", 4)] {
        assert_eq!(folder.rows(file).iter().map(|row| &row[column]).collect::<Vec<_>>(), names.map(|name| name.1));
    }
}

#[test]
fn a_deep_chain_is_written_whole() {
    let link = |n: usize| format!("[[node]]\nname = '{n}'\nparent = '{}'\nposition = [1, 0, 0]\n", n - 1);
    let folder = Folder::new(&((1..=20_000).rev().map(link).collect::<String>() + "[[node]]\nname = '0'"));
    folder.json("run s.toml --seconds 0.02 --fps 50 --trace t --frames f");
    assert_eq!([&folder.rows("t")[0][2], &folder.rows("f")[0][6]].map(number), [20_000.0; 2]);
}

#[cfg(unix)]
#[test]
fn with_no_command_it_proves_the_lap_and_writes_its_report_through_no_link() {
    let folder = Folder::new("kept");
    std::os::unix::fs::symlink("s.toml", folder.0.path().join("evenstep-lap.html")).unwrap();
    let output = folder.command("").env("TMPDIR", folder.0.path()).output().unwrap();
    assert!(output.status.success());
    assert!(String::from_utf8(output.stdout).unwrap().contains("bit-identical in every one of 1100 steps"));
    assert!(folder.read("evenstep-lap.html").contains("<svg"));
    assert_eq!(folder.read("s.toml"), "kept");
}
