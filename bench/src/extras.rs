//! Everything that is measured beside the main table.

use crate::ours::Ours;
use crate::rivals::Plain;
use crate::scenes::{Kind, Scene};
use crate::timing::{Contender, Times, quantile, race};
use crate::{ALLOCATOR, Outcome, pool, state};
use bevy::math::{DVec3, Vec3};
use dolly::prelude::{Arm, CameraRig, Position, Smooth};
use evenstep::{Blend, Follow, LookAt, Node, NodeId, Override, Random, Rate, SimdLevel, Simulation};
use std::hint::black_box;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Extra {
    Churn,
    Small,
    Deep,
    Rigs,
    Threads,
    Memory,
    Rare,
    Snapshots,
    Recording,
}

const LARGE: usize = 100_000;

fn pair(first: &mut dyn Contender, second: &mut dyn Contender) -> (Times, Times) {
    let mut times = race(&mut [first, second]);
    (times.remove(0), times.remove(0))
}

impl Extra {
    pub fn measure(self, level: SimdLevel) -> Outcome<String> {
        let ours = |kind, nodes| Ours::new(&Scene::new(kind, nodes), level);
        Ok(match self {
            Self::Churn => format!(
                "churn, parents within 60 m: {}\nchurn, parents anywhere: {}",
                churn(60.0, level)?,
                churn(f64::INFINITY, level)?
            ),
            Self::Small => {
                let (ours, plain) =
                    pair(&mut ours(Kind::Ragged, 100)?, &mut Plain::new(&Scene::new(Kind::Ragged, 100)));
                format!("small: 100 nodes are {:.1}× faster than plain", plain.second() / ours.second())
            }
            Self::Deep => {
                let (chain, flat) = pair(&mut ours(Kind::Chain, LARGE)?, &mut ours(Kind::Flat, LARGE)?);
                format!("deep: a chain of {LARGE} costs {:.1}× a flat scene", chain.second() / flat.second())
            }
            Self::Rigs => {
                let times = race(&mut [&mut Rigs::new(true)?, &mut Rigs::new(false)?, &mut Dolly::new()]);
                let [ours, dolly] =
                    [times[0].step() - times[1].step(), times[2].step()].map(|step| 1e9 * step / RIGS as f64);
                format!(
                    "rigs: {ours:.0} ns a rig with its capture, {:.2}× faster than dolly's {dolly:.0} ns",
                    dolly / ours
                )
            }
            Self::Threads => {
                // Each plays inside its own pool, whose threads stay awake while it does.
                let mut scene = ours(Kind::Tree, LARGE)?;
                let mut frames = [Vec::new(), Vec::new()];
                for threads in [1, 2, 1, 2] {
                    frames[threads - 1].push(pool(threads)?.install(|| race(&mut [&mut scene])[0].frame()));
                }
                let [one, two] = frames.map(|frames| frames.iter().sum::<f64>());
                format!("threads: two draw {LARGE} nodes {:.2}× faster than one", one / two)
            }
            Self::Memory => format!(
                "memory: {:.0} bytes a node at {LARGE}, {:.0} at ten times that",
                memory(LARGE, level)?,
                memory(10 * LARGE, level)?
            ),
            Self::Snapshots => state::snapshots(level)?,
            Self::Recording => state::recording()?,
            Self::Rare => {
                let mut rare = Rare::new(ours(Kind::Flat, LARGE)?)?;
                let (plain, rare) = pair(&mut ours(Kind::Flat, LARGE)?, &mut rare);
                format!(
                    "rare: 25 nodes each with fast spin, cubic, mirroring and an override make {LARGE} cost {:.2}×",
                    rare.second() / plain.second()
                )
            }
        })
    }
}

fn churn(reach: f64, level: SimdLevel) -> Outcome<String> {
    let (scene, (replacements, reparentings)) = (Scene::new(Kind::Ragged, LARGE), Default::default());
    let mut churning =
        Churning { ours: Ours::new(&scene, level)?, random: Random::new(2), reach, replacements, reparentings };
    // After this each node has been hit twice on average, and little of the first order is left.
    for step in 0..300 {
        churning.prepare();
        churning.step(step % 2);
    }
    let (steady, churn) = pair(&mut Ours::new(&scene, level)?, &mut churning);
    let [second, step, frame] = [Times::second, Times::step, Times::frame].map(|time| time(&churn) / time(&steady));
    let slowest = quantile(&churn.frames, 1.0) / churn.frame();
    Ok(format!(
        "{second:.2}× the steady second (step {step:.2}×, frame {frame:.2}×); the slowest frame is {slowest:.2}× the median"
    ))
}

