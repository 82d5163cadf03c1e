use crate::*;
use evenstep::{Follow, Motion, Node, Priority, Random, Rate, Recorder, Recording, Remote, Snapshot, StateHash};
use evenstep_rapier::rapier::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder, Vector};
use evenstep_rapier::{Body, Physics, PhysicsSystem};
use ggrs::GgrsRequest;
use proptest::prelude::*;
use std::time::Duration;

fn every_rig() -> Sim {
    Scenario::from_text("every-rig.toml", include_str!("../../examples/every-rig.toml"), "").unwrap().build().unwrap().0
}

/// Steps on, with spawns, despawns and teleports that depend on the seed and on the ids that come.
fn churn(sim: &mut Sim, seed: u64, steps: u64) -> Vec<StateHash> {
    let mut random = Random::new(seed);
    let step = |_| {
        let nodes: Vec<_> = sim.nodes().collect();
        let node = nodes[random.below(nodes.len())];
        let far = [random.between(-9.0..9.0); 3];
        match random.below(12) {
            0 => _ = sim.spawn(Node::unnamed().under(node).with(Motion::linear(far))).unwrap(),
            1 => _ = sim.spawn(Node::new("rig").with(Follow::behind(node, 2.0).spring(1.0))).unwrap(),
            2 if nodes.len() > 9 => sim.despawn(node).unwrap(),
            3 if nodes.len() > 9 => sim.despawn_lingering(node).unwrap(),
            4 | 5 => sim.teleport(node, far).unwrap(),
            _ => {}
        }
        sim.step();
        sim.hash().unwrap()
    };
    (0..steps).map(step).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: proptest::test_runner::RngSeed::Fixed(6),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_snapshot_of_every_rig_repeats_the_run_and_a_nudge_does_not(at in 0..280u64, seed: u64) {
        let mut sim = every_rig();
        (0..at).for_each(|_| sim.step());
        churn(&mut sim, !seed, 8);
        let (snapshot, first) = (sim.snapshot(), churn(&mut sim, seed, 30));
        sim.restore(&snapshot).unwrap();
        prop_assert_eq!(&churn(&mut sim, seed, 30), &first);
        sim.roll_back(&snapshot).unwrap();
        prop_assert_eq!(&churn(&mut sim, seed, 30), &first);
        let mut other = every_rig();
        let loaded = other.load_snapshot(&snapshot.to_bytes().unwrap()).unwrap();
        other.restore(&loaded).unwrap();
        prop_assert_eq!(&churn(&mut other, seed, 30), &first);
        other.restore(&loaded).unwrap();
        other.nodes().collect::<Vec<_>>().into_iter().for_each(|node| other.nudge(node).unwrap());
        prop_assert_ne!(&churn(&mut other, seed, 30), &first);
    }
}

struct Net;

impl ggrs::Config for Net {
    type Input = Controls;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = Snapshot;
    type Address = ();
}

/// The lap's last hash and its count of rollbacks. With `flaw`, repeated steps go differently.
fn sync_test(flaw: bool) -> Result<(StateHash, u32), ggrs::GgrsError> {
    let (mut sim, script) = Scenario::open("lap").unwrap().build().unwrap();
    let builder = ggrs::SessionBuilder::<Net>::new().with_num_players(1)?;
    let (mut session, mut rollbacks) = (builder.with_check_distance(7).start_synctest_session()?, 0);
    for step in 1..=1100 {
        session.add_local_input(0, script.at(step))?;
        for request in session.advance_frame()? {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    cell.save(frame, Some(sim.snapshot()), Some(sim.hash().unwrap().to_bits().into()));
                }
                GgrsRequest::LoadGameState { cell, .. } => {
                    sim.roll_back(&cell.data().unwrap()).unwrap();
                    rollbacks += 1;
                    if flaw {
                        let kart = id(&sim, "kart");
                        sim.nudge(kart).unwrap();
                    }
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    *sim.input_mut() = inputs[0].0;
                    sim.step();
                }
            }
        }
        assert_eq!(sim.draw().errors().first(), None);
    }
    Ok((sim.hash().unwrap(), rollbacks))
}

#[test]
fn the_lap_passes_ggrs_sync_test_at_distance_7_and_a_nudge_does_not() {
    let mut straight = Scenario::open("lap").unwrap().build().unwrap();
    (0..1100).for_each(|_| step(&mut straight));
    let (hash, rollbacks) = sync_test(false).unwrap();
    assert_eq!(hash, straight.0.hash().unwrap());
    assert!(rollbacks > 1090);
    assert!(matches!(sync_test(true), Err(ggrs::GgrsError::MismatchedChecksum { .. })));
}

