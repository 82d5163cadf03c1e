//! Standard output and error, the progress bar, and files that replace nothing until the run has succeeded.

use crate::failure::{Failure, Result};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use tempfile::TempPath;

/// A reader that has gone away, such as `head`, is no fault.
pub fn say(text: impl Display) {
    _ = writeln!(io::stdout(), "{text}");
}

pub fn warn(text: impl Display) {
    _ = writeln!(io::stderr(), "{text}");
}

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

/// A file that is written beside its place, and moved there by [`Output::commit_all`].
pub struct Output {
    path: PathBuf,
    file: BufWriter<File>,
    /// The temporary file and where it goes. A device or a pipe is written directly.
    pending: Option<(TempPath, PathBuf)>,
}

/// Where a path leads, whether or not its last part exists.
fn resolved(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().or_else(|_| {
        let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        Ok(folder.canonicalize()?.join(path.file_name().ok_or(io::ErrorKind::InvalidFilename)?))
    })
}

/// Refuses an output that is also an input, or another output.
pub fn check_distinct<'a>(
    inputs: impl IntoIterator<Item = &'a Path>,
    outputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result {
    let mut seen: Vec<_> = inputs.into_iter().filter_map(|path| path.canonicalize().ok()).collect();
    for output in outputs.into_iter().filter(|path| path.is_file() || !path.exists()) {
        let Ok(place) = resolved(output) else { continue };
        if seen.contains(&place) {
            return Err(Failure::Arguments(format!(
                "{} is already read or written by this run. Name another file.",
                output.display()
            )));
        }
        seen.push(place);
    }
    Ok(())
}

impl Output {
    pub fn create(path: &Path) -> Result<Self> {
        Self::open(path).map_err(|cause| Failure::Output { path: path.to_owned(), cause })
    }

    /// For a name that the user did not choose, in a shared folder: a link there is replaced and not followed.
    pub fn create_unfollowed(path: &Path) -> Result<Self> {
        let opened = Self::beside(path, path.to_owned());
        opened.map_err(|cause| Failure::Output { path: path.to_owned(), cause })
    }

    fn open(path: &Path) -> io::Result<Self> {
        let existing = path.metadata().ok();
        let names_folder = path.as_os_str().to_string_lossy().ends_with(std::path::is_separator);
        if names_folder || existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return Ok(Self::new(path, File::options().write(true).open(path)?, None));
        }
        let output = Self::beside(path, resolved(path)?)?;
        existing.into_iter().try_for_each(|existing| output.file.get_ref().set_permissions(existing.permissions()))?;
        Ok(output)
    }

    fn beside(path: &Path, place: PathBuf) -> io::Result<Self> {
        let create = |path: &Path| File::options().write(true).create_new(true).open(path);
        let (file, temporary) = tempfile::Builder::new()
            .prefix(".evenstep")
            .make_in(place.parent().unwrap_or(&place), create)?
            .into_parts();
        Ok(Self::new(path, file, Some((temporary, place))))
    }

    fn new(path: &Path, file: File, pending: Option<(TempPath, PathBuf)>) -> Self {
        Self { path: path.to_owned(), file: BufWriter::with_capacity(1 << 16, file), pending }
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result {
        self.file.write_all(bytes).map_err(|cause| Failure::Output { path: self.path.clone(), cause })
    }

    /// Every file is written out before any is moved, so a full disk replaces none.
    pub fn commit_all(outputs: impl IntoIterator<Item = Self>) -> Result {
        let flush = |Self { path, file, pending }| match file.into_inner() {
            Ok(_) => Ok((path, pending)),
            Err(error) => Err(Failure::Output { path, cause: error.into_error() }),
        };
        for (path, pending) in outputs.into_iter().map(flush).collect::<Result<Vec<_>>>()? {
            let moved = pending.map_or(Ok(()), |(temporary, place)| temporary.persist(place));
            moved.map_err(|error| Failure::Output { path, cause: error.error })?;
        }
        Ok(())
    }
}
