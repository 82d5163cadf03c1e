//! A window that shows a scenario or a recording, without interpolation on the left and with it on the right.

mod hud;
mod keys;
mod painter;
mod poses;
mod screenshot;
mod viewer;

use clap::Parser;
use evenstep_show::{Outcome, Reels, Session, Source};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const HEADLESS: &str = "`evenstep run`, `evenstep verify` and `evenstep judder` work without one.";

/// Shows one simulation drawn without interpolation on the left, and with it on the right.
#[derive(Debug, Parser)]
#[command(name = "evenstep-viewer", version)]
struct Arguments {
    /// A TOML file, a recording, or a built-in scenario: lap, third-person, platformer, cinematic, crowd
    #[arg(value_name = "SCENARIO or RECORDING", default_value = "lap")]
    source: PathBuf,
    /// A second recording, to lay over the first at the step where they part
    #[arg(value_name = "RECORDING")]
    second: Option<PathBuf>,
    /// Play a recording from its poses, even if its scenario could be run again
    #[arg(long)]
    poses: bool,
    /// Save what is driven, for `evenstep replay`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Start at this step rate, in hertz
    #[arg(long, value_name = "HZ")]
    rate: Option<f64>,
    /// Save a PNG, on virtual time, and exit
    #[arg(long, value_name = "FILE")]
    screenshot: Option<PathBuf>,
    /// The time of the screenshot
    #[arg(long, value_name = "SECONDS", requires = "screenshot", default_value_t = 1.0)]
    at: f64,
    /// Save this many screenshots, 25 a second, numbered before the file's extension
    #[arg(long, value_name = "N", requires = "screenshot", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    count: Option<u32>,
}

fn fail(error: impl std::fmt::Display) -> ! {
    evenstep_output::warn(format_args!("error: {error}"));
    std::process::exit(2)
}

/// What the window is to show.
enum Show {
    Simulation(Box<Session>),
    Poses(Reels),
}

fn open(arguments: &Arguments) -> Outcome<Show> {
    let Arguments { source, second, .. } = arguments;
    if !arguments.poses && second.is_none() && !Source::from(source).plays_only_from_poses() {
        let session = Session::open(source, arguments.rate)?;
        if session.is_playback() && arguments.record.is_some() {
            return Err("--record needs a scenario to drive, and not a recording.".into());
        }
        check_outputs(arguments, session.sources())?;
        return Ok(Show::Simulation(session.into()));
    }
    if arguments.rate.is_some() || arguments.record.is_some() {
        return Err("a recording that plays from its poses takes neither --rate nor --record.".into());
    }
    check_outputs(arguments, [source].into_iter().chain(second).map(PathBuf::as_path))?;
    Ok(Show::Poses(Reels::open(source.into(), second.as_ref().map(Source::from))?))
}

fn check_outputs<'a>(arguments: &Arguments, sources: impl Iterator<Item = &'a Path>) -> Outcome {
    let mut outputs = screenshot::paths(arguments);
    outputs.extend(arguments.record.clone());
    let sources: Vec<_> = sources.collect();
    Ok(evenstep_output::check_distinct(sources, &outputs)?)
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(target_os = "linux") && !is_set("DISPLAY") {
        fail(format_args!("there is no display to open a window on. {HEADLESS}"));
    }
    if !(0.0..=3600.0).contains(&arguments.at) {
        fail("--at must be from 0 to 3600 seconds.");
    }
    let show = open(&arguments).unwrap_or_else(|error| fail(error));
    // The window library says that it cannot start by panicking.
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| fail(format_args!("no window could be opened on the display. {HEADLESS}"))));
    let title = "evenstep".to_owned();
    let window =
        macroquad::window::Conf { window_title: title, window_width: 1280, window_height: 720, ..Default::default() };
    macroquad::Window::from_config(window, async move {
        std::panic::set_hook(usual);
        let outcome = match show {
            Show::Simulation(session) => viewer::run(*session, &arguments).await,
            Show::Poses(reels) => poses::run(reels, &arguments).await,
        };
        outcome.unwrap_or_else(|error| fail(error));
    });
    ExitCode::SUCCESS
}
