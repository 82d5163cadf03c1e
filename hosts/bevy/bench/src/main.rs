//! Times whole `app.update()`s of 10,000 entities, at 50 steps and 240 frames a second. `docs/bevy.md` has the method.

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_evenstep::prelude::*;
use bevy_transform_interpolation::prelude::*;
use std::time::{Duration, Instant};

const ENTITIES: usize = 10_000;
/// A tenth of a second, which is five whole steps.
const FRAMES_A_ROUND: u32 = 24;
const ROUNDS: usize = 150;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Scene {
    /// Roots, which all move and turn in every step.
    Flat,
    /// Trees of 40, three to a parent, in which all do.
    Trees,
    /// Roots that do, each with 15 descendants that stand still.
    Models,
    /// The same, with descendants that turn in every frame.
    AnimatedModels,
    /// Roots that move, and are each given a depth in every frame.
    YSorted,
}

#[derive(Clone, Copy, PartialEq)]
enum Contender {
    Ours,
    Rival,
}

#[derive(Component)]
struct Mover {
    travel: Vec3,
    turn: Quat,
}

#[derive(Component)]
struct Bone;

fn step(mut movers: Query<(&Mover, &mut Transform)>) {
    movers.iter_mut().for_each(|(mover, mut transform)| {
        transform.translation += mover.travel;
        transform.rotation = (mover.turn * transform.rotation).normalize();
    });
}

fn animate(mut bones: Query<&mut Transform, With<Bone>>, time: Res<Time>) {
    let turn = Quat::from_rotation_z(0.1 * time.elapsed_secs());
    bones.iter_mut().for_each(|mut bone| bone.rotation = turn);
}

fn sort(mut sprites: Query<&mut Transform>) {
    sprites.iter_mut().for_each(|mut sprite| sprite.translation.z = -1e-3 * sprite.translation.y);
}

fn build(scene: Scene, contender: Contender) -> (App, Vec<Entity>) {
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), bevy::time::TimePlugin, TransformPlugin))
        .add_systems(FixedUpdate, step);
    match contender {
        Contender::Ours => app.add_plugins(EvenstepPlugin::default()),
        Contender::Rival => app.add_plugins(TransformInterpolationPlugin::default()),
    };
    match scene {
        Scene::AnimatedModels => _ = app.add_systems(Update, animate),
        Scene::YSorted => _ = app.add_systems(Update, sort),
        _ => {}
    }
    app.insert_resource(Time::<Fixed>::from_hz(50.0));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_nanos(4_166_667)));
    app.finish();
    app.cleanup();

    let family = match scene {
        Scene::Flat | Scene::YSorted => 1,
        Scene::Trees => 40,
        Scene::Models | Scene::AnimatedModels => 16,
    };
    let mut entities = Vec::<Entity>::new();
    for number in 0..ENTITIES {
        let (place, share) = (number % family, number as f32 / ENTITIES as f32);
        let mut entity = app.world_mut().spawn(Transform::from_xyz(10.0 * share, 1.0, 0.0));
        if place > 0 {
            entity.insert(ChildOf(entities[number - place + (place - 1) / 3]));
        }
        if place == 0 || scene == Scene::Trees {
            let turn = Quat::from_axis_angle(Vec3::new(share, 1.0, 0.3).normalize(), 0.02);
            entity.insert(Mover { travel: Vec3::new(0.01, 0.02 * share, 0.0), turn });
            match contender {
                Contender::Ours => entity.insert(Smooth),
                Contender::Rival => entity.insert(TransformInterpolation),
            };
        } else {
            entity.insert(Bone);
        }
        entities.push(entity.id());
    }
    (app, entities)
}

/// The median milliseconds for a second of play, for us and for the rival. Their rounds are interleaved.
fn race(scene: Scene) -> Result<[f64; 2]> {
    let mut apps = [Contender::Ours, Contender::Rival].map(|contender| build(scene, contender));
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        for ((app, _), times) in apps.iter_mut().zip(&mut times) {
            let start = Instant::now();
            (0..FRAMES_A_ROUND).for_each(|_| app.update());
            times.push(start.elapsed());
        }
    }
    let [(ours, entities), (rival, their_entities)] = &apps;
    let drawn = |app: &App, entity| app.world().get::<GlobalTransform>(entity).map(GlobalTransform::translation);
    let agrees = |(&entity, &theirs)| {
        // The rival loses movement to a write in a frame, so there ours is held to within a step of the truth.
        let (expected, slack) = match scene {
            Scene::YSorted => (ours.world().get::<Transform>(entity).map(|truth| truth.translation), 0.03),
            _ => (drawn(rival, theirs), 2e-3),
        };
        drawn(ours, entity).zip(expected).is_some_and(|(found, expected)| found.distance(expected) < slack)
    };
    if !entities.iter().zip(their_entities).all(agrees) {
        return Err(format!("the picture of {scene:?} is wrong").into());
    }
    Ok(times.map(|mut times| {
        times.sort();
        times[ROUNDS / 2].as_secs_f64() * 1000.0 * 240.0 / f64::from(FRAMES_A_ROUND)
    }))
}

fn main() -> Result {
    println!("Milliseconds for a second of play.\nscene            evenstep   rival  times faster");
    let only = std::env::args().nth(1);
    for scene in [Scene::Flat, Scene::Trees, Scene::Models, Scene::AnimatedModels, Scene::YSorted] {
        let name = format!("{scene:?}");
        if only.as_ref().is_none_or(|only| name.eq_ignore_ascii_case(only)) {
            let [ours, rival] = race(scene)?;
            println!("{name:<16}{ours:>9.1}{rival:>8.1}{:>14.2}", rival / ours);
        }
    }
    Ok(())
}
