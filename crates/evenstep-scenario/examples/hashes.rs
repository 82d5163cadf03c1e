//! Prints the hashes that must be the same on every platform. On wasm32 they are read through `hash`.

use evenstep::{Game, StateHash};
use evenstep_scenario::Scenario;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

const RUNS: u32 = 6;

/// The last run is the lap with a nudge, which shows that the hash can differ.
fn run(number: u32) -> Outcome<StateHash> {
    let scenario = match number {
        0 => Scenario::from_text("every-rig.toml", include_str!("every-rig.toml"), "")?,
        _ => Scenario::open(["lap", "third-person", "platformer", "cinematic"][(number as usize - 1) % 4])?,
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
