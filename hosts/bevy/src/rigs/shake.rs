//! Shake, which is drawn and never gets into a `Transform`.

use super::values::Optionally;
use super::{Nodes, Rig};
use crate::Smooth;
use crate::bridge::Bridge;
use crate::convert::wide;
use crate::structure::Pending;
use bevy_ecs::prelude::*;
use bevy_math::prelude::*;
use bevy_reflect::prelude::*;
use bevy_transform::prelude::*;

/// Shakes an entity's drawn pose by noise, times the square of its trauma.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Clone)]
#[require(Smooth)]
#[non_exhaustive]
pub struct Shake {
    /// How far it moves along each axis at full trauma.
    pub amplitude: Vec3,
    /// How far it turns about each, in radians.
    pub rotation_amplitude: Vec3,
    /// In hertz.
    pub frequency: f32,
    /// From 0 to 1. Each step brings it up to date.
    pub trauma: f32,
    /// The trauma that it loses in a second.
    pub decay: f32,
    /// Picks the noise.
    pub seed: u64,
}

impl Shake {
    /// At 12 Hz, with full trauma that does not decay.
    pub fn new(amplitude: Vec3) -> Self {
        Self { amplitude, rotation_amplitude: Vec3::ZERO, frequency: 12.0, trauma: 1.0, decay: 0.0, seed: 0 }
    }

    /// Sets the trauma.
    #[must_use]
    pub fn with_trauma(self, trauma: f32) -> Self {
        Self { trauma, ..self }
    }

    /// Adds to the trauma, which stays from 0 to 1.
    pub fn add_trauma(&mut self, amount: f32) {
        self.trauma = (self.trauma + amount).clamp(0.0, 1.0);
    }

    builders!(rotation_amplitude: Vec3, frequency: f32, decay: f32, seed: u64);
}

impl Rig for Shake {
    type Core = evenstep::Shake;

    fn core(&self, running: Option<(&Self, Self::Core)>, _: Nodes) -> evenstep::Result<Self::Core> {
        Ok(running
            .filter(|(was, _)| was.amplitude == self.amplitude)
            .map_or(Self::Core::new(wide(self.amplitude)), |(_, core)| core)
            .rotation_amplitude(wide(self.rotation_amplitude))
            .frequency(self.frequency.into())
            .with_trauma(self.trauma.into())
            .decay(self.decay.into())
            .seed(self.seed))
    }

    fn after_step(&self, core: &Self::Core, _: &Bridge) -> Option<Self> {
        Some(Self { trauma: core.trauma() as f32, ..*self })
    }
}

/// Shakes an entity's drawn pose by the [`Impulse`]s near it.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Clone)]
#[require(Smooth)]
#[non_exhaustive]
pub struct ImpulseListener {
    /// Scales them.
    pub gain: f32,
}

impl ImpulseListener {
    /// With this gain.
    pub fn new(gain: f32) -> Self {
        Self { gain }
    }
}

impl Rig for ImpulseListener {
    type Core = evenstep::ImpulseListener;

    fn core(&self, _: Option<(&Self, Self::Core)>, _: Nodes) -> evenstep::Result<Self::Core> {
        Ok(Self::Core::new(self.gain.into()))
    }
}

/// A blast that [`ImpulseListener`]s feel. It goes off once each time that it is inserted, from where its entity is
/// then. The entity may be despawned at once.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_evenstep::prelude::*;
/// # fn explode(mut commands: Commands, bomb: Entity) {
/// commands.entity(bomb).insert(Impulse::new(0.4).radius(30.0)).despawn();
/// # }
/// ```
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Clone)]
#[require(Transform)]
#[non_exhaustive]
pub struct Impulse {
    /// How far it moves a listener at its centre, in metres.
    pub strength: f32,
    /// The way that it pushes. By default that is away from its centre.
    pub direction: Option<Vec3>,
    /// How far it is felt.
    pub radius: f32,
    /// The seconds in which it rises.
    pub attack: f32,
    /// The seconds in which it dies away.
    pub decay: f32,
    /// In hertz.
    pub frequency: f32,
}

impl Impulse {
    /// Of this strength, felt within 20 m.
    pub fn new(strength: f32) -> Self {
        Self { strength, direction: None, radius: 20.0, attack: 0.02, decay: 0.4, frequency: 8.0 }
    }

    /// Sets the seconds in which it rises, and those in which it dies away.
    #[must_use]
    pub fn envelope(self, attack: f32, decay: f32) -> Self {
        Self { attack, decay, ..self }
    }

    builders!(direction: Vec3 = Some(direction), radius: f32, frequency: f32);
}

pub fn note_impulse(
    insert: On<Insert, Impulse>,
    impulses: Query<&Impulse>,
    poses: TransformHelper,
    mut pending: ResMut<Pending>,
) {
    let (Ok(impulse), Ok(pose)) = (impulses.get(insert.entity), poses.compute_global_transform(insert.entity)) else {
        return;
    };
    let core = evenstep::Impulse::new(wide(pose.translation()), impulse.strength.into())
        .with(impulse.direction, |core, direction| core.direction(wide(direction)))
        .radius(impulse.radius.into())
        .envelope(impulse.attack.into(), impulse.decay.into())
        .frequency(impulse.frequency.into());
    pending.impulses.push((insert.entity, core));
}
