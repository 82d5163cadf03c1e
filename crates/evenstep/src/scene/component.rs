//! Components: state on nodes, and the hooks that tell them of jumps.

use super::table::{Hook, Table};
use super::{Authority, NodeId, Realm, Scene, Store};
use crate::error::{Error, Result};
use crate::math::Shift;
use crate::state::State;
use std::any::TypeId;

/// State that belongs to a node. It is hashed, compared, saved and rolled back with the scene. It must change only
/// through `&mut`, since its part of the hash is kept until then.
///
/// ```
/// #[derive(Clone, serde::Serialize, serde::Deserialize)]
/// struct Fuel(f64);
///
/// impl evenstep::Component for Fuel {
///     const NAME: &'static str = "fuel";
/// }
/// ```
pub trait Component: State {
    /// The type's name in reports and saved state. It must be unique, and stay the same for as long as saved state is
    /// kept. Built-in names are in snake case, and any that are added will start with `evenstep.`.
    const NAME: &'static str;

    /// The authority that the component needs to move its node. A node whose authority has not been set gets this one.
    const AUTHORITY: Option<Authority> = None;

    /// Refuses bad values. It is called when the component is attached, updated or loaded.
    fn validate(&self) -> Result {
        Ok(())
    }

    /// Returns whether `test` is true for any node that the component reads. The scene uses this to keep shared nodes
    /// from depending on local ones.
    fn refers_to(&self, _test: &dyn Fn(NodeId) -> bool) -> bool {
        false
    }

    /// Called after the component is attached to `node`.
    fn on_attach(_scene: &mut Scene, _node: NodeId) {}

    /// Called once it has been detached from `node`, but not when the node is despawned.
    fn on_detach(_scene: &mut Scene, _node: NodeId) {}

    /// Called when its node or an ancestor is teleported or corrected.
    fn on_cut(&mut self, _jump: &Jump) {}

    /// Called when its node is moved by a warp.
    fn on_warp(&mut self, _jump: &Jump) {}

    /// Called when its node gets another parent.
    fn on_reparent(&mut self, _jump: &Jump) {}

    /// Called when a teleport, warp or correction that moved `node` is complete, and the scene is as it will be.
    /// This is the place to move what lives outside the component, such as a body in a physics world.
    fn after_jump(_scene: &mut Scene, _node: NodeId) {}

    /// Called when the authority of `node` has been set, or it has been enabled or disabled.
    fn after_handover(_scene: &mut Scene, _node: NodeId) {}

    /// Called when a scene first meets the type, with the number of its table.
    #[doc(hidden)]
    fn on_register(_scene: &mut Scene, _table: usize) {}
}

/// What a teleport, warp or reparent did to a node.
#[derive(Clone, Copy, Debug)]
pub struct Jump {
    pub(crate) local: Shift,
    pub(crate) world: Shift,
    pub(crate) whole_scene: bool,
    pub(crate) correction: Option<Corrected>,
}

/// Which node a correction was given to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Corrected {
    Itself,
    Ancestor,
}

impl Jump {
    pub(crate) const NONE: Self =
        Self { local: Shift::IDENTITY, world: Shift::IDENTITY, whole_scene: false, correction: None };

    pub(crate) fn is_inherited_correction(&self) -> bool {
        self.correction == Some(Corrected::Ancestor)
    }

    pub(crate) fn is_nothing(&self) -> bool {
        self.world == Shift::IDENTITY && self.local == Shift::IDENTITY
    }

    /// The shift to apply to values in the space of the node's parent. It is the identity if the parent moved too.
    pub fn local(&self) -> &Shift {
        &self.local
    }

    /// The shift to apply to world-space values after a warp. It is the identity for other jumps.
    pub fn world(&self) -> &Shift {
        &self.world
    }

    /// Whether everything was warped, so that fixed places in the world move too.
    pub fn is_whole_scene(&self) -> bool {
        self.whole_scene
    }
}

impl Scene {
    /// Makes a component type known, so that saved state that has it can be loaded. Attaching one does this too.
    pub fn register<T: Component>(&mut self) -> Result {
        self.table::<T>().map(drop)
    }

    /// Puts a component on a node, in place of any of the same type.
    pub fn attach<T: Component>(&mut self, node: NodeId, component: T) -> Result {
        let slot = self.slot(node)?;
        self.admit(&component, self.realm(slot), &|| self.label(node))?;
        let table = self.table::<T>()?;
        self.note_edit(slot);
        self.data.tables[table].insert(slot, component);
        if let Some(authority) = T::AUTHORITY {
            let flags = self.data.tree.flags_mut(slot);
            if !flags.is_chosen() {
                flags.choose(authority);
            }
            for roster in self.data.rosters.iter_mut().filter(|roster| roster.gathers(authority)) {
                roster.add(node);
            }
        }
        T::on_attach(self, node);
        Ok(())
    }

    /// Takes a component off a node.
    pub fn detach<T: Component>(&mut self, node: NodeId) -> Option<T> {
        let slot = self.slot(node).ok()?;
        self.note_edit(slot);
        let table = self.data.tables.iter_mut().find(|table| table.kind == TypeId::of::<T>())?;
        table.present.remove(slot);
        table.store_to_change(slot)?.remove(slot).inspect(|_| T::on_detach(self, node))
    }

