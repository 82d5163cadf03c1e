//! The components of one type, stored so that the scene can handle them without knowing the type.

use super::{Authority, Bits, Component, Data, Jump, LANES, Marks, NodeId, Scene, Store};
use crate::error::Result;
use crate::state::{Digests, StateWriter, decode, encode, require_same, unfaithful};
use std::any::{Any, TypeId};

#[derive(Clone, Copy, Debug)]
pub(super) enum Hook {
    Cut,
    Warp,
    Reparent,
}

pub(crate) struct Table {
    pub kind: TypeId,
    pub name: &'static str,
    pub present: Bits,
    /// Of the components in each block of slots.
    pub(super) digests: Digests,
    /// If its components are of rigs: the slots whose targets may have changed since `watchers.rs` last asked.
    pub(super) retargeted: Option<Marks>,
    /// `None` only while a rig stage has borrowed it.
    pub(super) column: Option<Box<dyn Column>>,
    pub(super) on_register: fn(&mut Scene, usize),
    pub(super) after_jump: fn(&mut Scene, NodeId),
    pub(super) after_handover: fn(&mut Scene, NodeId),
}

pub(super) trait Column: Any + Send + Sync {
    fn blank(&self) -> Box<dyn Column>;
    fn remove(&mut self, slot: u32);
    fn hook(&mut self, slot: u32, hook: Hook, jump: &Jump);
    /// Becomes a copy of `source`, or empty.
    fn copy(&mut self, source: Option<&dyn Column>);
    /// Takes a copy of one slot's component.
    fn copy_slot(&mut self, source: &dyn Column, slot: u32);
    fn is_empty(&self) -> bool;
    /// Adds the components of one block's shared nodes.
    fn describe(&self, data: &Data, block: usize, out: &mut StateWriter);
    fn save(&self, nodes: &[NodeId]) -> Result<Vec<u8>>;
    /// Refuses what `save` gave if it would not load as these components.
    fn check_saved(&self, nodes: &[NodeId], bytes: &[u8]) -> Result;
    /// Returns the nodes that got a component.
    fn load(&mut self, bytes: &[u8], exists: &dyn Fn(NodeId) -> bool) -> Result<Vec<NodeId>>;
}

impl<T: Component> Column for Store<T> {
    fn blank(&self) -> Box<dyn Column> {
        Box::new(Self::default())
    }

    fn remove(&mut self, slot: u32) {
        Store::remove(self, slot);
    }

    fn hook(&mut self, slot: u32, hook: Hook, jump: &Jump) {
        let Some(component) = self.get_mut(slot) else { return };
        match hook {
            Hook::Cut => component.on_cut(jump),
            Hook::Warp => component.on_warp(jump),
            Hook::Reparent => component.on_reparent(jump),
        }
    }

    fn copy(&mut self, source: Option<&dyn Column>) {
        match source.and_then(|source| (source as &dyn Any).downcast_ref::<Self>()) {
            Some(source) => self.clone_from(source),
            None => self.clear(),
        }
    }

    fn copy_slot(&mut self, source: &dyn Column, slot: u32) {
        if let Some(component) = (source as &dyn Any).downcast_ref::<Self>().and_then(|source| source.get(slot)) {
            self.insert(slot, component.clone());
        }
    }

    fn is_empty(&self) -> bool {
        Store::is_empty(self)
    }

    fn describe(&self, data: &Data, block: usize, out: &mut StateWriter) {
        for slot in data.shared_slots_of(block) {
            if let (Some(component), Some(node)) = (self.get(slot), data.tree.id(slot)) {
                data.name_subject(node, out);
                out.field(T::NAME, component);
            }
        }
    }

    fn save(&self, nodes: &[NodeId]) -> Result<Vec<u8>> {
        encode(&nodes.iter().filter_map(|&node| Some((node, self.get(node.slot)?))).collect::<Vec<_>>())
    }

    fn check_saved(&self, nodes: &[NodeId], bytes: &[u8]) -> Result {
        let loaded: Vec<(NodeId, T)> = decode(bytes, T::NAME).map_err(|error| unfaithful(T::NAME, &error))?;
        for (node, (_, loaded)) in nodes.iter().zip(&loaded) {
            loaded.validate().map_err(|error| unfaithful(T::NAME, &error))?;
            require_same(T::NAME, &self.get(node.slot), &Some(loaded))?;
        }
        Ok(())
    }

    fn load(&mut self, bytes: &[u8], exists: &dyn Fn(NodeId) -> bool) -> Result<Vec<NodeId>> {
        let components: Vec<(NodeId, T)> = decode(bytes, T::NAME)?;
        let each = |(node, component): (NodeId, T)| {
            super::loading::consistent(exists(node))?;
            component.validate()?;
            self.insert(node.slot, component);
            Ok(node)
        };
        components.into_iter().map(each).collect()
    }
}

