//! The game that the manual's tutorial builds. The arrows move, and Space shows it with no interpolation.

use evenstep::{Follow, Lens, Motion, Node, NodeId, Priority, Rate, Resource, Screen2d, Shake, Simulation, Step};
use macroquad::prelude::*;
use std::time::Duration;

evenstep::input! {
    struct Controls {
        stick: [f64; 2],
    }
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Score(u32);

impl Resource for Score {
    const NAME: &'static str = "score";
}

fn build() -> evenstep::Result<Simulation<Controls>> {
    let mut sim = Simulation::<Controls>::with_input(Rate::hz(10)?, 0);
    sim.insert_resource(Score(0))?;
    let hero = sim.spawn(Node::new("hero").with(Motion::default()))?;
    let coin = sim.spawn(Node::new("coin").at_2d([5.0, 0.0]))?;
    let camera = Node::new("camera").with(Follow::new(hero).spring(0.5)).with(Lens::orthographic(24.0));
    let camera = sim.spawn(camera.with(Shake::new([0.5, 0.5, 0.0]).with_trauma(0.0).decay(2.0)))?;

    sim.on_step(Priority::COMMANDS, move |step| {
        let [x, y] = step.input().stick;
        step.update(hero, |motion: Motion| motion.with_velocity([8.0 * x, 8.0 * y, 0.0]))
    });
    sim.on_step(Priority::COMMANDS, move |step| collect(step, [hero, coin, camera]));
    Ok(sim)
}

fn collect(step: &mut Step<'_, Controls>, [hero, coin, camera]: [NodeId; 3]) -> evenstep::Result {
    let [ours, its] = [hero, coin].map(|node| step.transform(node).unwrap_or_default().position());
    if (ours[0] - its[0]).abs() > 1.0 || (ours[1] - its[1]).abs() > 1.0 {
        return Ok(());
    }
    if let Some(Score(score)) = step.resource_mut() {
        *score += 1;
    }
    let next = [step.random().between(-8.0..8.0), step.random().between(-8.0..8.0), 0.0];
    step.teleport(coin, next)?;
    step.update(camera, |shake: Shake| shake.add_trauma(1.0))
}

fn draw(sim: &Simulation<Controls>) -> Option<()> {
    let frame = sim.frame();
    let view = frame.view_2d(sim.find("camera")?, Screen2d::new([screen_width(), screen_height()])).ok()?;
    set_camera(&Camera2D { target: view.target.into(), zoom: view.zoom.into(), ..Default::default() });
    draw_rectangle_lines(-9.0, -9.0, 18.0, 18.0, 0.2, GRAY);
    for (name, colour) in [("hero", SKYBLUE), ("coin", GOLD)] {
        let [x, y] = frame.pose(sim.find(name)?)?.position_2d();
        draw_circle(x, y, 0.5, colour);
    }
    set_default_camera();
    draw_text(format!("Coins: {}", sim.resource::<Score>()?.0), 20.0, 40.0, 32.0, WHITE);
    Some(())
}

#[macroquad::main("Coins")]
async fn main() -> evenstep::Result {
    let mut sim = build()?;
    let axis = |less, more| f64::from(is_key_down(more)) - f64::from(is_key_down(less));
    while !is_key_pressed(KeyCode::Escape) {
        sim.input_mut().stick = [axis(KeyCode::Left, KeyCode::Right), axis(KeyCode::Down, KeyCode::Up)];
        sim.set_interpolation(!is_key_down(KeyCode::Space));
        for error in sim.advance(Duration::from_secs_f32(get_frame_time())).errors() {
            eprintln!("{error}");
        }
        draw(&sim);
        next_frame().await;
    }
    Ok(())
}

#[test]
fn the_game_is_the_same_at_any_frame_rate() -> evenstep::Result {
    let heading_for_the_coin = || {
        let mut sim = build()?;
        sim.input_mut().stick = [1.0, 0.0];
        Ok::<_, evenstep::Error>(sim)
    };
    let verdict = evenstep::Verify::steps(50).run(heading_for_the_coin)?;
    assert!(verdict.is_identical(), "{verdict}");
    // A change of one bit is caught.
    assert!(!evenstep::Verify::steps(50).nudge(20, "hero").run(heading_for_the_coin)?.is_identical());
    Ok(())
}
