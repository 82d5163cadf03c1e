//! The matrices of the frame before.

use crate::support::*;
use evenstep::*;
use std::f64::consts::FRAC_PI_2;

/// A runner with a camera 5 m behind it along Z, last drawn at x = 1.5, and a post in another block.
fn filmed() -> (Simulation, [NodeId; 3]) {
    let mut sim = simulation();
    let node = sim.spawn(runner()).unwrap();
    let camera = sim.spawn(Node::unnamed().under(node).at([0.0, 0.0, 5.0])).unwrap();
    let post = (0..20).map(|_| sim.spawn(Node::unnamed().at([0.0, 3.0, 0.0])).unwrap()).last().unwrap();
    assert_eq!(sim.draw().previous_matrices(), None);
    sim.poses_mut().set_motion_vectors(true);
    run(&mut sim, 250);
    (sim, [node, camera, post])
}

#[track_caller]
fn assert_was(frame: &Frame<'_>, node: NodeId, expected: [f64; 3]) {
    let found = frame.previous_matrices().unwrap()[node.index()].translation().map(f64::from);
    assert!(distance(found, expected) < 1e-5, "{found:?} is not {expected:?}");
}

#[test]
fn previous_matrices_are_those_of_the_frame_before() {
    let (mut sim, [node, camera, _]) = filmed();
    for frame in 0..30 {
        if frame == 10 {
            sim.set_enabled(node, false).unwrap();
        }
        let before = sim.draw();
        let (matrices, view) = (before.matrices().to_vec(), before.view(camera));
        let after = sim.advance(ms(30));
        assert_eq!((after.previous_matrices(), after.previous_view(camera)), (Some(&matrices[..]), view));
        assert!(frame >= 10 || after.matrices() != matrices);
    }
}

#[test]
fn a_node_that_is_cut_or_new_has_no_motion() {
    let (mut sim, [node, camera, _]) = filmed();
    sim.teleport(node, [50.0, 0.0, 0.0]).unwrap();
    let new = sim.spawn(Node::unnamed().at([7.0; 3])).unwrap();
    let frame = sim.advance(ms(100));
    assert_was(&frame, camera, [50.5, 0.0, 5.0]);
    assert_was(&frame, new, [7.0; 3]);
    assert_was(&sim.advance(ms(100)), camera, [50.5, 0.0, 5.0]);
}

#[test]
fn a_warp_carries_previous_matrices() {
    let (mut sim, [node, camera, post]) = filmed();
    sim.warp(node, Transform::at([0.0, 0.0, 20.0])).unwrap();
    sim.warp(node, Transform::at([9.0, 0.0, 0.0]).with_rotation(about_z(FRAC_PI_2))).unwrap();
    let frame = sim.advance(ms(20));
    assert_was(&frame, camera, [9.0, 1.5, 25.0]);
    assert_was(&frame, post, [0.0, 3.0, 0.0]);
    assert_was(&sim.advance(ms(20)), camera, [9.0, 1.7, 25.0]);
}

#[test]
fn previous_matrices_are_relative_to_the_new_origin() {
    let (mut sim, [node, _, post]) = filmed();
    sim.warp_all(Transform::at([1e7, 0.0, 0.0])).unwrap();
    sim.poses_mut().set_origin([1e7, 1.0, 0.0]).unwrap();
    for x in [1.5, 1.7] {
        let frame = sim.advance(ms(20));
        assert_was(&frame, node, [x, -1.0, 0.0]);
        assert_was(&frame, post, [0.0, 2.0, 0.0]);
    }
    sim.poses_mut().set_origin([1e7, 2.0, 0.0]).unwrap();
    assert_was(&sim.draw(), post, [0.0, 1.0, 0.0]);
}
