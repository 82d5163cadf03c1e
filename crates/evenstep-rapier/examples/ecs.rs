//! A game that keeps its own loop, hecs world and rapier world. Each entity holds a `NodeId`.

use evenstep::{
    Authority, Avoid, Follow, Game, HostStep, LookAt, Matrix, Node, NodeId, Rate, Simulation, StateWriter, Verify,
};
use evenstep_rapier::rapier::prelude::*;
use evenstep_rapier::{Body, WorldSolids, step_world};
use std::time::Duration;

/// An entity that the game moves itself.
struct Patrol {
    x: f64,
    speed: f64,
}

struct Demo {
    entities: hecs::World,
    physics: PhysicsWorld,
}

fn build() -> evenstep::Result<(Simulation, Demo)> {
    let (mut sim, mut entities, mut physics) =
        (Simulation::new(Rate::hz(50)?), hecs::World::new(), PhysicsWorld::new());
    physics.insert(RigidBodyBuilder::fixed(), ColliderBuilder::cuboid(50.0, 0.1, 50.0));
    let (ball, _) = physics.insert(RigidBodyBuilder::dynamic(), ColliderBuilder::ball(0.5).restitution(1.2));
    let ball = sim.spawn(Node::new("ball").at([0.0, 3.0, 0.0]).with(Body::new(ball)))?;
    entities.spawn((ball,));
    for speed in [1.0, -2.0] {
        entities.spawn((sim.spawn(Node::unnamed())?, Patrol { x: 0.0, speed }));
    }
    let below = Follow::new(ball).offset([0.0, -1.0, 4.0]);
    entities.spawn((sim.spawn(Node::new("camera").with(below).with(Avoid::new(0.2)).with(LookAt::new(ball)))?,));
    Ok((sim, Demo { entities, physics }))
}

impl Game<()> for Demo {
    fn step(&mut self, step: &mut HostStep<'_>) -> evenstep::Result {
        let dt = step.dt();
        step.write_all(self.entities.query_mut::<(&NodeId, &mut Patrol)>().into_iter().map(|(&node, patrol)| {
            patrol.x += patrol.speed * dt;
            (node, [patrol.x, 0.5, -3.0], [0.0, 0.0, 0.0, 1.0])
        }))?;
        step.acting_as(Authority::Physics, |step| step_world(&mut self.physics, step))?;
        let solids = WorldSolids::new(&self.physics, step);
        step.run_constraints_among(&solids);
        Ok(())
    }

    fn describe(&self, state: &mut StateWriter) {
        state.add("patrols", &self.entities.query::<&Patrol>().iter().map(|patrol| patrol.x).collect::<Vec<_>>());
    }
}

fn main() -> evenstep::Result {
    let (mut sim, mut game) = build()?;
    let drawn: Vec<NodeId> = game.entities.query_mut::<&NodeId>().into_iter().copied().collect();
    let mut instances = vec![Matrix::default(); drawn.len()];
    for number in 1..=240 {
        sim.begin_frame(Duration::from_secs(1) / 240);
        while sim.take_due_step() {
            sim.step_with(|step| game.step(step));
        }
        let solids = WorldSolids::new(&game.physics, &sim);
        sim.draw_among(&solids).write_matrices(&drawn, &mut instances)?;
        if number % 40 == 0 {
            println!("frame {number:3}: {:.2?}", instances.iter().map(Matrix::translation).collect::<Vec<_>>());
        }
    }
    let verdict = Verify::steps(100).run_game(build)?;
    assert!(verdict.is_identical(), "{verdict}");
    println!("{verdict} Compared: {}.", verdict.covered.join(", "));
    Ok(())
}
