use super::context::Pivot;
use super::{Follow, Framing, Lens, LookAt, Orbit, Phase, Redraw, Rig, Shot, Stage, Target};
use crate::error::{Result, not_negative};
use crate::math::{Ease, lerp, rotation, wrap_angle};
use crate::scene::{Jump, NodeId, Offset, Scene};
use crate::time::Stopwatch;
use glam::{DQuat, DVec2, DVec3};
use serde::{Deserialize, Serialize};

/// How a [`Director`] goes from one shot to another.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transition {
    seconds: f64,
    ease: Ease,
    around: bool,
}

impl Transition {
    /// A cut.
    pub const CUT: Self = Self { seconds: 0.0, ease: Ease::Linear, around: false };

    /// A linear blend of position, rotation and lens that takes `seconds`. At 0 it is a cut.
    pub fn over(seconds: f64) -> Self {
        Self { seconds, ..Self::CUT }
    }

    /// Sets the ease.
    #[must_use]
    pub fn ease(self, ease: Ease) -> Self {
        Self { ease, ..self }
    }

    /// Where both shots have one target, goes round it and not through it.
    #[must_use]
    pub fn around_target(self) -> Self {
        Self { around: true, ..self }
    }
}

/// What a shot shows.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct View {
    position: DVec3,
    rotation: DQuat,
    lens: Lens,
    /// With its position in the world's axes.
    shake: Offset,
    target: Target,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Blending {
    transition: Transition,
    /// The shot that is being left, which keeps moving. Without one, `view` is held.
    shot: Option<NodeId>,
    view: View,
    elapsed: Stopwatch,
    /// The way round the target, which is kept so that it cannot flip half way.
    swing: f64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Pairing {
    from: Option<NodeId>,
    to: Option<NodeId>,
    transition: Transition,
}

/// Makes its node show the enabled [`Shot`] of highest priority. It runs after all rigs, starts on its shot, and is cut
/// when that is, also in the step that changes to it. A blend that is interrupted goes on from what is shown, and one
/// whose old shot is cut or warped away goes on from where that shot was.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Director {
    transition: Transition,
    pairings: Vec<Pairing>,
    screen: u32,
    live: Option<NodeId>,
    shown: Option<View>,
    blending: Option<Blending>,
    /// The live shot's share of the view at the start of the last step, and the shot that had the rest.
    stepped_from: (f64, Option<NodeId>),
    /// What warps have made of the world's axes.
    axes: DQuat,
}

fn subject(scene: &Scene, shot: NodeId) -> Target {
    fn of<T: Stage>(scene: &Scene, shot: NodeId) -> Option<Target> {
        scene.get::<T>(shot)?.target().filter(|target| target.exists(scene))
    }
    let aimed = of::<LookAt>(scene, shot).or_else(|| of::<Framing>(scene, shot));
    aimed.or_else(|| of::<Orbit>(scene, shot)).or_else(|| of::<Follow>(scene, shot)).unwrap_or_default()
}

fn view_of(rig: &Rig<'_>, shot: NodeId) -> Option<View> {
    let (pose, scene) = (rig.pose_of(shot)?, rig.scene());
    // A drawn pose has its shake in it already.
    let drawn = rig.around.drawn.is_some_and(|drawn| drawn(shot).is_some());
    let mut shake = scene.offsets().get(shot.slot).filter(|_| !drawn).copied().unwrap_or_default();
    shake.position =
        scene.parent_world(shot.slot).map_or(shake.position, |parent| parent.affine.transform_vector3(shake.position));
    let lens = scene.get(shot).copied().unwrap_or_default();
    Some(View { position: pose.position, rotation: pose.rotation, lens, shake, target: subject(scene, shot) })
}

impl Director {
    /// One that changes shots by this transition, unless a pair of them has its own.
    pub fn new(transition: Transition) -> Self {
        Self {
            transition,
            pairings: Vec::new(),
            screen: 0,
            live: None,
            shown: None,
            blending: None,
            stepped_from: (1.0, None),
            axes: DQuat::IDENTITY,
        }
    }

