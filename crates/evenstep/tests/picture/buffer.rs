//! A pose buffer that is wired by hand.

use crate::support::*;
use evenstep::*;
use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, PI};

struct Wired {
    scene: Scene,
    scheduler: Scheduler,
    poses: PoseBuffer,
    node: NodeId,
}

impl Wired {
    fn new() -> Self {
        let mut scene = Scene::new();
        let node = scene.spawn(Node::unnamed().at([1.0, 0.0, 0.0])).unwrap();
        Self { poses: PoseBuffer::new(&mut scene), scheduler: Scheduler::new(Rate::default(), 0), scene, node }
    }

    /// With the node's two poses at these x.
    fn between(previous: f64, current: f64) -> Self {
        let mut wired = Self::new();
        wired.step_to(previous);
        wired.step_to(current);
        wired
    }

    fn step(&mut self, pose: Transform) {
        let stepped = self.scheduler.step_with(&mut self.scene, &(), |step| step.set_transform(self.node, pose));
        SnapshotSystem::new().capture(stepped, &mut self.poses).unwrap();
    }

    fn step_to(&mut self, x: f64) {
        self.step(Transform::at([x, 0.0, 0.0]));
    }

    fn x(&mut self, alpha: f64) -> f64 {
        drawn(&self.poses.draw(&self.scene, alpha).unwrap(), self.node)[0]
    }
}

#[test]
fn a_node_can_be_drawn_before_any_step() {
    assert_eq!([0.0, 0.5, 1.0].map(|alpha| Wired::new().x(alpha)), [1.0; 3]);
}

#[test]
fn a_first_capture_sets_both_poses_and_later_ones_move_current_to_previous() {
    let mut wired = Wired::new();
    for (x, expected) in [(4.0, [4.0, 4.0]), (8.0, [4.0, 5.0]), (16.0, [8.0, 10.0]), (16.0, [16.0, 16.0])] {
        wired.step_to(x);
        assert_eq!([wired.x(0.0), wired.x(0.25)], expected);
    }
}

#[test]
fn alpha_is_clamped_and_counts_as_0_if_it_is_not_finite() {
    let mut wired = Wired::between(2.0, 4.0);
    for (alpha, x) in [(-1.0, 2.0), (7.0, 4.0), (f64::NAN, 2.0), (f64::INFINITY, 2.0), (f64::NEG_INFINITY, 2.0)] {
        assert_eq!(wired.x(alpha), x, "{alpha}");
        assert_eq!(wired.poses.local_pose(wired.node, alpha).unwrap().position()[0], x);
    }
}

#[test]
fn tracking_a_tracked_node_changes_nothing() {
    let mut wired = Wired::between(2.0, 4.0);
    wired.poses.track(&mut wired.scene, wired.node).unwrap();
    assert_eq!(wired.x(0.5), 3.0);
    wired.scene.set_blend(wired.node, Blend::None).unwrap();
    wired.scene.correct(wired.node, [9.0, 0.0, 0.0], UNTURNED).unwrap();
    wired.poses.track(&mut wired.scene, wired.node).unwrap();
    assert_eq!(wired.x(0.5), 4.0);
}

#[test]
fn an_untracked_node_has_no_pose_and_is_drawn_live() {
    let mut wired = Wired::between(2.0, 4.0);
    assert!(wired.poses.untrack(&mut wired.scene, wired.node));
    assert!(!wired.poses.untrack(&mut wired.scene, wired.node));
    assert_eq!((wired.poses.local_pose(wired.node, 0.5), wired.x(0.5)), (None, 4.0));
    wired.scene.set_position(wired.node, [5.0, 0.0, 0.0]).unwrap();
    assert_eq!(wired.x(0.5), 5.0);
    wired.step_to(6.0);
    assert_eq!(wired.x(0.5), 6.0);
}

#[test]
fn untracking_and_then_tracking_resets_the_poses() {
    let mut wired = Wired::between(2.0, 4.0);
    wired.poses.untrack(&mut wired.scene, wired.node);
    wired.poses.track(&mut wired.scene, wired.node).unwrap();
    assert_eq!(wired.x(0.0), 4.0);
    wired.step_to(6.0);
    assert_eq!(wired.x(0.0), 6.0);
    wired.step_to(8.0);
    assert_eq!(wired.x(0.5), 7.0);
}

#[test]
fn clear_untracks_every_node() {
    let mut wired = Wired::between(2.0, 4.0);
    let other = wired.scene.spawn(Node::unnamed()).unwrap();
    wired.poses.clear(&mut wired.scene).unwrap();
    assert!(![wired.node, other].iter().any(|&node| wired.poses.is_tracked(&wired.scene, node)));
    assert_eq!(wired.x(0.0), 4.0);
}

