//! The keyboard and the mouse.

use crate::viewer::Viewer;
use crate::{Outcome, hud};
use evenstep::{FirstPerson, Orbit, Override};
use evenstep_show::looks;
use macroquad::prelude::*;

pub const HELP: [&str; 12] = [
    "Arrows  drive;  W, S  pitch in the air",
    "R  respawn",
    "I  interpolation",
    "H  step rate",
    "F  frame cap",
    "Space  pause;  N  single step",
    "T  slow motion",
    "C  next camera",
    "M  mouse look",
    "G  ghosts of the two steps",
    "Tab  split screen",
    "Esc  quit",
];

/// The one after `now` in a ring, or else the first.
pub fn next<T: Copy + PartialEq>(ring: &[T], now: T) -> T {
    ring[ring.iter().position(|&other| other == now).map_or(0, |place| (place + 1) % ring.len())]
}

pub fn handle(viewer: &mut Viewer) -> Outcome {
    for key in get_keys_pressed() {
        press(viewer, key)?;
    }
    if viewer.session.is_playback() {
        scrub(viewer)?;
    } else if looks::vehicle(&viewer.session.sim).is_some() {
        drive(viewer);
    }
    look(viewer)
}

fn press(viewer: &mut Viewer, key: KeyCode) -> Outcome {
    let session = &mut viewer.session;
    let (paused, scale) = (session.sim.clock().is_paused(), session.sim.clock().time_scale());
    match key {
        KeyCode::I => viewer.interpolate ^= true,
        KeyCode::G => viewer.ghosts ^= true,
        KeyCode::Tab => viewer.split ^= true,
        KeyCode::F => viewer.frame_cap = next(&[None, Some(30), Some(60), Some(144)], viewer.frame_cap),
        KeyCode::Space => session.set_paused(!paused),
        KeyCode::T => session.set_time_scale(next(&[1.0, 0.25, 0.05], scale))?,
        KeyCode::N => {
            session.set_paused(true);
            session.step()?;
        }
        KeyCode::H => session.next_rate()?,
        KeyCode::C => {
            face_forward(viewer)?;
            viewer.camera += 1;
        }
        KeyCode::M => {
            face_forward(viewer)?;
            viewer.mouse_look ^= true;
            set_cursor_grab(viewer.mouse_look);
            show_mouse(!viewer.mouse_look);
        }
        _ => {}
    }
    Ok(())
}

/// A drag begins on the bar, and may then stray from it.
fn scrub(viewer: &mut Viewer) -> Outcome {
    let (mouse, session) = (mouse_position().into(), &mut viewer.session);
    let is_grabbed = is_mouse_button_pressed(MouseButton::Left) && !viewer.mouse_look && hud::is_on_scrub_bar(mouse);
    session.held = is_grabbed || (session.held && is_mouse_button_down(MouseButton::Left));
    if session.held && session.scrub(hud::scrub_share(mouse))? {
        viewer.problem = session.caveat().map(str::to_owned);
        viewer.plot.cut();
    }
    Ok(())
}

fn drive(viewer: &mut Viewer) {
    use KeyCode::{Down, Left, R, Right, S, Up, W};
    let session = &mut viewer.session;
    // A key that went down and up within one frame still counts for it.
    let is_on = |key| is_key_down(key) || is_key_pressed(key);
    session.scripted &= ![Up, Down, Left, Right, W, S, R].into_iter().any(is_on);
    if !session.scripted {
        let axis = |less, more| f64::from(is_on(more)) - f64::from(is_on(less));
        let input = session.sim.input_mut();
        (input.throttle, input.steer, input.pitch) = (axis(Down, Up), axis(Left, Right), axis(W, S));
        input.respawn.set(is_on(R));
    }
}

fn face_forward(viewer: &mut Viewer) -> Outcome {
    viewer.head = [0.0; 2];
    Ok(viewer.camera().into_iter().try_for_each(|camera| viewer.session.sim.poses_mut().set_override(camera, None))?)
}

fn look(viewer: &mut Viewer) -> Outcome {
    /// For a movement of half the window.
    const RADIANS: f64 = 1.2;
    let [yaw, pitch] = mouse_delta_position().to_array().map(|moved| RADIANS * f64::from(moved));
    let Some(camera) = viewer.camera().filter(|_| viewer.mouse_look) else { return Ok(()) };
    let (is_live, sim) = (!viewer.session.is_playback(), &mut viewer.session.sim);
    if is_live && (sim.get::<FirstPerson>(camera).is_some() || sim.get::<Orbit>(camera).is_some()) {
        return Ok(sim.look(camera, yaw, pitch)?);
    }
    // Any other camera turns its head in the picture alone.
    viewer.head = [viewer.head[0] + yaw, (viewer.head[1] + pitch).clamp(-1.5, 1.5)];
    let rotation = sim.world_transform(camera).map_or(DQuat::IDENTITY, |pose| DQuat::from_array(pose.rotation()));
    let turn = head_turn(rotation, viewer.head).to_scaled_axis();
    Ok(sim.poses_mut().set_override(camera, Some(Override::new().turn(turn.to_array())))?)
}

/// In the camera's axes. The yaw is about the world's vertical, or a camera that looks down would tip the horizon.
fn head_turn(camera: DQuat, [yaw, pitch]: [f64; 2]) -> DQuat {
    DQuat::from_axis_angle(camera.inverse() * DVec3::Y, yaw) * DQuat::from_rotation_x(pitch)
}

#[test]
fn looking_round_keeps_the_horizon_level() {
    let camera = DQuat::from_rotation_y(2.0) * DQuat::from_rotation_x(-0.4);
    assert!((camera * head_turn(camera, [1.0, 0.2]) * DVec3::X).y.abs() < 1e-12);
}