    /// Sets the transition from one shot to another. `None` stands for any shot, and the closest match wins.
    #[must_use]
    pub fn between(mut self, from: Option<NodeId>, to: Option<NodeId>, transition: Transition) -> Self {
        self.pairings.retain(|pairing| (pairing.from, pairing.to) != (from, to));
        self.pairings.push(Pairing { from, to, transition });
        self
    }

    /// Sets which part of a split screen it is, which is 0 by default. It shows that screen's shots, and those of none.
    #[must_use]
    pub fn screen(self, screen: u32) -> Self {
        Self { screen, ..self }
    }

    /// The shot that it shows, or is blending to.
    pub fn live(&self) -> Option<NodeId> {
        self.live
    }

    /// How much of the view is the live shot's, from 0 to 1.
    pub fn progress(&self) -> f64 {
        self.blending.map_or(1.0, |blend| blend.transition.ease.at(blend.elapsed.seconds() / blend.transition.seconds))
    }

    /// The shots that a frame shows, each with its share of the view.
    pub(crate) fn shares(&self, alpha: f64) -> impl Iterator<Item = (NodeId, f64)> + use<> {
        let (before, left) = self.stepped_from;
        let share = lerp(before, self.progress(), alpha);
        [(left, 1.0 - share), (self.live, share)].into_iter().filter_map(|(shot, share)| Some((shot?, share)))
    }

    /// Has each blend go on from a held view, if a jump has parted the shot that it is leaving from its director.
    pub(super) fn let_go_of_parted(scene: &mut Scene) {
        _ = scene.for_each::<Self>(|scene, node| {
            let leaving = scene.get::<Self>(node).and_then(|director| director.blending?.shot);
            if leaving.is_some_and(|shot| scene.has_jumped(shot) != scene.has_jumped(node))
                && let Some(Self { blending: Some(blend), .. }) = scene.get_mut(node)
            {
                blend.shot = None;
            }
            Ok(())
        });
    }

    fn offers(&self, scene: &Scene, node: NodeId, shot: &Shot) -> bool {
        scene.is_enabled(node) && shot.screen.is_none_or(|screen| screen == self.screen)
    }

    fn best_shot(&self, scene: &Scene, own: NodeId) -> Option<NodeId> {
        let usable = |&(node, shot): &(NodeId, &Shot)| {
            let allowed = node != own && (scene.is_local(own) || !scene.is_local(node));
            allowed && self.offers(scene, node, shot)
        };
        scene
            .iter::<Shot>()
            .filter(usable)
            .min_by_key(|(_, shot)| std::cmp::Reverse(shot.priority))
            .map(|(node, _)| node)
    }

    fn transition_to(&self, to: NodeId) -> Transition {
        let fits = |wanted: Option<NodeId>, shot| wanted.is_none() || wanted == shot;
        let matching =
            self.pairings.iter().filter(|pairing| fits(pairing.from, self.live) && fits(pairing.to, Some(to)));
        let closest = matching.max_by_key(|pairing| (pairing.to.is_some(), pairing.from.is_some()));
        closest.map_or(self.transition, |pairing| pairing.transition)
    }

