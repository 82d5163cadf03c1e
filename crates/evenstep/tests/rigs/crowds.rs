//! Many rigs among many solids and jumps: the indexes that keep those quick must change no answer.

use crate::support::*;
use std::cell::Cell;

/// Turned, stretched and moving walls, some of them on rigs, and the cameras that `is_wanted` holds for.
fn town(is_wanted: impl Fn(usize) -> bool) -> Vec<Option<[[f64; 3]; 2]>> {
    let (mut sim, mut random) = (at_hz(50), Random::new(5));
    let walkers: Vec<_> = (0..24)
        .map(|_| {
            let [place, velocity] = [20.0, 30.0].map(|reach| random_vector(&mut random, reach).to_array());
            sim.spawn(Node::unnamed().at(place).with(Motion::linear(velocity))).unwrap()
        })
        .collect();
    let mut cameras = Vec::new();
    for number in 0..120 {
        let [place, turn, size] = [25.0, 2.0, 4.0].map(|reach| random_vector(&mut random, reach));
        let wall = Node::unnamed().transform(Transform::at(place.to_array()).turned(turn.to_array()));
        let wall = wall.scaled([1.0, 2.0, -0.5]).with(Solid::cuboid(size.abs().to_array()));
        match number % 10 {
            0 => sim.spawn(wall.with(Follow::new(walkers[number % 24]).offset([3.0, 0.0, 3.0]))),
            1 => sim.spawn(wall.with(Motion::spin([0.0, 5.0, 0.0]))),
            2 => sim.spawn(wall.under(walkers[number % 24])),
            _ => sim.spawn(wall),
        }
        .unwrap();
        if number % 5 == 0 {
            let camera = Node::unnamed().with(Follow::behind(walkers[number / 5], 12.0)).with(Avoid::new(0.7));
            cameras.push(is_wanted(number / 5).then(|| sim.spawn(camera).unwrap()));
        }
    }
    run(&mut sim, 6);
    sim.draw_at(0.5);
    let both = |camera| [position(&sim, camera), drawn(&sim.frame(), camera)].map(|place| place.to_array());
    cameras.into_iter().map(|camera| camera.map(both)).collect()
}

#[test]
fn a_camera_among_many_meets_the_solids_that_it_would_meet_alone() {
    for (camera, together) in town(|_| true).into_iter().enumerate() {
        assert_eq!(town(|number| number == camera)[camera], together, "camera {camera}");
    }
}

#[test]
fn each_camera_of_a_row_is_stopped_by_its_own_wall() {
    let mut sim = at_hz(50);
    let cameras = Vec::from_iter((0..30).map(|number| {
        let (x, z) = (10.0 * f64::from(number), 2.0 + 0.1 * f64::from(number));
        let target = marker(&mut sim, [x, 0.0, 0.0]);
        sim.spawn(Node::unnamed().at([x, 0.0, z + 1.0]).with(Solid::cuboid([1.0; 3]))).unwrap();
        let camera =
            Node::unnamed().with(Follow::new(target).offset([0.0, 0.0, 9.0])).with(Avoid::new(0.2).margin(0.1));
        (sim.spawn(camera).unwrap(), [x, 0.0, z - 0.3])
    }));
    run(&mut sim, 1);
    cameras.into_iter().for_each(|(camera, place)| assert_near(position(&sim, camera), place, 1e-8));
}

thread_local! {
    static QUESTIONS: Cell<u32> = const { Cell::new(0) };
}

/// Sits on one of two nodes, and counts how often it is asked which.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Fickle {
    on: NodeId,
    next: NodeId,
}

impl Stage for Fickle {
    const NAME: &'static str = "fickle";
    const PHASES: &'static [Phase] = &[Phase::Place];

    fn apply(&mut self, rig: &mut Rig<'_>) {
        if rig.dt() > 0.0 {
            self.on = self.next;
        }
        rig.set_position(rig.pose_of(self.on).unwrap().position());
    }

    fn target(&self) -> Option<Target> {
        QUESTIONS.set(QUESTIONS.get() + 1);
        Some(self.on.into())
    }
}

#[test]
fn a_jump_asks_only_the_rigs_on_its_node() {
    let questions = |count: usize| {
        let mut sim = at_hz(50);
        let targets: Vec<_> = (0..count).map(|_| marker(&mut sim, [0.0; 3])).collect();
        targets.iter().for_each(|&on| _ = sim.spawn(Node::unnamed().with(Fickle { on, next: on })));
        sim.teleport(targets[0], [1.0; 3]).unwrap();
        QUESTIONS.set(0);
        sim.teleport(targets[1], [1.0; 3]).and(sim.warp(targets[2], Transform::at([1.0; 3]))).unwrap();
        sim.correct(targets[3], [1.0; 3], DQuat::IDENTITY.to_array()).unwrap();
        QUESTIONS.get()
    };
    assert!(questions(4) > 0);
    assert_eq!(questions(400), questions(4));
}

#[test]
fn a_jump_reaches_a_rig_however_it_came_by_its_target() {
    let mut sim = at_hz(50);
    let [a, b, c] = [(); 3].map(|()| marker(&mut sim, [0.0; 3]));
    let camera = sim.spawn(Node::unnamed().with(Fickle { on: a, next: b })).unwrap();
    let (on_a, mut x) = (sim.snapshot(), 0.0);
    let mut reached = |sim: &mut Simulation| {
        [a, b, c].map(|node| {
            x += 1.0;
            sim.teleport(node, [x, 0.0, 0.0]).unwrap();
            position(sim, camera).x == x
        })
    };
    assert_eq!(reached(&mut sim), [true, false, false]);
    sim.step();
    assert_eq!(reached(&mut sim), [false, true, false]);
    sim.get_mut::<Fickle>(camera).unwrap().on = c;
    assert_eq!(reached(&mut sim), [false, false, true]);
    sim.restore(&on_a).unwrap();
    assert_eq!(reached(&mut sim), [true, false, false]);
}
