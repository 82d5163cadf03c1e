use crate::*;
use evenstep::Lens;

const TARGET: &str = "{ name = 't', position = [10, 0, 0], rotation = [0, 1, 0, 1]";
const WALL: &str = "{ name = 'wall', position = [10, 0, 20], solid.half_extents = [5, 5, 1] }";

#[test]
fn each_rig_places_its_node_and_waits_for_a_target_that_enters_late() {
    let cases = [
        ("follow = { target = 't', offset = [0, 2, 6] }", [10, 2, 6]),
        ("follow = { target = 't', offset = [0, 2, 6], frame = 'target' }", [16, 2, 0]),
        ("follow = { target = 't', spring.frequency = [9, 9, 9] }", [10, 0, 0]),
        ("follow = { target = 't', offset = [0, 0, 30] }, avoid = { radius = 1, margin = 2 }", [10, 0, 16]),
        ("orbit = { target = 't', yaw = 1.570796, distance = 9, max_distance = 4 }", [14, 0, 0]),
        ("orbit = { target = 't', pitch = 1, max_pitch = 0, min_distance = 3, offset = [0, 1, 0] }", [10, 1, 3]),
        ("orbit = { target = 't', frame = 'target' }", [11, 0, 0]),
        ("orbit = { target = 't', shoulder = [2, 0, 0] }", [12, 0, 1]),
        ("rail = { target = 't', points = [[0, 0, 0], [20, 20, 0]], damping = 0 }", [5, 5, 0]),
        ("framing = { target = 't', distance = 5, dead_zone = [0, 0], damping = 0 }", [10, 0, 5]),
        (
            "lens.height = 4, framing = { target = 't', distance = 5, screen_position = [0.5, -0.5], aspect = 2, damping = 0 }",
            [8, 1, 5],
        ),
        ("follow.target = 't', confiner = { min = [-3, -3, -3], max = [3, 3, 3] }", [3, 0, 0]),
        ("group = { members = [{ node = 't', radius = 1 }], min = 8, max = 8, damping = 0, fade = 0 }", [10, 0, 8]),
    ];
    for ((keys, expected), spawn) in cases.into_iter().flat_map(|case| [(case, 0), (case, 5)]) {
        let text = format!("node = [{TARGET}, spawn = {spawn} }}, {WALL}, {{ name = 'c', {keys} }}]");
        if spawn > 0 {
            assert_near(position(&after(4, &text), "c"), [0; 3], keys);
        }
        assert_near(position(&after(10, &text), "c"), expected, keys);
    }
}

#[test]
fn each_rig_aims_its_node() {
    let cases = [
        "look_at.target = 't'",
        "look_at.target = [5, 0, 0]",
        "look_at = { target = [0, 0, 0], offset = [5, 0, 0], max_angular_speed = 2 }",
        "first_person.yaw = -1.570796",
        "orbit = { target = 't', yaw = -1.570796, facing = true }",
        "framing = { target = 't', dead_zone = [0, 0], damping = 0 }",
        "path = { points = [[0, 0, 0], [9, 0, 0]], speed = 1, facing = true }",
    ];
    for keys in cases {
        let sim = after(10, &format!("node = [{TARGET}, spawn = 2 }}, {{ name = 'c', {keys} }}]"));
        assert_near(forward(&sim, "c"), [1, 0, 0], keys);
    }
}

#[test]
fn a_rig_that_enters_late_runs_in_file_order() {
    let text = "node = [{ name = 't', motion.velocity = [10, 0, 0] },
        { name = 'first', spawn = 3, follow.target = 't' }, { name = 'second', follow.target = 'first' }]";
    assert_near(position(&after(5, text), "second"), [5, 0, 0], "no step of lag");
}

