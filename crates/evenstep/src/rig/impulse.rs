//! Jolts from a point in the world, and the rigs that feel them.

use super::{Phase, Rig, Stage};
use crate::error::{Result, finite_vector, not_negative, positive};
use crate::math::{Ease, IntoVector, vector};
use crate::scene::{Jump, Scene};
use crate::time::Stopwatch;
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

/// A jolt from a point in the world, which shakes every [`ImpulseListener`] in reach.
///
/// ```
/// # use evenstep::*;
/// let mut sim = Simulation::new(Rate::hz(50)?);
/// sim.spawn(Node::new("camera").with(ImpulseListener::new(1.0)))?;
///
/// // An explosion 5 m away, which pushes by up to 0.4 m and is felt within 30 m.
/// Impulse::new([5.0, 0.0, 0.0], 0.4).radius(30.0).emit(&mut sim)?;
/// # Ok::<(), evenstep::Error>(())
/// ```
#[doc(alias = "screen shake")]
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[must_use]
pub struct Impulse {
    position: DVec3,
    strength: f64,
    direction: Option<DVec3>,
    radius: f64,
    attack: f64,
    decay: f64,
    frequency: f64,
    age: Stopwatch,
}

impl Impulse {
    /// Creates an impulse at `position` that pushes listeners away from there by up to `strength` metres. By default it
    /// reaches 20 m, rises in 0.02 s, dies away in 0.4 s and swings at 8 Hz.
    pub fn new(position: impl IntoVector, strength: f64) -> Self {
        let (position, age) = (vector(position), Stopwatch::default());
        Self { position, strength, direction: None, radius: 20.0, attack: 0.02, decay: 0.4, frequency: 8.0, age }
    }

    /// Pushes every listener in this world direction, instead of away from the impulse.
    pub fn direction(self, direction: impl IntoVector) -> Self {
        Self { direction: Some(vector(direction)), ..self }
    }

    /// Sets the distance at which the impulse has faded to nothing, in metres. The default is 20.
    pub fn radius(self, radius: f64) -> Self {
        Self { radius, ..self }
    }

    /// Sets how long the impulse takes to rise and then to die away, in seconds. The defaults are 0.02 and 0.4.
    pub fn envelope(self, attack: f64, decay: f64) -> Self {
        Self { attack, decay, ..self }
    }

    /// Sets how fast the impulse swings back and forth, in hertz. The default is 8, and 0 gives a single push.
    pub fn frequency(self, frequency: f64) -> Self {
        Self { frequency, ..self }
    }

    /// Sends the impulse to every [`ImpulseListener`] that is in the scene now.
    pub fn emit(self, scene: &mut Scene) -> Result {
        self.validate()?;
        scene.for_each::<ImpulseListener>(|scene, node| {
            if let Some(listener) = scene.get_mut::<ImpulseListener>(node) {
                listener.hear(self);
            }
            Ok(())
        })
    }

    /// Checks the settings, and returns the error that [`Impulse::emit`] would return.
    pub fn validate(&self) -> Result {
        finite_vector(self.position, "position").and(not_negative(self.strength, "strength"))?;
        let pointed = self.direction.is_none_or(|direction| direction.try_normalize().is_some());
        crate::error::require(pointed, "direction", crate::math::rotation::EXPECTED)?;
        positive(self.radius, "radius").and(not_negative(self.frequency, "frequency"))?;
        not_negative(self.attack, "attack").and(positive(self.decay, "decay"))
    }

    fn push(&self, listener: DVec3, up: DVec3) -> DVec3 {
        let (age, away) = (self.age.seconds(), listener - self.position);
        let envelope = if age < self.attack { age / self.attack } else { 1.0 - (age - self.attack) / self.decay };
        let level = Ease::Smooth.at(envelope) * Ease::Smooth.at(1.0 - away.length() / self.radius);
        let swing = libm::cos(std::f64::consts::TAU * self.frequency * (age - self.attack));
        // Within rounding of the source there is no way that is away from it.
        let away = if away.length() > 1e-9 { away } else { up };
        self.direction.unwrap_or(away).normalize_or(up) * (self.strength * level * swing)
    }
}

/// Lets [`Impulse`]s shake a node. Like a [`Shake`](crate::Shake), they are kept beside its clean transform.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ImpulseListener {
    gain: f64,
    heard: Vec<Impulse>,
    /// What warps have made of the world's axes.
    #[serde(default)]
    warped: Option<DQuat>,
}

impl ImpulseListener {
    /// A frozen listener's impulses do not age, so their number needs a limit.
    const MOST: usize = 64;

    /// Creates a listener that multiplies the strength of impulses by `gain`. Only the latest 64 impulses act on it.
    pub fn new(gain: f64) -> Self {
        Self { gain, heard: Vec::new(), warped: None }
    }

    /// The factor that impulses are multiplied by.
    pub fn gain(&self) -> f64 {
        self.gain
    }

    fn hear(&mut self, impulse: Impulse) {
        self.heard.drain(..(self.heard.len() + 1).saturating_sub(Self::MOST));
        self.heard.push(impulse);
    }
}

impl Stage for ImpulseListener {
    const NAME: &'static str = "impulse_listener";
    const PHASES: &'static [Phase] = &[Phase::Shake];
    const ORDER: u8 = 20;

    fn apply(&mut self, rig: &mut Rig<'_>) {
        self.heard.iter_mut().for_each(|impulse| impulse.age.tick(rig.tick));
        self.heard.retain(|impulse| impulse.age.seconds() < impulse.attack + impulse.decay);
        let up = self.warped.unwrap_or_default() * DVec3::Y;
        let push: DVec3 = self.heard.iter().map(|impulse| impulse.push(rig.at(), up)).sum();
        rig.add_shake((push * self.gain).to_array(), [0.0; 3]);
    }

    fn validate(&self) -> Result {
        not_negative(self.gain, "gain")
    }

    fn warp(&mut self, jump: &Jump) {
        self.warped = Some(jump.world.map_rotation(self.warped.unwrap_or_default()));
        for impulse in &mut self.heard {
            impulse.position = jump.world.map_point(impulse.position);
            impulse.direction = impulse.direction.map(|direction| jump.world.map_vector(direction));
        }
    }
}
