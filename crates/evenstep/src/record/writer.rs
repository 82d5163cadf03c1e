//! Writing a recording as the run goes.

use super::fields::stored_bytes;
use super::format::{Changes, Context, END, FORMAT, HEADER, Header, KEYFRAME, STEPS, StepRecord};
use super::survey::{ChangedParts, Watcher};
use crate::error::{Error, Result};
use crate::math::Transform;
use crate::present::Departure;
use crate::state::{ChunkWriter, Packing, StateHash, encode, encode_onto};
use serde_bytes::ByteBuf;
use std::collections::{BTreeMap, VecDeque};
use std::io::Write;

/// The destination and the options of a recording. Pass it to [`Simulation::record`](crate::Simulation::record).
///
/// ```
/// # use evenstep::*;
/// let mut sim = Simulation::new(Rate::hz(50)?);
/// sim.spawn(Node::new("kart").with(Motion::linear([0.0, 0.0, -10.0])))?;
/// let out = std::io::sink(); // in a game, a file
/// sim.record(Recorder::new(out).keyframe_every(100))?;
/// sim.step();
/// sim.finish_recording()?;
/// # Ok::<(), evenstep::Error>(())
/// ```
#[must_use]
pub struct Recorder {
    out: Box<dyn Write + Send + Sync>,
    pub(crate) files: BTreeMap<String, ByteBuf>,
    pub(crate) fields: bool,
    pub(crate) keyframe_every: u64,
    rollback_window: u64,
}

impl Recorder {
    /// Creates a recorder that writes to `out` as the run goes. By default it writes each step's input, commands, hash
    /// and fields, and a keyframe every 250 steps.
    pub fn new(out: impl Write + Send + Sync + 'static) -> Self {
        Self { out: Box::new(out), files: BTreeMap::new(), fields: true, keyframe_every: 250, rollback_window: 0 }
    }

    /// Attaches a file that says how the simulation is built, such as a level. Runs whose files differ are not
    /// comparable.
    pub fn with_file(mut self, name: impl Into<String>, content: impl Into<Vec<u8>>) -> Self {
        self.files.insert(name.into(), content.into().into());
        self
    }

    /// Leaves out each step's fields. A difference is then found at its step, but its node and field cannot be named,
    /// and the recording has no [poses](crate::Recording::poses).
    pub fn light(self) -> Self {
        Self { fields: false, ..self }
    }

    /// Sets the number of steps between keyframes, which are used for seeking. The default is 250, and 0 means none.
    pub fn keyframe_every(self, steps: u64) -> Self {
        Self { keyframe_every: steps, ..self }
    }

    /// Lets the simulation be rolled back by up to this many steps, by writing a step only once it is that old. The
    /// recording then holds the corrected run, without its last `steps` steps, whose input may still be a guess.
    pub fn rollback_window(self, steps: u64) -> Self {
        Self { rollback_window: steps, ..self }
    }
}

impl std::fmt::Debug for Recorder {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Recorder").field("fields", &self.fields).finish_non_exhaustive()
    }
}

/// A step as it was run.
pub(crate) struct Taken {
    pub hash: StateHash,
    pub input: Vec<u8>,
    pub changes: Changes,
    pub parts: Option<ChangedParts>,
    pub departures: Vec<Departure>,
    /// The state after it, if a keyframe is due.
    pub keyframe: Option<Vec<u8>>,
}

/// A recording that is being written.
pub(crate) struct Taping {
    pub options: Recorder,
    pub watcher: Watcher,
    chunks: ChunkWriter,
    context: Context,
    /// The steps that are not written yet, about how many bytes they are, and the number of the one before them.
    steps: Vec<StepRecord>,
    bytes: usize,
    written: u64,
    /// The steps after those, which a rollback may still replace, and the hash before them.
    held: VecDeque<Taken>,
    settled_hash: StateHash,
}

impl Taping {
    /// A crash loses at most this many steps, or about this many bytes of them.
    const CHUNK_STEPS: usize = 50;
    const CHUNK_BYTES: usize = 1 << 20;
    /// Changes to numbers are mostly noise. A chunk that is mostly those, and has over this many bytes of them, is not
    /// worth compressing.
    const MOST_COMPRESSED_NOISE: usize = 256 << 10;

