//! How jumps are drawn.

use crate::support::*;
use evenstep::*;
use std::f64::consts::FRAC_PI_2;

/// Gives a command at the start of one step.
fn in_step(sim: &mut Simulation, number: u64, command: impl Fn(&mut Scene) -> Result + Send + Sync + 'static) {
    sim.on_step(Priority::COMMANDS, move |step| if step.number() == number { command(step) } else { Ok(()) });
}

#[test]
fn a_teleport_is_never_drawn_between_its_ends_and_is_reported_once() {
    let mut sim = simulation();
    let node = sim.spawn(runner()).unwrap();
    let (child, other) = (sim.spawn(Node::unnamed().under(node)).unwrap(), sim.spawn(runner()).unwrap());
    in_step(&mut sim, 3, move |scene| scene.teleport(node, [100.0, 0.0, 0.0]));
    run(&mut sim, 100);
    for tenth in 1..40 {
        let (frame, travelled) = (sim.advance(ms(10)), f64::from(tenth) / 10.0);
        assert_at(&frame, child, [if tenth < 20 { travelled } else { 98.0 + travelled }, 0.0, 0.0]);
        assert_eq!(frame.cuts(), if tenth == 20 { vec![node, child] } else { vec![] });
        assert_eq!((frame.is_cut(child), frame.is_cut(other)), (tenth == 20, false));
    }
}

#[test]
fn a_teleport_while_paused_shows_on_the_next_frame_with_the_cuts_of_its_rigs() {
    let mut sim = simulation();
    let node = sim.spawn(runner()).unwrap();
    let camera = sim.spawn(Node::unnamed().with(Follow::new(node).offset([0.0, 0.0, 5.0]).spring(1.0))).unwrap();
    run(&mut sim, 350);
    sim.clock_mut().set_paused(true);
    sim.teleport(node, [0.0, 50.0, 0.0]).unwrap();
    for cuts in [vec![node, camera], vec![]] {
        let frame = sim.advance(ms(100));
        assert_at(&frame, node, [0.0, 50.0, 0.0]);
        assert_at(&frame, camera, [0.0, 50.0, 5.0]);
        assert_eq!(frame.cuts(), cuts);
    }
}

#[test]
fn a_warp_between_steps_carries_the_picture_and_is_no_cut() {
    let mut sim = simulation();
    let parent = sim.spawn(runner()).unwrap();
    let nodes = [runner(), runner().under(parent)].map(|node| sim.spawn(node).unwrap());
    run(&mut sim, 250);
    sim.warp_many(&nodes, Transform::at([0.0, 0.0, 7.0]).with_rotation(about_z(FRAC_PI_2))).unwrap();
    for tenth in 0..5 {
        let (frame, y) = (sim.advance(ms(if tenth == 0 { 0 } else { 10 })), 1.5 + f64::from(tenth) / 10.0);
        assert_at(&frame, nodes[0], [0.0, y, 7.0]);
        assert_at(&frame, nodes[1], [0.0, 2.0 * y, 7.0]);
        assert!(frame.cuts().is_empty());
    }
    assert_at(&sim.advance(ms(50)), nodes[0], [0.0, 2.4, 7.0]);
}

#[test]
fn a_reparent_between_steps_has_no_streak_or_hitch() {
    let mut sim = simulation();
    let node = sim.spawn(runner()).unwrap();
    let lift = Node::unnamed().at([9.0; 3]).rotated(about_z(1.0)).scaled([2.0; 3]);
    let lift = sim.spawn(lift.with(Motion::linear([0.0, 30.0, 0.0]))).unwrap();
    run(&mut sim, 250);
    sim.reparent(node, Some(lift)).unwrap();
    assert_at(&sim.draw(), node, [1.5, 0.0, 0.0]);
    assert_at(&sim.advance(ms(40)), node, [1.9, 0.0, 0.0]);
    assert_at(&sim.advance(ms(20)), node, [2.1, 0.3, 0.0]);
}

#[test]
fn a_node_goes_with_a_new_parent_that_jumps_before_it_is_ever_drawn() {
    type Leap = fn(&mut Scene, NodeId) -> Result;
    let leaps: [Leap; 3] = [
        |scene, parent| scene.teleport(parent, [101.0, 0.0, 0.0]),
        |scene, parent| scene.warp(parent, Transform::at([100.0, 0.0, 0.0])),
        |scene, _| scene.warp_all(Transform::at([100.0, 0.0, 0.0])),
    ];
    for (leap, inside) in leaps.into_iter().flat_map(|leap| [(leap, false), (leap, true)]) {
        let mut sim = simulation();
        let node = sim.spawn(Node::unnamed().at([3.0, 0.0, 0.0])).unwrap();
        let board = move |scene: &mut Scene| {
            let parent = scene.spawn(Node::unnamed().at([1.0, 0.0, 0.0]))?;
            scene.reparent(node, Some(parent))?;
            leap(scene, parent)
        };
        run(&mut sim, 150);
        if inside {
            in_step(&mut sim, 2, board);
        } else {
            board(&mut sim).unwrap();
            assert_at(&sim.draw(), node, [103.0, 0.0, 0.0]);
        }
        assert_at(&sim.advance(ms(100)), node, [103.0, 0.0, 0.0]);
    }
}

