//! The layout and the precision of the matrices.

use crate::support::*;
use evenstep::*;
use glam::{DMat3, DQuat, DVec3};
use std::f64::consts::{FRAC_PI_2, PI};

#[test]
fn a_matrix_is_three_rows_of_scale_then_rotation_then_translation() {
    let mut sim = simulation();
    let node = Node::unnamed().at([5.0, 6.0, 7.0]).rotated(about_z(FRAC_PI_2)).scaled([2.0, 3.0, 4.0]);
    let node = sim.spawn(node).unwrap();
    let expected = Matrix { rows: [[0.0, -3.0, 0.0, 5.0], [2.0, 0.0, 0.0, 6.0], [0.0, 0.0, 4.0, 7.0]] };
    assert!(gap(&sim.draw().matrices()[node.index()], &expected) < 1e-6);
    assert_eq!(expected.to_columns()[1], [-3.0, 0.0, 0.0, 0.0]);
    assert_eq!(expected.to_columns()[3], [5.0, 6.0, 7.0, 1.0]);
}

#[test]
fn the_view_puts_what_is_ahead_along_minus_z_whatever_the_cameras_scale() {
    let mut sim = simulation();
    let facing_minus_x = DQuat::from_rotation_y(FRAC_PI_2).to_array();
    let camera =
        sim.spawn(Node::unnamed().at([10.0, 1.0, 0.0]).rotated(facing_minus_x).scaled([2.0, 3.0, 4.0])).unwrap();
    let seen = sim.draw().view(camera).unwrap().transform_point([4.0, 3.0, -1.0]);
    assert!(distance(seen.map(f64::from), [1.0, 2.0, -6.0]) < 1e-5, "{seen:?}");
}

#[test]
fn write_matrices_keeps_the_order_zeroes_stale_nodes_and_refuses_a_short_buffer() {
    let mut sim = simulation();
    let [a, gone, b] = [1.0, 2.0, 3.0].map(|x| sim.spawn(Node::unnamed().at([x; 3])).unwrap());
    sim.despawn(gone).unwrap();
    let (frame, mut out) = (sim.draw(), [Matrix { rows: [[9.0; 4]; 3] }; 4]);
    frame.write_matrices(&[b, gone, a], &mut out).unwrap();
    assert_eq!(out.map(|matrix| matrix.translation()[0]), [3.0, 0.0, 1.0, 9.0]);
    assert!(frame.write_matrices(&[a, b], &mut out[..1]).is_err());
}

#[test]
fn rotations_are_within_a_microradian_at_any_angle_on_every_level() {
    let mut sim = simulation();
    let turns: Vec<_> = (0..320)
        .map(|n| {
            let wobble = |rate: f64| libm::sin(rate * f64::from(n) + 1.0);
            let start = DQuat::from_scaled_axis(3.0 * DVec3::new(wobble(1.1), wobble(2.3), wobble(3.7)));
            let angle = if n < 20 { libm::pow(0.3, n.into()) } else { (PI - 1e-5) * f64::from(n - 20) / 299.0 };
            let node = sim.spawn(Node::unnamed().rotated(start.to_array()).launched()).unwrap();
            (node, start, angle * DVec3::new(wobble(4.1), wobble(5.3), wobble(6.7)).normalize())
        })
        .collect();
    for &(node, start, turn) in &turns {
        let side = if node.index() % 2 == 0 { 1.0 } else { -1.0 };
        sim.set_rotation(node, (DQuat::from_scaled_axis(turn) * start * side).to_array()).unwrap();
    }
    sim.step();
    for level in SimdLevel::available() {
        sim.poses_mut().set_simd_level(level);
        for alpha in (0..=16).map(|part| f64::from(part) / 16.0) {
            let frame = sim.poses_mut().draw_captured(alpha);
            for &(node, start, turn) in &turns {
                let rows = frame.matrices()[node.index()].rows.map(|row| [row[0], row[1], row[2]].map(f64::from));
                let exact = DMat3::from_quat(DQuat::from_scaled_axis(turn * alpha) * start);
                // The skew part of what is left over is the sine of the angle that it is off by.
                let off = exact * DMat3::from_cols_array_2d(&rows);
                let skew = off - off.transpose();
                let error = DVec3::new(skew.x_axis.y, skew.y_axis.z, skew.z_axis.x).length() / 2.0;
                assert!(error < 1e-6 && off.abs_diff_eq(DMat3::IDENTITY, 3e-6), "{}: {error} at {turn}", level.name());
            }
        }
    }
}

