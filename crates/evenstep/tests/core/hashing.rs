//! A hash reads only what has changed, and misses nothing that has.

use crate::*;
use evenstep::{Authority, Component, Motion, Node, Random, Recorder, Result, Transform};
use std::cell::Cell;

thread_local! {
    static READS: Cell<u32> = const { Cell::new(0) };
}

/// Counts how often it is serialised.
#[derive(Clone, serde::Deserialize)]
struct Counted(u32);

impl serde::Serialize for Counted {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        READS.set(READS.get() + 1);
        serializer.serialize_u32(self.0)
    }
}

impl Component for Counted {
    const NAME: &'static str = "counted";
}

impl Resource for Counted {
    const NAME: &'static str = "counted";
}

fn reads(work: impl FnOnce()) -> u32 {
    READS.set(0);
    work();
    READS.get()
}

#[test]
fn the_hash_and_the_recorder_read_only_the_neighbours_of_what_has_changed() {
    let mut sim = at_hz(50);
    let nodes: Vec<_> = (0..1000).map(|_| sim.spawn(Node::unnamed().with(Counted(0))).unwrap()).collect();
    sim.insert_resource(Counted(0)).unwrap();
    assert_eq!(reads(|| _ = sim.hash()), 1001);
    let snapshot = sim.snapshot();
    sim.restore(&snapshot).unwrap();
    assert_eq!(reads(|| _ = sim.hash()), 0);

    sim.record(Recorder::new(std::io::sink()).keyframe_every(0)).unwrap();
    assert_eq!(reads(|| run(&mut sim, 120)), 0);
    // A block of 16, once for its digest and once for its fields.
    assert_eq!(reads(|| sim.step_with(|step| step.attach(nodes[500], Counted(1)))), 32);
}

fn edit(sim: &mut Simulation, random: &mut Random) -> Result {
    let mut pick = || sim.nodes().nth(random.below(sim.len().max(1)));
    let (Some(node), Some(other)) = (pick(), pick()) else { return sim.spawn(Node::unnamed()).map(drop) };
    let number = random.below(1000) as u32;
    match random.below(17) {
        0 => sim.spawn(Node::new(number.to_string()).with(Motion::linear([1.0; 3]))).map(drop),
        1 | 2 => sim.spawn(Node::unnamed().under(node)).map(drop),
        3 => sim.spawn(Node::unnamed().under(node).local().with(Counted(number))).map(drop),
        4 if sim.children(node).count() < 2 => sim.despawn(node),
        5 if sim.children(node).count() < 2 => sim.despawn_lingering(node),
        6 => sim.reparent(node, sim.parent(other)),
        7 => sim.reparent(node, Some(other)),
        8 => sim.attach(node, Counted(number)),
        9 => sim.update(node, |_: Counted| Counted(number)),
        10 => {
            sim.detach::<Counted>(node);
            sim.detach::<Motion>(other);
            Ok(())
        }
        11 => sim.set_enabled(node, number < 500).and(sim.set_authority(other, Authority::Manual)),
        12 => sim.warp(node, Transform::IDENTITY.turned([0.1; 3])),
        13 => sim.set_scale(node, [f64::from(number + 1) / 500.0; 3]),
        14 => note(sim, number),
        _ => sim.begin_step().and_then(|()| sim.end_step()),
    }
}

#[test]
fn a_hash_that_is_kept_up_is_that_of_the_same_state_loaded_afresh() {
    for seed in 0..12 {
        let (mut sim, mut random) = (at_hz(50), Random::new(seed));
        sim.reserve_local(20).unwrap();
        let (mut kept, mut hashes) = (sim.snapshot(), std::collections::BTreeSet::new());
        for round in 0..250 {
            match random.below(60) {
                0 | 1 => sim.snapshot_into(&mut kept),
                2 => sim.restore(&kept).unwrap(),
                _ => _ = edit(&mut sim, &mut random),
            }
            let mut fresh = at_hz(50);
            fresh.restore(&sim.load_snapshot(&sim.snapshot().to_bytes().unwrap()).unwrap()).unwrap();
            assert_eq!(sim.hash(), fresh.hash(), "seed {seed}, round {round}");
            hashes.insert(sim.hash().unwrap().to_bits());
        }
        assert!(hashes.len() > 100, "seed {seed}");
    }
}

#[test]
fn the_order_of_children_and_their_names_are_in_the_hash() {
    let family = |names: [&str; 2], moved: usize| {
        let mut sim = at_hz(50);
        let parent = sim.spawn(Node::unnamed()).unwrap();
        let children = names.map(|name| sim.spawn(Node::new(name).under(parent)).unwrap());
        sim.hash().unwrap();
        sim.reparent(children[moved], None).and_then(|()| sim.reparent(children[moved], Some(parent))).unwrap();
        sim.hash().unwrap()
    };
    assert_eq!(family(["a", "b"], 1), family(["a", "b"], 1));
    assert_ne!(family(["a", "b"], 1), family(["a", "b"], 0));
    assert_ne!(family(["a", "b"], 1), family(["b", "a"], 1));
}
