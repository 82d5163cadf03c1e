//! Finding the [`Solid`]s near a camera, when many cameras ask in a row.

use super::solid::PlacedBox;
use super::{Solid, Surroundings};
use crate::scene::{Authority, Bounds, BoxTree, NodeId, Scene};
use std::cell::{Cell, RefCell};

/// It serves one pass over the rigs, in which nothing moves but they and what is under them. With it or without it a
/// query has the same answer.
pub(crate) struct BoxIndex {
    tree: RefCell<BoxTree>,
    queries: Cell<u32>,
}

impl BoxIndex {
    /// The first few queries look at every box, so that a game with one camera never fills the tree.
    const QUERIES_WITHOUT: u32 = 4;

    pub fn lend(scene: &mut Scene) -> Self {
        Self { tree: RefCell::new(scene.spare_box_trees().pop().unwrap_or_default()), queries: Cell::new(0) }
    }

    pub fn give_back(self, scene: &mut Scene) {
        scene.spare_box_trees().push(self.tree.into_inner());
    }

    /// To be called when any node may have moved.
    pub fn forget(&self) {
        self.queries.set(0);
    }

    /// Visits at least the boxes that meet `bounds`, unless it returns `false`.
    pub(super) fn search(
        &self,
        scene: &Scene,
        around: Surroundings<'_>,
        bounds: &Bounds,
        visit: &mut impl FnMut(NodeId),
    ) -> bool {
        let earlier = self.queries.replace(self.queries.get().saturating_add(1));
        if earlier == Self::QUERIES_WITHOUT {
            self.fill(scene, around);
        }
        let is_of_use = earlier >= Self::QUERIES_WITHOUT && bounds.is_finite();
        if is_of_use {
            self.tree.borrow().search(bounds, visit);
        }
        is_of_use
    }

    fn fill(&self, scene: &Scene, around: Surroundings<'_>) {
        let tree = scene.tree();
        let may_move = |slot| tree.chain(slot).any(|at| tree.flags(at).is_owned_by(Authority::Constraint));
        let solids = scene.store::<Solid>().into_iter().flat_map(|solids| solids.iter());
        self.tree.borrow_mut().fill(solids.filter_map(|(slot, solid)| {
            let node = tree.id(slot)?;
            let bounds = (!may_move(slot)).then(|| PlacedBox::new(solid, &around.world(scene, node)).bounds());
            Some((node, bounds.filter(Bounds::is_finite)))
        }));
    }
}
