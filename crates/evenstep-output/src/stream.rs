//! What is written as it goes. A reader that goes away, as `head` does, is no fault.

use crate::identity::standard_streams_at;
use crate::{Result, naming};
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Prints a result.
pub fn say(text: impl Display) -> Result {
    printed(writeln!(io::stdout(), "{text}"))
}

/// Takes how a write to standard output came out.
pub fn printed(outcome: io::Result<()>) -> Result {
    match outcome.and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.map_err(naming(Path::new("standard output"))),
    }
}

/// If standard error cannot be written, there is nowhere to say so.
pub fn warn(text: impl Display) {
    _ = writeln!(io::stderr(), "{text}");
}

/// A file, a pipe or a device. Its errors have its name.
pub struct Stream {
    pub(crate) path: PathBuf,
    pub(crate) file: File,
    is_standard_output: bool,
    is_closed: bool,
}

impl Stream {
    pub(crate) fn new(path: &Path, file: File) -> Self {
        Self { path: path.to_owned(), file, is_standard_output: false, is_closed: false }
    }

    /// A plain file is emptied at once, so that what has been written is there even if the program is killed.
    pub fn create(path: &Path) -> Result<Self> {
        let stream = match Self::unless_plain_file(path) {
            Some(stream) => stream,
            None => check_writable(path).and_then(|()| File::create(path)).map(|file| Self::new(path, file)),
        };
        stream.map_err(naming(path))
    }

    /// Opens what is to be added to and not replaced: a device, a pipe, or a file that the shell has opened.
    pub(crate) fn unless_plain_file(path: &Path) -> Option<io::Result<Self>> {
        let [output, error] = standard_streams_at(path);
        let is_standard_output = output.is_some();
        if let Some(file) = output.or(error) {
            return Some(Ok(Self { is_standard_output, ..Self::new(path, file) }));
        }
        let is_descriptor = path.starts_with("/dev/fd") || path.starts_with("/proc/self/fd");
        let names_folder = path.as_os_str().to_string_lossy().ends_with(std::path::is_separator);
        let is_special = is_descriptor || names_folder || (path.exists() && !path.is_file());
        is_special.then(|| Ok(Self::new(path, File::options().append(true).open(path)?)))
    }

    /// Whether it is standard output and its reader has gone, so that nobody waits for the result either.
    pub(crate) fn is_abandoned(&self) -> bool {
        self.is_standard_output && self.is_closed
    }

    pub(crate) fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.is_closed {
            return Ok(());
        }
        let outcome = self.file.write_all(bytes);
        self.is_closed = outcome.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe);
        if self.is_closed { Ok(()) } else { outcome }
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.send(bytes).map_err(|cause| io::Error::new(cause.kind(), format!("{}: {cause}", self.path.display())))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A read-only file is kept even from a user who may write anything.
pub(crate) fn check_writable(path: &Path) -> io::Result<()> {
    match path.metadata() {
        Ok(found) if found.permissions().readonly() => {
            Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"))
        }
        Ok(_) => File::options().write(true).open(path).map(drop),
        Err(_) => Ok(()),
    }
}
