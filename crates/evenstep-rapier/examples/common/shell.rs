//! What the `action` and `platformer` examples do alike round their games: the window, keys and a quick save.

use evenstep::{Input, LoadOptions, Result, Simulation};
use macroquad::prelude::*;
use std::process::ExitCode;

/// Runs `check` if the argument is `--check`, and otherwise `play` in a window.
pub fn start(title: &str, check: impl FnOnce() -> Result, play: impl Future<Output = Result> + 'static) -> ExitCode {
    let fail = |error| {
        eprintln!("error: {error}");
        std::process::exit(1)
    };
    match std::env::args().nth(1).as_deref() {
        Some("--check") => check().unwrap_or_else(fail),
        Some(other) => {
            eprintln!("error: there is no option {other:?}. Give --check, or nothing to play.");
            return ExitCode::from(2);
        }
        None => {
            let window = Conf { window_title: title.into(), window_width: 1280, window_height: 720, ..Conf::default() };
            macroquad::Window::from_config(window, async move { play.await.unwrap_or_else(fail) });
        }
    }
    ExitCode::SUCCESS
}

/// Whether the key is down, or was tapped since the last frame.
pub fn is_on(key: KeyCode) -> bool {
    is_key_down(key) || is_key_pressed(key)
}

pub fn axis(less: KeyCode, more: KeyCode) -> f32 {
    f32::from(is_on(more)) - f32::from(is_on(less))
}

/// F5 saves to `slot` and F9 loads it, as a game would a file that anyone may have written.
pub fn quick_save<I: Input>(sim: &mut Simulation<I>, slot: &mut Option<Vec<u8>>) -> Result {
    if is_key_pressed(KeyCode::F5) {
        *slot = Some(sim.snapshot().to_bytes()?);
    }
    if let Some(bytes) = slot.as_ref().filter(|_| is_key_pressed(KeyCode::F9)) {
        let (snapshot, left_out) = sim.load_save(bytes, LoadOptions::untrusted())?;
        left_out.iter().for_each(|part| eprintln!("{part}"));
        sim.restore(&snapshot)?;
    }
    Ok(())
}

/// Writes the state of the game at the top of the window, and the keys at the bottom.
pub fn write_lines(state: &str, keys: &str) {
    set_default_camera();
    for (text, y, size) in [(state, 32.0, 30.0), (keys, screen_height() - 12.0, 21.0)] {
        draw_rectangle(0.0, y - size, screen_width(), size + 12.0, Color::new(0.0, 0.0, 0.0, 0.5));
        draw_text(text, 12.0, y, size, WHITE);
    }
}
