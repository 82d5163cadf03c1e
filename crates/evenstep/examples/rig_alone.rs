//! A rig and a spring as plain values, with no scene.

use evenstep::{Follow, LookAt, Spring, Target, Transform};

fn main() -> evenstep::Result {
    let (mut follow, mut aim) = (Follow::behind(Target::None, 6.0).spring(2.0), LookAt::new(Target::None));
    let mut zoom = Spring::new(1.0).damping_ratio(0.5).starting_at([1.0; 3]);
    let (mut camera, dt) = (Transform::at([0.0, 2.0, 6.0]), 0.1);
    for step in 1..=10 {
        let kart = Transform::at([0.0, 0.0, -10.0 * dt * f64::from(step)]);
        camera = aim.step(follow.step(camera, kart, dt)?, kart, dt)?;
        let (gap, [zoom, ..]) = (camera.position()[2] - kart.position()[2], zoom.step([2.0; 3], dt)?);
        println!("step {step:2}: {gap:.3} m behind, zoom {zoom:.3}");
    }
    Ok(())
}
