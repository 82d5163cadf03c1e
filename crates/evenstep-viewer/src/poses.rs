//! The window for recordings that play from their poses, with a box for each node.

use crate::painter::Painter;
use crate::screenshot::{self, Subject};
use crate::{Arguments, Outcome, hud, keys};
use evenstep::NodeId;
use evenstep_show::shapes::SKY;
use evenstep_show::{Reels, looks};
use macroquad::prelude::*;
use std::time::{Duration, Instant};

const HELP: [&str; 5] =
    ["Space  pause", "N, B  a step on, a step back", "T  slow motion", "C  next camera", "Esc  quit"];

struct PoseViewer {
    reels: Reels,
    painter: Painter,
    /// Which of the cameras. The one after the last is a fixed view of the whole scene.
    camera: usize,
    time_scale: f64,
    /// Whether the scrub bar is held.
    is_held: bool,
    problem: Option<String>,
}

impl PoseViewer {
    fn camera(&self) -> Option<NodeId> {
        looks::camera(self.reels.scene(), self.camera)
    }

    fn note(&mut self, outcome: Outcome) {
        if let Err(error) = outcome {
            self.problem = Some(error.to_string());
            self.reels.is_paused = true;
        }
    }

    fn handle_keys(&mut self) -> Outcome {
        for key in get_keys_pressed() {
            match key {
                KeyCode::Space => self.reels.is_paused ^= true,
                KeyCode::T => self.time_scale = keys::next(&[1.0, 0.25, 0.05], self.time_scale),
                KeyCode::C => self.camera += 1,
                KeyCode::N | KeyCode::B => {
                    self.reels.is_paused = true;
                    self.reels.go_to(self.reels.step().saturating_add_signed(if key == KeyCode::N {
                        1
                    } else {
                        -1
                    }))?;
                }
                _ => {}
            }
        }
        let mouse = mouse_position().into();
        let is_grabbed = is_mouse_button_pressed(MouseButton::Left) && hud::is_on_scrub_bar(mouse);
        self.is_held = is_grabbed || (self.is_held && is_mouse_button_down(MouseButton::Left));
        if self.is_held { self.reels.scrub(hud::scrub_share(mouse)) } else { Ok(()) }
    }

    fn draw_boxes(&mut self) {
        let (width, height) = macroquad::miniquad::window::screen_size();
        let camera = self.camera();
        let area = [0, width as i32, height as i32];
        self.painter.view(area, |paint| self.reels.paint(camera, f64::from(width / height), paint));
    }

    fn draw_text(&self) {
        let (reels, playback) = (&self.reels, &self.reels.all[0].playback);
        let speed = if reels.is_paused { "paused".to_owned() } else { format!("speed {}", self.time_scale) };
        let view = self.camera().map_or("fixed", |camera| self.reels.scene().name(camera).unwrap_or("a camera"));
        let blending = if playback.is_blended() { "" } else { "; it holds no cuts, so it is not blended" };
        let status = [
            format!("step {} of {}; {:.2} s; {speed}", reels.step(), reels.steps()[1], playback.time()),
            format!("{} nodes; view: {view}{blending}", self.reels.scene().len()),
        ];
        let right = screen_width() / 2.0 + 10.0;
        hud::panel(&HELP, vec2(10.0, 10.0), 16.0, WHITE);
        hud::panel(&status, vec2(right, 10.0), 16.0, WHITE);
        let mut top = 62.0;
        for (reel, colour) in reels.all.iter().zip(hud::COLOURS) {
            hud::panel(
                &[reel.source.path().file_name().unwrap_or_default().to_string_lossy()],
                vec2(right, top),
                16.0,
                colour,
            );
            top += 34.0;
        }
        if let Some(text) = self.problem.clone().or(reels.comparison.as_ref().map(ToString::to_string)) {
            hud::message(&text, vec2(right, top), if self.problem.is_some() { hud::PROBLEM } else { WHITE });
        }
        hud::draw_scrub_bar(reels.progress());
    }
}

impl Subject for PoseViewer {
    fn advance(&mut self, elapsed: Duration) {
        let outcome = self.reels.advance(elapsed.mul_f64(if self.is_held { 0.0 } else { self.time_scale }));
        self.note(outcome);
    }

    fn draw(&mut self) {
        clear_background(Color::new(SKY[0], SKY[1], SKY[2], 1.0));
        self.draw_boxes();
        self.draw_text();
    }
}

pub async fn run(reels: Reels, arguments: &Arguments) -> Outcome {
    hud::prepare_font();
    let painter = Painter::new()?;
    let mut viewer = PoseViewer { reels, painter, camera: 0, time_scale: 1.0, is_held: false, problem: None };
    if arguments.screenshot.is_some() {
        return screenshot::take_all(&mut viewer, arguments).await;
    }
    let mut last = Instant::now();
    while !is_key_pressed(KeyCode::Escape) {
        let outcome = viewer.handle_keys();
        viewer.note(outcome);
        let now = Instant::now();
        viewer.advance(now - std::mem::replace(&mut last, now));
        viewer.draw();
        next_frame().await;
    }
    Ok(())
}
