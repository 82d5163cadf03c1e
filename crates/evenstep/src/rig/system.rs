//! The constraint pass, and the passing of jumps from rig to rig.

use super::context::{Surroundings, Work};
use super::{Attachment, Director, Lens, Phase, Rig, Stage};
use crate::error::{Result, require};
use crate::math::{Transform, World};
use crate::scene::{Authority, Event, Followers, NodeId, Offset, Scene, Solids, Tracker, tracking_system};
use crate::step::Priority;
use crate::time::Tick;
use std::any::Any;
use std::sync::Arc;

tracking_system!(
    /// Runs the rigs of the nodes that it tracks, in the order of tracking, and then their directors.
    ///
    /// A node is skipped if it is disabled or its stages are all idle, and refused if it is not under
    /// [`Authority::Constraint`]. Otherwise its stages run by [`Phase`].
    ConstraintSystem,
    Authority::Constraint,
    Priority::CONSTRAINTS
);

/// One stage type in one phase.
#[derive(Clone, Copy)]
struct Entry {
    order: (Phase, u8, &'static str),
    table: usize,
    is_active: fn(&Scene, usize, u32) -> bool,
    /// How the stage is attached to the nodes of the jump that is being made.
    attachment: fn(&Scene, usize, u32) -> Attachment,
    run: fn(&mut Rig<'_>, usize),
}

/// The stage types that a scene knows, in the order in which they run.
#[derive(Clone, Default)]
struct Stages(Vec<Entry>);

fn stage<T: Stage>(scene: &Scene, table: usize, slot: u32) -> Option<&T> {
    scene.data.tables[table].store::<T>()?.get(slot).filter(|stage| !stage.is_idle(scene))
}

fn run_stage<T: Stage>(rig: &mut Rig<'_>, table: usize) {
    let Some(mut column) = rig.scene.data.tables[table].lend() else { return };
    if let Some(stage) = column.get_mut::<T>(rig.node.slot).filter(|stage| !stage.is_idle(rig.scene)) {
        // A cut of the aim alone does not land the node first, which is what resets the stages in a whole cut.
        if rig.cut && rig.phase == Phase::Aim && stage.attachment() <= Attachment::Aimed {
            stage.reset();
        }
        stage.apply(rig);
    }
    rig.scene.data.tables[table].take_back(column);
}

pub(super) fn register_stage<T: Stage>(scene: &mut Scene, table: usize) {
    let mut stages = Stages::of(scene).map(Arc::unwrap_or_clone).unwrap_or_default();
    stages.0.extend(T::PHASES.iter().map(|&phase| Entry {
        order: (phase, T::ORDER, <T as Stage>::NAME),
        table,
        is_active: |scene, table, slot| !T::IS_PASSIVE && stage::<T>(scene, table, slot).is_some(),
        attachment: |scene, table, slot| {
            let attached = stage::<T>(scene, table, slot).filter(|stage| stage.follows(&|node| scene.has_jumped(node)));
            attached.map_or(Attachment::Loose, T::attachment)
        },
        run: run_stage::<T>,
    }));
    stages.0.sort_by_key(|entry| entry.order);
    scene.followers = Some(Arc::new(stages));
}

/// One turn of one node.
#[derive(Clone, Copy)]
struct Turn<'a> {
    system: ConstraintSystem,
    node: NodeId,
    tick: Tick,
    around: Surroundings<'a>,
    /// How much of the node is being cut.
    cut: Attachment,
}

impl Stages {
    fn of(scene: &Scene) -> Option<Arc<Self>> {
        (scene.followers.clone()? as Arc<dyn Any + Send + Sync>).downcast().ok()
    }

    #[inline]
    fn on<'a>(&'a self, scene: &'a Scene, slot: u32) -> impl Iterator<Item = &'a Entry> {
        self.0.iter().filter(move |entry| scene.data.tables[entry.table].present.has(slot))
    }

    /// Runs the stages, and gives their work with the world transform of the node's parent.
    #[inline]
    fn work(&self, scene: &mut Scene, turn: Turn<'_>) -> (Work, Option<World>) {
        let Turn { system, node, tick, around, cut } = turn;
        let drawn_parent = around.drawn.and_then(|drawn| drawn(scene.parent(node)?));
        let (parent, local) =
            (drawn_parent.or_else(|| scene.parent_world(node.slot)), scene.data.tree.transform(node.slot));
        let Transform { position, rotation, .. } = parent.map_or(local, |parent| parent.child(&local).transform());
        let (work, is_cut) = (Work { position, rotation, ..Work::default() }, cut != Attachment::Loose);
        let mut rig = Rig { scene, around, system, node, phase: Phase::Place, tick, dt: tick.dt(), cut: is_cut, work };
        for entry in &self.0 {
            rig.phase = entry.order.0;
            let due = match cut {
                Attachment::Loose => true,
                Attachment::Aimed => rig.phase == Phase::Aim,
                Attachment::Placed => rig.phase != Phase::Shake,
            };
            if due && rig.scene.data.tables[entry.table].present.has(node.slot) {
                (entry.run)(&mut rig, entry.table);
            }
        }
        (rig.work, parent)
    }

    #[inline]
    fn step(&self, scene: &mut Scene, turn: Turn<'_>) -> Result {
        let (node, slot) = (turn.node, turn.node.slot);
        let active = self.on(scene, slot).any(|entry| (entry.is_active)(scene, entry.table, slot));
        if !active {
            scene.set_offset(slot, Offset::default());
            return Ok(());
        }
        if scene.owned(node).is_err() {
            return Ok(());
        }
        let (work, parent) = self.work(scene, turn);
        scene.write_under(
            node,
            parent.as_ref(),
            work.moved.then_some(work.position),
            work.turned.then_some(work.rotation),
        )?;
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
        }
        Ok(())
    }

