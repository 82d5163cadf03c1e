use crate::Outcome;
use crate::args::{self, Nudge};
use crate::failure::{Failure, Result};
use crate::play::{Sim, check_steps};
use crate::progress::Progress;
use evenstep::{Difference, Frame, Game, Verdict, Verify};
use evenstep_output::say;
use evenstep_scenario::{Controls, InputScript, Scenario};
use serde_json::{Value, json};
use std::time::Duration;

/// One run's script. The first run also shows progress and conflicts.
struct Scripted {
    script: InputScript,
    progress: Option<Progress>,
}

impl Game<Controls> for Scripted {
    fn before_step(&mut self, sim: &mut Sim) -> evenstep::Result {
        self.progress.iter().for_each(|progress| progress.reach(sim.steps()));
        self.script.before_step(sim)
    }

    fn frame(&mut self, frame: &Frame<'_>) {
        if let Some(progress) = &self.progress {
            frame.conflicts().iter().for_each(|conflict| progress.warn(format_args!("warning: {conflict}")));
        }
    }
}

pub fn check(scenario: &Scenario, seconds: Option<Duration>, nudge: Option<&Nudge>) -> Result<Verdict> {
    let steps = scenario.steps_in(seconds.unwrap_or(scenario.duration()));
    check_steps(steps)?;
    let mut verify = Verify::steps(steps);
    if let Some(nudge) = nudge {
        nudge.check_within(steps)?;
        nudge.check_node(scenario, &scenario.build()?.0)?;
        verify = verify.nudge(nudge.step, &nudge.node);
    }
    let mut progress = Some(Progress::new(steps, "steps"));
    verify.run_game(|| {
        let (sim, script) = scenario.build()?;
        Ok::<_, Failure>((sim, Scripted { script, progress: progress.take() }))
    })
}

pub fn difference_json(Difference { step, node, field, values, .. }: &Difference) -> Value {
    json!({ "step": step, "node": node, "field": field, "values": values })
}

pub fn verify(args::Verify { setup, nudge }: &args::Verify) -> Result<Outcome> {
    let verdict = check(&setup.open()?, setup.seconds, nudge.as_ref())?;
    let Verdict { runs, steps, differing_steps, first, covered, hash, .. } = &verdict;
    if setup.json {
        let mut summary = json!({ "runs": runs, "steps": steps, "differing_steps": differing_steps, "covered": covered, "hash": hash.to_string() });
        if let Some((difference, run)) = first {
            summary["first"] = difference_json(difference);
            summary["first"]["run"] = runs[*run].as_str().into();
        }
        say(summary)?;
    } else {
        say(format_args!("{verdict}\nRuns: {}.\nCompared: {}.", runs.join("; "), covered.join(", ")))?;
    }
    Ok(if verdict.is_identical() { Outcome::Fine } else { Outcome::Differ })
}
