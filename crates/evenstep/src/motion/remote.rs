//! Playing back poses that arrive over a network.

use super::Sender;
use super::arrivals::{Arrival, Arrivals, CLOCK_JUMP, Delays, Lag, MOST_STRAYS};
use super::sender::Playing;
use crate::error::{Result, finite, not_negative, require};
use crate::math::{Offset, Shift, Transform, lerp, rotation};
use crate::scene::{Authority, Component, Jump, NodeId, Scene};
use crate::time::{Stopwatch, Tick};
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;

const MOST_POSES: usize = 1024;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Sample {
    time: f64,
    pose: Transform,
    cuts: u32,
}

/// What a remote knows of the [`Sender`] whose clock it plays by.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Link {
    sender: NodeId,
    /// The sender's era that the samples are from.
    era: u32,
    delay: f64,
}

/// The pose at the end of a step, and the one at its start if the node has been cut.
struct Played {
    pose: Transform,
    landing: Option<Transform>,
}

/// Plays poses from another machine on a node, in its parent's frame, under [`Authority::Network`].
///
/// Poses may arrive late, out of order, twice or not at all. Playback is delayed just enough that it seldom runs out of
/// poses, and it follows the drift of the sender's clock. When the poses do run out, the node holds still, or
/// extrapolates for the time set by [`Remote::guess_for`].
///
/// A remote from [`Remote::new`] keeps its own clock. Nodes from one machine should share a clock: see [`Remote::of`].
///
/// ```
/// # use evenstep::*;
/// let mut sim = Simulation::new(Rate::hz(50)?);
/// let rival = sim.spawn(Node::new("rival").with(Remote::new().guess_for(0.1)))?;
///
/// // For each pose in a packet: its time on the sender's clock, the pose, and the count of teleports.
/// Remote::receive(&mut sim, rival, 12.05, Transform::at([1.0, 0.0, 0.0]), 0)?;
/// sim.step();
/// assert_eq!(sim.transform(rival).map(|local| local.position()), Some([1.0, 0.0, 0.0]));
/// # Ok::<(), evenstep::Error>(())
/// ```
#[doc(alias = "snapshot interpolation")]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Remote {
    /// In the order of their times.
    samples: VecDeque<Sample>,
    /// With the clock, the lag and the strays, these are its own timing, which one that has a link does not use.
    arrivals: Arrivals,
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
    #[serde(default)]
    link: Option<Link>,
}

impl Default for Remote {
    fn default() -> Self {
        Self::new()
    }
}

