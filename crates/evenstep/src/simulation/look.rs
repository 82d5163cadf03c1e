//! Look input: what frames add between two steps, which the next step takes as its input.
//!
//! Until then the picture shows it as a lead, which a trial of the camera's stages works out.

use crate::error::{Error, Result, require};
use crate::present::Captured;
use crate::rig::{ConstraintSystem, Director};
use crate::scene::{LookChange, NodeId, Scene, Solids};
use glam::DVec2;
use std::collections::VecDeque;

/// What one step was handed for one shared camera.
#[derive(Clone, Copy, Debug)]
struct Handed {
    step: u64,
    camera: NodeId,
    by: DVec2,
}

#[derive(Debug, Default)]
pub(super) struct Looks {
    /// For each camera with input that no step has had, in order: `after` is all of it, and `before` what the
    /// picture shows.
    pending: Vec<LookChange>,
    /// What recent steps were handed, oldest first, for when they are run again.
    handed: VecDeque<Handed>,
    /// The number of the latest jump that the picture had when it was last brought up to date.
    seen_jump: u64,
    /// Whether the last frame was lent solids, which a step then does not have at its start.
    is_lent_solids: bool,
}

impl Looks {
    const MOST_HANDED: usize = 1 << 16;

    pub fn add(&mut self, scene: &Scene, camera: NodeId, by: DVec2) -> Result {
        scene.slot(camera)?;
        require(by.is_finite(), "look", "finite").map_err(|error| scene.blame(camera, error))?;
        let Some(camera) = Self::taker(scene, camera)? else { return Ok(()) };
        let place = LookChange::find(&self.pending, camera);
        let sum = place.map_or(by, |place| self.pending[place].after + by);
        require(sum.is_finite(), "look", "finite").map_err(|error| scene.blame(camera, error))?;
        match place {
            Ok(place) => self.pending[place].after = sum,
            Err(place) => self.pending.insert(place, LookChange { camera, before: DVec2::ZERO, after: sum }),
        }
        Ok(())
    }

    /// The node that gets look input for `camera`. A director passes it to its shot, and drops it if that takes none.
    fn taker(scene: &Scene, camera: NodeId) -> Result<Option<NodeId>> {
        if ConstraintSystem::takes_look(scene, camera) {
            return Ok(Some(camera));
        }
        let missing = || Error::MissingComponent { node: scene.label(camera), component: "first_person or orbit" };
        let shot = scene.get::<Director>(camera).ok_or_else(missing)?.shot_for_look(scene, camera);
        let shot = shot.filter(|&shot| ConstraintSystem::takes_look(scene, shot));
        if shot.is_some_and(|shot| scene.is_local(shot) != scene.is_local(camera)) {
            return Err(Error::Unavailable("a local director cannot pass look to a shared shot. Give it to the shot."));
        }
        Ok(shot)
    }

    pub fn is_pending(&self) -> bool {
        !self.pending.is_empty()
    }

    /// Shows all the pending input in a frame.
    pub fn show_in_frame(&mut self, scene: &mut Scene, picture: &mut Captured, solids: Option<&dyn Solids>) {
        self.is_lent_solids = solids.is_some();
        self.show(scene, picture, solids);
    }

    /// Brings the picture, which must be up to date with the scene, up to date with the pending input.
    pub fn show(&mut self, scene: &mut Scene, picture: &mut Captured, solids: Option<&dyn Solids>) {
        for look in self.pending.iter_mut().filter(|look| picture.is_cut_since(look.camera, self.seen_jump)) {
            // A cut drops the camera's lead.
            look.before = DVec2::ZERO;
        }
        self.seen_jump = picture.latest_jump();
        if self.pending.iter().any(|look| look.before != look.after) {
            picture.show_look(scene, &self.pending, solids, self.is_lent_solids && solids.is_none());
            for look in &mut self.pending {
                look.before = look.after;
            }
        }
    }

    /// Gives the step of this number its look input: what is pending, or what it had the first time.
    pub fn hand_over(&mut self, scene: &mut Scene, step: u64) {
        if scene.is_rolling_back() {
            for (camera, by) in self.handed_to(step) {
                ConstraintSystem::hand_look(scene, camera, by);
            }
            return;
        }
        // After a restore, these are of a run that has been left.
        self.handed.truncate(self.handed.partition_point(|handed| handed.step < step));
        for LookChange { camera, after: by, .. } in self.pending.drain(..).filter(|look| look.after != DVec2::ZERO) {
            ConstraintSystem::hand_look(scene, camera, by);
            if scene.contains(camera) && !scene.is_local(camera) {
                // All the room is taken at once, so that a settled scene allocates nothing.
                self.handed.reserve_exact(Self::MOST_HANDED - self.handed.len());
                self.handed.drain(..(self.handed.len() + 1).saturating_sub(Self::MOST_HANDED));
                self.handed.push_back(Handed { step, camera, by });
            }
        }
    }

    /// Gives a free camera its input, for a frame.
    pub fn hand_to_free_camera(&mut self, scene: &mut Scene, camera: NodeId) {
        if let Ok(place) = LookChange::find(&self.pending, camera) {
            ConstraintSystem::hand_look(scene, camera, self.pending.remove(place).after);
        }
    }

    /// What a recent step was handed for shared cameras.
    pub fn handed_to(&self, step: u64) -> impl Iterator<Item = (NodeId, DVec2)> {
        let from = self.handed.partition_point(|handed| handed.step < step);
        self.handed.range(from..).take_while(move |handed| handed.step == step).map(|handed| (handed.camera, handed.by))
    }
}
