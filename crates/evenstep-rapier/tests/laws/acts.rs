//! Doing what a plan says. An act that is refused, or whose actor has gone, is part of the game like any other.

use crate::cast::{Cast, HEAT, pose, vector, world};
use crate::plan::{Act, HostVerb, Numbers, Verb};
use crate::play::Sim;
use evenstep::*;
use evenstep_rapier::rapier::prelude::{ColliderBuilder, RigidBodyBuilder, RopeJointBuilder, SoftBodyBuilder, Vector};
use evenstep_rapier::{Bodies, Body, Character};

/// With this as its second number, an act's destination is a kilometre up.
pub const FAR: i8 = i8::MAX;
/// With this as its second number, the destination is not turned.
pub const STRAIGHT: i8 = i8::MIN;

pub fn destination([x, y, z]: Numbers) -> Transform {
    let near = pose([x, y, z], [z, x, 1]);
    match y {
        FAR => near.with_position([f64::from(x), 1000.0, f64::from(z)]),
        STRAIGHT => Transform::at(vector([x, 3, z], 1.0)),
        _ => near,
    }
}

pub fn rate_of(act: &Act) -> Rate {
    Rate::hz([20, 30, 50, 60, 120][act.other % 5]).unwrap()
}

/// The commands that both a [`Simulation`] and a [`Scene`] have, given through whichever `$route` is.
macro_rules! command {
    ($route:expr, $cast:expr, $act:expr) => {{
        let (actor, to) = ($cast.plan.actor($act.who), destination($act.numbers));
        let (node, other) = ($cast.find($route, $act.who), $cast.find($route, $act.other));
        match ($act.verb, node) {
            (Verb::WarpAll, _) => Some($route.warp_all(to)),
            (Verb::WarpMany, _) => Some($route.warp_many(&node.into_iter().chain(other).collect::<Vec<_>>(), to)),
            (Verb::Teleport, Some(node)) => Some($route.teleport_and_turn(node, to.position(), to.rotation())),
            (Verb::Warp, Some(node)) => Some($route.warp(node, to)),
            (Verb::Correct, Some(node)) => Some($route.correct(node, to.position(), to.rotation())),
            (Verb::Reparent, Some(node)) => {
                let parent = $cast.find_for($route, actor, $act.other).filter(|&parent| parent != node);
                Some($route.reparent(node, parent))
            }
            (Verb::Despawn, Some(node)) => Some($route.despawn(node)),
            (Verb::Linger, Some(node)) => Some($route.despawn_lingering(node)),
            (Verb::Toggle, Some(node)) => {
                let is_enabled = $route.is_enabled(node);
                Some($route.set_enabled(node, !is_enabled))
            }
            (Verb::Handover, Some(node)) => {
                let own = if actor.is_body() { Authority::Physics } else { Authority::Constraint };
                let is_manual = $route.authority(node) == Some(Authority::Manual);
                Some($route.set_authority(node, if is_manual { own } else { Authority::Manual }))
            }
            _ => None,
        }
    }};
}

/// Changes, adds or removes something that stands still, which a hash does not read unless it knows of that.
fn rebuild_level(scene: &mut Scene, act: &Act) {
    const MARK: u128 = 1;
    let (physics, far) = (world(scene), Vector::from_array(vector(act.numbers, 1.0)) - Vector::Y * 500.0);
    let added = physics.bodies.iter().find(|(_, body)| body.user_data == MARK).map(|(handle, _)| handle);
    let floor = physics.colliders.iter().next().map(|(handle, _)| handle);
    match (act.other % 4, added) {
        (0, _) => physics.colliders[floor.unwrap()].set_friction(0.5 + f64::from(act.numbers[0]) / 100.0),
        (1, Some(body)) => physics.bodies[body].set_translation(far, false),
        (2, Some(body)) => _ = physics.remove_body(body),
        _ => _ = physics.insert(RigidBodyBuilder::fixed().translation(far).user_data(MARK), ColliderBuilder::ball(1.0)),
    }
}

