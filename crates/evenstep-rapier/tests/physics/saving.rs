use crate::*;
use evenstep::{Resource, StateHash};
use evenstep_rapier::rapier::VERSION;

/// A car that hits a stack of boxes, one of which is despawned on the way.
fn crash() -> Simulation {
    let mut sim = simulation(-9.81);
    car(&mut sim, 10.0);
    let boxes = [0.3, 0.9, 1.5, 2.1]
        .map(|y| add(&mut sim, [0.2, y, -5.0], RigidBodyBuilder::dynamic(), ColliderBuilder::cuboid(0.3, 0.3, 0.3)));
    sim.on_step(
        evenstep::Priority::COMMANDS,
        move |step| if step.number() == 30 { step.despawn(boxes[1]) } else { Ok(()) },
    );
    sim
}

fn hashes(sim: &mut Simulation) -> Vec<StateHash> {
    std::iter::repeat_with(|| (run(sim, 1), sim.hash().unwrap()).1).take(40).collect()
}

#[test]
fn a_snapshot_repeats_the_run_from_memory_and_from_bytes_and_a_nudge_does_not() {
    for steps in [0, 20, 30] {
        let mut sim = crash();
        run(&mut sim, steps);
        let (snapshot, first) = (sim.snapshot(), hashes(&mut sim));
        sim.restore(&snapshot).unwrap();
        assert_eq!(hashes(&mut sim), first, "from memory at step {steps}");
        let mut other = crash();
        let loaded = other.load_snapshot(&snapshot.to_bytes().unwrap()).unwrap();
        other.restore(&loaded).unwrap();
        assert_eq!(hashes(&mut other), first, "from bytes at step {steps}");
        other.restore(&loaded).unwrap();
        let car = other.iter::<Vehicle>().next().unwrap().0;
        other.nudge(car).unwrap();
        assert_ne!(hashes(&mut other), first);
    }
}

#[test]
fn a_world_saved_by_another_rapier_restores_its_bodies() {
    let [fresh, mut sim] = [0, 3].map(|steps| {
        let mut sim = simulation(0.0);
        ball(&mut sim, [0.0; 3]);
        run(&mut sim, steps);
        sim
    });
    let mut bytes = postcard::to_allocvec(sim.resource::<Physics>().unwrap()).unwrap();
    let version = bytes.windows(VERSION.len()).position(|window| window == VERSION.as_bytes()).unwrap();
    bytes[version] = b'9';
    // The rest is rapier's own, which another version lays out differently.
    let half = (version + bytes.len()) / 2;
    bytes[half..].fill(0xff);
    let mut loaded: Physics = postcard::from_bytes(&bytes).unwrap();
    loaded.on_load(fresh.resource().unwrap());
    sim.insert_resource(loaded).unwrap();
    run(&mut sim, 2);
    assert_near(position(&sim, sim.nodes().next().unwrap()), [5.0, 0.0, 0.0], 1e-9);
}
