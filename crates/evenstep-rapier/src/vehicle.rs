//! A vehicle on ray-cast wheels.

use crate::Float;
use crate::bridge::stepping::Ties;
use crate::bridge::{require, wide};
use crate::rapier::control::{self, DynamicRayCastVehicleController, WheelTuning};
use crate::rapier::prelude::*;
use crate::space::{vector, wide_vector};
use evenstep::{Authority, Component, IntoVector, NodeId, Result, Scene, Transform};
use serde::{Deserialize, Serialize};

const TAU: Float = std::f64::consts::TAU as Float;

/// One wheel of a [`Vehicle`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Wheel {
    mount: Mount,
    position: [f64; 3],
    radius: Float,
    suspension: Float,
    tuning: WheelTuning,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Mount {
    node: NodeId,
    steered: bool,
    driven: bool,
}

impl Wheel {
    /// Creates a wheel that hangs 0.3 m below `position`, which is in the chassis's space. `radius` is in metres.
    /// `node` is the child of the chassis that shows the wheel.
    pub fn new(node: NodeId, position: impl IntoVector, radius: Float) -> Self {
        let tuning = WheelTuning {
            suspension_stiffness: 60.0,
            suspension_compression: 4.0,
            suspension_damping: 5.0,
            friction_slip: 3.0,
            max_suspension_force: 1e6,
            ..WheelTuning::default()
        };
        Self {
            mount: Mount { node, steered: false, driven: false },
            position: position.into().into(),
            radius,
            suspension: 0.3,
            tuning,
        }
    }

    /// Makes the wheel turn with the steering.
    pub fn steered(mut self) -> Self {
        self.mount.steered = true;
        self
    }

    /// Gives the wheel an equal share of the engine's force.
    pub fn driven(mut self) -> Self {
        self.mount.driven = true;
        self
    }

    /// Sets the suspension's rest length in metres, and rapier's tuning of the wheel's suspension and grip.
    pub fn tuned(self, suspension: Float, tuning: WheelTuning) -> Self {
        Self { suspension, tuning, ..self }
    }
}

/// Drives a node's [`Body`](crate::Body) on ray-cast wheels, with forward along its −Z and up along its +Y. The wheels' nodes get
/// physics authority, and are steered, sprung and spun, however fast.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Vehicle {
    engine_force: Float,
    steering: Float,
    brake: Float,
    mounts: Vec<Mount>,
    controller: DynamicRayCastVehicleController,
}

impl Vehicle {
    /// Creates a vehicle with these wheels, and with no engine force, steering or brake.
    pub fn new(wheels: impl IntoIterator<Item = Wheel>) -> Self {
        let (mut controller, mut mounts) =
            (DynamicRayCastVehicleController::new(RigidBodyHandle::invalid()), Vec::new());
        controller.index_forward_axis = 2;
        for Wheel { mount, position, radius, suspension, tuning } in wheels {
            controller.add_wheel(vector(position), Vector::NEG_Y, Vector::X, suspension, radius, &tuning);
            mounts.push(mount);
        }
        Self { engine_force: 0.0, steering: 0.0, brake: 0.0, mounts, controller }
    }

    /// Sets the engine's force in newtons, the steering in radians to the left, and the brake's force in newtons.
    /// The brake acts only on wheels that the engine is not driving.
    #[must_use]
    pub fn with_controls(self, engine_force: Float, steering: Float, brake: Float) -> Self {
        Self { engine_force, steering, brake, ..self }
    }

    /// Each wheel's node and radius.
    pub fn wheels(&self) -> impl Iterator<Item = (NodeId, Float)> {
        self.mounts.iter().zip(self.controller.wheels()).map(|(mount, wheel)| (mount.node, wheel.radius))
    }

    /// How many wheels touched the ground in the last step.
    pub fn wheels_on_ground(&self) -> usize {
        self.controller.wheels().iter().filter(|wheel| wheel.raycast_info().is_in_contact).count()
    }

    /// The vehicle's speed in the last step, in m/s. It is negative in reverse.
    pub fn speed(&self) -> Float {
        -self.controller.current_vehicle_speed
    }

    fn drive(&mut self, world: &mut PhysicsWorld, chassis: RigidBodyHandle, dt: Float) {
        let driven = self.mounts.iter().filter(|mount| mount.driven).count() as Float;
        for (wheel, mount) in self.controller.wheels_mut().iter_mut().zip(&self.mounts) {
            wheel.engine_force = if mount.driven { self.engine_force / driven } else { 0.0 };
            wheel.steering = if mount.steered { self.steering } else { 0.0 };
            wheel.brake = self.brake * dt / self.mounts.len() as Float;
            // Only the turn in this step is kept in the controller, so the total cannot outgrow its precision.
            wheel.rotation %= TAU;
        }
        if self.engine_force != 0.0 {
            world.wake_up(chassis, true);
        }
        self.controller.chassis = chassis;
        let before = self.controller.wheels().to_vec();
        let mut filter = QueryFilter::default().exclude_rigid_body(chassis).exclude_sensors();
        // The wheels pass through whatever the chassis does.
        let shape = world.bodies[chassis].colliders().first().and_then(|&shape| world.colliders.get(shape));
        filter.groups = shape.map(Collider::collision_groups);
        let dispatcher = world.narrow_phase.query_dispatcher();
        let queries =
            world.broad_phase.as_query_pipeline_mut(dispatcher, &mut world.bodies, &mut world.colliders, filter);
        self.controller.update_vehicle(dt, queries);
        if world.bodies[chassis].is_sleeping() {
            self.wake_or_rest(world, &before);
        }
    }

