//! Choosing which shot a camera shows.

use super::blend::{Blending, View};
use super::{Phase, Rig, Shot, Stage, Transition};
use crate::error::{Result, not_negative};
use crate::scene::{Jump, NodeId, Scene};
use glam::DQuat;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Pairing {
    from: Option<NodeId>,
    to: Option<NodeId>,
    transition: Transition,
}

/// Makes its node show the enabled [`Shot`] of highest priority. A director runs after all other rigs, and starts on
/// its first shot with no blend. It is cut whenever its shot is cut, even in the step in which it changes to that shot.
///
/// A blend keeps a level horizon level. An interrupted blend goes on from the current view, and its two shots keep
/// moving. If the old shot is cut or warped away, the blend goes on from where that shot was.
///
/// ```
/// # use evenstep::*;
/// let mut sim = Simulation::new(Rate::hz(50)?);
/// let chase = sim.spawn(Node::new("chase").at([0.0, 2.0, 6.0]).with(Shot::new(10)))?;
/// let finish = sim.spawn(Node::new("finish").at([5.0, 2.0, -50.0]).with(Shot::new(0)))?;
/// let camera = sim.spawn(Node::new("camera").with(Director::new(Transition::over(1.0))))?;
/// sim.step();
/// assert_eq!(sim.try_get::<Director>(camera)?.live(), Some(chase));
///
/// // Blend to the finish line over one second.
/// sim.update(finish, |shot: Shot| shot.with_priority(20))?;
/// # Ok::<(), evenstep::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Director {
    transition: Transition,
    pairings: Arc<[Pairing]>,
    screen: u32,
    live: Option<NodeId>,
    shown: Option<View>,
    /// The blends that were interrupted, oldest first. Each stays as far on as it was, and leads to the shot that the
    /// next one leaves.
    #[serde(default)]
    interrupted: Vec<Blending>,
    blending: Option<Blending>,
    /// What warps have made of the world's axes.
    axes: DQuat,
}

impl Director {
    /// Past this many interrupted blends, the oldest is held still.
    const MOST_INTERRUPTED: usize = 64;

    /// Creates a director that changes shots by this transition, unless a pair of them has its own.
    pub fn new(transition: Transition) -> Self {
        Self {
            transition,
            pairings: Arc::default(),
            screen: 0,
            live: None,
            shown: None,
            interrupted: Vec::new(),
            blending: None,
            axes: DQuat::IDENTITY,
        }
    }

    /// Sets the transition from one shot to another. `None` stands for any shot, and the closest match wins.
    #[must_use]
    pub fn between(self, from: Option<NodeId>, to: Option<NodeId>, transition: Transition) -> Self {
        let others = self.pairings.iter().copied().filter(|pairing| (pairing.from, pairing.to) != (from, to));
        Self { pairings: others.chain([Pairing { from, to, transition }]).collect(), ..self }
    }

    /// Sets the director's split-screen number, which is 0 by default. It shows the shots with the same
    /// [`Shot::screen`], and the shots that have no screen.
    #[must_use]
    pub fn screen(self, screen: u32) -> Self {
        Self { screen, ..self }
    }

    /// The director's split-screen number.
    pub fn get_screen(&self) -> u32 {
        self.screen
    }

    /// The transition between shots that have none of their own.
    pub fn get_transition(&self) -> Transition {
        self.transition
    }

    /// The shot that the director shows, or is blending to.
    pub fn live(&self) -> Option<NodeId> {
        self.live
    }

    /// The eased progress of the blend to the live shot, from 0 to 1. It is 1 when there is no blend.
    pub fn progress(&self) -> f64 {
        self.blending.map_or(1.0, |blend| blend.progress())
    }

    /// The shot that look input for its node is meant for.
    pub(crate) fn shot_for_look(&self, scene: &Scene, own: NodeId) -> Option<NodeId> {
        self.live.filter(|&live| scene.contains(live)).or_else(|| self.best_shot(scene, own))
    }

    /// The shot that it is about to change to, and what it shows until then.
    pub(super) fn next_shot(&self, scene: &Scene, own: NodeId) -> Option<(NodeId, View)> {
        self.best_shot(scene, own).filter(|&best| Some(best) != self.live).zip(self.shown)
    }

    /// Visits each shot that is part of its view, with its share of that.
    pub(super) fn each_share(&self, mut visit: impl FnMut(NodeId, f64)) {
        let (mut later, mut left) = (self.live, 1.0);
        for blend in self.interrupted.iter().chain(&self.blending).rev() {
            if let Some(shot) = later {
                visit(shot, left * blend.progress());
            }
            later = blend.shot;
            left *= 1.0 - blend.progress();
        }
        if let Some(shot) = later {
            visit(shot, left);
        }
    }

