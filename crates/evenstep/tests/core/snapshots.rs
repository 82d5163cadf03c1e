use crate::*;
use evenstep::{
    Component, Error, Follow, FollowPath, KinematicSystem, Motion, MoveTo, Node, Priority, Spline, StateHash,
    Trajectory, Transform,
};

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
struct Fuse(u32);

impl Component for Fuse {
    const NAME: &'static str = "fuse";
}

/// Spawns and despawns at random, noting each id, and changes its rate.
fn rules(seed: u64) -> Simulation {
    let mut sim = Simulation::with_input(hz(50), seed);
    sim.reserve_local(2).unwrap();
    sim.register::<Fuse>().unwrap();
    sim.register_resource::<Log>().unwrap();
    sim.on_step(Priority::EVENTS, |step| {
        let (speed, fuse, rate) = (step.random().unit(), step.random().below(6), 30 + step.random().below(3));
        step.set_rate(hz(rate as u32));
        let shell = step.spawn(Node::unnamed().with(Motion::spin([speed, -0.0, 1.0])).with(Fuse(fuse as u32)))?;
        note(step, shell.to_bits() as f64)?;
        step.for_each::<Fuse>(|scene, node| match scene.get::<Fuse>(node).unwrap().0 {
            0 if node.index() % 2 == 0 => scene.despawn(node),
            0 => scene.despawn_lingering(node),
            left => scene.attach(node, Fuse(left - 1)).and(scene.warp(node, Transform::at([1.0; 3]))),
        })
    });
    sim
}

fn game(seed: u64) -> Simulation {
    let mut sim = rules(seed);
    let path = Spline::looped([[0.0; 3], [5.0, 0.0, 0.0], [0.0, 1.0, 5.0]]).unwrap();
    let flight = Trajectory::new([(0.0, Transform::IDENTITY), (9.0, Transform::at([9.0; 3]))]).unwrap();
    let kart = sim.spawn(Node::new("kart").with(FollowPath::new(path, 3.0).facing_forward())).unwrap();
    sim.spawn(Node::new("long ".repeat(1000)).under(kart).with(flight)).unwrap();
    sim.spawn(Node::new("lift").with(MoveTo::new([1.0; 3], 1.0))).unwrap();
    sim.spawn(Node::new("chase").with(Follow::behind(kart, 6.0).spring(2.0))).unwrap();
    run(&mut sim, 20);
    sim
}

fn hashes(sim: &mut Simulation) -> Vec<StateHash> {
    let each = |_| {
        let hash = sim.hash().unwrap();
        sim.step();
        assert_eq!(sim.draw().errors(), []);
        hash
    };
    (0..30).map(each).collect()
}

#[test]
fn a_restore_repeats_the_run_and_its_ids_across_despawns() {
    let mut sim = game(1);
    let (snapshot, kart) = (sim.snapshot(), sim.find("kart").unwrap());
    let (first, ids) = (hashes(&mut sim), notes(&sim).to_vec());
    sim.despawn(kart).unwrap();
    sim.restore(&snapshot.clone()).unwrap();
    assert_eq!((sim.steps(), sim.name(kart)), (20, Some("kart")));
    assert_eq!((hashes(&mut sim), notes(&sim)), (first.clone(), &ids[..]));

    sim.restore(&snapshot).unwrap();
    sim.nudge(kart).unwrap();
    assert_ne!(hashes(&mut sim), first);
}

#[test]
fn bytes_repeat_the_run_in_a_simulation_that_never_saw_it() {
    for seed in 0..4 {
        let (mut sim, mut other) = (game(seed), rules(99));
        let bytes = sim.snapshot().to_bytes().unwrap();
        other.restore(&other.load_snapshot(&bytes).unwrap()).unwrap();
        assert_eq!(other.snapshot().to_bytes().unwrap(), bytes);
        let expected = hashes(&mut sim);
        assert_eq!(hashes(&mut other), expected);
        assert_ne!(hashes(&mut game(seed + 1)), expected);
    }
}

#[test]
fn a_reused_snapshot_keeps_nothing_of_what_it_held() {
    let (mut sim, mut plain) = (game(1), at_hz(50));
    plain.spawn(Node::unnamed()).unwrap();
    let mut snapshot = sim.snapshot();
    plain.snapshot_into(&mut snapshot);
    assert_ne!(sim.hash(), plain.hash());
    sim.restore(&snapshot).unwrap();
    assert_eq!(sim.hash(), plain.hash());
    assert!(sim.resource::<Log>().is_none() && sim.iter::<Fuse>().next().is_none());
}

