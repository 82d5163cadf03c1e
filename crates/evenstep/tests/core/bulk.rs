//! Every bulk write does what single writes do, with any instruction set.

use crate::*;
use evenstep::{Authority, ErrorKind, Node, NodeList, Random, Result, SimdLevel, Transform};

#[derive(Clone, Copy)]
struct Row {
    node: NodeId,
    position: [f64; 3],
    rotation: [f64; 4],
    scale: [f64; 3],
}

fn narrow<const N: usize>(parts: [f64; N]) -> [f32; N] {
    parts.map(|part| part as f32)
}

fn rounded<const N: usize>(parts: [f64; N]) -> [f64; N] {
    narrow(parts).map(f64::from)
}

/// A scene, and a row for each node in order, but for a few that are spoilt in every way that there is.
fn spoilt(seed: u64, level: SimdLevel) -> (Simulation, Vec<Row>) {
    let (mut sim, mut random) = (at_hz(10), Random::new(seed));
    sim.poses_mut().set_simd_level(level);
    let mut row = |sim: &mut Simulation| {
        let [position, turn, scale] = [(); 3].map(|()| [(); 3].map(|()| random.between(-3.0..3.0)));
        let rotation = Transform::IDENTITY.turned(turn).rotation();
        let rotation = if random.below(3) < seed as usize % 4 { rounded(rotation) } else { rotation };
        Row { node: sim.spawn(Node::unnamed()).unwrap(), position, rotation, scale }
    };
    let mut rows: Vec<_> = (0..100).map(|_| row(&mut sim)).collect();
    sim.step();
    for _ in 0..seed % 7 {
        let (at, other) = (random.below(rows.len()), random.below(rows.len()));
        let (node, bad) = (rows[at].node, [f64::NAN, f64::INFINITY][other % 2]);
        match random.below(14) {
            0 => rows[at].position[other % 3] = bad,
            1 => rows[at].rotation = [0.0; 4],
            2 => rows[at].rotation = rows[at].rotation.map(|part| part * (1.0 + 1e-16 * other as f64)),
            3 => rows[at].rotation[other % 4] = bad,
            4 => _ = sim.set_authority(node, Authority::Physics),
            5 => _ = sim.despawn(node).and_then(|()| sim.spawn(Node::unnamed())),
            6 => rows.swap(at, other),
            7 => rows[at].node = rows[other].node,
            8 => rows[at].scale[other % 3] = bad,
            9 => rows[at].rotation = rounded(rows[at].rotation.map(|part| part * (1.0 + 1e-7 * other as f64))),
            10 => rows[at].node = NodeId::from_bits(1 << 32 | 1 << 23).unwrap(),
            11 => step_late(&mut sim, move |step| step.teleport(node, [9.0; 3])),
            12 => rows.reverse(),
            _ => _ = rows.remove(at),
        }
    }
    (sim, rows)
}

/// A bulk write, whether it takes `f32`, and whether it takes scales.
type Way = (fn(&mut Scene, &[Row]) -> Result, bool, bool);

fn list(rows: &[Row]) -> NodeList {
    NodeList::new(rows.iter().map(|row| row.node))
}

fn column<T>(rows: &[Row], pick: fn(&Row) -> T) -> Vec<T> {
    rows.iter().map(pick).collect()
}

const WAYS: [Way; 8] = [
    (|scene, rows| scene.write_all(rows.iter().map(|r| (r.node, r.position, r.rotation))), false, false),
    (
        |scene, rows| scene.write_all_f32(rows.iter().map(|r| (r.node, narrow(r.position), narrow(r.rotation)))),
        true,
        false,
    ),
    (|scene, rows| scene.write_all_scaled(rows.iter().map(|r| (r.node, r.position, r.rotation, r.scale))), false, true),
    (
        |scene, rows| {
            scene.write_all_scaled(
                rows.iter().map(|r| (r.node, narrow(r.position), narrow(r.rotation), narrow(r.scale))),
            )
        },
        true,
        true,
    ),
    (
        |scene, rows| scene.write_slices(&mut list(rows), &column(rows, |r| r.position), &column(rows, |r| r.rotation)),
        false,
        false,
    ),
    (
        |scene, rows| {
            scene.write_slices(
                &mut list(rows),
                &column(rows, |r| narrow(r.position)),
                &column(rows, |r| narrow(r.rotation)),
            )
        },
        true,
        false,
    ),
    (
        |scene, rows| {
            let (positions, rotations) = (column(rows, |r| r.position), column(rows, |r| r.rotation));
            scene.write_slices_scaled(&mut list(rows), &positions, &rotations, &column(rows, |r| r.scale))
        },
        false,
        true,
    ),
    (
        |scene, rows| {
            let (positions, rotations) = (column(rows, |r| narrow(r.position)), column(rows, |r| narrow(r.rotation)));
            scene.write_slices_scaled(&mut list(rows), &positions, &rotations, &column(rows, |r| narrow(r.scale)))
        },
        true,
        true,
    ),
];

fn write_singly(scene: &mut Scene, rows: &[Row], (_, is_narrow, has_scale): Way) -> Result {
    let each = rows.iter().map(|&Row { node, mut position, mut rotation, mut scale }| {
        if is_narrow {
            (position, rotation, scale) = (rounded(position), rounded(rotation), rounded(scale));
        }
        if has_scale {
            scene.set_transform(node, Transform::at(position).with_rotation(rotation).with_scale(scale))
        } else {
            scene.set_world_pose(node, position, rotation)
        }
    });
    each.fold(Ok(()), Result::and)
}

