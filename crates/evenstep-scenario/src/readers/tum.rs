use super::Text;
use super::table::{Header, Line, MOST_MEBIBYTES, MOST_TITLE_LINES, Separator, lines, number};
use crate::FileError;
use evenstep::{Trajectory, Transform};
use std::path::Path;

/// Each column's name, and what else a header may call it.
const COLUMNS: [&[&str]; 8] =
    [&["timestamp", "time", "t"], &["tx", "x"], &["ty", "y"], &["tz", "z"], &["qx"], &["qy"], &["qz"], &["qw"]];

/// Reads a trajectory in TUM format: `timestamp tx ty tz qx qy qz qw`, in seconds and metres.
pub fn read_trajectory(path: impl AsRef<Path>) -> Result<Trajectory, FileError> {
    parse_trajectory(&Text::read(path.as_ref(), MOST_MEBIBYTES)?)
}

/// Whole seconds and the rest. A Unix time in one `f64` is only good to 0.2 µs.
fn split_time(cell: &str, seconds: f64) -> (f64, f64) {
    let exact = cell.split_once(['.', ',']).and_then(|(whole, part)| {
        part.bytes().all(|digit| digit.is_ascii_digit()).then_some(())?;
        Some((whole.parse::<u64>().ok()? as f64, format!("0.{part}").parse().ok()?))
    });
    exact.unwrap_or((seconds, 0.0))
}

/// The format's own header is a comment, and some programs write one with `qw` first.
fn commented_header(text: &Text) -> Option<Header> {
    let first_row = lines(text).find(|line| !line.is_title())?.number;
    text.content.lines().zip(1..first_row).find_map(|(line, number)| {
        let line = Line { number, content: line.trim_start().strip_prefix('#')? };
        let separator = if line.content.contains([',', ';']) { line.separator() } else { Separator::Spaces };
        let header = Header { line: number, separator, cells: line.cells(separator) };
        (header.cells.len() == 8 && COLUMNS[4..].iter().all(|names| header.column(names).is_some())).then_some(header)
    })
}

/// Where each column is, and how many a row has. One that the header does not name is in its usual place.
fn layout(text: &Text) -> Result<([usize; 8], usize), FileError> {
    let usual = std::array::from_fn(|place| place);
    let Some(header) = Header::find(text, &["qw"]).or_else(|| commented_header(text)) else { return Ok((usual, 8)) };
    let places = usual.map(|place| header.column(COLUMNS[place]).unwrap_or(place));
    if COLUMNS.iter().all(|names| header.column(names).is_some()) {
        Ok((places, header.cells.len()))
    } else if (1..8).any(|column| places[..column].contains(&places[column])) {
        Err(text.error(header.line, "the header's columns are not clear. Name them: timestamp tx ty tz qx qy qz qw."))
    } else {
        Ok((places, 8))
    }
}

pub(crate) fn parse_trajectory(text: &Text) -> Result<Trajectory, FileError> {
    /// The year 5138 as a Unix time in seconds, and 1973 as one in milliseconds.
    const LATEST: f64 = 1e11;
    let (places, width) = layout(text)?;
    let titles = lines(text).take(MOST_TITLE_LINES).take_while(Line::is_title).count();
    let (mut samples, mut start) = (Vec::<(f64, Transform)>::new(), None);
    for line in lines(text).skip(titles) {
        let cells = line.cells(line.separator());
        if cells.len() != width {
            let cause =
                format!("the row has {} values. It must have {width}: timestamp tx ty tz qx qy qz qw.", cells.len());
            return Err(text.error(line.number, cause));
        }
        let mut values = [0.0; 8];
        for ((value, names), &place) in values.iter_mut().zip(COLUMNS).zip(&places) {
            *value = number(text, line.number, names[0], cells.get(place))?;
        }
        let [stamp, x, y, z, qx, qy, qz, qw] = values;
        if stamp.abs() > LATEST {
            return Err(text.error(line.number, "the timestamp is too large to be in seconds. Convert it to seconds."));
        }
        let (whole, part) = split_time(&cells[places[0]], stamp);
        let start = *start.get_or_insert((whole, part));
        let time = (whole - start.0) + (part - start.1);
        if samples.last().is_some_and(|last| time < last.0) {
            return Err(text.error(line.number, "the timestamp is before the one above it. Sort the rows by time."));
        }
        if [qx, qy, qz, qw] == [0.0; 4] {
            return Err(text.error(line.number, "the rotation has zero length. No rotation is 0 0 0 1."));
        }
        samples.push((time, Transform::at([x, y, z]).with_rotation([qx, qy, qz, qw])));
    }
    if samples.is_empty() {
        return Err(text.error(None, "it has no samples. Each row must be: timestamp tx ty tz qx qy qz qw."));
    }
    Trajectory::new(samples).map_err(|error| text.error(None, error))
}
