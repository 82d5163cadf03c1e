//! The logs of Unreal's CSV profiler and of FRAPS.

use super::{duration, frame_time, unit_of};
use crate::FileError;
use crate::readers::Text;
use crate::readers::table::{Header, number};
use std::time::Duration;

pub(super) fn heads_unreal(header: &Header) -> bool {
    header.column(&["events"]).is_some() && header.column(&["frametime"]).is_some()
}

/// Rows grow as the profiler meets new figures. The whole header comes again at the end, and then a row of settings.
pub(super) fn read_unreal(text: &Text, header: &Header) -> Result<Vec<Duration>, FileError> {
    let time = header.column(&["frametime"]).unwrap_or_default();
    let per_second = unit_of(text, header.line, &header.cells[time])?;
    let is_setting = |cell: &String| cell.starts_with('[') && cell.ends_with(']');
    let is_settings = |cells: &[String]| cells.first().is_some_and(is_setting) && cells.get(2).is_none_or(is_setting);
    let rows =
        header.rows_of_any_width(text).filter(|(_, cells)| !cells.starts_with(&header.cells) && !is_settings(cells));
    rows.map(|(line, cells)| frame_time(text, line, cells.get(time), per_second)).collect()
}

pub(super) fn heads_fraps(header: &Header) -> bool {
    header.cells.len() == 2 && header.column(&["time"]).is_some()
}

/// Each row has the time at which its frame ended.
pub(super) fn read_fraps(text: &Text, header: &Header) -> Result<Vec<Duration>, FileError> {
    let time = header.column(&["time"]).unwrap_or_default();
    let per_second = unit_of(text, header.line, &header.cells[time])?;
    let (mut times, mut last_end) = (Vec::new(), None);
    for row in header.rows(text) {
        let (line, cells) = row?;
        let end = number(text, line, "the time", cells.get(time))? * (1e3 / per_second);
        let Some(start) = last_end.replace(end) else { continue };
        if end < start {
            let cause =
                "the time is before the one above it. If these are the frames' lengths, name the column FrameTime.";
            return Err(text.error(line, cause));
        }
        times.push(duration(text, line, end - start)?);
    }
    Ok(times)
}
