//! Reading a recording, step by step.

use super::Fields;
use super::format::{
    Changes, Context, END, FORMAT, HEADER, Header, KEYFRAME, SIMULATION_VERSION, STEPS, StepRecord, Steps,
};
use crate::error::Result;
use crate::present::Departure;
use crate::state::{ChunkReader, StateHash, decode};
use crate::time::Rate;
use std::collections::VecDeque;
use std::io::Read;

/// Reads a recording once from its start, in memory that does not grow with the recording's length.
/// [`Recording::replay`] and [`Recording::diff`] check it. [`Recording::play_step`] shows it in a simulation, and
/// [`Recording::poses`] shows it without one.
///
/// ```
/// # use evenstep::*;
/// fn check(bytes: &[u8]) -> Result<Comparison> {
///     let recording = Recording::open(bytes)?;
///     // Build the simulation just as the recorded one was built.
///     let mut sim = Simulation::<()>::with_input(recording.rate(), recording.seed());
///     sim.spawn(Node::new("kart").with(Motion::linear([0.0, 0.0, -10.0])))?;
///     recording.replay(&mut sim)
/// }
/// assert!(check(b"not a recording").is_err());
/// # Ok::<(), evenstep::Error>(())
/// ```
#[doc(alias = "replay")]
pub struct Recording<R> {
    pub(crate) header: Header,
    pub(crate) source: Source<R>,
    /// Whether its format has departures, which version 1 has not.
    pub(crate) has_departures: bool,
    /// Whether a simulation has been put at its start.
    pub(crate) started: bool,
}

pub(crate) struct Source<R> {
    chunks: ChunkReader<R>,
    /// Chunks of steps that a seek has read ahead.
    ahead: VecDeque<Vec<u8>>,
    steps: std::vec::IntoIter<StepRecord>,
    context: Context,
    has_fields: bool,
    /// The number of the last step given.
    pub step: u64,
    ended: bool,
    pub is_cut_short: bool,
}

/// One step, whole.
pub(crate) struct Played<'a> {
    pub step: u64,
    pub hash: StateHash,
    pub input: &'a [u8],
    pub changes: Changes,
    pub fields: Option<&'a Fields>,
    pub departures: Vec<Departure>,
}

impl<R: Read> Recording<R> {
    /// Reads the start of a recording. The state in it is [trusted](crate::LoadOptions::trusted) when it is played.
    pub fn open(source: R) -> Result<Self> {
        Self::open_within(source, usize::MAX)
    }

    /// Like [`Recording::open`], but with a [memory limit](crate::LoadOptions::memory_limit) in bytes. The limit
    /// applies to each chunk of the recording, and to each copy of the state in it.
    pub fn open_within(source: R, memory_limit: usize) -> Result<Self> {
        let mut chunks = FORMAT.open(source, memory_limit)?;
        let has_departures = chunks.version > 1;
        let header = chunks
            .next()?
            .filter(|chunk| chunk.0 == HEADER)
            .ok_or_else(|| FORMAT.damaged("it ends within its header"))?;
        let mut header: Header = decode(&header.1, "header")?;
        let (has_fields, step) = (header.start.whole || header.start.values.is_some(), header.first_step);
        let (ahead, steps, mut context): (_, _, Context) = Default::default();
        context.unpack(&mut header.start, memory_limit)?;
        let source = Source { chunks, ahead, steps, context, has_fields, step, ended: false, is_cut_short: false };
        Ok(Self { header, source, has_departures, started: false })
    }

    /// The seed of the simulation.
    pub fn seed(&self) -> u64 {
        self.header.seed
    }

    /// The rate of the first recorded step.
    pub fn rate(&self) -> Rate {
        self.header.rate
    }

    /// A file that was given to [`Recorder::with_file`](crate::Recorder::with_file).
    pub fn file(&self, name: &str) -> Option<&[u8]> {
        self.header.files.get(name).map(|content| &content[..])
    }

    /// Whether the recording stores every field of each step, and so can name the node and field of a difference. It is
    /// `false` for a [light](crate::Recorder::light) recording.
    pub fn has_fields(&self) -> bool {
        self.source.has_fields
    }

