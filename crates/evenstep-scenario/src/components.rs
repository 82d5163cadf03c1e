//! From a node's tables to the library's components.

use crate::plan::Plan;
use crate::schema::*;
use crate::{Scenario, driving};
use evenstep::{
    Avoid, Confiner, Director, Error, FirstPerson, Follow, FollowPath, Framing, Group, ImpulseListener, Lens, LookAt,
    Motion, NodeId, Orbit, Rail, Result, Scene, Shake, Shot, Solid, Spline, Spring, Target, Transition, Zoom,
};

const STEEPEST: f64 = std::f64::consts::FRAC_PI_2 - 0.001;

/// Applies a builder method if its value was given.
pub(crate) fn given<T, V>(built: T, value: Option<V>, set: impl FnOnce(T, V) -> T) -> T {
    match value {
        Some(value) => set(built, value),
        None => built,
    }
}

/// The first component that needs an authority gives the node its default one. After an error, `part` is the key of
/// the table that it was in, if that is known.
pub(crate) fn attach_all(plan: &Plan, scene: &mut Scene, number: usize, node: NodeId, part: &mut &str) -> Result {
    let table = plan.node(number);
    macro_rules! attach {
        ($($key:ident => $component:expr;)+) => {$(
            if let Some($key) = &table.$key {
                *part = stringify!($key);
                let component = $component;
                scene.attach(node, component)?;
                *part = "";
            }
        )+};
    }
    if usize::from(table.motion.is_some()) + usize::from(table.trajectory.is_some()) > 1 && table.authority.is_none() {
        return Err(Error::invalid("authority", "given for a node that has both motion and trajectory"));
    }
    attach! {
        trajectory => plan.trajectories[&trajectory.file].clone();
        motion => Motion::linear(motion.velocity.0).with_acceleration(motion.acceleration.0).with_angular_velocity(motion.angular_velocity.0);
        path => given(FollowPath::new(spline(&path.points, path.looped)?, path.speed), path.facing.then_some(()), |path, ()| path.facing_forward());
        solid => given(Solid::cuboid(solid.half_extents.0), solid.layers, Solid::layers);
    }
    driving::attach(plan, scene, number, node)?;
    attach! {
        orbit => given(orbit.build(plan.target(scene, &orbit.target)), orbit.lock_on.as_ref(), |rig, lock| lock.lock(rig, plan, scene));
        follow => follow.build(plan.target(scene, &follow.target));
        look_at => look_at.build(plan.target(scene, &look_at.target));
        shake => shake.build();
        first_person => first_person.build();
        rail => rail.build(plan.target(scene, &rail.target))?;
        framing => framing.build(plan.target(scene, &framing.target));
        group => group.joined(group.build(), &|name| plan.find(scene, name));
        confiner => confiner.build()?;
        avoid => avoid.build();
        zoom => Zoom::new(zoom.size, zoom.spring.build());
        listener => ImpulseListener::new(listener.gain.unwrap_or(1.0));
        shot => shot.build(plan.rank(shot.priority, number));
        director => director.paired(director.build(), &|name| plan.find(scene, name));
    }
    let fov = table.shot.as_ref().and_then(|shot| shot.fov);
    if table.lens.is_some() || fov.is_some() {
        *part = if fov.is_some() { "shot" } else { "lens" };
        scene.attach(node, lens(table.lens.as_deref(), fov)?)?;
        *part = "";
    }
    table.channel.map_or(Ok(()), |value| scene.set_channel(node, Scenario::CHANNEL, value))
}

/// Gives a node's rigs the targets that have just entered.
pub(crate) fn retarget(
    plan: &Plan,
    scene: &mut Scene,
    number: usize,
    node: NodeId,
    is_new: &dyn Fn(&str) -> bool,
) -> Result {
    let table = plan.node(number);
    macro_rules! retarget {
        ($($key:ident: $kind:ty),+) => {$(
            if let Some(rig) = &table.$key {
                let target = plan.target(scene, &rig.target);
                scene.update(node, |rig: $kind| rig.with_target(target))?;
            }
        )+};
    }
    retarget!(orbit: Orbit, follow: Follow, look_at: LookAt, framing: Framing);
    if let (Some(lock), Some(&orbit)) = (table.orbit.as_ref().and_then(|rig| rig.lock_on.as_ref()), scene.get(node))
        && lock.target.as_ref().and_then(TargetKey::name).is_some_and(is_new)
    {
        scene.attach(node, lock.lock(orbit, plan, scene))?;
    }
    if let Some(rail) =
        table.rail.as_ref().filter(|rail| rail.target.as_ref().and_then(TargetKey::name).is_some_and(is_new))
    {
        scene.attach(node, rail.build(plan.target(scene, &rail.target))?)?;
    }
    if let (Some(table), Some(group)) = (&table.group, scene.get::<Group>(node)) {
        scene.attach(node, table.joined(group.clone(), &|name| plan.find(scene, name).filter(|_| is_new(name))))?;
    }
    if let (Some(table), Some(director)) = (&table.director, scene.get::<Director>(node)) {
        scene.attach(node, table.paired(director.clone(), &|name| plan.find(scene, name)))?;
    }
    Ok(())
}

