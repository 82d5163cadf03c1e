use std::path::{Path, PathBuf};

pub type Result<T = (), E = Failure> = std::result::Result<T, E>;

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

impl Failure {
    /// Names the scenario in what the library refused while it ran. What its events refuse has the name already.
    pub fn in_scenario(self, path: &Path) -> Self {
        match self {
            Self::Library(error) if !matches!(error, evenstep::Error::Other(_)) => {
                Self::Arguments(format!("{}: {error}", path.display()))
            }
            other => other,
        }
    }
}
