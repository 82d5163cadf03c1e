use crate::*;

fn plain(sim: Sim) -> Vec<u8> {
    record(sim, 60, full, idle)
}

fn with_eyes() -> Sim {
    let mut sim = game();
    sim.spawn(Node::new("eyes").with(FirstPerson::new())).unwrap();
    sim
}

fn nudged() -> Sim {
    let mut sim = game();
    sim.nudge_in(30, "kart");
    sim
}

#[test]
fn runs_that_were_given_different_things_are_not_comparable_and_say_why() {
    #[derive(Clone, serde::Serialize, serde::Deserialize)]
    struct Engine;
    impl Resource for Engine {
        const NAME: &'static str = "engine";
        const VERSION: &'static str = "2";
    }
    let mut newer = game();
    newer.register_resource::<Engine>().unwrap();
    let at_7 = |change: fn(&mut Sim)| {
        record(game(), 60, full, |sim, step| {
            if step == 7 {
                change(sim)
            }
        })
    };
    for (other, cause) in [
        (plain(game_with(64, 1)), Mismatch::Seed([0, 1])),
        (plain(game_with(32, 0)), Mismatch::Rate([hz(64), hz(32)])),
        (plain(newer), Mismatch::SimulationVersion(["evenstep 2".into(), "evenstep 2, engine 2".into()])),
        (record(game(), 60, |recorder| recorder.with_file("level", "2"), idle), Mismatch::Scenario("level".into())),
        (at_7(|sim| *sim.input_mut() = 1.0), Mismatch::Input(7)),
        (at_7(|sim| sim.teleport(kart(sim), [0.0; 3]).unwrap()), Mismatch::Input(7)),
        (at_7(|sim| sim.set_rate(hz(32))), Mismatch::Input(7)),
        (at_7(|sim| _ = sim.spawn(Node::unnamed())), Mismatch::Input(7)),
    ] {
        assert_eq!(diff(&plain(game()), &other), Comparison::NotComparable(cause));
    }
    let replayed = open(&plain(game())).replay(&mut game_with(64, 1)).unwrap();
    assert_eq!(replayed, Comparison::NotComparable(Mismatch::Seed([0, 1])));
}

#[test]
fn what_changes_no_shared_state_leaves_runs_comparable() {
    let jump = |sim: &mut Sim, step: u64| sim.teleport(kart(sim), [0.0, step as f64, 0.0]).unwrap();
    let with_camera = record(game(), 9, full, |sim, step| {
        jump(sim, step);
        let camera = sim.spawn(Node::unnamed().local()).unwrap();
        sim.despawn(camera).unwrap();
    });
    assert_eq!(same_steps(diff(&record(game(), 9, full, jump), &with_camera)), 9);
    assert_eq!(same_steps(diff(&plain(game()), &record(game(), 60, full, |sim, _| sim.set_rate(hz(64))))), 60);
}

#[test]
fn everything_that_is_done_between_steps_replays() {
    let bytes = record(with_eyes(), 60, full, |sim, step| {
        let (kart, eyes) = (kart(sim), sim.find("eyes").unwrap());
        *sim.input_mut() = (step / 7) as f64;
        sim.look(eyes, 0.01, 0.002).unwrap();
        match step {
            3 => sim.teleport(kart, [0.0, 9.0, 0.0]).unwrap(),
            6 => sim.warp_all(Transform::at([5.0, 0.0, 0.0])).unwrap(),
            9 => sim.set_rate(hz(30)),
            12 => sim.reparent(eyes, Some(kart)).unwrap(),
            15 => sim.correct(kart, [1.0; 3], [0.0, 0.0, 0.0, 1.0]).unwrap(),
            21 => _ = sim.spawn(Node::new("shell").with(Motion::linear([1.0; 3]))).unwrap(),
            24 => sim.get_mut::<Fuel>(kart).unwrap().litres = 5.0,
            27 => sim.set_enabled(kart, false).unwrap(),
            30 => sim.despawn_lingering(sim.find("shell").unwrap()).unwrap(),
            _ => _ = sim.draw(),
        }
    });
    assert_eq!(same_steps(open(&bytes).replay(&mut with_eyes()).unwrap()), 60);
    let mut other = with_eyes();
    other.nudge_in(14, "kart");
    assert_eq!(difference(open(&bytes).replay(&mut other).unwrap()).step, 14);
}

