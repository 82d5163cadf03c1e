//! The text and the plot. All that changes from frame to frame is on the right, so the left is only the picture.

use crate::keys::HELP;
use crate::viewer::Viewer;
use evenstep_show::LAYER_COLOURS;
use macroquad::prelude::*;
use std::collections::VecDeque;
use std::time::Duration;

/// Without interpolation, and as the right side draws.
const fn opaque([red, green, blue]: [f32; 3]) -> Color {
    Color::new(red, green, blue, 1.0)
}

pub const COLOURS: [Color; 2] = [opaque(LAYER_COLOURS[0]), opaque(LAYER_COLOURS[1])];
pub const PROBLEM: Color = Color::new(1.0, 0.6, 0.6, 1.0);
const SHADE: Color = Color::new(0.0, 0.0, 0.0, 0.7);
const LINE: f32 = 18.0;

/// How far one node was drawn to move in each recent frame.
#[derive(Debug, Default)]
pub struct Plot {
    frames: VecDeque<(Duration, [f32; 2])>,
    last: [Option<[f64; 3]>; 2],
}

impl Plot {
    const FRAMES: usize = 120;

    pub fn add(&mut self, elapsed: Duration, positions: [Option<[f64; 3]>; 2], cut: bool) {
        let last = std::mem::replace(&mut self.last, positions);
        let moved =
            |side: usize| Some(DVec3::from(positions[side]?).distance(last[side].filter(|_| !cut)?.into()) as f32);
        self.frames.drain(..(self.frames.len() + 1).saturating_sub(Self::FRAMES));
        self.frames.push_back((elapsed, [0, 1].map(|side| moved(side).unwrap_or(0.0))));
    }

    /// The next position does not follow from the last.
    pub fn cut(&mut self) {
        self.last = [None; 2];
    }

    fn fps(&self) -> f64 {
        self.frames.len() as f64 / self.frames.iter().map(|frame| frame.0).sum::<Duration>().as_secs_f64().max(1e-9)
    }

    fn draw(&self, area: Rect) {
        draw_rectangle(area.x, area.y, area.w, area.h, SHADE);
        let most = self.frames.iter().flat_map(|frame| frame.1).fold(1e-6, f32::max);
        draw_text(format!("movement per frame, up to {most:.3}"), area.x + 8.0, area.y + LINE, 16.0, WHITE);
        let point = |frame: usize, side: usize| {
            let share = vec2(frame as f32 / (Self::FRAMES - 1) as f32, 1.0 - self.frames[frame].1[side] / most);
            area.point() + vec2(8.0, 28.0) + share * (area.size() - vec2(16.0, 36.0))
        };
        for (side, colour) in COLOURS.into_iter().enumerate() {
            for (from, to) in (1..self.frames.len()).map(|frame| (point(frame - 1, side), point(frame, side))) {
                draw_line(from.x, from.y, to.x, to.y, 1.0 + side as f32, colour);
            }
        }
    }
}

fn scrub_bar() -> Rect {
    Rect::new(screen_width() / 2.0 + 10.0, screen_height() - 26.0, screen_width() / 2.0 - 20.0, 16.0)
}

pub fn is_on_scrub_bar(mouse: Vec2) -> bool {
    mouse.cmpgt(scrub_bar().point() - 10.0).all()
}

/// How far along the scrub bar the mouse is.
pub fn scrub_share(mouse: Vec2) -> f64 {
    ((mouse.x - scrub_bar().x) / scrub_bar().w.max(1.0)).clamp(0.0, 1.0).into()
}

/// Breaks text into lines of at most `width` letters, between words where it can.
fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        for piece in word.chars().collect::<Vec<_>>().chunks(width) {
            match lines.last_mut().filter(|line| line.chars().count() + piece.len() < width) {
                Some(line) => line.extend([' '].iter().chain(piece)),
                None => lines.push(piece.iter().collect()),
            }
        }
    }
    lines
}

pub fn panel(lines: &[impl AsRef<str>], corner: Vec2, size: f32, colour: Color) {
    let width = lines.iter().map(|line| measure_text(line.as_ref(), None, size as u16, 1.0).width).fold(0.0, f32::max);
    let height = size * LINE / 16.0;
    draw_rectangle(corner.x, corner.y, width + 16.0, height * lines.len() as f32 + 10.0, SHADE);
    for (line, row) in lines.iter().zip(1u8..) {
        draw_text(line.as_ref(), corner.x + 8.0, corner.y + height * f32::from(row) - size / 8.0, size, colour);
    }
}

