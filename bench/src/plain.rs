//! The fastest loop that we can write in ordinary glam. It visits only the movers, and normalises a lerp where a turn
//! is small. It checks nothing, and knows no jumps.

use crate::bevy_app::rows;
use crate::scenes::{Pose, Scene};
use crate::timing::Contender;
use bevy::math::{Affine3A, Quat, Vec3A, Vec4};
use std::hint::black_box;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Loop {
    /// Blends 64 nodes, and then makes their matrices. A CPU can overlap far more of that.
    Staged,
    /// One node at a time, as most would write it.
    OnePass,
}

#[derive(Clone, Copy, Default)]
struct Placed {
    position: Vec3A,
    rotation: Quat,
}

impl Placed {
    fn of(pose: &Pose) -> Self {
        Self { position: pose.position.as_vec3a(), rotation: pose.rotation.as_quat() }
    }

    /// The scale does not change, so it is not blended.
    #[inline(always)]
    fn matrix(&self, scale: Vec3A) -> Affine3A {
        let turned = Affine3A::from_quat(self.rotation).matrix3;
        Affine3A::from_cols(turned.x_axis * scale.x, turned.y_axis * scale.y, turned.z_axis * scale.z, self.position)
    }

    /// With a dot product of over 0.99, a normalised lerp is within 4e-5 of a slerp.
    #[inline(always)]
    fn blend(&self, to: &Self, t: f32) -> Self {
        let rotation = if self.rotation.dot(to.rotation) > 0.99 {
            Quat::from_vec4(Vec4::from(self.rotation).lerp(to.rotation.into(), t).normalize())
        } else {
            self.rotation.slerp(to.rotation, t)
        };
        Self { position: self.position.lerp(to.position, t), rotation }
    }
}

struct Mover {
    scale: Vec3A,
    node: u32,
    parent: Option<u32>,
}

impl Mover {
    #[inline(always)]
    fn place(&self, pose: &Placed, matrices: &mut [Affine3A]) {
        let local = pose.matrix(self.scale);
        matrices[self.node as usize] = self.parent.map_or(local, |parent| matrices[parent as usize] * local);
    }
}

pub struct Plain {
    kind: Loop,
    /// Parents come first, and the children of a mover are movers.
    movers: Vec<Mover>,
    previous: Vec<Placed>,
    current: Vec<Placed>,
    matrices: Vec<Affine3A>,
    moves: [Vec<Placed>; 2],
}

impl Plain {
    pub fn new(scene: &Scene, kind: Loop) -> Self {
        let mut matrices = Vec::<Affine3A>::new();
        for ((pose, scale), parent) in scene.poses.iter().zip(&scene.scales).zip(&scene.parents) {
            let local = Placed::of(pose).matrix(scale.as_vec3a());
            matrices.push(parent.map_or(local, |parent| matrices[parent] * local));
        }
        let mover = |&node: &usize| Mover {
            scale: scene.scales[node].as_vec3a(),
            node: node as u32,
            parent: scene.parents[node].map(|parent| parent as u32),
        };
        let moves: [Vec<_>; 2] = scene.moves.each_ref().map(|poses| poses.iter().map(Placed::of).collect());
        let (previous, current) = (moves[0].clone(), moves[0].clone());
        Self { kind, movers: scene.movers.iter().map(mover).collect(), previous, current, matrices, moves }
    }
}

impl Contender for Plain {
    fn step(&mut self, set: usize) {
        std::mem::swap(&mut self.previous, &mut self.current);
        self.current.copy_from_slice(&self.moves[set]);
    }

    fn frame(&mut self, alpha: f64) {
        let (t, matrices) = (alpha as f32, &mut self.matrices[..]);
        if self.kind == Loop::OnePass {
            for (mover, (from, to)) in self.movers.iter().zip(self.previous.iter().zip(&self.current)) {
                mover.place(&from.blend(to, t), matrices);
            }
        } else {
            const STAGE: usize = 64;
            let mut blended = [Placed::default(); STAGE];
            let ends = self.previous.chunks(STAGE).zip(self.current.chunks(STAGE));
            for (movers, (from, to)) in self.movers.chunks(STAGE).zip(ends) {
                for (blended, (from, to)) in blended.iter_mut().zip(from.iter().zip(to)) {
                    *blended = from.blend(to, t);
                }
                for (mover, blended) in movers.iter().zip(&blended) {
                    mover.place(blended, matrices);
                }
            }
        }
        black_box(matrices);
    }

    fn matrices(&mut self) -> Vec<[[f32; 4]; 3]> {
        self.matrices.iter().copied().map(rows).collect()
    }
}
