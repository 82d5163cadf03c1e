use crate::*;

const DT: f64 = 1.0 / 64.0;

fn x_at(sim: &Sim, node: NodeId, steps: f64) -> Option<f64> {
    sim.history().pose(node, steps * DT).map(|pose| pose.position()[0])
}

/// The kart is tracked, and is teleported by 1000 at the start of step 11.
fn with_cut(steps: u64) -> (Sim, NodeId) {
    let mut sim = game();
    let kart = kart(&sim);
    sim.history_mut().track(kart);
    sim.on_step(Priority::INPUT, move |step| match step.number() {
        11 => step.teleport(kart, [1010.0, 0.0, 0.0]),
        _ => Ok(()),
    });
    run(&mut sim, steps);
    (sim, kart)
}

#[test]
fn a_pose_is_never_between_the_two_sides_of_a_cut() {
    let (sim, kart) = with_cut(20);
    let places = [9.5, 9.875, 10.0, 10.25, 20.0].map(|steps| x_at(&sim, kart, steps));
    assert_eq!(places, [9.5, 9.875, 1010.0, 1010.25, 1020.0].map(Some));
}

#[test]
fn it_has_just_its_length_and_answers_nothing_outside_that() {
    let (mut sim, kart) = with_cut(200);
    assert_eq!(sim.history().span(), Some([136.0 * DT, 200.0 * DT]));
    for outside in [135.9, 200.1, f64::NAN, f64::INFINITY, -1.0] {
        assert_eq!(x_at(&sim, kart, outside), None, "{outside}");
    }
    sim.history_mut().set_length(0.25).unwrap();
    assert_eq!(sim.history().span(), Some([184.0 * DT, 200.0 * DT]));
    for bad in [0.0, -1.0, 3601.0, f64::NAN] {
        assert_eq!(sim.history_mut().set_length(bad).unwrap_err().kind(), ErrorKind::InvalidValue);
    }
    sim.history_mut().clear();
    assert_eq!(sim.history().clip().unwrap_err().kind(), ErrorKind::Unavailable);
}

#[test]
fn a_tracked_node_brings_its_ancestors_and_descendants_and_outlasts_its_despawn() {
    let mut sim = game();
    let kart = kart(&sim);
    let mut under = |parent| sim.spawn(Node::unnamed().under(parent).at([1.0, 0.0, 0.0])).unwrap();
    let (driver, wheel) = (under(kart), under(kart));
    let head = under(driver);
    sim.history_mut().track(driver);
    run(&mut sim, 10);
    sim.despawn(kart).unwrap();
    let heir = sim.spawn(Node::unnamed()).unwrap();
    sim.history_mut().track(heir);
    run(&mut sim, 10);
    assert_eq!(heir.index(), kart.index());
    let at = |steps| [kart, driver, head, wheel, heir].map(|node| x_at(&sim, node, steps));
    assert_eq!(at(5.5), [Some(5.5), Some(6.5), Some(7.5), None, None]);
    assert_eq!(at(15.0), [None, None, None, None, Some(0.0)]);
}

#[test]
fn a_rollback_leaves_what_was_drawn_and_a_restore_replaces_it() {
    let (mut sim, kart) = with_cut(4);
    let early = sim.snapshot();
    run(&mut sim, 4);
    sim.roll_back(&early).unwrap();
    sim.attach(kart, Motion::default()).unwrap();
    run(&mut sim, 5);
    assert_eq!([6.5, 8.5].map(|steps| x_at(&sim, kart, steps)), [Some(6.5), Some(4.0)]);
    sim.restore(&early).unwrap();
    run(&mut sim, 1);
    assert_eq!([3.5, 4.5, 6.5].map(|steps| x_at(&sim, kart, steps)), [Some(3.5), Some(4.5), None]);
}

#[test]
fn it_changes_no_hash() {
    let (mut kept, mut plain) = (game(), game());
    kept.history_mut().set_tracks_all(true);
    run(&mut kept, 5);
    run(&mut plain, 4);
    assert_ne!(kept.hash(), plain.hash());
    plain.step();
    assert_eq!(kept.hash(), plain.hash());
}

#[test]
fn its_memory_is_as_stated() {
    let memory = |nodes: usize, has_lens: bool| {
        let mut sim = Simulation::new(hz(50));
        // Empty slots take nothing.
        sim.reserve_local(nodes).unwrap();
        for _ in 0..nodes {
            let node = sim.spawn(Node::unnamed()).unwrap();
            _ = has_lens && sim.attach(node, Lens::default()).is_ok();
        }
        sim.history_mut().set_tracks_all(true);
        run(&mut sim, 200);
        sim.history().memory()
    };
    // There are 50 steps, and one that is being filled.
    assert_eq!(memory(200, false) - memory(100, false), 51 * 100 * 184);
    assert_eq!(memory(128, true) - memory(128, false), 51 * 128 * 264);
}

#[test]
fn a_clip_plays_while_the_game_goes_on_and_reports_each_cut_once() {
    let (mut sim, kart) = with_cut(20);
    let mut clip = sim.history().clip().unwrap();
    sim.despawn(kart).unwrap();
    run(&mut sim, 100);
    let mut draw = |steps: f64| {
        let frame = clip.draw(steps * DT);
        (frame.matrix(kart).unwrap().translation()[0], frame.is_cut(kart))
    };
    assert_eq!([8.0, 8.5, 9.5].map(&mut draw), [(8.0, true), (8.5, false), (9.5, false)]);
    assert_eq!([12.5, 12.75, 99.0].map(&mut draw), [(1012.5, true), (1012.75, false), (1020.0, false)]);
    assert_eq!([3.5, 3.25].map(&mut draw), [(3.5, true), (3.25, false)]);
    assert!(draw(f64::NAN).0.is_finite());
}
