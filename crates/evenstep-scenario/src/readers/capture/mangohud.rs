//! MangoHud's logs. Their units have changed between versions and the header does not say them, so the rows must.

use super::duration;
use crate::FileError;
use crate::readers::table::{Header, number, parse};
use crate::readers::{Text, units};
use std::time::Duration;

struct Row {
    line: usize,
    frame_time: f64,
    fps: Option<f64>,
    elapsed: Option<f64>,
}

pub(super) fn heads(header: &Header) -> bool {
    let has = |name| header.column(&[name]).is_some();
    has("fps") && has("frametime") && !has("application") && !has("events")
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}

pub(super) fn read(text: &Text, header: &Header) -> Result<Vec<Duration>, FileError> {
    let time = header.column(&["frametime"]).unwrap_or_default();
    let [fps, elapsed] = ["fps", "elapsed"].map(|name| header.column(&[name]));
    let mut rows = Vec::new();
    for row in header.rows(text) {
        let (line, cells) = row?;
        let [fps, elapsed] = [fps, elapsed].map(|column| parse(cells.get(column?)?));
        rows.push(Row { line, frame_time: number(text, line, "the frame time", cells.get(time))?, fps, elapsed });
    }
    // A frame's rate times its length is a second: near 1,000 in milliseconds, and near 1,000,000 in microseconds.
    let is_micro =
        median(rows.iter().filter_map(|row| Some(row.fps? * row.frame_time))).is_some_and(|second| second > 1e5);
    let per_second = units::per_second(&header.cells[time]).unwrap_or(if is_micro { 1e6 } else { 1e3 });
    if are_samples(&rows, per_second) {
        let cause =
            "it is a MangoHud log of samples, and its rows are not frames. Log every frame, with log_interval=0.";
        return Err(text.error(header.line, cause));
    }
    rows.iter().map(|row| duration(text, row.line, row.frame_time * (1e3 / per_second))).collect()
}

/// Whether the rows are not a frame apart, in any unit that `elapsed` may have.
fn are_samples(rows: &[Row], per_second: f64) -> bool {
    let apart = median(rows.windows(2).filter_map(|pair| Some(pair[1].elapsed? - pair[0].elapsed?)));
    let seconds = median(rows.iter().skip(1).map(|row| row.frame_time / per_second));
    let Some((apart, seconds)) = apart.zip(seconds) else { return false };
    ![1.0, 1e3, 1e6, 1e9].iter().any(|unit| (0.8..1.25).contains(&(apart / unit / seconds)))
}
