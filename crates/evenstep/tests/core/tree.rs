use crate::*;
use evenstep::{Error, Motion, Node, Random, Transform};

const MANY: usize = 100_000;

#[test]
fn a_stale_id_never_names_the_node_that_took_its_place() {
    let mut sim = at_hz(50);
    let stale = sim.spawn(Node::new("old").with(Motion::default())).unwrap();
    sim.despawn(stale).unwrap();
    let heir = sim.spawn(Node::unnamed()).unwrap();
    assert_eq!((heir.index(), sim.name(heir), sim.get::<Motion>(heir)), (stale.index(), None, None));
    assert_eq!((NodeId::from_bits(heir.to_bits()), NodeId::from_bits(0)), (Some(heir), None));
    for id in [stale, NodeId::from_bits(u64::MAX).unwrap()] {
        assert!(sim.transform(id).is_none() && sim.world_transform(id).is_none() && sim.authority(id).is_none());
        assert!(!sim.contains(id) && !sim.is_enabled(id) && sim.draw().pose(id).is_none());
        let outcomes = [
            sim.set_position(id, [1.0; 3]),
            sim.set_scale(id, [1.0; 3]),
            sim.set_enabled(id, false),
            sim.set_tracked(id, false),
            sim.attach(id, Motion::default()),
            sim.teleport(id, [1.0; 3]),
            sim.warp_many(&[heir, id], Transform::at([1.0; 3])),
            sim.reparent(heir, Some(id)),
            sim.spawn(Node::unnamed().under(id)).map(drop),
            sim.nudge(id),
            sim.despawn(id),
        ];
        outcomes.into_iter().for_each(|outcome| assert_eq!(outcome, Err(Error::StaleNode(id))));
    }
    assert_eq!(sim.transform(heir), Some(Transform::IDENTITY));
}

#[test]
fn world_position_is_affine_and_rotation_and_scale_are_products() {
    let mut scene = Scene::new();
    let turned = about_y(std::f64::consts::FRAC_PI_2);
    let root = scene.spawn(Node::unnamed().at([1.0, 0.0, 0.0]).scaled([2.0, 3.0, 5.0])).unwrap();
    let middle = scene.spawn(Node::unnamed().under(root).rotated(turned).scaled([7.0, 1.0, 1.0])).unwrap();
    let leaf = scene.spawn(Node::unnamed().under(middle).at([1.0, 1.0, 0.0])).unwrap();
    assert_near(position(&scene, leaf), [1.0, 3.0, -35.0]);
    assert_near(rotation(&scene, leaf), turned);
    assert_near(scene.world_transform(leaf).unwrap().scale(), [14.0, 3.0, 5.0]);
}

#[test]
fn random_edits_keep_the_tree_that_a_plain_list_gives() {
    let (mut scene, mut random) = (Scene::new(), Random::new(4));
    // Each node with its parent, in the order in which they got them.
    let mut model: Vec<(NodeId, Option<NodeId>)> = Vec::new();
    for _ in 0..1500 {
        let [first, second] = [(); 2].map(|()| model.get(random.below(model.len() + 2)).map(|entry| entry.0));
        let old = model.clone();
        let parent = |node: NodeId| old.iter().find(|entry| entry.0 == node).unwrap().1;
        let within = |node, root| std::iter::successors(node, |&at| parent(at)).any(|at| at == root);
        match (random.below(5), first) {
            (0, Some(node)) => {
                scene.despawn(node).unwrap();
                model.retain(|entry| !within(Some(entry.0), node));
            }
            (1 | 2, Some(node)) => {
                assert_eq!(scene.reparent(node, second).is_err(), within(second, node));
                if !within(second, node) && parent(node) != second {
                    model.retain(|entry| entry.0 != node);
                    model.push((node, second));
                }
            }
            _ => model.push((scene.spawn(second.into_iter().fold(Node::unnamed(), Node::under)).unwrap(), second)),
        }
        assert_eq!(scene.len(), model.len());
        for &(node, parent) in &model {
            assert_eq!(scene.parent(node), parent);
            assert!(scene.children(node).eq(model.iter().filter(|entry| entry.1 == Some(node)).map(|entry| entry.0)));
        }
    }
}

