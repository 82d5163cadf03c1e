//! Lenses, the 2D view and pixel snap.

use crate::support::*;

#[test]
fn projections_are_the_textbook_ones() {
    let (f, n, far) = (1.0 / libm::tan(0.4), 0.5, 80.0);
    let (deep, flat) = (Lens::perspective(0.8).with_planes(n, far), Lens::orthographic(6.0).with_planes(n, far));
    let cases = [
        (deep, DepthRange::ZeroToOne, f, [far / (n - far), -1.0], [n * far / (n - far), 0.0]),
        (deep, DepthRange::MinusOneToOne, f, [(far + n) / (n - far), -1.0], [2.0 * n * far / (n - far), 0.0]),
        (flat, DepthRange::ZeroToOne, 1.0 / 3.0, [1.0 / (n - far), 0.0], [n / (n - far), 1.0]),
        (flat, DepthRange::MinusOneToOne, 1.0 / 3.0, [2.0 / (n - far), 0.0], [(far + n) / (n - far), 1.0]),
    ];
    for (lens, depth, y, [a, b], [c, d]) in cases {
        let wanted = [[y / 1.5, 0.0, 0.0, 0.0], [0.0, y, 0.0, 0.0], [0.0, 0.0, a, b], [0.0, 0.0, c, d]];
        let got = widen(lens.projection(1.5, depth).unwrap());
        assert!(got.abs_diff_eq(DMat4::from_cols_array_2d(&wanted), 1e-6), "{lens:?} {depth:?}: {got}");
    }
}

#[test]
fn a_lens_is_blended_for_each_frame() {
    let mut sim = at_hz(10);
    let camera = sim.spawn(Node::unnamed().with(Lens::perspective(1.0))).unwrap();
    sim.advance(millis(100));
    sim.update(camera, |_: Lens| Lens::perspective(0.6)).unwrap();
    assert_close(sim.advance(millis(125)).lens(camera).unwrap().fov(), 0.9, 1e-9);
}

#[test]
fn a_blend_from_one_kind_of_lens_to_the_other_projects_without_a_jump() {
    let mut sim = at_hz(10);
    let shot = |lens, priority| Node::unnamed().with(lens).with(Shot::new(priority));
    sim.spawn(shot(Lens::perspective(FRAC_PI_2), 0)).unwrap();
    let camera = sim.spawn(Node::unnamed().with(Director::new(Transition::over(1.0)))).unwrap();
    run(&mut sim, 1);
    sim.spawn(shot(Lens::orthographic(4.0), 1)).unwrap();
    let heights: Vec<_> =
        (0..130).map(|_| on_screen(&sim.advance(millis(10)), camera, DVec3::new(0.0, 1.0, -4.0)).y).collect();
    assert_near([heights[0], heights[129], 0.0], [0.25, 0.5, 0.0], 1e-6);
    assert!(heights.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.005));
}

#[test]
fn a_zoom_is_a_spring_on_the_logarithm_of_the_size_at_any_rate() {
    let left = (1.0 + PI) * libm::exp(-PI);
    for rate in [30, 240] {
        let mut sim = at_hz(rate);
        let camera = sim.spawn(Node::unnamed().with(Lens::orthographic(100.0)).with(Zoom::new(100.0, 1.0))).unwrap();
        run(&mut sim, 2);
        sim.update(camera, |zoom: Zoom| zoom.with_size(400.0)).unwrap();
        run(&mut sim, rate / 2);
        assert_close(sim.get::<Lens>(camera).unwrap().height(), 400.0 * libm::pow(0.25, left), 1e-9);
    }
}

/// What macroquad 0.4's `Camera2D::matrix` does to a point when it draws to the window, where +Y is up.
fn through_macroquad(view: &View2d, point: DVec2) -> DVec3 {
    let [target, zoom] = [view.target, view.zoom].map(|pair| DVec2::from(pair.map(f64::from)));
    (DVec2::from_angle(f64::from(view.rotation).to_radians()).rotate(point - target) * zoom * DVec2::new(1.0, -1.0))
        .extend(0.0)
}

