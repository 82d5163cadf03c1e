use crate::*;
use evenstep::{Error, Motion, MoveTo, Node, Priority, RotateTo, Transform};
use std::f64::consts::FRAC_PI_2;

fn quarter_turn() -> Transform {
    Transform::IDENTITY.with_rotation(about_y(FRAC_PI_2))
}

fn with_node() -> (Simulation, NodeId) {
    let mut sim = at_hz(10);
    let node = sim.spawn(Node::new("kart")).unwrap();
    (sim, node)
}

#[test]
fn a_jump_after_the_commands_priority_waits_for_the_next_step() {
    let jumps: [fn(&mut Scene, NodeId) -> evenstep::Result; 5] = [
        |scene, node| scene.teleport(node, [1.0; 3]),
        |scene, node| scene.correct(node, [1.0; 3], about_y(0.0)),
        |scene, node| scene.warp(node, Transform::at([1.0; 3])),
        |scene, node| scene.warp_many(&[node], Transform::at([1.0; 3])),
        |scene, _| scene.warp_all(Transform::at([1.0; 3])),
    ];
    for jump in jumps {
        for (priority, expected) in [(Priority::COMMANDS, 1.0), (Priority::COMMANDS.offset(1), 0.0)] {
            let (mut sim, node) = with_node();
            sim.on_step(priority, move |step| if step.number() == 1 { jump(step, node) } else { Ok(()) });
            sim.on_step(Priority::INPUT, move |step| {
                let x = position(step, node)[0];
                note(step, x)
            });
            sim.step();
            assert_eq!(position(&sim, node)[0], expected);
            run(&mut sim, 2);
            assert_eq!(notes(&sim), [0.0, 1.0, 1.0]);
        }
    }
}

#[test]
fn a_waiting_jump_is_state() {
    let ((mut sim, node), (mut twin, _)) = (with_node(), with_node());
    step_late(&mut sim, move |step| step.teleport(node, [1.0; 3]));
    twin.step();
    assert_ne!(sim.hash(), twin.hash());
    twin.restore(&twin.load_snapshot(&sim.snapshot().to_bytes().unwrap()).unwrap()).unwrap();
    twin.step();
    assert_eq!(position(&twin, node), [1.0; 3]);
}

#[test]
fn jumps_take_effect_in_the_order_given() {
    let (mut sim, node) = with_node();
    step_late(&mut sim, move |step| step.teleport(node, [1000.0, 0.0, 0.0]));
    sim.warp_all(Transform::at([-999.0, 0.0, 0.0])).unwrap();
    step_late(&mut sim, move |step| step.teleport(node, [5.0; 3]));
    assert_eq!(position(&sim, node), [1.0, 0.0, 0.0]);
    sim.teleport(node, [7.0; 3]).unwrap();
    sim.step();
    assert_eq!(position(&sim, node), [7.0; 3]);
}

#[test]
fn a_waiting_jump_of_a_despawned_node_is_dropped() {
    let (mut sim, node) = with_node();
    let other = sim.spawn(Node::unnamed()).unwrap();
    step_late(&mut sim, move |step| {
        step.teleport(node, [5.0; 3]).and(step.warp_many(&[node, other], Transform::at([1.0; 3])))
    });
    sim.despawn(node).unwrap();
    let heir = sim.spawn(Node::unnamed()).unwrap();
    assert_eq!(sim.advance(ms(100)).errors(), []);
    assert_eq!([heir, other].map(|node| position(&sim, node)), [[0.0; 3], [1.0; 3]]);
}

#[test]
fn waiting_reparents_cannot_make_a_cycle() {
    let (mut sim, node) = with_node();
    let other = sim.spawn(Node::unnamed()).unwrap();
    step_late(&mut sim, move |step| step.reparent(node, Some(other)).and(step.reparent(other, Some(node))));
    assert_eq!(sim.parent(node), None);
    assert!(matches!(sim.advance(ms(100)).errors(), [Error::ParentCycle { .. }]));
    assert_eq!((sim.parent(node), sim.parent(other)), (Some(other), None));
}

#[test]
fn a_warp_turns_velocity_acceleration_and_angular_velocity() {
    let (mut sim, node) = with_node();
    let motion =
        Motion::linear([1.0, 0.0, 0.0]).with_acceleration([0.0, 0.0, 2.0]).with_angular_velocity([3.0, 0.0, 0.0]);
    sim.attach(node, motion).unwrap();
    sim.warp(node, quarter_turn().with_position([9.0; 3])).unwrap();
    let motion = sim.get::<Motion>(node).unwrap();
    assert_near(motion.velocity(), [0.0, 0.0, -1.0]);
    assert_near(motion.acceleration(), [2.0, 0.0, 0.0]);
    assert_near(motion.angular_velocity(), [0.0, 0.0, -3.0]);
}

#[test]
fn a_warp_is_in_world_axes_under_any_parent() {
    let mut sim = at_hz(10);
    let parent = sim.spawn(Node::unnamed().at([1.0; 3]).rotated([1.0, 2.0, 3.0, 4.0]).scaled([1.0, 2.0, 3.0])).unwrap();
    let motion = Motion::linear([1.0, 2.0, 0.0]).with_acceleration([0.0, 1.0, 1.0]);
    let [warped, twin] = [(); 2].map(|()| sim.spawn(Node::unnamed().under(parent).with(motion)).unwrap());
    sim.warp(warped, quarter_turn().with_position([0.0, 5.0, 0.0])).unwrap();
    run(&mut sim, 10);
    let [x, y, z] = position(&sim, twin);
    assert_near(position(&sim, warped), [z, y + 5.0, -x]);
}

