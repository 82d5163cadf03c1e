use crate::*;
use ciborium::Value;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

fn small() -> Vec<u8> {
    record(game(), 6, |recorder| recorder.keyframe_every(3), |sim, step| *sim.input_mut() = step as f64)
}

/// How many steps a damaged file replays, all of them true, or `None` if it is refused.
fn true_steps(bytes: &[u8]) -> Option<u64> {
    let mut sim = game();
    match Recording::open(bytes).and_then(|recording| recording.replay(&mut sim)).ok()? {
        Comparison::Identical { steps, cut_short: true, .. } => {
            assert_eq!(sim.get::<Fuel>(kart(&sim)).unwrap().litres, (1000 - steps * (steps + 1) / 2) as f64);
            Some(steps)
        }
        other => panic!("{other}"),
    }
}

#[test]
fn each_truncation_is_refused_or_replays_to_its_last_whole_chunk() {
    let bytes = small();
    let mut outcomes: Vec<_> = (0..bytes.len()).map(|length| true_steps(&bytes[..length])).collect();
    outcomes.dedup();
    assert_eq!(outcomes, [None, Some(0), Some(3), Some(6)]);
}

#[test]
fn a_flipped_bit_in_any_byte_is_refused() {
    let (recording, snapshot, sim) = (small(), game().snapshot().to_bytes().unwrap(), game());
    let flipped = |bytes: &[u8], at: usize| [&bytes[..at], &[bytes[at] ^ 1 << (at % 8)], &bytes[at + 1..]].concat();
    (0..recording.len()).for_each(|at| assert_eq!(true_steps(&flipped(&recording, at)), None, "byte {at}"));
    assert!(matches!(sim.load_snapshot(&flipped(&snapshot, 40)), Err(Error::Damaged(_))));
    (0..snapshot.len()).for_each(|at| assert!(sim.load_snapshot(&flipped(&snapshot, at)).is_err(), "byte {at}"));
}

#[test]
fn a_newer_format_is_refused_as_newer() {
    let (mut recording, mut snapshot) = (small(), game().snapshot().to_bytes().unwrap());
    (recording[8], snapshot[8]) = (3, 3);
    for error in [Recording::open(&recording[..]).unwrap_err(), game().load_snapshot(&snapshot).unwrap_err()] {
        assert!(matches!(error, Error::NewerFormat { version: 3, known: 1 | 2, .. }), "{error}");
    }
}

/// The file with each chunk's content changed, under checksums that hold.
pub fn rewrapped(file: &[u8], mut change: impl FnMut(u8, &mut Vec<u8>)) -> Vec<u8> {
    let (mut out, mut rest, mut chain) = (file[..12].to_vec(), &file[12..], xxh3_64(&file[..12]));
    while let Some(&kind) = rest.first() {
        let length = u32::from_le_bytes(rest[1..5].try_into().unwrap()) as usize;
        let mut content = miniz_oxide::inflate::decompress_to_vec(&rest[17..17 + length]).unwrap();
        change(kind, &mut content);
        let packed = miniz_oxide::deflate::compress_to_vec(&content, 1);
        let head = [&[kind][..], &(packed.len() as u32).to_le_bytes(), &(content.len() as u32).to_le_bytes()].concat();
        for part in [head, packed] {
            chain = xxh3_64_with_seed(&part, chain);
            out.extend(part.into_iter().chain(chain.to_le_bytes()));
        }
        rest = &rest[25 + length..];
    }
    out
}

#[test]
fn a_part_that_claims_more_than_any_state_holds_is_refused() {
    let claiming = |length: u32| {
        let part =
            Value::Array(vec![0.into(), Value::Null, length.into(), Value::Bytes(vec![0; length as usize / 64])]);
        let parts = Value::Map(vec![("zeros".into(), Value::Array(vec![part]))]);
        let file = rewrapped(&record(game(), 1, full, idle), |kind, content| {
            if kind == 2 {
                content.truncate(8);
                ciborium::into_writer(&[Value::Map(vec![("parts".into(), parts.clone())])], content).unwrap();
            }
        });
        open(&file).last_step()
    };
    assert_eq!(claiming(6400), Ok(1));
    assert!(claiming(1 << 30).unwrap_err().to_string().contains("too large"));
}

/// Changes about one value in `odds`, in CBOR that may have more of it inside its byte strings.
fn mutate_bytes(bytes: &mut Vec<u8>, random: &mut Random, odds: usize) {
    let mut rest = &bytes[..];
    match ciborium::from_reader::<Value, _>(&mut rest).ok().filter(|_| rest.is_empty()) {
        Some(mut value) => {
            mutate(&mut value, random, odds);
            bytes.clear();
            ciborium::into_writer(&value, bytes).unwrap();
        }
        None => {
            let at = random.below(bytes.len() * 4 + 1);
            bytes.get_mut(at).into_iter().for_each(|byte| *byte = random.next_u64() as u8);
        }
    }
}

