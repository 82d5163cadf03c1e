//! One clock for all the poses that come from one machine.

use super::arrivals::{Arrival, Arrivals, CLOCK_JUMP, Delays, Lag, MOST_STRAYS};
use crate::error::{Result, require};
use crate::scene::{Authority, Channel, Component, NodeId, Scene};
use crate::time::{Stopwatch, Tick};
use serde::{Deserialize, Serialize};

/// The clock of another machine, such as a server, which its [`Remote`](crate::Remote)s share.
///
/// They all show the same moment, so a gunner stays on his truck however often each is sent, and
/// [`Frame::sender_time`](crate::Frame::sender_time) says which moment that is. The delay is enough for the remote that
/// is sent least often. It recovers from a stall or a pause on either side, and from a sender whose clock is set. A
/// sender may leave out nodes that are at rest, or go silent.
///
/// ```
/// # use evenstep::*;
/// let mut sim = Simulation::new(Rate::hz(50)?);
/// let server = sim.spawn(Node::new("server").with(Sender::new()))?;
/// let truck = sim.spawn(Node::new("truck").with(Remote::of(server)))?;
/// let gunner = sim.spawn(Node::new("gunner").with(Remote::of(server)))?;
///
/// // For each pose in a packet:
/// Remote::receive(&mut sim, truck, 12.05, Transform::at([1.0, 0.0, 0.0]), 0)?;
/// let on_screen = sim.advance(std::time::Duration::from_millis(20)).sender_time(server);
/// assert!(on_screen < Some(12.05));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sender {
    clock: Stopwatch,
    /// One for each step in which newer poses have come.
    arrivals: Arrivals,
    news: News,
    /// The sender's time of the newest pose that a step has taken in.
    newest: Option<f64>,
    lag: Option<f64>,
    max_delay: f64,
    /// In how many steps in a row only poses from long ago have come.
    strays: u32,
    /// How often the sender's clock has been set back.
    era: u32,
    playing: Option<Playing>,
}

/// What has come since the last step.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct News {
    newest: Option<f64>,
    longest_wait: Option<f64>,
    has_strays: bool,
}

/// The stretch of the sender's time that a step plays.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Playing {
    pub from: f64,
    pub to: f64,
    /// Whether it does not start where the last step ended.
    pub skips: bool,
}

impl Default for Sender {
    fn default() -> Self {
        Self::new()
    }
}

impl Sender {
    /// The start and the end of what the step plays.
    pub(crate) const CHANNEL: Channel<[f64; 2]> = Channel::vector("evenstep.sender_time");
    /// The delay until there are enough poses to judge from. It bridges 10 poses a second.
    const FIRST_DELAY: f64 = 0.2;

    /// Creates a sender that has received no poses yet. Its playback delay is at most 0.5 s.
    pub fn new() -> Self {
        let (clock, arrivals, news) = Default::default();
        Self { clock, arrivals, news, newest: None, lag: None, max_delay: 0.5, strays: 0, era: 0, playing: None }
    }

    /// Sets the longest playback delay, from 0 to 1 s. The default is 0.5 s.
    #[must_use]
    pub fn max_delay(self, seconds: f64) -> Self {
        Self { max_delay: seconds, ..self }
    }

    /// The playback delay of the sender's remotes, in seconds, on top of the fastest recent delivery of a pose.
    pub fn delay(&self) -> f64 {
        self.lag.map_or(0.0, |lag| lag - self.arrivals.quickest())
    }

    /// The time that playback had reached at the end of the last step, in seconds on the sender's clock. `None` until a
    /// pose has been played.
    pub fn time(&self) -> Option<f64> {
        self.playing.map(|playing| playing.to)
    }

    pub(super) fn playing(&self) -> Option<Playing> {
        self.playing
    }

    pub(super) fn era(&self) -> u32 {
        self.era
    }

    pub(super) fn has_heard_of(&self, time: f64) -> bool {
        [self.newest, self.news.newest].into_iter().flatten().any(|newest| time <= newest)
    }

