//! Shake and impulses.

use crate::support::*;

fn offset(sim: &Simulation, node: NodeId) -> DVec3 {
    DVec3::from(sim.shaken_world_transform(node).unwrap().position()) - position(sim, node)
}

fn offsets(shake: Shake, rate: u32, steps: u32) -> Vec<DVec3> {
    let mut sim = at_hz(rate);
    let node = sim.spawn(Node::unnamed().with(shake)).unwrap();
    let each = |_| {
        sim.step();
        offset(&sim, node)
    };
    (0..steps).map(each).collect()
}

fn unit() -> Shake {
    Shake::new([1.0; 3])
}

#[test]
fn shake_goes_by_the_square_of_trauma() {
    for (half, full) in offsets(unit().with_trauma(0.5), 50, 20).into_iter().zip(offsets(unit(), 50, 20)) {
        assert!(full.length() > 0.0);
        assert_near(half, full / 4.0, 1e-15);
    }
}

#[test]
fn added_trauma_stays_from_0_to_1() {
    assert_eq!([0.25, 3.0, -3.0].map(|more| unit().with_trauma(0.5).add_trauma(more).trauma()), [0.75, 1.0, 0.0]);
}

#[test]
fn shake_is_smooth_and_uses_its_amplitude_without_passing_it() {
    let path = offsets(Shake::new([1.0, 0.5, 0.0]), 1200, 3000);
    let most = path.iter().fold(DVec3::ZERO, |most, at| most.max(at.abs()));
    assert!(most.cmple(DVec3::new(1.0, 0.5, 0.0)).all() && most.x > 0.7 && most.y > 0.35, "{most}");
    // A hundred steps to each new value: a kink would bend it by about 1/100, and a curve by about 1/100².
    assert!(path.windows(3).all(|at| (at[0] - 2.0 * at[1] + at[2]).abs().max_element() < 2e-3));
}

#[test]
fn the_seed_picks_the_shake() {
    assert_eq!(offsets(unit().seed(1), 50, 9), offsets(unit().seed(1), 50, 9));
    assert_ne!(offsets(unit().seed(1), 50, 9), offsets(unit().seed(2), 50, 9));
}

#[test]
fn shake_goes_by_time_times_frequency() {
    let slow = offsets(unit().frequency(5.0), 50, 20);
    for other in [offsets(unit().frequency(10.0), 50, 10), offsets(unit().frequency(5.0), 25, 10)] {
        other.iter().zip(slow.chunks(2)).for_each(|(&at, pair)| assert_near(at, pair[1], 1e-12));
        assert!(other[3].distance(slow[3]) > 1e-3);
    }
}

#[test]
fn shake_moves_in_world_axes_and_turns_in_local_ones() {
    let mut sim = at_hz(50);
    let turned = Transform::IDENTITY.turned([0.3, 1.0, 0.2]).with_scale([2.0; 3]);
    let parent = sim.spawn(Node::unnamed().transform(turned)).unwrap();
    let shake = Shake::new([1.0, 0.0, 0.0]).rotation_amplitude([0.0, 0.0, 0.2]);
    let node = sim.spawn(Node::unnamed().under(parent).with(shake)).unwrap();
    run(&mut sim, 7);
    assert_near(offset(&sim, node), offsets(shake, 50, 7)[6] * DVec3::X, 1e-12);
    let shaken = DQuat::from_array(sim.shaken_world_transform(node).unwrap().rotation());
    assert_near(shaken * DVec3::NEG_Z, forward(&sim, node), 1e-12);
    assert!((1e-4..=0.2).contains(&angle(shaken, rotation(&sim, node))));
}