    /// Rapier does not know what a sleeping chassis stands on, and gives it the push of its springs but no gravity.
    fn wake_or_rest(&self, world: &mut PhysicsWorld, before: &[control::Wheel]) {
        /// A chassis falls asleep in mid-step, so its springs are then a little off what they last were.
        const SLACK: Float = 0.002;
        let is_disturbed = |(now, before): (&control::Wheel, &control::Wheel)| {
            let (now, before) = (now.raycast_info(), before.raycast_info());
            let ground = now.ground_object.and_then(|ground| world.bodies.get(world.colliders.get(ground)?.parent()?));
            now.is_in_contact != before.is_in_contact
                || (now.suspension_length - before.suspension_length).abs() > SLACK
                || ground.is_some_and(|ground| ground.is_kinematic() && ground.is_moving())
        };
        if self.controller.wheels().iter().zip(before).any(is_disturbed) {
            world.wake_up(self.controller.chassis, true);
        } else {
            let chassis = &mut world.bodies[self.controller.chassis];
            chassis.set_linvel(Vector::ZERO, false);
            chassis.set_angvel(Vector::ZERO, false);
        }
    }

    /// Each wheel's node, with its pose on the chassis and its spin. `turns` are the wheels' turns `dt` earlier.
    fn wheel_poses(&self, turns: &[Float], dt: Float) -> Vec<(NodeId, Transform, [f64; 3])> {
        let pose = |((mount, wheel), before): ((&Mount, &control::Wheel), &Float)| {
            let hub = wheel.chassis_connection_point_cs + wheel.direction_cs * wheel.raycast_info().suspension_length;
            let rolled = Transform::at(wide_vector(hub)).turned([-wide(wheel.rotation), 0.0, 0.0]);
            let pose = rolled.turned([0.0, wide(wheel.steering), 0.0]);
            (mount.node, pose, pose.direction([wide((before - wheel.rotation) / dt), 0.0, 0.0]))
        };
        self.mounts.iter().zip(self.controller.wheels()).zip(turns).map(pose).collect()
    }
}

impl Component for Vehicle {
    const NAME: &'static str = "vehicle";
    const AUTHORITY: Option<Authority> = Some(Authority::Physics);

    fn validate(&self) -> Result {
        let axes = (self.controller.index_up_axis, self.controller.index_forward_axis);
        let is_whole = axes == (1, 2) && self.mounts.len() == self.controller.wheels().len();
        require(is_whole, "a vehicle's axes and wheels", "as it was made with")?;
        require(self.engine_force.is_finite() && self.steering.is_finite(), "engine force and steering", "finite")?;
        require(self.brake.is_finite() && self.brake >= 0.0, "brake", "finite and at least 0")?;
        self.controller.wheels().iter().try_for_each(|wheel| {
            require(wheel.chassis_connection_point_cs.is_finite(), "a wheel's position", "finite")?;
            require(wheel.radius.is_finite() && wheel.radius > 0.0, "a wheel's radius", "finite and above 0")?;
            let tuning = [
                wheel.suspension_rest_length,
                wheel.max_suspension_travel,
                wheel.suspension_stiffness,
                wheel.damping_compression,
                wheel.damping_relaxation,
                wheel.friction_slip,
                wheel.side_friction_stiffness,
                wheel.max_suspension_force,
            ];
            require(
                tuning.iter().all(|value| value.is_finite() && *value >= 0.0),
                "a wheel's tuning",
                "finite and at least 0",
            )
        })
    }

    fn refers_to(&self, test: &dyn Fn(NodeId) -> bool) -> bool {
        self.mounts.iter().any(|mount| test(mount.node))
    }

    fn on_attach(scene: &mut Scene, node: NodeId) {
        let mounts = scene.get::<Self>(node).map(|vehicle| vehicle.mounts.clone());
        // A wheel whose node has gone is simply not shown.
        mounts.into_iter().flatten().for_each(|mount| _ = scene.set_authority(mount.node, Authority::Physics));
    }
}

pub(crate) fn register(scene: &mut Scene) -> Result {
    scene.register::<Vehicle>()
}

/// How many steps of rapier's one step of `dt` takes.
pub(crate) fn substeps(bodies: &RigidBodySet, scene: &Scene, ties: Ties<'_>, dt: f64) -> u32 {
    const SLOWEST_RATE: f64 = 50.0;
    let needed = (dt * SLOWEST_RATE - 1e-9).ceil() as u32;
    let has_vehicle = || scene.iter::<Vehicle>().any(|(node, _)| ties.of(bodies, scene, node).is_ok());
    if needed > 1 && has_vehicle() { needed.min(100) } else { 1 }
}

pub(crate) fn drive_all(world: &mut PhysicsWorld, scene: &mut Scene, ties: Ties<'_>, dt: f64) -> Result {
    let dt = dt as Float;
    scene.for_each::<Vehicle>(|scene, node| {
        let (body, _) = ties.of(&world.bodies, scene, node)?;
        let Some(vehicle) = scene.get_mut::<Vehicle>(node).filter(|_| !body.is_frozen()) else { return Ok(()) };
        let turns: Vec<_> = vehicle.controller.wheels().iter().map(|wheel| wheel.rotation % TAU).collect();
        vehicle.drive(world, body.handle, dt);
        for (wheel, pose, spin) in vehicle.wheel_poses(&turns, dt) {
            if scene.may_move(wheel) {
                scene.write_all([(wheel, pose.position(), pose.rotation())])?;
                scene.set_velocity(wheel, [0.0; 3], spin)?;
            }
        }
        Ok(())
    })
}
