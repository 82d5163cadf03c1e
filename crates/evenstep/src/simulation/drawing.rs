//! Drawing a simulation's frames, and the settings that only change them.

use super::Simulation;
use super::cameras::FrameWork;
use crate::error::{Error, Result};
use crate::present::{Captured, FloatingOrigin, Frame, PoseBuffer};
use crate::rig::BoxIndex;
use crate::scene::{NodeId, Scene, Solids};
use crate::step::Input;
use crate::time::Alpha;

impl<I: Input> Simulation<I> {
    /// Draws a frame at the clock's alpha.
    pub fn draw(&mut self) -> Frame<'_> {
        self.draw_frame(None, None)
    }

    /// Like [`Simulation::draw`], but also keeps cameras out of `solids`, such as a physics world outside the scene.
    pub fn draw_among(&mut self, solids: &dyn Solids) -> Frame<'_> {
        self.draw_frame(None, Some(solids))
    }

    /// Draws a frame at `alpha`, for a host that keeps a clock of its own.
    pub fn draw_at(&mut self, alpha: impl Into<Alpha>) -> Frame<'_> {
        self.draw_frame(Some(alpha.into()), None)
    }

    /// [`Simulation::draw_at`], with the solids of [`Simulation::draw_among`].
    pub fn draw_at_among(&mut self, alpha: impl Into<Alpha>, solids: &dyn Solids) -> Frame<'_> {
        self.draw_frame(Some(alpha.into()), Some(solids))
    }

    /// Returns the last drawn frame by a shared borrow, so that the scene can be read at the same time. Call this
    /// before the next step.
    pub fn frame(&self) -> Frame<'_> {
        self.poses.frame(&self.report)
    }

    fn draw_frame(&mut self, alpha: Option<Alpha>, solids: Option<&dyn Solids>) -> Frame<'_> {
        self.end_open_step();
        self.finish_rollback();
        self.report();
        self.sync_picture();
        let picture = self.poses.captured_mut();
        picture.set_alpha(alpha.unwrap_or(self.clock.alpha()));
        self.looks.show_in_frame(&mut self.scene, picture, solids);
        let boxes = BoxIndex::lend(&mut self.scene);
        let work = &mut FrameWork { scene: &mut self.scene, picture, system: self.constraints, solids, boxes: &boxes };
        self.cameras.keep_out_of_walls(work);
        self.cameras.keep_shaking(work, &self.clock, alpha.is_none().then_some(&self.scheduler.progress().tempo));
        if let Err(error) = self.cameras.run_free_cameras(work, &mut self.looks) {
            self.report.errors.push(error);
        }
        boxes.give_back(&mut self.scene);
        picture.spread_changes(&self.scene);
        if let Some((camera, origin)) = &mut self.origin
            && let Some(pose) = self.poses.frame(&self.report).pose(*camera)
        {
            _ = self.poses.set_origin(origin.follow(pose.position()));
        }
        self.poses.paint();
        self.report.conflicts.extend(self.scene.take_conflicts());
        self.reported = true;
        self.frame()
    }

    /// Brings the picture up to date with the scene, unless it is waiting for a rollback to end. If the scene has
    /// been replaced or given another pose buffer, this one takes it over and keeps its settings.
    pub(super) fn sync_picture(&mut self) {
        self.sync_picture_by(|picture, scene| picture.sync(scene));
    }

    pub(super) fn sync_picture_by(&mut self, sync: fn(&mut Captured, &mut Scene) -> Result) {
        if self.poses.captured().check(&self.scene).is_err() {
            self.finish_rollback();
            self.poses.reattach(&mut self.scene);
        } else if !self.rollback.is_under_way() {
            _ = sync(self.poses.captured_mut(), &mut self.scene);
            self.scene.trim_journal();
        }
    }

    /// The pose buffer.
    pub fn poses(&self) -> &PoseBuffer {
        &self.poses
    }

    /// The pose buffer, brought up to date with the scene, for its draw-only settings.
    pub fn poses_mut(&mut self) -> &mut PoseBuffer {
        self.sync_picture_by(Captured::sync_unread);
        &mut self.poses
    }

    /// Turns interpolation on or off: see [`PoseBuffer::set_interpolation`].
    pub fn set_interpolation(&mut self, interpolate: bool) {
        self.poses.set_interpolation(interpolate);
    }

    /// Sets whether the pose buffer tracks a node. An untracked node is drawn at its live local transform. See
    /// [`PoseBuffer::track`] and [`PoseBuffer::untrack`].
    pub fn set_tracked(&mut self, node: NodeId, tracked: bool) -> Result {
        self.scene.set_tracked(node, tracked)?;
        self.sync_picture_by(Captured::sync_unread);
        Ok(())
    }

    /// Keeps the origin of the matrices near a camera, so that they stay precise however far it goes.
    /// With `None` the origin stays where it is.
    pub fn keep_origin_near(&mut self, camera: Option<NodeId>) -> Result {
        if let Some(stale) = camera.filter(|&camera| !self.contains(camera)) {
            return Err(Error::StaleNode(stale));
        }
        self.origin = camera.map(|camera| (camera, FloatingOrigin::default()));
        Ok(())
    }
}
