//! Pictures on virtual time.

use crate::{Arguments, Outcome};
use evenstep_output::Output;
use macroquad::prelude::{get_screen_data, next_frame};
use std::path::PathBuf;
use std::time::Duration;

const FRAME: Duration = Duration::from_nanos(4_166_667);
const APART: Duration = Duration::from_millis(40);

/// What is played and drawn.
pub trait Subject {
    fn advance(&mut self, elapsed: Duration);
    fn draw(&mut self);
}

/// The files that the arguments ask for, in order.
pub fn paths(Arguments { screenshot, count, .. }: &Arguments) -> Vec<PathBuf> {
    match (screenshot, *count) {
        (Some(path), Some(count)) => (0..count).map(|number| path.with_extension(format!("{number:04}.png"))).collect(),
        (path, _) => path.iter().cloned().collect(),
    }
}

/// Plays at 240 frames a second of virtual time, and draws only the frames that are saved.
pub async fn take_all(viewer: &mut impl Subject, arguments: &Arguments) -> Outcome {
    let (first, mut now) = (Duration::from_secs_f64(arguments.at), Duration::ZERO);
    for (number, path) in (0..).zip(paths(arguments)) {
        // The odd part of a frame goes first, so that the plot ends on whole ones.
        let left = first + APART * number - now;
        let whole = (left.as_nanos() / FRAME.as_nanos()) as u32;
        let odd = Some(left - FRAME * whole).filter(|odd| !odd.is_zero());
        odd.into_iter().chain((0..whole).map(|_| FRAME)).for_each(|elapsed| viewer.advance(elapsed));
        now += left;
        viewer.draw();
        Output::create(&path)?.commit(&screen_as_png()?)?;
        next_frame().await;
    }
    Ok(())
}

fn screen_as_png() -> Outcome<Vec<u8>> {
    let (image, mut bytes) = (get_screen_data(), Vec::new());
    let mut encoder = png::Encoder::new(&mut bytes, image.width.into(), image.height.into());
    encoder.set_color(png::ColorType::Rgb);
    // OpenGL's rows go upwards.
    let rows = image.get_image_data().chunks(image.width.into()).rev();
    encoder
        .write_header()?
        .write_image_data(&rows.flatten().flat_map(|pixel| [pixel[0], pixel[1], pixel[2]]).collect::<Vec<_>>())?;
    Ok(bytes)
}
