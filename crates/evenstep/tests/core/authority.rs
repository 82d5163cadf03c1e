use crate::*;
use evenstep::{Authority, Error, Motion, Node, Transform};

const ALL: [Authority; 6] = [
    Authority::Manual,
    Authority::Animation,
    Authority::Kinematic,
    Authority::Physics,
    Authority::Constraint,
    Authority::Network,
];

#[test]
fn only_the_owner_writes_by_any_route() {
    let routes: [fn(&mut Scene, NodeId) -> evenstep::Result; 6] = [
        |scene, node| scene.set_position(node, [1.0; 3]),
        |scene, node| scene.set_rotation(node, about_y(1.0)),
        |scene, node| scene.set_scale(node, [2.0; 3]),
        |scene, node| scene.set_transform(node, Transform::at([1.0; 3])),
        |scene, node| scene.set_world_pose(node, [1.0; 3], about_y(1.0)),
        |scene, node| scene.write_all([(node, [1.0; 3], about_y(1.0))]),
    ];
    let mut sim = at_hz(50);
    for (owner, writer) in ALL.into_iter().flat_map(|owner| ALL.map(|writer| (owner, writer))) {
        for route in routes {
            let (node, mut outcome) = (sim.spawn(Node::unnamed().authority(owner)).unwrap(), Ok(()));
            sim.step_with(|step| {
                outcome = step.acting_as(writer, |step| route(step, node));
                Ok(())
            });
            assert_eq!(matches!(outcome, Err(Error::Conflict(_))), owner != writer);
            assert_eq!(sim.transform(node) == Some(Transform::IDENTITY), owner != writer);
        }
    }
}

#[test]
fn a_conflict_is_reported_once_per_node_and_writer_with_its_remedy() {
    let mut sim = at_hz(50);
    let spawn = |sim: &mut Simulation| {
        sim.spawn(Node::new("crate").authority(Authority::Physics).with(Motion::default())).unwrap()
    };
    let node = spawn(&mut sim);
    let frame = sim.advance_with(ms(100), |step| step.set_position(node, [1.0; 3]));
    let writers: Vec<_> = frame.conflicts().iter().map(|conflict| conflict.writer).collect();
    assert_eq!(writers, [Authority::Kinematic, Authority::Manual]);
    let message = frame.conflicts()[1].to_string();
    assert!(["\"crate\"", "physics", "manual", "teleport"].iter().all(|word| message.contains(word)), "{message}");
    assert_eq!(frame.errors(), []);
    assert_eq!(sim.advance(ms(100)).conflicts(), []);

    sim.despawn(node).unwrap();
    assert_eq!(spawn(&mut sim).index(), node.index());
    assert_eq!(sim.advance(ms(100)).conflicts().len(), 1);
}

#[test]
fn a_node_is_manual_until_a_component_or_the_user_chooses() {
    let mut scene = Scene::new();
    let [open, chosen] =
        [Node::unnamed(), Node::unnamed().authority(Authority::Manual)].map(|node| scene.spawn(node).unwrap());
    assert_eq!(scene.authority(open), Some(Authority::Manual));
    [open, chosen].into_iter().for_each(|node| scene.attach(node, Motion::default()).unwrap());
    assert_eq!([open, chosen].map(|node| scene.authority(node).unwrap()), [Authority::Kinematic, Authority::Manual]);
}

#[test]
fn a_refused_pose_does_not_stop_a_bulk_write() {
    let mut scene = Scene::new();
    let nodes =
        [Authority::Physics, Authority::Manual].map(|owner| scene.spawn(Node::unnamed().authority(owner)).unwrap());
    assert!(scene.write_all(nodes.map(|node| (node, [1.0; 3], about_y(0.0)))).is_err());
    assert_eq!(nodes.map(|node| position(&scene, node)), [[0.0; 3], [1.0; 3]]);
}

#[test]
fn anyone_may_teleport_warp_and_reparent() {
    let mut sim = at_hz(50);
    let parent = sim.spawn(Node::unnamed()).unwrap();
    for owner in ALL {
        let node = sim.spawn(Node::unnamed().authority(owner)).unwrap();
        sim.teleport(node, [1.0, 0.0, 0.0]).unwrap();
        sim.warp(node, Transform::at([0.0, 2.0, 0.0])).unwrap();
        sim.reparent(node, Some(parent)).unwrap();
        assert_eq!((position(&sim, node), sim.parent(node)), ([1.0, 2.0, 0.0], Some(parent)));
    }
}
