//! The simulation that stands in for Bevy's entities, and what ties the two together.
//!
//! An entity with a [`Slot`] has a node, and gets its `GlobalTransform` from that. Any other entity is plain, and gets it
//! from its parent's. A plain one that is an ancestor or a target of a node is an anchor: it has a node that is not
//! blended. It gets no component, since a change of archetype would change the order of the game's queries.

use crate::rigs::Links;
use crate::warnings::Warnings;
use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;
use evenstep::{NodeId, Rate, Simulation, View2d};

/// An entity's node, once it has one.
#[derive(Component, Clone, Copy, Debug, Default)]
#[component(clone_behavior = Ignore)]
pub struct Slot(pub Option<NodeId>);

/// The index of no node.
pub const NO_PARENT: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, Default)]
pub struct Flags {
    /// Whether its `GlobalTransform` is to be written in each frame, and then put back to the truth for the next step.
    pub is_awake: bool,
    /// Whether rigs own its node.
    pub is_rigged: bool,
    /// It may be set for an entity that no longer has any.
    pub has_plain_children: bool,
    pub blend: crate::Blend,
}

/// What is kept of each node, at its index.
#[derive(Default)]
pub struct Mirrored {
    pub entities: Vec<Entity>,
    pub parents: Vec<u32>,
    /// The `Transform` that the node has been given.
    pub seen: Vec<Transform>,
    /// The `GlobalTransform` at the start of the last step, in Bevy's arithmetic.
    pub truth: Vec<GlobalTransform>,
    pub flags: Vec<Flags>,
}

impl Mirrored {
    pub fn add(&mut self, node: NodeId, entity: Entity, parent: Option<NodeId>, transform: Transform) {
        let (index, count) = (node.index(), self.entities.len().max(node.index() + 1));
        self.entities.resize(count, Entity::PLACEHOLDER);
        self.parents.resize(count, NO_PARENT);
        self.seen.resize(count, Transform::IDENTITY);
        self.truth.resize(count, GlobalTransform::IDENTITY);
        self.flags.resize(count, Flags::default());
        self.entities[index] = entity;
        self.seen[index] = transform;
        self.flags[index] = Flags::default();
        self.set_parent(node, parent);
    }

    pub fn set_parent(&mut self, node: NodeId, parent: Option<NodeId>) {
        self.parents[node.index()] = parent.map_or(NO_PARENT, |parent| parent.index() as u32);
        self.flags[node.index()].is_awake = true;
    }
}

#[derive(Resource)]
pub struct Bridge {
    pub sim: Simulation,
    pub nodes: EntityHashMap<NodeId>,
    pub anchors: EntityHashMap<NodeId>,
    pub mirrored: Mirrored,
    /// The nodes that rigs own.
    pub rigged: Vec<NodeId>,
    pub links: Links,
    pub warnings: Warnings,

    pub is_in_step: bool,
    /// When transforms were last read, and when plain entities were last propagated.
    pub read_at: Tick,
    pub propagated_at: Tick,
    /// The plain entities whose parents have changed since then.
    pub reparented: Vec<Entity>,
    /// Whether anything but the alpha has changed since the last draw.
    pub has_changed: bool,
    /// Whether there has been a draw since drawn poses were last written.
    pub has_drawn: bool,
    /// Whether the `GlobalTransform`s of awake nodes have been written since plain entities were last propagated.
    pub has_written: bool,

    /// The camera that snaps to pixels, and its view.
    pub snapping: Option<(NodeId, View2d)>,
    /// The entities whose cuts have been drawn and not yet reported.
    pub cuts: Vec<Entity>,
    /// How many jumps there have been.
    pub jumps: u64,
}

impl Default for Bridge {
    fn default() -> Self {
        Self {
            sim: Simulation::new(Rate::default()),
            nodes: EntityHashMap::default(),
            anchors: EntityHashMap::default(),
            mirrored: Mirrored::default(),
            rigged: Vec::new(),
            links: Links::default(),
            warnings: Warnings::default(),
            is_in_step: false,
            read_at: Tick::new(0),
            propagated_at: Tick::new(0),
            reparented: Vec::new(),
            has_changed: false,
            has_drawn: false,
            has_written: false,
            snapping: None,
            cuts: Vec::new(),
            jumps: 0,
        }
    }
}

impl Bridge {
    pub fn node(&self, entity: Entity) -> Option<NodeId> {
        self.nodes.get(&entity).copied()
    }

    pub fn entity(&self, node: NodeId) -> Entity {
        self.mirrored.entities[node.index()]
    }

    /// Notes that the node has been changed.
    pub fn wake(&mut self, node: NodeId) {
        self.mirrored.flags[node.index()].is_awake = true;
        self.has_changed = true;
    }

    /// Warns once of each kind of refusal for an entity.
    pub fn check(&mut self, entity: Entity, outcome: evenstep::Result) {
        if let Err(error) = outcome {
            self.warnings.refused(entity, &error);
        }
    }
}

/// Has a system look at a column of change ticks.
#[derive(Clone, Copy)]
pub struct Since {
    now: u32,
    age: u32,
}

impl Since {
    /// Gives the time since `last`, and makes that `now`.
    pub fn take(last: &mut Tick, now: Tick) -> Self {
        Self { now: now.get(), age: now.get().wrapping_sub(std::mem::replace(last, now).get()) }
    }

    #[inline(always)]
    pub fn has(self, tick: &Tick) -> bool {
        self.now.wrapping_sub(tick.get()) < self.age
    }

    /// It looks at every tick, which lets the compiler take several at once.
    pub fn has_any(self, ticks: &[Tick]) -> bool {
        ticks.iter().fold(false, |any, tick| any | self.has(tick))
    }
}
