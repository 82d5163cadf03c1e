//! Checking a recording: against another, or against a simulation that is handed the same input.

use crate::comparison::{Comparison, Mismatch};
use crate::error::{Error, Result};
use crate::record::{Fields, Header, Played, Recording, StoredPoses};
use crate::simulation::Simulation;
use crate::state::{Difference, StateHash};
use crate::step::{HostStep, Input};
use crate::time::Rate;
use std::io::Read;

fn unlike<T: PartialEq>(a: T, b: T) -> Option<[T; 2]> {
    (a != b).then_some([a, b])
}

fn other_version(header: &Header, version: String) -> Option<Mismatch> {
    unlike(header.simulation_version.clone(), version).map(Mismatch::SimulationVersion)
}

fn other_start(header: &Header, rate: Rate, seed: u64) -> Option<Mismatch> {
    unlike(header.rate, rate).map(Mismatch::Rate).or(unlike(header.seed, seed).map(Mismatch::Seed))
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

impl<I: Input> Simulation<I> {
    /// The first node and field in which this simulation's state differs from another's, if any does.
    ///
    /// ```
    /// # use evenstep::*;
    /// let [mut ours, mut theirs] = [Rate::hz(50)?; 2].map(Simulation::new);
    /// ours.spawn(Node::new("kart"))?;
    /// let kart = theirs.spawn(Node::new("kart"))?;
    /// assert_eq!(ours.diff(&theirs)?, None);
    /// theirs.nudge(kart)?;
    /// assert_eq!(ours.diff(&theirs)?.and_then(|difference| difference.node).as_deref(), Some("kart"));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn diff(&self, other: &Self) -> Result<Option<Difference>> {
        if self.hash()? == other.hash()? {
            return Ok(None);
        }
        Ok(Some(self.tape()?.difference(&other.tape()?, self.steps())))
    }
}

impl<R: Read> Recording<R> {
    /// Compares two recordings without running anything, so it names the first step, node and field even where a run
    /// cannot be reproduced here.
    pub fn diff(mut self, mut other: Recording<impl Read>) -> Result<Comparison> {
        let (ours, theirs) = (&self.header, &other.header);
        let file =
            ours.files.keys().chain(theirs.files.keys()).find(|name| ours.files.get(*name) != theirs.files.get(*name));
        let mismatch = other_version(ours, theirs.simulation_version.clone())
            .or(other_start(ours, theirs.rate, theirs.seed))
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
        let identical = Comparison::Identical { steps, hash, cut_short, unequal_length, only_poses: false };
        Ok(first.map_or(identical, Comparison::Different))
    }

    /// Runs the rest of the recording in `sim`, which has been built as the recorded one was, and compares every step.
    ///
    /// For a recording from [another release](Recording::is_of_this_release), only the poses are compared. If they
    /// differ, the result is [`Comparison::NotComparable`]. A light recording from another release has no poses, so it
    /// is run but is never comparable.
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
        while let Some(step) = self.advance(sim, &mut host)? {
            match step {
                Ok(step) => hash = hash.then(step),
                Err(parting) => return Ok(parting),
            }
        }
        let (steps, cut_short) = (self.source.step - first, self.source.is_cut_short);
        let only_poses = !self.is_of_this_release();
        Ok(match other_version(&self.header, sim.simulation_version()).filter(|_| !self.has_fields()) {
            Some(unchecked) => Comparison::NotComparable(unchecked),
            None => Comparison::Identical { steps, hash, cut_short, unequal_length: false, only_poses },
        })
    }

    /// Advances `sim` to the end of `step`, starting from the last keyframe before it. To go back, open the recording
    /// again and build a new simulation. Returns [`Error::Diverged`] if `sim` differs from the recording on the way.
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
            return Err(Error::cannot_seek_back(self.source.step, step));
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
            if let Err(parting) = self.advance(sim, &mut host)?.ok_or_else(|| ended(self.source.step))? {
                return Err(Error::Diverged(parting.into()));
            }
        }
        Ok(())
    }

    /// Runs the next recorded step in `sim`, so that the caller can draw between steps. Returns `false` at the end of
    /// the recording, and [`Error::Diverged`] if `sim` differs from it. A light recording from another release plays
    /// unchecked.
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
                Some(Err(parting)) => parting,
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
        let is_ours = self.is_of_this_release();
        let version = other_version(header, sim.simulation_version()).filter(|_| is_ours);
        if let Some(mismatch) = version.or(other_start(header, rate, sim.seed())) {
            return Ok(Some(Comparison::NotComparable(mismatch)));
        }
        header.start.changes.iter().try_for_each(|changes| sim.repeat(changes, None, self.source.memory_limit()))?;
        let difference =
            if is_ours { check(sim, header.first_step, header.start.hash, self.source.fields())? } else { None };
        self.started = difference.is_none();
        Ok(difference.map(Comparison::Different))
    }

    /// The next step's hash, or how the runs part in it.
    fn advance<I: Input>(
        &mut self,
        sim: &mut Simulation<I>,
        host: &mut dyn FnMut(&mut HostStep<'_, I>) -> Result,
    ) -> Result<Option<Result<StateHash, Comparison>>> {
        let (memory_limit, is_ours) = (self.source.memory_limit(), self.is_of_this_release());
        let Some(Played { step, hash, input, changes, fields, .. }) = self.source.next()? else { return Ok(None) };
        sim.repeat(&changes, Some(input), memory_limit)?;
        sim.step_with(host);
        let parting = if is_ours {
            check(sim, step, hash, fields)?.map(Comparison::Different)
        } else {
            let stored = fields.map(StoredPoses::read).transpose()?;
            stored.and_then(|stored| stored.difference(sim, step)).map(Mismatch::Poses).map(Comparison::NotComparable)
        };
        Ok(Some(parting.map_or(Ok(hash), Err)))
    }
}
