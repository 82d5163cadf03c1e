//! Keeping several nodes in view.

use super::{Lens, Phase, Rig, Stage, WIDESCREEN, trail};
use crate::error::{Result, not_negative, positive, require};
use crate::math::{Ease, clamp, rotation};
use crate::scene::{Jump, NodeId, Scene};
use glam::{DQuat, DVec2, DVec3};
use serde::{Deserialize, Serialize};

/// Keeps several nodes in view. Each member is a ball, with a weight that pulls the middle of the view towards it. The
/// view widens at once and narrows gently. A member that joins, leaves or is despawned fades in or out.
///
/// A cut of any member cuts the camera. A warp takes the camera along only if it moves them all.
///
/// ```
/// # use evenstep::*;
/// let mut sim = Simulation::new(Rate::hz(50)?);
/// let hero = sim.spawn(Node::new("hero").at([-4.0, 0.0, 0.0]))?;
/// let boss = sim.spawn(Node::new("boss").at([4.0, 0.0, 0.0]))?;
///
/// // The hero has a weight of 2 and a radius of 1 m. The boss has a weight of 1 and a radius of 3 m.
/// let group = Group::by_distance().with_member(hero, 2.0, 1.0).with_member(boss, 1.0, 3.0);
/// sim.spawn(Node::new("camera").with(group))?;
/// # Ok::<(), evenstep::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Group {
    members: Vec<Member>,
    by_zoom: bool,
    min_size: f64,
    max_size: Option<f64>,
    fill: f64,
    damping: f64,
    fade: f64,
    aspect: f64,
    up: DVec3,
    started: bool,
    last: Option<Last>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Member {
    node: NodeId,
    weight: f64,
    radius: f64,
    leaving: bool,
    /// From 0 to 1.
    presence: f64,
    position: Option<DVec3>,
}

/// Each value as it was wanted, and how far behind that the camera was left.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Last {
    centre: [DVec3; 2],
    size: [f64; 2],
}

impl Group {
    /// Creates an empty group that fits its members in view by moving the camera back. The camera's rotation is left
    /// alone.
    pub fn by_distance() -> Self {
        Self {
            members: Vec::new(),
            by_zoom: false,
            min_size: 1e-3,
            max_size: None,
            fill: 0.9,
            damping: 0.3,
            fade: 0.5,
            aspect: WIDESCREEN,
            up: DVec3::Y,
            started: false,
            last: None,
        }
    }

    /// Creates an empty group that fits its members in view by zooming the camera's [`Lens`]. A perspective camera also
    /// turns towards the group, and an orthographic one slides.
    pub fn by_zoom() -> Self {
        Self { by_zoom: true, ..Self::by_distance() }
    }

    /// Adds a member, or changes its weight and radius. `weight` must be above 0, and `radius` is in metres.
    #[must_use]
    pub fn with_member(mut self, node: NodeId, weight: f64, radius: f64) -> Self {
        let joining =
            Member { node, weight, radius, leaving: false, presence: f64::from(!self.started), position: None };
        match self.members.iter_mut().find(|member| member.node == node) {
            Some(member) => *member = Member { presence: member.presence, position: member.position, ..joining },
            None => self.members.push(joining),
        }
        self
    }

    /// Removes a member, which fades out.
    #[must_use]
    pub fn without_member(mut self, node: NodeId) -> Self {
        self.members.iter_mut().filter(|member| member.node == node).for_each(|member| member.leaving = true);
        self
    }

    /// Limits the camera's distance in metres. If the group zooms, this limits the field of view in radians, or the
    /// height of an orthographic lens. `max` may be infinite.
    #[must_use]
    pub fn limits(self, min: f64, max: f64) -> Self {
        Self { min_size: min, max_size: Some(max).filter(|&max| max != f64::INFINITY), ..self }
    }

    /// Sets the share of the screen that the group may fill, which is 0.9 by default.
    #[must_use]
    pub fn fill(self, fill: f64) -> Self {
        Self { fill, ..self }
    }

    /// Sets how fast the camera catches up: its lag falls to 37% (`1/e`) every `seconds`. The default is 0.3 s.
    #[must_use]
    pub fn damping(self, seconds: f64) -> Self {
        Self { damping: seconds, ..self }
    }

    /// Sets how long a member takes to fade in or out. The default is 0.5 s.
    #[must_use]
    pub fn fade(self, seconds: f64) -> Self {
        Self { fade: seconds, ..self }
    }

    /// Sets the screen's width over its height, which is 16/9 by default.
    #[must_use]
    pub fn aspect(self, aspect: f64) -> Self {
        Self { aspect, ..self }
    }

    /// Lists the members as `(node, weight, radius)`, without those that are fading out.
    pub fn members(&self) -> impl Iterator<Item = (NodeId, f64, f64)> {
        self.members.iter().filter(|member| !member.leaving).map(|member| (member.node, member.weight, member.radius))
    }

    /// The least and the greatest distance, or size of the lens.
    pub fn get_limits(&self) -> [f64; 2] {
        [self.min_size, self.max_size.unwrap_or(f64::INFINITY)]
    }

    /// The share of the screen that the group may fill.
    pub fn get_fill(&self) -> f64 {
        self.fill
    }

    /// The time constant of [`Group::damping`], in seconds.
    pub fn get_damping(&self) -> f64 {
        self.damping
    }

    fn turns(&self, lens: &Lens) -> bool {
        self.by_zoom && !lens.is_flat()
    }

