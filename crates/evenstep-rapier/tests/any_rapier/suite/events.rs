use super::*;

fn events_over(sim: &mut Simulation, steps: usize) -> Vec<Collision> {
    (0..steps).flat_map(|_| (sim.step(), sim.collisions()).1).collect()
}

fn kinds(events: &[Collision]) -> Vec<CollisionKind> {
    events.iter().map(|event| event.kind).collect()
}

#[test]
fn a_sensor_s_event_comes_exactly_once_across_a_rollback() {
    // The ball is inside from about step 13 to step 28.
    for (from, to) in [(5, 20), (15, 20), (5, 40), (12, 14)] {
        let mut sim = simulation(0.0);
        let (sensor, ball) =
            (fixed(&mut sim, [2.0, 0.0], slab(0.5, 0.5).sensor(true)), ball(&mut sim, [0.0; 2], [5.0, 0.0]));
        let mut events = events_over(&mut sim, from);
        let snapshot = sim.snapshot();
        let undone = events_over(&mut sim, to - from);
        sim.roll_back(&snapshot).unwrap();
        events.extend(undone.iter().copied().chain(events_over(&mut sim, 50 - from)));

        let (reruns, fresh): (Vec<_>, Vec<_>) = events.into_iter().partition(|event| event.is_rerun);
        assert_eq!(kinds(&fresh), [CollisionKind::Entered, CollisionKind::Left]);
        assert_eq!(kinds(&reruns), kinds(&undone));
        assert!(fresh.iter().all(|event| event.nodes == [Some(sensor), Some(ball)]));
    }
}

#[test]
fn a_touch_ends_with_its_nodes_also_when_one_is_despawned() {
    let mut sim = simulation(GRAVITY);
    let (floor, ball) = (floor(&mut sim), ball(&mut sim, [0.0, 0.3], [0.0; 2]));
    assert_eq!(kinds(&events_over(&mut sim, 20)), [CollisionKind::Started]);
    let touching = |sim: &Simulation| Vec::from_iter(sim.resource::<Physics>().unwrap().collisions().touching(floor));
    assert_eq!(touching(&sim), [ball]);
    sim.despawn(ball).unwrap();
    let events = events_over(&mut sim, 2);
    assert_eq!((kinds(&events), events[0].other(floor)), (vec![CollisionKind::Stopped], Some(ball)));
    assert_eq!(touching(&sim), []);
}

#[test]
fn a_resting_ball_presses_with_its_weight() {
    let mut sim = simulation(GRAVITY);
    let scales = slab(20.0, 0.5).active_events(ActiveEvents::CONTACT_FORCE_EVENTS);
    let (_, ball) = (fixed(&mut sim, [0.0, -0.5], scales), ball(&mut sim, [0.0, 0.25], [0.0; 2]));
    run(&mut sim, 10);
    let [Collision { kind: CollisionKind::Force { force, .. }, nodes, .. }] = sim.collisions()[..] else { panic!() };
    let upwards = if nodes[1] == Some(ball) { force[1] } else { -force[1] };
    assert!((upwards - 20.0).abs() < 0.5, "{upwards}");
}

#[test]
fn events_come_in_the_order_of_their_colliders_and_a_sensor_senses_a_character() {
    let mut sim = simulation(0.0);
    let sensors = [0.3, -0.2, 0.1, -0.4].map(|x| fixed(&mut sim, [x, 0.0], slab(1.0, 1.0).sensor(true)));
    let hero = hero(&mut sim, [0.0, 0.0]);
    let met: Vec<_> = events_over(&mut sim, 3).iter().map(|event| event.other(hero).unwrap()).collect();
    assert_eq!(met, sensors);
}

struct OneWay;

impl Hooks for OneWay {
    fn modify_contacts(&self, pair: &Pair<'_>, context: &mut ContactModificationContext<'_>) {
        let is_first = pair.scene.name(pair.nodes[0].unwrap()) == Some("ledge");
        context.update_as_oneway_platform(if is_first { Vector::Y } else { Vector::NEG_Y }, 0.1);
    }

    fn stops_character(&self, pair: &Pair<'_>) -> bool {
        let [feet, ledge] = pair.colliders.map(Collider::compute_aabb);
        feet.mins.y > ledge.maxs.y - 0.05
    }
}

