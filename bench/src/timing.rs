//! Interleaved, warm samples.

use std::time::{Duration, Instant};

/// One way of playing a scene.
pub trait Contender {
    /// Decides what the next step is to do. It is not timed.
    fn prepare(&mut self) {}

    /// Writes the movers' poses, the first or the second set, and captures.
    fn step(&mut self, set: usize);

    /// Blends and composes, until every matrix is ready.
    fn frame(&mut self, alpha: f64);

    /// Each node's world matrix in the last frame, row by row, if it makes any.
    fn matrices(&mut self) -> Vec<[[f32; 4]; 3]> {
        Vec::new()
    }
}

/// The times of single steps and frames, in seconds, sorted.
#[derive(Clone, Debug, Default)]
pub struct Times {
    pub steps: Vec<f64>,
    pub frames: Vec<f64>,
}

pub fn quantile(sorted: &[f64], share: f64) -> f64 {
    sorted[((sorted.len() - 1) as f64 * share) as usize]
}

impl Times {
    pub fn step(&self) -> f64 {
        quantile(&self.steps, 0.5)
    }

    pub fn frame(&self) -> f64 {
        quantile(&self.frames, 0.5)
    }

    /// Milliseconds for one second of play.
    pub fn second(&self) -> f64 {
        1000.0 * (50.0 * self.step() + 240.0 * self.frame())
    }
}

pub fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

pub const LAST_ALPHA: f64 = 0.9;

/// In each round every contender plays both sets of poses, each as a step and five frames, to warm the caches. Then
/// it plays them again, timed.
pub fn race(contenders: &mut [&mut dyn Contender]) -> Vec<Times> {
    let (mut all, start, mut rounds) = (vec![Times::default(); contenders.len()], Instant::now(), 0);
    while rounds < 7 || start.elapsed() < Duration::from_secs(2) {
        for (contender, times) in contenders.iter_mut().zip(&mut all) {
            for (set, is_timed) in [(0, false), (1, false), (0, true), (1, true)] {
                contender.prepare();
                let step = seconds(|| contender.step(set));
                let frames = [0.1, 0.3, 0.5, 0.7, LAST_ALPHA].map(|alpha| seconds(|| contender.frame(alpha)));
                if is_timed {
                    times.steps.push(step);
                    times.frames.extend(frames);
                }
            }
        }
        rounds += 1;
    }
    all.iter_mut()
        .flat_map(|times| [&mut times.steps, &mut times.frames])
        .for_each(|times| times.sort_by(f64::total_cmp));
    all
}

/// Something that is timed as a step.
pub struct Job<F>(pub F);

impl<F: FnMut()> Contender for Job<F> {
    fn step(&mut self, _: usize) {
        self.0();
    }

    fn frame(&mut self, _: f64) {}
}

/// Something that is timed as a step, on a value that `prepare` has readied.
pub struct Prepared<T> {
    pub value: T,
    pub prepare: fn(&mut T),
    pub timed: fn(&mut T),
}

impl<T> Contender for Prepared<T> {
    fn prepare(&mut self) {
        (self.prepare)(&mut self.value);
    }

    fn step(&mut self, _: usize) {
        (self.timed)(&mut self.value);
    }

    fn frame(&mut self, _: f64) {}
}
