//! Hit-stop and slow motion, and the shake that goes on through them.

use crate::support::*;

/// A mover of 1 m/s, and a camera that shows a shaking shot. Step 10 asks for `delay`.
fn game(delay: fn(&mut Step<'_>) -> Result) -> (Simulation, NodeId, NodeId) {
    let mut sim = at_hz(50);
    let mover = mover(&mut sim, [1.0, 0.0, 0.0]);
    sim.spawn(Node::unnamed().with(Shot::new(0)).with(Shake::new([1.0; 3]).frequency(3.0).decay(0.5))).unwrap();
    let camera = sim.spawn(Node::unnamed().with(Director::new(Transition::CUT))).unwrap();
    sim.on_step(Priority::EVENTS, move |step| if step.number() == 10 { delay(step) } else { Ok(()) });
    (sim, mover, camera)
}

#[test]
fn a_hit_stop_holds_the_end_of_its_step_for_exactly_its_time_at_any_frame_length() {
    for frame in [1, 7, 50, 130] {
        let (mut sim, mover, _) = game(|step| step.hit_stop(0.1).and(step.hit_stop(0.05)));
        for time in (frame..600).step_by(frame) {
            // The picture trails by a step, so it reaches the end of step 10 at 220 ms.
            let shown = time.min(220) + time.saturating_sub(320);
            assert_close(
                drawn(&sim.advance(millis(frame as u64)), mover).x,
                shown.saturating_sub(20).max(20) as f64 / 1e3,
                0.02 * f64::from(time < 40) + 1e-9,
            );
        }
    }
}

#[test]
fn slow_motion_draws_steps_out_smoothly_for_its_time_and_keeps_their_length() {
    let (mut sim, mover, _) = game(|step| step.slow_motion(0.25, 0.4));
    sim.advance(millis(100));
    for time in 101..900 {
        let slow = (f64::from(time) - 200.0).clamp(0.0, 400.0);
        assert_close(drawn(&sim.advance(millis(1)), mover).x, (f64::from(time) - 20.0 - 0.75 * slow) / 1e3, 1e-9);
    }
    assert_close(sim.time(), sim.steps() as f64 / 50.0, 1e-12);
}

#[test]
fn shake_keeps_its_speed_and_has_no_jump_through_a_delay_and_stands_still_in_a_pause() {
    let delays: [fn(&mut Step<'_>) -> Result; 2] = [|step| step.hit_stop(0.4), |step| step.slow_motion(0.1, 0.4)];
    for delay in delays {
        let ((mut sim, _, camera), (mut plain, ..)) = (game(delay), game(|_| Ok(())));
        sim.advance(millis(100));
        plain.advance(millis(100));
        let mut last = drawn(&sim.frame(), camera);
        for time in 101..1000 {
            let now = drawn(&sim.advance(millis(1)), camera);
            let steady = plain.advance(millis(1));
            assert!((1e-7..0.03).contains(&now.distance(last)), "{last} to {now} at {time} ms");
            // While it is worked out for each frame, it does not trail by a step.
            if time % 20 == 0 && (240..=600).contains(&time) {
                assert!(steady.alpha().get() < 1e-9);
                assert_near(now, drawn(&plain.draw_at(1.0), camera), 1e-9);
            }
            last = now;
        }
        let (mut sim, ..) = game(delay);
        let before = drawn(&sim.advance(millis(250)), camera);
        sim.clock_mut().set_paused(true);
        assert_eq!(drawn(&sim.advance(millis(50)), camera), before);
    }
}

#[test]
fn a_delay_is_state_that_a_save_and_a_rollback_keep() {
    let slow: fn(&mut Step<'_>) -> Result = |step| step.slow_motion(0.5, f64::INFINITY);
    assert!(Verify::steps(30).run(|| Ok::<_, Error>(game(slow).0)).unwrap().is_identical());
    let ((mut sim, mover, _), (mut other, ..)) = (game(slow), game(|_| Ok(())));
    sim.advance(millis(150));
    let early = sim.snapshot();
    let shown = drawn(&sim.advance(millis(110)), mover);
    let present = sim.steps();
    sim.roll_back(&early).unwrap();
    (early.steps()..present).for_each(|_| sim.step());
    assert_eq!(drawn(&sim.draw(), mover), shown);

    other.restore(&other.load_snapshot(&sim.snapshot().to_bytes().unwrap()).unwrap()).unwrap();
    assert_eq!(other.advance(millis(160)).steps(), 4);
}

#[test]
fn a_delay_out_of_range_is_refused() {
    let mut sim = at_hz(50);
    sim.step_with(|step| {
        let refusals =
            [step.hit_stop(f64::NAN), step.hit_stop(61.0), step.slow_motion(0.0, 1.0), step.slow_motion(0.5, -1.0)];
        assert!(refusals.iter().all(|refusal| matches!(refusal, Err(Error::InvalidValue { .. }))));
        Ok(())
    });
    assert_eq!(sim.advance(millis(100)).steps(), 6);
}

#[test]
fn a_warp_in_a_hit_stop_turns_the_shake_that_a_new_child_is_kept_clear_of() {
    let drawn_after = |turn: DQuat| {
        let mut sim = at_hz(50);
        let shaker = sim.spawn(Node::unnamed().with(Shake::new([1.0; 3]).frequency(3.0))).unwrap();
        let child = marker(&mut sim, [1.0, 2.0, 3.0]);
        sim.on_step(Priority::EVENTS, |step| if step.number() == 10 { step.hit_stop(0.4) } else { Ok(()) });
        sim.advance(millis(200));
        sim.advance(millis(200));
        sim.warp_all(Transform::IDENTITY.with_rotation(turn.to_array())).unwrap();
        sim.reparent(child, Some(shaker)).unwrap();
        sim.step();
        drawn(&sim.draw(), child)
    };
    let turn = DQuat::from_rotation_y(2.0);
    assert_near(drawn_after(turn), turn * drawn_after(DQuat::IDENTITY), 1e-9);
}