/// The largest error, in metres, of a node about 2 m from the camera, at the end of a chain of offsets.
fn error_in_view(offsets: [f64; 3], over: Option<Override>, level: SimdLevel, floating: bool) -> f64 {
    let (mut sim, mut parent) = (simulation(), None);
    sim.poses_mut().set_simd_level(level);
    let chain = offsets.map(|offset| {
        // Each link is in a block of its own.
        (0..16).for_each(|_| _ = sim.spawn(Node::unnamed()));
        let node = Node::unnamed().at([offset, 0.3 * offset, 0.0]).rotated(about_z(0.7));
        let node = node.with(Motion::linear([31.0, 7.0, 0.0]).with_angular_velocity([0.0, 0.0, 1e-5]));
        *parent.insert(sim.spawn(if let Some(parent) = parent { node.under(parent) } else { node }).unwrap())
    });
    sim.poses_mut().set_override(chain[1], over).unwrap();
    let camera = sim.spawn(Node::unnamed().under(chain[2]).at([0.0, 0.0, 2.0]).with(Motion::spin([0.1; 3]))).unwrap();
    let node = sim.spawn(Node::unnamed().under(chain[2]).with(Motion::linear([0.1; 3]))).unwrap();
    let eye = sim.draw().pose(camera).unwrap().position();
    // A camera outside the chain shares none of its rounding.
    let outsider = sim.spawn(Node::unnamed().at(eye).with(Motion::linear([20.0, 20.0, 0.0]))).unwrap();
    sim.keep_origin_near(floating.then_some(camera)).unwrap();
    let error = |frame: Frame<'_>, camera: NodeId| {
        let (eye, pose) = (frame.pose(camera).unwrap(), frame.pose(node).unwrap());
        let exact =
            DQuat::from_array(eye.rotation()).inverse() * (DVec3::from(pose.position()) - DVec3::from(eye.position()));
        let seen = frame.view(camera).unwrap().transform_point(frame.matrix(node).unwrap().translation());
        distance(seen.map(f64::from), exact.to_array())
    };
    let mut worst = |_| {
        let frame = sim.advance(ms(37));
        error(frame, camera).max(error(frame, outsider))
    };
    (0..60).map(&mut worst).fold(0.0, f64::max)
}

#[test]
fn at_10_000_km_a_node_near_the_camera_is_within_a_tenth_of_a_millimetre() {
    for level in SimdLevel::available() {
        for offsets in [[1e7, 0.0, 0.0], [0.0, 1e7, 0.0], [0.0, 0.0, 1e7], [1e7, -1e7, 1e7]] {
            let error = error_in_view(offsets, None, level, true);
            assert!(error < 1e-4, "{}: {error} m with {offsets:?}", level.name());
        }
    }
}

#[test]
fn a_far_override_is_as_precise_as_a_far_transform() {
    for over in [Override::new().x(1e7), Override::new().offset([1e7; 3])] {
        let error = error_in_view([0.0; 3], Some(over), SimdLevel::available()[0], true);
        assert!(error < 1e-4, "{error} m with {over:?}");
    }
}

#[test]
fn a_far_correction_is_as_precise_as_a_far_transform() {
    let mut sim = simulation();
    let [node, parent] = [0.3, 1e7].map(|x| sim.spawn(Node::unnamed().at([x, 0.0, 0.0])).unwrap());
    run(&mut sim, 150);
    sim.reparent(node, Some(parent)).unwrap();
    sim.correct(node, [0.0; 3], UNTURNED).unwrap();
    assert!((sim.draw().matrices()[node.index()].translation()[0] - 0.3).abs() < 1e-4);
}

#[test]
fn a_far_node_is_precise_under_ancestors_that_have_long_been_still() {
    let mut sim = simulation();
    let root = sim.spawn(Node::unnamed().at([1e7 + 0.3, 0.0, 0.0])).unwrap();
    let neighbour = (0..16).map(|_| sim.spawn(Node::unnamed()).unwrap()).last().unwrap();
    let parent = sim.spawn(Node::unnamed().under(root)).unwrap();
    // This puts the parent's block in double precision before the root's.
    sim.spawn(Node::unnamed().under(neighbour).at([1e7; 3])).unwrap();
    (0..16).for_each(|_| _ = sim.spawn(Node::unnamed()));
    run(&mut sim, 1000);
    let node = sim.spawn(Node::unnamed().under(parent).at([-1e7, 0.0, 0.0])).unwrap();
    assert!((sim.draw().matrices()[node.index()].translation()[0] - 0.3).abs() < 1e-4);
}

