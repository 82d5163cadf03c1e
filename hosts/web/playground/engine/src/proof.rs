//! `evenstep verify`, in the page.

use crate::{Files, Progress, thrown};
use evenstep::{Game, Verify};
use evenstep_scenario::{Controls, InputScript};
use evenstep_show::{Outcome, Sim, looks};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(getter_with_clone)]
pub struct Proof {
    pub is_identical: bool,
    pub verdict: String,
    pub hash: String,
}

struct Scripted<'a> {
    script: InputScript,
    progress: &'a Progress,
    steps: u64,
}

impl Game<Controls> for Scripted<'_> {
    fn before_step(&mut self, sim: &mut Sim) -> evenstep::Result {
        self.progress.reach(sim.steps() as f64 / self.steps as f64);
        self.script.before_step(sim)
    }
}

fn prove(files: &Files, nudges: bool, progress: &Progress) -> Outcome<Proof> {
    let scenario = files.scenario()?;
    let steps = scenario.steps_in(scenario.duration());
    let mut verify = Verify::steps(steps);
    if nudges {
        let (sim, _) = scenario.build()?;
        let shared = looks::subject(&sim).into_iter().chain(sim.nodes()).find(|&node| !sim.is_local(node));
        let name = shared.and_then(|node| sim.name(node)).ok_or("the scenario starts with no node to nudge.")?;
        verify = verify.nudge(steps.div_ceil(2), name);
    }
    let verdict = verify.run_game(|| -> Outcome<_> {
        let (sim, script) = scenario.build()?;
        Ok((sim, Scripted { script, progress, steps }))
    })?;
    Ok(Proof { is_identical: verdict.is_identical(), verdict: verdict.to_string(), hash: verdict.hash.to_string() })
}

/// With `nudges`, one bit of one run is changed half way.
#[wasm_bindgen]
pub fn verify(files: &Files, nudges: bool, progress: &Progress) -> Result<Proof, JsValue> {
    prove(files, nudges, progress).map_err(thrown)
}
