use crate::*;
use evenstep::{Button, Delta, Messages, Random};

evenstep::input! {
    struct Controls {
        fire: Button,
        mouse: Delta,
        stick: f64,
        orders: Messages<u32>,
    }
}

fn frame(sim: &mut Simulation<Controls>, elapsed: Duration) -> Vec<Controls> {
    let mut seen = Vec::new();
    sim.advance_with(elapsed, |step| {
        seen.push(step.input().clone());
        Ok(())
    });
    seen
}

#[test]
fn taps_wait_for_a_step_and_reach_only_the_first() {
    let mut sim = Simulation::<Controls>::with_input(hz(50), 0);
    for down in [true, false, true, false, true, true] {
        sim.input_mut().fire.set(down);
        assert!(frame(&mut sim, ms(1)).is_empty());
    }
    let seen = frame(&mut sim, ms(40));
    let seen: Vec<_> =
        seen.iter().map(|seen| (seen.fire.presses(), seen.fire.releases(), seen.fire.is_held())).collect();
    assert_eq!(seen, [(3, 2, true), (0, 0, true)]);
}

#[test]
fn a_delta_that_is_not_finite_leaves_the_sum() {
    let mut delta = Delta::default();
    delta.add(1, 2).unwrap();
    assert!(delta.add(5, f64::NAN).is_err());
    assert_eq!(delta.sum(), [1.0, 2.0]);
}

#[test]
fn every_event_reaches_exactly_one_step_from_5_to_1000_fps() {
    let mut random = Random::new(7);
    for case in 0..40 {
        let fps = 5.0 * libm::pow(200.0, f64::from(case) / 39.0);
        let mut sim = Simulation::<Controls>::with_input(hz(10 + random.below(110) as u32), 0);
        let (mut seen, mut taps, mut moved, mut sent) = (Vec::new(), 0, 0.0, 0);
        for _ in 0..100 {
            let (input, stick, by) = (sim.input_mut(), random.unit(), random.below(41) as f64 - 20.0);
            for _ in 0..random.below(3) {
                input.fire.set(true);
                input.fire.set(false);
                taps += 1;
            }
            for _ in 0..random.below(3) {
                input.orders.send(sent);
                sent += 1;
            }
            input.mouse.add(by, -by).unwrap();
            (input.stick, moved) = (stick, moved + by);
            let steps = frame(&mut sim, Duration::from_secs_f64(random.between(0.5..1.5) / fps));
            assert!(steps.iter().all(|step| step.stick == stick));
            seen.extend(steps);
        }
        seen.extend(frame(&mut sim, ms(100)));
        assert_eq!(seen.iter().map(|step| step.fire.presses()).sum::<u32>(), taps);
        assert!(seen.iter().all(|step| step.fire.was_released() == (step.fire.releases() > 0)));
        assert_eq!(seen.iter().map(|step| step.fire.releases()).sum::<u32>(), taps);
        assert_eq!([0, 1].map(|axis| seen.iter().map(|step| step.mouse.sum()[axis]).sum::<f64>()), [moved, -moved]);
        assert!(seen.iter().flat_map(|step| step.orders.iter().copied()).eq(0..sent), "at {fps} fps");
    }
}
