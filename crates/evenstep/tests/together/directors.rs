//! Directors, through blends, interruptions and cuts.

use crate::*;

/// How a node is drawn turned.
fn facing(frame: &Frame<'_>, node: NodeId) -> DQuat {
    DQuat::from_array(frame.pose(node).unwrap().rotation())
}

#[test]
fn an_interrupted_blend_keeps_up_with_moving_shots() -> Result {
    let run = |interrupt: bool, transition: Transition| -> Result<[f64; 2]> {
        let mut sim = Simulation::new(Rate::hz(50)?);
        let kart = sim.spawn(Node::new("kart").with(Motion::linear([0.0, 0.0, -30.0])))?;
        let shot = |offset: [f64; 3], priority| {
            Node::unnamed().with(Follow::new(kart).offset(offset)).with(LookAt::new(kart)).with(Shot::new(priority))
        };
        sim.spawn(shot([0.0, 2.0, 6.0], 10))?;
        let aim = sim.spawn(shot([1.0, 1.5, 3.0], 0))?;
        let camera = sim.spawn(Node::new("camera").with(Director::new(transition)))?;
        let mut path = Vec::new();
        for n in 0..432 {
            if n == 144 || (interrupt && n == 200) {
                sim.update(aim, |shot: Shot| shot.with_priority(if n == 144 { 20 } else { 0 }))?;
            }
            let frame = sim.advance(secs(1.0 / 144.0));
            path.push(drawn(&frame, camera) - drawn(&frame, kart));
        }
        Ok([most(path[20..].iter().map(|arm| arm.length())), stride(&path[20..]) * 144.0])
    };
    // Neither shot is ever more than 6.33 m from the kart.
    let usual = Transition::over(1.0).ease(Ease::Smooth);
    assert!(run(false, usual)?[0] < 6.4, "a blend that runs to its end keeps up");
    let ([gap, speed], [round, _]) = (run(true, usual)?, run(true, usual.around_target())?);
    assert!(
        gap.max(round) < 6.5,
        "the camera fell {gap:.1} m behind ({round:.1} m with around_target), slipping at up to {speed:.1} m/s"
    );
    Ok(())
}

#[test]
fn a_blend_between_shots_with_no_roll_keeps_the_horizon_level() -> Result {
    // From eye level to a shot that is turned by `yaw` and looks down by `pitch`, in degrees.
    let run = |yaw: f64, pitch: f64| -> Result<f64> {
        let mut sim = Simulation::new(Rate::hz(50)?);
        let down = DQuat::from_rotation_y(yaw.to_radians()) * DQuat::from_rotation_x(-pitch.to_radians());
        let first = sim.spawn(Node::new("eye level").with(Shot::new(10)))?;
        sim.spawn(Node::new("overview").at([5.0, 10.0, 0.0]).rotated(down.to_array()).with(Shot::new(5)))?;
        let camera = sim.spawn(Node::new("camera").with(Director::new(Transition::over(1.0))))?;
        sim.advance(secs(0.1));
        sim.update(first, |shot: Shot| shot.with_priority(0))?;
        Ok(most(
            (0..200)
                .map(|_| libm::asin((facing(&sim.advance(secs(1.0 / 144.0)), camera) * DVec3::X).y).abs().to_degrees()),
        ))
    };
    assert!(run(90.0, 0.0)? < 0.5, "shots of one pitch stay level");
    let rolls = [run(90.0, 30.0)?, run(90.0, 45.0)?, run(150.0, 45.0)?, run(170.0, 60.0)?];
    assert!(most(rolls) < 0.5, "the horizon tilted by {rolls:.1?} degrees");
    Ok(())
}

#[test]
fn a_cut_to_a_shot_that_was_just_enabled_shows_no_stale_pose() -> Result {
    let mut sim = game();
    let player = sim.spawn(Node::new("player").at([100.0, 0.0, 0.0]))?;
    sim.spawn(Node::new("game").with(Follow::behind(player, 4.0)).with(Shot::new(1)))?;
    let close_up = Node::new("close").disabled().with(Follow::new(player).offset([2.0, 1.0, 0.0])).with(Shot::new(5));
    let close_up = sim.spawn(close_up)?;
    let camera = sim.spawn(Node::new("camera").with(Director::new(Transition::CUT)))?;
    frames(&mut sim, 40);
    sim.set_enabled(close_up, true)?;
    let xs: Vec<_> = (0..9).map(|_| (frames(&mut sim, 1), drawn_x(&sim, camera).round()).1).collect();
    assert!(xs.iter().all(|&x| x == 100.0 || x == 102.0), "{xs:?}");
    Ok(())
}

#[test]
fn a_director_that_gets_its_first_shot_late_reports_the_cut() -> Result {
    let mut sim = new_sim::<()>();
    let camera = sim.spawn(Node::new("camera").with(Director::new(Transition::over(1.0))))?;
    wait(&mut sim, 130);
    sim.spawn(Node::new("shot").at([1000.0, 0.0, 0.0]).with(Shot::new(0)))?;
    let most = largest_move(&mut sim, camera, 120, |_| ());
    assert!(most < 1.0, "{most} m in a frame with no cut");
    Ok(())
}

#[test]
fn a_blend_that_is_interrupted_goes_on_from_the_look_that_was_shown() -> Result {
    let mut sim = new_sim::<()>();
    let orbit = Orbit::new([0.0; 3]).with_distance(6.0).facing();
    let [a, b] =
        [2, 0].map(|priority| sim.spawn(Node::unnamed().at([0.0, 0.0, 6.0]).with(Shot::new(priority))).unwrap());
    let player = sim.spawn(Node::new("player").with(orbit).with(Shot::new(1)))?;
    let camera = sim.spawn(Node::new("camera").with(Director::new(Transition::over(1.0))))?;
    sim.on_step(Priority::COMMANDS, move |step| match step.number() {
        5 => step.update(a, |shot: Shot| shot.with_priority(0)),
        45 => step.update(b, |shot: Shot| shot.with_priority(9)),
        _ => Ok(()),
    });
    wait(&mut sim, 1700);
    // 2 rad/s, so the orbit does 6 mm in a frame.
    let most = largest_move(&mut sim, camera, 200, |sim| sim.look(player, 0.001, 0.0).unwrap());
    assert!(most < 0.02, "{most} m in one frame");
    Ok(())
}

#[test]
fn a_cut_is_reported_when_tracking_changes_in_its_step() -> Result {
    let is_reported = |steps_before: u32, changes: &[bool]| -> Result<bool> {
        let mut sim = Simulation::new(Rate::hz(50)?);
        let camera = sim.spawn(Node::new("camera").with(Director::new(Transition::CUT)))?;
        (0..steps_before).for_each(|_| sim.step());
        sim.draw();
        changes.iter().try_for_each(|&is_tracked| sim.set_tracked(camera, is_tracked))?;
        sim.spawn(Node::new("shot").at([9.0, 0.0, 0.0]).with(Shot::new(1)))?;
        sim.step();
        Ok(sim.draw().is_cut(camera))
    };
    for changes in [&[][..], &[false], &[false, true]] {
        assert!(is_reported(2, changes)?, "after {changes:?}");
        assert!(!is_reported(0, changes)?, "a new director has no picture to cut from, after {changes:?}");
    }
    Ok(())
}
