use crate::support::*;

const BAD: [f64; 3] = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY];
const POINT: [f64; 3] = [0.0; 3];

#[track_caller]
fn refused<T: Component>(field: &str, component: T) {
    let mut sim = at_hz(50);
    let message = sim.spawn(Node::new("camera").with(component)).expect_err(field).to_string();
    assert!(message.contains("camera") && message.contains(field) && sim.is_empty(), "{field}: {message}");
}

fn line() -> Spline {
    Spline::through([POINT, [1.0; 3]]).unwrap()
}

#[test]
fn a_value_that_is_not_finite_is_refused_naming_node_and_field() {
    let (orbit, follow, look_at) = (Orbit::new(POINT), Follow::new(POINT), LookAt::new(POINT));
    for bad in BAD {
        let vector = [0.0, bad, 0.0];
        refused("target", Orbit::new(vector));
        refused("yaw", orbit.turn(bad, 0.0));
        refused("pitch", orbit.turn(0.0, bad));
        refused("max_pitch", orbit.pitch_limits(0.0, bad));
        refused("distance", orbit.dolly(bad));
        refused("min_distance", orbit.distance_limits(bad, 1.0));
        refused("offset", orbit.offset(vector));
        refused("shoulder", orbit.shoulder(vector));
        refused("offset", follow.offset(vector));
        refused("start", follow.spring(Spring::new(1.0).starting_at(vector)));
        refused("offset", look_at.offset(vector));
        refused("up", look_at.up(vector));
        refused("pitch", FirstPerson::new().with_angles(0.0, bad));
        refused("amplitude", Shake::new(vector));
        refused("rotation_amplitude", Shake::new(POINT).rotation_amplitude(vector));
        refused("trauma", Shake::new(POINT).add_trauma(bad));
        refused("screen_position", Framing::by_turning(POINT).screen_position([bad, 0.0]));
        refused("speed", Rail::at_speed(line(), bad));
        refused("distance", Rail::at_speed(line(), 1.0).with_distance(bad));
        refused("max", Confiner::cuboid(POINT, vector));
        refused("polygon", Confiner::polygon([[0.0, 0.0], [1.0, 0.0], [1.0, bad as f32]]));
        refused("far", Lens::default().with_planes(1.0, bad));
    }
}

#[test]
fn a_size_or_time_that_is_negative_or_not_finite_is_refused_naming_node_and_field() {
    let (framing, group, avoid) = (Framing::by_turning(POINT), Group::by_zoom, Avoid::default());
    let member = marker(&mut at_hz(50), POINT);
    for bad in BAD.into_iter().chain([-1.0]) {
        refused("frequency", Follow::new(POINT).spring(bad));
        refused("frequency", LookAt::new(POINT).spring(bad));
        refused("damping_ratio", Orbit::new(POINT).spring(Spring::new(1.0).damping_ratio(bad)));
        refused("wait", Orbit::new(POINT).recentre(bad, 1.0));
        refused("seconds", Orbit::new(POINT).recentre(1.0, bad));
        refused("speed", LookAt::new(POINT).max_speed(bad));
        refused("frequency", Shake::new(POINT).frequency(bad));
        refused("decay", Shake::new(POINT).decay(bad));
        refused("gain", ImpulseListener::new(bad));
        refused("distance", Framing::by_moving(POINT, bad));
        refused("dead_zone", framing.dead_zone([bad, 0.0]));
        refused("soft_zone", framing.soft_zone([bad, 1.0]));
        refused("damping", framing.damping(bad));
        refused("look_ahead", framing.look_ahead(bad));
        refused("aspect", framing.aspect(bad));
        refused("weight", group().with_member(member, bad, 1.0));
        refused("radius", group().with_member(member, 1.0, bad));
        refused("min", group().limits(bad, 2.0));
        refused("fill", group().fill(bad));
        refused("fade", group().fade(bad));
        refused("damping", group().damping(bad));
        refused("aspect", group().aspect(bad));
        refused("damping", Rail::nearest(line(), POINT).damping(bad));
        refused("radius", Avoid::new(bad));
        refused("margin", avoid.margin(bad));
        refused("ease_out", avoid.ease_out(bad));
        refused("ignore_briefer_than", avoid.ignore_briefer_than(bad));
        refused("half_extents", Solid::cuboid([1.0, bad, 1.0]));
        refused("aspect", Confiner::cuboid(POINT, POINT).aspect(bad));
        refused("blend", Director::new(Transition::over(bad)));
        refused("blend", Director::new(Transition::CUT).between(None, None, Transition::over(bad)));
        refused("fov", Lens::perspective(bad));
        refused("height", Lens::orthographic(bad));
        refused("near", Lens::default().with_planes(bad, 9.0));
        refused("size", Zoom::new(bad, 1.0));
    }
}

