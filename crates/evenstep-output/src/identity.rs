//! Telling when two names are one file.

use crate::{OutputError, Result};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

#[derive(PartialEq)]
enum Identity {
    /// Its device and its inode, which its hard links share.
    #[cfg(unix)]
    Numbers(u64, u64),
    Place(PathBuf),
}

impl Identity {
    fn of(path: &Path) -> Option<Self> {
        #[cfg(unix)]
        if let Ok(found) = path.metadata() {
            return Some(Self::of_file(&found));
        }
        resolved(path).ok().map(Self::Place)
    }

    #[cfg(unix)]
    fn of_file(found: &std::fs::Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        Self::Numbers(found.dev(), found.ino())
    }
}

/// Where a path leads, whether or not its last part exists.
pub fn resolved(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().or_else(|_| {
        let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        Ok(folder.canonicalize()?.join(path.file_name().ok_or(io::ErrorKind::InvalidFilename)?))
    })
}

/// Standard output, and then standard error, each if the path leads to it.
#[cfg(unix)]
pub fn standard_streams_at(path: &Path) -> [Option<File>; 2] {
    use std::os::fd::AsFd;
    [io::stdout().as_fd(), io::stderr().as_fd()].map(|stream| {
        let file = File::from(stream.try_clone_to_owned().ok()?);
        (Identity::of_file(&file.metadata().ok()?) == Identity::of(path)?).then_some(file)
    })
}

#[cfg(not(unix))]
pub fn standard_streams_at(_: &Path) -> [Option<File>; 2] {
    [None, None]
}

/// Refuses an output that is also an input, or another output. Devices and pipes may be shared.
pub fn check_distinct<'a>(
    inputs: impl IntoIterator<Item = &'a Path>,
    outputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result {
    let mut seen: Vec<_> = inputs.into_iter().filter(|path| path.exists()).filter_map(Identity::of).collect();
    for output in outputs.into_iter().filter(|path| path.is_file() || !path.exists()) {
        let Some(identity) = Identity::of(output) else { continue };
        if seen.contains(&identity) {
            return Err(OutputError::InUse(output.clone()));
        }
        seen.push(identity);
    }
    Ok(())
}
