//! The player of `--check`: it shoots the drone, rides the lift, and throws the crate onto the switch.

use crate::game::{Controls, Progress, place_of};
use evenstep::{Orbit, Ray, Result, Scene, Simulation};
use evenstep_rapier3d::Body;
use evenstep_rapier3d::rapier::prelude::{Rotation, Vector};

pub fn play(sim: &Simulation<Controls>) -> Result<Controls> {
    let place = |name: &str| sim.find(name).map(|node| place_of(sim, node));
    let [hero, camera, lift, cargo, switch] =
        ["hero", "camera", "lift", "crate", "switch"].map(|name| place(name).unwrap_or_default());
    let sight = |at: Vector| Ray::new(camera.to_array().map(f64::from), (at - camera).to_array().map(f64::from));
    let is_held = sim.iter::<Body>().any(|(_, body)| body.held_by().is_some());
    let (mut controls, step) = (Controls::default(), sim.steps());

    if let Some(drone) = place("drone") {
        controls.lock.set(step == 10);
        controls.is_aiming = step > 30;
        controls.fire.set(step >= 70);
        controls.sight = sight(drone)?;
    } else if is_held {
        controls.grab.set(step.is_multiple_of(40));
        controls.sight = sight(switch)?;
    } else if cargo.z > -0.5 && cargo.y > 3.0 && hero.distance(cargo) < 1.5 {
        controls.grab.set(step % 40 == 20);
    } else if !is_won(sim) {
        let is_on_lift = (hero - lift).with_y(0.0).length() < 1.5;
        let goal = match (hero.y > 3.8, is_on_lift || lift.y < 0.05) {
            (true, _) => Vector::new(-7.6, 0.0, 0.0),
            (false, true) => lift,
            (false, false) => lift + Vector::X * 2.5,
        };
        let yaw = sim.iter::<Orbit>().next().map_or(0.0, |(_, orbit)| orbit.angles()[0]);
        let way = Rotation::from_rotation_y(-yaw as f32) * (goal - hero).with_y(0.0) * 2.0;
        controls.stick = if way.length() > 0.2 { [way.x, -way.z] } else { [0.0; 2] };
    }
    Ok(controls)
}

pub fn is_won(scene: &Scene) -> bool {
    scene.resource::<Progress>().is_some_and(|progress| progress.is_won)
}
