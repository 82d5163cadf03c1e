//! Each component from its settings. One that is running keeps its motion, and the settings that are not given.

use super::settings::{Given, Setting, Settings};
use crate::numbers::id_or_none;
use evenstep::*;

pub fn follow(running: Option<Follow>, s: &Settings) -> Result<Follow> {
    Ok(running
        .unwrap_or(Follow::new(Target::None))
        .given::<Target>(s, "target", Follow::with_target)
        .given::<[f64; 3]>(s, "offset", Follow::offset)
        .given(s, "offsetAxes", Follow::offset_axes)
        .given::<Spring>(s, "spring", Follow::spring)
        .given(s, "springAxes", Follow::spring_axes))
}

pub fn look_at(running: Option<LookAt>, s: &Settings) -> Result<LookAt> {
    Ok(running
        .unwrap_or(LookAt::new(Target::None))
        .given::<Target>(s, "target", LookAt::with_target)
        .given::<[f64; 3]>(s, "offset", LookAt::offset)
        .given::<[f64; 3]>(s, "up", LookAt::up)
        .flagged(s, "inTargetAxes", LookAt::in_target_axes)
        .given(s, "maxSpeed", LookAt::max_speed)
        .given::<Spring>(s, "spring", LookAt::spring))
}

pub fn orbit(running: Option<Orbit>, s: &Settings) -> Result<Orbit> {
    Ok(running
        .unwrap_or(Orbit::new(Target::None))
        .given::<Target>(s, "target", Orbit::with_target)
        .given(s, "pitchLimits", |orbit, [min, max]: [f64; 2]| orbit.pitch_limits(min, max))
        .given(s, "distanceLimits", |orbit, [min, max]: [f64; 2]| orbit.distance_limits(min, max))
        .given(s, "angles", |orbit, [yaw, pitch]: [f64; 2]| orbit.with_angles(yaw, pitch))
        .given(s, "distance", Orbit::with_distance)
        .given::<[f64; 3]>(s, "offset", Orbit::offset)
        .given::<[f64; 3]>(s, "shoulder", Orbit::shoulder)
        .flagged(s, "facing", Orbit::facing)
        .flagged(s, "inTargetAxes", Orbit::in_target_axes)
        .given::<Spring>(s, "spring", Orbit::spring)
        .given::<Spring>(s, "armSpring", Orbit::arm_spring)
        .given(s, "lockOn", |orbit, other: Target| orbit.lock_on(other, s.or("lockSpring", Spring::new(2.0))))
        .given(s, "recentre", |orbit, [wait, seconds]: [f64; 2]| orbit.recentre(wait, seconds)))
}

pub fn first_person(running: Option<FirstPerson>, s: &Settings) -> Result<FirstPerson> {
    Ok(running
        .unwrap_or_default()
        .given(s, "pitchLimits", |eyes, [min, max]: [f64; 2]| eyes.pitch_limits(min, max))
        .given(s, "angles", |eyes, [yaw, pitch]: [f64; 2]| eyes.with_angles(yaw, pitch))
        .flagged(s, "inParentAxes", FirstPerson::in_parent_axes))
}

pub fn rail(running: Option<Rail>, s: &Settings) -> Result<Rail> {
    let rail = match s.numbers("points") {
        Some(points) => {
            let points = points.as_chunks::<3>().0.iter().copied();
            let path = if s.or("looped", 0) == 1 { Spline::looped(points) } else { Spline::through(points) }?;
            if s.target() == Target::None { Rail::at_speed(path, 0.0) } else { Rail::nearest(path, s.target()) }
        }
        None => {
            let running = running.filter(|_| s.target() == Target::None);
            running.ok_or(Error::invalid("rail.points", "given for a new rail, or for a new target"))?
        }
    };
    Ok(rail.given(s, "speed", Rail::with_speed).given(s, "damping", Rail::damping))
}

pub fn framing(running: Option<Framing>, s: &Settings) -> Result<Framing> {
    let framing = match s.get("distance") {
        Some(distance) if running.as_ref().is_none_or(|running| running.distance() != Some(distance)) => {
            Framing::by_moving(running.and_then(|running| running.target()).unwrap_or_default(), distance)
        }
        _ => running.unwrap_or(Framing::by_turning(Target::None)),
    };
    Ok(framing
        .given::<Target>(s, "target", Framing::with_target)
        .given(s, "screenPosition", Framing::screen_position)
        .given(s, "deadZone", Framing::dead_zone)
        .given(s, "softZone", Framing::soft_zone)
        .given(s, "damping", Framing::damping)
        .given(s, "lookAhead", Framing::look_ahead)
        .given(s, "aspect", Framing::aspect))
}

pub fn group(running: Option<Group>, s: &Settings) -> Result<Group> {
    let mut group = running.unwrap_or_else(if s.or("byZoom", 0) == 1 { Group::by_zoom } else { Group::by_distance });
    if let Some(members) = s.numbers("members") {
        // All leave, and those that are still members join again as they were.
        for (node, ..) in group.members().collect::<Vec<_>>() {
            group = group.without_member(node);
        }
        for &[node, weight, radius] in members.as_chunks().0 {
            if let Some(node) = id_or_none(node) {
                group = group.with_member(node, weight, radius);
            }
        }
    }
    Ok(group
        .given(s, "limits", |group, [min, max]: [f64; 2]| group.limits(min, max))
        .given(s, "fill", Group::fill)
        .given(s, "damping", Group::damping)
        .given(s, "fade", Group::fade)
        .given(s, "aspect", Group::aspect))
}

