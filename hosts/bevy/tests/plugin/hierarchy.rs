use crate::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

#[test]
fn bones_that_move_in_every_frame_follow_a_smooth_root_and_a_smooth_child_follows_them() {
    let mut app = app();
    let root = app.spawn((Smooth, ALONG_X));
    app.frames(8);
    // As a glTF scene does, they come later.
    let bone = app.spawn((Transform::default(), ChildOf(root)));
    let hand = app.spawn((Transform::from_xyz(0.0, 0.0, 1.0), ChildOf(bone)));
    let sword = app.spawn((Smooth, Transform::from_xyz(0.0, 0.0, 1.0), ChildOf(hand)));
    for frame in 9..30_u8 {
        app.local(bone).translation.y = frame.into();
        app.update();
        let x = f32::from(frame) / 4.0 - 1.0;
        assert_near(app.drawn(hand), Vec3::new(x, frame.into(), 1.0));
        assert_near(app.drawn(sword), Vec3::new(x, frame.into(), 2.0));
    }
}

#[test]
fn a_spawn_is_never_drawn_from_elsewhere_and_a_freed_slot_passes_nothing_on() {
    let mut app = app();
    let first = app.spawn((Smooth, ALONG_X));
    app.frames(9);
    app.world_mut().despawn(first);
    let second = app.spawn((Smooth, Transform::from_xyz(0.0, 500.0, 0.0)));
    assert_eq!(app.path(second, 9), [Vec3::Y * 500.0; 9]);
}

#[test]
fn a_reparent_in_place_goes_on_smoothly_and_one_that_moves_the_entity_is_a_cut() {
    for (in_step, in_place) in [(true, true), (false, true), (true, false), (false, false)] {
        let mut app = app();
        let ferry = app.spawn((Smooth, Transform::from_xyz(0.0, 100.0, 0.0), ALONG_X));
        let crate_ = app.spawn((Smooth, Transform::from_xyz(3.0, 0.0, 0.0)));
        app.frames(14);
        let board = move |world: &mut World| match in_place {
            true => _ = world.entity_mut(crate_).set_parent_in_place(ferry),
            false => _ = world.entity_mut(crate_).insert(ChildOf(ferry)),
        };
        if in_step {
            app.in_next_step(board)
        } else {
            board(app.world_mut())
        }
        let mut path = vec![app.drawn(crate_)];
        let mut cuts = Vec::new();
        for _ in 0..12 {
            path.extend(app.path(crate_, 1));
            cuts.extend(app.take_cuts());
        }
        assert!(path.iter().all(|at| at.y == 0.0 || at.y == 100.0), "{path:?}");
        assert_eq!((cuts.is_empty(), path[12].y == 0.0), (in_place, in_place));
        assert!(!in_place || path.windows(2).all(|pair| pair[0].distance(pair[1]) < 0.3), "{path:?}");
    }
}

#[derive(Clone, Copy, Debug)]
enum Act {
    Spawn { parent: Option<usize>, is_smooth: bool },
    Despawn,
    Reparent(Option<usize>),
    ToggleSmooth,
    Strip,
    Write,
    Teleport,
    Warp,
}

fn act() -> impl Strategy<Value = Act> {
    let parent = || proptest::option::weighted(0.7, 0..16_usize);
    prop_oneof![
        5 => (parent(), any::<bool>()).prop_map(|(parent, is_smooth)| Act::Spawn { parent, is_smooth }),
        3 => parent().prop_map(Act::Reparent),
        6 => proptest::sample::select(&[Act::Despawn, Act::ToggleSmooth, Act::Strip, Act::Write, Act::Write, Act::Teleport, Act::Warp][..]),
    ]
}

#[derive(Resource, Default)]
struct Cast(Vec<Entity>);

fn perform(world: &mut World, act: Act, who: usize, amount: f32) {
    let cast: Vec<_> =
        world.resource::<Cast>().0.iter().copied().filter(|&entity| world.get_entity(entity).is_ok()).collect();
    let pick = |number: usize| cast.get(number % cast.len().max(1)).copied();
    let pose = Transform::from_xyz(amount, 1.0, -amount)
        .with_rotation(Quat::from_rotation_y(amount))
        .with_scale(Vec3::splat(1.1));
    if let Act::Spawn { parent, is_smooth } = act {
        let mut entity = world.spawn(pose);
        _ = is_smooth.then(|| entity.insert(Smooth));
        _ = parent.and_then(pick).map(|parent| entity.insert(ChildOf(parent)));
        let entity = entity.id();
        return world.resource_mut::<Cast>().0.push(entity);
    }
    let Some(id) = pick(who) else { return };
    let is_below = |world: &World, other| {
        std::iter::successors(Some(other), |&at| world.get::<ChildOf>(at).map(ChildOf::parent)).any(|at| at == id)
    };
    let parent = if let Act::Reparent(parent) = act {
        parent.and_then(pick).filter(|&parent| !is_below(world, parent))
    } else {
        None
    };
    let mut entity = world.entity_mut(id);
    match (act, parent) {
        (Act::Despawn, _) => entity.despawn(),
        (Act::Reparent(_), Some(parent)) => _ = entity.insert(ChildOf(parent)),
        (Act::Reparent(_), None) => _ = entity.remove::<ChildOf>(),
        (Act::ToggleSmooth, _) if entity.contains::<Smooth>() => _ = entity.remove::<Smooth>(),
        (Act::ToggleSmooth, _) => _ = entity.insert(Smooth),
        (Act::Strip, _) => _ = entity.retain::<(Transform, GlobalTransform, ChildOf, Children)>(),
        (Act::Teleport, _) => _ = entity.teleport(pose.translation),
        (Act::Warp, _) => _ = entity.warp(pose.to_isometry()),
        _ => _ = entity.insert(pose),
    }
}

