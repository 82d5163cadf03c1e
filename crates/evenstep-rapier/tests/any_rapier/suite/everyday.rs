use super::*;

const PRIORITIES: [Priority; 5] =
    [Priority::INPUT, Priority::FORCES, Priority::PHYSICS, Priority::CONSTRAINTS, Priority::EVENTS];

fn in_step(
    sim: &mut Simulation,
    number: u64,
    priority: Priority,
    act: impl Fn(&mut Scene) -> evenstep::Result + Send + Sync + 'static,
) {
    sim.on_step(priority, move |step| if step.number() == number { act(step) } else { Ok(()) });
}

#[test]
fn a_body_is_held_and_thrown_from_any_priority_and_gets_its_parent_back() {
    for (holding, releasing) in PRIORITIES.into_iter().flat_map(|one| PRIORITIES.map(|other| (one, other))) {
        let mut sim = simulation(0.0);
        let level = sim.spawn(Node::new("level")).unwrap();
        let hand = sim.spawn(Node::new("hand").at_2d([0.0, 5.0]).with(Motion::linear([1.0, 0.0, 0.0]))).unwrap();
        let (cargo, bystander) = (ball(&mut sim, [0.0; 2], [0.0, -1.0]), ball(&mut sim, [0.1, 5.0], [0.0; 2]));
        sim.reparent(cargo, Some(level)).unwrap();
        in_step(&mut sim, 3, holding, move |scene| scene.hold(cargo, hand));
        in_step(&mut sim, 50, releasing, move |scene| scene.release(cargo, xy(0.0, 2.0)));
        run(&mut sim, 30);
        assert_near(place(&sim, cargo), [0.6, 5.0], 1e-9);
        assert_near(place(&sim, bystander), [0.1, 5.0], 1e-6);
        assert_eq!(sim.get::<Body>(cargo).unwrap().held_by(), Some(hand));
        run(&mut sim, 70);
        assert_near(place(&sim, cargo), [0.99, 7.02], 0.025);
        assert_eq!((sim.body(cargo).unwrap().linvel(), sim.parent(cargo)), (vector(0.0, 2.0), Some(level)));
    }
}

#[test]
fn a_body_that_is_held_and_thrown_in_one_go_leaves_from_the_hand() {
    for priority in PRIORITIES {
        let mut sim = simulation(0.0);
        let (hand, cargo) = (sim.spawn(Node::unnamed().at_2d([0.0, 5.0])).unwrap(), ball(&mut sim, [0.0; 2], [0.0; 2]));
        in_step(&mut sim, 1, priority, move |scene| scene.hold(cargo, hand).and(scene.release(cargo, xy(1.0, 0.0))));
        run(&mut sim, 50);
        assert_near(place(&sim, cargo), [0.99, 5.0], 0.011);
        assert_eq!(sim.parent(cargo), None);
    }
}

#[test]
fn a_teleport_that_stops_leaves_no_speed_at_any_priority_and_a_plain_one_does() {
    for priority in PRIORITIES {
        let mut sim = simulation(GRAVITY);
        let [stopped, plain] = [0.0, 2.0].map(|x| ball(&mut sim, [x, 0.0], [3.0, 0.0]));
        let hero = hero(&mut sim, [9.0, 0.0]);
        in_step(&mut sim, 50, priority, move |scene| {
            scene.teleport_and_stop(stopped, xy(0.0, 9.0))?;
            scene.teleport_and_stop(hero, xy(9.0, 9.0)).and(scene.teleport(plain, [2.0, 9.0, 0.0]))
        });
        run(&mut sim, if priority <= Priority::COMMANDS { 50 } else { 51 });
        assert_near(place(&sim, stopped), [0.0, 9.0], 0.005);
        assert_near(place(&sim, hero), [9.0, 9.0], 0.005);
        assert_near(place(&sim, plain), [2.06, 8.8], 0.01);
    }
}

#[test]
fn a_ray_names_the_first_solid_node_that_is_not_ignored_or_gone() {
    let mut sim = simulation(0.0);
    fixed(&mut sim, [1.0, 0.0], slab(0.5, 0.5).sensor(true));
    let [near, far] = [3.0, 6.0].map(|x| fixed(&mut sim, [x, 0.0], slab(0.5, 0.5)));
    let cast =
        |sim: &Simulation, reach, ignored: &[NodeId]| sim.cast_ray(xy(0.0, 0.0), xy(2.0, 0.0), reach, ignored).unwrap();
    let hit = cast(&sim, f64::INFINITY, &[]).unwrap();
    assert_eq!((hit.node, hit.distance, hit.point[0], hit.normal[0]), (Some(near), 2.5, 2.5, -1.0));
    assert_eq!((cast(&sim, 9.0, &[near]).unwrap().node, cast(&sim, 2.0, &[])), (Some(far), None));
    sim.despawn(near).unwrap();
    assert_eq!(cast(&sim, 9.0, &[]).unwrap().node, Some(far));
}

