//! When frames reached the screen, from each of the ways in which a capture says it.

use std::time::Duration;

/// What a row's figure measures.
#[derive(Clone, Copy)]
pub(super) enum Measure {
    /// From the last display to this frame's.
    SinceLast,
    /// From this frame's present to its display.
    Latency,
    /// How long this frame stayed on the screen. In this layout a row's frame time also runs forwards, to the next row.
    Stay,
}

/// `figures` has milliseconds for each frame. One that was not displayed has none, or zero.
pub(super) fn display_times(
    measure: Measure,
    figures: &[Option<f64>],
    frame_times: &[Duration],
) -> Vec<Option<Duration>> {
    let mut now = Duration::ZERO;
    let each = |(figure, &frame_time): (&Option<f64>, &Duration)| {
        let figure =
            figure.and_then(|figure| Duration::try_from_secs_f64(figure / 1e3).ok()).filter(|time| !time.is_zero());
        let before = now;
        now = now.saturating_add(if let Measure::Latency = measure { frame_time } else { figure.unwrap_or_default() });
        figure.map(|figure| match measure {
            Measure::SinceLast => now,
            Measure::Latency => now.saturating_add(figure),
            Measure::Stay => before,
        })
    };
    let mut times: Vec<_> = figures.iter().zip(frame_times).map(each).collect();
    if let (Measure::Stay, false) = (measure, times.is_empty()) {
        // The moment at which a row's time ends is the one that the next row shows.
        times.remove(0);
        times.push(None);
    }
    if times.iter().flatten().count() < 2 { Vec::new() } else { times }
}
