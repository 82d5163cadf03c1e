//! CapFrameX's JSON, which has PresentMon's columns as arrays.

use super::displays::{Measure, display_times};
use super::{Capture, duration};
use crate::FileError;
use crate::error::excerpt;
use crate::readers::Text;
use serde::Deserialize;
use serde::de::IgnoredAny;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Session {
    info: Option<Info>,
    runs: Vec<Run>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Info {
    process_name: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Run {
    capture_data: Columns,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Columns {
    ms_between_presents: Vec<Figure>,
    ms_between_display_change: Option<Vec<Figure>>,
    dropped: Option<Vec<bool>>,
}

/// One that was not measured is written as `"NaN"`.
#[derive(Deserialize)]
#[serde(untagged)]
enum Figure {
    Known(f64),
    Unknown(IgnoredAny),
}

impl Columns {
    fn display_figure(&self, frame: usize) -> Option<f64> {
        let is_dropped = self.dropped.as_ref().and_then(|dropped| dropped.get(frame)) == Some(&true);
        match self.ms_between_display_change.as_ref()?.get(frame)? {
            Figure::Known(milliseconds) if !is_dropped => Some(*milliseconds),
            _ => None,
        }
    }
}

fn is_same_program(one: &str, other: &str) -> bool {
    one.to_lowercase().trim_end_matches(".exe") == other.to_lowercase().trim_end_matches(".exe")
}

pub(super) fn read(text: &Text, process: Option<&str>) -> Result<Capture, FileError> {
    let Session { info, runs } = serde_json::from_str(&text.content).map_err(|error| {
        text.error(
            error.line(),
            format!("it is JSON, but not a whole capture of CapFrameX: {}.", excerpt(&error.to_string())),
        )
    })?;
    let name = info.and_then(|info| info.process_name).unwrap_or_default();
    if let Some(process) = process.filter(|process| !is_same_program(process, &name)) {
        return Err(text.error(None, format!("it has no frames of {}, only of {}.", excerpt(process), excerpt(&name))));
    }
    let (mut capture, mut figures) = (Capture::default(), Vec::new());
    for Run { capture_data: columns } in &runs {
        for (frame, figure) in columns.ms_between_presents.iter().enumerate() {
            let Figure::Known(milliseconds) = *figure else {
                return Err(text.error(None, format!("item {} of MsBetweenPresents is not a number.", frame + 1)));
            };
            capture.frame_times.push(duration(text, None, milliseconds)?);
            figures.push(columns.display_figure(frame));
        }
    }
    if runs.len() > 1 {
        capture.warnings.push(text.error(None, format!("its {} runs are played one after another.", runs.len())));
    }
    capture.display_times = display_times(Measure::SinceLast, &figures, &capture.frame_times);
    Ok(capture)
}
