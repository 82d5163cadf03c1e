//! The set of nodes that one jump moves, which grows as the jump is passed on to descendants and rigs.

use super::table::Hook;
use super::{Bits, Event, Jump, NodeId, Realm, Responses, Scene, Watched};
use crate::math::{Shift, Transform};

/// Whether frames are told of a cut.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Reporting {
    #[default]
    Always,
    /// Not for a node that is waiting for its first capture, and so has no picture to cut from.
    UnlessNew,
}

#[derive(Debug, Default)]
pub(super) struct Jumped {
    marks: Bits,
    slots: Vec<u32>,
    /// The node that was teleported, whose own rigs have not had their say.
    teleported: Option<u32>,
    reporting: Reporting,
    /// The rigs that have been cut, for each of three ways of cutting.
    visited: [Bits; 3],
    /// Working space, which is kept so that a jump allocates nothing.
    pub moves: Vec<(u32, Transform, Shift)>,
    pub watched: Vec<Watched>,
    pub responses: Responses,
    pub doomed: Vec<u32>,
}

impl Jumped {
    pub fn begin_cut(&mut self, teleported: Option<u32>, reporting: Reporting) {
        self.teleported = teleported;
        self.reporting = reporting;
    }

    /// Returns whether it is new.
    pub fn add(&mut self, slot: u32) -> bool {
        let is_new = self.marks.insert(slot);
        if is_new {
            self.slots.push(slot);
        }
        is_new
    }

    pub fn has(&self, slot: u32) -> bool {
        self.marks.has(slot)
    }

    pub fn slots(&self) -> &[u32] {
        &self.slots
    }

    pub fn truncate(&mut self, count: usize) {
        for slot in self.slots.drain(count..) {
            self.marks.remove(slot);
        }
    }

    pub fn forget_if(&mut self, forget: impl Fn(u32) -> bool) {
        for slot in self.slots.extract_if(.., |slot| forget(*slot)) {
            self.marks.remove(slot);
        }
    }
}

impl Scene {
    /// Whether the jump that is being made has moved the node.
    pub(crate) fn has_jumped(&self, node: NodeId) -> bool {
        self.contains(node) && self.jumped.has(node.slot)
    }

    /// Whether the cut that is being made has moved the node with no regard for its rigs.
    pub(crate) fn is_displaced(&self, slot: u32) -> bool {
        self.jumped.teleported == Some(slot) || self.jumped.has(self.data.tree.parent(slot))
    }

    /// Whether the rig in `slot` is yet to be cut in this `way`, from 0 to 2, in the jump that is being made.
    /// It is then to land.
    pub(crate) fn first_visit(&mut self, slot: u32, way: usize) -> bool {
        self.jumped.visited[way].insert(slot)
    }

    /// Adds a subtree to the jump that is being made.
    pub(crate) fn add_to_jump(&mut self, root: u32) {
        self.add_subtree(root);
    }

    /// Adds a subtree to the jump that is being made, and gives the places in it of the slots that are new.
    pub(super) fn add_subtree(&mut self, root: u32) -> std::ops::Range<usize> {
        let (first, mut next) = (self.jumped.slots.len(), Some(root));
        while let Some(slot) = next {
            let is_new = self.jumped.add(slot);
            next = self.data.tree.next_in(root, slot, is_new);
        }
        first..self.jumped.slots.len()
    }

    /// Cuts a node to a checked pose with all that follows it, whatever the moment is.
    pub(crate) fn cut_now(&mut self, slot: u32, pose: &Transform) {
        self.jumped.begin_cut(Some(slot), Reporting::Always);
        self.tell_of_cut(slot, pose);
        self.land_rig(slot, pose);
        self.finish_cut();
    }

    /// Cuts the picture of a rig that has just had its turn, with all that follows it. If `like` is given, the rig
    /// is drawn from where that node was a step ago.
    pub(crate) fn cut_picture(&mut self, slot: u32, like: Option<NodeId>) {
        self.jumped.begin_cut(None, Reporting::UnlessNew);
        self.land_rig(slot, &self.data.tree.transform(slot));
        if let Some(other) = like.filter(|&other| self.contains(other)) {
            self.journal.log(Event::Matched { slot, other: other.slot });
        }
        self.finish_cut();
    }

    /// Tells a node's own components that it is about to be cut to `pose`.
    pub(crate) fn tell_of_cut(&mut self, slot: u32, pose: &Transform) {
        let local = Shift::between(&self.data.tree.transform(slot), pose);
        self.call_hooks(slot, Hook::Cut, &Jump { local, ..Jump::NONE });
    }

    /// Puts a node at a checked pose, with its descendants, as part of the cut that is being made.
    pub(crate) fn land_rig(&mut self, slot: u32, pose: &Transform) {
        let from = self.world_pose(slot).position;
        self.place(slot, pose);
        for place in self.add_subtree(slot) {
            let moved = self.jumped.slots[place];
            self.report_cut(moved);
            if moved != slot {
                self.call_hooks(moved, Hook::Cut, &Jump::NONE);
            }
        }
        let travel = self.world_pose(slot).position - from;
        for moved in self.data.tree.subtree(slot) {
            self.data.tallies.add_travel(moved, travel);
        }
        // What was said earlier in this step of how it moves is no longer so.
        self.journal.velocities.remove(slot);
        self.launch(slot, *pose);
    }

    /// Has the picture go on from `pose`, with no blend from where the node was.
    pub(super) fn launch(&mut self, slot: u32, pose: Transform) {
        let pose = self.journal.keep_pose(pose);
        self.journal.log(Event::Landed { slot, pose });
    }

    pub(super) fn report_cut(&mut self, slot: u32) {
        self.journal.log(Event::Cut { slot, reporting: self.jumped.reporting });
        self.data.tree.mark_unread(slot);
    }

    pub(super) fn pass_cuts_in(&mut self, realm: Realm) {
        if let Some(followers) = self.followers() {
            followers.pass_cuts(&mut self.turn_of(realm), realm);
        }
    }

    /// Lets rigs follow the nodes that have been landed, and ends the jump.
    pub(super) fn finish_cut(&mut self) {
        if !self.jumped.slots.is_empty() {
            for &realm in self.realms() {
                self.pass_cuts_in(realm);
            }
        }
        for &slot in &self.jumped.slots {
            self.data.tallies.count_jump(slot);
        }
        self.end_jump();
    }

    /// Empties the set, and then calls the hooks of its nodes, which may start jumps of their own.
    pub(super) fn end_jump(&mut self) {
        let Jumped { marks, slots, teleported, visited, .. } = &mut self.jumped;
        let mut slots = std::mem::take(slots);
        *teleported = None;
        for set in visited.iter_mut().chain([marks]) {
            for &slot in &slots {
                set.remove(slot);
            }
        }
        for slot in slots.drain(..) {
            self.tell_components(slot, |table| table.after_jump);
        }
        self.jumped.slots = slots;
    }

    /// Forgets a jump that a panic has left half made.
    pub(super) fn abandon_jump(&mut self) {
        if !self.jumped.slots.is_empty() {
            self.jumped = Jumped::default();
        }
    }
}
