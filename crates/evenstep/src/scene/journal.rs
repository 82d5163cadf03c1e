//! What has happened to the scene since its pose buffer last looked, beyond plain writes.

use super::{Bits, NodeId, Reporting, Scene, Store, Style};
use crate::math::{Shift, Transform};
use glam::DVec3;
use std::sync::atomic::{AtomicU64, Ordering};

/// Poses and shifts are kept apart and given by number, which keeps a million spawns small.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Event {
    Spawned {
        node: NodeId,
        parent: u32,
        style: Style,
    },
    Despawned {
        slot: u32,
    },
    Restyled {
        slot: u32,
        style: Style,
    },
    /// The slot is among those that a cut moves.
    Cut {
        slot: u32,
        reporting: Reporting,
    },
    /// Both poses are to be this one.
    Landed {
        slot: u32,
        pose: u32,
    },
    /// The slot has just landed on another, and is to be drawn from where that one was a step ago.
    Matched {
        slot: u32,
        other: u32,
    },
    /// The slot was moved by this world shift, and its parent was not.
    Warped {
        slot: u32,
        shift: u32,
    },
    /// The slot is among those that a warp moves, unless that is of the whole scene.
    Carried {
        slot: u32,
        shift: u32,
    },
    SceneWarped {
        shift: u32,
    },
    Reparented {
        slot: u32,
        parent: u32,
    },
    /// The slot was moved by this shift in its parent's frame, which is to fade in.
    Corrected {
        slot: u32,
        shift: u32,
    },
    /// As `Corrected`, for a rig that has gone along with its target.
    CorrectedAlong {
        slot: u32,
        shift: u32,
    },
}

/// A writer's velocities, times the length of the step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Velocity {
    pub node: NodeId,
    pub travel: DVec3,
    pub turn: DVec3,
}

impl Velocity {
    /// Under 3 radians a step, the shortest arc is the right one.
    #[inline]
    pub fn is_fast_spin(&self) -> bool {
        self.turn.length_squared() > 9.0
    }
}

/// The slots that events have put elsewhere than a plain blend would, and those of them that were cut.
#[derive(Debug, Default)]
pub(crate) struct Jolted {
    pub slots: Bits,
    pub cuts: Bits,
}

impl Jolted {
    fn note(&mut self, event: Event) {
        match event {
            Event::Cut { slot, .. } => {
                self.cuts.insert(slot);
                self.slots.insert(slot);
            }
            Event::Restyled { slot, .. }
            | Event::Landed { slot, .. }
            | Event::Matched { slot, .. }
            | Event::Warped { slot, .. }
            | Event::Reparented { slot, .. }
            | Event::Corrected { slot, .. }
            | Event::CorrectedAlong { slot, .. } => _ = self.slots.insert(slot),
            Event::Spawned { .. } | Event::Despawned { .. } | Event::Carried { .. } | Event::SceneWarped { .. } => {}
        }
    }
}

/// A place in a journal.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Bookmark {
    epoch: u64,
    event: u64,
}

#[derive(Debug, Default)]
pub(crate) struct Journal {
    /// Which pose buffer reads it. With none, 0, nothing is kept.
    reader: u64,
    /// Goes up when the events no longer lead from what the reader has to the scene: it must start afresh.
    epoch: u64,
    /// The number of the first event.
    start: u64,
    /// The number of the first event that has not been read. A draw sets it, though it only borrows the scene.
    read: AtomicU64,
    events: Vec<Event>,
    poses: Vec<Transform>,
    shifts: Vec<Shift>,
    /// The last that each slot has been given in this step.
    pub(super) velocities: Store<Velocity>,
    /// The most events that one trim has dropped.
    most_trimmed: usize,
    /// Kept for a recording, which outlasts the events.
    jolted: Option<Jolted>,
}

impl Journal {
    pub fn reader(&self) -> u64 {
        self.reader
    }

    pub fn end(&self) -> Bookmark {
        Bookmark { epoch: self.epoch, event: self.start + self.events.len() as u64 }
    }

