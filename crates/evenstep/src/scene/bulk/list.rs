//! Writing a list of nodes, step after step, from slices.

use super::{BlockPoses, Gathered, Pose};
use crate::error::{Result, require};
use crate::math::Precision;
use crate::scene::{AHEAD, Authority, LANES, NodeId, Scene, lanes, prefetch};
use fearless_simd::{Simd, dispatch};

/// Nodes that are written together in step after step, by [`Scene::write_slices`]. Their ids and authority are checked
/// at the first write, and again only after the scene has gained or lost a node, or changed an owner.
///
/// Any order will do, and that of [`NodeId::index`] is the fastest.
///
/// ```
/// # use evenstep::*;
/// let mut sim = Simulation::new(Rate::hz(50)?);
/// let birds = [sim.spawn(Node::unnamed())?, sim.spawn(Node::unnamed())?];
/// let mut flock = NodeList::new(birds);
///
/// let (positions, rotations) = ([[1.0_f32, 5.0, 0.0], [2.0, 6.0, 0.0]], [[0.0, 0.0, 0.0, 1.0]; 2]);
/// sim.step_with(|step| step.write_slices(&mut flock, &positions, &rotations));
/// assert_eq!(sim.transform(birds[1]), Some(Transform::at([2.0, 6.0, 0.0])));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct NodeList {
    nodes: Vec<NodeId>,
    /// The places in `nodes`, in the order of their slots.
    order: Vec<usize>,
    groups: Vec<Group>,
    /// The places whose slot another place has too. They are written one by one, in order.
    repeats: Vec<usize>,
    checked: Option<Checked>,
}

/// The listed nodes of one block.
#[derive(Clone, Copy, Debug)]
struct Group {
    block: usize,
    /// Where their places start in `order`.
    start: usize,
    lanes: u16,
    /// The lanes that the last check found to be there, and the writer's.
    accepted: u16,
    /// Their first place, if they are a whole block that is listed in order.
    whole_from: Option<usize>,
}

/// What a check holds for.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Checked {
    scene: u64,
    revision: u64,
    writer: Authority,
}

impl NodeList {
    /// Creates a list of these nodes, in this order.
    pub fn new(nodes: impl IntoIterator<Item = NodeId>) -> Self {
        let nodes: Vec<_> = nodes.into_iter().collect();
        let mut sorted: Vec<_> = (0..nodes.len()).collect();
        sorted.sort_by_key(|&place| nodes[place].slot);
        let (mut order, mut repeats) = (Vec::with_capacity(nodes.len()), Vec::new());
        for places in sorted.chunk_by(|&a, &b| nodes[a].slot == nodes[b].slot) {
            if places.len() == 1 { &mut order } else { &mut repeats }.extend(places);
        }

        let (mut groups, mut start) = (Vec::new(), 0);
        let block_of = |place: usize| nodes[place].index() / LANES;
        for places in order.chunk_by(|&a, &b| block_of(a) == block_of(b)) {
            let lanes = places.iter().map(|&place| 1 << (nodes[place].index() % LANES)).sum();
            let is_whole = places.iter().copied().eq(places[0]..places[0] + LANES);
            let whole_from = is_whole.then_some(places[0]);
            groups.push(Group { block: block_of(places[0]), start, lanes, accepted: 0, whole_from });
            start += places.len();
        }
        Self { nodes, order, groups, repeats, checked: None }
    }

    /// The nodes, in the order in which they were given.
    pub fn nodes(&self) -> &[NodeId] {
        &self.nodes
    }

    #[inline(always)]
    fn check<S: Simd>(&mut self, simd: S, scene: &Scene) {
        let (tree, writer) = (&scene.data.tree, scene.context.writer);
        let now = Checked { scene: scene.token, revision: tree.revision(), writer };
        if self.checked.replace(now) == Some(now) {
            return;
        }
        for group in &mut self.groups {
            let mut generations = [0; LANES];
            for (lane, &place) in lanes(group.lanes).zip(&self.order[group.start..]) {
                generations[lane] = self.nodes[place].generation;
            }
            group.accepted = match tree.blocks.get(group.block) {
                Some(block) => group.lanes & block.accepted(simd, &generations, writer),
                None => 0,
            };
        }
    }
}

