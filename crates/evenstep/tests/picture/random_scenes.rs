//! Random scenes under random commands, drawn at random times.

use crate::support::gap;
use evenstep::*;
use glam::{DQuat, DVec3};
use std::time::Duration;

const STEPS: u64 = 30;
const TINT: Channel<f64> = Channel::scalar("tint");

/// SplitMix64.
struct Dice(u64);

impl Dice {
    fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % count as u64) as usize
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    fn within(&mut self, reach: f64) -> f64 {
        (self.below(2_000_001) as f64 / 1e6 - 1.0) * reach
    }

    fn vector(&mut self, reach: f64) -> [f64; 3] {
        [(); 3].map(|()| self.within(reach))
    }

    fn rotation(&mut self) -> [f64; 4] {
        DQuat::from_scaled_axis(self.vector(2.0).into()).to_array()
    }

    fn position(&mut self) -> [f64; 3] {
        let reach = if self.one_in(60) { 1e5 } else { 5.0 };
        self.vector(reach)
    }

    fn scale(&mut self) -> [f64; 3] {
        let size = [1.0, 1.0, 1.0, 1.0, 1.0, 0.5, 2.0, 8.0][self.below(8)];
        [(); 3].map(|()| size * (1.0 + self.within(0.2)) * if self.one_in(8) { -1.0 } else { 1.0 })
    }

    fn node(&mut self, scene: &Scene) -> Option<NodeId> {
        scene.nodes().nth(self.below(scene.len().max(1)))
    }

    fn blend(&mut self) -> Blend {
        [Blend::Linear, Blend::None, Blend::Cubic][self.below(3)]
    }
}

/// `liveliness` is out of 8. With little of it, whole blocks are still.
fn spawn(scene: &mut Scene, dice: &mut Dice, liveliness: usize) -> Result {
    let mut node = Node::unnamed().at(dice.position()).rotated(dice.rotation());
    let parent = if dice.one_in(2) { scene.nodes().last() } else { dice.node(scene) };
    if let Some(parent) = parent.filter(|_| !dice.one_in(3)) {
        node = node.under(parent);
    }
    if dice.one_in(5) {
        node = node.scaled(dice.scale());
    }
    if dice.one_in(5) {
        node = node.launched();
    }
    if dice.below(8) >= liveliness || dice.one_in(2) {
        return scene.spawn(node).map(drop);
    }
    match dice.node(scene).filter(|_| dice.one_in(6)) {
        Some(target) => {
            let shake = Shake::new([0.3; 3]).rotation_amplitude([0.1; 3]).with_trauma(1.0);
            scene.spawn(node.with(Follow::new(target).spring(2.0)).with(shake)).map(drop)
        }
        None => {
            let spin = if dice.one_in(4) { 300.0 } else { 5.0 };
            let motion = Motion::linear(dice.vector(10.0)).with_angular_velocity(dice.vector(spin));
            scene.spawn(node.with(motion)).map(drop)
        }
    }
}

/// Some are refused, as for a cycle or by authority, which is part of the trial.
fn command(scene: &mut Scene, dice: &mut Dice, liveliness: usize) -> Result {
    let (Some(node), Some(other)) = (dice.node(scene), dice.node(scene)) else { return spawn(scene, dice, liveliness) };
    let by = Transform::at(dice.position()).with_rotation(dice.rotation());
    match dice.below(20) {
        0..=4 => spawn(scene, dice, liveliness),
        5 => scene.despawn(node),
        6 => scene.despawn_lingering(node),
        7..=9 => scene.reparent(node, Some(other)),
        10 => scene.reparent(node, None),
        11 => scene.teleport_and_turn(node, by.position(), by.rotation()),
        12 if dice.one_in(6) => scene.warp_all(by),
        12 => scene.warp_many(&[node, other], by),
        13 => scene.correct(node, dice.vector(5.0), by.rotation()),
        14 => scene.set_scale(node, dice.scale()),
        15 => scene.set_enabled(node, dice.one_in(2)),
        16 => scene.set_rotation(node, by.rotation()),
        _ => scene.set_position(node, by.position()),
    }
}