    /// Whether the release that made the recording computes steps as this one does. If not, the recorded hashes cannot
    /// be checked, and a replay can only compare poses.
    pub fn is_of_this_release(&self) -> bool {
        let release = self.header.simulation_version.split(',').next();
        release.and_then(|release| release.strip_prefix("evenstep ")?.parse().ok()) == Some(SIMULATION_VERSION)
    }

    /// Reads on to the end, and gives the number of the last step.
    pub fn last_step(mut self) -> Result<u64> {
        while self.source.next()?.is_some() {}
        Ok(self.source.step)
    }
}

impl<R> std::fmt::Debug for Recording<R> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Recording").field("step", &self.source.step).finish_non_exhaustive()
    }
}

fn numbered(content: &[u8]) -> Result<(u64, &[u8])> {
    let (number, rest) = content.split_first_chunk().ok_or_else(|| FORMAT.damaged("a chunk has no step"))?;
    Ok((u64::from_le_bytes(*number), rest))
}

impl<R: Read> Source<R> {
    /// The fields after the last step given, or those of the start.
    pub fn fields(&self) -> Option<&Fields> {
        self.has_fields.then_some(&self.context.fields)
    }

    pub fn memory_limit(&self) -> usize {
        self.chunks.memory_limit
    }

    fn chunk(&mut self) -> Result<Option<(u8, Vec<u8>)>> {
        if self.ended {
            return Ok(None);
        }
        let chunk = self.chunks.next()?;
        (self.is_cut_short, self.ended) = (chunk.is_none(), chunk.as_ref().is_none_or(|chunk| chunk.0 == END));
        Ok(chunk)
    }

    pub fn next(&mut self) -> Result<Option<Played<'_>>> {
        let mut record = loop {
            if let Some(record) = self.steps.next() {
                break record;
            }
            let content =
                match self.ahead.pop_front().map_or_else(|| self.chunk(), |content| Ok(Some((STEPS, content))))? {
                    Some((STEPS, content)) => content,
                    Some(_) => continue,
                    None => return Ok(None),
                };
            let (before, steps) = numbered(&content)?;
            if before != self.step {
                return Err(FORMAT.damaged("its steps are out of order"));
            }
            self.steps = decode::<Steps>(steps, "steps")?.0.into_iter();
            self.context.start_chunk();
        };
        self.context.unpack(&mut record, self.chunks.memory_limit)?;
        self.step = self.step.saturating_add(1);
        Ok(Some(Played {
            step: self.step,
            hash: record.hash,
            input: &self.context.input,
            changes: record.changes.unwrap_or_default(),
            fields: self.fields(),
            departures: record.departures,
        }))
    }

    /// Passes over the steps before the last one that is stored whole and is not after `step`, as far as it
    /// finds one by reading a few chunks ahead.
    pub fn skip_to_whole_step(&mut self, step: u64) -> Result {
        const MOST_AHEAD: usize = 32;
        let reaches = |content: &Vec<u8>| numbered(content).is_ok_and(|(before, _)| before >= step);
        let mut follows_keyframe = false;
        while self.ahead.len() < MOST_AHEAD
            && !self.ahead.back().is_some_and(reaches)
            && let Some((kind, content)) = self.chunk()?
        {
            let (before, _) = numbered(&content)?;
            if kind == STEPS && follows_keyframe && before < step {
                (self.step, self.steps) = (before, Default::default());
                self.ahead.clear();
            }
            if kind == STEPS {
                self.ahead.push_back(content);
            }
            follows_keyframe = kind == KEYFRAME;
        }
        Ok(())
    }

    /// Goes to the last keyframe that is at or before `step`, and gives its state, if there is one still to come.
    pub fn skip_to_keyframe(&mut self, step: u64) -> Result<Option<Vec<u8>>> {
        let mut found = None;
        let is_beyond = |content: &Vec<u8>| numbered(content).is_ok_and(|(before, _)| before >= step);
        // Many short seeks must not pile up chunks.
        if self.ahead.back().is_some_and(is_beyond) {
            return Ok(None);
        }
        while let Some((kind, content)) = self.chunk()? {
            let (before, rest) = numbered(&content)?;
            if kind == KEYFRAME && before <= step {
                (found, self.step, self.steps) = (Some(rest.to_vec()), before, Default::default());
                self.ahead.clear();
            } else if kind == STEPS {
                self.ahead.push_back(content);
            }
            if before > step {
                break;
            }
        }
        Ok(found)
    }
}
