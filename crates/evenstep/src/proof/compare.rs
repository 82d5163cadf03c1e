//! Checking a recording: against another, or against a simulation that is handed the same input.

use crate::comparison::{Comparison, Mismatch};
use crate::error::{Error, Result};
use crate::record::{Fields, Header, Played, Recording};
use crate::simulation::Simulation;
use crate::state::{Difference, StateHash};
use crate::step::{HostStep, Input};
use crate::time::Rate;
use std::io::Read;

fn unlike<T: PartialEq>(a: T, b: T) -> Option<[T; 2]> {
    (a != b).then_some([a, b])
}

fn mismatch(header: &Header, version: String, rate: Rate, seed: u64) -> Option<Mismatch> {
    let versions = unlike(header.simulation_version.clone(), version).map(Mismatch::SimulationVersion);
    versions.or(unlike(header.rate, rate).map(Mismatch::Rate)).or(unlike(header.seed, seed).map(Mismatch::Seed))
}

fn difference(step: u64, fields: Option<(&Fields, &Fields)>) -> Difference {
    fields.map_or_else(|| Difference::unnamed(step), |(a, b)| a.tape().difference(&b.tape(), step))
}

/// Compares a simulation with what was recorded of it.
fn check<I: Input>(
    sim: &Simulation<I>,
    step: u64,
    hash: StateHash,
    recorded: Option<&Fields>,
) -> Result<Option<Difference>> {
    if sim.hash()? == hash {
        return Ok(None);
    }
    let Some(recorded) = recorded else { return Ok(Some(Difference::unnamed(step))) };
    Ok(Some(recorded.tape().difference(&sim.tape()?, step)))
}

impl<R: Read> Recording<R> {
    /// Compares two recordings without running anything, so it names the first step, node and field even where a run
    /// cannot be reproduced here.
    pub fn diff(mut self, mut other: Recording<impl Read>) -> Result<Comparison> {
        let (ours, theirs) = (&self.header, &other.header);
        let file =
            ours.files.keys().chain(theirs.files.keys()).find(|name| ours.files.get(*name) != theirs.files.get(*name));
        let mismatch = mismatch(ours, theirs.simulation_version.clone(), theirs.rate, theirs.seed)
            .or(file.cloned().map(Mismatch::Scenario))
            .or(unlike(self.source.step, other.source.step).map(Mismatch::FirstStep));
        if let Some(mismatch) = mismatch {
            return Ok(Comparison::NotComparable(mismatch));
        }
        let at_start = || difference(ours.first_step, self.source.fields().zip(other.source.fields()));
        let (mut first, mut steps, mut hash) =
            ((ours.start.hash != theirs.start.hash).then(at_start), 0, StateHash::default());
        // Reading goes on past a difference, since input that differs later makes it no desync.
        let unequal_length = loop {
            let (a, b) = match (self.source.next()?, other.source.next()?) {
                (Some(a), Some(b)) => (a, b),
                (a, b) => break a.is_some() != b.is_some(),
            };
            let (ours, theirs) = (&a.changes, &b.changes);
            let changed_otherwise = if ours.state_bytes() + theirs.state_bytes() > 0 {
                // After a desync, copies of the whole state differ because of that.
                first.is_none() && ours != theirs && a.hash != b.hash
            } else {
                ours != theirs
            };
            if a.input != b.input || ours.looks != theirs.looks || changed_otherwise {
                return Ok(Comparison::NotComparable(Mismatch::Input(a.step)));
            }
            if first.is_none() && a.hash != b.hash {
                first = Some(difference(a.step, a.fields.zip(b.fields)));
            }
            (steps, hash) = (steps + 1, hash.then(a.hash));
        };
        let cut_short = self.source.is_cut_short || other.source.is_cut_short;
        Ok(first.map_or(Comparison::Identical { steps, hash, cut_short, unequal_length }, Comparison::Different))
    }

    /// Runs the rest of the recording in `sim`, which has been built as the recorded one was, and compares every step.
    pub fn replay<I: Input>(self, sim: &mut Simulation<I>) -> Result<Comparison> {
        self.replay_with(sim, |_| Ok(()))
    }

