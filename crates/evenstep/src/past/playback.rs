//! Playing a recording from the poses that it holds.

use super::KeptStep;
use crate::error::{Error, Result};
use crate::math::Offset;
use crate::present::{Departure, Extras, Frame, PoseBuffer, Projector, Sequence, Start, Strides};
use crate::record::{Fields, Recording, StoredNode, StoredPoses};
use crate::rig::{Lens, Solid};
use crate::scene::{Bits, NONE, Scene};
use crate::time::Alpha;
use std::io::Read;
use std::time::Duration;

/// Plays a recording from its stored poses, with no simulation. The recording may come from any game and any release.
///
/// It reads as it plays, so its memory does not grow with the recording's length. A recording has the shared nodes
/// only, and no channels but lenses.
///
/// ```no_run
/// # use evenstep::*;
/// # let elapsed = std::time::Duration::ZERO;
/// let mut playback = Recording::open(std::fs::File::open("lap.recording")?)?.poses()?;
/// let camera = playback.scene().find("camera").ok_or("there is no camera")?;
///
/// // In your frame loop:
/// let frame = playback.advance(elapsed)?;
/// let (view, matrices) = (frame.view(camera), frame.matrices());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Playback<R> {
    recording: Recording<R>,
    stage: Stage,
    shown_time: f64,
}

/// The step that is shown.
struct Stage {
    projector: Projector,
    number: u64,
    step: KeptStep,
    /// The step before, which this one goes on from.
    last: Strides,
    /// The slots that had a lens of their own in that step, and not just the default one of a rig.
    had_lenses: Bits,
}

impl<R: Read> Recording<R> {
    /// Starts playback from the stored poses, at the step that has been read so far. It is an error for a
    /// [light](crate::Recorder::light) recording, which has no poses.
    pub fn poses(self) -> Result<Playback<R>> {
        let (step, last, had_lenses) = Default::default();
        let mut stage = Stage { projector: Projector::new(), number: 0, step, last, had_lenses };
        let fields = self.source.fields().ok_or(Error::Unavailable(
            "the recording is a light one, which holds no poses. Replay it in the game that made it.",
        ))?;
        stage.show(self.source.step, fields, Way::Held(Sequence::Skips), self.source.memory_limit())?;
        Ok(Playback { shown_time: stage.step.end, recording: self, stage })
    }
}

impl<R: Read> Playback<R> {
    /// Plays on by `elapsed`, and draws. At the recording's end it stays on the last pose.
    pub fn advance(&mut self, elapsed: Duration) -> Result<Frame<'_>> {
        let time = self.shown_time + elapsed.as_secs_f64();
        while time > self.time() && self.next_step()? {}
        self.shown_time = time.min(self.time());
        Ok(self.draw())
    }

    /// Goes to the end of the next step. Returns `false` if the recording has no more steps.
    pub fn next_step(&mut self) -> Result<bool> {
        let (source, has_departures) = (&mut self.recording.source, self.recording.has_departures);
        let (memory_limit, is_first) = (source.memory_limit(), source.step == self.recording.header.first_step);
        let Some((played, fields)) = source.next()?.and_then(|played| played.fields.map(|fields| (played, fields)))
        else {
            return Ok(false);
        };
        // Until its first step a node may be anywhere, as a camera is before its rig has run.
        let way = match (played.changes.state.is_some(), has_departures && !is_first) {
            (true, _) => Way::Held(Sequence::Skips),
            (false, false) => Way::Held(Sequence::Follows),
            (false, true) => Way::Blended(&played.departures),
        };
        self.stage.show(played.step, fields, way, memory_limit)?;
        self.shown_time = self.time();
        Ok(true)
    }

    /// Goes forward to the end of `step`, or of the recording if that comes first, as a cut for every node. To go back,
    /// open the recording again.
    pub fn seek(&mut self, step: u64) -> Result {
        let (source, header) = (&mut self.recording.source, &self.recording.header);
        if step < source.step {
            return Err(Error::cannot_seek_back(source.step, step));
        }
        if step > source.step {
            while source.step < step {
                if header.has_keyframes {
                    source.skip_to_whole_step(step)?;
                }
                if source.next()?.is_none() {
                    break;
                }
            }
            if let Some(fields) = source.fields() {
                self.stage.show(source.step, fields, Way::Held(Sequence::Skips), source.memory_limit())?;
            }
        }
        self.shown_time = self.time();
        Ok(())
    }
}

