//! The scenes that every contender plays.

use bevy::math::{DQuat, DVec3};
use evenstep::Random;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Kind {
    /// All roots.
    Flat,
    /// Groups of a root, 3 children and 12 grandchildren.
    Tree,
    /// Random trees of 1 to 31 nodes.
    Ragged,
    /// Ragged, with 1% of the trees and a camera moving.
    Sparse,
    /// One chain.
    #[value(skip)]
    Chain,
}

#[derive(Clone, Copy, Debug)]
pub struct Pose {
    pub position: DVec3,
    pub rotation: DQuat,
}

pub struct Scene {
    /// Parents come before their children.
    pub parents: Vec<Option<usize>>,
    pub poses: Vec<Pose>,
    pub scales: Vec<DVec3>,
    pub movers: Vec<usize>,
    /// The movers go back and forth between these, which are a step apart.
    pub moves: [Vec<Pose>; 2],
    pub camera: Option<usize>,
}

fn direction(random: &mut Random) -> DVec3 {
    DVec3::from_array([(); 3].map(|()| random.between(-1.0..1.0)))
}

fn turn(random: &mut Random, angles: std::ops::Range<f64>) -> DQuat {
    DQuat::from_axis_angle(direction(random).normalize(), random.between(angles))
}

fn ragged(nodes: usize, random: &mut Random) -> Vec<Option<usize>> {
    let (mut path, mut left) = (Vec::new(), 0);
    let parent_of = |node| {
        if left == 0 {
            (path, left) = (Vec::new(), 1 + random.below(31));
        } else {
            path.truncate(path.len() - random.below(path.len().min(4)));
        }
        left -= 1;
        path.push(node);
        path.iter().rev().nth(1).copied()
    };
    (0..nodes).map(parent_of).collect()
}

impl Scene {
    pub fn new(kind: Kind, nodes: usize) -> Self {
        let random = &mut Random::new(1);
        let in_group = |node: usize| match node % 16 {
            0 => None,
            1 | 6 | 11 => Some(node - node % 16),
            place => Some(node - (place - 1) % 5),
        };
        let mut parents: Vec<_> = match kind {
            Kind::Flat => vec![None; nodes],
            Kind::Tree => (0..nodes).map(in_group).collect(),
            Kind::Ragged | Kind::Sparse => ragged(nodes, random),
            Kind::Chain => (0..nodes).map(|node| node.checked_sub(1)).collect(),
        };
        let (camera, mut movers) = ((kind == Kind::Sparse).then_some(nodes - 1), Vec::from_iter(0..nodes));
        if let Some(camera) = camera {
            parents[camera] = None;
            let mut roots: Vec<_> = (0..camera).filter(|&node| parents[node].is_none()).collect();
            let chosen: Vec<_> =
                (0..roots.len().div_ceil(100)).map(|_| roots.swap_remove(random.below(roots.len()))).collect();
            let mut moving = false;
            movers.retain(|node| {
                moving = if parents[*node].is_none() { *node == camera || chosen.contains(node) } else { moving };
                moving
            });
        }
        let pose = |parent: &Option<usize>| Pose {
            position: direction(random) * if parent.is_some() { 2.0 } else { 100.0 },
            rotation: turn(random, 0.0..std::f64::consts::TAU),
        };
        let poses: Vec<_> = parents.iter().map(pose).collect();
        // Uneven scales would overflow down a long chain.
        let scales =
            (0..nodes).map(|_| 1.0 + direction(random) * if kind == Kind::Chain { 0.0 } else { 0.2 }).collect();
        let start: Vec<_> = movers.iter().map(|&node| poses[node]).collect();
        let moved = |pose: &Pose| Pose {
            position: pose.position + direction(random) * 0.1,
            rotation: (turn(random, 0.01..0.12) * pose.rotation).normalize(),
        };
        let end = start.iter().map(moved).collect();
        Self { parents, poses, scales, movers, moves: [start, end], camera }
    }
}
