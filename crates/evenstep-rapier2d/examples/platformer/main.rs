//! A 2D platformer on macroquad. Cross three rooms to the flag. With `--check` a bot plays it with no window, and the
//! run is proved.

mod bot;
#[path = "../../../evenstep-rapier/examples/common/check.rs"]
mod check;
mod game;
mod level;
#[path = "../../../evenstep-rapier/examples/common/shell.rs"]
mod shell;

use evenstep::{Error, Frame, NodeId, Result, Scene, Screen2d, View2d};
use game::Progress;
use level::{Kind, Prop};
use macroquad::prelude::*;
use shell::{axis, is_on};
use std::time::Duration;

fn colour(kind: Kind) -> Color {
    match kind {
        Kind::Ground => Color::new(0.33, 0.25, 0.2, 1.0),
        Kind::Ledge => BEIGE,
        Kind::Platform => LIGHTGRAY,
        Kind::Crate => ORANGE,
        Kind::Coin => YELLOW,
        Kind::Spikes => RED,
        Kind::Slime => MAGENTA,
        Kind::Flag => WHITE,
        Kind::Hero => DARKBLUE,
    }
}

fn look_through(view: View2d) {
    set_camera(&Camera2D { target: view.target.into(), zoom: view.zoom.into(), ..Camera2D::default() });
}

fn draw(scene: &Scene, frame: &Frame<'_>, [hero, camera]: [NodeId; 2]) -> Result {
    let view = frame.view_2d(camera, Screen2d::new([640.0, 360.0]).snap(0.05).following(hero))?;
    clear_background(Color::new(0.62, 0.8, 0.95, 1.0));
    for (speed, height, shade) in
        [(0.2, 6.0, Color::new(0.55, 0.68, 0.8, 1.0)), (0.5, 2.0, Color::new(0.4, 0.6, 0.5, 1.0))]
    {
        look_through(view.parallax([speed; 2]));
        for hill in -3..10_i16 {
            let (x, peak) = (f32::from(hill) * 11.0, height + f32::from(hill * 7 % 3));
            draw_triangle(vec2(x - 16.0, -12.0), vec2(x + 16.0, -12.0), vec2(x, peak), shade);
        }
    }
    look_through(view);
    for (node, prop) in scene.iter::<Prop>() {
        let (Some([x, y]), Some(pose)) = (view.place(frame, node), frame.pose(node)) else { continue };
        let centred =
            DrawRectangleParams { offset: Vec2::splat(0.5), rotation: pose.angle_2d(), color: colour(prop.kind) };
        draw_rectangle_ex(x, y, 2.0 * prop.half[0], 2.0 * prop.half[1], centred);
    }
    let Progress { level, coins, .. } = scene.resource().copied().unwrap_or_default();
    let keys = "arrows run   Space jump   E lift, throw   F5 F9 save, load";
    shell::write_lines(&format!("Level {}: reach the flag.   Coins: {coins}", level + 1), keys);
    Ok(())
}

async fn play() -> Result {
    let (mut sim, mut save) = (game::build()?, None);
    let [Some(hero), Some(camera)] = ["hero", "camera"].map(|name| sim.find(name)) else {
        return Err(Error::Unavailable("the game has no hero or no camera."));
    };
    while !is_key_pressed(KeyCode::Escape) {
        let input = sim.input_mut();
        input.run = axis(KeyCode::Left, KeyCode::Right);
        input.jump.set(is_on(KeyCode::Space));
        input.grab.set(is_on(KeyCode::E));
        shell::quick_save(&mut sim, &mut save)?;

        sim.advance(Duration::from_secs_f32(get_frame_time())).errors().first().cloned().map_or(Ok(()), Err)?;
        draw(&sim, &sim.frame(), [hero, camera])?;
        next_frame().await;
    }
    Ok(())
}

fn main() -> std::process::ExitCode {
    let goal = "the hero crosses three rooms to the flag";
    let check = check::Check { build: game::build, bot: bot::play, steps: 1300, goal, is_reached: bot::is_won };
    shell::start("platformer", || check.run(), play())
}
