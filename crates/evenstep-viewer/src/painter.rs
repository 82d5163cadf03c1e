//! Lit shapes, drawn by instancing from evenstep's matrices as they are.

use crate::Outcome;
use evenstep::Matrix;
use evenstep_show::shapes::{self, Look, Paint, SKY, Shadow, Vertex, View};
use macroquad::miniquad::*;

#[repr(C)]
struct Uniforms {
    camera: [f32; 16],
    half: [f32; 3],
    centre: [f32; 3],
    colour: [f32; 3],
    sky: [f32; 3],
    pattern: f32,
    check: f32,
    fog: f32,
    shadow: Shadow,
}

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

fn mesh(context: &mut dyn RenderingBackend, vertices: &[Vertex]) -> Mesh {
    let indices: Vec<_> = (0..vertices.len() as u16).collect();
    Mesh {
        vertices: context.new_buffer(BufferType::VertexBuffer, BufferUsage::Immutable, BufferSource::slice(vertices)),
        indices: context.new_buffer(BufferType::IndexBuffer, BufferUsage::Immutable, BufferSource::slice(&indices)),
        count: indices.len() as i32,
    }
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
            let source = ShaderSource::Glsl { vertex: shapes::VERTEX_SHADER, fragment: shapes::FRAGMENT_SHADER };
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
            Ok(Self {
                pipeline: context.new_pipeline(&layouts, &attributes, shader, settings),
                meshes: shapes::meshes().map(|vertices| mesh(context, &vertices)),
                instances: context.new_buffer(
                    BufferType::VertexBuffer,
                    BufferUsage::Stream,
                    BufferSource::empty::<Matrix>(Self::BATCH),
                ),
            })
        })
    }

    /// Runs `paint` for the part of the window that is `[left, width, height]` in pixels.
    pub fn view(&self, [left, width, height]: [i32; 3], paint: impl FnOnce(Paint<'_>)) {
        with_context(|context| {
            context.begin_default_pass(PassAction::Clear { color: None, depth: Some(1.0), stencil: None });
            context.apply_pipeline(&self.pipeline);
            context.apply_viewport(left, 0, width, height);
            paint(&mut |view, look, matrices| self.paint(context, view, look, matrices));
            context.end_render_pass();
        });
    }

    fn paint(
        &self,
        context: &mut dyn RenderingBackend,
        view: &View,
        Look { pattern, half, centre, colour }: Look,
        matrices: &[Matrix],
    ) {
        let mesh = &self.meshes[pattern.mesh()];
        let [check, fog] = view.check_and_fog();
        let uniforms = Uniforms {
            camera: view.camera,
            half,
            centre,
            colour,
            sky: SKY,
            pattern: pattern as u8 as f32,
            check,
            fog,
            shadow: view.shadow,
        };
        for batch in matrices.chunks(Self::BATCH) {
            context.buffer_update(self.instances, BufferSource::slice(batch));
            context.apply_bindings_from_slice(&[mesh.vertices, self.instances], mesh.indices, &[]);
            context.apply_uniforms(UniformsSource::table(&uniforms));
            context.draw(0, mesh.count, batch.len() as i32);
        }
    }
}
