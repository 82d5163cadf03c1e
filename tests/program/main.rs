//! The program, as a user runs it.

mod export;
mod judder;
#[cfg(target_os = "linux")]
mod long_runs;
mod manual;
#[cfg(target_os = "linux")]
mod outputs;
mod recordings;
mod refusals;
mod run;
mod verify;

use serde_json::Value;
use std::process::{Command, Output};

/// A second of a node at 10 m/s and 50 Hz.
const MOVER: &str = "seconds = 1\nclock.rate = 50\n[[node]]\nname = 'a'\nmotion.velocity = [10, 0, 0]\n";

/// A working folder, with a scenario in `s.toml`.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new(scenario: &str) -> Self {
        Self(tempfile::tempdir().unwrap()).with("s.toml", scenario)
    }

    fn with(self, name: &str, text: &str) -> Self {
        std::fs::write(self.0.path().join(name), text).unwrap();
        self
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn rows(&self, name: &str) -> Vec<csv::StringRecord> {
        csv::Reader::from_path(self.0.path().join(name)).unwrap().into_records().map(Result::unwrap).collect()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_evenstep"));
        command.args(arguments.split_whitespace()).current_dir(&self.0).env_remove("EVENSTEP_INTERPOLATION");
        command
    }

    fn output(&self, arguments: &str) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// All that it prints.
    #[track_caller]
    fn said(&self, arguments: &str, status: i32) -> String {
        let output = self.output(arguments);
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{arguments}: {said}");
        said
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }

    #[track_caller]
    fn json(&self, arguments: &str) -> Value {
        summary(&self.output(&format!("{arguments} --json")), 0)
    }
}

#[track_caller]
fn summary(output: &Output, status: i32) -> Value {
    assert_eq!(output.status.code(), Some(status), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn number(cell: &str) -> f64 {
    cell.parse().unwrap()
}