#[test]
fn the_2d_view_fits_macroquads_camera_with_y_up_or_down() {
    let mut sim = at_hz(50);
    let camera = sim
        .spawn(Node::unnamed().transform(Transform::at_2d([30.0, 10.0], 0.5)).with(Lens::orthographic(90.0)))
        .unwrap();
    let bare = marker(&mut sim, [0.0; 3]);
    let (frame, screen, point) = (sim.draw(), Screen2d::new([320.0, 180.0]), DVec2::new(50.0, 45.0));
    let wanted = on_screen(&frame, camera, point.extend(0.0));
    assert_near(through_macroquad(&frame.view_2d(camera, screen).unwrap(), point), wanted.extend(0.0), 1e-5);
    assert_near(
        through_macroquad(&frame.view_2d(camera, screen.y_down()).unwrap(), point),
        [wanted.x, -wanted.y, 0.0],
        1e-5,
    );
    assert_near(
        through_macroquad(&frame.view_2d(bare, screen).unwrap(), DVec2::new(160.0, 90.0)),
        [1.0, 1.0, 0.0],
        1e-6,
    );
}

/// How often a followed sprite moves on the screen.
fn shivers(named: bool, free: bool) -> usize {
    let mut sim = at_hz(50);
    sim.reserve_local(1).unwrap();
    let (sprite, resting) = (mover(&mut sim, [37.3, -11.9, 0.0]), marker(&mut sim, [20.5, 7.3, 0.0]));
    let camera = Node::unnamed().with(Follow::new(sprite).offset_2d([10.3, 4.6]).spring(5.0));
    let camera = sim.spawn(if free { camera.on_frame_time() } else { camera }).unwrap();
    (0..100).for_each(|_| _ = sim.advance(millis(20)));
    let screen = Screen2d::new([320.0, 180.0]).snap(1.0);
    let each = |_| {
        let frame = sim.advance(millis(7));
        let view = frame.view_2d(camera, if named { screen.following(sprite) } else { screen }).unwrap();
        assert_eq!(view.target.map(f32::fract), [0.0; 2]);
        assert_eq!(view.place(&frame, resting), Some([21.0, 7.0]));
        let whole = [0, 1].map(|axis| f64::from(view.target[axis] + view.remainder[axis]));
        assert_near(DVec2::from(whole).extend(0.0), drawn(&frame, camera), 1e-4);
        [0, 1].map(|axis| view.place(&frame, sprite).unwrap()[axis] - view.target[axis])
    };
    (0..200).map(each).collect::<Vec<_>>().windows(2).filter(|pair| pair[0] != pair[1]).count()
}

#[test]
fn a_followed_sprite_is_still_on_the_snapped_screen() {
    assert_eq!([shivers(true, false), shivers(true, true)], [0; 2]);
    assert!(shivers(false, false) > 20);
}

#[test]
fn a_child_keeps_its_place_on_a_snapped_parent() {
    let mut sim = at_hz(50);
    let hero = mover(&mut sim, [37.3, -11.9, 0.0]);
    let gun = sim.spawn(Node::unnamed().under(hero).at([4.5, 0.3, 0.0])).unwrap();
    for _ in 0..100 {
        let frame = sim.advance(millis(7));
        let view = frame.view_2d(hero, Screen2d::new([320.0, 180.0]).snap(1.0)).unwrap();
        let [hero, gun] = [hero, gun].map(|node| view.place(&frame, node).unwrap());
        assert_eq!([gun[0] - hero[0], gun[1] - hero[1]], [5.0, 0.0]);
    }
}

#[test]
fn the_world_does_not_shiver_while_the_camera_rests() {
    let mut sim = at_hz(50);
    let sprite = mover(&mut sim, [17.3, 0.0, 0.0]);
    let framing = Framing::by_moving(sprite, 1.0).dead_zone([0.5; 2]);
    let camera = sim.spawn(Node::unnamed().with(framing).with(Lens::orthographic(180.0))).unwrap();
    run(&mut sim, 1);
    let screen = Screen2d::new([320.0, 180.0]).snap(1.0).following(sprite);
    (0..200).for_each(|_| assert_eq!(sim.advance(millis(7)).view_2d(camera, screen).unwrap().target, [0.0; 2]));
}

#[test]
fn a_frame_has_no_lens_once_it_is_detached_and_the_old_one_after_a_restore() {
    let mut sim = at_hz(50);
    let camera = sim.spawn(Node::unnamed().with(Lens::perspective(0.5))).unwrap();
    sim.step();
    let snapshot = sim.snapshot();
    sim.detach::<Lens>(camera);
    sim.step();
    assert_eq!(sim.draw().lens(camera), None);
    sim.restore(&snapshot).unwrap();
    assert_eq!(sim.draw().lens(camera).map(|lens| lens.fov()), Some(0.5));
}
