//! The ordered sets of nodes that systems work through. They are state, so the scene keeps them.

use super::{Authority, Bits, NONE, NodeId, Realm, Scene};
use crate::error::{Error, Result};
use crate::state::{Digests, clone_in_place};

#[derive(Debug, Default)]
pub(crate) struct Roster {
    /// The authority of the system that it is for.
    pub(super) authority: Authority,
    /// Whether it takes in every node that gets a component of that authority.
    pub(super) automatic: bool,
    pub(super) disposed: bool,
    /// A removed node leaves a gap, so that a pass is not disturbed.
    entries: Vec<Option<NodeId>>,
    places: Vec<u32>,
    count: usize,
    in_pass: bool,
    /// The slots that have had their turn in this pass.
    done: Bits,
    /// It is one part.
    pub(super) digests: Digests,
}
clone_in_place!(Roster { authority, automatic, disposed, entries, places, count, in_pass, done, digests });

impl Roster {
    pub fn new(authority: Authority, automatic: bool) -> Self {
        Self { authority, automatic, ..Self::default() }
    }

    pub fn gathers(&self, authority: Authority) -> bool {
        self.automatic && !self.disposed && self.authority == authority
    }

    pub fn has(&self, slot: u32) -> bool {
        self.place(slot).is_some()
    }

    /// Where the slot comes in the order.
    pub fn place(&self, slot: u32) -> Option<u32> {
        self.places.get(slot as usize).copied().filter(|&place| place != NONE)
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub fn is_disposed(&self) -> bool {
        self.disposed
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
        self.digests.spoil(0);
    }

    pub fn remove(&mut self, slot: u32) -> bool {
        let had = self.has(slot);
        if had {
            self.entries[std::mem::replace(&mut self.places[slot as usize], NONE) as usize] = None;
            self.count -= 1;
            self.digests.spoil(0);
        }
        had
    }

    pub fn clear(&mut self) {
        for node in self.entries.iter_mut().filter_map(Option::take) {
            self.places[node.index()] = NONE;
        }
        self.count = 0;
        self.digests.clear();
    }

    fn close_gaps(&mut self) {
        if !self.in_pass && self.entries.len() > self.count {
            self.entries.retain(Option::is_some);
            for (node, place) in self.entries.iter().flatten().zip(0..) {
                self.places[node.index()] = place;
            }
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

    fn numbered(scene: &Scene, number: usize) -> Self {
        Self { scene: scene.token, number }
    }

    /// The scene's first roster for `authority` that comes after `last`, or its very first.
    pub fn next(scene: &Scene, authority: Authority, last: Option<Self>) -> Option<Self> {
        let mut numbers = last.map_or(0, |last| last.number + 1)..scene.data.rosters.len();
        Some(Self::numbered(scene, numbers.find(|&number| scene.data.rosters[number].authority == authority)?))
    }

    pub fn roster(self, scene: &Scene) -> Option<&Roster> {
        scene.data.rosters.get(self.number).filter(|_| scene.token == self.scene)
    }

    /// Refuses a roster that is another scene's, or that has been disposed.
    pub fn check(self, scene: &Scene) -> Result {
        let roster = self.roster(scene).ok_or(Error::WrongScene("system"))?;
        if roster.disposed { Err(Error::Disposed) } else { Ok(()) }
    }

    fn open(self, scene: &mut Scene) -> Result<&mut Roster> {
        self.check(scene).map(|()| &mut scene.data.rosters[self.number])
    }

    pub fn add(self, scene: &mut Scene, node: NodeId) -> Result {
        self.check(scene)?;
        scene.note_edit(scene.slot(node)?);
        self.open(scene).map(|roster| roster.add(node))
    }

    pub fn remove(self, scene: &mut Scene, node: NodeId) -> Result<bool> {
        let is_known = scene.contains(node);
        scene.note_edit(node.slot);
        self.open(scene).map(|roster| is_known && roster.remove(node.slot))
    }

    pub fn clear(self, scene: &mut Scene) -> Result {
        scene.note_shared_edit();
        self.open(scene).map(Roster::clear)
    }

    pub fn dispose(self, scene: &mut Scene) {
        if self.clear(scene).is_ok() {
            scene.data.rosters[self.number].disposed = true;
        }
    }

    /// The first node of `realm` at or after `*place`, which is moved past it.
    #[inline]
    pub fn next_node(self, scene: &Scene, realm: Realm, place: &mut usize) -> Option<NodeId> {
        loop {
            let entry = *scene.data.rosters[self.number].entries.get(*place)?;
            *place += 1;
            if entry.is_some_and(|node| scene.realm(node.slot) == realm) {
                return entry;
            }
        }
    }

    /// Visits each node in order, once, and one realm after the other. A node that `visit` adds is visited, and one
    /// that it removes before its turn is not. An error does not stop the rest, and the first is returned.
    #[inline]
    pub fn pass(self, scene: &mut Scene, visit: impl FnMut(&mut Scene, NodeId) -> Result) -> Result {
        self.pass_with_some_last(scene, |_, _| false, visit)
    }

    /// [`Tracker::pass`], in which the nodes that `is_last` holds for come after the others of their realm.
    #[inline]
    pub fn pass_with_some_last(
        self,
        scene: &mut Scene,
        is_last: impl Fn(&Scene, NodeId) -> bool,
        mut visit: impl FnMut(&mut Scene, NodeId) -> Result,
    ) -> Result {
        let roster = self.open(scene)?;
        roster.in_pass = false;
        roster.close_gaps();
        roster.done.clear();
        roster.in_pass = true;
        let mut outcome = Ok(());
        for &realm in scene.realms() {
            let scene = &mut *scene.turn_of(realm);
            let (mut place, mut first_put_off, mut is_second_round) = (0, None, false);
            loop {
                let Some(node) = self.next_node(scene, realm, &mut place) else {
                    let Some(again) = first_put_off.take() else { break };
                    (place, is_second_round) = (again, true);
                    continue;
                };
                if !is_second_round && is_last(scene, node) {
                    first_put_off.get_or_insert(place - 1);
                } else if scene.data.rosters[self.number].done.insert(node.slot)
                    && let Err(error) = visit(scene, node)
                {
                    outcome = outcome.and(Err(error));
                }
            }
        }
        scene.data.rosters[self.number].in_pass = false;
        outcome
    }
}
