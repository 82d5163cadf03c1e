//! The parts wired by hand, with no `Simulation`: a world at 50 Hz, and within it a crane that is stepped at 20 Hz.

use evenstep::{
    Clock, ClockGroup, ConstraintSystem, Follow, KinematicSystem, Motion, Node, PoseBuffer, Rate, Scene, Scheduler,
    SnapshotSystem,
};
use std::time::Duration;

fn main() -> evenstep::Result {
    let mut scene = Scene::new();
    let mut poses = PoseBuffer::new(&mut scene);
    let ship = scene.spawn(Node::new("ship").with(Motion::linear([10.0, 0.0, 0.0])))?;
    let crane = scene.spawn(Node::new("crane").under(ship).with(Motion::linear([0.0, 1.0, 0.0])))?;
    let camera = scene.spawn(Node::new("camera").with(Follow::new(ship).offset([0.0, 2.0, 6.0])))?;

    let rates = [Rate::hz(50)?, Rate::hz(20)?];
    let mut schedulers = rates.map(|rate| Scheduler::new(rate, 0));
    for (scheduler, node) in schedulers.iter_mut().zip([ship, crane]) {
        let kinematics = KinematicSystem::new(&mut scene);
        kinematics.track(&mut scene, node)?;
        scheduler.add_system(&mut scene, kinematics)?;
    }
    let constraints = ConstraintSystem::new(&mut scene);
    constraints.track(&mut scene, camera)?;
    schedulers[0].add_system(&mut scene, constraints)?;
    let snapshots = [SnapshotSystem::new(), SnapshotSystem::for_subtree(&mut poses, &scene, crane)?];

    let mut clocks = ClockGroup::new(Clock::new(rates[0]), [rates[1]]);
    for number in 1..=16 {
        clocks.advance(Duration::from_millis(10));
        while let Some(due) = clocks.next_due() {
            snapshots[due].capture(schedulers[due].step(&mut scene, &()), &mut poses)?;
        }
        snapshots[1].set_alpha(&mut poses, clocks.alpha(1).unwrap_or_default())?;
        let frame = poses.draw(&scene, clocks.alpha(0).unwrap_or_default())?;
        println!("frame {number:2}: crane at {:.3?}", frame.matrices()[crane.index()].translation());
    }
    Ok(())
}
