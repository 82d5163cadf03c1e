//! What is done for cameras in each frame: look input, the last check against walls, and free cameras.

use crate::error::{Error, Result, require};
use crate::math::{Transform, rotation};
use crate::present::{PoseBuffer, Screen2d};
use crate::rig::{Avoid, ConstraintSystem, Director, FirstPerson, Orbit, Redraw, Surroundings};
use crate::scene::{Authority, NodeId, Scene, Solids};
use glam::DVec2;
use std::time::Duration;

#[derive(Debug, Default)]
pub(super) struct Cameras {
    /// Each camera that has had look input, with what no step has been handed yet.
    looks: Vec<(NodeId, DVec2)>,
    /// The nodes that are drawn somewhere other than at their blend, each with its blended pose and the drawn one.
    placed: Vec<(NodeId, [Transform; 2])>,
    /// Wall time since the last frame.
    elapsed: Duration,
}

fn is_rigged(scene: &Scene, node: NodeId) -> bool {
    scene.is_enabled(node) && scene.authority(node) == Some(Authority::Constraint)
}

fn is_free(scene: &Scene, node: NodeId) -> bool {
    scene.is_local(node) && scene.data.tree.style(node.slot).on_frame_time()
}

/// A camera that is frozen drops its input, so that it resumes where it stopped.
fn consume(scene: &mut Scene, camera: NodeId, pending: &mut DVec2) {
    let by = std::mem::take(pending);
    if by == DVec2::ZERO || !is_rigged(scene, camera) {
        return;
    }
    match scene.get_mut::<FirstPerson>(camera) {
        Some(view) => view.look(by),
        None => scene.get_mut::<Orbit>(camera).into_iter().for_each(|orbit| orbit.look(by)),
    }
}

impl Cameras {
    pub fn elapse(&mut self, elapsed: Duration) {
        self.elapsed = self.elapsed.saturating_add(elapsed);
    }

    pub fn look(&mut self, scene: &Scene, camera: NodeId, by: DVec2) -> Result {
        scene.slot(camera)?;
        if scene.get::<FirstPerson>(camera).is_none() && scene.get::<Orbit>(camera).is_none() {
            return Err(Error::MissingComponent { node: scene.label(camera), component: "first_person or orbit" });
        }
        let known = self.looks.iter().position(|look| look.0 == camera);
        let sum = known.map_or(by, |known| self.looks[known].1 + by);
        require(sum.is_finite(), "look", "finite").map_err(|error| scene.blame(camera, error))?;
        match known {
            Some(known) => self.looks[known].1 = sum,
            None => self.looks.push((camera, sum)),
        }
        Ok(())
    }

    pub fn pending(&self) -> impl Iterator<Item = (NodeId, DVec2)> {
        self.looks.iter().copied().filter(|look| look.1 != DVec2::ZERO)
    }

    /// Gives the pending look input to the step that is about to run.
    pub fn hand_over(&mut self, scene: &mut Scene) {
        self.looks.retain(|look| scene.contains(look.0));
        // Steps that are run again have had their input.
        let due = !scene.context.replaying;
        self.looks.iter_mut().filter(|_| due).for_each(|(camera, pending)| consume(scene, *camera, pending));
    }

    /// Call it after the frame's alpha has been set.
    pub fn draw(
        &mut self,
        scene: &mut Scene,
        poses: &mut PoseBuffer,
        system: &ConstraintSystem,
        solids: Option<&dyn Solids>,
    ) -> Result {
        let mut changed = !self.placed.is_empty();
        self.placed.drain(..).for_each(|(node, _)| poses.place(node, None));
        let is_due = |scene: &Scene, node| is_rigged(scene, node) && system.has(scene, node) && !is_free(scene, node);
        for at in 0..self.looks.len() {
            let (camera, pending) = self.looks[at];
            if is_due(scene, camera) {
                self.redraw(poses, camera, |poses, &blended| {
                    let around = Surroundings { solids, drawn: Some(&|node| poses.drawn_world(node)) };
                    let frame = Redraw { alpha: poses.alpha_of(camera), pending, blended };
                    ConstraintSystem::redraw(scene, camera, around, &frame)
                });
            }
        }
        self.rescue(scene, poses, solids, |node| is_due(scene, node) && scene.get::<Director>(node).is_none());
        for (node, director) in scene.iter::<Director>().filter(|&(node, _)| is_due(scene, node)) {
            for (shot, share) in director.shares(poses.alpha_of(node)) {
                let Some(&(_, [blended, drawn])) = self.placed.iter().find(|placed| placed.0 == shot) else { continue };
                self.redraw(poses, node, |_, own| {
                    let turn = rotation::exp(rotation::between(blended.rotation, drawn.rotation) * share);
                    let position = own.position + (drawn.position - blended.position) * share;
                    Some(Transform { position, rotation: turn * own.rotation, ..*own })
                });
            }
        }
        self.rescue(scene, poses, solids, |node| is_due(scene, node) && scene.get::<Director>(node).is_some());
        let (seconds, mut outcome) = (std::mem::take(&mut self.elapsed).as_secs_f64(), Ok(()));
        for directors in [false, true] {
            for slot in 0..scene.data.tree.local_slots {
                let due = |&node: &NodeId| is_free(scene, node) && scene.get::<Director>(node).is_some() == directors;
                let Some(camera) = scene.data.tree.id(slot).filter(due) else { continue };
                self.looks
                    .iter_mut()
                    .filter(|look| look.0 == camera)
                    .for_each(|look| consume(scene, camera, &mut look.1));
                let around = Surroundings { solids, drawn: Some(&|node| poses.drawn_world(node)) };
                let before = scene.world_pose(slot).position;
                outcome = outcome.and(system.run_free(scene, camera, seconds, around));
                if seconds > 0.0 {
                    let travel = (scene.world_pose(slot).position - before).truncate();
                    outcome = outcome.and(scene.set_channel(camera, Screen2d::FRAME_TRAVEL, travel.to_array()));
                }
                poses.follow_free(scene, camera)?;
                changed = true;
            }
        }
        if changed || !self.placed.is_empty() {
            poses.sync(scene)?;
        }
        outcome
    }

    /// Pulls in the cameras that this frame would draw inside a solid.
    fn rescue(
        &mut self,
        scene: &Scene,
        poses: &mut PoseBuffer,
        solids: Option<&dyn Solids>,
        due: impl Fn(NodeId) -> bool,
    ) {
        for (camera, avoid) in scene.iter::<Avoid>().filter(|&(camera, _)| due(camera)) {
            self.redraw(poses, camera, |poses, drawn| {
                let around = Surroundings { solids, drawn: Some(&|node| poses.drawn_world(node)) };
                Some(Transform { position: avoid.rescued(scene, around, camera, drawn.position)?, ..*drawn })
            });
        }
    }

    /// Draws a node at the world pose that `place` makes of its pose so far, if it makes one.
    fn redraw(
        &mut self,
        poses: &mut PoseBuffer,
        node: NodeId,
        place: impl FnOnce(&PoseBuffer, &Transform) -> Option<Transform>,
    ) {
        let Some((parent, before)) = poses.blended_world(node) else { return };
        let Some((world, local)) =
            place(poses, &before).and_then(|world| Some((world, parent.local(&world).checked().ok()?)))
        else {
            return;
        };
        poses.place(node, Some(local));
        match self.placed.iter_mut().find(|placed| placed.0 == node) {
            Some(placed) => placed.1[1] = world,
            None => self.placed.push((node, [before, world])),
        }
    }
}
