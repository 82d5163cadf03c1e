use crate::*;
use std::time::Duration;

fn drawn(sim: &mut Sim, node: NodeId) -> [f64; 3] {
    sim.draw().pose(node).unwrap().position()
}

/// The kart and a local camera that lags behind it, drawn half way through a step.
fn watched() -> (Sim, NodeId, NodeId) {
    let mut sim = game();
    let kart = kart(&sim);
    let camera = sim.spawn(Node::new("camera").local().with(Follow::new(kart).spring(1.0))).unwrap();
    sim.advance(Duration::from_secs(1) / 128);
    run(&mut sim, 5);
    (sim, kart, camera)
}

/// Runs 6 steps, the third with `act` in it.
fn six(sim: &mut Sim, act: fn(&mut Scene) -> Result) {
    run(sim, 2);
    act(sim).unwrap();
    run(sim, 4);
}

fn nothing(_: &mut Scene) -> Result {
    Ok(())
}

fn up(scene: &mut Scene) -> Result {
    scene.teleport(kart(scene), [0.0, 100.0, 0.0])
}

#[test]
fn a_rollback_does_not_move_the_picture_and_the_difference_fades() {
    let (mut sim, kart, camera) = watched();
    let snapshot = sim.snapshot();
    six(&mut sim, nothing);
    let (before, own) = ([kart, camera].map(|node| drawn(&mut sim, node)), sim.transform(camera));
    sim.roll_back(&snapshot).unwrap();
    six(&mut sim, |scene| scene.update(crate::kart(scene), |motion: Motion| motion.with_velocity([64.0, 64.0, 0.0])));
    assert_eq!([kart, camera].map(|node| drawn(&mut sim, node)), before);
    assert_eq!((sim.transform(camera), sim.transform(kart).unwrap().position()[1]), (own, 4.0));
    let mut gap = 3.5;
    for _ in 0..64 {
        sim.step();
        let now = sim.transform(kart).unwrap().position()[1] - 0.5 - drawn(&mut sim, kart)[1];
        assert!(now > 0.0 && now < gap * 1.1 && now > gap * 0.8, "{now} after {gap}");
        gap = now;
    }
    assert!(gap < 1e-3);
}

#[test]
fn a_jump_is_a_cut_again_only_if_it_was_mispredicted() {
    type Act = fn(&mut Scene) -> Result;
    let warp: Act = |scene| scene.warp(kart(scene), Transform::at([0.0, 100.0, 0.0]));
    let down: Act = |scene| scene.teleport(kart(scene), [0.0, -100.0, 0.0]);
    let nearby: Act = |scene| scene.teleport(kart(scene), [0.5, 100.0, 0.0]);
    let cases: [(Act, Act, bool, f64); 8] = [
        (up, up, false, 100.0),
        (up, nearby, false, 100.0),
        (warp, warp, false, 100.0),
        (nothing, up, true, 100.0),
        (up, nothing, true, 0.0),
        (nothing, warp, true, 100.0),
        (warp, nothing, true, 0.0),
        (up, down, true, -100.0),
    ];
    for (case, (guessed, real, cut, y)) in cases.into_iter().enumerate() {
        let (mut sim, kart, camera) = watched();
        let snapshot = sim.snapshot();
        six(&mut sim, guessed);
        sim.draw();
        sim.roll_back(&snapshot).unwrap();
        six(&mut sim, real);
        let frame = sim.draw();
        for node in [kart, camera] {
            assert_eq!((frame.is_cut(node), frame.pose(node).unwrap().position()[1].round()), (cut, y), "case {case}");
        }
    }
}

#[test]
fn a_teleport_beside_the_snapshot_is_undone_only_if_it_came_after() {
    for undone in [false, true] {
        let (mut sim, kart, _) = watched();
        let early = sim.snapshot();
        up(&mut sim).unwrap();
        let snapshot = if undone { early } else { sim.snapshot() };
        run(&mut sim, 3);
        sim.draw();
        sim.roll_back(&snapshot).unwrap();
        run(&mut sim, 3);
        assert_eq!(sim.draw().is_cut(kart), undone);
    }
}

#[test]
fn rollbacks_of_any_depth_report_a_cut_and_a_conflict_once() {
    let (mut sim, kart, _) = watched();
    sim.on_step(Priority::COMMANDS, move |step| {
        _ = step.set_position(kart, [0.0; 3]);
        if step.number() == 8 { up(step) } else { Ok(()) }
    });
    let snapshots = [(); 6].map(|()| (sim.snapshot(), sim.step()).0);
    let frame = sim.draw();
    assert_eq!((frame.is_cut(kart), frame.conflicts().len()), (true, 1));
    for at in [3, 0, 2, 4, 1] {
        sim.roll_back(&snapshots[at]).unwrap();
        run(&mut sim, 6 - at as u64);
        let frame = sim.draw();
        assert_eq!((frame.cuts(), frame.conflicts().len()), (&[][..], 0), "back to {at}");
    }
}

