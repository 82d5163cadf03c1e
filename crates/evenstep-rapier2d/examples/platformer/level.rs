//! The level: three rooms in a row, with a wall to climb, a pit to cross, and a lift to the flag.

use evenstep::{Authority, Component, Confiner, Ease, Node, NodeId, Result, Scene};
use evenstep_rapier2d::rapier::prelude::*;
use evenstep_rapier2d::{Bodies, Hooks, Pair};
use serde::{Deserialize, Serialize};

/// A room's width. The screen is 32 by 18.
pub const ROOM: f32 = 40.0;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Ground,
    Ledge,
    Platform,
    Crate,
    Coin,
    Spikes,
    Slime,
    Flag,
    Hero,
}

/// A rectangle that is drawn.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Prop {
    pub kind: Kind,
    pub half: [f32; 2],
}

impl Component for Prop {
    const NAME: &'static str = "prop";
}

/// Makes each collider that has `MODIFY_SOLVER_CONTACTS` a ledge that can be jumped through from below.
pub struct OneWay;

impl Hooks for OneWay {
    fn modify_contacts(&self, pair: &Pair<'_>, context: &mut ContactModificationContext<'_>) {
        // The normal is the first collider's, so it points down if the ledge is the second.
        let is_first = pair.colliders[0].active_hooks().contains(ActiveHooks::MODIFY_SOLVER_CONTACTS);
        let up = if is_first { Vector::Y } else { pair.colliders[0].rotation().inverse() * Vector::NEG_Y };
        context.update_as_oneway_platform(up, 0.1);
    }

    fn stops_character(&self, pair: &Pair<'_>) -> bool {
        let [feet, ledge] = pair.colliders.map(Collider::compute_aabb);
        feet.mins.y > ledge.maxs.y - 0.05
    }
}

/// Spawns a rectangle with these corners.
fn spawn(scene: &mut Scene, name: &str, kind: Kind, [left, bottom, right, top]: [f32; 4]) -> Result<NodeId> {
    let half = [(right - left) / 2.0, (top - bottom) / 2.0];
    let node = Node::new(name).at_2d([left + half[0], bottom + half[1]]).with(Prop { kind, half });
    let shape = ColliderBuilder::cuboid(half[0], half[1]);
    match kind {
        Kind::Crate => scene.spawn_body(node, RigidBodyBuilder::dynamic(), shape.mass(20.0)),
        Kind::Ledge => {
            scene.spawn_body(node, RigidBodyBuilder::fixed(), shape.active_hooks(ActiveHooks::MODIFY_SOLVER_CONTACTS))
        }
        Kind::Platform | Kind::Slime => {
            let body = RigidBodyBuilder::kinematic_position_based();
            scene.spawn_body(node.authority(Authority::Manual), body, shape.sensor(kind == Kind::Slime))
        }
        _ => scene.spawn_body(node, RigidBodyBuilder::fixed(), shape.sensor(kind != Kind::Ground)),
    }
}

/// Each level has one more slime.
pub fn build(scene: &mut Scene, number: u32) -> Result {
    let ground = [[-2.0, -4.0, 48.0, 0.0], [66.0, -4.0, 122.0, 0.0], [14.0, 0.0, 18.0, 5.5], [106.0, 0.0, 120.0, 7.0]];
    let ends = [[-2.0, 0.0, 0.0, 30.0], [120.0, 0.0, 122.0, 30.0], [18.0, 0.0, 21.0, 2.5], [30.0, 0.0, 34.0, 0.4]];
    for corners in ground.into_iter().chain(ends) {
        spawn(scene, "ground", Kind::Ground, corners)?;
    }
    spawn(scene, "ledge", Kind::Ledge, [9.0, 2.6, 13.0, 3.0])?;
    spawn(scene, "crate", Kind::Crate, [6.0, 0.0, 7.0, 1.0])?;
    spawn(scene, "spikes", Kind::Spikes, [48.0, -4.0, 66.0, -2.0])?;
    spawn(scene, "ferry", Kind::Platform, [48.0, -0.6, 53.0, 0.0])?;
    spawn(scene, "lift", Kind::Platform, [102.0, -0.4, 106.0, 0.2])?;
    spawn(scene, "flag", Kind::Flag, [116.0, 7.0, 116.4, 11.0])?;
    for _ in 0..=number.min(2) {
        spawn(scene, "slime", Kind::Slime, [89.0, 0.0, 91.0, 1.0])?;
    }
    for [x, y] in
        [[11.0, 4.0], [16.0, 6.5], [32.0, 1.4], [54.0, 1.0], [57.0, 3.5], [60.0, 1.0], [74.0, 3.0], [110.0, 8.0]]
    {
        spawn(scene, "coin", Kind::Coin, [x - 0.3, y - 0.3, x + 0.3, y + 0.3])?;
    }
    Ok(())
}

/// The number of the room that `x` is in.
pub fn room_at(x: f32) -> f32 {
    (x / ROOM).floor().clamp(0.0, 2.0)
}

pub fn bounds_of(room: f32) -> Confiner {
    Confiner::rectangle([room * ROOM, -4.0], [(room + 1.0) * ROOM, 20.0])
}

/// Moves the platforms, which wait at each end, and the slimes.
pub fn animate(scene: &mut Scene, time: f64) -> Result {
    let along = Ease::Smooth.at(0.5 - 0.7 * libm::cos(0.9 * time));
    for (name, [x, y]) in [("ferry", [50.5 + 13.0 * along, -0.3]), ("lift", [104.0, 6.8 * along - 0.1])] {
        scene.find(name).map_or(Ok(()), |node| scene.set_position(node, [x, y, 0.0]))?;
    }
    let slimes: Vec<_> =
        scene.iter::<Prop>().filter(|(_, prop)| prop.kind == Kind::Slime).map(|(node, _)| node).collect();
    for slime in slimes {
        scene.set_position(slime, [91.0 + 5.0 * libm::sin(0.4 * time + 2.0 * slime.index() as f64), 0.5, 0.0])?;
    }
    Ok(())
}
