use std::path::PathBuf;

pub type Result<T = ()> = std::result::Result<T, Failure>;

/// Why a command could not do its work.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    File(#[from] evenstep_scenario::FileError),
    #[error(transparent)]
    Library(#[from] evenstep::Error),
    #[error("{}: it cannot be written: {cause}.", path.display())]
    Output { path: PathBuf, cause: std::io::Error },
    #[error("{0}")]
    Arguments(String),
}
