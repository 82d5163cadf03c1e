//! Playing back poses that arrive over a network.

use crate::error::{Result, finite, not_negative, require};
use crate::math::{Shift, Transform, clamp, lerp, rotation};
use crate::scene::{Authority, Component, Jump, NodeId, Scene};
use crate::time::{Stopwatch, Tick};
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;

/// How many packets the delay is judged from, and the most poses that are kept.
const WINDOW: usize = 128;
const MOST_POSES: usize = 1024;
/// Playback runs at most this much slower or faster than the simulation while the delay adapts.
const SLOWER: f64 = 0.1;
const FASTER: f64 = 0.02;
/// A delay that is over its most is made up for at up to this much more speed, if it is over by no more than
/// `MOST_TO_CATCH_UP` seconds. Beyond that, playback skips ahead with a cut.
const CATCHING_UP: f64 = 0.5;
const MOST_TO_CATCH_UP: f64 = 0.25;
/// A sender's clock that is out by this many seconds has been set, and has not drifted.
const CLOCK_JUMP: f64 = 2.0;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Sample {
    time: f64,
    pose: Transform,
    cuts: u32,
}

/// Both are our time less the sender's, so they include the unknown gap between the two clocks.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Arrival {
    transit: f64,
    /// How old the newest pose had become just before this one came.
    waited: f64,
}

/// Plays poses from another machine on a node, in its parent's frame, under [`Authority::Network`].
///
/// Poses may come late, out of order, twice or not at all. The node runs just far enough behind them that it seldom runs
/// out, and follows the drift of the sender's clock. When it does run out it holds, or guesses for a capped time.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Remote {
    /// In the order of their times.
    samples: VecDeque<Sample>,
    arrivals: VecDeque<Arrival>,
    clock: Stopwatch,
    /// Our time less the sender's time that is being shown.
    lag: Option<f64>,
    shown_cuts: Option<u32>,
    /// How many poses in a row have come from long ago.
    strays: u32,
    max_delay: f64,
    guess_for: f64,
    starved: bool,
    /// What the last step played.
    #[serde(default)]
    shown: Option<Sample>,
    /// Whether the game has teleported the node away from that.
    #[serde(default)]
    is_displaced: bool,
}

impl Default for Remote {
    fn default() -> Self {
        Self::new()
    }
}

impl Remote {
    /// Creates a remote with no poses yet, which holds when they run out and waits at most 0.5 s for them.
    pub fn new() -> Self {
        let (samples, arrivals, clock) = Default::default();
        Self {
            samples,
            arrivals,
            clock,
            lag: None,
            shown_cuts: None,
            strays: 0,
            max_delay: 0.5,
            guess_for: 0.0,
            starved: false,
            shown: None,
            is_displaced: false,
        }
    }

    /// Sets the most that the delay may grow to, up to a second.
    #[must_use]
    pub fn max_delay(self, seconds: f64) -> Self {
        Self { max_delay: seconds, ..self }
    }

    /// Goes on at its last velocity for up to `seconds` when the poses run out.
    #[must_use]
    pub fn guess_for(self, seconds: f64) -> Self {
        Self { guess_for: seconds, ..self }
    }

    /// How far it is behind a pose that came by the quickest way, in seconds.
    pub fn delay(&self) -> f64 {
        self.lag.map_or(0.0, |lag| lag - self.quickest())
    }

    /// Whether the poses had run out in the last step.
    pub fn is_starved(&self) -> bool {
        self.starved
    }

    /// Takes in the pose that a node had at `time` on the sender's clock. `cuts` is how often the sender has teleported
    /// it, so that a cut is noticed whichever packets are lost. Call it in a step, with poses from the step's
    /// [`Messages`](crate::Messages), and the run replays.
    pub fn receive(scene: &mut Scene, node: NodeId, time: f64, pose: Transform, cuts: u32) -> Result {
        let pose = finite(time, "a pose's time").and(pose.checked()).map_err(|error| scene.blame(node, error))?;
        let missing = crate::Error::MissingComponent { node: scene.label(node), component: Self::NAME };
        scene.slot(node)?;
        scene.get_mut::<Self>(node).map(|remote| remote.insert(Sample { time, pose, cuts })).ok_or(missing)
    }

    fn insert(&mut self, sample: Sample) {
        let (now, newest) = (self.clock.seconds(), self.samples.back().map(|newest| newest.time));
        let stray = newest.is_some_and(|newest| sample.time < newest - CLOCK_JUMP);
        self.strays = if stray { self.strays + 1 } else { 0 };
        let is_newest = newest.is_none_or(|newest| sample.time > newest);
        if self.strays > 4 || is_newest && (now - sample.time - self.quickest()).abs() > CLOCK_JUMP {
            let shown_cuts = self.shown_cuts.map(|_| sample.cuts.wrapping_add(1));
            *self = Self {
                clock: self.clock,
                max_delay: self.max_delay,
                guess_for: self.guess_for,
                shown_cuts,
                ..Self::new()
            };
        } else if stray {
            return;
        }
        if is_newest || self.samples.is_empty() {
            let (transit, before) = (now - sample.time, self.samples.back().map_or(sample.time, |newest| newest.time));
            // A silence that no delay could bridge says nothing of the usual gaps.
            let waited = Some(now - before).filter(|waited| waited - transit <= self.max_delay).unwrap_or(transit);
            self.arrivals.drain(..(self.arrivals.len() + 1).saturating_sub(WINDOW));
            self.arrivals.push_back(Arrival { transit, waited });
        }
        // If playback has gone past the newest pose, the way to this one starts from what is shown now.
        if let Some(shown) = self.shown.filter(|shown| is_newest && self.starved && shown.time < sample.time)
            && self.samples.back().is_some_and(|newest| newest.time < shown.time)
        {
            self.samples.push_back(shown);
        }
        if let Err(place) = self.samples.binary_search_by(|other| other.time.total_cmp(&sample.time)) {
            self.samples.insert(place, sample);
            self.samples.drain(..self.samples.len().saturating_sub(MOST_POSES));
        }
    }

