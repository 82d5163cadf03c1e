//! What each node looks like, judging by its components.

use crate::session::Sim;
use crate::shapes::{Look, Pattern};
use evenstep::{
    Authority, Director, FirstPerson, Follow, Framing, Group, Lens, LookAt, Motion, NodeId, Orbit, Scene, Shot, Solid,
};
use evenstep_rapier::{Body, Physics, Vehicle};
use glam::DVec3;

const RED: [f32; 3] = [0.9, 0.18, 0.14];
pub const MARKER: Look = Look { pattern: Pattern::Plain, half: [0.15; 3], centre: [0.0; 3], colour: [0.95, 0.8, 0.2] };
pub const CROWD: Look = Look { pattern: Pattern::Confetti, half: [0.3; 3], ..MARKER };
pub const ROAD: Look =
    Look { pattern: Pattern::Road, half: [4.5, 0.01, 0.8], centre: [0.0; 3], colour: [0.25, 0.26, 0.29] };

/// The nodes that can be looked through: directors first, then the one called `camera`.
pub fn cameras(sim: &Scene) -> Vec<NodeId> {
    macro_rules! having {
        ($($kind:ty),+) => { std::iter::empty()$(.chain(sim.iter::<$kind>().map(|(node, _)| node)))+ };
    }
    let mut cameras: Vec<_> =
        having!(Director, Lens, Shot, FirstPerson, Orbit, Follow, LookAt).chain(sim.find("camera")).collect();
    cameras.sort_by_key(|&node| (sim.get::<Director>(node).is_none(), sim.name(node) != Some("camera"), node));
    cameras.dedup();
    cameras
}

/// The camera of this number, going round. The one after the last is none, for a fixed view of the whole scene.
pub fn camera(scene: &Scene, number: usize) -> Option<NodeId> {
    let cameras = cameras(scene);
    cameras.get(number % (cameras.len() + 1)).copied()
}

pub fn vehicle(sim: &Sim) -> Option<NodeId> {
    sim.iter::<Vehicle>().map(|(node, _)| node).next()
}

/// How much to shrink a view of this shape. Some rigs compose for 16:9, so half a window must show all of that width.
pub fn fit(sim: &Sim, aspect: f32) -> f32 {
    let composes = sim.iter::<Framing>().next().is_some() || sim.iter::<Group>().next().is_some();
    if composes { (aspect * 9.0 / 16.0).min(1.0) } else { 1.0 }
}

/// The node whose movement is plotted: a vehicle, or else the first that something moves and does not just spin.
pub fn subject(sim: &Sim) -> Option<NodeId> {
    let spins = |motion: &Motion| {
        [motion.velocity(), motion.acceleration()] == [[0.0; 3]; 2] && motion.angular_velocity() != [0.0; 3]
    };
    let moved = |&node: &NodeId| {
        !matches!(sim.authority(node), Some(Authority::Manual | Authority::Constraint))
            && !sim.get(node).is_some_and(spins)
    };
    vehicle(sim).or_else(|| sim.nodes().find(moved)).or_else(|| sim.nodes().next())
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
    let vehicle = sim.parent(node).and_then(|parent| sim.get::<Vehicle>(parent));
    if let Some((_, radius)) = vehicle.and_then(|vehicle| vehicle.wheels().find(|wheel| wheel.0 == node)) {
        let half = [0.45, 1.0, 1.0].map(|share| share * radius as f32);
        return vec![Look { pattern: Pattern::Wheel, half, colour: [0.12; 3], ..MARKER }];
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

/// Whether a node is left out of the picture from `eye`. The marker of another camera is often where the eye is.
pub fn is_hidden(node: NodeId, look: Look, eye: Option<NodeId>, cameras: &[NodeId]) -> bool {
    eye.is_some_and(|eye| eye == node || (look == MARKER && cameras.contains(&node)))
}

/// The middle of all the nodes, and how far they and their solids reach from it.
pub fn extent(scene: &Scene) -> crate::lens::Extent {
    let corners = scene.nodes().filter_map(|node| {
        let pose = scene.world_transform(node)?;
        let half = scene.get::<Solid>(node).map_or(DVec3::ZERO, |solid| solid.half_extents().into());
        let (centre, half) = (DVec3::from(pose.position()), half * DVec3::from(pose.scale()).abs());
        Some((centre - half, centre + half))
    });
    let (least, most) = corners.reduce(|all, one| (all.0.min(one.0), all.1.max(one.1))).unwrap_or_default();
    (least.midpoint(most), (least.distance(most) / 2.0).max(10.0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use evenstep_scenario::Scenario;

    fn build(nodes: &str) -> Sim {
        Scenario::from_text("test", &format!("node = [{nodes}]"), "").unwrap().build().unwrap().0
    }

    #[test]
    fn the_extent_is_where_the_nodes_are() {
        let sim = build(r#"{ name = "far", position = [1e9, 0, 0], solid = { half_extents = [20, 40, 40] } }"#);
        assert_eq!(extent(&sim), (DVec3::new(1e9, 0.0, 0.0), 60.0));
        assert_eq!(extent(&build("")), (DVec3::ZERO, 10.0));
    }

    #[test]
    fn half_a_window_shows_all_that_a_framing_composes() {
        let framed = build(r#"{ name = "camera", framing = {} }"#);
        assert_eq!([fit(&framed, 8.0 / 9.0), fit(&framed, 2.0), fit(&build(""), 8.0 / 9.0)], [0.5, 1.0, 1.0]);
    }

    #[test]
    fn a_node_that_only_spins_is_not_plotted() {
        let sim = build(r#"{ name = "fan", motion.angular_velocity = [0, 1, 0] }, { name = "cart", motion = {} }"#);
        assert_eq!(subject(&sim), sim.find("cart"));
    }

    #[test]
    fn a_solid_with_a_rig_is_drawn() {
        let turret = r#"{ name = "turret", solid = { half_extents = [1, 1, 1] }, look_at = { target = "camera" } }"#;
        let sim = build(&format!(r#"{{ name = "camera", position = [0, 0, 9] }}, {turret}"#));
        let turret = sim.find("turret").unwrap();
        assert!(!is_hidden(turret, of(&sim, turret)[0], sim.find("camera"), &cameras(&sim)));
    }

    #[test]
    fn only_the_wheels_of_a_vehicle_are_drawn_as_wheels() {
        let sim = build(
            r#"{ name = "kart", body = { half_extents = [1, 1, 1] },
            vehicle = { engine_force = 1, max_steer = 0.4, pads = [[0, 1, 0]] } },
            { name = "wheel", parent = "kart", wheel = { radius = 0.5 } }, { name = "flag", parent = "kart" }"#,
        );
        let pattern = |name| of(&sim, sim.find(name).unwrap())[0].pattern;
        assert_eq!(["wheel", "flag"].map(pattern), [Pattern::Wheel, Pattern::Plain]);
        assert_eq!(of(&sim, sim.find("wheel").unwrap())[0].half[1], 0.5);
    }
}
