//! The judder report: one page that needs nothing else.

mod charts;
mod series;

pub use charts::close_up;
pub use series::{Point, Series};

use crate::failure::Result;
use crate::judder::Measurement;
use evenstep::Judder;

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn in_words(way: &str, measurement: &Measurement<'_>, interpolated: bool) -> String {
    /// In milliseconds. It is 6% of a frame at 60 Hz.
    const EVEN_DISPLAY: f64 = 1.0;
    let Judder { held_share, speed_error, moving_frames, .. } = measurement.judder(interpolated);
    if moving_frames == 0 {
        return format!(
            "<li><b>{way}:</b> it does not move in any frame that counts, so there is nothing to measure.</li>"
        );
    }
    let display_error = measurement.display_error_ms(interpolated);
    let verdict = match display_error {
        _ if held_share >= 0.001 || speed_error >= 0.05 => "it judders",
        Some(error) if error > EVEN_DISPLAY => "it is drawn evenly, but judders on the screen",
        _ => "smooth",
    };
    let display = display_error.map_or(String::new(), |error| {
        format!(
            " Its frames reach the screen {error:.1} ms off the time that they show (<code>display_error_ms</code>)."
        )
    });
    let (held, error) = (100.0 * held_share, 100.0 * speed_error);
    format!(
        "<li><b>{way}: {verdict}.</b> It stands still in {held:.1}% of the frames in which it should move, \
         and its drawn velocity is off by {error:.1}%.{display}</li>"
    )
}

pub fn page(scenario: &str, measurement: &Measurement<'_>) -> Result<String> {
    let seen = measurement.camera.map(|camera| format!(", as “{camera}” sees it")).unwrap_or_default();
    let title = escaped(&format!("Judder of “{}” in {scenario}{seen}", measurement.node));
    let figures = in_words("With interpolation", measurement, true) + &in_words("Without", measurement, false);
    let (series, Series { frames, cuts, .. }) = (&measurement.series, &measurement.series);
    let (close_up, whole_run) = (close_up(series)?, charts::whole_run(series)?);
    Ok(format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
body {{ font: 17px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 960px; margin: 2rem auto; padding: 0 1rem; }}
svg {{ width: 100%; height: auto; }}
h1 {{ overflow-wrap: anywhere; }}
</style>
<h1>{title}</h1>
<ul>{figures}</ul>
<p>Frames: {frames}. Cuts: {cuts}. Cuts and the first two steps are left out of the figures.</p>
<h2>Close up</h2>
<p>The frames in which it moves fastest, one dot each. Smooth motion is a ramp at a level speed.
Judder is a staircase: most frames stand still, and the rest leap.</p>
{close_up}
<h2>The whole run</h2>
<p>Where there are more frames than the chart has room for, it shows their least and their most.</p>
{whole_run}
</html>
"#
    ))
}