/// A scene, or something that has one to itself.
pub(crate) trait Lender: Sized {
    fn scene_to_lend_from(&mut self) -> &mut Scene;

    /// Runs `visit` on a slot's component, if it has one. The scene has none of that type meanwhile.
    #[inline(always)]
    fn lend<T: Component>(&mut self, table: usize, slot: u32, visit: impl FnOnce(&mut T, &mut Self)) {
        let column = self.scene_to_lend_from().data.tables[table].column_to_change(slot).take();
        let loan = &mut Loan { lender: self, table, column };
        let store = loan.column.as_deref_mut().and_then(|column| (column as &mut dyn Any).downcast_mut::<Store<T>>());
        if let Some(component) = store.and_then(|store| store.get_mut(slot)) {
            visit(component, loan.lender);
        }
    }
}

impl Lender for Scene {
    #[inline(always)]
    fn scene_to_lend_from(&mut self) -> &mut Scene {
        self
    }
}

/// The components of one type, taken out of a scene. It puts them back when dropped, also after a panic.
struct Loan<'a, L: Lender> {
    lender: &'a mut L,
    table: usize,
    column: Option<Box<dyn Column>>,
}

impl<L: Lender> Drop for Loan<'_, L> {
    #[inline(always)]
    fn drop(&mut self) {
        self.lender.scene_to_lend_from().data.tables[self.table].column = self.column.take();
    }
}

/// Access by the number of a table, which [`Component::on_register`] is given, and which spares the search for a type.
impl Scene {
    #[inline]
    pub(crate) fn table_has(&self, table: usize, slot: u32) -> bool {
        self.data.tables[table].present.has(slot)
    }

    pub(crate) fn table_is_empty(&self, table: usize) -> bool {
        self.data.tables[table].is_empty()
    }

    #[inline]
    pub(crate) fn table_get<T: Component>(&self, table: usize, slot: u32) -> Option<&T> {
        self.data.tables[table].store::<T>()?.get(slot)
    }
}

impl Table {
    pub(super) fn of<T: Component>() -> Self {
        let column: Box<dyn Column> = Box::new(Store::<T>::default());
        Self {
            kind: TypeId::of::<T>(),
            name: T::NAME,
            present: Bits::default(),
            digests: Digests::default(),
            retargeted: (T::AUTHORITY == Some(Authority::Constraint)).then(Marks::default),
            column: Some(column),
            on_register: T::on_register,
            after_jump: T::after_jump,
            after_handover: T::after_handover,
        }
    }

    pub(super) fn blank(&self) -> Self {
        let column = self.column.as_ref().map(|column| column.blank());
        let retargeted = self.retargeted.as_ref().map(|_| Marks::default());
        Self { present: Bits::default(), digests: Digests::default(), retargeted, column, ..*self }
    }

    #[inline]
    pub fn store<T: Component>(&self) -> Option<&Store<T>> {
        (self.column.as_deref()? as &dyn Any).downcast_ref()
    }

    /// The column, in which only this slot's component is to be changed.
    #[inline(always)]
    pub(super) fn column_to_change(&mut self, slot: u32) -> &mut Option<Box<dyn Column>> {
        self.digests.spoil(slot as usize / LANES);
        if let Some(retargeted) = &mut self.retargeted {
            retargeted.insert(slot);
        }
        &mut self.column
    }

    /// The store, in which only this slot's component is to be changed.
    #[inline]
    pub fn store_to_change<T: Component>(&mut self, slot: u32) -> Option<&mut Store<T>> {
        (self.column_to_change(slot).as_deref_mut()? as &mut dyn Any).downcast_mut()
    }

    pub fn is_empty(&self) -> bool {
        self.column.as_ref().is_some_and(|column| column.is_empty())
    }

    #[inline(never)]
    pub fn insert<T: Component>(&mut self, slot: u32, component: T) {
        if let Some(store) = self.store_to_change(slot) {
            store.insert(slot, component);
            self.present.insert(slot);
        }
    }

    #[inline]
    pub fn remove(&mut self, slot: u32) {
        if self.present.remove(slot)
            && let Some(column) = self.column_to_change(slot)
        {
            column.remove(slot);
        }
    }

    /// Becomes a copy of `source`, or empty.
    pub(super) fn copy(&mut self, source: Option<&Self>) {
        let Some(column) = &mut self.column else { return };
        column.copy(source.and_then(|source| source.column.as_deref()));
        match source {
            Some(source) => {
                self.present.clone_from(&source.present);
                self.digests.clone_from(&source.digests);
            }
            None => {
                self.present.clear();
                self.digests.clear();
            }
        }
    }

    /// Takes a copy of the slot's component, if `source` has one.
    pub(super) fn copy_slot(&mut self, source: &Self, slot: u32) {
        if source.present.has(slot)
            && let (Some(own), Some(source)) = (self.column_to_change(slot), &source.column)
        {
            own.copy_slot(&**source, slot);
            self.present.insert(slot);
        }
    }
}
