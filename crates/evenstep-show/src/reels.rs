//! One or two recordings that play from their poses, side by side in time.

use crate::lens::Extent;
use crate::{Outcome, looks};
use evenstep::{Comparison, Difference, Mismatch, Playback, Recording, Scene};
use evenstep_scenario::Scenario;
use std::fs::File;
use std::io::{BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

/// A recording that can be read from its start any number of times.
#[derive(Clone, Debug)]
pub struct Source {
    path: PathBuf,
    /// With none, it is read from the file.
    bytes: Option<Arc<[u8]>>,
}

impl From<&PathBuf> for Source {
    fn from(path: &PathBuf) -> Self {
        Self { path: path.clone(), bytes: None }
    }
}

impl Source {
    pub fn in_memory(name: &str, bytes: Arc<[u8]>) -> Self {
        Self { path: name.into(), bytes: Some(bytes) }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn open(&self) -> Outcome<Recording<Box<dyn Read>>> {
        let reader: Box<dyn Read> = match &self.bytes {
            Some(bytes) => Box::new(Cursor::new(Arc::clone(bytes))),
            None => {
                let file = File::open(&self.path).map_err(|error| format!("it cannot be read: {error}."))?;
                Box::new(BufReader::new(file))
            }
        };
        Ok(Recording::open(reader)?)
    }

    /// Whether it has poses, and no simulation here would repeat it.
    pub fn plays_only_from_poses(&self) -> bool {
        let cannot_repeat =
            |recording: &Recording<_>| !recording.is_of_this_release() || Scenario::of_recording(recording).is_err();
        self.open().is_ok_and(|recording| recording.has_fields() && cannot_repeat(&recording))
    }
}

pub struct Reel {
    pub source: Source,
    pub playback: Playback<Box<dyn Read>>,
    first_step: u64,
    last_step: u64,
}

impl Reel {
    fn open(source: &Source) -> Outcome<Self> {
        let read = || -> Outcome<Self> {
            let (playback, last_step) = (source.open()?.poses()?, source.open()?.last_step()?);
            Ok(Self { source: source.clone(), first_step: playback.step(), last_step, playback })
        };
        Ok(read().map_err(|error| format!("{}: {error}", source.path.display()))?)
    }

    fn go_to(&mut self, step: u64) -> Outcome {
        let step = step.clamp(self.first_step, self.last_step);
        if step < self.playback.step() {
            self.playback = self.source.open()?.poses()?;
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
    /// That of the first, at its start.
    pub(crate) extent: Extent,
}

impl Reels {
    /// Two that part are paused at that step.
    pub fn open(first: Source, second: Option<Source>) -> Outcome<Self> {
        let all: Vec<_> = [&first].into_iter().chain(&second).map(Reel::open).collect::<Outcome<_>>()?;
        let comparison = match second {
            Some(second) => Some(first.open()?.diff(second.open()?)?),
            None => None,
        };
        let (start, is_paused) = match comparison {
            Some(Comparison::Different(Difference { step, .. }) | Comparison::NotComparable(Mismatch::Input(step))) => {
                (step, true)
            }
            _ => (0, false),
        };
        let extent = looks::extent(all[0].playback.scene());
        let mut reels = Self { all, comparison, is_paused, extent };
        reels.go_to(start.max(reels.steps()[0]))?;
        Ok(reels)
    }

    /// That of the first.
    pub fn scene(&self) -> &Scene {
        self.all[0].playback.scene()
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
        let [plain, nudged] = [&plain, &nudged].map(Source::from);
        assert!(plain.plays_only_from_poses());

        let mut reels = Reels::open(plain.clone(), Some(nudged)).unwrap();
        reels.advance(Duration::from_secs(1)).unwrap();
        assert_eq!((reels.step(), reels.culprit()), (70, Some("cart")));
        assert_eq!(places(&reels), [70.0, 70_f64.next_up()]);
        for step in [30_u8, 61, 0, 1] {
            reels.scrub(f64::from(step) / 100.0).unwrap();
            assert_eq!(places(&reels), [f64::from(step); 2]);
        }
        assert!(!Reels::open(plain.clone(), Some(plain)).unwrap().is_paused);
    }
}
