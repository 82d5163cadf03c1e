//! The one rule of continuity: keep what was drawn, compare it with what would now be drawn at the same instant, and
//! fade the difference.
//!
//! Whatever changes the picture other than by a cut does so between [`Captured::shown_locally`] or
//! [`Captured::shown_in_world`], and [`Captured::go_on_from`]. It need not know which layers the node has.

use super::captured::Captured;
use super::pairs::{INSTANTS, Instant};
use crate::math::{Offset, Shift, Transform, lerp, rotation};
use glam::DVec3;

/// A gap smaller than this, in metres or radians, is rounding, and starts no fade.
pub(super) const NOTHING: f64 = 1e-9;
/// A fade ends once it is this small.
pub(super) const FADED: f64 = 1e-6;

/// From a pose to the one that was shown in its place.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Gap {
    offset: Offset,
    scale: DVec3,
}

impl Gap {
    fn between(from: &Transform, to: &Transform) -> Self {
        // A mirrored axis takes its new value at once.
        let is_mirrored = (from.scale * to.scale).cmplt(DVec3::ZERO);
        Self {
            offset: Offset::between(from, to),
            scale: DVec3::select(is_mirrored, DVec3::ZERO, to.scale - from.scale),
        }
    }

    fn times(self, share: f64) -> Self {
        Self { offset: self.offset * share, scale: self.scale * share }
    }

    fn plus(self, other: Self) -> Self {
        Self { offset: self.offset + other.offset, scale: self.scale + other.scale }
    }

    fn size(&self) -> f64 {
        self.offset.size().max(self.scale.length())
    }
}

/// What is left of the differences that the picture has hidden.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Fade {
    /// At the start and at the end of the step that is shown.
    ends: [Gap; 2],
    /// The alpha that was on the screen, and what the straight way between the ends misses by there.
    kink: Option<(f64, Gap)>,
    /// The part of the end's offset that a rig has from its targets' fades. The rest is the node's own.
    pub from_targets: Offset,
}

impl Fade {
    fn at(&self, t: f64) -> Gap {
        let [from, to] = self.ends;
        let straight = Gap { offset: lerp(from.offset, to.offset, t), scale: lerp(from.scale, to.scale, t) };
        let share = |alpha: f64| if t < alpha { t / alpha } else { (1.0 - t) / (1.0 - alpha) };
        self.kink.map_or(straight, |(alpha, miss)| straight.plus(miss.times(share(alpha))))
    }

    pub fn apply(&self, pose: &Transform, t: f64) -> Transform {
        let gap = self.at(t);
        Transform { scale: pose.scale + gap.scale, ..gap.offset.apply(pose) }
    }

    /// The offset at the end of the step that is shown.
    pub fn end(&self) -> Offset {
        self.ends[1].offset
    }

    pub fn offsets_mut(&mut self) -> impl Iterator<Item = &mut Offset> {
        let gaps = self.ends.iter_mut().chain(self.kink.iter_mut().map(|(_, miss)| miss));
        gaps.map(|gap| &mut gap.offset).chain([&mut self.from_targets])
    }

    /// The fade of the next step, with the node's own part shrunk to `kept`, and none yet from its targets.
    pub fn next(&self, kept: f64) -> Self {
        let start = self.ends[1];
        let own = Gap { offset: start.offset - self.from_targets, ..start }.times(kept);
        Self { ends: [start, if own.size() > FADED { own } else { Gap::default() }], ..Self::default() }
    }

    pub fn add_from_targets(&mut self, offset: Offset) {
        self.ends[1].offset = self.ends[1].offset + offset;
        self.from_targets = self.from_targets + offset;
    }

    pub fn is_over(&self) -> bool {
        self.ends == [Gap::default(); 2] && self.kink.is_none() && self.from_targets == Offset::ZERO
    }
}

/// How a node was drawn at each [`Instant`], before a change.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shown {
    poses: [Transform; 3],
    /// Whether the poses are in the world's frame, and not in the parent's.
    in_world: bool,
    timeline: u8,
}

