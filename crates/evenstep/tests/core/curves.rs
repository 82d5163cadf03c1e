use crate::*;
use evenstep::{Spline, Spring};
use std::f64::consts::TAU;

#[test]
fn a_spring_follows_the_equation_at_any_damping_and_rate() {
    for zeta in [0.0, 0.3, 1.0 - 1e-12, 1.0, 1.0 + 1e-12, 4.0] {
        // Runge-Kutta, from rest at 1, behind a goal that leaves 0 at 3 m/s.
        let (omega, h, mut state) = (TAU * 1.5, 1e-4, [1.0, 0.0]);
        let slope = |time: f64, [x, v]: [f64; 2]| [v, -omega * omega * (x - 3.0 * time) - 2.0 * zeta * omega * v];
        for time in (0..5000).map(|step| f64::from(step) * h) {
            let ahead = |by: f64, k: [f64; 2]| slope(time + by, [state[0] + by * k[0], state[1] + by * k[1]]);
            let first = slope(time, state);
            let second = ahead(h / 2.0, first);
            let third = ahead(h / 2.0, second);
            let fourth = ahead(h, third);
            state = [0, 1].map(|at| state[at] + h / 6.0 * (first[at] + 2.0 * (second[at] + third[at]) + fourth[at]));
        }
        for steps in [1, 5, 120] {
            let (mut spring, dt) =
                (Spring::new(1.5).damping_ratio(zeta).starting_at([1.0, 0.0, 0.0]), 0.5 / f64::from(steps));
            let mut x = spring.step([0.0; 3], 0.0).unwrap()[0];
            for step in 1..=steps {
                x = spring.step([3.0 * dt * f64::from(step), 0.0, 0.0], dt).unwrap()[0];
            }
            assert_near([x, spring.velocity()[0]], state);
        }
    }
}

#[test]
fn each_axis_of_a_spring_lags_by_its_own_frequency() {
    let (mut spring, mut at) = (Spring::per_axis([1.0, 2.0, 4.0]), [0.0; 3]);
    for step in 0..=100 {
        at = spring.step([f64::from(step); 3], 0.1).unwrap();
    }
    assert_near(at, [1.0, 2.0, 4.0].map(|frequency| 100.0 - 2.0 * 10.0 / (TAU * frequency)));
}

#[test]
fn a_spring_refuses_bad_values_and_is_not_spoilt_by_them() {
    for mut bad in [Spring::new(0.0), Spring::new(f64::NAN), Spring::new(1.0).damping_ratio(-1.0)] {
        assert!(bad.step([0.0; 3], 0.1).is_err());
    }
    let mut spring = Spring::new(1.0);
    spring.step([2.0; 3], 0.1).unwrap();
    for (goal, dt) in [(f64::NAN, 0.1), (0.0, -0.1), (0.0, f64::INFINITY), (f64::MAX, 0.1), (0.0, 5e-324)] {
        assert!(spring.step([goal; 3], dt).is_err(), "{goal}, {dt}");
    }
    assert_eq!(spring.step([2.0; 3], 0.1), Ok([2.0; 3]));
}

#[test]
fn a_loop_through_a_circle_has_its_length_and_wraps() {
    let on_circle = |angle: f64| [10.0 * libm::cos(angle), 10.0 * libm::sin(angle), 0.0];
    let spline = Spline::looped((0..64).map(|at| on_circle(TAU * f64::from(at) / 64.0))).unwrap();
    assert!((spline.length() - 10.0 * TAU).abs() < 1e-3);
    for share in [0.0, 0.3, 1.3, -0.45] {
        assert!(distance(spline.point_at(share * spline.length()), on_circle(share * TAU)) < 1e-3);
    }
}

#[test]
fn a_spline_passes_uneven_points_at_an_even_speed_and_stops_at_its_ends() {
    let points = [[0.0; 3], [0.5, 0.2, 0.0], [9.0, 0.0, 3.0], [9.0, 4.0, 3.0], [0.0, 5.0, 0.0]];
    let spline = Spline::through(points).unwrap();
    let gap = spline.length() / 4000.0;
    let samples: Vec<_> = (0..=4000).map(|at| spline.point_at(f64::from(at) * gap)).collect();
    assert!(samples.windows(2).all(|pair| (distance(pair[0], pair[1]) / gap - 1.0).abs() < 1e-3));
    assert!(points.iter().all(|&point| samples.iter().any(|&sample| distance(sample, point) < gap)));
    assert_near(spline.point_at(-1.0), points[0]);
    assert_near(spline.point_at(f64::INFINITY), points[4]);
}

#[test]
fn a_spline_may_repeat_a_point_and_turn_straight_back() {
    let spline = Spline::through([[0.0; 3], [0.0; 3], [2.0, 0.0, 0.0], [0.0; 3]]).unwrap();
    for along in (0..=400).map(|at| f64::from(at) / 100.0) {
        let found = spline.point_at(along);
        assert!(distance(found, [2.0 - (along - 2.0).abs(), 0.0, 0.0]) < 1e-4, "{found:?} at {along}");
    }
}

#[test]
fn too_few_or_non_finite_points_are_refused() {
    for points in [&[][..], &[[1.0; 3]], &[[1.0; 3]; 3], &[[0.0; 3], [f64::NAN; 3]]] {
        assert!(Spline::through(points.iter().copied()).is_err() && Spline::looped(points.iter().copied()).is_err());
    }
}
