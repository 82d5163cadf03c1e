use crate::*;
use evenstep::{Alpha, Clock, ClockGroup, Motion, MoveTo, Node, Priority, Random};

/// The node's x is the simulation time.
fn with_hand(rate: u32) -> (Simulation, NodeId) {
    let mut sim = at_hz(rate);
    let hand = sim.spawn(Node::unnamed().with(Motion::linear([1.0, 0.0, 0.0])).launched()).unwrap();
    (sim, hand)
}

fn drawn_x(sim: &mut Simulation, elapsed: Duration, node: NodeId) -> f64 {
    sim.advance(elapsed).pose(node).unwrap().position()[0]
}

#[test]
fn a_decimal_rate_is_an_exact_ratio() {
    for (decimal, steps, seconds) in [(59.94, 2997, 50), (0.1, 1, 10), (29.97, 2997, 100), (1e6, 1_000_000, 1)] {
        assert_eq!(hz(decimal), Rate::ratio(steps, seconds).unwrap());
    }
}

#[test]
fn bad_rates_scales_and_limits_are_refused() {
    let mut clock = Clock::new(hz(50));
    for bad in [-1.0, f64::NAN, f64::INFINITY, 2e6] {
        assert!(Rate::hz(bad).is_err() && clock.set_time_scale(bad).is_err(), "{bad}");
    }
    assert!(Rate::hz(0).is_err() && Rate::hz(1e-300).is_err() && Rate::ratio(1, 0).is_err());
    assert!(clock.set_max_steps(0).is_err());
    assert_eq!(clock.advance(ms(100)), 5);
}

#[test]
fn alpha_is_clamped_and_counts_as_zero_when_not_finite() {
    let alphas = [-1.0, 0.25, 7.0, f64::NAN, f64::INFINITY].map(|alpha| Alpha::new(alpha).get());
    assert_eq!(alphas, [0.0, 0.25, 1.0, 0.0, 0.0]);
}

#[test]
fn a_step_is_due_at_its_end_and_not_a_nanosecond_before() {
    let mut clock = Clock::new(hz(60));
    assert_eq!(clock.advance(Duration::from_nanos(49_999_999)), 2);
    assert_eq!((clock.advance(Duration::from_nanos(1)), clock.alpha()), (1, Alpha::PREVIOUS));
}

#[test]
fn the_step_count_is_exact_after_30_days() {
    for (rate, expected) in [(60.0, 155_520_000), (59.94, 155_364_480)] {
        let (mut clock, mut random) = (Clock::new(hz(rate)), Random::new(1));
        clock.set_max_steps(u32::MAX).unwrap();
        let (mut left, mut steps) = (Duration::from_secs(30 * 86_400), 0);
        while !left.is_zero() {
            let elapsed = Duration::from_secs_f64(random.between(0.0..30.0)).min(left);
            (left, steps) = (left - elapsed, steps + clock.advance(elapsed));
        }
        assert_eq!((steps, clock.alpha()), (expected, Alpha::PREVIOUS));
    }
}

#[test]
fn a_frame_runs_a_quarter_second_of_steps_and_at_least_five() {
    for (rate, expected) in [(1.0, 5), (10.0, 5), (50.0, 12), (59.94, 14), (60.0, 15), (1000.0, 250)] {
        assert_eq!(Clock::new(hz(rate)).advance(ms(60_000)), expected);
    }
}

#[test]
fn a_stall_keeps_one_step_and_reports_the_rest_as_dropped() {
    let mut sim = at_hz(50);
    let frame = sim.advance(ms(1000));
    assert_eq!((frame.steps(), frame.alpha(), frame.dropped()), (12, Alpha::CURRENT, ms(740)));
    let frame = sim.advance(ms(10));
    assert_eq!((frame.steps(), frame.alpha().get(), frame.dropped()), (1, 0.5, ms(0)));

    let mut clock = Clock::new(hz(50));
    assert_eq!((clock.advance(ms(1000)), clock.alpha(), clock.dropped()), (12, Alpha::CURRENT, ms(740)));
}

#[test]
fn less_than_a_step_over_the_limit_is_not_dropped() {
    let frame_of = |millis| at_hz(50).advance(ms(millis)).dropped();
    assert_eq!((frame_of(259), frame_of(261)), (ms(0), ms(1)));
}