fn commands(scene: &mut Scene, dice: &mut Dice, liveliness: usize) {
    for _ in 0..dice.below(2 + liveliness) {
        _ = command(scene, dice, liveliness);
    }
}

fn populate(scene: &mut Scene, dice: &mut Dice) -> usize {
    let liveliness = [0, 1, 1, 6][dice.below(4)];
    (0..40 + dice.below(60)).for_each(|_| spawn(scene, dice, liveliness).unwrap());
    liveliness
}

/// Changes something that is not state.
fn restyle(poses: &mut PoseBuffer, node: NodeId, dice: &mut Dice) {
    let over = Override::new().offset(dice.vector(1.0)).turn(dice.vector(1.0)).z(dice.within(1.0));
    match dice.below(12) {
        0 => poses.set_override(node, Some(over)).unwrap(),
        1 => poses.set_override(node, None).unwrap(),
        2 => poses.set_origin(dice.position()).unwrap(),
        3 => poses.set_interpolation(!dice.one_in(3)),
        4 => poses.set_shake_scale(dice.within(1.0).abs()).unwrap(),
        5 => poses.set_motion_vectors(!dice.one_in(4)),
        _ => {}
    }
}

/// Compares the batch path with the plain one, and gives the first difference.
fn mismatch(batch: &Frame<'_>, plain: &Frame<'_>) -> Option<String> {
    let (mut poses, mut empty) = (Vec::new(), vec![true; batch.matrices().len()]);
    batch.write_poses(&mut poses);
    for node in plain.nodes() {
        empty[node.index()] = false;
        let (pose, written) = (plain.pose(node)?, poses[node.index()]);
        let (expected, found) = (pose.matrix(plain.origin()), batch.matrices()[node.index()]);
        let size = gap(&expected, &Matrix::default()).max(10.0);
        let turned = DQuat::from_array(pose.rotation()).dot(DQuat::from_array(written.rotation())).abs();
        // A root's travel in one step is an `f32` too.
        let [from, to] = plain.step_poses(node)?.map(|pose| DVec3::from(pose.position()));
        let agree = gap(&found, &expected) < 1e-4 * size + 1e-6 * from.distance(to)
            && DVec3::from(pose.position()).abs_diff_eq(written.position().into(), 1e-8 * size)
            && DVec3::from(pose.scale()).abs_diff_eq(written.scale().into(), 1e-9 * size)
            && gap(&written.matrix(plain.origin()), &expected) < 1e-6 * size
            && (turned - 1.0).abs() < 1e-10;
        if !agree {
            return Some(format!("{node}: {found:?} and {written:?} are not {expected:?} and {pose:?}"));
        }
    }
    let stray = (0..empty.len()).find(|&index| empty[index] && batch.matrices()[index] != Matrix::default());
    stray.map(|index| format!("the empty index {index} holds {:?}", batch.matrices()[index]))
}

/// How a run is watched: the seed of its frame times and draw-only changes, and the instruction set.
type Viewer = (u64, SimdLevel);

