//! What a frame shows, kept so that it can be compared with another.

use crate::cast::HEAT;
use crate::{Outcome, ensure};
use evenstep::*;
use evenstep_rapier::rapier::prelude::{Pose, Rotation, Vector};
use std::collections::BTreeMap;

/// The laws' tolerance, in metres and radians.
pub const CLOSE: f64 = 1e-6;

#[derive(Clone, Debug)]
pub struct Drawn {
    pub pose: Pose,
    pub scale: Vector,
    pub heat: Option<f64>,
    pub fov: Option<f64>,
    pub is_cut: bool,
}

impl Drawn {
    pub fn gap_in_pose(&self, other: &Self) -> f64 {
        let turn = (self.pose.rotation * other.pose.rotation.inverse()).xyz().length() * 2.0;
        let gaps = [self.pose.translation.distance(other.pose.translation), turn, self.scale.distance(other.scale)];
        gaps.into_iter().sum()
    }

    /// How far apart the lenses and channels are that both have.
    pub fn gap_in_values(&self, other: &Self) -> f64 {
        let gap = |a: Option<f64>, b: Option<f64>| a.zip(b).map_or(0.0, |(a, b)| (a - b).abs());
        gap(self.heat, other.heat) + gap(self.fov, other.fov)
    }
}

/// Whether two matrices are the same, but for rounding in single precision.
pub fn is_near(a: &Matrix, b: &Matrix) -> bool {
    let slack = 1e-4 * a.translation().iter().fold(1.0, |most, x| x.abs().max(most));
    a.to_columns().as_flattened().iter().zip(b.to_columns().as_flattened()).all(|(a, b)| (a - b).abs() < slack)
}

pub fn pose_of(position: [f64; 3], rotation: [f64; 4]) -> Pose {
    Pose::from_parts(Vector::from_array(position), Rotation::from_array(rotation))
}

#[derive(Clone, Debug)]
pub struct Picture(pub BTreeMap<NodeId, Drawn>);

impl Picture {
    pub fn of(frame: &Frame<'_>) -> Self {
        let drawn = |node| {
            let pose = frame.pose(node).unwrap();
            Drawn {
                pose: pose_of(pose.position(), pose.rotation()),
                scale: Vector::from_array(pose.scale()),
                heat: frame.channel(node, HEAT),
                fov: frame.lens(node).map(|lens| lens.fov()),
                is_cut: frame.is_cut(node),
            }
        };
        Self(frame.nodes().map(|node| (node, drawn(node))).collect())
    }

    pub fn only(mut self, is_kept: impl Fn(NodeId) -> bool) -> Self {
        self.0.retain(|&node, _| is_kept(node));
        self
    }

    /// The same nodes, with the same poses, values and cuts.
    pub fn must_match(&self, other: &Self, when: &str) -> Outcome {
        self.must_be_within(CLOSE, other, when)
    }

    pub fn must_be_within(&self, tolerance: f64, other: &Self, when: &str) -> Outcome {
        // A local node that is spawned in a rerun is thrown away, but its id is never given again.
        let [own, others] = [self, other].map(|picture| picture.0.keys().map(|node| node.index()));
        ensure!(own.eq(others), "{when}: {:?} are drawn, and {:?}", self.0.keys(), other.0.keys());
        for ((node, a), b) in self.0.iter().zip(other.0.values()) {
            let has_same =
                (a.is_cut, a.heat.is_some(), a.fov.is_some()) == (b.is_cut, b.heat.is_some(), b.fov.is_some());
            let gap = a.gap_in_pose(b) + a.gap_in_values(b);
            ensure!(has_same && gap < tolerance, "{when}: {node} is {gap:e} apart:\n{a:?} and\n{b:?}");
        }
        Ok(())
    }
}
