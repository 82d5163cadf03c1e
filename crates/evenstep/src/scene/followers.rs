//! What the scene and the picture ask of rigs, without knowing them.

use super::{NodeId, Offset, Realm, Scene, Solids, Store};
use crate::math::{Shift, Transform, World};
use glam::DVec2;
use std::any::Any;
use std::sync::Arc;

/// Whatever places nodes on other nodes, and so must pass on what happens to those.
pub(crate) trait Followers: Any + Send + Sync {
    /// Cuts each rig of `realm` that the jump that is being made reaches, by [`Scene::land_rig`].
    fn pass_cuts(&self, scene: &mut Scene, realm: Realm);
    /// Adds each rig of `realm` that is placed on the warp's nodes to the warp, by [`Scene::add_to_jump`].
    fn pass_warp(&self, scene: &mut Scene, realm: Realm);
    /// Before a warp, lists the rigs of `realm` that it may part from their targets.
    fn watch(&self, scene: &mut Scene, realm: Realm, watched: &mut Vec<Watched>);
    /// After the warp, cuts a rig that was listed, if it has been parted.
    fn cut_if_parted(&self, scene: &mut Scene, watched: &Watched, warp: &Shift);
    /// Calls `note` with each node that the rigs on `slot` follow.
    fn list_followed(&self, scene: &Scene, slot: u32, note: &dyn Fn(NodeId));
    /// Whether rigs are moving the node: it is theirs, and they are not all idle.
    fn drives(&self, scene: &Scene, node: NodeId) -> bool;
    /// Works out how each rig would move if `change` happened in no time.
    fn respond(&self, scene: &mut Scene, change: &Change<'_>, responses: &mut Responses);
}

/// A rig that a warp may part from its targets.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Watched {
    pub node: NodeId,
    /// Whether the warp moves it.
    pub is_moved: bool,
    /// Where it would come to rest before the warp, unless the warp only moves what it aims at.
    pub goal: Option<Transform>,
}

/// Gives the world transform that a node of the scene is to be taken to have.
pub(crate) type Poses<'a> = &'a dyn Fn(&Scene, NodeId) -> World;

/// A camera's pending yaw and pitch, before and after a [`Change`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct LookChange {
    pub camera: NodeId,
    pub before: DVec2,
    pub after: DVec2,
}

impl LookChange {
    /// The place of a camera among looks that are in the order of their cameras, or the place for it.
    pub fn find(looks: &[Self], camera: NodeId) -> Result<usize, usize> {
        looks.binary_search_by_key(&camera, |look| look.camera)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Cause {
    /// Nodes are drawn elsewhere. Springs stay where they are.
    Motion,
    /// Nodes are drawn at a fade. Springs are taken to go along.
    Fade,
    /// Nodes have been corrected. Springs go along, and stay so.
    Correction,
}

/// A change in where nodes are, or in where cameras look.
#[derive(Clone, Copy)]
pub(crate) struct Change<'a> {
    pub cause: Cause,
    pub before: Poses<'a>,
    pub after: Poses<'a>,
    pub looks: &'a [LookChange],
    /// Whether a rig's response is added to `after` for the rigs that read it. If not, it is taken to be in there.
    pub passes_on: bool,
    /// Whether it moves only the nodes of the jump that is being made. Each rig that answers is then added to that
    /// jump, so that its own followers are asked, and the caller is to take it out again.
    pub is_of_jump: bool,
    /// Which rigs are asked.
    pub is_due: &'a dyn Fn(&Scene, NodeId) -> bool,
    /// The solids that the game has lent.
    pub solids: Option<&'a dyn Solids>,
    /// Whether the game has solids that it has not lent this time.
    pub lacks_solids: bool,
}

impl<'a> Change<'a> {
    pub fn new(cause: Cause, before: Poses<'a>, after: Poses<'a>) -> Self {
        let is_due = &|_: &Scene, _| true;
        Self {
            cause,
            before,
            after,
            looks: &[],
            passes_on: true,
            is_of_jump: false,
            is_due,
            solids: None,
            lacks_solids: false,
        }
    }
}

/// How rigs move in answer to a [`Change`].
#[derive(Debug, Default)]
pub(crate) struct Responses {
    offsets: Vec<(NodeId, Offset)>,
    /// What each response does to the node's world transform, and so to its descendants'.
    shifts: Store<Shift>,
}

impl Responses {
    pub fn clear(&mut self) {
        self.offsets.clear();
        self.shifts.clear();
    }

    /// Each rig that moves, with the offset from its local transform.
    pub fn iter(&self) -> impl Iterator<Item = (NodeId, Offset)> {
        self.offsets.iter().copied()
    }

    pub fn add(&mut self, scene: &Scene, change: &Change<'_>, node: NodeId, offset: Offset) {
        self.offsets.push((node, offset));
        if change.passes_on {
            let own = self.world_after(scene, change, node).transform();
            let parent = scene.parent(node).map_or(World::IDENTITY, |parent| self.world_after(scene, change, parent));
            let position = parent.affine.transform_vector3(offset.position);
            let moved = Offset { position, ..offset }.apply(&own);
            let shift = Shift::between(&(change.after)(scene, node).transform(), &moved);
            self.shifts.insert(node.slot, shift);
        }
    }

    /// A node's world transform after the change and the responses so far.
    pub fn world_after(&self, scene: &Scene, change: &Change<'_>, node: NodeId) -> World {
        let world = (change.after)(scene, node);
        if self.shifts.is_empty() {
            return world;
        }
        let nearest = scene.tree().chain(node.slot).find_map(|slot| self.shifts.get(slot));
        nearest.map_or(world, |shift| shift.map_world(&world))
    }
}

impl Scene {
    pub(crate) fn followers(&self) -> Option<Arc<dyn Followers>> {
        self.followers.clone()
    }

    pub(crate) fn set_followers(&mut self, followers: Arc<dyn Followers>) {
        self.followers = Some(followers);
    }

    /// Fills `responses` with how each rig would move if `change` happened in no time. It writes no transform.
    pub(crate) fn respond(&mut self, change: &Change<'_>, responses: &mut Responses) {
        responses.clear();
        if let Some(followers) = self.followers() {
            followers.respond(self, change, responses);
        }
    }
}
