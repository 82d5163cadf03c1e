//! Matrices as a renderer takes them: by columns, and only where they have changed.

use crate::support::*;
use evenstep::*;

const UNWRITTEN: [[f32; 4]; 4] = [[7.0; 4]; 4];

#[test]
fn columns_are_the_axes_and_then_the_position() {
    for level in SimdLevel::available() {
        let mut sim = simulation();
        sim.poses_mut().set_simd_level(level);
        // A third of a turn about (1, 1, 1), which takes X to Y, Y to Z and Z to X.
        sim.spawn(Node::unnamed().at([5.0, 6.0, 7.0]).rotated([0.5; 4]).scaled([2.0, 3.0, 4.0])).unwrap();
        let mut out = [UNWRITTEN; 2];
        sim.draw().write_columns(&mut out).unwrap();
        let expected = [[0.0, 2.0, 0.0, 0.0], [0.0, 0.0, 3.0, 0.0], [4.0, 0.0, 0.0, 0.0], [5.0, 6.0, 7.0, 1.0]];
        assert_eq!(out, [expected, UNWRITTEN]);
    }
}

#[test]
fn only_the_ranges_that_have_changed_are_written() {
    let mut sim = simulation();
    let nodes: Vec<_> = (0..100).map(|_| sim.spawn(Node::unnamed()).unwrap()).collect();
    assert_eq!(Vec::from_iter(sim.draw().changed_ranges()), vec![0..100; 1]);
    run(&mut sim, 500);
    assert_eq!(sim.draw().changed_ranges().count(), 0);

    for mover in [20, 40, 99] {
        sim.attach(nodes[mover], Motion::linear([10.0, 0.0, 0.0])).unwrap();
    }
    let (frame, mut out) = (run(&mut sim, 150), [UNWRITTEN; 100]);
    assert_eq!(Vec::from_iter(frame.changed_ranges()), [16..48, 96..100]);
    frame.write_changed_columns(&mut out).unwrap();
    assert_eq!((out[15], out[20][3], out[48]), (UNWRITTEN, [0.5, 0.0, 0.0, 1.0], UNWRITTEN));

    sim.despawn(nodes[70]).unwrap();
    sim.draw().write_changed_columns(&mut out).unwrap();
    assert_eq!(out[70], Matrix::default().to_columns());
}

#[test]
fn a_buffer_that_is_too_short_is_refused_and_left_alone() {
    let mut sim = simulation();
    (0..3).for_each(|_| _ = sim.spawn(runner()));
    let (frame, mut out) = (sim.draw(), [UNWRITTEN; 2]);
    for outcome in [frame.write_columns(&mut out), frame.write_changed_columns(&mut out)] {
        assert!(outcome.unwrap_err().to_string().contains("the buffer for the columns"));
    }
    assert_eq!(out, [UNWRITTEN; 2]);
}
