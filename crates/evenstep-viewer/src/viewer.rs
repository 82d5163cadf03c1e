//! The frame loop.

use crate::hud::{self, Plot};
use crate::painter::{Look, Painter, Pattern, SKY, Shadow, View};
use crate::session::Session;
use crate::{Arguments, Outcome, keys, lens, looks, road, screenshot};
use evenstep::{NodeId, Transform};
use macroquad::prelude::*;
use std::time::{Duration, Instant};

/// Past this many nodes, all are drawn alike, straight from the frame's matrices.
pub const CROWD: usize = 5000;

pub struct Viewer {
    pub session: Session,
    painter: Painter,
    road: Vec<Transform>,
    /// That of the scene at its start.
    extent: lens::Extent,
    pub plot: Plot,
    pub split: bool,
    pub interpolate: bool,
    pub ghosts: bool,
    pub mouse_look: bool,
    /// The yaw and pitch that the mouse has given a camera with no rig to take them.
    pub head: [f64; 2],
    pub frame_cap: Option<u32>,
    /// Which of the cameras. The one after the last is a fixed view of the whole scene.
    pub camera: usize,
    pub dropped: Duration,
    pub problem: Option<String>,
}

impl Viewer {
    fn new(session: Session) -> Outcome<Self> {
        hud::prepare_font();
        Ok(Self {
            painter: Painter::new()?,
            road: road::tiles(&session.scenario)?,
            extent: looks::extent(&session.sim),
            plot: Plot::default(),
            split: session.sim.len() <= CROWD,
            interpolate: std::env::var_os("EVENSTEP_INTERPOLATION").is_none_or(|value| value != "0"),
            ghosts: false,
            mouse_look: false,
            head: [0.0; 2],
            frame_cap: None,
            camera: 0,
            dropped: Duration::ZERO,
            problem: session.caveat().map(str::to_owned),
            session,
        })
    }

    pub fn camera(&self) -> Option<NodeId> {
        let cameras = looks::cameras(&self.session.sim);
        cameras.get(self.camera % (cameras.len() + 1)).copied()
    }

    /// What goes wrong while the window is open is shown in it.
    pub fn note(&mut self, outcome: Outcome) {
        self.problem = outcome.err().map(|error| error.to_string()).or(self.problem.take());
    }

    /// Runs a frame's steps, and plots it as each side draws it.
    pub fn advance(&mut self, elapsed: Duration) {
        let advanced = self.session.advance(elapsed);
        self.note(advanced);
        let (camera, sim) = (self.camera(), &mut self.session.sim);
        let (subject, mut positions, mut cut) = (looks::subject(sim), [None; 2], false);
        // A camera that is in the scene is never refused.
        _ = sim.keep_origin_near(camera.or(subject));
        for (position, interpolate) in positions.iter_mut().zip([false, self.interpolate]) {
            sim.set_interpolation(interpolate);
            let frame = sim.draw();
            *position = subject.and_then(|subject| frame.pose(subject)).map(|pose| pose.position());
            cut |= subject.is_some_and(|subject| frame.is_cut(subject));
            self.dropped += frame.dropped();
            let troubles =
                frame.errors().iter().map(ToString::to_string).chain(frame.conflicts().iter().map(ToString::to_string));
            self.problem = troubles.last().or(self.problem.take());
        }
        self.plot.add(elapsed, positions, cut);
    }

    pub fn draw(&mut self) {
        clear_background(Color::new(SKY[0], SKY[1], SKY[2], 1.0));
        let (width, height) = macroquad::miniquad::window::screen_size();
        let (width, height) = (width as i32, height as i32);
        if self.split {
            self.draw_side([0, width / 2, height], false);
            self.draw_side([width / 2, width - width / 2, height], self.interpolate);
        } else {
            self.draw_side([0, width, height], self.interpolate);
        }
        hud::draw(self);
    }

    fn draw_side(&mut self, area: [i32; 3], interpolate: bool) {
        let (camera, sim) = (self.camera(), &mut self.session.sim);
        let is_crowd = sim.len() > CROWD;
        let (cameras, subject) = (looks::cameras(sim), looks::subject(sim));
        let shapes: Vec<_> = sim
            .nodes()
            .take(if is_crowd { 0 } else { CROWD })
            .flat_map(|node| looks::of(sim, node).into_iter().map(move |look| (node, look)))
            .filter(|&(node, look)| !looks::is_hidden(node, look, camera, &cameras))
            .collect();
        let fit = looks::fit(sim, area[1] as f32 / area[2] as f32);
        sim.set_interpolation(interpolate);
        let frame = sim.draw();
        let Some(view) = lens::view(&frame, camera, self.extent, f64::from(area[1]) / f64::from(area[2])) else {
            return;
        };
        let caster = shapes.iter().find(|&&(node, look)| Some(node) == subject && !look.pattern.takes_shadow());
        let shadow = caster.and_then(|&(node, look)| Some(Shadow::under(frame.matrix(node)?, look)));
        let camera = Mat4::from_scale(vec3(fit, fit, 1.0)) * view.camera;
        self.painter.view(area, View { camera, shadow: shadow.unwrap_or_default(), ..view }, |paint| {
            if is_crowd {
                paint(looks::CROWD, frame.matrices());
            }
            paint(looks::ROAD, &self.road.iter().map(|tile| road::matrix_of(tile, frame.origin())).collect::<Vec<_>>());
            for &(node, look) in &shapes {
                paint(look, frame.matrix(node).as_slice());
                let Some(ends) = frame.step_poses(node).filter(|[from, to]| self.ghosts && from != to) else {
                    continue;
                };
                for (end, colour) in ends.iter().zip([[0.2, 0.5, 1.0], [0.3, 1.0, 0.4]]) {
                    paint(Look { pattern: Pattern::Ghost, colour, ..look }, &[end.matrix(frame.origin())]);
                }
            }
        });
    }

    fn reload(&mut self) -> Outcome {
        if self.session.loop_round()? {
            self.plot.cut();
        }
        let was_recording = self.session.recording;
        if self.session.reload_if_changed()? {
            self.problem = was_recording.then(|| "The scenario has changed, so the recording is finished.".into());
            (self.road, self.extent) = (road::tiles(&self.session.scenario)?, looks::extent(&self.session.sim));
            self.plot.cut();
        }
        Ok(())
    }
}

impl screenshot::Subject for Viewer {
    fn advance(&mut self, elapsed: Duration) {
        self.advance(elapsed);
    }

    fn draw(&mut self) {
        self.draw();
    }
}

pub async fn run(session: Session, arguments: &Arguments) -> Outcome {
    let mut viewer = Viewer::new(session)?;
    arguments.record.iter().try_for_each(|path| viewer.session.record(path))?;
    if let Some(path) = &arguments.screenshot {
        screenshot::take_all(&mut viewer, path, arguments).await?;
        return Ok(viewer.session.sim.finish_recording()?);
    }
    // Closing the window must not lose the end of a recording.
    prevent_quit();
    let mut last = Instant::now();
    while !is_quit_requested() && !is_key_pressed(KeyCode::Escape) {
        let outcome = keys::handle(&mut viewer).and(viewer.reload());
        viewer.note(outcome);
        if let Some(cap) = viewer.frame_cap {
            std::thread::sleep((Duration::from_secs(1) / cap).saturating_sub(last.elapsed()));
        }
        let now = Instant::now();
        viewer.advance(now - std::mem::replace(&mut last, now));
        viewer.draw();
        next_frame().await;
    }
    Ok(viewer.session.sim.finish_recording()?)
}
