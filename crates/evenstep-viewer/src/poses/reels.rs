//! One or two recordings that play from their poses, side by side in time.

use crate::Outcome;
use evenstep::{Comparison, Difference, Mismatch, Playback, Recording};
use evenstep_scenario::Scenario;
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::time::Duration;

type Source = BufReader<File>;

fn open(path: &Path) -> Outcome<Recording<Source>> {
    let file = File::open(path).map_err(|error| format!("it cannot be read: {error}."))?;
    Ok(Recording::open(BufReader::new(file))?)
}

/// Whether a recording has poses, and no simulation here would repeat it.
pub fn plays_only_from_poses(path: &Path) -> bool {
    let cannot_repeat =
        |recording: &Recording<_>| !recording.is_of_this_release() || Scenario::of_recording(recording).is_err();
    open(path).is_ok_and(|recording| recording.has_fields() && cannot_repeat(&recording))
}

pub struct Reel {
    pub path: PathBuf,
    pub playback: Playback<Source>,
    first_step: u64,
    last_step: u64,
}

impl Reel {
    fn open(path: &Path) -> Outcome<Self> {
        let read = || -> Outcome<Self> {
            let (playback, last_step) = (open(path)?.poses()?, open(path)?.last_step()?);
            Ok(Self { path: path.to_owned(), first_step: playback.step(), last_step, playback })
        };
        Ok(read().map_err(|error| format!("{}: {error}", path.display()))?)
    }

    fn go_to(&mut self, step: u64) -> Outcome {
        let step = step.clamp(self.first_step, self.last_step);
        if step < self.playback.step() {
            self.playback = open(&self.path)?.poses()?;
        }
        Ok(self.playback.seek(step)?)
    }
}

pub struct Reels {
    /// The second is laid over the first.
    pub all: Vec<Reel>,
    /// What `diff` says of two.
    pub comparison: Option<Comparison>,
    pub is_paused: bool,
}

impl Reels {
    /// Two that part are paused at that step.
    pub fn open(first: &Path, second: Option<&Path>) -> Outcome<Self> {
        let all = [first].into_iter().chain(second).map(Reel::open).collect::<Outcome<_>>()?;
        let comparison = match second {
            Some(second) => Some(open(first)?.diff(open(second)?)?),
            None => None,
        };
        let (start, is_paused) = match comparison {
            Some(Comparison::Different(Difference { step, .. }) | Comparison::NotComparable(Mismatch::Input(step))) => {
                (step, true)
            }
            _ => (0, false),
        };
        let mut reels = Self { all, comparison, is_paused };
        reels.go_to(start.max(reels.steps()[0]))?;
        Ok(reels)
    }

    /// The name or the id of the node in which the two first differ.
    pub fn culprit(&self) -> Option<&str> {
        match &self.comparison {
            Some(Comparison::Different(difference)) => difference.node.as_deref(),
            _ => None,
        }
    }

    /// The first step that all have, and the last that any has.
    pub fn steps(&self) -> [u64; 2] {
        let first = self.all.iter().map(|reel| reel.first_step).max();
        [first, self.all.iter().map(|reel| reel.last_step).max()].map(Option::unwrap_or_default)
    }

    pub fn step(&self) -> u64 {
        self.all.iter().map(|reel| reel.playback.step()).max().unwrap_or_default()
    }

    /// How far through they are, from 0 to 1.
    pub fn progress(&self) -> f64 {
        let [first, last] = self.steps();
        self.step().saturating_sub(first) as f64 / (last - first).max(1) as f64
    }

    pub fn go_to(&mut self, step: u64) -> Outcome {
        self.all.iter_mut().try_for_each(|reel| reel.go_to(step))
    }

    pub fn scrub(&mut self, share: f64) -> Outcome {
        let [first, last] = self.steps();
        self.go_to(first + (share * (last - first) as f64).round() as u64)
    }

    pub fn advance(&mut self, elapsed: Duration) -> Outcome {
        let elapsed = if self.is_paused { Duration::ZERO } else { elapsed };
        Ok(self.all.iter_mut().try_for_each(|reel| reel.playback.advance(elapsed).map(drop))?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use evenstep::{Motion, Node, Rate, Recorder, Simulation};

    /// A game that is no scenario: 100 steps of a cart at 1 m a step.
    fn record(path: &Path, nudge_at: u64) {
        let mut sim = Simulation::new(Rate::hz(64).unwrap());
        sim.spawn(Node::new("cart").with(Motion::linear([64.0, 0.0, 0.0]))).unwrap();
        sim.nudge_in(nudge_at, "cart");
        sim.record(Recorder::new(File::create(path).unwrap()).keyframe_every(30)).unwrap();
        (0..100).for_each(|_| sim.step());
        sim.finish_recording().unwrap();
    }

    fn places(reels: &Reels) -> Vec<f64> {
        let x = |scene: &evenstep::Scene| scene.transform(scene.find("cart").unwrap()).unwrap().position()[0];
        reels.all.iter().map(|reel| x(reel.playback.scene())).collect()
    }

    #[test]
    fn two_recordings_open_paused_where_they_part_and_scrub_together() {
        let folder = tempfile::tempdir().unwrap();
        let [plain, nudged] = ["plain", "nudged"].map(|name| folder.path().join(name));
        record(&plain, 1000);
        record(&nudged, 70);
        assert!(plays_only_from_poses(&plain));

        let mut reels = Reels::open(&plain, Some(&nudged)).unwrap();
        reels.advance(Duration::from_secs(1)).unwrap();
        assert_eq!((reels.step(), reels.culprit()), (70, Some("cart")));
        assert_eq!(places(&reels), [70.0, 70_f64.next_up()]);
        for step in [30_u8, 61, 0, 1] {
            reels.scrub(f64::from(step) / 100.0).unwrap();
            assert_eq!(places(&reels), [f64::from(step); 2]);
        }
        assert!(!Reels::open(&plain, Some(&plain)).unwrap().is_paused);
    }
}
