//! Server poses and pacing, through stalls and silences.

use crate::*;

/// The largest second difference.
fn jolt(path: &[DVec3]) -> f64 {
    most(path.windows(3).map(|w| (w[0] - 2.0 * w[1] + w[2]).length()))
}

#[test]
fn a_remote_is_back_within_its_greatest_delay_soon_after_a_stall() -> Result {
    // The sender goes at 1 m/s and sends 20 poses a second, which take 50 ms. So metres behind are seconds behind.
    let run = |stall: f64, paused: bool| -> Result<[f64; 2]> {
        let mut sim = Simulation::new(Rate::hz(50)?);
        let rival = sim.spawn(Node::new("rival").with(Remote::new().max_delay(0.5)))?;
        let (mut now, mut sent, mut later, mut last_late) = (0.0, 0, 0.0, 10.0 + stall);
        for n in 0..7200 {
            let elapsed = if n == 600 { stall } else { 1.0 / 60.0 };
            now += elapsed;
            sim.clock_mut().set_paused(paused && n == 600);
            while f64::from(sent) * 0.05 + 0.05 <= now {
                let time = f64::from(sent) * 0.05;
                Remote::receive(&mut sim, rival, time, Transform::at([time, 0.0, 0.0]), 0)?;
                sent += 1;
            }
            let behind = now - drawn(&sim.advance(secs(elapsed)), rival).x;
            later = if n == 900 { behind } else { later };
            last_late = if n > 600 && behind > 0.6 { now } else { last_late };
        }
        Ok([later, last_late - 10.0 - stall])
    };
    assert!(run(0.1, false)?[0] < 0.6, "a hitch that drops no time does no harm");
    let all = [run(1.0, false)?, run(2.0, false)?, run(5.0, false)?, run(10.0, true)?];
    assert!(
        all.iter().all(|[behind, _]| *behind < 0.6),
        "after stalls of 1, 2 and 5 s and a pause of 10 s, [seconds behind 5 s later, seconds over max_delay out of 110]: {all:.2?}"
    );
    Ok(())
}

#[test]
fn a_remote_that_was_silent_at_rest_sets_off_without_a_jump() -> Result {
    // 5 m/s, at rest from 4 s to 9 s, with 10 poses a second.
    let run = |silent: bool| -> Result<f64> {
        let mut sim = Simulation::new(Rate::hz(50)?);
        let rival = sim.spawn(Node::new("rival").with(Remote::new()))?;
        let (mut sent, mut path) = (0, Vec::new());
        for n in 0..144 * 11 {
            while f64::from(sent) * 0.1 + 0.05 <= f64::from(n) / 144.0 {
                let time = f64::from(sent) * 0.1;
                if !(silent && (42..=90).contains(&sent)) {
                    let x = 5.0 * (time.min(4.0) + (time - 9.0).max(0.0));
                    Remote::receive(&mut sim, rival, time, Transform::at([x, 0.0, 0.0]), 0)?;
                }
                sent += 1;
            }
            path.push(drawn(&sim.advance(secs(1.0 / 144.0)), rival));
        }
        Ok(stride(&path[144 * 8..]) * 144.0)
    };
    assert!(run(false)? < 5.5, "a sender that never stops sending is drawn at its speed");
    let speed = run(true)?;
    assert!(speed < 7.5, "a rival that does 5 m/s was drawn at {speed:.1} m/s");
    Ok(())
}

#[test]
fn a_pacer_does_not_worsen_a_long_frame_time_and_the_short_one_after_it() -> Result {
    let run = |pacer: Option<Pacer>, late: f64| -> Result<f64> {
        let mut sim = Simulation::new(Rate::hz(50)?);
        sim.clock_mut().set_pacer(pacer);
        let sprite = sim.spawn(Node::new("sprite").with(Motion::linear([600.0, 0.0, 0.0])))?;
        // Every frame is shown on time, but one in 100 reads the clock late.
        let error = |n: usize| [late, -late].get(n % 100).copied().unwrap_or(0.0);
        let path: Vec<_> = (2..1000).map(|n| drawn(&sim.advance(secs(1.0 / 60.0 + error(n))), sprite)).collect();
        Ok(jolt(&path[300..]))
    };
    // The sprite does 10 pixels a frame.
    let (paced, unpaced) = (run(Some(Pacer::new()), 0.010)?, run(None, 0.010)?);
    assert!(paced <= unpaced, "the jolt is {paced:.1} pixels with the pacer, and {unpaced:.1} without");
    Ok(())
}
