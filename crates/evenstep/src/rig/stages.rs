//! The stage types that a scene knows, each behind functions that do not name its type.

use super::{Attachment, Phase, Rig, Stage, Surroundings};
use crate::scene::{Lender, NodeId, Scene};
use glam::DVec2;
use std::any::Any;
use std::sync::Arc;

/// What a stage on a node is, as far as the passing of jumps goes.
#[derive(Clone, Copy)]
pub(super) struct Ties {
    pub attachment: Attachment,
    /// Whether the cut that is being made reaches it through a target.
    pub is_cut: bool,
    /// Whether the warp that is being made takes along what it places its node on.
    pub is_carried: bool,
}

/// What to do to a clone of a stage before it is tried.
#[derive(Clone, Copy, Default)]
pub(super) struct Trial<'a> {
    /// Yaw and pitch to add.
    pub look: Option<DVec2>,
    /// Where nodes were, if it is to be carried along with its target from there.
    pub carried_from: Option<Surroundings<'a>>,
    /// Whether it is to be reset and go to its goal, unless it is loosely attached.
    pub to_goal: bool,
}

/// One stage type in one phase.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub order: (Phase, u8, &'static str),
    pub table: usize,
    pub is_passive: bool,
    pub runs_last: bool,
    pub takes_look: bool,
    /// Whether this is the type's first phase, so that what is done once for a stage is done here.
    pub is_first: bool,
    pub is_active: fn(&Scene, usize, u32) -> bool,
    pub follows: fn(&Scene, usize, u32, &dyn Fn(NodeId) -> bool) -> bool,
    pub list_followed: fn(&Scene, usize, u32, &dyn Fn(NodeId)),
    pub ties: fn(&Scene, usize, NodeId) -> Option<Ties>,
    pub part: fn(&mut Scene, usize, NodeId),
    pub look: fn(&mut Scene, usize, u32, DVec2),
    pub carry: fn(&mut Scene, usize, u32, [Surroundings<'_>; 2]),
    pub run: fn(&mut Rig<'_>, usize),
    pub take_over: fn(&mut Rig<'_>, usize),
    pub try_out: fn(&mut Rig<'_>, usize, Trial<'_>),
}

impl Entry {
    pub fn phase(&self) -> Phase {
        self.order.0
    }

    fn of<T: Stage>(table: usize, phase: Phase) -> Self {
        Self {
            order: (phase, T::ORDER, <T as Stage>::NAME),
            table,
            is_passive: T::IS_PASSIVE,
            runs_last: T::RUNS_LAST,
            takes_look: T::TAKES_LOOK,
            is_first: T::PHASES.first() == Some(&phase),
            is_active: |scene, table, slot| !T::IS_PASSIVE && awake::<T>(scene, table, slot).is_some(),
            follows: |scene, table, slot, test| awake::<T>(scene, table, slot).is_some_and(|stage| stage.follows(test)),
            list_followed: |scene, table, slot, note| {
                let note_and_go_on = |node| {
                    note(node);
                    false
                };
                if let Some(stage) = scene.table_get::<T>(table, slot) {
                    stage.follows(&note_and_go_on);
                }
            },
            ties: |scene, table, node| {
                let (stage, jumped) = (awake::<T>(scene, table, node.slot)?, &|other| scene.has_jumped(other));
                let (is_cut, is_carried) =
                    (stage.is_cut_with(scene, node, jumped), stage.is_carried(scene, node, jumped));
                Some(Ties { attachment: stage.attachment(), is_cut, is_carried })
            },
            part: |scene, table, node| {
                scene.lend(table, node.slot, |stage: &mut T, scene| {
                    stage.part_from(&|other| scene.has_jumped(other) != scene.has_jumped(node));
                });
            },
            look: |scene, table, slot, by| scene.lend(table, slot, |stage: &mut T, _| stage.look(by.x, by.y)),
            carry: |scene, table, slot, ends| scene.lend(table, slot, |stage: &mut T, scene| carry(stage, scene, ends)),
            run: run::<T>,
            take_over: |rig, table| rig.lend(table, rig.node.slot, |stage: &mut T, rig| stage.take_over(rig)),
            try_out: try_out::<T>,
        }
    }
}

/// The slot's stage, unless it is idle.
#[inline(always)]
fn awake<T: Stage>(scene: &Scene, table: usize, slot: u32) -> Option<&T> {
    scene.table_get::<T>(table, slot).filter(|stage| !stage.is_idle(scene))
}

fn carry<T: Stage>(stage: &mut T, scene: &Scene, ends: [Surroundings<'_>; 2]) {
    let poses = stage.target().map(|target| ends.map(|around| around.pose(scene, target)));
    if let Some([Some(from), Some(to)]) = poses.filter(|[from, to]| from != to) {
        stage.carry(&from, &to);
    }
}

#[inline(always)]
fn apply<T: Stage>(stage: &mut T, rig: &mut Rig<'_>) {
    if rig.phase != Phase::Place {
        return stage.apply(rig);
    }
    let (was_moved, pivot) = (std::mem::take(&mut rig.work.moved), rig.work.pivot.take());
    stage.apply(rig);
    if rig.work.moved {
        rig.work.locked = if stage.is_rigid() { [true; 2] } else { rig.work.locked };
        if let (None, Some(target)) = (rig.work.pivot, stage.target()) {
            rig.work.pivot = rig.pose_of(target).map(|pose| (target, pose.position));
        }
    }
    rig.work.moved |= was_moved;
    if rig.work.pivot.is_none() {
        rig.work.pivot = pivot;
    }
}

fn run<T: Stage>(rig: &mut Rig<'_>, table: usize) {
    rig.lend(table, rig.node.slot, |stage: &mut T, rig| {
        if stage.is_idle(rig.scene) {
            return;
        }
        // A cut of the aim alone does not land the node first, which is what resets the stages in a whole cut.
        if rig.cut && rig.phase == Phase::Aim && stage.attachment() <= Attachment::Aimed {
            stage.reset();
        }
        apply(stage, rig);
    });
}

fn try_out<T: Stage>(rig: &mut Rig<'_>, table: usize, trial: Trial<'_>) {
    let Some(mut stage) = awake::<T>(rig.scene, table, rig.node.slot).cloned() else { return };
    if let Some(by) = trial.look {
        stage.look(by.x, by.y);
    }
    if let Some(before) = trial.carried_from {
        carry(&mut stage, rig.scene, [before, rig.around]);
    }
    rig.cut = trial.to_goal && stage.attachment() != Attachment::Loose;
    if rig.cut {
        stage.reset();
    }
    apply(&mut stage, rig);
}

/// The stage types that a scene knows, in the order in which they run.
#[derive(Clone, Default)]
pub(super) struct Stages(Vec<Entry>);

pub(super) fn register_stage<T: Stage>(scene: &mut Scene, table: usize) {
    let mut stages = Arc::unwrap_or_clone(Stages::of(scene));
    stages.0.extend(T::PHASES.iter().map(|&phase| Entry::of::<T>(table, phase)));
    stages.0.sort_by_key(|entry| entry.order);
    scene.set_followers(Arc::new(stages));
}

/// Which of the [`Stages`] to look for: some by their places, and all from `rest` on.
pub(super) struct InUse {
    places: [u8; 32],
    count: usize,
    rest: usize,
}

impl InUse {
    pub const ALL: &Self = &Self { places: [0; 32], count: 0, rest: 0 };
}

impl Stages {
    pub fn of(scene: &Scene) -> Arc<Self> {
        static NONE: std::sync::LazyLock<Arc<Stages>> = std::sync::LazyLock::new(Arc::default);
        let known = scene.followers().and_then(|known| (known as Arc<dyn Any + Send + Sync>).downcast().ok());
        known.unwrap_or_else(|| NONE.clone())
    }

    /// The entries of the stages that a node has.
    #[inline]
    pub fn on<'a>(&'a self, scene: &Scene, slot: u32) -> impl Iterator<Item = &'a Entry> {
        self.0.iter().filter(move |entry| scene.table_has(entry.table, slot))
    }

    /// The places of the entries that any node has, in order. Most scenes use few of the types.
    pub fn in_use(&self, scene: &Scene) -> InUse {
        let mut used = InUse { places: [0; 32], count: 0, rest: self.0.len() };
        for (place, _) in self.0.iter().enumerate().filter(|(_, entry)| !scene.table_is_empty(entry.table)) {
            match (used.places.get_mut(used.count), u8::try_from(place)) {
                (Some(free), Ok(place)) => (*free, used.count) = (place, used.count + 1),
                _ => return InUse { rest: place, ..used },
            }
        }
        used
    }

    #[inline]
    pub fn entries<'a>(&'a self, used: &'a InUse) -> impl Iterator<Item = &'a Entry> {
        used.places[..used.count].iter().map(|&place| &self.0[usize::from(place)]).chain(&self.0[used.rest..])
    }

    /// Whether the node has a stage that is neither idle nor passive.
    #[inline(always)]
    pub fn is_active(&self, scene: &Scene, slot: u32, used: &InUse) -> bool {
        // `any` over the chain is not inlined, which costs a twentieth of a rig's turn.
        for entry in self.entries(used) {
            if scene.table_has(entry.table, slot) && (entry.is_active)(scene, entry.table, slot) {
                return true;
            }
        }
        false
    }

    /// Whether the node's turn comes after those of the other rigs.
    #[inline]
    pub fn runs_last(&self, scene: &Scene, slot: u32, used: &InUse) -> bool {
        self.entries(used).any(|entry| entry.runs_last && scene.table_has(entry.table, slot))
    }

    /// The stage that gets the node's look input: the last to run of those that take it.
    pub fn look_taker(&self, scene: &Scene, slot: u32) -> Option<&Entry> {
        self.on(scene, slot).filter(|entry| entry.takes_look).last()
    }
}
