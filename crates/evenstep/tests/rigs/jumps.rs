//! Cuts and warps that pass from rig to rig.

use crate::support::*;

fn track_in_order(sim: &mut Simulation, nodes: impl IntoIterator<Item = NodeId>) {
    let system = sim.constraints();
    system.clear(sim).unwrap();
    nodes.into_iter().for_each(|node| system.track(sim, node).unwrap());
}

const ORDERS: [[usize; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];

fn sprung(target: NodeId, offset: [f64; 3]) -> Node<impl Components> {
    Node::unnamed().with(Follow::new(target).offset(offset).spring(1.0))
}

#[test]
fn cuts_and_warps_pass_down_a_chain_in_any_order_even_while_paused() {
    for order in ORDERS {
        let mut sim = at_hz(50);
        let target = marker(&mut sim, [0.0; 3]);
        let mut last = target;
        let chain = [(); 3].map(|()| {
            last = sim.spawn(sprung(last, [0.0, 0.0, 1.0])).unwrap();
            last
        });
        track_in_order(&mut sim, order.map(|at| chain[at]));
        sim.advance(millis(110));
        sim.clock_mut().set_paused(true);
        sim.teleport(target, [50.0, 0.0, 0.0]).unwrap();
        let frame = sim.advance(millis(5));
        assert_eq!(frame.cuts().len(), 4);
        assert_near(drawn(&frame, last), [50.0, 0.0, 3.0], 1e-12);
        sim.warp(target, Transform::IDENTITY.turned([0.0, FRAC_PI_2, 0.0])).unwrap();
        let frame = sim.advance(millis(5));
        assert_eq!(frame.cuts(), []);
        assert_near(drawn(&frame, last), [3.0, 0.0, -50.0], 1e-12);
    }
}

#[test]
fn a_director_lands_on_a_shot_that_aims_at_another_rig_in_any_order() {
    for order in ORDERS {
        let mut sim = at_hz(50);
        let target = marker(&mut sim, [0.0; 3]);
        let lure = sim.spawn(sprung(target, [0.0, 0.0, -4.0])).unwrap();
        let shot = sim.spawn(sprung(target, [0.0, 3.0, 0.0]).with(LookAt::new(lure)).with(Shot::new(0))).unwrap();
        let camera = sim.spawn(Node::unnamed().with(Director::new(Transition::CUT))).unwrap();
        track_in_order(&mut sim, order.map(|at| [lure, shot, camera][at]));
        run(&mut sim, 3);
        sim.teleport(target, [50.0, 0.0, 0.0]).unwrap();
        assert_near(drawn_rotation(&sim.draw(), camera) * DVec3::NEG_Z, [0.0, -0.6, -0.8], 1e-12);
    }
}

#[test]
fn a_rig_under_another_lands_in_its_own_place_in_any_order() {
    for order in ORDERS {
        let mut sim = at_hz(50);
        let target = marker(&mut sim, [0.0; 3]);
        let top = sim.spawn(sprung(target, [1.0, 0.0, 0.0])).unwrap();
        let middle = sim.spawn(sprung(target, [2.0, 0.0, 0.0]).under(top)).unwrap();
        let bottom = sim.spawn(sprung(target, [3.0, 0.0, 0.0]).under(middle)).unwrap();
        track_in_order(&mut sim, order.map(|at| [top, middle, bottom][at]));
        run(&mut sim, 3);
        sim.teleport(target, [50.0, 0.0, 0.0]).unwrap();
        assert_eq!([top, middle, bottom].map(|node| drawn(&sim.draw(), node).x), [51.0, 52.0, 53.0]);
    }
}

#[test]
fn a_ring_of_rigs_is_cut_together_and_warped_once() {
    let mut sim = at_hz(50);
    let a = marker(&mut sim, [0.0; 3]);
    let b = sim.spawn(sprung(a, [1.0, 0.0, 0.0])).unwrap();
    sim.attach(a, Follow::new(b).offset([-1.0, 0.0, 0.0])).unwrap();
    track_in_order(&mut sim, [b, a]);
    run(&mut sim, 2);
    sim.teleport(a, [50.0, 0.0, 0.0]).unwrap();
    assert_eq!(sim.draw().cuts(), [a, b]);
    sim.warp(b, Transform::at([10.0, 0.0, 0.0])).unwrap();
    assert_eq!([a, b].map(|node| position(&sim, node).x), [60.0, 61.0]);

    sim.attach(a, Follow::new(b)).unwrap();
    sim.teleport(b, [0.0; 3]).unwrap();
    assert_eq!(sim.draw().cuts(), [a, b], "a ring that never agrees still ends");
}

#[test]
fn the_step_after_a_cut_is_drawn_as_motion_from_the_landing() {
    let mut sim = at_hz(50);
    let target = mover(&mut sim, [10.0, 0.0, 0.0]);
    let camera = sim.spawn(Node::unnamed().with(Follow::new(target).offset([0.0, 0.0, 5.0]))).unwrap();
    sim.on_step(
        Priority::SENSORS,
        move |step| if step.number() == 2 { step.teleport(target, [50.0, 0.0, 0.0]) } else { Ok(()) },
    );
    assert!(!sim.advance(millis(50)).is_cut(camera));
    let frame = sim.advance(millis(20));
    assert!(frame.is_cut(camera));
    assert_near(drawn(&frame, camera), [50.1, 0.0, 5.0], 1e-9);
}

#[test]
fn a_warp_of_one_member_of_a_group_cuts_the_camera_and_one_of_all_takes_it() {
    let mut sim = at_hz(50);
    let [a, b] = [-2.0, 2.0].map(|x| marker(&mut sim, [x, 0.0, 0.0]));
    let group = Group::by_distance().with_member(a, 1.0, 1.0).with_member(b, 1.0, 1.0);
    let camera = sim.spawn(Node::unnamed().with(group)).unwrap();
    run(&mut sim, 2);
    sim.warp(a, Transform::at([10.0, 0.0, 0.0])).unwrap();
    assert_eq!((position(&sim, camera).x, sim.draw().is_cut(camera)), (5.0, true));
    sim.warp_many(&[a, b], Transform::at([10.0, 0.0, 0.0])).unwrap();
    assert_eq!((position(&sim, camera).x, sim.draw().is_cut(camera)), (15.0, false));
}

#[test]
fn an_orbit_that_a_follow_overrules_neither_starts_its_spring_nor_carries_it_in_a_warp() {
    let mut sim = at_hz(10);
    let (hero, statue) = (marker(&mut sim, [0.0; 3]), marker(&mut sim, [9.0, 0.0, 0.0]));
    let camera = Node::unnamed().at([0.0, 2.0, 6.0]).with(Orbit::new(statue).with_distance(20.0));
    let camera = sim.spawn(camera.with(Follow::behind(hero, 6.0).spring(2.0))).unwrap();
    for _ in 0..3 {
        assert_near(drawn(&sim.advance(millis(110)), camera), [0.0, 2.0, 6.0], 1e-12);
        sim.warp(statue, Transform::at([100.0, 0.0, 0.0])).unwrap();
    }
}
