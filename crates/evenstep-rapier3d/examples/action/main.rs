//! A third-person game on macroquad. Ride the lift to the crate, and throw it through the force field onto the switch.
//! With `--check` a bot plays it with no window, and the run is proved.

mod bot;
#[path = "../../../evenstep-rapier/examples/common/check.rs"]
mod check;
mod game;
mod level;
#[path = "../../../evenstep-rapier/examples/common/shell.rs"]
mod shell;

use evenstep::{ClipSpace, DepthRange, Error, Frame, Matrix, NodeId, Result, Scene};
use game::Progress;
use level::{FLAG_JOINTS, FLAG_SPAN, Kind, Prop};
use macroquad::prelude::*;
use shell::{axis, is_on};
use std::time::Duration;

const KEYS: &str = "WASD walk  Space jump  mouse or arrows look  Shift aim  F or click fire  Q lock on  E lift, throw  F5 F9 save, load";

/// A camera for macroquad that is just a matrix.
struct Eye(Mat4);

impl Camera for Eye {
    fn matrix(&self) -> Mat4 {
        self.0
    }

    fn depth_enabled(&self) -> bool {
        true
    }

    fn render_pass(&self) -> Option<RenderPass> {
        None
    }

    fn viewport(&self) -> Option<(i32, i32, i32, i32)> {
        None
    }
}

fn colour(kind: Kind, is_won: bool) -> Color {
    match kind {
        Kind::Floor => Color::new(0.36, 0.42, 0.38, 1.0),
        Kind::Wall => LIGHTGRAY,
        Kind::Platform => GOLD,
        Kind::Field => Color::new(0.3, 0.8, 1.0, 0.15),
        Kind::Switch if is_won => GREEN,
        Kind::Switch => RED,
        Kind::Crate => ORANGE,
        Kind::Drone => MAGENTA,
        Kind::Hero => BLUE,
    }
}

/// Draws four corners, each through its own matrix, shaded by the way that they face.
fn draw_quad(corners: [(Matrix, Vec3); 4], colour: Color) {
    let corners = corners.map(|(matrix, corner)| Vec3::from(matrix.transform_point(corner.into())));
    let normal = (corners[1] - corners[0]).cross(corners[3] - corners[0]).normalize_or_zero();
    let light = 0.55 + 0.45 * normal.dot(vec3(0.2, 0.85, 0.48)).abs();
    let shaded = Color { r: colour.r * light, g: colour.g * light, b: colour.b * light, ..colour };
    let vertices = corners.map(|corner| Vertex::new2(corner, Vec2::ZERO, shaded)).to_vec();
    draw_mesh(&Mesh { vertices, indices: vec![0, 1, 2, 0, 2, 3], texture: None });
}

fn draw_box(matrix: Matrix, half: Vec3, colour: Color) {
    for [out, across, along] in [[Vec3::X, Vec3::Y, Vec3::Z], [Vec3::Y, Vec3::Z, Vec3::X], [Vec3::Z, Vec3::X, Vec3::Y]]
    {
        for out in [out, -out] {
            let corners = [-across - along, across - along, across + along, along - across];
            draw_quad(corners.map(|corner| (matrix, (out + corner) * half)), colour);
        }
    }
}

/// A skinned strip, with a pair of vertices on each joint.
fn draw_flag(scene: &Scene, frame: &Frame<'_>) -> Result {
    let along = |joint: usize| vec3(FLAG_SPAN as f32 * joint as f32, 0.0, 0.0);
    let inverse_binds: [Matrix; FLAG_JOINTS] =
        std::array::from_fn(|joint| Matrix::from_columns(Mat4::from_translation(-along(joint)).to_cols_array_2d()));
    let mut skin = [Matrix::IDENTITY; FLAG_JOINTS];
    frame.write_joint_matrices(None, &level::flag_joints(scene), &inverse_binds, &mut skin)?;
    for joint in 1..FLAG_JOINTS {
        let corners = [(joint - 1, 0.0), (joint, 0.0), (joint, -1.0), (joint - 1, -1.0)];
        draw_quad(corners.map(|(joint, y)| (skin[joint], along(joint) + Vec3::Y * y)), WHITE);
    }
    let down = Matrix::from_columns(Mat4::from_translation(Vec3::Y * -1.5).to_cols_array_2d());
    draw_box(skin[0] * down, vec3(0.05, 1.5, 0.05), BROWN);
    Ok(())
}

