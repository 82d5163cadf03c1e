//! Vehicles at rest, and what their wheels stand on.

use crate::*;

fn parked_kart(sim: &mut Simulation) -> NodeId {
    let chassis = ColliderBuilder::cuboid(0.6, 0.2, 1.0).mass(200.0);
    let (kart, _) = add_body(sim, RigidBodyBuilder::dynamic(), chassis, [0.0, 0.6, 0.0]);
    let wheels = [(-0.7, -0.8), (0.7, -0.8), (-0.7, 0.8), (0.7, 0.8)]
        .map(|(x, z)| Wheel::new(sim.spawn(Node::unnamed().under(kart)).unwrap(), [x, 0.0, z], 0.3));
    sim.attach(kart, Vehicle::new(wheels)).unwrap();
    steps(sim, 150);
    kart
}

#[test]
fn a_parked_vehicle_falls_when_its_ground_goes() {
    let mut sim = with_gravity(9.81);
    let ((ground, _), kart) = (floor(&mut sim, RigidBodyBuilder::fixed()), parked_kart(&mut sim));
    sim.despawn(ground).unwrap();
    steps(&mut sim, 100);
    assert!(at(&sim, kart).y < -1.0, "it hangs at {}", at(&sim, kart));
}

#[test]
fn wheels_do_not_stand_on_what_their_chassis_passes_through() {
    let mut sim = with_gravity(9.81);
    let ghost = ColliderBuilder::cuboid(50.0, 0.1, 50.0).collision_groups(InteractionGroups::none());
    add_body(&mut sim, RigidBodyBuilder::fixed(), ghost, [0.0, -0.1, 0.0]);
    let kart = parked_kart(&mut sim);
    assert!(at(&sim, kart).y < -1.0, "it stands at {}", at(&sim, kart));
}

#[test]
fn a_parked_vehicle_has_no_speed() {
    let mut sim = with_gravity(9.81);
    floor(&mut sim, RigidBodyBuilder::fixed());
    let kart = parked_kart(&mut sim);
    steps(&mut sim, 500);
    assert_eq!((sim.get::<Vehicle>(kart).unwrap().speed(), velocity(&sim, kart)), (0.0, Vector::ZERO));
}