    /// [`Recording::replay`], with the game's own code in each step.
    pub fn replay_with<I: Input>(
        mut self,
        sim: &mut Simulation<I>,
        mut host: impl FnMut(&mut HostStep<'_, I>) -> Result,
    ) -> Result<Comparison> {
        if let Some(end) = self.start(sim)? {
            return Ok(end);
        }
        let (first, mut hash) = (self.source.step, StateHash::default());
        loop {
            match self.advance(sim, &mut host)? {
                Some(Ok(step)) => hash = hash.then(step),
                Some(Err(difference)) => return Ok(Comparison::Different(difference)),
                None => {
                    let (steps, cut_short) = (self.source.step - first, self.source.is_cut_short);
                    return Ok(Comparison::Identical { steps, hash, cut_short, unequal_length: false });
                }
            }
        }
    }

    /// Brings `sim` forward to the end of `step`, from the last keyframe before that. To go back, open the recording
    /// again and build a new simulation. If the runs part on the way, that is [`Error::Diverged`].
    pub fn seek<I: Input>(&mut self, sim: &mut Simulation<I>, step: u64) -> Result {
        self.seek_with(sim, step, |_| Ok(()))
    }

    /// [`Recording::seek`], with the game's own code in each step.
    pub fn seek_with<I: Input>(
        &mut self,
        sim: &mut Simulation<I>,
        step: u64,
        mut host: impl FnMut(&mut HostStep<'_, I>) -> Result,
    ) -> Result {
        if let Some(end) = self.start(sim)? {
            return Err(Error::Diverged(end.into()));
        }
        if step < self.source.step {
            let reached = self.source.step;
            return Err(Error::Other(format!(
                "the recording is at step {reached}, so it cannot seek back to step {step}. Open it again, or seek further on."
            )));
        }
        if self.header.has_keyframes
            && let Some(state) = self.source.skip_to_keyframe(step)?
        {
            sim.restore(&sim.decode_snapshot(&state, self.source.memory_limit())?)?;
        }
        while self.source.step < step {
            let ended = |last| {
                Error::Other(format!("the recording ends at step {last}, so there is no step {step} to seek to."))
            };
            if let Err(difference) = self.advance(sim, &mut host)?.ok_or_else(|| ended(self.source.step))? {
                return Err(Error::Diverged(Comparison::Different(difference).into()));
            }
        }
        Ok(())
    }

    /// Runs the next step in `sim`, for a player that draws between steps. It says whether there was one, and a
    /// difference from the recording is [`Error::Diverged`].
    pub fn play_step<I: Input>(&mut self, sim: &mut Simulation<I>) -> Result<bool> {
        self.play_step_with(sim, |_| Ok(()))
    }

    /// [`Recording::play_step`], with the game's own code in the step.
    pub fn play_step_with<I: Input>(
        &mut self,
        sim: &mut Simulation<I>,
        mut host: impl FnMut(&mut HostStep<'_, I>) -> Result,
    ) -> Result<bool> {
        let end = match self.start(sim)? {
            Some(end) => end,
            None => match self.advance(sim, &mut host)? {
                Some(Err(difference)) => Comparison::Different(difference),
                played => return Ok(played.is_some()),
            },
        };
        Err(Error::Diverged(end.into()))
    }

    fn start<I: Input>(&mut self, sim: &mut Simulation<I>) -> Result<Option<Comparison>> {
        let header = &self.header;
        if self.started {
            return Ok(None);
        }
        // A recording that began later has its own rate in its first state.
        let rate = if header.first_step > 0 { header.rate } else { sim.rate() };
        if let Some(mismatch) = mismatch(header, sim.simulation_version(), rate, sim.seed()) {
            return Ok(Some(Comparison::NotComparable(mismatch)));
        }
        header.start.changes.iter().try_for_each(|changes| sim.repeat(changes, None, self.source.memory_limit()))?;
        let difference = check(sim, header.first_step, header.start.hash, self.source.fields())?;
        self.started = difference.is_none();
        Ok(difference.map(Comparison::Different))
    }

    /// The next step's hash, or how it differs.
    fn advance<I: Input>(
        &mut self,
        sim: &mut Simulation<I>,
        host: &mut dyn FnMut(&mut HostStep<'_, I>) -> Result,
    ) -> Result<Option<Result<StateHash, Difference>>> {
        let memory_limit = self.source.memory_limit();
        let Some(Played { step, hash, input, changes, fields }) = self.source.next()? else { return Ok(None) };
        sim.repeat(&changes, Some(input), memory_limit)?;
        sim.step_with(host);
        Ok(Some(check(sim, step, hash, fields)?.map_or(Ok(hash), Err)))
    }
}
