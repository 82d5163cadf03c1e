//! Reading and writing transforms.

use super::waiting::Write;
use super::{Blend, Component, Jump, NONE, NodeId, Offset, Scene, Tree, Velocity};
use crate::error::{Error, Result, finite_vector};
use crate::math::{IntoRotation, IntoVector, Transform, World, is_usual, quaternion, rotation, vector};
use glam::{DQuat, DVec3};

/// As a component, it is a node's shake.
impl Component for Offset {
    const NAME: &'static str = "shake_offset";

    fn on_warp(&mut self, jump: &Jump) {
        self.position = jump.local.map_vector(self.position);
    }

    fn on_reparent(&mut self, jump: &Jump) {
        self.on_warp(jump);
    }
}

impl Scene {
    /// The node's transform in its parent's frame.
    #[inline]
    pub fn transform(&self, node: NodeId) -> Option<Transform> {
        self.contains(node).then(|| self.data.tree.transform(node.slot))
    }

    /// The node's transform in the world. It is always current, and has no shake in it.
    #[inline(always)]
    pub fn world_transform(&self, node: NodeId) -> Option<Transform> {
        if self.contains(node) { Some(self.world_pose(node.slot)) } else { None }
    }

    /// [`Scene::world_transform`] with the shake of the node and of its ancestors.
    pub fn shaken_world_transform(&self, node: NodeId) -> Option<Transform> {
        let (tree, offsets) = (&self.data.tree, self.offsets());
        let local = |slot| offsets.get(slot).map_or(tree.transform(slot), |by| by.apply(&tree.transform(slot)));
        self.contains(node).then(|| self.paths.world(node.slot, 1, |slot| tree.parent(slot), local).transform())
    }

    /// Writes the local transform. However far it goes it is drawn as motion; a jump is a [`Scene::teleport`].
    pub fn set_transform(&mut self, node: NodeId, transform: Transform) -> Result {
        let slot = self.owned(node)?;
        let transform = transform.checked().map_err(|error| self.blame(node, error))?;
        if self.must_wait(slot) {
            let Transform { position, rotation, scale } = transform;
            self.wait_to_write(node, Write::local(Some(position), Some(rotation), Some(scale)));
        } else {
            self.place(slot, &transform);
        }
        Ok(())
    }

    /// Writes the local position.
    #[inline]
    pub fn set_position(&mut self, node: NodeId, position: impl IntoVector) -> Result {
        self.write(node, Some(vector(position)), None)
    }

    /// Writes the local rotation, which it normalises.
    #[inline]
    pub fn set_rotation(&mut self, node: NodeId, rotation: impl IntoRotation) -> Result {
        self.write(node, None, Some(quaternion(rotation)))
    }

    /// Writes the local scale.
    pub fn set_scale(&mut self, node: NodeId, scale: impl IntoVector) -> Result {
        let (slot, scale) = (self.owned(node)?, vector(scale));
        finite_vector(scale, "scale").map_err(|error| self.blame(node, error))?;
        if self.must_wait(slot) {
            self.wait_to_write(node, Write::local(None, None, Some(scale)));
        } else {
            self.place(slot, &Transform { scale, ..self.data.tree.transform(slot) });
        }
        Ok(())
    }

    /// Writes the local transform that gives the node this position and rotation in the world.
    pub fn set_world_pose(&mut self, node: NodeId, position: impl IntoVector, rotation: impl IntoRotation) -> Result {
        let (slot, position, rotation) = (self.owned(node)?, vector(position), quaternion(rotation));
        if self.must_wait_in_world(slot) {
            let rotation = self.check_unusual(node, Some(position), Some(rotation))?;
            self.wait_to_write(node, Write::in_world(position, rotation));
            return Ok(());
        }
        let Some(parent) = self.parent_world(slot) else { return self.write(node, Some(position), Some(rotation)) };
        let position = self.local_position(node, &parent, position)?;
        self.write(node, Some(position), Some(parent.local_rotation(rotation)))
    }

    /// Reports the node's velocity at the end of this step, in m/s and radians a second in its parent's axes. This does
    /// not move the node, and is not state. Drawing uses it for the whole turns of a fast spin, and for the slope of
    /// [`Blend::Cubic`]. It has no effect between steps.
    #[inline]
    pub fn set_velocity(&mut self, node: NodeId, linear: impl IntoVector, angular: impl IntoVector) -> Result {
        let (slot, linear, angular) = (self.owned(node)?, vector(linear), vector(angular));
        let checked = finite_vector(linear, "velocity").and(finite_vector(angular, "angular_velocity"));
        checked.map_err(|error| self.blame(node, error))?;
        let Some(dt) = self.context.moment.step_length() else { return Ok(()) };
        let velocity = Velocity { node, travel: linear * dt, turn: angular * dt };
        let used = velocity.is_fast_spin() || self.data.tree.style(slot).blend() == Blend::Cubic;
        if used {
            self.journal.log_velocity(velocity);
        }
        Ok(())
    }

