//! Keeping a camera out of walls.

use super::solid::AllSolids;
use super::{Phase, Rig, Stage, Surroundings, Target, trail};
use crate::error::{Result, not_negative};
use crate::math::lerp;
use crate::scene::{Jump, LayerSet, NodeId, Scene};
use glam::DVec3;
use serde::{Deserialize, Serialize};

/// Keeps a camera out of walls: it shortens the line from the rig's target to the node, so that a ball stops short of
/// the first [solid](crate::Solids). The solids of the target, of its subtree and of the camera's are left out.
///
/// It pulls in at once. A frame that falls inside a solid between two steps is pulled in too. Shake is added
/// afterwards, so keep its amplitude within the margin.
///
/// ```
/// # use evenstep::*;
/// let mut sim = Simulation::new(Rate::hz(50)?);
/// let hero = sim.spawn(Node::new("hero"))?;
/// sim.spawn(Node::new("wall").at([0.0, 0.0, 3.0]).with(Solid::cuboid([4.0, 4.0, 0.2])))?;
/// let camera = sim.spawn(Node::new("camera").with(Orbit::new(hero).with_distance(6.0)).with(Avoid::new(0.2)))?;
/// sim.step();
/// let [_, _, z] = sim.transform(camera).unwrap().position();
/// assert!(0.0 < z && z < 2.8); // between the hero and the wall
/// # Ok::<(), evenstep::Error>(())
/// ```
#[doc(alias("spring arm", "camera collision"))]
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Avoid {
    radius: f64,
    margin: f64,
    ease_out: f64,
    patience: f64,
    blocked_for: f64,
    line: Option<Line>,
    #[serde(default)]
    mask: LayerSet,
}

/// What the last step did.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Line {
    target: Target,
    /// From the target to the start of the line.
    start: DVec3,
    /// The share of the line that was kept, in the step before and in that one.
    shares: [f64; 2],
}

impl Default for Avoid {
    fn default() -> Self {
        Self::new(0.2)
    }
}

impl Avoid {
    /// Creates a rig that treats the camera as a ball of `radius` metres, with a margin of 0.1 m. The ball should be
    /// large enough to contain the corners of the near plane.
    pub fn new(radius: f64) -> Self {
        Self { radius, margin: 0.1, ease_out: 0.0, patience: 0.0, blocked_for: 0.0, line: None, mask: LayerSet::ALL }
    }

    /// Sets how far short of a solid the ball stops, in metres. The default is 0.1.
    #[must_use]
    pub fn margin(self, margin: f64) -> Self {
        Self { margin, ..self }
    }

    /// Eases the camera back out once the way is clear: the remaining gap falls to 37% (`1/e`) every `seconds`. The
    /// default is 0, which is instant. Only the distance is eased, never the orbit.
    #[must_use]
    pub fn ease_out(self, seconds: f64) -> Self {
        Self { ease_out: seconds, ..self }
    }

    /// Lets things that block the line for under `seconds`, such as posts, pass in front of the target.
    /// The camera still never enters one.
    #[must_use]
    pub fn ignore_briefer_than(self, seconds: f64) -> Self {
        Self { patience: seconds, ..self }
    }

    /// Avoids only the solids on one of these layers, given as bits, so that enemies or foliage do not move the camera.
    /// A box is on its [`Solid::layers`](crate::Solid::layers). A rapier collider is on the layers of its collision
    /// groups' memberships.
    #[must_use]
    pub fn mask(self, layers: u32) -> Self {
        Self { mask: LayerSet(layers), ..self }
    }

    /// The layers that the camera avoids, as bits. By default it avoids all.
    pub fn get_mask(&self) -> u32 {
        self.mask.0
    }

    /// The radius of the camera's ball, in metres.
    pub fn radius(&self) -> f64 {
        self.radius
    }

    /// How far short of a solid the ball stops, in metres.
    pub fn get_margin(&self) -> f64 {
        self.margin
    }

