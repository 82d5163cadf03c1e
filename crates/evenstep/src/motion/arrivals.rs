//! How far behind a sender to play, judging by when its poses have come.
//!
//! A lag is our time less the sender's time that is shown, so it includes the unknown gap between the two clocks.

use crate::math::clamp;
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;

/// A sender's clock that is out by this many seconds has been set, and has not drifted.
pub(super) const CLOCK_JUMP: f64 = 2.0;
/// More than this many in a row from long ago mean that the sender's clock has been set back.
pub(super) const MOST_STRAYS: u32 = 4;

/// How many arrivals the delay is judged from, and how many it takes to judge at all.
const WINDOW: usize = 128;
const ENOUGH: usize = 16;
/// Playback runs at most this much slower or faster than the simulation while the delay adapts.
const SLOWER: f64 = 0.1;
const FASTER: f64 = 0.02;
/// A delay that is over its most is made up for at up to this much more speed, if it is over by no more than
/// `MOST_TO_CATCH_UP` seconds. Beyond that, playback skips ahead.
const CATCHING_UP: f64 = 0.5;
const MOST_TO_CATCH_UP: f64 = 0.25;

/// Both are our time less the sender's.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Arrival {
    pub transit: f64,
    /// How old the newest pose had become just before this one came.
    pub waited: f64,
}

impl Arrival {
    /// Of a pose from the sender's `time` that comes `now`, when the newest until then was from `before`.
    pub fn new(now: f64, time: f64, before: f64, max_delay: f64) -> Self {
        // A silence that no delay could bridge says nothing of the usual gaps.
        let (transit, waited) = (now - time, now - before);
        Self { transit, waited: if waited - transit <= max_delay { waited } else { transit } }
    }
}

/// The bounds of a delay, in seconds.
#[derive(Clone, Copy)]
pub(super) struct Delays {
    /// The least, while there are too few arrivals to judge from.
    pub at_first: f64,
    pub most: f64,
}

/// The lag for a step.
pub(super) enum Lag {
    GoesOn(f64),
    Skips(f64),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Arrivals(VecDeque<Arrival>);

impl Arrivals {
    pub fn push(&mut self, arrival: Arrival) {
        self.0.drain(..(self.0.len() + 1).saturating_sub(WINDOW));
        self.0.push_back(arrival);
    }

    /// For when the earlier ones were timed on a clock that has since stood still.
    pub fn keep_only_latest(&mut self) {
        self.0.drain(..self.0.len().saturating_sub(1));
    }

    /// The least transit, which is infinite with no arrivals.
    pub fn quickest(&self) -> f64 {
        self.0.iter().map(|arrival| arrival.transit).fold(f64::INFINITY, f64::min)
    }

    /// Enough to bridge all but the longest recent wait.
    pub fn wanted_lag(&self, delays: Delays, dt: f64) -> f64 {
        let longest_two = |[first, second]: [f64; 2], arrival: &Arrival| {
            [first.max(arrival.waited), second.max(first.min(arrival.waited))]
        };
        let [_, second_longest] = self.0.iter().fold([f64::NEG_INFINITY; 2], longest_two);
        let least = if self.0.len() < ENOUGH { delays.at_first } else { 0.0 };
        self.quickest() + (second_longest + dt - self.quickest()).max(least).min(delays.most)
    }

    /// The lag for a step of `dt`, which moves from the last towards the one that is wanted.
    pub fn next_lag(&mut self, last: Option<f64>, delays: Delays, dt: f64) -> Lag {
        let Some(lag) = last else { return Lag::Skips(self.wanted_lag(delays, dt)) };
        let excess = lag - self.quickest() - delays.most;
        if excess > MOST_TO_CATCH_UP {
            // This simulation has stalled or been paused.
            self.keep_only_latest();
            return Lag::Skips(self.wanted_lag(delays, dt));
        }
        let most_gain = (FASTER * dt).max(excess.min(CATCHING_UP * dt));
        Lag::GoesOn(clamp(self.wanted_lag(delays, dt), lag - most_gain, lag + SLOWER * dt))
    }
}
