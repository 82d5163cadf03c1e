//! What is done for cameras in each frame: the last check against walls, shake in slow motion, and the turns of free cameras.

use super::look::Looks;
use crate::error::Result;
use crate::present::{Captured, Screen2d};
use crate::rig::{Avoid, BoxIndex, ConstraintSystem, Surroundings, is_rigged};
use crate::scene::{NodeId, Scene, Solids};
use crate::time::{Clock, Tempo};
use std::time::Duration;

#[derive(Debug, Default)]
pub(super) struct Cameras {
    /// The cameras that the last frame pulled out of a solid, and those that went along with them.
    rescued: Vec<NodeId>,
    /// The nodes that the last frame shook at the clock's pace.
    trembling: Vec<NodeId>,
    /// Wall time since the last frame.
    elapsed: Duration,
}

/// What the cameras of one frame work among.
pub(super) struct FrameWork<'a> {
    pub scene: &'a mut Scene,
    pub picture: &'a mut Captured,
    pub system: ConstraintSystem,
    pub solids: Option<&'a dyn Solids>,
    pub boxes: &'a BoxIndex,
}

impl Cameras {
    pub fn elapse(&mut self, elapsed: Duration) {
        self.elapsed = self.elapsed.saturating_add(elapsed);
    }

    /// Shakes nodes at the clock's pace while steps are delayed. `tempo` is `None` if the host keeps the clock.
    pub fn keep_shaking(&mut self, frame: &mut FrameWork<'_>, clock: &Clock, tempo: Option<&Tempo>) {
        for node in self.trembling.drain(..) {
            frame.picture.set_tremor(node, None);
        }
        // It takes over from the steps' shake, and hands back to it, in the time of one step.
        let ramp = (clock.shown_for() / clock.shown_rate().dt()).min(1.0);
        let share = match tempo.map(Tempo::shakes_by_clock) {
            None | Some([false, false]) => return,
            Some([false, true]) => ramp,
            Some([true, true]) => 1.0,
            Some([true, false]) => 1.0 - ramp,
        };
        frame.system.foresee_shake(frame.scene, clock.shown_for(), |node, shake| {
            frame.picture.set_tremor(node, Some((shake, share)));
            self.trembling.push(node);
        });
    }

    /// Pulls in the cameras that this frame would draw inside a solid. A director goes along with its shots, and is
    /// then checked itself.
    pub fn keep_out_of_walls(&mut self, frame: &mut FrameWork<'_>) {
        for camera in self.rescued.drain(..) {
            frame.picture.end_rescue(camera);
        }
        self.rescue(frame, false);
        if !self.rescued.is_empty() {
            frame.picture.pass_on_rescues(frame.scene, &ConstraintSystem::runs_last, &mut self.rescued);
        }
        self.rescue(frame, true);
    }

    fn rescue(&mut self, frame: &mut FrameWork<'_>, directors: bool) {
        let (scene, solids) = (&*frame.scene, frame.solids);
        let is_due = |camera| {
            let is_stepped =
                is_rigged(scene, camera) && frame.system.has(scene, camera) && !scene.is_free_camera(camera);
            is_stepped && ConstraintSystem::runs_last(scene, camera) == directors
        };
        for (camera, avoid) in scene.iter::<Avoid>().filter(|&(camera, _)| is_due(camera)) {
            let Some(drawn) = frame.picture.steady_position(camera) else { continue };
            let poses = |scene: &Scene, node| frame.picture.drawn_world(scene, node);
            let around =
                Surroundings { solids, poses: Some(&poses), boxes: Some(frame.boxes), ..Surroundings::default() };
            if let Some(rescued) = avoid.rescued(scene, around, camera, drawn) {
                frame.picture.rescue(camera, rescued - drawn);
                self.rescued.push(camera);
            }
        }
    }

    /// Gives each free camera its turn, against what is drawn.
    pub fn run_free_cameras(&mut self, frame: &mut FrameWork<'_>, looks: &mut Looks) -> Result {
        let (seconds, mut outcome) = (std::mem::take(&mut self.elapsed).as_secs_f64(), Ok(()));
        let mut from = 0;
        while let Some(camera) = frame.scene.next_free_camera(from).filter(|_| seconds > 0.0) {
            from = camera.slot + 1;
            frame.system.hand_over_view(frame.scene, camera);
        }
        for directors in [false, true] {
            let mut from = 0;
            while let Some(camera) = frame.scene.next_free_camera(from) {
                from = camera.slot + 1;
                if ConstraintSystem::runs_last(frame.scene, camera) == directors {
                    looks.hand_to_free_camera(frame.scene, camera);
                    outcome = outcome.and(run_free_camera(frame, camera, seconds));
                }
            }
        }
        outcome
    }
}

fn run_free_camera(frame: &mut FrameWork<'_>, camera: NodeId, seconds: f64) -> Result {
    let FrameWork { scene, picture, system, solids, boxes } = frame;
    let poses = |scene: &Scene, node| picture.drawn_world(scene, node);
    let around = Surroundings { solids: *solids, poses: Some(&poses), boxes: Some(boxes), ..Surroundings::default() };
    let before = scene.world_pose(camera.slot).position;
    let mut outcome = system.run_free(scene, camera, seconds, around);
    if seconds > 0.0 {
        let travel = (scene.world_pose(camera.slot).position - before).truncate();
        outcome = outcome.and(scene.set_channel(camera, Screen2d::FRAME_TRAVEL, travel.to_array()));
    }
    outcome.and(picture.follow_free(scene, camera))
}
