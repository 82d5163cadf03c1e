//! Files that replace nothing until the work has succeeded.

use crate::identity::resolved;
use crate::stream::{Stream, check_writable};
use crate::{Result, naming};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use tempfile::TempPath;

/// A file that is written beside its place, and moved there by [`Output::commit_all`].
pub struct Output {
    stream: Stream,
    waiting: Vec<u8>,
    /// The temporary file and where it goes. A device or a pipe is written directly.
    pending: Option<(TempPath, PathBuf)>,
}

impl Output {
    pub fn create(path: &Path) -> Result<Self> {
        let output = match Stream::unless_plain_file(path) {
            Some(stream) => stream.map(|stream| Self { stream, waiting: Vec::new(), pending: None }),
            None => Self::to_replace(path),
        };
        output.map_err(naming(path))
    }

    /// For a name that the user did not choose, in a shared folder: a link there is replaced and not followed.
    pub fn create_unfollowed(path: &Path) -> Result<Self> {
        Self::beside(path, path.to_owned()).map_err(naming(path))
    }

    fn to_replace(path: &Path) -> io::Result<Self> {
        check_writable(path)?;
        let output = Self::beside(path, resolved(path)?)?;
        if let Ok(existing) = path.metadata() {
            output.stream.file.set_permissions(existing.permissions())?;
        }
        Ok(output)
    }

    fn beside(path: &Path, place: PathBuf) -> io::Result<Self> {
        let create = |path: &Path| File::options().write(true).create_new(true).open(path);
        let made = tempfile::Builder::new().prefix(".evenstep").make_in(place.parent().unwrap_or(&place), create)?;
        let (file, temporary) = made.into_parts();
        Ok(Self { stream: Stream::new(path, file), waiting: Vec::new(), pending: Some((temporary, place)) })
    }

    /// What one call is given stays together, also where two outputs share a pipe.
    pub fn write(&mut self, bytes: &[u8]) -> Result {
        const BUFFER: usize = 1 << 16;
        if self.waiting.len() + bytes.len() > BUFFER {
            self.flush()?;
        }
        if bytes.len() > BUFFER {
            return self.stream.send(bytes).map_err(naming(&self.stream.path));
        }
        self.waiting.extend(bytes);
        Ok(())
    }

    fn flush(&mut self) -> Result {
        self.stream.send(&self.waiting).map_err(naming(&self.stream.path))?;
        self.waiting.clear();
        Ok(())
    }

    /// Whether it is standard output and its reader has gone.
    pub fn is_abandoned(&self) -> bool {
        self.stream.is_abandoned()
    }

    /// Writes the last of a file, and moves it to its place.
    pub fn commit(mut self, bytes: &[u8]) -> Result {
        self.write(bytes)?;
        Self::commit_all([self])
    }

    /// Every file is written out before any is moved, so a full disk replaces none.
    pub fn commit_all(outputs: impl IntoIterator<Item = Self>) -> Result {
        let mut outputs: Vec<_> = outputs.into_iter().collect();
        outputs.iter_mut().try_for_each(Self::flush)?;
        for Self { stream: Stream { path, file, .. }, pending, .. } in outputs {
            drop(file);
            if let Some((temporary, place)) = pending {
                temporary.persist(place).map_err(|error| naming(&path)(error.error))?;
            }
        }
        Ok(())
    }
}
