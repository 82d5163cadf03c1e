//! Hashes, snapshots and recordings.

use crate::numbers::number;
use crate::{Core, Result};
use evenstep::{Input, LoadOptions, Recorder, Resource, Snapshot};
use js_sys::Array;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use wasm_bindgen::prelude::*;

/// A step's input, which JavaScript has latched and encoded.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct InputText(pub String);

impl Input for InputText {
    fn clear_events(&mut self) {}
}

/// Each part of the game's own state, encoded.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct GameState(BTreeMap<String, String>);

impl Resource for GameState {
    const NAME: &'static str = "state";
}

#[derive(Clone, Default)]
pub struct SharedBytes(Arc<Mutex<Vec<u8>>>);

impl SharedBytes {
    fn bytes(&self) -> MutexGuard<'_, Vec<u8>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl std::io::Write for SharedBytes {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        let mut all = self.bytes();
        all.try_reserve(bytes.len())?;
        all.write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

#[wasm_bindgen]
pub struct CoreSnapshot(Snapshot);

#[wasm_bindgen]
impl CoreSnapshot {
    pub fn steps(&self) -> f64 {
        self.0.steps() as f64
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok(self.0.to_bytes()?)
    }
}

impl Core {
    /// The game's name for a field such as `state[3]`. The library counts a map's keys and values in turn.
    fn part_of_state(&self, field: &str) -> Option<String> {
        let place: usize = field.strip_prefix("state[")?.strip_suffix(']')?.parse().ok()?;
        let name = self.sim.resource::<GameState>()?.0.keys().nth(place / 2)?;
        Some(format!("state.{name}"))
    }
}

#[wasm_bindgen]
impl Core {
    /// Takes each name and then its text.
    pub fn set_state(&mut self, parts: Vec<String>) {
        let mut state = GameState::default();
        for [name, text] in parts.as_chunks().0 {
            state.0.insert(name.clone(), text.clone());
        }
        // A recording copies the whole state after any write between steps.
        if self.sim.resource() != Some(&state) {
            // Its name was registered at the start, so it is not refused.
            _ = self.sim.insert_resource(state);
        }
    }

    pub fn state(&self) -> Vec<String> {
        let parts = self.sim.resource::<GameState>().into_iter().flat_map(|state| &state.0);
        parts.flat_map(|(name, text)| [name.clone(), text.clone()]).collect()
    }

    pub fn hash(&self) -> Result<String> {
        Ok(self.sim.hash()?.to_string())
    }

    /// The first difference: as a sentence, and then its node, its field and its two values. What is not known is empty.
    pub fn diff(&self, other: &Self) -> Result<Option<Vec<String>>> {
        Ok(self.sim.diff(&other.sim)?.map(|mut found| {
            found.field = found.field.map(|field| self.part_of_state(&field).unwrap_or(field));
            let (sentence, [ours, theirs]) = (found.to_string(), found.values.unwrap_or_default());
            vec![sentence, found.node.unwrap_or_default(), found.field.unwrap_or_default(), ours, theirs]
        }))
    }

    pub fn nudge_in(&mut self, step: f64, name: String) {
        self.sim.nudge_in(step as u64, name);
    }

    pub fn snapshot(&self) -> CoreSnapshot {
        CoreSnapshot(self.sim.snapshot())
    }

    pub fn load_snapshot(&self, bytes: &[u8]) -> Result<CoreSnapshot> {
        // To run out of memory would end every simulation on the page.
        const MEMORY_LIMIT: usize = 1 << 30;
        Ok(CoreSnapshot(self.sim.load_save(bytes, LoadOptions::untrusted().memory_limit(MEMORY_LIMIT))?.0))
    }

    /// The id and the name of each node in a snapshot's bytes, and whether it is tracked.
    pub fn nodes_in(&self, bytes: &[u8]) -> Result<Vec<Array>> {
        let mut scratch = Self::new(1.0, 0.0, self.local_nodes)?;
        scratch.restore(&scratch.load_snapshot(bytes)?)?;
        let sim = &scratch.sim;
        let row = |node| {
            let is_tracked = sim.poses().is_tracked(sim, node);
            Array::of3(&number(node).into(), &sim.name(node).into(), &is_tracked.into())
        };
        Ok(sim.nodes().map(row).collect())
    }

    pub fn restore(&mut self, snapshot: &CoreSnapshot) -> Result {
        Ok(self.sim.restore(&snapshot.0)?)
    }

    pub fn roll_back(&mut self, snapshot: &CoreSnapshot) -> Result {
        Ok(self.sim.roll_back(&snapshot.0)?)
    }

    pub fn record(&mut self, is_light: bool, rollback_window: f64) -> Result {
        self.recorded = SharedBytes::default();
        let recorder = Recorder::new(self.recorded.clone()).rollback_window(rollback_window as u64);
        Ok(self.sim.record(if is_light { recorder.light() } else { recorder })?)
    }

    pub fn finish_recording(&mut self) -> Result<Vec<u8>> {
        self.sim.finish_recording()?;
        Ok(std::mem::take(&mut self.recorded.bytes()))
    }
}
