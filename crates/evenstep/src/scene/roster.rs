//! The ordered sets of nodes that systems work through. They are state, so the scene keeps them.

use super::{Authority, Bits, NONE, NodeId, Scene};
use crate::error::{Error, Result};
use crate::state::clone_in_place;

#[derive(Debug, Default)]
pub(crate) struct Roster {
    /// The authority of the system that it is for.
    pub authority: Authority,
    /// Whether it takes in every node that gets a component of that authority.
    pub automatic: bool,
    pub disposed: bool,
    /// A removed node leaves a gap, so that a pass is not disturbed.
    pub entries: Vec<Option<NodeId>>,
    places: Vec<u32>,
    count: usize,
    in_pass: bool,
    /// The slots that have had their turn in this pass.
    done: Bits,
}
clone_in_place!(Roster { authority, automatic, disposed, entries, places, count, in_pass, done });

impl Roster {
    pub fn new(authority: Authority, automatic: bool) -> Self {
        Self { authority, automatic, ..Self::default() }
    }

    pub fn gathers(&self, authority: Authority) -> bool {
        self.automatic && !self.disposed && self.authority == authority
    }

    pub fn has(&self, slot: u32) -> bool {
        self.places.get(slot as usize).is_some_and(|&place| place != NONE)
    }

    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.entries.iter().flatten().copied()
    }

    pub fn add(&mut self, node: NodeId) {
        if self.has(node.slot) {
            return;
        }
        if self.entries.len() > 2 * self.count {
            self.close_gaps();
        }
        self.places.resize(self.places.len().max(node.index() + 1), NONE);
        self.done.cover(self.places.len());
        self.places[node.index()] = self.entries.len() as u32;
        self.entries.push(Some(node));
        self.count += 1;
    }

    pub fn remove(&mut self, slot: u32) -> bool {
        let had = self.has(slot);
        if had {
            self.entries[std::mem::replace(&mut self.places[slot as usize], NONE) as usize] = None;
            self.count -= 1;
        }
        had
    }

    pub fn clear(&mut self) {
        self.entries.iter_mut().filter_map(Option::take).for_each(|node| self.places[node.index()] = NONE);
        self.count = 0;
    }

    fn close_gaps(&mut self) {
        if !self.in_pass && self.entries.len() > self.count {
            self.entries.retain(Option::is_some);
            self.entries.iter().flatten().zip(0..).for_each(|(node, place)| self.places[node.index()] = place);
        }
    }
}

/// Names one of a scene's rosters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tracker {
    scene: u64,
    number: usize,
}

impl Tracker {
    pub fn new(scene: &mut Scene, authority: Authority, automatic: bool) -> Self {
        scene.data.rosters.push(Roster::new(authority, automatic));
        Self::numbered(scene, scene.data.rosters.len() - 1)
    }

    pub fn numbered(scene: &Scene, number: usize) -> Self {
        Self { scene: scene.token, number }
    }

    pub fn roster(self, scene: &Scene) -> Option<&Roster> {
        scene.data.rosters.get(self.number).filter(|_| scene.token == self.scene)
    }

    pub fn open(self, scene: &mut Scene) -> Result<&mut Roster> {
        let roster = scene.data.rosters.get_mut(self.number).filter(|_| scene.token == self.scene);
        Some(roster.ok_or(Error::WrongScene("system"))?).filter(|roster| !roster.disposed).ok_or(Error::Disposed)
    }

    /// Visits each node in order, once. A node that `visit` adds is visited, and one that it removes before its turn
    /// is not. An error does not stop the rest, and the first is returned.
    #[inline]
    pub fn pass(self, scene: &mut Scene, mut visit: impl FnMut(&mut Scene, NodeId) -> Result) -> Result {
        let roster = self.open(scene)?;
        roster.close_gaps();
        roster.done.clear();
        roster.in_pass = true;
        let (mut place, mut outcome) = (0, Ok(()));
        while let Some(&entry) = scene.data.rosters[self.number].entries.get(place) {
            place += 1;
            if let Some(node) = entry.filter(|node| scene.data.rosters[self.number].done.insert(node.slot))
                && let Err(error) = visit(scene, node)
            {
                outcome = outcome.and(Err(error));
            }
        }
        scene.data.rosters[self.number].in_pass = false;
        outcome
    }
}