/// The hash after every step.
fn play(seed: u64, viewer: Option<Viewer>, nudge: bool) -> Vec<StateHash> {
    let (mut sim, mut dice) = (Simulation::new(Rate::hz(50).unwrap()), Dice(seed));
    let liveliness = populate(&mut sim, &mut dice);
    for (priority, salt) in [(Priority::COMMANDS, 0), (Priority::SENSORS, 1 << 31)] {
        sim.on_step(priority, move |step| {
            let mut dice = Dice(seed << 32 | salt | step.number());
            commands(step, &mut dice, liveliness / if salt == 0 { 1 } else { 2 });
            Ok(())
        });
    }
    let mut viewer = viewer.map(|(seed, level)| {
        sim.poses_mut().set_simd_level(level);
        (Dice(seed), level)
    });
    let (mut hashes, mut kept) = (Vec::new(), sim.snapshot());
    for step in 0..STEPS {
        match dice.below(30) {
            0 => kept = sim.snapshot(),
            1 => sim.restore(&kept).unwrap(),
            _ => {}
        }
        commands(&mut sim, &mut dice, liveliness);
        while let Some((dice, level)) = viewer.as_mut().filter(|_| !sim.take_due_step()) {
            if let Some(node) = dice.node(&sim) {
                match dice.below(16) {
                    0 => sim.set_blend(node, dice.blend()).unwrap(),
                    1 => sim.set_tracked(node, dice.one_in(2)).unwrap(),
                    2 => sim.set_channel(node, TINT, dice.within(1.0)).unwrap(),
                    _ => restyle(sim.poses_mut(), node, dice),
                }
            }
            let frame = sim.draw();
            assert_eq!(mismatch(&frame, &frame), None, "seed {seed}, step {step}, {}", level.name());
            let longest = if dice.one_in(8) { 70_000 } else { 16_000 };
            sim.begin_frame(Duration::from_micros(dice.below(longest) as u64));
        }
        sim.step_with(|step| {
            commands(step, &mut dice, liveliness / 2);
            Ok(())
        });
        if let Some(node) = sim.nodes().last().filter(|_| nudge && step == STEPS - 1) {
            sim.nudge(node).unwrap();
        }
        hashes.push(sim.hash().unwrap());
    }
    hashes
}

#[test]
fn frames_never_change_the_hash_and_every_batch_path_matches_the_plain_one() {
    for seed in 0..12 {
        let unwatched = play(seed, None, false);
        for (level, number) in SimdLevel::available().into_iter().zip(0..) {
            assert_eq!(play(seed, Some((seed * 8 + number, level)), false), unwatched, "seed {seed}");
        }
    }
}

#[test]
fn the_comparison_of_hashes_catches_one_bit() {
    assert_ne!(play(1, None, true), play(1, None, false));
}

#[test]
fn the_comparison_of_paths_catches_another_alpha() {
    let mut sim = crate::support::simulation();
    sim.spawn(crate::support::runner()).unwrap();
    sim.step();
    let (mut early, mut late) = (sim.poses().clone(), sim.poses().clone());
    assert!(mismatch(&early.draw_captured(0.5), &late.draw_captured(0.51)).is_some());
}

fn play_timelines(seed: u64, (viewer, level): Viewer) -> StateHash {
    let (mut scene, mut dice, mut viewer) = (Scene::new(), Dice(seed), Dice(viewer));
    let rates = [50, 20, 30].map(|hz| Rate::hz(hz).unwrap());
    let mut schedulers = rates.map(|rate| Scheduler::new(rate, 0));
    let kinematics = KinematicSystem::new(&mut scene);
    schedulers[seed as usize % 3].add_system(&mut scene, kinematics).unwrap();
    let liveliness = populate(&mut scene, &mut dice);
    scene.nodes().collect::<Vec<_>>().into_iter().for_each(|node| kinematics.track(&mut scene, node).unwrap());
    let mut poses = PoseBuffer::new(&mut scene);
    poses.set_simd_level(level);
    let (mut copy, mut systems) = (poses.clone(), [(); 3].map(|()| Some(SnapshotSystem::new())));
    (systems[1], systems[2]) = (None, None);
    let mut clocks = ClockGroup::new(Clock::new(rates[0]), [rates[1], rates[2]]);
    for step in 0..2 * STEPS {
        commands(&mut scene, &mut dice, liveliness / 2);
        let due = loop {
            if let Some(due) = clocks.next_due() {
                break due;
            }
            let member = 1 + viewer.below(2);
            if let Some(node) = viewer.node(&scene) {
                poses.sync(&scene).unwrap();
                restyle(&mut poses, node, &mut viewer);
                if systems[member].is_none() || viewer.one_in(8) {
                    systems[member].take().into_iter().for_each(|system| system.dispose(&mut poses));
                    let roots = std::iter::successors(Some(node), |&node| scene.parent(node));
                    let root = roots.take(1 + viewer.below(4)).last().unwrap();
                    systems[member] = SnapshotSystem::for_subtree(&mut poses, &scene, root).ok();
                }
            }
            for (member, system) in systems.iter().enumerate() {
                system.iter().for_each(|system| system.set_alpha(&mut poses, clocks.alpha(member).unwrap()).unwrap());
            }
            let alpha = clocks.alpha(0).unwrap();
            copy.clone_from(&poses);
            for frame in [poses.draw(&scene, alpha).unwrap(), copy.draw_captured(alpha)] {
                assert_eq!(mismatch(&frame, &frame), None, "seed {seed}, step {step}, {}", level.name());
            }
            clocks.advance(Duration::from_micros(viewer.below(30_000) as u64));
        };
        let stepped = schedulers[due].step_with(&mut scene, &(), |step| {
            commands(step, &mut dice, liveliness / 2);
            Ok(())
        });
        systems[due].iter().zip([stepped]).for_each(|(system, stepped)| system.capture(stepped, &mut poses).unwrap());
    }
    scene.hash().unwrap()
}

