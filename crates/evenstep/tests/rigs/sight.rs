//! From the picture to the screen and back: products, projections, rays and parallax.

use crate::support::*;

fn random_transform(random: &mut Random, scale: DVec3) -> Transform {
    Transform::at(random_vector(random, 5.0).to_array())
        .turned(random_vector(random, 2.0).to_array())
        .with_scale(scale.to_array())
}

#[test]
fn products_are_what_a_scene_and_glam_compose_and_an_inverse_undoes() {
    let mut random = Random::new(1);
    for _ in 0..50 {
        let (parent, child) = (
            random_transform(&mut random, DVec3::splat(1.5)),
            random_transform(&mut random, DVec3::new(1.0, 2.0, 3.0)),
        );
        let mut sim = at_hz(50);
        let above = sim.spawn(Node::unnamed().transform(parent)).unwrap();
        let [below, alone] =
            [Node::unnamed().under(above), Node::unnamed()].map(|node| sim.spawn(node.transform(child)).unwrap());
        let point = random_vector(&mut random, 3.0).to_array();
        assert_near((parent * child).point(point), parent.point(child.point(point)), 1e-12);
        assert_near((parent * child).point(point), sim.world_transform(below).unwrap().point(point), 1e-12);
        assert_near((parent.inverse() * (parent * child)).point(point), child.point(point), 1e-12);

        let [above, below, alone] = [above, below, alone].map(|node| sim.draw().matrix(node).unwrap());
        let wide = |matrix: Matrix| widen(matrix.to_columns());
        assert!(wide(above * alone).abs_diff_eq(wide(above) * wide(alone), 1e-5));
        assert!(wide(below.inverse().unwrap() * below).abs_diff_eq(wide(Matrix::IDENTITY), 1e-5));
        assert_eq!(Matrix::from_columns(below.to_columns()), below);
    }
    assert_eq!(Matrix::default().inverse(), None);
}

#[test]
fn a_joint_matrix_takes_a_vertex_along_with_its_joint() {
    let mut sim = at_hz(50);
    let mesh = marker(&mut sim, [10.0, 0.0, 0.0]);
    let bent = Transform::at([1.0, 0.0, 0.0]).turned([0.0, 0.0, FRAC_PI_2]);
    let (elbow, gone) = (sim.spawn(Node::unnamed().under(mesh).transform(bent)).unwrap(), marker(&mut sim, [0.0; 3]));
    sim.despawn(gone).unwrap();
    let bind = Matrix::from_columns(
        DMat4::from_translation(DVec3::NEG_X).to_cols_array_2d().map(|column| column.map(|x| x as f32)),
    );
    let (frame, mut skin) = (sim.draw(), [Matrix::IDENTITY; 2]);
    for (mesh, x) in [(None, 11.0), (Some(mesh), 1.0)] {
        frame.write_joint_matrices(mesh, &[elbow, gone], &[bind; 2], &mut skin).unwrap();
        assert_near(skin[0].transform_point([2.0, 0.0, 0.0]).map(f64::from), [x, 1.0, 0.0], 1e-6);
        assert_eq!(skin[1], Matrix::default());
    }
    assert!(frame.write_joint_matrices(None, &[elbow], &[], &mut skin).is_err());
}

#[test]
fn each_clip_space_puts_the_planes_and_the_top_where_its_api_wants_them() {
    let project = |lens: Lens, clip, y: f64, depth: f64| {
        let clip = widen(lens.with_planes(0.5, 100.0).projection_to(2.0, clip).unwrap())
            * glam::DVec4::new(0.0, y, -depth, 1.0);
        (clip.y / clip.w, clip.z / clip.w)
    };
    let (round, flat) = (Lens::perspective(FRAC_PI_2), Lens::orthographic(1.0));
    for (range, near, far) in
        [(DepthRange::ZeroToOne, 0.0, 1.0), (DepthRange::MinusOneToOne, -1.0, 1.0), (DepthRange::OneToZero, 1.0, 0.0)]
    {
        let clip = ClipSpace::new(range);
        for (lens, clip, far_plane) in
            [(round, clip, 100.0), (round, clip.infinite(), 1e12), (flat, clip.infinite(), 100.0)]
        {
            let [(top, at_near), (flipped, _)] = [clip, clip.y_down()].map(|clip| project(lens, clip, 0.5, 0.5));
            assert_near([top, flipped, at_near], [1.0, -1.0, near], 1e-6);
            assert_close(project(lens, clip, 0.0, far_plane).1, far, 1e-6);
        }
    }
}

#[test]
fn a_ray_goes_through_the_point_that_is_drawn_under_it_with_look_and_shake() {
    for lens in [Lens::perspective(1.2), Lens::orthographic(8.0).with_planes(0.5, 50.0)] {
        let mut sim = at_hz(50);
        let hero = mover(&mut sim, [9.0, 0.0, 0.0]);
        let camera = Node::unnamed().with(Orbit::new(hero).with_distance(5.0).facing()).with(lens);
        let camera = sim.spawn(camera.with(Shake::new([0.3; 3]).rotation_amplitude([0.1; 3]))).unwrap();
        sim.advance(millis(107));
        sim.look(camera, 0.4, -0.2).unwrap();
        let frame = sim.draw();
        for point in [[0.0, 0.0], [0.7, -0.4]] {
            let ray = frame.ray(camera, point, 16.0 / 9.0).unwrap();
            for distance in [1.0, 30.0] {
                assert!(on_screen(&frame, camera, ray.at(distance).into()).distance(point.into()) < 1e-5);
            }
        }
        assert!(frame.ray(camera, [f64::NAN, 0.0], 1.0).is_err());
    }
    assert!(Ray::new([0.0; 3], [0.0; 3]).is_err());
}

#[test]
fn a_parallax_layer_scrolls_by_its_factor_on_the_grid() {
    let mut sim = at_hz(50);
    let camera = marker(&mut sim, [101.25, 40.0, 0.0]);
    let view = sim.draw().view_2d(camera, Screen2d::new([320.0, 180.0]).snap(1.0)).unwrap();
    let hills = view.parallax([0.25, 0.0]);
    assert_eq!((hills.target, hills.remainder, hills.zoom), ([25.0, 0.0], [0.3125, 0.0], view.zoom));
    assert_eq!(view.parallax([1.0; 2]), view);
}