#[test]
fn a_recording_that_began_late_replays_from_there() {
    let mut sim = game();
    sim.set_rate(hz(30));
    run(&mut sim, 17);
    assert_eq!(same_steps(open(&plain(sim)).replay(&mut game()).unwrap()), 60);
}

#[test]
fn a_difference_in_a_users_component_is_named_with_both_values() {
    let mut leaky = game();
    leaky.on_step(Priority::FORCES, |step| {
        let (kart, lost) = (kart(step), f64::from(step.number() == 55));
        step.update(kart, |fuel: Fuel| Fuel { litres: fuel.litres - lost })
    });
    let said = diff(&plain(game()), &plain(leaky)).to_string();
    assert_eq!(said, "The runs differ, first at step 55, node \"kart\", field fuel.litres: 1000.0 against 999.0.");
}

#[test]
fn a_light_recording_finds_the_step_and_says_what_it_cannot_name() {
    let found = difference(diff(&plain(game()), &record(nudged(), 60, Recorder::light, idle)));
    assert!(found.to_string().contains("cannot be named"));
    assert_eq!((found.step, found.node, found.field), (30, None, None));
}

#[test]
fn a_seek_lands_on_its_step_from_the_keyframe_before_it() {
    let bytes = plain(game());
    for (stops, stepped) in [(&[0][..], 0), (&[19], 19), (&[20], 0), (&[47], 7), (&[60], 0), (&[1, 2, 3, 45], 8)] {
        let (mut recording, mut sim, mut count) = (open(&bytes), game(), 0);
        for &stop in stops {
            let counted = |_: &mut HostStep<'_, f64>| {
                count += 1;
                Ok(())
            };
            recording.seek_with(&mut sim, stop, counted).unwrap();
            assert_eq!((sim.steps(), sim.transform(kart(&sim)).unwrap().position()[0]), (stop, stop as f64));
        }
        assert!(count <= stepped || stops.len() > 1 && count < 45, "{count} steps for {stops:?}");
        let rest = 60 - sim.steps();
        assert_eq!(same_steps(recording.replay(&mut sim).unwrap()), rest);
    }
}

#[test]
fn a_seek_backwards_or_past_the_end_is_refused() {
    let (bytes, mut sim) = (plain(game()), game());
    let mut recording = open(&bytes);
    let mut seek = |step| recording.seek(&mut sim, step).map_err(|error| error.to_string());
    assert_eq!(seek(30), Ok(()));
    assert!(seek(29).unwrap_err().contains("back"));
    assert!(seek(61).unwrap_err().contains("ends at step 60"));
}

#[test]
fn a_seek_or_a_play_that_meets_a_difference_names_it() {
    let bytes = plain(game());
    let (mut recording, mut sim) = (open(&bytes), nudged());
    let played = (0..60).try_for_each(|_| recording.play_step(&mut sim).map(drop));
    for outcome in [played, open(&bytes).seek(&mut nudged(), 35)] {
        let Err(Error::Diverged(comparison)) = outcome else { panic!("{outcome:?}") };
        assert_eq!(difference(*comparison).step, 30);
    }
}

#[test]
fn a_writer_that_fails_is_reported_once_and_again_at_the_end() {
    let refused = game().record(Recorder::new(Disk::new(5)));
    assert!(matches!(refused, Err(Error::Io { kind: std::io::ErrorKind::WriteZero, .. })), "{refused:?}");
    let (mut sim, disk) = (game(), Disk::new(plain(game()).len() - 100));
    sim.record(full(Recorder::new(disk.clone()))).unwrap();
    run(&mut sim, 200);
    assert_eq!(sim.draw().errors().len(), 1);
    assert!(sim.finish_recording().unwrap_err().to_string().contains("could not be written"));
    assert!(open(&disk.bytes()).replay(&mut game()).unwrap().to_string().contains("cut off"));
}

#[test]
fn a_simulation_that_is_dropped_while_it_records_loses_no_step() {
    let (mut sim, disk) = (game(), Disk::new(usize::MAX));
    sim.record(Recorder::new(disk.clone())).unwrap();
    run(&mut sim, 49);
    drop(sim);
    let replayed = open(&disk.bytes()).replay(&mut game()).unwrap();
    assert!(replayed.is_identical() && !diff(&disk.bytes(), &plain(nudged())).is_identical());
    assert!(matches!(replayed, Comparison::Identical { steps: 49, cut_short: true, .. }), "{replayed}");
}

