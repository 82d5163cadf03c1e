//! A `Clock` in a loop that keeps and blends its own state.

use evenstep::{Clock, Rate};
use std::time::Duration;

fn main() -> evenstep::Result {
    let mut clock = Clock::new(Rate::hz(50)?);
    let (mut previous, mut current) = (0.0, 0.0);
    for milliseconds in [7, 9, 8, 33, 7, 8, 400, 7] {
        for _ in 0..clock.advance(Duration::from_millis(milliseconds)) {
            (previous, current) = (current, current + 10.0 * clock.rate().dt());
        }
        let drawn = previous + (current - previous) * clock.alpha().get();
        println!("{milliseconds:3} ms: drawn at {drawn:.2} m, dropped {:?}", clock.dropped());
    }
    Ok(())
}
