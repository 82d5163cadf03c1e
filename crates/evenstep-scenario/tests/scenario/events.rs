use crate::*;
use evenstep::{Lens, Shake};
use std::time::Duration;

const MOVING: &str = "motion.velocity = [10, 0, 0]";
const GROUP: &str = "min = 2, max = 2, damping = 0, fade = 0";

/// Ten steps, with the action at the start of the sixth.
fn acted(keys: &str, action: &str) -> Sim {
    let keys = format!("name = 'a'{}{keys}", if keys.is_empty() { "" } else { ", " });
    let others = "{ name = 'b', motion.velocity = [0, 10, 0] }, { name = 'c', position = [8, 0, 0] }";
    after(10, &format!("node = [{{ {keys} }}, {others}]\nevent = [{{ step = 6, {action} }}]"))
}

#[test]
fn each_action_moves_its_node_as_its_rule_says() {
    let cases = [
        (MOVING, "node = 'a', teleport.position = [0, 7, 0]", [5, 7, 0]),
        (MOVING, "node = 'a', correct.position = [0, 7, 0]", [5, 7, 0]),
        (MOVING, "node = 'a', warp = { translation = [0, 7, 0], rotation = [0, 1, 0, 1] }", [0, 7, -10]),
        (MOVING, "nodes = ['b', 'a'], warp.translation = [0, 7, 0]", [10, 7, 0]),
        (MOVING, "warp_scene.translation = [0, 7, 0]", [10, 7, 0]),
        (MOVING, "node = 'a', set.position = [0, 7, 0]", [10, 0, 0]),
        (MOVING, "node = 'a', velocity = [0, 0, 2]", [5, 0, 1]),
        (MOVING, "node = 'a', authority = 'manual'", [5, 0, 0]),
        (MOVING, "node = 'a', enabled = false", [5, 0, 0]),
        (MOVING, "rate = 2", [26, 0, 0]),
        ("", "node = 'a', set.position = [0, 7, 0]", [0, 7, 0]),
        ("", "node = 'a', parent = 'b'", [0, 5, 0]),
        ("parent = 'b'", "node = 'a', parent = ''", [0, 5, 0]),
        ("", "node = 'a', move_to = { position = [8, 0, 0], seconds = 1, ease = 'linear' }", [4, 0, 0]),
        ("orbit.target = 'c'", "node = 'a', orbit = { yaw = 1.570796, dolly = 2 }", [11, 0, 0]),
        ("follow.target = 'b'", "node = 'b', despawn = true", [0, 5, 0]),
        (&format!("group = {{ members = [], {GROUP} }}"), "node = 'a', join.node = 'c'", [8, 0, 2]),
        (
            &format!("group = {{ members = [{{ node = 'b' }}, {{ node = 'c' }}], {GROUP} }}"),
            "node = 'a', leave = 'b'",
            [8, 0, 2],
        ),
    ];
    for (keys, action, expected) in cases {
        assert_near(position(&acted(keys, action), "a"), expected, action);
    }
}

#[test]
fn each_action_turns_its_node_as_its_rule_says() {
    let cases = [
        ("", "teleport.rotation = [0, 1, 0, 1]"),
        ("", "set.rotation = [0, 1, 0, 1]"),
        ("", "rotate_to = { rotation = [0, 1, 0, 1], seconds = 0.3 }"),
        ("first_person = {}", "orbit.yaw = 1.570796"),
    ];
    for (keys, action) in cases {
        assert_near(forward(&acted(keys, &format!("node = 'a', {action}")), "a"), [-1, 0, 0], action);
    }
}

#[test]
fn trauma_channel_zoom_and_impulse_reach_their_components() {
    let sim = acted("shake.trauma = 0.25", "node = 'a', trauma = 0.5");
    assert_eq!(sim.get(id(&sim, "a")).map(Shake::trauma), Some(0.75));
    let mut sim = acted("channel = 1", "node = 'a', channel = 4");
    let node = id(&sim, "a");
    assert_eq!(sim.draw().channel(node, Scenario::CHANNEL), Some(4.0));
    let sim = acted("lens.fov = 1, zoom = { size = 1, spring.frequency = 20 }", "node = 'a', zoom = 0.5");
    assert!((sim.get(id(&sim, "a")).map(Lens::fov).unwrap() - 0.5).abs() < 1e-6);
    for (gain, shaken) in [(1, true), (0, false)] {
        let sim = acted(&format!("listener.gain = {gain}"), "impulse = { strength = 1, decay = 5 }");
        assert_eq!(sim.shaken_world_transform(id(&sim, "a")).unwrap().position() != [0.0; 3], shaken);
    }
}

