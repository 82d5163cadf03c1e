//! Linear, none and cubic.

use crate::support::*;
use evenstep::*;
use glam::{DQuat, DVec3};

/// A node that is written along `path`, a function of time, with its velocity if `tell`.
fn along(blend: Blend, tell: bool, path: impl Fn(f64) -> DVec3 + Send + Sync + 'static) -> (Simulation, NodeId) {
    let mut sim = simulation();
    let node = sim.spawn(Node::unnamed().blend(blend).at(path(0.0).to_array())).unwrap();
    sim.on_step(Priority::COMMANDS, move |step| {
        let time = step.time();
        if tell {
            step.set_velocity(node, ((path(time + 1e-4) - path(time - 1e-4)) / 2e-4).to_array(), [0.0; 3])?;
        }
        step.set_position(node, path(time).to_array())
    });
    (sim, node)
}

/// The time shown and the position drawn, in each frame of the next second.
fn watch(sim: &mut Simulation, node: NodeId) -> Vec<(f64, DVec3)> {
    let mut frame = || {
        let position = drawn(&sim.advance(ms(5)), node).into();
        (sim.shown_time(), position)
    };
    (0..200).map(|_| frame()).collect()
}

fn parabola(time: f64) -> DVec3 {
    DVec3::new(3.0 * time, time * time, 0.0)
}

#[test]
fn with_no_blend_a_node_is_drawn_at_its_current_pose() {
    let mut sim = simulation();
    let node = sim.spawn(runner().blend(Blend::None)).unwrap();
    assert_at(&run(&mut sim, 250), node, [2.0, 0.0, 0.0]);
    sim.set_blend(node, Blend::Linear).unwrap();
    assert_at(&run(&mut sim, 100), node, [2.5, 0.0, 0.0]);
    sim.set_blend(node, Blend::None).unwrap();
    assert_at(&sim.draw(), node, [3.0, 0.0, 0.0]);
}

#[test]
fn cubic_draws_a_parabola_exactly_where_linear_cuts_the_corner() {
    // A chord of t² over 0.1 s is 0.05² above it in the middle.
    for (blend, tell, expected) in
        [(Blend::Cubic, false, 0.0), (Blend::Cubic, true, 0.0), (Blend::Linear, true, 0.0025)]
    {
        let (mut sim, node) = along(blend, tell, parabola);
        run(&mut sim, 600);
        let worst = watch(&mut sim, node).into_iter().map(|(time, at)| at.distance(parabola(time))).fold(0.0, f64::max);
        assert!((worst - expected).abs() < 1e-9, "{blend:?}: {worst}");
    }
}

#[test]
fn cubic_draws_steady_motion_steadily_from_its_first_step() {
    let (mut sim, node) = along(Blend::Cubic, false, |time| DVec3::X * time);
    run(&mut sim, 200);
    watch(&mut sim, node).into_iter().for_each(|(time, at)| assert_near(at.to_array(), [time, 0.0, 0.0]));
}

#[test]
fn cubic_never_overshoots_a_stop_a_landing_or_a_bounce_on_any_slope() {
    for (tell, tilt, hit) in [false, true].into_iter().flat_map(|tell| {
        [0.0, 0.4, 0.8].into_iter().flat_map(move |tilt| [0.6, 0.61, 0.65, 0.69].map(|hit| (tell, tilt, hit)))
    }) {
        for (slide, rebound) in [(0.0, 0.0), (10.0, 0.0), (10.0, 0.05), (10.0, 1.0)] {
            let floor = DQuat::from_rotation_z(tilt);
            let height = move |time: f64| (10.0 * (hit - time)).max(10.0 * rebound * (time - hit));
            let (mut sim, node) = along(Blend::Cubic, tell, move |t| floor * DVec3::new(slide * t, height(t), 0.0));
            run(&mut sim, 300);
            let lowest = watch(&mut sim, node).into_iter().map(|(_, at)| (floor.inverse() * at).y).fold(0.0, f64::min);
            assert!(lowest > -1e-9, "{lowest} m, for {:?}", (tell, tilt, hit, slide, rebound));
        }
    }
}

#[test]
fn cubic_does_not_overshoot_a_gradual_stop() {
    let (mut sim, node) = along(Blend::Cubic, false, |time| DVec3::X * libm::pow((0.82 - time).max(0.0), 2.0));
    run(&mut sim, 300);
    assert!(watch(&mut sim, node).is_sorted_by(|a, b| a.1.x >= b.1.x));
}

#[test]
fn a_cut_resets_cubic() {
    let (mut sim, node) = along(Blend::Cubic, false, parabola);
    run(&mut sim, 850);
    sim.teleport(node, [0.0; 3]).unwrap();
    assert_at(&sim.draw(), node, [0.0; 3]);
    assert_at(&sim.advance(ms(100)), node, (parabola(0.9) / 2.0).to_array());
}

#[test]
fn a_warp_turns_a_cubic_curve_whole() {
    let (mut sim, node) = along(Blend::Cubic, false, parabola);
    let before = DVec3::from(drawn(&run(&mut sim, 850), node));
    // The step's chord, (0.3, 0.15), comes to lie along X.
    let turn = DQuat::from_rotation_z(-libm::atan(0.5));
    sim.warp(node, Transform::IDENTITY.with_rotation(turn.to_array())).unwrap();
    assert_at(&sim.draw(), node, (turn * before).to_array());
}
