//! The level: a lift up to a crate, and a switch behind a force field that stops people and not crates.

use evenstep::{Authority, Component, FollowPath, Motion, Node, NodeId, Result, Scene, Spline, Transform};
use evenstep_rapier3d::rapier::prelude::*;
use evenstep_rapier3d::{Bodies, Hooks, Pair};
use serde::{Deserialize, Serialize};

/// The layer of what the camera keeps out of.
pub const WALLS: Group = Group::GROUP_1;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Floor,
    Wall,
    Platform,
    Field,
    Switch,
    Crate,
    Drone,
    Hero,
}

/// A box that is drawn.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Prop {
    pub kind: Kind,
    pub half: [f32; 3],
}

impl Component for Prop {
    const NAME: &'static str = "prop";
}

pub fn is_a(scene: &Scene, node: Option<NodeId>, kind: Kind) -> bool {
    node.and_then(|node| scene.get::<Prop>(node)).is_some_and(|prop| prop.kind == kind)
}

/// The force field lets everything through but the hero.
pub struct ForceField;

impl Hooks for ForceField {
    fn allows(&self, _: &Pair<'_>) -> bool {
        false
    }

    fn stops_character(&self, _: &Pair<'_>) -> bool {
        true
    }
}

fn spawn(scene: &mut Scene, node: Node, kind: Kind, half: [f32; 3]) -> Result<NodeId> {
    let layer = if matches!(kind, Kind::Floor | Kind::Wall) { WALLS } else { Group::GROUP_2 };
    let groups = InteractionGroups::all().with_memberships(layer);
    let shape = ColliderBuilder::cuboid(half[0], half[1], half[2]).collision_groups(groups);
    let (body, shape) = match kind {
        Kind::Crate => {
            let thuds = shape.mass(10.0).active_events(ActiveEvents::CONTACT_FORCE_EVENTS);
            (RigidBodyBuilder::dynamic().ccd_enabled(true), thuds.friction(2.0).contact_force_event_threshold(1500.0))
        }
        Kind::Platform | Kind::Drone => (RigidBodyBuilder::kinematic_position_based(), shape),
        Kind::Field => (RigidBodyBuilder::fixed(), shape.active_hooks(ActiveHooks::FILTER_CONTACT_PAIRS)),
        _ => (RigidBodyBuilder::fixed(), shape.sensor(kind == Kind::Switch)),
    };
    scene.spawn_body(node.with(Prop { kind, half }), body, shape)
}

/// Odd levels are the even ones mirrored, and each has one more drone.
pub fn build(scene: &mut Scene, number: u32) -> Result {
    let side = if number.is_multiple_of(2) { 1.0 } else { -1.0 };
    let place = |name: &str, [x, y, z]: [f64; 3]| Node::new(name).at([side * x, y, z]);
    spawn(scene, place("floor", [0.0, -0.5, -2.0]), Kind::Floor, [12.0, 0.5, 14.0])?;
    spawn(scene, place("ledge", [-9.25, 1.5, 0.0]), Kind::Wall, [2.75, 1.5, 3.0])?;
    for at in [[4.0, 2.0, 8.0], [-4.0, 2.0, 8.0], [9.0, 2.0, -3.0]] {
        spawn(scene, place("pillar", at), Kind::Wall, [0.6, 2.0, 0.6])?;
    }
    spawn(scene, place("field", [0.0, 3.0, -5.0]), Kind::Field, [12.0, 3.0, 0.05])?;
    spawn(scene, place("switch", [0.0, 0.05, -10.0]), Kind::Switch, [1.5, 0.05, 1.5])?;
    spawn(scene, place("crate", [-8.5, 3.4, 0.0]), Kind::Crate, [0.35; 3])?;
    spawn(scene, place("lift", [-5.0, 0.0, 0.0]).authority(Authority::Manual), Kind::Platform, [1.45, 0.1, 1.5])?;
    let turntable = spawn(
        scene,
        place("turntable", [4.0, 0.1, 1.0]).authority(Authority::Kinematic),
        Kind::Platform,
        [2.0, 0.1, 2.0],
    )?;
    scene.attach(turntable, Motion::default().with_angular_velocity([0.0, 0.8, 0.0]))?;
    for drone in 0..=number.min(4) {
        let height = 3.0 + f64::from(drone);
        let path = Spline::looped([[-6.0, height, 4.0], [6.0, height, -3.0], [0.0, height + 1.0, -4.0]])?;
        let node = place("drone", [-6.0, height, 4.0]).authority(Authority::Kinematic);
        let node = spawn(scene, node, Kind::Drone, [0.5, 0.2, 0.5])?;
        scene.attach(node, FollowPath::new(path, 3.0 + f64::from(drone)))?;
    }
    let mut joint = scene.spawn(place("flag", [2.0, 3.0, -12.0]))?;
    for _ in 1..FLAG_JOINTS {
        joint = scene.spawn(Node::unnamed().under(joint).at([FLAG_SPAN, 0.0, 0.0]))?;
    }
    Ok(())
}

pub const FLAG_JOINTS: usize = 4;
/// From one of the flag's joints to the next.
pub const FLAG_SPAN: f64 = 0.6;

pub fn flag_joints(scene: &Scene) -> Vec<NodeId> {
    std::iter::successors(scene.find("flag"), |&joint| scene.children(joint).next()).collect()
}

/// Moves the lift, which waits at each end, and waves the flag.
pub fn animate(scene: &mut Scene, time: f64) -> Result {
    if let Some((lift, now)) = scene.find("lift").and_then(|lift| Some((lift, scene.transform(lift)?))) {
        let [x, _, z] = now.position();
        scene.set_position(lift, [x, 2.9 * evenstep::Ease::Smooth.at(0.5 - 0.8 * libm::cos(0.9 * time)), z])?;
    }
    for (joint, along) in flag_joints(scene).into_iter().zip([0.0, 1.0, 2.0, 3.0]) {
        let wave = Transform::IDENTITY.turned([0.0, 0.5 * libm::sin(4.0 * time - along), 0.0]);
        scene.set_rotation(joint, wave.rotation())?;
    }
    Ok(())
}
