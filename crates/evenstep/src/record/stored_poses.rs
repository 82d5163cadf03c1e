//! Picking the nodes and the time out of a recording's fields, by their paths, which every version has alike.

use super::Fields;
use super::format::FORMAT;
use crate::comparison::Difference;
use crate::error::Result;
use crate::math::{Offset, Transform};
use crate::rig::Solid;
use crate::scene::{NodeId, Scene};
use crate::state::{Key, Value};
use glam::{DQuat, DVec3, DVec4};
use std::collections::BTreeMap;

/// The paths of the numbers that are read of a node.
const PATHS: [&str; 23] = [
    "position.x",
    "position.y",
    "position.z",
    "rotation.x",
    "rotation.y",
    "rotation.z",
    "rotation.w",
    "scale.x",
    "scale.y",
    "scale.z",
    "shake_offset.position.x",
    "shake_offset.position.y",
    "shake_offset.position.z",
    "shake_offset.turn.x",
    "shake_offset.turn.y",
    "shake_offset.turn.z",
    "lens.fov",
    "lens.height",
    "lens.near",
    "lens.far",
    "solid.half_extents.x",
    "solid.half_extents.y",
    "solid.half_extents.z",
];
/// Where each group starts in [`PATHS`].
const POSITION: usize = 0;
const ROTATION: usize = 3;
const SCALE: usize = 7;
const SHAKE: usize = 10;
const LENS: usize = 16;
const SOLID: usize = 20;

/// The components that make a node a camera even if it has no lens.
const CAMERA_RIGS: [&str; 7] = ["director", "shot", "first_person", "orbit", "follow", "look_at", "framing"];
/// The other sections that have anything that is read.
const SECTIONS: [&str; 6] = ["transforms", "nodes", "shake_offset", "lens", "solid", "rest"];

/// A node as a recording has it after some step.
pub(crate) struct StoredNode<'a> {
    pub id: NodeId,
    pub name: &'a str,
    pub parent: Option<NodeId>,
    /// Whether it has one of [`CAMERA_RIGS`].
    pub has_rig: bool,
    numbers: [f64; PATHS.len()],
    /// A bit for each number that has been read.
    read: u32,
}

impl StoredNode<'_> {
    /// The first field of a path counts, since in version 1 a user's component may come later with the same one.
    fn take(&mut self, path: &str, value: Value<'_>) {
        match (value, PATHS.iter().position(|&known| known == path)) {
            (Value::Float(number), Some(place)) if self.read >> place & 1 == 0 => {
                self.numbers[place] = number;
                self.read |= 1 << place;
            }
            (Value::Unsigned(bits), _) if path == "parent" => self.parent = self.parent.or(NodeId::from_bits(bits)),
            _ => self.has_rig |= path.split('.').next().is_some_and(|kind| CAMERA_RIGS.contains(&kind)),
        }
    }

    fn group<const N: usize>(&self, first: usize) -> Option<[f64; N]> {
        let all = (1 << N) - 1;
        (self.read >> first & all == all).then(|| std::array::from_fn(|place| self.numbers[first + place]))
    }

    pub fn transform(&self) -> Result<Transform> {
        let whole = || {
            let (position, scale) = (self.group(POSITION)?.into(), self.group(SCALE)?.into());
            Transform { position, rotation: DQuat::from_array(self.group(ROTATION)?), scale }.checked().ok()
        };
        whole().ok_or_else(|| FORMAT.damaged("a node's transform is missing or not finite"))
    }

    pub fn shake(&self) -> Option<Offset> {
        let (position, turn) = (DVec3::from(self.group(SHAKE)?), DVec3::from(self.group(SHAKE + 3)?));
        Some(Offset { position, turn }).filter(Offset::is_finite)
    }

    pub fn lens(&self) -> Option<DVec4> {
        self.group(LENS).map(DVec4::from).filter(|numbers| numbers.is_finite())
    }

    pub fn solid(&self) -> Option<Solid> {
        self.group::<3>(SOLID).map(Solid::cuboid)
    }
}

/// The fields of the stopwatch that has the simulation's time.
#[derive(Default)]
struct StoredTime {
    steps: f64,
    rate: [f64; 2],
    earlier_seconds: f64,
}

