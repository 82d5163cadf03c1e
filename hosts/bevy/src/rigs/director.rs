//! Choosing among shots, and blending from one to the next.

use super::values::Optionally;
use super::{Ease, Nodes, Rig};
use crate::Smooth;
use crate::bridge::Bridge;
use bevy_ecs::entity::MapEntities;
use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;

/// How a [`Director`] goes from one shot to the next.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Clone)]
#[non_exhaustive]
pub struct Transition {
    /// How long it takes. With 0 it is a cut.
    pub seconds: f32,
    /// How it speeds up and slows down.
    pub ease: Ease,
    /// Whether the camera swings round what the shots look at, and does not go straight.
    pub goes_around_target: bool,
}

impl Transition {
    /// No blend.
    pub const CUT: Self = Self::over(0.0);

    /// A straight blend at one speed.
    pub const fn over(seconds: f32) -> Self {
        Self { seconds, ease: Ease::Linear, goes_around_target: false }
    }

    /// Has the camera swing round what the shots look at.
    #[must_use]
    pub fn around_target(self) -> Self {
        Self { goes_around_target: true, ..self }
    }

    builders!(ease: Ease);

    fn core(self) -> evenstep::Transition {
        let core = evenstep::Transition::over(self.seconds.into()).ease(self.ease.core());
        core.when(self.goes_around_target, evenstep::Transition::around_target)
    }
}

/// The transition between two shots, where `None` is any shot.
#[derive(Reflect, MapEntities, Clone, Copy, Debug, PartialEq)]
#[reflect(Clone)]
pub struct Pairing {
    /// The shot that is left.
    #[entities]
    pub from: Option<Entity>,
    /// The shot that comes.
    #[entities]
    pub to: Option<Entity>,
    /// How.
    pub transition: Transition,
}

/// On a camera, shows the [`Shot`] of highest priority, and blends position, rotation and lens when that changes.
/// To change its usual transition or to remove a pairing starts it afresh, with a cut.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_evenstep::prelude::*;
/// # fn spawn(mut commands: Commands, kart: Entity) {
/// commands.spawn((Shot::new(10), Follow::behind(kart, 6.0), LookAt::new(kart)));
/// commands.spawn((Shot::new(0), Transform::from_xyz(9.0, 2.0, 0.0), LookAt::new(kart), Lens::perspective(0.4)));
/// commands.spawn(Director::new(Transition::over(1.0))); // with Camera3d
/// # }
/// ```
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Clone)]
#[require(Smooth)]
#[non_exhaustive]
pub struct Director {
    /// The usual one.
    pub transition: Transition,
    /// Those between particular shots.
    #[entities]
    pub pairings: Vec<Pairing>,
    /// Which screen of a split screen it is for.
    pub screen: u32,
    #[entities]
    live: Option<Entity>,
}

impl Director {
    /// With this usual transition.
    pub fn new(transition: Transition) -> Self {
        Self { transition, pairings: Vec::new(), screen: 0, live: None }
    }

    /// Adds the transition between two shots, where `None` is any shot.
    #[must_use]
    pub fn between(mut self, from: Option<Entity>, to: Option<Entity>, transition: Transition) -> Self {
        self.pairings.push(Pairing { from, to, transition });
        self
    }

    builders!(screen: u32);

    /// The shot that it shows or is blending to.
    pub fn live(&self) -> Option<Entity> {
        self.live
    }
}

impl Rig for Director {
    type Core = evenstep::Director;

    fn core(&self, running: Option<(&Self, Self::Core)>, nodes: Nodes) -> evenstep::Result<Self::Core> {
        let running =
            running.filter(|(was, _)| was.transition == self.transition && self.pairings.starts_with(&was.pairings));
        let mut core = running.map_or_else(|| Self::Core::new(self.transition.core()), |(_, core)| core);
        for Pairing { from, to, transition } in &self.pairings {
            // A pairing whose shot has gone must not become one for any shot.
            if let [from @ (None | Some(Some(_))), to @ (None | Some(Some(_)))] =
                [from, to].map(|shot| shot.map(&mut *nodes))
            {
                core = core.between(from.flatten(), to.flatten(), transition.core());
            }
        }
        Ok(core.screen(self.screen))
    }

    fn after_step(&self, core: &Self::Core, bridge: &Bridge) -> Option<Self> {
        let live = core.live().filter(|&shot| bridge.sim.contains(shot)).map(|shot| bridge.entity(shot));
        (live != self.live).then(|| Self { live, ..self.clone() })
    }
}

/// Makes an entity a view that a [`Director`] can show. It needs no camera of its own.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Clone)]
#[require(Smooth)]
#[non_exhaustive]
pub struct Shot {
    /// The highest is shown.
    pub priority: i32,
    /// The screen of a split screen that it is for, or any.
    pub screen: Option<u32>,
    /// Whether its rigs start from the director's view when it goes live.
    pub is_taking_over: bool,
}

impl Shot {
    /// With this priority, for any screen.
    pub fn new(priority: i32) -> Self {
        Self { priority, screen: None, is_taking_over: false }
    }

    /// Has its rigs start from the director's view when it goes live.
    #[must_use]
    pub fn takes_over(self) -> Self {
        Self { is_taking_over: true, ..self }
    }

    builders!(screen: u32 = Some(screen));
}

impl Rig for Shot {
    type Core = evenstep::Shot;

    fn core(&self, running: Option<(&Self, Self::Core)>, _: Nodes) -> evenstep::Result<Self::Core> {
        Ok(running
            .filter(|(was, _)| (was.screen, was.is_taking_over) == (self.screen, self.is_taking_over))
            .map_or(Self::Core::new(self.priority), |(_, core)| core.with_priority(self.priority))
            .with(self.screen, Self::Core::screen)
            .when(self.is_taking_over, Self::Core::takes_over))
    }
}
