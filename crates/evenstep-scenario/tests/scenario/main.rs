//! Scenario files and the files that they name, through the public API.

mod cameras;
mod captures;
mod events;
mod lap;
mod netcode;
mod nodes;
mod readers;
mod refusals;

use evenstep::{Game, NodeId, Simulation};
use evenstep_scenario::{Controls, InputScript, Scenario};

type Sim = Simulation<Controls>;

/// A scenario at 10 Hz, from inline tables.
fn scenario(text: &str) -> Scenario {
    Scenario::from_text("test.toml", &format!("clock.rate = 10\n{text}"), "").unwrap()
}

fn step((sim, script): &mut (Sim, InputScript)) {
    script.before_step(sim).unwrap();
    sim.step();
}

fn after(steps: u64, text: &str) -> Sim {
    let mut run = scenario(text).build().unwrap();
    (0..steps).for_each(|_| step(&mut run));
    assert_eq!(run.0.draw().errors().first(), None);
    run.0
}

fn id(sim: &Sim, name: &str) -> NodeId {
    sim.find(name).unwrap()
}

fn position(sim: &Sim, name: &str) -> [f64; 3] {
    sim.world_transform(id(sim, name)).unwrap().position()
}

fn forward(sim: &Sim, name: &str) -> [f64; 3] {
    sim.world_transform(id(sim, name)).unwrap().direction([0.0, 0.0, -1.0])
}

fn distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt()
}

#[track_caller]
fn assert_near(found: [f64; 3], expected: [i32; 3], case: &str) {
    assert!(distance(found, expected.map(f64::from)) < 1e-3, "{found:?} is not {expected:?}, for {case}");
}

fn file(bytes: impl AsRef<[u8]>) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    file
}