#[test]
fn server_poses_of_the_lap_are_seldom_held_and_under_200_ms_late() {
    let (mut server, script) = Scenario::open("lap").unwrap().build().unwrap();
    let (kart, mut cuts, mut sent) = (id(&server, "kart"), 0, Vec::new());
    while server.time() < 21.9 {
        // Two and a half steps, so the pose that is sent is a drawn one.
        server.begin_frame(Duration::from_millis(50));
        while server.take_due_step() {
            *server.input_mut() = script.at(server.steps() + 1);
            server.step();
        }
        let (time, frame) = (server.shown_time(), server.draw());
        cuts += u32::from(frame.is_cut(kart));
        sent.push((time, frame.pose(kart).unwrap().to_frame_dependent_transform(), cuts));
    }
    let play = |seed, remote: Remote| {
        let (mut random, mut client) = (Random::new(seed), Simulation::new(Rate::hz(50).unwrap()));
        let ghost = client.spawn(Node::unnamed().with(remote)).unwrap();
        let mut arrival = |time: f64| (random.unit() >= 0.05).then(|| time + 0.04 + random.between(-0.03..0.03));
        let mut flying: Vec<_> = sent.iter().filter_map(|&pose| Some((arrival(pose.0)?, pose))).collect();
        flying.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut held, mut frames, mut last) = (0, 0, [0.0; 3]);
        while client.time() < 21.8 {
            while let Some((_, (time, pose, cuts))) = flying.pop_if(|packet| packet.0 <= client.time()) {
                Remote::receive(&mut client, ghost, time, pose, cuts).unwrap();
            }
            let now = client.advance(Duration::from_secs(1) / 240).pose(ghost).unwrap().position();
            if client.time() > 0.5 {
                (held, frames) = (held + u32::from(now == last), frames + 1);
            }
            last = now;
        }
        (f64::from(held) / f64::from(frames), client.get::<Remote>(ghost).unwrap().delay())
    };
    for seed in 0..6 {
        let (held, delay) = play(seed, Remote::new());
        println!("seed {seed}: {held:.4} of frames held, delay {delay:.3} s");
        assert!(held < 0.01 && delay < 0.2);
    }
    assert!(play(0, Remote::new().max_delay(0.03)).0 > 0.01);
}

/// Balls that drift along x at 1 m/s. The world is inserted last.
fn drifting(names: &[&str]) -> Sim {
    let (mut sim, mut world) = (Sim::with_input(Rate::hz(64).unwrap(), 0), PhysicsWorld::new());
    world.gravity = Vector::ZERO;
    sim.add_system(PhysicsSystem).unwrap();
    for (y, &name) in (0..).zip(names) {
        let (ball, _) = world.insert(RigidBodyBuilder::dynamic().linvel(Vector::X), ColliderBuilder::ball(0.25));
        sim.spawn(Node::new(name).at([0.0, f64::from(y), 0.0]).with(Body::new(ball))).unwrap();
    }
    sim.insert_resource(Physics::new(world)).unwrap();
    sim
}

#[test]
fn a_world_that_is_inserted_after_its_nodes_loses_the_body_of_one_despawned_at_once() {
    let mut sim = drifting(&["a", "b"]);
    sim.despawn(id(&sim, "a")).unwrap();
    sim.step();
    assert_eq!(sim.resource::<Physics>().unwrap().world().bodies.len(), 1);
}

#[test]
fn a_difference_in_a_bodys_velocity_is_named_by_its_node() {
    let [a, b] = [1.0, 1f64.next_up()].map(|speed| {
        let (mut sim, out) = (drifting(&["a", "b"]), file(""));
        let handle = sim.get::<Body>(id(&sim, "b")).unwrap().handle();
        sim.on_step(Priority::FORCES, move |step| {
            let speed = if step.number() < 65 { 1.0 } else { speed };
            step.resource_mut::<Physics>().unwrap().world_mut().bodies[handle].set_linvel(Vector::X * speed, true);
            Ok(())
        });
        sim.record(Recorder::new(out.reopen().unwrap())).unwrap();
        (0..70).for_each(|_| sim.step());
        sim.finish_recording().unwrap();
        Recording::open(out.reopen().unwrap()).unwrap()
    });
    let said = a.diff(b).unwrap().to_string();
    assert!(said.contains("step 65, node \"b\", field body.velocity[0]: 1.0 against 1.0000000000000002"), "{said}");
}

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/scenario/fixtures");

/// The game that `rigs-1.snapshot` is of.
fn stored_rigs() -> Sim {
    Scenario::from_text("rigs-1.toml", include_str!("fixtures/rigs-1.toml"), "").unwrap().build().unwrap().0
}

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{FIXTURES}/{name}")).unwrap()
}

#[test]
fn a_snapshot_of_format_1_restores_its_bodies() {
    let mut sim = drifting(&["a"]);
    let snapshot = sim.load_snapshot(&fixture("physics-1.snapshot")).unwrap();
    sim.restore(&snapshot).unwrap();
    (0..64).for_each(|_| sim.step());
    assert_near(position(&sim, "a"), [2, 0, 0], "a second after the snapshot's one");
}

#[test]
fn a_snapshot_of_format_1_restores_every_rig_in_mid_move() {
    let (mut restored, mut straight) = (stored_rigs(), stored_rigs());
    let snapshot = restored.load_snapshot(&fixture("rigs-1.snapshot")).unwrap();
    restored.restore(&snapshot).unwrap();
    (0..20).for_each(|_| restored.step());
    (0..120).for_each(|_| straight.step());
    assert_eq!(restored.hash(), straight.hash());
}

#[test]
#[ignore = "writes fixtures: give them the number of a new format, and keep the old ones"]
fn make_fixtures() {
    for (name, mut sim, steps) in [("physics", drifting(&["a"]), 64), ("rigs", stored_rigs(), 100)] {
        (0..steps).for_each(|_| sim.step());
        if let Ok(mut file) = std::fs::File::create_new(format!("{FIXTURES}/{name}-1.snapshot")) {
            std::io::Write::write_all(&mut file, &sim.snapshot().to_bytes().unwrap()).unwrap();
        }
    }
}