fn draw(scene: &Scene, frame: &Frame<'_>, camera: NodeId, aspect: f64) -> Result {
    let clip = ClipSpace::new(DepthRange::MinusOneToOne).infinite();
    let projection = frame.lens(camera).unwrap_or_default().projection_to(aspect, clip)?;
    let view = frame.view(camera).ok_or(Error::StaleNode(camera))?.to_columns();
    clear_background(Color::new(0.5, 0.68, 0.88, 1.0));
    set_camera(&Eye(Mat4::from_cols_array_2d(&projection) * Mat4::from_cols_array_2d(&view)));
    draw_flag(scene, frame)?;
    let Progress { level, is_won } = scene.resource().copied().unwrap_or_default();
    let mut props: Vec<_> = scene.iter::<Prop>().collect();
    // What can be seen through is drawn last.
    props.sort_by_key(|(_, prop)| prop.kind == Kind::Field);
    for (node, prop) in props {
        draw_box(frame.matrix(node).unwrap_or_default(), prop.half.into(), colour(prop.kind, is_won));
    }
    let task = if is_won { "Done! Press Enter for the next." } else { "Throw the crate onto the red switch." };
    shell::write_lines(&format!("Level {}: {task}", level + 1), KEYS);
    draw_circle_lines(screen_width() / 2.0, screen_height() / 2.0, 5.0, 2.0, WHITE);
    Ok(())
}

async fn play() -> Result {
    let (mut sim, mut save) = (game::build()?, None);
    let camera = sim.find("camera").ok_or(Error::Unavailable("the game has no camera."))?;
    set_cursor_grab(true);
    show_mouse(false);
    while !is_key_pressed(KeyCode::Escape) {
        let input = sim.input_mut();
        input.stick = [axis(KeyCode::A, KeyCode::D), axis(KeyCode::S, KeyCode::W)];
        input.is_aiming = is_on(KeyCode::LeftShift) || is_mouse_button_down(MouseButton::Right);
        input.fire.set(is_on(KeyCode::F) || is_mouse_button_pressed(MouseButton::Left));
        input.jump.set(is_on(KeyCode::Space));
        input.grab.set(is_on(KeyCode::E));
        input.lock.set(is_on(KeyCode::Q));
        input.next.set(is_on(KeyCode::Enter));
        let arrows = vec2(axis(KeyCode::Right, KeyCode::Left), axis(KeyCode::Down, KeyCode::Up));
        let turn = mouse_delta_position() * vec2(1.6, 0.9) + arrows * 1.5 * get_frame_time();
        sim.look(camera, turn.x, turn.y)?;
        shell::quick_save(&mut sim, &mut save)?;

        sim.advance(Duration::from_secs_f32(get_frame_time())).errors().first().cloned().map_or(Ok(()), Err)?;
        let aspect = f64::from(screen_width().max(1.0) / screen_height().max(1.0));
        draw(&sim, &sim.frame(), camera, aspect)?;
        sim.input_mut().sight = sim.frame().ray(camera, [0.0, 0.0], aspect)?;
        next_frame().await;
    }
    Ok(())
}

fn main() -> std::process::ExitCode {
    let goal = "the crate lands on the switch";
    let check = check::Check { build: game::build, bot: bot::play, steps: 650, goal, is_reached: bot::is_won };
    shell::start("action", || check.run(), play())
}
