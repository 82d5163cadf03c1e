//! A scene in which 1% of the nodes come, go or change parents in every step.

use crate::Outcome;
use crate::extras::{LARGE, pair};
use crate::ours::{Ours, Writes};
use crate::scenes::{Kind, Scene};
use crate::timing::{Contender, Times, quantile};
use bevy::math::DVec3;
use evenstep::{Node, NodeId, Random, SimdLevel};

pub fn measure(level: SimdLevel) -> Outcome<String> {
    let (scene, random) = (Scene::new(Kind::Ragged, LARGE), Random::new(2));
    let scrambling = |reach| {
        let (replacements, reparentings) = Default::default();
        Ours::new(&scene, level, Writes::All).map(|ours| Scrambling {
            ours,
            random: random.clone(),
            reach,
            replacements,
            reparentings,
        })
    };
    let steady = &mut Ours::new(&scene, level, Writes::All)?;
    let mut replacing =
        Replacing { ours: Ours::new(&scene, level, Writes::All)?, scene: &scene, random: random.clone() };
    Ok(format!(
        "churn, whole trees: {}\nchurn, single nodes, parents within 60 m: {}\nchurn, single nodes, parents anywhere: {}",
        compare(steady, &mut replacing),
        compare(steady, &mut scrambling(60.0)?),
        compare(steady, &mut scrambling(f64::INFINITY)?)
    ))
}

fn compare(steady: &mut Ours, churning: &mut dyn Contender) -> String {
    // After this each node has been hit about twice, and little of the first order is left.
    for step in 0..300 {
        churning.prepare();
        churning.step(step % 2);
    }
    let (steady, churn) = pair(steady, churning);
    let [second, step, frame] = [Times::second, Times::step, Times::frame].map(|time| time(&churn) / time(&steady));
    let slowest = quantile(&churn.frames, 1.0) / churn.frame();
    format!(
        "{second:.2}× the steady second (step {step:.2}×, frame {frame:.2}×); the slowest frame is {slowest:.2}× the median"
    )
}

/// Each step despawns random trees with half of 1% of the nodes, and then spawns them again.
struct Replacing<'a> {
    ours: Ours,
    scene: &'a Scene,
    random: Random,
}

impl Contender for Replacing<'_> {
    fn step(&mut self, set: usize) {
        let (Ours { sim, ids, moves, .. }, parents, mut gone) = (&mut self.ours, &self.scene.parents, Vec::new());
        while gone.len() < LARGE / 200 {
            let root = self.random.below(LARGE);
            if parents[root].is_none() && sim.despawn(ids[root]).is_ok() {
                gone.extend((root..LARGE).take_while(|&node| node == root || parents[node].is_some()));
            }
        }
        for place in gone {
            let node = Node::unnamed().scaled(self.scene.scales[place].to_array());
            let node = parents[place].iter().fold(node, |node, &parent| node.under(ids[parent]));
            ids[place] = sim.spawn(node).expect("there is room");
            moves.iter_mut().for_each(|moves| moves.rows[place].0 = ids[place]);
        }
        self.ours.step(set);
    }

    fn frame(&mut self, alpha: f64) {
        self.ours.frame(alpha);
    }
}

/// Each step despawns, spawns and reparents a third of 1% of the nodes each, all at random.
struct Scrambling {
    ours: Ours,
    random: Random,
    /// How far away a node's new parent may be.
    reach: f64,
    /// A leaf to replace, and the parent of the node that replaces it.
    replacements: Vec<(usize, Option<NodeId>)>,
    reparentings: Vec<(NodeId, Option<NodeId>)>,
}

impl Scrambling {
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

impl Contender for Scrambling {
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
                moves.iter_mut().for_each(|moves| moves.rows[place].0 = ids[place]);
            }
        }
        self.ours.step(set);
    }

    fn frame(&mut self, alpha: f64) {
        self.ours.frame(alpha);
    }
}
