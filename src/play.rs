//! Playing a scenario on virtual time.

use crate::args::{Nudge, Timing};
use crate::failure::{Failure, Result};
use crate::progress::Progress;
use evenstep::{Frame, Game, Pacer, Rate, Simulation};
use evenstep_output::warn;
use evenstep_scenario::{Controls, InputScript, Scenario, read_capture};
use std::time::Duration;

pub type Sim = Simulation<Controls>;

const MOST_STEPS: u64 = 1_000_000_000;
const MOST_FRAMES: u64 = 1_000_000_000;

pub fn check_steps(steps: u64) -> Result {
    check_limit(steps, MOST_STEPS, "steps", "the rate")
}

fn check_limit(count: u64, most: u64, what: &str, lower: &str) -> Result {
    if count > most {
        return Err(Failure::Arguments(format!(
            "that is {count} {what}, and the limit is {most}. Lower --seconds or {lower}."
        )));
    }
    Ok(())
}

/// A nudge that could not happen is refused, since it would seem to show that nothing differs.
impl Nudge {
    pub fn check_node(&self, scenario: &Scenario, sim: &Sim) -> Result {
        if scenario.is_local(&self.node) {
            let cause = format!("{:?} is local, so no comparison sees it. Give --nudge a shared node.", self.node);
            return Err(Failure::Arguments(cause));
        }
        Ok(scenario.node(sim, &self.node).map(drop)?)
    }

    pub fn check_within(&self, steps: u64) -> Result {
        if self.step > steps {
            return Err(Failure::Arguments(format!(
                "--nudge is for step {}, but only {steps} steps are run.",
                self.step
            )));
        }
        Ok(())
    }
}

/// When each frame ends.
enum Frames {
    Steady(Rate),
    Measured(Vec<Duration>),
}

impl Frames {
    /// Frames count from 1, and frame 0 ends at time 0.
    fn end(&self, frame: u64) -> Duration {
        match self {
            Self::Steady(fps) => {
                let (frames, seconds) = <(u32, u32)>::from(*fps);
                let doubled = 2 * u128::from(frame) * u128::from(seconds) * 1_000_000_000 / u128::from(frames);
                Duration::from_nanos(u64::try_from(doubled.div_ceil(2)).unwrap_or(u64::MAX))
            }
            Self::Measured(ends) => frame.checked_sub(1).map_or(Duration::ZERO, |frame| ends[frame as usize]),
        }
    }

    fn count_within(&self, time: Duration) -> u64 {
        match self {
            // The end of the next frame may round down to the time.
            Self::Steady(fps) => fps.steps_in(time) + u64::from(self.end(fps.steps_in(time) + 1) <= time),
            Self::Measured(ends) => ends.partition_point(|&end| end <= time) as u64,
        }
    }
}

/// Where a frame is in the run.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    pub frame: u64,
    pub time: Duration,
    pub elapsed: Duration,
    /// When it reached the screen, if a capture says that it did.
    pub displayed: Option<Duration>,
}

/// What a command does as the scenario plays.
pub trait Audience {
    fn after_step(&mut self, sim: &mut Sim) -> Result;

    /// It draws the frame, and passes that to `check`.
    fn draw(&mut self, sim: &mut Sim, moment: Moment, check: &mut dyn FnMut(&Frame<'_>) -> Result) -> Result;
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub steps: u64,
    pub frames: u64,
    pub dropped: Duration,
    pub conflicts: usize,
}

pub struct Player<'a> {
    scenario: &'a Scenario,
    pub sim: Sim,
    script: InputScript,
    frames: Frames,
    display_times: Vec<Option<Duration>>,
    count: u64,
}

impl<'a> Player<'a> {
    pub fn new(scenario: &'a Scenario, timing: &Timing, seconds: Option<Duration>) -> Result<Self> {
        let mut display_times = Vec::new();
        let (frames, default) = match &timing.frame_times {
            None => (Frames::Steady(timing.fps.map_or(Rate::hz(240), Ok)?), scenario.duration()),
            Some(path) => {
                let capture = read_capture(path, timing.process.as_deref())?;
                capture.warnings.iter().for_each(|warning| warn(format_args!("warning: {warning}")));
                display_times = capture.display_times;
                let mut ends = capture.frame_times;
                (1..ends.len()).for_each(|frame| ends[frame] = ends[frame].saturating_add(ends[frame - 1]));
                (Frames::Measured(ends), Duration::MAX)
            }
        };
        let count = frames.count_within(seconds.unwrap_or(default));
        check_limit(count, MOST_FRAMES, "frames", "--fps")?;
        let (mut sim, script) = scenario.build()?;
        let scaled = Duration::try_from_secs_f64(frames.end(count).as_secs_f64() * scenario.fastest_time_scale());
        check_steps(scenario.steps_in(scaled.unwrap_or(Duration::MAX)))?;
        sim.set_interpolation(timing.interpolates());
        let pacer = timing.pace.map(|refresh| refresh.map_or(Ok(Pacer::new()), Pacer::for_display));
        sim.clock_mut().set_pacer(pacer.transpose()?);
        Ok(Self { scenario, sim, script, frames, display_times, count })
    }

    pub fn play(mut self, audience: &mut impl Audience) -> Result<Totals> {
        let (progress, mut totals) =
            (Progress::new(self.count, "frames"), Totals { frames: self.count, ..Totals::default() });
        let mut check = |frame: &Frame<'_>| {
            frame.conflicts().iter().for_each(|conflict| progress.warn(format_args!("warning: {conflict}")));
            totals.conflicts += frame.conflicts().len();
            totals.dropped = totals.dropped.saturating_add(frame.dropped());
            frame.errors().first().map_or(Ok(()), |error| Err(error.clone().into()))
        };
        let (mut previous_start, mut start) = (None, Duration::ZERO);
        for frame in 1..=self.count {
            let time = self.frames.end(frame);
            self.scenario.apply_controls(&mut self.sim, previous_start, start)?;
            self.sim.begin_frame(time - start);
            while self.sim.take_due_step() {
                self.script.before_step(&mut self.sim)?;
                self.sim.step();
                audience.after_step(&mut self.sim)?;
            }
            let displayed = self.display_times.get(frame as usize - 1).copied().flatten();
            audience.draw(&mut self.sim, Moment { frame, time, elapsed: time - start, displayed }, &mut check)?;
            (previous_start, start) = (Some(start), time);
            progress.reach(frame);
        }
        self.sim.finish_recording()?;
        Ok(Totals { steps: self.sim.steps(), ..totals })
    }
}
