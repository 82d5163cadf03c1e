//! Motion that is smooth at any frame rate, over a simulation that is bit-for-bit the same at any frame rate: a fixed
//! timestep, transform interpolation, camera rigs and determinism, for any engine.
//!
//! ```
//! use evenstep::{Follow, LookAt, Motion, Node, Rate, Simulation};
//!
//! let mut sim = Simulation::new(Rate::hz(50)?);
//! let kart = sim.spawn(Node::new("kart").with(Motion::linear([0.0, 0.0, -10.0])))?;
//! let camera = sim.spawn(Node::new("camera").with(Follow::behind(kart, 6.0).spring(2.0)).with(LookAt::new(kart)))?;
//!
//! // In your frame loop:
//! let frame = sim.advance(std::time::Duration::from_secs_f64(1.0 / 240.0));
//! let (view, matrices) = (frame.view(camera), frame.matrices());
//! # Ok::<(), evenstep::Error>(())
//! ```
//!
//! Start at [`Simulation`], which dereferences to its [`Scene`], and at the [`Frame`] that it draws. Each layer under
//! it also works alone: [`Clock`], [`Spring`], [`Scheduler`], [`ConstraintSystem`], [`PoseBuffer`] and
//! [`SnapshotSystem`]. [`Verify`] and [`JudderMeter`] check the result.
//!
//! This page is the guide. The rest of the manual is in the repository's `docs` folder.
//!
// A link's first definition counts, so here the guide's links lead to types, and not to other pages of the manual.
//! [server poses]: Remote
//! [rigs]: Stage
//! [physics]: Authority::Physics
//! [ray]: Frame::ray
//! [2d]: View2d
//! [pacing]: Pacer
//!
#![doc = include_str!("../guide.md")]

mod authority;
mod comparison;
mod error;
mod id;
mod math;
mod motion;
mod past;
mod present;
mod proof;
mod record;
mod rig;
mod scene;
mod simulation;
mod state;
mod step;
mod time;

pub use authority::{Authority, Conflict};
pub use comparison::{Comparison, Difference, Mismatch, StateHash};
pub use error::{Error, ErrorKind, Result};
pub use id::{NodeId, NodeLabel};
pub use math::{Ease, IntoRotation, IntoVector, Precision, Shift, Spline, Spring, Transform};
pub use motion::{
    AnimationSystem, FollowPath, KinematicSystem, Motion, MoveTo, NetworkSystem, Remote, RotateTo, Sender, Trajectory,
};
pub use past::{Clip, History, Playback};
pub use present::{
    FloatingOrigin, Frame, Matrix, Override, PoseBuffer, Ray, RenderPose, Screen2d, SimdLevel, SnapshotSystem, View2d,
};
pub use proof::{Game, Judder, JudderMeter, Verdict, Verify};
pub use record::{Recorder, Recording};
pub use rig::{
    Attachment, Avoid, Axes, ClipSpace, Confiner, ConstraintSystem, DepthRange, Director, FirstPerson, Follow, Framing,
    Group, Impulse, ImpulseListener, Lens, LookAt, Orbit, Phase, Rail, Rig, Shake, Shot, Solid, Stage, Target,
    Transition, Zoom,
};
pub use scene::{
    Ball, Blend, Channel, Component, Components, Jump, LeftOut, LoadOptions, Node, NodeList, Resource, Scene, Solids,
    UntrustedSave,
};
pub use simulation::{Prediction, Simulation, Snapshot};
pub use state::{State, StateWriter};
pub use step::{
    Button, Delta, HostStep, Input, Messages, Priority, Random, Scheduler, Step, Stepped, System, SystemId,
};
pub use time::{Alpha, Clock, ClockGroup, Pacer, Rate};

#[doc(hidden)]
pub use serde as __serde;

/// The examples in the manual.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../../README.md")]
    struct Readme;
    #[doc = include_str!("../../../docs/cameras.md")]
    struct Cameras;
    #[doc = include_str!("../../../docs/sameness.md")]
    struct Sameness;
    #[doc = include_str!("../../../docs/network.md")]
    struct Network;
}
