//! The constraint pass.

use super::stages::{InUse, Stages, Turn};
use super::{Attachment, Director, Lens, Redraw, Shot, Surroundings};
use crate::error::{Result, require};
use crate::math::Transform;
use crate::scene::{Authority, Event, NodeId, Offset, Scene, Solids, tracking_system};
use crate::step::Priority;
use crate::time::Tick;

tracking_system!(
    /// Runs the rigs of the nodes that it tracks, in the order of tracking, and then their directors.
    ///
    /// A node is skipped if it is disabled or its stages are all idle, and refused if it is not under
    /// [`Authority::Constraint`]. Otherwise its stages run by [`Phase`](crate::Phase).
    ConstraintSystem,
    Authority::Constraint,
    Priority::CONSTRAINTS
);

impl Stages {
    #[inline(always)]
    fn step(&self, scene: &mut Scene, turn: Turn<'_>) -> Result {
        let (node, slot) = (turn.node, turn.node.slot);
        if !self.is_active(scene, slot, turn.used) {
            scene.set_offset(slot, Offset::default());
            return Ok(());
        }
        if scene.owned(node).is_err() {
            return Ok(());
        }
        let above;
        let parent = match scene.parent(node) {
            // A root is spared the copying of an empty transform.
            None => None,
            Some(parent) => {
                above = turn.around.drawn.and_then(|drawn| drawn(parent)).unwrap_or_else(|| scene.world(parent.slot));
                Some(&above)
            }
        };
        let work = self.work(scene, turn, parent);
        scene.write_under(node, parent, work.moved.then_some(work.position), work.turned.then_some(work.rotation))?;
        let mut shake = work.shake;
        if shake != Offset::default() {
            shake.position = parent.map_or(shake.position, |parent| parent.local_vector(shake.position));
            let finite = shake.position.is_finite() && shake.turn.is_finite();
            require(finite, "shake", "finite").map_err(|error| scene.blame(node, error))?;
        }
        scene.set_offset(slot, shake);
        if let Some(shot) = work.cut_to {
            scene.land(slot, &scene.data.tree.transform(slot), false);
            scene.journal.log(Event::Matched { slot, other: shot.slot });
            scene.pass_cuts();
        } else if work.begins {
            scene.journal.log_pose(scene.data.tree.transform(slot), |pose| Event::Landed { slot, pose, cut: false });
        }
        Ok(())
    }
}

impl ConstraintSystem {
    fn pass(&self, scene: &mut Scene, tick: Tick, solids: Option<&dyn Solids>) -> Result {
        let known = Stages::of(scene).unwrap_or_else(Stages::none);
        let (system, around, used) = (*self, Surroundings { solids, drawn: None }, &known.in_use(scene));
        let turn = |scene: &mut Scene, node, due: bool| {
            let turn = Turn { system, node, tick, around, cut: Attachment::Loose, used };
            if due && scene.is_stepped(node) { known.step(scene, turn) } else { Ok(()) }
        };
        let any_director = scene.has_any::<Director>();
        let directs = |scene: &Scene, node| any_director && scene.get::<Director>(node).is_some();
        let mut outcome = self.tracker.pass(scene, |scene, node| turn(scene, node, !directs(scene, node)));
        if any_director {
            // A stage on a director's node may add a rig, which has missed the first round.
            let known_before = self.len(scene);
            let is_new = |scene: &Scene, node| {
                self.tracker.roster(scene).is_some_and(|roster| roster.entries[known_before..].contains(&Some(node)))
            };
            let directors = |scene: &mut Scene, node| turn(scene, node, directs(scene, node) || is_new(scene, node));
            outcome = outcome.and(self.tracker.pass(scene, directors));
        }
        _ = scene.for_each::<Shot>(|scene, node| {
            scene.get_mut(node).into_iter().for_each(|shot: &mut Shot| shot.is_cut = false);
            Ok(())
        });
        outcome.and(scene.for_each::<Lens>(Lens::publish))
    }

    /// Where to draw a camera that gets look input. It changes no state.
    pub(crate) fn redraw(
        scene: &mut Scene,
        node: NodeId,
        around: Surroundings<'_>,
        frame: &Redraw,
    ) -> Option<Transform> {
        Some(Stages::of(scene)?.redraw(scene, node, around, frame))
    }

    /// Runs one free camera for a frame.
    pub(crate) fn run_free(&self, scene: &mut Scene, node: NodeId, seconds: f64, around: Surroundings<'_>) -> Result {
        let Some(stages) = Stages::of(scene).filter(|_| self.has(scene, node) && scene.is_enabled(node)) else {
            return Ok(());
        };
        let writer = std::mem::replace(&mut scene.context.writer, Authority::Constraint);
        let outcome = stages.step(
            scene,
            Turn { system: *self, node, tick: Tick::Free(seconds), around, cut: Attachment::Loose, used: InUse::ALL },
        );
        scene.context.writer = writer;
        outcome.and(Lens::publish(scene, node))
    }
}
