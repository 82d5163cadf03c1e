//! When to load a scenario again.

use evenstep_scenario::Scenario;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    path.metadata().and_then(|file| Ok((file.modified()?, file.len()))).ok()
}

#[derive(Debug, Default)]
pub struct Watch {
    files: Vec<(PathBuf, Stamp)>,
    /// A bad scenario does not say which files it names, so it is tried again by time as well.
    retry_in: Option<Duration>,
}

impl Watch {
    pub const RETRY: Duration = Duration::from_secs(1);

    /// A file that is known keeps its stamp from before it was read, so that a write since then is not missed.
    pub fn loaded(&mut self, scenario: &Scenario) {
        let known = |path| self.files.iter().find(|file| file.0 == path).cloned();
        let files = scenario.files().map(|path| known(path).unwrap_or_else(|| (path.to_owned(), stamp(path))));
        *self = Self { files: files.collect(), retry_in: None };
    }

    pub fn elapse(&mut self, elapsed: Duration) {
        self.retry_in = self.retry_in.map(|left| left.saturating_sub(elapsed));
    }

    /// Whether to load now. A load counts as failed until [`Watch::loaded`].
    pub fn take_due(&mut self) -> bool {
        let mut is_due = self.retry_in == Some(Duration::ZERO);
        for (path, last) in &mut self.files {
            is_due |= std::mem::replace(last, stamp(path)) != *last;
        }
        if is_due {
            self.retry_in = Some(Self::RETRY);
        }
        is_due
    }
}
