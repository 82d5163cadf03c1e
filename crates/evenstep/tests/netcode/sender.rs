use crate::*;
use std::time::Duration;

const FRAME: f64 = 1.0 / 240.0;
const SPEED: f64 = 10.0;

/// A pose of the truck, 0, or of the gunner, 1.
#[derive(Clone, Copy)]
struct Packet {
    arrives: f64,
    node: usize,
    time: f64,
    x: f64,
}

/// The truck 20 times a second and the gunner 10, on time, at 10 m/s.
fn convoy(seconds: u32) -> impl Iterator<Item = Packet> {
    let sent =
        (0..seconds * 20).flat_map(|tick| [(tick, 0), (tick, 1)]).filter(|&(tick, node)| node == 0 || tick % 2 == 0);
    sent.map(|(tick, node)| (f64::from(tick) / 20.0, node)).map(|(time, node)| Packet {
        arrives: time,
        node,
        time,
        x: SPEED * time,
    })
}

struct Seen {
    at: f64,
    x: [f64; 2],
    time: Option<f64>,
    is_cut: bool,
}

/// The client's frames. It takes no frame while `is_stalled` holds for the time.
fn watch(shared: bool, seconds: u32, packets: impl Iterator<Item = Packet>, is_stalled: fn(f64) -> bool) -> Vec<Seen> {
    let mut sim = Simulation::new(hz(50));
    let nodes = [(); 2].map(|()| sim.spawn(Node::unnamed()).unwrap());
    // It comes after its remotes, and must still run before them.
    let sender = sim.spawn(Node::unnamed()).unwrap();
    for node in nodes {
        sim.attach(node, if shared { Remote::of(sender) } else { Remote::new() }).unwrap();
    }
    sim.attach(sender, Sender::new()).unwrap();
    let mut packets: Vec<_> = packets.collect();
    packets.sort_by(|a, b| b.arrives.total_cmp(&a.arrives));
    let frame = |at: f64| {
        while let Some(Packet { node, time, x, .. }) = packets.pop_if(|packet| packet.arrives <= at) {
            Remote::receive(&mut sim, nodes[node], time, Transform::at([x, 0.0, 0.0]), 0).unwrap();
        }
        let frame = sim.advance(Duration::from_secs_f64(FRAME));
        Seen {
            at,
            x: nodes.map(|node| drawn_x(&frame, node)),
            time: frame.sender_time(sender),
            is_cut: frame.is_cut(nodes[0]),
        }
    };
    (0..seconds * 240).map(|number| f64::from(number) * FRAME).filter(|&at| !is_stalled(at)).map(frame).collect()
}

fn watch_shared(seconds: u32, packets: impl Iterator<Item = Packet>) -> Vec<Seen> {
    watch(true, seconds, packets, |_| false)
}

fn widest_gap(seen: &[Seen]) -> f64 {
    seen.iter().map(|seen| (seen.x[0] - seen.x[1]).abs()).fold(0.0, f64::max)
}

/// From `from` on, both nodes move together with no hold or cut, a short way behind where `live_x` has them.
#[track_caller]
fn assert_recovered(seen: &[Seen], from: f64, live_x: impl Fn(f64) -> f64) {
    let seen = &seen[seen.partition_point(|seen| seen.at < from)..];
    assert!(seen.len() > 240 && widest_gap(seen) < 1e-3, "{}", widest_gap(seen));
    for pair in seen.windows(2) {
        let (pace, behind) =
            ((pair[1].x[0] - pair[0].x[0]) / FRAME / SPEED, (live_x(pair[1].at) - pair[1].x[0]) / SPEED);
        assert!((0.89..1.51).contains(&pace) && !pair[1].is_cut, "the pace is {pace} at {}", pair[1].at);
        assert!((0.0..0.6).contains(&behind), "it is {behind} s behind at {}", pair[1].at);
    }
}

#[test]
fn nodes_that_are_sent_at_different_rates_are_drawn_together() {
    assert!(widest_gap(&watch_shared(30, convoy(31))) < 1e-3);
    assert!(widest_gap(&watch(false, 30, convoy(31), |_| false)) > 0.3);
}

#[test]
fn the_time_on_the_screen_is_that_of_the_poses_that_are_drawn() {
    let mut random = Random::new(1);
    let jittery = convoy(21).map(|packet| Packet {
        arrives: packet.arrives + random.between(0.1..0.13),
        time: packet.time + 5e5,
        ..packet
    });
    let seen = watch_shared(20, jittery);
    assert_eq!(seen[0].time, None);
    assert!(seen[240..].iter().all(|seen| ((seen.time.unwrap() - 5e5) * SPEED - seen.x[1]).abs() < 1e-6));
    assert_recovered(&seen, 1.0, |at| SPEED * at);
}

