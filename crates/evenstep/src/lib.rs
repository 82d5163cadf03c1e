//! Smooth motion over a deterministic simulation.

mod error;
mod math;
mod motion;
mod rig;
mod scene;
mod state;
mod step;
mod time;

pub use error::{Error, Result};
pub use math::{Ease, IntoRotation, IntoVector, Shift, Spline, Spring, Transform};
pub use motion::{AnimationSystem, FollowPath, KinematicSystem, Motion, MoveTo, RotateTo, Trajectory};
pub use rig::{
    Attachment, Avoid, Axes, Confiner, ConstraintSystem, DepthRange, Director, FirstPerson, Follow, Framing, Group,
    Impulse, ImpulseListener, Lens, LookAt, Orbit, Phase, Rail, Rig, Shake, Shot, Solid, Stage, Target, Transition,
    Zoom,
};
pub use scene::{
    Authority, Ball, Blend, Channel, Component, Components, Conflict, Jump, Node, NodeId, NodeLabel, Resource, Scene,
    Solids,
};
pub use state::{Difference, State, StateHash, StateWriter};
pub use step::{
    Button, Delta, HostStep, Input, Messages, Priority, Random, Scheduler, Step, Stepped, System, SystemId,
};
pub use time::{Alpha, Clock, ClockGroup, Pacer, Rate};

#[doc(hidden)]
pub use serde as __serde;
