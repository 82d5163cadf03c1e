//! The rules: everything that happens in a step.

use crate::level::{self, Kind, OneWay, Prop, ROOM};
use evenstep::*;
use evenstep_rapier2d::rapier::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder, Vector};
use evenstep_rapier2d::{Bodies, Character, CollisionKind, Physics, PhysicsSystem};
use serde::{Deserialize, Serialize};

input! {
    pub struct Controls {
        pub run: f32,
        pub jump: Button,
        pub grab: Button,
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Progress {
    pub level: u32,
    pub coins: u32,
    pub faces_left: bool,
    /// The time at which the next level begins, once the flag has been reached.
    pub leaves_at: Option<f64>,
}

impl Resource for Progress {
    const NAME: &'static str = "progress";
}

/// The nodes that last from level to level.
#[derive(Clone, Copy)]
struct Cast {
    hero: NodeId,
    hand: NodeId,
    camera: NodeId,
}

pub fn build() -> Result<Simulation<Controls>> {
    let mut sim = Simulation::<Controls>::with_input(Rate::hz(50)?, 0);
    sim.insert_resource(Physics::new(PhysicsWorld { gravity: Vector::NEG_Y * 30.0, ..PhysicsWorld::new() }))?;
    sim.insert_resource(Progress::default())?;
    sim.add_system(PhysicsSystem::with_hooks(OneWay))?;

    let hero =
        Node::new("hero").with(Character::new().step_height(0.45)).with(Prop { kind: Kind::Hero, half: [0.4, 0.8] });
    let hero =
        sim.spawn_body(hero, RigidBodyBuilder::kinematic_position_based(), ColliderBuilder::capsule_y(0.4, 0.4))?;
    let hand = sim.spawn(Node::new("hand").under(hero).at_2d([0.0, 1.4]))?;
    let follow = Follow::new(hero).offset_2d([0.0, 3.0]).spring(Spring::per_axis([2.0, 1.0, 1.0]));
    let shake = Shake::new([0.5, 0.5, 0.0]).with_trauma(0.0).decay(2.0).frequency(20.0);
    let camera = sim.spawn(Node::new("camera").with(follow).with(Lens::orthographic(18.0)).with(shake))?;

    let cast = Cast { hero, hand, camera };
    level::build(&mut sim, 0)?;
    cast.start_in(&mut sim, 0.0)?;
    sim.on_step(Priority::COMMANDS, move |step| cast.run(step).and(cast.grab(step)).and(cast.move_on(step)));
    sim.on_step(Priority::ANIMATION, |step| {
        let time = step.time();
        level::animate(step, time)
    });
    // Before the constraints, so that a jolt shakes the camera in this very step.
    sim.on_step(Priority::PHYSICS.offset(1), move |step| cast.react(step));
    Ok(sim)
}

pub fn place_of(scene: &Scene, node: NodeId) -> [f32; 2] {
    scene.world_transform(node).unwrap_or_default().position_2d()
}

fn progress(scene: &mut Scene) -> Result<&mut Progress> {
    scene.resource_mut().ok_or(Error::MissingResource(Progress::NAME))
}

impl Cast {
    /// Cuts the hero and the camera to the start of a room.
    fn start_in(self, scene: &mut Scene, room: f32) -> Result {
        scene.attach(self.camera, level::bounds_of(room))?;
        scene.teleport_and_stop(self.hero, [room * ROOM + 3.0, 1.0])
    }

    fn run(self, step: &mut Step<'_, Controls>) -> Result {
        let Controls { run, jump, .. } = *step.input();
        if run != 0.0 {
            progress(step)?.faces_left = run < 0.0;
        }
        step.update(self.hero, |hero: Character| {
            let hero = hero.walk([8.0 * run, 0.0]);
            if jump.was_pressed() && hero.is_grounded() { hero.jump(14.7) } else { hero }
        })?;
        let room = level::bounds_of(level::room_at(place_of(step, self.hero)[0]));
        step.update(self.camera, |confiner: Confiner| confiner.ease_to(room, 0.7))
    }

    /// Lifts the crate that is just ahead, or throws it.
    fn grab(self, step: &mut Step<'_, Controls>) -> Result {
        if !step.input().grab.was_pressed() {
            return Ok(());
        }
        let ahead = if progress(step)?.faces_left { -1.0 } else { 1.0 };
        let held = step.children(self.hand).next();
        if let Some(held) = held {
            return step.release(held, [10.0 * ahead, 8.0]);
        }
        let [x, y] = place_of(step, self.hero);
        let found = step.cast_ray([x, y - 0.3], [ahead, 0.0], 1.5, &[self.hero])?.and_then(|hit| hit.node);
        let is_crate = |&node: &NodeId| step.get::<Prop>(node).is_some_and(|prop| prop.kind == Kind::Crate);
        found.filter(is_crate).map_or(Ok(()), |cargo| step.hold(cargo, self.hand))
    }

    fn move_on(self, step: &mut Step<'_, Controls>) -> Result {
        let (now, progress) = (step.time(), progress(step)?);
        if progress.leaves_at.take_if(|time| *time <= now).is_none() {
            return Ok(());
        }
        progress.level += 1;
        let (number, held) = (progress.level, step.children(self.hand).next());
        held.map_or(Ok(()), |held| step.despawn(held))?;
        step.despawn_all_except(&[self.hero, self.camera])?;
        level::build(step, number).and(self.start_in(step, 0.0))
    }

    fn react(self, step: &mut Step<'_, Controls>) -> Result {
        for event in step.collisions().into_iter().filter(|event| event.kind == CollisionKind::Entered) {
            let [Some(sensor), Some(visitor)] = event.nodes else { continue };
            let kinds = [sensor, visitor].map(|node| step.get::<Prop>(node).map(|prop| prop.kind));
            let [Some(sensor_kind), Some(visitor_kind)] = kinds else { continue };
            let is_falling = step.try_get::<Character>(self.hero)?.velocity()[1] < -1.0;
            match (sensor_kind, visitor_kind) {
                (Kind::Coin, Kind::Hero) => {
                    progress(step)?.coins += 1;
                    step.despawn(sensor)?;
                }
                (Kind::Slime, Kind::Hero) if is_falling => {
                    step.update(self.hero, |hero: Character| hero.jump(10.0))?;
                    step.despawn(sensor).and(self.jolt(step))?;
                }
                (Kind::Slime | Kind::Spikes, Kind::Hero) => {
                    let room = level::room_at(place_of(step, self.hero)[0]);
                    self.start_in(step, room).and(self.jolt(step))?;
                }
                (Kind::Slime, Kind::Crate) => step.despawn(sensor).and(self.jolt(step))?,
                (Kind::Spikes, Kind::Crate) => step.despawn(visitor)?,
                (Kind::Flag, Kind::Hero) => {
                    let later = step.time() + 0.4;
                    progress(step)?.leaves_at.get_or_insert(later);
                    step.slow_motion(0.25, 1.6)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn jolt(self, step: &mut Step<'_, Controls>) -> Result {
        step.update(self.camera, |shake: Shake| shake.add_trauma(0.8)).and(step.hit_stop(0.1))
    }
}