fn mutate(value: &mut Value, random: &mut Random, odds: usize) {
    const FLOATS: [f64; 8] = [f64::NAN, f64::INFINITY, -1e308, 1e308, 1e18, 5e-324, 0.0, -1.0];
    const WHOLES: [u64; 9] = [0, 1, 2, 255, 65_536, u32::MAX as u64, 1 << 32 | 1, 1 << 32 | 0xff_ffff, u64::MAX];
    let hit = random.below(odds) == 0;
    match value {
        Value::Float(float) if hit => *float = FLOATS[random.below(FLOATS.len())],
        Value::Integer(whole) if hit => *whole = WHOLES[random.below(WHOLES.len())].into(),
        Value::Bool(flag) => *flag ^= hit,
        Value::Bytes(bytes) => mutate_bytes(bytes, random, odds),
        Value::Array(items) if hit && !items.is_empty() => match (random.below(3), random.below(items.len())) {
            (0, at) => items.truncate(at),
            (1, at) => items.push(items[at].clone()),
            (_, at) => items.swap(0, at),
        },
        Value::Array(items) => items.iter_mut().for_each(|item| mutate(item, random, odds)),
        Value::Map(_) if hit && random.below(2) == 0 => *value = Value::Null,
        Value::Map(fields) => fields.iter_mut().for_each(|field| mutate(&mut field.1, random, odds)),
        _ => {}
    }
}

fn busy() -> Result<Sim> {
    let mut sim = game();
    let (kart, points) = (kart(&sim), [[0.0; 3], [9.0, 1.0, 0.0], [3.0, 0.0, 9.0]]);
    let chase = Node::unnamed().with(Follow::behind(kart, 6.0).spring(2.0)).with(LookAt::new(kart).spring(1.0));
    sim.spawn(chase.with(Shake::new([0.1; 3])).with(Shot::new(0)).with(Avoid::default()))?;
    sim.spawn(Node::unnamed().with(Orbit::new(kart).spring(2.0)).with(ImpulseListener::new(1.0)).with(Shot::new(1)))?;
    sim.spawn(Node::unnamed().with(Director::new(Transition::over(1.0))))?;
    sim.spawn(Node::unnamed().with(Rail::nearest(Spline::through(points)?, kart)).with(Framing::by_turning(kart)))?;
    let flat = Node::unnamed().with(Group::by_distance().with_member(kart, 1.0, 1.0)).with(Zoom::new(4.0, 1.0));
    sim.spawn(flat.with(Lens::orthographic(10.0)).with(Confiner::rectangle([-9.0; 2], [9.0; 2])))?;
    sim.spawn(Node::unnamed().under(kart).with(FollowPath::new(Spline::through(points)?, 2.0)))?;
    sim.spawn(Node::unnamed().with(Trajectory::new([0.0, 1.0].map(|time| (time, Transform::at([time; 3]))))?))?;
    sim.spawn(Node::unnamed().with(MoveTo::new([1.0; 3], 2.0)).with(Solid::cuboid([1.0; 3])))?;
    let ghost = sim.spawn(Node::unnamed().with(Remote::new()))?;
    [0.0, 0.05].into_iter().try_for_each(|time| Remote::receive(&mut sim, ghost, time, Transform::at([time; 3]), 0))?;
    let gone = sim.spawn(Node::unnamed())?;
    run(&mut sim, 2);
    sim.despawn_lingering(gone).map(|()| sim)
}

const MOST_BYTES: u64 = 64 << 20;

proptest! {
    #![proptest_config(ProptestConfig {
        cases: std::env::var("PROPTEST_CASES").map_or(600, |cases| cases.parse().unwrap()),
        rng_seed: RngSeed::Fixed(6),
        max_shrink_iters: 0,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_snapshot_with_any_content_is_refused_or_runs(seed: u64) {
        let (mut sim, mut random) = (busy().unwrap(), Random::new(seed));
        let bytes = rewrapped(&sim.snapshot().to_bytes().unwrap(), |_, content| mutate_bytes(content, &mut random, 300));
        let used = allocation_counter::measure(|| {
            if let Ok(snapshot) = sim.load_snapshot(&bytes) && sim.roll_back(&snapshot).is_ok() {
                (0..3).for_each(|_| _ = sim.advance(std::time::Duration::from_millis(20)));
                _ = (sim.spawn(Node::unnamed()), sim.warp_all(Transform::at([1.0; 3])), sim.snapshot().to_bytes());
            }
        });
        prop_assert!(used.bytes_max < MOST_BYTES);
    }

    #[test]
    fn a_recording_with_any_content_is_refused_or_compared(seed: u64) {
        let mut random = Random::new(seed);
        let good = record(game(), 4, |recorder| recorder.keyframe_every(2), |sim, step| match step {
            1 => sim.teleport(kart(sim), [1.0; 3]).unwrap(),
            2 => sim.set_rate(hz(9)),
            _ => _ = sim.spawn(Node::unnamed()),
        });
        let bad = rewrapped(&good, |kind, content| {
            let mut body = content.split_off(if kind == 1 { 0 } else { 8 });
            mutate_bytes(&mut body, &mut random, 80);
            content.extend(body);
        });
        let used = allocation_counter::measure(|| {
            _ = Recording::open(&bad[..]).map(|bad| bad.diff(open(&good)));
            _ = Recording::open(&bad[..]).map(|bad| bad.replay(&mut game()));
            _ = Recording::open(&bad[..]).map(|mut bad| bad.seek(&mut game(), 3));
        });
        prop_assert!(used.bytes_max < MOST_BYTES);
    }
}

#[test]
fn a_million_one_byte_steps_are_refused_before_they_fill_memory() {
    assert_eq!(open(&rewrapped(&small(), |_, _| {})).last_step(), Ok(6));
    let bytes = rewrapped(&small(), |kind, content| {
        if kind == 2 {
            *content = [&content[..8], &[0x9f], &vec![0xa0; 1_000_000], &[0xff]].concat();
        }
    });
    let used = allocation_counter::measure(|| assert!(open(&bytes).last_step().is_err()));
    assert!(used.bytes_max < MOST_BYTES);
}
