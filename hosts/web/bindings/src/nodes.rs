//! Spawning, writing and jumping.

use crate::numbers::{id, id_or_none, ids, number, number_or_none, part, ten, transform};
use crate::{Core, Result};
use evenstep::{Authority, Error, Node, NodeList, Remote, Transform};
use wasm_bindgen::prelude::*;

/// An id, and then a transform.
const ROW: usize = 11;

#[wasm_bindgen]
pub struct CoreList(pub(crate) NodeList);

#[wasm_bindgen]
impl CoreList {
    #[wasm_bindgen(constructor)]
    pub fn new(nodes: &[f64]) -> Result<Self> {
        Ok(Self(NodeList::new(ids(nodes)?)))
    }
}

fn numbers_of(transform: Transform) -> Vec<f64> {
    ten(transform.position(), transform.rotation(), transform.scale())
}

#[wasm_bindgen]
impl Core {
    pub fn spawn(&mut self, name: &str, parent: f64, at: &[f64], is_local: bool, is_launched: bool) -> Result<f64> {
        let mut node = if name.is_empty() { Node::unnamed() } else { Node::new(name) }.transform(transform(at));
        if let Some(parent) = id_or_none(parent) {
            node = node.under(parent);
        }
        if is_local {
            node = node.local();
        }
        if is_launched {
            node = node.launched();
        }
        Ok(number(self.sim.spawn(node)?))
    }

    pub fn despawn(&mut self, node: f64, lingers: bool) -> Result {
        Ok(if lingers { self.sim.despawn_lingering(id(node)?) } else { self.sim.despawn(id(node)?) }?)
    }

    pub fn contains(&self, node: f64) -> bool {
        id_or_none(node).is_some_and(|node| self.sim.contains(node))
    }

    pub fn is_local(&self, node: f64) -> bool {
        id_or_none(node).is_some_and(|node| self.sim.is_local(node))
    }

    /// Whether rigs or a sender own it.
    pub fn is_driven(&self, node: f64) -> bool {
        id_or_none(node).and_then(|node| self.sim.authority(node)).is_some_and(|owner| owner != Authority::Manual)
    }

    pub fn has_children(&self, node: f64) -> bool {
        id_or_none(node).is_some_and(|node| self.sim.children(node).next().is_some())
    }

    pub fn find(&self, name: &str) -> f64 {
        number_or_none(self.sim.find(name))
    }

    pub fn parent(&self, node: f64) -> f64 {
        number_or_none(id_or_none(node).and_then(|node| self.sim.parent(node)))
    }

    pub fn set_tracked(&mut self, node: f64, is_tracked: bool) -> Result {
        Ok(self.sim.set_tracked(id(node)?, is_tracked)?)
    }

    pub fn transform(&self, node: f64) -> Result<Vec<f64>> {
        let node = id(node)?;
        Ok(numbers_of(self.sim.transform(node).ok_or(Error::StaleNode(node))?))
    }

    pub fn world_transform(&self, node: f64) -> Result<Vec<f64>> {
        let node = id(node)?;
        Ok(numbers_of(self.sim.world_transform(node).ok_or(Error::StaleNode(node))?))
    }

    pub fn set_transform(&mut self, node: f64, to: &[f64]) -> Result {
        Ok(self.sim.set_transform(id(node)?, transform(to))?)
    }

    pub fn set_velocity(&mut self, node: f64, linear: &[f64], angular: &[f64]) -> Result {
        Ok(self.sim.set_velocity(id(node)?, part::<3>(linear, 0), part::<3>(angular, 0))?)
    }

    pub fn write(
        &mut self,
        list: &mut CoreList,
        positions: &[f64],
        rotations: &[f64],
        scales: Option<Vec<f64>>,
    ) -> Result {
        let (list, positions, rotations) = (&mut list.0, positions.as_chunks().0, rotations.as_chunks().0);
        Ok(match scales {
            Some(scales) => self.sim.write_slices_scaled(list, positions, rotations, scales.as_chunks().0),
            None => self.sim.write_slices(list, positions, rotations),
        }?)
    }

    /// Takes in a host's own transforms, whoever owns their nodes. Between steps, what has changed shows at once.
    pub fn take_rows(&mut self, rows: &[f64]) -> Result {
        let rows = rows.as_chunks::<ROW>().0.iter().filter_map(|row| Some((id_or_none(row[0])?, &row[1..])));
        let mut outcome = Ok(());
        let Some(mut step) = self.sim.current_step() else {
            for (node, to) in rows {
                outcome = outcome.and(self.sim.pin(node, |_| transform(to)));
            }
            return Ok(outcome?);
        };
        let mut manual = Vec::with_capacity(rows.size_hint().1.unwrap_or_default());
        for (node, to) in rows {
            if step.authority(node) == Some(Authority::Constraint) {
                let written = step.acting_as(Authority::Constraint, |step| step.set_transform(node, transform(to)));
                outcome = outcome.and(written);
            } else {
                manual.push((node, to));
            }
        }
        let parts = manual.into_iter().map(|(node, to)| (node, part::<3>(to, 0), part::<4>(to, 3), part::<3>(to, 7)));
        Ok(outcome.and(step.write_all_scaled(parts))?)
    }

    pub fn teleport(&mut self, node: f64, position: &[f64], rotation: Option<Vec<f64>>) -> Result {
        let (node, position) = (id(node)?, part::<3>(position, 0));
        Ok(match rotation {
            Some(rotation) => self.sim.teleport_and_turn(node, position, part::<4>(&rotation, 0)),
            None => self.sim.teleport(node, position),
        }?)
    }

    pub fn correct(&mut self, node: f64, position: &[f64], rotation: Option<Vec<f64>>) -> Result {
        let node = id(node)?;
        let kept = || self.sim.transform(node).unwrap_or_default().rotation();
        let rotation = rotation.map_or_else(kept, |rotation| part(&rotation, 0));
        Ok(self.sim.correct(node, part::<3>(position, 0), rotation)?)
    }

    pub fn warp(&mut self, nodes: &[f64], by: &[f64]) -> Result {
        Ok(self.sim.warp_many(&ids(nodes)?, transform(by))?)
    }

    pub fn warp_all(&mut self, by: &[f64]) -> Result {
        Ok(self.sim.warp_all(transform(by))?)
    }

    pub fn reparent(&mut self, node: f64, parent: f64) -> Result {
        Ok(self.sim.reparent(id(node)?, id_or_none(parent))?)
    }

    pub fn receive(&mut self, node: f64, time: f64, pose: &[f64], teleports: u32) -> Result {
        Ok(Remote::receive(&mut self.sim, id(node)?, time, transform(pose), teleports)?)
    }
}
