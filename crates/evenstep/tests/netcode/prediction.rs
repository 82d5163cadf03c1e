use crate::*;

/// The player walks by the input.
fn walker() -> (Sim, NodeId, Prediction<f64, f64>) {
    let mut sim = Sim::with_input(hz(64), 0);
    let player = sim.spawn(Node::new("player")).unwrap();
    let x = move |scene: &Scene| scene.transform(player).map(|pose| pose.position()[0]).ok_or(Error::StaleNode(player));
    sim.on_step(Priority::COMMANDS, move |step| {
        let to = x(step)? + step.input();
        step.set_position(player, [to, 0.0, 0.0])
    });
    (sim, player, Prediction::new(x, move |scene, &x| scene.correct(player, [x, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0])))
}

/// Step `n` has the input `n`.
fn walk(sim: &mut Sim, prediction: &mut Prediction<f64, f64>, steps: u64) {
    for _ in 0..steps {
        *sim.input_mut() = (sim.steps() + 1) as f64;
        prediction.step(sim).unwrap();
    }
}

#[test]
fn a_state_that_was_predicted_only_confirms() {
    let (mut sim, _, mut prediction) = walker();
    walk(&mut sim, &mut prediction, 5);
    sim.draw();
    assert_eq!(prediction.confirm(&mut sim, 3, &6.0), Ok(false));
    assert_eq!(prediction.unconfirmed().collect::<Vec<_>>(), [(4, &4.0), (5, &5.0)]);
    // An older packet comes late.
    assert_eq!(prediction.confirm(&mut sim, 2, &99.0), Ok(false));
    assert_eq!(sim.draw().steps(), 0);
}

#[test]
fn another_state_is_rolled_back_to_once_and_the_picture_fades_over() {
    for confirmed in [3_u8, 5] {
        let (mut sim, player, mut prediction) = walker();
        walk(&mut sim, &mut prediction, 5);
        let before = drawn_x(&sim.draw_at(0.5), player);
        *sim.input_mut() = -1.0;
        let servers = f64::from((1..=confirmed).sum::<u8>()) + 0.5;
        assert_eq!(prediction.confirm(&mut sim, confirmed.into(), &servers), Ok(true));
        assert_eq!((sim.steps(), sim.transform(player).unwrap().position()[0], *sim.input_mut()), (5, 15.5, -1.0));
        let frame = sim.draw_at(0.5);
        assert!((drawn_x(&frame, player) - before).abs() < 1e-9 && !frame.is_cut(player));

        walk(&mut sim, &mut prediction, 1);
        assert_eq!(prediction.confirm(&mut sim, 5, &15.5), Ok(false));
        assert_eq!(prediction.confirm(&mut sim, 6, &21.5), Ok(false));
    }
}

#[test]
fn a_bad_answer_is_an_error_that_leaves_the_simulation_in_the_present() {
    let (mut sim, player, mut prediction) = walker();
    walk(&mut sim, &mut prediction, 5);
    for (step, state) in [(6, 0.0), (2, f64::NAN)] {
        assert_eq!(prediction.confirm(&mut sim, step, &state).unwrap_err().kind(), ErrorKind::InvalidValue);
        assert_eq!((sim.steps(), sim.transform(player).unwrap().position()[0]), (5, 15.0));
    }
}

#[test]
fn it_keeps_a_bounded_run_of_steps_that_leads_to_the_present() {
    let (mut sim, _, mut prediction) = walker();
    walk(&mut sim, &mut prediction, 300);
    assert!(prediction.unconfirmed().map(|(step, _)| step).eq(45..=300));
    sim.step();
    assert_eq!(prediction.confirm(&mut sim, 290, &0.0), Ok(false));
    assert_eq!(prediction.unconfirmed().count(), 0);
}
