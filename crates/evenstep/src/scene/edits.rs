//! What has been done to shared state between two steps, for a recording.
//!
//! Commands are kept as they are. Any other change can only be kept as a copy of the whole state, which is taken
//! when a command or a step comes after it.

use super::{Command, NodeId, Realm, Scene};
use crate::error::Result;
use crate::math::Transform;
use crate::state::{StateHash, encode};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

/// Commands, and the scene's whole state after them and the direct changes that followed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct StateCopy {
    pub commands: Vec<Command>,
    pub scene: ByteBuf,
}

#[derive(Debug, Default)]
pub(super) struct Edits {
    listening: bool,
    /// The scene's hash when the listening began, until anything is kept.
    unchanged: Option<StateHash>,
    /// Whether there has been a direct change since the last copy.
    direct: bool,
    /// Whether the state has been replaced, after which nothing else needs keeping.
    restored: bool,
    copies: Vec<Result<StateCopy>>,
    commands: Vec<Command>,
    /// The launches of nodes that the next copy is the first to have.
    launches: Vec<Command>,
}

impl Edits {
    /// Past these, the picture of a replay may miss a jump. Its state is still exact, by the last copy.
    const MOST_COPIES: usize = 8;
    const MOST_COMMANDS: usize = 4096;

    pub fn note_restore(&mut self) {
        self.restored = true;
    }
}

/// All that was done between two steps.
pub(crate) enum Edited {
    /// Each copy in turn, and then the commands.
    Changed { copies: Vec<StateCopy>, commands: Vec<Command> },
    /// The state was replaced, or the scene was.
    Restored,
}

impl Scene {
    /// Starts keeping what is done to shared state. `hash` is the scene's own, as it is now.
    pub(crate) fn listen_for_edits(&mut self, hash: StateHash) {
        self.edits = Edits { listening: true, unchanged: Some(hash), ..Edits::default() };
    }

    pub(crate) fn stop_listening(&mut self) {
        self.edits = Edits::default();
    }

    /// Stops keeping what is done, and gives what was.
    pub(crate) fn take_edits(&mut self) -> Result<Edited> {
        self.copy_direct_changes();
        let Edits { listening, restored, copies, commands, .. } = std::mem::take(&mut self.edits);
        if restored || !listening {
            return Ok(Edited::Restored);
        }
        Ok(Edited::Changed { copies: copies.into_iter().collect::<Result<_>>()?, commands })
    }

    /// To be called when anything of the slot that is state may be changed.
    #[inline(always)]
    pub(super) fn note_edit(&mut self, slot: u32) {
        if self.edits.listening && self.realm(slot) == Realm::Shared {
            self.edits.direct = true;
        }
    }

    /// To be called when state that is no node's may be changed.
    pub(super) fn note_shared_edit(&mut self) {
        self.edits.direct = true;
    }

    pub(super) fn note_launch(&mut self, node: NodeId, pose: Transform) {
        if self.edits.listening && !self.is_local(node) && self.edits.launches.len() < Edits::MOST_COMMANDS {
            self.edits.launches.push(Command::Launch { node, pose });
        }
    }

    /// Runs `obey`, and keeps `command` in place of the changes that it makes.
    pub(super) fn recorded(&mut self, command: &Command, obey: impl FnOnce(&mut Self) -> Result) -> Result {
        let shared = self.edits.listening.then(|| command.with_only(|node| !self.is_local(node))).flatten();
        let Some(shared) = shared else { return obey(self) };
        if self.edits.copies.len() + 1 < Edits::MOST_COPIES {
            self.copy_direct_changes();
        }
        let (direct, waited) = (self.edits.direct, !self.data.waiting.is_empty());
        // Commands that its hooks give are part of it.
        self.edits.listening = false;
        let outcome = obey(self);
        self.edits.listening = true;
        self.edits.direct = direct;
        // Even one that is refused may have carried out those that waited.
        if outcome.is_ok() || waited && self.data.waiting.is_empty() {
            self.edits.unchanged = None;
            if self.edits.commands.len() < Edits::MOST_COMMANDS {
                self.edits.commands.push(shared);
            } else {
                self.edits.direct = true;
            }
        }
        outcome
    }

    fn copy_direct_changes(&mut self) {
        if !std::mem::take(&mut self.edits.direct) || !self.edits.listening || self.edits.restored {
            return;
        }
        // Being handed a component or a resource to change is not changing it.
        if self.edits.unchanged.is_some() && self.edits.unchanged == self.hash().ok() {
            return;
        }
        let commands = std::mem::replace(&mut self.edits.commands, std::mem::take(&mut self.edits.launches));
        let scene = self.data.save().and_then(|saved| encode(&saved));
        self.edits.copies.push(scene.map(|scene| StateCopy { commands, scene: scene.into() }));
        self.edits.unchanged = None;
    }
}
