//! The `evenstep` program.

mod animation;
mod args;
mod display;
mod export;
mod failure;
mod judder;
mod play;
mod progress;
mod recordings;
mod report;
mod run;
mod tables;
mod tour;
mod verify;

use args::{Arguments, Command};
use clap::Parser;
use failure::{Failure, Result};
use std::process::ExitCode;

/// How a command that did its work came out.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Outcome {
    Fine = 0,
    Differ = 1,
    NotComparable = 3,
}

const BAD_INPUT: u8 = 2;

fn obey(command: Option<Command>) -> Result<Outcome> {
    match command {
        None => tour::tour(),
        Some(Command::Run(arguments)) => {
            run::run(&arguments).map_err(|failure| failure.in_scenario(&arguments.setup.scenario))
        }
        Some(Command::Verify(arguments)) => {
            verify::verify(&arguments).map_err(|failure| failure.in_scenario(&arguments.setup.scenario))
        }
        Some(Command::Judder(arguments)) => {
            judder::judder(&arguments).map_err(|failure| failure.in_scenario(&arguments.setup.scenario))
        }
        Some(Command::Replay(arguments)) => recordings::replay(&arguments),
        Some(Command::Diff(arguments)) => recordings::diff(&arguments),
        Some(Command::Export(arguments)) => export::export(&arguments),
    }
}

fn main() -> ExitCode {
    let outcome = match Arguments::try_parse() {
        Ok(arguments) => obey(arguments.command),
        Err(mistake) if mistake.use_stderr() => mistake.exit(),
        Err(help) => evenstep_output::printed(help.print()).map(|()| Outcome::Fine).map_err(Failure::from),
    };
    match outcome {
        Ok(outcome) => ExitCode::from(outcome as u8),
        Err(Failure::Abandoned) => ExitCode::SUCCESS,
        Err(failure) => {
            evenstep_output::warn(format_args!("error: {failure}"));
            ExitCode::from(BAD_INPUT)
        }
    }
}
