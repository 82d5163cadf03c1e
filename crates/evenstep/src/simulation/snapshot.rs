//! Hashing a simulation's state, and keeping it in memory or as bytes.

use super::Simulation;
use crate::error::Result;
use crate::id::Renumbering;
use crate::scene::{Data, LeftOut, LoadOptions, Loading, SavedScene};
use crate::state::{Format, Packing, StateHash, StateWriter, decode, encode};
use crate::step::{Input, Progress};
use serde::{Deserialize, Serialize};

/// A copy of all of a simulation's state after some step, together with its nodes' drawing settings.
///
/// ```
/// # use evenstep::*;
/// let mut sim = Simulation::new(Rate::hz(50)?);
/// sim.spawn(Node::new("kart").with(Motion::linear([0.0, 0.0, -10.0])))?;
/// let (snapshot, hash) = (sim.snapshot(), sim.hash()?);
/// sim.step();
/// sim.restore(&snapshot)?;
/// assert_eq!(sim.hash()?, hash);
/// # Ok::<(), evenstep::Error>(())
/// ```
#[doc(alias("save state", "rollback"))]
pub struct Snapshot {
    /// Boxed, so that the locks of its digests are not within the snapshot itself.
    pub(super) data: Box<Data>,
    pub(super) progress: Progress,
}

const FORMAT: Format = Format { magic: b"EVENSNAP", version: 1, name: "snapshot" };

#[derive(Serialize, Deserialize)]
struct Saved {
    simulation: Progress,
    scene: SavedScene,
}

fn unpack(bytes: &[u8], memory_limit: usize) -> Result<Vec<u8>> {
    let (_, content) = FORMAT.open(bytes, memory_limit)?.next()?.ok_or_else(|| FORMAT.damaged("it ends early"))?;
    Ok(content)
}

impl Snapshot {
    /// The number of steps that had run when the snapshot was taken.
    pub fn steps(&self) -> u64 {
        self.progress.steps
    }

    /// Serialises the snapshot to bytes that [`Simulation::load_snapshot`] reads, in any process and any later release.
    /// If a value would not load back unchanged, this returns an error that names its type.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let content = encode(&Saved { simulation: self.progress.clone(), scene: self.data.save()? })?;
        FORMAT.start(&mut bytes).write(0, Packing::Compressed, &content, &mut bytes)?;
        Ok(bytes)
    }
}

impl Clone for Snapshot {
    fn clone(&self) -> Self {
        let mut copy = Self { data: Box::default(), progress: self.progress.clone() };
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.data.copy_from(&source.data);
        self.progress.clone_from(&source.progress);
    }
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Snapshot").field("steps", &self.steps()).finish_non_exhaustive()
    }
}

impl<I: Input> Simulation<I> {
    /// Returns a hash of the state. Only what has changed since the last hash is read again. This fails only if one of
    /// your types fails to serialise.
    pub fn hash(&self) -> Result<StateHash> {
        let mut writer = StateWriter::hashing();
        self.describe(&mut writer);
        writer.finish()
    }

    /// A copy of the state. Take it between steps.
    pub fn snapshot(&self) -> Snapshot {
        let mut snapshot = Snapshot { data: Box::default(), progress: self.scheduler.progress().clone() };
        self.snapshot_into(&mut snapshot);
        snapshot
    }

    /// Like [`Simulation::snapshot`], but overwrites `snapshot` and reuses its memory.
    pub fn snapshot_into(&self, snapshot: &mut Snapshot) {
        self.scene.copy_into(&mut snapshot.data);
        snapshot.progress.clone_from(self.scheduler.progress());
    }

    pub(crate) fn encode_state(&self) -> Result<Vec<u8>> {
        encode(&Saved { simulation: self.scheduler.progress().clone(), scene: self.scene.save()? })
    }

    /// Reads what [`Snapshot::to_bytes`] wrote. The simulation must know each type of the user's that is in it: see
    /// [`Scene::register`](crate::Scene::register). The bytes are [trusted](LoadOptions::trusted).
    pub fn load_snapshot(&self, bytes: &[u8]) -> Result<Snapshot> {
        self.decode_snapshot(&unpack(bytes, usize::MAX)?, usize::MAX)
    }

    /// [`Simulation::load_snapshot`] for a player's save, which may be from before a patch or from a stranger. It leaves
    /// out the types that the scene does not know, fits the ids to the scene's count of local nodes, and says so.
    ///
    /// ```
    /// # use evenstep::*;
    /// # let mut sim = Simulation::new(Rate::hz(50)?);
    /// # let bytes = sim.snapshot().to_bytes()?;
    /// let (snapshot, left_out) = sim.load_save(&bytes, LoadOptions::untrusted().memory_limit(64 << 20))?;
    /// left_out.iter().for_each(|part| eprintln!("{part}"));
    /// sim.restore(&snapshot)?;
    /// # Ok::<(), Error>(())
    /// ```
    pub fn load_save(&self, bytes: &[u8], options: LoadOptions) -> Result<(Snapshot, Vec<LeftOut>)> {
        let content = unpack(bytes, options.get_memory_limit())?;
        let mut loading = Loading::lenient(options, &content);
        let saved: Saved = decode(&content, "state")?;
        let (from, to) = (saved.scene.local_slots(), self.scene.local_slots());
        if from == to {
            return Ok((self.load_saved(saved, &mut loading)?, loading.left_out));
        }
        drop(saved);
        loading.left_out.push(LeftOut::Ids { saved: from as usize, now: to as usize });
        let snapshot = Renumbering { from, to }.during(|| {
            let mut saved: Saved = decode(&content, "state")?;
            saved.scene.set_local_slots(to);
            self.load_saved(saved, &mut loading)
        })?;
        Ok((snapshot, loading.left_out))
    }

    pub(crate) fn decode_snapshot(&self, content: &[u8], memory_limit: usize) -> Result<Snapshot> {
        self.load_saved(decode(content, "state")?, &mut Loading::strict(memory_limit, content))
    }

    fn load_saved(&self, saved: Saved, loading: &mut Loading) -> Result<Snapshot> {
        // No run comes near this, and counting on from it cannot overflow.
        if saved.simulation.steps > u64::MAX / 4 || !saved.simulation.tempo.is_sound() {
            return Err(FORMAT.damaged("its count of steps or its slow motion is impossible"));
        }
        Ok(Snapshot { data: Box::new(self.scene.load(saved.scene, loading)?), progress: saved.simulation })
    }

    pub(crate) fn describe(&self, out: &mut StateWriter) {
        self.scene.describe(out);
        self.describe_progress(out);
    }

    pub(super) fn describe_progress(&self, out: &mut StateWriter) {
        out.add("simulation", self.scheduler.progress());
    }
}
