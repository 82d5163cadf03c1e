//! The picture of a scenario that is running.

use crate::lens::{self, Extent};
use crate::shapes::{Look, Paint, Pattern, Shadow, View};
use crate::{Outcome, Session, Sim, looks, road};
use evenstep::{NodeId, Transform};
use glam::{Mat4, vec3};
use std::time::Duration;

/// Past this many nodes, all are drawn alike, straight from the frame's matrices.
pub const CROWD: usize = 5000;

/// What is worked out once for a scenario.
pub struct Scenery {
    road: Vec<Transform>,
    /// That of the scene at its start.
    extent: Extent,
}

/// How one side of a split screen is drawn.
#[derive(Clone, Copy, Debug)]
pub struct Side {
    pub camera: Option<NodeId>,
    /// The width over the height.
    pub aspect: f64,
    pub interpolates: bool,
    /// Whether each moving node is also drawn at its last two steps.
    pub has_ghosts: bool,
}

/// What a frame adds to the judder plot, and what it has to report.
#[derive(Debug, Default)]
pub struct Sighting {
    /// Where the plotted node is drawn without interpolation, and on the other side.
    pub positions: [Option<[f64; 3]>; 2],
    pub is_cut: bool,
    pub dropped: Duration,
    pub problem: Option<String>,
}

impl Sighting {
    pub fn of(sim: &mut Sim, camera: Option<NodeId>, interpolates: bool) -> Self {
        let (subject, mut sighting) = (looks::subject(sim), Self::default());
        // A camera that is in the scene is never refused.
        _ = sim.keep_origin_near(camera.or(subject));
        for (side, interpolates) in [false, interpolates].into_iter().enumerate() {
            sim.set_interpolation(interpolates);
            let frame = sim.draw();
            sighting.positions[side] = subject.and_then(|subject| frame.pose(subject)).map(|pose| pose.position());
            sighting.is_cut |= subject.is_some_and(|subject| frame.is_cut(subject));
            sighting.dropped += frame.dropped();
            let errors = frame.errors().iter().map(ToString::to_string);
            let troubles = errors.chain(frame.conflicts().iter().map(ToString::to_string));
            sighting.problem = troubles.last().or(sighting.problem);
        }
        sighting
    }
}

impl Scenery {
    pub fn of(session: &Session) -> Outcome<Self> {
        Ok(Self { road: road::tiles(&session.scenario)?, extent: looks::extent(&session.sim) })
    }

    pub fn paint(&self, sim: &mut Sim, side: Side, paint: Paint<'_>) {
        let is_crowd = sim.len() > CROWD;
        let (cameras, subject) = (looks::cameras(sim), looks::subject(sim));
        let shapes: Vec<_> = sim
            .nodes()
            .take(if is_crowd { 0 } else { CROWD })
            .flat_map(|node| looks::of(sim, node).into_iter().map(move |look| (node, look)))
            .filter(|&(node, look)| !looks::is_hidden(node, look, side.camera, &cameras))
            .collect();
        let fit = looks::fit(sim, side.aspect as f32);
        sim.set_interpolation(side.interpolates);
        let frame = sim.draw();
        let Some(view) = lens::view(&frame, side.camera, self.extent, side.aspect) else { return };
        let caster = shapes.iter().find(|&&(node, look)| Some(node) == subject && !look.pattern.takes_shadow());
        let shadow = caster.and_then(|&(node, look)| Some(Shadow::under(frame.matrix(node)?, look)));
        let camera = Mat4::from_scale(vec3(fit, fit, 1.0)) * Mat4::from_cols_array(&view.camera);
        let view = &View { camera: camera.to_cols_array(), shadow: shadow.unwrap_or_default(), ..view };

        if is_crowd {
            paint(view, looks::CROWD, frame.matrices());
        }
        let road: Vec<_> = self.road.iter().map(|tile| road::matrix_of(tile, frame.origin())).collect();
        paint(view, looks::ROAD, &road);
        for &(node, look) in &shapes {
            paint(view, look, frame.matrix(node).as_slice());
            let Some(ends) = frame.step_poses(node).filter(|[from, to]| side.has_ghosts && from != to) else {
                continue;
            };
            for (end, colour) in ends.iter().zip([[0.2, 0.5, 1.0], [0.3, 1.0, 0.4]]) {
                paint(view, Look { pattern: Pattern::Ghost, colour, ..look }, &[end.matrix(frame.origin())]);
            }
        }
    }
}