    /// [`Scene::set_velocity`] with vectors in the world's axes.
    pub fn set_world_velocity(&mut self, node: NodeId, linear: impl IntoVector, angular: impl IntoVector) -> Result {
        let Some(parent) = self.parent_world(self.slot(node)?) else { return self.set_velocity(node, linear, angular) };
        let angular = parent.rotation.conjugate() * vector(angular);
        self.set_velocity(node, parent.local_vector(vector(linear)).to_array(), angular.to_array())
    }

    #[inline(always)]
    pub(crate) fn write(&mut self, node: NodeId, position: Option<DVec3>, rotation: Option<DQuat>) -> Result {
        let slot = self.owned(node)?;
        let usual = is_usual(position, rotation);
        let rotation = if usual { rotation } else { self.check_unusual(node, position, rotation)? };
        if self.must_wait(slot) {
            self.wait_to_write(node, Write::local(position, rotation, None));
            return Ok(());
        }
        self.note_edit(slot);
        self.paths.forget(slot);
        let poses = &mut self.data.tree.writing(slot).poses;
        if let Some(position) = position {
            poses.set_position(slot as usize, position);
        }
        if let Some(rotation) = rotation {
            poses.set_rotation(slot as usize, rotation);
        }
        Ok(())
    }

    #[inline(never)]
    fn check_unusual(&self, node: NodeId, position: Option<DVec3>, turned: Option<DQuat>) -> Result<Option<DQuat>> {
        let unit = |turned| rotation::unit(turned).ok_or_else(|| Error::invalid("rotation", rotation::EXPECTED));
        let checked =
            finite_vector(position.unwrap_or_default(), "position").and_then(|()| turned.map(unit).transpose());
        checked.map_err(|error| self.blame(node, error))
    }

    /// The local position that puts a node at `position` in the world.
    #[inline]
    pub(crate) fn local_position(&self, node: NodeId, parent: &World, position: DVec3) -> Result<DVec3> {
        if parent.scale.cmpeq(DVec3::ZERO).any() {
            return Err(self.blame(node, Error::invalid("the parent's scale", "other than zero")));
        }
        Ok(parent.local_point(position))
    }

    /// Writes a checked transform, whoever owns it.
    pub(crate) fn place(&mut self, slot: u32, transform: &Transform) {
        self.note_edit(slot);
        self.paths.forget(slot);
        self.data.tree.set_transform(slot, transform);
    }

    /// The tree, for a capture to clear its marks of what has been written.
    pub(crate) fn tree_to_capture(&mut self) -> &mut Tree {
        &mut self.data.tree
    }

    /// Has bulk writes use this instruction set. They give the same bits with any.
    pub(crate) fn set_level(&mut self, level: fearless_simd::Level) {
        self.level = level;
    }

    /// The identity for `NONE`.
    #[inline(never)]
    pub(crate) fn world(&self, slot: u32) -> World {
        let tree = &self.data.tree;
        self.paths.world(slot, 0, |slot| tree.parent(slot), |slot| tree.transform(slot))
    }

    #[inline(always)]
    pub(crate) fn world_pose(&self, slot: u32) -> Transform {
        let tree = &self.data.tree;
        if tree.parent(slot) == NONE { tree.transform(slot) } else { self.world(slot).transform() }
    }

    #[inline]
    pub(crate) fn parent_world(&self, slot: u32) -> Option<World> {
        Some(self.data.tree.parent(slot)).filter(|&parent| parent != NONE).map(|parent| self.world(parent))
    }

    pub(crate) fn offsets(&self) -> &super::Store<Offset> {
        self.data.offsets()
    }

    #[inline(always)]
    pub(crate) fn set_offset(&mut self, slot: u32, offset: Offset) {
        let table = &mut self.data.tables[super::data::OFFSETS];
        match (offset == Offset::default(), table.present.has(slot)) {
            (true, false) => return,
            (true, true) => table.remove(slot),
            (false, _) => table.insert(slot, offset),
        }
        self.note_edit(slot);
        self.paths.forget(slot);
    }
}
