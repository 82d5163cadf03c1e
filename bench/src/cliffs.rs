//! Whether ten times as much of anything takes about ten times as long.

use crate::Outcome;
use crate::timing::seconds;
use evenstep::*;
use std::hint::black_box;

/// Builds a scene with a count of something, and gives the seconds that the work on it takes.
type Case = fn(usize) -> Result<f64>;

const CASES: [(&str, Case); 14] = [
    ("spawns with names", |count| timed(|| named(count).map(drop))),
    ("finds", finds),
    ("local spawns", local_spawns),
    ("local nodes in a rollback", locals_in_a_rollback),
    ("overrides", overrides),
    ("spawns, each with an override", spawns_with_overrides),
    ("rigs", |count| frames_of(chased(count)?.0)),
    ("Avoids among as many Solids", avoids),
    ("looks", looks),
    ("teleports among as many rigs", |count| jumps(count, |sim, node| sim.teleport(node, [9.0; 3]))),
    ("warps among as many rigs", |count| jumps(count, |sim, node| sim.warp(node, Transform::at([9.0; 3])))),
    ("corrections among as many rigs", |count| jumps(count, |sim, node| sim.correct(node, [9.0; 3], UNTURNED))),
    ("teleports of fast wheels", wheels),
    ("despawns", |count| jumps(count, |sim, node| sim.despawn(node))),
];

const UNTURNED: [f64; 4] = [0.0, 0.0, 0.0, 1.0];

pub fn measure() -> Outcome<String> {
    const FEW: usize = 500;
    let mut lines = Vec::new();
    for (name, case) in CASES {
        let best = |count| (0..3).try_fold(f64::INFINITY, |best, _| case(count).map(|time| best.min(time)));
        let (few, many) = (best(FEW)?, best(10 * FEW)?);
        lines.push(format!(
            "cliffs, {name}: {} take {:.2} ms, {:.1}× as long as {FEW}",
            10 * FEW,
            1e3 * many,
            many / few
        ));
    }
    lines.push(format!("cliffs, a step after a deep node has been read: {:.2}× as long", after_deep_read()?));
    Ok(lines.join("\n"))
}

fn timed(work: impl FnOnce() -> Result) -> Result<f64> {
    let mut outcome = Ok(());
    let time = seconds(|| outcome = work());
    outcome.map(|()| time)
}

/// A step and a frame.
fn play(sim: &mut Simulation) -> Result {
    sim.step();
    sim.draw_at(0.5).errors().first().cloned().map_or(Ok(()), Err)
}

fn frames_of(mut sim: Simulation) -> Result<f64> {
    play(&mut sim)?;
    timed(|| (0..3).try_for_each(|_| play(&mut sim)))
}

fn empty() -> Simulation {
    Simulation::new(Rate::default())
}

fn place(number: usize) -> [f64; 3] {
    [(number % 70) as f64 * 20.0, 0.0, (number / 70) as f64 * 20.0]
}

fn named(count: usize) -> Result<(Simulation, Vec<NodeId>)> {
    let mut sim = empty();
    let node = |number| Node::new(format!("node {number}")).at(place(number)).with(Motion::linear([1.0, 0.0, 0.0]));
    let nodes = (0..count).map(|number| sim.spawn(node(number))).collect::<Result<_>>()?;
    Ok((sim, nodes))
}

/// Moving nodes, each with a camera.
fn chased(count: usize) -> Result<(Simulation, Vec<NodeId>)> {
    let (mut sim, nodes) = named(count)?;
    for &node in &nodes {
        sim.spawn(Node::unnamed().with(Follow::behind(node, 6.0).spring(2.0)).with(LookAt::new(node)))?;
    }
    Ok((sim, nodes))
}

fn finds(count: usize) -> Result<f64> {
    let (sim, _) = named(count)?;
    Ok(seconds(|| (0..count).for_each(|number| _ = black_box(sim.find(&format!("node {number}"))))))
}

fn local_spawns(count: usize) -> Result<f64> {
    let mut sim = empty();
    sim.reserve_local(count)?;
    timed(|| (0..count).try_for_each(|_| sim.spawn(Node::unnamed().local()).map(drop)))
}

