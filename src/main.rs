//! The `evenstep` program.

mod animation;
mod args;
mod export;
mod failure;
mod judder;
mod output;
mod play;
mod recordings;
mod report;
mod run;
mod tables;
mod tour;
mod verify;

use args::{Arguments, Command};
use clap::Parser;
use std::process::ExitCode;

/// How a command that did its work came out.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Outcome {
    Fine = 0,
    Differ = 1,
    NotComparable = 3,
}

const BAD_INPUT: u8 = 2;

fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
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
    };
    ExitCode::from(outcome.map_or_else(
        |failure| {
            output::warn(format_args!("error: {failure}"));
            BAD_INPUT
        },
        |outcome| outcome as u8,
    ))
}
