//! Framing and group, judged on the screen.

use crate::support::*;

fn framed(framing: impl Fn(NodeId) -> Framing, lens: Lens, velocity: [f64; 3]) -> (Simulation, NodeId, NodeId) {
    let mut sim = at_hz(50);
    sim.set_interpolation(false);
    let target = mover(&mut sim, velocity);
    let camera = sim.spawn(Node::unnamed().at([0.0, 4.0, 9.0]).with(lens).with(framing(target))).unwrap();
    run(&mut sim, 1);
    (sim, target, camera)
}

fn seen(sim: &mut Simulation, camera: NodeId, node: NodeId) -> DVec2 {
    let frame = sim.draw();
    on_screen(&frame, camera, drawn(&frame, node))
}

type Kind = (fn(NodeId) -> Framing, Lens);

fn kinds() -> [Kind; 3] {
    let moving = |target| Framing::by_moving(target, 8.0);
    [(moving, Lens::perspective(0.8)), (moving, Lens::orthographic(9.0)), (Framing::by_turning, Lens::perspective(0.8))]
}

#[test]
fn framing_puts_the_target_at_its_place_on_the_screen_with_no_roll() {
    for (kind, lens) in kinds() {
        let (mut sim, target, camera) =
            framed(|target| kind(target).screen_position([0.4, -0.3]).damping(0.0), lens, [3.0, 1.0, 0.0]);
        run(&mut sim, 30);
        assert_near(seen(&mut sim, camera, target).extend(0.0), [0.4, -0.3, 0.0], 1e-5);
        assert_close((rotation(&sim, camera) * DVec3::X).y, 0.0, 1e-12);
    }
}

#[test]
fn framing_rests_in_the_dead_zone_and_brings_the_target_back_to_its_edge() {
    for (kind, lens) in kinds() {
        let (mut sim, target, camera) = framed(|target| kind(target).dead_zone([0.3, 0.3]), lens, [2.0, 0.0, 0.0]);
        let before = (position(&sim, camera), rotation(&sim, camera));
        run(&mut sim, 25);
        assert!(position(&sim, camera).distance(before.0) < 1e-9 && angle(rotation(&sim, camera), before.1) < 1e-9);
        run(&mut sim, 75);
        assert!(seen(&mut sim, camera, target).x > 0.33);
        sim.set_enabled(target, false).unwrap();
        run(&mut sim, 200);
        assert_close(seen(&mut sim, camera, target).x, 0.3, 1e-5);
    }
}

#[test]
fn framing_never_lets_the_target_out_of_the_soft_zone() {
    for (kind, lens) in kinds() {
        let (mut sim, target, camera) =
            framed(|target| kind(target).soft_zone([0.5, 0.4]).damping(9.0), lens, [0.0; 3]);
        let (mut random, mut most) = (Random::new(3), DVec2::ZERO);
        for _ in 0..200 {
            let velocity = random_vector(&mut random, 100.0).with_z(0.0) - 2.0 * position(&sim, target);
            sim.attach(target, Motion::linear(velocity.to_array())).unwrap();
            sim.step();
            most = most.max(seen(&mut sim, camera, target).abs());
        }
        assert_near(most.extend(0.0), [0.5, 0.4, 0.0], 1e-5);
    }
}

#[test]
fn look_ahead_frames_where_the_target_will_be() {
    for (kind, lens) in kinds() {
        let (mut sim, target, camera) =
            framed(|target| kind(target).look_ahead(0.5).damping(0.0), lens, [2.0, 0.0, 0.0]);
        run(&mut sim, 200);
        let ahead = position(&sim, target) + DVec3::X;
        assert_near(on_screen(&sim.draw(), camera, ahead).extend(0.0), DVec3::ZERO, 1e-5);
    }
}

#[test]
fn a_framing_that_was_frozen_does_not_lose_its_target() {
    let (mut sim, target, camera) =
        framed(|target| Framing::by_moving(target, 8.0).look_ahead(0.5), Lens::default(), [5.0, 0.0, 0.0]);
    sim.set_enabled(camera, false).unwrap();
    run(&mut sim, 250);
    sim.set_enabled(camera, true).unwrap();
    for _ in 0..100 {
        sim.step();
        assert!(seen(&mut sim, camera, target).x.abs() < 1.0);
    }
}