    /// Places or aims a node on targets that have just landed.
    fn cut(&self, scene: &mut Scene, system: ConstraintSystem, node: NodeId, cut: Attachment) {
        let before = scene.data.tree.transform(node.slot);
        if cut == Attachment::Placed {
            scene.land(node.slot, &before, true);
        }
        let (work, parent) =
            self.work(scene, Turn { system, node, tick: Tick::Free(0.0), around: Surroundings::default(), cut });
        let local = parent.map_or((work.position, work.rotation), |parent| {
            (parent.local_point(work.position), parent.local_rotation(work.rotation))
        });
        let position = if work.moved { local.0 } else { before.position };
        let landing = Transform { position, rotation: if work.turned { local.1 } else { before.rotation }, ..before };
        scene.land(node.slot, &landing.checked().unwrap_or(before), false);
    }

    /// Visits each rig that could move now and has a stage attached to the jump, with the firmest such attachment.
    /// Says whether any visit returned `true`.
    fn each_attached(
        &self,
        scene: &mut Scene,
        mut visit: impl FnMut(&mut Scene, ConstraintSystem, NodeId, Attachment) -> bool,
    ) -> bool {
        let mut any = false;
        for number in 0..scene.data.rosters.len() {
            let (system, mut place) = (ConstraintSystem::of(Tracker::numbered(scene, number)), 0);
            while let Some(&entry) = Some(&scene.data.rosters[number])
                .filter(|roster| roster.authority == Authority::Constraint)
                .and_then(|roster| roster.entries.get(place))
            {
                place += 1;
                let sits_out = |node| scene.context.replaying && scene.is_local(node);
                let movable = |&node: &NodeId| {
                    scene.is_enabled(node) && scene.authority(node) == Some(Authority::Constraint) && !sits_out(node)
                };
                let Some(node) = entry.filter(movable) else { continue };
                let firmest =
                    self.on(scene, node.slot).map(|entry| (entry.attachment)(scene, entry.table, node.slot)).max();
                if let Some(attachment) = firmest.filter(|&attachment| attachment != Attachment::Loose) {
                    any |= visit(scene, system, node, attachment);
                }
            }
        }
        any
    }
}

impl Followers for Stages {
    fn pass_cuts(&self, scene: &mut Scene) {
        // Each rig is cut once in each way, which ends the passing even where rigs follow each other in a ring.
        // Aims wait until every place is known.
        loop {
            let once = |wanted: Attachment| {
                move |scene: &mut Scene, system, node: NodeId, attachment| {
                    let due = attachment == wanted && scene.first_visit(node.slot, wanted == Attachment::Placed);
                    if due {
                        self.cut(scene, system, node, wanted);
                    }
                    due
                }
            };
            if !self.each_attached(scene, once(Attachment::Placed))
                && !self.each_attached(scene, once(Attachment::Aimed))
            {
                break;
            }
        }
        // A rig may have been placed before the rig that it looks at.
        self.each_attached(scene, |scene, system, node, attachment| {
            let has_aim = self.on(scene, node.slot).any(|entry| entry.order.0 == Phase::Aim);
            if attachment == Attachment::Placed && has_aim {
                self.cut(scene, system, node, Attachment::Aimed);
            }
            false
        });
    }

    fn pass_warp(&self, scene: &mut Scene) {
        while self.each_attached(scene, |scene, _, node, attachment| {
            let due = attachment == Attachment::Placed && !scene.has_jumped(node);
            if due {
                scene.carry(node.slot);
            }
            due
        }) {}
    }
}

impl ConstraintSystem {
    fn pass(&self, scene: &mut Scene, tick: Tick, solids: Option<&dyn Solids>) -> Result {
        let known = Stages::of(scene).unwrap_or_else(Stages::none);
        let (system, around) = (*self, Surroundings { solids, drawn: None });
        let any_director = scene.has_any::<Director>();
        let mut outcome = Ok(());
        for directors in [false, true].into_iter().take(1 + usize::from(any_director)) {
            outcome = outcome.and(self.tracker.pass(scene, |scene, node| {
                let due =
                    scene.is_stepped(node) && (any_director && scene.get::<Director>(node).is_some()) == directors;
                if due {
                    known.step(scene, Turn { system, node, tick, around, cut: Attachment::Loose })
                } else {
                    Ok(())
                }
            }));
        }
        outcome.and(scene.for_each::<Lens>(Lens::publish))
    }

    /// Runs one free camera for a frame.
    pub(crate) fn run_free(&self, scene: &mut Scene, node: NodeId, seconds: f64, around: Surroundings<'_>) -> Result {
        let Some(stages) = Stages::of(scene).filter(|_| self.has(scene, node) && scene.is_enabled(node)) else {
            return Ok(());
        };
        let writer = std::mem::replace(&mut scene.context.writer, Authority::Constraint);
        let outcome =
            stages.step(scene, Turn { system: *self, node, tick: Tick::Free(seconds), around, cut: Attachment::Loose });
        scene.context.writer = writer;
        outcome.and(Lens::publish(scene, node))
    }
}

impl Stages {
    fn none() -> Arc<Self> {
        static NONE: std::sync::LazyLock<Arc<Stages>> = std::sync::LazyLock::new(Arc::default);
        NONE.clone()
    }
}
