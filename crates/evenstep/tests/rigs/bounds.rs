//! Rails and confiners.

use crate::support::*;

#[test]
fn a_rail_is_ridden_at_even_speed_however_its_points_are_spaced() {
    let mut sim = at_hz(100);
    let path = Spline::through([[0.0; 3], [1.0, 0.0, 0.0], [9.0, 0.0, 3.0], [9.0, 2.0, 5.0]]).unwrap();
    let camera = sim.spawn(Node::unnamed().with(Rail::at_speed(path, 4.0))).unwrap();
    for _ in 0..300 {
        let before = position(&sim, camera);
        sim.step();
        assert_close(position(&sim, camera).distance(before), 0.04, 1e-4);
    }
    run(&mut sim, 100);
    assert_near(position(&sim, camera), [9.0, 2.0, 5.0], 1e-9);
}

/// Out along z = 0 and back along z = 4.
fn hairpin() -> Spline {
    let out = (0..=4).map(|at| [f64::from(at) * 5.0, 0.0, 0.0]);
    Spline::through(out.clone().chain([[22.0, 0.0, 2.0]]).chain(out.rev().map(|[x, ..]| [x, 0.0, 4.0]))).unwrap()
}

#[test]
fn a_rail_rides_at_the_nearest_point_with_the_lag_of_its_damping() {
    let mut sim = at_hz(50);
    let target = sim.spawn(Node::unnamed().at([1.0, 3.0, -2.0]).with(Motion::linear([2.0, 0.0, 0.0]))).unwrap();
    let camera = sim.spawn(Node::unnamed().with(Rail::nearest(hairpin(), target))).unwrap();
    run(&mut sim, 200);
    assert_near(position(&sim, camera), [9.0 - 2.0 * 0.2, 0.0, 0.0], 1e-6);
}

#[test]
fn only_a_cut_takes_a_rail_to_another_branch() {
    let mut sim = at_hz(50);
    let target = sim.spawn(Node::unnamed().at([7.0, 0.0, 0.0]).with(Motion::linear([0.0, 0.0, 2.0]))).unwrap();
    let camera = sim.spawn(Node::unnamed().with(Rail::nearest(hairpin(), target))).unwrap();
    run(&mut sim, 100);
    assert_near(position(&sim, camera), [7.0, 0.0, 0.0], 1e-6);
    sim.teleport(target, [7.0, 0.0, 4.0]).unwrap();
    assert_near(position(&sim, camera), [7.0, 0.0, 4.0], 1e-6);
}

#[test]
fn a_looped_rail_follows_over_its_seam_without_a_jump() {
    for turn in [1.0, -1.0] {
        let mut sim = at_hz(50);
        let hub = sim.spawn(Node::unnamed().with(Motion::spin([0.0, 2.0 * turn, 0.0]))).unwrap();
        let target = sim.spawn(Node::unnamed().under(hub).at([0.0, 0.0, 3.0])).unwrap();
        let ring = Spline::looped((0..32).map(|at| on_orbit(TAU * f64::from(at) / 32.0, 0.0, 5.0).to_array())).unwrap();
        let camera = sim.spawn(Node::unnamed().with(Rail::nearest(ring, target).damping(0.1))).unwrap();
        run(&mut sim, 50);
        for _ in 0..300 {
            sim.step();
            assert_near(position(&sim, camera), on_orbit(2.0 * turn * (sim.time() - 0.1), 0.0, 5.0), 0.01);
        }
    }
}

fn confined(confiner: &Confiner, lens: Lens, wanted: [f64; 3]) -> DVec3 {
    let mut sim = at_hz(50);
    let node = Node::unnamed().with(Follow::new(wanted)).with(lens).with(confiner.clone().aspect(2.0));
    let camera = sim.spawn(node).unwrap();
    sim.step();
    position(&sim, camera)
}

#[test]
fn a_box_holds_a_perspective_camera_or_a_whole_orthographic_view() {
    let room = Confiner::cuboid([-10.0, -5.0, 0.0], [10.0, 5.0, 3.0]);
    assert_near(confined(&room, Lens::default(), [20.0, 1.0, -4.0]), [10.0, 1.0, 0.0], 0.0);
    let level = Confiner::rectangle([0.0, 0.0], [30.0, 10.0]);
    assert_near(confined(&level, Lens::orthographic(4.0), [-9.0, 20.0, 7.0]), [4.0, 8.0, 7.0], 1e-12);
    assert_near(confined(&level, Lens::orthographic(12.0), [40.0, 0.0, 0.0]), [18.0, 5.0, 0.0], 1e-12);
}

const U: [[f32; 2]; 8] =
    [[0.0, 0.0], [30.0, 0.0], [30.0, 20.0], [20.0, 20.0], [20.0, 6.0], [10.0, 6.0], [10.0, 20.0], [0.0, 20.0]];

#[test]
fn a_concave_polygon_of_either_winding_holds_the_view_at_the_nearest_place_that_fits() {
    // The middle of a view 4 wide and 2 high may be in any of these three rectangles.
    let allowed = [([2.0, 1.0], [28.0, 5.0]), ([2.0, 1.0], [8.0, 19.0]), ([22.0, 1.0], [28.0, 19.0])];
    let mut random = Random::new(1);
    for confiner in [Confiner::polygon(U), Confiner::polygon(U.into_iter().rev())] {
        for _ in 0..150 {
            let wanted = DVec2::new(random.between(-5.0..35.0), random.between(-5.0..25.0));
            let places = allowed.map(|(min, max)| wanted.clamp(min.into(), max.into()));
            let nearest = places.into_iter().min_by(|a, b| a.distance(wanted).total_cmp(&b.distance(wanted))).unwrap();
            assert_near(
                confined(&confiner, Lens::orthographic(2.0), wanted.extend(0.0).into()),
                nearest.extend(0.0),
                1e-6,
            );
        }
    }
}

#[test]
fn a_slanted_edge_stops_the_corner_of_what_a_perspective_lens_sees() {
    let triangle = Confiner::polygon([[0.0, 0.0], [20.0, 0.0], [0.0, 20.0]]);
    assert_near(confined(&triangle, Lens::perspective(FRAC_PI_2), [15.0, 15.0, 1.0]), [8.5, 8.5, 1.0], 1e-6);
}

#[test]
fn a_view_too_large_for_a_polygon_is_centred_in_it() {
    let strip = Confiner::polygon([[0.0, 0.0], [40.0, 0.0], [40.0, 4.0], [0.0, 4.0]]);
    assert_near(confined(&strip, Lens::orthographic(8.0), [20.0, 9.0, 0.0]), [20.0, 2.0, 0.0], 0.01);
}
