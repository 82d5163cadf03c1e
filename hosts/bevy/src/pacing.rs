//! Snapping Bevy's virtual time to the display's periods.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::prelude::*;
use bevy_time::{TimeSystems, update_virtual_time};
use evenstep::Pacer;

#[derive(Resource, Default)]
struct Pacing {
    pacer: Pacer,
    /// Real time with no noise.
    paced: Time<Real>,
    /// Virtual time before Bevy advanced it in this frame.
    before: Time<Virtual>,
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Pacing>().add_systems(First, (keep.before(TimeSystems), advance_again.after(TimeSystems)));
}

fn keep(mut pacing: ResMut<Pacing>, time: Res<Time<Virtual>>) {
    pacing.before = *time;
}

fn advance_again(
    pacing: ResMut<Pacing>,
    real: Res<Time<Real>>,
    mut game: ResMut<Time<Virtual>>,
    mut time: ResMut<Time>,
) {
    let Pacing { pacer, paced, before } = pacing.into_inner();
    paced.advance_by(pacer.pace(real.delta()));
    *game = *before;
    update_virtual_time(&mut time, &mut game, paced);
}
