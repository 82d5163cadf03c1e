//! Measuring how smoothly an entity is drawn.

use crate::bridge::Bridge;
use crate::convert::wide;
use bevy_app::prelude::*;
use bevy_diagnostic::{Diagnostic, DiagnosticPath, Diagnostics, RegisterDiagnostic};
use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use bevy_time::prelude::*;
use bevy_transform::prelude::*;
use evenstep::JudderMeter;

/// Marks the entity that [`JudderDiagnosticsPlugin`] measures. It need not be [`Smooth`](crate::Smooth).
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default, Clone)]
pub struct MeasureJudder;

/// Adds two diagnostics of the one entity that has [`MeasureJudder`]. Each has a value for each frame in which that
/// moves, so read its average. It needs [`EvenstepPlugin`](crate::EvenstepPlugin).
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct JudderDiagnosticsPlugin {}

impl JudderDiagnosticsPlugin {
    /// 100 for a frame that draws the entity where the frame before did, and otherwise 0.
    pub const HELD_FRAMES: DiagnosticPath = DiagnosticPath::const_new("evenstep/held_frames");
    /// How far the drawn speed is from the simulated one, in percent.
    pub const SPEED_ERROR: DiagnosticPath = DiagnosticPath::const_new("evenstep/speed_error");
}

#[derive(Resource, Default)]
struct Measuring {
    meter: JudderMeter,
    /// The entity, and how many jumps there had been at its last step.
    subject: Option<(Entity, u64)>,
}

impl Plugin for JudderDiagnosticsPlugin {
    fn build(&self, app: &mut App) {
        for path in [Self::HELD_FRAMES, Self::SPEED_ERROR] {
            app.register_diagnostic(Diagnostic::new(path).with_suffix("%"));
        }
        app.register_type::<MeasureJudder>().init_resource::<Measuring>().add_systems(Last, note_frame);
        app.add_systems(crate::Around::AfterStep, note_step.after(crate::rigs::read_back));
    }
}

fn note_step(
    mut measuring: ResMut<Measuring>,
    entity: Single<Entity, With<MeasureJudder>>,
    bridge: Res<Bridge>,
    time: Res<Time<Fixed>>,
    transforms: TransformHelper,
) {
    // After any jump it starts afresh, since that may have moved the entity.
    if measuring.subject.replace((*entity, bridge.jumps)) != Some((*entity, bridge.jumps)) {
        measuring.meter = JudderMeter::new();
    }
    if let Ok(truth) = transforms.compute_global_transform(*entity) {
        // A position that is not finite has been warned of.
        _ = measuring.meter.step(time.elapsed_secs_f64(), wide(truth.translation()), false);
    }
}

fn note_frame(
    mut measuring: ResMut<Measuring>,
    drawn: Single<(Entity, &GlobalTransform), With<MeasureJudder>>,
    bridge: If<Res<Bridge>>,
    (real, fixed): (Res<Time<Real>>, Res<Time<Fixed>>),
    mut diagnostics: Diagnostics,
) {
    if measuring.subject != Some((drawn.0, bridge.jumps)) {
        return;
    }
    let shown_time = (fixed.elapsed() + fixed.overstep()).saturating_sub(fixed.delta()).as_secs_f64();
    let speeds = measuring.meter.frame(real.elapsed_secs_f64(), shown_time, wide(drawn.1.translation()));
    // Under this, in metres a second, the rounding of single precision would pass for judder.
    let slowest = 1e-2 + 1e-3 * f64::from(drawn.1.translation().length());
    if let Ok(Some([drawn, simulated])) = speeds
        && simulated > slowest
    {
        diagnostics.add_measurement(&JudderDiagnosticsPlugin::HELD_FRAMES, || {
            if drawn < 0.01 * simulated { 100.0 } else { 0.0 }
        });
        diagnostics.add_measurement(&JudderDiagnosticsPlugin::SPEED_ERROR, || 100.0 * (drawn / simulated - 1.0).abs());
    }
}
