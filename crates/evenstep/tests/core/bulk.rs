use crate::*;
use evenstep::{Authority, Node, Random, Transform};

type Pose = (NodeId, [f64; 3], [f64; 4]);

/// A scene, and a pose for each node in order, but for a few that are spoilt in every way that there is.
fn spoilt(seed: u64) -> (Simulation, Vec<Pose>) {
    let (mut sim, mut random) = (at_hz(10), Random::new(seed));
    let mut pose = |sim: &mut Simulation| {
        let [position, turn] = [(); 2].map(|()| [(); 3].map(|()| random.between(-3.0..3.0)));
        (sim.spawn(Node::unnamed()).unwrap(), position, Transform::IDENTITY.turned(turn).rotation())
    };
    let mut poses: Vec<_> = (0..100).map(|_| pose(&mut sim)).collect();
    sim.step();
    for _ in 0..seed % 4 {
        let (at, other) = (random.below(poses.len()), random.below(poses.len()));
        match random.below(9) {
            0 => poses[at].1[other % 3] = [f64::NAN, f64::INFINITY][other % 2],
            1 => poses[at].2 = [0.0; 4],
            2 => poses[at].2 = poses[at].2.map(|part| part * (1.0 + 1e-16 * other as f64)),
            3 => poses[at].2[other % 4] = f64::NAN,
            4 => _ = sim.set_authority(poses[at].0, Authority::Physics),
            5 => _ = sim.despawn(poses[at].0).and_then(|()| sim.spawn(Node::unnamed())),
            6 => poses.swap(at, other),
            7 => poses[at].0 = poses[other].0,
            _ => _ = poses.remove(at),
        }
    }
    (sim, poses)
}

#[test]
fn a_bulk_write_is_the_same_as_single_ones() {
    for seed in 0..200 {
        let ((mut bulk, poses), (mut single, _)) = (spoilt(seed), spoilt(seed));
        let before = bulk.hash();
        let each = poses.iter().map(|&(node, position, rotation)| single.set_world_pose(node, position, rotation));
        let first_refusal = each.collect::<Vec<_>>().into_iter().collect();
        assert_eq!(bulk.write_all(poses.iter().copied()), first_refusal, "seed {seed}");
        assert_ne!(bulk.hash(), before);
        assert_eq!(bulk.hash(), single.hash(), "seed {seed}");
        let [bulk, single] = [bulk, single].map(|mut sim| sim.advance(ms(150)).matrices().to_vec());
        assert_eq!(bulk, single, "seed {seed}");
    }
}
