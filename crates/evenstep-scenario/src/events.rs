//! What a scenario does at a step, and what it does at a wall time.

use crate::components::given;
use crate::error::excerpt;
use crate::plan::Plan;
use crate::schema::{ConfinerTable, ControlTable, EventTable, ImpulseTable, PoseTable, WarpTable};
use crate::{Controls, FileError, Scenario};
use evenstep::{
    Confiner, Error, FirstPerson, Group, Impulse, Motion, MoveTo, NodeId, Orbit, Override, Rate, Result, RotateTo,
    Scene, Shake, Shot, Simulation, Step, Transform, Zoom,
};

impl WarpTable {
    fn build(&self) -> Transform {
        given(Transform::at(self.translation.0), self.rotation.map(|rotation| rotation.0), Transform::with_rotation)
    }
}

impl PoseTable {
    /// A part that is left out stays.
    fn over(&self, scene: &Scene, node: NodeId) -> ([f64; 3], [f64; 4]) {
        let now = scene.transform(node).unwrap_or_default();
        (
            self.position.map_or(now.position(), |position| position.0),
            self.rotation.map_or(now.rotation(), |rotation| rotation.0),
        )
    }

    fn teleport(&self, scene: &mut Scene, node: NodeId) -> Result {
        let (position, rotation) = self.over(scene, node);
        scene.teleport_and_turn(node, position, rotation)
    }
}

impl ImpulseTable {
    fn build(&self) -> Impulse {
        let impulse = Impulse::new(self.position.0, self.strength)
            .envelope(self.attack.unwrap_or(0.02), self.decay.unwrap_or(0.4));
        let impulse = given(impulse, self.direction.map(|direction| direction.0), Impulse::direction);
        given(given(impulse, self.radius, Impulse::radius), self.frequency, Impulse::frequency)
    }
}

impl Plan {
    /// Carries out an event that changes when steps come. Any other is left to [`Plan::run_event`].
    pub fn time_event<I>(&self, step: &mut Step<'_, I>, number: usize) -> Result<(), FileError> {
        let (span, event) = (self.document.event[number].span(), self.document.event[number].get_ref());
        let outcome = match (event.rate, event.hit_stop, &event.slow_motion) {
            (Some(rate), ..) => Rate::hz(rate).map(|rate| step.set_rate(rate)),
            (_, Some(seconds), _) => step.hit_stop(seconds),
            (.., Some(slow)) => step.slow_motion(slow.scale, slow.seconds),
            _ => Ok(()),
        };
        outcome.map_err(|error| self.refusal(span, &error))
    }

    /// Carries out an event that changes the scene.
    pub fn run_event(&self, scene: &mut Scene, number: usize) -> Result<(), FileError> {
        let (span, event) = (self.document.event[number].span(), self.document.event[number].get_ref());
        if let Some(gone) = event.names().find(|name| self.find(scene, name).is_none()) {
            let cause = format!("{} has been despawned by step {}. Move the event earlier.", excerpt(gone), event.step);
            return Err(self.error_in(span, gone, cause));
        }
        match self.act(scene, event) {
            // The scene reports a refused write itself.
            Ok(()) | Err(Error::Conflict(_)) => Ok(()),
            Err(error) => Err(self.refusal(span, &error)),
        }
    }