    /// A node's component.
    #[inline]
    pub fn get<T: Component>(&self, node: NodeId) -> Option<&T> {
        self.store()?.get(self.slot(node).ok()?)
    }

    /// [`Scene::get`], with an error that says whether the node or the component is missing.
    pub fn try_get<T: Component>(&self, node: NodeId) -> Result<&T> {
        self.slot(node)?;
        self.get(node).ok_or_else(|| Error::MissingComponent { node: self.label(node), component: T::NAME })
    }

    /// A node's component, to change without a check. Prefer [`Scene::update`] for values from outside.
    #[inline]
    pub fn get_mut<T: Component>(&mut self, node: NodeId) -> Option<&mut T> {
        let slot = self.slot(node).ok()?;
        self.note_edit(slot);
        self.data.tables.iter_mut().find(|table| table.kind == TypeId::of::<T>())?.store_to_change(slot)?.get_mut(slot)
    }

    /// Changes a component through its builder methods, and keeps the old one if the new is not valid:
    /// `scene.update(camera, |shake: Shake| shake.add_trauma(0.4))`.
    pub fn update<T: Component>(&mut self, node: NodeId, change: impl FnOnce(T) -> T) -> Result {
        let changed = change(self.try_get::<T>(node)?.clone());
        self.admit(&changed, self.realm(node.slot), &|| self.label(node))?;
        if let Some(component) = self.get_mut(node) {
            *component = changed;
        }
        Ok(())
    }

    /// Iterates over every node that has a `T`, with that component, in the order of [`NodeId::index`].
    pub fn iter<T: Component>(&self) -> impl Iterator<Item = (NodeId, &T)> {
        let found = self.find_table::<T>().and_then(|table| Some((table, table.store::<T>()?)));
        found.into_iter().flat_map(move |(table, store)| {
            table
                .present
                .iter()
                .filter(|&slot| self.is_in_sight(slot))
                .filter_map(move |slot| Some((self.data.tree.id(slot)?, store.get(slot)?)))
        })
    }

    /// Visits every node that has a `T`, in the order of [`NodeId::index`], with the scene free to be changed.
    /// An error does not stop the rest, and the first is returned.
    pub fn for_each<T: Component>(&mut self, mut visit: impl FnMut(&mut Self, NodeId) -> Result) -> Result {
        let (mut from, mut outcome) = (self.first_active_slot(), Ok(()));
        while let Some(slot) = self.find_table::<T>().and_then(|table| table.present.next(from)) {
            from = slot + 1;
            if let Some(node) = self.data.tree.id(slot) {
                outcome = outcome.and(visit(self, node));
            }
        }
        outcome
    }

    #[inline]
    fn find_table<T: Component>(&self) -> Option<&Table> {
        self.data.tables.iter().find(|table| table.kind == TypeId::of::<T>())
    }

    pub(crate) fn has_any<T: Component>(&self) -> bool {
        self.store::<T>().is_some_and(|store| !store.is_empty())
    }

    #[inline]
    pub(crate) fn store<T: Component>(&self) -> Option<&Store<T>> {
        self.find_table::<T>()?.store()
    }

    /// The number of `T`'s table, which is made if need be. It never changes.
    // Since it is never inlined, other crates reuse our copy for a built-in type, with all its saving and loading.
    #[inline(never)]
    fn table<T: Component>(&mut self) -> Result<usize> {
        if let Some(found) = self.data.tables.iter().position(|table| table.kind == TypeId::of::<T>()) {
            return Ok(found);
        }
        if self.data.tables.iter().any(|table| table.name == T::NAME) {
            return Err(Error::NameTaken(T::NAME));
        }
        self.data.tables.push(Table::of::<T>());
        T::on_register(self, self.data.tables.len() - 1);
        Ok(self.data.tables.len() - 1)
    }

    /// Checks a component for a node that may not exist yet.
    pub(super) fn admit<T: Component>(
        &self,
        component: &T,
        realm: Realm,
        label: &dyn Fn() -> super::NodeLabel,
    ) -> Result {
        component.validate().map_err(|error| error.about(label))?;
        self.refuse_dependence(realm, |test| component.refers_to(test), label)
    }

    pub(super) fn call_hooks(&mut self, slot: u32, hook: Hook, jump: &Jump) {
        for table in self.data.tables.iter_mut().filter(|table| table.present.has(slot)) {
            if let Some(column) = table.column_to_change(slot) {
                column.hook(slot, hook, jump);
            }
        }
    }

    /// Calls the hook that `pick` takes from each table that has the slot.
    pub(super) fn tell_components(&mut self, slot: u32, pick: fn(&Table) -> fn(&mut Self, NodeId)) {
        for table in 0..self.data.tables.len() {
            if let (true, Some(node)) = (self.table_has(table, slot), self.data.tree.id(slot)) {
                pick(&self.data.tables[table])(self, node);
            }
        }
    }
}
