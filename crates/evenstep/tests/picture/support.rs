use evenstep::{Frame, Matrix, Motion, Node, NodeId, Rate, Simulation};
use glam::{DQuat, DVec3};
use std::time::Duration;

pub const UNTURNED: [f64; 4] = [0.0, 0.0, 0.0, 1.0];

/// Steps at 10 Hz, so that 10 ms is an alpha of 0.1 and a speed of 10 is a metre a step.
pub fn simulation() -> Simulation {
    Simulation::new(Rate::hz(10).unwrap())
}

pub fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// Runs whole steps as frames, and then part of one.
pub fn run(sim: &mut Simulation, millis: u64) -> Frame<'_> {
    (0..millis / 100).for_each(|_| _ = sim.advance(ms(100)));
    sim.advance(ms(millis % 100))
}

pub fn about_z(angle: f64) -> [f64; 4] {
    DQuat::from_rotation_z(angle).to_array()
}

pub fn distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    DVec3::from(a).distance(b.into())
}

/// The largest difference between two entries, or infinity if one is not a number.
pub fn gap(a: &Matrix, b: &Matrix) -> f64 {
    let gaps = a.rows.as_flattened().iter().zip(b.rows.as_flattened()).map(|(a, b)| f64::from(a - b).abs());
    gaps.map(|gap| if gap.is_nan() { f64::INFINITY } else { gap }).fold(0.0, f64::max)
}

/// Where a node is drawn, on which its matrix and its pose must agree.
#[track_caller]
pub fn drawn(frame: &Frame<'_>, node: NodeId) -> [f64; 3] {
    let (pose, matrix) = (frame.pose(node).unwrap(), frame.matrix(node).unwrap());
    assert!(gap(&matrix, &pose.matrix(frame.origin())) < 2e-4, "{matrix:?} is not {pose:?}");
    pose.position()
}

#[track_caller]
pub fn assert_near(found: [f64; 3], expected: [f64; 3]) {
    assert!(distance(found, expected) < 1e-9, "{found:?} is not {expected:?}");
}

#[track_caller]
pub fn assert_at(frame: &Frame<'_>, node: NodeId, expected: [f64; 3]) {
    assert_near(drawn(frame, node), expected);
}

/// Leaves the origin along +X at a metre a step.
pub fn runner() -> Node<((), Motion)> {
    Node::unnamed().launched().with(Motion::linear([10.0, 0.0, 0.0]))
}