    fn act(&self, scene: &mut Scene, event: &EventTable) -> Result {
        let find = |name: &String| self.find(scene, name);
        let nodes: Vec<_> = event.subjects().filter_map(find).collect();
        let other =
            event.parent.iter().chain(&event.leave).chain(event.join.iter().map(|member| &member.node)).find_map(find);
        let Some(&node) = nodes.first() else {
            event.warp_scene.iter().try_for_each(|warp| scene.warp_all(warp.build()))?;
            return event.impulse.iter().try_for_each(|impulse| impulse.build().emit(scene));
        };
        let number = event.node.as_ref().and_then(|name| self.number(name)).unwrap_or_default();
        macro_rules! actions {
            ($($key:ident => $action:expr;)+) => { $(if let Some($key) = &event.$key { return $action; })+ };
        }
        actions! {
            teleport => teleport.teleport(scene, node);
            correct => {
                let (position, rotation) = correct.over(scene, node);
                scene.correct(node, position, rotation)
            };
            warp => scene.warp_many(&nodes, warp.build());
            set => {
                let (position, rotation) = PoseTable { position: set.position, rotation: set.rotation }.over(scene, node);
                let now = scene.transform(node).unwrap_or_default().with_position(position).with_rotation(rotation);
                scene.set_transform(node, given(now, set.scale.map(|scale| scale.0), Transform::with_scale))
            };
            parent => scene.reparent(node, other.filter(|_| !parent.is_empty()));
            velocity => scene.update(node, |motion: Motion| motion.with_velocity(velocity.0));
            move_to => scene.attach(node, MoveTo::new(move_to.position.0, move_to.seconds).ease(move_to.ease));
            rotate_to => scene.attach(node, RotateTo::new(rotate_to.rotation.0, rotate_to.seconds).ease(rotate_to.ease));
            orbit => match scene.get::<FirstPerson>(node) {
                Some(_) if orbit.dolly != 0.0 => Err(Error::invalid("dolly", "left out for a first_person rig")),
                Some(_) => scene.update(node, |view: FirstPerson| view.turn(orbit.yaw, orbit.pitch)),
                None => scene.update(node, |rig: Orbit| rig.turn(orbit.yaw, orbit.pitch).dolly(orbit.dolly)),
            };
            arm => scene.update(node, |rig: Orbit| {
                given(given(rig, arm.distance, Orbit::with_distance), arm.shoulder.map(|shoulder| shoulder.0), Orbit::shoulder)
            });
            lock_on => scene.attach(node, lock_on.lock(*scene.try_get(node)?, self, scene));
            room => {
                let bounds = ConfinerTable { min: room.min, max: room.max, polygon: room.polygon.clone(), aspect: None }.build()?;
                scene.update(node, |confiner: Confiner| confiner.ease_to(bounds, room.seconds))
            };
            trauma => scene.update(node, |shake: Shake| shake.add_trauma(*trauma));
            authority => scene.set_authority(node, *authority);
            enabled => scene.set_enabled(node, *enabled);
            despawn => match (despawn, event.linger) {
                (false, _) => Ok(()),
                (true, false) => scene.despawn(node),
                (true, true) => scene.despawn_lingering(node),
            };
            priority => scene.update(node, |shot: Shot| shot.with_priority(self.rank(*priority, number)));
            channel => scene.set_channel(node, Scenario::CHANNEL, *channel);
            zoom => scene.update(node, |rig: Zoom| rig.with_size(*zoom));
            join => scene.update(node, |group: Group| given(group, other, |group, member| join.join(group, member)));
        }
        scene.update(node, |group: Group| given(group, other, Group::without_member))
    }

    pub fn run_control(&self, sim: &mut Simulation<Controls>, number: usize) -> Result<(), FileError> {
        let (span, control) = (self.document.control[number].span(), self.document.control[number].get_ref());
        self.control(sim, control).map_err(|error| self.refusal(span, &error))
    }

    fn control(&self, sim: &mut Simulation<Controls>, control: &ControlTable) -> Result {
        let ControlTable { at, paused, time_scale, shake_scale, node, look, teleport, over } = control;
        let on_node = look.is_some() || teleport.is_some() || over.is_some();
        if !(at.is_finite() && *at >= 0.0) {
            return Err(Error::invalid("at", "finite and at least 0"));
        } else if on_node != node.is_some() {
            return Err(Error::invalid("node", "given with look, teleport or override, and only with them"));
        } else if !on_node && paused.is_none() && time_scale.is_none() && shake_scale.is_none() {
            return Err(Error::invalid(
                "a control",
                "given paused, time_scale, shake_scale, look, teleport or override",
            ));
        }
        paused.iter().for_each(|&paused| sim.clock_mut().set_paused(paused));
        time_scale.iter().try_for_each(|&scale| sim.clock_mut().set_time_scale(scale))?;
        shake_scale.iter().try_for_each(|&scale| sim.poses_mut().set_shake_scale(scale))?;
        // Which nodes there are at a wall time depends on the frames, so an absent one is no fault of the file.
        let Some(node) = node.as_ref().and_then(|name| self.find(sim, name)) else { return Ok(()) };
        look.iter().try_for_each(|look| sim.look(node, look.yaw, look.pitch))?;
        teleport.iter().try_for_each(|pose| pose.teleport(sim, node))?;
        over.iter().try_for_each(|over| {
            let built = given(Override::new().offset(over.offset.0), over.x, Override::x);
            sim.poses_mut().set_override(node, Some(given(given(built, over.y, Override::y), over.z, Override::z)))
        })
    }
}