fn memory(nodes: usize, level: SimdLevel) -> Outcome<f64> {
    let scene = Scene::new(Kind::Tree, nodes);
    let region = stats_alloc::Region::new(ALLOCATOR);
    let mut ours = Ours::new(&scene, level)?;
    for set in [0, 1, 0, 1] {
        ours.step(set);
        ours.frame(0.5);
    }
    (ours.ids, ours.moves) = Default::default();
    let change = region.change();
    Ok((change.bytes_allocated - change.bytes_deallocated) as f64 / nodes as f64)
}

/// Each step despawns, spawns and reparents a third of 1% of the nodes each, all at random.
struct Churning {
    ours: Ours,
    random: Random,
    /// How far away a node's new parent may be.
    reach: f64,
    /// A leaf to replace, and the parent of the node that replaces it.
    replacements: Vec<(usize, Option<NodeId>)>,
    reparentings: Vec<(NodeId, Option<NodeId>)>,
}

impl Churning {
    /// A node in the top four levels of a tree, or for one in 16, as at the start, none.
    fn pick_parent(&mut self, near: Option<NodeId>) -> Option<NodeId> {
        let (sim, random) = (&self.ours.sim, &mut self.random);
        let at = |node| DVec3::from_array(sim.world_transform(node).unwrap_or_default().position());
        let mut candidates = std::iter::repeat_with(|| self.ours.ids[random.below(LARGE)]).take(1000);
        let candidate = candidates.find(|&other| near.is_none_or(|near| at(near).distance(at(other)) < self.reach))?;
        let chain = || std::iter::successors(Some(candidate), |&node| sim.parent(node));
        chain().nth(chain().count().saturating_sub(1 + random.below(4))).filter(|_| random.below(16) > 0)
    }
}

impl Contender for Churning {
    fn prepare(&mut self) {
        for _ in 0..LARGE / 300 {
            let mut places = std::iter::repeat_with(|| self.random.below(LARGE));
            let leaf = places.find(|&place| self.ours.sim.children(self.ours.ids[place]).next().is_none());
            let (parent, node) = (self.pick_parent(None), self.ours.ids[self.random.below(LARGE)]);
            self.replacements.extend(leaf.map(|leaf| (leaf, parent)));
            let parent = self.pick_parent(Some(node));
            self.reparentings.push((node, parent));
        }
    }

    fn step(&mut self, set: usize) {
        let Ours { sim, ids, moves, .. } = &mut self.ours;
        for (node, parent) in self.reparentings.drain(..) {
            // A cycle is refused. The scale is put back, as the pose is by the step, so that it does not wander off.
            _ = sim.reparent(node, parent).and_then(|()| sim.set_scale(node, [1.0, 1.1, 0.9]));
        }
        for (place, parent) in self.replacements.drain(..) {
            if sim.children(ids[place]).next().is_none() && sim.despawn(ids[place]).is_ok() {
                let parent = parent.filter(|&parent| sim.contains(parent));
                ids[place] = sim.spawn(parent.into_iter().fold(Node::unnamed(), Node::under)).expect("there is room");
                moves.iter_mut().for_each(|moves| moves[place].0 = ids[place]);
            }
        }
        self.ours.step(set);
    }

    fn frame(&mut self, alpha: f64) {
        self.ours.frame(alpha);
    }
}

struct Rare(Ours);

impl Rare {
    fn new(mut ours: Ours) -> Outcome<Self> {
        for group in ours.ids.chunks(LARGE / 25) {
            ours.sim.set_blend(group[1000], Blend::Cubic)?;
            ours.sim.poses_mut().set_override(group[2000], Some(Override::new().z(1.0)))?;
        }
        Ok(Self(ours))
    }
}

impl Contender for Rare {
    fn step(&mut self, set: usize) {
        self.0.wait_for_step();
        let Ours { sim, ids, moves, .. } = &mut self.0;
        sim.step_with(|step| {
            for group in ids.chunks(LARGE / 25) {
                step.set_velocity(group[0], [0.0; 3], [0.0, 300.0, 0.0])?;
                step.set_scale(group[3000], [1.0 - 2.0 * set as f64, 1.0, 1.0])?;
            }
            step.write_all(moves[set].iter().copied())
        });
    }

    fn frame(&mut self, alpha: f64) {
        self.0.frame(alpha);
    }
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
            sim.spawn(
                Node::unnamed().with(Follow::new(target).offset([0.0, 2.0, 6.0]).spring(2.0)).with(LookAt::new(target)),
            )?;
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
