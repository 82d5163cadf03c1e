//! evenstep, through the calls that a game makes.

use crate::scenes::Scene;
use crate::timing::Contender;
use evenstep::{Node, NodeId, Rate, Result, SimdLevel, Simulation};
use std::hint::black_box;
use std::time::Duration;

/// A node, with its position and rotation.
type Move = (NodeId, [f64; 3], [f64; 4]);

pub struct Ours {
    pub sim: Simulation,
    pub ids: Vec<NodeId>,
    pub moves: [Vec<Move>; 2],
    camera: Option<NodeId>,
}

impl Ours {
    pub fn new(scene: &Scene, level: SimdLevel) -> Result<Self> {
        let (mut sim, mut ids) = (Simulation::new(Rate::hz(50)?), Vec::with_capacity(scene.parents.len()));
        sim.poses_mut().set_simd_level(level);
        for ((parent, pose), scale) in scene.parents.iter().zip(&scene.poses).zip(&scene.scales) {
            let node =
                Node::unnamed().at(pose.position.to_array()).rotated(pose.rotation.to_array()).scaled(scale.to_array());
            ids.push(sim.spawn(parent.iter().fold(node, |node, &parent| node.under(ids[parent])))?);
        }
        let moves = scene.moves.each_ref().map(|poses| {
            scene
                .movers
                .iter()
                .zip(poses)
                .map(|(&node, pose)| (ids[node], pose.position.to_array(), pose.rotation.to_array()))
                .collect()
        });
        let camera = scene.camera.map(|camera| ids[camera]);
        sim.keep_origin_near(camera)?;
        Ok(Self { sim, ids, moves, camera })
    }

    /// Brings the clock to the start of a step.
    pub fn wait_for_step(&mut self) {
        let left = 1.0 - self.sim.clock().alpha().get();
        self.sim.begin_frame(Duration::from_nanos((left * 2e7).round() as u64));
        assert!(self.sim.take_due_step());
    }
}

impl Contender for Ours {
    fn step(&mut self, set: usize) {
        self.wait_for_step();
        self.sim.step_with(|step| step.write_all(self.moves[set].iter().copied()));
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