#[test]
fn a_director_gives_a_tie_to_the_shot_that_is_first_in_the_file() {
    let text = "node = [{ name = 'a', position = [1, 0, 0], spawn = 3, shot = { priority = 5, fov = 0.5 } },
        { name = 'b', position = [2, 0, 0], shot.priority = 5 }, { name = 'c', director.blend = 0 }]
        event = [{ step = 5, node = 'b', priority = 6 }, { step = 7, node = 'a', priority = 6 }]";
    for (steps, x) in [(2, 2), (3, 1), (5, 2), (7, 1)] {
        assert_near(position(&after(steps, text), "c"), [x, 0, 0], &format!("step {steps}"));
    }
    let sim = after(7, text);
    assert_eq!(sim.get(id(&sim, "c")).map(Lens::fov), Some(0.5));
}

#[test]
fn a_pair_of_shots_has_its_own_blend_even_if_one_enters_late() {
    let text = "node = [{ name = 'a', shot = {} }, { name = 'b', position = [10, 0, 0], spawn = 3, shot.priority = 1 },
        { name = 'c', director = { blend = 0, pairs = [{ from = 'a', to = 'b', blend = 1, ease = 'linear' }] } }]";
    assert_near(position(&after(5, text), "c"), [3, 0, 0], "three steps of ten");
}

#[test]
fn each_director_shows_its_own_screens_shot() {
    let text = "node = [{ name = 'a', position = [1, 0, 0], shot.screen = 1 }, { name = 'one', director.screen = 1 },
        { name = 'b', position = [2, 0, 0], shot.screen = 2 }, { name = 'two', director.screen = 2 }]";
    let sim = after(1, text);
    assert_eq!(["one", "two"].map(|name| position(&sim, name)[0]), [1.0, 2.0]);
}

#[test]
fn layers_aiming_lock_on_rooms_and_taking_over_have_keys() {
    let orbit = "orbit = { target = 't', distance = 4, arm_spring.frequency = 9";
    let cases = [
        ("follow = { target = 't', offset = [0, 0, 30] }, avoid.mask = 0b10".to_owned(), "enabled = true", [10, 0, 30]),
        (format!("{orbit} }}"), "arm = { distance = 2, shoulder = [1, 0, 0] }", [11, 0, 2]),
        (format!("{orbit}, lock_on = {{ target = [20, 0, 0], spring.frequency = 9 }} }}"), "enabled = true", [6, 0, 0]),
        (format!("{orbit} }}"), "lock_on = { target = 'wall', spring.frequency = 9 }", [10, 0, -4]),
        (
            "confiner = { min = [0, 0, 0], max = [1, 1, 1] }".to_owned(),
            "room = { min = [3, 4, 5], max = [9, 9, 9], seconds = 0.3 }",
            [3, 4, 5],
        ),
        ("shot.takes_over = true".to_owned(), "priority = 2", [7, 7, 7]),
    ];
    let wall = "{ name = 'wall', position = [10, 0, 20], solid = { half_extents = [5, 5, 1], layers = 0b01 }, body.kind = 'fixed' }";
    let others = "{ name = 'first', position = [7, 7, 7], shot.priority = 1 }, { name = 'camera', director = {} }";
    for (keys, action, expected) in cases {
        let nodes = format!("node = [{TARGET} }}, {wall}, {others}, {{ name = 'c', {keys} }}]");
        let text = format!("{nodes}\nevent = [{{ step = 3, node = 'c', {action} }}]");
        assert_near(position(&after(10, &text), "c"), expected, &keys);
    }
}

#[test]
fn hit_stop_and_slow_motion_delay_steps_and_a_bad_one_is_refused_before_the_run() {
    for (action, steps) in [("rate = 10", 5), ("hit_stop = 0.2", 3), ("slow_motion = { scale = 0.25, seconds = 9 }", 2)]
    {
        let (mut sim, _) = scenario(&format!("event = [{{ step = 1, {action} }}]")).build().unwrap();
        assert_eq!(sim.advance(std::time::Duration::from_millis(500)).steps(), steps, "{action}");
    }
    let refusal = Scenario::from_text("test.toml", "event = [{ step = 900, hit_stop = -1 }]", "").unwrap_err();
    assert!(refusal.to_string().contains("hit-stop"), "{refusal}");
}
