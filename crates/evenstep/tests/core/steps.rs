use crate::*;
use evenstep::{Error, KinematicSystem, Motion, Node, Priority, Scheduler, Step, System};

#[test]
fn systems_run_by_priority_and_ties_as_registered() {
    use Priority as P;
    let named = [P::INPUT, P::COMMANDS, P::ANIMATION, P::KINEMATICS, P::FORCES, P::PHYSICS, P::CONSTRAINTS];
    let mut sim = at_hz(50);
    for (place, priority) in [&named[..], &[P::SENSORS, P::EVENTS, P::SNAPSHOT]].concat().into_iter().enumerate().rev()
    {
        sim.on_step(priority, move |step| note(step, place as u32));
    }
    sim.on_step(P::COMMANDS, |step| note(step, 1.5));
    sim.on_step(P::COMMANDS.offset(-1), |step| note(step, 0.5));
    sim.step_with(|step| note(step, 5.5));
    assert_eq!(notes(&sim), [0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 5.0, 5.5, 6.0, 7.0, 8.0, 9.0]);
}

struct Talker {
    starts: bool,
}

impl System for Talker {
    fn priority(&self) -> Priority {
        Priority::EVENTS
    }

    fn initialize(&self, scene: &mut Scene) -> evenstep::Result {
        if self.starts { note(scene, 1) } else { Err(Error::Unavailable("not today")) }
    }

    fn run(&self, step: &mut Step<'_>) -> evenstep::Result {
        note(step, 2)
    }

    fn dispose(&self, scene: &mut Scene) {
        note(scene, 3).unwrap();
    }
}

#[test]
fn a_system_is_initialised_when_registered_and_disposed_once_when_removed() {
    let mut sim = at_hz(50);
    assert!(sim.add_system(Talker { starts: false }).is_err());
    let talker = sim.add_system(Talker { starts: true }).unwrap();
    sim.step();
    sim.remove_system(talker).unwrap();
    sim.step();
    assert_eq!(sim.remove_system(talker), Err(Error::Disposed));
    assert_eq!(notes(&sim), [1.0, 2.0, 3.0]);
}

#[test]
fn disposal_is_final_even_across_a_restore() {
    let mut sim = at_hz(50);
    let (system, node) = (KinematicSystem::new(&mut sim), sim.spawn(Node::unnamed()).unwrap());
    system.track(&mut sim, node).unwrap();
    let (id, before) = (sim.add_system(system).unwrap(), sim.snapshot());
    sim.remove_system(id).unwrap();
    sim.restore(&before).unwrap();
    assert!(system.is_disposed(&sim) && system.is_empty(&sim));
    assert_eq!(system.track(&mut sim, node), Err(Error::Disposed));
    assert_eq!(system.untrack(&mut sim, node), Err(Error::Disposed));
    assert_eq!(system.clear(&mut sim), Err(Error::Disposed));
    assert_eq!(sim.add_system(system), Err(Error::Disposed));
}

#[test]
fn a_system_wired_by_hand_moves_what_it_tracks_in_its_own_scene() {
    let (mut scene, mut scheduler) = (Scene::new(), Scheduler::new(hz(10), 0));
    let system = KinematicSystem::new(&mut scene);
    let nodes = [(); 2].map(|()| scene.spawn(Node::unnamed().with(Motion::linear([10.0, 0.0, 0.0]))).unwrap());
    system.track(&mut scene, nodes[0]).unwrap();
    assert!(matches!(scheduler.add_system(&mut Scene::new(), system), Err(Error::WrongScene(_))));
    scheduler.add_system(&mut scene, system).unwrap();
    scheduler.step(&mut scene, &());
    assert_eq!(nodes.map(|node| position(&scene, node)[0]), [1.0, 0.0]);
}

#[test]
fn an_error_is_reported_on_one_frame_and_the_step_goes_on() {
    let mut sim = at_hz(50);
    sim.on_step(Priority::INPUT, |_| Err(Error::Unavailable("broken")));
    sim.on_step(Priority::EVENTS, |step| note(step, 1));
    assert_eq!(sim.advance(ms(20)).errors(), [Error::Unavailable("broken")]);
    assert_eq!(sim.advance(ms(1)).errors(), []);
    assert_eq!(notes(&sim), [1.0]);
}

#[test]
fn a_disabled_node_is_skipped_silently_but_drawn_and_its_child_moves() {
    let mut sim = at_hz(10);
    let falling = Motion::default().with_acceleration([100.0, 0.0, 0.0]);
    let node = sim.spawn(Node::unnamed().with(falling)).unwrap();
    let child = sim.spawn(Node::unnamed().under(node).with(Motion::linear([0.0, 10.0, 0.0]))).unwrap();
    sim.step();
    sim.set_enabled(node, false).unwrap();
    let frame = sim.advance(ms(300));
    assert!(frame.conflicts().is_empty() && frame.errors().is_empty());
    assert_near(frame.pose(node).unwrap().position(), [1.0, 0.0, 0.0]);
    sim.set_enabled(node, true).unwrap();
    sim.step();
    assert_near(position(&sim, child), [3.0, 5.0, 0.0]);
}

#[test]
fn world_transforms_are_current_in_every_step_of_a_frame_at_any_depth() {
    for depth in [1, 100] {
        let mut sim = at_hz(10);
        let root = sim.spawn(Node::unnamed().with(Motion::linear([10.0, 0.0, 0.0]))).unwrap();
        let leaf = (0..depth).fold(root, |parent, _| sim.spawn(Node::unnamed().under(parent)).unwrap());
        for priority in [Priority::INPUT, Priority::SENSORS] {
            sim.on_step(priority, move |step| {
                let x = position(step, leaf)[0];
                note(step, x)
            });
        }
        sim.advance(ms(200));
        assert_eq!(notes(&sim), [0.0, 1.0, 1.0, 2.0]);
    }
}

#[test]
fn a_system_has_a_spawned_id_at_once_and_the_node_moves_in_that_step() {
    let mut sim = at_hz(10);
    sim.on_step(Priority::COMMANDS, |step| {
        step.find("shell").map_or(Ok(()), |old| step.despawn(old))?;
        let shell = step.spawn(Node::new("shell"))?;
        step.attach(shell, Motion::linear([10.0, 0.0, 0.0]))
    });
    run(&mut sim, 3);
    assert_eq!((sim.len(), position(&sim, sim.find("shell").unwrap())), (1, [1.0, 0.0, 0.0]));
}
