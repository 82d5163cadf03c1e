//! A copy of a history, which plays as frames.

use super::KeptStep;
use crate::present::{Frame, PoseBuffer, Projector, Sequence};

/// A stretch of a [`History`](crate::History) that draws frames of its own, for a kill-cam or a ghost lap.
///
/// Its frames have the nodes under the ids that they had, with their cuts, shakes and lenses, but no other channels.
///
/// ```
/// # use evenstep::*;
/// let mut sim = Simulation::new(Rate::hz(50)?);
/// let kart = sim.spawn(Node::new("kart").with(Motion::linear([10.0, 0.0, 0.0])))?;
/// sim.history_mut().track(kart);
/// (0..50).for_each(|_| sim.step());
///
/// let mut ghost = sim.history().clip()?;
/// let [start, _] = ghost.span();
/// // In each frame of the next lap:
/// let matrix = ghost.draw(start + 0.5).matrix(kart);
/// assert_eq!(matrix.map(|matrix| matrix.translation()), Some([5.0, 0.0, 0.0]));
/// # Ok::<(), Error>(())
/// ```
pub struct Clip {
    /// There is at least one.
    steps: Vec<KeptStep>,
    shown: Option<usize>,
    projector: Projector,
}

impl Clip {
    /// A frame that goes on by more steps than this is a cut for every node.
    const MOST_STEPS_A_FRAME: usize = 16;

    pub(super) fn new(steps: Vec<KeptStep>) -> Self {
        Self { steps, shown: None, projector: Projector::new() }
    }

    /// The clip's start and end, in seconds of the simulation that it was copied from.
    pub fn span(&self) -> [f64; 2] {
        [self.steps[0].start, self.steps[self.steps.len() - 1].end]
    }

    /// Draws the clip at `time`, in seconds, clamped to [`Clip::span`]. Going back to an earlier step, or far ahead, is
    /// a cut for every node.
    pub fn draw(&mut self, time: f64) -> Frame<'_> {
        let wanted = self.steps.partition_point(|step| step.is_over_at(time)).min(self.steps.len() - 1);
        let (first, sequence) = match self.shown.replace(wanted) {
            Some(shown) if (shown..=shown + Self::MOST_STEPS_A_FRAME).contains(&wanted) => {
                (shown + 1, Sequence::Follows)
            }
            _ => (wanted, Sequence::Skips),
        };
        for step in &self.steps[first..wanted + 1] {
            // Strides that a picture gave make a tree, so they are never refused.
            _ = self.projector.show(&step.strides, sequence);
        }
        self.projector.poses.draw_captured(self.steps[wanted].alpha_at(time))
    }

    /// The clip's pose buffer, for settings such as the origin and motion vectors.
    pub fn poses_mut(&mut self) -> &mut PoseBuffer {
        &mut self.projector.poses
    }
}

impl std::fmt::Debug for Clip {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Clip").field("span", &self.span()).finish_non_exhaustive()
    }
}
