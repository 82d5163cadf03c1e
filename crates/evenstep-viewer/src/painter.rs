//! Lit shapes, drawn by instancing from evenstep's matrices as they are.

use crate::Outcome;
use evenstep::Matrix;
use macroquad::math::{Mat4, Vec2, Vec3, vec2, vec3};
use macroquad::miniquad::*;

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
    place: [f32; 3],
    heading: [f32; 2],
    /// Across and along that. With no size there is no shadow.
    size: [f32; 2],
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
    pub camera: Mat4,
    pub is_flat: bool,
    pub shadow: Shadow,
}

pub const SKY: [f32; 3] = [0.62, 0.78, 0.94];

#[repr(C)]
struct Uniforms {
    camera: [f32; 16],
    half: [f32; 3],
    centre: [f32; 3],
    colour: [f32; 3],
    sky: [f32; 3],
    pattern: f32,
    /// The size of a check, and one over the depth at which things have faded into the sky.
    check: f32,
    fog: f32,
    shadow: Shadow,
}

/// A position and a normal.
type Vertex = [[f32; 3]; 2];

struct Mesh {
    vertices: BufferId,
    indices: BufferId,
    count: i32,
}

pub struct Painter {
    pipeline: Pipeline,
    /// A box, a wheel and a ball.
    meshes: [Mesh; 3],
    instances: BufferId,
}

/// Runs `work` on the graphics context, after what macroquad has queued.
#[allow(
    unsafe_code,
    reason = "macroquad has no safe way to draw instances, and the borrow ends before it is used again"
)]
fn with_context<R>(work: impl FnOnce(&mut dyn RenderingBackend) -> R) -> R {
    let mut internal = unsafe { macroquad::window::get_internal_gl() };
    internal.flush();
    work(internal.quad_context)
}

/// From quads, each anticlockwise from outside.
fn mesh(context: &mut dyn RenderingBackend, quads: impl Iterator<Item = [Vertex; 4]>) -> Mesh {
    let vertices: Vec<_> = quads.flatten().collect();
    let indices: Vec<_> = (0..vertices.len() as u16)
        .step_by(4)
        .flat_map(|first| [0, 1, 2, 0, 2, 3].map(|corner| first + corner))
        .collect();
    Mesh {
        vertices: context.new_buffer(BufferType::VertexBuffer, BufferUsage::Immutable, BufferSource::slice(&vertices)),
        indices: context.new_buffer(BufferType::IndexBuffer, BufferUsage::Immutable, BufferSource::slice(&indices)),
        count: indices.len() as i32,
    }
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

impl Painter {
    /// The instance buffer holds this many matrices, and more are drawn in turns.
    const BATCH: usize = 32_768;

    pub fn new() -> Outcome<Self> {
        with_context(|context| {
            use {UniformType as U, VertexFormat as V};
            let vectors = ["half_size", "centre", "colour", "sky"].map(|name| (name, U::Float3));
            let all = [("camera", U::Mat4)]
                .into_iter()
                .chain(vectors)
                .chain(["pattern", "check", "fog"].map(|name| (name, U::Float1)))
                .chain([("shadow_place", U::Float3), ("shadow_heading", U::Float2), ("shadow_size", U::Float2)]);
            let uniforms =
                UniformBlockLayout { uniforms: all.map(|(name, kind)| UniformDesc::new(name, kind)).collect() };
            let source =
                ShaderSource::Glsl { vertex: include_str!("shape.vert"), fragment: include_str!("shape.frag") };
            let shader = context.new_shader(source, ShaderMeta { uniforms, images: Vec::new() })?;
            let layouts =
                [BufferLayout::default(), BufferLayout { step_func: VertexStep::PerInstance, ..Default::default() }];
            let attributes = [
                ("position", V::Float3, 0),
                ("normal", V::Float3, 0),
                ("row_x", V::Float4, 1),
                ("row_y", V::Float4, 1),
                ("row_z", V::Float4, 1),
            ];
            let attributes =
                attributes.map(|(name, format, buffer)| VertexAttribute::with_buffer(name, format, buffer));
            let settings = PipelineParams {
                cull_face: CullFace::Back,
                depth_test: Comparison::LessOrEqual,
                depth_write: true,
                ..Default::default()
            };
            let ball =
                (0..=8).map(|ring| (std::f32::consts::PI * ring as f32 / 8.0).sin_cos()).map(|(sin, cos)| (-cos, sin));
            let wheel = vec![(-1.0, 0.0), (-1.0, 1.0), (1.0, 1.0), (1.0, 0.0)];
            Ok(Self {
                pipeline: context.new_pipeline(&layouts, &attributes, shader, settings),
                meshes: [mesh(context, cube()), mesh(context, lathe(wheel)), mesh(context, lathe(ball.collect()))],
                instances: context.new_buffer(
                    BufferType::VertexBuffer,
                    BufferUsage::Stream,
                    BufferSource::empty::<Matrix>(Self::BATCH),
                ),
            })
        })
    }

    /// Runs `paint` for the part of the window that is `[left, width, height]` in pixels.
    pub fn view(
        &self,
        [left, width, height]: [i32; 3],
        view: View,
        paint: impl FnOnce(&mut dyn FnMut(Look, &[Matrix])),
    ) {
        with_context(|context| {
            context.begin_default_pass(PassAction::Clear { color: None, depth: Some(1.0), stencil: None });
            context.apply_pipeline(&self.pipeline);
            context.apply_viewport(left, 0, width, height);
            paint(&mut |look, matrices| self.paint(context, view, look, matrices));
            context.end_render_pass();
        });
    }

    fn paint(
        &self,
        context: &mut dyn RenderingBackend,
        View { camera, is_flat, shadow }: View,
        Look { pattern, half, centre, colour }: Look,
        matrices: &[Matrix],
    ) {
        let mesh = &self.meshes[usize::from(pattern == Pattern::Wheel) + 2 * usize::from(pattern == Pattern::Ball)];
        let (check, fog) = if is_flat { (16.0, 0.0) } else { (2.0, 1.0 / 400.0) };
        let uniforms = Uniforms {
            camera: camera.to_cols_array(),
            half,
            centre,
            colour,
            sky: SKY,
            pattern: pattern as u8 as f32,
            check,
            fog,
            shadow,
        };
        for batch in matrices.chunks(Self::BATCH) {
            context.buffer_update(self.instances, BufferSource::slice(batch));
            context.apply_bindings_from_slice(&[mesh.vertices, self.instances], mesh.indices, &[]);
            context.apply_uniforms(UniformsSource::table(&uniforms));
            context.draw(0, mesh.count, batch.len() as i32);
        }
    }
}
