//! A scene that has stopped growing allocates nothing.

use evenstep::*;
use std::collections::VecDeque;
use std::hint::black_box;
use std::time::Duration;

const STEP: Duration = Duration::from_millis(20);
const ZOOM: Channel<f64> = Channel::scalar("zoom");

fn allocations(work: impl FnOnce()) -> u64 {
    allocation_counter::measure(work).count_total
}

/// The allocations of 1,000 rounds, after 200 in which to settle.
fn once_settled(mut round: impl FnMut()) -> u64 {
    (0..200).for_each(|_| round());
    allocations(|| (0..1000).for_each(|_| round()))
}

/// A kart and its chase camera, with an orbit camera, wheels that spin fast and a cubic ball.
fn race() -> Result<(Simulation, NodeId)> {
    let mut sim = Simulation::new(Rate::hz(50)?);
    let kart = sim.spawn(Node::new("kart").with(Motion::linear([0.0, 0.0, -30.0])))?;
    for _ in 0..20 {
        sim.spawn(Node::unnamed().under(kart).with(Motion::spin([300.0, 0.0, 0.0])))?;
    }
    sim.spawn(Node::unnamed().blend(Blend::Cubic).with(Motion::default().with_acceleration([0.0, -9.8, 0.0])))?;
    sim.spawn(Node::new("orbit").with(Orbit::new(kart)).with(LookAt::new(kart)))?;
    let chase = Node::new("chase").with(Follow::behind(kart, 6.0).spring(2.0)).with(LookAt::new(kart));
    let camera = sim.spawn(chase.with(Shake::new([0.1; 3]).decay(2.0)))?;
    sim.on_step(Priority::COMMANDS, move |step| {
        let (time, jolt) = (step.time(), if step.number() % 50 == 0 { 1.0 } else { 0.0 });
        step.set_channel(camera, ZOOM, time)?;
        step.update(camera, |shake: Shake| shake.add_trauma(jolt))
    });
    sim.keep_origin_near(Some(camera))?;
    sim.poses_mut().set_motion_vectors(true);
    Ok((sim, camera))
}

#[test]
fn a_settled_scene_with_rigs_allocates_nothing() -> Result {
    let (mut sim, camera) = race()?;
    let (orbit, mut poses) = (sim.find("orbit").unwrap(), Vec::new());
    let count = once_settled(|| {
        sim.look(orbit, 0.01, 0.0).unwrap();
        let frame = sim.advance(STEP);
        assert!(frame.steps() == 1 && frame.errors().is_empty() && frame.conflicts().is_empty());
        frame.write_poses(&mut poses);
        black_box((frame.view(camera), frame.matrices(), frame.channel(camera, ZOOM)));
    });
    assert_eq!(count, 0);
    Ok(())
}

#[test]
fn handing_the_buffer_to_a_render_thread_allocates_nothing() -> Result {
    let (mut sim, _) = race()?;
    let mut copy = sim.poses().clone();
    let count = once_settled(|| {
        sim.advance(STEP);
        copy.clone_from(sim.poses());
        black_box(copy.draw_captured(0.5).matrices());
    });
    assert_eq!(count, 0);
    Ok(())
}

/// Spawns and despawns 20 nodes in each step, which is 1,000 a second.
fn churn(node: fn() -> Node) -> Result<u64> {
    let (mut sim, _) = race()?;
    let mut living = VecDeque::new();
    Ok(once_settled(|| {
        let frame = sim.advance_with(STEP, |step| {
            for shell in 0..20 {
                living.push_back(step.spawn(node().launched().with(Motion::linear([1.0, 0.0, 0.0])))?);
                match living.pop_front_if(|_| step.len() > 200) {
                    Some(oldest) if shell % 2 == 0 => step.despawn(oldest)?,
                    Some(oldest) => step.despawn_lingering(oldest)?,
                    None => {}
                }
            }
            Ok(())
        });
        assert!(frame.steps() == 1 && frame.errors().is_empty());
    }))
}

#[test]
fn spawning_and_despawning_unnamed_nodes_steadily_allocates_nothing() {
    assert_eq!(churn(Node::unnamed).unwrap(), 0);
}

#[test]
fn the_counter_sees_the_names_of_named_nodes() {
    assert!(churn(|| Node::new("shell")).unwrap() >= 20_000);
}

#[test]
fn a_crowd_that_is_written_from_slices_and_kept_out_of_walls_allocates_nothing() -> Result {
    let mut sim = Simulation::new(Rate::hz(50)?);
    let mut crowd = NodeList::new((0..20).map(|_| sim.spawn(Node::unnamed())).collect::<Result<Vec<_>>>()?);
    for &walker in crowd.nodes() {
        sim.spawn(Node::unnamed().at([0.0, 0.0, 3.0]).with(Solid::cuboid([1.0; 3])))?;
        sim.spawn(Node::unnamed().with(Follow::behind(walker, 6.0)).with(Avoid::default()))?;
    }
    let mut columns = [[[0.0; 4]; 4]; 60];
    let count = once_settled(|| {
        let frame = sim.advance_with(STEP, |step| {
            step.teleport(crowd.nodes()[0], [1.0; 3])?;
            step.write_slices(&mut crowd, &[[0.5_f32; 3]; 20], &[[0.0, 0.6, 0.0, 0.8]; 20])
        });
        assert!(frame.errors().is_empty() && frame.write_changed_columns(&mut columns).is_ok());
    });
    assert_eq!(count, 0);
    Ok(())
}

#[test]
fn a_full_history_allocates_nothing() -> Result {
    let (mut sim, camera) = race()?;
    sim.history_mut().set_tracks_all(true);
    sim.history_mut().track(camera);
    assert!(allocations(|| (0..10).for_each(|_| sim.step())) >= 10);
    let count = once_settled(|| {
        sim.advance(STEP);
        assert!(sim.history().pose(camera, sim.time() - 0.1).is_some());
    });
    assert_eq!(count, 0);
    Ok(())
}
