//! Physics bodies, and the rules of driving a vehicle round a course.

use crate::Controls;
use crate::components::given;
use crate::plan::Plan;
use crate::schema::{BodyKind, BodyTable, NodeTable, Vector as Numbers, VehicleTable};
use evenstep::{Component, Error, Jump, NodeId, Priority, Result, Scene, Shake, Simulation, Step, Transform};
use evenstep_rapier::rapier::prelude::*;
use evenstep_rapier::{Body, Physics, PhysicsSystem, Vehicle, Wheel};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// A scenario's vehicle's way round its checkpoints.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Racer {
    /// Its node's place in the file.
    number: usize,
    checkpoints: u32,
    respawns: u32,
    /// Where it respawns.
    safe: Transform,
    /// How fast it was falling in the last step, if it was in the air.
    falling: Option<f64>,
    respawning: bool,
}

impl Racer {
    /// How many checkpoints it has passed, in their order.
    pub fn checkpoints(&self) -> u32 {
        self.checkpoints
    }

    /// How often it has respawned.
    pub fn respawns(&self) -> u32 {
        self.respawns
    }
}

impl Component for Racer {
    const NAME: &'static str = "racer";

    fn on_warp(&mut self, jump: &Jump) {
        if jump.is_whole_scene() {
            let (shift, safe) = (jump.world(), self.safe);
            self.safe = Transform::at(shift.point(safe.position())).with_rotation(shift.rotation(safe.rotation()));
        }
    }
}

pub(crate) fn start_pad(table: &NodeTable, seed: u64) -> Option<Numbers> {
    let pads = &table.vehicle.as_ref()?.pads;
    pads.get(seed.checked_rem(pads.len() as u64)? as usize).copied()
}

fn require(holds: bool, field: &'static str, expected: &'static str) -> Result {
    if holds { Ok(()) } else { Err(Error::invalid(field, expected)) }
}

/// Rapier is not safe with values that are absurd, so they are held to a range that no real use leaves.
fn within(values: impl IntoIterator<Item = f64>, least: f64, field: &'static str) -> Result {
    let expected = [(0.0, "from 0 to 1e9"), (-1e9, "from -1e9 to 1e9")].into_iter().find(|range| range.0 == least);
    require(
        values.into_iter().all(|value| (least..=1e9).contains(&value)),
        field,
        expected.map_or("from 1e-6 to 1e9", |range| range.1),
    )
}

pub(crate) fn install(plan: &Arc<Plan>, sim: &mut Simulation<Controls>) -> Result {
    let mut world = PhysicsWorld::new();
    if let Some(physics) = &plan.document.physics {
        within(physics.get_ref().gravity.0, -1e9, "gravity")?;
        world.gravity = Vector::from_array(physics.get_ref().gravity.0);
    }
    if plan.document.node.iter().any(|node| node.get_ref().body.is_some()) {
        sim.insert_resource(Physics::new(world))?;
        sim.register::<Racer>()?;
        sim.add_system(PhysicsSystem)?;
        for (priority, rule) in [(Priority::FORCES, drive as Rule), (Priority::SENSORS, sense)] {
            let plan = Arc::clone(plan);
            sim.on_step(priority, move |step| each_racer(&plan, step, rule));
        }
    }
    Ok(())
}