#[test]
fn hooks_let_a_ball_and_a_character_up_through_a_ledge_and_not_down() {
    for (hooks, rest) in [(ActiveHooks::MODIFY_SOLVER_CONTACTS, 2.1), (ActiveHooks::empty(), 0.0)] {
        let mut sim = with_hooks(GRAVITY, OneWay);
        floor(&mut sim);
        let ledge = Node::new("ledge").at_2d([0.0, 2.0]);
        sim.spawn_body(ledge, RigidBodyBuilder::fixed(), slab(5.0, 0.1).active_hooks(hooks)).unwrap();
        let (ball, hero) = (ball(&mut sim, [-2.0, 0.3], [0.0, 8.0]), hero(&mut sim, [2.0, 0.0]));
        sim.update(hero, |hero: Character| hero.jump(8.0)).unwrap();
        run(&mut sim, 150);
        assert_near(place(&sim, ball), [-2.0, rest + 0.25], 0.02);
        assert_near(place(&sim, hero), [2.0, rest + 0.81], 0.02);
    }
}

struct Ghosts;

impl Hooks for Ghosts {
    fn allows(&self, pair: &Pair<'_>) -> bool {
        pair.nodes.iter().flatten().all(|&node| pair.scene.name(node) != Some("ghost"))
    }
}

#[test]
fn a_world_that_the_game_keeps_has_events_hooks_holding_and_rays() {
    let (mut sim, mut collisions) = (Simulation::new(Rate::hz(50).unwrap()), Collisions::default());
    let mut world = PhysicsWorld { gravity: vector(0.0, -GRAVITY), ..PhysicsWorld::new() };
    let ground =
        slab(20.0, 0.5).active_events(ActiveEvents::COLLISION_EVENTS).active_hooks(ActiveHooks::FILTER_CONTACT_PAIRS);
    let [floor, ghost, ball] = [
        ("floor", [0.0, -0.5], RigidBodyBuilder::fixed(), ground),
        ("ghost", [-2.0, 1.0], RigidBodyBuilder::dynamic(), ColliderBuilder::ball(0.25)),
        ("ball", [2.0, 1.0], RigidBodyBuilder::dynamic(), ColliderBuilder::ball(0.25)),
    ]
    .map(|(name, at, body, shape)| {
        sim.spawn(Node::new(name).at_2d(at).with(Body::new(world.insert(body, shape).0))).unwrap()
    });
    let mut play = |sim: &mut Simulation, world: &mut PhysicsWorld| {
        let mut met = Vec::new();
        for _ in 0..50 {
            sim.step_with(|step| {
                step.acting_as(Authority::Physics, |step| step_world_with(world, step, &Ghosts, &mut collisions))
            });
            met.extend(collisions.iter().map(|event| (event.kind, event.other(floor))));
        }
        met
    };
    assert_eq!(play(&mut sim, &mut world), [(CollisionKind::Started, Some(ball))]);
    assert!(place(&sim, ghost)[1] < -3.0);
    let hit = WorldSolids::new(&world, &sim).cast_ray(&sim, xy(2.0, 5.0), xy(0.0, -1.0), 10.0, &[]).unwrap();
    assert_eq!(hit.unwrap().node, Some(ball));

    let hand = sim.spawn(Node::unnamed().at_2d([0.0, 5.0])).unwrap();
    sim.hold(ball, hand).unwrap();
    assert_eq!(play(&mut sim, &mut world), [(CollisionKind::Stopped, Some(ball))]);
    sim.release(ball, xy(3.0, 5.0)).unwrap();
    play(&mut sim, &mut world);
    assert_near(place(&sim, ball), [3.0, 5.0], 0.11);
}

#[test]
fn a_system_hears_a_sensor_once_across_any_rollback_whether_it_runs_before_physics_or_after() {
    for (priority, from) in (8..16).flat_map(|from| [(Priority::COMMANDS, from), (Priority::EVENTS, from)]) {
        let (mut sim, (sender, heard)) = (simulation(0.0), std::sync::mpsc::channel());
        fixed(&mut sim, [2.0, 0.0], slab(0.5, 0.5).sensor(true));
        ball(&mut sim, [0.0; 2], [5.0, 0.0]);
        sim.on_step(priority, move |step| {
            step.collisions().iter().filter(|event| !event.is_rerun).for_each(|event| sender.send(event.kind).unwrap());
            Ok(())
        });
        run(&mut sim, from);
        let snapshot = sim.snapshot();
        run(&mut sim, 3);
        sim.roll_back(&snapshot).unwrap();
        run(&mut sim, 10);
        assert_eq!(Vec::from_iter(heard.try_iter()), [CollisionKind::Entered], "{priority:?} from step {from}");
    }
}