fn spline(points: &[Vector], looped: bool) -> Result<Spline> {
    let points = points.iter().map(|point| point.0);
    if looped { Spline::looped(points) } else { Spline::through(points) }
}

fn lens(table: Option<&LensTable>, shot_fov: Option<f64>) -> Result<Lens> {
    let LensTable { fov, height, near, far } =
        table.cloned().unwrap_or(LensTable { fov: None, height: None, near: None, far: None });
    let lens = match (fov, shot_fov, height) {
        (None, None, None) => Lens::default(),
        (Some(fov), None, None) | (None, Some(fov), None) => Lens::perspective(fov),
        (None, None, Some(height)) => Lens::orthographic(height),
        _ => return Err(Error::invalid("lens", "given one fov or one height, and no more")),
    };
    Ok(lens.with_planes(near.unwrap_or(lens.planes()[0]), far.unwrap_or(lens.planes()[1])))
}

fn limits(min: Option<f64>, max: Option<f64>, [least, most]: [f64; 2]) -> (f64, f64) {
    (min.unwrap_or(least), max.unwrap_or(most))
}

impl SpringTable {
    fn build(&self) -> Spring {
        given(Spring::per_axis(self.frequency.per_axis()), self.damping_ratio, Spring::damping_ratio)
    }
}

impl OrbitTable {
    fn build(&self, target: Target) -> Orbit {
        let pitch = limits(self.min_pitch, self.max_pitch, [-STEEPEST, STEEPEST]);
        let distance = limits(self.min_distance, self.max_distance, [0.001, f64::INFINITY]);
        let mut orbit =
            Orbit::new(target).with_angles(self.yaw, self.pitch).with_distance(self.distance.unwrap_or(1.0));
        orbit = orbit.pitch_limits(pitch.0, pitch.1).distance_limits(distance.0, distance.1).offset(self.offset.0);
        orbit = given(orbit, self.shoulder, |orbit, shoulder| orbit.shoulder(shoulder.0));
        orbit = given(orbit, self.spring.as_ref().map(SpringTable::build), Orbit::spring);
        orbit = given(orbit, self.recentre.as_ref(), |orbit, recentre| orbit.recentre(recentre.wait, recentre.seconds));
        orbit = given(orbit, self.arm_spring.as_ref().map(SpringTable::build), Orbit::arm_spring);
        orbit = if self.facing { orbit.facing() } else { orbit };
        if self.frame == Frame::Target { orbit.in_target_axes() } else { orbit }
    }
}

impl LockTable {
    pub(crate) fn lock(&self, orbit: Orbit, plan: &Plan, scene: &Scene) -> Orbit {
        orbit.lock_on(plan.target(scene, &self.target), self.spring.build())
    }
}

impl ShotTable {
    fn build(&self, priority: i32) -> Shot {
        let shot = given(Shot::new(priority), self.screen, Shot::screen);
        if self.takes_over { shot.takes_over() } else { shot }
    }
}

impl FollowTable {
    fn build(&self, target: Target) -> Follow {
        let follow = Follow::new(target).offset(self.offset.0).offset_axes(self.frame);
        given(follow, self.spring.as_ref(), |follow, spring| follow.spring(spring.build()).spring_axes(spring.axes))
    }
}

impl LookAtTable {
    fn build(&self, target: Target) -> LookAt {
        let mut aim = given(LookAt::new(target).offset(self.offset.0), self.up.map(|up| up.0), LookAt::up);
        aim = given(aim, self.max_angular_speed, LookAt::max_speed);
        aim = given(aim, self.spring.as_ref().map(SpringTable::build), LookAt::spring);
        if self.frame == Frame::Target { aim.in_target_axes() } else { aim }
    }
}

