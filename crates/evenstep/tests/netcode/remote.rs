use crate::*;

const DT: f64 = 0.02;

/// What each step showed.
struct Seen {
    x: f64,
    cut: bool,
    starved: bool,
    delay: f64,
}

/// When it arrives, its time, its x and its count of cuts.
type Packet = (f64, f64, f64, u32);

/// 20 a second, on time, of a node whose x is the sender's time.
fn steady(seconds: u32) -> impl Iterator<Item = Packet> + Clone {
    (0..seconds * 20).map(|number| f64::from(number) / 20.0).map(|time| (time, time, time, 0))
}

fn play(remote: Remote, seconds: u32, packets: impl Iterator<Item = Packet>) -> Vec<Seen> {
    let mut sim = Simulation::new(hz(50));
    let node = sim.spawn(Node::unnamed().with(remote)).unwrap();
    let mut packets: Vec<_> = packets.collect();
    packets.sort_by(|a, b| b.0.total_cmp(&a.0));
    let step = |_| {
        while let Some((_, time, x, cuts)) = packets.pop_if(|packet| packet.0 <= sim.time()) {
            Remote::receive(&mut sim, node, time, Transform::at([x, 0.0, 0.0]), cuts).unwrap();
        }
        sim.step();
        let (cut, remote) = (sim.draw().is_cut(node), sim.get::<Remote>(node).unwrap());
        Seen { x: sim.transform(node).unwrap().position()[0], cut, starved: remote.is_starved(), delay: remote.delay() }
    };
    (0..seconds * 50).map(step).collect()
}

#[track_caller]
fn assert_smooth(seen: &[Seen]) {
    for (step, pair) in seen.windows(2).enumerate() {
        let speed = (pair[1].x - pair[0].x) / DT;
        assert!((0.89..1.03).contains(&speed) && !pair[1].cut && !pair[1].starved, "speed {speed} at {step}");
    }
}

#[test]
fn poses_that_come_twice_or_out_of_order_play_smoothly() {
    let late =
        |(at, time, x, cuts): Packet| (at + if (time * 20.0).round() % 3.0 == 0.0 { 0.08 } else { 0.0 }, time, x, cuts);
    let once = steady(10).map(late);
    let again = once.clone().map(|(at, time, x, cuts)| (at + 0.3, time, x, cuts));
    assert_smooth(&play(Remote::new(), 10, once.chain(again))[50..]);
}

#[test]
fn playback_follows_a_senders_clock_that_drifts() {
    for pace in [0.995, 1.005] {
        let seen = play(Remote::new(), 100, steady(101).map(|(at, time, x, cuts)| (at / pace, time + 5e5, x, cuts)));
        assert_smooth(&seen[500..]);
        // The clocks are half a second apart by then.
        let behind = 100.0 * pace - seen[4999].x;
        assert!((0.0..0.15).contains(&behind) && seen[4999].delay < 0.15, "{behind}");
    }
}

#[test]
fn a_cut_is_shown_once_and_never_crossed_even_if_its_first_pose_is_lost() {
    let cut = |(at, time, x, _): Packet| if time < 2.0 { (at, time, x, 0) } else { (at, time, x + 100.0, 1) };
    let seen = play(Remote::new(), 4, steady(4).filter(|packet| packet.1 != 2.0).map(cut));
    assert!(seen.iter().all(|seen| !(2.1..102.0).contains(&seen.x)));
    let cuts: Vec<_> = (10..200).filter(|&step| seen[step].cut).collect();
    assert_eq!(cuts, [seen.iter().position(|seen| seen.x > 50.0).unwrap()]);
}

#[test]
fn when_poses_run_out_it_holds_or_guesses_for_the_time_given() {
    for guess in [0.0, 0.25] {
        let last = play(Remote::new().guess_for(guess), 4, steady(2)).pop().unwrap();
        assert!(last.starved && (last.x - (1.95 + guess)).abs() < 1e-9, "{}", last.x);
    }
}

#[test]
fn playback_recovers_from_a_senders_clock_that_is_set() {
    for by in [-1000.0, -1.0, 1.0, 1000.0] {
        let set = |(at, time, x, cuts): Packet| (at, if time < 3.0 { time } else { time + by }, x, cuts);
        let seen = play(Remote::new(), 80, steady(80).map(set));
        assert_smooth(&seen[3500..]);
        assert!(80.0 - seen[3999].x < 0.2, "{} after {by}", seen[3999].x);
    }
}
