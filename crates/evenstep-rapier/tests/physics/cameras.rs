use crate::*;
use evenstep::{Authority, Avoid, Follow};
use evenstep_rapier::{WorldSolids, step_world};

/// A camera that would be 10 m behind a body, with a wall whose face is at 4.5 m.
fn corridor(sensor: bool) -> (Simulation, NodeId) {
    let mut sim = simulation(0.0);
    // The target's collider is on the way to the camera.
    let own = ColliderBuilder::ball(0.5).translation(Vector::Z * 2.0);
    let target = add(&mut sim, [0.0; 3], RigidBodyBuilder::dynamic(), own);
    add(&mut sim, [0.0, 0.0, 5.0], RigidBodyBuilder::fixed(), ColliderBuilder::cuboid(5.0, 5.0, 0.5).sensor(sensor));
    let camera =
        sim.spawn(Node::unnamed().with(Follow::new(target).offset([0.0, 0.0, 10.0])).with(Avoid::new(0.2).margin(0.1)));
    (sim, camera.unwrap())
}

#[test]
fn a_camera_stops_short_of_a_collider_but_not_of_a_sensor_or_its_targets_own() {
    for (sensor, expected) in [(false, 4.2), (true, 10.0)] {
        let (mut sim, camera) = corridor(sensor);
        run(&mut sim, 1);
        assert_near(position(&sim, camera), [0.0, 0.0, expected], 1e-4);
    }
}

#[test]
fn a_world_that_the_game_keeps_stops_a_camera_only_if_it_is_lent() {
    for (lent, expected) in [(true, 4.2), (false, 10.0)] {
        let (mut held, _) = corridor(false);
        let mut kept = std::mem::replace(world(&mut held), PhysicsWorld::new());
        let mut sim = Simulation::new(Rate::hz(50).unwrap());
        let bodies: Vec<_> = held.iter::<Body>().map(|(node, body)| (position(&held, node), *body)).collect();
        let nodes: Vec<_> = bodies.iter().map(|&(at, body)| sim.spawn(Node::unnamed().at(at).with(body))).collect();
        let follow = Follow::new(nodes[0].clone().unwrap()).offset([0.0, 0.0, 10.0]);
        let camera = sim.spawn(Node::unnamed().with(follow).with(Avoid::new(0.2).margin(0.1))).unwrap();
        sim.step_with(|step| {
            step.acting_as(Authority::Physics, |step| step_world(&mut kept, step))?;
            if lent {
                let solids = WorldSolids::new(&kept, step);
                step.run_constraints_among(&solids);
            }
            Ok(())
        });
        assert_near(position(&sim, camera), [0.0, 0.0, expected], 1e-4);
    }
}
