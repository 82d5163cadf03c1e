//! Time, input, steps, the scene and its state, through the public API.

mod authority;
mod bulk;
mod curves;
mod hashing;
mod input;
mod jumps;
mod kinematics;
mod pacing;
mod proof;
mod snapshots;
mod steps;
mod time;
mod tree;

use evenstep::{NodeId, Rate, Resource, Scene, Simulation};
use std::time::Duration;

/// What systems did, in order.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
struct Log(Vec<f64>);

impl Resource for Log {
    const NAME: &'static str = "log";
}

fn note(scene: &mut Scene, value: impl Into<f64>) -> evenstep::Result {
    let mut log = scene.remove_resource::<Log>().unwrap_or_default();
    log.0.push(value.into());
    scene.insert_resource(log)
}

fn notes(scene: &Scene) -> &[f64] {
    scene.resource::<Log>().map_or(&[], |log| &log.0)
}

fn hz(rate: impl Into<f64>) -> Rate {
    Rate::hz(rate).unwrap()
}

fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

fn at_hz(rate: u32) -> Simulation {
    Simulation::new(hz(rate))
}

fn run(sim: &mut Simulation, steps: u32) {
    (0..steps).for_each(|_| sim.step());
}

/// Runs a step with `late` in it as a sensor, whose jumps must wait.
fn step_late(sim: &mut Simulation, late: impl Fn(&mut evenstep::Step<'_>) -> evenstep::Result + Send + Sync + 'static) {
    let system = sim.on_step(evenstep::Priority::SENSORS, late);
    sim.step();
    sim.remove_system(system).unwrap();
}

fn position(scene: &Scene, node: NodeId) -> [f64; 3] {
    scene.world_transform(node).unwrap().position()
}

fn rotation(scene: &Scene, node: NodeId) -> [f64; 4] {
    scene.world_transform(node).unwrap().rotation()
}

fn about_y(angle: f64) -> [f64; 4] {
    [0.0, libm::sin(angle / 2.0), 0.0, libm::cos(angle / 2.0)]
}

fn distance<const N: usize>(a: [f64; N], b: [f64; N]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt()
}

#[track_caller]
fn assert_near<const N: usize>(found: [f64; N], expected: [f64; N]) {
    assert!(distance(found, expected) < 1e-9, "{found:?} is not {expected:?}");
}
