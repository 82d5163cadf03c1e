//! Checking that a simulation is the same at any frame rate.

use crate::error::{Error, Result};
use crate::present::Frame;
use crate::simulation::Simulation;
use crate::state::{Difference, StateHash, StateWriter, Tape};
use crate::step::{HostStep, Input, Random};
use std::time::Duration;

/// The part of a game that lives outside its [`Simulation`], for [`Verify`] to run. Use `()` if there is no such part.
pub trait Game<I> {
    /// Called before each step, to set that step's input. The input must depend only on the step's number.
    fn before_step(&mut self, _sim: &mut Simulation<I>) -> Result {
        Ok(())
    }

    /// The game's code inside a step, as for [`Simulation::advance_with`].
    fn step(&mut self, _step: &mut HostStep<'_, I>) -> Result {
        Ok(())
    }

    /// Runs the game's code for a frame. If drawn poses get into the game's state here, the runs will differ.
    fn frame(&mut self, _frame: &Frame<'_>) {}

    /// Adds the game's own state to what is compared.
    fn describe(&self, _state: &mut StateWriter) {}
}

impl<I> Game<I> for () {}

/// How one run's frames come.
#[derive(Clone, Copy)]
enum Timing {
    Steady(u32),
    /// From 1 to 40 ms each, with a stall of a second now and then.
    Uneven,
}

const RUNS: [(Timing, bool); 7] = [
    (Timing::Steady(240), true),
    (Timing::Steady(240), false),
    (Timing::Steady(144), true),
    (Timing::Steady(50), true),
    (Timing::Steady(30), true),
    (Timing::Steady(30), false),
    (Timing::Uneven, true),
];

/// Checks that a simulation is the same, bit for bit, however it is drawn. It runs it side by side at 240, 144, 50 and
/// 30 frames a second, with and without interpolation, and on uneven frames with stalls, and compares the whole state
/// after every step.
///
/// ```
/// # use evenstep::*;
/// let verdict = Verify::steps(100).run(|| {
///     let mut sim = Simulation::new(Rate::hz(50)?);
///     sim.spawn(Node::new("kart").with(Motion::linear([0.0, 0.0, -10.0])))?;
///     Ok::<_, Error>(sim)
/// })?;
/// assert!(verdict.is_identical(), "{verdict}");
/// # Ok::<(), Error>(())
/// ```
#[doc(alias("determinism", "desync"))]
#[derive(Clone, Debug)]
#[must_use]
pub struct Verify {
    steps: u64,
    nudge: Option<(u64, String)>,
}

/// What [`Verify`] found. It prints as a sentence.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Verdict {
    /// A description of each run. The others are compared with the first.
    pub runs: Vec<String>,
    /// How many steps were compared.
    pub steps: u64,
    /// The number of steps after which the runs were not all the same.
    pub differing_steps: u64,
    /// The first difference, and the index in `runs` of the run that had it.
    pub first: Option<(Difference, usize)>,
    /// The kinds of state that were compared: fields of nodes, components, resources and the game's own.
    pub covered: Vec<String>,
    /// The first run's hashes, folded by [`StateHash::then`].
    pub hash: StateHash,
}

impl Verdict {
    /// Whether every run had the same state at every step.
    pub fn is_identical(&self) -> bool {
        self.first.is_none()
    }
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (Self { runs, steps, differing_steps, .. }, count) = (self, self.runs.len());
        let Some((difference, run)) = &self.first else {
            return write!(out, "All {count} runs are bit-identical in every one of {steps} steps.");
        };
        let name = |run: usize| runs.get(run).map_or("", String::as_str);
        write!(
            out,
            "The runs differ in {differing_steps} of {steps} steps, first at {difference} ({} against {}).",
            name(0),
            name(*run)
        )
    }
}

struct Run<I, G> {
    sim: Simulation<I>,
    game: G,
    timing: Timing,
    frames: u64,
    random: Random,
}

impl<I: Input, G: Game<I>> Run<I, G> {
    fn frame_time(&mut self) -> Duration {
        self.frames += 1;
        match self.timing {
            Timing::Steady(fps) => {
                let end = |frame: u64| (frame % u64::from(fps) * 1_000_000_000).div_ceil(fps.into());
                Duration::from_nanos((end(self.frames) + 1_000_000_000 - end(self.frames - 1)) % 1_000_000_000)
            }
            Timing::Uneven if self.frames % 200 == 7 => Duration::from_secs(1),
            Timing::Uneven => Duration::from_secs_f64(self.random.between(0.001..0.04)),
        }
    }

