use crate::*;

#[derive(Resource, Default)]
struct Noted(Vec<(Vec3, Vec3)>);

#[test]
fn transform_is_the_truth_and_global_transform_is_blended() {
    let mut app = app();
    let [smooth, plain] = [app.spawn((Smooth, ALONG_X)), app.spawn((Transform::default(), ALONG_X))];
    app.frames(8);
    for frame in 9..30_u8 {
        app.update();
        assert_near(app.drawn(smooth), Vec3::X * (f32::from(frame) / 4.0 - 1.0));
        assert_eq!([app.local(smooth).translation, app.drawn(plain)], [Vec3::X * f32::from(frame / 4); 2]);
    }
    app.world_mut().resource_mut::<Smoothing>().is_enabled = false;
    assert_eq!(app.path(smooth, 2), [Vec3::X * 7.0; 2]);
}

#[test]
fn every_step_sees_true_global_transforms_however_many_a_frame_has() {
    for frame in [FRAME, Duration::from_millis(70)] {
        let mut app = app();
        app.insert_resource(TimeUpdateStrategy::ManualDuration(frame)).init_resource::<Noted>();
        let root = app.spawn((Smooth, ALONG_X));
        let bone = app.spawn((Transform::from_xyz(0.0, 1.0, 0.0), ChildOf(root)));
        let tip = app.spawn((Smooth, Transform::from_xyz(0.0, 1.0, 0.0), ChildOf(bone)));
        let note = move |poses: Query<&GlobalTransform>, mut noted: ResMut<Noted>| {
            noted.0.push((poses.get(bone).unwrap().translation(), poses.get(tip).unwrap().translation()));
        };
        app.add_systems(FixedFirst, note).frames(40);
        let noted = &app.world().resource::<Noted>().0;
        assert!(noted.len() >= 10);
        for (step, &seen) in noted.iter().enumerate() {
            assert_eq!(seen, (Vec3::new(step as f32, 1.0, 0.0), Vec3::new(step as f32, 2.0, 0.0)));
        }
    }
}

#[test]
fn drawn_gives_in_update_what_the_frame_then_shows() {
    let mut app = app();
    let root = app.spawn((Smooth, ALONG_X));
    let muzzle = app.spawn((Transform::from_xyz(0.0, 0.0, 2.0), ChildOf(root)));
    let labels = [root, muzzle].map(|_| app.spawn(Transform::default()));
    app.frames(1);
    app.add_systems(Update, move |drawn: Drawn, mut transforms: Query<&mut Transform>| {
        for (label, of) in labels.into_iter().zip([root, muzzle]) {
            transforms.get_mut(label).unwrap().translation = drawn.get(of).unwrap().translation();
        }
        assert_eq!(drawn.get(Entity::PLACEHOLDER), None);
    });
    for _ in 0..20 {
        app.update();
        assert_near(app.drawn(labels[0]), app.drawn(root));
        assert_near(app.drawn(labels[1]), app.drawn(muzzle));
    }
}

#[test]
fn a_write_in_update_shows_at_once_and_leaves_the_other_axes_smooth() {
    let mut app = app();
    let sprite = app.spawn((Smooth, ALONG_X));
    let hat = app.spawn((Smooth, Transform::from_xyz(0.0, 0.0, -1.0), ChildOf(sprite)));
    app.frames(8);
    for frame in 9..30_u8 {
        let (depth, turn) = (f32::from(frame), Quat::from_rotation_y(f32::from(frame)));
        app.local(sprite).translation.z = depth;
        app.local(sprite).rotation = turn;
        app.update();
        assert_near(app.drawn(sprite), Vec3::new(depth / 4.0 - 1.0, 0.0, depth));
        assert_near(app.drawn(hat), app.drawn(sprite) + turn * Vec3::NEG_Z);
    }
}

#[test]
fn an_entity_at_rest_is_not_marked_as_changed() {
    let mut app = app();
    let [mover, still] = [app.spawn((Smooth, ALONG_X)), app.spawn((Smooth, Transform::from_xyz(0.1, 0.2, 0.3)))];
    app.frames(20);
    let changed = |app: &App| {
        [mover, still].map(|entity| app.world().entity(entity).get_ref::<GlobalTransform>().unwrap().last_changed())
    };
    let before = changed(&app);
    app.frames(9);
    assert!(changed(&app)[0] != before[0] && changed(&app)[1] == before[1]);
}

#[test]
fn a_change_of_timestep_or_a_pause_never_draws_backwards() {
    let mut app = app();
    let kart = app.spawn((Smooth, ALONG_X));
    let mut path = app.path(kart, 11);
    for hz in [10.0, 100.0, 33.0] {
        app.world_mut().resource_mut::<Time<Fixed>>().set_timestep_hz(hz);
        path.extend(app.path(kart, 47));
    }
    assert!(path.windows(2).all(|pair| pair[1].x >= pair[0].x), "{path:?}");
    app.world_mut().resource_mut::<Time<Virtual>>().pause();
    assert_even(&app.path(kart, 9), Vec3::ZERO);
}

#[test]
fn a_cubic_blend_follows_an_arc_more_closely_and_none_does_not_blend() {
    let mut app = app();
    let balls = [Blend::Linear, Blend::Cubic, Blend::None].map(|blend| app.spawn(blend));
    app.add_systems(FixedUpdate, |time: Res<Time>, mut balls: Query<&mut Transform>| {
        balls.iter_mut().for_each(|mut ball| ball.translation.y = 2500.0 * time.elapsed_secs() * time.elapsed_secs());
    });
    app.frames(42);
    // It shows 9.5 steps, and y is their square.
    for (ball, y) in balls.into_iter().zip([90.5, 90.25, 100.0]) {
        assert_near(app.drawn(ball), Vec3::Y * y);
    }
}

#[test]
fn with_pixel_snap_all_is_on_the_grid_and_the_hero_is_still_on_the_screen() {
    let mut app = app();
    let hero = app.spawn((Smooth, Travel(Vec3::new(1.37, 0.0, 0.0))));
    let tree = app.spawn((Smooth, Transform::from_xyz(5.4, 0.6, 0.25)));
    let camera =
        app.spawn((Follow::new(hero).offset(Vec3::X * 3.3), PixelSnap::new(Vec2::new(320.0, 180.0)).following(hero)));
    app.frames(12);
    for _ in 0..40 {
        app.update();
        assert_eq!((app.drawn(hero).x.fract(), app.drawn(camera).x - app.drawn(hero).x), (0.0, 3.0));
        assert_eq!(app.drawn(tree), Vec3::new(5.0, 1.0, 0.25));
    }
    assert_eq!(app.local(tree).translation.x, 5.4);
}

#[test]
fn another_plugins_system_in_the_propagation_set_still_runs() {
    let mut app = bare();
    let note = |mut noted: ResMut<Noted>| noted.0.push(Default::default());
    app.init_resource::<Noted>().add_systems(PostUpdate, note.in_set(TransformSystems::Propagate));
    app.add_plugins(EvenstepPlugin::default());
    assert_eq!(start(app).world().resource::<Noted>().0.len(), 1);
}
