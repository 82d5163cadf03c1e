//! Values as JavaScript's numbers.

use crate::Result;
use evenstep::{Error, NodeId, Transform};

const SLOT_BITS: u32 = 24;

/// The generation goes above the slot, within the 53 bits that a number holds exactly.
pub fn number(node: NodeId) -> f64 {
    (node.to_bits() >> 32 << SLOT_BITS | node.index() as u64) as f64
}

pub fn number_or_none(node: Option<NodeId>) -> f64 {
    node.map_or(-1.0, number)
}

#[inline]
pub fn id_or_none(number: f64) -> Option<NodeId> {
    let bits = number as u64;
    NodeId::from_bits(bits >> SLOT_BITS << 32 | bits & ((1 << SLOT_BITS) - 1))
}

pub fn id(number: f64) -> Result<NodeId> {
    Ok(id_or_none(number).ok_or(Error::invalid("a node", "one that spawn has given"))?)
}

pub fn ids(numbers: &[f64]) -> Result<Vec<NodeId>> {
    numbers.iter().map(|&number| id(number)).collect()
}

/// The `N` numbers from `start`. One that is missing is NaN, which the library refuses.
#[inline]
pub fn part<const N: usize>(numbers: &[f64], start: usize) -> [f64; N] {
    std::array::from_fn(|place| numbers.get(start + place).copied().unwrap_or(f64::NAN))
}

pub fn transform(numbers: &[f64]) -> Transform {
    Transform::at(part::<3>(numbers, 0)).with_rotation(part::<4>(numbers, 3)).with_scale(part::<3>(numbers, 7))
}

pub fn ten(position: [f64; 3], rotation: [f64; 4], scale: [f64; 3]) -> Vec<f64> {
    [&position[..], &rotation, &scale].concat()
}
