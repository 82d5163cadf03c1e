//! The stage types that a scene knows, and one node's turn through them.

use super::context::{Surroundings, Work};
use super::{Attachment, ConstraintSystem, Phase, Redraw, Rig, Stage};
use crate::math::{Transform, World};
use crate::scene::{NodeId, Scene};
use crate::time::Tick;
use std::any::Any;
use std::sync::Arc;

/// One stage type in one phase.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub order: (Phase, u8, &'static str),
    pub table: usize,
    is_active: fn(&Scene, usize, u32) -> bool,
    /// How the stage is attached to the nodes of the jump that is being made.
    pub attachment: fn(&Scene, usize, NodeId) -> Attachment,
    /// Whether the warp that is being made takes the stage's node along.
    pub is_carried: fn(&Scene, usize, NodeId) -> bool,
    run: fn(&mut Rig<'_>, usize),
    redraw: fn(&mut Rig<'_>, usize, &Redraw),
}

/// The stage types that a scene knows, in the order in which they run.
#[derive(Clone, Default)]
pub(super) struct Stages(Vec<Entry>);

fn stage<T: Stage>(scene: &Scene, table: usize, slot: u32) -> Option<&T> {
    scene.data.tables[table].store::<T>()?.get(slot).filter(|stage| !stage.is_idle(scene))
}

#[inline]
fn with_stage<T: Stage>(rig: &mut Rig<'_>, table: usize, work: impl FnOnce(&mut T, &mut Rig<'_>)) {
    let Some(mut column) = rig.scene.data.tables[table].lend() else { return };
    if let Some(stage) = column.get_mut::<T>(rig.node.slot).filter(|stage| !stage.is_idle(rig.scene)) {
        work(stage, rig);
    }
    rig.scene.data.tables[table].take_back(column);
}

fn run_stage<T: Stage>(rig: &mut Rig<'_>, table: usize) {
    with_stage(rig, table, |stage: &mut T, rig| {
        // A cut of the aim alone does not land the node first, which is what resets the stages in a whole cut.
        if rig.cut && rig.phase == Phase::Aim && stage.attachment() <= Attachment::Aimed {
            stage.reset();
        }
        stage.apply(rig);
    });
}

pub(super) fn register_stage<T: Stage>(scene: &mut Scene, table: usize) {
    let mut stages = Stages::of(scene).map(Arc::unwrap_or_clone).unwrap_or_default();
    stages.0.extend(T::PHASES.iter().map(|&phase| Entry {
        order: (phase, T::ORDER, <T as Stage>::NAME),
        table,
        is_active: |scene, table, slot| !T::IS_PASSIVE && stage::<T>(scene, table, slot).is_some(),
        attachment: |scene, table, node| {
            let attached = stage::<T>(scene, table, node.slot).filter(|stage| stage.is_reached(scene, node));
            attached.map_or(Attachment::Loose, T::attachment)
        },
        is_carried: |scene, table, node| {
            let placed = stage::<T>(scene, table, node.slot).filter(|stage| stage.attachment() == Attachment::Placed);
            placed.is_some_and(|stage| stage.is_carried(scene, node))
        },
        run: run_stage::<T>,
        redraw: |rig, table, frame| with_stage(rig, table, |stage: &mut T, rig| stage.redraw(rig, frame)),
    }));
    stages.0.sort_by_key(|entry| entry.order);
    scene.followers = Some(Arc::new(stages));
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

/// One turn of one node.
#[derive(Clone, Copy)]
pub(super) struct Turn<'a> {
    pub system: ConstraintSystem,
    pub node: NodeId,
    pub tick: Tick,
    pub around: Surroundings<'a>,
    /// How much of the node is being cut.
    pub cut: Attachment,
    pub used: &'a InUse,
}

impl Stages {
    pub fn of(scene: &Scene) -> Option<Arc<Self>> {
        (scene.followers.clone()? as Arc<dyn Any + Send + Sync>).downcast().ok()
    }

    #[inline]
    pub fn on<'a>(&'a self, scene: &'a Scene, slot: u32) -> impl Iterator<Item = &'a Entry> {
        self.0.iter().filter(move |entry| scene.data.tables[entry.table].present.has(slot))
    }

    /// The places of the entries that any node has, in order. Most scenes use few of the types.
    pub fn in_use(&self, scene: &Scene) -> InUse {
        let mut used = InUse { places: [0; 32], count: 0, rest: self.0.len() };
        for (place, _) in self.0.iter().enumerate().filter(|(_, entry)| !scene.data.tables[entry.table].is_empty()) {
            match (used.places.get_mut(used.count), u8::try_from(place)) {
                (Some(free), Ok(place)) => (*free, used.count) = (place, used.count + 1),
                _ => return InUse { rest: place, ..used },
            }
        }
        used
    }

    #[inline]
    fn entries<'a>(&'a self, used: &'a InUse) -> impl Iterator<Item = &'a Entry> {
        used.places[..used.count].iter().map(|&place| &self.0[usize::from(place)]).chain(&self.0[used.rest..])
    }

    /// Whether the node has a stage that is not idle.
    #[inline]
    pub fn is_active(&self, scene: &Scene, slot: u32, used: &InUse) -> bool {
        self.entries(used).any(|entry| {
            scene.data.tables[entry.table].present.has(slot) && (entry.is_active)(scene, entry.table, slot)
        })
    }

    /// Runs the stages, given the world transform of the node's parent if it has one.
    #[inline(always)]
    pub fn work(&self, scene: &mut Scene, turn: Turn<'_>, parent: Option<&World>) -> Work {
        let Turn { system, node, tick, around, cut, used } = turn;
        let local = scene.data.tree.transform(node.slot);
        let (position, rotation) = match parent {
            None => (local.position, local.rotation),
            Some(parent) => (parent.affine.transform_point3(local.position), parent.rotation * local.rotation),
        };
        let (work, is_cut) = (Work { position, rotation, ..Work::default() }, cut != Attachment::Loose);
        let system = Some(system);
        let mut rig = Rig { scene, around, system, node, phase: Phase::Place, tick, dt: tick.dt(), cut: is_cut, work };
        for entry in self.entries(used) {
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
        rig.work
    }

    /// A camera's pose in the world with its angles unblended and the pending ones added, about its blended target.
    pub fn redraw(&self, scene: &mut Scene, node: NodeId, around: Surroundings<'_>, frame: &Redraw) -> Transform {
        let work = Work { position: frame.blended.position, rotation: frame.blended.rotation, ..Work::default() };
        let (phase, tick) = (Phase::Place, Tick::Free(0.0));
        let mut rig = Rig { scene, around, system: None, node, phase, tick, dt: 0.0, cut: false, work };
        for entry in self.0.iter().filter(|entry| entry.order.0 != Phase::Shake) {
            rig.phase = entry.order.0;
            if rig.scene.data.tables[entry.table].present.has(node.slot) {
                (entry.redraw)(&mut rig, entry.table, frame);
            }
        }
        Transform { position: rig.work.position, rotation: rig.work.rotation, ..frame.blended }
    }

    pub fn none() -> Arc<Self> {
        static NONE: std::sync::LazyLock<Arc<Stages>> = std::sync::LazyLock::new(Arc::default);
        NONE.clone()
    }
}
