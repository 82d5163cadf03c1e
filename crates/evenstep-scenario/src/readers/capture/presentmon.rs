//! Tables with a row for each present: those of every PresentMon, and of OCAT, FrameView and CapFrameX, which build on it.

use super::displays::{Measure, display_times};
use super::{Capture, frame_time, unit_of};
use crate::FileError;
use crate::error::{excerpt, listed};
use crate::readers::Text;
use crate::readers::table::{Header, heading, parse};
use std::collections::BTreeSet;
use std::time::Duration;

/// The best first. The last two have only a part of a frame's time, and the wait has the rest.
pub(super) const TIME_COLUMNS: &[&str] = &["msbetweenpresents", "frametime", "cpubusy", "mscpubusy"];
const WAIT_COLUMNS: &[&str] = &["cpuwait", "mscpuwait"];

const DISPLAY_COLUMNS: [(&str, Measure); 3] = [
    ("msbetweendisplaychange", Measure::SinceLast),
    ("msuntildisplayed", Measure::Latency),
    ("displayedtime", Measure::Stay),
];

struct Columns {
    /// Those that add up to a frame's time, each with how many of its unit are in a second.
    parts: Vec<(usize, f64)>,
    /// The process's name, its id, and the swap chain.
    owners: [Option<usize>; 3],
    display: Option<(usize, Measure)>,
    dropped: Option<usize>,
    frame_type: Option<usize>,
    multiplier: Option<usize>,
}

impl Columns {
    fn of(text: &Text, header: &Header) -> Result<Self, FileError> {
        let column = |name| header.column(&[name]);
        let mut parts = Vec::from_iter(header.column(TIME_COLUMNS));
        if header.column(&TIME_COLUMNS[..2]).is_none() {
            let cause = "it has CPUBusy and no CPUWait, and a frame's time is their sum. Give the whole capture.";
            parts.push(header.column(WAIT_COLUMNS).ok_or_else(|| text.error(header.line, cause))?);
        }
        let with_unit = |part: usize| Ok((part, unit_of(text, header.line, &header.cells[part])?));
        Ok(Self {
            parts: parts.into_iter().map(with_unit).collect::<Result<_, FileError>>()?,
            owners: ["application", "processid", "swapchainaddress"].map(column),
            display: DISPLAY_COLUMNS.into_iter().find_map(|(name, measure)| Some((column(name)?, measure))),
            dropped: column("dropped"),
            frame_type: column("frametype"),
            multiplier: column("framegenmultiplier"),
        })
    }

    fn has_time(&self, cells: &[String]) -> bool {
        // PresentMon has none for the first frame of a swap chain.
        !self.parts.iter().any(|&(part, _)| cells.get(part).is_some_and(|cell| cell.eq_ignore_ascii_case("NA")))
    }

    fn time(&self, text: &Text, line: usize, cells: &[String]) -> Result<Duration, FileError> {
        self.parts.iter().map(|&(part, per_second)| frame_time(text, line, cells.get(part), per_second)).sum()
    }

    fn display_figure(&self, cells: &[String]) -> Option<f64> {
        let is_dropped = cell(cells, self.dropped).is_some_and(|cell| ["1", "true"].contains(&heading(cell).as_str()));
        parse(cells.get(self.display?.0)?).filter(|_| !is_dropped)
    }

    fn has_generation(&self, cells: &[String]) -> bool {
        const NOT_GENERATED: [&str; 6] = ["application", "notset", "unspecified", "repeated", "na", ""];
        cell(cells, self.frame_type).is_some_and(|kind| !NOT_GENERATED.contains(&heading(kind).as_str()))
            || cell(cells, self.multiplier).and_then(|cell| parse(cell)).is_some_and(|multiplier| multiplier > 1.0)
    }
}

fn cell(cells: &[String], column: Option<usize>) -> Option<&String> {
    cells.get(column?)
}

fn note(seen: &mut BTreeSet<String>, value: Option<&String>) {
    seen.extend(value.filter(|value| !seen.contains(*value)).cloned());
}

/// PresentMon gives a null address for a frame whose swap chain it did not see, as at the end of a capture.
fn is_null(address: &str) -> bool {
    address.chars().all(|character| matches!(character, '0' | 'x' | 'X'))
}

pub(super) fn read(text: &Text, header: &Header, process: Option<&str>) -> Result<Capture, FileError> {
    let columns = Columns::of(text, header)?;
    let [mut names, mut ids, mut chains] = [const { BTreeSet::new() }; 3];
    let (mut capture, mut figures, mut first_generated, mut first_note) = (Capture::default(), Vec::new(), None, None);
    for row in header.rows(text) {
        let (line, cells) = row?;
        // Version 1.3 ends with a line about the events that it lost.
        if let Some(said) = cells.first().filter(|first| first.to_lowercase().starts_with("warning:")) {
            first_note.get_or_insert_with(|| text.error(line, format!("the capture says {}.", excerpt(said))));
            continue;
        }
        let owners @ [name, id, chain] = columns.owners.map(|column| cell(&cells, column));
        note(&mut names, name);
        let is_wanted =
            process.is_none_or(|wanted| owners.iter().flatten().any(|owner| owner.eq_ignore_ascii_case(wanted)));
        if is_wanted && columns.has_time(&cells) {
            note(&mut ids, id);
            note(&mut chains, chain.filter(|address| !is_null(address)));
            capture.frame_times.push(columns.time(text, line, &cells)?);
            figures.push(columns.display_figure(&cells));
            first_generated = first_generated.or(columns.has_generation(&cells).then_some(line));
        }
    }
    check_choice(process, &names, &ids, capture.frame_times.is_empty()).map_err(|cause| text.error(None, cause))?;

    capture.warnings.extend(first_note);
    if let Some(line) = first_generated {
        let cause = "frame generation is on, and its frames count as the game's own. Capture with it off.";
        capture.warnings.push(text.error(line, cause));
    }
    if chains.len() > 1 {
        let cause = format!(
            "the frames of several swap chains are played as one. Choose one with --process: {}.",
            listed(chains)
        );
        capture.warnings.push(text.error(None, cause));
    } else if let Some((_, measure)) = columns.display {
        capture.display_times = display_times(measure, &figures, &capture.frame_times);
    }
    Ok(capture)
}

/// `names` has all the capture's processes, and `ids` those whose frames were taken.
fn check_choice(
    process: Option<&str>,
    names: &BTreeSet<String>,
    ids: &BTreeSet<String>,
    is_empty: bool,
) -> Result<(), String> {
    match process {
        None if names.len() > 1 => {
            Err(format!("it has several processes. Choose one with --process: {}.", listed(names)))
        }
        _ if ids.len() > 1 => {
            Err(format!("it has several processes of one name. Choose one's id with --process: {}.", listed(ids)))
        }
        Some(process) if is_empty && !names.is_empty() => {
            Err(format!("it has no frames of {}. --process can be: {}.", excerpt(process), listed(names)))
        }
        _ => Ok(()),
    }
}