#[test]
fn at_10_000_km_the_origin_must_be_near_the_camera() {
    assert!(error_in_view([1e7, 0.0, 0.0], None, SimdLevel::available()[0], false) > 0.1);
}

#[test]
fn a_chain_100_000_deep_is_drawn() {
    let mut sim = simulation();
    let root = sim.spawn(runner()).unwrap();
    let tip =
        (0..100_000).fold(root, |parent, _| sim.spawn(Node::unnamed().under(parent).at([0.0, 0.001, 0.0])).unwrap());
    sim.step();
    assert_at(&sim.advance(ms(50)), tip, [0.5, 100.0, 0.0]);
}

#[cfg(feature = "rayon")]
#[test]
fn a_large_scene_is_drawn_whole_on_several_threads() {
    let mut sim = simulation();
    // Chains of 7 straddle blocks, and every ninth hangs from a node with a higher index.
    let (mut nodes, mut expected) = (Vec::new(), Vec::new());
    for n in 0..35_000 {
        let node = runner().at([0.0, f64::from(n % 5), 0.0]);
        let (node, above) =
            if n % 7 == 0 { (node, [0.0; 2]) } else { (node.under(nodes[n as usize - 1]), expected[n as usize - 1]) };
        nodes.push(sim.spawn(node).unwrap());
        expected.push([above[0] + 1.0, above[1] + f64::from(n % 5)]);
    }
    let anchor = sim.spawn(Node::unnamed()).unwrap();
    nodes.iter().step_by(63).for_each(|&node| sim.reparent(node, Some(anchor)).unwrap());
    sim.step();
    for (level, threads) in SimdLevel::available().into_iter().zip([3, 2, 5, 8]) {
        let (poses, alpha) = (sim.poses_mut(), 1.0 / threads as f64);
        poses.set_simd_level(level);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let matrices = pool.install(|| poses.draw_captured(alpha).matrices().to_vec());
        for (matrix, [x, y]) in matrices.iter().zip(&expected) {
            assert!(distance(matrix.translation().map(f64::from), [x * alpha, *y, 0.0]) < 1e-5, "{}", level.name());
        }
    }
}

/// The kernel has a shorter series for gentle turns, so both sides of its limit are tried.
#[test]
fn a_turn_of_any_size_is_drawn_within_a_millionth_of_a_radian() {
    for (level, hundredths) in SimdLevel::available().into_iter().flat_map(|level| (1..60).map(move |n| (level, n))) {
        let (mut sim, turn) = (simulation(), f64::from(hundredths) / 100.0);
        sim.poses_mut().set_simd_level(level);
        let node = sim.spawn(Node::unnamed().launched().with(Motion::spin([0.0, 0.0, 10.0 * turn]))).unwrap();
        (0..5).for_each(|_| sim.step());
        for alpha in [0.0, 0.2, 0.5, 0.9, 1.0] {
            let ([x, y, _], angle) = (sim.draw_at(alpha).matrix(node).unwrap().rows, (4.0 + alpha) * turn);
            let off = libm::hypot(f64::from(x[0]) - libm::cos(angle), f64::from(y[0]) - libm::sin(angle));
            assert!(off < 1e-6, "{turn} rad is {off} off at {alpha} with {}", level.name());
        }
    }
}

#[test]
fn a_matrix_and_a_pose_go_the_same_way_round_half_a_turn() {
    let mut sim = simulation();
    let facing = |degrees: u32| DQuat::from_rotation_y(f64::from(degrees).to_radians()).to_array();
    let nodes: Vec<_> = (0..360).map(|yaw| (yaw, sim.spawn(Node::unnamed().rotated(facing(yaw))).unwrap())).collect();
    sim.step();
    nodes.iter().for_each(|&(yaw, node)| sim.set_rotation(node, facing(yaw + 180)).unwrap());
    sim.step();
    let frame = sim.poses_mut().draw_captured(0.5);
    for (yaw, node) in nodes {
        let wanted = (DQuat::from_array(facing(yaw + 90)) * DVec3::X).to_array();
        let by_pose = (DQuat::from_array(frame.pose(node).unwrap().rotation()) * DVec3::X).to_array();
        let by_matrix = frame.matrix(node).unwrap().transform_point([1.0, 0.0, 0.0]).map(f64::from);
        assert!(distance(by_pose, by_matrix) < 1e-5, "from {yaw} degrees, {by_pose:?} and {by_matrix:?}");
        assert!(distance(by_pose, wanted) < 1e-9, "from {yaw} degrees, {by_pose:?} is not {wanted:?}");
    }
}
