//! Checking that an app's steps are the same at any frame rate.

use bevy_app::prelude::*;
use bevy_app::{FixedMainScheduleOrder, PluginsState};
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryFilter;
use bevy_ecs::schedule::ScheduleLabel;
use bevy_time::TimeUpdateStrategy;
use bevy_time::prelude::*;
use bevy_transform::prelude::*;
use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

/// For a game's own tests: runs its `App` at several frame rates, on virtual time, and compares every `Transform` after
/// every fixed step, bit for bit.
///
/// Entities are matched by their `Name`, or by their id if they have none.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_evenstep::{prelude::*, Verify};
/// fn game() -> App {
///     let mut app = App::new();
///     app.add_plugins((MinimalPlugins, TransformPlugin, EvenstepPlugin::default()));
///     app.world_mut().spawn((Name::new("kart"), Smooth));
///     app.add_systems(FixedUpdate, |mut kart: Single<&mut Transform>| kart.translation.z -= 0.2);
///     app
/// }
///
/// Verify::steps(100).run(game)?;
/// # Ok::<(), bevy_evenstep::VerifyError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Verify {
    steps: usize,
    frame_rates: Vec<f64>,
}

/// Where two runs first part.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// The first step after which they differ, counted from 1.
    pub step: usize,
    /// The entity, in the first of the two runs that has it.
    pub entity: Entity,
    /// Its name.
    pub name: Option<Name>,
    /// The two runs' frame rates.
    pub frame_rates: [f64; 2],
    /// Its transform in each, where it exists.
    pub transforms: [Option<Transform>; 2],
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { step, entity, name, frame_rates: [first, second], transforms } = self;
        let who = name.as_ref().map_or_else(|| format!("entity {entity}"), |name| format!("{:?}", name.as_str()));
        let [was, is] =
            transforms.map(|transform| transform.map_or("absent".to_owned(), |transform| format!("{transform:?}")));
        write!(out, "after step {step}, {who} is {was} at {first} fps, and {is} at {second} fps.")
    }
}

/// Why [`Verify`] did not find the runs the same.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum VerifyError {
    /// They differ.
    #[error("{0}")]
    Different(Box<Difference>),
    /// There are not two frame rates from 1 to 10,000.
    #[error("give at least two frame rates, each from 1 to 10000.")]
    FrameRates,
    /// The app has no fixed time, or ran no step for a minute of frames, as when it is paused.
    #[error("the app stopped after {0} steps. It needs TimePlugin, and time that runs.")]
    Stalled(usize),
    /// No step had an entity to compare.
    #[error("no step had a Transform to compare.")]
    NothingCompared,
}

/// What matches an entity with its like in another run. Those of one name go by their order.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Named(Name, usize),
    Unnamed(u32, u64),
}

type Poses = BTreeMap<Key, (Entity, Transform)>;

/// The steps that have run and are yet to be compared.
#[derive(Resource, Default)]
struct Steps(std::collections::VecDeque<Poses>);

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct NoteStep;

impl Verify {
    /// For this many steps, at 60, 30, 144 and 240 fps.
    pub fn steps(steps: usize) -> Self {
        Self { steps, frame_rates: vec![60.0, 30.0, 144.0, 240.0] }
    }

    /// Replaces the frame rates. Each is compared with the first.
    pub fn frame_rates(self, frame_rates: impl IntoIterator<Item = f64>) -> Self {
        Self { frame_rates: frame_rates.into_iter().collect(), ..self }
    }

    /// Runs an app from `build` at each frame rate. It should have no window, and take its input from a script.
    pub fn run(&self, build: impl FnMut() -> App) -> Result<(), VerifyError> {
        self.run_filtered::<()>(build)
    }

    /// [`Verify::run`] for the entities that pass a filter. Leave out those that `Update` is meant to move.
    pub fn run_filtered<F: QueryFilter + 'static>(&self, mut build: impl FnMut() -> App) -> Result<(), VerifyError> {
        if self.frame_rates.len() < 2 || !self.frame_rates.iter().all(|rate| (1.0..=10_000.0).contains(rate)) {
            return Err(VerifyError::FrameRates);
        }
        let mut apps: Vec<_> = self.frame_rates.iter().map(|&rate| prepare::<F>(build(), rate)).collect();
        let mut has_compared = false;
        for step in 1..=self.steps {
            let next = |(app, &rate): (&mut App, &f64)| next_step(app, rate).ok_or(VerifyError::Stalled(step - 1));
            let all = apps.iter_mut().zip(&self.frame_rates).map(next).collect::<Result<Vec<_>, _>>()?;
            for (poses, &rate) in all.iter().zip(&self.frame_rates).skip(1) {
                if let Some(difference) = difference(step, [&all[0], poses], [self.frame_rates[0], rate]) {
                    return Err(VerifyError::Different(difference.into()));
                }
            }
            has_compared |= !all[0].is_empty();
        }
        if has_compared { Ok(()) } else { Err(VerifyError::NothingCompared) }
    }
}

fn prepare<F: QueryFilter + 'static>(mut app: App, frame_rate: f64) -> App {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(frame_rate.recip())));
    app.init_resource::<Steps>().add_systems(NoteStep, note_step::<F>);
    app.world_mut().get_resource_or_init::<FixedMainScheduleOrder>().labels.push(NoteStep.intern());
    while app.plugins_state() == PluginsState::Adding {
        std::thread::yield_now();
    }
    if app.plugins_state() == PluginsState::Ready {
        app.finish();
    }
    if app.plugins_state() == PluginsState::Finished {
        app.cleanup();
    }
    app
}

fn note_step<F: QueryFilter>(entities: Query<(Entity, &Transform, Option<&Name>), F>, mut steps: ResMut<Steps>) {
    let mut sorted: Vec<_> = entities.iter().collect();
    sorted.sort_by_key(|(entity, ..)| entity.index_u32());
    let (mut poses, mut counts) = (Poses::new(), BTreeMap::<&Name, usize>::new());
    for (entity, &transform, name) in sorted {
        let named =
            |name| Key::Named(Name::clone(name), *counts.entry(name).and_modify(|count| *count += 1).or_default());
        poses.insert(name.map_or(Key::Unnamed(entity.index_u32(), entity.to_bits()), named), (entity, transform));
    }
    steps.0.push_back(poses);
}

fn next_step(app: &mut App, frame_rate: f64) -> Option<Poses> {
    app.world().get_resource::<Time<Fixed>>()?;
    for _ in 0..(60.0 * frame_rate) as u32 {
        if let Some(poses) = app.world_mut().get_resource_mut::<Steps>()?.0.pop_front() {
            return Some(poses);
        }
        app.update();
    }
    None
}

fn difference(step: usize, runs: [&Poses; 2], frame_rates: [f64; 2]) -> Option<Difference> {
    let bits = |(_, pose): &(Entity, Transform)| {
        let [translation, scale] = [pose.translation, pose.scale].map(|vector| vector.to_array().map(f32::to_bits));
        (translation, pose.rotation.to_array().map(f32::to_bits), scale)
    };
    let differing =
        runs[0].iter().chain(runs[1]).filter(|(key, _)| runs[0].get(key).map(bits) != runs[1].get(key).map(bits));
    // The oldest entity is the likeliest cause, since a camera is spawned after what it follows.
    let (key, &(entity, _)) = differing.min_by_key(|(_, (entity, _))| entity.index_u32())?;
    let name = if let Key::Named(name, _) = key { Some(name.clone()) } else { None };
    Some(Difference {
        step,
        entity,
        name,
        frame_rates,
        transforms: runs.map(|run| run.get(key).map(|&(_, pose)| pose)),
    })
}
