//! What each node looks like, judging by its components.

use crate::Outcome;
use crate::painter::{Look, Pattern};
use crate::session::Sim;
use evenstep::{
    Authority, Director, FirstPerson, Follow, Game, Lens, LookAt, Matrix, NodeId, Orbit, Shot, Solid, Transform,
};
use evenstep_rapier::{Body, Physics, Vehicle};
use evenstep_scenario::Scenario;

const RED: [f32; 3] = [0.9, 0.18, 0.14];
const MARKER: Look = Look { pattern: Pattern::Plain, half: [0.15; 3], centre: [0.0; 3], colour: [0.95, 0.8, 0.2] };
pub const CROWD: Look = Look { pattern: Pattern::Confetti, half: [0.3; 3], ..MARKER };
pub const ROAD: Look =
    Look { pattern: Pattern::Road, half: [4.5, 0.01, 0.8], centre: [0.0; 3], colour: [0.25, 0.26, 0.29] };

/// The nodes that can be looked through: directors first, then the one called `camera`.
pub fn cameras(sim: &Sim) -> Vec<NodeId> {
    macro_rules! having {
        ($($kind:ty),+) => { std::iter::empty()$(.chain(sim.iter::<$kind>().map(|(node, _)| node)))+ };
    }
    let mut cameras: Vec<_> =
        having!(Director, Lens, Shot, FirstPerson, Orbit, Follow, LookAt).chain(sim.find("camera")).collect();
    cameras.sort_by_key(|&node| (sim.get::<Director>(node).is_none(), sim.name(node) != Some("camera"), node));
    cameras.dedup();
    cameras
}

/// The node whose movement is plotted: a vehicle, or else the first that something moves.
pub fn subject(sim: &Sim) -> Option<NodeId> {
    let moved = |&node: &NodeId| !matches!(sim.authority(node), Some(Authority::Manual | Authority::Constraint));
    sim.iter::<Vehicle>()
        .map(|(node, _)| node)
        .next()
        .or_else(|| sim.nodes().find(moved))
        .or_else(|| sim.nodes().next())
}

/// The half extents of a node's body, before its scale, and whether that is a ball.
fn body_shape(sim: &Sim, node: NodeId) -> Option<([f64; 3], bool)> {
    let world = sim.resource::<Physics>()?.world();
    let shape = world.colliders.get(*world.bodies.get(sim.get::<Body>(node)?.handle())?.colliders().first()?)?.shape();
    let (half, scale) = (shape.compute_local_aabb().half_extents().to_array(), sim.world_transform(node)?.scale());
    Some(([0, 1, 2].map(|axis| half[axis] / scale[axis].abs()), shape.as_ball().is_some()))
}

/// The shapes that a node is drawn as.
pub fn of(sim: &Sim, node: NodeId) -> Vec<Look> {
    if sim.parent(node).is_some_and(|parent| sim.get::<Vehicle>(parent).is_some()) {
        return vec![Look { pattern: Pattern::Wheel, half: [0.14, 0.3, 0.3], colour: [0.12; 3], ..MARKER }];
    }
    let solid = sim.get::<Solid>(node).map(|solid| (solid.half_extents(), false));
    let Some((half, is_ball)) = solid.or_else(|| body_shape(sim, node)) else { return vec![MARKER] };
    let [x, y, z] = half.map(|half| half as f32);
    let plain = |half, colour| Look { half, colour, ..MARKER };
    if sim.get::<Vehicle>(node).is_some() {
        let part = |centre, half, colour| Look { centre, ..plain(half, colour) };
        let (seat, helmet) = (
            part([0.0, 0.3, 0.25], [0.22, 0.2, 0.2], [0.15, 0.25, 0.7]),
            part([0.0, 0.62, 0.22], [0.17; 3], [0.95; 3]),
        );
        let wing = part([0.0, 0.35, z], [x + 0.1, 0.03, 0.16], [0.95, 0.8, 0.2]);
        return vec![plain([0.8 * x, 0.7 * y, z], RED), seat, Look { pattern: Pattern::Ball, ..helmet }, wing];
    }
    let is_fixed = sim.get::<Body>(node).is_some() && sim.get::<Solid>(node).is_some();
    let moves = !is_fixed && sim.authority(node) != Some(Authority::Manual);
    vec![match (is_ball, moves) {
        (true, _) => Look { pattern: Pattern::Ball, ..plain([x, y, z], RED) },
        (_, true) => plain([x, y, z], RED),
        _ if x.min(z) >= 10.0 && y < x.min(z) => {
            Look { pattern: Pattern::Checks, ..plain([x, y, z], [0.33, 0.62, 0.3]) }
        }
        _ => Look { pattern: Pattern::Checks, ..plain([x, y, z], [0.88, 0.66, 0.36]) },
    }]
}

/// Road tiles along the way that the scenario's script drives its vehicle, in the world's frame.
pub fn road(scenario: &Scenario) -> Outcome<Vec<Transform>> {
    const MOST_STEPS: u64 = 5000;
    let ((mut sim, mut script), mut tiles) = (scenario.build()?, Vec::<Transform>::new());
    let Some(kart) = sim.iter::<Vehicle>().map(|(node, _)| node).next() else { return Ok(tiles) };
    for _ in 0..scenario.steps_in(scenario.duration()).min(MOST_STEPS) {
        script.before_step(&mut sim)?;
        sim.step();
        let (Some(pose), Some(vehicle)) = (sim.world_transform(kart), sim.get::<Vehicle>(kart)) else { break };
        let ([x, y, z], [across, _, back]) = (pose.position(), pose.direction([0.0, 0.0, 1.0]));
        let is_new =
            tiles.last().is_none_or(|last| (last.position()[0] - x).abs() + (last.position()[2] - z).abs() > 0.5);
        // On level ground, which a chassis rides a little over half a metre above.
        if vehicle.wheels_on_ground() > 0 && is_new && (0.3..0.7).contains(&y) {
            // Each is a hair above the last, so that they do not flicker where they overlap.
            let height = 2e-5 * tiles.len() as f64;
            tiles.push(Transform::at([x, height, z]).turned([0.0, (across as f32).atan2(back as f32).into(), 0.0]));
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
