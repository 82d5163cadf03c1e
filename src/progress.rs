//! The progress bar.

use evenstep_output::warn;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::fmt::Display;
use std::io;
use std::time::Duration;

/// A bar on standard error, if that is a terminal, once the work has taken half a second.
#[derive(Clone)]
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(total: u64, unit: &'static str) -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {human_pos} of {human_len} {msg}, {eta} left");
        let bar = ProgressBar::with_draw_target(Some(total), ProgressDrawTarget::hidden()).with_message(unit);
        Self(
            bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
                .with_finish(indicatif::ProgressFinish::AndClear),
        )
    }

    pub fn reach(&self, done: u64) {
        if done.is_multiple_of(16) {
            if self.0.is_hidden()
                && self.0.elapsed() > Duration::from_millis(500)
                && io::IsTerminal::is_terminal(&io::stderr())
            {
                self.0.set_draw_target(ProgressDrawTarget::stderr());
            }
            self.0.set_position(done);
        }
    }

    /// A reader that moves the bar by the bytes that it has read.
    pub fn of_reading<R: io::Read>(&self, source: R) -> impl io::Read + use<R> {
        Counted { source, progress: self.clone(), bytes: 0 }
    }

    pub fn warn(&self, text: impl Display) {
        self.0.suspend(|| warn(text));
    }
}

struct Counted<R> {
    source: R,
    progress: Progress,
    bytes: u64,
}

impl<R: io::Read> io::Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.source.read(buffer)?;
        self.bytes += read as u64;
        self.progress.reach(self.bytes - self.bytes % 16);
        Ok(read)
    }
}
