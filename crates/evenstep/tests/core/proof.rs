use crate::*;
use evenstep::{
    Blend, Error, Follow, Frame, Game, HostStep, Judder, JudderMeter, Motion, Node, Priority, StateWriter, Verify,
};

fn race() -> evenstep::Result<Simulation> {
    let mut sim = at_hz(50);
    let kart = sim.spawn(Node::new("kart").at([1.0, 0.0, 0.0]).with(Motion::linear([0.0, 0.0, -10.0])))?;
    sim.spawn(Node::new("camera").with(Follow::behind(kart, 6.0).spring(2.0)))?;
    sim.spawn(Node::new("marker"))?;
    sim.on_step(Priority::SENSORS, move |step| match step.random().below(10) {
        0 => step.teleport(kart, [1.0, 0.0, 0.0]),
        _ => Ok(()),
    });
    Ok(sim)
}

#[test]
fn a_sound_simulation_is_the_same_in_every_run_and_to_plain_stepping() {
    let verdict = Verify::steps(60).run(race).unwrap();
    assert!(verdict.is_identical() && verdict.differing_steps == 0, "{verdict}");
    for kind in ["position", "motion", "simulation"] {
        assert!(verdict.covered.iter().any(|covered| covered == kind), "{:?}", verdict.covered);
    }
    let mut sim = race().unwrap();
    let plain = (0..60).fold(evenstep::StateHash::default(), |hash, _| {
        sim.step();
        hash.then(sim.hash().unwrap())
    });
    assert_eq!(verdict.hash, plain);
}

#[test]
fn a_nudge_is_caught_and_named_with_both_values() {
    let verdict = Verify::steps(30).nudge(17, "kart").run(race).unwrap();
    let first = verdict.first.unwrap().0;
    assert_eq!((first.step, first.node.as_deref(), first.field.as_deref()), (17, Some("kart"), Some("position.x")));
    assert_eq!(first.values.unwrap(), ["1.0", "1.0000000000000002"]);
}

#[test]
fn a_nudge_that_cannot_be_made_is_an_error_and_not_a_pass() {
    let after_a_step = || {
        let mut sim = race()?;
        sim.step();
        Ok::<_, Error>(sim)
    };
    for (steps, at, node) in [(5, 1, "kart"), (5, 7, "kart"), (5, 6, "nobody"), (u64::MAX, 0, "kart")] {
        assert!(Verify::steps(steps).nudge(at, node).run(after_a_step).is_err());
    }
}

/// Keeps where the kart was, from the picture or from the step, and may put the marker there.
struct Tracker {
    kart: NodeId,
    seen: [f64; 3],
    leaks: bool,
    marks: bool,
}

impl Game<()> for Tracker {
    fn step(&mut self, step: &mut HostStep<'_>) -> evenstep::Result {
        if !self.leaks {
            self.seen = position(step, self.kart);
        }
        let marker = step.find("marker").filter(|_| self.marks);
        marker.map_or(Ok(()), |marker| step.set_position(marker, self.seen))
    }

    fn frame(&mut self, frame: &Frame<'_>) {
        if self.leaks {
            self.seen = frame.pose(self.kart).unwrap().position();
        }
    }

    fn describe(&self, state: &mut StateWriter) {
        state.add("seen", &self.seen);
    }
}

#[test]
fn a_leaked_render_pose_is_caught_in_the_scene_and_in_the_games_own_state() {
    let named = |leaks, marks| {
        let build = || {
            let sim = race()?;
            let kart = sim.find("kart").unwrap();
            Ok::<_, Error>((sim, Tracker { kart, seen: [0.0; 3], leaks, marks }))
        };
        Verify::steps(20).run_game(build).unwrap().first.map(|(first, _)| (first.node, first.field.unwrap()))
    };
    assert_eq!(named(false, true), None);
    assert_eq!(named(true, true), Some((Some("marker".into()), "position.z".into())));
    assert_eq!(named(true, false), Some((None, "seen[2]".into())));
}

#[test]
fn a_node_that_only_one_run_has_is_named() {
    let mut built = 0;
    let verdict = Verify::steps(1).run(|| {
        let mut sim = race()?;
        built += 1;
        if built == 3 {
            sim.spawn(Node::new("ghost"))?;
        }
        Ok::<_, Error>(sim)
    });
    let (first, run) = verdict.unwrap().first.unwrap();
    assert_eq!((first.node.as_deref(), first.values.unwrap()[0].as_str(), run), (Some("ghost"), "absent", 2));
}

/// A kart at 10 m/s as a camera sees it, at 50 Hz and 250 frames a second. It is teleported once.
fn judder(kart: Blend, camera: Blend, camera_speed: f64) -> Judder {
    let (mut sim, mut meter) = (at_hz(50), JudderMeter::new());
    let mut spawn = |blend, speed| sim.spawn(Node::unnamed().blend(blend).with(Motion::linear([speed, 0.0, 0.0])));
    let (kart, camera) = (spawn(kart, 10.0).unwrap(), spawn(camera, camera_speed).unwrap());
    sim.on_step(Priority::COMMANDS, move |step| match step.number() {
        100 => step.teleport(kart, [500.0, 0.0, 0.0]),
        _ => Ok(()),
    });
    for count in 1..=1000 {
        sim.begin_frame(ms(4));
        while sim.take_due_step() {
            sim.step();
            let seen = position(&sim, kart)[0] - position(&sim, camera)[0];
            meter.step(sim.time(), [seen, 0.0, 0.0], sim.steps() == 100).unwrap();
        }
        let (shown, frame) = (sim.shown_time(), sim.draw());
        let [kart, camera] = [kart, camera].map(|node| frame.pose(node).unwrap().position()[0]);
        meter.frame(f64::from(count) * 0.004, shown, [kart - camera, 0.0, 0.0]).unwrap();
    }
    meter.judder()
}

#[test]
fn a_blended_picture_has_no_judder_even_with_a_cut() {
    let judder = judder(Blend::Linear, Blend::Linear, 5.0);
    assert!(judder.held_share == 0.0 && judder.speed_error < 1e-9 && judder.moving_frames > 950, "{judder:?}");
}

/// Four frames in five err by the speed and the fifth by four times it, so the RMS is twice the speed.
#[test]
fn an_unblended_node_is_held_in_four_frames_of_five() {
    let judder = judder(Blend::None, Blend::Linear, 0.0);
    assert!(distance([judder.held_share, judder.speed_error], [0.8, 2.0]) < 0.01, "{judder:?}");
}

#[test]
fn judder_that_has_only_moved_to_the_camera_is_caught() {
    let behind = judder(Blend::Linear, Blend::None, 5.0);
    assert!(behind.held_share == 0.0 && (behind.speed_error - 2.0).abs() < 0.01, "{behind:?}");
    let keeping_up = |camera| judder(Blend::Linear, camera, 10.0).absolute_speed_error;
    assert!((keeping_up(Blend::None) - 20.0).abs() < 0.1 && keeping_up(Blend::Linear) < 1e-9);
}

#[test]
fn the_meter_refuses_bad_samples() {
    let mut meter = JudderMeter::new();
    assert_eq!(meter.frame(0.0, 0.0, [0.0; 3]), Ok(None));
    meter.step(1.0, [0.0; 3], false).unwrap();
    assert!(meter.step(1.0, [0.0; 3], false).is_err() && meter.step(2.0, [f64::NAN; 3], false).is_err());
    assert!(meter.frame(f64::NAN, 0.0, [0.0; 3]).is_err());
    assert_eq!(meter.judder(), Judder::default());
}
