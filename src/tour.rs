//! What the program does with no arguments.

use crate::Outcome;
use crate::args::Timing;
use crate::failure::Result;
use crate::judder::Measurement;
use crate::{report, verify};
use evenstep_output::{Output, say, warn};
use evenstep_scenario::Scenario;

const NEXT: &str = "
Try next (from a checkout, write `cargo run --release --` for `evenstep`):
  evenstep verify lap --nudge 700:kart              see the check catch a change of one bit
  evenstep judder lap --node kart --camera camera   measure judder as the chase camera sees it
  evenstep run lap --fps 144 --frames frames.csv    write every drawn pose
  evenstep --help";

pub fn tour() -> Result<Outcome> {
    let lap = Scenario::open("lap")?;
    say("A kart drives a lap on rapier physics. It is stepped at 50 Hz and drawn at 240 fps.\n")?;
    let measurement = Measurement::take(&lap, &Timing::default(), None, "kart", None)?;
    say("                        frames held still   speed error")?;
    for (label, interpolated) in [("without interpolation", false), ("with interpolation", true)] {
        let judder = measurement.judder(interpolated);
        say(format_args!("  {label:<22}{:>16.1}%{:>13.1}%", 100.0 * judder.held_share, 100.0 * judder.speed_error))?;
    }
    let verdict = verify::check(&lap, None, None)?;
    say(format_args!("\n{verdict}\n  Runs: {}.\n  Hash: {}", verdict.runs.join("; "), verdict.hash))?;

    let path = std::env::temp_dir().join("evenstep-lap.html");
    let page = report::page("lap", &measurement)?;
    match Output::create_unfollowed(&path).and_then(|output| output.commit(page.as_bytes())) {
        Ok(()) => say(format_args!("\nThe charts are in {}", path.display()))?,
        Err(failure) => warn(format_args!("warning: {failure}")),
    }
    say(NEXT)?;
    Ok(if verdict.is_identical() { Outcome::Fine } else { Outcome::Differ })
}
