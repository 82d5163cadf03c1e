//! Making nodes of a plan's actors.

use crate::plan::{Actor, Numbers, Plan, Role, Trait};
use evenstep::*;
use evenstep_rapier::rapier::prelude::{
    ActiveCollisionTypes, ActiveEvents, ActiveHooks, ColliderBuilder, PhysicsWorld, RevoluteJointBuilder,
    RigidBodyBuilder, RopeJointBuilder, Vector,
};
use evenstep_rapier::{Bodies, Body, Character, Physics, Vehicle, Wheel};

pub const HEAT: Channel<f64> = Channel::scalar("heat");

/// The fraction keeps things from lining up exactly, where rounding alone would choose between two answers.
pub fn vector(numbers: Numbers, unit: f64) -> [f64; 3] {
    [0, 1, 2].map(|axis| (f64::from(numbers[axis]) + [0.13, 0.29, 0.41][axis]) * unit)
}

pub fn pose(place: Numbers, turn: Numbers) -> Transform {
    Transform::at(vector(place, 1.0)).turned(vector(turn, 0.15))
}

pub fn world(scene: &mut Scene) -> &mut PhysicsWorld {
    scene.resource_mut::<Physics>().unwrap().world_mut()
}

/// The plan's actors in one run, which may leave the local ones out.
#[derive(Clone, Copy)]
pub struct Cast<'a> {
    pub plan: &'a Plan,
    pub with_locals: bool,
}

impl Cast<'_> {
    pub fn find(self, scene: &Scene, number: usize) -> Option<NodeId> {
        scene.find(&self.plan.name(number))
    }

    /// The node of an actor, if `reader` may depend on it.
    pub fn find_for(self, scene: &Scene, reader: &Actor, number: usize) -> Option<NodeId> {
        self.find(scene, number).filter(|&node| reader.is_local() || !scene.is_local(node))
    }

    /// The first pass makes the nodes, so that in the second any rig can have any target.
    pub fn spawn_all(self, scene: &mut Scene) -> Result {
        let numbers = 0..self.plan.cast.len();
        numbers.clone().try_for_each(|number| self.spawn_bare(scene, number))?;
        numbers.into_iter().try_for_each(|number| self.equip(scene, number))
    }

    pub fn spawn_bare(self, scene: &mut Scene, number: usize) -> Result {
        let actor = self.plan.actor(number);
        if actor.is_local() && !self.with_locals {
            return Ok(());
        }
        let mut node = Node::new(self.plan.name(number)).transform(pose(actor.place, actor.numbers));
        let parent = self.find_for(scene, actor, actor.parent);
        for quality in &actor.traits {
            node = match (quality, parent) {
                (Trait::Child, Some(parent)) => node.under(parent),
                (Trait::Local, _) if actor.is_local() => node.local(),
                (Trait::FreeCamera, _) if actor.is_local() => node.on_frame_time(),
                (Trait::Cubic, _) => node.blend(Blend::Cubic),
                (Trait::Unblended, _) => node.blend(Blend::None),
                (Trait::Untracked, _) => node.untracked(),
                (Trait::Launched, _) => node.launched(),
                (Trait::Scaled, _) => node.scaled([1.5; 3]),
                (Trait::Stretched, _) => node.scaled([1.5, 0.8, 1.1]),
                (Trait::Mirrored, _) => node.scaled([-1.0, 1.0, 1.0]),
                _ => node,
            };
        }
        scene.spawn(node).map(drop)
    }

    pub fn equip(self, scene: &mut Scene, number: usize) -> Result {
        let (actor, Some(node)) = (self.plan.actor(number), self.find(scene, number)) else { return Ok(()) };
        if actor.is_body() {
            give_body(scene, node, actor)?;
        } else {
            give_mover(scene, node, actor)?;
            self.give_rig(scene, node, actor, actor.target)?;
        }
        actor.traits.iter().try_for_each(|&quality| give_trait(scene, node, quality, actor))
    }

    /// Gives the node its rig afresh, on the actor `target` or else on a fixed point.
    pub fn give_rig(self, scene: &mut Scene, node: NodeId, actor: &Actor, target: usize) -> Result {
        let followed = self.find_for(scene, actor, target).filter(|&other| !scene.is_within(other, node));
        let target = followed.map_or(Target::from([9.0, 1.0, -7.0]), Target::from);
        let (offset, is_sprung) = (vector(actor.numbers, 0.7), actor.option(0));
        let axes = [Axes::World, Axes::Target, Axes::Camera, Axes::World][usize::from(actor.options >> 1 & 3)];
        let spring = if actor.option(4) { Spring::per_axis([1.0, 2.0, 3.0]) } else { Spring::new(2.0) };
        match actor.role {
            Role::Follow => {
                let follow = Follow::new(target).offset(offset).offset_axes(axes);
                scene.attach(node, if is_sprung { follow.spring(spring) } else { follow })?;
                if actor.option(3) { scene.attach(node, LookAt::new(target)) } else { Ok(()) }
            }
            Role::Orbit => {
                let mut orbit = Orbit::new(target).with_distance(5.0).with_angles(offset[0], 0.3);
                orbit = if is_sprung { orbit.spring(2.0) } else { orbit };
                orbit = if actor.option(1) { orbit.facing() } else { orbit };
                orbit = if actor.option(2) { orbit.in_target_axes() } else { orbit };
                orbit = if actor.option(5) { orbit.arm_spring(3.0) } else { orbit };
                orbit = if actor.option(3) { orbit.recentre(0.05, 0.3) } else { orbit };
                scene.attach(node, if actor.option(4) { orbit.shoulder([0.5, 0.2, 0.0]) } else { orbit })
            }
            Role::LookAt => {
                let look = if is_sprung { LookAt::new(target).spring(2.0) } else { LookAt::new(target) };
                scene.attach(node, if actor.option(1) { look.max_speed(3.0) } else { look })
            }
            Role::FirstPerson if actor.option(0) => scene.attach(node, FirstPerson::new().in_parent_axes()),
            Role::FirstPerson => scene.attach(node, FirstPerson::new()),
            Role::Framing => {
                let framing =
                    if actor.option(1) { Framing::by_turning(target) } else { Framing::by_moving(target, 6.0) };
                let framing = if is_sprung { framing.damping(0.2) } else { framing };
                let framing = if actor.option(2) { framing.dead_zone([0.1, 0.1]) } else { framing };
                scene.attach(node, if actor.option(3) { framing.look_ahead(0.2) } else { framing })
            }
            Role::Group => {
                let second = self.find_for(scene, actor, actor.parent).filter(|&other| !scene.is_within(other, node));
                let group = if actor.option(1) { Group::by_zoom() } else { Group::by_distance() };
                let group = followed.into_iter().chain(second).fold(group, |all, one| all.with_member(one, 1.0, 1.0));
                scene.attach(node, if is_sprung { group.damping(0.2) } else { group })
            }
            Role::Rail if actor.option(1) => scene.attach(node, Rail::at_speed(spline(actor)?, 4.0)),
            Role::Rail => scene.attach(node, Rail::nearest(spline(actor)?, target).damping(f64::from(is_sprung) * 0.2)),
            Role::Director => {
                let blend =
                    if actor.option(1) { Transition::over(0.15).around_target() } else { Transition::over(0.15) };
                scene.attach(node, Director::new(if actor.option(0) { Transition::CUT } else { blend }))
            }
            _ => Ok(()),
        }
    }
}