fn body(table: &BodyTable, node: &NodeTable, pose: &Transform) -> Result<(RigidBodyBuilder, ColliderBuilder)> {
    let half_extents =
        table.half_extents.or(node.solid.as_ref().filter(|_| table.radius.is_none()).map(|solid| solid.half_extents));
    let scale = Vector::from_array(pose.scale()).abs();
    let mut collider = match (
        half_extents.map(|half| Vector::from_array(half.0) * scale),
        table.radius.map(|radius| radius * scale.max_element()),
    ) {
        (Some(half), None) => {
            within(half.to_array(), 1e-6, "half_extents").map(|()| ColliderBuilder::cuboid(half.x, half.y, half.z))?
        }
        (None, Some(radius)) => within([radius], 1e-6, "radius").map(|()| ColliderBuilder::ball(radius))?,
        _ => return Err(Error::invalid("body", "given half_extents or a radius, or be on a node with a solid")),
    };
    within(table.mass, 1e-6, "mass").and(within(table.friction, 0.0, "friction"))?;
    within(table.restitution, 0.0, "restitution").and(within(table.drag, 0.0, "drag"))?;
    within(table.velocity.0, -1e9, "velocity").and(within(table.angular_velocity.0, -1e9, "angular_velocity"))?;
    collider = given(given(collider, table.mass, ColliderBuilder::mass), table.friction, ColliderBuilder::friction);
    if let Some(layers) = table.layers.or(node.solid.as_ref().and_then(|solid| solid.layers)) {
        require(layers != 0, "layers", "other than 0 on a body, which would collide with nothing")?;
        collider =
            collider.collision_groups(InteractionGroups::all().with_memberships(Group::from_bits_retain(layers)));
    }
    let moving = table.velocity != Numbers::default() || table.angular_velocity != Numbers::default();
    require(!moving || table.kind != BodyKind::Fixed, "a fixed body's velocity", "left out")?;
    let builder = match table.kind {
        BodyKind::Dynamic => RigidBodyBuilder::dynamic(),
        BodyKind::Fixed => RigidBodyBuilder::fixed(),
        BodyKind::Kinematic if moving => RigidBodyBuilder::kinematic_velocity_based(),
        BodyKind::Kinematic => RigidBodyBuilder::kinematic_position_based(),
    };
    let builder =
        builder.linvel(Vector::from_array(table.velocity.0)).angvel(Vector::from_array(table.angular_velocity.0));
    let drag = table.drag.unwrap_or(0.0);
    Ok((
        builder.linear_damping(drag).angular_damping(drag),
        given(collider, table.restitution, ColliderBuilder::restitution),
    ))
}

pub(crate) fn attach(plan: &Plan, scene: &mut Scene, number: usize, node: NodeId) -> Result {
    let (table, pose) = (plan.node(number), scene.world_transform(node).unwrap_or_default());
    let on_vehicle = plan
        .parent(number)
        .is_some_and(|parent| plan.node(parent).vehicle.is_some() && plan.enters[parent] == plan.enters[number]);
    require(table.wheel.is_none() || on_vehicle, "wheel", "on a child of a node with a vehicle, which spawns with it")?;
    require(table.vehicle.is_none() || table.body.is_some(), "vehicle", "on a node with a body")?;
    require(table.body.is_none() || !scene.is_local(node), "body", "on a shared node, not a local or free one")?;
    if let Some(body_table) = &table.body {
        let (body, collider) = body(body_table, table, &pose)?;
        let handle =
            scene.with_resource(|physics: &mut Physics, _| Ok(physics.world_mut().insert(body, collider).0))?;
        scene.attach(node, Body::new(handle))?;
    }
    let Some(vehicle) = &table.vehicle else { return Ok(()) };
    within([vehicle.engine_force], 0.0, "engine_force").and(within([vehicle.max_steer], 0.0, "max_steer"))?;
    within([vehicle.pitch_torque], 0.0, "pitch_torque").and(within(
        vehicle.checkpoint_radius,
        0.0,
        "checkpoint_radius",
    ))?;
    within(vehicle.respawn_below, -1e9, "respawn_below").and(within(
        vehicle.pads.iter().flat_map(|pad| pad.0),
        -1e9,
        "pads",
    ))?;
    let shaken = vehicle.shakes.as_ref().and_then(|name| plan.number(name));
    require(
        shaken.is_none_or(|shaken| plan.node(shaken).shake.is_some()),
        "shakes",
        "the name of a node with a shake",
    )?;
    let wheel = |child: NodeId| {
        let table = plan.node(plan.number(scene.name(child)?)?).wheel.as_ref()?;
        let wheel = Wheel::new(child, scene.transform(child)?.position(), table.radius);
        let wheel = if table.steered { wheel.steered() } else { wheel };
        Some(if table.driven { wheel.driven() } else { wheel })
    };
    scene.attach(node, Vehicle::new(scene.children(node).filter_map(wheel)))?;
    scene.attach(node, Racer { number, checkpoints: 0, respawns: 0, safe: pose, falling: None, respawning: false })
}

type Rule = fn(&Plan, &VehicleTable, &mut Scene, NodeId, &mut Racer, (Controls, f64)) -> Result;