#[test]
fn shake_feeds_no_spring_or_turn_limit_and_leaves_no_bit_behind() {
    let mut sim = at_hz(50);
    let target = mover(&mut sim, [3.0, 0.0, -1.0]);
    let rigs =
        || Node::unnamed().with(Follow::behind(target, 5.0).spring(1.0)).with(LookAt::new(target).max_speed(0.5));
    let shake = unit().rotation_amplitude([0.3; 3]).decay(2.0);
    let (plain, shaken) = (sim.spawn(rigs()).unwrap(), sim.spawn(rigs().with(shake)).unwrap());
    let alone = sim.spawn(Node::unnamed().with(shake)).unwrap();
    run(&mut sim, 10);
    assert_close(sim.get::<Shake>(shaken).unwrap().trauma(), 0.6, 1e-12);
    assert_eq!(sim.transform(shaken), sim.transform(plain));
    assert_ne!(sim.shaken_world_transform(shaken), sim.shaken_world_transform(plain));
    run(&mut sim, 20);
    assert_eq!(sim.shaken_world_transform(shaken), sim.shaken_world_transform(plain));
    assert_eq!(sim.shaken_world_transform(alone), Some(Transform::IDENTITY));
}

#[test]
fn a_refused_shake_resumes_where_it_stopped() {
    let (mut sim, shake) = (at_hz(50), unit().decay(1.0));
    let node = sim.spawn(Node::unnamed().with(shake)).unwrap();
    for (authority, steps) in [(Authority::Constraint, 5), (Authority::Physics, 17), (Authority::Constraint, 3)] {
        sim.set_authority(node, authority).unwrap();
        run(&mut sim, steps);
    }
    assert_eq!(offset(&sim, node), offsets(shake, 50, 8)[7]);
}

/// How a listener at `at` is pushed after some steps of 0.01 s.
fn felt(impulse: Impulse, at: [f64; 3], steps: u32) -> DVec3 {
    let mut sim = at_hz(100);
    let node = sim.spawn(Node::unnamed().at(at).with(ImpulseListener::new(2.0))).unwrap();
    impulse.emit(&mut sim).unwrap();
    run(&mut sim, steps);
    assert_near(position(&sim, node), at, 0.0);
    offset(&sim, node)
}

fn push() -> Impulse {
    Impulse::new([0.0; 3], 0.5).radius(10.0).envelope(0.1, 0.4).frequency(0.0)
}

#[test]
fn an_impulse_pushes_away_or_along_its_direction_and_falls_off_to_nothing() {
    assert_near(felt(push(), [0.0, 0.0, -5.0], 10), [0.0, 0.0, -0.5], 1e-9);
    assert_near(felt(push().direction([3.0, 0.0, 0.0]), [0.0; 3], 10), DVec3::X, 1e-9);
    assert_near(felt(push(), [10.5, 0.0, 0.0], 10), DVec3::ZERO, 0.0);
}

#[test]
fn an_impulse_rises_swings_and_dies_away() {
    let push = push().direction([1.0, 0.0, 0.0]);
    for (steps, level) in [(5, 0.5), (30, 0.5), (51, 0.0)] {
        assert_close(felt(push, [0.0; 3], steps).x, level, 1e-9);
    }
    assert_close(felt(push.frequency(2.5), [0.0; 3], 30).x, -0.5, 1e-9);
}

#[test]
fn the_shake_scale_changes_the_picture_and_not_the_hash() {
    let [full, half, off] = [1.0, 0.5, 0.0].map(|scale| {
        let mut sim = at_hz(50);
        let shot = Node::unnamed().with(unit()).with(ImpulseListener::new(1.0)).with(Shot::new(0));
        sim.spawn(shot).unwrap();
        let camera = sim.spawn(Node::unnamed().with(Director::new(Transition::CUT))).unwrap();
        sim.poses_mut().set_shake_scale(scale).unwrap();
        push().emit(&mut sim).unwrap();
        (drawn(&sim.advance(millis(90)), camera), sim.hash().unwrap())
    });
    assert!(full.0.length() > 0.01);
    assert_near(half.0, full.0 / 2.0, 1e-12);
    assert_near(off.0, DVec3::ZERO, 0.0);
    assert_eq!([half.1, off.1], [full.1; 2]);
}
