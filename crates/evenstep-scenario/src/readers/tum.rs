use super::Text;
use super::table::{Header, Line, MOST_MEBIBYTES, MOST_TITLE_LINES, lines, number};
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

pub(crate) fn parse_trajectory(text: &Text) -> Result<Trajectory, FileError> {
    let header = Header::find(text, &["qw"]);
    let named =
        header.as_ref().and_then(|header| COLUMNS.iter().map(|names| header.column(names)).collect::<Option<Vec<_>>>());
    let width = header.filter(|_| named.is_some()).map_or(8, |header| header.cells.len());
    let places = named.unwrap_or_else(|| (0..8).collect());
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
