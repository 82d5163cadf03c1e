//! Saves from before a patch, and saves that ask for too much memory.

use crate::damage::rewrapped;
use crate::*;
use ciborium::Value;

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Hat;

impl Component for Hat {
    const NAME: &'static str = "hat";
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Quest(Vec<NodeId>);

impl Resource for Quest {
    const NAME: &'static str = "quest";
}

/// A kart with a camera on it, and a quest that names the kart and the last local node.
fn release(locals: usize) -> Simulation {
    let mut sim = Simulation::new(Rate::hz(50).unwrap());
    sim.reserve_local(locals).unwrap();
    let gone = sim.spawn(Node::unnamed()).unwrap();
    let kart = sim.spawn(Node::new("kart").with(Motion::linear([1.0, 0.0, 0.0]))).unwrap();
    sim.spawn(Node::new("camera").under(kart).with(Follow::behind(kart, 5.0).spring(1.0))).unwrap();
    sim.despawn(gone).unwrap();
    sim.insert_resource(Quest(vec![kart])).unwrap();
    sim
}

fn save(sim: &Simulation) -> Vec<u8> {
    sim.snapshot().to_bytes().unwrap()
}

#[test]
fn a_save_loads_without_a_dropped_type_and_says_so_where_a_snapshot_is_refused() {
    let (mut old, mut patched) = (release(0), release(0));
    let kart = old.find("kart").unwrap();
    old.attach(kart, Hat).unwrap();
    old.step();
    assert_eq!(patched.load_snapshot(&save(&old)).unwrap_err().kind(), ErrorKind::State);
    let (snapshot, left_out) = patched.load_save(&save(&old), LoadOptions::trusted()).unwrap();
    assert!(matches!(&left_out[..], [LeftOut::Component { name, .. }] if name == "hat"));
    patched.restore(&snapshot).unwrap();
    assert_ne!(patched.hash(), old.hash());
    old.detach::<Hat>(kart);
    assert_eq!(patched.hash(), old.hash());

    let (_, left_out) = Simulation::new(old.rate()).load_save(&save(&old), LoadOptions::untrusted()).unwrap();
    assert_eq!(left_out[0].to_string(), "The resource \"quest\" was left out, since the scene does not know it.");
}

#[test]
fn a_save_with_another_count_of_local_nodes_loads_as_the_patched_game_would_have_played() {
    for (before, after) in [(2, 40), (40, 2), (0, 1)] {
        let (mut old, mut played, mut loaded) = (release(before), release(after), release(after));
        let hud = loaded.spawn(Node::new("hud").local()).unwrap();
        (0..9).for_each(|_| [&mut old, &mut played].into_iter().for_each(Simulation::step));
        assert!(loaded.restore(&loaded.load_snapshot(&save(&old)).unwrap()).is_err());

        let (snapshot, left_out) = loaded.load_save(&save(&old), LoadOptions::trusted()).unwrap();
        assert!(matches!(left_out[..], [LeftOut::Ids { saved, now, .. }] if (saved, now) == (before, after)));
        loaded.restore(&snapshot).unwrap();
        [&mut loaded, &mut played].into_iter().for_each(Simulation::step);
        assert_eq!((loaded.hash(), loaded.contains(hud)), (played.hash(), true));
        // The renumbering ends with the load.
        assert_eq!(
            loaded.load_snapshot(&save(&played)).and_then(|same| loaded.restore(&same)).and(loaded.hash()),
            played.hash()
        );
    }
}

#[test]
fn a_local_id_that_there_is_no_longer_room_for_becomes_stale() {
    let (mut old, mut patched) = (release(3), release(1));
    let locals = (0..3).map(|_| old.spawn(Node::unnamed().local()).unwrap()).collect();
    old.insert_resource(Quest(locals)).unwrap();
    patched.restore(&patched.load_save(&save(&old), LoadOptions::trusted()).unwrap().0).unwrap();
    assert!(patched.resource::<Quest>().unwrap().0.iter().all(|&node| !patched.contains(node)));
}

fn field<'a>(value: &'a mut Value, name: &str) -> &'a mut Value {
    &mut value.as_map_mut().unwrap().iter_mut().find(|(key, _)| key.as_text() == Some(name)).unwrap().1
}

/// A save whose one node comes after 50,000 empty slots, and is in `count` channels or rosters.
fn sparse(list: &str, count: usize) -> Vec<u8> {
    let mut sim = Simulation::new(Rate::hz(50).unwrap());
    let nodes = Vec::from_iter((0..=50_000).map(|_| sim.spawn(Node::unnamed()).unwrap()));
    sim.attach(nodes[50_000], Follow::new([0.0; 3])).unwrap();
    sim.set_channel(nodes[50_000], Channel::scalar("c"), 1.0).unwrap();
    sim.despawn_all_except(&nodes[50_000..]).unwrap();
    rewrapped(&save(&sim), |_, content| {
        let mut state: Value = ciborium::from_reader(&content[..]).unwrap();
        let scene = field(&mut state, "scene");
        let items = if list == "channels" { field(scene, list) } else { field(field(scene, "scene"), list) };
        let mut copies = vec![items.as_array().unwrap()[0].clone(); count];
        for (number, copy) in copies.iter_mut().enumerate().filter(|_| list == "channels") {
            *field(copy, "name") = number.to_string().into();
        }
        *items = Value::Array(copies);
        content.clear();
        ciborium::into_writer(&state, content).unwrap();
    })
}

#[test]
fn a_save_that_would_take_memory_out_of_proportion_or_over_the_limit_is_refused() {
    let sim = Simulation::new(Rate::hz(50).unwrap());
    for list in ["channels", "tracking"] {
        assert_eq!(sim.load_snapshot(&sparse(list, 4000)).unwrap_err().kind(), ErrorKind::TooLarge, "{list}");
        let sound = sparse(list, 40);
        assert!(sim.load_save(&sound, LoadOptions::untrusted()).is_ok());
        for limit in [1000, 20 << 20] {
            let refusal = sim.load_save(&sound, LoadOptions::trusted().memory_limit(limit)).unwrap_err();
            assert!(
                refusal.kind() == ErrorKind::TooLarge && refusal.to_string().contains(&limit.to_string()),
                "{refusal}"
            );
        }
    }
    let recording = record(game(), 3, full, idle);
    assert_eq!(Recording::open_within(&recording[..], 1000).unwrap_err().kind(), ErrorKind::TooLarge);
    assert_eq!(Recording::open_within(&recording[..], 1 << 20).unwrap().last_step(), Ok(3));
}
