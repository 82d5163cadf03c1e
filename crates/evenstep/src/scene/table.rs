//! The components of one type, behind a face that does not name the type.

use super::{Bits, Component, Jump, NodeId, Scene, Store};
use crate::error::Result;
use crate::state::{StateWriter, decode, encode};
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
    /// `None` only while a rig stage has borrowed it.
    pub(super) column: Option<Box<dyn Column>>,
    pub(super) on_register: fn(&mut Scene, usize),
}

pub(super) trait Column: Any + Send + Sync {
    fn blank(&self) -> Box<dyn Column>;
    fn remove(&mut self, slot: u32);
    fn hook(&mut self, slot: u32, hook: Hook, jump: &Jump);
    /// Becomes a copy of `source`, or empty, but for the slots under `keep`.
    fn copy_shared(&mut self, source: Option<&dyn Column>, keep: u32);
    fn slots(&self) -> &[u32];
    fn describe(&self, slot: u32, out: &mut StateWriter);
    fn save(&self, nodes: &[NodeId]) -> Result<Vec<u8>>;
    /// Returns the nodes that got a component.
    fn load(&mut self, bytes: &[u8], exists: &dyn Fn(NodeId) -> bool) -> Result<Vec<NodeId>>;
}

pub(super) struct Typed<T> {
    pub store: Store<T>,
    aside: Vec<(u32, T)>,
}

impl<T> Default for Typed<T> {
    fn default() -> Self {
        Self { store: Store::default(), aside: Vec::new() }
    }
}

impl<T: Component> Column for Typed<T> {
    fn blank(&self) -> Box<dyn Column> {
        Box::new(Self::default())
    }

    fn remove(&mut self, slot: u32) {
        self.store.remove(slot);
    }

    fn hook(&mut self, slot: u32, hook: Hook, jump: &Jump) {
        let Some(component) = self.store.get_mut(slot) else { return };
        match hook {
            Hook::Cut => component.on_cut(jump),
            Hook::Warp => component.on_warp(jump),
            Hook::Reparent => component.on_reparent(jump),
        }
    }

    fn copy_shared(&mut self, source: Option<&dyn Column>, keep: u32) {
        match source.and_then(|source| (source as &dyn Any).downcast_ref::<Self>()) {
            Some(source) => self.store.copy_shared(&source.store, keep, &mut self.aside),
            None => self.store.retain(|slot, _| slot < keep),
        }
    }

    fn slots(&self) -> &[u32] {
        self.store.slots()
    }

    fn describe(&self, slot: u32, out: &mut StateWriter) {
        if let Some(component) = self.store.get(slot) {
            out.field(T::NAME, component);
        }
    }

    fn save(&self, nodes: &[NodeId]) -> Result<Vec<u8>> {
        encode(&nodes.iter().filter_map(|&node| Some((node, self.store.get(node.slot)?))).collect::<Vec<_>>())
    }

    fn load(&mut self, bytes: &[u8], exists: &dyn Fn(NodeId) -> bool) -> Result<Vec<NodeId>> {
        let components: Vec<(NodeId, T)> = decode(bytes, T::NAME)?;
        let each = |(node, component): (NodeId, T)| {
            super::saved::consistent(exists(node))?;
            component.validate()?;
            self.store.insert(node.slot, component);
            Ok(node)
        };
        components.into_iter().map(each).collect()
    }
}

/// A table's components, taken out so that one can be changed beside the rest of the scene.
pub(crate) struct Lent(Box<dyn Column>);

impl Lent {
    #[inline]
    pub fn get_mut<T: Component>(&mut self, slot: u32) -> Option<&mut T> {
        (&mut *self.0 as &mut dyn Any).downcast_mut::<Typed<T>>()?.store.get_mut(slot)
    }
}

impl Table {
    #[inline]
    pub fn lend(&mut self) -> Option<Lent> {
        self.column.take().map(Lent)
    }

    #[inline]
    pub fn take_back(&mut self, lent: Lent) {
        self.column = Some(lent.0);
    }

    pub(super) fn of<T: Component>() -> Self {
        let column: Box<dyn Column> = Box::new(Typed::<T>::default());
        Self {
            kind: TypeId::of::<T>(),
            name: T::NAME,
            present: Bits::default(),
            column: Some(column),
            on_register: T::on_register,
        }
    }

    pub(super) fn blank(&self) -> Self {
        Self { present: Bits::default(), column: self.column.as_ref().map(|column| column.blank()), ..*self }
    }

    #[inline]
    pub fn store<T: Component>(&self) -> Option<&Store<T>> {
        Some(&(self.column.as_deref()? as &dyn Any).downcast_ref::<Typed<T>>()?.store)
    }

    #[inline]
    pub fn store_mut<T: Component>(&mut self) -> Option<&mut Store<T>> {
        Some(&mut (self.column.as_deref_mut()? as &mut dyn Any).downcast_mut::<Typed<T>>()?.store)
    }

    pub fn is_empty(&self) -> bool {
        self.column.as_ref().is_some_and(|column| column.slots().is_empty())
    }

    #[inline(never)]
    pub fn insert<T: Component>(&mut self, slot: u32, component: T) {
        if let Some(store) = self.store_mut() {
            store.insert(slot, component);
            self.present.insert(slot);
        }
    }

    #[inline]
    pub fn remove(&mut self, slot: u32) {
        if let (true, Some(column)) = (self.present.remove(slot), &mut self.column) {
            column.remove(slot);
        }
    }

    pub(super) fn copy_shared(&mut self, source: Option<&Self>, keep: u32) {
        let Some(column) = &mut self.column else { return };
        column.copy_shared(source.and_then(|source| source.column.as_deref()), keep);
        match source {
            Some(source) if keep == 0 => self.present.clone_from(&source.present),
            _ => {
                self.present.clear();
                column.slots().iter().for_each(|&slot| _ = self.present.insert(slot));
            }
        }
    }
}