/// Makes every letter now. If macroquad's sheet of them grows within a frame, the text before that is garbled.
pub fn prepare_font() {
    let letters: String = (' '..='~').chain(['…']).collect();
    [16, 32].into_iter().for_each(|size| _ = measure_text(&letters, None, size, 1.0));
}

pub fn draw(viewer: &Viewer) {
    let (session, sim, clock) = (&viewer.session, &viewer.session.sim, viewer.session.sim.clock());
    let (middle, bottom) = (screen_width() / 2.0, screen_height());
    // In a small window the panels would cover each other and the picture.
    let is_roomy = middle >= 360.0 && bottom >= 400.0;
    let title_size = if is_roomy { 32.0 } else { 16.0 };
    if viewer.split {
        draw_line(middle, 0.0, middle, bottom, 2.0, BLACK);
        panel(&["without interpolation"], vec2(10.0, 10.0), title_size, COLOURS[0]);
    }
    let title = if viewer.interpolate { "with interpolation" } else { "interpolation is off" };
    panel(&[title], vec2(middle + 10.0, 10.0), title_size, COLOURS[1]);

    let driver = match (session.is_playback(), session.scripted) {
        (true, _) if session.has_ended() => "the recording has ended",
        (true, _) => "playing a recording",
        (false, true) => "running by itself",
        (false, false) => "you are driving",
    };
    let cap = viewer.frame_cap.map(|cap| format!(", capped at {cap}")).unwrap_or_default();
    let speed = if clock.is_paused() { "paused".to_owned() } else { format!("speed {}", clock.time_scale()) };
    let status = [
        format!("{:.0} fps{cap}; {}; {speed}", viewer.plot.fps(), sim.rate()),
        format!(
            "step {}; alpha {:.2}; dropped {:.2} s",
            sim.steps(),
            clock.alpha().get(),
            viewer.dropped.as_secs_f64()
        ),
        format!(
            "{} nodes; view: {}",
            sim.len(),
            viewer.camera().and_then(|camera| sim.name(camera)).unwrap_or("fixed")
        ),
        format!("{driver}{}", if session.recording { "; recording" } else { "" }),
    ];
    if is_roomy {
        panel(&HELP, vec2(10.0, 64.0), 16.0, WHITE);
        panel(&status, vec2(middle + 10.0, 64.0), 16.0, WHITE);
        viewer.plot.draw(Rect::new(middle + 10.0, bottom - 126.0, middle - 20.0, 90.0));
    }
    if let Some(progress) = session.progress() {
        draw_scrub_bar(progress);
    }
    if let Some(problem) = &viewer.problem {
        message(problem, if is_roomy { vec2(middle + 10.0, 156.0) } else { vec2(10.0, 44.0) }, PROBLEM);
    }
}

pub fn draw_scrub_bar(progress: f64) {
    let bar = scrub_bar();
    draw_rectangle(bar.x, bar.y, bar.w, bar.h, SHADE);
    draw_rectangle(bar.x, bar.y, bar.w * progress as f32, bar.h, COLOURS[1]);
}

/// A panel of text that is wrapped at the window's edge.
pub fn message(text: &str, corner: Vec2, colour: Color) {
    let letters = (screen_width() - corner.x - 26.0) / measure_text("m", None, 16, 1.0).width;
    panel(&wrap(text, (letters as usize).max(8)), corner, 16.0, colour);
}

#[test]
fn a_message_is_broken_between_words_unless_a_word_is_too_long() {
    assert_eq!(wrap("it is\nnot a förbidden key", 6), ["it is", "not a", "förbid", "den", "key"]);
}

#[test]
fn a_new_start_is_not_plotted_as_movement() {
    let mut plot = Plot::default();
    plot.add(Duration::ZERO, [Some([9.0; 3]); 2], false);
    plot.cut();
    plot.add(Duration::ZERO, [Some([0.0; 3]); 2], false);
    assert_eq!(plot.frames[1].1, [0.0; 2]);
}
