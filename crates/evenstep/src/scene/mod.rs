//! The scene: a tree of nodes with transforms, their components, and who may move them.

mod authority;
mod bits;
mod block;
mod box_tree;
mod bulk;
mod catch_up;
mod channel;
mod command;
mod component;
mod data;
mod described;
mod edits;
mod followers;
mod journal;
mod jump;
mod jumped;
mod lifecycle;
mod load_options;
mod loading;
mod local;
mod mirror;
mod moment;
mod names;
mod node;
mod paths;
mod prefetch;
mod resource;
mod restore;
mod roster;
mod saved;
mod shelf;
mod solids;
mod store;
mod table;
mod tally;
mod transforms;
mod tree;
mod waiting;
mod warp;
mod watchers;

pub(crate) use crate::authority::{Authority, Conflict};
pub(crate) use crate::id::{NodeId, NodeLabel};
pub(crate) use crate::math::Offset;
pub(crate) use bits::{Bits, Marks, lanes};
pub(crate) use block::{LANES, NONE, PoseBlock, Style};
pub(crate) use box_tree::{Bounds, BoxTree};
pub use bulk::NodeList;
pub(crate) use catch_up::Mispredictions;
pub use channel::Channel;
pub(crate) use command::Command;
pub use component::{Component, Jump};
pub(crate) use data::Data;
pub(crate) use edits::{Edited, StateCopy};
pub(crate) use followers::{Cause, Change, Followers, LookChange, Poses, Responses, Watched};
pub(crate) use journal::{Bookmark, Event, Jolted, Journal, Velocity};
pub(crate) use jumped::Reporting;
pub(crate) use load_options::Loading;
pub use load_options::{LeftOut, LoadOptions, UntrustedSave};
pub(crate) use local::Realm;
pub(crate) use moment::{Context, Moment};
pub use node::{Blend, Components, Node};
pub(crate) use paths::Paths;
pub(crate) use prefetch::{AHEAD, LARGE, prefetch};
pub use resource::Resource;
pub(crate) use roster::Tracker;
pub(crate) use saved::SavedScene;
pub(crate) use solids::LayerSet;
pub use solids::{Ball, Solids};
pub(crate) use store::Store;
pub(crate) use table::Lender;
pub(crate) use tally::Warps;
pub(crate) use tree::{Tree, grow};

use crate::error::{Error, Result};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// All of a simulation's state: nodes, their transforms and components, and resources.
///
/// A write is made as the authority of whoever is running: a system's own inside a step, and
/// [`Authority::Manual`] everywhere else.
///
/// ```
/// # use evenstep::*;
/// let mut scene = Scene::new();
/// let kart = scene.spawn(Node::new("kart"))?;
/// let driver = scene.spawn(Node::new("driver").under(kart).at([0.0, 1.0, 0.0]))?;
/// scene.set_position(kart, [5.0, 0.0, 0.0])?;
/// assert_eq!(scene.world_transform(driver).map(|world| world.position()), Some([5.0, 1.0, 0.0]));
/// # Ok::<(), evenstep::Error>(())
/// ```
#[doc(alias = "scene graph")]
pub struct Scene {
    data: Data,
    /// Tells this scene from every other. It is not state.
    token: u64,
    journal: Journal,
    edits: edits::Edits,
    context: Context,
    followers: Option<Arc<dyn Followers>>,
    conflicts: authority::Conflicts,
    paths: Paths,
    jumped: jumped::Jumped,
    locals: local::Locals,
    abandoned: catch_up::Abandoned,
    level: fearless_simd::Level,
    watchers: watchers::Watchers,
    /// Working space for searches among solids, which is lent out.
    spare_box_trees: Vec<BoxTree>,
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
    pub const MAX_NODES: usize = NodeId::MOST_SLOTS;

    /// The most nodes that [`Scene::reserve_local`] makes room for.
    pub const MAX_LOCAL_NODES: usize = 1 << 16;

    /// Creates an empty scene.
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
            edits: Default::default(),
            locals: Default::default(),
            abandoned: Default::default(),
            watchers: Default::default(),
            spare_box_trees: Vec::new(),
            level: fearless_simd::Level::new(),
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

    /// Whether the node is in the scene. It is `false` for a stale id.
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

    /// The first node of that name, in the order of [`NodeId::index`].
    pub fn find(&self, name: &str) -> Option<NodeId> {
        self.data.tree.id(self.data.names.find(name)?)
    }

    /// The node's parent. `None` for a root, and for a stale id.
    pub fn parent(&self, node: NodeId) -> Option<NodeId> {
        self.data.tree.id(self.data.tree.parent(self.slot(node).ok()?))
    }

    /// The node's children, in the order in which they were added.
    pub fn children(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let tree = &self.data.tree;
        self.slot(node).into_iter().flat_map(|slot| tree.children(slot)).filter_map(|slot| tree.id(slot))
    }

    /// Whether `node` is `root` or one of its descendants.
    pub fn is_within(&self, node: NodeId, root: NodeId) -> bool {
        self.contains(node) && self.contains(root) && self.data.tree.is_within(node.slot, root.slot)
    }

    /// Whether the node is in the scene and enabled. Its ancestors do not matter.
    #[inline]
    pub fn is_enabled(&self, node: NodeId) -> bool {
        self.contains(node) && !self.data.tree.flags(node.slot).disabled()
    }

    /// Enables or disables a node. Systems silently skip a disabled node, and it resumes where it stopped when it is
    /// enabled again. It is still drawn, and its children are not disabled with it.
    pub fn set_enabled(&mut self, node: NodeId, enabled: bool) -> Result {
        self.command(Command::SetEnabled { node, enabled })
    }

    /// Changes how the node is drawn between steps. This is not state.
    pub fn set_blend(&mut self, node: NodeId, blend: Blend) -> Result {
        let slot = self.slot(node)?;
        self.restyle(slot, |style| style.with_blend(blend));
        Ok(())
    }

    /// Sets whether the pose buffer tracks the node. A free camera never is.
    pub(crate) fn set_tracked(&mut self, node: NodeId, tracked: bool) -> Result {
        let slot = self.slot(node)?;
        let style = self.data.tree.style(slot);
        if style.is_tracked() != tracked && !style.on_frame_time() {
            self.restyle(slot, |style| style.tracked(tracked));
        }
        Ok(())
    }

    pub(crate) fn restyle(&mut self, slot: u32, change: impl FnOnce(Style) -> Style) {
        self.trim_journal();
        let style = self.data.tree.style_mut(slot);
        *style = change(*style);
        self.journal.log(Event::Restyled { slot, style: *style });
        self.data.tree.mark_unread(slot);
    }

    /// Tells this scene from every other.
    pub(crate) fn token(&self) -> u64 {
        self.token
    }

    #[inline]
    pub(crate) fn tree(&self) -> &Tree {
        &self.data.tree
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