/// Defines a system that works through a set of nodes in the order of their tracking.
macro_rules! tracking_system {
    ($(#[$doc:meta])* $name:ident, $authority:expr, $priority:expr) => {
        $(#[$doc])*
        ///
        /// It is a handle: the set is state and is kept in the scene, so a copy of it can track nodes after the
        /// system has been registered. A [`Simulation`](crate::Simulation) has one that tracks by itself.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct $name {
            pub(crate) tracker: $crate::scene::Tracker,
            priority: $crate::Priority,
        }

        impl $name {
            /// A system for this scene that tracks no node yet.
            pub fn new(scene: &mut $crate::Scene) -> Self {
                Self::of($crate::scene::Tracker::new(scene, $authority, false))
            }

            pub(crate) fn automatic(scene: &mut $crate::Scene) -> Self {
                Self::of($crate::scene::Tracker::new(scene, $authority, true))
            }

            pub(crate) fn of(tracker: $crate::scene::Tracker) -> Self {
                Self { tracker, priority: $priority }
            }

            /// Makes it run at another priority than its default.
            #[must_use]
            pub fn with_priority(self, priority: $crate::Priority) -> Self {
                Self { priority, ..self }
            }

            /// Adds a node at the end, unless it is tracked already. It may get its components later.
            pub fn track(&self, scene: &mut $crate::Scene, node: $crate::NodeId) -> $crate::Result {
                let known = scene.slot(node);
                let roster = self.tracker.open(scene)?;
                known.map(|_| roster.add(node))
            }

            /// Removes a node, and says whether it was tracked.
            pub fn untrack(&self, scene: &mut $crate::Scene, node: $crate::NodeId) -> $crate::Result<bool> {
                let known = scene.contains(node);
                let roster = self.tracker.open(scene)?;
                Ok(known && roster.remove(node.slot))
            }

            /// Untracks every node. The system stays registered.
            pub fn clear(&self, scene: &mut $crate::Scene) -> $crate::Result {
                self.tracker.open(scene).map(|roster| roster.clear())
            }

            /// Whether the node is tracked.
            pub fn has(&self, scene: &$crate::Scene, node: $crate::NodeId) -> bool {
                scene.contains(node) && self.tracker.roster(scene).is_some_and(|roster| roster.has(node.slot))
            }

            /// How many nodes are tracked.
            pub fn len(&self, scene: &$crate::Scene) -> usize {
                self.nodes(scene).count()
            }

            /// Whether no node is tracked.
            pub fn is_empty(&self, scene: &$crate::Scene) -> bool {
                self.nodes(scene).next().is_none()
            }

            /// The tracked nodes, in the order in which they run.
            pub fn nodes<'a>(&self, scene: &'a $crate::Scene) -> impl Iterator<Item = $crate::NodeId> + use<'a> {
                self.tracker.roster(scene).into_iter().flat_map(|roster| roster.nodes())
            }

            /// Whether it has been disposed, after which every change gives [`Error::Disposed`](crate::Error::Disposed).
            pub fn is_disposed(&self, scene: &$crate::Scene) -> bool {
                self.tracker.roster(scene).is_some_and(|roster| roster.disposed)
            }
        }

        impl<I> $crate::System<I> for $name {
            fn priority(&self) -> $crate::Priority {
                self.priority
            }

            fn authority(&self) -> $crate::Authority {
                $authority
            }

            fn initialize(&self, scene: &mut $crate::Scene) -> $crate::Result {
                self.tracker.open(scene).map(drop)
            }

            fn run(&self, step: &mut $crate::Step<'_, I>) -> $crate::Result {
                let (tick, solids) = (step.tick(), step.solids);
                self.pass(step, tick, solids)
            }

            fn dispose(&self, scene: &mut $crate::Scene) {
                if let Ok(roster) = self.tracker.open(scene) {
                    roster.clear();
                    roster.disposed = true;
                }
            }
        }
    };
}
pub(crate) use tracking_system;
