//! The constraint system, wired by hand.

use crate::support::*;

struct Bench {
    scene: Scene,
    scheduler: Scheduler,
    system: ConstraintSystem,
    id: SystemId,
}

impl Bench {
    fn at(priority: Option<Priority>) -> Self {
        let (mut scene, mut scheduler) = (Scene::new(), Scheduler::new(Rate::hz(50).unwrap(), 0));
        let system = ConstraintSystem::new(&mut scene);
        let system = priority.map_or(system, |priority| system.with_priority(priority));
        let id = scheduler.add_system(&mut scene, system).unwrap();
        Self { scene, scheduler, system, id }
    }

    fn new() -> Self {
        Self::at(None)
    }

    fn tracked(&mut self, node: Node<impl Components>) -> NodeId {
        let node = self.scene.spawn(node).unwrap();
        self.system.track(&mut self.scene, node).unwrap();
        node
    }

    fn step(&mut self) {
        assert_eq!(self.scheduler.step(&mut self.scene, &()).errors(), []);
    }

    fn x(&self, node: NodeId) -> f64 {
        position(&self.scene, node).x
    }
}

fn follower() -> Node<impl Components> {
    Node::new("camera").with(Follow::new([5.0, 0.0, 0.0]))
}

/// Moves its node 1 m in each turn, and changes the set.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
struct Meddler {
    untrack: Vec<NodeId>,
    track: Vec<NodeId>,
}

impl Stage for Meddler {
    const NAME: &'static str = "meddler";
    const PHASES: &'static [Phase] = &[Phase::Place];

    fn apply(&mut self, rig: &mut Rig<'_>) {
        rig.set_position([rig.position()[0] + 1.0, 0.0, 0.0]);
        self.untrack.iter().for_each(|&node| _ = rig.untrack(node).unwrap());
        self.track.iter().for_each(|&node| rig.track(node).unwrap());
    }
}

#[test]
fn tracking_again_keeps_the_first_position() {
    let mut bench = Bench::new();
    let [a, b] = [(); 2].map(|()| bench.tracked(Node::unnamed()));
    bench.system.track(&mut bench.scene, a).unwrap();
    assert_eq!(bench.system.nodes(&bench.scene).collect::<Vec<_>>(), [a, b]);
    assert_eq!(bench.system.len(&bench.scene), 2);
}

#[test]
fn untrack_says_whether_the_node_was_tracked_and_stops_its_rig() {
    let mut bench = Bench::new();
    let node = bench.tracked(follower());
    assert!(bench.system.has(&bench.scene, node));
    assert_eq!([(); 2].map(|()| bench.system.untrack(&mut bench.scene, node)), [Ok(true), Ok(false)]);
    bench.step();
    assert_eq!((bench.system.has(&bench.scene, node), bench.x(node)), (false, 0.0));
}

#[test]
fn clear_leaves_the_system_registered() {
    let mut bench = Bench::new();
    let old = bench.tracked(follower());
    bench.system.clear(&mut bench.scene).unwrap();
    assert!(bench.system.is_empty(&bench.scene));
    let new = bench.tracked(follower());
    bench.step();
    assert_eq!([bench.x(old), bench.x(new)], [0.0, 5.0]);
}

#[test]
fn disposal_untracks_all_and_is_final() {
    let mut bench = Bench::new();
    let node = bench.tracked(follower());
    let Bench { mut scene, mut scheduler, system, id } = bench;
    assert!(!system.is_disposed(&scene));
    scheduler.remove_system(&mut scene, id).unwrap();
    assert!(system.is_disposed(&scene) && system.is_empty(&scene));
    assert_eq!(system.track(&mut scene, node), Err(Error::Disposed));
    assert_eq!(system.untrack(&mut scene, node), Err(Error::Disposed));
    assert_eq!(system.clear(&mut scene), Err(Error::Disposed));
    assert_eq!(scheduler.add_system(&mut scene, system), Err(Error::Disposed));
}

#[test]
fn a_despawned_node_is_untracked_and_cannot_be_tracked() {
    let mut bench = Bench::new();
    let node = bench.tracked(follower());
    bench.scene.despawn(node).unwrap();
    assert!(bench.system.is_empty(&bench.scene));
    assert_eq!(bench.system.track(&mut bench.scene, node), Err(Error::StaleNode(node)));
}

#[test]
fn a_rig_attached_or_replaced_later_needs_no_new_tracking() {
    let mut bench = Bench::new();
    let node = bench.tracked(Node::unnamed());
    bench.step();
    for x in [2.0, 7.0] {
        bench.scene.attach(node, Follow::new([x, 0.0, 0.0])).unwrap();
        bench.step();
        assert_eq!(bench.x(node), x);
    }
}