#[test]
fn a_refused_call_says_why_and_changes_nothing() {
    let mut sim = simulation(0.0);
    let (ball, bare, gone) = (ball(&mut sim, [0.0; 2], [0.0; 2]), floor(&mut sim), sim.spawn(Node::unnamed()).unwrap());
    sim.detach::<Body>(bare);
    sim.despawn(gone).unwrap();
    let before = sim.hash().unwrap();
    let nowhere = Node::unnamed().at([f64::NAN; 3]);
    let refusals = [
        (sim.spawn_body(nowhere, RigidBodyBuilder::dynamic(), slab(1.0, 1.0)).map(drop), ErrorKind::InvalidValue),
        (sim.body(bare).map(drop), ErrorKind::MissingComponent),
        (sim.body_mut(gone).map(drop), ErrorKind::StaleNode),
        (sim.hold(ball, gone), ErrorKind::StaleNode),
        (sim.hold(ball, ball), ErrorKind::ParentCycle),
        (sim.release(ball, xy(0.0, 0.0)), ErrorKind::InvalidValue),
        (sim.teleport_and_stop(ball, xy(f64::INFINITY, 0.0)), ErrorKind::InvalidValue),
        (sim.cast_ray(xy(0.0, 0.0), xy(0.0, 0.0), 1.0, &[]).map(drop), ErrorKind::InvalidValue),
        (sim.cast_ray(xy(0.0, 0.0), xy(1.0, 0.0), f64::NAN, &[]).map(drop), ErrorKind::InvalidValue),
        (Scene::new().cast_ray(xy(0.0, 0.0), xy(1.0, 0.0), 1.0, &[]).map(drop), ErrorKind::MissingResource),
    ];
    for (outcome, kind) in refusals {
        assert_eq!(outcome.unwrap_err().kind(), kind);
    }
    assert_eq!(sim.hash().unwrap(), before);
}

#[test]
fn a_body_follows_a_warp_that_turns_and_spins_its_node_the_right_way() {
    let mut sim = simulation(0.0);
    let ball = ball(&mut sim, [1.0, 0.0], [1.0, 0.0]);
    sim.warp(ball, Transform::at_2d([5.0, 0.0], std::f64::consts::FRAC_PI_2)).unwrap();
    sim.body_mut(ball).unwrap().apply_impulse_at_point(vector(0.0, 0.2), vector(6.0, 1.0), true);
    let inertia = if DIM == 3 { 0.4 } else { 0.5 } * 2.0 * 0.25 * 0.25;
    for step in 1..=100 {
        run(&mut sim, 1);
        let (time, pose) = (f64::from(step) / 50.0, sim.transform(ball).unwrap());
        let angle = std::f64::consts::FRAC_PI_2 + time * 0.2 / inertia;
        let [x, y, _] = pose.direction([1.0, 0.0, 0.0]);
        assert_near([x, y], [libm::cos(angle), libm::sin(angle)], 0.01);
        assert_near(place(&sim, ball), [5.0, 1.0 + 1.1 * time], 1e-4);
    }
}

#[test]
fn a_camera_avoids_only_the_layers_of_its_mask() {
    for (mask, expected) in [(u32::MAX, 1.2), (0b10, 1.2), (0b01, 3.2), (0b100, 9.0)] {
        let mut sim = simulation(0.0);
        for (x, layer) in [(2.0, Group::GROUP_2), (4.0, Group::GROUP_1)] {
            fixed(
                &mut sim,
                [x, 0.0],
                slab(0.5, 5.0).collision_groups(InteractionGroups::all().with_memberships(layer)),
            );
        }
        let follow = evenstep::Follow::new([0.0; 3]).offset_2d([9.0, 0.0]);
        let camera = sim.spawn(Node::unnamed().with(follow).with(evenstep::Avoid::new(0.2).mask(mask))).unwrap();
        run(&mut sim, 1);
        assert_near(place(&sim, camera), [expected, 0.0], 1e-3);
    }
}

