//! What a few nodes have beyond a plain blend. Only their blocks pay for it.

use super::Override;
use super::continuity::Fade;
use super::curve::Curve;
use crate::math::{Offset, Shift, Transform, rotation};
use glam::DVec3;

/// They are laid over the blend in the order of these fields.
#[derive(Clone, Debug, Default)]
pub(super) struct Layers {
    /// The step's whole turn, where that is too large for the shortest arc.
    pub spin: Option<DVec3>,
    pub curve: Option<Curve>,
    /// What a rig's next step will bring, and is shown already.
    pub lead: Option<Offset>,
    /// The previous and the current shake.
    pub shake: Option<[Offset; 2]>,
    pub fade: Option<Fade>,
    /// Shake at the clock's pace, and how far it takes the place of the steps' shake, in this frame only.
    pub tremor: Option<(Offset, f64)>,
    /// What keeps a camera out of a wall, in this frame only.
    pub rescue: Option<Offset>,
    pub over: Option<Override>,
}

impl Layers {
    pub fn is_empty(&self) -> bool {
        let Self { spin, curve, lead, shake, fade, tremor, rescue, over } = self;
        let has_offsets = lead.is_some() || shake.is_some() || fade.is_some() || rescue.is_some();
        spin.is_none() && curve.is_none() && tremor.is_none() && !has_offsets && over.is_none()
    }

    /// Whether what is laid over the pose moves or scales it by more than `limit`.
    pub fn goes_beyond(&self, limit: f64) -> bool {
        let is_within = |t| {
            let pose = self.lay_over(Transform::IDENTITY, t, 1.0);
            pose.position.abs().max(pose.scale.abs()).cmple(DVec3::splat(limit)).all()
        };
        !(is_within(0.0) && is_within(1.0))
    }

    /// The pose between two captures, before anything is laid over it.
    pub fn blend(&self, from: &Transform, to: &Transform, t: f64) -> Transform {
        let mut pose = from.blend(to, t);
        if let Some(spin) = self.spin.filter(|_| t < 1.0) {
            // The spin gives the turns, and what it misses the current pose by is spread over the step.
            let miss = rotation::between(rotation::exp_or_identity(spin) * from.rotation, to.rotation);
            pose.rotation = rotation::exp(miss * t) * rotation::exp_or_identity(spin * t) * from.rotation;
        }
        pose.position += self.curve.map(|curve| curve.bulge(t)).filter(|bulge| bulge.is_finite()).unwrap_or_default();
        pose
    }

    /// The blend with the layers that lie under the fade.
    pub fn before_fade(&self, blended: Transform, t: f64, shake_scale: f64) -> Transform {
        let led = self.lead.map_or(blended, |lead| lead.apply(&blended));
        self.shake.map_or(led, |[from, to]| (from.blend(&to, t) * shake_scale).apply(&led))
    }

    /// The blend with the layers that the picture keeps continuous: all but the tremor, the rescue and the override.
    pub fn continuous(&self, blended: Transform, t: f64, shake_scale: f64) -> Transform {
        let pose = self.before_fade(blended, t, shake_scale);
        self.fade.map_or(pose, |fade| fade.apply(&pose, t))
    }

    pub fn lay_over(&self, blended: Transform, t: f64, shake_scale: f64) -> Transform {
        let pose = self.continuous(blended, t, shake_scale);
        let pose = self.tremor.map_or(pose, |(tremor, share)| {
            let stepped = self.shake.map_or(Offset::ZERO, |[from, to]| from.blend(&to, t));
            ((tremor - stepped) * (share * shake_scale)).apply(&pose)
        });
        let pose = self.rescue.map_or(pose, |rescue| rescue.apply(&pose));
        self.over.map_or(pose, |over| over.apply(&pose))
    }

    /// Forgets how the node was moving.
    pub fn cut(&mut self) {
        self.spin = None;
        self.lead = None;
        self.fade = None;
        self.curve = self.curve.as_ref().map(Curve::after_cut);
    }

    /// Follows a change of the frame that the node's motion is given in.
    pub fn shift(&mut self, shift: &Shift) {
        self.spin = self.spin.map(|spin| shift.rotation * spin);
        if let Some(curve) = &mut self.curve {
            curve.shift(shift);
        }
        let fade = self.fade.iter_mut().flat_map(Fade::offsets_mut);
        let shakes = self.shake.iter_mut().flatten().chain(self.tremor.iter_mut().map(|(tremor, _)| tremor));
        for offset in shakes.chain(&mut self.lead).chain(&mut self.rescue).chain(fade) {
            offset.position = shift.map_vector(offset.position);
        }
    }

    /// [`Layers::shift`] for a warp, which also turns what the user has given in the parent's axes.
    pub fn warp(&mut self, shift: &Shift) {
        self.shift(shift);
        if let Some(curve) = &mut self.curve {
            curve.turn_axes(shift);
        }
        if let Some(over) = &mut self.over {
            over.warp(shift);
        }
    }
}
