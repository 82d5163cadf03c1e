use crate::*;
use std::time::Duration;

#[test]
fn each_key_of_a_node_puts_it_where_its_rule_says() {
    let cases = [
        ("parent = 'base', position = [1, 0, 0]", [10, 0, -2]),
        ("motion = { velocity = [3, 0, 0], acceleration = [0, 20, 0] }", [3, 11, 0]),
        ("motion.velocity = [3, 0, 0], enabled = false", [0, 0, 0]),
        ("motion.velocity = [3, 0, 0], authority = 'network'", [0, 0, 0]),
        ("motion.velocity = [10, 0, 0], spawn = 4", [7, 0, 0]),
        ("path = { points = [[0, 0, 0], [0, 0, 9]], speed = 4 }", [0, 0, 4]),
        ("body = { radius = 1, velocity = [2, 0, 0] }", [2, -5, 0]),
        ("body = { kind = 'kinematic', radius = 1, velocity = [2, 0, 0] }", [2, 0, 0]),
        ("body = { kind = 'kinematic', radius = 1 }, motion.velocity = [2, 0, 0]", [2, 0, 0]),
        ("body = { kind = 'fixed', radius = 1 }", [0, 0, 0]),
    ];
    for (keys, expected) in cases {
        let base = "{ name = 'base', position = [10, 0, 0], rotation = [0, 1, 0, 1], scale = [2, 2, 2] }";
        let text = format!("physics.gravity = [0, -10, 0]\nnode = [{{ name = 'a', {keys} }}, {base}]");
        let found = position(&after(10, &text), "a");
        assert!(distance(found, expected.map(f64::from)) < 0.15, "{found:?} for {keys}");
    }
}

#[test]
fn each_way_of_drawing_shows_its_part_of_a_step() {
    let cases = [
        ("blend = 'linear'", 15),
        ("blend = 'none'", 20),
        ("interpolate = false", 20),
        ("spawn = 2", 10),
        ("spawn = 2, launched = true", 5),
    ];
    for (keys, x) in cases {
        let mut sim = after(0, &format!("node = [{{ name = 'a', motion.velocity = [100, 0, 0], {keys} }}]"));
        sim.advance(Duration::from_millis(250));
        let node = id(&sim, "a");
        assert_near(sim.draw().pose(node).unwrap().position(), [x, 0, 0], keys);
    }
}

#[test]
fn only_a_shared_node_is_in_the_hash() {
    for (key, differs) in [("enabled", true), ("local", false), ("free", false)] {
        let hash = |x| after(2, &format!("node = [{{ name = 'a', {key} = true, position = [{x}, 0, 0] }}]")).hash();
        assert_eq!(hash(1) != hash(2), differs, "{key}");
    }
}

#[test]
fn only_a_free_camera_moves_in_a_pause() {
    for (key, x) in [("free", 1), ("local", 0)] {
        let rail = "rail = { points = [[0, 0, 0], [9, 0, 0]], speed = 5 }";
        let mut sim = after(0, &format!("node = [{{ name = 'a', {key} = true, {rail} }}]"));
        sim.clock_mut().set_paused(true);
        let node = id(&sim, "a");
        assert_near(sim.advance(Duration::from_millis(200)).pose(node).unwrap().position(), [x, 0, 0], key);
    }
}

#[test]
fn a_node_whose_parent_has_gone_never_enters() {
    let text = "node = [{ name = 'a' }, { name = 'b', parent = 'a', spawn = 3 }]
        event = [{ step = 2, node = 'a', despawn = true }]";
    assert!(after(4, text).is_empty());
}

#[test]
fn a_vehicle_respawns_at_its_start_under_a_parent_and_after_a_warp_of_the_scene() {
    let text = "event = [{ step = 2, warp_scene.translation = [100, 0, 0] }]
        [[node]]
        name = 'track'
        position = [0, 0, 7]
        rotation = [0, 1, 0, 1]
        [[node]]
        name = 'kart'
        parent = 'track'
        position = [1, 0, 0]
        body.radius = 1
        vehicle = { engine_force = 1, max_steer = 1, respawn_below = -2 }";
    let [x, y, z] = position(&after(9, text), "kart");
    assert!(y > -1.0);
    assert_near([x, 0.0, z], [100, 0, 6], "the respawn");
}