#[test]
fn a_bulk_write_is_the_same_as_single_ones() {
    let (levels, mut refusals) = (SimdLevel::available(), 0);
    for seed in 0..280 {
        let (way, level) = (WAYS[seed as usize / 35], levels[seed as usize % 5 % levels.len()]);
        let ((mut bulk, rows), (mut single, _)) = (spoilt(seed, level), spoilt(seed, level));
        let (before, outcome) = (bulk.hash(), way.0(&mut bulk, &rows));
        assert_eq!(outcome, write_singly(&mut single, &rows, way), "seed {seed}");
        refusals += u32::from(outcome.is_err());
        assert_ne!(bulk.hash(), before);
        let [bulk, single] = [bulk, single].map(|mut sim| (sim.advance(ms(150)).matrices().to_vec(), sim.hash()));
        assert_eq!(bulk, single, "seed {seed}");
    }
    assert!((50..230).contains(&refusals), "{refusals}");
}

#[test]
fn one_bit_of_one_pose_in_a_bulk_write_shows_in_the_hash() {
    let level = SimdLevel::available()[0];
    let ((mut a, mut rows), (mut b, _)) = (spoilt(0, level), spoilt(0, level));
    WAYS[4].0(&mut a, &rows).unwrap();
    rows[37].position[1] = rows[37].position[1].next_up();
    WAYS[4].0(&mut b, &rows).unwrap();
    assert_ne!(a.hash(), b.hash());
}

#[test]
fn a_rotation_from_f32_becomes_a_unit_one_that_is_then_left_alone() {
    let (mut sim, rows) = spoilt(0, SimdLevel::available()[0]);
    for (row, number) in rows.into_iter().zip(0..) {
        let given = rounded(row.rotation.map(|part| part * (1.0 + 1e-7 * f64::from(number))));
        sim.set_rotation(row.node, given).unwrap();
        let (stored, length) = (rotation(&sim, row.node), distance(given, [0.0; 4]));
        assert!(distance(stored, given.map(|part| part / length)) < 1e-15, "{given:?} became {stored:?}");
        sim.set_rotation(row.node, stored).unwrap();
        assert_eq!(rotation(&sim, row.node), stored);
    }
}

#[test]
fn a_list_is_checked_again_after_anything_that_could_make_it_wrong() {
    fn flock() -> (Simulation, Vec<NodeId>) {
        let mut sim = at_hz(10);
        let nodes = (0..32).map(|_| sim.spawn(Node::unnamed()).unwrap()).collect();
        (sim, nodes)
    }
    let write = |scene: &mut Scene, list: &mut NodeList| {
        scene.write_slices(list, &[[1.0; 3]; 32], &[[0.0, 0.0, 0.0, 1.0]; 32]).map_err(|error| error.kind())
    };
    let (mut sim, nodes) = flock();
    let (mut list, owned) = (NodeList::new(nodes.clone()), sim.snapshot());
    assert_eq!((write(&mut sim, &mut list), list.nodes()), (Ok(()), &nodes[..]));

    sim.set_authority(nodes[5], Authority::Physics).unwrap();
    assert_eq!(write(&mut sim, &mut list), Err(ErrorKind::Conflict));
    let handed_over = sim.snapshot();
    sim.restore(&owned).unwrap();
    assert_eq!(write(&mut sim, &mut list), Ok(()));
    sim.step_with(|step| {
        assert_eq!(step.acting_as(Authority::Physics, |step| write(step, &mut list)), Err(ErrorKind::Conflict));
        Ok(())
    });
    assert_eq!(write(&mut sim, &mut list), Ok(()));
    sim.restore(&handed_over).unwrap();
    assert_eq!(write(&mut sim, &mut list), Err(ErrorKind::Conflict));

    let (mut sim, _) = flock();
    assert_eq!(write(&mut sim, &mut list), Ok(()));
    assert_eq!(write(&mut Scene::new(), &mut list), Err(ErrorKind::StaleNode));
    assert_eq!(write(&mut sim, &mut list), Ok(()));
    sim.despawn(nodes[20]).unwrap();
    let newcomer = sim.spawn(Node::unnamed()).unwrap();
    assert_eq!((write(&mut sim, &mut list), position(&sim, newcomer)), (Err(ErrorKind::StaleNode), [0.0; 3]));
}

#[test]
fn slices_of_another_length_than_the_list_are_refused_whole() {
    let (mut sim, rows) = spoilt(0, SimdLevel::available()[0]);
    let (list, before) = (&mut list(&rows[..2]), sim.hash());
    let (vectors, rotations) = ([[1.0; 3]; 3], [[0.0, 0.0, 0.0, 1.0]; 3]);
    for (name, [a, b, c]) in [("positions", [1, 2, 2]), ("rotations", [2, 3, 2]), ("scales", [2, 2, 0])] {
        let error = sim.write_slices_scaled(list, &vectors[..a], &rotations[..b], &vectors[..c]).unwrap_err();
        assert!(error.to_string().contains(name), "{error}");
    }
    assert_eq!(sim.hash(), before);
}

#[test]
fn a_deep_node_that_has_been_read_follows_a_bulk_write() {
    let mut sim = at_hz(10);
    let mut nodes = vec![sim.spawn(Node::unnamed()).unwrap()];
    for parent in 0..63 {
        nodes.push(sim.spawn(Node::unnamed().under(nodes[parent])).unwrap());
    }
    assert_eq!(position(&sim, nodes[63]), [0.0; 3]);
    sim.write_all(nodes.iter().map(|&node| (node, [1.0, 0.0, 0.0], about_y(0.0)))).unwrap();
    assert_eq!(position(&sim, nodes[63]), [64.0, 0.0, 0.0]);
}
