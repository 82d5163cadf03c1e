//! The frame loop.

use crate::hud::{self, Plot};
use crate::painter::Painter;
use crate::{Arguments, Outcome, keys, screenshot};
use evenstep::NodeId;
use evenstep_show::shapes::SKY;
use evenstep_show::{CROWD, Scenery, Session, Side, Sighting, looks};
use macroquad::prelude::*;
use std::time::{Duration, Instant};

pub struct Viewer {
    pub session: Session,
    painter: Painter,
    scenery: Scenery,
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
            scenery: Scenery::of(&session)?,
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
        looks::camera(&self.session.sim, self.camera)
    }

    /// What goes wrong while the window is open is shown in it.
    pub fn note(&mut self, outcome: Outcome) {
        self.problem = outcome.err().map(|error| error.to_string()).or(self.problem.take());
    }

    /// Runs a frame's steps, and plots it as each side draws it.
    pub fn advance(&mut self, elapsed: Duration) {
        let advanced = self.session.advance(elapsed);
        self.note(advanced);
        let camera = self.camera();
        let sighting = Sighting::of(&mut self.session.sim, camera, self.interpolate);
        self.dropped += sighting.dropped;
        self.problem = sighting.problem.or(self.problem.take());
        self.plot.add(elapsed, sighting.positions, sighting.is_cut);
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

    fn draw_side(&mut self, area: [i32; 3], interpolates: bool) {
        let aspect = f64::from(area[1]) / f64::from(area[2]);
        let side = Side { camera: self.camera(), aspect, interpolates, has_ghosts: self.ghosts };
        self.painter.view(area, |paint| self.scenery.paint(&mut self.session.sim, side, paint));
    }

    fn reload(&mut self) -> Outcome {
        if self.session.loop_round()? {
            self.plot.cut();
        }
        let was_recording = self.session.recording;
        if self.session.reload_if_changed()? {
            self.problem = was_recording.then(|| "The scenario has changed, so the recording is finished.".into());
            self.scenery = Scenery::of(&self.session)?;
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
    if let Some(path) = &arguments.record {
        viewer.session.record(evenstep_output::Stream::create(path)?)?;
    }
    if arguments.screenshot.is_some() {
        screenshot::take_all(&mut viewer, arguments).await?;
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