#[test]
fn a_body_that_is_despawned_in_the_step_it_enters_stops_nothing() {
    let text = "physics.gravity = [0, 0, 0]
        node = [{ name = 'a', position = [-5, 0, 0], body = { radius = 1, velocity = [10, 0, 0] } },
            { name = 'wall', body = { kind = 'fixed', radius = 1 } }]
        event = [{ step = 1, node = 'wall', despawn = true }]";
    assert_near(position(&after(10, text), "a"), [5, 0, 0], "the ball");
}

#[test]
fn each_control_changes_the_picture_from_the_frame_that_starts_at_its_time() {
    let cases = [
        ("time_scale = 1", [9, 0, 0]),
        ("paused = true", [3, 0, 0]),
        ("time_scale = 0.5", [6, 0, 0]),
        ("node = 'a', teleport.position = [0, 7, 0]", [5, 7, 0]),
        ("node = 'a', override = { offset = [0, 2, 0], z = 4 }", [9, 2, 4]),
    ];
    for (control, expected) in cases {
        let scenario =
            scenario(&format!("node = [{{ name = 'a', {MOVING} }}]\ncontrol = [{{ at = 0.35, {control} }}]"));
        let (mut sim, tenth) = (scenario.build().unwrap().0, Duration::from_millis(100));
        for frame in 0..10_u32 {
            scenario.apply_controls(&mut sim, frame.checked_sub(1).map(|last| tenth * last), tenth * frame).unwrap();
            sim.advance(tenth);
        }
        let node = id(&sim, "a");
        assert_near(sim.draw().pose(node).unwrap().position(), expected, control);
    }
}

#[test]
fn the_look_and_shake_scale_controls_change_only_the_picture() {
    let rigs = "node = [{ name = 'a', orbit.target = [0, 0, 0], shake.amplitude = [1, 1, 1] }]";
    let controls = "control = [{ at = 0, node = 'a', look.yaw = 1.570796 }, { at = 0, shake_scale = 0 }]";
    let scenario = scenario(&format!("{rigs}\n{controls}"));
    let mut sim = scenario.build().unwrap().0;
    sim.advance(Duration::from_millis(250));
    let (node, hash) = (id(&sim, "a"), sim.hash());
    assert!(distance(sim.draw().pose(node).unwrap().position(), [0.0, 0.0, 1.0]) > 0.01);
    scenario.apply_controls(&mut sim, None, Duration::ZERO).unwrap();
    assert_near(sim.draw().pose(node).unwrap().position(), [1, 0, 0], controls);
    assert_eq!(sim.hash(), hash);
}

#[test]
fn a_despawn_that_lingers_is_still_drawn() {
    for linger in [false, true] {
        let event = format!("event = [{{ step = 3, node = 'a', despawn = true, linger = {linger} }}]");
        let mut sim = after(2, &format!("node = [{{ name = 'a', {MOVING} }}]\n{event}"));
        let node = id(&sim, "a");
        sim.step();
        assert_eq!((sim.contains(node), sim.draw().contains(node)), (false, linger));
    }
}

#[test]
fn the_example_in_the_manual_respawns_its_kart() {
    let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/scenarios.md")).unwrap();
    let text = page.split("```").find_map(|block| block.strip_prefix("toml")).unwrap();
    let mut run = Scenario::from_text("scenarios.md", text, "").unwrap().build().unwrap();
    (0..104).for_each(|_| step(&mut run));
    assert_near(position(&run.0, "kart"), [0, 0, -1], "five steps from the teleport");
}

#[test]
fn the_steps_in_a_time_follow_changes_of_rate() {
    let scenario = scenario("event = [{ step = 10, rate = 100 }]");
    assert_eq!([500, 2000].map(|time| scenario.steps_in(Duration::from_millis(time))), [5, 110]);
}
