//! Rigs that aim, under odd parents and beside other stages.

use crate::*;

/// Where a node is in a camera's frame, by the matrices that a GPU would get.
fn seen(frame: &Frame<'_>, camera: NodeId, node: NodeId) -> DVec3 {
    let point = frame.view(camera).unwrap().transform_point(frame.matrix(node).unwrap().translation());
    point.map(f64::from).into()
}

#[test]
fn a_look_at_under_a_mirrored_or_stretched_parent_is_drawn_aiming_at_its_target() -> Result {
    let run = |scale: [f64; 3]| -> Result<[f64; 2]> {
        let mut sim = Simulation::new(Rate::hz(50)?);
        let target = sim.spawn(Node::new("target").at([10.0, 0.0, -10.0]))?;
        let owner = sim.spawn(Node::new("owner").scaled(scale))?;
        let gun = sim.spawn(Node::new("gun").under(owner).with(LookAt::new(target)))?;
        let frame = sim.advance(secs(0.11));
        let muzzle = DVec3::from(frame.matrix(gun).unwrap().transform_point([0.0, 0.0, -1.0]).map(f64::from));
        let in_view = seen(&frame, gun, target);
        Ok([muzzle.angle_between(drawn(&frame, target)), in_view.angle_between(DVec3::NEG_Z)].map(f64::to_degrees))
    };
    assert!(most(run([2.0; 3])?) < 0.1, "under an even scale it aims true");
    let (mirrored, stretched) = (run([-1.0, 1.0, 1.0])?, run([2.0, 1.0, 1.0])?);
    assert!(
        most(mirrored).max(most(stretched)) < 0.1,
        "[matrix, view] miss by {mirrored:.1?} degrees when mirrored, and by {stretched:.1?} when stretched"
    );
    Ok(())
}

#[test]
fn a_turn_limit_on_a_facing_orbit_reaches_its_target() -> Result {
    let mut sim = game();
    let player = sim.spawn(Node::new("player"))?;
    let orbit = Orbit::new(player).with_distance(4.0).facing();
    let camera = sim.spawn(Node::new("camera").with(orbit))?;
    frames(&mut sim, 8);
    sim.attach(camera, LookAt::new([8.0, 0.0, -4.0]).max_speed(3.0))?;
    frames(&mut sim, 480);
    let [x, _, z] = sim.frame().pose(camera).unwrap().direction([0.0, 0.0, -1.0]);
    let degrees = libm::atan2(x, -z).to_degrees();
    assert!((degrees - 45.0).abs() < 0.1, "after 2 s at 172 degrees a second it has turned {degrees:.1} of 45");
    Ok(())
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Boom(NodeId);

impl Stage for Boom {
    const NAME: &'static str = "boom";
    const PHASES: &'static [Phase] = &[Phase::Place];
    fn apply(&mut self, rig: &mut Rig<'_>) {
        let [x, y, z] = rig.pose_of(self.0).unwrap().position();
        rig.set_position([x, y, z + 10.0]);
    }
    fn target(&self) -> Option<Target> {
        Some(self.0.into())
    }
}

#[test]
fn avoid_works_behind_a_placing_stage_of_your_own() {
    let mut sim = at_50_hz();
    let hero = sim.spawn(Node::new("hero")).unwrap();
    sim.spawn(Node::new("wall").at([0.0, 0.0, 5.0]).with(Solid::cuboid([9.0, 9.0, 0.5]))).unwrap();
    let built_in =
        sim.spawn(Node::unnamed().with(Follow::new(hero).offset([0.0, 0.0, 10.0])).with(Avoid::new(0.2))).unwrap();
    let own = sim.spawn(Node::unnamed().with(Boom(hero)).with(Avoid::new(0.2))).unwrap();
    sim.step();
    assert_eq!(sim.transform(own).unwrap().position(), sim.transform(built_in).unwrap().position());
}

#[test]
fn rigs_give_back_their_settings() {
    let follow = Follow::new([0.0; 3]).offset([1.0, 2.0, 3.0]).offset_axes(Axes::Camera).spring(4.0);
    assert_eq!((follow.get_offset(), follow.get_offset_axes()), ([1.0, 2.0, 3.0], Axes::Camera));
    assert!(follow.get_spring().is_some() && Follow::new([0.0; 3]).get_spring().is_none());

    let orbit = Orbit::new([0.0; 3]).offset([1.0, 2.0, 3.0]).pitch_limits(-0.5, 0.25).distance_limits(2.0, 9.0);
    assert_eq!((orbit.get_offset(), orbit.get_pitch_limits()), ([1.0, 2.0, 3.0], [-0.5, 0.25]));

    let look = LookAt::new([0.0; 3]).offset([1.0, 2.0, 3.0]).up([1.0, 0.0, 0.0]);
    assert_eq!((look.get_offset(), look.get_up()), ([1.0, 2.0, 3.0], [1.0, 0.0, 0.0]));

    let avoid = Avoid::new(0.3).margin(0.2).ease_out(0.5);
    assert_eq!([avoid.radius(), avoid.get_margin(), avoid.get_ease_out()], [0.3, 0.2, 0.5]);
}

/// Slides along X by the yaw that it has been given.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Slider(f64);

impl Stage for Slider {
    const NAME: &'static str = "slider";
    const PHASES: &'static [Phase] = &[Phase::Place];
    const TAKES_LOOK: bool = true;

    fn apply(&mut self, rig: &mut Rig<'_>) {
        rig.set_position([self.0, 0.0, 0.0]);
    }

    fn look(&mut self, yaw: f64, _: f64) {
        self.0 += yaw;
    }
}

#[test]
fn a_stage_of_your_own_shows_look_before_its_step_takes_it() -> Result {
    let mut sim = new_sim::<()>();
    let camera = sim.spawn(Node::new("camera").with(Slider(0.0)))?;
    sim.step();
    sim.look(camera, 0.5, 0.0)?;
    let places = |sim: &mut Simulation| {
        (sim.draw().pose(camera).unwrap().position()[0], sim.transform(camera).unwrap().position()[0])
    };
    assert_eq!(places(&mut sim), (0.5, 0.0));
    sim.step();
    assert_eq!(places(&mut sim), (0.5, 0.5));
    Ok(())
}
