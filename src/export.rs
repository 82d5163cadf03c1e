//! The `export` command.

use crate::Outcome;
use crate::animation::{Animation, Cast, Container};
use crate::args::Export;
use crate::failure::{Failure, Result};
use crate::recordings::{about, open, progress_through};
use crate::tables::{TRACE_HEADER, Table, name_cell};
use evenstep::{NodeId, Recording, Scene};
use evenstep_output::{Output, check_distinct, say, warn};
use evenstep_scenario::Scenario;
use std::collections::HashMap;
use std::io::Read;
use std::path::Path;

/// The table of `run --trace`.
struct Trace {
    table: Table,
    /// Each name's place in the scenario file, and its cell.
    named: HashMap<String, (usize, String)>,
    nodes: Vec<NodeId>,
}

impl Trace {
    fn create(path: &Path, recording: &Recording<impl Read>) -> Result<Self> {
        let mut named = HashMap::new();
        // A game's own recording has no scenario, and its rows are in the order of the nodes' ids.
        if let Ok(scenario) = Scenario::of_recording(recording) {
            for (place, (name, _)) in scenario.nodes(&Scene::new()).enumerate() {
                if scenario.is_local(name) {
                    warn(format_args!("warning: {name:?} is local, so the recording does not have it."));
                }
                named.insert(name.to_owned(), (place, name_cell(name)));
            }
        }
        Ok(Self { table: Table::create(path, TRACE_HEADER)?, named, nodes: Vec::new() })
    }

    fn write_step(&mut self, step: u64, scene: &Scene) -> Result {
        let known = |node| self.named.get(scene.name(node)?);
        self.nodes.clear();
        self.nodes.extend(scene.nodes());
        self.nodes.sort_by_key(|&node| known(node).map_or(usize::MAX, |&(place, _)| place));
        for &node in &self.nodes {
            let Some(pose) = scene.shaken_world_transform(node) else { continue };
            let cell = match known(node) {
                Some((_, cell)) => cell,
                None => &scene.name(node).map_or_else(|| node.to_string(), name_cell),
            };
            self.table.write(format_args!("{step},{cell}"), (pose.position(), pose.rotation(), pose.scale()), &[])?;
        }
        Ok(())
    }
}

pub fn export(Export { recording: path, trace, gltf, json }: &Export) -> Result<Outcome> {
    check_distinct([path.as_path()], trace.iter().chain(gltf))?;
    let gltf = match gltf {
        Some(gltf) => Some((Container::of(gltf)?, Output::create(gltf)?)),
        None => None,
    };
    // A node that is ever reparented is a root from the start, so the recording is read once to find those.
    let cast = gltf.is_some().then(|| survey(path)).transpose()?;

    let progress = progress_through(path);
    let recording = open(path, Some(&progress))?;
    let mut trace = trace.as_deref().map(|trace| Trace::create(trace, &recording)).transpose()?;
    let mut playback = recording.poses().map_err(about(path))?;
    let mut animation = cast.map(|cast| Animation::start(cast, &mut playback));
    let first = playback.step();
    while playback.next_step().map_err(about(path))? {
        if let Some(trace) = &mut trace {
            trace.write_step(playback.step(), playback.scene())?;
            if gltf.is_none() && trace.table.output.is_abandoned() {
                return Err(Failure::Abandoned);
            }
        }
        if let Some(animation) = &mut animation {
            animation.add_step(&mut playback)?;
        }
    }
    let (steps, cut_short) = (playback.step() - first, playback.is_cut_short());
    drop((progress, playback));

    let mut outputs = Vec::from_iter(trace.map(|trace| trace.table.output));
    if let Some(((container, mut output), animation)) = gltf.zip(animation) {
        output.write(&animation.encode(container)?)?;
        outputs.push(output);
    }
    Output::commit_all(outputs)?;
    if cut_short {
        warn("warning: the recording was cut off, and is read to its last whole chunk.");
    }
    if *json {
        say(serde_json::json!({ "steps": steps, "cut_short": cut_short }))?;
    } else {
        say(format_args!("Exported {steps} steps."))?;
    }
    Ok(Outcome::Fine)
}

fn survey(path: &Path) -> Result<Cast> {
    if path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir()) {
        return Err(about(path)("--gltf reads a recording twice, so it needs a file and not a pipe."));
    }
    let mut playback = open(path, Some(&progress_through(path)))?.poses().map_err(about(path))?;
    let mut cast = Cast::default();
    cast.meet(playback.scene());
    while playback.next_step().map_err(about(path))? {
        cast.meet(playback.scene());
    }
    Ok(cast)
}
