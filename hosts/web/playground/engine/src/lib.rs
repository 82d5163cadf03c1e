//! The wasm module that the playground's workers run. What it plays and draws is shared with the viewer.

mod live;
mod picture;
mod proof;

use evenstep::{Rate, Scene};
use evenstep_scenario::{FileError, Scenario};
use evenstep_show::{Outcome, Reels, Scenery, Session, Side, Sighting, Source, looks};
use live::Live;
use std::sync::Arc;
use std::time::Duration;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// Is told how far long work has come, from 0 to 1.
    pub type Progress;

    #[wasm_bindgen(method)]
    fn reach(this: &Progress, share: f64);
}

/// An `Error`, with the `line` of the scenario if it is about one.
fn thrown(error: Box<dyn std::error::Error>) -> JsValue {
    let thrown = js_sys::Error::new(&error.to_string());
    if let Some(FileError { file, line: Some(line), .. }) = error.downcast_ref() {
        _ = js_sys::Reflect::set(&thrown, &"file".into(), &file.into());
        _ = js_sys::Reflect::set(&thrown, &"line".into(), &(*line).into());
    }
    thrown.into()
}

/// The files that have been dropped on the page.
#[wasm_bindgen]
#[derive(Default)]
pub struct Files(Vec<(String, Arc<[u8]>)>);

#[wasm_bindgen]
impl Files {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn add(&mut self, name: String, bytes: Vec<u8>) {
        self.0.push((name, bytes.into()));
    }
}

impl Files {
    /// The first is the scenario, and it may name the others.
    fn scenario(&self) -> Outcome<Scenario> {
        let files: Vec<_> = self.0.iter().map(|(name, bytes)| (name.as_str(), &bytes[..])).collect();
        let ((name, content), others) = files.split_first().ok_or("there is no scenario.")?;
        Ok(Scenario::from_memory(name, content, others)?)
    }
}

#[wasm_bindgen]
pub fn built_in_names() -> Vec<String> {
    Scenario::built_in_names().map(str::to_owned).collect()
}

#[wasm_bindgen]
pub fn built_in_text(name: &str) -> Result<String, JsValue> {
    Ok(Scenario::open(name).map_err(|error| thrown(error.into()))?.text().to_owned())
}

enum Show {
    Scenario(Box<Live>, Scenery),
    /// A recording whose scenario is run again.
    Replay(Box<Session>, Scenery),
    Poses(Reels),
}

/// Where a show has come to.
#[wasm_bindgen(getter_with_clone)]
#[derive(Default)]
pub struct Status {
    pub step: f64,
    pub last_step: f64,
    pub hz: f64,
    pub is_paused: bool,
    pub is_scripted: bool,
    pub is_drivable: bool,
    pub has_sides: bool,
    /// That of the run so far, and that of the last run to reach its end.
    pub hash: Option<String>,
    pub final_hash: Option<String>,
    pub camera: String,
    pub note: Option<String>,
    /// Where the plotted node is drawn without interpolation and with it. It is empty after a cut.
    pub positions: Vec<f64>,
}

#[wasm_bindgen]
pub struct Engine {
    show: Show,
    camera: usize,
    sighting: Sighting,
}

impl Engine {
    fn of(show: Outcome<Show>) -> Result<Self, JsValue> {
        Ok(Self { show: show.map_err(thrown)?, camera: 0, sighting: Sighting::default() })
    }

    fn scene(&self) -> &Scene {
        match &self.show {
            Show::Scenario(live, _) => &live.session.sim,
            Show::Replay(session, _) => &session.sim,
            Show::Poses(reels) => reels.scene(),
        }
    }

    fn live(&mut self) -> Option<&mut Live> {
        if let Show::Scenario(live, _) = &mut self.show { Some(live) } else { None }
    }
}

fn open_recordings(files: &Files) -> Outcome<Show> {
    let mut sources = files.0.iter().map(|(name, bytes)| Source::in_memory(name, Arc::clone(bytes)));
    let (first, second) = (sources.next().ok_or("there is no recording.")?, sources.next());
    if second.is_some() || first.plays_only_from_poses() {
        return Ok(Show::Poses(Reels::open(first, second)?));
    }
    let (name, bytes) = &files.0[0];
    let session = Session::of_recording(Arc::clone(bytes)).map_err(|error| format!("{name}: {error}"))?;
    let scenery = Scenery::of(&session)?;
    Ok(Show::Replay(session.into(), scenery))
}

#[wasm_bindgen]
impl Engine {
    pub fn of_scenario(files: &Files) -> Result<Self, JsValue> {
        Self::of(files.scenario().and_then(Session::new).and_then(|session| {
            let scenery = Scenery::of(&session)?;
            Ok(Show::Scenario(Live::new(session).into(), scenery))
        }))
    }

    pub fn of_recordings(files: &Files) -> Result<Self, JsValue> {
        Self::of(open_recordings(files))
    }