impl StoredTime {
    fn take(&mut self, path: &str, value: Value<'_>) {
        const UNITS_A_SECOND: f64 = (1u128 << 64) as f64;
        let (Some(field), Value::Unsigned(number)) = (path.strip_prefix("simulation.time."), value) else { return };
        let number = number as f64;
        match field {
            "steps" => self.steps = number,
            "rate[0]" => self.rate[0] = number,
            "rate[1]" => self.rate[1] = number,
            // Version 1 has the high half first.
            "earlier_halves[1]" | "earlier[0]" => self.earlier_seconds += number,
            "earlier_halves[0]" | "earlier[1]" => self.earlier_seconds += number / UNITS_A_SECOND,
            _ => {}
        }
    }

    fn seconds(&self) -> f64 {
        self.earlier_seconds + self.steps * self.rate[1] / self.rate[0].max(1.0)
    }
}

/// The shared nodes after some step, in the order of their slots.
pub(crate) struct StoredPoses<'a> {
    pub nodes: Vec<StoredNode<'a>>,
    pub time: f64,
}

impl<'a> StoredPoses<'a> {
    pub fn read(fields: &'a Fields) -> Result<Self> {
        let (mut nodes, mut places, mut time) = (Vec::<StoredNode<'a>>::new(), BTreeMap::new(), StoredTime::default());
        let (mut count_of_fields, mut place) = (0, 0);
        let mut take = |key: &Key<'a>, value| {
            count_of_fields += 1;
            let Some(id) = NodeId::from_bits(key.id) else { return time.take(&key.path, value) };
            if nodes.get(place).is_none_or(|node| node.id != id) {
                place = *places.entry(id).or_insert(nodes.len());
            }
            if place == nodes.len() {
                let numbers = [0.0; PATHS.len()];
                nodes.push(StoredNode { id, name: key.name, parent: None, has_rig: false, numbers, read: 0 });
            }
            nodes[place].take(&key.path, value);
        };
        for part in fields.parts(|name| SECTIONS.contains(&name) || CAMERA_RIGS.contains(&name)) {
            part.visit(&mut take);
        }
        nodes.sort_unstable_by_key(|node| node.id);
        // Each shared slot has a field, even if it is free. A scene takes memory for every slot up to its last.
        let most_slots = (Scene::MAX_LOCAL_NODES + count_of_fields).min(Scene::MAX_NODES);
        if nodes.last().is_some_and(|node| node.id.index() >= most_slots)
            || nodes.windows(2).any(|pair| pair[0].id.slot == pair[1].id.slot)
        {
            return Err(FORMAT.damaged("its nodes have impossible ids"));
        }
        Ok(Self { nodes, time: time.seconds() })
    }

    /// The first node, parent, transform or shake in which `scene` is not the same.
    pub fn difference(&self, scene: &Scene, step: u64) -> Option<Difference> {
        let differ = |id: NodeId, name: &str, field: &str, values: [String; 2]| {
            let node = Some(if name.is_empty() { id.to_string() } else { name.to_owned() });
            Some(Difference { step, node, field: Some(field.to_owned()), values: Some(values) })
        };
        for stored in &self.nodes {
            let Some(Transform { position, rotation, scale }) = scene.transform(stored.id) else {
                return differ(stored.id, stored.name, "id", [stored.id.to_string(), "absent".to_owned()]);
            };
            let parents = [stored.parent, scene.parent(stored.id)];
            if parents[0] != parents[1] {
                let values = parents.map(|parent| parent.map_or("none".to_owned(), |parent| parent.to_string()));
                return differ(stored.id, stored.name, "parent", values);
            }
            let shake = scene.offsets().get(stored.id.slot).copied().unwrap_or_default();
            let [position, scale, moved, turned] = [position, scale, shake.position, shake.turn].map(<[f64; 3]>::from);
            let numbers = position.into_iter().chain(rotation.to_array()).chain(scale).chain(moved).chain(turned);
            for ((path, was), is) in PATHS.into_iter().zip(stored.numbers).zip(numbers) {
                if was != is {
                    return differ(stored.id, stored.name, path, [was, is].map(|number| format!("{number:?}")));
                }
            }
        }
        let is_stored = |node: NodeId| self.nodes.binary_search_by_key(&node, |stored| stored.id).is_ok();
        let extra = scene.nodes().find(|&node| !scene.is_local(node) && !is_stored(node))?;
        differ(extra, scene.name(extra).unwrap_or_default(), "id", ["absent".to_owned(), extra.to_string()])
    }
}
