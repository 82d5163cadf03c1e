use crate::cast::Cast;
use crate::plan::Plan;
use crate::readers::{DATA_MEBIBYTES, Text, parse_trajectory};
use crate::{Controls, FileError, InputScript, driving};
use evenstep::{Channel, Error, NodeId, Priority, Rate, Recorder, Recording, Scene, Simulation};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

macro_rules! embedded {
    ($($name:literal),+) => { &[$(($name, include_str!(concat!("../scenarios/", $name)))),+] };
}
const BUILT_IN_FILES: &[(&str, &str)] =
    embedded!("lap.toml", "lap.csv", "third-person.toml", "platformer.toml", "cinematic.toml");

/// What a recording calls the scenario itself.
const MAIN_FILE: &str = "scenario.toml";

fn named_key(name: &str) -> String {
    format!("files/{name}")
}

fn built_in_file(name: &str) -> Option<Text> {
    if name == "crowd.toml" {
        return Text::decode(name, crate::crowd::text().as_bytes()).ok();
    }
    let (name, content) = BUILT_IN_FILES.iter().find(|file| file.0 == name)?;
    Text::decode(name, content.as_bytes()).ok()
}

/// A scenario that has been read and checked, from which any number of identical simulations can be built.
#[derive(Clone, Debug)]
pub struct Scenario {
    plan: Arc<Plan>,
    seed: u64,
    rate: Rate,
    duration: Duration,
    script: InputScript,
    /// The controls' times and numbers, in order.
    controls: Vec<(Duration, usize)>,
    files: Vec<PathBuf>,
    /// The files that it names, by those names.
    named: Vec<(String, Arc<str>)>,
}

impl Scenario {
    /// The most nodes that a file may have.
    pub const MAX_NODES: usize = 200_000;

    /// The longest that a scenario may be: 100 days.
    pub const MAX_SECONDS: f64 = 8_640_000.0;

    /// The draw-only channel that a file's `channel` keys write.
    pub const CHANNEL: Channel<f64> = Channel::scalar("channel");

