//! The builder of a node.

use super::{Authority, Component, NodeId, NodeLabel, Realm, Scene, Style};
use crate::error::Result;
use crate::math::{IntoRotation, IntoVector, Transform};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// How a node is drawn between two steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Blend {
    /// Interpolates the position and scale linearly, and the rotation by slerp. This is the default.
    #[default]
    Linear,
    /// Draws the node at its current pose, with no interpolation.
    None,
    /// Draws the node on a curve through the two positions, with no more lag than `Linear`. The curve never overshoots
    /// either position.
    Cubic,
}

/// A builder for a node, to pass to [`Scene::spawn`]. `C` lists its components, so spawning an unnamed node allocates
/// nothing.
///
/// ```
/// # use evenstep::*;
/// let mut sim = Simulation::new(Rate::hz(50)?);
/// let kart = sim.spawn(Node::new("kart").at([0.0, 0.0, 5.0]).with(Motion::linear([0.0, 0.0, -10.0])))?;
/// let driver = sim.spawn(Node::new("driver").under(kart).at([0.0, 1.0, 0.0]))?;
/// assert_eq!(sim.parent(driver), Some(kart));
/// assert_eq!(sim.authority(kart), Some(Authority::Kinematic));
/// # Ok::<(), evenstep::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Node<C = ()> {
    pub(super) plan: Plan,
    pub(super) components: C,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Plan {
    pub name: Option<Arc<str>>,
    pub parent: Option<NodeId>,
    pub transform: Transform,
    pub authority: Option<Authority>,
    pub style: Style,
    pub disabled: bool,
    pub launched: bool,
    pub realm: Realm,
}

impl Node {
    /// Creates a node with a name, for reports and [`Scene::find`].
    pub fn new(name: impl Into<Arc<str>>) -> Self {
        Self { plan: Plan { name: Some(name.into()), ..Plan::default() }, components: () }
    }

    /// Creates a node without a name.
    pub fn unnamed() -> Self {
        Self { plan: Plan::default(), components: () }
    }
}

impl<C> Node<C> {
    /// Adds a component. The first component that needs an [`Authority`] decides the node's authority.
    pub fn with<T: Component>(self, component: T) -> Node<(C, T)> {
        Node { plan: self.plan, components: (self.components, component) }
    }

    /// Makes the node a child of `parent`.
    pub fn under(mut self, parent: NodeId) -> Self {
        self.plan.parent = Some(parent);
        self
    }

    /// Sets its whole local transform.
    pub fn transform(mut self, transform: Transform) -> Self {
        self.plan.transform = transform;
        self
    }

    /// Sets its local position.
    pub fn at(self, position: impl IntoVector) -> Self {
        let transform = self.plan.transform.with_position(position);
        self.transform(transform)
    }

    /// Sets its local rotation.
    pub fn rotated(self, rotation: impl IntoRotation) -> Self {
        let transform = self.plan.transform.with_rotation(rotation);
        self.transform(transform)
    }

    /// Sets the x and y of its local position.
    pub fn at_2d(self, [x, y]: [impl Into<f64>; 2]) -> Self {
        let z = self.plan.transform.position.z;
        self.at([x.into(), y.into(), z])
    }

    /// Sets the local rotation in the XY plane to `angle` radians, from +X towards +Y.
    pub fn rotated_2d(self, angle: impl Into<f64>) -> Self {
        self.rotated(Transform::at_2d([0.0; 2], angle).rotation())
    }

    /// Sets its local scale.
    pub fn scaled(self, scale: impl IntoVector) -> Self {
        let transform = self.plan.transform.with_scale(scale);
        self.transform(transform)
    }

    /// Sets its authority, whatever its components need.
    pub fn authority(mut self, authority: Authority) -> Self {
        self.plan.authority = Some(authority);
        self
    }

    /// Sets how it is drawn between steps.
    pub fn blend(mut self, blend: Blend) -> Self {
        self.plan.style = self.plan.style.with_blend(blend);
        self
    }

    /// Leaves the node out of the pose buffer, so that it is drawn at its live local transform, with no interpolation.
    pub fn untracked(mut self) -> Self {
        self.plan.style = self.plan.style.tracked(false);
        self
    }

    /// Spawns it disabled.
    pub fn disabled(mut self) -> Self {
        self.plan.disabled = true;
        self
    }

    /// Draws its first step as motion from where it is spawned, like a shell leaving a muzzle.
    pub fn launched(mut self) -> Self {
        self.plan.launched = true;
        self
    }

    /// Makes the node local to this machine: it is left out of the hash and of rollback, as each player's own camera
    /// must be. Other nodes are called shared, and may not depend on it. It needs room from [`Scene::reserve_local`].
    pub fn local(mut self) -> Self {
        self.plan.realm = Realm::Local;
        self
    }

    /// Makes it a free camera: a [local](Node::local) node whose rigs or director run once a frame, on unscaled
    /// frame time and against what is drawn. It keeps moving while the simulation is paused.
    pub fn on_frame_time(mut self) -> Self {
        self.plan.style = self.plan.style.with_frame_time();
        self.local()
    }
}

/// The components of a [`Node`]. It is implemented for the lists that [`Node::with`] builds, and for nothing else.
pub trait Components: sealed::List {}
impl<C: sealed::List> Components for C {}

mod sealed {
    use super::{Component, NodeId, NodeLabel, Realm, Result, Scene};

    pub trait List {
        fn admit(&self, scene: &mut Scene, realm: Realm, label: &dyn Fn() -> NodeLabel) -> Result;
        fn attach(self, scene: &mut Scene, node: NodeId) -> Result;
    }

    impl List for () {
        fn admit(&self, _: &mut Scene, _: Realm, _: &dyn Fn() -> NodeLabel) -> Result {
            Ok(())
        }

        fn attach(self, _: &mut Scene, _: NodeId) -> Result {
            Ok(())
        }
    }

    impl<C: List, T: Component> List for (C, T) {
        fn admit(&self, scene: &mut Scene, realm: Realm, label: &dyn Fn() -> NodeLabel) -> Result {
            self.0.admit(scene, realm, label)?;
            scene.register::<T>()?;
            scene.admit(&self.1, realm, label)
        }

        fn attach(self, scene: &mut Scene, node: NodeId) -> Result {
            self.0.attach(scene, node)?;
            scene.attach(node, self.1)
        }
    }
}
