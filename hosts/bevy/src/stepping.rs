//! One step of the simulation round each of Bevy's.

use crate::FastSpin;
use crate::bridge::{Bridge, Slot};
use crate::convert::wide;
use crate::walls::Walls;
use bevy_ecs::prelude::*;
use bevy_math::DVec3;
use bevy_time::prelude::*;
use evenstep::{NodeId, Rate};
use std::time::Duration;

/// The exact rate, where there is one.
fn rate_of(step: Duration) -> Option<Rate> {
    let exact = u32::try_from(step.as_nanos()).ok().and_then(|nanos| Rate::ratio(1_000_000_000, nanos).ok());
    exact.or_else(|| Rate::hz(step.as_secs_f64().recip().min(1e6)).ok())
}

pub fn begin_step(mut bridge: ResMut<Bridge>, time: Res<Time<Fixed>>) {
    for flags in &mut bridge.mirrored.flags {
        flags.is_awake = false;
    }
    if let Some(rate) = rate_of(time.timestep()) {
        bridge.sim.set_rate(rate);
    }
    // The only refusal is that the last step is still open, as after a panic, and then that one goes on.
    _ = bridge.sim.begin_step();
    bridge.is_in_step = true;
}

pub fn end_step(bridge: ResMut<Bridge>, spins: Query<(&Slot, &FastSpin)>, walls: Walls) {
    let bridge = bridge.into_inner();
    for (node, spin) in spins.iter().filter_map(|(slot, spin)| Some((slot.0?, spin))) {
        let told = bridge.tell_spin(node, spin);
        bridge.check(bridge.entity(node), told);
    }
    if let (Some(solids), Some(mut step)) = (walls.solids(&bridge.nodes), bridge.sim.current_step()) {
        step.run_constraints_among(&solids);
    }
    _ = bridge.sim.end_step();
    bridge.is_in_step = false;
    bridge.has_changed = true;
}

impl Bridge {
    fn tell_spin(&mut self, node: NodeId, spin: &FastSpin) -> evenstep::Result {
        let (Some(to), Some(owner)) = (self.sim.transform(node), self.sim.authority(node)) else { return Ok(()) };
        // A cubic blend takes its slope from the linear velocity that comes with the spin.
        let from = self.sim.poses().local_pose(node, 1.0).map_or(to.position(), |pose| pose.position());
        let Some(mut step) = self.sim.current_step() else { return Ok(()) };
        let velocity = (DVec3::from(to.position()) - DVec3::from(from)) / step.dt();
        step.acting_as(owner, |step| step.set_velocity(node, velocity.to_array(), wide(spin.0)))
    }
}
