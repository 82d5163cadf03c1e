//! Shaking a node by noise.

use super::{Phase, Rig, Stage};
use crate::error::{Result, finite_vector, not_negative, require};
use crate::math::{IntoVector, clamp, noise3, vector};
use crate::scene::Jump;
use crate::time::Stopwatch;
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

/// Shakes a node by `amplitude · trauma² · noise(seed, time·frequency)`. The offset is kept beside the node's clean
/// transform, so it feeds no spring and leaves no drift.
///
/// ```
/// # use evenstep::*;
/// let mut sim = Simulation::new(Rate::hz(50)?);
/// let camera = sim.spawn(Node::new("camera").with(Shake::new([0.1; 3]).with_trauma(0.0).decay(1.5)))?;
/// sim.update(camera, |shake: Shake| shake.add_trauma(0.5))?; // on a hit
/// sim.step();
///
/// // The shake is drawn, but does not change the transform.
/// assert_eq!(sim.transform(camera), Some(Transform::IDENTITY));
/// # Ok::<(), evenstep::Error>(())
/// ```
#[doc(alias("screen shake", "camera shake"))]
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Shake {
    amplitude: DVec3,
    rotation_amplitude: DVec3,
    frequency: f64,
    trauma: f64,
    decay: f64,
    seed: u64,
    time: Stopwatch,
    /// What warps have made of the world's axes.
    #[serde(default)]
    warped: Option<DQuat>,
}

impl Shake {
    /// Creates a shake of up to `amplitude` metres along each of the world's axes. By default it runs at 12 Hz, with
    /// full trauma that does not decay.
    pub fn new(amplitude: impl IntoVector) -> Self {
        let (amplitude, time) = (vector(amplitude), Stopwatch::default());
        Self {
            amplitude,
            rotation_amplitude: DVec3::ZERO,
            frequency: 12.0,
            trauma: 1.0,
            decay: 0.0,
            seed: 0,
            time,
            warped: None,
        }
    }

    /// Also turns the node, by up to this many radians about each of its own axes.
    #[must_use]
    pub fn rotation_amplitude(self, amplitude: impl IntoVector) -> Self {
        Self { rotation_amplitude: vector(amplitude), ..self }
    }

    /// Sets the frequency of the noise, in hertz. The default is 12.
    #[must_use]
    pub fn frequency(self, frequency: f64) -> Self {
        Self { frequency, ..self }
    }

    /// Sets how much trauma is lost each second. The default is 0.
    #[must_use]
    pub fn decay(self, decay: f64) -> Self {
        Self { decay, ..self }
    }

    /// Sets the seed of the noise. The default is 0.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets the trauma, from 0 to 1. The shake's strength is the square of the trauma.
    #[must_use]
    pub fn with_trauma(self, trauma: f64) -> Self {
        Self { trauma, ..self }
    }

    /// Adds to the trauma, which stays from 0 to 1.
    #[must_use]
    pub fn add_trauma(self, amount: f64) -> Self {
        self.with_trauma(if amount.is_finite() { clamp(self.trauma + amount, 0.0, 1.0) } else { amount })
    }

    /// The current trauma, from 0 (still) to 1 (full strength).
    pub fn trauma(&self) -> f64 {
        self.trauma
    }

    /// The largest offset along each axis at full trauma, in metres.
    pub fn amplitude(&self) -> [f64; 3] {
        self.amplitude.to_array()
    }

    /// The largest turn about each axis at full trauma, in radians.
    pub fn get_rotation_amplitude(&self) -> [f64; 3] {
        self.rotation_amplitude.to_array()
    }

    /// The frequency of the noise, in hertz.
    pub fn get_frequency(&self) -> f64 {
        self.frequency
    }

    /// How much trauma falls in a second.
    pub fn get_decay(&self) -> f64 {
        self.decay
    }
}

impl Stage for Shake {
    const NAME: &'static str = "shake";
    const PHASES: &'static [Phase] = &[Phase::Shake];
    const ORDER: u8 = 10;

    fn apply(&mut self, rig: &mut Rig<'_>) {
        self.time.tick(rig.tick);
        self.trauma = (self.trauma - self.decay * rig.dt()).max(0.0);
        if self.trauma > 0.0 {
            let noise =
                |stream| self.trauma * self.trauma * noise3(self.seed, stream, self.time.seconds() * self.frequency);
            let offset = self.amplitude * noise(0);
            rig.add_shake(
                self.warped.map_or(offset, |axes| axes * offset).to_array(),
                (self.rotation_amplitude * noise(1)).to_array(),
            );
        }
    }

    fn warp(&mut self, jump: &Jump) {
        self.warped = Some(jump.world.map_rotation(self.warped.unwrap_or_default()));
    }

    fn validate(&self) -> Result {
        finite_vector(self.amplitude, "amplitude").and(finite_vector(self.rotation_amplitude, "rotation_amplitude"))?;
        not_negative(self.frequency, "frequency").and(not_negative(self.decay, "decay"))?;
        require((0.0..=1.0).contains(&self.trauma), "trauma", "from 0 to 1")
    }
}
