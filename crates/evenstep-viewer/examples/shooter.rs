//! A 2D game on macroquad, at only 10 steps a second. The arrows fly, and Space fires.

use evenstep::{Button, Channel, Confiner, Follow, Lens, Motion, Node, NodeId, Priority, Rate, Screen2d, Simulation};
use macroquad::prelude::*;
use std::time::Duration;

evenstep::input! {
    struct Controls {
        stick: [f64; 2],
        fire: Button,
    }
}

/// Half a sprite's width and height. As a channel, it lasts for as long as its node is drawn.
const HALF_SIZE: Channel<[f64; 2]> = Channel::vector("half_size");
const WALL: f64 = 600.0;

fn build() -> evenstep::Result<(Simulation<Controls>, [NodeId; 2])> {
    let mut sim = Simulation::<Controls>::with_input(Rate::hz(10)?, 0);
    for x in (0..=WALL as i32).step_by(40) {
        let post = sim.spawn(Node::unnamed().at([x.into(), 170.0, 0.0]))?;
        sim.set_channel(post, HALF_SIZE, [2.0, 10.0])?;
    }
    let ship = sim.spawn(Node::new("ship").with(Motion::default()))?;
    sim.set_channel(ship, HALF_SIZE, [8.0, 4.0])?;
    let camera = Node::new("camera").with(Follow::new(ship).spring(1.5)).with(Lens::orthographic(180.0));
    let camera = sim.spawn(camera.with(Confiner::rectangle([0.0, 0.0], [WALL, 180.0])))?;
    sim.teleport(ship, [40.0, 90.0, 0.0])?;

    sim.on_step(Priority::COMMANDS, move |step| {
        let (Controls { stick: [x, y], fire }, muzzle) = (step.input(), step.transform(ship).unwrap_or_default());
        if fire.was_pressed() {
            let shell =
                step.spawn(Node::unnamed().transform(muzzle).launched().with(Motion::linear([300.0, 0.0, 0.0])))?;
            step.set_channel(shell, HALF_SIZE, [2.0, 1.0])?;
        }
        step.attach(ship, Motion::linear([90.0 * x, 60.0 * y, 0.0]))
    });
    sim.on_step(Priority::SENSORS, move |step| {
        step.for_each::<Motion>(|scene, node| {
            let is_spent = node != ship && scene.transform(node).is_some_and(|shell| shell.position()[0] > WALL);
            if is_spent { scene.despawn_lingering(node) } else { Ok(()) }
        })
    });
    Ok((sim, [ship, camera]))
}

async fn play() -> evenstep::Result {
    let (mut sim, [ship, camera]) = build()?;
    while !is_key_pressed(KeyCode::Escape) {
        let is_on = |key| is_key_down(key) || is_key_pressed(key);
        let axis = |less, more| f64::from(is_on(more)) - f64::from(is_on(less));
        sim.input_mut().stick = [axis(KeyCode::Left, KeyCode::Right), axis(KeyCode::Up, KeyCode::Down)];
        sim.input_mut().fire.set(is_on(KeyCode::Space));

        let frame = sim.advance(Duration::from_secs_f32(get_frame_time()));
        frame.errors().first().cloned().map_or(Ok(()), Err)?;
        let view = frame.view_2d(camera, Screen2d::new([320.0, 180.0]).y_down().snap(1.0).following(ship))?;
        set_camera(&Camera2D { target: view.target.into(), zoom: view.zoom.into(), ..Default::default() });
        for node in frame.nodes() {
            if let (Some([x, y]), Some(half)) = (view.place(&frame, node), frame.channel(node, HALF_SIZE)) {
                let [width, height] = half.map(|half| half as f32);
                draw_rectangle(x - width, y - height, 2.0 * width, 2.0 * height, if node == ship { RED } else { GRAY });
            }
        }
        next_frame().await;
    }
    Ok(())
}

fn main() {
    let window = Conf { window_title: "shooter".into(), window_width: 1280, window_height: 720, ..Default::default() };
    macroquad::Window::from_config(window, async { play().await.unwrap_or_else(|error| eprintln!("error: {error}")) });
}