#[test]
fn it_recovers_from_a_sender_that_pauses_with_no_step_back() {
    for pause in [0.15, 0.3, 1.0, 10.0] {
        let paused =
            |packet: Packet| Packet { arrives: packet.arrives + f64::from(packet.time > 5.0) * pause, ..packet };
        let seen = watch_shared(20, convoy(21).map(paused));
        assert_recovered(&seen, 5.3 + pause, |at| SPEED * (at - pause));
        assert!(seen[240..].windows(2).all(|pair| pair[1].x[0] >= pair[0].x[0] - 1e-9 && !pair[1].is_cut), "{pause}");
    }
}

#[test]
fn it_recovers_from_a_network_that_stalls_or_loses_everything_for_a_while() {
    for (stall, is_lost) in [(0.3, false), (3.0, false), (0.3, true), (3.0, true)] {
        let is_caught = move |packet: &Packet| (5.0..5.0 + stall).contains(&packet.time);
        let held = |packet| if is_caught(&packet) { Packet { arrives: 5.0 + stall, ..packet } } else { packet };
        let seen = watch_shared(15, convoy(16).filter(|packet| !(is_lost && is_caught(packet))).map(held));
        assert_recovered(&seen, 5.5 + stall, |at| SPEED * at);
    }
}

#[test]
fn a_client_that_has_stalled_skips_ahead_with_one_cut() {
    let seen = watch(true, 15, convoy(16), |at| (5.0..8.0).contains(&at));
    assert_recovered(&seen, 8.1, |at| SPEED * at);
    assert_eq!(seen[240..].iter().filter(|seen| seen.is_cut).count(), 1);
    assert!(seen.iter().all(|seen| !(51.0..74.0).contains(&seen.x[0])));
}

#[test]
fn a_sender_that_is_silent_at_rest_goes_on_from_there_with_its_time_still_right() {
    let rested =
        |packet: Packet| Packet { x: SPEED * (packet.time.min(5.0) + (packet.time - 25.0).max(0.0)), ..packet };
    let seen = watch_shared(30, convoy(31).filter(|packet| packet.time <= 5.0 || packet.time > 25.0).map(rested));
    assert_recovered(&seen, 25.5, |at| SPEED * (at - 20.0));
    for pair in seen[240..].windows(2) {
        assert!((0.0..1.1 * SPEED * FRAME).contains(&(pair[1].x[0] - pair[0].x[0])) && !pair[1].is_cut);
        assert!((0.05..0.25).contains(&(pair[1].at - pair[1].time.unwrap())));
    }
}

#[test]
fn it_recovers_from_a_senders_clock_that_is_set_and_from_one_wild_time() {
    for by in [-1000.0, -1.0, 1.0, 1000.0] {
        let set = |packet: Packet| Packet { time: packet.time + f64::from(packet.time >= 5.0) * by, ..packet };
        assert_recovered(&watch_shared(12, convoy(13).map(set)), 7.0, |at| SPEED * at);
    }
    for time in [-1e300, 1e9, 1e300] {
        let wild = Packet { arrives: 5.0, node: 0, time, x: 0.0 };
        assert_recovered(&watch_shared(12, convoy(13).chain([wild])), 6.0, |at| SPEED * at);
    }
}

#[test]
fn a_sender_that_is_missing_or_local_to_a_shared_remote_is_refused() {
    let mut sim = game();
    let (kart, local) = (kart(&sim), sim.spawn(Node::unnamed().local().with(Sender::new())).unwrap());
    assert_eq!(sim.spawn(Node::unnamed().with(Remote::of(local))).unwrap_err().kind(), ErrorKind::DependsOnLocal);
    let orphan = sim.spawn(Node::unnamed().with(Remote::of(kart))).unwrap();
    let refused = Remote::receive(&mut sim, orphan, 0.0, Transform::IDENTITY, 0).unwrap_err();
    assert_eq!(refused.kind(), ErrorKind::MissingComponent);
    assert!(sim.attach(kart, Sender::new().max_delay(f64::NAN)).is_err());
}

#[test]
fn a_new_sender_in_place_of_the_old_starts_its_remotes_afresh() {
    let mut sim = Simulation::new(hz(50));
    let sender = sim.spawn(Node::unnamed()).unwrap();
    let node = sim.spawn(Node::unnamed().with(Remote::of(sender))).unwrap();
    for start in [1000.0, 0.0] {
        sim.attach(sender, Sender::new()).unwrap();
        for step in 0..1000 {
            if step % 5 == 0 {
                Remote::receive(
                    &mut sim,
                    node,
                    start + f64::from(step) / 50.0,
                    Transform::at([step.into(), 0.0, 0.0]),
                    0,
                )
                .unwrap();
            }
            let before = sim.transform(node).unwrap().position()[0];
            sim.step();
            let moved = sim.transform(node).unwrap().position()[0] - before;
            assert!(step < 20 || (0.89..1.03).contains(&moved), "{moved} in step {step} from {start}");
        }
    }
}
