//! The road, which is only paint: it follows the way that a scenario's script drives its vehicle.

use crate::Outcome;
use crate::looks::{self, ROAD};
use crate::session::Sim;
use evenstep::{Game, Matrix, Solid, Transform};
use evenstep_scenario::Scenario;
use glam::{DQuat, DVec3};

/// The height of the highest level solid that is under a point.
fn ground(sim: &Sim, point: DVec3) -> Option<f64> {
    let tops = sim.iter::<Solid>().filter_map(|(node, solid)| {
        let pose = sim.world_transform(node).filter(|pose| pose.direction([0.0, 1.0, 0.0])[1] > 0.9999)?;
        let half = DVec3::from(solid.half_extents()) * DVec3::from(pose.scale()).abs();
        let local = DQuat::from_array(pose.rotation()).inverse() * (point - DVec3::from(pose.position()));
        (local.x.abs() <= half.x && local.z.abs() <= half.z && local.y >= half.y).then(|| pose.position()[1] + half.y)
    });
    tops.reduce(f64::max)
}

/// In the world's frame.
pub fn tiles(scenario: &Scenario) -> Outcome<Vec<Transform>> {
    const MOST_STEPS: u64 = 5000;
    let ((mut sim, mut script), mut tiles) = (scenario.build()?, Vec::<Transform>::new());
    let Some(kart) = looks::vehicle(&sim) else { return Ok(tiles) };
    for _ in 0..scenario.steps_in(scenario.duration()).min(MOST_STEPS) {
        script.before_step(&mut sim)?;
        sim.step();
        let Some(pose) = sim.world_transform(kart) else { break };
        let (place, [across, _, back]) = (DVec3::from(pose.position()), pose.direction([0.0, 0.0, 1.0]));
        let is_new = tiles.last().is_none_or(|last| (place - DVec3::from(last.position())).with_y(0.0).length() > 0.4);
        let reach = DVec3::new(across, 0.0, back).normalize_or_zero() * f64::from(ROAD.half[2]);
        // Both ends must be on the ground, or it would hang over an edge.
        if is_new && let Some(height) = ground(&sim, place + reach).filter(|&y| ground(&sim, place - reach) == Some(y))
        {
            // Each is a hair above the last, so that they do not flicker where they overlap.
            let at = Transform::at(place.with_y(height + 2e-5 * tiles.len() as f64).to_array());
            tiles.push(at.turned([0.0, (across as f32).atan2(back as f32).into(), 0.0]));
        }
    }
    Ok(tiles)
}

/// The matrix of an unscaled transform, relative to a frame's origin.
pub fn matrix_of(pose: &Transform, origin: [f64; 3]) -> Matrix {
    let axes = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].map(|axis| pose.direction(axis));
    let row = |row: usize| {
        [axes[0][row], axes[1][row], axes[2][row], pose.position()[row] - origin[row]].map(|entry| entry as f32)
    };
    Matrix { rows: [0, 1, 2].map(row) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::session::Session;

    fn distance(road: &[Transform], [x, _, z]: [f64; 3]) -> f64 {
        let to = |tile: &Transform| DVec3::from(tile.position()).with_y(0.0).distance(DVec3::new(x, 0.0, z));
        road.iter().map(to).fold(f64::MAX, f64::min)
    }

    #[test]
    fn the_road_goes_on_under_a_jump_and_not_over_the_gap() {
        let road = tiles(&Scenario::open("lap").unwrap()).unwrap();
        assert!(distance(&road, [18.0, 0.0, -10.0]) < 1.0);
        assert!(road.iter().map(Transform::position).all(|[x, _, z]| x > 0.0 || !(3.3..13.7).contains(&z)));
    }

    #[test]
    fn the_lap_keeps_to_the_road_at_every_rate_of_the_rate_key() {
        let road = tiles(&Scenario::open("lap").unwrap()).unwrap();
        for rate in [10.0, 25.0] {
            let mut session = Session::open("lap".as_ref(), Some(rate)).unwrap();
            let (kart, mut has_turned_home) = (looks::vehicle(&session.sim).unwrap(), false);
            while !session.loop_round().unwrap() {
                session.step().unwrap();
                let place = session.sim.world_transform(kart).unwrap().position();
                let is_in_gap = place[0] < 0.0 && (3.0..14.0).contains(&place[2]);
                assert!(is_in_gap || distance(&road, place) < ROAD.half[0].into(), "{place:?} at {rate} Hz");
                has_turned_home |= place[2] > 30.0;
            }
            assert!(has_turned_home);
        }
    }
}
