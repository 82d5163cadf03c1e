use std::path::Path;

pub type Result<T = (), E = Failure> = std::result::Result<T, E>;

/// Why a command could not do its work.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    File(#[from] evenstep_scenario::FileError),
    #[error(transparent)]
    Library(#[from] evenstep::Error),
    #[error(transparent)]
    Output(#[from] evenstep_output::OutputError),
    /// It is not reported, since it is what `head` asks for.
    #[error("the reader of every output has gone.")]
    Abandoned,
    #[error("{0}")]
    Arguments(String),
}

impl Failure {
    /// Names the scenario in what the library refused while it ran. An error of its events, or of an output, names its own file.
    pub fn in_scenario(self, path: &Path) -> Self {
        match self {
            Self::Library(error) if !matches!(error, evenstep::Error::Other(_) | evenstep::Error::Io { .. }) => {
                Self::Arguments(format!("{}: {error}", path.display()))
            }
            other => other,
        }
    }
}
