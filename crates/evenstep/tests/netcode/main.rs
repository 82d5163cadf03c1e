//! Recordings, rollback and server poses, through the public API.

mod damage;
mod history;
mod playback;
mod prediction;
mod recordings;
mod remote;
mod rollback;
mod saves;
mod sender;

use evenstep::*;
use std::sync::{Arc, Mutex};

type Sim = Simulation<f64>;

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Fuel {
    litres: f64,
}

impl Component for Fuel {
    const NAME: &'static str = "fuel";
}

/// A file in memory that is full at `room` bytes.
#[derive(Clone)]
struct Disk {
    bytes: Arc<Mutex<Vec<u8>>>,
    room: usize,
}

impl Disk {
    fn new(room: usize) -> Self {
        Self { bytes: Arc::default(), room }
    }

    fn bytes(&self) -> Vec<u8> {
        self.bytes.lock().unwrap().clone()
    }
}

impl std::io::Write for Disk {
    fn write(&mut self, more: &[u8]) -> std::io::Result<usize> {
        let mut bytes = self.bytes.lock().unwrap();
        let count = more.len().min(self.room - bytes.len());
        bytes.extend(&more[..count]);
        Ok(count)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

fn hz(rate: u32) -> Rate {
    Rate::hz(rate).unwrap()
}

/// A kart at 1 m a step along x, which burns as much fuel as the input says.
fn game_with(rate: u32, seed: u64) -> Sim {
    let mut sim = Sim::with_input(hz(rate), seed);
    sim.reserve_local(1).unwrap();
    let kart = Node::new("kart").with(Motion::linear([f64::from(rate), 0.0, 0.0])).with(Fuel { litres: 1000.0 });
    let kart = sim.spawn(kart).unwrap();
    sim.on_step(Priority::FORCES, move |step| {
        let burnt = *step.input();
        step.update(kart, |fuel: Fuel| Fuel { litres: fuel.litres - burnt })
    });
    sim
}

fn game() -> Sim {
    game_with(64, 0)
}

fn kart(scene: &Scene) -> NodeId {
    scene.find("kart").unwrap()
}

/// `before` is given the number of the step to come.
fn record(
    mut sim: Sim,
    steps: u64,
    options: fn(Recorder) -> Recorder,
    mut before: impl FnMut(&mut Sim, u64),
) -> Vec<u8> {
    let disk = Disk::new(usize::MAX);
    sim.record(options(Recorder::new(disk.clone()))).unwrap();
    for step in sim.steps() + 1..=sim.steps() + steps {
        before(&mut sim, step);
        sim.step();
    }
    sim.finish_recording().unwrap();
    disk.bytes()
}

fn full(recorder: Recorder) -> Recorder {
    recorder.keyframe_every(20)
}

fn idle(_: &mut Sim, _: u64) {}

fn open(bytes: &[u8]) -> Recording<&[u8]> {
    Recording::open(bytes).unwrap()
}

fn diff(a: &[u8], b: &[u8]) -> Comparison {
    open(a).diff(open(b)).unwrap()
}

#[track_caller]
fn same_steps(comparison: Comparison) -> u64 {
    match comparison {
        Comparison::Identical { steps, .. } => steps,
        other => panic!("{other}"),
    }
}

#[track_caller]
fn difference(comparison: Comparison) -> Difference {
    match comparison {
        Comparison::Different(difference) => difference,
        other => panic!("{other}"),
    }
}

fn run<I: Input>(sim: &mut Simulation<I>, steps: u64) {
    (0..steps).for_each(|_| sim.step());
}

fn drawn_x(frame: &Frame<'_>, node: NodeId) -> f64 {
    frame.pose(node).unwrap().position()[0]
}