#[test]
fn a_teleport_that_a_restore_undid_is_nothing_to_a_later_rollback() {
    let (mut sim, ..) = watched();
    let snapshot = sim.snapshot();
    six(&mut sim, up);
    sim.restore(&snapshot).unwrap();
    six(&mut sim, nothing);
    assert!(!sim.draw().cuts().is_empty());
    sim.roll_back(&snapshot).unwrap();
    six(&mut sim, nothing);
    assert_eq!(sim.draw().cuts(), []);
}

#[test]
fn snapshots_and_rollbacks_reuse_their_memory() {
    let (mut sim, kart, _) = watched();
    for _ in 0..200 {
        sim.spawn(Node::new("wheel").under(kart).with(Motion::spin([1.0; 3]))).unwrap();
    }
    let mut snapshot = sim.snapshot();
    let mut round = || {
        sim.snapshot_into(&mut snapshot);
        run(&mut sim, 3);
        sim.roll_back(&snapshot).unwrap();
        run(&mut sim, 3);
        sim.draw();
    };
    assert!(allocation_counter::measure(|| (0..4).for_each(|_| round())).count_total > 0);
    assert_eq!(allocation_counter::measure(round).count_total, 0);
}

#[test]
fn going_back_to_a_smaller_scene_draws_only_its_nodes() {
    for go in [Sim::restore, Sim::roll_back] {
        let (mut sim, kart, camera) = watched();
        let snapshot = sim.snapshot();
        (0..2000).for_each(|_| _ = sim.spawn(Node::unnamed().under(kart)).unwrap());
        run(&mut sim, 2);
        sim.draw();
        go(&mut sim, &snapshot).unwrap();
        run(&mut sim, 2);
        let late = sim.spawn(Node::unnamed().at([0.0, 3.0, 0.0])).unwrap();
        let frame = sim.draw();
        assert_eq!((frame.nodes().collect::<Vec<_>>(), frame.matrices().len()), (vec![camera, kart, late], 3));
        assert_eq!(
            [kart, late].map(|node| frame.matrix(node).unwrap().translation()),
            [[6.5, 0.0, 0.0], [0.0, 3.0, 0.0]]
        );
    }
}

#[test]
fn only_the_steps_that_are_run_again_say_so() {
    let mut sim = game();
    let (snapshot, mut said) = (sim.snapshot(), Vec::new());
    run(&mut sim, 2);
    sim.roll_back(&snapshot).unwrap();
    for _ in 0..3 {
        sim.step_with(|step| {
            said.push(step.is_rerun());
            Ok(())
        });
    }
    assert_eq!(said, [true, true, false]);
}

#[test]
fn going_back_to_a_scene_of_whole_blocks_drops_the_children_that_came_after() {
    for (count, level) in
        [0, 16].into_iter().flat_map(|count| SimdLevel::available().into_iter().map(move |level| (count, level)))
    {
        let (mut sim, mut poses) = (Simulation::new(hz(50)), Vec::new());
        sim.poses_mut().set_simd_level(level);
        (0..count).for_each(|_| _ = sim.spawn(Node::unnamed()));
        let (snapshot, parent) = (sim.snapshot(), sim.spawn(Node::unnamed()).unwrap());
        sim.spawn(Node::unnamed().under(parent)).unwrap();
        sim.draw();
        sim.restore(&snapshot).unwrap();
        sim.draw().write_poses(&mut poses);
        assert_eq!((poses.len(), sim.frame().nodes().count()), (count, count));
    }
}

#[test]
fn a_local_node_does_not_jump_again_when_its_step_is_run_again() {
    let jumps: [fn(&mut Scene, NodeId) -> Result; 4] = [
        |scene, node| scene.teleport(node, [0.0, 9.0, 0.0]),
        |scene, node| scene.correct(node, [0.0, 9.0, 0.0], [0.0, 0.0, 0.0, 1.0]),
        |scene, node| scene.warp(node, Transform::at([0.0, 9.0, 0.0])),
        |scene, node| scene.reparent(node, scene.parent(node).xor(Some(kart(scene)))),
    ];
    for jump in jumps {
        let mut sim = game();
        let camera = sim.spawn(Node::unnamed().local().with(Motion::linear([0.0, 0.0, 64.0]))).unwrap();
        sim.on_step(Priority::COMMANDS, move |step| if step.number() == 2 { jump(step, camera) } else { Ok(()) });
        let (snapshot, unjumped) = (sim.snapshot(), Transform::at([0.0, 0.0, 4.0]));
        run(&mut sim, 4);
        let before = (sim.transform(camera), sim.parent(camera));
        assert_ne!(before, (Some(unjumped), None));
        sim.roll_back(&snapshot).unwrap();
        run(&mut sim, 4);
        assert_eq!((sim.transform(camera), sim.parent(camera)), before);
    }
}