#[test]
fn a_fast_spin_is_drawn_with_all_its_turns_in_its_own_direction() {
    for speed in [20.0, 40.0, -40.0, 200.0] {
        let mut sim = simulation();
        let wheel = sim.spawn(Node::unnamed().launched().with(Motion::spin([0.0, 0.0, speed]))).unwrap();
        let valve = sim.spawn(Node::unnamed().under(wheel).at([1.0, 0.0, 0.0])).unwrap();
        run(&mut sim, 100);
        for frame in 1..40 {
            let (sin, cos) = libm::sincos(speed * 0.007 * f64::from(frame));
            assert_at(&sim.advance(ms(7)), valve, [cos, sin, 0.0]);
        }
    }
}

#[test]
fn a_fast_spin_ends_on_the_current_pose_even_if_the_velocity_is_off() {
    let mut sim = simulation();
    let wheel = sim.spawn(Node::unnamed().launched()).unwrap();
    sim.step_with(|step| {
        step.set_velocity(wheel, [0.0; 3], [0.0, 0.0, 70.0])?;
        step.set_rotation(wheel, about_z(7.5))
    });
    for alpha in [0.0, 0.3, 0.999, 1.0] {
        let (sin, cos) = libm::sincos(7.5 * alpha);
        assert_near(sim.poses().local_pose(wheel, alpha).unwrap().direction([1.0, 0.0, 0.0]), [cos, sin, 0.0]);
    }
}

#[test]
fn a_mirrored_axis_never_passes_through_zero() {
    let mut sim = simulation();
    let sprite = sim.spawn(Node::unnamed()).unwrap();
    let corner = sim.spawn(Node::unnamed().under(sprite).at([1.0, 1.0, 0.0])).unwrap();
    in_step(&mut sim, 2, move |scene| scene.set_scale(sprite, [-2.0, 3.0, 1.0]));
    assert_at(&run(&mut sim, 200), corner, [-2.0, 1.0, 0.0]);
    assert_at(&sim.advance(ms(50)), corner, [-2.0, 2.0, 0.0]);
}

#[test]
fn only_a_launched_nodes_first_step_is_drawn_as_motion() {
    let mut sim = simulation();
    let (shell, plain) = (runner(), Node::unnamed().with(Motion::linear([10.0, 0.0, 0.0])));
    let (shell, plain) = (sim.spawn(shell).unwrap(), sim.spawn(plain).unwrap());
    let frame = run(&mut sim, 130);
    assert_at(&frame, shell, [0.3, 0.0, 0.0]);
    assert_at(&frame, plain, [1.0, 0.0, 0.0]);
    assert!(frame.cuts().is_empty());
}

#[test]
fn a_node_that_is_placed_before_its_first_step_is_drawn_there() {
    let mut sim = simulation();
    let node = sim.spawn(Node::unnamed()).unwrap();
    sim.draw();
    sim.set_position(node, [4.0; 3]).unwrap();
    assert_at(&sim.advance(ms(10)), node, [4.0; 3]);
}

#[test]
fn a_lingering_shell_is_seen_to_reach_the_wall() {
    for hit in [1, 3] {
        let mut sim = simulation();
        let shell = sim.spawn(runner()).unwrap();
        let flame = sim.spawn(Node::unnamed().under(shell).at([0.0, 1.0, 0.0])).unwrap();
        sim.on_step(
            Priority::SENSORS,
            move |step| if step.number() == hit { step.despawn_lingering(shell) } else { Ok(()) },
        );
        assert_at(&run(&mut sim, 100 * hit + 90), flame, [hit as f64 - 0.1, 1.0, 0.0]);
        assert!(!sim.contains(shell));
        let frame = sim.advance(ms(10));
        assert_eq!((frame.contains(shell), frame.matrices()), (false, &[Matrix::default(); 2][..]));
    }
}

