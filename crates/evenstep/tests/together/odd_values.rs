//! Odd values and calls, which must be refused or come out right.

use crate::*;
use serde::{Deserialize, Serialize};

#[test]
fn snapped_sprites_land_on_whole_pixels_of_a_screen_of_odd_size() {
    let mut sim = Simulation::new(Rate::hz(50).unwrap());
    let camera = sim.spawn(Node::new("camera").at([10.3, 5.2, 0.0])).unwrap();
    let sprite = sim.spawn(Node::new("sprite").at([3.0, 4.0, 0.0])).unwrap();
    let (frame, size) = (sim.draw(), [240.0, 135.0]);
    let view = frame.view_2d(camera, Screen2d::new(size).snap(1.0)).unwrap();
    let place = view.place(&frame, sprite).unwrap();
    let pixel = [0, 1].map(|axis| ((place[axis] - view.target[axis]) * view.zoom[axis] + 1.0) * size[axis] / 2.0);
    assert!(pixel.iter().all(|value| (value - value.round()).abs() < 1e-3), "{pixel:?}");
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Plan {
    Play { recording: evenstep::Trajectory },
}

impl Component for Plan {
    const NAME: &'static str = "plan";
}

#[test]
fn a_trajectory_in_a_tagged_enum_is_read_back_from_bytes() {
    let mut sim = Simulation::new(Rate::hz(50).unwrap());
    let recording = evenstep::Trajectory::new([(0.0, Transform::IDENTITY)]).unwrap();
    sim.spawn(Node::new("actor").with(Plan::Play { recording })).unwrap();
    sim.load_snapshot(&sim.snapshot().to_bytes().unwrap()).unwrap();
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Chain(Option<Box<Chain>>);

impl Component for Chain {
    const NAME: &'static str = "chain";
}

#[test]
fn bytes_that_would_load_as_another_state_are_refused() {
    let (mut sim, chain) = (Simulation::new(Rate::hz(50).unwrap()), Chain(Some(Box::new(Chain(None)))));
    let node = sim.spawn(Node::new("actor").with(chain.clone())).unwrap();
    if let Ok(snapshot) = sim.snapshot().to_bytes().and_then(|bytes| sim.load_snapshot(&bytes)) {
        sim.restore(&snapshot).unwrap();
        assert_eq!(sim.get::<Chain>(node), Some(&chain));
    }
}

#[test]
fn a_shake_that_was_accepted_is_drawn_finite() {
    let mut sim = Simulation::new(Rate::hz(50).unwrap());
    let shake = Shake::new([0.0; 3]).rotation_amplitude([1e160, 0.0, 0.0]).with_trauma(1.0);
    let Ok(node) = sim.spawn(Node::new("camera").with(shake)) else { return };
    let frame = sim.advance(Duration::from_millis(70));
    assert!(frame.pose(node).unwrap().rotation().iter().all(|x| x.is_finite()), "{:?}", frame.errors());
}

#[test]
fn a_caught_panic_leaves_no_system_s_authority_behind() {
    struct Once;
    impl System for Once {
        fn priority(&self) -> Priority {
            Priority::PHYSICS
        }
        fn authority(&self) -> Authority {
            Authority::Physics
        }
        fn run(&self, step: &mut Step<'_>) -> Result {
            assert!(step.number() != 1, "the game's bug");
            Ok(())
        }
    }
    let mut sim = at_50_hz();
    let node = sim.spawn(Node::new("crate")).unwrap();
    sim.add_system(Once).unwrap();
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| sim.step())).is_err());
    (0..5).for_each(|_| sim.step());
    assert_eq!(sim.set_position(node, [1.0, 0.0, 0.0]), Ok(()));
}

#[test]
fn the_largest_values_that_are_accepted_are_never_drawn_as_nan() -> Result {
    for huge in [1e20, 1e39, 1e160, f64::MAX] {
        let mut sim = new_sim::<()>();
        let parent = sim.spawn(Node::new("parent").scaled([huge; 3]).at([huge, 0.0, 0.0]))?;
        let child = sim.spawn(Node::new("child").under(parent).at([huge; 3]).blend(Blend::Cubic))?;
        sim.spawn(Node::new("camera").with(Follow::behind(child, 5.0).spring(2.0)).with(LookAt::new(child)))?;
        for sign in [1.0, -1.0, 1.0] {
            sim.set_position(parent, [sign * huge, 0.0, 0.0])?;
            let frame = sim.advance(Duration::from_millis(27));
            let numbers: Vec<_> = frame.matrices().iter().flat_map(|matrix| matrix.to_columns()).flatten().collect();
            assert!(!numbers.iter().any(|number| number.is_nan()), "{huge}: {numbers:?}");
        }
    }
    Ok(())
}

#[test]
fn a_simulation_with_no_steps_or_no_frames_does_not_grow() -> Result {
    for is_paused in [true, false] {
        let mut sim = new_sim::<()>();
        let kart = sim.spawn(Node::new("kart"))?;
        sim.spawn(Node::new("camera").with(Follow::behind(kart, 5.0)))?;
        sim.clock_mut().set_paused(is_paused);
        let mut busy = || {
            for _ in 0..1000 {
                let spark = sim.spawn(Node::unnamed()).unwrap();
                sim.teleport(kart, [1.0, 0.0, 0.0]).unwrap();
                sim.warp_all(Transform::at([1.0, 0.0, 0.0])).unwrap();
                sim.despawn_lingering(spark).unwrap();
                if is_paused { _ = sim.advance(FRAME) } else { sim.step() }
            }
        };
        assert!(allocation_counter::measure(&mut busy).bytes_current > 0);
        assert_eq!(allocation_counter::measure(busy).bytes_current, 0, "paused: {is_paused}");
    }
    Ok(())
}

#[test]
fn errors_have_kinds_with_lasting_names() -> Result {
    let mut sim = new_sim::<()>();
    let node = sim.spawn(Node::unnamed())?;
    let invalid = sim.set_position(node, [f64::NAN; 3]).unwrap_err();
    sim.despawn(node)?;
    let stale = sim.teleport(node, [0.0; 3]).unwrap_err();
    assert_eq!([invalid, stale].map(|error| error.kind().name()), ["invalid_value", "stale_node"]);
    Ok(())
}
