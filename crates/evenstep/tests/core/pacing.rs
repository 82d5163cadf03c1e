use crate::*;
use evenstep::{Motion, Node, Pacer, Random};

/// An estimate needs a moment to settle.
const SETTLING: usize = 120;

fn pacers() -> [Pacer; 2] {
    [Pacer::for_display(60.0).unwrap(), Pacer::new()]
}

/// Each frame is timed at up to `noise` seconds from its refresh.
fn noisy_timestamps(frames: impl Iterator<Item = f64>, noise: f64) -> Vec<f64> {
    let (mut random, mut last) = (Random::new(3), 0.0);
    let measure = |time: f64| {
        let late = random.between(-noise..noise);
        time + late - std::mem::replace(&mut last, late)
    };
    frames.map(measure).collect()
}

fn steady(rate: f64, count: usize) -> impl Iterator<Item = f64> {
    std::iter::repeat_n(1.0 / rate, count)
}

fn pace(mut pacer: Pacer, times: &[f64]) -> Vec<f64> {
    times.iter().map(|&time| pacer.pace(Duration::from_secs_f64(time)).as_secs_f64()).collect()
}

fn spread(values: &[f64]) -> f64 {
    let values = &values[SETTLING..];
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    (values.iter().map(|value| (value - mean) * (value - mean)).sum::<f64>() / values.len() as f64).sqrt()
}

fn worst_drift(measured: &[f64], paced: &[f64]) -> f64 {
    let drifts = measured.iter().zip(paced).scan(0.0, |drift: &mut f64, (measured, paced)| {
        *drift += measured - paced;
        Some(drift.abs())
    });
    drifts.fold(0.0, f64::max)
}

fn drawn_movement(pacer: Option<Pacer>, times: &[f64]) -> (Vec<f64>, Simulation) {
    let mut sim = at_hz(50);
    sim.clock_mut().set_pacer(pacer);
    let node = sim.spawn(Node::unnamed().with(Motion::linear([1.0, 0.0, 0.0]))).unwrap();
    let drawn = |&time| sim.advance(Duration::from_secs_f64(time)).pose(node).unwrap().position()[0];
    let xs: Vec<_> = times.iter().map(drawn).collect();
    (xs.windows(2).map(|pair| pair[1] - pair[0]).collect(), sim)
}

#[test]
fn pacing_cuts_the_spread_of_drawn_movement_tenfold() {
    for (rate, noise) in [(60.0, 0.001), (60.0, 0.002), (59.94, 0.002)] {
        let times = noisy_timestamps(steady(rate, 900), noise);
        let unpaced = spread(&drawn_movement(None, &times).0);
        for pacer in pacers() {
            let fall = unpaced / spread(&drawn_movement(Some(pacer), &times).0);
            assert!(fall > 10.0, "{fall} at {rate} Hz");
        }
    }
}

/// Such noise adds up, and staying within a period of its sum allows no pacer much more than this.
#[test]
fn independent_noise_falls_tenfold_over_an_hour_and_stays_within_a_period() {
    let mut random = Random::new(5);
    let times: Vec<_> = steady(60.0, 216_000).map(|time| time + random.between(-0.002..0.002)).collect();
    for pacer in pacers() {
        let paced = pace(pacer, &times);
        let fall = spread(&times) / spread(&paced);
        assert!(fall > 10.0, "{fall}");
        assert!(worst_drift(&times, &paced) < 1.0 / 60.0);
    }
}

#[test]
fn game_time_stays_within_a_period_of_wall_time_for_an_hour() {
    let times = noisy_timestamps(steady(59.94, 215_784), 0.002);
    for pacer in pacers() {
        assert!(worst_drift(&times, &pace(pacer, &times)) < 1.0 / 60.0);
    }
    let snapped: Vec<_> = steady(60.0, times.len()).collect();
    assert!(worst_drift(&times, &snapped) > 3.0);
}

#[test]
fn a_missed_frame_is_paced_as_whole_periods() {
    let mut random = Random::new(9);
    let shown: Vec<_> = (0..2000).map(|_| [1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 2.0, 3.0][random.below(8)] / 60.0).collect();
    let times = noisy_timestamps(shown.iter().copied(), 0.002);
    let errors = |times: &[f64]| times.iter().zip(&shown).map(|(time, shown)| time - shown).collect::<Vec<_>>();
    for pacer in pacers() {
        let fall = spread(&errors(&times)) / spread(&errors(&pace(pacer, &times)));
        assert!(fall > 10.0, "{fall}");
    }
}

#[test]
fn variable_refresh_passes_through_untouched() {
    let mut random = Random::new(2);
    let scattered: Vec<_> = (0..3000).map(|_| random.between(0.007..0.025)).collect();
    let swelling: Vec<_> = (0..3000).map(|frame| 0.014 + 0.006 * libm::sin(f64::from(frame) / 9.0)).collect();
    let drifting: Vec<_> = (0..3000).map(|frame| 0.012 + 0.001 * libm::sin(f64::from(frame) / 50.0)).collect();
    for times in [scattered, swelling, drifting] {
        // A given period is trusted until frames show otherwise, and what that borrowed takes a while to pay back.
        for (pacer, trusting) in pacers().into_iter().zip([SETTLING, 0]) {
            let paced = pace(pacer, &times);
            assert!(times.iter().zip(&paced).skip(trusting).all(|(time, paced)| (time - paced).abs() < 1e-9));
        }
    }
}

#[test]
fn a_steady_rate_off_the_given_grid_is_never_snapped() {
    let times: Vec<_> = steady(100.0, 300).collect();
    assert_eq!(pace(Pacer::for_display(60.0).unwrap(), &times), times);
}

#[test]
fn an_estimate_follows_a_move_to_another_display() {
    let mut pacer = Pacer::new();
    for rate in [60.0, 144.0, 75.0, 60.0] {
        for time in noisy_timestamps(steady(rate, 600), 0.0005) {
            pacer.pace(Duration::from_secs_f64(time));
        }
        let period = pacer.period().unwrap().as_secs_f64();
        assert!((period * rate - 1.0).abs() < 0.005, "{period} at {rate} Hz");
    }
}

#[test]
fn pacing_never_changes_what_steps_compute() {
    let times = noisy_timestamps(steady(60.0, 100), 0.002);
    let hash_at = |pacer, steps| {
        let mut sim = drawn_movement(pacer, &times).1;
        (sim.steps()..steps).for_each(|_| sim.step());
        sim.hash().unwrap()
    };
    assert_eq!(hash_at(None, 100), hash_at(Some(Pacer::new()), 100));
    assert_ne!(hash_at(None, 100), hash_at(Some(Pacer::new()), 101));
}