/// How far from the middle of the screen a ball reaches, by 400 points spread over it.
fn reach(frame: &Frame<'_>, camera: NodeId, node: NodeId, radius: f64) -> f64 {
    let projection = frame.lens(camera).unwrap().projection(16.0 / 9.0, DepthRange::ZeroToOne).unwrap();
    let (to_clip, centre) = (widen(projection) * widen(frame.view(camera).unwrap().to_columns()), drawn(frame, node));
    let each =
        (0..400).map(f64::from).map(|at| centre + on_orbit(2.4 * at, libm::asin((at + 0.5) / 200.0 - 1.0), radius));
    each.map(|point| to_clip.project_point3(point).truncate().abs().max_element()).fold(0.0, f64::max)
}

#[test]
fn a_group_keeps_every_ball_in_view_and_no_wider_than_it_must() {
    let kinds = [Group::by_distance(), Group::by_zoom()];
    for (group, lens) in
        kinds.into_iter().flat_map(|kind| [(kind.clone(), Lens::default()), (kind, Lens::orthographic(1.0))])
    {
        let (mut sim, mut random) = (at_hz(50), Random::new(5));
        sim.set_interpolation(false);
        let members =
            [0.5, 1.0, 2.0].map(|radius| (mover(&mut sim, random_vector(&mut random, 6.0).to_array()), radius));
        let group = members.iter().fold(group, |group, &(node, radius)| group.with_member(node, radius, radius));
        let pose = Transform::at([0.0, 10.0, 30.0]).turned([-0.3, 0.1, 0.0]);
        let camera = sim.spawn(Node::unnamed().transform(pose).with(lens).with(group)).unwrap();
        let widest = |sim: &mut Simulation, steps| {
            run(sim, steps);
            members.iter().map(|&(node, radius)| reach(&sim.draw(), camera, node, radius)).fold(0.0, f64::max)
        };
        (0..8).for_each(|_| assert!(widest(&mut sim, 10) <= 0.9 + 1e-5));
        members.iter().for_each(|member| sim.set_enabled(member.0, false).unwrap());
        assert_close(widest(&mut sim, 250), 0.9, 0.005);
        let middle: DVec3 = members.iter().map(|&(node, weight)| position(&sim, node) * weight / 3.5).sum();
        assert_near(on_screen(&sim.draw(), camera, middle).extend(0.0), DVec3::ZERO, 1e-5);
    }
}

#[test]
fn members_come_and_go_smoothly_unless_the_fade_is_zero() {
    for fade in [1.0, 0.0] {
        let mut sim = at_hz(100);
        let [first, second] = [0.0, 20.0].map(|x| marker(&mut sim, [x, 0.0, 0.0]));
        let camera =
            sim.spawn(Node::unnamed().with(Group::by_distance().fade(fade).with_member(first, 1.0, 1.0))).unwrap();
        run(&mut sim, 1);
        let mut fastest = 0.0f64;
        for (change, wanted) in [10.0, 0.0, 10.0, 0.0].into_iter().enumerate() {
            match change {
                1 => sim.update(camera, |group: Group| group.without_member(second)),
                3 => sim.despawn(second),
                _ => sim.update(camera, |group: Group| group.with_member(second, 1.0, 1.0)),
            }
            .unwrap();
            for _ in 0..400 {
                let before = position(&sim, camera);
                sim.step();
                fastest = fastest.max(position(&sim, camera).distance(before));
            }
            assert_close(position(&sim, camera).x, wanted, 1e-3);
        }
        assert_eq!(fastest < 0.5, fade > 0.0, "{fastest}");
    }
}

#[test]
fn a_group_keeps_to_its_limits() {
    for (radius, wanted) in [(0.1, 5.0), (50.0, 9.0)] {
        let mut sim = at_hz(50);
        let member = marker(&mut sim, [0.0; 3]);
        let group = Group::by_distance().limits(5.0, 9.0).with_member(member, 1.0, radius);
        let camera = sim.spawn(Node::unnamed().with(group)).unwrap();
        run(&mut sim, 2);
        assert_eq!(position(&sim, camera).z, wanted);
    }
}
