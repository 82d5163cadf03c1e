//! The CSV files of poses.

use crate::failure::Result;
use evenstep_output::Output;
use std::fmt::{Arguments, Write};
use std::path::Path;

pub const TRACE_HEADER: &str = "step,node,x,y,z,qx,qy,qz,qw,sx,sy,sz";
pub const FRAMES_HEADER: &str = "frame,time,step,alpha,node,cut,x,y,z,qx,qy,qz,qw,sx,sy,sz,fov,channel";

/// A name as a cell: quoted if need be, and marked as text if a spreadsheet would run it as a formula.
pub fn name_cell(name: &str) -> String {
    let mark = if name.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
    // A spreadsheet may be set to split at these too.
    let style = if name.contains([';', '\t']) { csv::QuoteStyle::Always } else { csv::QuoteStyle::Necessary };
    let mut writer = csv::WriterBuilder::new().quote_style(style).buffer_capacity(64).from_writer(Vec::new());
    // Writing to memory cannot fail.
    _ = writer.write_record([format!("{mark}{name}")]);
    let record = writer.into_inner().unwrap_or_default();
    String::from_utf8_lossy(record.strip_suffix(b"\n").unwrap_or(&record)).into_owned()
}

pub struct Table {
    pub output: Output,
    row: String,
}

impl Table {
    pub fn create(path: &Path, header: &str) -> Result<Self> {
        let mut output = Output::create(path)?;
        output.write(format!("{header}\n").as_bytes())?;
        Ok(Self { output, row: String::new() })
    }

    /// Writes a row of the cells in `start`, a pose, and numbers that may be absent, all in digits that round-trip.
    pub fn write(
        &mut self,
        start: Arguments<'_>,
        (position, rotation, scale): ([f64; 3], [f64; 4], [f64; 3]),
        more: &[Option<f64>],
    ) -> Result {
        self.row.clear();
        _ = self.row.write_fmt(start);
        for number in position.into_iter().chain(rotation).chain(scale).map(Some).chain(more.iter().copied()) {
            _ = match number {
                Some(number) => write!(self.row, ",{number:?}"),
                None => self.row.write_char(','),
            };
        }
        self.row.push('\n');
        Ok(self.output.write(self.row.as_bytes())?)
    }
}