#[test]
fn a_lingering_node_is_drawn_whatever_else_is_reparented_in_its_frame() {
    for length in 2..16 {
        let mut sim = simulation();
        let chain: Vec<_> = (0..length).map(|_| sim.spawn(Node::unnamed()).unwrap()).collect();
        let parent = sim.spawn(Node::unnamed().at([5.0; 3])).unwrap();
        let shells: Vec<_> = (0..17).map(|_| sim.spawn(Node::unnamed().under(parent)).unwrap()).collect();
        run(&mut sim, 150);
        chain.windows(2).for_each(|pair| sim.reparent(pair[0], Some(pair[1])).unwrap());
        sim.despawn_lingering(shells[16]).unwrap();
        assert_at(&sim.draw(), shells[16], [5.0; 3]);
    }
}

#[test]
fn a_correction_fades_from_where_the_node_was_drawn() {
    let mut sim = simulation();
    let node = sim.spawn(runner()).unwrap();
    sim.poses_mut().set_fade_time(0.2).unwrap();
    run(&mut sim, 250);
    sim.correct(node, [2.0, 1.0, 0.0], UNTURNED).unwrap();
    assert_at(&sim.draw(), node, [1.5, 0.0, 0.0]);
    assert!(sim.draw().cuts().is_empty());
    assert_at(&run(&mut sim, 50), node, [2.0, 0.0, 0.0]);
    assert_at(&run(&mut sim, 200), node, [4.0, 1.0 - libm::exp(-1.0), 0.0]);
    assert_eq!(drawn(&run(&mut sim, 4000), node), [44.0, 1.0, 0.0]);
}

#[test]
fn a_restore_is_a_cut_and_the_step_after_it_is_motion() {
    let mut sim = simulation();
    let node = sim.spawn(runner()).unwrap();
    run(&mut sim, 250);
    let snapshot = sim.snapshot();
    run(&mut sim, 500);
    sim.restore(&snapshot).unwrap();
    let frame = sim.draw();
    assert_at(&frame, node, [2.0, 0.0, 0.0]);
    assert_eq!(frame.cuts(), [node]);
    assert_at(&sim.advance(ms(100)), node, [2.5, 0.0, 0.0]);
}

#[test]
fn a_game_with_its_own_loop_can_jump_and_write_on_in_one_step() {
    for warp in [false, true] {
        let mut sim = simulation();
        let (node, mut x) = (sim.spawn(Node::unnamed().at([100.0, 0.0, 0.0]).launched()).unwrap(), 100.0);
        let each = |_| {
            let frame = sim.advance_with(ms(50), |step| {
                if step.number() == 3 {
                    x -= 100.0;
                    let by = Transform::at([-100.0, 0.0, 0.0]);
                    if warp { step.warp(node, by) } else { step.teleport(node, [x, 0.0, 0.0]) }?;
                }
                x += 1.0;
                step.set_position(node, [x, 0.0, 0.0])
            });
            drawn(&frame, node)[0]
        };
        assert_eq!((0..9).map(each).collect::<Vec<_>>()[3..], [101.0, 101.5, 2.0, 2.5, 3.0, 3.5]);
    }
}

#[test]
fn a_fast_spin_is_not_drawn_on_a_node_that_was_teleported_after_it() {
    let mut sim = simulation();
    let node = sim.spawn(Node::unnamed().launched().with(Motion::spin([0.0, 0.0, 70.0]))).unwrap();
    let frame = sim.advance_with(ms(130), |step| step.teleport_and_turn(node, [0.0; 3], UNTURNED));
    assert_near(frame.pose(node).unwrap().direction([1.0, 0.0, 0.0]), [1.0, 0.0, 0.0]);
}

#[test]
fn the_last_frame_can_be_read_beside_the_scene_and_a_lingering_node_keeps_its_channels() {
    const SPRITE: evenstep::Channel<f64> = evenstep::Channel::scalar("sprite");
    let mut sim = simulation();
    let node = sim.spawn(runner()).unwrap();
    sim.set_channel(node, SPRITE, 7.0).unwrap();
    run(&mut sim, 150);
    let frame = sim.frame();
    assert_eq!(sim.iter::<Motion>().map(|(node, _)| drawn(&frame, node)[0]).collect::<Vec<_>>(), [0.5]);
    sim.advance_with(ms(100), |step| step.despawn_lingering(node));
    assert_eq!((sim.contains(node), sim.frame().channel(node, SPRITE)), (false, Some(7.0)));
}

#[test]
fn a_child_that_leaves_its_parent_after_a_teleport_is_still_cut() {
    let mut sim = simulation();
    let ship = sim.spawn(Node::unnamed()).unwrap();
    let [early, late] = [(); 2].map(|()| sim.spawn(Node::unnamed().under(ship)).unwrap());
    let lid = sim.spawn(Node::unnamed().under(late)).unwrap();
    run(&mut sim, 150);
    sim.reparent(early, None).and(sim.teleport(ship, [100.0, 0.0, 0.0])).and(sim.reparent(late, None)).unwrap();
    assert_eq!(sim.draw().cuts(), [ship, late, lid]);
}
