//! Channels, overrides and the scale of shakes.

use crate::support::*;
use evenstep::*;
use std::f64::consts::{FRAC_PI_2, TAU};

const ZOOM: Channel<f64> = Channel::scalar("zoom");
const HEADING: Channel<f64> = Channel::angle("heading");
const TINT: Channel<[f64; 3]> = Channel::vector("tint");

fn with_channels() -> (Simulation, NodeId) {
    let mut sim = simulation();
    let node = sim.spawn(Node::unnamed()).unwrap();
    sim.on_step(Priority::COMMANDS, move |step| {
        let number = step.number() as f64;
        step.set_channel(node, ZOOM, number)?;
        step.set_channel(node, HEADING, if number < 2.0 { TAU - 0.1 } else { 0.3 })?;
        step.set_channel(node, TINT, [number, -number, 7.0])
    });
    (sim, node)
}

#[test]
fn channels_are_blended_and_angles_go_the_short_way() {
    let (mut sim, node) = with_channels();
    assert_eq!(sim.draw().channel(node, ZOOM), None);
    assert_eq!(run(&mut sim, 150).channel(node, ZOOM), Some(1.0));
    let frame = run(&mut sim, 100);
    assert_eq!((frame.channel(node, ZOOM), frame.channel(node, TINT)), (Some(1.5), Some([1.5, -1.5, 7.0])));
    assert!((frame.channel(node, HEADING).unwrap() - 0.1).abs() < 1e-12);
}

#[test]
fn a_channel_is_cut_with_its_node() {
    let (mut sim, node) = with_channels();
    run(&mut sim, 250);
    sim.teleport(node, [1.0; 3]).unwrap();
    sim.set_channel(node, ZOOM, 50.0).unwrap();
    assert_eq!(sim.draw().channel(node, ZOOM), Some(50.0));
    assert_eq!(run(&mut sim, 200).channel(node, ZOOM), Some(3.5));
}

#[test]
fn a_reused_slot_has_no_channel_or_override() {
    let (mut sim, old) = with_channels();
    run(&mut sim, 250);
    sim.poses_mut().set_override(old, Some(Override::new().x(5.0))).unwrap();
    sim.despawn(old).unwrap();
    let node = sim.spawn(Node::unnamed()).unwrap();
    let frame = sim.draw();
    assert_eq!((frame.channel(old, ZOOM), frame.channel(node, ZOOM)), (None, None));
    assert_at(&frame, node, [0.0; 3]);
}

#[test]
fn an_override_lies_over_the_blend_and_children_follow_it() {
    let mut sim = simulation();
    let node = sim.spawn(runner()).unwrap();
    let child = sim.spawn(Node::unnamed().under(node).at([1.0, 0.0, 0.0])).unwrap();
    run(&mut sim, 250);
    let over = Override::new().offset([0.0, 2.0, 0.0]).z(9.0).turn([0.0, 0.0, FRAC_PI_2]).scale([3.0; 3]);
    sim.poses_mut().set_override(node, Some(over)).unwrap();
    assert_at(&sim.draw(), child, [1.5, 5.0, 9.0]);
    assert_at(&run(&mut sim, 300), child, [4.5, 5.0, 9.0]);
    sim.poses_mut().set_override(node, None).unwrap();
    assert_at(&sim.draw(), child, [5.5, 0.0, 0.0]);
}

#[test]
fn values_that_are_not_finite_never_reach_the_picture() {
    let (mut sim, node) = with_channels();
    assert!(sim.set_channel(node, ZOOM, f64::NAN).is_err());
    let (poses, new) = (sim.poses_mut(), Override::new());
    for over in [new.x(f64::NAN), new.offset([f64::INFINITY; 3]), new.rotation([0.0; 4]), new.turn([1e200; 3])] {
        assert!(poses.set_override(node, Some(over)).is_err(), "{over:?}");
    }
    assert!(poses.set_origin([f64::NAN; 3]).is_err());
    assert!(poses.set_shake_scale(f64::INFINITY).is_err() && poses.set_fade_time(-1.0).is_err());
    assert_at(&sim.draw(), node, [0.0; 3]);
}

#[test]
fn the_picture_can_scale_a_shake() {
    let mut sim = simulation();
    let node = sim.spawn(Node::unnamed().with(Shake::new([1.0; 3]).frequency(3.7).with_trauma(1.0))).unwrap();
    let whole = drawn(&run(&mut sim, 250), node);
    assert!(distance(whole, [0.0; 3]) > 0.01);
    for share in [0.5, 0.0] {
        sim.poses_mut().set_shake_scale(share).unwrap();
        assert_at(&sim.draw(), node, whole.map(|part| part * share));
    }
}
