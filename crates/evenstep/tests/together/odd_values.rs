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
