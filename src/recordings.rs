//! The `replay` and `diff` commands.

use crate::Outcome;
use crate::args::{Diff, Replay};
use crate::failure::{Failure, Result};
use crate::progress::Progress;
use crate::verify::difference_json;
use evenstep::{Comparison, Error, Mismatch, Recording};
use evenstep_output::{say, warn};
use evenstep_scenario::Scenario;
use serde_json::json;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

pub fn about<E: std::fmt::Display>(path: &Path) -> impl Fn(E) -> Failure {
    move |error| Failure::Arguments(format!("{}: {error}", path.display()))
}

pub fn open(path: &Path, progress: Option<&Progress>) -> Result<Recording<Box<dyn std::io::Read>>> {
    let file = File::open(path).map_err(|error| about(path)(format!("it cannot be read: {error}.")))?;
    let source = BufReader::new(file);
    Recording::open(match progress {
        Some(progress) => Box::new(progress.of_reading(source)) as _,
        None => Box::new(source) as _,
    })
    .map_err(about(path))
}

pub fn progress_through(path: &Path) -> Progress {
    Progress::new(path.metadata().map_or(0, |file| file.len()), "bytes")
}

fn conclude(comparison: &Comparison, as_json: bool) -> Result<Outcome> {
    let (outcome, summary) = match comparison {
        Comparison::Identical { steps, hash, cut_short, unequal_length, only_poses, .. } => {
            if *cut_short && as_json {
                warn("warning: a recording was cut off, and is read to its last whole chunk.");
            }
            let summary = json!({
                "result": "identical",
                "steps": steps,
                "hash": hash.to_string(),
                "cut_short": cut_short,
                "unequal_length": unequal_length,
                "only_poses": only_poses,
            });
            (Outcome::Fine, summary)
        }
        Comparison::Different(first) => {
            (Outcome::Differ, json!({ "result": "different", "first": difference_json(first) }))
        }
        Comparison::NotComparable(cause @ Mismatch::Poses(first)) => {
            let (cause, first) = (cause.to_string(), difference_json(first));
            (Outcome::NotComparable, json!({ "result": "not_comparable", "cause": cause, "first": first }))
        }
        Comparison::NotComparable(cause) => {
            (Outcome::NotComparable, json!({ "result": "not_comparable", "cause": cause.to_string() }))
        }
        other => (Outcome::NotComparable, json!({ "result": "not_comparable", "cause": other.to_string() })),
    };
    if as_json {
        say(summary)?
    } else {
        say(comparison)?
    }
    Ok(outcome)
}

pub fn replay(Replay { recording: path, from, json }: &Replay) -> Result<Outcome> {
    let comparison = {
        let progress = progress_through(path);
        let mut recording = open(path, Some(&progress))?;
        let (mut sim, _) = Scenario::of_recording(&recording).map_err(about(path))?.build()?;
        if !recording.is_of_this_release() && !recording.has_fields() {
            progress.warn("warning: it is a light recording of another release, so it cannot be checked.");
        }
        match from.iter().try_for_each(|from| recording.seek(&mut sim, from - 1)) {
            Err(Error::Diverged(comparison)) => *comparison,
            sought => sought.and_then(|()| recording.replay(&mut sim)).map_err(about(path))?,
        }
    };
    if let (Some(from), Comparison::Identical { steps: 0, .. }) = (from, &comparison) {
        return Err(about(path)(format!("the recording ends at step {}, so there is no step {from}.", from - 1)));
    }
    conclude(&comparison, *json)
}

pub fn diff(Diff { first, second, json }: &Diff) -> Result<Outcome> {
    let comparison = open(first, Some(&progress_through(first)))?.diff(open(second, None)?);
    // An error does not say which side it was on, so the first is read again by itself.
    let culprit = || if open(first, None).is_ok_and(|first| first.last_step().is_ok()) { second } else { first };
    conclude(&comparison.map_err(|error| about(culprit())(error))?, *json)
}