pub fn confiner(running: Option<Confiner>, s: &Settings) -> Result<Confiner> {
    let cuboid = s.get("cuboid").map(|[x, y, z, u, v, w]: [f64; 6]| Confiner::cuboid([x, y, z], [u, v, w]));
    let rectangle = s.get("rectangle").map(|[x, y, u, v]: [f64; 4]| Confiner::rectangle([x, y], [u, v]));
    let polygon = s.numbers("polygon").map(|corners| Confiner::polygon(corners.as_chunks().0.iter().copied()));
    let confiner = match (running, cuboid.or(rectangle).or(polygon), s.get("ease")) {
        (Some(running), Some(room), Some(seconds)) => running.ease_to(room, seconds),
        (Some(running), Some(room), None) => room.aspect(running.get_aspect()),
        (Some(only), None, _) | (None, Some(only), _) => only,
        (None, None, _) => return Err(Error::invalid("a confiner", "given a cuboid, a rectangle or a polygon")),
    };
    Ok(confiner.given(s, "aspect", Confiner::aspect))
}

pub fn avoid(running: Option<Avoid>, s: &Settings) -> Result<Avoid> {
    let radius = s.get("radius");
    let running = running.filter(|running| radius.is_none_or(|radius| running.radius() == radius));
    Ok(running
        .unwrap_or_else(|| radius.map_or_else(Avoid::default, Avoid::new))
        .given(s, "margin", Avoid::margin)
        .given(s, "easeOut", Avoid::ease_out)
        .given(s, "ignoreBrieferThan", Avoid::ignore_briefer_than)
        .given(s, "mask", Avoid::mask))
}

pub fn solid(running: Option<Solid>, s: &Settings) -> Result<Solid> {
    let solid = s.get::<[f64; 3]>("halfExtents").map(Solid::cuboid).or(running);
    Ok(solid.ok_or(Error::invalid("solid.halfExtents", "given"))?.given(s, "layers", Solid::layers))
}

pub fn shake(running: Option<Shake>, s: &Settings) -> Result<Shake> {
    let amplitude = s.get::<[f64; 3]>("amplitude");
    let running = running.filter(|running| amplitude.is_none_or(|amplitude| running.amplitude() == amplitude));
    let usual = if s.numbers("rotationAmplitude").is_some() { [0.0; 3] } else { [0.2, 0.2, 0.0] };
    Ok(running
        .unwrap_or(Shake::new(amplitude.unwrap_or(usual)))
        .given::<[f64; 3]>(s, "rotationAmplitude", Shake::rotation_amplitude)
        .given(s, "frequency", Shake::frequency)
        .given(s, "trauma", Shake::with_trauma)
        .given(s, "decay", Shake::decay)
        .given(s, "seed", |shake, seed: u32| shake.seed(seed.into())))
}

pub fn impulse_listener(running: Option<ImpulseListener>, s: &Settings) -> Result<ImpulseListener> {
    Ok(ImpulseListener::new(s.or("gain", running.map_or(1.0, |running| running.gain()))))
}

pub fn impulse(s: &Settings) -> Impulse {
    Impulse::new(s.or("position", [0.0; 3]), s.or("strength", f64::NAN))
        .given::<[f64; 3]>(s, "direction", Impulse::direction)
        .given(s, "radius", Impulse::radius)
        .given(s, "envelope", |impulse, [attack, decay]: [f64; 2]| impulse.envelope(attack, decay))
        .given(s, "frequency", Impulse::frequency)
}

pub fn lens(running: Option<Lens>, s: &Settings) -> Result<Lens> {
    let sized = s.get("fov").map(Lens::perspective).or(s.get("height").map(Lens::orthographic));
    let lens = sized.or(running).unwrap_or_default();
    let [near, far] = running.unwrap_or(lens).planes();
    Ok(lens.with_planes(s.or("near", near), s.or("far", far)))
}

pub fn zoom(running: Option<Zoom>, s: &Settings) -> Result<Zoom> {
    let (size, spring) = (s.or("size", running.as_ref().map_or(f64::NAN, Zoom::size)), s.get::<Spring>("spring"));
    let is_kept = |running: &Zoom| spring.is_none_or(|spring| running.get_spring().frequency() == spring.frequency());
    Ok(match running.filter(is_kept) {
        Some(running) => running.with_size(size),
        None => Zoom::new(size, spring.unwrap_or(Spring::new(2.0))),
    })
}

pub fn shot(running: Option<Shot>, s: &Settings) -> Result<Shot> {
    Ok(running
        .unwrap_or(Shot::new(0))
        .given(s, "priority", |shot, priority: f64| shot.with_priority(priority as i32))
        .given(s, "screen", Shot::screen)
        .flagged(s, "takesOver", Shot::takes_over))
}

pub fn director(running: Option<Director>, s: &Settings) -> Result<Director> {
    let usual = s.get("transition");
    let running = running.filter(|running| usual.is_none_or(|usual| running.get_transition() == usual));
    let mut director = running.unwrap_or(Director::new(usual.unwrap_or(Transition::CUT)));
    for [from, to, transition @ ..] in s.numbers("between").unwrap_or_default().as_chunks::<5>().0 {
        director = director.between(id_or_none(*from), id_or_none(*to), Transition::of(transition));
    }
    Ok(director.given(s, "screen", Director::screen))
}

pub fn remote(running: Option<Remote>, s: &Settings) -> Result<Remote> {
    let remote = s.get("sender").and_then(id_or_none).map(Remote::of).or(running).unwrap_or_default();
    Ok(remote.given(s, "guessFor", Remote::guess_for).given(s, "maxDelay", Remote::max_delay))
}

pub fn sender(running: Option<Sender>, s: &Settings) -> Result<Sender> {
    Ok(running.unwrap_or_default().given(s, "maxDelay", Sender::max_delay))
}
