//! The built-in scenario that is too long to keep as a file.

use std::fmt::Write;

/// A field of spinning pinwheels and a camera that circles it: 100,000 nodes.
pub(crate) fn text() -> String {
    const SIDE: usize = 50;
    const NODES: usize = 100_000;
    let mut text =
        "[clock]\nrate = 50\n\n[[node]]\nname = \"camera\"\nposition = [70, 30, 0]\nlook_at = { target = [0, 0, 0] }\n"
            .to_owned();
    text += "rail = { speed = 12, looped = true, points = [[70, 30, 0], [0, 30, -70], [-70, 30, 0], [0, 30, 70]] }\n";
    for node in 0..NODES - 1 {
        let (hub, place) = (node / (NODES / SIDE / SIDE), node % (NODES / SIDE / SIDE));
        // Writing to a string cannot fail.
        _ = if place == 0 {
            let [x, z] = [hub % SIDE, hub / SIDE].map(|cell| 9 * cell as i32 - 220);
            let spin = (hub * 7 % 13) as f64 / 4.0 - 1.625;
            writeln!(
                text,
                "[[node]]\nname = \"{hub}\"\nposition = [{x}, 0, {z}]\nmotion = {{ angular_velocity = [0, {spin}, 0] }}"
            )
        } else {
            let (out, up) = (0.4 * place.div_ceil(4) as f64, 0.04 * place as f64);
            let [x, z] = [[out, 0.0], [0.0, out], [-out, 0.0], [0.0, -out]][place % 4];
            writeln!(
                text,
                "[[node]]\nname = \"{hub}.{place}\"\nparent = \"{hub}\"\nposition = [{x:.1}, {up:.2}, {z:.1}]"
            )
        };
    }
    text
}
