//! Taking a lens to a size on a spring.

use super::{Phase, Rig, Stage};
use crate::error::{Result, positive};
use crate::math::Spring;
use glam::DVec3;
use serde::{Deserialize, Serialize};

/// Zooms a node's [`Lens`](crate::Lens) on a spring. The size that it changes is the field of view in radians, or the
/// height of an orthographic lens.
///
/// ```
/// # use evenstep::*;
/// let mut sim = Simulation::new(Rate::hz(50)?);
/// // Narrow the field of view from 1 radian to 0.5, on a spring of 2 Hz.
/// let camera = sim.spawn(Node::new("camera").with(Lens::perspective(1.0)).with(Zoom::new(0.5, 2.0)))?;
/// sim.step();
/// let fov = sim.try_get::<Lens>(camera)?.fov();
/// assert!(0.5 < fov && fov < 1.0);
/// # Ok::<(), evenstep::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Zoom {
    size: f64,
    /// It acts on the logarithm of the size, so that each doubling takes as long and the size stays above zero.
    spring: Spring,
}

impl Zoom {
    /// Creates a zoom towards `size`. A plain number for `spring` is a frequency in hertz.
    pub fn new(size: f64, spring: impl Into<Spring>) -> Self {
        Self { size, spring: spring.into() }
    }

    /// Sets another size to go to.
    #[must_use]
    pub fn with_size(self, size: f64) -> Self {
        Self { size, ..self }
    }

    /// The size that the lens is zooming towards.
    pub fn size(&self) -> f64 {
        self.size
    }

    /// The spring of the zoom.
    pub fn get_spring(&self) -> Spring {
        self.spring
    }
}

impl Stage for Zoom {
    const NAME: &'static str = "zoom";
    const PHASES: &'static [Phase] = &[Phase::Place];
    const ORDER: u8 = 15;

    fn apply(&mut self, rig: &mut Rig<'_>) {
        let lens = rig.lens();
        let [from, goal] = [lens.size(), self.size].map(|size| DVec3::splat(libm::log(size)));
        let size = libm::exp(self.spring.settle_on(from, goal, rig.dt()).x);
        rig.set_lens(lens.with_size(size));
    }

    fn validate(&self) -> Result {
        positive(self.size, "size").and(self.spring.validate())
    }
}