#[test]
fn a_reused_snapshot_does_not_remember_a_disposal() {
    let [(mut first, gone), (mut second, kept)] = [(); 2].map(|()| {
        let mut sim = at_hz(50);
        let (system, node) = (KinematicSystem::new(&mut sim), sim.spawn(Node::unnamed()).unwrap());
        system.track(&mut sim, node).unwrap();
        (sim, system)
    });
    let id = first.add_system(gone).unwrap();
    first.remove_system(id).unwrap();
    let mut snapshot = first.snapshot();
    second.snapshot_into(&mut snapshot);
    second.restore(&snapshot).unwrap();
    assert_eq!((kept.is_disposed(&second), kept.len(&second)), (false, 1));
}

#[test]
fn a_system_made_after_a_snapshot_leaves_no_trace_in_the_restored_hash() {
    let mut sim = game(1);
    let (snapshot, hash, kart) = (sim.snapshot(), sim.hash(), sim.find("kart").unwrap());
    KinematicSystem::new(&mut sim).track(&mut sim, kart).unwrap();
    assert_ne!(sim.hash(), hash);
    sim.restore(&snapshot).unwrap();
    assert_eq!(sim.hash(), hash);
}

#[test]
fn loading_names_a_type_that_is_not_registered() {
    let (bytes, mut bare) = (game(1).snapshot().to_bytes().unwrap(), at_hz(50));
    assert!(bare.load_snapshot(&bytes).unwrap_err().to_string().contains("\"fuse\""));
    bare.register::<Fuse>().unwrap();
    assert!(bare.load_snapshot(&bytes).unwrap_err().to_string().contains("\"log\""));
}

#[test]
fn every_truncation_and_bit_flip_is_an_error() {
    let sim = game(1);
    let mut bytes = sim.snapshot().to_bytes().unwrap();
    for at in 0..bytes.len() {
        assert!(sim.load_snapshot(&bytes[..at]).is_err());
        for bit in 0..8 {
            bytes[at] ^= 1 << bit;
            assert!(sim.load_snapshot(&bytes).is_err(), "byte {at}, bit {bit}");
            bytes[at] ^= 1 << bit;
        }
    }
    assert!(sim.load_snapshot(&bytes).is_ok());
}

#[test]
fn a_local_node_stays_out_of_the_hash_and_of_later_ids() {
    let expected = hashes(&mut game(1));
    let with_camera = |camera: Node| {
        let mut sim = game(1);
        let kart = sim.find("kart").unwrap();
        sim.spawn(camera.under(kart).with(Motion::linear([1.0; 3]))).unwrap();
        hashes(&mut sim)
    };
    assert_eq!(with_camera(Node::new("camera").local()), expected);
    assert_ne!(with_camera(Node::new("camera")), expected);
}

#[test]
fn a_waiting_warp_keeps_local_nodes_out_of_the_hash() {
    let hash = |shared: &[&str], locals: usize| {
        let mut sim = game(1);
        let mut nodes: Vec<_> = shared.iter().map(|name| sim.find(name).unwrap()).collect();
        nodes.extend((0..locals).map(|_| sim.spawn(Node::unnamed().local()).unwrap()));
        step_late(&mut sim, move |step| step.warp_many(&nodes, Transform::at([1.0; 3])));
        sim.hash()
    };
    assert_eq!(hash(&["kart"], 0), hash(&["kart"], 2));
    assert_eq!(hash(&[], 0), hash(&[], 2));
    assert_ne!(hash(&[], 0), hash(&["kart"], 0));
}

#[test]
fn a_restore_leaves_local_nodes_as_they_are() {
    let mut sim = game(1);
    let gone = sim.spawn(Node::new("gone").local()).unwrap();
    let (snapshot, count) = (sim.snapshot(), sim.len());
    let loaded = sim.load_snapshot(&snapshot.to_bytes().unwrap()).unwrap();
    let later = sim.spawn(Node::unnamed().at([0.0, 7.0, 0.0])).unwrap();
    let camera = sim.spawn(Node::new("camera").local().under(later).with(Motion::linear([1.0, 0.0, 0.0]))).unwrap();
    sim.despawn(gone).unwrap();
    for snapshot in [snapshot, loaded] {
        let before = position(&sim, camera);
        sim.restore(&snapshot).unwrap();
        assert_eq!((sim.len(), sim.find("gone"), sim.find("camera")), (count, None, Some(camera)));
        assert_eq!((sim.parent(camera), position(&sim, camera)), (None, before));
        sim.step();
        assert!(position(&sim, camera)[0] > before[0]);
    }
}

#[test]
fn a_shared_node_may_not_depend_on_a_local_one() {
    let mut sim = game(1);
    let (kart, camera) = (sim.find("kart").unwrap(), sim.spawn(Node::unnamed().local()).unwrap());
    let outcomes = [
        sim.spawn(Node::unnamed().under(camera)).map(drop),
        sim.reparent(kart, Some(camera)),
        sim.attach(kart, Follow::new(camera)),
    ];
    assert!(outcomes.iter().all(|outcome| matches!(outcome, Err(Error::DependsOnLocal(_)))), "{outcomes:?}");
    assert_eq!(at_hz(50).spawn(Node::unnamed().local()), Err(Error::NoLocalRoom));
}
