//! evenstep, through the calls that a game makes.

use crate::scenes::{Pose, Scene};
use crate::timing::Contender;
use evenstep::{Node, NodeId, NodeList, Rate, Result, SimdLevel, Simulation};
use std::hint::black_box;
use std::time::Duration;

/// How the movers' poses are handed over.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Writes {
    /// `write_slices`, from `f32`.
    Slices,
    /// `write_slices_scaled`, from `f32`.
    ScaledSlices,
    /// `write_all`, from `f64`.
    All,
    /// `write_all`, from `f32` that has been widened, so that every rotation must be normalised.
    AllWidened,
    /// `write_all_f32`.
    AllF32,
}

/// One set of the movers' poses, in the form that [`Writes`] needs.
#[derive(Default)]
pub struct Moves {
    positions: Vec<[f32; 3]>,
    rotations: Vec<[f32; 4]>,
    /// A node, with its position and rotation.
    pub rows: Vec<(NodeId, [f64; 3], [f64; 4])>,
    narrow_rows: Vec<(NodeId, [f32; 3], [f32; 4])>,
}

impl Moves {
    fn new(movers: &NodeList, poses: &[Pose], writes: Writes) -> Self {
        let mut moves = Self::default();
        for (&node, pose) in movers.nodes().iter().zip(poses) {
            let (position, rotation) = (pose.position.as_vec3().to_array(), pose.rotation.as_quat().to_array());
            match writes {
                Writes::Slices | Writes::ScaledSlices => {
                    moves.positions.push(position);
                    moves.rotations.push(rotation);
                }
                Writes::All => moves.rows.push((node, pose.position.to_array(), pose.rotation.to_array())),
                Writes::AllWidened | Writes::AllF32 => moves.narrow_rows.push((node, position, rotation)),
            }
        }
        moves
    }
}

pub struct Ours {
    pub sim: Simulation,
    pub ids: Vec<NodeId>,
    pub moves: [Moves; 2],
    movers: NodeList,
    scales: Vec<[f32; 3]>,
    writes: Writes,
    camera: Option<NodeId>,
}

impl Ours {
    pub fn new(scene: &Scene, level: SimdLevel, writes: Writes) -> Result<Self> {
        let (mut sim, mut ids) = (Simulation::new(Rate::hz(50)?), Vec::with_capacity(scene.parents.len()));
        sim.poses_mut().set_simd_level(level);
        for ((parent, pose), scale) in scene.parents.iter().zip(&scene.poses).zip(&scene.scales) {
            let node =
                Node::unnamed().at(pose.position.to_array()).rotated(pose.rotation.to_array()).scaled(scale.to_array());
            ids.push(sim.spawn(parent.iter().fold(node, |node, &parent| node.under(ids[parent])))?);
        }
        let movers = NodeList::new(scene.movers.iter().map(|&node| ids[node]));
        let moves = scene.moves.each_ref().map(|poses| Moves::new(&movers, poses, writes));
        let scales = scene.movers.iter().map(|&node| scene.scales[node].as_vec3().to_array()).collect();
        let camera = scene.camera.map(|camera| ids[camera]);
        sim.keep_origin_near(camera)?;
        Ok(Self { sim, ids, moves, movers, scales, writes, camera })
    }

    /// Writes a set of poses in the step that has been begun, and ends it.
    pub fn finish_step(&mut self, set: usize) {
        let Moves { positions, rotations, rows, narrow_rows } = &self.moves[set];
        let widened = |&(node, position, rotation): &(NodeId, [f32; 3], [f32; 4])| {
            (node, position.map(f64::from), rotation.map(f64::from))
        };
        let step = &mut self.sim;
        let written = match self.writes {
            Writes::Slices => step.write_slices(&mut self.movers, positions, rotations),
            Writes::ScaledSlices => step.write_slices_scaled(&mut self.movers, positions, rotations, &self.scales),
            Writes::All => step.write_all(rows.iter().copied()),
            Writes::AllWidened => step.write_all(narrow_rows.iter().map(widened)),
            Writes::AllF32 => step.write_all_f32(narrow_rows.iter().copied()),
        };
        written.and(step.end_step()).expect("the poses are sound");
    }

    /// Brings the clock to the start of a step, and begins it.
    pub fn begin_step(&mut self) {
        let left = 1.0 - self.sim.clock().alpha().get();
        self.sim.begin_frame(Duration::from_nanos((left * 2e7).round() as u64));
        assert!(self.sim.take_due_step());
        self.sim.begin_step().expect("no step is open");
    }
}

impl Contender for Ours {
    fn step(&mut self, set: usize) {
        self.begin_step();
        self.finish_step(set);
    }

    fn frame(&mut self, alpha: f64) {
        let ahead = alpha - self.sim.clock().alpha().get();
        let frame = self.sim.advance(Duration::from_nanos((ahead * 2e7 + 0.5) as u64));
        assert!(frame.errors().is_empty());
        black_box((frame.matrices(), self.camera.map(|camera| frame.view(camera))));
    }

    fn matrices(&mut self) -> Vec<[[f32; 4]; 3]> {
        let frame = self.sim.draw();
        self.ids.iter().filter_map(|&node| Some(frame.matrix(node)?.rows)).collect()
    }
}