    /// Draws frames until a step is due, and runs it.
    fn step(&mut self) -> Result {
        /// A rate of a step an hour must not mean a million frames a step.
        const MOST_FRAMES: u32 = 2400;
        let mut frames = 0;
        while frames < MOST_FRAMES && !self.sim.take_due_step() {
            let frame = self.sim.draw();
            self.game.frame(&frame);
            frame.errors().first().cloned().map_or(Ok(()), Err)?;
            let elapsed = self.frame_time();
            self.sim.begin_frame(elapsed);
            frames += 1;
        }
        self.game.before_step(&mut self.sim)?;
        self.sim.step_with(|step| self.game.step(step));
        Ok(())
    }

    fn state(&self, mut writer: StateWriter) -> StateWriter {
        self.sim.describe(&mut writer);
        self.game.describe(&mut writer);
        writer
    }

    fn fields(&self) -> Result<Tape> {
        self.state(StateWriter::taping()).finish_tape()
    }
}

impl Verify {
    /// Creates a check that runs and compares this many steps.
    pub fn steps(steps: u64) -> Self {
        Self { steps, nudge: None }
    }

    /// Makes the check fail on purpose. In one run, it [nudges](crate::Scene::nudge) the node with this name at the end
    /// of `step`.
    pub fn nudge(self, step: u64, node: impl Into<String>) -> Self {
        Self { nudge: Some((step, node.into())), ..self }
    }

    /// Runs the check, and calls `build` once for each run to make its simulation. An error from a system ends the
    /// check, unless the error is a conflict of authority.
    pub fn run<I: Input, E: From<Error>>(
        self,
        mut build: impl FnMut() -> Result<Simulation<I>, E>,
    ) -> Result<Verdict, E> {
        self.run_game(|| Ok((build()?, ())))
    }

    /// [`Verify::run`] for a game that gives input, or keeps code or state outside its simulation.
    pub fn run_game<I: Input, G: Game<I>, E: From<Error>>(
        self,
        mut build: impl FnMut() -> Result<(Simulation<I>, G), E>,
    ) -> Result<Verdict, E> {
        let (mut runs, mut names) = (Vec::new(), Vec::new());
        for (timing, interpolate) in RUNS {
            let (mut sim, game) = build()?;
            sim.set_interpolation(interpolate);
            sim.clock_mut().set_paused(false);
            runs.push(Run { sim, game, timing, frames: 0, random: Random::new(0) });
            let frames = if let Timing::Steady(fps) = timing {
                format!("{fps} fps")
            } else {
                "uneven frames with stalls".to_owned()
            };
            names.push(frames + if interpolate { "" } else { " without interpolation" });
        }
        if let Some((at, name)) = self.nudge.clone() {
            let (first, last) = (runs[1].sim.steps().saturating_add(1), runs[1].sim.steps().saturating_add(self.steps));
            crate::error::require(
                (first..=last).contains(&at),
                "the step to nudge in",
                "one of the steps that are run",
            )?;
            runs[1].sim.nudge_in(at, name);
        }
        Ok(self.compare(&mut runs, names)?)
    }

    fn compare<I: Input, G: Game<I>>(&self, runs: &mut [Run<I, G>], names: Vec<String>) -> Result<Verdict> {
        let mut covered = runs[0].fields()?.kinds();
        let (mut differing_steps, mut first, mut hash) = (0, None, StateHash::default());
        for _ in 0..self.steps {
            runs.iter_mut().try_for_each(Run::step)?;
            let hashes =
                runs.iter().map(|run| run.state(StateWriter::hashing()).finish()).collect::<Result<Vec<_>>>()?;
            hash = hash.then(hashes[0]);
            let Some(odd) = hashes.iter().position(|&other| other != hashes[0]) else { continue };
            differing_steps += 1;
            if first.is_none() {
                first = Some((runs[0].fields()?.difference(&runs[odd].fields()?, runs[0].sim.steps()), odd));
            }
        }
        runs.iter_mut().try_for_each(|run| run.sim.draw().errors().first().cloned().map_or(Ok(()), Err))?;
        covered.extend(runs[0].fields()?.kinds());
        Ok(Verdict {
            runs: names,
            steps: self.steps,
            differing_steps,
            first,
            covered: covered.into_iter().collect(),
            hash,
        })
    }
}
