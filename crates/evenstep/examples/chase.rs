//! The whole library: a kart, a chase camera, and a system of the game's own with typed input.

use evenstep::{Button, Follow, LookAt, Motion, Node, Priority, Rate, Simulation};
use std::time::Duration;

evenstep::input! {
    struct Controls {
        throttle: f64,
        respawn: Button,
    }
}

fn main() -> evenstep::Result {
    let mut sim = Simulation::<Controls>::with_input(Rate::hz(50)?, 0);
    let kart = sim.spawn(Node::new("kart").with(Motion::default()))?;
    let rig = Node::new("camera").with(Follow::behind(kart, 6.0).spring(2.0)).with(LookAt::new(kart));
    let camera = sim.spawn(rig.at([0.0, 2.0, 6.0]))?;
    sim.on_step(Priority::COMMANDS, move |step| {
        let input = step.input();
        if input.respawn.was_pressed() {
            step.teleport(kart, [0.0; 3])?;
        }
        step.update(kart, |motion: Motion| motion.with_velocity([0.0, 0.0, -10.0 * input.throttle]))
    });

    sim.input_mut().throttle = 1.0;
    for number in 1..=36 {
        // Held for one frame, which has no step. The next step sees it all the same.
        sim.input_mut().respawn.set(number == 26);
        let frame = sim.advance(Duration::from_secs(1) / 240);
        let [kart_z, camera_z] = [kart, camera].map(|node| frame.matrices()[node.index()].translation()[2]);
        println!("frame {number:2}: kart z {kart_z:6.3}, camera z {camera_z:5.3}, cuts {}", frame.cuts().len());
    }
    Ok(())
}