#[test]
fn a_hinge_with_evened_limits_stops_at_the_same_angles() {
    for (push, stop) in [(1.0, 0.4), (-1.0, -0.7)] {
        let mut sim = simulation(0.0);
        let nodes = [fixed(&mut sim, [0.0; 2], slab(0.01, 0.01).sensor(true)), ball(&mut sim, [0.0, -1.0], [0.0; 2])];
        let [post, bob] = nodes.map(|node| sim.get::<Body>(node).unwrap().handle());
        let hinge = GenericJointBuilder::new(JointAxesMask::LOCKED_REVOLUTE_AXES).local_anchor2(Vector::Y);
        let hinge = with_even_limits(hinge.limits(JointAxis::AngX, [-0.7, 0.4]));
        assert_eq!(hinge.limits(JointAxis::AngX).map(|limits| limits.min + limits.max), Some(0.0));
        let world = sim.resource_mut::<Physics>().unwrap().world_mut();
        world.insert_impulse_joint(post, bob, hinge);
        // A positive turn takes the bob to +X in 2D, and to −Z in 3D.
        let forward = if DIM == 2 { Vector::X } else { vector(1.0, 1.0) - Vector::ONE };
        world.bodies[bob].add_force(forward * push * 5.0, true);
        run(&mut sim, 200);
        let [x, y, z] = sim.transform(nodes[1]).unwrap().position();
        assert_near([x - z, y], [libm::sin(stop), -libm::cos(stop)], 0.01);
    }
}

#[test]
fn a_body_outlives_a_holder_that_is_despawned_just_after_letting_go_and_not_just_after_taking_hold() {
    for priority in PRIORITIES {
        let mut sim = simulation(0.0);
        let [dropped, taken] = [0.0, 9.0].map(|x| ball(&mut sim, [x, 0.0], [0.0; 2]));
        let hand = sim.spawn(Node::unnamed().at_2d([0.0, 5.0])).unwrap();
        sim.hold(dropped, hand).unwrap();
        in_step(&mut sim, 2, priority, move |scene| {
            scene.release(dropped, xy(1.0, 0.0)).and(scene.hold(taken, hand)).and(scene.despawn(hand))
        });
        run(&mut sim, 51);
        assert_near(place(&sim, dropped), [0.99, 5.0], 0.011);
        assert!(!sim.contains(taken));
    }
}

#[test]
fn a_collider_that_is_not_finite_leaves_rays_as_they_were() {
    let mut sim = simulation(0.0);
    let walls = [3.0, 6.0, 9.0].map(|x| fixed(&mut sim, [x, 0.0], slab(0.5, 0.5)));
    fixed(&mut sim, [0.0, 5.0], ColliderBuilder::ball(Real::NAN));
    let hit = sim.cast_ray(xy(0.0, 0.0), xy(1.0, 0.0), 20.0, &[]).unwrap();
    assert_eq!(hit.unwrap().node, Some(walls[0]));
}

/// A rope of 1 m.
fn tie(scene: &mut Scene, ends: [NodeId; 2]) {
    let [one, other] = ends.map(|node| scene.get::<Body>(node).unwrap().handle());
    scene.resource_mut::<Physics>().unwrap().world_mut().insert_impulse_joint(one, other, RopeJointBuilder::new(1.0));
}

#[test]
fn a_joint_is_slack_while_either_of_its_bodies_is_held() {
    for way in ["held before the first step", "tied while held", "both held and one let go"] {
        let mut sim = simulation(0.0);
        let [left, right] = [5.0, 9.0].map(|x| sim.spawn(Node::unnamed().at_2d([x, 0.0])).unwrap());
        let [cargo, partner] = [8.5, 9.0].map(|x| ball(&mut sim, [x, 0.0], [0.0; 2]));
        sim.hold(cargo, left).unwrap();
        if way == "tied while held" {
            run(&mut sim, 2);
        }
        tie(&mut sim, [cargo, partner]);
        if way == "both held and one let go" {
            sim.hold(partner, right).unwrap();
            run(&mut sim, 2);
            sim.release(partner, xy(0.0, 0.0)).unwrap();
        }
        run(&mut sim, 20);
        assert_near(place(&sim, partner), [9.0, 0.0], 1e-6);
        sim.release(cargo, xy(0.0, 0.0)).unwrap();
        run(&mut sim, 200);
        assert!((place(&sim, partner)[0] - place(&sim, cargo)[0]).abs() < 1.1, "{way}");
    }
}

#[test]
fn a_body_that_is_tied_to_a_post_can_be_held_before_its_first_step() {
    let mut sim = simulation(GRAVITY);
    let hand = sim.spawn(Node::unnamed().at_2d([0.0, 5.0])).unwrap();
    let (cargo, post) = (ball(&mut sim, [0.0; 2], [0.0; 2]), fixed(&mut sim, [1.0, 0.0], slab(0.1, 0.1)));
    tie(&mut sim, [post, cargo]);
    // A soft body beside a rigid one leads rapier to the solver that panics on a joint with no moving end.
    ball(&mut sim, [9.0, 0.0], [0.0; 2]);
    let cloth = SoftBodyBuilder::rope(vector(5.0, 0.0), vector(6.0, 0.0), 3);
    sim.resource_mut::<Physics>().unwrap().world_mut().insert_soft_body(cloth);
    sim.hold(cargo, hand).unwrap();
    run(&mut sim, 5);
    assert_near(place(&sim, cargo), [0.0, 5.0], 1e-9);
}
