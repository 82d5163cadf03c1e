//! Subtrees that are captured at rates of their own.

use crate::support::*;
use evenstep::*;
use std::time::Duration;

/// A ship at 50 Hz that moves along X, and on it a crane at 20 Hz that moves along Y, both at 1 m/s.
struct Harbour {
    scene: Scene,
    poses: PoseBuffer,
    schedulers: [Scheduler; 2],
    systems: Vec<SnapshotSystem>,
    nodes: [NodeId; 3],
}

impl Harbour {
    fn new() -> Self {
        let mut scene = Scene::new();
        let mut poses = PoseBuffer::new(&mut scene);
        let ship = scene.spawn(Node::new("ship").launched()).unwrap();
        let crane = scene.spawn(Node::new("crane").under(ship).launched()).unwrap();
        let log = scene.spawn(Node::new("log").under(crane)).unwrap();
        let mut schedulers = [50, 20].map(|hz| Scheduler::new(Rate::hz(hz).unwrap(), 0));
        for (axis, (scheduler, node)) in schedulers.iter_mut().zip([ship, crane]).enumerate() {
            scheduler.on_step(Priority::COMMANDS, move |step| {
                let (time, [entry, ..]) = (step.time(), step.transform(log).unwrap().position());
                // What the log holds depends on the order of all the steps.
                step.set_position(log, [libm::sin(3.0 * entry + time), 0.0, 0.0])?;
                step.set_position(node, [0, 1, 2].map(|at| if at == axis { time } else { 0.0 }))
            });
        }
        let systems = [ship, crane].map(|root| SnapshotSystem::for_subtree(&mut poses, &scene, root).unwrap()).into();
        Self { scene, poses, schedulers, systems, nodes: [ship, crane, log] }
    }

    fn step(&mut self, member: usize) {
        self.systems[member].capture(self.schedulers[member].step(&mut self.scene, &()), &mut self.poses).unwrap();
    }

    fn ends(&self, node: usize) -> [[f64; 3]; 2] {
        [0.0, 1.0].map(|alpha| self.poses.local_pose(self.nodes[node], alpha).unwrap().position())
    }
}

#[test]
fn nested_subtrees_at_50_and_20_hz_draw_smoothly_and_give_one_hash_at_every_frame_rate() {
    let hashes = [7, 30, 50, 144, 240].map(|fps: u64| {
        let mut harbour = Harbour::new();
        let mut clocks = ClockGroup::new(Clock::new(Rate::hz(50).unwrap()), [Rate::hz(20).unwrap()]);
        let time = |frame: u64| Duration::from_nanos(frame * 1_000_000_000 / fps);
        for frame in 1..=2 * fps {
            clocks.advance(time(frame) - time(frame - 1));
            while let Some(member) = clocks.next_due() {
                harbour.step(member);
            }
            for (member, system) in harbour.systems.iter().enumerate() {
                system.set_alpha(&mut harbour.poses, clocks.alpha(member).unwrap()).unwrap();
            }
            let [x, y] = [0.02, 0.05].map(|dt| (time(frame).as_secs_f64() - dt).max(0.0));
            assert_at(&harbour.poses.draw(&harbour.scene, 0.0).unwrap(), harbour.nodes[1], [x, y, 0.0]);
        }
        harbour.scene.hash().unwrap()
    });
    assert_eq!(hashes, [hashes[0]; 5]);

    let mut out_of_order = Harbour::new();
    (0..140).for_each(|step| out_of_order.step(usize::from(step >= 100)));
    assert_ne!(out_of_order.scene.hash().unwrap(), hashes[0]);
}

#[test]
fn a_subtree_capture_includes_its_root_and_leaves_other_nodes_alone() {
    let mut harbour = Harbour::new();
    for member in [0, 1, 1] {
        harbour.step(member);
    }
    assert_eq!(harbour.ends(0), [[0.0; 3], [0.02, 0.0, 0.0]]);
    let (crane, log) = (harbour.ends(1), harbour.ends(2));
    assert_eq!(crane, [[0.0, 0.05, 0.0], [0.0, 0.1, 0.0]]);
    harbour.step(0);
    assert_eq!((harbour.ends(1), harbour.ends(2)), (crane, log));
}

#[test]
fn a_disposed_systems_subtree_goes_back_to_the_system_above() {
    let mut harbour = Harbour::new();
    harbour.step(1);
    harbour.systems.remove(1).dispose(&mut harbour.poses);
    harbour.step(0);
    assert_eq!(harbour.ends(1), [[0.0, 0.05, 0.0]; 2]);
}

#[test]
fn a_subtree_has_one_system_which_works_only_with_its_own_buffer() {
    let (mut harbour, mut other) = (Harbour::new(), Harbour::new());
    assert!(SnapshotSystem::for_subtree(&mut harbour.poses, &harbour.scene, harbour.nodes[0]).is_err());
    assert!(matches!(harbour.systems[0].set_alpha(&mut other.poses, 0.5), Err(Error::WrongScene(_))));
}
