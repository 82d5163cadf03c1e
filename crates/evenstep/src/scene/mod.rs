//! The scene: a tree of nodes with transforms, their components, and who may move them.

mod authority;
mod bits;
mod channel;
mod command;
mod component;
mod data;
mod id;
mod journal;
mod jump;
mod lifecycle;
mod node;
mod paths;
mod prefetch;
mod resource;
mod restore;
mod roster;
mod saved;
mod solids;
mod store;
mod table;
mod transforms;
mod tree;

pub use authority::{Authority, Conflict};
pub(crate) use bits::{Bits, lanes};
pub use channel::Channel;
pub(crate) use command::Command;
pub use component::{Component, Jump};
pub(crate) use data::Data;
pub use id::{NodeId, NodeLabel};
pub(crate) use journal::{Event, Journal, Velocity};
pub(crate) use jump::Followers;
pub use node::{Blend, Components, Node};
pub(crate) use paths::Paths;
pub(crate) use prefetch::{AHEAD, LARGE, prefetch};
pub use resource::Resource;
pub(crate) use roster::{Tracker, tracking_system};
pub(crate) use saved::SavedScene;
pub use solids::{Ball, Solids};
pub(crate) use store::Store;
pub(crate) use transforms::Offset;
pub(crate) use tree::{LANES, NONE, PoseBlock, Style, grow};

use crate::error::{Error, Result};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// All of a simulation's state: nodes, their transforms and components, and resources.
///
/// A write is made as the authority of whoever is running: a system's own inside a step, and
/// [`Authority::Manual`] everywhere else.
pub struct Scene {
    pub(crate) data: Data,
    /// Tells this scene from every other. It is not state.
    pub(crate) token: u64,
    pub(crate) journal: Journal,
    pub(crate) context: Context,
    pub(crate) followers: Option<Arc<dyn Followers>>,
    conflicts: authority::Conflicts,
    paths: Paths,
    jumped: jump::Jumped,
    kept: restore::Kept,
}

/// Who is running, and when.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Context {
    pub writer: Authority,
    /// The length of the step, or 0 between steps.
    pub dt: f64,
    /// Whether jumps wait for the next step.
    pub late: bool,
    /// Whether this step is being run again after a rollback, which local nodes sit out.
    pub replaying: bool,
    /// Whether local rigs are catching up with the cuts of a rollback, which shared ones have had.
    pub catching_up: bool,
}

impl Default for Scene {
    fn default() -> Self {
        Self::new()
    }
}

impl std::fmt::Debug for Scene {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Scene").field("nodes", &self.len()).finish_non_exhaustive()
    }
}

impl Scene {
    /// The most nodes that a scene holds at once.
    pub const MAX_NODES: usize = 1 << 24;

    /// The most nodes that [`Scene::reserve_local`] makes room for.
    pub const MAX_LOCAL_NODES: usize = 1 << 16;

    /// An empty scene.
    pub fn new() -> Self {
        static SCENES: AtomicU64 = AtomicU64::new(0);
        let mut scene = Self {
            data: Data::default(),
            token: SCENES.fetch_add(1, Ordering::Relaxed),
            journal: Journal::default(),
            context: Context::default(),
            followers: None,
            conflicts: Default::default(),
            paths: Paths::default(),
            jumped: Default::default(),
            kept: Default::default(),
        };
        scene.data.tables.push(table::Table::of::<Offset>());
        scene
    }

    /// How many nodes there are.
    pub fn len(&self) -> usize {
        self.data.tree.living
    }

    /// Whether there are no nodes.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether the id is of a node that is in the scene.
    #[inline]
    pub fn contains(&self, node: NodeId) -> bool {
        self.data.tree.contains(node)
    }

    /// Every node, in the order of [`NodeId::index`].
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        (0..self.data.tree.slots()).filter_map(|slot| self.data.tree.id(slot))
    }

    /// The node's name, if it has one.
    pub fn name(&self, node: NodeId) -> Option<&str> {
        self.data.names.get(self.slot(node).ok()?).map(|name| &**name)
    }

    /// The first node of that name. This is a search, so keep the id.
    pub fn find(&self, name: &str) -> Option<NodeId> {
        let slots = self.data.names.iter().filter(|(_, found)| &***found == name).map(|(slot, _)| slot);
        self.data.tree.id(slots.min()?)
    }

    /// The node's parent. `None` for a root, and for a stale id.
    pub fn parent(&self, node: NodeId) -> Option<NodeId> {
        self.data.tree.id(self.data.tree.parent(self.slot(node).ok()?))
    }

    /// The node's children, in the order in which it got them.
    pub fn children(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let tree = &self.data.tree;
        self.slot(node).into_iter().flat_map(|slot| tree.children(slot)).filter_map(|slot| tree.id(slot))
    }

    /// Whether `node` is `root` or one of its descendants.
    pub fn is_within(&self, node: NodeId, root: NodeId) -> bool {
        self.contains(node) && self.contains(root) && self.data.tree.is_within(node.slot, root.slot)
    }

    /// Whether the node is in the scene and its own flag is set.
    #[inline]
    pub fn is_enabled(&self, node: NodeId) -> bool {
        self.contains(node) && !self.data.tree.flags(node.slot).disabled()
    }

    /// Systems skip a disabled node, silently, and it resumes where it stopped. It is still drawn,
    /// and its children have flags of their own.
    pub fn set_enabled(&mut self, node: NodeId, enabled: bool) -> Result {
        let slot = self.slot(node)?;
        self.data.tree.flags_mut(slot).set_disabled(!enabled);
        Ok(())
    }

    /// Whether the node was spawned with [`Node::local`].
    #[inline]
    pub fn is_local(&self, node: NodeId) -> bool {
        self.contains(node) && self.data.tree.is_local(node.slot)
    }

    /// Changes how the node is drawn between steps. This is not state.
    pub fn set_blend(&mut self, node: NodeId, blend: Blend) -> Result {
        let slot = self.slot(node)?;
        self.restyle(slot, |style| style.with_blend(blend));
        Ok(())
    }

    pub(crate) fn restyle(&mut self, slot: u32, change: impl FnOnce(Style) -> Style) {
        let style = self.data.tree.style_mut(slot);
        *style = change(*style);
        self.journal.log(Event::Restyled { slot, style: *style });
    }

    /// Whether systems are to step the node now.
    #[inline]
    pub(crate) fn is_stepped(&self, node: NodeId) -> bool {
        let sits_out = |slot| self.context.replaying || self.data.tree.style(slot).on_frame_time();
        self.is_enabled(node) && !(self.data.tree.is_local(node.slot) && sits_out(node.slot))
    }

    #[inline]
    pub(crate) fn slot(&self, node: NodeId) -> Result<u32> {
        if self.contains(node) { Ok(node.slot) } else { Err(Error::StaleNode(node)) }
    }

    pub(crate) fn label(&self, node: NodeId) -> NodeLabel {
        NodeLabel { id: node, name: self.data.names.get(node.slot).cloned() }
    }

    /// Makes an error about a value say which node it was for.
    #[cold]
    pub(crate) fn blame(&self, node: NodeId, error: Error) -> Error {
        error.about(&|| self.label(node))
    }
}
