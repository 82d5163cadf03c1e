//! Law 9 for what is worked out from a frame: rays, parallax layers, joint matrices, and a write that shows at once.

use crate::picture::CLOSE;
use crate::plan::Plan;
use crate::play::{Game, Script};
use crate::{Breach, Outcome, ensure};
use evenstep::*;
use evenstep_rapier::rapier::prelude::Vector;

const ASPECT: f64 = 1.5;

/// Each node serves as a camera and as a joint. The twin works from a frame at another alpha.
pub fn what_comes_from_a_frame_agrees_with_it(plan: &Plan, breach: Breach) -> Outcome {
    let (mut game, mut outcome) = (Game::new(plan), Ok(()));
    game.play_all(Some((plan.window(), Script::Guessed)), |sim| {
        let (frame, mut stale) = (sim.frame(), (breach == Breach::Yes).then(|| sim.poses().clone()));
        let source = stale.as_mut().map_or(frame, |poses| poses.draw_captured(0.0));
        let check = |node| {
            ray_is_under_its_point(&source, &frame, node)?;
            parallax_scales_the_pose(&source, &frame, node)?;
            joint_takes_a_vertex_to_the_world(&source, &frame, node)
        };
        if outcome.is_ok() {
            outcome = frame.nodes().try_for_each(check).map_err(|why| format!("after step {}: {why}", sim.steps()));
        }
    });
    outcome
}

fn wide(point: [f32; 3]) -> Vector {
    Vector::from_array(point.map(f64::from))
}

/// What single precision may lose at a node's distance from the origin.
fn slack(frame: &Frame<'_>, node: NodeId) -> f64 {
    1e-4 * (1.0 + wide(frame.matrix(node).unwrap().translation()).length())
}

fn ray_is_under_its_point(source: &Frame<'_>, frame: &Frame<'_>, camera: NodeId) -> Outcome {
    let [x, y] = [0.5, -0.25];
    let ray = source.ray(camera, [x, y], ASPECT).map_err(|error| error.to_string())?;
    let seen = wide(frame.view(camera).unwrap().transform_point(ray.at(2.0).map(|x| x as f32)));
    let half_height = -seen.z * libm::tan(frame.lens(camera).unwrap_or_default().fov() / 2.0);
    let wanted = Vector::new(x * ASPECT * half_height, y * half_height, -seen.z.abs());
    ensure!(seen.distance(wanted) < slack(frame, camera), "the ray of {camera} is seen at {seen}, not {wanted}");
    Ok(())
}

fn parallax_scales_the_pose(source: &Frame<'_>, frame: &Frame<'_>, camera: NodeId) -> Outcome {
    let view = source.view_2d(camera, Screen2d::new([320.0, 180.0]).snap(0.125)).map_err(|error| error.to_string())?;
    let View2d { target, remainder, .. } = view.parallax([0.5, 2.0]);
    let found = wide([target[0] + remainder[0], target[1] + remainder[1], 0.0]);
    let wanted = Vector::from_array(frame.pose(camera).unwrap().position()) * Vector::new(0.5, 2.0, 0.0);
    ensure!(found.distance(wanted) < slack(frame, camera), "the layer of {camera} is at {found}, not {wanted}");
    ensure!(target.iter().all(|x| (x * 8.0).fract() == 0.0), "the layer of {camera} is off the grid at {target:?}");
    Ok(())
}

/// The first node is the mesh. In the bind pose, the vertex is at the joint's origin.
fn joint_takes_a_vertex_to_the_world(source: &Frame<'_>, frame: &Frame<'_>, joint: NodeId) -> Outcome {
    let (mesh, vertex) = (frame.nodes().next().unwrap(), [1.0, 2.0, 3.0]);
    let inverse_bind = Matrix::from_columns([
        [1.0, 0.0, 0.0, 0.0],
        [0.0, 1.0, 0.0, 0.0],
        [0.0, 0.0, 1.0, 0.0],
        [-1.0, -2.0, -3.0, 1.0],
    ]);
    let mut skin = [Matrix::default()];
    source.write_joint_matrices(Some(mesh), &[joint], &[inverse_bind], &mut skin).map_err(|error| error.to_string())?;
    let found = wide(frame.matrix(mesh).unwrap().transform_point(skin[0].transform_point(vertex)));
    let wanted = Vector::from_array(frame.pose(joint).unwrap().position());
    let slack = slack(frame, mesh) + slack(frame, joint);
    ensure!(found.distance(wanted) < slack, "a vertex on {joint} is drawn at {found}, not {wanted}");
    Ok(())
}

/// A pin of a node's depth is drawn at every alpha, and leaves its other axes as they were drawn. The twin only writes it.
pub fn a_pin_shows_at_once_and_leaves_the_rest(plan: &Plan, breach: Breach) -> Outcome {
    const DEPTH: f64 = 40.5;
    let mut game = Game::new(plan);
    (0..plan.window().end).for_each(|_| game.play(Script::True, |_| ()));
    let Some(node) = game.find(plan.special.act.who) else { return Ok(()) };
    let drawn = |game: &mut Game| {
        [0.0, 0.4, 1.0].map(|alpha| game.sim.poses_mut().local_pose(node, alpha).map(|pose| pose.position()))
    };
    let (before, [x, y, _]) = (drawn(&mut game), game.sim.transform(node).unwrap().position());
    let written = match breach {
        Breach::No => game.sim.pin(node, |transform| transform.with_position([x, y, DEPTH])),
        Breach::Yes => game.sim.set_position(node, [x, y, DEPTH]),
    };
    // A write is refused if another system owns the node, and waits if a jump of it does.
    let is_made = written.is_ok() && game.sim.transform(node).unwrap().position()[2] == DEPTH;
    for (before, after) in before.into_iter().flatten().zip(drawn(&mut game).into_iter().flatten()) {
        let wanted = Vector::new(before[0], before[1], if is_made { DEPTH } else { before[2] });
        ensure!(wanted.distance(Vector::from_array(after)) < CLOSE, "{node} is drawn at {after:?}, not {wanted}");
    }
    Ok(())
}
