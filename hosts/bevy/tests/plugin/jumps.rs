use crate::*;

/// A kart that has gone 4 steps, with a plain wheel and a chase camera.
fn race() -> (App, [Entity; 3]) {
    let mut app = app();
    let kart = app.spawn((Smooth, ALONG_X));
    let wheel = app.spawn((Transform::from_xyz(0.0, -1.0, 0.0), ChildOf(kart)));
    let camera = app.spawn((Follow::behind(kart, 6.0).spring(2.0), LookAt::new(kart)));
    app.frames(17);
    (app, [kart, wheel, camera])
}

#[test]
fn a_teleport_is_one_cut_that_takes_the_children_and_the_camera_along() {
    for in_step in [true, false] {
        let (mut app, [kart, wheel, camera]) = race();
        let teleport = move |world: &mut World| {
            world.commands().entity(kart).teleport(Vec3::Y * 1000.0);
            world.flush();
        };
        if in_step {
            app.in_next_step(teleport)
        } else {
            teleport(app.world_mut())
        }
        let mut cuts = Vec::new();
        for _ in 0..12 {
            app.update();
            let heights = [kart, wheel, camera].map(|entity| app.drawn(entity).y);
            assert!(
                heights.iter().all(|y| y.abs() < 3.0) || heights.iter().all(|y| (y - 1000.0).abs() < 3.0),
                "{heights:?}"
            );
            cuts.extend(app.take_cuts());
        }
        cuts.sort_by_key(|entity| entity.index_u32());
        assert_eq!((cuts, app.local(kart).translation.y), (vec![kart, camera], 1000.0));
        assert!((app.local(camera).translation.y - 1002.0).abs() < 1e-2);
    }
}

#[test]
fn a_warp_is_not_seen_from_the_camera() {
    for in_step in [true, false] {
        let ((mut app, [kart, _, camera]), (mut twin, _)) = (race(), race());
        let portal = Isometry3d::new(Vec3::new(50.0, 0.0, 9.0), Quat::from_rotation_y(2.0));
        let warp =
            move |world: &mut World| _ = world.entity_mut(kart).warp(portal).insert(Travel(portal.rotation * Vec3::X));
        if in_step {
            app.in_next_step(warp)
        } else {
            warp(app.world_mut())
        }
        let seen = |app: &mut App| {
            app.update();
            app.world().get::<GlobalTransform>(camera).unwrap().affine().inverse().transform_point3(app.drawn(kart))
        };
        (0..20).for_each(|_| assert_near(seen(&mut app), seen(&mut twin)));
        assert_near(app.drawn(kart), portal.transform_point(twin.drawn(kart)).into());
        assert_eq!(app.take_cuts(), []);
    }
}

#[test]
fn a_correction_is_true_at_once_and_fades_in() {
    let (mut app, [kart, ..]) = race();
    app.world_mut().entity_mut(kart).correct(Vec3::new(4.0, 2.0, 0.0), Quat::IDENTITY);
    assert_eq!(app.local(kart).translation.y, 2.0);
    let path = app.path(kart, 400);
    assert!(path[0].y < 0.1 && path.windows(2).all(|pair| (0.0..0.11).contains(&(pair[1].y - pair[0].y))));
    assert!((path[399].y - 2.0).abs() < 1e-4 && app.take_cuts().is_empty());
}

#[test]
fn a_jump_of_a_plain_or_despawned_entity_or_to_nowhere_does_no_harm() {
    let (mut app, [kart, wheel, camera]) = race();
    let mut commands = app.world_mut().commands();
    commands.entity(wheel).teleport(Vec3::Z).look(1.0, 1.0);
    commands.entity(kart).teleport(Vec3::NAN).correct(Vec3::ZERO, Quat::from_array([0.0; 4]));
    commands.entity(camera).despawn();
    commands.entity(camera).teleport(Vec3::ZERO).look(1.0, 0.0);
    app.world_mut().flush();
    assert_even(&app.path(kart, 9), Vec3::X / 4.0);
    assert_near(app.drawn(wheel), app.drawn(kart) + Vec3::Z);
}

#[test]
fn a_transform_that_is_not_finite_is_drawn_where_it_last_was_until_it_is_mended() {
    let mut app = app();
    let [bad, good] = [app.spawn((Smooth, Travel(Vec3::NAN))), app.spawn((Smooth, ALONG_X))];
    app.frames(8);
    assert_even(&app.path(good, 9), Vec3::X / 4.0);
    app.world_mut().entity_mut(bad).insert((ALONG_X, Transform::from_xyz(0.0, 7.0, 0.0)));
    app.frames(4);
    assert_even(&app.path(bad, 9), Vec3::X / 4.0);
    assert_eq!(app.drawn(bad).y, 7.0);
}

#[test]
fn a_cut_goes_by_the_settings_that_came_with_it() {
    let mut app = app();
    let hero = app.spawn(Smooth);
    let camera = app.spawn(Orbit::new(hero).with_distance(5.0).with_angles(1.0, 0.0));
    app.frames(9);
    app.world_mut().get_mut::<Orbit>(camera).unwrap().angles = Vec2::ZERO;
    app.world_mut().entity_mut(hero).teleport(Vec3::X * 100.0);
    app.path(camera, 9).into_iter().for_each(|drawn| assert_near(drawn, Vec3::new(100.0, 0.0, 5.0)));
}
