//! The command line.

use crate::failure::Result;
use clap::{ArgGroup, Args, Parser, Subcommand};
use evenstep::Rate;
use evenstep_scenario::{InputScript, Scenario};
use std::path::PathBuf;
use std::time::Duration;

/// Smooth motion at any frame rate, over a simulation that is bit-for-bit the same at any frame rate.
///
/// With no command it drives the built-in lap, measures its judder and proves it identical. Time is virtual, so nothing sleeps.
#[derive(Debug, Parser)]
#[command(name = "evenstep", version, after_help = EXIT_STATUS)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
}

const EXIT_STATUS: &str = "Exit status: 0 fine or identical, 1 the runs differ, 2 bad arguments or a bad file, 3 the runs are not comparable.";

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Run a scenario, and write what was simulated and what was drawn
    Run(Run),
    /// Check that every step is the same at several frame rates, with and without interpolation
    Verify(Verify),
    /// Measure how smoothly a node is drawn
    Judder(Judder),
    /// Run a recording again, and check every step against it
    Replay(Replay),
    /// Name the first step, node and field in which two recordings differ
    Diff(Diff),
    /// Write the poses of any recording as a table or as a glTF animation, with no simulation
    Export(Export),
}

#[derive(Debug, Args)]
pub struct Setup {
    /// A TOML file, or a built-in one: lap, third-person, platformer, cinematic, crowd
    pub scenario: PathBuf,
    /// How long to run [default: the scenario's seconds, or all of the frame times]
    #[arg(long, value_name = "S", value_parser = seconds, allow_negative_numbers = true)]
    pub seconds: Option<Duration>,
    /// A CSV with a step column and one for each of throttle, steer and pitch
    #[arg(long, value_name = "FILE")]
    pub input: Option<PathBuf>,
    /// In place of the scenario's seed
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Debug, Default, Args)]
pub struct Timing {
    /// Frames a second [default: 240]
    #[arg(long, value_name = "F", value_parser = fps, allow_negative_numbers = true)]
    pub fps: Option<Rate>,
    /// A capture of PresentMon, OCAT, FrameView, CapFrameX, MangoHud, FRAPS or Unreal, or one duration in milliseconds a line
    #[arg(long, value_name = "FILE", conflicts_with = "fps")]
    pub frame_times: Option<PathBuf>,
    /// Which process of the capture to take: its name, its id, or the address of one of its swap chains
    #[arg(long, value_name = "NAME", requires = "frame_times")]
    pub process: Option<String>,
    /// Snap frame times to whole refresh periods, of this rate or of an estimated one
    #[arg(long, value_name = "HZ", num_args = 0..=1, require_equals = true)]
    pub pace: Option<Option<f64>>,
    /// Draw each node at its current pose, as EVENSTEP_INTERPOLATION=0 does
    #[arg(long)]
    pub no_interpolation: bool,
}

#[derive(Debug, Args)]
pub struct Run {
    #[command(flatten)]
    pub setup: Setup,
    #[command(flatten)]
    pub timing: Timing,
    /// Write each node's world pose after each step, as CSV
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// Write each node's drawn pose in each frame, as CSV
    #[arg(long, value_name = "FILE")]
    pub frames: Option<PathBuf>,
    /// Write a recording, as the run goes
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Record only each step's input and hash, so a difference is found but its node and field are not named
    #[arg(long, requires = "record")]
    pub light: bool,
    /// Steps between the recording's keyframes, or 0 for none [default: 250, or none with --light]
    #[arg(long, value_name = "N", requires = "record")]
    pub keyframe_every: Option<u64>,
    /// Change that node's x by the least possible amount in that step
    #[arg(long, value_name = "STEP:NODE", value_parser = nudge)]
    pub nudge: Option<Nudge>,
}

#[derive(Debug, Args)]
pub struct Verify {
    #[command(flatten)]
    pub setup: Setup,
    /// Change that node's x by the least possible amount in that step, in one run, so that the check fails
    #[arg(long, value_name = "STEP:NODE", value_parser = nudge)]
    pub nudge: Option<Nudge>,
}

#[derive(Debug, Args)]
pub struct Judder {
    #[command(flatten)]
    pub setup: Setup,
    /// The node to measure
    #[arg(long, value_name = "NAME")]
    pub node: String,
    /// Measure it as this node sees it
    #[arg(long, value_name = "NAME")]
    pub camera: Option<String>,
    #[command(flatten)]
    pub timing: Timing,
    /// Write a page with charts, or for a name that ends in .svg, the close-up chart alone
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub struct Replay {
    pub recording: PathBuf,
    /// Start at this step, from the keyframe before it
    #[arg(long, value_name = "STEP", value_parser = clap::value_parser!(u64).range(1..))]
    pub from: Option<u64>,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Debug, Args)]
pub struct Diff {
    #[arg(value_name = "RECORDING")]
    pub first: PathBuf,
    #[arg(value_name = "RECORDING")]
    pub second: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Debug, Args)]
#[command(group = ArgGroup::new("output").required(true).multiple(true))]
pub struct Export {
    pub recording: PathBuf,
    /// Write each node's world pose after each step, as CSV
    #[arg(long, value_name = "FILE", group = "output")]
    pub trace: Option<PathBuf>,
    /// Write an animation, to a name that ends in .glb or .gltf
    #[arg(long, value_name = "FILE", group = "output")]
    pub gltf: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Clone, Debug)]
pub struct Nudge {
    pub step: u64,
    pub node: String,
}

fn nudge(text: &str) -> std::result::Result<Nudge, &'static str> {
    let parsed =
        text.split_once(':').and_then(|(step, node)| Some(Nudge { step: step.parse().ok()?, node: node.to_owned() }));
    parsed.filter(|nudge| nudge.step > 0).ok_or("it must be a step from 1, a colon and a node's name, like 700:kart")
}

fn seconds(text: &str) -> std::result::Result<Duration, String> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=Scenario::MAX_SECONDS).contains(seconds));
    let time = seconds.map(|seconds: f64| Duration::from_nanos((seconds * 1e9).round() as u64));
    time.ok_or_else(|| format!("it must be a number from 0 to the limit of {}", Scenario::MAX_SECONDS))
}

fn fps(text: &str) -> std::result::Result<Rate, &'static str> {
    text.parse::<f64>().ok().and_then(|fps| Rate::hz(fps).ok()).ok_or("it must be a number above 0 and at most 1000000")
}

impl Setup {
    pub fn open(&self) -> Result<Scenario> {
        let mut scenario = Scenario::open(&self.scenario)?;
        if let Some(path) = &self.input {
            scenario = scenario.with_input(InputScript::read(path)?);
        }
        Ok(self.seed.into_iter().fold(scenario, Scenario::with_seed))
    }
}

impl Timing {
    pub fn interpolates(&self) -> bool {
        !self.no_interpolation && std::env::var_os("EVENSTEP_INTERPOLATION").is_none_or(|value| value != "0")
    }
}