    fn blend(&mut self, rig: &Rig<'_>, to: View) -> View {
        let Some(blend) = &mut self.blending else { return to };
        blend.elapsed.tick(rig.tick);
        blend.view = blend.shot.and_then(|shot| view_of(rig, shot)).unwrap_or(blend.view);
        let (from, share) = (blend.view, blend.elapsed.seconds() / blend.transition.seconds);
        if share >= 1.0 - 1e-12 {
            self.blending = None;
            return to;
        }
        let t = blend.transition.ease.at(share);
        let mut view = View {
            position: lerp(from.position, to.position, t),
            rotation: rotation::slerp(from.rotation, to.rotation, t),
            lens: from.lens.blend(to.lens, t),
            shake: from.shake.blend(&to.shake, t),
            target: if from.target == to.target { to.target } else { Target::None },
        };
        if let Some(centre) = rig.pose_of(view.target).filter(|_| blend.transition.around).map(|pose| pose.position) {
            // Each view is taken apart into its place on an orbit, and how it is turned from facing the centre.
            let facing = |angles: DVec2| self.axes * rotation::yaw_pitch(angles.x, -angles.y);
            let [start, mut end] = [from, to].map(|view| {
                let arm = self.axes.conjugate() * (view.position - centre);
                let angles = DVec2::new(libm::atan2(arm.x, arm.z), libm::atan2(arm.y, arm.with_y(0.0).length()));
                (angles, arm.length(), facing(angles).conjugate() * view.rotation)
            });
            blend.swing += wrap_angle(end.0.x - start.0.x - blend.swing);
            end.0.x = start.0.x + blend.swing;
            let orbit = facing(lerp(start.0, end.0, t));
            view.position = centre + orbit * DVec3::Z * lerp(start.1, end.1, t);
            view.rotation = orbit * rotation::slerp(start.2, end.2, t);
        }
        view
    }
}

impl Stage for Director {
    const NAME: &'static str = "director";
    const PHASES: &'static [Phase] = &[Phase::Place];
    const ORDER: u8 = 10;

    fn apply(&mut self, rig: &mut Rig<'_>) {
        let Some((shot, to)) = self.best_shot(rig.scene, rig.node).and_then(|shot| Some((shot, view_of(rig, shot)?)))
        else {
            return;
        };
        if let Some(view) = self.shown.filter(|_| self.live != Some(shot) && !rig.cut) {
            let is_cut = |node| rig.scene.get::<Shot>(node).is_some_and(|shot| shot.is_cut);
            let transition = if is_cut(shot) { Transition::CUT } else { self.transition_to(shot) };
            let leaving = self.live.filter(|&live| self.blending.is_none() && !is_cut(live));
            let blending = Blending { transition, shot: leaving, view, elapsed: Stopwatch::default(), swing: 0.0 };
            self.blending = (transition.seconds > 0.0).then_some(blending);
            rig.work.cut_to = self.blending.is_none().then_some(shot);
        }
        rig.work.begins = self.shown.is_none();
        self.stepped_from = (self.progress(), self.blending.and_then(|blend| blend.shot));
        let view = self.blend(rig, to);
        (self.live, self.shown) = (Some(shot), Some(view));
        rig.place(view.position);
        rig.turn(view.rotation);
        rig.set_lens(view.lens);
        rig.work.shake = view.shake;
        rig.work.pivot = rig.pose_of(view.target).map(|pose| Pivot { point: pose.position, target: view.target });
    }

    fn is_idle(&self, scene: &Scene) -> bool {
        !scene.iter::<Shot>().any(|(node, shot)| self.offers(scene, node, shot))
    }

    fn follows(&self, test: &dyn Fn(NodeId) -> bool) -> bool {
        self.live.is_some_and(test)
    }

    fn is_reached(&self, scene: &Scene, node: NodeId) -> bool {
        self.live.is_some_and(|live| scene.has_jumped(live) && self.best_shot(scene, node) == Some(live))
    }

    fn redraw(&self, _: &mut Rig<'_>, _: &Redraw) {}

    fn validate(&self) -> Result {
        let transitions = self.pairings.iter().map(|pairing| pairing.transition).chain([self.transition]);
        transitions.into_iter().try_for_each(|transition| not_negative(transition.seconds, "blend"))
    }

    fn reset(&mut self) {
        self.blending = None;
    }

    fn warp(&mut self, jump: &Jump) {
        self.axes = jump.world.map_rotation(self.axes);
        for view in self.shown.iter_mut().chain(self.blending.iter_mut().map(|blend| &mut blend.view)) {
            (view.position, view.rotation) =
                (jump.world.map_point(view.position), jump.world.map_rotation(view.rotation));
            view.target.warp(jump);
        }
    }
}
