//! Recorded poses, in the layouts of the TUM and EuRoC data sets.

mod layout;

use super::Text;
use super::table::{Line, MOST_MEBIBYTES, MOST_TITLE_LINES, lines, number, parse};
use crate::FileError;
use evenstep::{Trajectory, Transform};
use layout::{Layout, NAMES};
use std::path::Path;

/// The year 5138 as a Unix time in seconds, and 1973 as one in milliseconds.
const LATEST: f64 = 1e11;

/// Reads a trajectory. Its columns are TUM's, `timestamp tx ty tz qx qy qz qw` in seconds and metres, unless a header gives
/// other places and units, as EuRoC's does.
pub fn read_trajectory(path: impl AsRef<Path>) -> Result<Trajectory, FileError> {
    parse_trajectory(&Text::read(path.as_ref(), MOST_MEBIBYTES)?)
}

/// Whole seconds and the rest. A Unix time in one `f64` is only good to 0.2 µs.
fn split_time(cell: &str, stamp: f64, per_second: f64) -> (f64, f64) {
    let exact = || {
        let (whole, digits) = cell.split_once(['.', ',']).unwrap_or((cell, ""));
        digits.bytes().all(|digit| digit.is_ascii_digit()).then_some(())?;
        let (whole, part) = (whole.parse::<u64>().ok()?, format!("0.{digits}").parse::<f64>().ok()?);
        Some(((whole / per_second as u64) as f64, ((whole % per_second as u64) as f64 + part) / per_second))
    };
    exact().unwrap_or((stamp / per_second, 0.0))
}

/// EuRoC's files are also met with their timestamps turned into seconds.
fn are_nanoseconds<'a>(rows: impl Iterator<Item = Line<'a>>, place: usize) -> bool {
    const LONGEST_GAP: f64 = 1e4;
    let stamps: Vec<_> = rows.take(2).filter_map(|row| parse(row.cells(row.separator()).get(place)?)).collect();
    stamps.first().zip(stamps.last()).is_some_and(|(first, second)| *first > LATEST || second - first > LONGEST_GAP)
}

fn wrong_width(found: usize, wanted: usize) -> String {
    if (found, wanted) == (12, 8) {
        return "it has 12 values, as KITTI's poses do, and no time. Convert it to TUM format with its times.txt."
            .to_owned();
    }
    format!("the row has {found} values. It must have {wanted}: {}, or those that a header names.", NAMES.join(" "))
}

pub(crate) fn parse_trajectory(text: &Text) -> Result<Trajectory, FileError> {
    let Layout { places, width, per_second, per_metre, is_euroc } = Layout::of(text)?;
    let rows = lines(text).skip(lines(text).take(MOST_TITLE_LINES).take_while(Line::is_title).count());
    let per_second = per_second.unwrap_or(if is_euroc && are_nanoseconds(rows.clone(), places[0]) { 1e9 } else { 1.0 });
    let (mut samples, mut start) = (Vec::<(f64, Transform)>::new(), None);
    for line in rows {
        let refuse = |cause: &str| Err(text.error(line.number, cause));
        let cells = line.cells(line.separator());
        if cells.len() != width {
            return refuse(&wrong_width(cells.len(), width));
        }
        let mut values = [0.0; 8];
        for ((value, name), &place) in values.iter_mut().zip(NAMES).zip(&places) {
            *value = number(text, line.number, name, cells.get(place))?;
        }
        let [stamp, x, y, z, rotation @ ..] = values;
        if stamp.abs() > LATEST * per_second {
            return refuse(
                "the timestamp is too large to be in seconds. Give its unit in a header, as in timestamp[ns].",
            );
        }
        let (whole, part) = split_time(&cells[places[0]], stamp, per_second);
        let start = *start.get_or_insert((whole, part));
        let time = (whole - start.0) + (part - start.1);
        if samples.last().is_some_and(|last| time < last.0) {
            return refuse("the timestamp is before the one above it. Sort the rows by time.");
        }
        if rotation == [0.0; 4] {
            return refuse("the rotation has zero length. No rotation is 0 0 0 1.");
        }
        samples.push((
            time,
            Transform::at([x / per_metre[0], y / per_metre[1], z / per_metre[2]]).with_rotation(rotation),
        ));
    }
    match samples[..] {
        [] => Err(text.error(None, format!("it has no samples. Each row must be: {}.", NAMES.join(" ")))),
        [_, .., (0.0, _)] if per_second > 1.0 => Err(text.error(
            None,
            "all its timestamps are the same. A spreadsheet may have rounded them, so give the original.",
        )),
        _ => Trajectory::new(samples).map_err(|error| text.error(None, error)),
    }
}
