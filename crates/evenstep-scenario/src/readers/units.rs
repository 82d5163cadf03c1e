//! The unit that a heading gives: in brackets, or as its last word.

use super::table::heading;

/// How many of each are in a second.
const TIMES: [(&[&str], f64); 4] = [
    (&["s", "sec", "secs", "seconds"], 1.0),
    (&["ms", "msec", "milliseconds"], 1e3),
    // The micro sign, and the Greek letter that a change of case turns it into.
    (&["us", "\u{b5}s", "\u{3bc}s", "usec", "microseconds"], 1e6),
    (&["ns", "nsec", "nanoseconds"], 1e9),
];

/// How many of each are in a metre.
const LENGTHS: [(&[&str], f64); 4] = [(&["km"], 1e-3), (&["m"], 1.0), (&["cm"], 1e2), (&["mm"], 1e3)];

/// A heading's name, and what may be its unit.
fn parted(cell: &str) -> (&str, String) {
    let cell = cell.trim_matches(|letter: char| letter.is_whitespace() || ",;\"".contains(letter));
    let (name, unit) = cell.rsplit_once(['(', '[']).or(cell.rsplit_once(['_', ' ', '/'])).unwrap_or(("", cell));
    (name, heading(unit))
}

fn look_up(cell: &str, units: &[(&[&str], f64)]) -> Option<f64> {
    let (_, unit) = parted(cell);
    units.iter().find(|(names, _)| names.contains(&unit.as_str())).map(|&(_, count)| count)
}

pub(super) fn per_second(cell: &str) -> Option<f64> {
    look_up(cell, &TIMES)
}

pub(super) fn per_metre(cell: &str) -> Option<f64> {
    look_up(cell, &LENGTHS)
}

pub(super) fn is_rate(cell: &str) -> bool {
    ["fps", "hz"].contains(&parted(cell).1.as_str())
}

pub(super) fn without_unit(cell: &str) -> &str {
    if per_second(cell).or(per_metre(cell)).is_some() { parted(cell).0 } else { cell }
}
