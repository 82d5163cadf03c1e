use super::*;
use std::time::Duration;

fn order(sim: &mut Simulation, hero: NodeId, change: impl FnOnce(Character) -> Character) {
    sim.update(hero, change).unwrap();
}

fn platform(sim: &mut Simulation, motion: Motion) -> NodeId {
    let node = Node::unnamed().at_2d([0.0, -0.1]).with(motion);
    sim.spawn_body(node, RigidBodyBuilder::kinematic_position_based(), slab(4.0, 0.1)).unwrap()
}

/// How far the centre of the rider's lower end strays in the platform's frame, over two seconds at 240 fps.
fn slip(sim: &mut Simulation, rider: NodeId, platform: NodeId) -> f64 {
    let mut places = Vec::new();
    for _ in 0..480 {
        let frame = sim.advance(Duration::from_nanos(4_166_667));
        let [rider, platform] = [rider, platform].map(|node| frame.pose(node).unwrap().to_frame_dependent_transform());
        places.push(platform.inverse().point(rider.point([0.0, -0.5, 0.0])));
    }
    let gap = |at: &[f64; 3]| at.iter().zip(places[0]).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt();
    places.iter().map(gap).fold(0.0, f64::max)
}

#[test]
fn a_rider_stays_within_a_millimetre_of_its_place_in_every_frame() {
    let turning = if DIM == 3 { [0.0, 2.0, 0.0] } else { [0.0, 0.0, 0.3] };
    let motions = [
        Motion::linear([0.0, 3.0, 0.0]),
        Motion::linear([0.0, -8.0, 0.0]),
        Motion::linear([0.0, 4.0, 0.0]).with_acceleration([0.0, -5.0, 0.0]),
        Motion::linear([5.0, 0.0, 0.0]).with_acceleration([-4.0, 0.0, 0.0]),
        Motion::linear([0.0001, 0.0, 0.0]),
        Motion::default().with_angular_velocity(turning),
        Motion::linear([2.0, 1.0, 0.0]).with_angular_velocity(turning),
        Motion::default().with_angular_velocity([0.0, 0.0, -0.3]),
    ];
    for motion in motions {
        let mut sim = simulation(GRAVITY);
        let (platform, rider) = (platform(&mut sim, Motion::default()), hero(&mut sim, [3.0, 0.3]));
        run(&mut sim, 25);
        sim.attach(platform, motion).unwrap();
        let slip = slip(&mut sim, rider, platform);
        assert!(slip < 1e-3, "{slip} m with {motion:?}");
        assert_eq!(sim.get::<Character>(rider).unwrap().ground(), Some(platform));
    }
}

#[test]
fn one_who_walks_is_seen_to_leave_its_place() {
    let mut sim = simulation(GRAVITY);
    let (platform, rider) = (platform(&mut sim, Motion::linear([2.0, 1.0, 0.0])), hero(&mut sim, [0.0, 0.1]));
    run(&mut sim, 25);
    order(&mut sim, rider, |rider| rider.walk(xy(0.5, 0.0)));
    assert!((slip(&mut sim, rider, platform) - 1.0).abs() < 0.02);
}

#[test]
fn a_jump_is_as_high_as_its_speed_says_at_any_rate_and_lands_on_the_same_spot_of_a_platform() {
    for rate in [20, 50, 120] {
        let mut sim = simulation(GRAVITY);
        sim.set_rate(Rate::hz(rate).unwrap());
        let (platform, hero) = (platform(&mut sim, Motion::default()), hero(&mut sim, [0.0, 0.0]));
        run(&mut sim, 3);
        sim.attach(platform, Motion::linear([3.0, 1.0, 0.0])).unwrap();
        let above = |sim: &Simulation| [0, 1].map(|axis| place(sim, hero)[axis] - place(sim, platform)[axis]);
        order(&mut sim, hero, |hero| hero.jump(5.0));
        run(&mut sim, rate as usize / 2);
        assert_near(above(&sim), [0.0, 0.91 + 25.0 / (2.0 * GRAVITY)], 0.005);
        assert!(!sim.get::<Character>(hero).unwrap().is_grounded());
        run(&mut sim, rate as usize);
        assert_near(above(&sim), [0.0, 0.91], 0.005);
    }
}

#[test]
fn walls_steps_and_slopes_are_the_same_to_the_left_and_to_the_right() {
    // Each obstacle starts 2 m away. The hero walks at 2 m/s for 2 s.
    let tilted = |angle: f64| {
        (
            angle,
            [2.0 + 4.0 * libm::cos(angle) + 0.5 * libm::sin(angle), 4.0 * libm::sin(angle) - 0.5 * libm::cos(angle)],
        )
    };
    let cases = [
        ("a wall", (0.0, [6.0, 0.5]), 1.6..1.71, 0.0..0.02),
        ("too high a step", (0.0, [6.0, -0.15]), 1.6..1.71, 0.0..0.02),
        ("a step", (0.0, [6.0, -0.25]), 3.6..4.01, 0.24..0.27),
        ("a gentle slope", tilted(0.4), 3.5..4.01, 0.6..0.9),
        ("a steep slope", tilted(1.1), 1.7..2.05, 0.0..0.35),
    ];
    for ((name, (angle, [x, y]), reach, height), side) in
        cases.into_iter().flat_map(|case| [(case.clone(), 1.0), (case, -1.0)])
    {
        let mut sim = simulation(GRAVITY);
        floor(&mut sim);
        let obstacle = Node::unnamed().at_2d([side * x, y]).rotated_2d(side * angle);
        sim.spawn_body(obstacle, RigidBodyBuilder::fixed(), slab(4.0, 0.5)).unwrap();
        let hero = hero(&mut sim, [0.0, 0.0]);
        order(&mut sim, hero, |hero| hero.walk(xy(2.0 * side, 0.0)));
        run(&mut sim, 100);
        let [x, y] = place(&sim, hero);
        assert!(reach.contains(&(side * x)) && height.contains(&(y - 0.805)), "{name} on side {side}: {x}, {y}");
    }
}

