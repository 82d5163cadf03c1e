use crate::Outcome;
use crate::args::{self, Timing};
use crate::display::DisplayMeter;
use crate::failure::{Failure, Result};
use crate::play::{Audience, Moment, Player, Sim};
use crate::report::{self, Point, Series};
use evenstep::{Component, Frame, Judder, JudderMeter, Jump, NodeId};
use evenstep_output::{Output, check_distinct, say, warn};
use evenstep_scenario::Scenario;
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// Notices its node's jumps, since a frame does not report warps.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Jumped(bool);

impl Component for Jumped {
    const NAME: &'static str = "jumped";

    fn on_cut(&mut self, _: &Jump) {
        self.0 = true;
    }

    fn on_warp(&mut self, _: &Jump) {
        self.0 = true;
    }
}

/// A node's judder with interpolation and without, from one simulation that is drawn both ways.
pub struct Measurement<'a> {
    scenario: &'a Scenario,
    pub node: &'a str,
    pub camera: Option<&'a str>,
    meters: [JudderMeter; 2],
    displays: [DisplayMeter; 2],
    /// The steps since the last frame: time, position, and whether it jumped.
    steps: Vec<(f64, [f64; 3], bool)>,
    /// When the last two steps ended.
    ends: [f64; 2],
    /// A teleport between steps is in no step yet, so its frames are left out until the one that has it.
    cut_since_step: bool,
    pub series: Series,
}

type Placed = ([f64; 3], [f64; 4]);

/// A position as a camera sees it.
fn seen(position: [f64; 3], camera: Option<Placed>) -> [f64; 3] {
    camera.map_or(position, |(eye, [x, y, z, w])| {
        let inverse = evenstep::Transform::IDENTITY.with_rotation([-x, -y, -z, w]);
        inverse.direction([0, 1, 2].map(|axis| position[axis] - eye[axis]))
    })
}

impl<'a> Measurement<'a> {
    pub fn take(
        scenario: &'a Scenario,
        timing: &Timing,
        seconds: Option<Duration>,
        node: &'a str,
        camera: Option<&'a str>,
    ) -> Result<Self> {
        let player = Player::new(scenario, timing, seconds)?;
        let (meters, displays, steps, ends, series) = Default::default();
        let mut measurement =
            Self { scenario, node, camera, meters, displays, steps, ends, cut_since_step: false, series };
        measurement.ids(&player.sim)?;
        player.play(&mut measurement)?;
        Ok(measurement)
    }

    pub fn judder(&self, interpolated: bool) -> Judder {
        self.meters[usize::from(!interpolated)].judder()
    }

    /// `None` unless the frames are from a capture that says when they were displayed.
    pub fn display_error_ms(&self, interpolated: bool) -> Option<f64> {
        self.displays[usize::from(!interpolated)].error_ms()
    }

    /// The node and the camera, once they have entered.
    fn ids(&self, sim: &Sim) -> Result<Option<(NodeId, Option<NodeId>)>> {
        let (node, camera) =
            (self.scenario.node(sim, self.node)?, self.camera.map(|name| self.scenario.node(sim, name)).transpose()?);
        Ok(node.filter(|_| camera != Some(None)).map(|node| (node, camera.flatten())))
    }
}

fn locate((node, camera): (NodeId, Option<NodeId>), pose: impl Fn(NodeId) -> Option<Placed>) -> Option<[f64; 3]> {
    Some(seen(pose(node)?.0, camera.map_or(Some(None), |camera| pose(camera).map(Some))?))
}