    pub fn start(
        (options, watcher): (Recorder, Watcher),
        mut header: Header,
        hash: StateHash,
        changes: Changes,
        parts: Option<ChangedParts>,
    ) -> Result<Self> {
        let mut start = Vec::new();
        let chunks = FORMAT.start(&mut start);
        let mut context = Context::default();
        context.start_afresh();
        header.start = context.pack(hash, Vec::new(), changes, parts);
        let mut taping = Self {
            options,
            chunks,
            watcher,
            context,
            steps: Vec::new(),
            bytes: 0,
            written: header.first_step,
            held: VecDeque::new(),
            settled_hash: hash,
        };
        taping.write(start, HEADER, Packing::Compressed, &encode(&header)?).map(|()| taping)
    }

    /// How many steps can no longer be replaced.
    fn settled(&self) -> u64 {
        self.written + self.steps.len() as u64
    }

    /// Makes the recording go on from the end of `step`, and gives the hash that it has for that.
    pub fn go_on_from(&mut self, step: u64) -> Result<StateHash> {
        let kept = step.checked_sub(self.settled()).filter(|&kept| kept <= self.held.len() as u64);
        let kept = kept.ok_or(Error::Unavailable(
            "the simulation was restored to a step outside the recorder's `rollback_window`, so the recording stops.",
        ))?;
        for parts in self.held.drain(kept as usize..).filter_map(|dropped| dropped.parts) {
            self.watcher.forget(&parts);
        }
        Ok(self.held.back().map_or(self.settled_hash, |last| last.hash))
    }

    pub fn step(&mut self, taken: Taken) -> Result {
        self.held.push_back(taken);
        let is_old = self.held.len() as u64 > self.options.rollback_window;
        self.held.pop_front_if(|_| is_old).map_or(Ok(()), |taken| self.settle(taken))
    }

    fn settle(&mut self, Taken { hash, input, changes, parts, departures, keyframe }: Taken) -> Result {
        self.settled_hash = hash;
        self.bytes += input.len() + changes.state_bytes() + departures.len() * size_of::<Transform>();
        let record = StepRecord { departures, ..self.context.pack(hash, input, changes, parts) };
        let stored = stored_bytes(&record.parts);
        self.bytes += stored.shapes + stored.deltas;
        self.steps.push(record);
        if self.steps.len() >= Self::CHUNK_STEPS || self.bytes >= Self::CHUNK_BYTES || keyframe.is_some() {
            self.flush()?;
        }
        let Some(state) = keyframe else { return Ok(()) };
        self.context.start_afresh();
        self.write_numbered(KEYFRAME, &state)
    }

    pub fn finish(mut self) -> Result {
        self.flush().and_then(|()| self.write_numbered(END, &[]))
    }

    fn flush(&mut self) -> Result {
        // They are taken first, so that nothing is written again after a write has failed.
        let (end, steps) = (self.settled(), std::mem::take(&mut self.steps));
        if !steps.is_empty() {
            let mut content = Vec::with_capacity(self.bytes + self.bytes / 8);
            content.extend(self.written.to_le_bytes());
            encode_onto(&steps, &mut content)?;
            let noise: usize = steps.iter().map(|step| stored_bytes(&step.parts).deltas).sum();
            let is_noise = noise > Self::MOST_COMPRESSED_NOISE.max(content.len() / 2);
            self.write(Vec::new(), STEPS, if is_noise { Packing::Plain } else { Packing::Compressed }, &content)?;
            (self.written, self.bytes) = (end, 0);
            self.context.start_chunk();
        }
        Ok(())
    }

    fn write_numbered(&mut self, kind: u8, content: &[u8]) -> Result {
        self.write(Vec::new(), kind, Packing::Compressed, &[&self.written.to_le_bytes(), content].concat())
    }

    fn write(&mut self, mut bytes: Vec<u8>, kind: u8, packing: Packing, content: &[u8]) -> Result {
        self.chunks.write(kind, packing, content, &mut bytes)?;
        let written = self.options.out.write_all(&bytes).and_then(|()| self.options.out.flush());
        written.map_err(|error| Error::io("the recording could not be written", &error))
    }
}

/// The last steps before an early return or a panic are the ones that explain it.
impl Drop for Taping {
    fn drop(&mut self) {
        if let Err(error) = self.flush() {
            log::error!("{error}");
        }
    }
}
