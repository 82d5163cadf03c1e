//! Measuring how smoothly a node is drawn.

use crate::error::{Result, finite_vector, require};
use crate::math::{IntoVector, lerp, vector};
use glam::DVec3;
use std::collections::VecDeque;

/// Measures of how smoothly one node was drawn. Cuts and the first two steps are left out.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Judder {
    /// The fraction of frames that drew the node where the previous frame did, although it moved in the simulation. It
    /// is 0 for smooth motion.
    pub held_share: f64,
    /// The relative speed error: the root mean square (RMS) of drawn minus simulated velocity, divided by the RMS of
    /// simulated velocity.
    pub speed_error: f64,
    /// The RMS of drawn velocity less simulated velocity, in metres a second. It also shows the judder of a node that
    /// should stand still, as one does in the frame of a camera that follows it rigidly.
    pub absolute_speed_error: f64,
    /// How many frames the node moved in. With none, `held_share` and `speed_error` are 0 and say nothing.
    pub moving_frames: u64,
}

#[derive(Clone, Copy, Debug)]
struct Sample {
    time: f64,
    position: DVec3,
    /// How many steps have been cuts, or are among the first two, up to this one.
    breaks: u64,
}

#[derive(Clone, Copy, Debug)]
struct Shown {
    wall_time: f64,
    drawn: DVec3,
    simulated: Sample,
}

/// Measures [`Judder`] from the steps and the frames of any engine, in constant memory. For judder on the screen,
/// give both in the camera's frame.
///
/// ```
/// let mut meter = evenstep::JudderMeter::new();
/// for step in 1..=50 {
///     let time = f64::from(step) / 50.0;
///     meter.step(time, [time, 0.0, 0.0], false)?;
///     // Two frames to a step, both drawn at the step's pose.
///     for shown in [time - 0.01, time] {
///         meter.frame(shown + 0.02, shown, [time, 0.0, 0.0])?;
///     }
/// }
/// assert!((meter.judder().held_share - 0.5).abs() < 0.01);
/// # Ok::<(), evenstep::Error>(())
/// ```
#[doc(alias("jitter", "stutter"))]
#[derive(Clone, Debug, Default)]
pub struct JudderMeter {
    steps: VecDeque<Sample>,
    seen: u64,
    last: Option<Shown>,
    measured: u64,
    moving: u64,
    held: u64,
    error: f64,
    speed: f64,
}

impl JudderMeter {
    /// Creates a meter with no samples.
    pub fn new() -> Self {
        Self::default()
    }

    /// Records the node's position at the end of a step, and whether it jumped in that step. `time` is in simulation
    /// seconds, and must increase from step to step.
    pub fn step(&mut self, time: f64, position: impl IntoVector, jumped: bool) -> Result {
        let (position, last) = (vector(position), self.steps.back());
        finite_vector(position, "position")?;
        require(
            time.is_finite() && last.is_none_or(|last| last.time < time),
            "a step's time",
            "finite and after the last one's",
        )?;
        self.seen += 1;
        let breaks = last.map_or(0, |last| last.breaks) + u64::from(jumped || self.seen <= 2);
        // A frame shows one of the last few steps, however many have run since the frame before.
        self.steps.drain(..self.steps.len().saturating_sub(1024));
        self.steps.push_back(Sample { time, position, breaks });
        Ok(())
    }

    /// Records where a frame drew the node. Times are in seconds. `shown_time` is the simulation time that a smooth
    /// picture would show at `wall_time`: the time of the last step, minus `(1 − alpha)·dt`. Returns the drawn and the
    /// simulated speed since the previous frame, in m/s, or `None` if the frame is left out.
    pub fn frame(&mut self, wall_time: f64, shown_time: f64, position: impl IntoVector) -> Result<Option<[f64; 2]>> {
        let drawn = vector(position);
        finite_vector(drawn, "position")?;
        require(wall_time.is_finite() && shown_time.is_finite(), "a frame's times", "finite")?;
        let now = self
            .simulated(shown_time)
            .map(|(simulated, inside_break)| (Shown { wall_time, drawn, simulated }, inside_break));
        let last = std::mem::replace(&mut self.last, now.filter(|now| !now.1).map(|now| now.0));
        let (Some(last), Some(now)) = (last, self.last) else { return Ok(None) };
        let seconds = now.wall_time - last.wall_time;
        if last.simulated.breaks != now.simulated.breaks || seconds <= 0.0 {
            return Ok(None);
        }
        let (drawn, simulated) = (now.drawn - last.drawn, now.simulated.position - last.simulated.position);
        // Less than this is the rounding of the positions, and no movement.
        let noise = 1e-12 + 1e-13 * now.drawn.length();
        if simulated.length() > 1000.0 * noise {
            self.moving += 1;
            self.held += u64::from(drawn.length() <= noise);
        }
        self.measured += 1;
        self.error += ((drawn - simulated) / seconds).length_squared();
        self.speed += (simulated / seconds).length_squared();
        Ok(Some([drawn.length() / seconds, simulated.length() / seconds]))
    }

    /// Returns the measurements so far.
    pub fn judder(&self) -> Judder {
        let absolute_speed_error = (self.error / self.measured.max(1) as f64).sqrt();
        if self.moving == 0 {
            return Judder { absolute_speed_error, ..Judder::default() };
        }
        let (held_share, speed_error) = (self.held as f64 / self.moving as f64, (self.error / self.speed).sqrt());
        Judder { held_share, speed_error, absolute_speed_error, moving_frames: self.moving }
    }

    /// The simulation at `time`, and whether that is within a step that is left out.
    fn simulated(&self, time: f64) -> Option<(Sample, bool)> {
        let next = self.steps.partition_point(|step| step.time <= time + 1e-12).min(self.steps.len().checked_sub(1)?);
        let (from, to) = (self.steps.get(next.checked_sub(1)?)?, self.steps[next]);
        let position = lerp(from.position, to.position, ((time - from.time) / (to.time - from.time)).min(1.0));
        Some((Sample { time, position, ..to }, from.breaks != to.breaks))
    }
}
