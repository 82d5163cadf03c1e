use super::Text;
use super::table::{Header, MOST_MEBIBYTES, heading, number};
use crate::FileError;
use crate::error::excerpt;
use evenstep::{Button, Game, Input, Simulation};
use serde::{Deserialize, Serialize};
use std::path::Path;
use std::sync::Arc;

/// The input of a scenario. Each channel is from −1 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Controls {
    /// Forwards, or backwards if negative.
    pub throttle: f64,
    /// To the right, or to the left if negative.
    pub steer: f64,
    /// In the air: nose up, or down if negative.
    pub pitch: f64,
    /// Puts a vehicle back at its last checkpoint. A script does not press it.
    pub respawn: Button,
}

impl Input for Controls {
    fn clear_events(&mut self) {
        self.respawn.clear_events();
    }
}

const CHANNELS: [&str; 3] = ["throttle", "steer", "pitch"];
/// Any other column is refused, since it may be a channel that is misspelt.
const NOTES: [&str; 6] = ["note", "notes", "comment", "comments", "remark", "remarks"];

/// Input for each step, from a CSV with a `step` column and a column for each channel. A row holds from its step until
/// the next row's, and a channel with no column is 0. As a [`Game`], it gives each step its input.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct InputScript(Arc<[(u64, Controls)]>);

impl InputScript {
    /// Reads one from a file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::parse(&Text::read(path.as_ref(), MOST_MEBIBYTES)?)
    }

    /// The input of a step.
    pub fn at(&self, step: u64) -> Controls {
        self.0[..self.0.partition_point(|row| row.0 <= step)].last().map_or_else(Controls::default, |row| row.1)
    }

    pub(crate) fn parse(text: &Text) -> Result<Self, FileError> {
        let no_header = || {
            text.error(
                None,
                "it has no header with a step column. The first row must be like: step,throttle,steer,pitch.",
            )
        };
        let header = Header::find(text, &["step"]).ok_or_else(no_header)?;
        let headings: Vec<_> = header.cells.iter().map(|cell| heading(cell)).collect();
        for (place, (name, cell)) in
            headings.iter().zip(&header.cells).enumerate().filter(|(_, (_, cell))| !cell.is_empty())
        {
            if name != "step" && !CHANNELS.iter().chain(&NOTES).any(|known| known == name) {
                return Err(text.error(
                    header.line,
                    format!(
                        "{} is not an input channel. Those are: {}. A column named notes is left out.",
                        excerpt(cell),
                        CHANNELS.join(", ")
                    ),
                ));
            }
            if headings[..place].contains(name) {
                return Err(text.error(header.line, format!("there are two {name} columns. Keep one.")));
            }
        }
        let (step_column, columns) = (header.column(&["step"]), CHANNELS.map(|name| header.column(&[name])));
        let mut rows = Vec::<(u64, Controls)>::new();
        for row in header.rows(text) {
            let (line, cells) = row?;
            let step = number(text, line, "step", step_column.and_then(|column| cells.get(column)))?;
            let ambiguous = step_column
                .is_some_and(|column| cells[column].rsplit_once(['.', ',']).is_some_and(|(_, part)| part == "000"));
            if step < 0.0 || step.fract() != 0.0 || step > 1e15 || ambiguous {
                let cell = excerpt(&cells[step_column.unwrap_or_default()]);
                return Err(text.error(
                    line,
                    format!("step is {cell}. It must be a whole number from 0, with no digit grouping."),
                ));
            }
            if let Some((last, _)) = rows.last().filter(|last| last.0 >= step as u64) {
                return Err(text.error(
                    line,
                    format!("step {step} comes after step {last}. Each row's step must be larger than the last."),
                ));
            }
            let mut values = [0.0; 3];
            for ((value, name), column) in values.iter_mut().zip(CHANNELS).zip(columns) {
                // Adding zero makes a spreadsheet's −0 the 0 that it means.
                *value = column.map_or(Ok(0.0), |column| number(text, line, name, cells.get(column)))? + 0.0;
                if value.abs() > 1.0 {
                    return Err(text.error(line, format!("{name} is {value:?}. It must be from -1 to 1.")));
                }
            }
            rows.push((
                step as u64,
                Controls { throttle: values[0], steer: values[1], pitch: values[2], ..Controls::default() },
            ));
        }
        if rows.is_empty() {
            return Err(text.error(None, "it has a header and no rows. Give at least one."));
        }
        Ok(Self(rows.into()))
    }
}

impl Game<Controls> for InputScript {
    fn before_step(&mut self, sim: &mut Simulation<Controls>) -> evenstep::Result {
        *sim.input_mut() = self.at(sim.steps() + 1);
        Ok(())
    }
}