/// The corrected run brings back their parent, and so them.
fn locals_in_a_rollback(count: usize) -> Result<f64> {
    let mut sim = empty();
    sim.reserve_local(count)?;
    let parent = sim.spawn(Node::unnamed())?;
    for _ in 0..count {
        sim.spawn(Node::unnamed().local().under(parent).with(Motion::linear([1.0; 3])))?;
    }
    let snapshot = sim.snapshot();
    timed(|| {
        sim.despawn(parent).and_then(|()| play(&mut sim))?;
        sim.roll_back(&snapshot).and_then(|()| play(&mut sim))
    })
}

const TINT: Channel<f64> = Channel::scalar("tint");

fn overrides(count: usize) -> Result<f64> {
    let (mut sim, nodes) = named(count)?;
    nodes.iter().try_for_each(|&node| sim.set_channel(node, TINT, 1.0))?;
    play(&mut sim)?;
    timed(|| {
        nodes.iter().try_for_each(|&node| sim.poses_mut().set_override(node, Some(Override::new().z(1.0))))?;
        play(&mut sim)
    })
}

fn spawns_with_overrides(count: usize) -> Result<f64> {
    let mut sim = empty();
    timed(|| {
        for number in 0..count {
            let node = sim.spawn(Node::unnamed().at(place(number)))?;
            sim.set_channel(node, TINT, 1.0)?;
            sim.poses_mut().set_override(node, Some(Override::new().z(1.0)))?;
        }
        play(&mut sim)
    })
}

fn avoids(count: usize) -> Result<f64> {
    let (mut sim, nodes) = named(count)?;
    for (number, &node) in nodes.iter().enumerate() {
        let [x, y, z] = place(number);
        sim.spawn(Node::unnamed().at([x, y, z + 4.0]).with(Solid::cuboid([3.0, 3.0, 0.5])))?;
        sim.spawn(Node::unnamed().with(Follow::behind(node, 6.0)).with(Avoid::default()))?;
    }
    frames_of(sim)
}

fn looks(count: usize) -> Result<f64> {
    let (mut sim, nodes) = named(count)?;
    let cameras =
        nodes.iter().map(|&node| sim.spawn(Node::unnamed().with(Orbit::new(node)))).collect::<Result<Vec<_>>>()?;
    play(&mut sim)?;
    timed(|| {
        cameras.iter().try_for_each(|&camera| sim.look(camera, 0.1, 0.0))?;
        sim.draw();
        play(&mut sim)
    })
}

fn jumps(count: usize, jump: fn(&mut Simulation, NodeId) -> Result) -> Result<f64> {
    let (mut sim, nodes) = chased(count)?;
    play(&mut sim)?;
    timed(|| nodes.iter().try_for_each(|&node| jump(&mut sim, node)).and_then(|()| play(&mut sim)))
}

/// Each has told the picture of its spin in the step in which it is teleported.
fn wheels(count: usize) -> Result<f64> {
    let mut sim = empty();
    let wheel = || Node::unnamed().with(Motion::spin([300.0, 0.0, 0.0]));
    let nodes = (0..count).map(|_| sim.spawn(wheel())).collect::<Result<Vec<_>>>()?;
    play(&mut sim)?;
    Ok(seconds(|| sim.step_with(|step| nodes.iter().try_for_each(|&node| step.teleport(node, [9.0; 3])))))
}

fn after_deep_read() -> Result<f64> {
    let mut sim = empty();
    let mut nodes = vec![sim.spawn(Node::unnamed())?];
    for number in 1..10_000 {
        let node = if number < 40 { Node::unnamed().under(nodes[number - 1]) } else { Node::unnamed() };
        nodes.push(sim.spawn(node)?);
    }
    let mut best = [f64::INFINITY; 2];
    for round in 0..400 {
        let has_read = round >= 200;
        black_box(has_read.then(|| sim.world_transform(nodes[39])));
        let poses = nodes.iter().map(|&node| (node, [0.1; 3], UNTURNED));
        let time = seconds(|| sim.step_with(|step| step.write_all(poses)));
        best[usize::from(has_read)] = best[usize::from(has_read)].min(time);
    }
    Ok(best[1] / best[0])
}