impl ShakeTable {
    fn build(&self) -> Shake {
        let shake = Shake::new(self.amplitude.0)
            .rotation_amplitude(self.rotation_amplitude.0)
            .decay(self.decay)
            .seed(self.seed);
        given(given(shake, self.frequency, Shake::frequency), self.trauma, Shake::with_trauma)
    }
}

impl FirstPersonTable {
    fn build(&self) -> FirstPerson {
        let (min, max) = limits(self.min_pitch, self.max_pitch, [-STEEPEST, STEEPEST]);
        let view = FirstPerson::new().with_angles(self.yaw, self.pitch).pitch_limits(min, max);
        if self.in_parent_axes { view.in_parent_axes() } else { view }
    }
}

impl RailTable {
    fn build(&self, target: Target) -> Result<Rail> {
        let path = spline(&self.points, self.looped)?;
        match (self.speed, &self.target) {
            (Some(speed), None) => Ok(Rail::at_speed(path, speed)),
            (None, _) => Ok(given(Rail::nearest(path, target), self.damping, Rail::damping)),
            (Some(_), Some(_)) => Err(Error::invalid("rail", "given a speed or a target, and not both")),
        }
    }
}

impl FramingTable {
    fn build(&self, target: Target) -> Framing {
        let mut framing =
            self.distance.map_or(Framing::by_turning(target), |distance| Framing::by_moving(target, distance));
        framing = given(framing, self.screen_position.map(|place| place.0), Framing::screen_position);
        framing = given(framing, self.dead_zone.map(|zone| zone.0), Framing::dead_zone);
        framing = given(framing, self.soft_zone.map(|zone| zone.0), Framing::soft_zone);
        framing = given(given(framing, self.damping, Framing::damping), self.look_ahead, Framing::look_ahead);
        given(framing, self.aspect, Framing::aspect)
    }
}

impl MemberTable {
    pub(crate) fn join(&self, group: Group, node: NodeId) -> Group {
        group.with_member(node, self.weight.unwrap_or(1.0), self.radius)
    }
}

impl GroupTable {
    fn build(&self) -> Group {
        let (min, max) = limits(self.min, self.max, [0.001, f64::INFINITY]);
        let mut group = if self.by == Fit::Zoom { Group::by_zoom() } else { Group::by_distance() }.limits(min, max);
        group = given(given(group, self.fill, Group::fill), self.damping, Group::damping);
        given(given(group, self.fade, Group::fade), self.aspect, Group::aspect)
    }

    fn joined(&self, group: Group, find: &dyn Fn(&str) -> Option<NodeId>) -> Group {
        self.members
            .iter()
            .fold(group, |group, member| given(group, find(&member.node), |group, node| member.join(group, node)))
    }
}

impl ConfinerTable {
    pub(crate) fn build(&self) -> Result<Confiner> {
        let confiner = match (self.min, self.max, &self.polygon) {
            (Some(min), Some(max), None) => Confiner::cuboid(min.0, max.0),
            (None, None, Some(corners)) => Confiner::polygon(corners.iter().map(|corner| corner.0)),
            _ => return Err(Error::invalid("confiner", "given min and max, or else a polygon")),
        };
        Ok(given(confiner, self.aspect, Confiner::aspect))
    }
}

impl AvoidTable {
    fn build(&self) -> Avoid {
        let avoid = given(self.radius.map_or_else(Avoid::default, Avoid::new), self.margin, Avoid::margin);
        let avoid = given(avoid, self.mask, Avoid::mask);
        given(given(avoid, self.ease_out, Avoid::ease_out), self.ignore_briefer_than, Avoid::ignore_briefer_than)
    }
}

fn transition(seconds: f64, ease: evenstep::Ease, around: bool) -> Transition {
    let transition = Transition::over(seconds).ease(ease);
    if around { transition.around_target() } else { transition }
}

impl DirectorTable {
    fn build(&self) -> Director {
        Director::new(transition(self.blend.unwrap_or(1.0), self.ease, self.around)).screen(self.screen)
    }

    /// Adds the pairs whose shots are there.
    fn paired(&self, director: Director, find: &dyn Fn(&str) -> Option<NodeId>) -> Director {
        self.pairs.iter().fold(director, |director, pair| {
            match [&pair.from, &pair.to].map(|shot| shot.as_deref().map(find)) {
                [Some(None), _] | [_, Some(None)] => director,
                [from, to] => {
                    director.between(from.flatten(), to.flatten(), transition(pair.blend, pair.ease, pair.around))
                }
            }
        })
    }
}
