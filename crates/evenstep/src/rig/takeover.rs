//! Starting a shot from the view of the director that is about to change to it.

use super::context::Purpose;
use super::stages::{InUse, Stages};
use super::{ConstraintSystem, Director, Rig, Shot, Surroundings, is_rigged};
use crate::scene::{Authority, NodeId, Scene};
use crate::time::Tick;

impl ConstraintSystem {
    /// To be called before the shots of the director on `node` have their turn.
    pub(crate) fn hand_over_view(&self, scene: &mut Scene, node: NodeId) {
        if !self.has(scene, node) || !is_rigged(scene, node) {
            return;
        }
        let scene = &mut *scene.turn_of(scene.realm(node.slot));
        let Some((shot, view)) = scene.get::<Director>(node).and_then(|own| own.next_shot(scene, node)) else { return };
        // A shot that physics or the like moves is not the director's to place.
        let is_free_to_place = matches!(scene.authority(shot), Some(Authority::Manual | Authority::Constraint));
        // One that has just been cut is with a target that has left the view behind.
        let takes_over = scene.get::<Shot>(shot).is_some_and(|shot| shot.is_taking_over() && !shot.is_cut);
        if !takes_over || !is_free_to_place || scene.is_local(shot) != scene.is_local(node) {
            return;
        }

        let (parent, stages) = (scene.parent_world(shot.slot), Stages::of(scene));
        let whose = (shot, parent.as_ref());
        let mut rig = Rig::new(scene, Surroundings::default(), Purpose::Real(*self), whose, Tick::Free(0.0));
        rig.place(view.position);
        rig.turn(view.rotation);
        let before = rig.scene.tree().transform(shot.slot);
        let Ok(landing) = rig.work.applied_to(&before, parent.as_ref()).checked() else { return };
        for entry in stages.entries(InUse::ALL).filter(|entry| entry.is_first) {
            if rig.scene.table_has(entry.table, shot.slot) {
                (entry.take_over)(&mut rig, entry.table);
            }
        }
        scene.place(shot.slot, &landing);
        if let Some(shot) = scene.get_mut::<Shot>(shot) {
            shot.has_taken_over = true;
        }
    }
}