#[test]
fn a_despawned_node_is_untracked_and_its_slot_is_reused_with_no_past() {
    let mut wired = Wired::between(2.0, 4.0);
    let old = wired.node;
    wired.scene.despawn(old).unwrap();
    wired.node = wired.scene.spawn(Node::unnamed().at([9.0, 0.0, 0.0])).unwrap();
    assert_eq!((wired.node.index(), wired.x(0.0)), (old.index(), 9.0));
    assert!(!wired.poses.untrack(&mut wired.scene, old));
    assert!(matches!(wired.poses.track(&mut wired.scene, old), Err(Error::StaleNode(_))));
    assert_eq!(wired.poses.local_pose(old, 0.0), None);
    assert!(wired.poses.is_tracked(&wired.scene, wired.node));
}

#[test]
fn scale_is_lerped_and_rotation_takes_the_shortest_arc() {
    let mut wired = Wired::new();
    wired.step(Transform::IDENTITY.with_rotation(about_z(PI - 0.3)));
    wired.step(Transform::IDENTITY.with_rotation(about_z(0.1 - PI)).with_scale([5.0, 1.0, 0.0]));
    let frame = wired.poses.draw(&wired.scene, 0.25).unwrap();
    drawn(&frame, wired.node);
    let pose = frame.pose(wired.node).unwrap();
    assert_near(pose.scale(), [2.0, 1.0, 0.75]);
    assert_near(pose.direction([1.0, 0.0, 0.0]), [-libm::cos(0.2), libm::sin(0.2), 0.0]);
}

#[test]
fn a_child_of_a_turning_parent_moves_on_the_arc() {
    let mut wired = Wired::new();
    let child = wired.scene.spawn(Node::unnamed().under(wired.node).at([1.0, 0.0, 0.0])).unwrap();
    wired.step(Transform::IDENTITY);
    wired.step(Transform::IDENTITY.with_rotation(about_z(FRAC_PI_2)));
    let frame = wired.poses.draw(&wired.scene, 0.5).unwrap();
    assert_at(&frame, child, [FRAC_1_SQRT_2, FRAC_1_SQRT_2, 0.0]);
    let [previous, current] = frame.step_poses(child).unwrap();
    assert_near(previous.position(), [1.0, 0.0, 0.0]);
    assert_near(current.position(), [0.0, 1.0, 0.0]);
}

#[test]
fn with_interpolation_off_a_node_is_drawn_at_its_current_pose() {
    let mut wired = Wired::between(2.0, 4.0);
    wired.poses.set_interpolation(false);
    assert_eq!(wired.x(0.5), 4.0);
    wired.poses.set_interpolation(true);
    assert_eq!(wired.x(0.5), 3.0);
}

#[test]
fn a_buffer_refuses_another_scene_and_one_that_has_a_newer_buffer() {
    let (mut wired, other) = (Wired::new(), Wired::new());
    assert!(matches!(wired.poses.draw(&other.scene, 0.0), Err(Error::WrongScene(_))));
    PoseBuffer::new(&mut wired.scene);
    assert!(matches!(wired.poses.draw(&wired.scene, 0.0), Err(Error::WrongScene(_))));
}

#[test]
fn a_clone_is_drawn_on_another_thread_while_the_scene_steps_on() {
    let mut wired = Wired::between(2.0, 4.0);
    let (mut copy, node) = (wired.poses.clone(), wired.node);
    wired.step_to(100.0);
    let thread = std::thread::spawn(move || drawn(&copy.draw_captured(0.5), node));
    assert_eq!((thread.join().unwrap()[0], wired.x(0.5)), (3.0, 52.0));
}

#[test]
fn the_buffer_that_is_handed_out_has_what_was_done_since_it_last_was() {
    const TINT: Channel<f64> = Channel::scalar("tint");
    let mut sim = simulation();
    let nodes: Vec<_> = (0..40).map(|_| sim.spawn(Node::unnamed()).unwrap()).collect();
    sim.set_channel(nodes[0], TINT, 1.0).and(sim.set_tracked(nodes[39], false)).unwrap();
    sim.step();
    sim.poses_mut();

    sim.set_channel(nodes[20], TINT, 2.0).unwrap();
    sim.clear_channel(nodes[0], TINT);
    sim.set_position(nodes[39], [3.0, 0.0, 0.0]).unwrap();
    let frame = sim.poses_mut().draw_captured(0.5);
    assert_eq!([0, 20].map(|place| frame.channel(nodes[place], TINT)), [None, Some(2.0)]);
    assert_at(&frame, nodes[39], [3.0, 0.0, 0.0]);
}
