//! Frame times, as the tools that measure them write them.

mod capframex;
mod displays;
mod engines;
mod list;
mod mangohud;
mod presentmon;

use super::table::{Header, MOST_MEBIBYTES, Separator, lines, number};
use super::{Text, units};
use crate::FileError;
use crate::error::excerpt;
use std::path::Path;
use std::time::Duration;

/// The frames of a game, as a tool measured them.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Capture {
    /// How long each frame took.
    pub frame_times: Vec<Duration>,
    /// When each frame reached the screen, from an arbitrary start, or `None` for one that never did. The list is empty if
    /// the capture does not say.
    pub display_times: Vec<Option<Duration>>,
    /// The reasons why the frames may not be what the player saw.
    pub warnings: Vec<FileError>,
}

impl Capture {
    fn of(frame_times: Vec<Duration>) -> Self {
        Self { frame_times, ..Self::default() }
    }
}

/// Reads a capture of PresentMon, OCAT, FrameView, CapFrameX, MangoHud, FRAPS or Unreal's CSV profiler, or one duration in
/// milliseconds a line.
///
/// A capture of several processes needs `process`: a name, a process id, or the address of one swap chain.
///
/// ```no_run
/// let capture = evenstep_scenario::read_capture("presentmon.csv", Some("game.exe"))?;
/// println!("{} frames, with {} warnings", capture.frame_times.len(), capture.warnings.len());
/// # Ok::<(), evenstep_scenario::FileError>(())
/// ```
pub fn read_capture(path: impl AsRef<Path>, process: Option<&str>) -> Result<Capture, FileError> {
    let text = Text::read(path.as_ref(), MOST_MEBIBYTES)?;
    let capture = match text.content.trim_start().chars().next() {
        Some('{') => capframex::read(&text, process)?,
        _ if lines(&text).next().is_none() => Capture::default(),
        _ => read_table(&text, process)?,
    };
    if capture.frame_times.is_empty() {
        return Err(text.error(None, "it has no frame times. Give a capture, or one duration in milliseconds a line."));
    }
    Ok(capture)
}

/// Reads only the frame times of what [`read_capture`] reads.
pub fn read_frame_times(path: impl AsRef<Path>, process: Option<&str>) -> Result<Vec<Duration>, FileError> {
    Ok(read_capture(path, process)?.frame_times)
}

fn read_table(text: &Text, process: Option<&str>) -> Result<Capture, FileError> {
    let find = |names| {
        Header::find(text, names).filter(|header| header.cells.len() > 1 && header.separator != Separator::Spaces)
    };
    let header = find(presentmon::TIME_COLUMNS);
    if process.is_some() && header.as_ref().is_none_or(|header| header.column(&["application"]).is_none()) {
        return Err(text.error(None, "it has no Application column, so --process does not apply. Leave that out."));
    }
    if let Some(header) = header {
        return match header {
            _ if mangohud::heads(&header) => mangohud::read(text, &header).map(Capture::of),
            _ if engines::heads_unreal(&header) => engines::read_unreal(text, &header).map(Capture::of),
            _ => presentmon::read(text, &header, process),
        };
    }
    if let Some(summary) = find(&["averagefps", "avgfps", "avg"]) {
        let cause =
            "it is a summary, with no frames. Give the log that was written beside it, which has a row for each.";
        return Err(text.error(summary.line, cause));
    }
    match find(&["frame"]).filter(engines::heads_fraps) {
        Some(header) => engines::read_fraps(text, &header).map(Capture::of),
        None => list::read(text).map(Capture::of),
    }
}

/// How many of a heading's unit are in a second. With no unit, it is milliseconds.
fn unit_of(text: &Text, line: usize, heading: &str) -> Result<f64, FileError> {
    if units::is_rate(heading) {
        let cause =
            format!("the heading is {}, which is a rate. Give each frame's time, in milliseconds.", excerpt(heading));
        return Err(text.error(line, cause));
    }
    Ok(units::per_second(heading).unwrap_or(1e3))
}

fn duration(text: &Text, line: impl Into<Option<usize>>, milliseconds: f64) -> Result<Duration, FileError> {
    const A_DAY: f64 = 86_400_000.0;
    if !(0.0..=A_DAY).contains(&milliseconds) {
        return Err(text.error(line, format!("the frame time is {milliseconds:?} ms. It must be from 0 to a day.")));
    }
    Ok(Duration::from_nanos((milliseconds * 1e6).round() as u64))
}

fn frame_time(text: &Text, line: usize, cell: Option<&String>, per_second: f64) -> Result<Duration, FileError> {
    duration(text, line, number(text, line, "the frame time", cell)? * (1e3 / per_second))
}
