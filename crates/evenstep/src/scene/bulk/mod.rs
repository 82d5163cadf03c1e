//! Writing many transforms at once. Poses are gathered a block at a time, and then checked and stored with SIMD.
//! Whatever is unusual is left to the single writes, so the two refuse the same things and store the same bits.

mod list;
mod store;

pub use list::NodeList;

use super::{LANES, NodeId, Scene, lanes};
use crate::error::Result;
use crate::math::{IntoRotation, IntoVector, Precision, Transform};
use fearless_simd::dispatch;
use glam::{DQuat, DVec3};
use mint::{Quaternion, Vector3};

/// What is to be written to one node.
#[derive(Clone, Copy)]
struct Pose<F> {
    position: [F; 3],
    rotation: [F; 4],
    scale: Option<[F; 3]>,
}

impl<F: Precision> Pose<F> {
    #[inline(always)]
    fn new(position: impl Into<Vector3<F>>, rotation: impl Into<Quaternion<F>>) -> Self {
        Self { position: position.into().into(), rotation: rotation.into().into(), scale: None }
    }
}

/// What is to be written to a block, by lane.
#[derive(Clone, Copy)]
struct BlockPoses<'a, F> {
    positions: &'a [[F; 3]; LANES],
    rotations: &'a [[F; 4]; LANES],
    scales: Option<&'a [[F; 3]; LANES]>,
}

/// Room in which to gather a [`BlockPoses`].
#[derive(Default)]
#[repr(C, align(64))]
struct Gathered<F> {
    rotations: [[F; 4]; LANES],
    positions: [[F; 3]; LANES],
    scales: [[F; 3]; LANES],
    has_scales: bool,
}

impl<F: Precision> Gathered<F> {
    #[inline(always)]
    fn set(&mut self, lane: usize, pose: Pose<F>) {
        self.positions[lane] = pose.position;
        self.rotations[lane] = pose.rotation;
        if let Some(scale) = pose.scale {
            self.scales[lane] = scale;
            self.has_scales = true;
        }
    }

    fn get(&self, lane: usize) -> Pose<F> {
        let scale = self.has_scales.then_some(self.scales[lane]);
        Pose { position: self.positions[lane], rotation: self.rotations[lane], scale }
    }

    #[inline(always)]
    fn poses(&self) -> BlockPoses<'_, F> {
        let scales = self.has_scales.then_some(&self.scales);
        BlockPoses { positions: &self.positions, rotations: &self.rotations, scales }
    }
}

/// Nodes of one block that have come one after another, in rising order.
#[derive(Clone, Copy)]
struct Run {
    block: usize,
    lanes: u16,
}

impl Scene {
    /// Writes local positions and rotations in bulk, as from an ECS query. It is fastest in the order of
    /// [`NodeId::index`]. A refused pose does not stop the rest, and the first refusal is returned.
    #[inline]
    pub fn write_all<P: IntoVector, R: IntoRotation>(
        &mut self,
        poses: impl IntoIterator<Item = (NodeId, P, R)>,
    ) -> Result {
        self.write_each::<f64>(
            poses.into_iter().map(|(node, position, rotation)| (node, Pose::new(position, rotation))),
        )
    }

    /// [`Scene::write_all`] for poses of `f32`.
    #[inline]
    pub fn write_all_f32<P: Into<Vector3<f32>>, R: Into<Quaternion<f32>>>(
        &mut self,
        poses: impl IntoIterator<Item = (NodeId, P, R)>,
    ) -> Result {
        self.write_each(poses.into_iter().map(|(node, position, rotation)| (node, Pose::new(position, rotation))))
    }

    /// [`Scene::write_all`] with a scale after each rotation, in either precision.
    #[inline]
    pub fn write_all_scaled<F: Precision, V: Into<Vector3<F>>, R: Into<Quaternion<F>>>(
        &mut self,
        transforms: impl IntoIterator<Item = (NodeId, V, R, V)>,
    ) -> Result {
        self.write_each(transforms.into_iter().map(|(node, position, rotation, scale)| {
            (node, Pose { scale: Some(scale.into().into()), ..Pose::new(position, rotation) })
        }))
    }

    #[inline(always)]
    fn write_each<F: Precision>(&mut self, poses: impl Iterator<Item = (NodeId, Pose<F>)>) -> Result {
        let (mut gathered, mut generations) = (Gathered::default(), [0; LANES]);
        let mut run = Run { block: 0, lanes: 0 };
        let mut outcome = Ok(());
        for (node, pose) in poses {
            let (block, lane) = (node.index() / LANES, node.index() % LANES);
            if block != run.block || run.lanes >> lane != 0 {
                self.write_run(run, &generations, &gathered, &mut outcome);
                run = Run { block, lanes: 0 };
            }
            run.lanes |= 1 << lane;
            generations[lane] = node.generation;
            gathered.set(lane, pose);
        }
        self.write_run(run, &generations, &gathered, &mut outcome);
        outcome
    }

    #[inline(never)]
    fn write_run<F: Precision>(
        &mut self,
        run: Run,
        generations: &[u32; LANES],
        gathered: &Gathered<F>,
        outcome: &mut Result,
    ) {
        // A node by itself is quicker without the transposing.
        let is_alone = run.lanes & run.lanes.wrapping_sub(1) == 0;
        let stored = match self.data.tree.blocks.get(run.block) {
            Some(_) if !is_alone => dispatch!(self.level, simd => {
                let accepted = self.data.tree.blocks[run.block].accepted(simd, generations, self.context.writer);
                self.store_block(simd, run.block, run.lanes & accepted, gathered.poses())
            }),
            _ => 0,
        };
        for lane in lanes(run.lanes & !stored) {
            let node = NodeId { slot: (run.block * LANES + lane) as u32, generation: generations[lane] };
            if let (Err(error), Ok(())) = (self.write_alone(node, gathered.get(lane)), &outcome) {
                *outcome = Err(error);
            }
        }
    }

    #[inline(always)]
    fn write_alone<F: Precision>(&mut self, node: NodeId, pose: Pose<F>) -> Result {
        let vector = |parts: [F; 3]| DVec3::from_array(parts.map(F::into));
        let (position, rotation) = (vector(pose.position), DQuat::from_array(pose.rotation.map(F::into)));
        match pose.scale {
            Some(scale) => self.set_transform(node, Transform { position, rotation, scale: vector(scale) }),
            None => self.write(node, Some(position), Some(rotation)),
        }
    }
}