impl Shown {
    /// As a warp of the world would have had it shown.
    pub fn moved_by(self, shift: &Shift) -> Self {
        Self { poses: self.poses.map(|pose| shift.map(&pose)), ..self }
    }
}

impl Captured {
    /// For a change that leaves the node under the same parent.
    pub(super) fn shown_locally(&self, slot: u32) -> Shown {
        let timeline = self.pairs.timeline(slot);
        Shown {
            poses: INSTANTS.map(|instant| self.continuous_pose(slot, timeline, instant)),
            in_world: false,
            timeline,
        }
    }

    /// For a change that gives the node another parent, and puts it on `timeline`.
    pub(super) fn shown_in_world(&self, slot: u32, timeline: u8) -> Shown {
        let pose = |instant| {
            let parent = self.pairs.drawn_world_at(self.pairs.parent(slot), timeline, instant);
            let mut local = self.continuous_pose(slot, timeline, instant);
            local.position += self.added_by_override(slot);
            parent.child(&local).transform()
        };
        Shown { poses: INSTANTS.map(pose), in_world: true, timeline }
    }

    /// Gives the node the fade that makes it be drawn as it was `shown`. Its parent must be drawn as it will be.
    pub(super) fn go_on_from(&mut self, slot: u32, shown: &Shown) {
        let pairs = &self.pairs;
        let [start, now, end] = INSTANTS.map(|instant| {
            let mut wanted = shown.poses[instant as usize];
            if shown.in_world {
                wanted = pairs.drawn_world_at(pairs.parent(slot), shown.timeline, instant).local(&wanted);
                wanted.position -= self.added_by_override(slot);
            }
            let alpha = pairs.alpha_at(slot, shown.timeline, instant);
            let blended = pairs.blended(slot, alpha);
            let unfaded =
                pairs.layers.get(slot).map_or(blended, |layers| layers.before_fade(blended, alpha, pairs.shake_scale));
            Gap::between(&unfaded, &wanted)
        });
        let same_way = |gap: Gap| {
            let turn = rotation::same_way_round(gap.offset.turn, now.offset.turn);
            Gap { offset: Offset { turn, ..gap.offset }, ..gap }
        };
        let old = pairs.layers.get(slot).and_then(|layers| layers.fade);
        let mut fade = Fade { ends: [start, end].map(same_way), kink: None, ..old.unwrap_or_default() };
        let alpha = pairs.alpha(slot);
        let miss = now.plus(fade.at(alpha).times(-1.0));
        fade.kink = (0.0 < alpha && alpha < 1.0 && miss.size() > NOTHING).then_some((alpha, miss));

        // A parent of zero scale has no frame to express a pose in.
        let sizes = [start, now, end].map(|gap| gap.size());
        let is_sound = [start, now, end].iter().all(|gap| gap.offset.is_finite() && gap.scale.is_finite());
        let matters = sizes.iter().any(|&size| size > NOTHING) || fade.from_targets != Offset::ZERO;
        let fade = (is_sound && matters && self.settings.fade_seconds > 0.0).then_some(fade);
        if fade.is_some() || old.is_some() {
            self.change_layers(slot, |layers| layers.fade = fade);
        }
    }

    pub(super) fn set_fade_time(&mut self, seconds: f64) {
        self.settings.fade_seconds = seconds;
        if seconds == 0.0 {
            for (_, layers) in self.pairs.layers.iter_mut() {
                layers.fade = None;
            }
            self.pairs.forget_paths();
            self.channels.end_fades();
        }
    }

    /// A node's local pose with every layer that is kept continuous.
    pub(super) fn continuous_pose(&self, slot: u32, timeline: u8, instant: Instant) -> Transform {
        let (pairs, alpha) = (&self.pairs, self.pairs.alpha_at(slot, timeline, instant));
        let blended = pairs.blended(slot, alpha);
        pairs.layers.get(slot).map_or(blended, |layers| layers.continuous(blended, alpha, pairs.shake_scale))
    }

    fn added_by_override(&self, slot: u32) -> DVec3 {
        self.pairs.layers.get(slot).and_then(|layers| layers.over).map_or(DVec3::ZERO, |over| over.added())
    }
}