/// Each step first runs on a wrong guess, and every `depth` steps they are run again with the true input.
fn record_rolling_back(mut sim: Sim, depth: u64, window: u64) -> (Vec<u8>, Result) {
    let disk = Disk::new(usize::MAX);
    sim.record(full(Recorder::new(disk.clone())).rollback_window(window)).unwrap();
    while sim.steps() < 63 {
        let confirmed = sim.snapshot();
        *sim.input_mut() = 9.0;
        run(&mut sim, depth);
        sim.roll_back(&confirmed).unwrap();
        *sim.input_mut() = 0.0;
        run(&mut sim, depth);
    }
    let outcome = sim.finish_recording();
    (disk.bytes(), outcome)
}

#[test]
fn a_run_with_rollbacks_is_recorded_as_it_was_corrected() {
    let (bytes, outcome) = record_rolling_back(game(), 3, 3);
    assert_eq!((bytes == plain(game()), outcome), (true, Ok(())));
    assert_eq!(difference(diff(&bytes, &record_rolling_back(nudged(), 7, 8).0)).step, 30);
    assert!(record_rolling_back(game(), 3, 2).1.unwrap_err().to_string().contains("rollback_window"));
}

#[test]
fn look_input_that_waits_through_a_rollback_replays() {
    let bytes = record(
        with_eyes(),
        30,
        |recorder| recorder.rollback_window(2),
        |sim, _| {
            let (confirmed, eyes) = (sim.snapshot(), sim.find("eyes").unwrap());
            sim.step();
            sim.look(eyes, 0.01, 0.0).unwrap();
            sim.roll_back(&confirmed).unwrap();
            sim.step();
        },
    );
    assert_eq!(same_steps(open(&bytes).replay(&mut with_eyes()).unwrap()), 58);
}

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/netcode/fixtures");

#[test]
fn recordings_of_every_format_open_and_diff() {
    for format in [1, 2] {
        let read = |name| std::fs::read(format!("{FIXTURES}/{name}-{format}.recording")).unwrap();
        let [a, b] = ["plain", "nudged"].map(read);
        assert_eq!(same_steps(diff(&a, &a)), 60);
        let said = difference(diff(&a, &b)).to_string();
        assert_eq!(said, format!("step 30, node \"kart\", field position.x: 30.0 against {:?}", 30f64.next_up()));
    }
}

/// Still nodes, moving ones, and one that comes and goes.
fn crowd(nudged: &str) -> Sim {
    let mut sim = game();
    for number in 0..600 {
        let node = sim.spawn(Node::new(format!("n{number}"))).unwrap();
        if number >= 100 {
            sim.attach(node, Motion::linear([0.3, 0.7, 0.1]).with_angular_velocity([f64::from(number) / 99.0; 3]))
                .unwrap();
        }
    }
    sim.on_step(Priority::COMMANDS, |step| match step.find("visitor") {
        Some(visitor) => step.despawn(visitor),
        None => step.spawn(Node::new("visitor").with(FirstPerson::new())).map(drop),
    });
    sim.nudge_in(27, nudged);
    sim
}

#[test]
fn a_field_is_named_in_a_large_recording_however_long_ago_it_was_stored() {
    let [still, moving] = ["n50", "n599"].map(|name| record(crowd(name), 30, full, idle));
    let said = difference(diff(&still, &moving)).to_string();
    assert_eq!(said, "step 27, node \"n50\", field position.x: 5e-324 against 0.0");
    let error = open(&still).seek(&mut crowd("n599"), 29).unwrap_err();
    assert!(error.to_string().contains(&said), "{error}");
}

#[test]
fn a_still_level_is_stored_once() {
    let size = |steps| {
        let mut sim = game();
        (0..2000).for_each(|number| _ = sim.spawn(Node::unnamed().at([libm::sqrt(number.into()); 3])));
        record(sim, steps, |recorder| recorder.keyframe_every(0), idle).len()
    };
    assert!(size(1) > 10_000 && size(201) - size(1) < 200 * 40, "{} and {}", size(1), size(201));
}

#[test]
#[ignore = "writes fixtures: give them the number of a new format, and keep the old ones"]
fn make_fixtures() {
    for (name, sim) in [("plain", game()), ("nudged", nudged())] {
        let mut file = std::fs::File::create_new(format!("{FIXTURES}/{name}-2.recording")).unwrap();
        std::io::Write::write_all(&mut file, &plain(sim)).unwrap();
    }
}
