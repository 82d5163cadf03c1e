//! Several step rates on one timeline.

use super::{Alpha, Clock, NANOS, Rate};
use crate::error::Result;
use std::cmp::Ordering;
use std::time::Duration;

/// One timeline for several schedulers that share a scene at different rates.
///
/// It hands out their steps in the order of the steps' end times, ties in the order of adding, so the frame rate
/// cannot change the result. Member 0 is the clock that it was made from, whose `max_steps` decides when time is dropped.
#[derive(Clone, Debug)]
pub struct ClockGroup {
    lead: Clock,
    members: Vec<Member>,
    /// Steps of member 0 that the lead has released.
    released: u64,
}

#[derive(Clone, Copy, Debug)]
struct Member {
    rate: Rate,
    taken: u64,
}

impl Member {
    /// When the next step ends, as a ratio of seconds.
    fn next_end(&self) -> (u128, u128) {
        (u128::from(self.taken + 1) * u128::from(self.rate.seconds), self.rate.steps.into())
    }
}

/// Exact for any numerators, given denominators under 2⁶⁴.
fn compare(a: (u128, u128), b: (u128, u128)) -> Ordering {
    (a.0 / a.1).cmp(&(b.0 / b.1)).then_with(|| (a.0 % a.1 * b.1).cmp(&(b.0 % b.1 * a.1)))
}

impl ClockGroup {
    /// Creates a group in which `lead` is member 0. The `others` are members 1, 2 and so on.
    pub fn new(mut lead: Clock, others: impl IntoIterator<Item = Rate>) -> Self {
        lead.show(lead.rate());
        let members = std::iter::once(lead.rate()).chain(others).map(|rate| Member { rate, taken: 0 }).collect();
        Self { lead, members, released: 0 }
    }

    /// Starts a frame that took `elapsed`. Then call [`ClockGroup::next_due`] until it gives `None`.
    pub fn advance(&mut self, elapsed: Duration) {
        self.released += u64::from(self.lead.advance(elapsed));
    }

    /// Returns the number of the member whose step is to run next, or `None` if no more steps are due.
    pub fn next_due(&mut self) -> Option<usize> {
        let now = self.now();
        let members = self.members.iter_mut().enumerate();
        let (index, member) = members.min_by(|(_, a), (_, b)| compare(a.next_end(), b.next_end()))?;
        let due = if index == 0 { member.taken < self.released } else { compare(member.next_end(), now).is_le() };
        member.taken += u64::from(due);
        due.then_some(index)
    }

    /// A member's alpha, or `None` if there is no such member.
    pub fn alpha(&self, member: usize) -> Option<Alpha> {
        let (Member { rate, taken }, now) = (*self.members.get(member)?, self.now());
        let (start, per) = (u128::from(taken) * u128::from(rate.seconds), u128::from(rate.steps));
        // Whole seconds are subtracted as integers, so a long run loses no precision.
        let whole = (now.0 / now.1) as i128 - (start / per) as i128;
        let part = (now.0 % now.1) as f64 / now.1 as f64 - (start % per) as f64 / per as f64;
        Some(Alpha::new((whole as f64 + part) * rate.as_hz()))
    }

    /// The time that the last frame dropped, for all members alike.
    pub fn dropped(&self) -> Duration {
        self.lead.dropped()
    }

    /// Stops or resumes time for all members.
    pub fn set_paused(&mut self, paused: bool) {
        self.lead.set_paused(paused);
    }

    /// Sets the time scale of all members: see [`Clock::set_time_scale`].
    pub fn set_time_scale(&mut self, scale: f64) -> Result {
        self.lead.set_time_scale(scale)
    }

    /// As a ratio of seconds.
    fn now(&self) -> (u128, u128) {
        let rate = self.lead.rate();
        let released = u128::from(self.released) * u128::from(rate.seconds) * NANOS;
        (released + self.lead.accumulated(), u128::from(rate.steps) * NANOS)
    }
}
