//! Going back leaves no trace in a physics world.

use crate::*;

/// Runs `ahead` steps, goes back, and runs them again.
fn assert_repeats(sim: &mut Simulation, node: NodeId, ahead: u32) {
    let snapshot = sim.snapshot();
    steps(sim, ahead);
    let first = (at(sim, node), sim.hash().unwrap());
    sim.roll_back(&snapshot).unwrap();
    steps(sim, ahead);
    assert_eq!((at(sim, node), sim.hash().unwrap()), first);
}

#[test]
fn a_rollback_to_before_a_joint_was_added_repeats_the_run() {
    let mut sim = with_gravity(9.81);
    let (post, (bob, handle)) =
        (world(&mut sim).insert_body(RigidBodyBuilder::fixed()), still_ball(&mut sim, [1.0, 0.0, 0.0]));
    sim.on_step(Priority::FORCES, move |step| {
        if step.number() == 10 {
            world(step).insert_impulse_joint(post, handle, hinge());
        }
        Ok(())
    });
    steps(&mut sim, 5);
    assert_repeats(&mut sim, bob, 8);
}

#[test]
fn a_rollback_to_before_a_wall_went_still_stops_a_fast_body_at_it() {
    let mut sim = with_gravity(0.0);
    let (wall, _) =
        add_body(&mut sim, RigidBodyBuilder::fixed(), ColliderBuilder::cuboid(0.05, 5.0, 5.0), [6.5, 0.0, 0.0]);
    let fast = || RigidBodyBuilder::dynamic().linvel(Vector::X * 50.0);
    let (shot, _) = add_body(&mut sim, fast(), ColliderBuilder::ball(0.1), [0.0; 3]);
    // A second shot, which misses, has rapier list the fixed colliders again after the wall has gone.
    add_body(&mut sim, fast(), ColliderBuilder::ball(0.1), [0.0, 50.0, 0.0]);
    sim.on_step(Priority::COMMANDS, move |step| if step.number() == 10 { step.despawn(wall) } else { Ok(()) });
    steps(&mut sim, 4);
    assert_repeats(&mut sim, shot, 8);
}

/// A ball that flies along +X at 100 m/s, with no gravity. No option of rapier's is set.
fn range(world: PhysicsWorld) -> (Simulation, NodeId) {
    let mut world = PhysicsWorld { gravity: Vector::ZERO, ..world };
    let fast = RigidBodyBuilder::dynamic().linvel(Vector::new(100.0, 0.0, 0.0));
    let (ball, _) = world.insert(fast, ColliderBuilder::ball(0.1));
    let mut sim = Simulation::new(Rate::hz(50).unwrap());
    sim.insert_resource(Physics::new(world)).unwrap();
    sim.add_system(PhysicsSystem).unwrap();
    let ball = sim.spawn(Node::new("ball").with(Body::new(ball))).unwrap();
    (sim, ball)
}

fn wall(world: &mut PhysicsWorld) -> RigidBodyHandle {
    let fixed = RigidBodyBuilder::fixed().translation(Vector::new(9.0, 0.0, 0.0));
    world.insert(fixed, ColliderBuilder::cuboid(0.05, 5.0, 5.0)).0
}

#[test]
fn a_rollback_to_before_a_wall_was_built_does_not_panic() {
    let (mut sim, ball) = range(PhysicsWorld::new());
    sim.step();
    let before = sim.snapshot();
    wall(sim.resource_mut::<Physics>().unwrap().world_mut());
    sim.step();
    sim.roll_back(&before).unwrap();
    (0..10).for_each(|_| sim.step());
    assert!(sim.transform(ball).unwrap().position()[0] > 20.0);
}

/// Two balls that fall side by side, which the tests tie together.
fn two_balls() -> (Simulation, [RigidBodyHandle; 2]) {
    let mut world = PhysicsWorld::new();
    let handles = [0; 2].map(|_| world.insert(RigidBodyBuilder::dynamic(), ColliderBuilder::ball(0.1)).0);
    let mut sim = Simulation::new(Rate::hz(50).unwrap());
    sim.insert_resource(Physics::new(world)).unwrap();
    sim.add_system(PhysicsSystem).unwrap();
    for (x, handle) in [0.0, 2.0].into_iter().zip(handles) {
        sim.spawn(Node::unnamed().at([x, 0.0, 0.0]).with(Body::new(handle))).unwrap();
    }
    (sim, handles)
}

fn tie(sim: &mut Simulation, [a, b]: [RigidBodyHandle; 2]) -> ImpulseJointHandle {
    sim.resource_mut::<Physics>().unwrap().world_mut().impulse_joints.insert(a, b, RopeJointBuilder::new(0.5), true)
}

#[test]
fn a_rollback_to_before_a_joint_was_made_does_not_panic() {
    let (mut sim, balls) = two_balls();
    (0..3).for_each(|_| sim.step());
    let before = sim.snapshot();
    tie(&mut sim, balls);
    sim.step();
    sim.roll_back(&before).unwrap();
    sim.step();
    let (mut untied, _) = two_balls();
    (0..4).for_each(|_| untied.step());
    assert_eq!(sim.hash().unwrap(), untied.hash().unwrap());
}

#[test]
fn a_restore_to_before_a_joint_broke_repeats_the_first_run() {
    let (mut sim, balls) = two_balls();
    let rope = tie(&mut sim, balls);
    (0..3).for_each(|_| sim.step());
    let before = sim.snapshot();
    sim.step();
    let first = sim.hash().unwrap();
    sim.resource_mut::<Physics>().unwrap().world_mut().impulse_joints.remove(rope, true);
    sim.step();
    sim.restore(&before).unwrap();
    sim.step();
    assert_eq!(sim.hash().unwrap(), first);
}

#[test]
fn bytes_keep_a_joint_that_is_new_and_are_refused_for_one_that_has_just_gone() {
    let (mut sim, balls) = two_balls();
    sim.step();
    let rope = tie(&mut sim, balls);
    let loaded = sim.load_snapshot(&sim.snapshot().to_bytes().unwrap()).unwrap();
    steps(&mut sim, 5);
    let first = sim.hash().unwrap();
    sim.restore(&loaded).unwrap();
    steps(&mut sim, 5);
    assert_eq!(sim.hash().unwrap(), first);

    world(&mut sim).impulse_joints.remove(rope, true);
    assert!(sim.snapshot().to_bytes().unwrap_err().to_string().contains("removal of a joint"));
    sim.step();
    assert!(sim.snapshot().to_bytes().is_ok());
}