fn spline(actor: &Actor) -> Result<Spline> {
    Spline::through([vector(actor.place, 1.0), [8.0, 2.0, 1.0], [9.0, 3.0, 12.0]])
}

fn give_mover(scene: &mut Scene, node: NodeId, actor: &Actor) -> Result {
    let (along, goal) = (vector(actor.numbers, 1.0), pose(actor.numbers, actor.place));
    match actor.role {
        Role::Motion => {
            // The fast spin is over half a turn in a step.
            let spin = vector(actor.place, if actor.option(0) { 40.0 } else { 0.5 });
            let fall = [0.0, -5.0 * f64::from(actor.option(1)), 0.0];
            scene.attach(node, Motion::linear(along).with_angular_velocity(spin).with_acceleration(fall))
        }
        Role::MoveTo => {
            scene.attach(node, MoveTo::new(along, if actor.option(0) { 60.0 } else { 0.25 }))?;
            scene.attach(node, RotateTo::new(goal.rotation(), 0.2))
        }
        Role::Path if actor.option(0) => scene.attach(node, FollowPath::new(spline(actor)?, 6.0).facing_forward()),
        Role::Path => scene.attach(node, FollowPath::new(spline(actor)?, 6.0)),
        Role::Trajectory => {
            scene.attach(node, Trajectory::new([(0.0, pose(actor.place, actor.numbers)), (0.3, goal)])?)
        }
        Role::Remote if actor.option(0) => scene.attach(node, Sender::new()).and(scene.attach(node, Remote::of(node))),
        Role::Remote => scene.attach(node, Remote::new()),
        Role::Wall => scene.attach(node, Solid::cuboid([2.0, 2.0, 0.5]).layers(if actor.option(5) { 2 } else { 1 })),
        _ => Ok(()),
    }
}