/// What is to be written, by place in the list.
#[derive(Clone, Copy)]
struct Slices<'a, F> {
    positions: &'a [[F; 3]],
    rotations: &'a [[F; 4]],
    scales: Option<&'a [[F; 3]]>,
}

impl<'a, F: Precision> Slices<'a, F> {
    #[inline(always)]
    fn get(&self, place: usize) -> Pose<F> {
        let scale = self.scales.map(|scales| scales[place]);
        Pose { position: self.positions[place], rotation: self.rotations[place], scale }
    }

    #[inline(always)]
    fn prefetch(&self, place: usize) {
        prefetch(self.positions.get(place), size_of::<[[F; 3]; LANES]>());
        prefetch(self.rotations.get(place), size_of::<[[F; 4]; LANES]>());
    }

    #[inline(always)]
    fn block_from(&self, place: usize) -> Option<BlockPoses<'a, F>> {
        let (positions, rotations) = (self.positions[place..].first_chunk()?, self.rotations[place..].first_chunk()?);
        Some(BlockPoses { positions, rotations, scales: self.scales.and_then(|scales| scales[place..].first_chunk()) })
    }
}

impl Scene {
    /// Writes the local position and rotation of each listed node, in either precision. This is the fastest way to
    /// write many. It refuses what [`Scene::write_all`] does, and slices that are not as long as the list.
    pub fn write_slices<F: Precision>(
        &mut self,
        nodes: &mut NodeList,
        positions: &[[F; 3]],
        rotations: &[[F; 4]],
    ) -> Result {
        self.write_listed(nodes, Slices { positions, rotations, scales: None })
    }

    /// [`Scene::write_slices`], with scales too.
    pub fn write_slices_scaled<F: Precision>(
        &mut self,
        nodes: &mut NodeList,
        positions: &[[F; 3]],
        rotations: &[[F; 4]],
        scales: &[[F; 3]],
    ) -> Result {
        self.write_listed(nodes, Slices { positions, rotations, scales: Some(scales) })
    }

    fn write_listed<F: Precision>(&mut self, list: &mut NodeList, slices: Slices<'_, F>) -> Result {
        let (count, expected) = (list.nodes.len(), "as many as the listed nodes");
        require(slices.positions.len() == count, "the positions", expected)?;
        require(slices.rotations.len() == count, "the rotations", expected)?;
        require(slices.scales.is_none_or(|scales| scales.len() == count), "the scales", expected)?;

        let mut left = Vec::new();
        dispatch!(self.level, simd => self.store_groups(simd, list, slices, &mut left));
        left.extend(&list.repeats);
        left.sort_unstable();
        left.into_iter().map(|place| self.write_alone(list.nodes[place], slices.get(place))).fold(Ok(()), Result::and)
    }

    /// Adds the places that it does not store to `left`.
    #[inline(always)]
    fn store_groups<S: Simd, F: Precision>(
        &mut self,
        simd: S,
        list: &mut NodeList,
        slices: Slices<'_, F>,
        left: &mut Vec<usize>,
    ) {
        list.check(simd, self);
        let mut gathered = Gathered::default();
        for group in &list.groups {
            let places = || lanes(group.lanes).zip(&list.order[group.start..]);
            let poses = match group.whole_from.and_then(|place| slices.block_from(place)) {
                Some(poses) => {
                    slices.prefetch(group.start + 2 * AHEAD * LANES);
                    poses
                }
                None => {
                    for (lane, &place) in places() {
                        gathered.set(lane, slices.get(place));
                    }
                    gathered.poses()
                }
            };
            let stored =
                if group.accepted == 0 { 0 } else { self.store_block(simd, group.block, group.accepted, poses) };
            if stored != group.lanes {
                left.extend(places().filter(|&(lane, _)| stored >> lane & 1 == 0).map(|(_, place)| place));
            }
        }
    }
}