#[test]
fn nodes_run_in_the_order_of_tracking() {
    for (leader_first, wanted) in [(true, 5.0), (false, 0.0)] {
        let mut bench = Bench::new();
        let leader = bench.scene.spawn(follower()).unwrap();
        let second = bench.scene.spawn(Node::unnamed().with(Follow::new(leader))).unwrap();
        for node in if leader_first { [leader, second] } else { [second, leader] } {
            bench.system.track(&mut bench.scene, node).unwrap();
        }
        bench.step();
        assert_eq!(bench.x(second), wanted);
    }
}

#[test]
fn the_pass_runs_at_its_priority() {
    for (priority, wanted) in [(None, 1.0), (Some(Priority::INPUT), 0.0)] {
        let mut bench = Bench::at(priority);
        let target = bench.scene.spawn(Node::unnamed()).unwrap();
        let camera = bench.tracked(Node::unnamed().with(Follow::new(target)));
        bench.scheduler.on_step(Priority::PHYSICS, move |step| step.set_position(target, [1.0, 0.0, 0.0]));
        bench.step();
        assert_eq!(bench.x(camera), wanted);
    }
    assert_eq!(System::<()>::priority(&Bench::new().system), Priority::CONSTRAINTS);
}

#[test]
fn a_node_added_in_the_pass_runs_in_it_and_one_removed_before_its_turn_does_not() {
    let mut bench = Bench::new();
    let [first, removed] = [(); 2].map(|()| bench.tracked(Node::unnamed().with(Meddler::default())));
    let added = bench.scene.spawn(Node::unnamed().with(Meddler::default())).unwrap();
    bench.scene.attach(first, Meddler { untrack: vec![removed], track: vec![added] }).unwrap();
    bench.step();
    assert_eq!([first, removed, added].map(|node| bench.x(node)), [1.0, 0.0, 1.0]);
}

#[test]
fn a_node_added_in_a_directors_turn_runs_in_that_pass_too() {
    let mut bench = Bench::new();
    let earlier = bench.tracked(Node::unnamed().with(Meddler::default()));
    let added = bench.scene.spawn(Node::unnamed().with(Meddler::default())).unwrap();
    let meddler = Meddler { untrack: vec![], track: vec![earlier, added] };
    bench.tracked(Node::unnamed().with(Director::new(Transition::CUT)).with(meddler));
    bench.step();
    assert_eq!([earlier, added].map(|node| bench.x(node)), [1.0; 2]);
}

#[test]
fn a_node_that_tracks_itself_afresh_has_one_turn() {
    let mut bench = Bench::new();
    let node = bench.tracked(Node::unnamed());
    bench.scene.attach(node, Meddler { untrack: vec![node], track: vec![node] }).unwrap();
    bench.step();
    assert_eq!(bench.x(node), 1.0);
}

#[test]
fn only_a_nodes_own_flag_disables_it() {
    let mut bench = Bench::new();
    let parent = bench.tracked(follower().disabled().authority(Authority::Physics));
    let child = bench.tracked(follower().under(parent));
    bench.step();
    assert_eq!([bench.x(parent), bench.x(child)], [0.0, 5.0]);
    assert_eq!(bench.scene.take_conflicts().count(), 0);
}

#[test]
fn idle_rigs_are_not_reported_and_a_shake_is_never_idle() {
    let mut bench = Bench::new();
    let manual = |name| Node::new(name).authority(Authority::Manual);
    bench.tracked(manual("bare"));
    let none = Target::None;
    bench.tracked(manual("idle").with(Follow::new(none)).with(Orbit::new(none)).with(LookAt::new(none)));
    bench.tracked(manual("walls").with(Avoid::default()));
    bench.tracked(Node::unnamed().with(Shot::new(0)).disabled());
    bench.tracked(manual("director").with(Director::new(Transition::CUT)));
    bench.tracked(manual("shaken").with(Shake::new([1.0; 3]).with_trauma(0.0)));
    bench.step();
    let reports: Vec<_> = bench.scene.take_conflicts().map(|conflict| conflict.to_string()).collect();
    assert!(matches!(&reports[..], [only] if only.contains("shaken")), "{reports:?}");
}

#[test]
fn a_stage_that_gives_a_bad_pose_is_refused_and_the_rest_still_run() {
    #[derive(Clone, serde::Serialize, serde::Deserialize)]
    struct Broken;

    impl Stage for Broken {
        const NAME: &'static str = "broken";
        const PHASES: &'static [Phase] = &[Phase::Place];

        fn apply(&mut self, rig: &mut Rig<'_>) {
            rig.set_position([f64::NAN; 3]);
        }
    }

    let mut bench = Bench::new();
    let (broken, sound) = (bench.tracked(Node::new("odd").with(Broken)), bench.tracked(follower()));
    let message = bench.scheduler.step(&mut bench.scene, &()).errors()[0].to_string();
    assert!(message.contains("odd") && message.contains("position"), "{message}");
    assert_eq!([bench.x(broken), bench.x(sound)], [0.0, 5.0]);
}