    /// The time constant of [`Avoid::ease_out`], in seconds.
    pub fn get_ease_out(&self) -> f64 {
        self.ease_out
    }

    /// The camera's distance from its target after the last step, as a fraction of the unobstructed distance. It is 1
    /// if the camera was not pulled in.
    pub fn share(&self) -> f64 {
        self.line.map_or(1.0, |line| line.shares[1])
    }

    /// The share of the line that is free.
    fn free_share(&self, solids: &AllSolids<'_>, start: DVec3, end: DVec3) -> f64 {
        let (length, Some(direction)) = (start.distance(end), (end - start).try_normalize()) else { return 1.0 };
        let hit = solids.cast(start, self.radius, direction, length + self.margin);
        // A camera right on its target would have no direction to look in.
        hit.map_or(1.0, |hit| ((hit - self.margin).max(hit.min(0.001)) / length).clamp(0.0, 1.0))
    }

    /// A ball that was stopped by a solid touches it, which does not count.
    fn is_inside(&self, solids: &AllSolids<'_>, centre: DVec3) -> bool {
        solids.overlaps(centre, self.radius * (1.0 - 1e-4))
    }

    /// Where to draw a camera whose blended position is inside a solid, or `None` if it is not.
    pub(crate) fn rescued(
        &self,
        scene: &Scene,
        around: Surroundings<'_>,
        camera: NodeId,
        blended: DVec3,
    ) -> Option<DVec3> {
        let line = self.line?;
        let solids = &AllSolids { scene, around, camera, target: line.target.node(), mask: self.mask };
        let target = around.pose(scene, line.target).filter(|_| self.is_inside(solids, blended))?;
        let start = target.position + line.start;
        Some(lerp(start, blended, self.free_share(solids, start, blended)))
    }
}

impl Stage for Avoid {
    const NAME: &'static str = "avoid";
    const PHASES: &'static [Phase] = &[Phase::Correct];
    const ORDER: u8 = 20;
    const IS_PASSIVE: bool = true;

    fn apply(&mut self, rig: &mut Rig<'_>) {
        let Some((target, start)) = rig.pivot() else { return self.reset() };
        let Some(anchor) = rig.pose_of(target) else { return self.reset() };
        let (start, end) = (DVec3::from_array(start), rig.at());
        let solids = &AllSolids { mask: self.mask, ..rig.solids() };
        let last = self.line.map(|line| line.shares[1]);
        // Without the game's solids to cast at, the last step's answer is the best guess.
        let guess = last.filter(|_| rig.around.lacks_solids).unwrap_or(1.0);
        let free = self.free_share(solids, start, end).min(guess);
        let eased = last.map_or(1.0, |last| 1.0 - trail(1.0 - last, 1.0 - last, rig.dt(), self.ease_out));
        self.blocked_for = if free < 1.0 { self.blocked_for + rig.dt() } else { 0.0 };
        let patient = last.is_some() && free < eased && self.blocked_for < self.patience;
        let waiting = patient && !self.is_inside(solids, lerp(start, end, eased));
        if patient && !waiting {
            self.blocked_for = self.patience;
        }
        let share = if waiting { eased } else { eased.min(free) };
        let shares = [last.unwrap_or(share), share];
        self.line = Some(Line { target, start: start - anchor.position, shares });
        if share < 1.0 {
            rig.place(lerp(start, end, share));
        }
    }

    fn validate(&self) -> Result {
        not_negative(self.radius, "radius").and(not_negative(self.margin, "margin"))?;
        not_negative(self.ease_out, "ease_out").and(not_negative(self.patience, "ignore_briefer_than"))
    }

    fn reset(&mut self) {
        (self.line, self.blocked_for) = (None, 0.0);
    }

    fn warp(&mut self, jump: &Jump) {
        if let Some(line) = &mut self.line {
            line.target.warp(jump);
            line.start = jump.world.map_vector(line.start);
        }
    }
}
