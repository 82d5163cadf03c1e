//! What has happened to the scene since its pose buffer last looked, beyond plain writes.

use super::{NodeId, Style};
use crate::math::{Shift, Transform};
use glam::DVec3;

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
    /// Both poses are to be this one. `cut` says whether that is reported.
    Landed {
        slot: u32,
        pose: u32,
        cut: bool,
    },
    /// The slot has just landed on another, and is to be drawn from where that one was a step ago.
    Matched {
        slot: u32,
        other: u32,
    },
    /// The slot and its descendants were moved by this world shift.
    Warped {
        slot: u32,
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

#[derive(Debug, Default)]
pub(crate) struct Journal {
    /// Which pose buffer reads it. With none, 0, nothing is kept.
    pub reader: u64,
    /// Goes up when the events no longer lead from what the reader has to the scene: it must start afresh.
    pub epoch: u64,
    /// The number of the first event.
    pub start: u64,
    pub events: Vec<Event>,
    pub poses: Vec<Transform>,
    pub shifts: Vec<Shift>,
    pub velocities: Vec<Velocity>,
    /// How many events the trim before last dropped.
    last_trimmed: usize,
}

impl Journal {
    /// A reader that has gone away must not make it grow for ever.
    const MOST_EVENTS: usize = 4 * super::Scene::MAX_NODES;

    pub fn log(&mut self, event: Event) {
        if self.events.len() >= Self::MOST_EVENTS {
            self.restart();
        } else if self.reader != 0 {
            self.events.push(event);
        }
    }

    pub fn log_pose(&mut self, pose: Transform, event: impl FnOnce(u32) -> Event) {
        if self.reader != 0 {
            self.poses.push(pose);
            self.log(event(self.poses.len() as u32 - 1));
        }
    }

    pub fn log_shift(&mut self, shift: Shift, event: impl FnOnce(u32) -> Event) {
        if self.reader != 0 {
            self.shifts.push(shift);
            self.log(event(self.shifts.len() as u32 - 1));
        }
    }

    pub fn log_velocity(&mut self, velocity: Velocity) {
        if self.reader != 0 {
            self.velocities.push(velocity);
        }
    }

    pub fn has_jumps(&self) -> bool {
        !self.poses.is_empty() || !self.shifts.is_empty()
    }

    pub fn end(&self) -> u64 {
        self.start + self.events.len() as u64
    }

    /// Drops the events, which have been read.
    pub fn trim(&mut self) {
        const BURST: usize = 4096;
        let trimmed = self.events.len();
        self.start = self.end();
        self.events.clear();
        self.poses.clear();
        self.shifts.clear();
        // Building a scene is a burst that does not come again, so its room is given back. Steady churn keeps its own.
        if trimmed > BURST && self.last_trimmed == 0 {
            self.events.shrink_to(BURST);
        }
        self.last_trimmed = self.last_trimmed.max(trimmed);
    }

    pub fn restart(&mut self) {
        self.trim();
        self.velocities.clear();
        self.epoch += 1;
    }
}