    /// Lets the events so far be dropped.
    pub fn mark_read(&self) {
        self.read.store(self.end().event, Ordering::Relaxed);
    }

    /// The events after `from`. `None` if the reader must start afresh.
    pub fn since(&self, from: Bookmark) -> Option<&[Event]> {
        let skipped = from.event.checked_sub(self.start).filter(|_| from.epoch == self.epoch)?;
        self.events.get(skipped as usize..)
    }

    pub fn pose(&self, number: u32) -> &Transform {
        &self.poses[number as usize]
    }

    pub fn shift(&self, number: u32) -> &Shift {
        &self.shifts[number as usize]
    }

    pub fn velocities(&self) -> impl Iterator<Item = &Velocity> {
        self.velocities.iter().map(|(_, velocity)| velocity)
    }

    pub fn has_jumps(&self) -> bool {
        !self.poses.is_empty() || !self.shifts.is_empty()
    }

    pub(super) fn log(&mut self, event: Event) {
        if let Some(jolted) = &mut self.jolted {
            jolted.note(event);
        }
        if self.reader != 0 {
            self.events.push(event);
        }
    }

    /// Keeps a pose for the events that follow, and gives its number.
    pub(super) fn keep_pose(&mut self, pose: Transform) -> u32 {
        let number = self.poses.len() as u32;
        if self.reader != 0 {
            self.poses.push(pose);
        }
        number
    }

    /// Keeps a shift for the events that follow, and gives its number.
    pub(super) fn keep_shift(&mut self, shift: Shift) -> u32 {
        let number = self.shifts.len() as u32;
        if self.reader != 0 {
            self.shifts.push(shift);
        }
        number
    }

    pub(super) fn log_velocity(&mut self, velocity: Velocity) {
        if self.reader != 0 {
            self.velocities.insert(velocity.node.slot, velocity);
        }
    }

    fn drop_events(&mut self) {
        const BURST: usize = 4096;
        let trimmed = self.events.len();
        self.start += trimmed as u64;
        self.events.clear();
        self.poses.clear();
        self.shifts.clear();
        // Building a scene is a burst that does not come again, so its room is given back. Steady churn keeps its own.
        if trimmed > BURST && self.most_trimmed == 0 {
            self.events.shrink_to(BURST);
        }
        self.most_trimmed = self.most_trimmed.max(trimmed);
    }

    pub(super) fn restart(&mut self) {
        self.drop_events();
        self.velocities.clear();
        self.epoch += 1;
    }
}

impl Scene {
    pub(crate) fn journal(&self) -> &Journal {
        &self.journal
    }

    /// Gives the slots that have been jolted since the last call, and starts keeping them afresh.
    pub(crate) fn take_jolted(&mut self) -> Jolted {
        self.journal.jolted.replace(Jolted::default()).unwrap_or_default()
    }

    /// For a jolt that is no event.
    pub(crate) fn note_jolt(&mut self, slot: u32) {
        if let Some(jolted) = &mut self.journal.jolted {
            jolted.slots.insert(slot);
        }
    }

    pub(crate) fn stop_keeping_jolted(&mut self) {
        self.journal.jolted = None;
    }

    /// Gives the journal a new reader, in place of any other.
    pub(crate) fn restart_journal(&mut self) {
        self.journal.reader += 1;
        self.journal.restart();
    }

    /// Drops the events if they have all been read, or if they have piled up with nobody reading them.
    #[inline]
    pub(crate) fn trim_journal(&mut self) {
        const EVENTS_A_SLOT: usize = 64;
        const SPARE_EVENTS: usize = 1 << 14;
        let journal = &mut self.journal;
        if journal.events.is_empty() {
            return;
        }
        if *journal.read.get_mut() == journal.end().event {
            journal.drop_events();
        } else if journal.events.len() > SPARE_EVENTS + EVENTS_A_SLOT * self.data.tree.slots() as usize {
            journal.restart();
        }
    }
}
