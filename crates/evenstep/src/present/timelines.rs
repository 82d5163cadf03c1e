//! Which scheduler's steps each node is captured by.

use super::PoseBuffer;
use super::captured::{Captured, Reader};
use crate::error::{Error, Result};
use crate::scene::{NodeId, Scene};
use crate::step::Stepped;
use crate::time::Alpha;

/// Captures a scheduler's steps into a [`PoseBuffer`], after every other system: previous ← current, current ← transform.
///
/// ```
/// # use evenstep::*;
/// let mut scene = Scene::new();
/// let mut scheduler = Scheduler::new(Rate::hz(50)?, 0);
/// let mut poses = PoseBuffer::new(&mut scene);
/// let snapshots = SnapshotSystem::new();
/// snapshots.capture(scheduler.step(&mut scene, &()), &mut poses)?;
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug, Default)]
pub struct SnapshotSystem {
    /// The subtree's root and timeline.
    subtree: Option<(NodeId, u8)>,
    /// The buffer that has that timeline.
    reader: Reader,
}

impl SnapshotSystem {
    /// Creates a system that captures every node outside the subtrees of other snapshot systems.
    pub fn new() -> Self {
        Self::default()
    }

    /// Creates a system that captures `root` and its descendants, for a scheduler with its own rate. It leaves out the
    /// subtree of any system further down. No other system captures its nodes until it is disposed. A buffer can have
    /// up to 255 such systems.
    pub fn for_subtree(buffer: &mut PoseBuffer, scene: &Scene, root: NodeId) -> Result<Self> {
        buffer.sync(scene)?;
        scene.slot(root)?;
        let timeline = buffer.captured.add_timeline(root)?;
        Ok(Self { subtree: Some((root, timeline)), reader: buffer.captured.source.reader })
    }

    /// Captures the step that has just ended.
    pub fn capture(&self, step: Stepped<'_>, buffer: &mut PoseBuffer) -> Result {
        let timeline = self.timeline(buffer)?;
        let dt = step.rate().dt();
        buffer.captured.capture(step.scene, timeline, dt)
    }

    /// Sets the alpha that the subtree is drawn at from now on. Pass the alpha of the subtree's own clock. A system
    /// without a subtree ignores this, since its nodes use the alpha that is passed to the draw.
    pub fn set_alpha(&self, buffer: &mut PoseBuffer, alpha: impl Into<Alpha>) -> Result {
        if let Some(place) = self.timeline(buffer)?.checked_sub(1) {
            buffer.captured.timeline_alphas[usize::from(place)] = Some(alpha.into());
        }
        Ok(())
    }

    /// Ends the system, which is final. Its subtree goes back to whichever system captures the parent.
    pub fn dispose(self, buffer: &mut PoseBuffer) {
        if let Ok(timeline @ 1..) = self.timeline(buffer) {
            buffer.captured.remove_timeline(timeline);
        }
    }

    fn timeline(&self, buffer: &PoseBuffer) -> Result<u8> {
        let Some((root, timeline)) = self.subtree else { return Ok(0) };
        let own = self.reader == buffer.captured.source.reader
            && buffer.captured.timeline_roots.get(usize::from(timeline) - 1) == Some(&Some(root));
        if own { Ok(timeline) } else { Err(Error::WrongScene("snapshot system")) }
    }
}

impl Captured {
    /// Gives a subtree a timeline of its own, and returns its number. Timeline 0 has all the other nodes.
    fn add_timeline(&mut self, root: NodeId) -> Result<u8> {
        let roots = &mut self.timeline_roots;
        if roots.contains(&Some(root)) {
            return Err(Error::Unavailable("that subtree has a snapshot system already. Dispose of that one first."));
        }
        let place = roots.iter().position(Option::is_none).unwrap_or(roots.len());
        let timeline =
            u8::try_from(place + 1).map_err(|_| Error::Unavailable("a pose buffer takes at most 255 subtrees."))?;
        roots.resize(roots.len().max(place + 1), None);
        roots[place] = Some(root);
        self.timeline_alphas.resize(roots.len(), None);
        self.pairs.alphas.resize(roots.len() + 1, 1.0);
        self.restructure(root.slot);
        Ok(timeline)
    }

    fn remove_timeline(&mut self, timeline: u8) {
        let place = usize::from(timeline - 1);
        self.timeline_alphas[place] = None;
        if let Some(slot) = self.timeline_roots[place].take().and_then(|root| self.pairs.slot(root)) {
            self.restructure(slot);
        }
    }

    /// The timeline that the slot would be on under `parent`.
    pub(super) fn timeline_under(&self, slot: u32, parent: u32) -> u8 {
        if self.timeline_roots.is_empty() {
            return 0;
        }
        // The layout, which hands timelines down, may be behind the links.
        let own = |at: u32| self.timeline_roots.iter().position(|root| root.is_some() && *root == self.pairs.id(at));
        std::iter::once(slot).chain(self.pairs.chain(parent)).find_map(own).map_or(0, |place| place as u8 + 1)
    }
}
