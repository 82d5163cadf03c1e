use crate::*;
use bevy_evenstep::{Bounds, Group};

fn facing(app: &App, camera: Entity) -> Vec3 {
    app.world().get::<GlobalTransform>(camera).unwrap().forward().into()
}

fn edit<T: Component<Mutability = bevy::ecs::component::Mutable>>(app: &mut App, entity: Entity) -> Mut<'_, T> {
    app.world_mut().get_mut(entity).unwrap()
}

#[test]
fn a_chase_camera_lags_as_its_spring_says_and_keeps_its_speed_when_it_is_edited() {
    let mut app = app();
    let kart = app.spawn((Smooth, Travel(Vec3::NEG_Z * 0.2)));
    let camera = app.spawn((Follow::behind(kart, 6.0).spring(2.0), LookAt::new(kart)));
    app.frames(600);
    // 2ζv/ω behind its place.
    let gap = Vec3::new(0.0, 2.0, 6.0 + 2.0 * 10.0 / (2.0 * std::f32::consts::TAU));
    assert_near(app.drawn(camera) - app.drawn(kart), gap);
    assert_near(facing(&app, camera), -gap.normalize());
    assert_near(app.local(camera).translation - app.local(kart).translation, gap);
    edit::<Follow>(&mut app, camera).spring_axes = Axes::Target;
    assert_even(&app.path(camera, 20), Vec3::NEG_Z * 0.05);

    app.world_mut().entity_mut(camera).remove::<Follow>();
    app.frames(8);
    assert_even(&app.path(camera, 9), Vec3::ZERO);
    app.world_mut().despawn(kart);
    app.local(camera).translation = Vec3::ONE;
    assert_eq!(app.path(camera, 9), [Vec3::ONE; 9]);
}

#[test]
fn look_shows_in_its_own_frame_and_reaches_the_component_in_the_next_step() {
    let mut app = app();
    let player = app.spawn((Smooth, ALONG_X));
    let eyes = app.spawn((FirstPerson::new(), ChildOf(player)));
    let behind = app.spawn(Orbit::new(player).with_distance(4.0).facing());
    app.frames(8);
    for frame in 1..=8_u8 {
        [eyes, behind].into_iter().for_each(|camera| _ = app.world_mut().entity_mut(camera).look(0.1, 0.0));
        app.update();
        let wanted = Quat::from_rotation_y(0.1 * f32::from(frame)) * Vec3::NEG_Z;
        [eyes, behind].into_iter().for_each(|camera| assert_near(facing(&app, camera), wanted));
        assert_near(app.drawn(behind), app.drawn(player) - 4.0 * wanted);
    }
    assert!((edit::<FirstPerson>(&mut app, eyes).angles.x - 0.8).abs() < 1e-6);
    edit::<Orbit>(&mut app, behind).distance = 2.0;
    app.frames(8);
    assert_near(app.drawn(behind), app.drawn(player) - 2.0 * (Quat::from_rotation_y(0.8) * Vec3::NEG_Z));
}

#[test]
fn a_camera_that_the_game_moves_can_be_aimed_and_shaken_with_a_clean_transform() {
    let mut app = app();
    let camera =
        app.spawn((ALONG_X, LookAt::new(Vec3::Z * 1e6), Shake::new(Vec3::Y).decay(2.0), ImpulseListener::new(1.0)));
    let is_shaken = |path: Vec<Vec3>| path.iter().any(|at| at.y.abs() > 0.05);
    assert!(is_shaken(app.path(camera, 60)));
    app.frames(60);
    assert_even(&app.path(camera, 20), Vec3::X / 4.0);
    assert_near(facing(&app, camera), Vec3::Z);
    assert_eq!(edit::<Shake>(&mut app, camera).trauma, 0.0);

    app.world_mut().spawn((Transform::from_xyz(35.0, -1.0, 0.0), Impulse::new(1.0).direction(Vec3::Y))).despawn();
    assert!(is_shaken(app.path(camera, 30)));
    assert_eq!(app.local(camera).translation.y, 0.0);
}

#[test]
fn the_other_rigs_put_a_camera_where_geometry_says() {
    let mut app = app();
    let hero = app.spawn(Transform::from_xyz(5.0, 0.0, 0.0));
    let boss = app.spawn(Transform::from_xyz(9.0, 0.0, 0.0));
    app.spawn((Transform::from_xyz(5.0, 0.0, 4.0), Solid::cuboid(Vec3::ONE)));
    let avoiding = app.spawn((Follow::new(hero).offset(Vec3::Z * 9.0), Avoid::new(0.25).margin(0.25)));
    let confined = app.spawn((Follow::new(hero), Confiner::cuboid(-Vec3::ONE, Vec3::ONE).ease(0.1)));
    let railed = app.spawn(Rail::nearest([Vec3::Y, Vec3::new(20.0, 1.0, 0.0)], hero));
    let framing = app.spawn(Framing::by_moving(hero, 7.0));
    let wide = app.spawn(Group::by_distance().with_member(hero, 1.0, 1.0).with_member(boss, 1.0, 1.0));
    app.frames(900);
    assert_near(app.drawn(avoiding), Vec3::new(5.0, 0.0, 2.5));
    assert_near(app.drawn(confined), Vec3::X);
    assert_near(app.drawn(railed), Vec3::new(5.0, 1.0, 0.0));
    assert_near(app.drawn(framing), Vec3::new(5.0, 0.0, 7.0));
    assert_near(app.drawn(wide).with_z(0.0), Vec3::X * 7.0);

    edit::<Confiner>(&mut app, confined).bounds = Bounds::Rectangle(Rect::new(0.0, 0.0, 3.0, 1.0));
    edit::<Group>(&mut app, wide).members.pop();
    let eased = app.path(confined, 900);
    assert!(eased.windows(2).all(|pair| pair[0].distance(pair[1]) < 0.2));
    assert_near(eased[899], Vec3::X * 3.0);
    assert_near(app.drawn(wide).with_z(0.0), Vec3::X * 5.0);
}

