//! A camera that follows on a spring and looks at its target, against dolly's.

use crate::Outcome;
use crate::timing::{Contender, race};
use bevy::math::Vec3;
use dolly::prelude::{Arm, CameraRig, Position, Smooth};
use evenstep::{Follow, LookAt, Node, NodeId, Rate, Simulation, Target, Transform};
use std::hint::black_box;

pub fn measure() -> Outcome<String> {
    let times = race(&mut [&mut Alone::new(), &mut Rigs::new(true)?, &mut Rigs::new(false)?, &mut Dolly::new()]);
    let [alone, with, without, dolly] = [0, 1, 2, 3].map(|contender| 1e9 * times[contender].step() / RIGS as f64);
    let figures = |ours: f64| format!("{ours:.0} ns ({:.2}× faster)", dolly / ours);
    let (alone, in_scene) = (figures(alone), figures(with - without));
    Ok(format!("rigs: dolly takes {dolly:.0} ns; a rig alone {alone}, and in a scene, with its capture, {in_scene}"))
}

fn rig(target: impl Into<Target> + Copy) -> (Follow, LookAt) {
    (Follow::new(target).offset([0.0, 2.0, 6.0]).spring(2.0), LookAt::new(target))
}

/// Plain values, as dolly's are.
struct Alone(Vec<((Follow, LookAt), Transform)>, u64);

impl Alone {
    fn new() -> Self {
        Self(vec![(rig(Target::None), Transform::IDENTITY); RIGS], 0)
    }
}

impl Contender for Alone {
    fn step(&mut self, _: usize) {
        self.1 += 1;
        for (number, ((follow, aim), camera)) in self.0.iter_mut().enumerate() {
            let (target, dt) = (Transform::at(target_at(number, self.1)), black_box(0.02));
            let stepped = follow.step(*camera, target, dt).and_then(|placed| aim.step(placed, target, dt));
            *camera = black_box(stepped.expect("all is finite"));
        }
    }

    fn frame(&mut self, _: f64) {}
}

const RIGS: usize = 1000;

fn target_at(rig: usize, step: u64) -> [f64; 3] {
    [rig as f64, 0.0, -0.2 * (step % 500) as f64]
}

/// Moving targets, with or without a camera on each.
struct Rigs(Simulation, Vec<NodeId>);

impl Rigs {
    fn new(cameras: bool) -> Outcome<Self> {
        let mut sim = Simulation::new(Rate::hz(50)?);
        let targets: Vec<_> = (0..RIGS).map(|_| sim.spawn(Node::unnamed())).collect::<Result<_, _>>()?;
        for &target in targets.iter().filter(|_| cameras) {
            let (follow, aim) = rig(target);
            sim.spawn(Node::unnamed().with(follow).with(aim))?;
        }
        Ok(Self(sim, targets))
    }
}

impl Contender for Rigs {
    fn step(&mut self, _: usize) {
        let Self(sim, targets) = self;
        sim.step_with(|step| {
            let number = step.number();
            targets.iter().enumerate().try_for_each(|(rig, &target)| step.set_position(target, target_at(rig, number)))
        });
    }

    fn frame(&mut self, _: f64) {}
}

struct Dolly(Vec<CameraRig>, u64);

impl Dolly {
    fn new() -> Self {
        let rig = |_| {
            let placed = CameraRig::builder().with(Position::new([0.0; 3])).with(Arm::new([0.0, 2.0, 6.0]));
            placed.with(Smooth::new_position(1.0)).with(dolly::prelude::LookAt::new([0.0; 3])).build()
        };
        Self((0..RIGS).map(rig).collect(), 0)
    }
}

impl Contender for Dolly {
    fn step(&mut self, _: usize) {
        self.1 += 1;
        for (number, rig) in self.0.iter_mut().enumerate() {
            let target = Vec3::from_array(target_at(number, self.1).map(|part| part as f32)).to_array();
            rig.driver_mut::<Position>().position = target.into();
            rig.driver_mut::<dolly::prelude::LookAt>().target = target.into();
            black_box(rig.update(black_box(0.02)));
        }
    }

    fn frame(&mut self, _: f64) {}
}