fn each_racer(plan: &Plan, step: &mut Step<'_, Controls>, rule: Rule) -> Result {
    let input = (*step.input(), step.dt());
    step.for_each::<Racer>(|scene, node| {
        let Some(&(mut racer)) = scene.get::<Racer>(node).filter(|_| scene.is_enabled(node)) else { return Ok(()) };
        let Some(table) = plan.document.node.get(racer.number).and_then(|node| node.get_ref().vehicle.as_ref()) else {
            return Ok(());
        };
        rule(plan, table, scene, node, &mut racer, input)?;
        scene.attach(node, racer)
    })
}

fn drive(
    _: &Plan,
    table: &VehicleTable,
    scene: &mut Scene,
    node: NodeId,
    racer: &mut Racer,
    (controls, dt): (Controls, f64),
) -> Result {
    let [throttle, steer, pitch] =
        [controls.throttle, controls.steer, controls.pitch].map(|channel| channel.clamp(-1.0, 1.0));
    scene.update(node, |vehicle: Vehicle| {
        vehicle.with_controls(throttle * table.engine_force, -steer * table.max_steer, 0.0)
    })?;
    let Some(handle) = scene.get::<Body>(node).map(Body::handle) else { return Ok(()) };
    let Some(body) = scene.resource_mut::<Physics>().and_then(|physics| physics.world_mut().bodies.get_mut(handle))
    else {
        return Ok(());
    };
    if std::mem::take(&mut racer.respawning) {
        body.set_linvel(Vector::ZERO, true);
        body.set_angvel(Vector::ZERO, true);
    } else if racer.falling.is_some() && pitch.is_finite() {
        body.apply_torque_impulse(*body.rotation() * Vector::X * (pitch * table.pitch_torque * dt), true);
    }
    Ok(())
}

/// A pose in the world as a local one for `node`.
fn in_parent(scene: &Scene, node: NodeId, pose: &Transform) -> ([f64; 3], [f64; 4]) {
    let Some(parent) = scene.parent(node).and_then(|parent| scene.world_transform(parent)) else {
        return (pose.position(), pose.rotation());
    };
    let back = Rotation::from_array(parent.rotation()).inverse();
    let offset = back * (Vector::from_array(pose.position()) - Vector::from_array(parent.position()));
    (
        (offset / Vector::from_array(parent.scale())).to_array(),
        (back * Rotation::from_array(pose.rotation())).to_array(),
    )
}

fn sense(
    plan: &Plan,
    table: &VehicleTable,
    scene: &mut Scene,
    node: NodeId,
    racer: &mut Racer,
    (controls, _): (Controls, f64),
) -> Result {
    /// The speed of a fall, in metres a second, that gives full trauma.
    const HARDEST: f64 = 8.0;
    let position = Vector::from_array(scene.world_transform(node).unwrap_or_default().position());
    let next = (racer.checkpoints as usize).checked_rem(table.checkpoints.len()).map(|next| &table.checkpoints[next]);
    if let Some(gate) = next.and_then(|name| scene.world_transform(plan.find(scene, name)?))
        && position.distance(Vector::from_array(gate.position())) <= table.checkpoint_radius.unwrap_or(8.0)
    {
        (racer.checkpoints, racer.safe) = (racer.checkpoints.saturating_add(1), gate);
    }
    let airborne = scene.get::<Vehicle>(node).is_some_and(|vehicle| vehicle.wheels_on_ground() == 0);
    let falling = scene.get::<Body>(node).filter(|_| airborne).map(|body| -body.velocity()[1]);
    if let (Some(speed), None) = (std::mem::replace(&mut racer.falling, falling), falling)
        && let Some(shaken) = table.shakes.as_ref().and_then(|name| plan.find(scene, name))
    {
        scene.update(shaken, |shake: Shake| shake.add_trauma((speed / HARDEST).max(0.0)))?;
    }
    if controls.respawn.was_pressed() || table.respawn_below.is_some_and(|floor| position.y < floor) {
        (racer.respawns, racer.respawning, racer.falling) = (racer.respawns.saturating_add(1), true, None);
        let (position, rotation) = in_parent(scene, node, &racer.safe);
        scene.teleport_and_turn(node, position, rotation)?;
    }
    Ok(())
}
