use super::format::{Changes, Context, END, FORMAT, HEADER, Header, KEYFRAME, STEPS, StepRecord};
use crate::error::{Error, Result};
use crate::state::{ChunkWriter, StateHash, Tape, encode};
use serde_bytes::ByteBuf;
use std::collections::BTreeMap;
use std::io::Write;

/// How to record a run: see [`Simulation::record`](crate::Simulation::record).
#[must_use]
pub struct Recorder {
    out: Box<dyn Write + Send + Sync>,
    pub(crate) files: BTreeMap<String, ByteBuf>,
    pub(crate) fields: bool,
    pub(crate) keyframe_every: u64,
}

impl Recorder {
    /// One that writes to `out` as the run goes: each step's input, commands, hash and fields, and a keyframe every
    /// 250 steps.
    pub fn new(out: impl Write + Send + Sync + 'static) -> Self {
        Self { out: Box::new(out), files: BTreeMap::new(), fields: true, keyframe_every: 250 }
    }

    /// Keeps a file that says how the simulation is built, such as a level. Runs whose files differ are not comparable.
    pub fn with_file(mut self, name: impl Into<String>, content: impl Into<Vec<u8>>) -> Self {
        self.files.insert(name.into(), content.into().into());
        self
    }

    /// Leaves out each step's fields. A difference is then found at its step, but its node and field cannot be named.
    pub fn light(self) -> Self {
        Self { fields: false, ..self }
    }

    /// Sets how many steps apart the keyframes for seeking are. With 0 there are none.
    pub fn keyframe_every(self, steps: u64) -> Self {
        Self { keyframe_every: steps, ..self }
    }
}

impl std::fmt::Debug for Recorder {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Recorder").field("fields", &self.fields).finish_non_exhaustive()
    }
}

/// A recording that is being written.
pub(crate) struct Taping {
    pub options: Recorder,
    chunks: ChunkWriter,
    context: Context,
    /// The steps that are not written yet, about how many bytes they are, and the number of the one before them.
    steps: Vec<StepRecord>,
    bytes: usize,
    written: u64,
}

impl Taping {
    /// A crash loses at most this many steps, or about this many bytes of them.
    const CHUNK_STEPS: usize = 50;
    const CHUNK_BYTES: usize = 16 << 20;

    pub fn start(
        options: Recorder,
        mut header: Header,
        hash: StateHash,
        changes: Changes,
        tape: Option<Tape>,
    ) -> Result<Self> {
        let mut start = Vec::new();
        let chunks = FORMAT.start(&mut start);
        header.start = Context::default().pack(hash, Vec::new(), changes, tape);
        let mut taping = Self {
            options,
            chunks,
            context: Context::default(),
            steps: Vec::new(),
            bytes: 0,
            written: header.first_step,
        };
        taping.write(start, HEADER, &encode(&header)?).map(|()| taping)
    }

    /// How many steps the recording reaches to.
    pub fn reached(&self) -> u64 {
        self.written + self.steps.len() as u64
    }

    pub fn step(&mut self, hash: StateHash, input: Vec<u8>, changes: Changes, tape: Option<Tape>) -> Result {
        self.bytes += input.len()
            + tape.as_ref().map_or(0, |tape| tape.values.len())
            + changes.state.as_ref().map_or(0, |state| state.len());
        self.steps.push(self.context.pack(hash, input, changes, tape));
        if self.steps.len() >= Self::CHUNK_STEPS || self.bytes >= Self::CHUNK_BYTES { self.flush() } else { Ok(()) }
    }

    pub fn keyframe(&mut self, state: &[u8]) -> Result {
        self.flush().and_then(|()| self.write_numbered(KEYFRAME, state))
    }

    pub fn finish(mut self) -> Result {
        self.flush().and_then(|()| self.write_numbered(END, &[]))
    }

    fn flush(&mut self) -> Result {
        if !self.steps.is_empty() {
            self.write_numbered(STEPS, &encode(&self.steps)?)?;
            (self.written, self.bytes, self.context) = (self.reached(), 0, Context::default());
            self.steps.clear();
        }
        Ok(())
    }

    fn write_numbered(&mut self, kind: u8, content: &[u8]) -> Result {
        self.write(Vec::new(), kind, &[&self.written.to_le_bytes(), content].concat())
    }

    fn write(&mut self, mut bytes: Vec<u8>, kind: u8, content: &[u8]) -> Result {
        self.chunks.write(kind, content, &mut bytes)?;
        let written = self.options.out.write_all(&bytes).and_then(|()| self.options.out.flush());
        written.map_err(|error| Error::io("the recording could not be written", &error))
    }
}
