//! What ties a body to its node, and who leads.

use crate::*;

const AT_240_FPS: Duration = Duration::from_nanos(4_166_667);

fn game() -> Simulation {
    let mut sim = Simulation::new(Rate::hz(60).unwrap());
    sim.reserve_local(2).unwrap();
    sim
}

fn drawn_x(sim: &Simulation, node: NodeId) -> f64 {
    sim.frame().pose(node).unwrap().position()[0]
}

fn game_with_physics() -> Simulation {
    let mut sim = game();
    sim.insert_resource(Physics::new(PhysicsWorld::new())).unwrap();
    sim.add_system(PhysicsSystem).unwrap();
    sim
}

fn loose_ball(sim: &mut Simulation) -> RigidBodyHandle {
    world(sim).insert(RigidBodyBuilder::dynamic(), ColliderBuilder::ball(0.2)).0
}

#[test]
fn a_velocity_given_as_a_held_body_is_let_go_is_kept() -> Result {
    let mut sim = game_with_physics();
    let handle = loose_ball(&mut sim);
    let node = sim.spawn(Node::new("crate").with(Body::new(handle)))?;
    sim.set_authority(node, Authority::Manual)?;
    sim.step();
    sim.set_authority(node, Authority::Physics)?;
    world(&mut sim).bodies[handle].set_linvel(Vector::new(10.0, 0.0, 0.0), true);
    sim.step();
    assert_eq!(sim.get::<Body>(node).unwrap().velocity()[0], 10.0);
    Ok(())
}

#[test]
fn a_local_node_cannot_put_its_body_in_the_shared_world() -> Result {
    let hash = |x: f64| -> Result<Option<StateHash>> {
        let mut sim = game_with_physics();
        let handle = world(&mut sim).insert(RigidBodyBuilder::kinematic_position_based(), ColliderBuilder::ball(0.2)).0;
        let node = Node::new("rival").local().authority(Authority::Manual).with(Body::new(handle));
        let Ok(rival) = sim.spawn(node) else { return Ok(None) };
        sim.set_position(rival, [x, 0.0, 0.0])?;
        sim.step();
        sim.hash().map(Some)
    };
    assert_eq!(hash(1.0)?, hash(2.0)?, "moving a local node changed the shared hash");
    Ok(())
}

#[test]
fn a_body_of_a_replaced_world_does_not_take_over_a_body_of_the_new_one() -> Result {
    let mut sim = game_with_physics();
    let old = loose_ball(&mut sim);
    let player = sim.spawn(Node::new("player").at([-9.0, 0.0, 0.0]).with(Body::new(old)))?;
    sim.step();
    sim.insert_resource(Physics::new(PhysicsWorld::new()))?;
    let new = loose_ball(&mut sim);
    let barrel = sim.spawn(Node::new("barrel").at([20.0, 0.0, 0.0]).with(Body::new(new)));
    let reported = barrel.is_err() || !sim.advance(AT_240_FPS * 8).errors().is_empty();
    assert!(
        reported || drawn_x(&sim, player) == -9.0,
        "the player is now the barrel, at x = {}",
        drawn_x(&sim, player)
    );
    Ok(())
}

/// Two links of a multibody, drifting along +X at 2 m/s.
fn arm() -> (Simulation, [NodeId; 2]) {
    let mut sim = with_gravity(0.0);
    let ((root, first), (link, second)) = (still_ball(&mut sim, [0.0; 3]), still_ball(&mut sim, [1.0, 0.0, 0.0]));
    world(&mut sim).insert_multibody_joint(first, second, hinge());
    world(&mut sim).gravity = Vector::X * 10.0;
    steps(&mut sim, 10);
    world(&mut sim).gravity = Vector::ZERO;
    (sim, [root, link])
}

#[test]
fn disabling_a_link_of_a_multibody_does_not_panic() {
    let (mut sim, [_, link]) = arm();
    sim.set_enabled(link, false).unwrap();
    steps(&mut sim, 2);
    assert!(at(&sim, link).is_finite() && sim.steps() == 12);
}

#[test]
fn a_cubic_blend_is_even_for_a_body_whose_mass_is_off_its_origin() {
    let mut sim = with_gravity(0.0);
    let spinning = RigidBodyBuilder::dynamic().angvel(Vector::Z * 2.0);
    let (node, _) = add_body(&mut sim, spinning, ColliderBuilder::ball(0.5).translation(Vector::Y), [0.0; 3]);
    sim.set_blend(node, Blend::Cubic).unwrap();
    let mut draw = || Vector::from_array(sim.advance(Duration::from_millis(4)).pose(node).unwrap().position());
    let drawn: Vec<_> = (0..100).map(|_| draw()).collect();
    // The origin circles the centre of mass at 2 m/s.
    for speed in drawn[50..].windows(2).map(|pair| pair[0].distance(pair[1]) / 0.004) {
        assert!((speed - 2.0).abs() < 0.05, "it is drawn at {speed} m/s");
    }
}

#[test]
fn a_body_that_rapier_disables_for_a_nan_is_reported() {
    let mut sim = with_gravity(9.81);
    let (_, handle) = still_ball(&mut sim, [0.0; 3]);
    sim.step();
    world(&mut sim).bodies[handle].apply_impulse(Vector::NAN, true);
    assert!(!sim.advance(Duration::from_millis(100)).errors().is_empty());
}

#[test]
fn a_body_that_is_made_fixed_has_no_velocity() {
    let mut sim = with_gravity(9.81);
    let (arrow, handle) = still_ball(&mut sim, [0.0; 3]);
    steps(&mut sim, 30);
    world(&mut sim).bodies[handle].set_body_type(RigidBodyType::Fixed, true);
    steps(&mut sim, 2);
    assert_eq!(velocity(&sim, arrow), Vector::ZERO);
}

#[test]
fn a_body_goes_with_its_component_unless_another_node_takes_it() {
    for (is_taken, left) in [(false, 0), (true, 1)] {
        let mut sim = with_gravity(0.0);
        let (node, handle) = still_ball(&mut sim, [0.0; 3]);
        sim.step();
        sim.detach::<Body>(node).unwrap();
        if is_taken {
            sim.spawn(Node::unnamed().with(Body::new(handle))).unwrap();
        }
        sim.step();
        assert_eq!(world(&mut sim).bodies.len(), left);
    }
}

#[test]
fn a_kinematic_body_goes_along_with_its_parent() {
    for body in [RigidBodyBuilder::kinematic_position_based(), RigidBodyBuilder::kinematic_velocity_based()] {
        let mut sim = with_gravity(0.0);
        let train = sim.spawn(Node::new("train").with(evenstep::Motion::linear([5.0, 0.0, 0.0]))).unwrap();
        let (door, handle) = add_body(&mut sim, body, ColliderBuilder::ball(0.1), [0.0, 1.0, 0.0]);
        sim.reparent(door, Some(train)).unwrap();
        steps(&mut sim, 50);
        for place in [at(&sim, door), world(&mut sim).bodies[handle].translation()] {
            assert!(place.distance(Vector::new(5.0, 1.0, 0.0)) < 1e-9, "{place}");
        }
    }
}
