//! What steps have captured: all that a frame is drawn from, and nothing of any frame.

use super::changes::Changes;
use super::channels::Channels;
use super::guesses::Guesses;
use super::jumps::Jumps;
use super::kernel::{Batch, Terms};
use super::layout::Layout;
use super::pairs::Pairs;
use crate::error::{Error, Result};
use crate::scene::{Bits, Bookmark, NodeId, Responses, Scene};
use crate::state::clone_in_place;
use crate::time::Alpha;
use fearless_simd::Level;
use glam::DVec3;

pub(crate) struct Captured {
    pub(super) source: Source,
    pub(super) settings: Settings,
    pub(super) pairs: Pairs,
    pub(super) channels: Channels,
    pub(super) jumps: Jumps,
    pub(super) layout: Layout,
    pub(super) terms: Vec<Terms<f32>>,
    pub(super) changes: Changes,
    /// The root of each timeline but the first, and the alpha that it has been given.
    pub(super) timeline_roots: Vec<Option<NodeId>>,
    pub(super) timeline_alphas: Vec<Option<Alpha>>,
    pub(super) guesses: Guesses,
    pub(super) responses: Scratch<Responses>,
}
clone_in_place!(Captured {
    source,
    settings,
    pairs,
    channels,
    jumps,
    layout,
    terms,
    changes,
    timeline_roots,
    timeline_alphas,
    guesses,
    responses,
});

impl std::fmt::Debug for Captured {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Captured").field("settings", &self.settings).finish_non_exhaustive()
    }
}

/// Working space, which a clone does not take.
#[derive(Default)]
pub(super) struct Scratch<T>(pub T);

impl<T: Default> Clone for Scratch<T> {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {}
}

/// Names one pose buffer of one scene, with its clones.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Reader {
    scene: u64,
    number: u64,
}

impl Reader {
    fn of(scene: &Scene) -> Self {
        Self { scene: scene.token(), number: scene.journal().reader() }
    }
}

/// The scene, and how far it has been read.
#[derive(Clone, Copy, Debug)]
pub(super) struct Source {
    pub reader: Reader,
    pub bookmark: Bookmark,
    pub slots: u32,
    /// Whether it is a clone that has captured nothing itself, so that the journal must not go by its reading.
    pub is_copy: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Settings {
    pub level: Level,
    pub origin: DVec3,
    pub interpolate: bool,
    pub alpha: Alpha,
    pub fade_seconds: f64,
}

impl Captured {
    pub(super) fn new(scene: &mut Scene) -> Self {
        scene.restart_journal();
        let settings = Settings {
            level: Level::new(),
            origin: DVec3::ZERO,
            interpolate: true,
            alpha: Alpha::CURRENT,
            fade_seconds: 0.1,
        };
        let mut captured = Self::empty(scene, settings);
        captured.rebuild(scene);
        captured.await_first_capture();
        captured.refresh(scene);
        captured
    }

    pub(super) fn empty(scene: &Scene, settings: Settings) -> Self {
        Self {
            source: Source { reader: Reader::of(scene), bookmark: scene.journal().end(), slots: 0, is_copy: false },
            settings,
            pairs: Pairs::new(),
            channels: Channels::default(),
            jumps: Jumps::default(),
            layout: Layout::default(),
            terms: Vec::new(),
            changes: Changes::default(),
            timeline_roots: Vec::new(),
            timeline_alphas: Vec::new(),
            guesses: Guesses::default(),
            responses: Scratch::default(),
        }
    }

    pub(super) fn take_settings(&mut self, other: &Self) {
        self.settings = other.settings;
        self.pairs.shake_scale = other.pairs.shake_scale;
        self.touch_all();
    }

    /// Refuses a scene whose pose buffer this is not, or is no longer.
    pub(crate) fn check(&self, scene: &Scene) -> Result {
        if self.source.reader == Reader::of(scene) { Ok(()) } else { Err(Error::WrongScene("pose buffer")) }
    }

    /// The alpha that nodes are drawn at when the clock is at `alpha`.
    pub(super) fn effective(&self, alpha: Alpha) -> f64 {
        if self.settings.interpolate { alpha.get() } else { 1.0 }
    }

    /// Starts a frame, after which the plain path gives its poses.
    pub(crate) fn set_alpha(&mut self, alpha: Alpha) {
        self.settings.alpha = alpha;
        for timeline in 0..self.pairs.alphas.len() {
            let own = timeline.checked_sub(1).and_then(|other| self.timeline_alphas[other]);
            self.pairs.set_alpha(timeline as u8, self.effective(own.unwrap_or(alpha)));
        }
    }

    /// The number of the latest cut or warp.
    pub(crate) fn latest_jump(&self) -> u64 {
        self.jumps.latest()
    }

    /// Whether the node has been cut since [`Captured::latest_jump`] gave `seen`.
    pub(crate) fn is_cut_since(&self, node: NodeId, seen: u64) -> bool {
        self.jumps.is_cut_since(node.slot, seen)
    }

    /// Whether the slot or an ancestor moves, or has come to rest since the frame before.
    pub(super) fn is_restless(&self, slot: u32) -> bool {
        /// Without a limit, asking of every node of a deep chain would take quadratic time.
        const MOST_LEVELS: usize = 64;
        self.pairs.chain(slot).enumerate().any(|(level, at)| level == MOST_LEVELS || self.changes.is_restless(at))
    }

    pub(super) fn batch<'a>(&'a self, due: &'a Bits) -> Batch<'a> {
        let Settings { level, origin, .. } = self.settings;
        let due_lanes = self.changes.due_lanes();
        Batch { level, pairs: &self.pairs, layout: &self.layout, terms: &self.terms, origin, due, due_lanes }
    }
}