    /// The shots that it may show.
    fn offers<'a>(&self, scene: &'a Scene) -> impl Iterator<Item = (NodeId, &'a Shot)> {
        let is_for_screen = |shot: &Shot| shot.get_screen().is_none_or(|screen| screen == self.screen);
        scene.iter::<Shot>().filter(move |&(node, shot)| scene.is_enabled(node) && is_for_screen(shot))
    }

    fn best_shot(&self, scene: &Scene, own: NodeId) -> Option<NodeId> {
        let others =
            self.offers(scene).filter(|&(node, _)| node != own && (scene.is_local(own) || !scene.is_local(node)));
        others.min_by_key(|(_, shot)| std::cmp::Reverse(shot.priority())).map(|(node, _)| node)
    }

    fn transition_to(&self, to: NodeId) -> Transition {
        let fits = |wanted: Option<NodeId>, shot| wanted.is_none() || wanted == shot;
        let matching =
            self.pairings.iter().filter(|pairing| fits(pairing.from, self.live) && fits(pairing.to, Some(to)));
        let closest = matching.max_by_key(|pairing| (pairing.to.is_some(), pairing.from.is_some()));
        closest.map_or(self.transition, |pairing| pairing.transition)
    }

    fn blends(&mut self) -> impl Iterator<Item = &mut Blending> {
        self.interrupted.iter_mut().chain(&mut self.blending)
    }

    /// Starts the way from what is shown to `shot`.
    fn change_to(&mut self, rig: &mut Rig<'_>, shot: NodeId) {
        let is_cut = |node| rig.scene().get::<Shot>(node).is_some_and(|shot| shot.is_cut);
        let transition = if is_cut(shot) { Transition::CUT } else { self.transition_to(shot) };
        let Some(shown) = self.shown.filter(|_| transition.seconds() > 0.0) else {
            self.reset();
            rig.cut(Shot::has_past(rig.scene(), shot).then_some(shot));
            return;
        };
        let leaving = self.live.filter(|&live| !is_cut(live)).and_then(|live| Some((live, View::of(rig, live)?)));
        let Some((live, view)) = leaving else {
            self.reset();
            self.blending = Some(Blending::new(transition, None, shown));
            return;
        };
        self.interrupted.extend(self.blending.replace(Blending::new(transition, Some(live), view)));
        if self.interrupted.len() > Self::MOST_INTERRUPTED {
            let mut oldest = self.interrupted.remove(0);
            let next = &mut self.interrupted[0];
            next.view = oldest.mix(rig, self.axes, oldest.view, next.view);
            next.shot = None;
        }
    }

    /// Advances the blend, and gives what is shown of it. `to` is the view of the live shot.
    fn blend(&mut self, rig: &Rig<'_>, to: View) -> View {
        if let Some(blend) = &mut self.blending {
            blend.elapsed.tick(rig.tick);
        }
        if self.blending.is_none_or(|blend| blend.is_over()) {
            self.reset();
            return to;
        }
        let axes = self.axes;
        let mut so_far: Option<(&mut Blending, View)> = None;
        for blend in self.blends() {
            blend.follow_shot(rig);
            let from = so_far.map_or(blend.view, |(earlier, from)| earlier.mix(rig, axes, from, blend.view));
            so_far = Some((blend, from));
        }
        so_far.map_or(to, |(last, from)| last.mix(rig, axes, from, to))
    }
}

impl Stage for Director {
    const NAME: &'static str = "director";
    const PHASES: &'static [Phase] = &[Phase::Place];
    const ORDER: u8 = 10;
    const RUNS_LAST: bool = true;

    fn apply(&mut self, rig: &mut Rig<'_>) {
        // A change of shot takes a turn of its own, so it is not made in a trial or for a jump of another node.
        let may_change = rig.dt() > 0.0 || !rig.scene().is_stepped(rig.node());
        let shot = if may_change { self.best_shot(rig.scene(), rig.node()) } else { self.live };
        let Some((shot, to)) = shot.and_then(|shot| Some((shot, View::of(rig, shot)?))) else { return };
        if self.live != Some(shot) && !rig.is_cut() {
            self.change_to(rig, shot);
        }
        let view = self.blend(rig, to);
        self.live = Some(shot);
        self.shown = Some(view);
        rig.place(view.position);
        rig.turn(view.rotation);
        rig.set_lens(view.lens);
        rig.add_shake(view.shake.position.to_array(), view.shake.turn.to_array());
        if let Some(subject) = rig.pose_of(view.target) {
            rig.set_pivot(view.target, subject.position());
        }
        if self.blending.is_none() {
            rig.work.locked = rig.scene().tree().style(shot.slot).locked_axes();
        }
    }

    fn is_idle(&self, scene: &Scene) -> bool {
        self.offers(scene).next().is_none()
    }

    fn follows(&self, test: &dyn Fn(NodeId) -> bool) -> bool {
        let leaving = self.interrupted.iter().chain(&self.blending).filter_map(|blend| blend.shot);
        leaving.chain(self.live).any(test)
    }

    fn is_cut_with(&self, scene: &Scene, node: NodeId, jumped: &dyn Fn(NodeId) -> bool) -> bool {
        self.live.is_some_and(|live| jumped(live) && self.best_shot(scene, node) == Some(live))
    }

    fn is_carried(&self, _: &Scene, _: NodeId, moved: &dyn Fn(NodeId) -> bool) -> bool {
        self.live.is_some_and(moved)
    }

    fn part_from(&mut self, is_parted: &dyn Fn(NodeId) -> bool) {
        for blend in self.blends() {
            blend.shot = blend.shot.filter(|&shot| !is_parted(shot));
        }
    }

    fn validate(&self) -> Result {
        let transitions = self.pairings.iter().map(|pairing| pairing.transition).chain([self.transition]);
        transitions.into_iter().try_for_each(|transition| not_negative(transition.seconds(), "blend"))
    }

    fn reset(&mut self) {
        self.blending = None;
        self.interrupted.clear();
    }

    fn warp(&mut self, jump: &Jump) {
        self.axes = jump.world.map_rotation(self.axes);
        if let Some(shown) = &mut self.shown {
            shown.warp(jump);
        }
        for blend in self.blends() {
            blend.view.warp(jump);
        }
    }
}
