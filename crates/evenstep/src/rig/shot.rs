//! Virtual cameras, which a director chooses between.

use super::{Follow, Framing, LookAt, Orbit, Stage, Target, is_rigged};
use crate::error::Result;
use crate::scene::{Component, Jump, NodeId, Scene};
use serde::{Deserialize, Serialize};

/// Makes a node a virtual camera, which a [`Director`](crate::Director) can show. Rigs move it like any other node,
/// and its [`Lens`](crate::Lens) is its own.
///
/// ```
/// # use evenstep::*;
/// let mut sim = Simulation::new(Rate::hz(50)?);
/// let kart = sim.spawn(Node::new("kart"))?;
/// let chase = Node::new("chase").with(Follow::behind(kart, 6.0)).with(LookAt::new(kart));
/// sim.spawn(chase.with(Lens::perspective(1.2)).with(Shot::new(10)))?;
/// sim.spawn(Node::new("camera").with(Director::new(Transition::CUT)))?;
/// # Ok::<(), evenstep::Error>(())
/// ```
#[doc(alias = "virtual camera")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shot {
    priority: i32,
    screen: Option<u32>,
    /// Whether it has been cut since the last constraint pass.
    pub(super) is_cut: bool,
    #[serde(default)]
    last_drive: LastDrive,
    #[serde(default)]
    takes_over: bool,
    /// Whether it has taken over a view since the last constraint pass.
    #[serde(default)]
    pub(super) has_taken_over: bool,
}

/// What drives a shot. When this changes, the shot's last pose says nothing of its next.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Drive {
    is_rigged: bool,
    subject: Option<NodeId>,
}

impl Drive {
    fn of(scene: &Scene, shot: NodeId) -> Self {
        Self { is_rigged: is_rigged(scene, shot), subject: Shot::subject(scene, shot).node() }
    }
}

/// What drove a shot in the last constraint pass, once it has had one. It has no part in whether two shots are equal.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
struct LastDrive(Option<Drive>);

impl PartialEq for LastDrive {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for LastDrive {}

impl Shot {
    /// Creates a shot that any director may show. The highest priority wins, and a tie goes to the lowest
    /// [`NodeId::index`].
    pub fn new(priority: i32) -> Self {
        Self {
            priority,
            screen: None,
            is_cut: false,
            last_drive: LastDrive(None),
            takes_over: false,
            has_taken_over: false,
        }
    }

    /// Replaces the priority.
    #[must_use]
    pub fn with_priority(self, priority: i32) -> Self {
        Self { priority, ..self }
    }

    /// Restricts the shot to the directors with this [screen](crate::Director::screen) number.
    #[must_use]
    pub fn screen(self, screen: u32) -> Self {
        Self { screen: Some(screen), ..self }
    }

    /// Makes the shot start from the director's view each time a director changes to it. The shot's orbit or
    /// first-person rig takes the same direction, and its springs start from there. A shot with no rigs stays at that
    /// pose. A local director does not change a shared shot.
    #[must_use]
    pub fn takes_over(self) -> Self {
        Self { takes_over: true, ..self }
    }

    /// Whether the shot starts from the director's view: see [`Shot::takes_over`].
    pub fn is_taking_over(&self) -> bool {
        self.takes_over
    }

    /// The priority.
    pub fn priority(&self) -> i32 {
        self.priority
    }

    /// The screen number that the shot is restricted to, if any.
    pub fn get_screen(&self) -> Option<u32> {
        self.screen
    }

    /// What a shot's rigs look at, or else follow.
    pub(super) fn subject(scene: &Scene, shot: NodeId) -> Target {
        fn of<T: Stage>(scene: &Scene, shot: NodeId) -> Option<Target> {
            scene.get::<T>(shot)?.target().filter(|target| target.exists(scene))
        }
        let aimed = of::<LookAt>(scene, shot).or_else(|| of::<Framing>(scene, shot));
        aimed.or_else(|| of::<Orbit>(scene, shot)).or_else(|| of::<Follow>(scene, shot)).unwrap_or_default()
    }

    /// Whether the shot's pose of a step ago leads to its pose now, so that a cut to it can be drawn from there.
    pub(super) fn has_past(scene: &Scene, shot: NodeId) -> bool {
        let now = Drive::of(scene, shot);
        let shot = scene.get::<Self>(shot).filter(|shot| !shot.has_taken_over);
        shot.is_some_and(|shot| shot.last_drive.0.map_or(!now.is_rigged, |last| last == now))
    }

    pub(super) fn end_pass(scene: &mut Scene, node: NodeId) -> Result {
        // Seen as its own realm sees it, so that no local node reaches a shared shot's state.
        let drive = Drive::of(&scene.turn_of(scene.realm(node.slot)), node);
        if let Some(shot) = scene.get_mut::<Self>(node) {
            shot.is_cut = false;
            shot.has_taken_over = false;
            shot.last_drive.0 = Some(drive);
        }
        Ok(())
    }
}

impl Component for Shot {
    const NAME: &'static str = "shot";

    fn on_cut(&mut self, jump: &Jump) {
        self.is_cut |= !jump.is_inherited_correction();
    }
}