#[test]
fn a_bad_setting_is_refused_and_the_rig_goes_on_as_it_was() {
    let mut app = app();
    let kart = app.spawn((Smooth, ALONG_X));
    let camera = app.spawn(Follow::new(kart));
    app.spawn((
        Rail::at_speed([], f32::NAN),
        Zoom::new(-1.0, 0.0),
        Lens::perspective(9.0),
        Follow::new(Entity::PLACEHOLDER),
    ));
    app.frames(9);
    edit::<Follow>(&mut app, camera).offset = Vec3::NAN;
    assert_even(&app.path(camera, 12), Vec3::X / 4.0);
}

#[test]
fn a_rig_is_edited_by_reflection_and_its_targets_are_mapped() {
    let mut app = app();
    let [kart, other] = [app.spawn(Smooth), app.spawn(Smooth)];
    let mut follow = Follow::new(kart);
    *follow.path_mut::<f32>("offset.y").unwrap() = 2.0;
    Component::map_entities(&mut follow, &mut (kart, other));
    assert_eq!(follow, Follow::new(other).offset(Vec3::Y * 2.0));
    let registry = app.world().resource::<AppTypeRegistry>().read();
    for name in ["Smooth", "Orbit", "Director", "Impulse", "Lens"] {
        assert!(
            registry.get_with_short_type_path(name).is_some_and(|found| found.contains::<ReflectComponent>()),
            "{name}"
        );
    }
}

#[cfg(feature = "camera")]
mod lenses {
    use super::*;
    use bevy_camera::{OrthographicProjection, Projection, ScalingMode};

    fn size(app: &App, camera: Entity) -> f32 {
        match app.world().get::<Projection>(camera).unwrap() {
            Projection::Perspective(deep) => deep.fov,
            Projection::Orthographic(OrthographicProjection {
                scaling_mode: ScalingMode::FixedVertical { viewport_height },
                ..
            }) => *viewport_height,
            other => panic!("{other:?}"),
        }
    }

    #[test]
    fn a_director_blends_its_camera_and_its_projection_between_shots() {
        let mut app = app();
        let near = app.spawn((Shot::new(1), Lens::perspective(1.0)));
        let far = app.spawn((Shot::new(0), Lens::perspective(0.5), Transform::from_xyz(10.0, 0.0, 0.0)));
        let camera = app.spawn((Director::new(Transition::over(1.0)), Projection::default()));
        app.frames(9);
        assert_eq!((size(&app, camera), edit::<Director>(&mut app, camera).live()), (1.0, Some(near)));
        edit::<Shot>(&mut app, far).priority = 2;
        app.frames(20);
        assert_even(&app.path(camera, 80), Vec3::X * 0.05);
        assert!((size(&app, camera) - (1.0 - 0.05 * app.drawn(camera).x)).abs() < 1e-4);
    }

    #[test]
    fn a_zoom_drives_a_flat_projection_and_a_camera_with_no_lens_keeps_its_own() {
        let mut app = app();
        let flat = app.spawn((
            Projection::Orthographic(OrthographicProjection::default_2d()),
            Lens::orthographic(180.0),
            Zoom::new(90.0, 3.0),
        ));
        let own = app.spawn((Projection::default(), LookAt::new(Vec3::X)));
        app.frames(8);
        let sizes: Vec<_> = (0..400).map(|_| (app.update(), size(&app, flat)).1).collect();
        assert!(sizes[..40].windows(2).all(|pair| pair[1] < pair[0]) && (sizes[399] - 90.0).abs() < 1e-2);
        if let Projection::Perspective(deep) = &mut *edit::<Projection>(&mut app, own) {
            deep.fov = 0.3;
        }
        assert!((0..9).all(|_| (app.update(), size(&app, own)).1 == 0.3));
    }
}

#[test]
fn a_disabled_entitys_rigs_and_solid_are_off_until_it_is_enabled() {
    use bevy::ecs::entity_disabling::Disabled;
    let mut app = app();
    let wall = app.spawn((Transform::from_xyz(0.0, 0.0, 3.0), Solid::cuboid(Vec3::new(5.0, 5.0, 0.5))));
    let camera = app.spawn((Follow::new(Vec3::ZERO).offset(Vec3::Z * 9.0), Avoid::new(0.25).margin(0.25)));
    let depth = |app: &mut App| app.path(camera, 20)[19].z.round();
    assert_eq!(depth(&mut app), 2.0);
    app.world_mut().entity_mut(wall).insert(Disabled);
    assert_eq!(depth(&mut app), 9.0);
    app.world_mut().entity_mut(wall).remove::<Disabled>();
    assert_eq!(depth(&mut app), 2.0);
}