impl<R> Playback<R> {
    /// Draws a frame at the current playback time.
    pub fn draw(&mut self) -> Frame<'_> {
        self.draw_at(if self.shown_time < self.time() { self.stage.step.alpha_at(self.shown_time) } else { 1.0 })
    }

    /// Draws the current step at `alpha`.
    pub fn draw_at(&mut self, alpha: impl Into<Alpha>) -> Frame<'_> {
        self.stage.projector.poses.draw_captured(alpha)
    }

    /// The nodes at the end of the step, with their ids, names, parents, transforms and shakes, and any
    /// [`Lens`](crate::Lens) or [`Solid`]. A camera rig that had no lens has the default one.
    pub fn scene(&self) -> &Scene {
        &self.stage.projector.scene
    }

    /// The number of the current step.
    pub fn step(&self) -> u64 {
        self.stage.number
    }

    /// The simulation time at the end of the current step, in seconds.
    pub fn time(&self) -> f64 {
        self.stage.step.end
    }

    /// Whether frames are blended. A recording of version 1 holds no cuts, so each of its steps is drawn at its end.
    pub fn is_blended(&self) -> bool {
        self.recording.has_departures
    }

    /// Whether playback has reached the end of a recording that was never finished, as after a crash.
    pub fn is_cut_short(&self) -> bool {
        self.recording.source.is_cut_short
    }

    /// The playback's pose buffer, for settings such as the origin and motion vectors.
    pub fn poses_mut(&mut self) -> &mut PoseBuffer {
        &mut self.stage.projector.poses
    }
}

impl<R> std::fmt::Debug for Playback<R> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Playback").field("step", &self.step()).finish_non_exhaustive()
    }
}

/// How a step leads to its poses.
#[derive(Clone, Copy)]
enum Way<'a> {
    /// Every node is drawn at its end.
    Held(Sequence),
    /// From the step before, but for these, which are in the order of their slots.
    Blended(&'a [Departure]),
}

impl Stage {
    /// What a slot takes in a scene, a pose buffer and the steps together, rounded up.
    const BYTES_A_SLOT: usize = 1536;

    fn show(&mut self, number: u64, fields: &Fields, way: Way<'_>, memory_limit: usize) -> Result {
        let stored = StoredPoses::read(fields)?;
        if stored.nodes.last().is_some_and(|node| node.id.index() > memory_limit / Self::BYTES_A_SLOT) {
            return Err(Error::over_limit("recording", memory_limit));
        }
        std::mem::swap(&mut self.last, &mut self.step.strides);
        self.step.strides.clear();
        for node in &stored.nodes {
            self.add_stride(node, way)?;
        }
        let sequence = if let Way::Held(sequence) = way { sequence } else { Sequence::Follows };
        self.projector.show(&self.step.strides, sequence)?;
        let scene = &mut self.projector.scene;
        self.had_lenses.clear();
        for node in &stored.nodes {
            scene.mirror_name(node.id, node.name);
            if node.lens().is_some() {
                self.had_lenses.insert(node.id.slot);
            }
            if node.solid().is_none_or(|solid| scene.attach(node.id, solid).is_err()) {
                scene.detach::<Solid>(node.id);
            }
        }
        self.number = number;
        self.step.start = self.step.end;
        self.step.end = stored.time.max(self.step.start);
        Ok(())
    }

    fn add_stride(&mut self, node: &StoredNode<'_>, way: Way<'_>) -> Result {
        let (to, parent) = (node.transform()?, node.parent.map_or(NONE, |parent| parent.slot));
        let (last, departure) = match way {
            Way::Held(_) => (None, None),
            Way::Blended(departures) => {
                let place = departures.binary_search_by_key(&node.id, |departure| departure.node);
                (self.last.find(node.id), place.ok().map(|place| &departures[place]))
            }
        };
        let from = match departure.map(|departure| &departure.start) {
            None | Some(Start::LastState) => last.filter(|last| last.parent == parent).map_or(to, |last| last.ends[1]),
            Some(Start::End) => to,
            Some(Start::At(from)) => from.checked().unwrap_or(to),
        };
        // The shake and the lens at the start of the step. The state has those at its end.
        let (drawn, shake, lens) = match (departure, last) {
            (Some(departure), _) => {
                let drawn = departure.extras.as_deref().copied().filter(Extras::is_finite).unwrap_or_default();
                (drawn, drawn.shake.map(|[start, _]| start), drawn.lens.map(|[start, _]| start))
            }
            (None, Some(last)) => {
                let last = self.last.extras_of(last);
                let lens = last.lens.filter(|_| self.had_lenses.has(node.id.slot));
                (Extras::default(), last.shake.map(|[_, end]| end), lens.map(|[_, end]| end))
            }
            (None, None) => (Extras::default(), node.shake(), None),
        };
        let default_lens = Lens::default().to_array().into();
        let shakes = [shake, node.shake()].map(Option::unwrap_or_default);
        let extras = Extras {
            shake: Some(shakes).filter(|shakes| *shakes != [Offset::ZERO; 2]),
            lens: node.lens().map(|end| [lens.unwrap_or(end), end]).or(node.has_rig.then_some([default_lens; 2])),
            ..drawn
        };
        let is_cut = last.is_some() && departure.is_some_and(|departure| departure.is_cut);
        self.step.strides.push(node.id, parent, [from, to], is_cut, extras);
        Ok(())
    }
}