fn give_body(scene: &mut Scene, node: NodeId, actor: &Actor) -> Result {
    let velocity = Vector::from_array(vector(actor.numbers, if actor.role == Role::FastBall { 15.0 } else { 1.0 }));
    let (body, shape) = match actor.role {
        Role::Platform if actor.option(0) => (RigidBodyBuilder::fixed(), ColliderBuilder::cuboid(3.0, 0.1, 3.0)),
        Role::Platform if actor.option(1) => (RigidBodyBuilder::kinematic_position_based(), ColliderBuilder::ball(1.0)),
        Role::Platform => (RigidBodyBuilder::kinematic_velocity_based().linvel(velocity), ColliderBuilder::ball(1.0)),
        Role::Vehicle => (RigidBodyBuilder::dynamic(), ColliderBuilder::cuboid(0.6, 0.2, 1.0).mass(200.0)),
        Role::Walker => (RigidBodyBuilder::kinematic_position_based(), ColliderBuilder::capsule_y(0.2, 0.33)),
        Role::Sensor => {
            let senses_all =
                ColliderBuilder::ball(5.0).sensor(true).active_collision_types(ActiveCollisionTypes::all());
            (RigidBodyBuilder::fixed(), senses_all)
        }
        _ => (RigidBodyBuilder::dynamic().linvel(velocity).angvel(Vector::Y), ColliderBuilder::ball(0.4)),
    };
    let at = scene.world_transform(node).unwrap();
    let (below, physics) = (Vector::from_array(at.position()) - Vector::Y * 0.65, world(scene));
    let hooks = if actor.option(5) { ActiveHooks::all() } else { ActiveHooks::empty() };
    let (handle, _) = physics.insert(body, shape.active_events(ActiveEvents::all()).active_hooks(hooks));
    if actor.option(2) {
        physics.bodies[handle].add_force(Vector::X, true);
    }
    let beside = |body: RigidBodyBuilder| body.translation(below);
    match actor.role {
        Role::Jointed => {
            let post = physics.insert_body(beside(RigidBodyBuilder::fixed()));
            physics.insert_impulse_joint(post, handle, RopeJointBuilder::new(1.0));
        }
        Role::Multibody => {
            let (link, _) = physics.insert(beside(RigidBodyBuilder::dynamic()), ColliderBuilder::ball(0.2));
            physics.insert_multibody_joint(handle, link, RevoluteJointBuilder::new(Vector::Z).local_anchor2(Vector::Y));
        }
        Role::Vehicle => {
            let (ground, _) = physics.insert(RigidBodyBuilder::fixed(), ColliderBuilder::cuboid(3.0, 0.1, 3.0));
            scene.spawn(Node::unnamed().at(below.to_array()).with(Body::new(ground)))?;
            let mut wheels = Vec::new();
            for [x, z] in [[-0.7, -0.8], [0.7, -0.8], [0.0, 0.8]] {
                wheels.push(Wheel::new(scene.spawn(Node::unnamed().under(node))?, [x, 0.0, z], 0.3).driven());
            }
            scene.attach(node, Vehicle::new(wheels).with_controls(500.0, 0.1, 0.0))?;
        }
        Role::Walker => {
            let turning = RigidBodyBuilder::kinematic_velocity_based().linvel(velocity * 0.3).angvel(Vector::Y);
            let lift = if actor.option(0) { turning } else { RigidBodyBuilder::fixed() };
            scene.spawn_body(Node::unnamed().at(below.to_array()), lift, ColliderBuilder::cuboid(3.0, 0.1, 3.0))?;
            scene.attach(node, Character::new().walk([velocity.x * f64::from(actor.option(1)), 0.0, 0.0]))?;
        }
        _ => {}
    }
    scene.attach(node, Body::new(handle))
}

fn give_trait(scene: &mut Scene, node: NodeId, quality: Trait, actor: &Actor) -> Result {
    let numbers = actor.numbers;
    match quality {
        Trait::Shake => scene.attach(node, Shake::new([0.3; 3]).rotation_amplitude([0.1; 3]).with_trauma(1.0)),
        Trait::Channel => scene.set_channel(node, HEAT, f64::from(numbers[0])),
        Trait::Lens => scene.attach(node, Lens::perspective(1.0)),
        Trait::Zoom => scene.attach(node, Lens::perspective(1.0)).and(scene.attach(node, Zoom::new(0.5, 2.0))),
        Trait::Shot if actor.option(5) => scene.attach(node, Shot::new(numbers[0].into()).takes_over()),
        Trait::Shot => scene.attach(node, Shot::new(numbers[0].into())),
        Trait::Avoid => scene.attach(node, Avoid::default().ease_out(0.1).mask(if actor.option(5) { 1 } else { !0 })),
        Trait::Confiner => scene.attach(node, Confiner::cuboid([-6.0; 3], [6.0; 3])),
        Trait::Listener => scene.attach(node, ImpulseListener::new(1.0)),
        _ => Ok(()),
    }
}
