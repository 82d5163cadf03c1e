//! The plugin in headless apps, on virtual time.

mod cameras;
mod drawing;
mod hierarchy;
mod jumps;
#[cfg(all(feature = "avian2d", feature = "avian3d"))]
mod physics;
mod rival;
mod tools;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_evenstep::prelude::*;
use std::time::Duration;

/// A step is 20 ms, so this is a quarter of one.
const FRAME: Duration = Duration::from_millis(5);

/// Moves its entity by this in each step.
#[derive(Component, Clone, Copy)]
struct Travel(Vec3);

/// 1 m a step along X.
const ALONG_X: Travel = Travel(Vec3::X);

fn travel(mut movers: Query<(&Travel, &mut Transform)>) {
    movers.iter_mut().for_each(|(travel, mut transform)| transform.translation += travel.0);
}

/// A server's app, at 50 Hz, with no interpolation yet.
fn bare() -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin)).add_systems(FixedUpdate, travel);
    app.insert_resource(Time::<Fixed>::from_hz(50.0)).insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
    app
}

/// Runs the first frame, which takes no time.
fn start(mut app: App) -> App {
    app.finish();
    app.cleanup();
    app.update();
    app
}

fn app() -> App {
    let mut app = bare();
    app.add_plugins(EvenstepPlugin::default());
    start(app)
}

trait Testing {
    fn spawn(&mut self, bundle: impl Bundle) -> Entity;
    fn frames(&mut self, count: u32);
    fn drawn(&self, entity: Entity) -> Vec3;
    fn local(&mut self, entity: Entity) -> Mut<'_, Transform>;
    /// Where an entity is drawn in each of the next frames.
    fn path(&mut self, entity: Entity, frames: u32) -> Vec<Vec3>;
    /// Runs something once, in the next step, after the entities have moved.
    fn in_next_step(&mut self, work: impl FnOnce(&mut World) + Send + Sync + 'static);
    fn take_cuts(&mut self) -> Vec<Entity>;
}

impl Testing for App {
    fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn(bundle).id()
    }

    fn frames(&mut self, count: u32) {
        (0..count).for_each(|_| self.update());
    }

    fn drawn(&self, entity: Entity) -> Vec3 {
        self.world().get::<GlobalTransform>(entity).unwrap().translation()
    }

    fn local(&mut self, entity: Entity) -> Mut<'_, Transform> {
        self.world_mut().get_mut(entity).unwrap()
    }

    fn path(&mut self, entity: Entity, frames: u32) -> Vec<Vec3> {
        (0..frames).map(|_| (self.update(), self.drawn(entity)).1).collect()
    }

    fn in_next_step(&mut self, work: impl FnOnce(&mut World) + Send + Sync + 'static) {
        let mut work = Some(work);
        self.add_systems(FixedPostUpdate, move |world: &mut World| _ = work.take().map(|work| work(world)));
    }

    fn take_cuts(&mut self) -> Vec<Entity> {
        self.world_mut().resource_mut::<Messages<Cut>>().drain().map(|cut| cut.entity).collect()
    }
}

#[track_caller]
fn assert_near(found: Vec3, wanted: Vec3) {
    assert!(found.distance(wanted) < 1e-3, "{found} is not {wanted}");
}

#[track_caller]
fn assert_even(path: &[Vec3], stride: Vec3) {
    assert!(path.windows(2).all(|pair| (pair[1] - pair[0]).distance(stride) < 1e-3), "{path:?}");
}