    /// The names of the built-in scenarios.
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        BUILT_IN_FILES.iter().filter_map(|file| file.0.strip_suffix(".toml")).chain(["crowd"])
    }

    /// The built-in scenario of that name, or else the file at that path.
    pub fn open(name_or_path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = name_or_path.as_ref();
        if let Some(text) = path.to_str().and_then(|name| built_in_file(&format!("{name}.toml"))) {
            return Self::load(text, |name| {
                built_in_file(name).ok_or_else(|| FileError::new(name, None, "it is not built in."))
            });
        }
        let text = Text::read(path, 64).map_err(|mut error| {
            if !path.exists() {
                error.cause +=
                    &format!(" The built-in scenarios are: {}.", Self::built_in_names().collect::<Vec<_>>().join(", "));
            }
            error
        })?;
        let mut scenario = Self::load_beside(text, path.parent().unwrap_or(Path::new("")))?;
        scenario.files.insert(0, path.to_owned());
        Ok(scenario)
    }

    /// A scenario from its text. `name` is for messages, and the files that it names are looked for in `folder`.
    pub fn from_text(name: &str, text: &str, folder: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::load_beside(Text::decode(name, text.as_bytes())?, folder.as_ref())
    }

    /// A scenario from memory, where there is no file system. `files` are those that it may name, and those of the
    /// built-in scenarios are there too. `name` is for messages.
    pub fn from_memory(name: &str, content: &[u8], files: &[(&str, &[u8])]) -> Result<Self, FileError> {
        Self::load(Text::decode(name, content)?, |name| match files.iter().find(|file| file.0 == name) {
            Some((_, content)) => Text::decode(name, content),
            None => {
                built_in_file(name).ok_or_else(|| FileError::new(name, None, "it was not given with the scenario."))
            }
        })
    }

    /// The scenario that a recording holds, with the recording's seed.
    pub fn of_recording(recording: &Recording<impl Read>) -> Result<Self, FileError> {
        let read = |name: &str, key: &str| {
            let absent = || {
                FileError::new(
                    name,
                    None,
                    "the recording does not hold this file. Replay it in the program that made it.",
                )
            };
            Text::decode(name, recording.file(key).ok_or_else(absent)?)
        };
        Ok(Self::load(read(MAIN_FILE, MAIN_FILE)?, |name| read(name, &named_key(name)))?.with_seed(recording.seed()))
    }

    /// A recorder that keeps this scenario and the files that it names, so that the recording replays by itself.
    pub fn recorder(&self, out: impl Write + Send + Sync + 'static) -> Recorder {
        let recorder = Recorder::new(out).with_file(MAIN_FILE, self.plan.text.content.as_bytes());
        self.named
            .iter()
            .fold(recorder, |recorder, (name, content)| recorder.with_file(named_key(name), content.as_bytes()))
    }

    fn load_beside(text: Text, folder: &Path) -> Result<Self, FileError> {
        let mut files = Vec::new();
        let scenario = Self::load(text, |name| {
            Text::read(&folder.join(name), DATA_MEBIBYTES).inspect(|_| files.push(folder.join(name)))
        })?;
        Ok(Self { files, ..scenario })
    }

    fn load(text: Text, mut read: impl FnMut(&str) -> Result<Text, FileError>) -> Result<Self, FileError> {
        let (mut plan, mut named) = (Plan::parse(text)?, Vec::new());
        let mut read =
            |name: &str| read(name).inspect(|text| named.push((name.to_owned(), text.content.as_str().into())));
        for table in &plan.document.node {
            if let Some(file) = table
                .get_ref()
                .trajectory
                .as_ref()
                .map(|table| &table.file)
                .filter(|file| !plan.trajectories.contains_key(*file))
            {
                let text = read(file).map_err(|error| plan.error_in(table.span(), "trajectory", error))?;
                plan.trajectories.insert(file.clone(), parse_trajectory(&text)?);
            }
        }
        let document = &plan.document;
        let script = match &document.input {
            Some(file) => {
                InputScript::parse(&read(file.get_ref()).map_err(|error| plan.error_in(file.span(), "", error))?)?
            }
            None => InputScript::default(),
        };
        let rate = document.clock.as_ref().and_then(|clock| clock.rate.as_ref());
        let rate = rate
            .map(|rate| Rate::hz(*rate.get_ref()).map_err(|error| plan.refusal(rate.span(), &error)))
            .transpose()?;
        let seconds = document.seconds.as_ref().map_or(10.0, |seconds| *seconds.get_ref());
        if let Some(given) = document.seconds.as_ref().filter(|_| !(0.0..=Self::MAX_SECONDS).contains(&seconds)) {
            return Err(plan.error_in(
                given.span(),
                "",
                format!("seconds must be from 0 to the limit of {}.", Self::MAX_SECONDS),
            ));
        }
        let time = |seconds: f64| Duration::from_nanos((seconds * 1e9).round() as u64);
        let mut controls: Vec<_> = document.control.iter().map(|control| time(control.get_ref().at)).zip(0..).collect();
        controls.sort();
        let (seed, rate) = (document.seed.unwrap_or(0), rate.unwrap_or_default());
        let scenario = Self {
            plan: Arc::new(plan),
            seed,
            rate,
            duration: time(seconds),
            script,
            controls,
            files: Vec::new(),
            named,
        };
        scenario.rehearse().map(|()| scenario)
    }

    /// Tries every node, event and control once, so that a bad value is refused now and not an hour into a run.
    fn rehearse(&self) -> Result<(), FileError> {
        let (plan, (mut sim, _)) = (&self.plan, self.build()?);
        let constraints = sim.constraints();
        let steps: std::collections::BTreeSet<_> =
            plan.entrances.keys().chain(plan.events.keys()).filter(|&&step| step > 0).collect();
        for step in steps {
            plan.entrances
                .get(step)
                .into_iter()
                .try_for_each(|nodes| plan.enter(&mut sim, constraints, nodes, self.seed))?;
            plan.events.get(step).into_iter().flatten().try_for_each(|&event| plan.run_event(&mut sim, event))?;
        }
        let (mut scratch, mut outcome) = (Simulation::new(self.rate), Ok(()));
        scratch.step_with(|step| {
            outcome = (0..plan.document.event.len()).try_for_each(|event| plan.time_event(step, event));
            Ok(())
        });
        outcome?;
        (0..self.controls.len()).try_for_each(|control| plan.run_control(&mut sim, control))
    }

    /// Replaces the seed.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Replaces the input script.
    #[must_use]
    pub fn with_input(self, script: InputScript) -> Self {
        Self { script, ..self }
    }

    /// The files that it was read from.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(PathBuf::as_path)
    }

    /// The text of its TOML file.
    pub fn text(&self) -> &str {
        &self.plan.text.content
    }

    /// The file's `seconds`.
    pub fn duration(&self) -> Duration {
        self.duration
    }

    /// How many steps end within `time` of simulation time, with the file's changes of rate.
    pub fn steps_in(&self, time: Duration) -> u64 {
        let events = self.plan.events.values().flatten().map(|&event| self.plan.document.event[event].get_ref());
        let (mut steps, mut rate, mut left) = (0, self.rate, time);
        for (step, next) in events.filter_map(|event| Some((event.step, Rate::hz(event.rate?).ok()?))) {
            if rate.steps_in(left) < step - steps {
                break;
            }
            let spent = Duration::from_nanos(((step - steps) as f64 * rate.dt() * 1e9) as u64);
            (steps, rate, left) = (step, next, left.saturating_sub(spent));
        }
        steps.saturating_add(rate.steps_in(left))
    }

    /// The largest time scale that its controls set, and at least 1.
    pub fn fastest_time_scale(&self) -> f64 {
        self.plan.document.control.iter().filter_map(|control| control.get_ref().time_scale).fold(1.0, f64::max)
    }

    /// A new simulation at its start, and the script that gives it input.
    pub fn build(&self) -> Result<(Simulation<Controls>, InputScript), FileError> {
        let (plan, seed, document) = (Arc::clone(&self.plan), self.seed, &self.plan.document);
        let mut sim = Simulation::with_input(self.rate, seed);
        if let Some(most) = document.clock.as_ref().and_then(|clock| clock.max_steps.as_ref()) {
            sim.clock_mut().set_max_steps(*most.get_ref()).map_err(|error| plan.refusal(most.span(), &error))?;
        }
        let local = document.node.iter().filter(|node| node.get_ref().local || node.get_ref().free).count();
        let installed =
            sim.reserve_local(local).and(sim.insert_resource(Cast::default())).and(driving::install(&plan, &mut sim));
        installed
            .map_err(|error| plan.refusal(document.physics.as_ref().map_or(0..0, |physics| physics.span()), &error))?;
        let constraints = sim.constraints();
        plan.entrances.get(&0).into_iter().try_for_each(|nodes| plan.enter(&mut sim, constraints, nodes, seed))?;
        sim.on_step(Priority::INPUT.offset(-500), move |step| {
            let (number, fail) = (step.number(), |error: FileError| Error::Other(error.to_string()));
            plan.entrances
                .get(&number)
                .into_iter()
                .try_for_each(|nodes| plan.enter(step, constraints, nodes, seed))
                .map_err(fail)?;
            for &event in plan.events.get(&number).into_iter().flatten() {
                plan.run_event(step, event).and_then(|()| plan.time_event(step, event)).map_err(fail)?;
            }
            Ok(())
        });
        Ok((sim, self.script.clone()))
    }

    /// Carries out the controls for a frame that starts at wall time `start`: those that are due and were not by
    /// `previous_start`, which is `None` for the first frame.
    pub fn apply_controls(
        &self,
        sim: &mut Simulation<Controls>,
        previous_start: Option<Duration>,
        start: Duration,
    ) -> Result<(), FileError> {
        let due_by = |time| self.controls.partition_point(|control| control.0 <= time);
        let due = self.controls.get(previous_start.map_or(0, due_by)..due_by(start)).unwrap_or_default();
        due.iter().try_for_each(|&(_, control)| self.plan.run_control(sim, control))
    }

    /// Each node's name, in file order, with its id once it has entered. The id is stale after a despawn.
    pub fn nodes<'a>(&'a self, scene: &'a Scene) -> impl Iterator<Item = (&'a str, Option<NodeId>)> {
        (0..self.plan.document.node.len())
            .map(|number| (self.plan.node(number).name.as_str(), self.plan.id(scene, number)))
    }

    /// Whether the node of that name is local or free, and so no part of the state that runs are compared by.
    pub fn is_local(&self, name: &str) -> bool {
        self.plan.number(name).map(|number| self.plan.node(number)).is_some_and(|node| node.local || node.free)
    }

    /// The id of the node of that name, once it has entered, or an error if the scenario has no such node.
    pub fn node(&self, scene: &Scene, name: &str) -> Result<Option<NodeId>, FileError> {
        Ok(self
            .plan
            .id(scene, self.plan.number(name).ok_or_else(|| self.plan.text.error(None, self.plan.unknown(name)))?))
    }
}
