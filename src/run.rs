use crate::Outcome;
use crate::args::Run;
use crate::failure::{Failure, Result};
use crate::play::{Audience, Moment, Player, Sim, Totals};
use crate::tables::{FRAMES_HEADER, TRACE_HEADER, Table, name_cell};
use evenstep::{Frame, NodeId, RenderPose, StateHash};
use evenstep_output::{Output, Stream, check_distinct, say};
use evenstep_scenario::Scenario;

struct Writer<'a> {
    scenario: &'a Scenario,
    hash: StateHash,
    trace: Option<Table>,
    frames: Option<Table>,
    is_recording: bool,
    /// In file order.
    names: Vec<String>,
    ids: Vec<Option<NodeId>>,
    poses: Vec<RenderPose>,
}

impl Writer<'_> {
    /// Whether all that it writes goes to a reader that has gone.
    fn is_abandoned(&self) -> bool {
        let mut tables = self.trace.iter().chain(&self.frames).peekable();
        !self.is_recording && tables.peek().is_some() && tables.all(|table| table.output.is_abandoned())
    }
}

impl Audience for Writer<'_> {
    fn after_step(&mut self, sim: &mut Sim) -> Result {
        let step = sim.steps();
        self.hash = self.hash.then(sim.hash()?);
        let Some(trace) = &mut self.trace else { return Ok(()) };
        for (name, (_, id)) in self.names.iter().zip(self.scenario.nodes(sim)) {
            if let Some(pose) = id.and_then(|id| sim.shaken_world_transform(id)) {
                trace.write(format_args!("{step},{name}"), (pose.position(), pose.rotation(), pose.scale()), &[])?;
            }
        }
        Ok(())
    }

    fn draw(&mut self, sim: &mut Sim, moment: Moment, check: &mut dyn FnMut(&Frame<'_>) -> Result) -> Result {
        if self.is_abandoned() {
            return Err(Failure::Abandoned);
        }
        let Some(table) = &mut self.frames else { return check(&sim.draw()) };
        self.ids.clear();
        self.ids.extend(self.scenario.nodes(sim).map(|(_, id)| id));
        let (step, frame) = (sim.steps(), sim.draw());
        check(&frame)?;
        frame.write_poses(&mut self.poses);
        let start =
            format!("{},{:?},{step},{:?}", moment.frame, moment.time.as_nanos() as f64 / 1e9, frame.alpha().get());
        for (name, id) in self.names.iter().zip(&self.ids) {
            let Some(id) = id.filter(|&id| frame.contains(id)) else { continue };
            let (pose, cut) = (&self.poses[id.index()], u8::from(frame.is_cut(id)));
            let more = [frame.lens(id).map(|lens| lens.fov()), frame.channel(id, Scenario::CHANNEL)];
            table.write(
                format_args!("{start},{name},{cut}"),
                (pose.position(), pose.rotation(), pose.scale()),
                &more,
            )?;
        }
        Ok(())
    }
}

pub fn run(arguments: &Run) -> Result<Outcome> {
    let Run { setup, timing, trace, frames, record, light, keyframe_every, nudge } = arguments;
    let scenario = setup.open()?;
    let mut player = Player::new(&scenario, timing, setup.seconds)?;
    nudge.iter().try_for_each(|nudge| nudge.check_node(&scenario, &player.sim))?;
    let inputs = setup.input.iter().chain(&timing.frame_times).map(AsRef::as_ref);
    check_distinct(scenario.files().chain(inputs), trace.iter().chain(frames).chain(record))?;
    let mut writer = Writer {
        scenario: &scenario,
        hash: StateHash::default(),
        trace: trace.as_ref().map(|path| Table::create(path, TRACE_HEADER)).transpose()?,
        frames: frames.as_ref().map(|path| Table::create(path, FRAMES_HEADER)).transpose()?,
        is_recording: record.is_some(),
        names: scenario.nodes(&player.sim).map(|(name, _)| name_cell(name)).collect(),
        ids: Vec::new(),
        poses: Vec::new(),
    };
    nudge.iter().for_each(|nudge| player.sim.nudge_in(nudge.step, &nudge.node));
    if let Some(path) = record {
        let file = Stream::create(path)?;
        let recorder = if *light { scenario.recorder(file).light().keyframe_every(0) } else { scenario.recorder(file) };
        player.sim.record(keyframe_every.iter().fold(recorder, |recorder, &steps| recorder.keyframe_every(steps)))?;
    }
    let Totals { steps, frames, dropped, conflicts } = player.play(&mut writer)?;
    nudge.iter().try_for_each(|nudge| nudge.check_within(steps))?;
    Output::commit_all(writer.trace.into_iter().chain(writer.frames).map(|table| table.output))?;
    let (dropped, hash) = (dropped.as_secs_f64(), writer.hash.to_string());
    if setup.json {
        say(
            serde_json::json!({ "steps": steps, "frames": frames, "dropped_seconds": dropped, "conflicts": conflicts, "hash": hash }),
        )?;
    } else {
        say(format_args!(
            "steps      {steps}\nframes     {frames}\ndropped    {dropped} s\nconflicts  {conflicts}\nhash       {hash}"
        ))?;
    }
    Ok(Outcome::Fine)
}
