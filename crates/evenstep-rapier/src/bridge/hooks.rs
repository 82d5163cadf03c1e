//! The game's say in which colliders meet, and how.

use crate::bridge::owners::Owners;
use crate::rapier::prelude::*;
use evenstep::{NodeId, Scene};

/// Lets the game filter which colliders collide, and modify their contacts. As in rapier, a method is called only for a
/// pair in which a collider has the matching [`ActiveHooks`] flag.
///
/// Like a system, the hooks take `&self`, so keep any state that they depend on in the scene.
pub trait Hooks: Send + Sync + 'static {
    /// Returns whether two colliders may touch or sense each other. One of them needs the `FILTER_CONTACT_PAIRS` flag,
    /// or `FILTER_INTERSECTION_PAIR` for a sensor.
    fn allows(&self, _pair: &Pair<'_>) -> bool {
        true
    }

    /// Changes or drops the contacts of two bodies. One of the colliders needs the `MODIFY_SOLVER_CONTACTS` flag.
    fn modify_contacts(&self, _pair: &Pair<'_>, _context: &mut ContactModificationContext<'_>) {}

    /// Whether the first collider, which is a [`Character`](crate::Character)'s, is stopped by the second. A character
    /// has no contacts to modify, so this is asked if either collider has any flag.
    fn stops_character(&self, pair: &Pair<'_>) -> bool {
        self.allows(pair)
    }
}

/// No hooks.
impl Hooks for () {}

/// Two colliders that [`Hooks`] are asked about.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Pair<'a> {
    /// The scene, without its [`Physics`](crate::Physics) resource.
    pub scene: &'a Scene,
    /// The node of each collider's body, if it has one.
    pub nodes: [Option<NodeId>; 2],
    /// The colliders, where they are now.
    pub colliders: [&'a Collider; 2],
}

/// The game's hooks, with what they need to be asked.
#[derive(Clone, Copy)]
pub(crate) struct Rules<'a> {
    pub hooks: &'a dyn Hooks,
    pub scene: &'a Scene,
    pub owners: &'a Owners,
}

impl Rules<'_> {
    pub fn pair<'a>(&'a self, colliders: [&'a Collider; 2]) -> Pair<'a> {
        Pair { scene: self.scene, nodes: colliders.map(|collider| self.owners.node_under(collider)), colliders }
    }
}

impl PhysicsHooks for Rules<'_> {
    fn filter_contact_pair(&self, context: &PairFilterContext<'_>) -> Option<SolverFlags> {
        self.filter_intersection_pair(context).then(|| ().filter_contact_pair(context))?
    }

    fn filter_intersection_pair(&self, context: &PairFilterContext<'_>) -> bool {
        self.hooks.allows(&self.pair([context.collider1, context.collider2].map(|handle| &context.colliders[handle])))
    }

    fn modify_solver_contacts(&self, context: &mut ContactModificationContext<'_>) {
        let all = context.colliders;
        self.hooks.modify_contacts(&self.pair([&all[context.collider1], &all[context.collider2]]), context);
    }
}