    /// Each member that has been seen, with its position and how much it counts, from 0 to 1.
    fn present(&self) -> impl Iterator<Item = (DVec3, &Member, f64)> {
        self.members.iter().filter_map(|member| Some((member.position?, member, Ease::Smooth.at(member.presence))))
    }

    fn track_members(&mut self, rig: &Rig<'_>) -> Option<DVec3> {
        let change = if self.fade > 0.0 { rig.dt() / self.fade } else { 1.0 };
        self.members.retain_mut(|member| {
            let pose = rig.pose_of(member.node);
            member.leaving |= pose.is_none();
            member.position = pose.map(|pose| pose.position).or(member.position);
            member.presence = clamp(member.presence + if member.leaving { -change } else { change }, 0.0, 1.0);
            member.presence > 0.0 || !member.leaving
        });
        self.started = true;
        let weighted = self.present().map(|(at, member, counts)| (at * member.weight * counts, member.weight * counts));
        let (sum, weight) = weighted.fold((DVec3::ZERO, 0.0), |total, part| (total.0 + part.0, total.1 + part.1));
        (weight > 0.0).then(|| sum / weight)
    }

    /// The least distance or lens size that shows every member, for a camera that looks at `centre` from `eye`.
    fn size_needed(&self, lens: &Lens, eye: DVec3, centre: DVec3, turn: DQuat) -> f64 {
        let screen = DVec2::new(self.aspect, 1.0) * self.fill;
        let each = self.present().map(|(at, member, counts)| {
            // One that is coming or going counts as nearer the middle, and smaller, than it is.
            let (seen, radius) = (turn.conjugate() * (at - centre) * counts, member.radius * counts);
            let side = seen.truncate().abs();
            if lens.is_flat() {
                return 2.0 * ((side + radius) / screen).max_element();
            }
            if !self.by_zoom {
                let slope = screen * lens.slope();
                return seen.z + ((side + radius * (1.0 + slope * slope).map(f64::sqrt)) / slope).max_element();
            }
            let depth = eye.distance(centre) - seen.z;
            let edge = |side: f64| libm::atan2(side, depth) + libm::asin((radius / libm::hypot(side, depth)).min(1.0));
            2.0 * libm::atan((side.map(|side| libm::tan(edge(side).min(1.55))) / screen).max_element())
        });
        each.fold(0.0, f64::max)
    }
}

impl Stage for Group {
    const NAME: &'static str = "group";
    const PHASES: &'static [Phase] = &[Phase::Place, Phase::Aim];
    const ORDER: u8 = 60;

    fn apply(&mut self, rig: &mut Rig<'_>) {
        let lens = rig.lens();
        let turns = self.turns(&lens);
        if turns != (rig.phase() == Phase::Aim) {
            return;
        }
        let Some(middle) = self.track_members(rig) else { return };
        let lag = self.last.map_or(DVec3::ZERO, |Last { centre: [was, lag], .. }| {
            trail(lag, lag + middle - was, rig.dt(), self.damping)
        });
        let (centre, eye) = (middle - lag, rig.at());
        if turns {
            rig.turn(rotation::aim(eye, centre, self.up, rig.facing()));
        }
        let turn = rig.facing();
        let needed =
            clamp(self.size_needed(&lens, eye, centre, turn), self.min_size, self.max_size.unwrap_or(f64::INFINITY));
        let spare = self.last.map_or(0.0, |Last { size: [was, spare], .. }| {
            trail(spare, spare + was - needed, rig.dt(), self.damping).max(0.0)
        });
        self.last = Some(Last { centre: [middle, lag], size: [needed, spare] });
        let back = turn * DVec3::Z;
        if lens.is_flat() {
            // Distance does nothing for an orthographic lens, so that is always zoomed.
            rig.place(centre + back * (eye - centre).dot(back));
        } else if !turns {
            rig.place(centre + back * (needed + spare));
            rig.set_pivot(centre.to_array(), centre.to_array());
            return;
        }
        rig.set_lens(lens.with_size(needed + spare));
    }

    fn is_idle(&self, scene: &Scene) -> bool {
        !self.follows(&|node| scene.contains(node))
    }

    fn follows(&self, test: &dyn Fn(NodeId) -> bool) -> bool {
        self.members.iter().any(|member| test(member.node))
    }

    fn is_carried(&self, _: &Scene, _: NodeId, moved: &dyn Fn(NodeId) -> bool) -> bool {
        self.follows(moved) && self.members.iter().all(|member| member.leaving || moved(member.node))
    }

    fn validate(&self) -> Result {
        for member in &self.members {
            positive(member.weight, "weight").and(not_negative(member.radius, "radius"))?;
        }
        positive(self.min_size, "min").and(positive(self.max_size.unwrap_or(1.0), "max"))?;
        require(self.max_size.is_none_or(|max| self.min_size <= max), "min", "at most max")?;
        positive(self.fill, "fill").and(positive(self.aspect, "aspect"))?;
        not_negative(self.damping, "damping").and(not_negative(self.fade, "fade"))
    }

    fn reset(&mut self) {
        self.last = None;
    }

    fn warp(&mut self, jump: &Jump) {
        let world = &jump.world;
        self.up = world.map_vector(self.up);
        self.members.iter_mut().flat_map(|member| &mut member.position).for_each(|at| *at = world.map_point(*at));
        if let Some(Last { centre: [was, lag], .. }) = &mut self.last {
            (*was, *lag) = (world.map_point(*was), world.map_vector(*lag));
        }
    }
}
