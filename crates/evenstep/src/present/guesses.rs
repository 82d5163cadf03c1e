//! Which poses a replay of the journal cannot know.
//!
//! The journal has no pose for a spawn, or for the jump of a node that follows its live transform, so the replay takes
//! the transform as it is now. That is wrong if the node has jumped again since, and so is any pose that is worked out
//! from it. Those are put right from the scene at the end, which costs a step of their motion and never streaks.

use super::pairs::Pairs;
use crate::scene::{Event, Store};
use crate::state::clone_in_place;

#[derive(Debug, Default)]
pub(super) struct Guesses {
    /// How many jumps of each slot are yet to be replayed.
    jumps_left: Store<u32>,
    wrong: Store<()>,
}
clone_in_place!(Guesses { jumps_left, wrong });

fn jumper(event: &Event) -> Option<u32> {
    match *event {
        Event::Landed { slot, .. }
        | Event::Warped { slot, .. }
        | Event::Reparented { slot, .. }
        | Event::Corrected { slot, .. }
        | Event::CorrectedAlong { slot, .. }
        | Event::Despawned { slot } => Some(slot),
        _ => None,
    }
}

impl Guesses {
    pub fn begin(&mut self, events: &[Event]) {
        // No other event works out one node's pose from another's.
        if events.iter().any(|event| matches!(event, Event::Reparented { .. } | Event::Warped { .. })) {
            events.iter().filter_map(jumper).for_each(|slot| *self.jumps_left.get_or_insert(slot, || 0) += 1);
        }
    }

    /// Call it before each event is replayed.
    #[inline]
    pub fn note(&mut self, pairs: &Pairs, event: &Event) {
        if !self.jumps_left.is_empty() {
            self.judge(pairs, event);
        }
    }

    fn judge(&mut self, pairs: &Pairs, event: &Event) {
        if let Some(left) = jumper(event).and_then(|slot| self.jumps_left.get_mut(slot)) {
            *left -= 1;
        }
        let jumps_again = |slot| self.jumps_left.get(slot).is_some_and(|&left| left > 0);
        let (slot, is_wrong) = match *event {
            Event::Spawned { node, .. } => (node.slot, jumps_again(node.slot)),
            Event::Landed { slot, .. } | Event::Despawned { slot } => (slot, false),
            Event::Warped { slot, .. }
            | Event::Reparented { slot, .. }
            | Event::Corrected { slot, .. }
            | Event::CorrectedAlong { slot, .. }
            | Event::Restyled { slot, .. }
                if pairs.follows_live(slot) =>
            {
                (slot, jumps_again(slot))
            }
            Event::Warped { slot, .. } => (slot, self.spoils(pairs, slot)),
            Event::Reparented { slot, parent } => (slot, self.spoils(pairs, slot) || self.spoils(pairs, parent)),
            _ => return,
        };
        if is_wrong {
            self.wrong.insert(slot, ());
        } else {
            self.wrong.remove(slot);
        }
    }

    /// Whether the slot's pose or an ancestor's is wrong.
    fn spoils(&self, pairs: &Pairs, slot: u32) -> bool {
        // Without a limit, building a deep chain would take quadratic time.
        const MOST_LEVELS: usize = 64;
        !self.wrong.is_empty() && pairs.chain(slot).take(MOST_LEVELS).any(|at| self.wrong.get(at).is_some())
    }

    /// Ends the replay: gives each slot that is still wrong, and then `None`.
    pub fn next_wrong(&mut self) -> Option<u32> {
        self.jumps_left.clear();
        let slot = *self.wrong.slots().last()?;
        self.wrong.remove(slot).map(|()| slot)
    }
}