#[test]
fn it_falls_freely_along_a_wall_that_it_presses_on_and_stays_down_on_a_slope() {
    for side in [1.0, -1.0] {
        let mut sim = simulation(GRAVITY);
        fixed(&mut sim, [side * 1.31, 0.0], slab(1.0, 20.0));
        let faller = hero(&mut sim, [0.0, 0.0]);
        order(&mut sim, faller, |hero| hero.walk(xy(side, 0.0)));
        run(&mut sim, 50);
        assert_near(place(&sim, faller), [0.0, 0.81 - GRAVITY / 2.0], 0.02);

        let mut sim = simulation(GRAVITY);
        sim.spawn_body(Node::unnamed().rotated_2d(-side * 0.6), RigidBodyBuilder::fixed(), slab(20.0, 0.1)).unwrap();
        let walker = hero(&mut sim, [0.0, 0.3]);
        run(&mut sim, 25);
        let start = place(&sim, walker);
        run(&mut sim, 50);
        assert_near(place(&sim, walker), start, 1e-4);
        order(&mut sim, walker, |hero| hero.walk(xy(6.0 * side, 0.0)));
        for _ in 0..50 {
            run(&mut sim, 1);
            assert!(sim.get::<Character>(walker).unwrap().is_grounded());
        }
    }
}

#[test]
fn a_ceiling_ends_a_jump() {
    let mut sim = simulation(GRAVITY);
    let (_, roof, hero) = (floor(&mut sim), fixed(&mut sim, [0.0, 2.5], slab(5.0, 0.5)), hero(&mut sim, [0.0, 0.0]));
    order(&mut sim, hero, |hero| hero.jump(30.0));
    run(&mut sim, 1);
    let bump = sim.collisions().into_iter().find(|event| event.other(hero) == Some(roof)).unwrap();
    assert!(matches!(bump.kind, CollisionKind::Bumped { normal, .. } if normal[1] < -0.99));
    // The fall of 0.38 m takes 0.28 s.
    run(&mut sim, 15);
    assert!(sim.get::<Character>(hero).unwrap().is_grounded());
}

#[test]
fn it_pushes_a_crate_unless_it_has_no_mass_and_a_moving_wall_pushes_it() {
    for (mass, is_pushed) in [(70.0, true), (0.0, false)] {
        let mut sim = simulation(GRAVITY);
        let (_, hero) = (floor(&mut sim), hero(&mut sim, [0.0, 0.0]));
        let cargo =
            sim.spawn_body(Node::unnamed().at_2d([1.5, 0.5]), RigidBodyBuilder::dynamic(), slab(0.5, 0.5).mass(10.0));
        order(&mut sim, hero, |hero| hero.mass(mass).walk(xy(2.0, 0.0)));
        run(&mut sim, 100);
        assert_eq!(place(&sim, cargo.unwrap())[0] > 2.5, is_pushed);
    }
    let mut sim = simulation(GRAVITY);
    let (_, hero) = (floor(&mut sim), hero(&mut sim, [0.0, 0.0]));
    let wall = Node::unnamed().at_2d([-2.0, 1.0]).with(Motion::linear([2.0, 0.0, 0.0]));
    sim.spawn_body(wall, RigidBodyBuilder::kinematic_position_based(), slab(1.0, 1.0)).unwrap();
    run(&mut sim, 100);
    assert_near(place(&sim, hero), [3.31, 0.81], 0.03);
}

#[test]
fn with_no_gravity_it_walks_any_way_and_slides_along_walls() {
    for (x, y) in [(1.0, 1.0), (-1.0, 1.0), (1.0, -1.0), (-1.0, -1.0)] {
        let mut sim = simulation(0.0);
        fixed(&mut sim, [0.0, y * 2.31], slab(20.0, 0.5));
        let hero = hero(&mut sim, [0.0, -0.81]);
        order(&mut sim, hero, |hero| hero.walk(xy(x, y)));
        run(&mut sim, 150);
        assert_near(place(&sim, hero), [3.0 * x, y], 0.03);
    }
}

#[test]
fn a_character_with_the_wrong_body_or_a_bad_order_is_refused() {
    let mut sim = simulation(GRAVITY);
    let ball = ball(&mut sim, [0.0; 2], [0.0; 2]);
    sim.attach(ball, Character::new()).unwrap();
    for bad in [Character::new().walk(xy(f64::NAN, 0.0)), Character::new().jump(1e300), Character::new().max_slope(2.0)]
    {
        assert_eq!(sim.attach(ball, bad).unwrap_err().kind(), ErrorKind::InvalidValue);
    }
    sim.step();
    assert!(sim.draw().errors()[0].to_string().contains("kinematic"));
}

#[test]
fn a_character_carries_one_on_its_head_whichever_was_spawned_first() {
    for feet in [[0.0, 1.62], [1.62, 0.0]] {
        let mut sim = simulation(GRAVITY);
        floor(&mut sim);
        let both = feet.map(|feet| hero(&mut sim, [0.0, feet]));
        run(&mut sim, 5);
        order(&mut sim, both[usize::from(feet[0] > 0.0)], |porter| porter.walk(xy(1.0, 0.0)));
        run(&mut sim, 50);
        assert_near(both.map(|node| place(&sim, node)[0]), [1.0; 2], 0.01);
    }
}