impl Cast<'_> {
    /// Between steps, by the simulation's own methods where it has them.
    pub fn act_on_simulation(self, sim: &mut Sim, act: &Act) {
        if act.verb == Verb::Rate {
            sim.set_rate(rate_of(act));
        } else if command!(sim, self, act).is_none() {
            let now = sim.time();
            self.act(sim, act, now);
        }
    }

    pub fn act(self, scene: &mut Scene, act: &Act, now: f64) {
        _ = command!(scene, self, act).unwrap_or_else(|| self.edit(scene, act, now));
    }

    fn edit(self, scene: &mut Scene, act: &Act, now: f64) -> Result {
        let act = &Act { who: self.plan.first_fit(act), ..*act };
        let (actor, to) = (self.plan.actor(act.who), destination(act.numbers));
        let amount = f64::from(act.numbers[0]);
        let Some(node) = self.find(scene, act.who) else {
            return match act.verb {
                Verb::Respawn => self.spawn_bare(scene, act.who).and_then(|()| self.equip(scene, act.who)),
                _ => Ok(()),
            };
        };
        match act.verb {
            Verb::Write => scene.set_position(node, to.position()),
            Verb::WriteMany => self.write_many(scene, node, act),
            Verb::Rebuild if !actor.is_local() => {
                rebuild_level(scene, act);
                Ok(())
            }
            Verb::Retarget => self.give_rig(scene, node, actor, act.other),
            Verb::Promote => scene.attach(node, Shot::new(act.numbers[0].into())),
            Verb::Trauma => scene.update(node, |shake: Shake| shake.add_trauma(0.5)),
            Verb::Impulse if !actor.is_local() => Impulse::new(to.position(), 0.5).radius(30.0).emit(scene),
            Verb::Refocus => scene.set_channel(node, HEAT, amount).and_then(|()| {
                let size = 1.0 + amount / 10.0;
                scene
                    .update(node, |zoom: Zoom| zoom.with_size(size))
                    .or_else(|_| scene.attach(node, Lens::perspective(size)))
            }),
            Verb::Packet => Remote::receive(scene, node, now, to, u32::from(act.other == 7)),
            Verb::Reblend => scene.set_blend(node, [Blend::Linear, Blend::Cubic, Blend::None][act.other % 3]),
            Verb::Hold => self.find_for(scene, actor, act.other).map_or(Ok(()), |hand| scene.hold(node, hand)),
            Verb::Release if !actor.is_local() => {
                let held = scene.iter::<Body>().find(|(_, body)| body.held_by().is_some()).map(|(held, _)| held);
                scene.release(held.unwrap_or(node), vector(act.numbers, 1.0))
            }
            Verb::Stop => scene.teleport_and_stop(node, to.position()),
            Verb::Order => scene.update(node, |walker: Character| walker.walk([amount, 0.0, 1.0]).jump(amount.abs())),
            Verb::Aim => scene.update(node, |orbit: Orbit| orbit.with_distance(4.0 + amount / 4.0)),
            Verb::LockOn => {
                let target = self.find_for(scene, actor, act.other).filter(|&other| !scene.is_within(other, node));
                scene.update(node, |orbit: Orbit| orbit.lock_on(target.map_or(Target::None, Target::from), 1.0))
            }
            Verb::Room => {
                let room = Confiner::cuboid([amount / 3.0 - 6.0; 3], [amount / 3.0 + 6.0; 3]);
                scene.update(node, |confiner: Confiner| confiner.ease_to(room, 0.2))
            }
            Verb::NewLevel if !actor.is_local() && act.other == 7 => {
                let kept = [act.who + 1, act.who + 2].map(|number| self.find_for(scene, actor, number).unwrap_or(node));
                scene.despawn_all_except(&[node, kept[0], kept[1]])
            }
            Verb::Kick | Verb::Tie | Verb::Untie | Verb::Cloth => {
                self.edit_physics(scene, act);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Writes two nodes in `f32`, by a list or by an iterator.
    fn write_many(self, scene: &mut Scene, node: NodeId, act: &Act) -> Result {
        let other = self.find(scene, act.other).filter(|&other| scene.is_local(other) == scene.is_local(node));
        let (nodes, to) = ([node, other.unwrap_or(node)], destination(act.numbers));
        let (position, rotation) = (to.position().map(|x| x as f32), to.rotation().map(|x| x as f32));
        let positions = [position, position.map(|x| x + 2.0)];
        if act.numbers[0] % 2 == 0 {
            scene.write_slices(&mut NodeList::new(nodes), &positions, &[rotation; 2])
        } else {
            scene.write_all_f32(nodes.into_iter().zip(positions).map(|(node, position)| (node, position, rotation)))
        }
    }

    fn edit_physics(self, scene: &mut Scene, act: &Act) {
        let handle = |number| Some(scene.get::<Body>(self.find(scene, number)?)?.handle());
        let (Some(body), other) = (handle(act.who), handle(act.other)) else { return };
        let (physics, push) = (world(scene), Vector::from_array(vector(act.numbers, 1.0)));
        match (act.verb, other.filter(|&other| other != body)) {
            (Verb::Kick, _) => physics.bodies[body].apply_impulse(push, true),
            (Verb::Tie, Some(other)) => _ = physics.insert_impulse_joint(body, other, RopeJointBuilder::new(8.0)),
            (Verb::Untie, _) => {
                let joint = physics.impulse_joints.iter().next().map(|(joint, _)| joint);
                _ = joint.map(|joint| physics.remove_impulse_joint(joint));
            }
            (Verb::Cloth, _) => _ = physics.insert_soft_body(SoftBodyBuilder::rope(push, push + Vector::X, 3)),
            _ => {}
        }
    }

    /// A pause is left to the frame loop.
    pub fn act_as_host(self, sim: &mut Sim, act: &Act<HostVerb>) {
        let (Some(node), [x, y, _]) = (self.find(sim, act.who), vector(act.numbers, 0.05)) else { return };
        _ = match act.verb {
            HostVerb::Look => sim.look(node, x, y),
            HostVerb::Override => sim
                .poses_mut()
                .set_override(node, act.other.is_multiple_of(2).then(|| Override::new().offset([x, y, 0.0]))),
            HostVerb::Track => sim.set_tracked(node, act.other > 1),
            HostVerb::Pause => Ok(()),
        };
    }
}
