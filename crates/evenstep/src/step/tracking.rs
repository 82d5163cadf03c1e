//! What the systems that work through a set of nodes have in common.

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
            /// Creates a system for this scene that tracks no node yet.
            pub fn new(scene: &mut $crate::Scene) -> Self {
                Self::of($crate::scene::Tracker::new(scene, $authority, false))
            }

            pub(crate) fn automatic(scene: &mut $crate::Scene) -> Self {
                Self::of($crate::scene::Tracker::new(scene, $authority, true))
            }

            pub(crate) fn of(tracker: $crate::scene::Tracker) -> Self {
                Self { tracker, priority: $priority }
            }

            /// Sets the priority at which the system runs, in place of its default.
            #[must_use]
            pub fn with_priority(self, priority: $crate::Priority) -> Self {
                Self { priority, ..self }
            }

            /// Adds a node at the end, unless it is tracked already. It may get its components later.
            pub fn track(&self, scene: &mut $crate::Scene, node: $crate::NodeId) -> $crate::Result {
                self.tracker.add(scene, node)
            }

            /// Removes a node, and says whether it was tracked.
            pub fn untrack(&self, scene: &mut $crate::Scene, node: $crate::NodeId) -> $crate::Result<bool> {
                self.tracker.remove(scene, node)
            }

            /// Untracks every node. The system stays registered.
            pub fn clear(&self, scene: &mut $crate::Scene) -> $crate::Result {
                self.tracker.clear(scene)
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
                self.tracker.roster(scene).is_some_and(|roster| roster.is_disposed())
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
                self.tracker.check(scene)
            }

            fn run(&self, step: &mut $crate::Step<'_, I>) -> $crate::Result {
                let (tick, solids) = (step.tick(), step.solids());
                self.pass(step, tick, solids)
            }

            fn dispose(&self, scene: &mut $crate::Scene) {
                self.tracker.dispose(scene);
            }
        }
    };
}
pub(crate) use tracking_system;
