//! Which rigs follow which nodes, so that a jump asks only the rigs that it may reach.
//!
//! The index may list a rig that no longer follows a node, but never misses one that does. It is brought up to date
//! only by a jump, so a scene without jumps pays nothing for it.

use super::{Authority, Marks, NONE, NodeId, Realm, Scene, Store, Tracker};
use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

/// That the rigs on a slot follow some node. Those for one node form a list.
#[derive(Clone, Copy, Debug)]
struct Link {
    rig: u32,
    next: u32,
}

#[derive(Debug, Default)]
pub(super) struct Watchers {
    /// For each followed slot, its first link. A target may be an id that no node has had yet, so it is no array.
    first: HashMap<u32, u32>,
    links: Vec<Link>,
    /// For each rig, where the slots that it was last found to follow are in `followed`.
    known: Store<std::ops::Range<usize>>,
    followed: Vec<u32>,
    /// How many links are from before their rig was last asked.
    outdated: usize,
    /// Whether it has every rig, but for those that their tables mark as retargeted.
    is_whole: bool,
    sweep: Sweep,
}

/// Working space for one round of the rigs that a jump may reach.
#[derive(Debug, Default)]
struct Sweep {
    met: Marks,
    /// Each rig that waits for its turn, with its place in the roster.
    waiting: BinaryHeap<Reverse<(u32, NodeId)>>,
}

impl Watchers {
    /// To be called when the components have been replaced.
    pub fn forget(&mut self) {
        self.is_whole = false;
    }

    fn clear(&mut self) {
        self.first.clear();
        self.links.clear();
        self.known.clear();
        self.followed.clear();
        self.outdated = 0;
    }

    fn ask(&mut self, scene: &Scene, rig: u32) {
        let (start, followed) = (self.followed.len(), RefCell::new(&mut self.followed));
        if let Some(followers) = &scene.followers {
            let note = |node: NodeId| followed.borrow_mut().push(node.slot);
            followers.list_followed(scene, rig, &note);
        }
        let before = self.known.get(rig).cloned().unwrap_or_default();
        if self.followed[before.clone()] == self.followed[start..] {
            return self.followed.truncate(start);
        }
        self.outdated += before.len();
        self.known.insert(rig, start..self.followed.len());
        for &slot in &self.followed[start..] {
            let next = self.first.insert(slot, self.links.len() as u32).unwrap_or(NONE);
            self.links.push(Link { rig, next });
        }
    }

    /// The slot itself, and each rig that may follow it.
    fn near(&self, slot: u32) -> impl Iterator<Item = u32> {
        let first = self.first.get(&slot).and_then(|&link| self.links.get(link as usize));
        let links = std::iter::successors(first, |link| self.links.get(link.next as usize));
        links.map(|link| link.rig).chain([slot])
    }
}

impl Scene {
    fn refresh_watchers(&mut self) {
        let mut watchers = std::mem::take(&mut self.watchers);
        let is_afresh = !watchers.is_whole || 2 * watchers.outdated > watchers.links.len();
        if is_afresh {
            watchers.clear();
            watchers.is_whole = true;
        }
        for table in 0..self.data.tables.len() {
            let own = &mut self.data.tables[table];
            if let (true, Some(retargeted)) = (is_afresh, &mut own.retargeted) {
                own.present.iter().for_each(|slot| _ = retargeted.insert(slot));
            }
            while let Some(rig) = self.data.tables[table].retargeted.as_mut().and_then(Marks::pop) {
                watchers.ask(self, rig);
            }
        }
        self.watchers = watchers;
    }

    /// Visits the nodes of `realm` that each roster of rigs has, in its order, but only those that are in the jump that
    /// is being made or follow a node of it. `visit` may add to the jump. Says whether any visit returned `true`.
    pub(crate) fn each_rig_near_jump(
        &mut self,
        realm: Realm,
        mut visit: impl FnMut(&mut Self, Tracker, NodeId) -> bool,
    ) -> bool {
        self.refresh_watchers();
        let mut sweep = std::mem::take(&mut self.watchers.sweep);
        let (mut any, mut last) = (false, None);
        while let Some(tracker) = Tracker::next(self, Authority::Constraint, last) {
            let (mut looked_at, mut next_place) = (0, 0);
            while let Some(roster) = tracker.roster(self).filter(|roster| !roster.is_empty()) {
                let jumped = self.jumped.slots();
                for rig in jumped.iter().skip(looked_at).flat_map(|&slot| self.watchers.near(slot)) {
                    let place = roster.place(rig).filter(|&place| place >= next_place && self.realm(rig) == realm);
                    if let Some(turn) = place.zip(self.data.tree.id(rig)).filter(|_| sweep.met.insert(rig)) {
                        sweep.waiting.push(Reverse(turn));
                    }
                }
                looked_at = jumped.len();
                let Some(Reverse((place, node))) = sweep.waiting.pop() else { break };
                next_place = place + 1;
                any |= roster.has(node.slot) && visit(self, tracker, node);
            }
            sweep.met.clear();
            sweep.waiting.clear();
            last = Some(tracker);
        }
        self.watchers.sweep = sweep;
        any
    }
}
