use crate::*;

#[test]
fn recordings_of_the_lap_are_small_and_differ_only_where_the_runs_do() {
    let folder = Folder::new("");
    let hash = folder.json("run lap --record a")["hash"].clone();
    folder.json("run lap --record full --fps 30 --no-interpolation");
    assert_eq!(folder.json("diff a full")["steps"], 1100);
    folder.json("run lap --record b --fps 144 --light");
    folder.json("run lap --record nudged --fps 30 --seconds 15.5 --nudge 700:kart");
    folder.json("run lap --record seeded --seconds 1 --seed 1");
    let sizes = ["a", "b"].map(|name| folder.bytes(name).len());
    assert!(sizes[0] < 3_000_000 && sizes[1] < 50_000, "{sizes:?}");
    assert_eq!((&folder.json("diff a b")["hash"], &folder.json("replay b")["hash"]), (&hash, &hash));
    for command in ["diff a nudged", "replay nudged", "replay nudged --from 690"] {
        let said = folder.said(command, 1);
        assert!(said.contains("step 700, node \"kart\", field position.x"), "{said}");
    }
    assert!(folder.said("diff b nudged", 1).contains("step 700; only hashes"));
    assert!(folder.said("diff a seeded", 3).contains("seed"));
    assert_eq!(folder.json("replay nudged --from 751")["steps"], 25);
}

#[test]
fn another_rate_scenario_or_input_is_not_comparable() {
    let folder = Folder::new(MOVER)
        .with("rate.toml", &MOVER.replace("50", "60"))
        .with("other.toml", &MOVER.replace("10", "11"))
        .with("in.csv", "step,steer\n20,1\n");
    folder.json("run s.toml --record a");
    for (run, cause) in [("rate.toml", "rate"), ("other.toml", "scenario"), ("s.toml --input in.csv", "at step 20")] {
        folder.json(&format!("run {run} --record b"));
        assert!(folder.said("diff a b", 3).contains(cause), "{run}");
    }
}

#[test]
fn a_recording_replays_without_its_scenarios_files() {
    let folder = Folder::new("seconds = 1\n[[node]]\nname = 'a'\ntrajectory.file = 't.txt'\n")
        .with("t.txt", "0 0 0 0 0 0 0 1\n1 5 0 0 0 0 0 1\n");
    let hash = folder.json("run s.toml --record a")["hash"].clone();
    ["s.toml", "t.txt"].into_iter().for_each(|name| std::fs::remove_file(folder.0.path().join(name)).unwrap());
    assert_eq!(folder.json("replay a")["hash"], hash);
}

#[test]
fn replay_starts_from_any_step_that_there_is() {
    let folder = Folder::new(MOVER);
    folder.json("run s.toml --record a --keyframe-every 20");
    for from in [1, 20, 21, 50] {
        assert_eq!(folder.json(&format!("replay a --from {from}"))["steps"], 51 - from);
    }
    for from in [51, 99] {
        assert!(folder.said(&format!("replay a --from {from}"), 2).contains("ends at step 50"));
    }
}

#[test]
fn a_recording_that_is_cut_off_says_so_and_a_damaged_one_is_named() {
    let folder = Folder::new(MOVER);
    folder.json("run s.toml --record a --seconds 3");
    let mut bytes = folder.bytes("a");
    let last = bytes.len() - 60;
    std::fs::write(folder.0.path().join("short"), &bytes[..last]).unwrap();
    bytes[last] ^= 1;
    std::fs::write(folder.0.path().join("bent"), &bytes).unwrap();
    let said = folder.said("replay short", 0);
    assert!(said.contains("cut off") && said.contains("100 steps"), "{said}");
    for command in ["replay bent", "diff a bent", "diff bent a"] {
        assert!(folder.said(command, 2).contains("bent: the recording is damaged"), "{command}");
    }
}
