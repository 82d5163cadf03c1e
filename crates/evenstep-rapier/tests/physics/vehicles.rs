use crate::*;
use std::time::Duration;

#[test]
fn a_warped_vehicle_drives_as_one_that_was_not() {
    for whole_scene in [false, true] {
        let [[x, y, z], warped] = [false, true].map(|warp| {
            let mut sim = simulation(-9.81);
            let (car, _) = car(&mut sim, 10.0);
            sim.update(car, |vehicle: Vehicle| vehicle.with_controls(500.0, 0.0, 0.0)).unwrap();
            run(&mut sim, 20);
            if warp {
                if whole_scene { sim.warp_all(portal()) } else { sim.warp(car, portal()) }.unwrap();
            }
            run(&mut sim, 1);
            assert_eq!(sim.get::<Vehicle>(car).unwrap().wheels_on_ground(), 4);
            run(&mut sim, 29);
            position(&sim, car)
        });
        // 10 m/s for a second, and 2.5 m/s² more.
        assert_near([x, 0.0, z], [0.0, 0.0, -11.25], 0.2);
        assert_near(warped, [100.0 + z, y, -x], 1e-3);
    }
}

#[test]
fn a_wheel_is_drawn_rolling_at_its_speed_even_past_half_a_turn_a_step() {
    for speed in [3.0, 60.0, 120.0, -60.0] {
        let mut sim = simulation(-9.81);
        let (_, wheel) = car(&mut sim, speed);
        run(&mut sim, 10);
        let mut draw = || Rotation::from_array(sim.advance(Duration::from_millis(2)).pose(wheel).unwrap().rotation());
        let mut last = draw();
        for _ in 0..30 {
            let now = draw();
            let turn = now * std::mem::replace(&mut last, now).inverse();
            let spin = if turn.w < 0.0 { -turn } else { turn }.to_scaled_axis() / 0.002;
            assert_near(spin.to_array(), [-speed / 0.3, 0.0, 0.0], 0.02 * speed.abs() / 0.3);
        }
    }
}

#[test]
fn a_disabled_vehicle_and_its_wheels_stand_still_and_resume() {
    let mut sim = simulation(-9.81);
    let (car, wheel) = car(&mut sim, 10.0);
    run(&mut sim, 25);
    sim.set_enabled(car, false).unwrap();
    let before = sim.world_transform(wheel);
    run(&mut sim, 25);
    assert_eq!(sim.world_transform(wheel), before);
    sim.set_enabled(car, true).unwrap();
    run(&mut sim, 25);
    assert_near(position(&sim, car), [0.0, 0.56, -10.0], 0.1);
}

#[test]
fn a_vehicle_drives_at_10_hz_as_at_50_and_a_lift_carries_its_load() {
    let [fast, slow] = [50, 10].map(|rate| {
        let mut sim = simulation(-9.81);
        sim.set_rate(Rate::hz(rate).unwrap());
        let (car, _) = car(&mut sim, 10.0);
        sim.update(car, |vehicle: Vehicle| vehicle.with_controls(500.0, 0.0, 0.0)).unwrap();
        let slab = ColliderBuilder::cuboid(1.0, 0.5, 1.0);
        let lift = add(&mut sim, [9.0, 1.0, 0.0], RigidBodyBuilder::kinematic_position_based(), slab);
        sim.attach(lift, evenstep::Motion::linear([0.0, 1.0, 0.0])).unwrap();
        sim.set_authority(lift, evenstep::Authority::Kinematic).unwrap();
        let load = add(&mut sim, [9.0, 2.0, 0.0], RigidBodyBuilder::dynamic(), ColliderBuilder::ball(0.5));
        run(&mut sim, 2 * rate as usize);
        assert_near(position(&sim, load), [9.0, 4.0, 0.0], 0.02);
        position(&sim, car)
    });
    // 10 m/s for two seconds, and 2.5 m/s² more.
    assert_near(fast, [0.0, 0.56, -25.0], 0.3);
    assert_near(slow, fast, 1e-6);
}

#[test]
fn events_come_from_every_part_of_a_long_step() {
    use evenstep_rapier::{Bodies, CollisionKind};
    let mut sim = simulation(-9.81);
    sim.set_rate(Rate::hz(2).unwrap());
    let (chassis, _) = car(&mut sim, 20.0);
    let gate = ColliderBuilder::cuboid(3.0, 0.2, 0.1).sensor(true);
    let gate = sim.spawn_body(Node::unnamed().at([0.0, 0.6, -4.0]), RigidBodyBuilder::fixed(), gate).unwrap();
    run(&mut sim, 1);
    let met = sim.collisions().into_iter().filter(|event| event.other(gate) == Some(chassis));
    assert_eq!(Vec::from_iter(met.map(|event| event.kind)), [CollisionKind::Entered, CollisionKind::Left]);
}