#[test]
fn subtree_timelines_never_change_the_hash_and_every_batch_path_matches_the_plain_one() {
    for seed in 100..108 {
        let hashes: Vec<_> = SimdLevel::available()
            .into_iter()
            .zip(0..)
            .map(|(level, n)| play_timelines(seed, (seed + n, level)))
            .collect();
        assert_eq!(hashes, vec![play_timelines(seed, (0, SimdLevel::available()[0])); hashes.len()], "seed {seed}");
    }
}

/// With nothing moving, a frame has nothing to blend, so it must show the scene's own world transforms.
#[test]
fn where_nodes_only_jump_every_frame_shows_them_where_they_are() {
    fn jumps(scene: &mut Scene, dice: &mut Dice) {
        for _ in 0..dice.below(8) {
            let (node, other) = (dice.node(scene).unwrap(), dice.node(scene).unwrap());
            let by = Transform::at(dice.vector(5.0)).with_rotation(dice.rotation());
            let new = Node::unnamed().transform(by);
            _ = match dice.below(12) {
                0 => scene.spawn(new.under(node)).map(drop),
                1 => scene.spawn(new.untracked()).map(drop),
                2 => scene.spawn(new.launched()).map(drop),
                3 if scene.len() > 8 && scene.children(node).next().is_none() => scene.despawn(node),
                4 => scene.teleport_and_turn(node, by.position(), by.rotation()),
                5 => scene.warp(node, by),
                6 => scene.warp_all(by),
                7 => scene.reparent(node, None),
                _ => scene.reparent(node, Some(other)),
            };
        }
    }
    for seed in 0..200 {
        let (mut sim, mut dice) = (crate::support::simulation(), Dice(seed));
        (0..4 + 30 * (seed % 3)).for_each(|_| _ = sim.spawn(Node::unnamed()));
        sim.on_step(Priority::COMMANDS, move |step| {
            let mut dice = Dice(seed << 32 | step.number());
            jumps(step, &mut dice);
            Ok(())
        });
        let mut kept = sim.snapshot();
        for _ in 0..12 {
            match dice.below(5) {
                0 => sim.snapshot_into(&mut kept),
                1 => sim.restore(&kept).unwrap(),
                _ => {}
            }
            jumps(&mut sim, &mut dice);
            sim.advance_with(Duration::from_millis(dice.below(150) as u64), |step| {
                jumps(step, &mut dice);
                Ok(())
            });
            let places: Vec<_> =
                sim.nodes().map(|node| (node, sim.world_transform(node).unwrap().position())).collect();
            let frame = sim.draw();
            assert_eq!((frame.nodes().count(), mismatch(&frame, &frame)), (places.len(), None), "seed {seed}");
            for (node, place) in places {
                let off = crate::support::distance(crate::support::drawn(&frame, node), place);
                assert!(off < 1e-9, "seed {seed}: {node} is {off} m off");
            }
        }
    }
}
