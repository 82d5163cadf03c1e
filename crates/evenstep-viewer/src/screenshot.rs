//! Pictures on virtual time.

use crate::{Arguments, Outcome};
use macroquad::prelude::{get_screen_data, next_frame};
use std::path::Path;
use std::time::Duration;

const FRAME: Duration = Duration::from_nanos(4_166_667);
const APART: Duration = Duration::from_millis(40);

/// What is played and drawn.
pub trait Subject {
    fn advance(&mut self, elapsed: Duration);
    fn draw(&mut self);
}

/// Plays at 240 frames a second of virtual time, and draws only the frames that are saved.
pub async fn take_all(viewer: &mut impl Subject, path: &Path, arguments: &Arguments) -> Outcome {
    let (first, mut now) = (Duration::from_secs_f64(arguments.at), Duration::ZERO);
    for number in 0..arguments.count.unwrap_or(1) {
        // The odd part of a frame goes first, so that the plot ends on whole ones.
        let left = first + APART * number - now;
        let whole = (left.as_nanos() / FRAME.as_nanos()) as u32;
        let odd = Some(left - FRAME * whole).filter(|odd| !odd.is_zero());
        odd.into_iter().chain((0..whole).map(|_| FRAME)).for_each(|elapsed| viewer.advance(elapsed));
        now += left;
        viewer.draw();
        let numbered = path.with_extension(format!("{number:04}.png"));
        let path = if arguments.count.is_some() { &numbered } else { path };
        save(path).map_err(|error| format!("{}: it cannot be written: {error}.", path.display()))?;
        next_frame().await;
    }
    Ok(())
}

fn save(path: &Path) -> Outcome {
    let (image, mut bytes) = (get_screen_data(), Vec::new());
    let mut encoder = png::Encoder::new(&mut bytes, image.width.into(), image.height.into());
    encoder.set_color(png::ColorType::Rgb);
    // OpenGL's rows go upwards.
    let rows = image.get_image_data().chunks(image.width.into()).rev();
    encoder
        .write_header()?
        .write_image_data(&rows.flatten().flat_map(|pixel| [pixel[0], pixel[1], pixel[2]]).collect::<Vec<_>>())?;
    Ok(std::fs::write(path, bytes)?)
}