/// `chain` goes from the root down, a metre apart.
fn use_chain(mut sim: Simulation, chain: &[NodeId]) {
    let (root, leaf) = (chain[0], chain[MANY - 1]);
    sim.teleport(root, [0.0, 1.0, 0.0]).unwrap();
    let expected = [(MANY - 1) as f64, 1.0, 0.0];
    assert_eq!(sim.advance(ms(20)).pose(leaf).unwrap().position(), expected);
    assert_eq!(position(&sim, leaf), expected);
    assert!(sim.reparent(root, Some(leaf)).is_err());
    sim.despawn(root).unwrap();
    assert_eq!((sim.len(), sim.draw().nodes().count()), (0, 0));
}

fn in_a_row() -> (Simulation, Vec<NodeId>) {
    let mut sim = at_hz(50);
    let row = (0..MANY).map(|x| sim.spawn(Node::unnamed().at([x as f64, 0.0, 0.0])).unwrap()).collect();
    (sim, row)
}

#[test]
fn a_chain_100_000_deep_is_built_by_spawning() {
    let mut sim = at_hz(50);
    let mut chain = vec![sim.spawn(Node::unnamed()).unwrap()];
    for above in 0..MANY - 1 {
        chain.push(sim.spawn(Node::unnamed().under(chain[above]).at([1.0, 0.0, 0.0])).unwrap());
    }
    use_chain(sim, &chain);
}

#[test]
fn a_chain_100_000_deep_is_built_by_reparenting_from_the_root() {
    let (mut sim, chain) = in_a_row();
    chain.windows(2).for_each(|pair| sim.reparent(pair[1], Some(pair[0])).unwrap());
    use_chain(sim, &chain);
}

#[test]
fn a_chain_100_000_deep_is_built_by_reparenting_from_the_leaf() {
    let (mut sim, chain) = in_a_row();
    chain.windows(2).rev().for_each(|pair| sim.reparent(pair[1], Some(pair[0])).unwrap());
    use_chain(sim, &chain);
}

#[test]
fn a_parent_of_100_000_loses_its_children_one_by_one() {
    let mut sim = at_hz(50);
    let parent = sim.spawn(Node::unnamed()).unwrap();
    let children: Vec<_> = (0..MANY).map(|_| sim.spawn(Node::unnamed().under(parent)).unwrap()).collect();
    children.iter().skip(1).step_by(2).rev().for_each(|&child| sim.despawn(child).unwrap());
    assert!(sim.children(parent).eq(children.iter().copied().step_by(2)));
    assert_eq!(sim.advance(ms(20)).nodes().count(), 1 + MANY / 2);
}

#[test]
fn find_gives_the_lowest_node_that_has_the_name_now() {
    let mut sim = at_hz(50);
    let [first, second] = [(); 2].map(|()| sim.spawn(evenstep::Node::new("twin")).unwrap());
    let both = sim.snapshot();
    assert_eq!((sim.find("twin"), sim.find("twi")), (Some(first), None));
    sim.despawn(first).unwrap();
    let other = sim.spawn(evenstep::Node::new("other")).unwrap();
    assert_eq!((sim.find("twin"), sim.find("other")), (Some(second), Some(other)));
    sim.restore(&both).unwrap();
    assert_eq!((sim.find("twin"), sim.find("other")), (Some(first), None));
}

#[test]
fn a_local_node_takes_the_lowest_free_slot() {
    let mut sim = at_hz(50);
    sim.reserve_local(4).unwrap();
    let spawn = |sim: &mut Simulation| sim.spawn(evenstep::Node::unnamed().local());
    let nodes = [(); 4].map(|()| spawn(&mut sim).unwrap());
    assert!(spawn(&mut sim).is_err());
    sim.despawn(nodes[3]).and(sim.despawn(nodes[1])).unwrap();
    assert_eq!([(); 2].map(|()| spawn(&mut sim).unwrap().index()), [1, 3]);
}
