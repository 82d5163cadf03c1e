//! The rules: everything that happens in a step.

use crate::level::{self, ForceField, Kind, Prop, is_a};
use evenstep::*;
use evenstep_rapier3d::rapier::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder, Rotation, Vector};
use evenstep_rapier3d::{Bodies, Body, Character, CollisionKind, Hit, Physics, PhysicsSystem};
use serde::{Deserialize, Serialize};

input! {
    pub struct Controls {
        /// To the right, and forward.
        pub stick: [f32; 2],
        /// What was under the crosshair in the last frame.
        pub sight: Ray,
        pub is_aiming: bool,
        pub jump: Button,
        pub fire: Button,
        pub grab: Button,
        pub lock: Button,
        pub next: Button,
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Progress {
    pub level: u32,
    pub is_won: bool,
}

impl Resource for Progress {
    const NAME: &'static str = "progress";
}

/// The nodes that last from level to level.
#[derive(Clone, Copy)]
struct Cast {
    hero: NodeId,
    hand: NodeId,
    /// The shot behind the hero, and the one that turns to the switch.
    behind: NodeId,
    victory: NodeId,
    camera: NodeId,
}

const START: [f64; 3] = [0.0, 1.0, 6.0];
const GRAVITY: f32 = 18.0;

pub fn build() -> Result<Simulation<Controls>> {
    let mut sim = Simulation::<Controls>::with_input(Rate::hz(50)?, 0);
    sim.insert_resource(Physics::new(PhysicsWorld { gravity: Vector::NEG_Y * GRAVITY, ..PhysicsWorld::new() }))?;
    sim.insert_resource(Progress::default())?;
    sim.add_system(PhysicsSystem::with_hooks(ForceField))?;

    let hero = Node::new("hero").with(Character::new()).with(Prop { kind: Kind::Hero, half: [0.3, 0.85, 0.2] });
    let hero =
        sim.spawn_body(hero, RigidBodyBuilder::kinematic_position_based(), ColliderBuilder::capsule_y(0.5, 0.35))?;
    let hand = sim.spawn(Node::new("hand").under(hero).at([-0.1, 1.25, 0.0]))?;
    let orbit = Orbit::new(hero).offset([0.0, 0.8, 0.0]).with_angles(0.0, 0.2).pitch_limits(-0.7, 1.2);
    let orbit = orbit.with_distance(5.0).shoulder([0.9, 0.3, 0.0]).spring(4.0).arm_spring(2.5);
    let avoid = Avoid::default().mask(level::WALLS.bits()).ease_out(0.3);
    let behind = sim.spawn(Node::new("behind").with(orbit).with(avoid).with(Shot::new(1).takes_over()))?;
    let turn_to_switch = LookAt::new([0.0, 0.5, -10.0]).spring(1.5);
    let victory = Node::new("victory").with(turn_to_switch).with(Lens::perspective(0.5));
    let victory = sim.spawn(victory.with(Shot::new(0).takes_over()))?;
    let director = Director::new(Transition::over(0.4).ease(Ease::Smooth));
    let shake = Shake::new([0.12; 3]).with_trauma(0.0).decay(2.5).frequency(20.0);
    let camera = sim.spawn(Node::new("camera").with(director).with(shake).with(ImpulseListener::new(1.0)))?;

    let cast = Cast { hero, hand, behind, victory, camera };
    cast.enter_level(&mut sim, 0)?;
    sim.on_step(Priority::COMMANDS, move |step| {
        cast.walk(step).and(cast.aim(step)).and(cast.fire(step)).and(cast.grab(step)).and(cast.move_on(step))
    });
    sim.on_step(Priority::ANIMATION, |step| {
        let time = step.time();
        level::animate(step, time)
    });
    sim.on_step(Priority::EVENTS, move |step| cast.react(step));
    Ok(sim)
}

pub fn place_of(scene: &Scene, node: NodeId) -> Vector {
    Vector::from_array(scene.world_transform(node).unwrap_or_default().position().map(|part| part as f32))
}

impl Cast {
    fn enter_level(self, scene: &mut Scene, level: u32) -> Result {
        let held = scene.children(self.hand).next();
        held.map_or(Ok(()), |held| scene.despawn(held))?;
        scene.despawn_all_except(&[self.hero, self.behind, self.victory, self.camera])?;
        level::build(scene, level)?;
        scene.insert_resource(Progress { level, is_won: false })?;
        scene.update(self.victory, |shot: Shot| shot.with_priority(0))?;
        scene.teleport_and_stop(self.hero, START)
    }

    fn move_on(self, step: &mut Step<'_, Controls>) -> Result {
        let progress = step.resource::<Progress>().copied().unwrap_or_default();
        if progress.is_won && step.input().next.was_pressed() {
            self.enter_level(step, progress.level + 1)?;
        }
        if place_of(step, self.hero).y < -10.0 { step.teleport_and_stop(self.hero, START) } else { Ok(()) }
    }

    fn walk(self, step: &mut Step<'_, Controls>) -> Result {
        let (input, [yaw, _]) = (step.input(), step.try_get::<Orbit>(self.behind)?.angles());
        let heading = Rotation::from_rotation_y(yaw as f32);
        let way = heading * Vector::new(input.stick[0], 0.0, -input.stick[1]).clamp_length_max(1.0);
        if way != Vector::ZERO || input.is_aiming {
            let (body, facing) =
                (step.body_mut(self.hero)?, if input.is_aiming { heading * Vector::NEG_Z } else { way });
            let wanted = Rotation::from_rotation_y(libm::atan2f(-facing.x, -facing.z));
            body.set_next_kinematic_rotation(body.rotation().lerp(wanted, 0.25));
        }
        step.update(self.hero, |hero: Character| {
            let hero = hero.walk((way * if input.is_aiming { 2.5 } else { 5.0 }).to_array());
            if input.jump.was_pressed() && hero.is_grounded() { hero.jump(7.0) } else { hero }
        })
    }

    /// Aiming down sights, and the lock-on.
    fn aim(self, step: &mut Step<'_, Controls>) -> Result {
        let (input, drone) = (step.input(), step.find("drone"));
        step.update(self.behind, |orbit: Orbit| {
            let (distance, side) = if input.is_aiming { (2.0, 0.7) } else { (5.0, 0.9) };
            let orbit = orbit.with_distance(distance).shoulder([side, 0.3, 0.0]);
            let target = drone.filter(|_| orbit.get_lock_on() == Target::None).map_or(Target::None, Target::from);
            if input.lock.was_pressed() { orbit.lock_on(target, 3.0) } else { orbit }
        })
    }

    fn under_crosshair(self, step: &Step<'_, Controls>) -> Result<Option<Hit>> {
        let (sight, field) = (step.input().sight, step.find("field").unwrap_or(self.hero));
        step.cast_ray(sight.origin(), sight.direction(), 60.0, &[self.hero, field])
    }

    fn fire(self, step: &mut Step<'_, Controls>) -> Result {
        if !step.input().fire.was_pressed() {
            return Ok(());
        }
        let drone =
            self.under_crosshair(step)?.and_then(|hit| hit.node).filter(|&node| is_a(step, Some(node), Kind::Drone));
        step.update(self.camera, |shake: Shake| shake.add_trauma(if drone.is_some() { 0.9 } else { 0.3 }))?;
        drone.map_or(Ok(()), |drone| step.despawn_lingering(drone).and(step.hit_stop(0.12)))
    }

    /// Picks the crate up, or throws it in an arc to the point under the crosshair.
    fn grab(self, step: &mut Step<'_, Controls>) -> Result {
        const FLIGHT: f32 = 1.0;
        let Some(cargo) = step.find("crate").filter(|_| step.input().grab.was_pressed()) else { return Ok(()) };
        let from = place_of(step, cargo);
        if step.try_get::<Body>(cargo)?.held_by().is_none() {
            return if from.distance(place_of(step, self.hero)) < 2.0 { step.hold(cargo, self.hand) } else { Ok(()) };
        }
        let in_the_air = step.input().sight.at(15.0).map(|part| part as f32);
        let to = Vector::from_array(self.under_crosshair(step)?.map_or(in_the_air, |hit| hit.point));
        step.release(cargo, ((to - from) / FLIGHT + Vector::Y * (0.5 * GRAVITY * FLIGHT)).to_array())
    }

    fn react(self, step: &mut Step<'_, Controls>) -> Result {
        let Some(cargo) = step.find("crate") else { return Ok(()) };
        for event in step.collisions() {
            match event.kind {
                CollisionKind::Entered if is_a(step, event.other(cargo), Kind::Switch) => self.win(step)?,
                CollisionKind::Force { .. } => {
                    Impulse::new(place_of(step, cargo).to_array().map(f64::from), 0.1).emit(step)?
                }
                _ => {}
            }
        }
        // A crate that has missed comes back, out of reach behind the field or off the edge.
        let (at, is_at_rest) = (place_of(step, cargo), step.body(cargo)?.is_sleeping());
        let is_won = step.resource::<Progress>().is_some_and(|progress| progress.is_won);
        if !is_won && (at.y < -10.0 || is_at_rest && at.z < -5.0) {
            step.teleport_and_stop(cargo, [0.0, 4.0, 3.0])?;
        }
        Ok(())
    }

    fn win(self, step: &mut Step<'_, Controls>) -> Result {
        if let Some(progress) = step.resource_mut::<Progress>().filter(|progress| !progress.is_won) {
            progress.is_won = true;
            step.update(self.victory, |shot: Shot| shot.with_priority(2))?;
            step.slow_motion(0.3, 1.5)?;
        }
        Ok(())
    }
}