    fn quickest(&self) -> f64 {
        self.arrivals.iter().map(|arrival| arrival.transit).fold(f64::INFINITY, f64::min)
    }

    /// Enough to bridge all but the longest recent wait.
    fn wanted_lag(&self, dt: f64) -> f64 {
        /// The delay while there are too few packets to judge from.
        const AT_FIRST: f64 = 0.1;
        let longest_two = |[first, second]: [f64; 2], arrival: &Arrival| {
            [first.max(arrival.waited), second.max(first.min(arrival.waited))]
        };
        let [_, second_longest] = self.arrivals.iter().fold([f64::NEG_INFINITY; 2], longest_two);
        let least = if self.arrivals.len() < 16 { AT_FIRST } else { 0.0 };
        self.quickest() + (second_longest + dt - self.quickest()).max(least).min(self.max_delay)
    }

    /// The lag for a step of `dt`, which moves towards the one that is wanted.
    fn next_lag(&mut self, dt: f64) -> f64 {
        let Some(lag) = self.lag else { return self.wanted_lag(dt) };
        let excess = lag - self.quickest() - self.max_delay;
        if excess > MOST_TO_CATCH_UP {
            // This simulation has stalled or been paused, so the earlier arrivals were timed on another clock.
            self.arrivals.drain(..self.arrivals.len().saturating_sub(1));
            self.shown_cuts = None;
            return self.wanted_lag(dt);
        }
        let most_gain = (FASTER * dt).max(excess.min(CATCHING_UP * dt));
        clamp(self.wanted_lag(dt), lag - most_gain, lag + SLOWER * dt)
    }

    /// The pose for this step, and where it has landed if it has been cut.
    fn advance(&mut self, tick: Tick) -> Option<(Transform, Option<Transform>)> {
        self.clock.tick(tick);
        self.samples.front()?;
        let lag = self.next_lag(tick.dt());
        let time = self.clock.seconds() - *self.lag.insert(lag);
        let next = self.samples.partition_point(|sample| sample.time <= time);
        // The two poses before this time are kept, for a guess.
        let next = next - self.samples.drain(..next.saturating_sub(2)).len();
        let at = |place: usize| self.samples.get(place).copied();
        let from = at(next.saturating_sub(1))?;
        let line = |a: Sample, b: Sample, time: f64| {
            let share = (time - a.time) / (b.time - a.time);
            let (position, rotation) = (
                lerp(a.pose.position, b.pose.position, share),
                rotation::slerp(a.pose.rotation, b.pose.rotation, share),
            );
            Transform { position, rotation, ..from.pose }
        };
        let (before, after) = (at(next.wrapping_sub(2)).filter(|before| before.cuts == from.cuts), at(next));
        let pose = match (before, after) {
            _ if next == 0 => from.pose,
            (_, Some(to)) if to.cuts == from.cuts => line(from, to, time),
            // Up to a cut it goes on as it was going, since where it really went is not sent.
            (Some(before), Some(_)) => line(before, from, time.min(2.0 * from.time - before.time)),
            (Some(before), None) => line(before, from, time.min(from.time + self.guess_for)),
            (None, _) => from.pose,
        };
        self.starved = after.is_none();
        let last = self.shown.replace(Sample { time, pose, cuts: from.cuts });
        let is_cut = self.shown_cuts.replace(from.cuts) != Some(from.cuts);
        Some((pose, is_cut.then_some(from.pose).or(last.filter(|_| self.is_displaced).map(|last| last.pose))))
    }

    pub(super) fn play(scene: &mut Scene, node: NodeId, tick: Tick) -> Result {
        if scene.get::<Self>(node).is_none() || !scene.may_move(node) {
            return Ok(());
        }
        let Some((pose, landing)) = scene.get_mut::<Self>(node).and_then(|remote| remote.advance(tick)) else {
            return Ok(());
        };
        if let Some(landing) = landing {
            let scale = scene.tree().transform(node.slot).scale;
            scene.cut_now(node.slot, &Transform { scale, ..landing }.checked()?);
            if let Some(remote) = scene.get_mut::<Self>(node) {
                remote.is_displaced = false;
            }
        }
        scene.write(node, Some(pose.position), Some(pose.rotation))
    }

    fn shift(&mut self, shift: &Shift) {
        for sample in self.samples.iter_mut().chain(&mut self.shown) {
            sample.pose = shift.map(&sample.pose);
        }
    }
}

impl Component for Remote {
    const NAME: &'static str = "remote";
    const AUTHORITY: Option<Authority> = Some(Authority::Network);

    fn validate(&self) -> Result {
        require((0.0..=1.0).contains(&self.max_delay), "max_delay", "from 0 to 1 second")?;
        not_negative(self.guess_for, "guess_for")
    }

    /// Its poses take the node back from a teleport, and that is a cut too.
    fn on_cut(&mut self, jump: &Jump) {
        self.is_displaced |= jump.correction.is_none() && !jump.is_nothing();
    }

    fn on_warp(&mut self, jump: &Jump) {
        self.shift(&jump.local);
    }

    fn on_reparent(&mut self, jump: &Jump) {
        self.shift(&jump.local);
    }
}
