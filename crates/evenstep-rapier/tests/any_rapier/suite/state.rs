use super::*;
use evenstep::{LeftOut, LoadOptions, Verify};

fn level() -> Simulation {
    let mut sim = simulation(GRAVITY);
    floor(&mut sim);
    fixed(&mut sim, [1.0, 0.0], slab(1.0, 1.0).sensor(true));
    let hero = hero(&mut sim, [-1.0, 0.0]);
    sim.update(hero, |hero: Character| hero.walk(xy(2.0, 0.0))).unwrap();
    let balls = [0.3, 0.9, 1.5].map(|y| ball(&mut sim, [1.0 + y / 10.0, y], [0.0; 2]));
    sim.on_step(Priority::EVENTS, move |step| match step.number() {
        10 => step.hold(balls[0], hero),
        15 => step.despawn(balls[1]),
        25 => step.release(balls[0], xy(4.0, 4.0)),
        _ => Ok(()),
    });
    sim
}

#[test]
fn a_run_is_the_same_at_any_frame_rate_and_a_nudge_is_found() {
    let build = || Ok::<_, evenstep::Error>(level());
    assert!(Verify::steps(40).run(build).unwrap().is_identical());
    assert!(!Verify::steps(10).nudge(5, "hero").run(build).unwrap().is_identical());
}

#[test]
fn a_snapshot_repeats_the_run_with_its_events_and_a_push_does_not() {
    let rest =
        |sim: &mut Simulation| Vec::from_iter((0..30).map(|_| (run(sim, 1), sim.hash().unwrap(), sim.collisions())));
    for steps in [0, 10, 15, 20] {
        let (mut sim, mut other) = (level(), level());
        run(&mut sim, steps);
        let loaded = other.load_snapshot(&sim.snapshot().to_bytes().unwrap()).unwrap();
        let first = rest(&mut sim);
        other.restore(&loaded).unwrap();
        assert_eq!(rest(&mut other), first, "from step {steps}");
        other.restore(&loaded).unwrap();
        let last = other.nodes().last().unwrap();
        other.body_mut(last).unwrap().apply_impulse(vector(1e-3, 0.0), true);
        assert_ne!(rest(&mut other), first);
    }
}

#[test]
fn an_untrusted_save_restores_its_bodies_also_those_that_the_running_world_lacks() {
    let (mut sim, mut other) = (level(), level());
    run(&mut sim, 20);
    // The other game has something else under the same id and handle.
    let thrown = ball(&mut sim, [-9.0, 3.0], [1.0, 2.0]);
    (0..2).for_each(|_| _ = fixed(&mut other, [0.0, 9.0], slab(3.0, 3.0)));
    let compound = ColliderBuilder::compound(vec![(Pose::IDENTITY, SharedShape::ball(1.0))]);
    let odd = fixed(&mut sim, [15.0, 5.0], compound);

    let (snapshot, left_out) = other.load_save(&sim.snapshot().to_bytes().unwrap(), LoadOptions::untrusted()).unwrap();
    assert!(matches!(&left_out[..], [LeftOut::Part { what, .. }] if what.contains(&odd.to_string())), "{left_out:?}");
    // It is saved again before it is restored, as a tool that mends saves would.
    other.restore(&other.load_snapshot(&snapshot.to_bytes().unwrap()).unwrap()).unwrap();
    assert_eq!((other.body(thrown).unwrap().linvel(), other.body(odd).is_err()), (vector(1.0, 2.0), true));
    for sim in [&mut sim, &mut other] {
        sim.despawn(odd).unwrap();
        run(sim, 25);
    }
    assert_eq!(other.resource::<Physics>().unwrap().world().bodies.len(), sim.iter::<Body>().count());
    for node in sim.nodes() {
        assert_near(place(&other, node), place(&sim, node), 0.05);
    }
}

#[test]
fn an_untrusted_save_with_a_heap_or_a_wild_number_is_refused() {
    let spoilers: [fn(&mut Simulation); 3] = [
        |sim| (0..200).for_each(|_| _ = ball(sim, [0.0; 2], [0.0; 2])),
        |sim| _ = ball(sim, [0.0; 2], [1e30, 0.0]),
        |sim| _ = fixed(sim, [0.0; 2], ColliderBuilder::ball(Real::INFINITY).mass(1.0)),
    ];
    for spoil in spoilers {
        let mut sim = level();
        spoil(&mut sim);
        let refusal = level().load_save(&sim.snapshot().to_bytes().unwrap(), LoadOptions::untrusted()).unwrap_err();
        assert_eq!(refusal.kind(), ErrorKind::InvalidValue, "{refusal}");
    }
}

#[test]
fn an_untrusted_save_of_a_second_level_finds_that_level_and_restores_its_colliders_and_touches() {
    let second_level = |sim: &mut Simulation| {
        let ground = ColliderBuilder::compound(vec![(Pose::IDENTITY, slab(9.0, 0.5).shape)]);
        [fixed(sim, [0.0, -0.5], ground), fixed(sim, [0.0; 2], slab(1.0, 1.0).sensor(true)), hero(sim, [0.0; 2])]
    };
    let (mut played, mut restarted) = (level(), simulation(GRAVITY));
    run(&mut played, 30);
    played.despawn_all_except(&[]).unwrap();
    run(&mut played, 1);
    let [_, switch, hero] = second_level(&mut played);
    run(&mut played, 5);
    let save = played.snapshot().to_bytes().unwrap();

    second_level(&mut restarted);
    run(&mut restarted, 5);
    for (_, collider) in restarted.resource_mut::<Physics>().unwrap().world_mut().colliders.iter_mut() {
        collider.set_sensor(true);
    }
    for sim in [&mut played, &mut restarted] {
        let (snapshot, left_out) = sim.load_save(&save, LoadOptions::untrusted()).unwrap();
        sim.restore(&snapshot).unwrap();
        run(sim, 1);
        assert_eq!(Vec::from_iter(sim.collisions().iter().map(|event| event.nodes)), [[Some(switch), Some(hero)]]);
        run(sim, 20);
        assert_near(place(sim, hero), [0.0, 0.81], 5e-3);
        assert_eq!(left_out, []);
    }
}
