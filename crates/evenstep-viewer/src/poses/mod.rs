//! The window for recordings that play from their poses, with a box for each node.

mod reels;

pub use reels::{Reels, plays_only_from_poses};

use crate::painter::{Look, Painter, Pattern, SKY};
use crate::screenshot::{self, Subject};
use crate::viewer::CROWD;
use crate::{Arguments, Outcome, hud, keys, lens, looks};
use evenstep::{NodeId, Scene, Solid};
use macroquad::prelude::*;
use std::time::{Duration, Instant};

const HELP: [&str; 5] =
    ["Space  pause", "N, B  a step on, a step back", "T  slow motion", "C  next camera", "Esc  quit"];
/// For the node in which two recordings first differ.
const CULPRIT: [f32; 3] = [0.95, 0.1, 0.2];

struct PoseViewer {
    reels: Reels,
    painter: Painter,
    extent: lens::Extent,
    /// Which of the cameras. The one after the last is a fixed view of the whole scene.
    camera: usize,
    time_scale: f64,
    /// Whether the scrub bar is held.
    is_held: bool,
    problem: Option<String>,
}

/// The box of a node in the first recording, or in the one that is laid over it.
fn look_of(scene: &Scene, node: NodeId, layer: usize, culprit: Option<&str>) -> Look {
    let is_culprit = culprit.is_some_and(|name| scene.name(node) == Some(name) || node.to_string() == name);
    let solid = scene.get::<Solid>(node).map(|solid| solid.half_extents().map(|half| half as f32));
    let half = solid.unwrap_or([if scene.parent(node).is_some() { 0.2 } else { 0.4 }; 3]);
    let Color { r, g, b, .. } = hud::COLOURS[layer];
    let (pattern, colour) = match (layer, solid) {
        (0, _) if is_culprit => (Pattern::Plain, CULPRIT),
        (0, Some(_)) => (Pattern::Checks, [0.6, 0.62, 0.58]),
        (0, None) => (Pattern::Plain, [r, g, b]),
        _ => (Pattern::Ghost, [r, g, b]),
    };
    Look { pattern, half, colour, ..looks::MARKER }
}

impl PoseViewer {
    fn scene(&self) -> &Scene {
        self.reels.all[0].playback.scene()
    }

    fn camera(&self) -> Option<NodeId> {
        let cameras = looks::cameras(self.scene());
        cameras.get(self.camera % (cameras.len() + 1)).copied()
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
        let (camera, cameras) = (self.camera(), looks::cameras(self.scene()));
        let culprit = self.reels.culprit().map(str::to_owned);
        // Matrices are single precision, so they are taken relative to a point near what is looked at.
        let near = camera.and_then(|camera| self.scene().world_transform(camera)).map(|pose| pose.position());
        let origin = near.unwrap_or(self.extent.0.to_array()).map(|part| (part / 512.0).round() * 512.0);
        let (mut layers, mut frames) = (Vec::new(), Vec::new());
        for (layer, reel) in self.reels.all.iter_mut().enumerate() {
            // A position that a scene has is finite, so it is never refused.
            _ = reel.playback.poses_mut().set_origin(origin);
            let scene = reel.playback.scene();
            // Another camera is often where the eye is.
            let is_hidden = |node| {
                let place = scene.world_transform(node).map(|pose| DVec3::from(pose.position()));
                cameras.contains(&node) && place.zip(near).is_some_and(|(place, eye)| place.distance(eye.into()) < 1.0)
            };
            let nodes = scene.nodes().filter(|&node| Some(node) != camera && !is_hidden(node));
            let boxes = nodes.map(|node| (node, look_of(scene, node, layer, culprit.as_deref())));
            layers.push((scene.len() <= CROWD).then(|| boxes.collect::<Vec<_>>()));
            frames.push(reel.playback.draw());
        }
        let Some(view) = lens::view(&frames[0], camera, self.extent, f64::from(width / height)) else { return };
        self.painter.view([0, width as i32, height as i32], view, |paint| {
            for ((frame, boxes), pattern) in frames.iter().zip(&layers).zip([Pattern::Confetti, Pattern::Ghost]) {
                let Some(boxes) = boxes else {
                    paint(Look { pattern, ..looks::CROWD }, frame.matrices());
                    continue;
                };
                for &(node, look) in boxes {
                    // A second floor in the same place would only tint the first.
                    let is_large = look.half.iter().any(|&half| half > 2.0);
                    if !(is_large && look.pattern == Pattern::Ghost && frame.matrix(node) == frames[0].matrix(node)) {
                        paint(look, frame.matrix(node).as_slice());
                    }
                }
            }
        });
    }

    fn draw_text(&self) {
        let (reels, playback) = (&self.reels, &self.reels.all[0].playback);
        let speed = if reels.is_paused { "paused".to_owned() } else { format!("speed {}", self.time_scale) };
        let view = self.camera().map_or("fixed", |camera| self.scene().name(camera).unwrap_or("a camera"));
        let blending = if playback.is_blended() { "" } else { "; it holds no cuts, so it is not blended" };
        let status = [
            format!("step {} of {}; {:.2} s; {speed}", reels.step(), reels.steps()[1], playback.time()),
            format!("{} nodes; view: {view}{blending}", self.scene().len()),
        ];
        let right = screen_width() / 2.0 + 10.0;
        hud::panel(&HELP, vec2(10.0, 10.0), 16.0, WHITE);
        hud::panel(&status, vec2(right, 10.0), 16.0, WHITE);
        let mut top = 62.0;
        for (reel, colour) in reels.all.iter().zip(hud::COLOURS) {
            hud::panel(&[reel.path.file_name().unwrap_or_default().to_string_lossy()], vec2(right, top), 16.0, colour);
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
    let (painter, extent) = (Painter::new()?, looks::extent(reels.all[0].playback.scene()));
    let mut viewer = PoseViewer { reels, painter, extent, camera: 0, time_scale: 1.0, is_held: false, problem: None };
    if let Some(path) = &arguments.screenshot {
        return screenshot::take_all(&mut viewer, path, arguments).await;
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