#[test]
fn a_warp_of_several_or_of_all_moves_each_node_once() {
    let (mut sim, parent) = with_node();
    let child = sim.spawn(Node::unnamed().under(parent).with(Motion::linear([10.0, 0.0, 0.0]))).unwrap();
    let apart = sim.spawn(Node::unnamed()).unwrap();
    sim.warp_many(&[child, parent, child], quarter_turn().with_position([1.0, 0.0, 0.0])).unwrap();
    sim.warp_many(&[], Transform::at([9.0; 3])).unwrap();
    sim.warp_all(Transform::at([0.0, 2.0, 0.0])).unwrap();
    sim.step();
    assert_near(position(&sim, parent), [1.0, 2.0, 0.0]);
    assert_near(position(&sim, child), [1.0, 2.0, -1.0]);
    assert_near(position(&sim, apart), [0.0, 2.0, 0.0]);
}

#[test]
fn a_reparented_node_keeps_its_world_pose_and_its_course() {
    let mut sim = at_hz(10);
    let parent = sim.spawn(Node::unnamed().at([4.0; 3]).rotated([1.0, 2.0, 3.0, 4.0]).scaled([2.0; 3])).unwrap();
    let motion =
        Motion::linear([1.0, 2.0, 0.0]).with_acceleration([0.0, 1.0, 1.0]).with_angular_velocity([1.0, 0.0, 2.0]);
    let [moved, twin] = [(); 2].map(|()| sim.spawn(Node::unnamed().at([1.0, 0.0, 0.0]).with(motion)).unwrap());
    for parent in [Some(parent), None] {
        sim.reparent(moved, parent).unwrap();
        run(&mut sim, 5);
        assert_eq!(sim.parent(moved), parent);
        assert_near(position(&sim, moved), position(&sim, twin));
        assert_near(rotation(&sim, moved), rotation(&sim, twin));
        assert_near(sim.world_transform(moved).unwrap().scale(), [1.0; 3]);
    }
}

#[test]
fn a_refused_reparent_or_warp_changes_nothing() {
    let (mut sim, node) = with_node();
    let flat = sim.spawn(Node::unnamed().scaled([1.0, 0.0, 1.0])).unwrap();
    let (child, before) = (sim.spawn(Node::unnamed().under(flat)).unwrap(), sim.hash());
    assert!(matches!(sim.reparent(flat, Some(child)), Err(Error::ParentCycle { .. })));
    assert!(matches!(sim.reparent(node, Some(node)), Err(Error::ParentCycle { .. })));
    assert!(sim.reparent(node, Some(flat)).is_err());
    assert!(sim.warp_many(&[node, child], Transform::at([1.0; 3])).is_err());
    assert!(sim.warp(node, Transform::IDENTITY.with_scale([2.0; 3])).is_err());
    assert_eq!(sim.hash(), before);
    sim.warp(node, Transform::at([1.0; 3])).unwrap();
    assert_ne!(sim.hash(), before);
}

#[test]
fn a_bad_value_is_refused_where_it_is_written_naming_node_and_field() {
    let (mut sim, node) = with_node();
    let before = sim.hash();
    for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        let vector = [0.0, bad, 0.0];
        let refusals = [
            ("position", sim.set_position(node, vector)),
            ("position", sim.teleport(node, vector)),
            ("position", sim.warp(node, Transform::at(vector))),
            ("position", sim.spawn(Node::new("kart").at(vector)).map(drop)),
            ("position", sim.attach(node, MoveTo::new(vector, 1.0))),
            ("seconds", sim.attach(node, MoveTo::new([0.0; 3], bad))),
            ("scale", sim.set_scale(node, vector)),
            ("rotation", sim.set_rotation(node, [bad, 0.0, 0.0, 1.0])),
            ("rotation", sim.set_rotation(node, [0.0; 4])),
            ("rotation", sim.teleport_and_turn(node, [1.0; 3], [0.0; 4])),
            ("rotation", sim.correct(node, [1.0; 3], [bad; 4])),
            ("rotation", sim.attach(node, RotateTo::new([0.0; 4], 1.0))),
            ("velocity", sim.spawn(Node::new("kart").with(Motion::linear(vector))).map(drop)),
            ("angular_velocity", sim.attach(node, Motion::spin(vector))),
            ("acceleration", sim.attach(node, Motion::default().with_acceleration(vector))),
        ];
        for (field, outcome) in refusals {
            let message = outcome.unwrap_err().to_string();
            assert!(message.starts_with(&format!("\"kart\": {field} ")), "{message}");
        }
    }
    assert_eq!(sim.hash(), before);
}

#[test]
fn motion_that_overflows_is_reported_and_leaves_state_that_can_be_loaded() {
    let (mut sim, node) = with_node();
    sim.attach(node, Motion::linear([f64::MAX, 0.0, 0.0]).with_acceleration([f64::MAX, 0.0, 0.0])).unwrap();
    assert!(sim.advance(ms(100)).errors()[0].to_string().contains("\"kart\""));
    assert_eq!(position(&sim, node), [0.0; 3]);
    sim.load_snapshot(&sim.snapshot().to_bytes().unwrap()).unwrap();
}