impl Remote {
    /// Creates a remote with its own clock and no poses yet. Its delay is at most 0.5 s, and it does not extrapolate.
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
            link: None,
        }
    }

    /// Creates a remote that plays by the clock of the [`Sender`] on the node `sender`. If the sender is removed, the
    /// remote's node holds still.
    pub fn of(sender: NodeId) -> Self {
        Self { link: Some(Link { sender, era: 0, delay: 0.0 }), ..Self::new() }
    }

    /// Sets the longest playback delay, from 0 to 1 s. The default is 0.5 s. A remote that has a [`Sender`] uses the
    /// sender's limit instead.
    #[must_use]
    pub fn max_delay(self, seconds: f64) -> Self {
        Self { max_delay: seconds, ..self }
    }

    /// Extrapolates at the last velocity for up to `seconds` when the poses run out. The default is 0.
    #[must_use]
    pub fn guess_for(self, seconds: f64) -> Self {
        Self { guess_for: seconds, ..self }
    }

    /// The playback delay, in seconds, on top of the fastest recent delivery of a pose.
    pub fn delay(&self) -> f64 {
        let own = self.lag.map_or(0.0, |lag| lag - self.arrivals.quickest());
        self.link.map_or(own, |link| link.delay)
    }

    /// Whether the poses had run out in the last step.
    pub fn is_starved(&self) -> bool {
        self.starved
    }

    /// Gives the remote on `node` the pose that the node had at `time`, in seconds on the sender's clock. `cuts` counts
    /// how often the sender has teleported the node, so that a teleport is noticed even if packets are lost. For the
    /// run to replay, call this in a step, with poses from the step's [`Messages`](crate::Messages).
    ///
    /// What a shared node receives between steps is undone by a rollback. In a game that rolls back, receive in the
    /// step, or make the remotes and their sender [local](crate::Node::local).
    pub fn receive(scene: &mut Scene, node: NodeId, time: f64, pose: Transform, cuts: u32) -> Result {
        let pose = finite(time, "a pose's time").and(pose.checked()).map_err(|error| scene.blame(node, error))?;
        let (remote, sample) = (scene.try_get::<Self>(node)?, Sample { time, pose, cuts });
        let Some(link) = remote.link else {
            return Self::change(scene, node, |remote| remote.insert_by_own_clock(sample));
        };
        let sender = scene.try_get::<Sender>(link.sender)?;
        // A sender that has not heard of the newest pose has taken the place of the one that did.
        let before = remote.newest().filter(|&newest| sender.era() == link.era && sender.has_heard_of(newest));
        let heard = scene.get_mut::<Sender>(link.sender).map(|sender| (sender.hear(time, before), sender.era()));
        let Some((true, era)) = heard else { return Ok(()) };
        Self::change(scene, node, |remote| {
            if before.is_none() || era != link.era {
                remote.start_afresh(era);
            }
            remote.insert(sample);
        })
    }

    fn change(scene: &mut Scene, node: NodeId, change: impl FnOnce(&mut Self)) -> Result {
        scene.get_mut(node).map(change).ok_or(crate::Error::StaleNode(node))
    }

    fn newest(&self) -> Option<f64> {
        self.samples.back().map(|newest| newest.time)
    }

    /// Drops the poses from before the sender's clock was set back, or the sender was replaced.
    fn start_afresh(&mut self, era: u32) {
        self.link = self.link.map(|link| Link { era, ..link });
        self.samples.clear();
        self.shown = None;
        self.shown_cuts = None;
    }

    fn insert_by_own_clock(&mut self, sample: Sample) {
        let (now, newest) = (self.clock.seconds(), self.newest());
        let stray = newest.is_some_and(|newest| sample.time < newest - CLOCK_JUMP);
        self.strays = if stray { self.strays.saturating_add(1) } else { 0 };
        let is_newest = newest.is_none_or(|newest| sample.time > newest);
        if self.strays > MOST_STRAYS || is_newest && (now - sample.time - self.arrivals.quickest()).abs() > CLOCK_JUMP {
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
            self.arrivals.push(Arrival::new(now, sample.time, self.newest().unwrap_or(sample.time), self.max_delay));
        }
        self.insert(sample);
    }

    fn insert(&mut self, sample: Sample) {
        // If playback has gone past the newest pose, the way to this one starts from what is shown now.
        if let Some(shown) = self.shown.filter(|shown| self.starved && shown.time < sample.time)
            && self.newest().is_some_and(|newest| newest < shown.time)
        {
            self.samples.push_back(shown);
        }
        if let Err(place) = self.samples.binary_search_by(|other| other.time.total_cmp(&sample.time)) {
            self.samples.insert(place, sample);
            self.samples.drain(..self.samples.len().saturating_sub(MOST_POSES));
        }
    }

    /// The pose at the sender's `time`, and the sample that it goes on from.
    fn pose_at(&self, time: f64) -> Option<(Transform, Sample)> {
        let next = self.samples.partition_point(|sample| sample.time <= time);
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
        let before = at(next.wrapping_sub(2)).filter(|before| before.cuts == from.cuts);
        let pose = match (before, at(next)) {
            _ if next == 0 => from.pose,
            (_, Some(to)) if to.cuts == from.cuts => line(from, to, time),
            // Up to a cut it goes on as it was going, since where it really went is not sent.
            (Some(before), Some(_)) => line(before, from, time.min(2.0 * from.time - before.time)),
            (Some(before), None) => line(before, from, time.min(from.time + self.guess_for)),
            (None, _) => from.pose,
        };
        Some((pose, from))
    }

    /// Plays up to the sender's `time`.
    fn play_to(&mut self, time: f64) -> Option<Played> {
        let (pose, from) = self.pose_at(time)?;
        let next = self.samples.partition_point(|sample| sample.time <= time);
        self.starved = next == self.samples.len();
        // The two poses before this time are kept, for a guess.
        self.samples.drain(..next.saturating_sub(2));
        let last = self.shown.replace(Sample { time, pose, cuts: from.cuts });
        let is_cut = self.shown_cuts.replace(from.cuts) != Some(from.cuts);
        let landing = is_cut.then_some(from.pose).or(last.filter(|_| self.is_displaced).map(|last| last.pose));
        Some(Played { pose, landing })
    }

    fn play_by_own_clock(&mut self, tick: Tick) -> Option<Played> {
        const FIRST_DELAY: f64 = 0.1;
        self.clock.tick(tick);
        self.samples.front()?;
        let lag =
            match self.arrivals.next_lag(self.lag, Delays { at_first: FIRST_DELAY, most: self.max_delay }, tick.dt()) {
                Lag::GoesOn(lag) => lag,
                Lag::Skips(lag) => {
                    self.shown_cuts = None;
                    lag
                }
            };
        self.lag = Some(lag);
        self.play_to(self.clock.seconds() - lag)
    }

    fn play_by_sender(&mut self, playing: Playing) -> Option<Played> {
        /// A smaller gap than this, in metres or radians, is rounding.
        const NOTHING: f64 = 1e-9;
        let (start, before) = self.pose_at(playing.from)?;
        let is_elsewhere = |shown: Sample| Offset::between(&shown.pose, &start).size() > NOTHING;
        // A node that is where it was needs no cut when the clock skips.
        let is_cut = self.shown.is_none_or(|shown| playing.skips && is_elsewhere(shown));
        let played = self.play_to(playing.to)?;
        if is_cut && self.shown_cuts == Some(before.cuts) {
            return Some(Played { landing: Some(start), ..played });
        }
        Some(played)
    }

    /// Whether it plays by the clock of a node other than `own`.
    pub(super) fn follows_another(&self, own: NodeId) -> bool {
        self.link.is_some_and(|link| link.sender != own)
    }

    pub(super) fn play(scene: &mut Scene, node: NodeId, tick: Tick) -> Result {
        let Some(link) = scene.get::<Self>(node).map(|remote| remote.link) else { return Ok(()) };
        if !scene.may_move(node) {
            return Ok(());
        }
        let sender = link.and_then(|link| scene.get::<Sender>(link.sender));
        let timing = sender.and_then(|sender| Some((sender.playing()?, sender.era(), sender.delay())));
        let played = scene.get_mut::<Self>(node).and_then(|remote| {
            let Some(link) = link else { return remote.play_by_own_clock(tick) };
            let (playing, era, delay) = timing?;
            if era != link.era {
                remote.start_afresh(era);
            }
            remote.link = Some(Link { era, delay, ..link });
            remote.play_by_sender(playing)
        });
        let Some(Played { pose, landing }) = played else { return Ok(()) };
        if let Some(landing) = landing {
            let scale = scene.tree().transform(node.slot).scale;
            scene.cut_now(node.slot, &Transform { scale, ..landing }.checked()?);
            Self::change(scene, node, |remote| remote.is_displaced = false)?;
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

    fn refers_to(&self, test: &dyn Fn(NodeId) -> bool) -> bool {
        self.link.is_some_and(|link| test(link.sender))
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
