use crate::*;

#[test]
fn a_bad_scenario_is_refused_with_its_line_and_key() {
    let cases = [
        ("positon = [0, 0, 0]", 3, "positon"),
        ("position = [0, 0]", 3, "3 numbers"),
        ("rotation = [0, 0, 0, 0]", 3, "rotation"),
        ("motion.velocity = [nan, 0, 0]", 3, "velocity"),
        ("parent = 'b'", 3, "no node named \"b\""),
        ("parent = 'b'\n[[node]]\nname = 'b'\nparent = 'a'", 3, "cycle: \"a\", \"b\""),
        ("[[node]]\nname = 'a'", 4, "line 1"),
        ("follow.target = 'a'", 3, "own target"),
        ("spawn = 900\nfollow.spring.frequency = 0", 4, "frequency"),
        ("orbit = { min_pitch = 1, max_pitch = 0 }", 3, "min_pitch"),
        ("orbit.min_pitch = 2", 3, "min_pitch"),
        ("[[node]]\nname = 'car-camera'\nfollow.target = 'car'", 5, "no node named \"car\""),
        ("shake.frequency = 3\nfollow.spring.frequency = 0", 4, "frequency"),
        ("follow.offset = [0, 0, 0]\n[node.look_at]\noffset = [nan, 0, 0]", 5, "offset"),
        ("shot.fov = 0", 3, "fov"),
        ("local = true\nbody.radius = 1", 4, "shared"),
        ("body = { kind = 'fixed', radius = 1, velocity = [1, 0, 0] }", 3, "velocity"),
        ("trajectory.file = 'no such file'", 3, "no such file"),
        ("[clock]\nrate = 1000001", 4, "rate"),
        ("[[event]]\nstep = 0\nrate = 1", 4, "step"),
        ("[[event]]\nstep = 1\nnode = 'a'\ntrauma = 1", 3, "shake"),
        ("[[event]]\nstep = 1\nnode = 'a'\nenabled = true\ndespawn = true", 7, "one action"),
        ("first_person = {}\n[[event]]\nstep = 1\nnode = 'a'\norbit.dolly = 1", 7, "dolly"),
        ("spawn = 2\n[[event]]\nstep = 1\nnode = 'a'\nenabled = true", 5, "not spawned"),
        (
            "[[event]]\nstep = 1\nnode = 'a'\ndespawn = true\n[[event]]\nstep = 9\nnode = 'a'\nenabled = true",
            9,
            "despawned",
        ),
        ("[[control]]\nat = 1\ntime_scale = -1", 5, "time_scale"),
    ];
    for (rest, line, cause) in cases {
        let error = Scenario::from_text("bad.toml", &format!("[[node]]\nname = 'a'\n{rest}"), "").unwrap_err();
        assert!(error.to_string().starts_with(&format!("bad.toml:{line}: ")), "{error} should be on line {line}");
        assert!(error.cause.contains(cause), "{error} should have {cause}");
    }
}

#[test]
fn an_empty_file_and_one_past_the_limit_are_refused() {
    for (text, cause) in [("\n".to_owned(), "empty"), ("[[node]]\n".repeat(Scenario::MAX_NODES + 1), "limit")] {
        assert!(Scenario::from_text("bad.toml", &text, "").unwrap_err().cause.contains(cause));
    }
}
