//! The player of `--check`: it throws the crate, climbs the wall, takes the ferry and the lift, and reaches the flag.

use crate::game::{Controls, Progress, place_of};
use evenstep::{Result, Scene, Simulation};
use evenstep_rapier2d::{Body, Character};

pub fn play(sim: &Simulation<Controls>) -> Result<Controls> {
    let place = |name: &str| sim.find(name).map_or([0.0; 2], |node| place_of(sim, node));
    let [[x, _], [cargo, _], [ferry, _], [_, lift], [slime, _]] =
        ["hero", "crate", "ferry", "lift", "slime"].map(place);
    let is_holding = sim.iter::<Body>().any(|(_, body)| body.held_by().is_some());

    let ground = sim.iter::<Character>().find_map(|(_, hero)| sim.name(hero.ground()?));
    let is_under_ledge = (10.5..10.8).contains(&x) && ground != Some("ledge");
    let waits_for_ferry = (46.5..47.2).contains(&x) && ferry > 50.6;
    let rides_ferry = (48.0..65.0).contains(&x) && x > ferry && ferry < 63.4;
    let waits_for_lift = (100.0..100.7).contains(&x) && lift > 0.0;
    let rides_lift = (104.0..106.0).contains(&x) && lift < 6.6;
    let waits = is_under_ledge || waits_for_ferry || rides_ferry || waits_for_lift || rides_lift;

    let mut controls = Controls { run: if waits { 0.0 } else { 1.0 }, ..Controls::default() };
    controls.jump.set(is_under_ledge || (11.0..13.0).contains(&x) || (5.0..7.2).contains(&(slime - x)));
    controls.grab.set(if is_holding { x > 24.0 } else { x < 8.0 && cargo - x < 1.5 });
    Ok(controls)
}

/// The flag is at the far end of the third room.
pub fn is_won(scene: &Scene) -> bool {
    scene.resource::<Progress>().is_some_and(|progress| progress.level > 0)
}