    /// Notes a pose from the sender's `time`, for a remote whose newest was from `before`. Says whether it is to be kept.
    pub(super) fn hear(&mut self, time: f64, before: Option<f64>) -> bool {
        let mut before = before.unwrap_or(time);
        if self.newest.is_some_and(|newest| time < newest - CLOCK_JUMP) {
            if self.strays < MOST_STRAYS {
                self.news.has_strays = true;
                return false;
            }
            *self = Self { clock: self.clock, max_delay: self.max_delay, era: self.era.wrapping_add(1), ..Self::new() };
            before = time;
        }
        let news = &mut self.news;
        news.newest = Some(news.newest.map_or(time, |newest| newest.max(time)));
        if time >= before {
            let waited = Arrival::new(self.clock.seconds(), time, before, self.max_delay).waited;
            news.longest_wait = Some(news.longest_wait.map_or(waited, |longest| longest.max(waited)));
        }
        true
    }

    /// Turns the news into an arrival, and gives that.
    fn take_news(&mut self) -> Option<Arrival> {
        let news = self.news;
        self.news.has_strays = false;
        self.news.newest = None;
        self.strays = if news.newest.is_some() { 0 } else { self.strays.saturating_add(news.has_strays.into()) };
        let time = news.newest.filter(|&time| self.newest.is_none_or(|newest| time > newest))?;
        self.newest = Some(time);
        let transit = self.clock.seconds() - time;
        let arrival = Arrival { transit, waited: self.news.longest_wait.take().unwrap_or(transit) };
        self.arrivals.push(arrival);
        Some(arrival)
    }

    fn advance(&mut self, tick: Tick) {
        let (dt, delays) = (tick.dt(), Delays { at_first: Self::FIRST_DELAY, most: self.max_delay });
        let (ran_out_at, mut last) = (self.newest, self.time());
        let is_late = self.take_news().zip(self.lag).is_some_and(|(arrival, lag)| arrival.transit > lag);
        self.clock.tick(tick);
        if self.newest.is_none() {
            return;
        }
        let mut skips = false;
        if is_late {
            // Even the newest pose is from before what is shown: the sender has paused, or the way has got longer.
            // Playback goes back to where the poses ran out, and waits there until it is far enough behind again.
            self.arrivals.keep_only_latest();
            self.lag = Some(self.arrivals.wanted_lag(delays, dt));
            if ran_out_at < last {
                last = ran_out_at;
                skips = true;
            }
        }
        let lag = match self.arrivals.next_lag(self.lag, delays, dt) {
            Lag::GoesOn(lag) => lag,
            Lag::Skips(lag) => {
                last = None;
                skips = true;
                lag
            }
        };
        self.lag = Some(lag);
        let to = self.clock.seconds() - lag;
        let from = last.unwrap_or(to - dt);
        self.playing = Some(Playing { from, to: to.max(from), skips });
    }

    pub(super) fn play(scene: &mut Scene, node: NodeId, tick: Tick) -> Result {
        if scene.get::<Self>(node).is_none() {
            return Ok(());
        }
        let is_stepped = scene.is_stepped(node);
        let Some(sender) = scene.get_mut::<Self>(node) else { return Ok(()) };
        if is_stepped {
            sender.advance(tick);
        } else {
            sender.playing = sender.time().map(|time| Playing { from: time, to: time, skips: false });
        }
        sender.playing.map_or(Ok(()), |playing| scene.set_channel(node, Self::CHANNEL, [playing.from, playing.to]))
    }
}

impl Component for Sender {
    const NAME: &'static str = "evenstep.sender";
    const AUTHORITY: Option<Authority> = Some(Authority::Network);

    fn validate(&self) -> Result {
        require((0.0..=1.0).contains(&self.max_delay), "max_delay", "from 0 to 1 second")
    }

    fn on_detach(scene: &mut Scene, node: NodeId) {
        scene.clear_channel(node, Self::CHANNEL);
    }
}
