use crate::*;

#[test]
fn no_step_of_a_built_in_scenario_differs() {
    for (name, steps) in [("third-person", 600), ("platformer", 600), ("cinematic", 700), ("lap --seconds 2", 100)] {
        let folder = Folder::new("");
        let verdict = folder.json(&format!("verify {name}"));
        assert!(verdict["steps"] == steps && verdict["differing_steps"] == 0, "{verdict}");
        assert_eq!(verdict["hash"], folder.json(&format!("run {name}"))["hash"]);
    }
}

#[test]
fn a_nudge_fails_the_check_and_is_named() {
    let verdict = summary(&Folder::new("").output("verify lap --seconds 1 --nudge 30:kart --json"), 1);
    let first = &verdict["first"];
    assert!(first["step"] == 30 && first["node"] == "kart", "{verdict}");
    assert!(first["field"].as_str().unwrap().contains("position"), "{verdict}");
}
