//! The game, which knows nothing of the network.

use evenstep::{Follow, LookAt, Node, NodeId, Priority, Rate, Result, Simulation};
use evenstep_rapier::rapier::prelude::*;
use evenstep_rapier::{Body, Physics, PhysicsSystem, Vehicle, Wheel};

evenstep::input! {
    #[derive(Copy, PartialEq)]
    pub struct Pad {
        throttle: i8,
        steer: i8,
    }
}

/// Stands in for a player. It changes often, so the other peer's guesses are often wrong.
pub fn pad(player: usize, frame: i32) -> Pad {
    let turn = frame / (11 + 6 * player as i32);
    Pad { throttle: 1, steer: (turn % 3) as i8 - 1 }
}

fn add_kart(sim: &mut Simulation<[Pad; 2]>, world: &mut PhysicsWorld, name: &str, x: f64) -> Result<NodeId> {
    let (chassis, _) = world.insert(RigidBodyBuilder::dynamic(), ColliderBuilder::cuboid(0.6, 0.2, 1.0).mass(200.0));
    let kart = sim.spawn(Node::new(name).at([x, 0.6, 0.0]).with(Body::new(chassis)))?;
    let mut wheels = Vec::new();
    for (x, z) in [(-0.7, -0.8), (0.7, -0.8), (-0.7, 0.8), (0.7, 0.8)] {
        let wheel = Wheel::new(sim.spawn(Node::unnamed().under(kart))?, [x, 0.0, z], 0.3);
        wheels.push(if z < 0.0 { wheel.steered() } else { wheel.driven() });
    }
    sim.attach(kart, Vehicle::new(wheels)).map(|()| kart)
}

/// The simulation, and this player's own camera, which is in neither the hash nor the rollbacks.
pub fn build(player: usize) -> Result<(Simulation<[Pad; 2]>, NodeId)> {
    let (mut sim, mut world) = (Simulation::with_input(Rate::hz(50)?, 0), PhysicsWorld::new());
    sim.reserve_local(1)?;
    world.insert(RigidBodyBuilder::fixed(), ColliderBuilder::cuboid(500.0, 0.01, 500.0));
    let karts = [add_kart(&mut sim, &mut world, "left", -1.5)?, add_kart(&mut sim, &mut world, "right", 1.5)?];
    sim.insert_resource(Physics::new(world))?;
    sim.add_system(PhysicsSystem)?;
    sim.on_step(Priority::FORCES, move |step| {
        for (kart, pad) in karts.into_iter().zip(*step.input()) {
            let (force, steering) = (1500.0 * f64::from(pad.throttle), 0.3 * f64::from(pad.steer));
            step.update(kart, |vehicle: Vehicle| vehicle.with_controls(force, steering, 0.0))?;
        }
        Ok(())
    });
    let rig = Node::new("camera").local().with(Follow::behind(karts[player], 6.0).spring(2.0));
    let camera = sim.spawn(rig.with(LookAt::new(karts[player])))?;
    Ok((sim, camera))
}
