//! The shapes that everything is drawn with: their meshes, their shaders, and what those are given.

use evenstep::Matrix;
use glam::{Vec2, Vec3, vec2, vec3};

/// The numbers are the shader's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pattern {
    Plain = 0,
    Checks = 1,
    Road = 2,
    Wheel = 3,
    Confetti = 4,
    Ball = 5,
    Ghost = 6,
}

impl Pattern {
    /// Which of [`meshes`] it is painted on.
    pub fn mesh(self) -> usize {
        match self {
            Self::Wheel => 1,
            Self::Ball => 2,
            _ => 0,
        }
    }

    /// As the shader has it.
    pub fn takes_shadow(self) -> bool {
        matches!(self, Self::Checks | Self::Road)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    pub pattern: Pattern,
    pub half: [f32; 3],
    pub centre: [f32; 3],
    pub colour: [f32; 3],
}

/// A soft patch straight below a shape, which shows how high that is.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Shadow {
    /// The shape's middle, and the way that its Z axis points on the ground, as X and Z.
    pub place: [f32; 3],
    pub heading: [f32; 2],
    /// Across and along that. With no size there is no shadow.
    pub size: [f32; 2],
}

impl Shadow {
    pub fn under(matrix: Matrix, look: Look) -> Self {
        let [x, z] = [0, 2].map(|axis| Vec3::from(matrix.rows.map(|row| row[axis])));
        let size = [x.length() * look.half[0], z.length() * look.half[2]].map(|half| 1.2 * half + 0.4);
        Self { place: matrix.translation(), heading: vec2(z.x, z.z).normalize_or(Vec2::Y).into(), size }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct View {
    pub camera: [f32; 16],
    pub is_flat: bool,
    pub shadow: Shadow,
}

impl View {
    /// The size of a check, and one over the depth at which things have faded into the sky.
    pub fn check_and_fog(&self) -> [f32; 2] {
        if self.is_flat { [16.0, 0.0] } else { [2.0, 1.0 / 400.0] }
    }
}

/// Draws one look at each of some matrices.
pub type Paint<'a> = &'a mut dyn FnMut(&View, Look, &[Matrix]);

pub const VERTEX_SHADER: &str = include_str!("shape.vert");
pub const FRAGMENT_SHADER: &str = include_str!("shape.frag");
pub const SKY: [f32; 3] = [0.62, 0.78, 0.94];

/// A position and a normal.
pub type Vertex = [[f32; 3]; 2];

/// A box, a wheel and a ball, as triangles that are anticlockwise from outside.
pub fn meshes() -> [Vec<Vertex>; 3] {
    let ball = (0..=8).map(|ring| (std::f32::consts::PI * ring as f32 / 8.0).sin_cos()).map(|(sin, cos)| (-cos, sin));
    let wheel = vec![(-1.0, 0.0), (-1.0, 1.0), (1.0, 1.0), (1.0, 0.0)];
    [triangles(cube()), triangles(lathe(wheel)), triangles(lathe(ball.collect()))]
}

fn triangles(quads: impl Iterator<Item = [Vertex; 4]>) -> Vec<Vertex> {
    quads.flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|corner| quad[corner])).collect()
}

fn cube() -> impl Iterator<Item = [Vertex; 4]> {
    (0..6).map(|face| {
        let normal = Vec3::AXES[face % 3] * if face < 3 { 1.0 } else { -1.0 };
        let across = Vec3::AXES[(face + 1) % 3];
        [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
            .map(|(u, v)| [(normal + u * across + v * normal.cross(across)).into(), normal.into()])
    })
}

/// Turns an outline of `(x, radius)` about the X axis.
fn lathe(outline: Vec<(f32, f32)>) -> impl Iterator<Item = [Vertex; 4]> {
    const SIDES: usize = 16;
    (0..SIDES * (outline.len() - 1)).map(move |quad| {
        let (side, from, to) = (quad % SIDES, outline[quad / SIDES], outline[quad / SIDES + 1]);
        [(from, side), (from, side + 1), (to, side + 1), (to, side)].map(|((x, radius), side)| {
            let (sin, cos) = (std::f32::consts::TAU * side as f32 / SIDES as f32).sin_cos();
            let normal = vec3(from.1 - to.1, (to.0 - from.0) * cos, (to.0 - from.0) * sin).normalize();
            [[x, radius * cos, radius * sin], normal.into()]
        })
    })
}