    pub fn advance(&mut self, milliseconds: f64) -> Result<(), JsValue> {
        let elapsed = Duration::from_nanos((milliseconds * 1e6) as u64);
        let outcome = match &mut self.show {
            Show::Scenario(live, _) => live.advance(elapsed),
            Show::Replay(session, _) => session.advance(elapsed),
            Show::Poses(reels) => reels.advance(elapsed),
        };
        outcome.inspect_err(|_| self.set_paused(true)).map_err(thrown)
    }

    /// Draws a frame, and lists what to paint on the right side, or on both.
    pub fn picture(&mut self, aspect: f64, is_split: bool) -> Vec<f32> {
        let (camera, mut list) = (looks::camera(self.scene(), self.camera), picture::List::default());
        let (sim, scenery) = match &mut self.show {
            Show::Scenario(live, scenery) => (&mut live.session.sim, scenery),
            Show::Replay(session, scenery) => (&mut session.sim, scenery),
            Show::Poses(reels) => {
                reels.paint(camera, aspect, &mut |view, look, matrices| list.add(true, view, look, matrices));
                return list.0;
            }
        };
        self.sighting = Sighting::of(sim, camera, true);
        for interpolates in [false, true].into_iter().filter(|&interpolates| interpolates || is_split) {
            let side = Side { camera, aspect, interpolates, has_ghosts: false };
            scenery.paint(sim, side, &mut |view, look, matrices| list.add(interpolates, view, look, matrices));
        }
        list.0
    }

    pub fn status(&self) -> Status {
        let camera = looks::camera(self.scene(), self.camera);
        let camera = camera.map_or("fixed", |camera| self.scene().name(camera).unwrap_or("a camera")).to_owned();
        let Sighting { positions, is_cut, problem, .. } = &self.sighting;
        let positions = positions.iter().flatten().flatten().copied().filter(|_| !is_cut).collect();
        let of_session = |session: &Session| Status {
            step: session.sim.steps() as f64,
            last_step: session.last_step().unwrap_or_default() as f64,
            hz: session.sim.rate().as_hz(),
            is_paused: session.sim.clock().is_paused(),
            has_sides: true,
            note: problem.clone().or(session.caveat().map(str::to_owned)),
            ..Status::default()
        };
        let status = match &self.show {
            Show::Scenario(live, _) => Status {
                last_step: live.last_step() as f64,
                is_scripted: live.session.scripted,
                is_drivable: looks::vehicle(&live.session.sim).is_some(),
                hash: Some(live.hash.to_string()),
                final_hash: live.final_hash.map(|hash| hash.to_string()),
                ..of_session(&live.session)
            },
            Show::Replay(session, _) => of_session(session),
            Show::Poses(reels) => Status {
                step: reels.step() as f64,
                last_step: reels.steps()[1] as f64,
                is_paused: reels.is_paused,
                note: reels.comparison.as_ref().map(ToString::to_string),
                ..Status::default()
            },
        };
        Status { camera, positions, ..status }
    }

    pub fn next_camera(&mut self) {
        self.camera += 1;
    }

    pub fn set_paused(&mut self, is_paused: bool) {
        match &mut self.show {
            Show::Scenario(live, _) => live.session.set_paused(is_paused),
            Show::Replay(session, _) => session.set_paused(is_paused),
            Show::Poses(reels) => reels.is_paused = is_paused,
        }
    }

    pub fn go_to(&mut self, step: f64, progress: &Progress) -> Result<(), JsValue> {
        let outcome = match &mut self.show {
            Show::Scenario(live, _) => live.go_to(step as u64, &|share| progress.reach(share)),
            Show::Replay(session, _) => {
                let last = session.last_step().unwrap_or_default().max(1) as f64;
                session.scrub(step.min(last) / last).map(drop)
            }
            Show::Poses(reels) => reels.go_to(step as u64),
        };
        outcome.map_err(thrown)
    }

    /// With none, it is the scenario's own.
    pub fn set_hz(&mut self, hz: Option<f64>) -> Result<(), JsValue> {
        let rate = hz.map(Rate::hz).transpose().map_err(|error| thrown(error.into()))?;
        if let Some(live) = self.live() {
            live.choose_rate(rate);
        }
        Ok(())
    }

    pub fn drive(&mut self, throttle: f64, steer: f64, respawns: bool) {
        if let Some(live) = self.live() {
            live.drive(throttle, steer, respawns);
        }
    }

    pub fn restart(&mut self, progress: &Progress) -> Result<(), JsValue> {
        match self.live() {
            Some(live) => live.start_afresh().map_err(thrown),
            None => self.go_to(0.0, progress),
        }
    }

    pub fn recording(&mut self, progress: &Progress) -> Result<Vec<u8>, JsValue> {
        let live = self.live().ok_or_else(|| thrown("only a scenario can be recorded.".into()))?;
        live.recording(&|share| progress.reach(share)).map_err(thrown)
    }
}
