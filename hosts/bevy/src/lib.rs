//! Smooth motion at any frame rate over Bevy's fixed timestep, by transform interpolation, with camera rigs that run in
//! the step.
//!
//! [`Transform`](bevy_transform::components::Transform) is always the truth. `GlobalTransform` is the truth in every
//! fixed step, and the drawn pose for the renderer. [`Drawn`] gives that pose in `Update`.
//!
//! ```
//! use bevy::prelude::*;
//! use bevy_evenstep::prelude::*;
//!
//! let mut app = App::new();
//! app.add_plugins((MinimalPlugins, TransformPlugin, EvenstepPlugin::default()));
//! let kart = app.world_mut().spawn((Smooth, Transform::default())).id();
//! app.world_mut().spawn((Follow::behind(kart, 6.0).spring(2.0), LookAt::new(kart)));
//! app.update();
//! ```
//!
//! The manual's page on Bevy has the rest: `docs/bevy.md` in the repository.

mod bridge;
mod commands;
mod convert;
mod cuts;
mod diagnostics;
mod drawing;
mod pacing;
#[cfg(feature = "camera")]
mod projection;
mod propagation;
mod reading;
mod rigs;
mod smooth;
mod stepping;
mod structure;
mod takeover;
mod verify;
mod walls;
mod warnings;

pub use commands::EvenstepCommands;
pub use cuts::Cut;
pub use diagnostics::{JudderDiagnosticsPlugin, MeasureJudder};
pub use drawing::Drawn;
pub use rigs::{
    Avoid, Axes, Bounds, Confiner, Director, Ease, FirstPerson, Follow, Framing, Group, Impulse, ImpulseListener, Lens,
    LookAt, Member, Orbit, Pairing, Rail, Shake, Shot, Solid, Spring, Target, Transition, Zoom,
};
pub use smooth::{Blend, FastSpin, PixelSnap, Smooth, Smoothing};
pub use verify::{Difference, Verify, VerifyError};

/// What most games need. It leaves out the names that the preludes of Bevy and its physics engines also have.
pub mod prelude {
    pub use crate::{
        Avoid, Axes, Blend, Confiner, Cut, Director, Drawn, EvenstepCommands, EvenstepPlugin, FastSpin, FirstPerson,
        Follow, Framing, Impulse, ImpulseListener, Lens, LookAt, Orbit, PixelSnap, Rail, Shake, Shot, Smooth,
        Smoothing, Solid, Target, Transition, Zoom,
    };
}

use bevy_app::FixedMainScheduleOrder;
use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleConfigs;
use bevy_ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy_ecs::system::ScheduleSystem;
use bevy_transform::TransformSystems;

/// Draws every [`Smooth`] entity between its last two fixed steps, and runs the rigs. Bevy keeps its clock.
///
/// It does Bevy's transform propagation in `PostUpdate` in place of Bevy, for all entities.
#[derive(Clone, Copy, Debug, Default)]
pub struct EvenstepPlugin {
    paces: bool,
}

impl EvenstepPlugin {
    /// Also takes the noise out of frame times, by snapping `Time<Virtual>` to whole periods of the display. It helps
    /// with vsync on, and can hurt with an uncapped frame rate. `Time<Real>` stays as it was measured.
    #[must_use]
    pub fn with_pacing(self) -> Self {
        Self { paces: true }
    }
}

/// Schedules of their own, so that all of a game's fixed systems are within the step without being ordered.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
enum Around {
    BeforeStep,
    AfterStep,
}

/// Takes in what has been done to entities since the last time.
fn catch_up() -> ScheduleConfigs<ScheduleSystem> {
    (structure::take_in_changes, reading::read_transforms).chain()
}

impl Plugin for EvenstepPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<bridge::Bridge>().init_resource::<Smoothing>().add_message::<Cut>();
        app.add_plugins((smooth::plugin, structure::plugin, rigs::plugin));
        if self.paces {
            app.add_plugins(pacing::plugin);
        }

        let mut order = app.world_mut().resource_mut::<FixedMainScheduleOrder>();
        order.insert_before(FixedFirst, Around::BeforeStep);
        order.insert_after(FixedLast, Around::AfterStep);
        for label in [Around::BeforeStep, Around::AfterStep] {
            app.edit_schedule(label, |schedule| _ = schedule.set_executor(SingleThreadedExecutor::default()));
        }
        let truth = (propagation::write_truth, propagation::propagate_plain).chain();
        app.add_systems(Around::BeforeStep, (catch_up(), truth, stepping::begin_step).chain());
        let end = (stepping::end_step, rigs::read_back).chain();
        app.add_systems(Around::AfterStep, (catch_up(), rigs::apply_changes, end).chain());

        // The first draw is for `Drawn`. The second does nothing unless `Update` has changed something.
        let after_steps = RunFixedMainLoopSystems::AfterFixedMainLoop;
        app.add_systems(RunFixedMainLoop, (catch_up(), drawing::draw).chain().in_set(after_steps));
        let show = (propagation::write_drawn, propagation::propagate_plain, cuts::report).chain();
        app.add_systems(PostUpdate, (catch_up(), drawing::draw, show).chain().in_set(TransformSystems::Propagate));
        app.add_systems(Last, warnings::warn_of_other_interpolation);

        #[cfg(feature = "camera")]
        app.add_systems(Around::AfterStep, projection::read.after(rigs::apply_changes).before(stepping::end_step))
            .add_systems(PostUpdate, projection::write.before(bevy_camera::CameraUpdateSystems));
        #[cfg(feature = "3d")]
        app.add_systems(PostUpdate, cuts::forget_history.after(cuts::report).in_set(TransformSystems::Propagate));
    }

    fn finish(&self, app: &mut App) {
        takeover::stop_bevys_propagation(app);
        takeover::stop_relying_on_marks(app);
    }
}

/// The examples in the manual.
#[cfg(all(doctest, feature = "camera"))]
#[doc = include_str!("../../../docs/bevy.md")]
struct Manual;
