//! What it costs to keep, hash and record state.

use crate::Outcome;
use crate::scenes::{Kind, Scene};
use crate::timing::{Job, race};
use crate::{
    ALLOCATOR,
    ours::{Ours, Writes},
};
use evenstep::{Motion, Node, Rate, Recorder, SimdLevel, Simulation};
use std::hint::black_box;
use xxhash_rust::xxh3::xxh3_64;

const NODES: usize = 10_000;

pub fn snapshots(level: SimdLevel) -> Outcome<String> {
    let mut sim = Ours::new(&Scene::new(Kind::Ragged, NODES), level, Writes::Slices)?.sim;
    sim.step();
    let region = stats_alloc::Region::new(ALLOCATOR);
    let mut snapshot = sim.snapshot();
    let size = region.change().bytes_allocated - region.change().bytes_deallocated;
    let (mut live, mut kept) = (vec![1u8; size], vec![2u8; size]);
    let times = race(&mut [
        &mut Job(|| {
            sim.snapshot_into(&mut snapshot);
            sim.restore(&snapshot).expect("it is the simulation's own");
        }),
        &mut Job(|| {
            black_box(&mut kept).copy_from_slice(&live);
            black_box(&mut live).copy_from_slice(&kept);
        }),
    ]);
    Ok(format!(
        "snapshots: keeping and restoring {NODES} nodes takes {:.0} µs, {:.2}× copying their {} kB there and back",
        1e6 * times[0].step(),
        times[0].step() / times[1].step(),
        size / 1000
    ))
}

/// Nodes that only drift and spin, which is about the cheapest step that there is.
fn drifting(recorder: Option<Recorder>) -> Outcome<Simulation> {
    let mut sim = Simulation::new(Rate::hz(50)?);
    for number in 0..NODES {
        let pace = 1.0 + number as f64 / NODES as f64;
        sim.spawn(Node::unnamed().with(Motion::linear([pace, 0.0, 0.3]).with_angular_velocity([0.0, pace, 0.1])))?;
    }
    recorder.into_iter().try_for_each(|recorder| sim.record(recorder))?;
    Ok(sim)
}

pub fn recording() -> Outcome<String> {
    /// One chunk of a recording, so that each sample has its compression in it.
    const STEPS: usize = 50;
    /// An id, a transform and a `Motion`.
    const NODE_BYTES: usize = 8 + 80 + 72;
    let bytes = vec![7u8; NODES * NODE_BYTES];
    let recorder = || Recorder::new(std::io::sink()).keyframe_every(0);
    let [mut bare, mut hashed] = [drifting(None)?, drifting(None)?];
    let [mut light, mut full] = [drifting(Some(recorder().light()))?, drifting(Some(recorder()))?];
    let times = race(&mut [
        &mut Job(|| (0..STEPS).for_each(|_| bare.step())),
        &mut Job(|| {
            for _ in 0..STEPS {
                hashed.step();
                black_box(hashed.hash().expect("built-in state serialises"));
            }
        }),
        &mut Job(|| (0..STEPS).for_each(|_| light.step())),
        &mut Job(|| (0..STEPS).for_each(|_| full.step())),
        &mut Job(|| (0..STEPS).for_each(|_| _ = black_box(xxh3_64(black_box(&bytes))))),
    ]);
    light.finish_recording().and(full.finish_recording())?;
    let [step, hash, light, full, xxh3] = [0, 1, 2, 3, 4].map(|job| 1e9 * times[job].step() / (STEPS * NODES) as f64);
    let share = |time: f64| format!("{:.0} ns ({:.1}×)", time - step, (time - step) / xxh3);
    Ok(format!(
        "recording: a step of Motion is {step:.0} ns a node, and XXH3 of it {xxh3:.1} ns; a hash adds {}, a light recorder {}, a full one {}",
        share(hash),
        share(light),
        share(full)
    ))
}
