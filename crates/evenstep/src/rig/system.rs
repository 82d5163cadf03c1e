//! The constraint pass.

use super::context::Purpose;
use super::stages::{InUse, Stages};
use super::{BoxIndex, Director, Lens, Rig, Shot, Surroundings};
use crate::error::{Result, require};
use crate::scene::{Authority, NodeId, Offset, Scene, Solids, Tracker};
use crate::step::{Priority, tracking_system};
use crate::time::Tick;
use glam::DVec2;

tracking_system!(
    /// Runs the rigs of the nodes that it tracks, in the order of tracking, and then their directors. Shared nodes
    /// all come before local ones.
    ///
    /// A node is skipped if it is disabled or its stages are all idle, and refused if it is not under
    /// [`Authority::Constraint`]. Otherwise its stages run by [`Phase`](crate::Phase).
    ConstraintSystem,
    Authority::Constraint,
    Priority::CONSTRAINTS
);

/// What is the same for every node of a pass.
struct Pass<'a> {
    system: ConstraintSystem,
    stages: &'a Stages,
    used: &'a InUse,
    tick: Tick,
    around: Surroundings<'a>,
}

impl Pass<'_> {
    #[inline(always)]
    fn take_turn(&self, scene: &mut Scene, node: NodeId) -> Result {
        let slot = node.slot;
        if !self.stages.is_active(scene, slot, self.used) {
            scene.set_offset(slot, Offset::ZERO);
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
                above = self.around.world(scene, parent);
                Some(&above)
            }
        };
        let mut rig = Rig::new(scene, self.around, Purpose::Real(self.system), (node, parent), self.tick);
        for entry in self.stages.entries(self.used) {
            if rig.scene.table_has(entry.table, slot) {
                rig.phase = entry.phase();
                (entry.run)(&mut rig, entry.table);
            }
        }
        let Rig { scene, work, .. } = &mut rig;

        let (mut position, mut rotation) = (work.moved.then_some(work.position), work.turned.then_some(work.rotation));
        let mut shake = work.shake;
        if let Some(parent) = parent {
            position = position.map(|position| scene.local_position(node, parent, position)).transpose()?;
            rotation = rotation.map(|rotation| parent.local_facing(rotation));
            if shake != Offset::ZERO {
                shake.position = parent.local_vector(shake.position);
            }
        }
        scene.write(node, position, rotation)?;
        require(shake.is_finite(), "shake", "finite").map_err(|error| scene.blame(node, error))?;
        scene.set_offset(slot, shake);
        if work.locked != scene.tree().style(slot).locked_axes() {
            scene.restyle(slot, |style| style.with_locked_axes(work.locked));
        }
        if let Some(like) = work.cut {
            scene.cut_picture(slot, like);
            // Hooks have had the whole scene.
            self.around.boxes.inspect(|boxes| boxes.forget());
        }
        Ok(())
    }
}

/// Whether rigs may move the node: it is enabled, and theirs.
pub(crate) fn is_rigged(scene: &Scene, node: NodeId) -> bool {
    scene.is_enabled(node) && scene.authority(node) == Some(Authority::Constraint)
}

impl ConstraintSystem {
    fn pass(&self, scene: &mut Scene, tick: Tick, solids: Option<&dyn Solids>) -> Result {
        scene.for_each::<Director>(|scene, node| {
            if scene.is_stepped(node) {
                self.hand_over_view(scene, node);
            }
            Ok(())
        })?;
        let stages = &*Stages::of(scene);
        let boxes = BoxIndex::lend(scene);
        let (used, around) =
            (&stages.in_use(scene), Surroundings { solids, boxes: Some(&boxes), ..Surroundings::default() });
        let pass = Pass { system: *self, stages, used, tick, around };
        let any_last = stages.entries(used).any(|entry| entry.runs_last);
        let outcome = self.tracker.pass_with_some_last(
            scene,
            |scene, node| any_last && stages.runs_last(scene, node.slot, used),
            |scene, node| if scene.is_stepped(node) { pass.take_turn(scene, node) } else { Ok(()) },
        );
        boxes.give_back(scene);
        outcome.and(scene.for_each::<Shot>(Shot::end_pass)).and(scene.for_each::<Lens>(Lens::publish))
    }

    /// Runs one free camera for a frame.
    pub(crate) fn run_free(&self, scene: &mut Scene, node: NodeId, seconds: f64, around: Surroundings<'_>) -> Result {
        if !self.has(scene, node) || !scene.is_enabled(node) {
            return Ok(());
        }
        let stages = &Stages::of(scene);
        let pass = Pass { system: *self, stages, used: InUse::ALL, tick: Tick::Free(seconds), around };
        let outcome = pass.take_turn(&mut scene.acting_as(Authority::Constraint), node);
        outcome.and(Lens::publish(scene, node))
    }

    /// Whether the node's turn comes after those of the other rigs.
    pub(crate) fn runs_last(scene: &Scene, node: NodeId) -> bool {
        Stages::of(scene).runs_last(scene, node.slot, InUse::ALL)
    }

    /// Whether the node has a stage that takes look input.
    pub(crate) fn takes_look(scene: &Scene, node: NodeId) -> bool {
        Stages::of(scene).look_taker(scene, node.slot).is_some()
    }

    /// Adds look input to a node's state. One that is frozen drops it, so that it resumes where it stopped.
    pub(crate) fn hand_look(scene: &mut Scene, node: NodeId, by: DVec2) {
        let stages = Stages::of(scene);
        if let Some(entry) = stages.look_taker(scene, node.slot).filter(|_| is_rigged(scene, node)) {
            (entry.look)(scene, entry.table, node.slot, by);
        }
    }

    /// Each of the scene's constraint systems in turn: the one after `last`, or the first.
    pub(super) fn next(scene: &Scene, last: Option<Self>) -> Option<Self> {
        Tracker::next(scene, Authority::Constraint, last.map(|last| last.tracker)).map(Self::of)
    }
}