#[test]
fn the_longest_frame_at_the_highest_scale_is_survived() {
    let mut clock = Clock::new(Rate::ratio(u32::MAX, 4297).unwrap());
    clock.set_time_scale(1e6).unwrap();
    clock.set_pacer(Some(evenstep::Pacer::for_display(60.0).unwrap()));
    for _ in 0..40 {
        assert_eq!(clock.advance(Duration::MAX), clock.max_steps());
    }
}

#[test]
fn time_scale_changes_how_fast_steps_come_and_not_their_size() {
    let (mut sim, hand) = with_hand(50);
    sim.clock_mut().set_time_scale(0.25).unwrap();
    (0..100).for_each(|_| _ = sim.advance(ms(8)));
    assert_eq!(sim.steps(), 10);
    assert_near(position(&sim, hand), [0.2, 0.0, 0.0]);
}

#[test]
fn a_paused_picture_holds_even_after_a_stall_and_keeps_its_scale() {
    for before in [100, 5000] {
        let (mut sim, hand) = with_hand(50);
        sim.clock_mut().set_time_scale(0.5).unwrap();
        let held = drawn_x(&mut sim, ms(before), hand);
        sim.clock_mut().set_paused(true);
        assert_eq!(drawn_x(&mut sim, ms(333), hand), held);
        sim.clock_mut().set_paused(false);
        assert_near([drawn_x(&mut sim, ms(10), hand)], [held + 0.005]);
    }
}

#[test]
fn a_paused_simulation_is_stepped_one_step_at_a_time() {
    let (mut sim, hand) = with_hand(50);
    let held = drawn_x(&mut sim, ms(50), hand);
    sim.clock_mut().set_paused(true);
    sim.step();
    assert_near([drawn_x(&mut sim, ms(100), hand)], [held + 0.02]);
    assert_eq!(sim.steps(), 3);
}

#[test]
fn the_picture_keeps_its_speed_through_changes_of_rate() {
    let (mut sim, hand) = with_hand(50);
    sim.on_step(Priority::EVENTS, |step| {
        let rate = [10, 240, 50, 7, 60][step.random().below(5)];
        step.set_rate(hz(rate));
        Ok(())
    });
    for frame in 10..1000 {
        let x = drawn_x(&mut sim, ms(if frame == 10 { 30 } else { 3 }), hand);
        let expected = f64::from(frame) * 0.003 - 0.02;
        assert!((x - expected).abs() < 1e-7 && (sim.shown_time() - x).abs() < 1e-9, "{x} for {expected}");
    }
}

#[test]
fn a_rate_changes_from_the_next_step_and_time_is_the_exact_sum() {
    let mut sim = at_hz(60);
    sim.on_step(Priority::COMMANDS, |step| {
        if step.number() == 30 {
            step.set_rate(hz(50));
        }
        let dt = step.dt();
        note(step, dt)
    });
    let node = sim.spawn(Node::unnamed().with(MoveTo::new([6.0, 0.0, 0.0], 3.0))).unwrap();
    run(&mut sim, 55);
    assert_eq!((sim.time(), &notes(&sim)[29..31]), (1.0, &[1.0 / 60.0, 0.02][..]));
    assert_near(position(&sim, node), [2.0, 0.0, 0.0]);
}

#[test]
fn grouped_clocks_step_in_order_of_end_time_at_any_frame_rate() {
    let ends = |member, period| (1..=2000 / period).map(move |step| (step * period, member));
    let mut expected: Vec<_> = ends(0, 20).chain(ends(1, 50)).collect();
    expected.sort();
    for frame in [1, 16, 125] {
        let (mut group, mut order) = (ClockGroup::new(Clock::new(hz(50)), [hz(20)]), Vec::new());
        for now in (1..=2000 / frame).map(|count| count * frame) {
            group.advance(ms(frame));
            order.extend(std::iter::from_fn(|| group.next_due()));
            assert_near([group.alpha(1).unwrap().get()], [(now % 50) as f64 / 50.0]);
        }
        assert!(order.iter().eq(expected.iter().map(|(_, member)| member)));
    }
}