#[test]
fn a_value_that_is_empty_or_out_of_order_is_refused_naming_node_and_field() {
    refused("up", LookAt::new(POINT).up(POINT));
    refused("frequency", Follow::new(POINT).spring(0.0));
    refused("min_pitch", Orbit::new(POINT).pitch_limits(1.0, 0.0));
    refused("min_distance", Orbit::new(POINT).distance_limits(2.0, 1.0));
    refused("trauma", Shake::new(POINT).with_trauma(1.5));
    refused("min", Group::by_zoom().limits(2.0, 1.0));
    refused("min", Confiner::rectangle([1.0, 0.0], [0.0, 1.0]));
    refused("polygon", Confiner::polygon::<f32>([]));
    refused("polygon", Confiner::polygon([[0.0, 0.0], [1.0, 1.0], [2.0, 2.0]]));
    refused("fov", Lens::perspective(60.0));
    refused("fov", Lens::perspective(0.0));
}

#[test]
fn a_bad_value_in_a_call_is_refused_and_changes_nothing() {
    let mut sim = at_hz(50);
    let camera = sim.spawn(Node::new("camera").with(Orbit::new(POINT)).with(ImpulseListener::new(1.0))).unwrap();
    let (bare, hash, still) = (marker(&mut sim, POINT), sim.hash(), Transform::IDENTITY);
    assert!(matches!(sim.look(bare, 0.1, 0.0), Err(Error::MissingComponent { .. })));
    for bad in BAD {
        assert!(sim.look(camera, bad, 0.0).unwrap_err().to_string().contains("camera"));
        assert!(sim.update(camera, |orbit: Orbit| orbit.turn(bad, 0.0)).is_err());
        let impulse = Impulse::new(POINT, 1.0);
        let shaped =
            [impulse.radius(bad), impulse.envelope(bad, 1.0), impulse.envelope(0.0, bad), impulse.frequency(bad)];
        for impulse in
            shaped.into_iter().chain([Impulse::new([bad; 3], 1.0), Impulse::new(POINT, bad), impulse.direction(POINT)])
        {
            assert!(impulse.emit(&mut sim).is_err());
        }
        assert!(Lens::default().projection(bad, DepthRange::ZeroToOne).is_err());
        assert!(sim.draw().view_2d(camera, Screen2d::new([bad as f32, 1.0])).is_err());
        assert!(sim.draw().view_2d(camera, Screen2d::new([1.0; 2]).snap(bad as f32)).is_err());
        let lost = Transform::at([bad; 3]);
        for (camera, target, dt) in [(lost, still, 0.1), (still, lost, 0.1), (still, still, bad)] {
            assert!(Orbit::new(POINT).step(camera, target, dt).is_err());
            assert!(Follow::new(POINT).step(camera, target, dt).is_err());
            assert!(LookAt::new(POINT).step(camera, target, dt).is_err());
        }
    }
    assert_eq!(sim.hash(), hash);
    run(&mut sim, 1);
    assert_near(position(&sim, camera), DVec3::Z, 0.0);
}
