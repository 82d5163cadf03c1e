//! Which column of a trajectory is which, and in what unit.

use crate::FileError;
use crate::readers::table::{Header, Line, MOST_TITLE_LINES, Separator, heading, lines};
use crate::readers::{Text, units};

pub(super) const NAMES: [&str; 8] = ["timestamp", "tx", "ty", "tz", "qx", "qy", "qz", "qw"];

pub(super) struct Layout {
    /// Where each of [`NAMES`] is.
    pub places: [usize; 8],
    /// How many cells a row has.
    pub width: usize,
    /// How many of the timestamps' unit are in a second, if the header says.
    pub per_second: Option<f64>,
    pub per_metre: [f64; 3],
    /// EuRoC's timestamps are in nanoseconds, though its ground truth does not say so.
    pub is_euroc: bool,
}

impl Layout {
    const TUM: Self =
        Self { places: [0, 1, 2, 3, 4, 5, 6, 7], width: 8, per_second: None, per_metre: [1.0; 3], is_euroc: false };

    /// A column that the header does not name is in its usual place.
    pub fn of(text: &Text) -> Result<Self, FileError> {
        let Some(header) = find_header(text) else { return Ok(Self::TUM) };
        let roles: Vec<_> = header.cells.iter().map(|cell| role(cell)).collect();
        let named = Self::TUM.places.map(|wanted| roles.iter().position(|&role| role == Some(wanted)));
        let places = Self::TUM.places.map(|column| named[column].unwrap_or(column));
        let is_euroc = header.cells.iter().any(|cell| cell.to_lowercase().contains("_rs_"));
        if is_euroc && named.contains(&None) {
            let cause = "it is a file of EuRoC that has no whole poses. Give state_groundtruth_estimate0/data.csv.";
            return Err(text.error(header.line, cause));
        }
        if (1..8).any(|column| places[..column].contains(&places[column])) {
            let cause = format!("the header's columns are not clear. Name them: {}.", NAMES.join(" "));
            return Err(text.error(header.line, cause));
        }
        let title = |column: usize| header.cells.get(places[column]).map_or("", String::as_str);
        Ok(Self {
            places,
            width: if named.contains(&None) { 8 } else { header.cells.len() },
            per_second: units::per_second(title(0)),
            per_metre: [1, 2, 3].map(|column| units::per_metre(title(column)).unwrap_or(1.0)),
            is_euroc,
        })
    }
}

/// Which of [`NAMES`] a heading means, as do `qw`, `q_RS_w []` and `pose.orientation.w` the last.
fn role(cell: &str) -> Option<usize> {
    const TIMES: [&str; 4] = ["timestamp", "time", "stamp", "t"];
    const POSITIONS: [&str; 6] = ["", "t", "p", "pos", "position", "translation"];
    const ROTATIONS: [&str; 5] = ["q", "quat", "quaternion", "orientation", "rotation"];
    let name = units::without_unit(cell).split(['(', '[']).next()?.trim().to_lowercase();
    if TIMES.contains(&heading(&name).as_str()) {
        return Some(0);
    }
    let axis = "xyzw".find(name.chars().last()?)?;
    let stem = name[..name.len() - 1].trim_end_matches(['_', '.', ' ']);
    let is_one_of = |kinds: &[&str]| stem.split(['_', '.', ' ']).any(|word| kinds.contains(&word));
    if is_one_of(&ROTATIONS) { Some(4 + axis) } else { (axis < 3 && is_one_of(&POSITIONS)).then_some(1 + axis) }
}

/// The last title or comment above the rows that names their columns.
fn find_header(text: &Text) -> Option<Header> {
    let first_row = lines(text).take(MOST_TITLE_LINES + 1).find(|line| !line.is_title())?;
    let width = first_row.cells(first_row.separator()).len();
    let above = text.content.lines().zip(1..first_row.number);
    let headers = above.filter_map(|(line, number)| {
        let is_comment = line.trim_start_matches([' ', '"']).starts_with('#');
        let header = header_of(line, number);
        let roles: Vec<_> = header.cells.iter().filter_map(|cell| role(cell)).collect();
        // A comment may be a sentence that uses the names.
        let heads = if is_comment { header.cells.len() == width && !roles.is_empty() } else { roles.contains(&7) };
        heads.then_some((roles.len(), header))
    });
    headers.max_by_key(|&(named, _)| named).map(|(_, header)| header)
}

fn header_of(line: &str, number: usize) -> Header {
    // As in `# columns: t x y z`.
    let line = line.split_once(": ").map_or(line, |(_, names)| names).trim_start().trim_start_matches('#');
    let line = Line { number, content: line.split_once(" #").map_or(line, |(names, _)| names) };
    let separator = if line.content.contains([',', ';', '|']) { line.separator() } else { Separator::Spaces };
    let mut cells = Vec::<String>::new();
    for cell in line.cells(separator) {
        // Where spaces part the cells, a unit in brackets belongs to the name before it.
        match cells.last_mut() {
            Some(name) if cell.starts_with(['(', '[']) || name.rfind(['(', '[']) > name.rfind([')', ']']) => {
                *name += &cell
            }
            _ => cells.push(cell),
        }
    }
    Header { line: number, separator, cells }
}
