//! Everything that is measured beside the main table.

use crate::ours::{Ours, Writes};
use crate::plain::{Loop, Plain};
use crate::scenes::{Kind, Scene};
use crate::timing::{Contender, Times, race};
use crate::{ALLOCATOR, Outcome, churn, cliffs, physics, pool, rigs, state};
use evenstep::{Blend, Override, SimdLevel};

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Extra {
    Writes,
    Churn,
    Small,
    Deep,
    Rigs,
    Threads,
    Memory,
    Rare,
    Snapshots,
    Recording,
    Levels,
    Rollback,
    Cliffs,
}

pub const LARGE: usize = 100_000;

pub fn pair(first: &mut dyn Contender, second: &mut dyn Contender) -> (Times, Times) {
    let mut times = race(&mut [first, second]);
    (times.remove(0), times.remove(0))
}

impl Extra {
    pub fn measure(self, level: SimdLevel) -> Outcome<String> {
        let ours = |kind, nodes| Ours::new(&Scene::new(kind, nodes), level, Writes::Slices);
        Ok(match self {
            Self::Writes => writes(level)?,
            Self::Churn => churn::measure(level)?,
            Self::Rigs => rigs::measure()?,
            Self::Small => {
                let (ours, plain) =
                    pair(&mut ours(Kind::Ragged, 100)?, &mut Plain::new(&Scene::new(Kind::Ragged, 100), Loop::Staged));
                format!("small: 100 nodes are {:.1}× faster than plain", plain.second() / ours.second())
            }
            Self::Deep => {
                let (chain, flat) = pair(&mut ours(Kind::Chain, LARGE)?, &mut ours(Kind::Flat, LARGE)?);
                format!("deep: a chain of {LARGE} costs {:.1}× a flat scene", chain.second() / flat.second())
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
            Self::Levels => physics::levels()?,
            Self::Rollback => physics::rollback()?,
            Self::Cliffs => cliffs::measure()?,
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

/// Each way of writing, against the plain loop.
fn writes(level: SimdLevel) -> Outcome<String> {
    const NODES: usize = 10_000;
    const WAYS: [Writes; 5] = [Writes::Slices, Writes::ScaledSlices, Writes::All, Writes::AllWidened, Writes::AllF32];
    let mut lines = Vec::new();
    for kind in [Kind::Flat, Kind::Tree, Kind::Ragged] {
        let scene = Scene::new(kind, NODES);
        let mut ours = WAYS.iter().map(|&way| Ours::new(&scene, level, way)).collect::<Result<Vec<_>, _>>()?;
        let [mut plain, mut one_pass] = [Loop::Staged, Loop::OnePass].map(|kind| Plain::new(&scene, kind));
        let mut contenders: Vec<&mut dyn Contender> = vec![&mut plain, &mut one_pass];
        contenders.extend(ours.iter_mut().map(|ours| ours as &mut dyn Contender));
        let times = race(&mut contenders);
        for (way, ours) in WAYS.iter().zip(&times[2..]) {
            let [plain, one_pass] = [0, 1].map(|rival| times[rival].second() / ours.second());
            let step = 1e9 * ours.step() / NODES as f64;
            lines.push(format!("writes, {kind:?}, {way:?}: {plain:.2}× faster than plain, {one_pass:.2}× than one pass; {step:.0} ns a step"));
        }
    }
    Ok(lines.join("\n"))
}

fn memory(nodes: usize, level: SimdLevel) -> Outcome<f64> {
    let scene = Scene::new(Kind::Tree, nodes);
    let region = stats_alloc::Region::new(ALLOCATOR);
    let mut ours = Ours::new(&scene, level, Writes::Slices)?;
    for set in [0, 1, 0, 1] {
        ours.step(set);
        ours.frame(0.5);
    }
    // The poses to write are the game's, and not ours.
    let _kept = { ours }.sim;
    let change = region.change();
    Ok((change.bytes_allocated - change.bytes_deallocated) as f64 / nodes as f64)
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
        self.0.begin_step();
        let Ours { sim, ids, .. } = &mut self.0;
        for group in ids.chunks(LARGE / 25) {
            sim.set_velocity(group[0], [0.0; 3], [0.0, 300.0, 0.0]).expect("it is ours");
            sim.set_scale(group[3000], [1.0 - 2.0 * set as f64, 1.0, 1.0]).expect("it is ours");
        }
        self.0.finish_step(set);
    }

    fn frame(&mut self, alpha: f64) {
        self.0.frame(alpha);
    }
}
