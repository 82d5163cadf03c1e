//! Prints the hashes that must be the same on every platform. On wasm32 they are read through `hash`.

use evenstep::{Game, Node, NodeList, Random, Rate, Simulation, StateHash, Transform};
use evenstep_scenario::Scenario;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

const RUNS: u32 = 7;

/// Writes small trees from `f32` slices, and refuses a frame whose matrices are not its poses. That tries this
/// platform's SIMD against the plain path.
fn kernels() -> Outcome<StateHash> {
    const NODES: usize = 100;
    let (mut sim, mut random, mut nodes) = (Simulation::new(Rate::hz(50)?), Random::new(1), Vec::new());
    for number in 0..NODES {
        let node = Node::unnamed();
        nodes.push(sim.spawn(if number % 5 == 0 {
            node
        } else {
            node.under(nodes[number - 1 - random.below(number % 5)])
        })?);
    }
    let (mut list, mut poses) = (NodeList::new(nodes.clone()), [Transform::IDENTITY; NODES]);
    let mut columns = [[[0.0; 4]; 4]; NODES];
    for step in 0..40 {
        // The turns go from gentle to wild.
        for pose in &mut poses {
            let [place, turn] =
                [2.0, 0.02 * f64::from(step) + 0.01].map(|most| [(); 3].map(|()| random.between(-most..most)));
            *pose = pose.with_position(place).turned(turn);
        }
        let positions = poses.map(|pose| pose.position().map(|part| part as f32));
        let rotations = poses.map(|pose| pose.rotation().map(|part| part as f32));
        sim.step_with(|step| step.write_slices(&mut list, &positions, &rotations));
        let frame = sim.draw_at(0.3);
        frame.write_changed_columns(&mut columns)?;
        for &node in &nodes {
            let plain = frame.pose(node).ok_or("a node is not drawn")?.matrix([0.0; 3]).to_columns();
            if !plain.as_flattened().iter().zip(columns[node.index()].as_flattened()).all(|(a, b)| (a - b).abs() < 1e-4)
            {
                return Err(format!("the kernel draws {node} wrongly in step {step}").into());
            }
        }
    }
    Ok(sim.hash()?)
}

/// The last run is the lap with a nudge, which shows that the hash can differ.
fn run(number: u32) -> Outcome<StateHash> {
    let scenario = match number {
        5 => return kernels(),
        0 => Scenario::from_text("every-rig.toml", include_str!("every-rig.toml"), "")?,
        _ => Scenario::open(["lap", "third-person", "platformer", "cinematic"][(number as usize - 1) % 5])?,
    };
    let ((mut sim, mut script), mut hash) = (scenario.build()?, StateHash::default());
    if number == RUNS - 1 {
        sim.nudge_in(700, "kart");
    }
    for _ in 0..scenario.steps_in(scenario.duration()) {
        script.before_step(&mut sim)?;
        sim.step();
        hash = hash.then(sim.hash()?);
    }
    sim.draw().errors().first().cloned().map_or(Ok(hash), |error| Err(error.into()))
}

/// The hash of one run, or 0 if it fails.
#[cfg(target_arch = "wasm32")]
#[allow(unsafe_code, reason = "a wasm export needs its name, and nothing else has this one")]
#[unsafe(no_mangle)]
pub extern "C" fn hash(number: u32) -> u64 {
    run(number).map_or(0, StateHash::to_bits)
}

fn main() -> Outcome<()> {
    (0..RUNS).try_for_each(|number| run(number).map(|hash| println!("{hash}")))
}
