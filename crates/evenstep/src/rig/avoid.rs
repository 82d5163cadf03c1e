use super::solid::AllSolids;
use super::{Phase, Redraw, Rig, Stage, Surroundings, Target, trail};
use crate::error::{Result, not_negative};
use crate::math::lerp;
use crate::scene::{Ball, Jump, NodeId, Scene, Solids};
use glam::DVec3;
use serde::{Deserialize, Serialize};

/// Keeps a camera out of walls: it shortens the line from the rig's target to the node, so that a ball stops short of
/// the first [solid](crate::Solids). The solids of the target, of its subtree and of the camera's are left out.
///
/// It pulls in at once. A frame that falls inside a solid between two steps is pulled in too. Shake is added
/// afterwards, so keep its amplitude within the margin.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Avoid {
    radius: f64,
    margin: f64,
    ease_out: f64,
    patience: f64,
    blocked_for: f64,
    line: Option<Line>,
}

/// What the last step did.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Line {
    target: Target,
    /// From the target to the start of the line.
    start: DVec3,
    /// The share of the line that was kept, in the step before and in that one.
    shares: [f64; 2],
    /// Whether something in the way was being let pass.
    waiting: bool,
}

impl Default for Avoid {
    fn default() -> Self {
        Self::new(0.2)
    }
}

/// The queries for one camera.
struct Probe<'a> {
    solids: AllSolids<'a>,
    camera: NodeId,
    target: Target,
    radius: f64,
}

impl Probe<'_> {
    fn with_ball<R>(&self, centre: DVec3, radius: f64, query: impl FnOnce(&Ball<'_>) -> R) -> R {
        let (scene, camera) = (self.solids.scene, self.camera);
        let own =
            |node| [self.target.node(), Some(camera)].into_iter().flatten().any(|root| scene.is_within(node, root));
        query(&Ball { centre, radius, ignored: &|node| own(node) || (scene.is_local(node) && !scene.is_local(camera)) })
    }

    /// The share of the line that is free.
    fn free_share(&self, start: DVec3, end: DVec3, margin: f64) -> f64 {
        let (length, Some(direction)) = (start.distance(end), (end - start).try_normalize()) else { return 1.0 };
        let hit =
            self.with_ball(start, self.radius, |ball| self.solids.cast(ball, direction.to_array(), length + margin));
        // A camera right on its target would have no direction to look in.
        hit.map_or(1.0, |hit| ((hit - margin).max(hit.min(0.001)) / length).clamp(0.0, 1.0))
    }

    /// A ball that was stopped by a solid touches it, which does not count.
    fn is_inside(&self, centre: DVec3) -> bool {
        self.with_ball(centre, self.radius * (1.0 - 1e-4), |ball| self.solids.overlaps(ball))
    }
}

impl Avoid {
    /// With a ball of this radius, which should hold the corners of the near plane, and a margin of 0.1.
    pub fn new(radius: f64) -> Self {
        Self { radius, margin: 0.1, ease_out: 0.0, patience: 0.0, blocked_for: 0.0, line: None }
    }

    /// Sets how far short of a solid the ball stops.
    #[must_use]
    pub fn margin(self, margin: f64) -> Self {
        Self { margin, ..self }
    }

    /// Goes back out gently, by `1/e` of the way in each `seconds`. Only the distance is eased, never the orbit.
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

    fn probe<'a>(&self, scene: &'a Scene, around: Surroundings<'a>, camera: NodeId, target: Target) -> Probe<'a> {
        Probe { solids: AllSolids { scene, around }, camera, target, radius: self.radius }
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
        let probe = self.probe(scene, around, camera, line.target);
        let start = around.pose(scene, line.target).filter(|_| probe.is_inside(blended))?.position + line.start;
        Some(lerp(start, blended, probe.free_share(start, blended, self.margin)))
    }
}

impl Stage for Avoid {
    const NAME: &'static str = "avoid";
    const PHASES: &'static [Phase] = &[Phase::Correct];
    const ORDER: u8 = 20;
    const IS_PASSIVE: bool = true;

    fn apply(&mut self, rig: &mut Rig<'_>) {
        let Some((pivot, target)) = rig.work.pivot.and_then(|pivot| Some((pivot, rig.pose_of(pivot.target)?))) else {
            return self.reset();
        };
        let (start, end) = (pivot.point, rig.work.position);
        let probe = self.probe(rig.scene, rig.around, rig.node, pivot.target);
        let free = probe.free_share(start, end, self.margin);
        let last = self.line.map(|line| line.shares[1]);
        let eased = last.map_or(1.0, |last| 1.0 - trail(1.0 - last, 1.0 - last, rig.dt, self.ease_out));
        self.blocked_for = if free < 1.0 { self.blocked_for + rig.dt } else { 0.0 };
        let patient = last.is_some() && free < eased && self.blocked_for < self.patience;
        let waiting = patient && !probe.is_inside(lerp(start, end, eased));
        if patient && !waiting {
            self.blocked_for = self.patience;
        }
        let share = if waiting { eased } else { eased.min(free) };
        let shares = [last.unwrap_or(share), share];
        self.line = Some(Line { target: pivot.target, start: start - target.position, shares, waiting });
        if share < 1.0 {
            rig.place(lerp(start, end, share));
        }
    }

    fn redraw(&self, rig: &mut Rig<'_>, frame: &Redraw) {
        let (Some(line), Some(pivot)) = (self.line, rig.work.pivot) else { return };
        let (start, end) = (pivot.point, rig.work.position);
        let probe = self.probe(rig.scene, rig.around, rig.node, line.target);
        // What is eased is blended. What is not is cast afresh, so a turn away from a wall is as quick as any other.
        let held = if self.ease_out > 0.0 { lerp(line.shares[0], line.shares[1], frame.alpha) } else { 1.0 };
        let lets_pass = line.waiting || (self.patience > 0.0 && self.blocked_for == 0.0);
        let passes = lets_pass && !probe.is_inside(lerp(start, end, held));
        let share = if passes { held } else { held.min(probe.free_share(start, end, self.margin)) };
        rig.place(lerp(start, end, share));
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