impl Audience for Measurement<'_> {
    fn after_step(&mut self, sim: &mut Sim) -> Result {
        self.ends = [self.ends[1], sim.time()];
        let pose = |id| sim.shaken_world_transform(id).map(|pose| (pose.position(), pose.rotation()));
        let Some((ids, position)) = self.ids(sim)?.and_then(|ids| Some((ids, locate(ids, pose)?))) else {
            return Ok(());
        };
        let mut jumped = std::mem::take(&mut self.cut_since_step);
        for id in std::iter::once(ids.0).chain(ids.1) {
            jumped |= sim.detach(id).is_some_and(|Jumped(jumped)| jumped);
            sim.attach(id, Jumped::default())?;
        }
        self.steps.push((sim.time(), position, jumped));
        Ok(())
    }

    fn draw(&mut self, sim: &mut Sim, moment: Moment, check: &mut dyn FnMut(&Frame<'_>) -> Result) -> Result {
        let (ids, time) = (self.ids(sim)?, moment.time.as_secs_f64());
        let shown = self.ends[0] + (self.ends[1] - self.ends[0]) * sim.clock().alpha().get();
        let mut point = Point { time, frame_time: moment.elapsed.as_secs_f64(), ..Point::default() };
        let jumped = |id| sim.get(id).is_some_and(|Jumped(jumped)| *jumped);
        self.cut_since_step |= ids.is_some_and(|(node, camera)| jumped(node) || camera.is_some_and(jumped));
        for (way, meter) in self.meters.iter_mut().enumerate() {
            sim.set_interpolation(way == 0);
            self.displays[way].frame(sim, moment.displayed);
            let frame = sim.draw();
            check(&frame)?;
            point.cut |= ids
                .is_some_and(|(node, camera)| frame.is_cut(node) || camera.is_some_and(|camera| frame.is_cut(camera)));
            self.cut_since_step |= point.cut && self.steps.is_empty();
            self.steps
                .iter()
                .try_for_each(|&(time, position, jumped)| meter.step(time, position, jumped || point.cut))?;
            let drawn =
                ids.and_then(|ids| locate(ids, |id| frame.pose(id).map(|pose| (pose.position(), pose.rotation()))));
            point.positions[way] = drawn;
            if let Some(drawn) = drawn.filter(|_| !self.cut_since_step) {
                point.speeds[way] = meter.frame(time, shown, drawn)?.map(|[drawn, _]| drawn);
            }
        }
        self.steps.clear();
        self.series.add(point);
        Ok(())
    }
}

pub fn judder(args::Judder { setup, node, camera, timing, report }: &args::Judder) -> Result<Outcome> {
    if camera.as_ref() == Some(node) {
        return Err(Failure::Arguments(
            "a node never moves as it sees itself. Leave out --camera, or name another node.".to_owned(),
        ));
    }
    let scenario = setup.open()?;
    let inputs = setup.input.iter().chain(&timing.frame_times).map(AsRef::as_ref);
    check_distinct(scenario.files().chain(inputs), report)?;
    let output = report.as_ref().map(|path| Output::create(path).map(|output| (path, output))).transpose()?;
    let measurement = Measurement::take(&scenario, timing, setup.seconds, node, camera.as_deref())?;
    if let Some((path, output)) = output {
        let chart_only = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg"));
        let title = setup.scenario.file_name().unwrap_or_default().to_string_lossy();
        let text = if chart_only { report::close_up(&measurement.series) } else { report::page(&title, &measurement) }?;
        output.commit(text.as_bytes())?;
    }
    let Judder { held_share, speed_error, absolute_speed_error, moving_frames, .. } =
        measurement.judder(timing.interpolates());
    if moving_frames == 0 {
        warn(format_args!("warning: {node:?} does not move in any frame that counts, so the figures say nothing."));
    }
    let mut summary = serde_json::json!({
        "held_share": held_share,
        "speed_error": speed_error,
        "absolute_speed_error": absolute_speed_error,
        "moving_frames": moving_frames,
    });
    let mut lines = vec![
        format!("held_share        {held_share:.4}"),
        format!("speed_error       {speed_error:.4} ({absolute_speed_error:.4} m/s)"),
        format!("moving_frames     {moving_frames}"),
    ];
    if let Some(error) = measurement.display_error_ms(timing.interpolates()) {
        summary["display_error_ms"] = error.into();
        lines.push(format!("display_error_ms  {error:.3}"));
    }
    say(if setup.json { summary.to_string() } else { lines.join("\n") })?;
    Ok(Outcome::Fine)
}
