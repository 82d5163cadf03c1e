//! How the program and the viewer write, so that nothing is lost: neither a result, nor a file that was there. It is
//! internal to them, and its API may change in any release.
#![allow(missing_docs, reason = "it has no users outside this repository")]

mod identity;
mod staged;
mod stream;

pub use identity::check_distinct;
pub use staged::Output;
pub use stream::{Stream, printed, say, warn};

use std::io;
use std::path::{Path, PathBuf};

pub type Result<T = ()> = std::result::Result<T, OutputError>;

#[derive(Debug, thiserror::Error)]
pub enum OutputError {
    #[error("{}: it cannot be written: {cause}.", path.display())]
    Unwritable { path: PathBuf, cause: io::Error },
    #[error("{} is already in use by this run, which would write over it. Name another file.", .0.display())]
    InUse(PathBuf),
}

fn naming(path: &Path) -> impl Fn(io::Error) -> OutputError {
    move |cause| OutputError::Unwritable { path: path.to_owned(), cause }
}
