//! The last few seconds of some nodes, as they were drawn.

use super::{Clip, KeptStep};
use crate::error::{Error, Result, require};
use crate::present::{Captured, RenderPose};
use crate::scene::{Bits, NodeId, Scene};
use std::collections::{BTreeMap, VecDeque};

/// Remembers where chosen nodes were recently drawn, for lag compensation, a kill-cam or a ghost lap.
///
/// Each [`Simulation`](crate::Simulation) has a history. By default it keeps one second and tracks no node. It is not
/// state: after a rollback it still holds the steps as they were first drawn. It leaves out the fades after
/// corrections, overrides, and look input that no step had taken yet.
///
/// It takes 184 bytes for each node in each step, and 264 more for one that has a lens, shake, a fast spin or a cubic
/// blend. Once it is full, it allocates only if a step has more to keep than those before it.
///
/// ```
/// # use evenstep::*;
/// let mut sim = Simulation::new(Rate::hz(50)?);
/// let target = sim.spawn(Node::new("target").with(Motion::linear([10.0, 0.0, 0.0])))?;
/// sim.history_mut().track(target);
/// (0..50).for_each(|_| sim.step());
///
/// let then = sim.history().pose(target, 0.73).expect("it is within the last second");
/// assert!((then.position()[0] - 7.3).abs() < 1e-9);
/// # Ok::<(), Error>(())
/// ```
#[doc(alias = "lag compensation")]
#[derive(Debug)]
pub struct History {
    length: f64,
    /// With the time at which each was last in the picture, once a step has come.
    tracked: BTreeMap<NodeId, Option<f64>>,
    tracks_all: bool,
    steps: VecDeque<KeptStep>,
    /// Steps that have been dropped, for their memory.
    spare: Vec<KeptStep>,
    most_extras: usize,
    /// The number of the latest jump that a step has had.
    seen: u64,
    slots: Bits,
}

impl History {
    pub(crate) fn new() -> Self {
        let (tracked, steps, spare, slots) = Default::default();
        Self { length: 1.0, tracked, tracks_all: false, steps, spare, most_extras: 0, seen: 0, slots }
    }

    /// Sets how many seconds of simulation time the history keeps, up to an hour. The default is 1.
    pub fn set_length(&mut self, seconds: f64) -> Result {
        require(seconds > 0.0 && seconds <= 3600.0, "the length of a history", "above 0 and at most 3600 seconds")?;
        self.length = seconds;
        self.drop_old_steps();
        self.spare = Vec::new();
        Ok(())
    }

    /// Tracks a node from the next step on, together with its descendants and its ancestors.
    pub fn track(&mut self, node: NodeId) {
        self.tracked.insert(node, None);
    }

    /// Stops tracking a node, and returns whether it was tracked. The node is still kept if an ancestor or a descendant
    /// is tracked. Its past poses stay until they are too old.
    pub fn untrack(&mut self, node: NodeId) -> bool {
        self.tracked.remove(&node).is_some()
    }

    /// Sets whether the history keeps every node, tracked or not, as a kill-cam needs. This is off by default.
    pub fn set_tracks_all(&mut self, tracks_all: bool) {
        self.tracks_all = tracks_all;
    }

    /// Forgets the steps so far, as at the start of a lap.
    pub fn clear(&mut self) {
        self.spare.extend(self.steps.drain(..));
    }

    /// The earliest and the latest time in the history, in simulation seconds. `None` if the history is empty.
    pub fn span(&self) -> Option<[f64; 2]> {
        Some([self.steps.front()?.start, self.steps.back()?.end])
    }

    /// Where a node was drawn in the world when the [shown time](crate::Simulation::shown_time) was `time`. It is never
    /// between the two sides of a cut. `None` if that moment is not kept, or the node was not in it.
    ///
    /// A step that is to act on the answer must get it as input, or the run will not replay.
    pub fn pose(&self, node: NodeId, time: f64) -> Option<RenderPose> {
        let place = self.steps.partition_point(|step| step.is_over_at(time));
        // A restore to a later time leaves a gap, whose start belongs to the step before it.
        let holds = |step: &&KeptStep| (step.start - step.slack()..=step.end + step.slack()).contains(&time);
        let step =
            self.steps.get(place).filter(holds).or_else(|| self.steps.get(place.checked_sub(1)?).filter(holds))?;
        step.strides.world(node, step.alpha_at(time)).map(|world| RenderPose::of(&world))
    }

    /// Copies the whole history into a [`Clip`], which draws its own frames while the game goes on. It is an error if
    /// the history is empty.
    pub fn clip(&self) -> Result<Clip> {
        if self.steps.is_empty() {
            return Err(Error::Unavailable("the history is empty. Track a node, and run a step."));
        }
        Ok(Clip::new(self.steps.iter().cloned().collect()))
    }

    /// The approximate memory that the history uses, in bytes.
    pub fn memory(&self) -> usize {
        self.steps.iter().chain(&self.spare).map(|step| size_of::<KeptStep>() + step.strides.memory()).sum()
    }

    /// Keeps the step that `picture` has just captured, which began and ended at these times.
    pub(crate) fn keep(&mut self, picture: &Captured, scene: &Scene, [start, end]: [f64; 2]) {
        let seen = std::mem::replace(&mut self.seen, picture.latest_jump());
        if self.steps.is_empty() && self.tracked.is_empty() && !self.tracks_all {
            return;
        }
        let mut step = self.spare.pop().unwrap_or_default();
        step.start = start;
        step.end = end;
        // After a restore, this step takes the place of those that it overlaps.
        while let Some(undone) = self.steps.pop_back_if(|last| last.end > start + step.slack()) {
            self.spare.push(undone);
        }
        self.choose_slots(picture, scene, end);
        picture.write_strides(&self.slots, seen, self.most_extras, &mut step.strides);
        self.most_extras = self.most_extras.max(step.strides.count_of_extras());
        self.steps.push_back(step);
        self.drop_old_steps();
    }

    fn choose_slots(&mut self, picture: &Captured, scene: &Scene, now: f64) {
        let (slots, last) = (&mut self.slots, self.steps.back());
        slots.clear();
        if self.tracks_all {
            (0..scene.tree().slots()).for_each(|slot| _ = slots.insert(slot));
        }
        // A node that has gone stays tracked for a while, since a rollback may bring it back.
        self.tracked.retain(|&node, last_seen| {
            if picture.mark_with_ancestors(node, slots) {
                *last_seen = Some(now);
            }
            if scene.contains(node) {
                scene.tree().subtree(node.slot).for_each(|slot| _ = slots.insert(slot));
            }
            now - *last_seen.get_or_insert(now) <= self.length
        });
        // A node that lingers has left its tracked ancestor.
        for &node in scene.lingering() {
            if last.is_some_and(|last| last.strides.find(node).is_some()) {
                picture.mark_with_ancestors(node, slots);
            }
        }
    }

    fn drop_old_steps(&mut self) {
        let Some([_, now]) = self.span() else { return };
        while self.steps.len() > 1
            && let Some(old) = self.steps.pop_front_if(|first| first.is_over_at(now - self.length))
        {
            self.spare.push(old);
        }
    }
}