/// The first entity whose `GlobalTransform` is further than `slack` from what Bevy works out from the `Transform`s.
fn first_untrue(world: &mut World, slack: f32) -> Option<Entity> {
    let check = move |poses: Query<(Entity, &GlobalTransform)>, helper: TransformHelper| {
        let is_true = |(entity, pose): &(Entity, &GlobalTransform)| {
            helper.compute_global_transform(*entity).unwrap().affine().abs_diff_eq(pose.affine(), slack)
        };
        poses.iter().find(|found| !is_true(found)).map(|(entity, _)| entity)
    };
    bevy::ecs::system::RunSystemOnce::run_system_once(world, check).unwrap()
}

#[derive(Resource, Default)]
struct Script(Vec<(Act, usize, f32)>, Option<Entity>);

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    /// Each beat has acts, done in a step or between two, and then some frames. Nothing is blended, so that frames can be
    /// checked too.
    #[test]
    fn any_changes_to_a_hierarchy_leave_every_global_transform_right(
        beats in prop::collection::vec((prop::collection::vec((act(), 0..16_usize, -3.0..3.0_f32), 0..5), any::<bool>(), 0..6_u32), 1..16),
    ) {
        let mut app = app();
        app.init_resource::<Cast>().init_resource::<Script>();
        let mut settings = app.world_mut().resource_mut::<Smoothing>();
        (settings.is_enabled, settings.fade_time) = (false, 0.0);
        app.add_systems(FixedUpdate, |world: &mut World| {
            let untrue = first_untrue(world, 1e-4);
            let mut script = world.resource_mut::<Script>();
            script.1 = script.1.or(untrue);
            std::mem::take(&mut script.0).into_iter().for_each(|(act, who, amount)| perform(world, act, who, amount));
        });
        for (acts, in_step, frames) in beats {
            match in_step {
                true => app.world_mut().resource_mut::<Script>().0.extend(acts),
                false => acts.into_iter().for_each(|(act, who, amount)| perform(app.world_mut(), act, who, amount)),
            }
            for _ in 0..frames {
                app.update();
                prop_assert_eq!((first_untrue(app.world_mut(), 1e-3), app.world().resource::<Script>().1), (None, None));
            }
        }
    }
}

#[test]
fn that_check_catches_a_blended_pose() {
    let mut app = app();
    let kart = app.spawn((Smooth, ALONG_X));
    app.frames(9);
    assert_eq!(first_untrue(app.world_mut(), 1e-3), Some(kart));
}

#[test]
fn the_first_step_after_a_spawn_between_steps_is_motion_but_a_rig_does_not_fly_in() {
    let mut app = app();
    let bullet = app.spawn((Smooth, ALONG_X));
    let camera = app.spawn(Follow::new(Vec3::Y * 50.0));
    let heights: Vec<_> = app.path(camera, 4).iter().map(|drawn| drawn.y).collect();
    assert_eq!((heights, app.drawn(bullet)), (vec![0.0, 0.0, 0.0, 50.0], Vec3::ZERO));
    assert_even(&app.path(bullet, 9), Vec3::X / 4.0);
}

#[test]
fn the_reparent_command_keeps_a_steps_movement_and_a_teleport() {
    for in_step in [true, false] {
        let mut app = app();
        let deck = app.spawn(Transform::from_xyz(0.0, 9.0, 0.0));
        let hero = app.spawn((Smooth, ALONG_X));
        app.frames(9);
        let board = move |world: &mut World| _ = world.entity_mut(hero).reparent(deck).reparent(hero);
        let mut path = app.path(hero, 1);
        if in_step {
            app.in_next_step(board)
        } else {
            board(app.world_mut())
        }
        path.extend(app.path(hero, 12));
        assert_even(&path, Vec3::X / 4.0);
        assert_eq!(app.world().get::<ChildOf>(hero), Some(&ChildOf(deck)));
        app.world_mut().entity_mut(hero).teleport(Vec3::Z).reparent(None);
        assert_near(app.local(hero).translation, Vec3::new(0.0, 9.0, 1.0));
    }
}
