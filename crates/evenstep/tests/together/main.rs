//! Particular places where features meet. The `laws` suite tries random ones.

mod aiming;
mod continuity;
mod directors;
mod jumps;
mod local_nodes;
mod odd_values;
mod readers;
mod timing;

use evenstep::*;
use glam::{DQuat, DVec3};
use std::sync::{Arc, Mutex};
use std::time::Duration;

fn secs(seconds: f64) -> Duration {
    Duration::from_secs_f64(seconds)
}

/// Where a node is drawn.
fn drawn(frame: &Frame<'_>, node: NodeId) -> DVec3 {
    frame.pose(node).unwrap().position().into()
}

/// The longest move from one frame to the next.
fn stride(path: &[DVec3]) -> f64 {
    most(path.windows(2).map(|w| w[0].distance(w[1])))
}

/// The largest, and NaN counts as infinite.
fn most(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().map(|value| if value.is_nan() { f64::INFINITY } else { value }).reduce(f64::max).unwrap()
}

const AT_240_FPS: Duration = Duration::from_nanos(4_166_667);

fn game() -> Simulation {
    let mut sim = Simulation::new(Rate::hz(60).unwrap());
    sim.reserve_local(2).unwrap();
    sim
}

fn frames(sim: &mut Simulation, count: usize) {
    for _ in 0..count {
        sim.advance(AT_240_FPS);
    }
}

fn drawn_x(sim: &Simulation, node: NodeId) -> f64 {
    sim.frame().pose(node).unwrap().position()[0]
}

const FRAME: Duration = Duration::from_micros(500);

fn new_sim<I: Input>() -> Simulation<I> {
    let mut sim = Simulation::with_input(Rate::hz(50).unwrap(), 0);
    sim.reserve_local(2).unwrap();
    sim
}

fn wait<I: Input>(sim: &mut Simulation<I>, frames: u32) {
    (0..frames).for_each(|_| _ = sim.advance(FRAME));
}

fn at<I: Input>(sim: &Simulation<I>, node: NodeId) -> [f64; 3] {
    sim.frame().pose(node).unwrap().position()
}

fn gap(a: [f64; 3], b: [f64; 3]) -> f64 {
    DVec3::from(a).distance(b.into())
}

/// The farthest that a node goes in one frame that does not report it as cut.
fn largest_move<I: Input>(
    sim: &mut Simulation<I>,
    node: NodeId,
    frames: u32,
    mut each: impl FnMut(&mut Simulation<I>),
) -> f64 {
    (0..frames).fold(0.0, |most: f64, _| {
        let before = at(sim, node);
        each(sim);
        if sim.advance(FRAME).is_cut(node) { most } else { most.max(gap(before, at(sim, node))) }
    })
}

/// Rolls back, and steps to the present again with this input.
fn rerun<I: Input>(sim: &mut Simulation<I>, from: &Snapshot, input: I) {
    let present = sim.steps();
    sim.roll_back(from).unwrap();
    *sim.input_mut() = input;
    while sim.steps() < present {
        sim.step();
    }
}

fn at_50_hz() -> Simulation {
    Simulation::new(Rate::hz(50).unwrap())
}
